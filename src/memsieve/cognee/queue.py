"""The outbox as the sender sees it: what is due, and who may work it off."""

from datetime import UTC, datetime, timedelta

from memsieve.cognee.ledger import MirrorLedger
from memsieve.store.outbox import Outbox


class Queue(Outbox):
    @property
    def ledger(self) -> MirrorLedger:
        return MirrorLedger(self._db, self._namespace)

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
