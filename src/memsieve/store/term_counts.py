"""How many passages of each scope hold each term, and the BM25 scores that follow from that.

So both engines score alike, and one tenant's words never weigh on another's.
"""

import hashlib
import math
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

from memsieve.store.owners import NOBODY, SHARED, owner_number
from memsieve.store.sql import Connection, insertion
from memsieve.store.table import Table, in_scopes

Scopes = tuple[str, ...] | None

_SATURATION = 1.2
_LENGTH_WEIGHT = 0.4
# Tallies that are kept as if they were terms. No real term holds a space.
_PASSAGES, _CLAIMS, _LENGTH = _TALLIES = " passages", " claims", " length"
_UNSHARED = " unshared"


@dataclass(frozen=True, slots=True)
class Bm25:
    """Scores one query within some scopes."""

    mean_length: float
    frequencies: dict[str, int]
    """For the query's terms that occur at all, the rarest first."""
    weights: dict[str, float]

    def score(self, terms: Sequence[str]) -> float:
        relative_length = len(terms) / self.mean_length
        damping = _SATURATION * (1 - _LENGTH_WEIGHT + _LENGTH_WEIGHT * relative_length)
        score = 0.0
        for term in sorted(self.weights.keys() & terms):
            times = terms.count(term)
            score += self.weights[term] * times * (_SATURATION + 1) / (times + damping)
        return score

    def rarest(self, postings: int) -> dict[str, float]:
        """The weights of the rarest terms that occur about that often in all. At least one."""
        chosen: dict[str, float] = {}
        for term, frequency in self.frequencies.items():
            postings -= frequency
            if chosen and postings < 0:
                break
            chosen[term] = self.weights[term]
        return chosen


class TermCounts(Table):
    """Terms are kept as hashes. Changes are gathered, and reach the table at `flush`.

    What is not shared is also counted apart, so that one person's words never weigh on another's.
    """

    def __init__(self, db: Connection, namespace: str) -> None:
        super().__init__(db, namespace)
        self._pending: Counter[tuple[str, str]] = Counter()
        self._tallies: dict[tuple[Scopes, str | None], dict[str, int]] = {}
        """As the last query found them, which saves a search a round trip."""

    def token(self, term: str) -> int:
        named = f"{self._namespace}\n{term}".encode()
        return int.from_bytes(hashlib.blake2b(named, digest_size=6).digest())

    def count(
        self, scope: str, owner: int, terms: Sequence[str], *, is_claim: bool, sign: int = 1
    ) -> None:
        marks = ["", *[_UNSHARED] * (owner != SHARED), *[f" {owner}"] * (owner > NOBODY)]
        for mark in marks:
            for term in (*set(terms), _PASSAGES):
                self._pending[term + mark, scope] += sign
            self._pending[_CLAIMS + mark, scope] += sign * is_claim
            self._pending[_LENGTH + mark, scope] += sign * len(terms)

    def flush(self) -> None:
        changes = sorted(
            (self._namespace, self.token(term), scope, change)
            for (term, scope), change in self._pending.items()
            if change
        )
        self._pending.clear()
        if not changes:
            return
        self._tallies.clear()
        upsert = insertion(
            "term_counts",
            ("namespace", "token", "scope", "total"),
            "(namespace, token, scope) DO UPDATE SET total = term_counts.total + excluded.total",
        )
        self._db.run_many(upsert, changes)
        if fallen := {token for _, token, _, change in changes if change < 0}:
            self._run(
                "DELETE FROM term_counts WHERE namespace = :ns AND token IN ? AND total <= 0",
                fallen,
            )

    def mend(self) -> bool:
        """Counts the passages anew, and says whether the table was wrong."""
        select = "SELECT scope, owner, terms, is_claim FROM passages WHERE namespace = :ns"
        for scope, owner, terms, is_claim in self._stream(select):
            self.count(scope, owner, terms.split(), is_claim=is_claim)
        differences: Counter[tuple[int, str]] = Counter()
        for (term, scope), total in self._pending.items():
            differences[self.token(term), scope] += total
        select = "SELECT token, scope, total FROM term_counts WHERE namespace = :ns"
        for token, scope, total in self._stream(select):
            differences[token, scope] -= total
        if is_wrong := any(differences.values()):
            self._delete("term_counts")
            self.flush()
        self._pending.clear()
        return is_wrong

    def keep_only(self, scopes: Sequence[str]) -> None:
        self.flush()
        self._run("DELETE FROM term_counts WHERE namespace = :ns AND NOT (scope IN ?)", scopes)

    def passages(
        self, scopes: Scopes, person: str | None = None, *, claims_only: bool = False
    ) -> int:
        tally = _CLAIMS if claims_only else _PASSAGES
        self.flush()
        if (scopes, person) not in self._tallies:
            self.bm25((), scopes, person)
        return self._tallies[scopes, person][tally]

    def bm25(self, terms: Sequence[str], scopes: Scopes, person: str | None) -> Bm25:
        totals = self._totals([*terms, *_TALLIES], scopes, person)
        self._tallies[scopes, person] = tallies = {each: totals.pop(each, 0) for each in _TALLIES}
        passages, length = tallies[_PASSAGES], tallies[_LENGTH]
        frequencies = dict(sorted(totals.items(), key=lambda each: (each[1], each[0])))
        weights = {
            term: math.log(1 + (max(passages - frequency, 0) + 0.5) / (frequency + 0.5))
            for term, frequency in frequencies.items()
        }
        return Bm25(max(length, 1) / max(passages, 1), frequencies, weights)

    def _totals(self, terms: Sequence[str], scopes: Scopes, person: str | None) -> dict[str, int]:
        self.flush()
        signs = {"": 1} if person is None else {"": 1, _UNSHARED: -1, f" {owner_number(person)}": 1}
        by_token = {self.token(t + mark): (t, sign) for t in terms for mark, sign in signs.items()}
        covered, parameters = in_scopes("scope", scopes)
        rows = self._rows(
            "SELECT token, sum(total) FROM term_counts WHERE namespace = :ns AND token IN ?"
            f" AND {covered} GROUP BY token",
            by_token,
            *parameters,
        )
        totals = Counter[str]()
        for token, total in rows:
            term, sign = by_token[token]
            totals[term] += sign * total
        return +totals
