"""The one definition of a character that leaves no mark, for every screen and matcher."""

from collections.abc import Callable, Iterator
from itertools import product
from unicodedata import normalize

import regex

# Unicode has no property for the few symbols that are drawn as blank space.
_BLANKS = "\N{BRAILLE PATTERN BLANK}\N{MUSICAL SYMBOL NULL NOTEHEAD}"

INVISIBLE = (
    rf"(?:[\p{{Default_Ignorable_Code_Point}}\p{{Format}}{_BLANKS}]"
    r"|[^\P{Control}\p{White_Space}])"
)
"""One such character, as a pattern for the `regex` package."""

INVISIBLE_RUN = regex.compile(f"{INVISIBLE}+")

REGION_FLAG = (
    r"\U0001f3f4[\U000e0061-\U000e007a]{2}[\U000e0030-\U000e0039\U000e0061-\U000e007a]{1,3}"
    r"\U000e007f"
)
"""Such as Scotland's: a black flag, the region's code in tag characters, and a terminator."""

_UNSEEN = regex.compile(rf"(?:\x1b\[[0-9;]{{0,20}}m|{INVISIBLE})+")
_MOST_GAPS_TRIED_EVERY_WAY = 3
_MOST_GAPS_TRIED_SINGLY = 8
_LONGEST_WORD = 24
_WORD = r"\p{L}\p{Ll}{1,22}"
_WORD_BEFORE = regex.compile(rf"(?<![\p{{Cased}}0-9_+/-]){_WORD}[.,:;]?$")
_WORD_AFTER = regex.compile(rf"{_WORD}(?![\p{{Cased}}0-9_+/-])")
_AT_WORK = (
    rf"{REGION_FLAG}|[#*0-9]\ufe0f\u20e3"
    # After an emoji, or a letter of a script whose shapes, breaks or direction they steer.
    rf"|(?<=(?!{INVISIBLE})[^\p{{ASCII}}\p{{Latin}}\p{{Cyrillic}}\p{{Greek}}])"
    rf"\p{{Variation_Selector}}?[\p{{Join_Control}}\u200b\u200e\u200f\u061c]{{0,2}}(?<={INVISIBLE})"
    rf"(?!{INVISIBLE})"
    r"|[\u200e\u200f\u061c](?=\p{L})(?=[\p{Bidi_Class=R}\p{Bidi_Class=AL}])"
)
_OUT_OF_PLACE = regex.compile(rf"(?:{_AT_WORK})(*SKIP)(*FAIL)|{INVISIBLE}|\p{{Surrogate}}")

Gap = tuple[int, int, str]
"""Where a run of invisible characters starts and ends, and what is read there: a space, or none."""


def without_invisible(text: str) -> str:
    return INVISIBLE_RUN.sub("", text)


def revealed(text: str, spell: Callable[[str], str]) -> str:
    """For display: each is spelt out, unless an emoji or a script needs it where it stands."""
    if _is_plain(text):
        return text
    return _OUT_OF_PLACE.sub(lambda match: spell(match[0]), text)


def readings(text: str) -> Iterator[list[Gap]]:
    """The ways to read a text, since a run may split a word or stand in place of a space.

    The first drops every run. Terminal colours count as invisible.
    """
    if _is_plain(text):
        yield []
        return
    spans = [run.span() for run in _UNSEEN.finditer(text)]
    doubtful = [span for span in spans if _could_be_a_space(text, *span)]
    for choice in dict.fromkeys(_choices(text, doubtful)):
        spaces = {span for span, is_space in zip(doubtful, choice, strict=True) if is_space}
        yield [(*span, " " * (span in spaces)) for span in spans]


def read_as(text: str, gaps: list[Gap]) -> str:
    parts, position = [], 0
    for start, end, filling in gaps:
        parts += [text[position:start], filling]
        position = end
    return "".join([*parts, text[position:]])


def as_seen(text: str) -> list[str]:
    """What a text with invisible characters may read as. Nothing for a text without any."""
    # Taking one out can bring a letter and its accent together.
    return [normalize("NFC", read_as(text, gaps)) for gaps in readings(text) if gaps]


def _is_plain(text: str) -> bool:
    return text.isascii() and text.replace("\n", "").isprintable()


def _could_be_a_space(text: str, start: int, end: int) -> bool:
    sides = text[start - 1 : start] + text[end : end + 1]
    if len(sides) < 2 or any(map(str.isspace, sides)):
        return False
    # Those inside emoji, and in scripts that have no case, are at their usual work.
    return sides.lower() != sides.upper() or any(map(str.isascii, sides))


def _choices(text: str, spans: list[tuple[int, int]]) -> Iterator[tuple[bool, ...]]:
    if len(spans) <= _MOST_GAPS_TRIED_EVERY_WAY:
        yield from product((False, True), repeat=len(spans))
        return
    yield (False,) * len(spans)
    yield (True,) * len(spans)
    if len(spans) <= _MOST_GAPS_TRIED_SINGLY:
        yield from (tuple(span != joined for span in spans) for joined in spans)
    after_word = tuple(
        bool(_WORD_BEFORE.search(text, max(0, start - _LONGEST_WORD), start)) for start, _ in spans
    )
    yield after_word
    yield tuple(
        follows or bool(_WORD_AFTER.match(text, end))
        for follows, (_, end) in zip(after_word, spans, strict=True)
    )
    runs = [text[start:end] for start, end in spans]
    for space in list(dict.fromkeys(runs))[:_MOST_GAPS_TRIED_EVERY_WAY]:
        yield tuple(run == space for run in runs)
