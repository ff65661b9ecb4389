"""Walks through a JSON document that may be larger than memory, or damaged.

The standard parser finds where each value ends. A streaming parser would stop at the first fault,
and could not name a row's line.
"""

import json
import re
from collections.abc import Iterator
from typing import TextIO

from memsieve.capture.formats.lines import MAX_LINE_CHARS

_CHUNK_CHARS = 8192
# More than a number or an escape that the end of a chunk can cut, and than any indent.
_MARGIN = 100
_DECODER = json.JSONDecoder(parse_int=str, strict=False)
_FILLED = re.compile(r"[^\s\ufeff]")
_LINE_END = re.compile(r"\n")
_CLOSING = re.compile(r"[\]}]")
_LOST = "is not valid JSON; the rest was not read"
_INDENT = re.compile(r"\n\[?[ \t]*\Z")


class BreakError(Exception):
    """The structure is lost, so nothing after this point can be read."""


class CutShortError(BreakError):
    def __init__(self) -> None:
        super().__init__("the file is cut short, or a value that starts here is never closed")


class Scanner:
    """Holds no more of the file than one value."""

    def __init__(self, file: TextIO) -> None:
        self._file = file
        self._text, self._at = "\n", 1
        self.line = 1
        self.done = 0
        """How many characters have been passed."""

    def peek(self, wanted: re.Pattern[str] = _FILLED) -> str:
        """Passes all before the next match, by default spaces. Empty at the end."""
        while not (found := wanted.search(self._text, self._at)):
            self._advance(len(self._text))
            if not self._read():
                return ""
        self._advance(found.start())
        return found[0]

    def peek_past_remarks(self) -> str:
        while (mark := self.peek()) and mark in "`/#":
            self.peek(_LINE_END)
        return mark

    def take(self, mark: str) -> bool:
        if is_next := self.peek() == mark:
            self._advance(self._at + 1)
        return is_next

    def value(self) -> tuple[str, int]:
        """The next value's text and first line. Of a damaged one, enough to show the fault."""
        self.peek()
        line = self.line
        size, is_sound = self._measure()
        while (left := len(self._text) - self._at - size) < _MARGIN and size <= MAX_LINE_CHARS:
            if not self._read():
                break
            size, is_sound = self._measure()
        text = self._text[self._at : self._at + size + (0 if is_sound else _MARGIN)]
        if is_sound:
            self._advance(self._at + size)
        elif not self._find_sibling():
            self.line = line
            if size > MAX_LINE_CHARS:
                raise BreakError("a value is too long or never closed; the rest was not read")
            if left < _MARGIN and not _CLOSING.search(text, size):
                raise CutShortError
            raise BreakError(_LOST)
        return text, line

    def items(self) -> Iterator[tuple[str, int]]:
        """The values of the array that comes next."""
        self.take("[")
        while not self.take("]"):
            if not self.take(","):
                yield self.value()

    def members(self) -> Iterator[str]:
        """Stops before each value of the object that comes next, for the caller to take it."""
        self.take("{")
        while not self.take("}"):
            if not self.take(","):
                name, _ = self.value()
                if not name.startswith('"') or not self.take(":"):
                    raise BreakError(_LOST) if self.peek() else CutShortError
                yield name[1:-1]

    def _measure(self) -> tuple[int, bool]:
        """How far the next value parses, and whether it ends there."""
        try:
            return _DECODER.raw_decode(self._text, self._at)[1] - self._at, True
        except json.JSONDecodeError as error:
            is_open = error.msg.startswith("Unterminated string")
            return (len(self._text) if is_open else error.pos) - self._at, False
        except RecursionError:
            return 0, False

    def _find_sibling(self) -> bool:
        """Goes on at the next object that is indented no further, or at the end of their array."""
        indent = _INDENT.search(self._text, max(0, self._at - _MARGIN), self._at)
        if not indent or self._at == len(self._text):
            return False
        self._advance(self._at + 1)
        return bool(self.peek(re.compile(rf"(?m)^[ \t]{{,{len(indent[0]) - 1}}}[{{\]]")))

    def _advance(self, to: int) -> None:
        self.line += self._text.count("\n", self._at, to)
        self.done += to - self._at
        self._at = to

    def _read(self) -> bool:
        """Doubles what is held, so that a long value is parsed only a few times."""
        kept = max(0, self._at - _MARGIN)
        more = self._file.read(max(_CHUNK_CHARS, len(self._text) - self._at))
        self._text = self._text[kept:] + more + self._file.readline(_MARGIN)
        self._at -= kept
        return bool(more)
