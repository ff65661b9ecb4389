"""Spans shaped like identifiers, and the canonical keys under which two spellings meet.

Keys are stored as hashes, so a change to their form needs a migration of those lists.
"""

import re
from bisect import bisect_right
from collections.abc import Callable, Iterator

from memsieve.domain.errors import InvalidInputError
from memsieve.text.people.frequencies import is_common
from memsieve.text.people.numbers import (
    cued_key,
    number_keys,
    number_spans,
    reference_keys,
    written_reference_keys,
)
from memsieve.text.people.unspaced import UNSPACED
from memsieve.text.people.view import fold

Span = tuple[int, int, str]

_ALNUM = rf"[^\W_{UNSPACED}]"
_LOCAL = rf"[^\W{UNSPACED}]|[.+-]"
EMAIL = re.compile(
    rf"(?<![^\W{UNSPACED}])({_ALNUM}(?:{_LOCAL}|(?<=[.oOdD])'|(?<=\w)'(?=\w)){{0,63}}+)"
    rf"(?:@| ?[\[(]at[\])] ?)({_ALNUM}++(?:(?:[.-]| ?[\[(]dot[\])] ?){_ALNUM}++){{0,8}})"
)
HANDLE = re.compile(rf"(?<![^\W{UNSPACED}])@_*{_ALNUM}++(?:[._-]{{1,2}}{_ALNUM}++){{0,5}}")
_AFTER_DOMAIN = re.compile(r"(?:\.(?:csv|txt|json|pdf|eml|vcf|[A-Z][a-z]+)|-[^.]+)$")
_SPELT_DOT = re.compile(r" ?[\[(]dot[\])] ?")
_PIECE = re.compile(f"{_ALNUM}+")
# From a digit to the last one that follows it closely. Only the text around these is read.
_NUMBERED = re.compile(r"[0-9](?:[^0-9]{0,120}+[0-9])*+")
_DOTTED_WORD = re.compile(r"\.\w")
_DIGIT = re.compile(r"\d")
_JOINT = re.compile(r"[-_./:#]|\s{1,3}#?|\s?[-#:]\s")
_UNDERSCORED = re.compile(r"(?<![\w@.])[^\W_]++(?:[._][^\W_]++){1,3}(?![\w@])")
_PREFIXED = re.compile(r"[^\W\d]+(\d+)")
_ONE_CODE = re.compile(r"[A-Za-z/_-]{1,14}\W{0,3}(?:\d{4,}|\d+(?:[ -]\d{3,})+)")
_STREET_KINDS = {
    "st": "street",
    "rd": "road",
    "ave": "avenue",
    "ln": "lane",
    "dr": "drive",
    "ct": "court",
} | {"blvd": "boulevard", "pl": "place", "sq": "square"}
_KIND = "|".join([*_STREET_KINDS, *_STREET_KINDS.values(), "way|close|terrace|crescent|marg|row"])
_NAME = r"[^\W\d_][\w'-]{0,30}+"
STREET = re.compile(
    rf"(?<![\w,.-])\d{{1,5}}[a-z]?,?\s(?:(?:{_NAME}\.?\s){{1,3}}?(?:{_KIND})\b"
    rf"|(?:rue|avenue|boulevard|chemin)\s(?:(?:de|du|des|la)\s){{0,2}}{_NAME})",
    re.IGNORECASE,
)
NUMBER_LAST_STREET = re.compile(
    r"\b[^\W\d_]{3,30}(?:stra(?:ss|ß)e|str\.|weg|gasse|platz|straat|laan|gatan)\s\d{1,4}[a-z]?\b",
    re.IGNORECASE,
)
_STREET_HINT = re.compile(r"(?:sse|aße|tr\.|weg|atz|aat|aan|tan)\s\d")
_MOST_PIECES = 9
_LONGEST_PREFIX = 32
_LONGEST_STREET = 80
_SHORTEST = 4
_TOKEN = re.compile(rf"[{UNSPACED}]|(?:[^\W_{UNSPACED}]|[\u0900-\u0963\u0970-\u0dff])++")
_GOES_ON = re.compile(r"[-./]\d")
_WIDEST_GAP = 4
_MOST_TOKENS = 64


