"""Old versions of a fact, which searches for today skip. No verdict depends on it.

Verdicts are computed on reading, so a search would otherwise judge a fact's whole history.
"""

from collections.abc import Collection

from memsieve.store.table import Table

NOT_SHELVED = (
    "NOT EXISTS (SELECT 1 FROM shelved s"
    " WHERE s.namespace = p.namespace AND s.target = p.memory_id)"
)
"""A condition on `passages p`."""


class Shelf(Table):
    def put(self, memory_id: str, winner_id: str) -> None:
        self._insert("shelved", "DO NOTHING", target=memory_id, source=winner_id)

    def disturb(self, *ids: str) -> None:
        """Something has changed about these, so they and what they beat may be current again."""
        self._run("DELETE FROM shelved WHERE namespace = :ns AND target IN ?", ids)
        self._run("DELETE FROM shelved WHERE namespace = :ns AND source IN ?", ids)

    def among(self, ids: Collection[str]) -> set[str]:
        select = "SELECT target FROM shelved WHERE namespace = :ns AND target IN ?"
        return self._set(select, ids) if ids else set()
