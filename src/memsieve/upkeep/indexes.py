"""Holds the search indexes against the memories that they are derived from."""

from contextlib import suppress
from functools import cache

import apsw

from memsieve.store.search import NOT_EMBEDDED
from memsieve.store.sql import Connection, insertion
from memsieve.store.sqlite.connection import SqliteConnection
from memsieve.store.table import Table
from memsieve.store.term_counts import TermCounts

_ITS_VECTOR = (
    "SELECT 1 FROM vectors v"
    " WHERE v.namespace = p.namespace AND v.passage_id = p.id AND v.vector IS NOT NULL"
)
_ITS_PASSAGE = "SELECT 1 FROM passages p WHERE p.namespace = c.namespace AND p.id = c.passage_id"


class Indexes(Table):
    """Each method puts right what it finds, so it needs a write, and says whether it had to."""

    def mend_keywords(self) -> bool:
        if isinstance(self._db, SqliteConnection):
            with suppress(apsw.CorruptError):
                self._db.insert("passage_terms", passage_terms="integrity-check", rank=1)
                return False
            self._db.insert("passage_terms", passage_terms="rebuild")
            return True
        return self._mend_postings()

    def mend_counts(self) -> bool:
        return _Recount(self._db, self._namespace).mend()

    def mend_vectors(self) -> bool:
        """A passage that has lost its vector joins the backlog."""
        lost = self._db.rows(
            "UPDATE passages AS p SET model = ? WHERE namespace = ? AND model <> ?"
            f" AND NOT EXISTS ({_ITS_VECTOR}) RETURNING 1",
            NOT_EMBEDDED,
            self._namespace,
            NOT_EMBEDDED,
        )
        strays = self._db.rows(
            "DELETE FROM vectors AS c WHERE namespace = ? AND vector IS NOT NULL"
            f" AND NOT EXISTS ({_ITS_PASSAGE}) RETURNING 1",
            self._namespace,
        )
        return bool(lost or strays)

    def unindexed(self) -> list[str]:
        """The ids of the memories that no search can find. It changes nothing."""
        return self._db.column(
            "SELECT id FROM memories m WHERE namespace = ? AND NOT EXISTS (SELECT 1 FROM passages p"
            " WHERE p.namespace = m.namespace AND p.memory_id = m.id AND p.scope = m.scope)"
            " ORDER BY arrival",
            self._namespace,
        )

    def _mend_postings(self) -> bool:
        """PostgreSQL's. The sum of a passage's tokens stands for them all."""
        db, namespace = self._db, self._namespace
        token = cache(TermCounts(db, namespace).token)
        sums = "SELECT passage_id, sum(token) FROM passage_terms WHERE namespace = ? GROUP BY 1"
        found, wrong = dict(db.stream(sums, namespace)), {}
        for passage_id, terms in db.stream(
            "SELECT id, terms FROM passages WHERE namespace = ?", namespace
        ):
            if found.pop(passage_id, 0) != sum(tokens := set(map(token, terms.split()))):
                wrong[passage_id] = tokens
        if stale := [*found, *wrong]:
            db.run(
                "DELETE FROM passage_terms WHERE namespace = ? AND passage_id IN ?",
                namespace,
                stale,
            )
            db.run_many(
                insertion("passage_terms", ("namespace", "token", "passage_id", "size")),
                ((namespace, each, key, len(own)) for key, own in wrong.items() for each in own),
            )
        return bool(stale)


class _Recount(TermCounts):
    def __init__(self, db: Connection, namespace: str) -> None:
        super().__init__(db, namespace)
        select = "SELECT scope, terms, is_claim FROM passages WHERE namespace = ?"
        for scope, terms, is_claim in db.stream(select, namespace):
            self.count(scope, terms.split(), is_claim=is_claim)

    def mend(self) -> bool:
        differences: dict[tuple[int, str], int] = {}
        for (term, scope), total in self._pending.items():
            key = (self.token(term), scope)
            differences[key] = differences.get(key, 0) + total
        select = "SELECT token, scope, total FROM term_counts WHERE namespace = ?"
        for token, scope, total in self._db.stream(select, self._namespace):
            differences[token, scope] = differences.get((token, scope), 0) - total
        if not any(differences.values()):
            return False
        self._db.run("DELETE FROM term_counts WHERE namespace = ?", self._namespace)
        self.flush()
        return True
