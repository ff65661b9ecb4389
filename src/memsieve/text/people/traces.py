"""A quick test that a text holds some part of a name or an identifier."""

import re
from collections.abc import Set
from dataclasses import dataclass

from memsieve.text.needles import Needles
from memsieve.text.people.view import fold, readable, spell_out, squash
from memsieve.text.people.vocabulary import PARTICLES

_SHORTEST_ANYWHERE = 4
_ALSO_NAMES = frozenset(["le", "do", "al", "di", "du"])
_SPELT_OTHERWISE = re.compile("[äöüåøđÄÖÜÅØĐ]")


@dataclass(frozen=True, slots=True)
class Traces:
    anywhere: Needles
    short_words: tuple[tuple[bytes, re.Pattern[str]], ...] = ()
    """So short that they count only as words, or nearly every text would pass."""

    @classmethod
    def of_words(cls, words: Set[str], unspaced: Set[str]) -> "Traces":
        telling = {word for word in words if len(word) > 1}
        if len(telling - PARTICLES) > 1 and telling.isdisjoint(_ALSO_NAMES):
            telling -= PARTICLES
        short = {word for word in telling if len(word) < _SHORTEST_ANYWHERE and word.isascii()}
        return cls(
            Needles({squash(word) for word in (telling - short) | {*map(fold, unspaced)}}),
            tuple((word.encode(), _as_word(word)) for word in sorted(short)),
        )

    @classmethod
    def of_keys(cls, keys: Set[str]) -> "Traces":
        return cls(Needles({squash(_telling_part(key)) for key in keys if "opens:" not in key}))

    def __or__(self, other: "Traces") -> "Traces":
        return Traces(
            Needles(self.anywhere.all | other.anywhere.all), self.short_words + other.short_words
        )

    def in_text(self, text: str, squashed: bytes | None = None) -> bool:
        squashed = searchable(text) if squashed is None else squashed
        return self.anywhere.any_in(squashed) or any(
            word in squashed and (not text.isascii() or each.search(readable(text)))
            for word, each in self.short_words
        )


def searchable(text: str) -> bytes:
    text = readable(text)
    spelt = squash(spell_out(text)) if _SPELT_OTHERWISE.search(text) else b""
    return squash(fold(text)) + spelt


def _as_word(word: str) -> re.Pattern[str]:
    return re.compile(rf"(?:(?<![A-Za-z])|(?=[A-Z]))(?i:{word})(?![a-z])")


def _telling_part(key: str) -> str:
    kind, _, value = key.partition(":")
    if kind == "mail":
        return value.partition("@")[0]
    if kind == "street":
        return value[:6]
    # A trunk zero may stand between a country code and the rest.
    return value[-6:] if kind in ("num", "national") else value
