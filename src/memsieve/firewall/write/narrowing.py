"""Finds the claims of an older memory that a newer one changes, if it leaves the others alone."""

from collections.abc import Callable, Collection

from memsieve.firewall.verdicts.parts import as_part
from memsieve.inference.judge.interface import Relation
from memsieve.text.claims import Claims, split_claims
from memsieve.text.terms import index_terms

_MOST_JUDGED = 4
_CLEAR_MATCH = 0.5
_TOUCHED_SHARE, _TOUCHED_TERMS = 1 / 3, 2

Judge = Callable[[list[str]], list[Relation]]
"""What the newer text is to each of those older ones."""


def narrowed(claims: Claims, newer: str, whole: Relation, judge: Judge) -> tuple[Relation, str]:
    """The relation, and the part that it holds for. `whole` is that between the two texts."""
    if len(claims) < 2 or whole in (Relation.SAME, Relation.INCLUDES):
        return whole, ""
    overlap, said = _Overlap(claims, newer), split_claims(newer)
    best, *others = sorted(range(len(claims)), key=lambda number: -overlap.share(number))
    touched = overlap.touched([best])
    is_clear = not touched and overlap.is_match(best)
    is_repeated = {*map(claims.words, range(len(claims)))} & {*map(said.words, range(len(said)))}
    if is_repeated or len(touched) == len(others) or (whole is Relation.COEXIST and not is_clear):
        return whole, ""
    likeliest = [best, *others][:_MOST_JUDGED]
    first = [best] if is_clear and (len(said) == 1 or whole is Relation.COEXIST) else likeliest
    found = dict(zip(first, judge([*map(claims.alone, first)]), strict=False))
    if whole is not Relation.COEXIST and Relation.CONFLICT not in found.values():
        found = dict(zip(likeliest, judge([*map(claims.alone, likeliest)]), strict=False))
    changed = [number for number, relation in found.items() if relation is Relation.CONFLICT]
    relation = Relation.CONFLICT if changed or whole is Relation.CONFLICT else Relation.DOUBT
    changed = changed or [number for number in found if found[number] is Relation.DOUBT]
    # A text that takes up other claims too is a new version of the whole.
    if not 0 < len(changed) < len(claims) or overlap.touched(changed):
        return whole, ""
    return relation, as_part(changed, claims)


class _Overlap:
    """Words of the lead and the subject say nothing about which claim is meant."""

    def __init__(self, claims: Claims, newer: str) -> None:
        common = set(index_terms(f"{claims.lead} {claims.subject}"))
        self._terms = [set(index_terms(claims.words(n))) - common for n in range(len(claims))]
        self._said = set(index_terms(newer)) - common

    def share(self, number: int) -> float:
        return len(self._terms[number] & self._said) / max(len(self._terms[number]), 1)

    def is_match(self, number: int) -> bool:
        shared = self._terms[number] & self._said
        return min(self.share(number), len(shared) / max(len(self._said), 1)) >= _CLEAR_MATCH

    def touched(self, changed: Collection[int]) -> list[int]:
        """The other claims whose own words the newer text has."""
        explained = set[str]().union(*(self._terms[number] for number in changed))
        return [
            number
            for number, terms in enumerate(self._terms)
            if (own := terms - explained)
            and len(own & self._said)
            >= max(min(_TOUCHED_TERMS, len(own)), _TOUCHED_SHARE * len(own))
        ]
