"""The words beside part of a name that would make it someone else's, or a place's."""

import re
from collections.abc import Sequence, Set

from memsieve.text.people.frequencies import is_word
from memsieve.text.people.ordinary import acts
from memsieve.text.people.vocabulary import FUNCTION_WORDS, HONORIFICS, PARTICLES, PLACES
from memsieve.text.people.words import (
    Word,
    could_be_name,
    linked,
    opens_sentence,
    word_after,
    word_before,
)

_QUESTION = re.compile(r"[^.!?\n]{0,200}\?")
_AFTER_AN_OBJECT = re.compile(
    r" (?:that|about|if|when|whether|before|once|the|an?|today|tomorrow|again)\b"
)
_JOINING_PARTICLES = PARTICLES - {"y", "e", "do"}
_NO_NAMES = FUNCTION_WORDS | HONORIFICS
_MOST_PARTICLES = 3


class Neighbours:
    def __init__(self, text: str, words: Sequence[Word], own_words: Set[str]) -> None:
        self._text = text
        self._words = words
        self._own_words = own_words

    def before(self, at: int) -> Word | None:
        words = self._words
        for _ in range(_MOST_PARTICLES):
            if at > 1 and words[at - 1].key in _JOINING_PARTICLES and words[at].gap == " ":
                at -= 1
        if at < 1 or not self._joins(words[at - 1], words[at], words[at].gap):
            return None
        word = words[at - 1]
        asks = word.key in ("will", "may") and _QUESTION.match(self._text, word.end)
        verb = is_word(word.key) and _AFTER_AN_OBJECT.match(self._text, words[at].end)
        return None if (asks or verb) and opens_sentence(word) else word

    def after(self, stop: int) -> Word | None:
        words, at = self._words, stop
        for _ in range(_MOST_PARTICLES):
            if linked(words, at + 1) and words[at].key in _JOINING_PARTICLES:
                at += words[at].gap == " "
        if not linked(words, at) or (words[at].key in HONORIFICS and words[at].text.islower()):
            return None
        gap = " " if at > stop or len(words[at - 1].key) == 1 else words[at].gap
        return words[at] if self._joins(words[at], words[stop - 1], gap) else None

    def initial_after(self, stop: int) -> Word | None:
        if not (word := word_after(self._words, stop)):
            return None
        pronoun = word.key == "i" and not self._text.startswith(".", word.end)
        return word if word.is_initial and word.capital and not pronoun else None

    def run_of_initials(self, at: int) -> Word | None:
        """As in "RK Narayan"."""
        if not ((word := word_before(self._words, at)) and self._words[at].text.istitle()):
            return None
        return word if len(word.key) == 2 and word.text.isupper() and could_be_name(word) else None

    def after_place(self, at: int) -> bool:
        """As in "In Mumbai Imran paid"."""
        if at < 2 or self._words[at].gap != " ":
            return False
        preposition = self._words[at - 2]
        return preposition.key in ("in", "at", "on") and opens_sentence(preposition)

    def may_be_verb(self, before: Word, stop: int) -> bool:
        """As in "Placate Rao before noon", where the capital only opens the sentence."""
        end = self._words[stop - 1].end
        return opens_sentence(before) and _AFTER_AN_OBJECT.match(self._text, end) is not None

    def across_comma(self, at: int, stop: int, *, surname: bool) -> Word | None:
        """The other half of "Rao, Priya"."""
        joint, other = (stop, stop) if surname else (at, at - 1)
        if not 0 < joint < len(self._words) or self._words[joint].gap not in (",", ", "):
            return None
        beyond = self.after(stop + 1) if surname else self.before(at - 1)
        return self._words[other] if self._words[other].name_like and not beyond else None

    def capitalised_word(self, at: int, stop: int) -> Word | None:
        """As in "Imran Long" and "Hope Rao called", where a plain word may be a name after all."""
        before, after = word_before(self._words, at), word_after(self._words, stop)
        is_a_verb = before and opens_sentence(before) and not acts(self._words, stop)
        beside = [after] if is_a_verb or self.after_place(at) else [after, before]
        return next((w for w in beside if w and w.text.istitle() and w.key not in _NO_NAMES), None)

    def place_after(self, stop: int) -> Word | None:
        word = word_after(self._words, stop)
        return word if word and word.capital and word.key in PLACES else None

    def without_capitals(self, at: int, stop: int, *, surname: bool) -> Word | None:
        """The other half of "priya rao", where case gives no sign."""
        joint, other = (at, at - 1) if surname else (stop, stop)
        if self._words[at].text.istitle() or not 0 < joint < len(self._words):
            return None
        word = self._words[other]
        plain = could_be_name(word) and not is_word(word.key)
        return word if plain and self._words[joint].gap == " " else None

    def _joins(self, neighbour: Word, word: Word, gap: str) -> bool:
        if neighbour.key in self._own_words and neighbour.key not in PARTICLES:
            return False
        if gap == " ":
            return neighbour.name_like
        same_case = neighbour.capital == word.capital
        return gap in ("", "-", "_", ".") and same_case and could_be_name(neighbour)
