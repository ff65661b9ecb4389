"""A context-hub scope file may reserve keys for some agents. A key that is removed is retired.

```json
{"refunds": "Refunds over 500 need approval.", "_agent_only": {"refunds": ["billing"]}}
```
"""

from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path

from memsieve.capture.formats.json_rows import parse, without_remarks
from memsieve.capture.formats.lines import read_text
from memsieve.capture.formats.rows import flatten, plain_name
from memsieve.domain.errors import InvalidInputError
from memsieve.text.normalise import canonical
from memsieve.text.secrets import redact_quickly

_RESERVATIONS = "agentonly"
_WORDS_THAT_STAND_ALONE = 4


@dataclass(frozen=True, slots=True)
class ScopeEntry:
    key: str
    line: int
    text: str
    agents: tuple[str, ...] = ()
    problem: str | None = None


@dataclass(slots=True)
class ScopeFile:
    entries: list[ScopeEntry] = field(default_factory=list)
    has_idle_reservation: bool = False


def has_reservations(fields: Mapping[str, object]) -> bool:
    return any(plain_name(key) == _RESERVATIONS for key in fields)


def read_scope_file(path: Path) -> ScopeFile:
    """All of it or nothing: the part that cannot be read may be the reservations."""
    text = without_remarks(read_text(path))
    try:
        document = parse(text)
        if not isinstance(document, dict):
            raise InvalidInputError("is not one JSON object of key and content")
        reserved = _reservations(document)
    except InvalidInputError as error:
        raise InvalidInputError(f"{path} {error}, so none of it was imported") from None
    found = ScopeFile(has_idle_reservation=bool(reserved.keys() - map(plain_name, document)))
    seen: set[str] = set()
    line, at = 1, 0
    for key, content in document.items():
        start = max(at, text.find(f'"{key}"', at))
        line, at = line + text.count("\n", at, start), start
        if plain_name(key) != _RESERVATIONS and (body := _written(content)):
            said = _standalone(key.strip(), body, seen)
            try:
                agents = _agents(content, reserved.get(plain_name(key), []))
                found.entries.append(ScopeEntry(key.strip(), line, said, agents))
            except InvalidInputError as error:
                found.entries.append(ScopeEntry(key.strip(), line, "", problem=str(error)))
    return found


def _reservations(document: dict[str, object]) -> dict[str, list[object]]:
    """By plain name, so that a key in another case or spelling is still reserved."""
    reserved: dict[str, list[object]] = {}
    for name, table in document.items():
        if plain_name(name) == _RESERVATIONS:
            if not isinstance(table, dict):
                raise InvalidInputError('has an `_agent_only` that is not {"key": ["AGENT"]}')
            for key, agents in table.items():
                reserved.setdefault(plain_name(key), []).append(agents)
    return reserved


def _agents(content: object, lists: list[object]) -> tuple[str, ...]:
    nested = (part for name, _ in flatten("", content) for part in name.split("."))
    if _RESERVATIONS in map(plain_name, nested):
        raise InvalidInputError(
            "`_agent_only` belongs at the top of the file, so this key was left out"
        )
    match lists:
        case []:
            return ()
        case [str(name)] if name.strip():
            return (name,)
        case [list(names)] if names and all(isinstance(n, str) and n.strip() for n in names):
            return tuple(names)
    raise InvalidInputError(
        "`_agent_only` does not give one list of agents for this key, so it was left out"
    )


def _written(content: object) -> str:
    return "\n".join(f"{name}: {text}" if name else text for name, text in flatten("", content))


def _standalone(key: str, body: str, seen: set[str]) -> str:
    """The key leads a bare value, a repeat of another key's, and what it shows to be a secret."""
    keyed = f"{key}: {body}"
    is_repeat = canonical(body) in seen
    seen.add(canonical(body))
    is_bare = len(body.split()) < _WORDS_THAT_STAND_ALONE and (body.isascii() or len(body) < 8)
    is_secret = redact_quickly(keyed).kinds != redact_quickly(body).kinds
    return keyed if is_bare or is_repeat or is_secret else body
