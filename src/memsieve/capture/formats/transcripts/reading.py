"""Tells which client wrote a file and which session it holds, and streams its JSON objects."""

import hashlib
import json
import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import islice
from pathlib import Path

from memsieve.capture.formats.json_scanner import BreakError, CutShortError, Scanner
from memsieve.capture.formats.lines import (
    UNDECODED,
    DamagedStreamError,
    open_text,
    read_lines,
    starts_with_overlong_line,
)
from memsieve.capture.formats.transcripts import claude_code, codex, copilot, gemini
from memsieve.capture.formats.transcripts.steps import Fields, Header, Reader, Record
from memsieve.domain.errors import InvalidInputError

_GEMINI = "gemini-cli"
_CLIENTS: dict[str, Reader] = {
    "claude-code": claude_code,
    "codex": codex,
    _GEMINI: gemini,
    "copilot-cli": copilot,
}
TRANSCRIPT_FORMATS = tuple(_CLIENTS)

_TELLING_LINES = 60
_TELLING_CHARS = 20_000
_HEADER_RECORDS = 500
_ARRAY_START = re.compile(r"\[\s*\{")
_DOCUMENT_START = re.compile(r'(?:[^{\n]*\n){0,2}\s*\{.*?(?<!\\)"messages"\s*:\s*\[', re.DOTALL)
_GEMINI_FIELD = re.compile(r'(?<!\\)"(?:projectHash"|lastUpdated"|type"\s*:\s*"gemini")')

_HALF_WRITTEN = "is only half written, and is left for the next import"

_OPENING = re.compile(r"[\[{]")


@dataclass(frozen=True, slots=True)
class Transcript:
    path: Path
    client: str
    reader: Reader
    header: Header
    is_document: bool
    identity: str
    """The same for a renamed copy and for the file once it has grown."""

    def records(self, start: int) -> Iterator[Record]:
        return _read_document(self.path) if self.is_document else _read_json_lines(self.path, start)


def recognise_transcript(path: Path) -> str | None:
    """The client that wrote `path`, judged by its first lines. None if it is no transcript."""
    try:
        if starts_with_overlong_line(path):
            return None
        records = _read_document(path) if _is_array(path) else _read_json_lines(path)
        for record in islice(records, _TELLING_LINES):
            for client, reader in _CLIENTS.items():
                if reader.recognises(record.fields):
                    return client
        start = _document_start(path)
    except InvalidInputError:
        return None
    return _GEMINI if _GEMINI_FIELD.search(start) else None


def open_transcript(path: Path, client: str) -> Transcript:
    if client not in _CLIENTS:
        raise InvalidInputError(f"format: must be one of {', '.join(TRANSCRIPT_FORMATS)}")
    reader = _CLIENTS[client]
    is_document = _is_array(path) or (client == _GEMINI and bool(_document_start(path)))
    # A document's header is complete only after its messages.
    records = (
        _read_document(path) if is_document else islice(_read_json_lines(path), _HEADER_RECORDS)
    )
    first, problem = "", ""
    for record in records:
        if header := reader.read_header(record.fields):
            # A sub-agent's file has its parent's session id, but not its first record.
            identity = _digest(header.session_id if is_document else record.text)
            if client == _GEMINI:
                header = replace(header, folder=gemini.project_folder(path))
            return Transcript(path, client, reader, header, is_document, identity)
        if not first and reader.recognises(record.fields):
            first = record.text
        if not problem and record.problem:
            problem = f"line {record.line} {record.problem}"
    if not first:
        cause = problem or "it holds no record of that client"
        raise InvalidInputError(f"{path} is not a {client} transcript: {cause}.")
    # Without a header it is known by its first record, which a renamed copy shares.
    identity = _digest(first)
    return Transcript(path, client, reader, Header(f"{client}-{identity}"), is_document, identity)


def _digest(text: str) -> str:
    return hashlib.sha256(text.encode(errors="replace")).hexdigest()[:16]


def _is_array(path: Path) -> bool:
    """As `jq --slurp` and the like save JSON Lines."""
    lines = islice(read_lines(path), _TELLING_LINES)
    start = "".join(islice(filter(None, (line.text[:80].strip() for line in lines)), 2))
    return bool(_ARRAY_START.match(start))


def _document_start(path: Path) -> str:
    """The start of the file if it is one object with `messages`, or else nothing."""
    first = next(_read_json_lines(path), None)
    if first is None or (not first.problem and "messages" not in first.fields):
        return ""
    lines = islice(read_lines(path), _TELLING_LINES)
    start = "\n".join(line.text[:_TELLING_CHARS] for line in lines)
    return start if _DOCUMENT_START.match(start) else ""


def _read_json_lines(path: Path, start: int = 0) -> Iterator[Record]:
    for line in read_lines(path, start):
        if line.problem or line.text.strip():
            record = _record(line.text, line.number, line.end)
            problem = line.problem or record.problem
            if problem and not line.is_complete:
                yield replace(record, end=start, problem=line.problem or _HALF_WRITTEN)
                return
            yield replace(record, problem=problem)
        start = line.end


def _read_document(path: Path) -> Iterator[Record]:
    """Each item of an array, or each of an object's `messages` and last the rest of it.

    Such a file is rewritten as it grows, so there is no offset to resume at.
    """
    try:
        with open_text(path) as file:
            scanner = Scanner(file)
            while opening := scanner.peek(_OPENING):
                yield from _items(scanner) if opening == "[" else _messages(scanner)
    except (CutShortError, DamagedStreamError):
        yield Record(scanner.line, 0, problem=_HALF_WRITTEN)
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
