"""The ids of what has changed since the mirror last looked, and who may work them off.

The store, not the settings, knows whether a namespace is mirrored. So a forget is noted also by a
process that has never heard of Cognee.
"""

from collections.abc import Iterable
from datetime import UTC, datetime, timedelta

from memsieve.cognee.ledger import MirrorLedger
from memsieve.store.table import Table

PROSE: tuple[tuple[str, str, str], ...] = ()
NAMES: dict[str, tuple[str, ...]] = {"mirror_datasets": ("scope", "agents")}

START_OVER = "*"
"""Stands in the outbox when nothing is known of what the mirror holds."""


class Outbox(Table):
    @property
    def ledger(self) -> MirrorLedger:
        return MirrorLedger(self._db, self._namespace)

    def is_mirrored(self) -> bool:
        return bool(self._db.value("SELECT 1 FROM mirrors WHERE namespace = ?", self._namespace))

    def start_over(self) -> None:
        self._db.insert(
            "mirrors", "DO NOTHING", namespace=self._namespace, held_until=0, asked=0, purged=0
        )
        self.note([START_OVER])
        self.ask_for_purge()

    def ask_for_purge(self) -> int:
        """Once `purges` has reached the result, the mirror holds nothing that is gone by now."""
        if not self.is_mirrored():
            self.start_over()
        ticket: int = self._db.value(
            "UPDATE mirrors SET asked = asked + 1 WHERE namespace = ? RETURNING asked",
            self._namespace,
        )
        return ticket

    def purges(self) -> tuple[int, int]:
        """How many were asked for, and how many are done."""
        rows = self._db.rows(
            "SELECT asked, purged FROM mirrors WHERE namespace = ?", self._namespace
        )
        return (rows[0][0], rows[0][1]) if rows else (0, 0)

    def mark_purged(self, ticket: int) -> None:
        self._db.run("UPDATE mirrors SET purged = ? WHERE namespace = ?", ticket, self._namespace)

    def needs_purge(self) -> bool:
        asked, purged = self.purges()
        return asked > purged or bool(self.peek(1) or self.ledger.stale())

    def leave(self) -> None:
        self.ledger.clear()
        for table in ("outbox", "mirror_imports", "mirrors"):
            self._db.run(f"DELETE FROM {table} WHERE namespace = ?", self._namespace)

    def note(self, ids: Iterable[str]) -> None:
        """Of memories and sessions that were stored, changed or deleted in this transaction."""
        for each in ids if self.is_mirrored() else ():
            self._db.insert("outbox", "DO NOTHING", namespace=self._namespace, id=each)

    def note_everything(self) -> None:
        tables = (("memories", "id"), ("sessions", "key"), ("mirror_items", "id"))
        for table, column in tables if self.is_mirrored() else ():
            self._db.run(
                f"INSERT INTO outbox (namespace, id) SELECT namespace, {column} FROM {table}"
                " WHERE namespace = ? ON CONFLICT DO NOTHING",
                self._namespace,
            )

    def peek(self, limit: int) -> list[str]:
        return self._db.column(
            "SELECT id FROM outbox WHERE namespace = ? ORDER BY id LIMIT ?", self._namespace, limit
        )

    def take(self, limit: int) -> list[str]:
        ids = self.peek(limit)
        self._db.run("DELETE FROM outbox WHERE namespace = ? AND id IN ?", self._namespace, ids)
        return ids

    def count(self) -> int:
        count: int = self._db.value(
            "SELECT count(*) FROM outbox WHERE namespace = ?", self._namespace
        )
        return count

    def is_leased(self) -> bool:
        return bool(
            self._db.value(
                "SELECT 1 FROM mirrors WHERE namespace = ? AND held_until > ?",
                self._namespace,
                datetime.now(UTC),
            )
        )

    def is_held_by(self, holder: bytes) -> bool:
        select = "SELECT 1 FROM mirrors WHERE namespace = ? AND holder = ?"
        return bool(self._db.value(select, self._namespace, holder))

    def lease(self, holder: bytes, duration: timedelta) -> bool:
        """False while another holds it."""
        self._db.run(
            "UPDATE mirrors SET holder = ? WHERE namespace = ? AND held_until <= ?",
            holder,
            self._namespace,
            datetime.now(UTC),
        )
        return self.renew(holder, duration)

    def renew(self, holder: bytes, duration: timedelta) -> bool:
        """False if another has taken it over. No duration gives it up."""
        return bool(
            self._db.value(
                "UPDATE mirrors SET held_until = ? WHERE namespace = ? AND holder = ? RETURNING 1",
                datetime.now(UTC) + duration,
                self._namespace,
                holder,
            )
        )
