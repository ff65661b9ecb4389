"""Search in SQLite: FTS5 for keywords, and a copy of the vectors in memory."""

import json
from collections.abc import Callable, Mapping
from functools import partial

from memsieve.store.search import Among, PassageRow, Search
from memsieve.store.shelf import NOT_SHELVED
from memsieve.store.sql import Connection
from memsieve.store.sqlite.connection import quoted
from memsieve.store.sqlite.vector_index import VectorIndex
from memsieve.store.vectors import Vector, decode, encode


class SqliteSearch(Search):
    def __init__(
        self, db: Connection, namespace: str, index_of: Callable[[str], VectorIndex]
    ) -> None:
        super().__init__(db, namespace)
        self._index_of = index_of

    def announce_scope(self, scope: str) -> None:
        super().announce_scope(scope)
        for passage_id, vector in self._rows(
            "SELECT p.id, v.vector FROM passages p JOIN vectors v ON v.passage_id = p.id"
            " WHERE p.namespace = :ns AND p.scope = ?",
            scope,
        ):
            self._log_change(passage_id, vector)

    def _add_passage(self, row: PassageRow) -> int:
        return self._number(
            "INSERT INTO passages (namespace, memory_id, scope, is_claim, start, stop, session,"
            " terms, model, owner) VALUES (:ns, ?, ?, ?, ?, ?, ?, ?, ?, ?) RETURNING id",
            *row,
        )

    def _index_terms(self, passage_id: int, owner: int, terms: str) -> None:
        self._db.insert("passage_terms", rowid=passage_id, terms=terms, owner=owner)

    def _unindex_terms(self, passage_id: int, owner: int, terms: str) -> None:
        self._db.insert(
            "passage_terms", passage_terms="delete", rowid=passage_id, terms=terms, owner=owner
        )

    def _index_vector(self, passage_id: int, vector: Vector) -> None:
        self._log_change(passage_id, encode(vector))

    def _unindex_vector(self, passage_id: int) -> None:
        self._log_change(passage_id, None)

    def _vectors(self, ids: list[int], model: str | None) -> dict[int, Vector]:
        rows = self._db.rows(
            "SELECT p.id, v.vector FROM passages p JOIN vectors v ON v.passage_id = p.id"
            " WHERE p.id IN ? AND p.model = coalesce(?, p.model)",
            ids,
            model,
        )
        vectors = decode([blob for _, blob in rows]) if rows else ()
        return dict(zip((passage_id for passage_id, _ in rows), vectors, strict=True))

    def _matching(self, weights: Mapping[str, float], among: Among, limit: int) -> list[int]:
        wanted, parameters = among.condition()
        query = f"terms : ({' OR '.join(map(quoted, weights))})"
        if owners := among.owners:
            query += f" AND owner : ({' OR '.join(map(str, owners))})"
        return self._column(
            "SELECT p.id FROM passage_terms CROSS JOIN passages p WHERE passage_terms MATCH ?"
            f" AND p.id = passage_terms.rowid AND p.namespace = :ns AND {wanted}"
            " ORDER BY bm25(passage_terms, 1, 0), p.id DESC LIMIT ?",
            query,
            *parameters,
            limit,
        )

    def _nearest(self, vector: Vector, model: str, among: Among, limit: int) -> dict[int, float]:
        nearest = partial(self._index_of(model).nearest, self._db, vector, among, limit)
        found = nearest()
        any_shelved = f"SELECT 1 FROM passages p NOT INDEXED WHERE p.id IN ? AND NOT {NOT_SHELVED}"
        if among.with_shelved or not self._db.rows(f"{any_shelved} LIMIT 1", found):
            return found
        shelved = self._value(
            "SELECT json_group_array(p.id) FROM shelved s CROSS JOIN passages p"
            " WHERE s.namespace = :ns AND p.namespace = s.namespace AND p.memory_id = s.target"
        )
        return nearest(without=json.loads(shelved))

    def _log_change(self, passage_id: int, vector: bytes | None) -> None:
        self._db.run("DELETE FROM vectors WHERE passage_id = ?", passage_id)
        self._insert("vectors", passage_id=passage_id, vector=vector)
