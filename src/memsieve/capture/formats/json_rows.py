"""Streams the objects of JSON Lines, of a JSON array, or of arrays wrapped in one object."""

import json
import re
from collections.abc import Collection, Iterator
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from memsieve.capture.formats.columns import column_for
from memsieve.capture.formats.json_scanner import BreakError, CutShortError, Scanner
from memsieve.capture.formats.lines import (
    UNDECODED,
    DamagedStreamError,
    open_text,
    read_head,
    read_lines,
)
from memsieve.capture.formats.rows import Row
from memsieve.domain.errors import InvalidInputError

_DEEPEST = 100
_ONE_LINE_OBJECT = re.compile(r'^\{\s*".*\}[ \t]*$', re.MULTILINE)
_OPENS_A_DOCUMENT = re.compile(r"\s*+(?:\[|\{[ \t]*\n|.*[\[{][ \t]*\n)")
_REMARK = re.compile(r"^[ \t]*(?:```|//|#).*", re.MULTILINE)


@dataclass(frozen=True, slots=True)
class Outline:
    """The start of a JSON file."""

    first: Row | None
    """Of an object that is the whole file, each array but that of agents is cut short."""
    is_whole_file: bool
    fault: Row | None = None
    """What hides the rest of that object, which may say whom its rows are reserved for."""


def read_json(path: Path, wrappers: Collection[str] = ()) -> Iterator[Row]:
    """`wrappers` are the members of a top-level object whose items are the rows."""
    if not wrappers and _is_json_lines(path):
        yield from _read_json_lines(path)
        return
    try:
        with open_text(path) as file:
            scanner = Scanner(file)
            for text, line in _values(scanner, wrappers):
                yield _row_of(text, line, scanner.done)
    except BreakError as error:
        yield Row(scanner.line, scanner.done, {}, str(error))
    except DamagedStreamError:
        yield Row(scanner.line, scanner.done, {}, "the compressed data is cut short or damaged")


def _values(scanner: Scanner, wrappers: Collection[str]) -> Iterator[tuple[str, int]]:
    while start := scanner.peek_past_remarks():
        if start == "[":
            yield from scanner.items()
        elif start == "{" and wrappers:
            for name in scanner.members():
                if name in wrappers and scanner.peek() == "[":
                    yield from scanner.items()
                else:
                    scanner.value()
        elif not scanner.take(","):
            yield scanner.value()


def _read_json_lines(path: Path) -> Iterator[Row]:
    for line in read_lines(path):
        if line.problem:
            yield Row(line.number, line.end, {}, line.problem)
        elif (text := line.text.strip().removesuffix(",")) and not _REMARK.match(text):
            row = _row_of(text, line.number, line.end)
            if row.problem and not line.is_complete and not text.endswith("}"):
                row = Row(line.number, line.end, {}, "is cut short")
            yield row


def outline(path: Path) -> Outline:
    fields: dict[str, object] = {}
    fault = None
    try:
        with suppress(CutShortError, InvalidInputError), open_text(path) as file:
            scanner = Scanner(file)
            if not _is_json_lines(path) and scanner.peek_past_remarks() == "{":
                _shorten(scanner, fields)
                return Outline(Row(1, 0, fields), is_whole_file=not scanner.peek_past_remarks())
    except BreakError:
        fault = Row(scanner.line, 0, {}, "is not valid JSON, so none of the file was read")
    if fields:
        return Outline(Row(1, 0, fields), is_whole_file=True, fault=fault)
    first_bad = None
    for row in read_json(path):
        if not row.problem:
            return Outline(row, is_whole_file=False)
        first_bad = first_bad or row
    return Outline(first_bad, is_whole_file=False)


def without_remarks(text: str) -> str:
    """Blanks comment lines and Markdown fences, which JSON that was pasted often has."""
    return _REMARK.sub("", text)


def is_named_json_lines(path: Path) -> bool:
    return not {".jsonl", ".ndjson"}.isdisjoint(map(str.lower, path.suffixes))


def _is_json_lines(path: Path) -> bool:
    head = without_remarks(read_head(path))
    if _OPENS_A_DOCUMENT.match(head):
        return False
    if "\n" in head.strip():
        return bool(_ONE_LINE_OBJECT.search(head))
    return is_named_json_lines(path) and not head.rstrip().endswith("}")


def _shorten(scanner: Scanner, fields: dict[str, object]) -> None:
    for name in scanner.members():
        if scanner.peek() != "[" or column_for("agents", [name]):
            fields[name] = parse(*scanner.value())
            continue
        fields[name] = []
        for text, line in scanner.items():
            if not fields[name]:
                fields[name] = [_row_of(text, line, 0).fields if text[0] == "{" else None]


def parse(text: str, line: int = 1) -> object:
    """Refuses what could be misread, with an InvalidInputError to follow "FILE, line N: "."""
    if UNDECODED in text:
        raise InvalidInputError("holds bytes of another encoding; save the file as UTF-8")
    try:
        # Fractions stay as written: a long number or a version must not be rounded.
        value: object = json.loads(text, object_pairs_hook=_object, parse_float=str, strict=False)
        _require_shallow(value, _DEEPEST)
    except json.JSONDecodeError as error:
        where = f" in line {line + error.lineno - 1}" if error.lineno > 1 else ""
        raise InvalidInputError(f"is not valid JSON ({error.msg}{where})") from None
    except RecursionError:
        raise InvalidInputError("is nested too deeply") from None
    except InvalidInputError:
        raise
    except ValueError:
        raise InvalidInputError("holds a number that is too long") from None
    return value


def _require_shallow(value: object, depth: int) -> None:
    if isinstance(value, dict | list):
        if not depth:
            raise RecursionError
        for inner in value.values() if isinstance(value, dict) else value:
            _require_shallow(inner, depth - 1)


def _object(pairs: list[tuple[str, object]]) -> dict[str, object]:
    fields = dict(pairs)
    if len(fields) < len(pairs) and any(fields[name] != value for name, value in pairs):
        raise InvalidInputError("gives one key twice, with different values")
    return fields


def _row_of(text: str, line: int, end: int) -> Row:
    try:
        value = parse(text, line)
    except InvalidInputError as error:
        return Row(line, end, {}, str(error))
    if isinstance(value, str):
        return Row(line, end, {"text": value})
    if isinstance(value, dict):
        return Row(line, end, value)
    return Row(line, end, {}, "is not a JSON object")
