"""Tells which client wrote a file, and which session it holds."""

import hashlib
import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

from memsieve.capture.formats.lines import read_lines, starts_with_overlong_line
from memsieve.capture.formats.transcripts import claude_code, codex, gemini
from memsieve.capture.formats.transcripts.records import read_document, read_json_lines
from memsieve.capture.formats.transcripts.steps import Header, Reader, Record
from memsieve.domain.errors import InvalidInputError

_GEMINI = "gemini-cli"
_CLIENTS: dict[str, Reader] = {"claude-code": claude_code, "codex": codex, _GEMINI: gemini}
TRANSCRIPT_FORMATS = tuple(_CLIENTS)

_TELLING_LINES = 60
_TELLING_CHARS = 20_000
_HEADER_RECORDS = 500
_ARRAY_START = re.compile(r"\[\s*\{")
_DOCUMENT_START = re.compile(r'(?:[^{\n]*\n){0,2}\s*\{.*?(?<!\\)"messages"\s*:\s*\[', re.DOTALL)
_GEMINI_FIELD = re.compile(r'(?<!\\)"(?:projectHash"|lastUpdated"|type"\s*:\s*"gemini")')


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
        return read_document(self.path) if self.is_document else read_json_lines(self.path, start)


def recognise_transcript(path: Path) -> str | None:
    """The client that wrote `path`, judged by its first lines. None if it is no transcript."""
    try:
        if starts_with_overlong_line(path):
            return None
        records = read_document(path) if _is_array(path) else read_json_lines(path)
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
    records = read_document(path) if is_document else islice(read_json_lines(path), _HEADER_RECORDS)
    first, problem = "", ""
    for record in records:
        if header := reader.read_header(record.fields):
            # A sub-agent's file has its parent's session id, but not its first record.
            identity = _digest(header.session_id if is_document else record.text)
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
    first = next(read_json_lines(path), None)
    if first is None or (not first.problem and "messages" not in first.fields):
        return ""
    lines = islice(read_lines(path), _TELLING_LINES)
    start = "\n".join(line.text[:_TELLING_CHARS] for line in lines)
    return start if _DOCUMENT_START.match(start) else ""
