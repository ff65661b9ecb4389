"""What people have decided in a namespace, for carrying it from the live store into a backup."""

import json
from collections.abc import Collection
from typing import Self

from memsieve.domain.impact import RunStatus
from memsieve.domain.memory import Link, LinkKind
from memsieve.store.table import Table

_AMENDING = ("update", "undo", *(kind for kind in LinkKind if kind.is_ruling))


class Decided(Table):
    def ids(self) -> set[str]:
        """The memories with a decision, a release or a mark of trust."""
        return set(
            self._db.column(
                "SELECT id FROM memories WHERE namespace = ? AND (verified = 1 OR released <> ''"
                " OR fixed_trust IS NOT NULL OR id IN (SELECT source FROM decisions"
                " WHERE namespace = ? UNION SELECT target FROM decisions WHERE namespace = ?))",
                *[self._namespace] * 3,
            )
        )

    def reserved(self) -> set[str]:
        select = "SELECT memory_id FROM reservations WHERE namespace = ?"
        return set(self._db.column(select, self._namespace))

    def last_amended(self) -> dict[str, int]:
        """By memory, as far back as the activity feed goes. An undo leaves no other trace."""
        rows = self._db.rows(
            "SELECT memory_ids, at FROM activity WHERE namespace = ? AND action IN ? ORDER BY at",
            self._namespace,
            _AMENDING,
        )
        return {memory_id: at for ids, at in rows for memory_id in json.loads(ids)}

    def feed_starts(self) -> int:
        select = "SELECT coalesce(min(at), 0) FROM activity WHERE namespace = ?"
        start: int = self._db.value(select, self._namespace)
        return start

    def judge_again(self, ids: Collection[str]) -> None:
        self._db.run(
            "UPDATE memories SET judged = 0 WHERE namespace = ? AND id IN ? AND kind <> 'record'",
            self._namespace,
            ids,
        )

    def drop(self, link: Link) -> None:
        self._db.run(
            "DELETE FROM decisions"
            " WHERE namespace = ? AND source = ? AND target = ? AND kind = ? AND at = ?",
            *(self._namespace, link.source, link.target, link.kind, link.at),
        )

    def take(self, live: Self, ids: Collection[str], layout: dict[str, list[str]]) -> None:
        """Copies those memories with every row that is theirs, and the runs that were decided."""

        def copy(table: str, condition: str, *parameters: object) -> None:
            columns = layout[table]
            select = f"SELECT {', '.join(columns)} FROM {table} WHERE namespace = ? AND {condition}"
            for row in live._db.rows(select, self._namespace, *parameters):
                self._db.insert(table, "DO NOTHING", **dict(zip(columns, row, strict=True)))

        cited = "SELECT event_key FROM evidence WHERE namespace = ? AND memory_id IN ?"
        events = live._db.column(cited, self._namespace, ids)
        theirs = "SELECT session_key FROM events WHERE namespace = ? AND key IN ?"
        copy("sessions", f"key IN ({theirs})", self._namespace, events)
        sessions = self._db.column("SELECT key FROM sessions WHERE namespace = ?", self._namespace)
        copy("events", "key IN ? AND (session_key IS NULL OR session_key IN ?)", events, sessions)
        copy("memories", "id IN ?", ids)
        present = "SELECT key FROM events WHERE namespace = ? AND key IN ?"
        events = self._db.column(present, self._namespace, events)
        copy("evidence", "memory_id IN ? AND event_key IN ?", ids, events)
        for table, columns in layout.items():
            if "memory_id" in columns and table not in ("evidence", "impact_runs"):
                copy(table, "memory_id IN ?", ids)
        decided = "SELECT id FROM impact_runs WHERE namespace = ? AND status <> ?"
        runs = live._db.column(decided, self._namespace, RunStatus.AWAITING_APPROVAL)
        self._db.run(
            "DELETE FROM impact_runs WHERE namespace = ? AND id IN ?", self._namespace, runs
        )
        copy("impact_runs", "id IN ?", runs)
        for table in ("impact_assets", "impact_notes"):
            copy(table, "run_id IN ?", runs)
