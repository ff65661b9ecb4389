"""The marked section of an AGENTS.md that `memsieve rules --write` keeps."""

import re
from collections.abc import Sequence
from contextlib import suppress
from functools import partial
from pathlib import Path

from memsieve.domain.access import View
from memsieve.domain.errors import InvalidInputError
from memsieve.domain.memory import Kind
from memsieve.domain.results import Verdict
from memsieve.firewall.browse import newest_passing
from memsieve.firewall.gate import Firewall
from memsieve.store.store import Tables

_BEGIN, _END = "<!-- memsieve:begin -->", "<!-- memsieve:end -->"
_HEADER = (
    "## Rules from Memsieve\n\n"
    "`memsieve rules --write` replaces this section, so make your own edits outside it."
)
_SECTION = re.compile(f"{_BEGIN}(?:(?!{_BEGIN}).)*?{_END}", re.DOTALL)
_ITEM = re.compile(r"^- .*(?:\n  .*)*", re.MULTILINE)
_BOOKMARK = "rules "
_OUTDATED = (
    "{} still holds a rule that is no longer served. Renew it with `memsieve rules --write`."
)


def without_section(markdown: str) -> str:
    """Blanked with its lines kept, so that importing the file does not feed our rules back."""
    return _SECTION.sub(lambda section: "\n" * section.group().count("\n"), markdown)


def write_section(path: Path, rules: Sequence[Verdict]) -> None:
    """Leaves every byte outside the section as it was."""
    try:
        text = path.read_bytes().decode() if path.exists() else ""
    except UnicodeDecodeError:
        raise InvalidInputError(f"{path} is not UTF-8, so it was left alone") from None
    except OSError as error:
        raise InvalidInputError(f"cannot read {path}: {error.strerror}") from None
    sections = list(_SECTION.finditer(text))
    if not text.count(_BEGIN) == text.count(_END) == len(sections) <= 1:
        raise InvalidInputError(f"{path} must have one {_BEGIN} and then one {_END}, or neither")
    newline = "\r\n" if "\r\n" in text else "\n"
    items = "\n".join(map(_item, rules)) or "None yet."
    section = f"{_BEGIN}\n{_HEADER}\n\n{items}\n{_END}".replace("\n", newline)
    if sections:
        updated = text[: sections[0].start()] + section + text[sections[0].end() :]
    else:
        gap = newline * (1 if text.endswith("\n") else 2) if text else ""
        updated = text + gap + section + newline
    if updated != text:
        _replace(path.resolve(), updated.encode())


def note_written(firewall: Firewall, path: Path, rules: Sequence[Verdict]) -> None:
    """The path is the bookmark's name, where an erasure finds it."""
    name, scopes = f"{_BOOKMARK}{path.resolve()}", {rule.scope for rule in rules}
    if scopes and firewall.suppression().name(name) == name:
        for scope in scopes:
            firewall.store.write_soon(firewall.caller.namespace, partial(_mark, scope, name))


def written_files(firewall: Firewall) -> list[tuple[str, str]]:
    """(scope, path). Paths of the store's machine are not for every holder of a key."""
    if not (firewall.caller.local or firewall.caller.is_admin):
        return []
    with firewall.reading() as gate:
        return gate.tables.bookmarks.starting(_BOOKMARK)


def outdated_files(firewall: Firewall, written: list[tuple[str, str]]) -> list[str]:
    """A warning for each that holds what forgetting and erasing cannot reach."""
    warnings = []
    for path in sorted({path for _, path in written}):
        view = View(tuple(scope for scope, each in written if each == path))
        with suppress(OSError, UnicodeDecodeError), firewall.reading() as gate:
            section = "".join(_SECTION.findall(Path(path).read_text(encoding="utf-8")))
            served = map(_item, newest_passing(gate, view, [Kind.RULE]))
            if set(_ITEM.findall(section)).difference(served):
                warnings.append(_OUTDATED.format(path))
    return warnings


def _mark(scope: str, name: str, tables: Tables) -> None:
    tables.bookmarks.set(scope, name, "")


def _item(rule: Verdict) -> str:
    return "- " + rule.text.replace("<!--", "&lt;!--").replace("\n", "\n  ")


def _replace(path: Path, content: bytes) -> None:
    draft = path.with_name(f".{path.name}.memsieve")
    try:
        draft.write_bytes(content)
        if path.exists():
            draft.chmod(path.stat().st_mode)
        draft.replace(path)
    except OSError as error:
        draft.unlink(missing_ok=True)
        raise InvalidInputError(f"cannot write {path}: {error.strerror}") from None
