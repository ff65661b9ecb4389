"""What people have decided in a namespace, for carrying it from the live store into a backup."""

import json
from collections.abc import Collection
from typing import Self

from memsieve.domain.impact import RunStatus
from memsieve.domain.memory import LinkKind
from memsieve.store.table import Table

_AMENDING = ("update", "undo", *(kind for kind in LinkKind if kind.is_ruling))


class Decided(Table):
    def ids(self) -> set[str]:
        """The memories with a decision, a release or a mark of trust."""
        return self._set(
            "SELECT id FROM memories WHERE namespace = :ns AND (verified = 1 OR released <> ''"
            " OR fixed_trust IS NOT NULL OR id IN (SELECT source FROM decisions"
            " WHERE namespace = :ns UNION SELECT target FROM decisions WHERE namespace = :ns))"
        )

    def reserved(self) -> set[str]:
        return self._set("SELECT memory_id FROM reservations WHERE namespace = :ns")

    def last_amended(self) -> dict[str, int]:
        """By memory, as far back as the activity feed goes. An undo leaves no other trace."""
        rows = self._rows(
            "SELECT memory_ids, at FROM activity WHERE namespace = :ns AND action IN ? ORDER BY at",
            _AMENDING,
        )
        return {memory_id: at for ids, at in rows for memory_id in json.loads(ids)}

    def feed_starts(self) -> int:
        return self._number("SELECT min(at) FROM activity WHERE namespace = :ns")

    def take(self, live: Self, ids: Collection[str], layout: dict[str, list[str]]) -> None:
        """Copies those memories with every row that is theirs, and the runs that were decided."""

        def copy(table: str, condition: str, *parameters: object) -> None:
            columns = layout[table]
            select = f"SELECT {', '.join(columns)} FROM {table} WHERE namespace = :ns"
            for row in live._rows(f"{select} AND {condition}", *parameters):
                self._db.insert(table, "DO NOTHING", **dict(zip(columns, row, strict=True)))

        cited = "SELECT event_key FROM evidence WHERE namespace = :ns AND memory_id IN ?"
        events = live._column(cited, ids)
        theirs = "SELECT session_key FROM events WHERE namespace = :ns AND key IN ?"
        copy("sessions", f"key IN ({theirs})", events)
        sessions = self._column("SELECT key FROM sessions WHERE namespace = :ns")
        copy("events", "key IN ? AND (session_key IS NULL OR session_key IN ?)", events, sessions)
        copy("memories", "id IN ?", ids)
        present = "SELECT key FROM events WHERE namespace = :ns AND key IN ?"
        events = self._column(present, events)
        copy("evidence", "memory_id IN ? AND event_key IN ?", ids, events)
        for table, columns in layout.items():
            if "memory_id" in columns and table not in ("evidence", "impact_runs"):
                copy(table, "memory_id IN ?", ids)
        decided = "SELECT id FROM impact_runs WHERE namespace = :ns AND status <> ?"
        runs = live._column(decided, RunStatus.AWAITING_APPROVAL)
        self._run("DELETE FROM impact_runs WHERE namespace = :ns AND id IN ?", runs)
        copy("impact_runs", "id IN ?", runs)
        for table in ("impact_assets", "impact_notes"):
            copy(table, "run_id IN ?", runs)
