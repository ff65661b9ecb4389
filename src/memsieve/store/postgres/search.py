"""Search in PostgreSQL: a table of postings for keywords, and pgvector's HNSW for meaning.

The postings are a table because PostgreSQL will not use a GIN index behind row-level security.
"""

from collections.abc import Callable, Mapping

import numpy as np
from pgvector import HalfVector

from memsieve.store.postgres.connection import array
from memsieve.store.search import PASSAGE, Among, Passage, PassageRow, Search
from memsieve.store.sql import Connection, insertion
from memsieve.store.vectors import Vector

MOST_HNSW_DIMENSIONS = 4_000

_EXACT_UP_TO = 1_000
_EXACT_ROWS_A_RESULT = 10
_HEADER_BYTES = 4
_WIDEST_BEAM = 1_000
_NARROWEST_BEAM = 64
SETTINGS = {"hnsw.ef_search": str(_NARROWEST_BEAM), "hnsw.iterative_scan": "relaxed_order"}
_COLUMNS = ("namespace", "id", *PassageRow._fields)
# OFFSET 0 keeps this a look-up by key for each row, whatever the planner guesses.
_ITS_PASSAGE = (
    "LATERAL (SELECT * FROM passages WHERE namespace = :ns AND id = c.passage_id OFFSET 0) p"
)


def hnsw_index(dimensions: int) -> str:
    return (
        f"CREATE INDEX IF NOT EXISTS vectors_of_{dimensions:d} ON vectors USING hnsw"
        f" ((vector::halfvec({dimensions:d})) halfvec_ip_ops) WHERE dimensions = {dimensions:d};"
        f"ALTER INDEX vectors_of_{dimensions:d} ALTER COLUMN 1 SET STATISTICS 0"
    )


