"""Where lines and sentences begin and end."""

import re
from collections.abc import Iterator, Sequence
from itertools import pairwise

from memsieve.text.sentences import SURE_END

_NARROWEST_WRAP = 45
_USUAL_WRAP = 70
_WIDEST_WRAP = 130
_UNSPACED = re.compile(r"[\u3000-\u30ff\u3400-\u9fff\uff00-\uffef]")
_MARKER = re.compile(r"(?:[•◦▪‣●]\s*|・|\d{1,3}[.)]\s+)")
_ENDS_MID_SENTENCE = re.compile(
    r"(?:[,(\\=、，]|\b(?:a|an|the|and|or|of|to|in|with|for|by|from|is|are|not|never|that))$"
)
_REFERS_BACK = re.compile(
    r"(?:It|Its|This|That|These|Those|They|Otherwise|Then|Instead|But|However|So|Where)\b"
)
_SECTION_NUMBER = re.compile(r"^(?:\d{1,2}(?:\.\d{1,2})*[.)]\s+|\d{1,2}、)")
_BOLD = re.compile(r"\*\*(?=[^\s/*])([^*]+)(?<=[^\s/])\*\*")


def opens_armour(line: str) -> bool:
    return line.rfind("-----BEGIN") > line.rfind("-----END")


def ends_with_colon(text: str) -> bool:
    return text.rstrip("*_ ").endswith((":", "："))


def ends_sentence(text: str) -> bool:
    return text.rstrip("*_)\"' ").endswith((".", "!", "?", "。", "！", "？"))


def sentences(text: str) -> list[str]:
    return [part for part in SURE_END.split(text) if part.strip()]


def plain_label(text: str) -> str:
    """Without bold marks, closing colon or section number, which say nothing and often change."""
    return _SECTION_NUMBER.sub("", _BOLD.sub(r"\1", text)).rstrip(":： ").strip()


def continues(previous: str, line: str) -> bool:
    """Whether `line` goes on with what `previous` was saying."""
    if _MARKER.match(line):
        return False
    if _is_wrapped(previous, line):
        return True
    return bool(_REFERS_BACK.match(line)) and not ends_with_colon(line)


def _is_wrapped(previous: str, line: str) -> bool:
    if _ENDS_MID_SENTENCE.search(previous[-12:]):
        return True
    if ends_sentence(previous) or ends_with_colon(previous):
        return False
    width = len(previous) + len(line.partition(" ")[0])
    if line[:1].islower():
        # Short unpunctuated lines are rules in lower case, not a wrapped sentence.
        if ends_sentence(line):
            return not previous.endswith("**")
        return width >= (_USUAL_WRAP if previous[:1].islower() else _NARROWEST_WRAP)
    if ends_with_colon(line) and len(line) < 30 and line.lstrip("*")[:1].isupper():
        return False
    return _USUAL_WRAP <= width <= _WIDEST_WRAP and (
        ends_sentence(line) or not line.lstrip("*")[:1].isalpha()
    )


def unwrap(lines: Sequence[str]) -> str:
    parts = [lines[0]]
    for previous, line in pairwise(lines):
        unspaced = _UNSPACED.match(previous[-1:]) and _UNSPACED.match(line)
        parts += ["" if unspaced else " ", line]
    return "".join(parts)


def separate_lines(lines: Sequence[str]) -> Iterator[tuple[int, str]]:
    """A wrapped paragraph as one text, or one text for each rule of a rule-a-line paragraph."""
    breaks = list(pairwise(lines))
    is_prose = 2 * sum(_is_wrapped(*pair) for pair in breaks) >= len(breaks)
    starts = [0] + [
        index
        for index, (previous, line) in enumerate(breaks, start=1)
        if _MARKER.match(line) or not (is_prose or continues(previous, line))
    ]
    for start, stop in pairwise([*starts, len(lines)]):
        text = unwrap(lines[start:stop])
        marker = _MARKER.match(text)
        yield start, text[marker.end() :] if marker and not text[0].isdigit() else text