def identifier_keys(identifier: str) -> set[str]:
    """The keys of one of a person's identifiers, already made readable."""
    identifier = identifier.strip().removeprefix("mailto:").removeprefix("tel:")
    glued = glue(identifier)
    if len(glued) < _SHORTEST or not glued.strip("0"):
        raise InvalidInputError("An identifier is too short to match safely.")
    if match := EMAIL.fullmatch(identifier.strip("<>")):
        return {_email_key(match)}
    if keys := written_reference_keys(identifier):
        return keys
    if glued.isdigit():
        return number_keys(identifier)
    keys = {f"code:{glued}"} | {key for _, _, key in _streets(identifier, 0, len(identifier))}
    if (prefixed := _PREFIXED.fullmatch(glued)) and _ONE_CODE.fullmatch(identifier):
        prefix = glued[: prefixed.start(1)]
        keys |= reference_keys(prefix, prefixed[1]) | {f"bare:{prefixed[1]}"}
        if len(unpadded := prefixed[1].lstrip("0")) >= _SHORTEST:
            keys |= reference_keys(prefix, unpadded)
    elif not is_common(identifier.lstrip("@")):
        keys |= phrase_keys(identifier)
    return keys


def listed_identifiers(
    text: str, is_listed: Callable[[str], bool], *, widen: bool = True
) -> Iterator[Span]:
    """A login takes with it the e-mail address that it opens."""
    yield from (span for span in _shaped_spans(text) if is_listed(span[2]))
    for start, end, key in _phrase_spans(text, is_listed):
        address = EMAIL.match(text, start) if widen else None
        whole = address and address.end(1) == end and "." in address[2]
        yield start, address.end() if address and whole else end, key


def _shaped_spans(text: str) -> Iterator[Span]:
    if "@" in text or "at]" in text or "at)" in text:
        for match in EMAIL.finditer(text):
            yield *match.span(), _email_key(match)
            tail = _AFTER_DOMAIN.search(text, match.start(2), match.end())
            if tail and (shorter := EMAIL.match(text, match.start(), tail.start())):
                yield *shorter.span(), _email_key(shorter)
        for match in HANDLE.finditer(text):
            yield *match.span(), f"code:{glue(match.group())}"
    if "_" in text or _DOTTED_WORD.search(text):
        for match in _UNDERSCORED.finditer(text):
            if not _DIGIT.search(match.group()):
                yield *match.span(), f"code:{glue(match.group())}"
    for match in _NUMBERED.finditer(text):
        yield from number_spans(text, max(match.start() - 3, 0), match.end())
        yield from _codes(text, *match.span())
        yield from _streets(text, *match.span())


def glue(text: str) -> str:
    return "".join(filter(str.isalnum, fold(text)))


def _email_key(match: re.Match[str]) -> str:
    return fold(f"mail:{match[1].partition('+')[0]}@{_SPELT_DOT.sub('.', match[2])}")


def _streets(text: str, start: int, end: int) -> Iterator[Span]:
    for match in STREET.finditer(text, start, end + _LONGEST_STREET):
        *words, kind = _PIECE.findall(fold(match.group()))
        yield *match.span(), f"street:{''.join(words)}{_STREET_KINDS.get(kind, kind)}"
    if _STREET_HINT.search(text[max(start - 4, 0) : end].lower()):
        for match in NUMBER_LAST_STREET.finditer(text, max(start - 40, 0), end + 2):
            yield *match.span(), f"street:{glue(match.group()).replace('strasse', 'str')}"


