"""Passages: the unit that is indexed, by keywords and by meaning.

An engine's indexes only nominate passages. Scores and visibility are worked out here, so that both
engines rank alike.
"""

from abc import ABC, abstractmethod
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import replace
from datetime import datetime
from functools import partial
from typing import NamedTuple

import numpy as np

from memsieve.domain.access import View
from memsieve.domain.memory import Kind, Memory, Origin
from memsieve.store.owners import SHARED, owner_number, owner_of, shared_and
from memsieve.store.shelf import NOT_SHELVED
from memsieve.store.sql import Connection, from_micros
from memsieve.store.table import Table, in_scopes, within
from memsieve.store.term_counts import Bm25, TermCounts
from memsieve.store.vectors import Vector

NOT_EMBEDDED = ""

PASSAGE = "p.id, p.memory_id, p.start, p.stop, p.session, p.terms, p.model"
# Two ranges, in the index's own order, so that finding none costs two look-ups.
UNEMBEDDED = [
    f"passages p WHERE namespace = :ns AND model {side} ? ORDER BY model" for side in "<>"
]

_IS_FOR_ALL = (
    "p.is_claim = 1 AND (SELECT 1 FROM reservations o"
    " WHERE o.namespace = p.namespace AND o.memory_id = p.memory_id LIMIT 1) IS NULL"
)
_ROW = "memory_id, scope, is_claim, start, stop, session, terms, model, owner"
_POSTINGS_A_RESULT = 32
_FEWEST_POSTINGS = 500
_ROWS_A_STEP = 2_000


class Passage(NamedTuple):
    id: int
    memory_id: str
    start: int
    stop: int
    session: str | None
    """For a turn of a conversation. The turns around it have the ids around its own."""
    terms: str
    model: str


class Turn(NamedTuple):
    passage: Passage
    text: str
    said_at: datetime


class PassageRow(NamedTuple):
    memory_id: str
    scope: str
    is_claim: bool
    start: int
    stop: int
    session: str | None
    terms: str
    model: str = NOT_EMBEDDED
    owner: int = SHARED


class Among(NamedTuple):
    """The passages that a search may find."""

    view: View
    claims_only: bool = False
    with_shelved: bool = True

    @property
    def owners(self) -> list[int] | None:
        return None if self.view.person is None else shared_and(self.view.person)

    def condition(self) -> tuple[str, list[object]]:
        """On `passages p`, with its parameters."""
        condition, parameters = in_scopes("p.scope", self.view.scopes)
        if owners := self.owners:
            condition, parameters = f"{condition} AND p.owner IN ?", [*parameters, owners]
        condition += " AND p.is_claim = 1" * self.claims_only
        condition += "" if self.with_shelved else f" AND {NOT_SHELVED}"
        if (reader := replace(self.view, scopes=None)) == View():
            return condition, parameters
        visible, more = within(reader)
        # Reading a memory's row is the dear part, and most passages need not.
        shortcut = "FALSE" if owners else _IS_FOR_ALL
        return (
            f"{condition} AND ({shortcut} OR (SELECT {visible} FROM memories m"
            " WHERE m.namespace = p.namespace AND m.id = p.memory_id))",
            parameters + more,
        )


