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
        rows = self._rows("SELECT asked, purged FROM mirrors WHERE namespace = :ns")
        return (rows[0][0], rows[0][1]) if rows else (0, 0)

    def mark_purged(self, ticket: int) -> None:
        self._run("UPDATE mirrors SET purged = ? WHERE namespace = :ns", ticket)

    def needs_purge(self) -> bool:
        asked, purged = self.purges()
        return asked > purged or bool(self.peek(1) or self.ledger.stale())

    def leave(self) -> None:
        self.ledger.clear()
        for table in ("outbox", "mirror_imports", "mirrors"):
            self._delete(table)

    def peek(self, limit: int) -> list[str]:
        return self._column(
            "SELECT id FROM outbox WHERE namespace = :ns ORDER BY id LIMIT ?", limit
        )

    def take(self, limit: int) -> list[str]:
        ids = self.peek(limit)
        self._run("DELETE FROM outbox WHERE namespace = :ns AND id IN ?", ids)
        return ids

    def count(self) -> int:
        return self._number("SELECT count(*) FROM outbox WHERE namespace = :ns")

    def is_leased(self) -> bool:
        select = "SELECT 1 FROM mirrors WHERE namespace = :ns AND held_until > ?"
        return bool(self._rows(select, datetime.now(UTC)))

    def is_held_by(self, holder: bytes) -> bool:
        select = "SELECT 1 FROM mirrors WHERE namespace = :ns AND holder = ?"
        return bool(self._value(select, holder))

    def lease(self, holder: bytes, duration: timedelta) -> bool:
        """False while another holds it."""
        self._run(
            "UPDATE mirrors SET holder = ? WHERE namespace = :ns AND held_until <= ?",
            holder,
            datetime.now(UTC),
        )
        return self.renew(holder, duration)

    def renew(self, holder: bytes, duration: timedelta) -> bool:
        """False if another has taken it over. No duration gives it up."""
        update = "UPDATE mirrors SET held_until = ? WHERE namespace = :ns AND holder = ?"
        return bool(self._rows(f"{update} RETURNING 1", datetime.now(UTC) + duration, holder))
