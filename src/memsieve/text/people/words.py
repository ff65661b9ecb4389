"""Cuts spaced scripts into words, and says what a word's neighbours look like."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from memsieve.text.people.frequencies import is_common, is_plain_word, is_word
from memsieve.text.people.unspaced import UNSPACED
from memsieve.text.people.view import fold, spell_out
from memsieve.text.people.vocabulary import (
    CALENDAR,
    FUNCTION_WORDS,
    GRAMMAR,
    HONORIFICS,
    LEADING_NAMES,
    PARTICLES,
    PERSON_VERBS,
    STREETS,
    SUFFIXES,
    TITLES,
)

CASELESS = f"\u05d0-\u06ff\u0900-\u0dff{UNSPACED}"
"""Hebrew, Arabic, the scripts of India and the unspaced ones, for a character class."""

_WORD = re.compile(
    rf"(?:[^\W\d_{UNSPACED}]++|[\u0300-\u036f\u0591-\u05bd\u064b-\u065f\u0900-\u0963\u0970-\u0dff])++"
)
_HUMP = re.compile(
    r"(?<=[a-zà-ÿ])(?<!Mc|De|Di|Da|Du|La|Le|Jo|Al|El)(?<!Mac|Van)(?<!Fitz)(?=[A-ZÀ-Þ][a-zà-ÿ])"
)
_LINK = re.compile(r"[-_.+/']?|__|--|[*_`\"]{0,2},?[\s>]{0,40}[*_`\"]{0,2}|-\s{1,40}|\s#\s")
_BETWEEN_CELLS = re.compile(r" {0,20}\| {0,20}|\", ?\"")
_AFTER_ABBREVIATION = re.compile(r"\.[-,]?\s{0,40}")
_ASIDE = re.compile(r"\s[\"'“(]|[\"'”)]\s")
_INFLECTED = re.compile(
    r".{3,}(?:[^mr]ed|rred|ered|ing|tion|ment|ness|ify|ize)|.{5,}(?:[^r]ly|ate|ise)"
)
_APART = re.compile(r"[,|\n]")
_SENTENCE_BREAK = re.compile(r"[.!?:\n|•*#\"“(\[]|\s-\s|—")
_SLUG_GAPS = frozenset(["", "-", "_", ".", "+", "__", "--"])
_NEVER_NAMES = FUNCTION_WORDS | PERSON_VERBS | CALENDAR | TITLES | SUFFIXES


@dataclass(slots=True)
class Word:
    start: int
    end: int
    text: str
    key: str
    spelt: str
    gap: str
    """What stands between the word before and this one."""

    capital: bool
    """True also in scripts that have no case."""

    @property
    def name_like(self) -> bool:
        """Capitalised, and neither a plain word nor an acronym."""
        acronym = self.text.isupper() and len(self.key) < 5
        return self.text[0].isupper() and not acronym and could_be_name(self)

    @property
    def slugged(self) -> bool:
        return self.gap in _SLUG_GAPS

    @property
    def is_initial(self) -> bool:
        return len(self.key) == 1 and self.gap != "'"


def split_words(text: str) -> list[Word]:
    words: list[Word] = []
    done = 0
    for match in _WORD.finditer(text):
        whole, start = match.group(), match.start()
        for piece in (whole,) if whole.islower() or whole.istitle() else _HUMP.split(whole):
            key = fold(piece)
            spelt = key if piece.isascii() else spell_out(piece)
            gap = text[done:start] if words else "\n" + text[:start]
            done = start + len(piece)
            words.append(Word(start, done, piece, key, spelt, gap, not piece[0].islower()))
            start = done
    return words


def linked(words: Sequence[Word], at: int) -> bool:
    """Whether this word can continue a name that the word before it is part of."""
    if not 0 < at < len(words):
        return False
    gap, before = words[at].gap, words[at - 1].key
    if gap == " " or _LINK.fullmatch(gap) or _BETWEEN_CELLS.fullmatch(gap):
        return True
    abbreviated = len(before) == 1 or before in TITLES or before == "st"
    return abbreviated and _AFTER_ABBREVIATION.fullmatch(gap) is not None


def word_before(words: Sequence[Word], at: int) -> Word | None:
    return words[at - 1] if at and words[at].gap == " " else None


def word_after(words: Sequence[Word], stop: int) -> Word | None:
    return words[stop] if stop < len(words) and words[stop].gap == " " else None


def spellings(run: Sequence[Word]) -> set[str]:
    return {" ".join([word.key for word in run]), " ".join([word.spelt for word in run])}


def opens_sentence(word: Word) -> bool:
    return _SENTENCE_BREAK.search(word.gap) is not None


def could_be_name(word: Word) -> bool:
    if len(word.key) < 2:
        return False
    if word.key in ("will", "may", "april", "june", "august"):
        return word.text.istitle()
    if word.key in _NEVER_NAMES or word.text in HONORIFICS or is_plain_word(word.text):
        return False
    return not (opens_sentence(word) and _INFLECTED.fullmatch(word.key))


def is_middle(words: Sequence[Word], at: int) -> bool:
    """Whether this word can be a middle name, an initial, or a nickname in quotes."""
    if at + 1 >= len(words):
        return False
    word, following = words[at], words[at + 1]
    if _ASIDE.fullmatch(word.gap) and _ASIDE.fullmatch(following.gap):
        return word.capital
    if not (linked(words, at) and linked(words, at + 1)) or "," in word.gap + following.gap:
        return False
    if word.is_initial:
        return word.capital or word.slugged or following.gap.startswith(".")
    cased = word.text.istitle() or (word.text.isupper() and following.text.isupper())
    return "\n" not in word.gap and ((cased and word.key not in GRAMMAR) or word.key in PARTICLES)


def has_initial_last(text: str, words: Sequence[Word], at: int, stop: int) -> bool:
    """As in "Rao, P."."""
    if not (linked(words, stop) and words[stop].is_initial and words[stop].capital):
        return False
    return words[at].capital and text.startswith(".", words[stop].end)


def set_apart(words: Sequence[Word], start: int, stop: int) -> bool:
    """Whether a comma, a line break or the edge of a cell runs through these words."""
    return any(word.gap != " " and _APART.search(word.gap) for word in words[start + 1 : stop])


def names_beside(words: Sequence[Word], start: int, stop: int) -> tuple[Word | None, Word | None]:
    """The words to the left and right, where a space joins them on and they look like names."""
    before = start > 0 and words[start].gap == " " and words[start - 1].name_like
    after = stop < len(words) and words[stop].gap == " " and words[stop].name_like
    return words[start - 1] if before else None, words[stop] if after else None


def straddles_two_names(words: Sequence[Word], start: int, stop: int) -> bool:
    """As "Rao, Imran" does in "Priya Rao, Imran Qureshi"."""
    return set_apart(words, start, stop) and all(names_beside(words, start, stop))


def inside_longer_name(words: Sequence[Word], start: int, stop: int) -> bool:
    """As "Ann Lee" is in "Mary Ann Lee", "Ann Lee Wong" and "Ann Lee Road"."""
    before, after = names_beside(words, start, stop)
    if before and before.key in LEADING_NAMES:
        return True
    if (word := word_after(words, stop)) and word.capital and word.key in STREETS:
        return True
    return after is not None and is_common(after.text) and not is_word(after.key)


def hyphenated_onto(words: Sequence[Word], start: int, stop: int) -> tuple[bool, bool]:
    """Whether a spaced name goes on to the left (Anna-Maria Roth), and to the right."""
    if all(word.slugged for word in words[start + 1 : stop]):
        return False, False
    return (
        start > 0 and words[start].gap == "-" and words[start - 1].name_like,
        stop < len(words) and words[stop].gap == "-" and words[stop].name_like,
    )
