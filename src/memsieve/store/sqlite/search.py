"""Search in SQLite: FTS5 for keywords, and a copy of the vectors in memory."""

import json
from collections.abc import Callable, Mapping

from memsieve.store.search import PASSAGE, Among, Passage, PassageRow, Search
from memsieve.store.sql import Connection
from memsieve.store.sqlite.connection import quoted
from memsieve.store.sqlite.vector_index import VectorIndex
from memsieve.store.table import in_scopes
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

    def by_meaning(
        self, vector: Vector, model: str, among: Among, limit: int
    ) -> dict[Passage, float]:
        wanted, shelved = limit, list[int]()
        while True:
            ranked = self._index_of(model).nearest(self._db, vector, among, wanted, shelved)
            found = self.by_id(ranked, among)
            if len(found) >= limit or len(ranked) < wanted:
                return dict([(found[i], ranked[i]) for i in ranked if i in found][:limit])
            if among.with_shelved or shelved or not (shelved := self._shelved()):
                wanted *= 4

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

    def _vectors(self, ids: list[int]) -> dict[int, Vector]:
        select = "SELECT passage_id, vector FROM vectors WHERE passage_id IN ? AND vector NOTNULL"
        found = dict(self._db.rows(select, ids))
        return dict(zip(found, decode([*found.values()]), strict=True)) if found else {}

    def _matching(self, weights: Mapping[str, float], among: Among, limit: int) -> list[Passage]:
        wanted, parameters = among.condition()
        query = f"terms : ({' OR '.join(map(quoted, weights))})"
        if owners := among.owners:
            query += f" AND owner : ({' OR '.join(map(str, owners))})"
        scope = "(SELECT scope FROM passages WHERE id = passage_terms.rowid)"
        is_covered, scopes = in_scopes(scope, among.view.scopes)
        rows = self._rows(
            # Sorted first, so that only the passages up to the limit are looked up.
            f"SELECT {PASSAGE} FROM (SELECT rowid, bm25(passage_terms, 1, 0) FROM passage_terms"
            f" WHERE passage_terms MATCH ? AND {is_covered} ORDER BY 2, 1 DESC LIMIT -1) c"
            " CROSS JOIN passages p"
            f" WHERE p.id = c.rowid AND p.namespace = :ns AND {wanted} LIMIT ?",
            query,
            *scopes,
            *parameters,
            limit,
        )
        return [Passage(*row) for row in rows]

    def _shelved(self) -> list[int]:
        ids: list[int] = json.loads(
            self._value(
                "SELECT json_group_array(p.id) FROM shelved s CROSS JOIN passages p"
                " WHERE s.namespace = :ns AND p.namespace = s.namespace AND p.memory_id = s.target"
            )
        )
        return ids

    def _log_change(self, passage_id: int, vector: bytes | None) -> None:
        self._db.run("DELETE FROM vectors WHERE passage_id = ?", passage_id)
        self._insert("vectors", passage_id=passage_id, vector=vector)
