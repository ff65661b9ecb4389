"""Edits JSON that may hold comments and trailing commas."""

import json
import re
from dataclasses import dataclass, field
from typing import Any

from memsieve.clients.syntax import ConfigError, Keys, line_end

_SPACE = " \t\r\n"
_FILLER = re.compile(r"(?:[ \t\r\n]+|//[^\r\n]*|/\*.*?\*/)*", re.DOTALL)
_SCALAR = re.compile(r'"(?:[^"\\]++|\\.)*+"|-?[0-9][0-9.eE+-]*|true|false|null')
_INDENT = re.compile(r"[ \t]*")
_FIRST_INDENT = re.compile(r'^([ \t]+)"', re.MULTILINE)
_ENDS_LINE = re.compile(r"[ \t]*[\r\n]")
_CLOSERS = {"{": "}", "[": "]"}


@dataclass(slots=True)
class _Node:
    value: Any
    start: int
    stop: int
    members: list["_Member"] = field(default_factory=list)


@dataclass(slots=True)
class _Member:
    key: str | int
    start: int
    node: _Node
    comma: int | None


def load(text: str) -> dict[str, Any]:
    value: dict[str, Any] = _parse(_with_object(text)).value
    return value


def put(text: str, keys: Keys, value: Any) -> str:
    """Makes any missing parents. An index just past an array's end appends to it."""
    text = _with_object(text)
    node = _parse(text)
    for depth, key in enumerate(keys):
        member = _member(node, key)
        if member is None:
            for inner in reversed(keys[depth + 1 :]):
                value = [value] if isinstance(inner, int) else {inner: value}
            return _append(text, node, key, value)
        node = member.node
    is_one_line = "\n" not in text[node.start : node.stop]
    rendered = _render(text, value, None if is_one_line else _indent_at(text, node.start))
    return text[: node.start] + rendered + text[node.stop :]


def delete(text: str, keys: Keys) -> str:
    parent = node = _parse(text)
    member = None
    for key in keys:
        if (member := _member(node, key)) is None:
            return text
        parent, node = node, member.node
    assert member is not None
    before, after = text[: member.start], text[node.stop :]
    if member.comma is not None:
        after = text[node.stop : member.comma] + text[member.comma + 1 :]
    elif len(parent.members) > 1 and (comma := parent.members[-2].comma) is not None:
        before = text[:comma] + text[comma + 1 : member.start]
    kept = before.rstrip(_SPACE)
    if len(kept) == parent.start + 1 and after.lstrip(_SPACE).startswith(("}", "]")):
        return kept + after.lstrip(_SPACE)
    # A line break stays if something follows on this line: it may be what ends a // comment.
    if _ENDS_LINE.match(after) or not {"\r", "\n"} & set(before[len(kept) :]):
        return kept + after
    return before + after.lstrip(" \t")


def _with_object(text: str) -> str:
    """Clients take a file with no value in it for an empty object."""
    if _skip(text, 0) < len(text):
        return text
    newline = line_end(text)
    return text + newline * bool(text and not text.endswith("\n")) + "{}" + newline


def _append(text: str, parent: _Node, key: str | int, value: Any) -> str:
    newline, outer = line_end(text), _indent_at(text, parent.start)
    close = parent.stop - 1
    at = len(text[:close].rstrip(_SPACE))
    label = f"{json.dumps(key)}: " if isinstance(key, str) else ""
    if not parent.members:
        indent = outer + _step(text)
        added = newline + indent + label + _render(text, value, indent)
        ending = text[at:close] if "\n" in text[at:close] else newline + outer
        return text[:at] + added + ending + text[close:]
    last = parent.members[-1]
    if "\n" in text[parent.start : close] or "\r" in text[parent.start : close]:
        indent = _indent_at(text, last.start)
        added = newline + indent + label + _render(text, value, indent)
    else:
        added = " " + label + _render(text, value, None)
    if last.comma is not None:
        return text[:at] + added + "," + text[at:]
    return text[: last.node.stop] + "," + text[last.node.stop : at] + added + text[at:]


def _render(text: str, value: Any, indent: str | None) -> str:
    """In the style of `text`, or on one line if `indent` is None."""
    if indent is None:
        return json.dumps(value, ensure_ascii=False)
    lines = json.dumps(value, ensure_ascii=False, indent=_step(text))
    return lines.replace("\n", line_end(text) + indent)


def _step(text: str) -> str:
    return match[1] if (match := _FIRST_INDENT.search(text)) else "  "


def _indent_at(text: str, at: int) -> str:
    match = _INDENT.match(text, text.rfind("\n", 0, at) + 1)
    return match[0] if match else ""


def _member(node: _Node, key: str | int) -> _Member | None:
    found = [member for member in node.members if member.key == key]
    if len(found) > 1:
        raise ConfigError(f'it has "{key}" twice')
    return found[0] if found else None


def _parse(text: str) -> _Node:
    try:
        root = _value(text, _skip(text, 0))
    except RecursionError:
        raise ConfigError("it is nested too deeply") from None
    if (end := _skip(text, root.stop)) < len(text):
        raise _fault(text, end, "the end of the file")
    if not isinstance(root.value, dict):
        raise ConfigError("it is not a JSON object")
    return root


def _value(text: str, start: int) -> _Node:
    closer = _CLOSERS.get(text[start : start + 1])
    if closer is None:
        return _scalar(text, start)
    members: list[_Member] = []
    at = _skip(text, start + 1)
    while not text.startswith(closer, at):
        if members and members[-1].comma is None:
            raise _fault(text, at, f"a comma or {closer}")
        key, value_at = _key(text, at) if closer == "}" else (len(members), at)
        node = _value(text, value_at)
        after = _skip(text, node.stop)
        comma = after if text.startswith(",", after) else None
        members.append(_Member(key, at, node, comma))
        at = after if comma is None else _skip(text, comma + 1)
    values = {member.key: member.node.value for member in members}
    return _Node(values if closer == "}" else list(values.values()), start, at + 1, members)


def _key(text: str, at: int) -> tuple[str | int, int]:
    """A member's name, and where its value starts."""
    if not text.startswith('"', at):
        raise _fault(text, at, "a name in double quotes")
    name = _scalar(text, at)
    if not text.startswith(":", colon := _skip(text, name.stop)):
        raise _fault(text, colon, "a colon")
    return name.value, _skip(text, colon + 1)


def _scalar(text: str, at: int) -> _Node:
    match = _SCALAR.match(text, at)
    try:
        return _Node(json.loads(match[0] if match else ""), at, match.end() if match else at)
    except ValueError:
        raise _fault(text, at, "a value") from None


def _skip(text: str, at: int) -> int:
    match = _FILLER.match(text, at)
    return match.end() if match else at


def _fault(text: str, at: int, expected: str) -> ConfigError:
    line = text.count("\n", 0, at) + 1
    return ConfigError(f"it is not valid JSON (expected {expected} on line {line})")
