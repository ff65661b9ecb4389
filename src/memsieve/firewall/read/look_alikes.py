"""Finds notes that were written to one pattern, such as "Build 107 was deployed to staging"."""

import operator
from collections import Counter, defaultdict
from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass, field
from itertools import groupby

from memsieve.text.terms import FOREIGN

_ENOUGH = 2
_SHARE_IN_PLACE = 0.66


@dataclass(eq=False, slots=True)
class Pattern:
    words: list[str]
    passed: list[str] = field(default_factory=list)

    @property
    def is_full(self) -> bool:
        return len(self.passed) >= _ENOUGH


class LookAlikes:
    """Two are alike if most of their words stand in the same places, and they match the same."""

    def __init__(self, asked: Collection[str]) -> None:
        self._asked = frozenset(asked)
        self._patterns: dict[frozenset[str], list[Pattern]] = defaultdict(list)
        self.crowding: set[str] = set()
        """The ids of those of which there are more than enough."""

    def put_off(self, memory_id: str, pattern: Pattern) -> None:
        self.crowding.update(pattern.passed, [memory_id])

    def pattern_of(self, terms: str, *, keep: bool = True) -> Pattern:
        own = terms.partition(FOREIGN)[0].split()
        known = self._patterns[self._asked.intersection(own)]
        words = [word for word, _ in groupby(term if term.isalpha() else "" for term in own)]
        for pattern in known:
            in_place = sum(map(operator.eq, words, pattern.words))
            if words and in_place >= _SHARE_IN_PLACE * max(len(words), len(pattern.words)):
                return pattern
        new = Pattern(words)
        if keep:
            known.append(new)
        return new


def first_of_each(patterns: Mapping[str, Pattern]) -> Iterator[str]:
    """The ids that their patterns have room for, even if all of them pass."""
    taken = Counter[Pattern]()
    for memory_id, pattern in patterns.items():
        taken[pattern] += 1
        if len(pattern.passed) + taken[pattern] <= _ENOUGH:
            yield memory_id
