"""The activity feed, and which agent or conversation was handed which memory."""

import json
from collections.abc import Collection
from datetime import datetime, timedelta
from itertools import groupby
from operator import itemgetter

from memsieve.domain.memory import Action, Check
from memsieve.domain.results import Delivery
from memsieve.store.sql import from_micros, insertion, to_micros
from memsieve.store.table import NO_CURSOR, TIES, Table

_RETENTION = timedelta(days=90)
_CONVERSATION_LIFETIME = timedelta(days=30)
_SKEW = timedelta(days=1)


class ActivityLog(Table):
    def add(self, action: Action) -> None:
        arrival = self._next_arrival("activity")
        self._db.insert(
            "activity",
            arrival=arrival,
            namespace=self._namespace,
            id=action.id,
            at=action.at,
            agent=action.agent,
            action=action.name,
            memory_ids=action.memory_ids,
            blocked=action.blocked,
            note=action.note,
        )
        self._db.run(
            "DELETE FROM activity WHERE namespace = ? AND arrival < ?",
            self._namespace,
            # Not from the arrival, which follows the fastest clock of all the servers.
            action.at - _RETENTION,
        )

    def has(self, action: Action) -> bool:
        select = "SELECT 1 FROM activity WHERE namespace = ? AND arrival >= ? AND id = ?"
        return bool(self._db.value(select, self._namespace, action.at - _SKEW, action.id))

    def newest(self, limit: int, before: int | None) -> list[tuple[int, Action]]:
        """Each with its cursor. Servers that log at once can give their entries one arrival."""
        latest, rank = divmod(before, TIES) if before else (NO_CURSOR, TIES)
        rows = self._db.rows(
            "SELECT arrival, id, at, agent, action, memory_ids, blocked, note FROM activity"
            " WHERE namespace = ? AND arrival <= ? ORDER BY arrival DESC, id DESC LIMIT ?",
            self._namespace,
            latest,
            limit + TIES - rank,
        )
        ranked = (
            (arrival * TIES + TIES - number, *row[1:])
            for arrival, tied in groupby(rows, itemgetter(0))
            for number, row in enumerate(tied, 1)
        )
        return [
            (
                cursor,
                Action(
                    action_id,
                    from_micros(at),
                    agent,
                    name,
                    tuple(json.loads(ids)),
                    tuple((memory_id, Check(check)) for memory_id, check in json.loads(blocked)),
                    note,
                ),
            )
            for cursor, action_id, at, agent, name, ids, blocked, note in ranked
            if not before or cursor < before
        ][:limit]

    def memories_of(self, action_id: str, name: str, agent: str) -> list[str] | None:
        """The memory ids in an entry. None unless it is that agent's, and an action so named."""
        ids = self._db.value(
            "SELECT memory_ids FROM activity"
            " WHERE namespace = ? AND id = ? AND action = ? AND agent = ?"
            " ORDER BY arrival DESC LIMIT 1",
            self._namespace,
            action_id,
            name,
            agent,
        )
        return None if ids is None else list(json.loads(ids))

    def deliver(self, memory_ids: Collection[str], agent: str, at: datetime) -> None:
        upsert = insertion(
            "deliveries",
            ("namespace", "memory_id", "agent", "first_at", "last_at", "times"),
            "(namespace, memory_id, agent) DO UPDATE"
            " SET last_at = excluded.last_at, times = deliveries.times + 1",
        )
        now = to_micros(at)
        # In order, so that two servers that hand out the same memories cannot deadlock.
        rows = [(self._namespace, each, agent, now, now, 1) for each in sorted(memory_ids)]
        self._db.run_many(upsert, rows)

    def deliveries(self, memory_id: str) -> list[Delivery]:
        rows = self._db.rows(
            "SELECT agent, first_at, last_at, times FROM deliveries"
            " WHERE namespace = ? AND memory_id = ? ORDER BY last_at DESC",
            self._namespace,
            memory_id,
        )
        return [
            Delivery(agent=agent, first_at=from_micros(first), last_at=from_micros(last), times=n)
            for agent, first, last, n in rows
        ]

    def told(self, conversation: str) -> frozenset[str]:
        return frozenset(
            self._db.column(
                "SELECT memory_id FROM told WHERE namespace = ? AND conversation = ?",
                self._namespace,
                conversation,
            )
        )

    def tell(self, conversation: str, memory_ids: Collection[str], at: datetime) -> None:
        self._db.run(
            "DELETE FROM told WHERE namespace = ? AND at < ?",
            self._namespace,
            at - _CONVERSATION_LIFETIME,
        )
        for memory_id in memory_ids:
            self._db.insert(
                "told",
                "DO NOTHING",
                namespace=self._namespace,
                conversation=conversation,
                memory_id=memory_id,
                at=at,
            )

    def untell(self, conversation: str) -> None:
        self._db.run(
            "DELETE FROM told WHERE namespace = ? AND conversation = ?",
            self._namespace,
            conversation,
        )