def _codes(text: str, start: int, end: int) -> Iterator[Span]:
    """Runs of letters and digits, however they are grouped: TKT-48213, tkt 48213, an IBAN."""
    floor = max(start - _LONGEST_PREFIX, 0)
    pieces = list(_PIECE.finditer(text, floor, end + _LONGEST_PREFIX))
    reached = 0
    for at, piece in enumerate(pieces):
        if not piece.group().isalpha():
            for first in range(max(at - 2, reached), at + 1):
                if not _continues_number(text, pieces[first].start() - 2):
                    yield from _codes_from(text, pieces[first : first + _MOST_PIECES])
            reached = at + 1


def _codes_from(text: str, pieces: list[re.Match[str]]) -> Iterator[Span]:
    start = end = pieces[0].start()
    glued = ""
    for piece in pieces:
        joint, word = text[end : piece.start()], piece.group()
        if glued and not _JOINT.fullmatch(joint):
            return
        prose = word.isalpha() and not word.isupper() and " " in joint
        if prose and (len(word) > 4 or glued.isalpha() or glued.isdigit()):
            return
        glued, end = glued + fold(word), piece.end()
        if glued.isalpha() or glued.isdigit() or len(glued) < _SHORTEST:
            continue
        if not _continues_number(text, end - 1):
            yield start, end, f"code:{glued}"
            yield from _digits_of_code(text[start:end], start, glued)


def _digits_of_code(code: str, start: int, glued: str) -> Iterator[Span]:
    prefixed = _PREFIXED.fullmatch(glued)
    if prefixed and len(prefixed[1]) >= _SHORTEST and not re.search(r"[\s:]", code):
        prefix = glued[: prefixed.start(1)]
        if not code.isalnum() and (key := cued_key(prefix, prefixed[1])):
            yield start, start + len(code), key
        if prefix.strip("abcdef") or not code.isalnum():
            yield start, start + len(code), f"num:{prefixed[1].lstrip('0')}"


def _continues_number(text: str, at: int) -> bool:
    """Whether a digit, a tight separator and a digit stand here."""
    three = text[max(at, 0) : at + 3]
    return len(three) == 3 and three[1] in "-." and three[::2].isdigit()


def phrase_keys(phrase: str) -> set[str]:
    """For a value of no known shape. Its first token's key says where a longer look is worth it."""
    tokens = [fold(each) for each in _TOKEN.findall(phrase)][:_MOST_TOKENS]
    return {f"opens:{tokens[0]}", f"phrase:{''.join(tokens)}"} if tokens else set()


def _phrase_spans(text: str, is_listed: Callable[[str], bool]) -> Iterator[Span]:
    for first in _TOKEN.finditer(text):
        if not is_listed(f"opens:{fold(first.group())}"):
            continue
        glued, token = "", first
        for _ in range(_MOST_TOKENS):
            glued += fold(token.group())
            end = token.end()
            cut_short = text[end - 1].isdigit() and _GOES_ON.match(text, end)
            if is_listed(f"phrase:{glued}") and not cut_short:
                yield first.start() - _opens_handle(text, first.start()), end, f"phrase:{glued}"
            if not (near := _TOKEN.search(text, end, end + _WIDEST_GAP + 1)):
                break
            token = _TOKEN.match(text, near.start()) or near


def _opens_handle(text: str, at: int) -> bool:
    return text.endswith("@", 0, at) and not text[max(at - 2, 0) : at - 1].isalnum()


class Addresses:
    """E-mail addresses and handles, which go whole when a name is part of them."""

    def __init__(self, text: str) -> None:
        patterns = (EMAIL, HANDLE) if "@" in text else ()
        self._spans = sorted(match.span() for each in patterns for match in each.finditer(text))

    def widen(self, start: int, end: int) -> tuple[int, int]:
        index = bisect_right(self._spans, start, key=lambda span: span[0]) - 1
        if index >= 0 and end <= self._spans[index][1]:
            return self._spans[index]
        return start, end
