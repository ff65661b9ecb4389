"""Search in SQLite: FTS5 for keywords, and a copy of the vectors in memory."""

from collections.abc import Callable, Mapping

from memsieve.store.search import PassageRow, Search, among
from memsieve.store.sql import Connection
from memsieve.store.sqlite.connection import quoted
from memsieve.store.sqlite.vector_index import VectorIndex
from memsieve.store.term_counts import Scopes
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
            " terms, model) VALUES (:ns, ?, ?, ?, ?, ?, ?, ?, ?) RETURNING id",
            *row,
        )

    def _index_terms(self, passage_id: int, terms: str) -> None:
        self._db.insert("passage_terms", rowid=passage_id, terms=terms)

    def _unindex_terms(self, passage_id: int, terms: str) -> None:
        self._db.insert("passage_terms", passage_terms="delete", rowid=passage_id, terms=terms)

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

    def _matching(
        self, weights: Mapping[str, float], scopes: Scopes, limit: int, claims_only: bool
    ) -> list[int]:
        wanted, parameters = among(scopes, claims_only)
        return self._column(
            "SELECT p.id FROM passage_terms CROSS JOIN passages p WHERE passage_terms MATCH ?"
            f" AND p.id = passage_terms.rowid AND p.namespace = :ns AND {wanted}"
            " ORDER BY bm25(passage_terms), p.id DESC LIMIT ?",
            " OR ".join(map(quoted, weights)),
            *parameters,
            limit,
        )

    def _nearest(
        self, vector: Vector, model: str, scopes: Scopes, limit: int, claims_only: bool
    ) -> dict[int, float]:
        return self._index_of(model).nearest(self._db, vector, scopes, limit, claims_only)

    def _log_change(self, passage_id: int, vector: bytes | None) -> None:
        self._db.run("DELETE FROM vectors WHERE passage_id = ?", passage_id)
        self._insert("vectors", passage_id=passage_id, vector=vector)