class PostgresSearch(Search):
    def __init__(self, db: Connection, namespace: str, on_vector: Callable[[int], None]) -> None:
        super().__init__(db, namespace)
        self._on_vector = on_vector
        self._latest: int | None = None
        self._beam = _NARROWEST_BEAM

    def by_meaning(
        self, vector: Vector, model: str, among: Among, limit: int
    ) -> dict[Passage, float]:
        """Walks the graph while that is cheaper than reading every vector in the scopes."""
        view = among.view
        passing = self._counts.passages(view.scopes, view.person, claims_only=among.claims_only)
        wanted, parameters = among.condition()
        condition = (f"p.model = ? AND {wanted}", [model, *parameters])
        if passing > _EXACT_UP_TO and len(vector) <= MOST_HNSW_DIMENSIONS:
            reach = limit * self._counts.passages(None) // passing
            reach += reach // 4
            while reach * _EXACT_ROWS_A_RESULT < passing:
                found = self._by_graph(vector, condition, reach, limit)
                if len(found) == limit:
                    return found
                reach *= 4
        return self._exactly(vector, condition, limit)

    def flush(self) -> None:
        super().flush()
        if self._latest is not None:
            keep = "(namespace) DO UPDATE SET latest = excluded.latest"
            self._insert("passage_numbers", keep, latest=self._latest)

    def _add_passage(self, row: PassageRow) -> int:
        # Not a sequence, which would interleave tenants: a conversation's turns need adjacent ids.
        select = "SELECT latest FROM passage_numbers WHERE namespace = :ns"
        self._latest = (self._latest or self._number(select)) + 1
        self._db.run(insertion("passages", _COLUMNS), self._namespace, self._latest, *row)
        return self._latest

    def _index_terms(self, passage_id: int, owner: int, terms: str) -> None:
        tokens = self._tokens(terms)
        self._run(
            "INSERT INTO passage_terms (namespace, token, passage_id, size, owner)"
            " SELECT :ns, unnest(?::bigint[]), ?, ?, ?",
            array(tokens),
            passage_id,
            len(tokens),
            owner,
        )

    def _unindex_terms(self, passage_id: int, owner: int, terms: str) -> None:
        self._run(
            "DELETE FROM passage_terms WHERE namespace = :ns AND token IN ?"
            " AND owner = ? AND passage_id = ?",
            self._tokens(terms),
            owner,
            passage_id,
        )

    def _index_vector(self, passage_id: int, vector: Vector) -> None:
        columns = {"dimensions": len(vector), "vector": HalfVector(vector)}
        self._upsert("vectors", "passage_id", passage_id=passage_id, **columns)
        self._on_vector(len(vector))

    def _unindex_vector(self, passage_id: int) -> None:
        self._delete("vectors", passage_id=passage_id)

    def _vectors(self, ids: list[int]) -> dict[int, Vector]:
        select = "SELECT passage_id, halfvec_send(vector) FROM vectors WHERE namespace = :ns"
        return {
            passage_id: np.frombuffer(blob, ">f2", offset=_HEADER_BYTES).astype(np.float32)
            for passage_id, blob in self._rows(f"{select} AND passage_id IN ?", ids)
        }

    def _matching(self, weights: Mapping[str, float], among: Among, limit: int) -> list[Passage]:
        wanted, parameters = among.condition()
        theirs, owners = ("owner IN ?", [among.owners]) if among.owners else ("TRUE", [])
        rows = self._rows(
            f"SELECT {PASSAGE} FROM (SELECT t.passage_id, sum(q.weight) / (t.size + 20) AS score"
            " FROM unnest(?::bigint[], ?::float8[]) q(token, weight),"
            " LATERAL (SELECT passage_id, size FROM passage_terms"
            f" WHERE namespace = :ns AND token = q.token AND {theirs} OFFSET 0) t"
            # Sorted first, so that only the passages up to the limit are looked up.
            f" GROUP BY 1, t.size ORDER BY 2 DESC, 1 DESC) c, {_ITS_PASSAGE} WHERE {wanted}"
            " ORDER BY c.score DESC, c.passage_id DESC LIMIT ?",
            array(map(self._counts.token, weights)),
            array(weights.values()),
            *owners,
            *parameters,
            limit,
        )
        return [Passage(*row) for row in rows]

    def _by_graph(
        self, vector: Vector, condition: tuple[str, list[object]], reach: int, limit: int
    ) -> dict[Passage, float]:
        size = len(vector)
        beam = min(max(reach, _NARROWEST_BEAM), _WIDEST_BEAM)
        if beam != self._beam:
            self._db.run("SELECT set_config('hnsw.ef_search', ?, true)", str(beam))
            self._beam = beam
        rows = self._rows(
            "WITH c AS MATERIALIZED (SELECT passage_id,"
            f" vector::halfvec({size}) <#> ? AS distance FROM vectors"
            # `|| ''` leaves the graph as the only index that fits.
            f" WHERE dimensions = {size} AND namespace || '' = :ns ORDER BY distance LIMIT ?)"
            f" SELECT {PASSAGE}, -c.distance FROM c, {_ITS_PASSAGE} WHERE {condition[0]}"
            " ORDER BY c.distance + 0, p.id LIMIT ?",
            HalfVector(vector),
            reach,
            *condition[1],
            limit,
        )
        return {Passage(*row): cosine for *row, cosine in rows}

    def _exactly(
        self, vector: Vector, condition: tuple[str, list[object]], limit: int
    ) -> dict[Passage, float]:
        rows = self._rows(
            f"SELECT {PASSAGE}, -(v.vector <#> ?) AS cosine FROM passages p, LATERAL (SELECT vector"
            " FROM vectors WHERE namespace = p.namespace AND passage_id = p.id OFFSET 0) v"
            f" WHERE p.namespace = :ns AND {condition[0]} ORDER BY cosine DESC, p.id LIMIT ?",
            HalfVector(vector),
            *condition[1],
            limit,
        )
        return {Passage(*row): cosine for *row, cosine in rows}

    def _tokens(self, terms: str) -> set[int]:
        return set(map(self._counts.token, terms.split()))
