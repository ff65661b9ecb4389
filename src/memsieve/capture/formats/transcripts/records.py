"""Streams the JSON objects of a transcript, whether it is JSON Lines or one document."""

import json
import re
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from memsieve.capture.formats.json_scanner import BreakError, CutShortError, Scanner
from memsieve.capture.formats.lines import UNDECODED, DamagedStreamError, open_text, read_lines
from memsieve.capture.formats.transcripts.steps import Fields, Record

HALF_WRITTEN = "is only half written, and is left for the next import"

_OPENING = re.compile(r"[\[{]")


def read_json_lines(path: Path, start: int = 0) -> Iterator[Record]:
    for line in read_lines(path, start):
        if line.problem or line.text.strip():
            record = _record(line.text, line.number, line.end)
            problem = line.problem or record.problem
            if problem and not line.is_complete:
                yield replace(record, end=start, problem=line.problem or HALF_WRITTEN)
                return
            yield replace(record, problem=problem)
        start = line.end


def read_document(path: Path) -> Iterator[Record]:
    """Each item of an array, or each of an object's `messages` and last the rest of it.

    Such a file is rewritten as it grows, so there is no offset to resume at.
    """
    try:
        with open_text(path) as file:
            scanner = Scanner(file)
            while opening := scanner.peek(_OPENING):
                yield from _items(scanner) if opening == "[" else _messages(scanner)
    except (CutShortError, DamagedStreamError):
        yield Record(scanner.line, 0, problem=HALF_WRITTEN)
    except BreakError as error:
        yield Record(scanner.line, 0, problem=str(error))


def _items(scanner: Scanner) -> Iterator[Record]:
    return (_record(text, line, 0) for text, line in scanner.items())


def _messages(scanner: Scanner) -> Iterator[Record]:
    """The rest of the object follows even if it breaks off, since it names the session."""
    rest = []
    try:
        for name in scanner.members():
            if name == "messages" and scanner.peek() == "[":
                rest.append('"messages": []')
                yield from _items(scanner)
            else:
                rest.append(f'"{name}": {scanner.value()[0]}')
    except (BreakError, DamagedStreamError):
        yield _record(f"{{{', '.join(rest)}}}", 1, 0)
        raise
    yield _record(f"{{{', '.join(rest)}}}", 1, 0)


def _record(text: str, line: int, end: int) -> Record:
    if UNDECODED in text:
        return Record(line, end, problem="is not valid UTF-8; save the file as UTF-8")
    try:
        fields = json.loads(text, strict=False)
    except json.JSONDecodeError as error:
        problem = f"is not valid JSON ({error.msg.removesuffix(' at')}, column {error.colno})"
        return Record(line + error.lineno - 1, end, problem=problem)
    except (ValueError, RecursionError):
        return Record(line, end, problem="holds JSON too deep or a number too long to read")
    if not isinstance(fields, dict):
        return Record(line, end, problem="is not a JSON object")
    return Record(line, end, Fields(fields), text)