class Search(Table, ABC):
    def __init__(self, db: Connection, namespace: str) -> None:
        super().__init__(db, namespace)
        self._counts = TermCounts(db, namespace)

    def add(
        self,
        memory: Memory,
        span: tuple[int, int],
        terms: Sequence[str],
        model: str,
        vector: Vector | None,
    ) -> None:
        source, is_claim = memory.sources[0], memory.kind is not Kind.RECORD
        session = None if is_claim or source.origin is not Origin.SESSION else source.name
        row = PassageRow(memory.id, memory.scope, is_claim, *span, session, " ".join(terms))
        model = NOT_EMBEDDED if vector is None else model
        self.add_row(row._replace(model=model, owner=owner_of(memory)), vector)

    def add_row(self, row: PassageRow, vector: Vector | None = None) -> None:
        passage_id = self._add_passage(row)
        self._index_terms(passage_id, row.owner, row.terms)
        self._counts.count(row.scope, row.owner, row.terms.split(), is_claim=row.is_claim)
        if vector is not None:
            self._index_vector(passage_id, vector)

    def add_terms(self, memory_id: str, terms: Sequence[str]) -> None:
        select = "SELECT id FROM passages WHERE namespace = :ns AND memory_id = ?"
        for passage_id in self._column(select, memory_id):
            self.extend(passage_id, terms)

    def extend(self, key: int, terms: Sequence[str]) -> None:
        select = "SELECT scope, owner, is_claim, terms FROM passages WHERE namespace = :ns"
        for scope, owner, is_claim, old in self._rows(f"{select} AND id = ?", key):
            new = " ".join([old, *terms])
            self._update("passages", {"id": key}, terms=new)
            self._unindex_terms(key, owner, old)
            self._index_terms(key, owner, new)
            self._counts.count(scope, owner, old.split(), is_claim=is_claim, sign=-1)
            self._counts.count(scope, owner, new.split(), is_claim=is_claim)

    def set_vector(self, passage_id: int, model: str, vector: Vector) -> None:
        """Does nothing if the passage has been removed in the meantime."""
        update = "UPDATE passages SET model = ? WHERE namespace = :ns AND id = ? RETURNING 1"
        if self._rows(update, model, passage_id):
            self._index_vector(passage_id, vector)

    def remove(self, memory_ids: Collection[str]) -> None:
        for passage_id, scope, owner, is_claim, terms in self._rows(
            "DELETE FROM passages WHERE namespace = :ns AND memory_id IN ?"
            " RETURNING id, scope, owner, is_claim, terms",
            memory_ids,
        ):
            self._unindex_terms(passage_id, owner, terms)
            self._unindex_vector(passage_id)
            self._counts.count(scope, owner, terms.split(), is_claim=is_claim, sign=-1)

    def announce_scope(self, scope: str) -> None:
        """Follows a renaming, after which passages of another scope stand under this one."""
        scopes = self._column("SELECT DISTINCT scope FROM passages WHERE namespace = :ns")
        self._counts.keep_only([each for each in scopes if each != scope])
        for owner, is_claim, terms in self._stream(
            "SELECT owner, is_claim, terms FROM passages WHERE namespace = :ns AND scope = ?", scope
        ):
            self._counts.count(scope, owner, terms.split(), is_claim=is_claim)
        self._counts.flush()

    def refile(self, memory_ids: Collection[str], person: str) -> None:
        """Follows a renaming, after which those memories are that person's."""
        select = f"SELECT id, {_ROW} FROM passages WHERE namespace = :ns AND memory_id IN ?"
        rows = sorted(self._rows(select, memory_ids))
        vectors = self._vectors([row[0] for row in rows])
        self.remove(memory_ids)
        for key, *columns in rows:
            row = PassageRow(*columns)._replace(owner=owner_number(person))
            self.add_row(row, vectors.get(key))

    def flush(self) -> None:
        """Writes what has been gathered. The store calls it before it commits."""
        self._counts.flush()

    def everything(self) -> Iterator[tuple[PassageRow, Vector | None]]:
        """In the order in which they were added."""
        after = 0
        while rows := self._rows(
            f"SELECT id, {_ROW}"
            " FROM passages NOT INDEXED WHERE namespace = :ns AND id > ? ORDER BY id LIMIT ?",
            after,
            _ROWS_A_STEP,
        ):
            vectors = self._vectors([row[0] for row in rows])
            yield from ((PassageRow(*columns), vectors.get(each)) for each, *columns in rows)
            after = rows[-1][0]

    def unembedded(self, model: str, limit: int) -> list[Passage]:
        earlier, later = (f"SELECT {PASSAGE} FROM {place} LIMIT ?" for place in UNEMBEDDED)
        both = f"SELECT * FROM ({earlier}) a UNION ALL SELECT * FROM ({later}) b LIMIT ?"
        return [Passage(*row) for row in self._rows(both, *(model, limit) * 2, limit)]

    def bm25(self, terms: Sequence[str], view: View) -> Bm25:
        return self._counts.bm25(terms, view.scopes, view.person)

    def has_records(self, view: View) -> bool:
        count = partial(self._counts.passages, view.scopes, view.person)
        return count() > count(claims_only=True)

    def by_keywords(self, bm25: Bm25, among: Among, limit: int) -> dict[Passage, float]:
        """The passages with the best BM25 scores, best first.

        Only the rarer terms nominate, so that a common word does not cost a walk through the store.
        """
        if not bm25.weights:
            return {}
        rare = bm25.rarest(max(_FEWEST_POSTINGS, _POSTINGS_A_RESULT * limit))
        nominated = self._matching(rare, among, limit + limit // 2)
        scores = {passage: bm25.score(passage.terms.split()) for passage in nominated}
        best = sorted(scores, key=lambda passage: (-scores[passage], -passage.id))[:limit]
        return {passage: scores[passage] for passage in best}

    @abstractmethod
    def by_meaning(
        self, vector: Vector, model: str, among: Among, limit: int
    ) -> dict[Passage, float]:
        """Cosines, the highest first. Fewer than `limit` only if there are no more."""

    def by_id(self, ids: Collection[int], among: Among) -> dict[int, Passage]:
        if not ids:
            return {}
        wanted, parameters = among.condition()
        rows = self._rows(
            f"SELECT {PASSAGE} FROM passages p NOT INDEXED"
            f" WHERE p.namespace = :ns AND p.id IN ? AND {wanted}",
            ids,
            *parameters,
        )
        return {row[0]: Passage(*row) for row in rows}

    def turns(self, passages: Collection[Passage]) -> list[Turn]:
        by_id = {passage.id: passage for passage in passages}
        rows = self._rows(
            "SELECT p.id, m.text, m.created_at FROM passages p NOT INDEXED CROSS JOIN memories m"
            " WHERE p.namespace = :ns AND p.id IN ?"
            " AND m.namespace = p.namespace AND m.id = p.memory_id",
            by_id,
        )
        return [
            Turn(passage := by_id[key], text[passage.start : passage.stop], from_micros(at))
            for key, text, at in rows
        ]

    def cosines(
        self, vectors: Sequence[Vector], model: str, passages: Collection[Passage]
    ) -> dict[int, float]:
        """By id, each passage's highest. Those that `model` has not embedded are left out."""
        ids = [passage.id for passage in passages if passage.model == model]
        if not (stored := self._vectors(ids) if ids and vectors else {}):
            return {}
        cosines = np.einsum("ij,kj->ik", np.array([*stored.values()]), np.array(vectors))
        return dict(zip(stored, cosines.max(axis=1).tolist(), strict=True))

    @abstractmethod
    def _add_passage(self, row: PassageRow) -> int:
        """Gives it the next id. An id is never used twice."""

    @abstractmethod
    def _index_terms(self, passage_id: int, owner: int, terms: str) -> None: ...

    @abstractmethod
    def _unindex_terms(self, passage_id: int, owner: int, terms: str) -> None: ...

    @abstractmethod
    def _index_vector(self, passage_id: int, vector: Vector) -> None: ...

    @abstractmethod
    def _unindex_vector(self, passage_id: int) -> None: ...

    @abstractmethod
    def _vectors(self, ids: list[int]) -> dict[int, Vector]: ...

    @abstractmethod
    def _matching(self, weights: Mapping[str, float], among: Among, limit: int) -> list[Passage]:
        """Those that hold any of these terms, roughly the best first."""
