"""What every group of tables shares."""

import time
from typing import TypeVar

from memsieve.domain.access import View
from memsieve.store.sql import Connection

NO_CURSOR = 2**62
TIES = 400
"""How many feed entries may share an arrival. A cursor is the arrival times this, plus a rank."""


class Table:
    """Bound to one transaction and one namespace."""

    def __init__(self, db: Connection, namespace: str) -> None:
        self._db = db
        self._namespace = namespace

    def _next_arrival(self, table: str, column: str = "arrival") -> int:
        # A clock reading, not a counter, so that a cursor does not tell how many rows are hidden.
        latest = f"SELECT max({column}) FROM {table} WHERE namespace = ?"
        newest: int = self._db.value(latest, self._namespace) or 0
        return max(newest + 1, time.time_ns() // 1000)


class Noting(Table):
    """Enters in `changed` the id of each memory or session that it writes to."""

    def __init__(self, db: Connection, namespace: str, changed: set[str]) -> None:
        super().__init__(db, namespace)
        self._changed = changed


OwnTable = TypeVar("OwnTable", bound=Table)


def within(view: View) -> tuple[str, list[object]]:
    """A condition on `memories m`, with its parameters."""
    conditions = ["TRUE"]
    parameters: list[object] = []
    if view.scopes is not None:
        conditions.append("m.scope IN ?")
        parameters.append(view.scopes)
    if view.agent is not None:
        conditions.append(
            "(m.reserved = 0 OR EXISTS (SELECT 1 FROM reservations r WHERE"
            " r.namespace = m.namespace AND r.memory_id = m.id AND r.agent = ?))"
        )
        parameters.append(view.agent)
    return " AND ".join(conditions), parameters
