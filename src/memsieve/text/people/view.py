"""Text as a reader sees it, with the way back to the offsets of the stored text."""

import html
import json
import re
import unicodedata
from bisect import bisect_right
from collections.abc import Iterable, Mapping
from dataclasses import replace
from urllib.parse import unquote

from memsieve.text.invisible import without_invisible
from memsieve.text.people.records import Mention

_ACCENTS = "\u0300-\u036f\u1ab0-\u1aff\u1dc0-\u1dff\u0591-\u05c7\u064b-\u065f\u0640\u0670"
_ESCAPE = (
    r"%[2-7][0-9A-Fa-f]|%0[9ADad]|%[C-Fc-f][0-9A-Fa-f](?:%[89ABab][0-9A-Fa-f]){1,3}"
    r"|\\u[dD][89abAB][0-9a-fA-F]{2}\\u[0-9a-fA-F]{4}|\\u[0-9a-fA-F]{4}"
    # Before a small letter it is more often a Windows path: C:\Users\nadia.
    r"|\\[nrt](?![a-z])|&#?\w{2,8};"
)
_ESCAPES = re.compile(_ESCAPE)
_CLUSTER = re.compile(
    rf"(?:{_ESCAPE}|[^ -~\t-\r]|[A-Za-z](?=[\u0300-\u036f]|%C[CD]|\\u03[0-6]))"
    rf"(?:[{_ACCENTS}\u1160-\u11ff\u3099\u309a\uff9e\uff9f]|%CC%[89AB][0-9A-F]|\\u03[0-6][0-9a-fA-F])*"
)
_ESCAPED_BREAK = re.compile(r"(?<![A-Z]{2})\\n")
_WINDOWS_PATH = re.compile(r"\b[A-Z]:\\[^n]|\\[^nrtu\"/\\]")
_UNUSUAL = re.compile(r"[^ -~\t-\r]")
_ACCENT = re.compile(f"[{_ACCENTS}]")
_FOREIGN_DIGIT = re.compile(r"[^\D0-9]")
_MARKS = str.maketrans("‐‑‒–−’‘ʼʻ", "-----''''")
_PLAIN = str.maketrans(
    dict(zip("øłđðıħаеорсухіјѕοα", "olddihaeopcyxijsoa", strict=True))
    | {"æ": "ae", "œ": "oe", "þ": "th"}
)
_SPELT_OUT = str.maketrans({"ä": "ae", "ö": "oe", "ü": "ue", "å": "aa", "ø": "oe", "đ": "dj"})
_NOT_ASCII = re.compile(r"[^\x00-\x7f]+")
_NOT_ALPHANUMERIC = bytes(code for code in range(128) if not chr(code).isalnum())


class View:
    """Escapes are decoded, invisible characters dropped, and forms composed. Case stays."""

    def __init__(self, stored: str) -> None:
        self.text = stored
        self._starts: list[int] = []
        self._changes: list[tuple[int, int, int]] = []
        if readable(stored) != stored:
            self._rewrite(_without_escaped_breaks(stored))

    def stored_span(self, start: int, end: int) -> tuple[int, int]:
        return self._source(start)[0], self._source(end - 1)[1]

    def seen(self, mentions: Iterable[Mention]) -> list[Mention]:
        """With offsets in this text for those in the stored text."""
        return [replace(m, start=self._seen(m.start), end=self._seen(m.end)) for m in mentions]

    def _seen(self, stored: int) -> int:
        index = bisect_right(self._changes, stored, key=lambda change: change[2]) - 1
        return stored if index < 0 else self._changes[index][0] + stored - self._changes[index][2]

    def _rewrite(self, stored: str) -> None:
        pieces: list[str] = []
        done = length = 0
        for match in _CLUSTER.finditer(stored):
            seen = readable(match.group())
            if seen != match.group():
                length += match.start() - done
                self._starts.append(length)
                length += len(seen)
                self._changes.append((length, *match.span()))
                pieces += (stored[done : match.start()], seen)
                done = match.end()
        self.text = "".join(pieces) + stored[done:]

    def _source(self, at: int) -> tuple[int, int]:
        index = bisect_right(self._starts, at) - 1
        if index < 0:
            return at, at + 1
        seen_end, start, end = self._changes[index]
        return (start, end) if at < seen_end else (end + at - seen_end, end + at - seen_end + 1)


def readable(text: str) -> str:
    if "%" in text or "\\" in text or "&" in text:
        text = _ESCAPES.sub(_decoded, _without_escaped_breaks(text))
    if not _UNUSUAL.search(text):
        return text
    text = unicodedata.normalize("NFKC", without_invisible(text).replace("™", " "))
    return _FOREIGN_DIGIT.sub(lambda digit: str(int(digit.group())), _translated(text, _MARKS))


def fold(text: str) -> str:
    """Without case or accents: Müller is muller."""
    if text.isascii():
        return text.lower()
    bare = _ACCENT.sub("", unicodedata.normalize("NFD", text.casefold()))
    return unicodedata.normalize("NFC", _translated(bare, _PLAIN))


def spell_out(text: str) -> str:
    """As on a keyboard without the letter: Müller is mueller."""
    return fold(_translated(text.lower(), _SPELT_OUT))


def squash(folded: str) -> bytes:
    """Without spaces and ASCII punctuation, for a quick search that ignores grouping."""
    return folded.encode(errors="replace").translate(None, _NOT_ALPHANUMERIC)


def _translated(text: str, table: Mapping[int, str | int]) -> str:
    """Several times faster than `str.translate` where most of the text is ASCII."""
    return _NOT_ASCII.sub(lambda run: run.group().translate(table), text)


def _without_escaped_breaks(text: str) -> str:
    """Keeps the length, and so the offsets."""
    if "\\n" not in text or _WINDOWS_PATH.search(text):
        return text
    return _ESCAPED_BREAK.sub(" \n", text)


def _decoded(match: re.Match[str]) -> str:
    escape = match.group()
    if escape[0] == "&":
        return html.unescape(escape)
    decoded: str = unquote(escape) if escape[0] == "%" else json.loads(f'"{escape}"')
    return escape if "\ufffd" in decoded else decoded
