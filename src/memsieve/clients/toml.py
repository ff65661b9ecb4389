"""Edits TOML a statement at a time.

tomlkit deletes the comments below a table with it, and tomlrt those above it. Both are the user's.
"""

import json
import re
import tomllib
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from memsieve.clients.syntax import ConfigError, Keys, line_end, value_at

_LINE = re.compile(r"[^\n]*\n|[^\n]+")
_KEY = re.compile(r"""(?:"(?:[^"\\]|\\.)*"|'[^']*'|[^="'])+""")
_BARE_KEY = re.compile(r"[A-Za-z0-9_-]+")
_PLACE = re.compile(r"\(at ([^()]*)\)$")


@dataclass(frozen=True, slots=True)
class _Statement:
    text: str
    table: Keys
    keys: Keys
    """From the top of the document. Empty for a blank line or a comment."""

    @property
    def is_header(self) -> bool:
        return bool(self.keys) and self.keys == self.table


def load(text: str) -> dict[str, Any]:
    try:
        return tomllib.loads(text)
    except tomllib.TOMLDecodeError as error:
        place = _PLACE.search(str(error))
        raise ConfigError("it is not valid TOML" + (f" (at {place[1]})" if place else "")) from None
    except (RecursionError, ValueError):
        raise ConfigError("it is nested too deeply, or holds a huge number") from None


def put(text: str, keys: Keys, value: Any) -> str:
    """Sets a key of a table that has a header. Any other table is written anew, at the end."""
    newline, parent = line_end(text), keys[:-1]
    if any(each.is_header and each.keys == parent for each in _statements(text)) and parent[1:]:
        statements = list(_statements(delete(text, keys)))
        last = max(i for i, each in enumerate(statements) if each.keys and each.table == parent)
        before = _ended("".join(each.text for each in statements[: last + 1]), newline)
        after = "".join(each.text for each in statements[last + 1 :])
        return f"{before}{_pair(keys[-1], value)}{newline}{after}"
    if parent[1:]:
        return put(text, parent, value_at(load(text), parent) | {keys[-1]: value})
    text = _ended(delete(text, keys), newline)
    lines = [f"[{'.'.join(map(_key, keys))}]", *(_pair(*item) for item in value.items())]
    return text + newline * bool(text) + "".join(line + newline for line in lines)


def delete(text: str, keys: Keys) -> str:
    kept: list[_Statement] = []
    for statement in _statements(text):
        owner = statement.keys
        if 0 < len(owner) < len(keys) and keys[: len(owner)] == owner and not statement.is_header:
            if len(owner) == 1:
                raise ConfigError(f"`{owner[0]}` is an inline table; give each entry a [header]")
            rest = {k: v for k, v in value_at(load(text), owner).items() if k != keys[-1]}
            return put(text, owner, rest)
        if owner[: len(keys)] != keys:
            kept.append(statement)
        elif statement.is_header and kept and not kept[-1].text.strip():
            kept.pop()
    return "".join(statement.text for statement in kept)


def _statements(text: str) -> Iterator[_Statement]:
    """A statement is the fewest lines that parse alone, so a string cannot pass for a header."""
    table: Keys = ()
    pending = ""
    for line in _LINE.findall(text):
        pending += line
        try:
            parsed = tomllib.loads(pending)
        except tomllib.TOMLDecodeError:
            continue
        if not parsed:
            keys: Keys = ()
        elif pending.lstrip().startswith("["):
            keys = table = _chain(parsed)
        else:
            name = _KEY.match(pending)
            assert name is not None
            keys = table + _chain(tomllib.loads(f"{name[0]} = 0"))
        yield _Statement(pending, table, keys)
        pending = ""


def _chain(nested: Any) -> Keys:
    if not isinstance(nested, dict) or not nested:
        return ()
    [(key, inner)] = nested.items()
    return (key, *_chain(inner))


def _ended(text: str, newline: str) -> str:
    return text + newline if text and not text.endswith("\n") else text


def _pair(key: str | int, value: Any) -> str:
    return f"{_key(key)} = {_value(value)}"


def _key(key: str | int) -> str:
    return str(key) if _BARE_KEY.fullmatch(str(key)) else _value(key)


def _value(value: Any) -> str:
    if isinstance(value, dict):
        return "{ " + ", ".join(_pair(*item) for item in value.items()) + " }"
    if isinstance(value, list):
        return "[" + ", ".join(map(_value, value)) + "]"
    return json.dumps(value, ensure_ascii=False, default=str)
