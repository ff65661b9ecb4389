"""Opens a user's text file: whole if it is small, or as a stream of any size."""

import codecs
import io
import re
import stat
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any, TextIO

from memsieve.domain.errors import InvalidInputError
from memsieve.text.decoding import decode, encoding_of, is_misread

MAX_BYTES = 10 * 1024 * 1024
MAX_LINE_CHARS = 32 * 1024 * 1024
UNDECODED = "\udcff"
"""Stands in a stream for bytes that are not of the file's encoding."""

_CHUNK_BYTES = 256 * 1024
_HEAD_CHARS = 256 * 1024
_SAMPLE_CHARS = 4096
_ZSTANDARD_MAGIC = b"\x28\xb5\x2f\xfd"
_OTHER_CONTAINERS = (
    (b"\x1f\x8b", "compressed with gzip; unpack it first"),
    (b"PK\x03\x04", "a ZIP archive or a workbook; unpack it, or save the sheet as CSV"),
    (b"SQLite format 3\0", "a SQLite database, not text"),
)
_CONTROL = re.compile(r"[\x00-\x08\x0e-\x1a\x1c-\x1f]")


@dataclass(frozen=True, slots=True)
class Line:
    number: int
    text: str
    """Without its line end. Empty if there is a problem."""
    end: int
    """The offset, in decompressed bytes, at which to resume after this line."""
    is_complete: bool
    """False for a last line without a line end, which may still be being written."""
    problem: str | None = None
    """Why the line cannot be read, worded to follow "FILE, line N: "."""


class DamagedStreamError(InvalidInputError):
    """Compressed data that breaks off. What came before it is sound."""


def read_text(path: Path) -> str:
    """All of a small file, with `\\n` line ends."""
    with _open_bytes(path) as file:
        data = file.read(MAX_BYTES + 1)
    if len(data) > MAX_BYTES:
        raise InvalidInputError(f"{path} is larger than 10 MB.")
    _require_text(path, data, encoding_of(data))
    try:
        text = decode(data).replace("\r\n", "\n").replace("\r", "\n")
    except InvalidInputError as error:
        raise InvalidInputError(f"{path} {error}") from None
    if "\0" in text:
        line = text.count("\n", 0, text.index("\0")) + 1
        raise InvalidInputError(f"{path} is a binary file, not text: line {line} holds a NUL byte.")
    return text


def read_head(path: Path) -> str:
    """Enough of the file's start to recognise it by, with `\\n` line ends."""
    head = ""
    with suppress(DamagedStreamError), open_text(path) as file:
        while line := file.readline(_HEAD_CHARS - len(head)):
            head += line
    return head.lstrip("\ufeff")


def starts_with_overlong_line(path: Path) -> bool:
    """Unlike `read_lines`, it does not go on to find where that line ends."""
    with suppress(DamagedStreamError), open_text(path) as file:
        return len(file.readline(MAX_LINE_CHARS + 1)) > MAX_LINE_CHARS
    return False


def read_lines(path: Path, start: int = 0) -> Iterator[Line]:
    """Every line, blank ones too, that begins at or after `start`.

    Numbers count from the top of the file whatever `start` is. A line that cannot be read comes
    with a `problem` and the rest follow; a file that is not text raises InvalidInputError.
    """
    number, offset = 1, 0
    try:
        with open_text(path, newline="") as file:
            while text := file.readline(MAX_LINE_CHARS + 1):
                last, size = text, len(text.encode(file.encoding, "replace"))
                while not last.endswith(("\n", "\r")) and len(text) > MAX_LINE_CHARS and last:
                    last = file.readline(_CHUNK_BYTES)
                    size += len(last.encode(file.encoding, "replace"))
                if offset >= start:
                    is_complete = last.endswith(("\n", "\r"))
                    problem = _problem(text, file.encoding)
                    # Files that were joined end to end have a mark on a later line.
                    text = "" if problem else text.rstrip("\r\n").lstrip("\ufeff")
                    yield Line(number, text, offset + size, is_complete, problem)
                number, offset = number + 1, offset + size
    except DamagedStreamError:
        yield Line(number, "", offset, False, "the compressed data is cut short or damaged")


def _problem(line: str, encoding: str) -> str | None:
    if len(line) > MAX_LINE_CHARS:
        return f"is longer than {MAX_LINE_CHARS >> 20} MB"
    if UNDECODED in line.rstrip(UNDECODED):
        return f"is not valid {encoding.upper()}; save the file as UTF-8"
    if UNDECODED in line:
        return "is cut short in the middle of a character"
    if is_misread(line, encoding):
        return "is UTF-8, unlike the lines before it; save the whole file as UTF-8"
    return "holds a NUL byte" if "\0" in line else None


@contextmanager
def open_text(path: Path, newline: str | None = None) -> Iterator[TextIO]:
    """A byte order mark is still there, as a character."""
    with _open_bytes(path) as file:
        head = sample = b""
        with suppress(DamagedStreamError), _unpacked(file, path) as plain:
            chunks = iter(partial(plain.read1, _CHUNK_BYTES), b"")
            head = sample = next(chunks, b"")
            # The first accent of a long export may come late, and at the very end of a chunk.
            if head.isascii() and b"\0" not in head:
                sample += next((chunk for chunk in chunks if not chunk.isascii()), b"")
            sample += next(chunks, b"")
        encoding = encoding_of(sample)
        _require_text(path, head, encoding)
        with _unpacked(file, path) as plain:
            yield io.TextIOWrapper(plain, encoding, "memsieve-undecoded", newline)


def _mark_undecoded(error: UnicodeError) -> tuple[str, int]:
    """One mark for each code unit, so that a line's size in bytes can still be told."""
    assert isinstance(error, UnicodeDecodeError)
    return UNDECODED, min(error.start + len("\n".encode(error.encoding)), len(error.object))


codecs.register_error("memsieve-undecoded", _mark_undecoded)


def _require_text(path: Path, head: bytes, encoding: str) -> None:
    for magic, advice in _OTHER_CONTAINERS:
        if head.startswith(magic):
            raise InvalidInputError(f"{path} is {advice}.")
    # A crash may leave zeros at the end of a sound file.
    sample = head.decode(encoding, "replace")[:_SAMPLE_CHARS].rstrip("\0")
    if len(_CONTROL.findall(sample)) > max(2, len(sample) // 100):
        raise InvalidInputError(f"{path} is a binary file, not text.")


@contextmanager
def _open_bytes(path: Path) -> Iterator[io.BufferedReader]:
    try:
        if not stat.S_ISREG(path.stat().st_mode):
            raise InvalidInputError(f"{path} is not a regular file.")
        with path.open("rb") as file:
            yield file
    except OSError as error:
        raise InvalidInputError(f"{path} cannot be read: {error.strerror}.") from error


@contextmanager
def _unpacked(file: io.BufferedReader, path: Path) -> Iterator[Any]:
    """From its start."""
    file.seek(0)
    if not file.peek().startswith(_ZSTANDARD_MAGIC):
        yield file
        return
    if sys.version_info >= (3, 14):
        from compression import zstd
    else:
        from backports import zstd

    try:
        with zstd.open(file) as plain:
            yield plain
    except (zstd.ZstdError, EOFError):
        raise DamagedStreamError(f"{path}: the compressed data is cut short or damaged") from None
