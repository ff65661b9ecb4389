"""Holds the search indexes against the memories that they are derived from."""

from contextlib import suppress
from functools import cache

import apsw

from memsieve.store.search import NOT_EMBEDDED
from memsieve.store.sql import insertion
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

    def mend_vectors(self) -> bool:
        """A passage that has lost its vector joins the backlog."""
        lost = self._rows(
            "UPDATE passages AS p SET model = ? WHERE namespace = :ns AND model <> ?"
            f" AND NOT EXISTS ({_ITS_VECTOR}) RETURNING 1",
            NOT_EMBEDDED,
            NOT_EMBEDDED,
        )
        strays = self._rows(
            "DELETE FROM vectors AS c WHERE namespace = :ns AND vector IS NOT NULL"
            f" AND NOT EXISTS ({_ITS_PASSAGE}) RETURNING 1"
        )
        return bool(lost or strays)

    def unindexed(self) -> list[str]:
        """The ids of the memories that no search can find. It changes nothing."""
        return self._column(
            "SELECT id FROM memories m WHERE namespace = :ns AND NOT EXISTS (SELECT 1"
            " FROM passages p WHERE p.namespace = m.namespace AND p.memory_id = m.id"
            " AND p.scope = m.scope) ORDER BY arrival"
        )

    def _mend_postings(self) -> bool:
        """PostgreSQL's. The sum of a passage's tokens, each with its owner, stands for them all."""
        token = cache(TermCounts(self._db, self._namespace).token)
        sums = "SELECT passage_id, sum(token + owner) FROM passage_terms WHERE namespace = :ns"
        found, wrong = dict(self._stream(f"{sums} GROUP BY 1")), {}
        select = "SELECT id, owner, terms FROM passages WHERE namespace = :ns"
        for key, owner, terms in self._stream(select):
            tokens = set(map(token, terms.split()))
            if found.pop(key, 0) != sum(each + owner for each in tokens):
                wrong[key] = [(self._namespace, t, owner, key, len(tokens)) for t in tokens]
        if stale := [*found, *wrong]:
            self._run("DELETE FROM passage_terms WHERE namespace = :ns AND passage_id IN ?", stale)
            self._db.run_many(
                insertion("passage_terms", ("namespace", "token", "owner", "passage_id", "size")),
                (row for rows in wrong.values() for row in rows),
            )
        return bool(stale)
