"""Finds notes that were written to one pattern, such as "Build 107 was deployed to staging"."""

import operator
from collections import defaultdict
from collections.abc import Collection
from itertools import groupby
from typing import NamedTuple

from memsieve.text.terms import FOREIGN

_ENOUGH = 2
_SHARE_IN_PLACE = 0.66


class _Pattern(NamedTuple):
    words: list[str]
    ids: list[str]


class LookAlikes:
    """Two are alike if most of their words stand in the same places, and they match the same."""

    def __init__(self, asked: Collection[str]) -> None:
        self._asked = frozenset(asked)
        self._patterns: dict[frozenset[str], list[_Pattern]] = defaultdict(list)
        self.crowding: set[str] = set()
        """The ids of those of which there are more than enough."""

    def is_one_more(self, memory_id: str, terms: str) -> bool:
        """Notes it, and says whether enough like it came before."""
        (ids := self._pattern(terms).ids).append(memory_id)
        if len(ids) > _ENOUGH:
            self.crowding.update(ids[-_ENOUGH - 1 :])
        return len(ids) > _ENOUGH

    def _pattern(self, terms: str) -> _Pattern:
        own = terms.partition(FOREIGN)[0].split()
        known = self._patterns[self._asked.intersection(own)]
        words = [word for word, _ in groupby(term if term.isalpha() else "" for term in own)]
        for pattern in known:
            in_place = sum(map(operator.eq, words, pattern.words))
            if words and in_place >= _SHARE_IN_PLACE * max(len(words), len(pattern.words)):
                return pattern
        known.append(_Pattern(words, []))
        return known[-1]
