"""The activity feed, and which agent or conversation was handed which memory."""

import json
from collections.abc import Collection
from datetime import datetime, timedelta
from itertools import groupby
from operator import itemgetter

from memsieve.domain.memory import Action, Check
from memsieve.domain.results import Delivery
from memsieve.store.sql import from_micros
from memsieve.store.table import NO_CURSOR, TIES, Table

_RETENTION = timedelta(days=90)
_CONVERSATION_LIFETIME = timedelta(days=30)
_SKEW = timedelta(days=1)


class ActivityLog(Table):
    def add(self, action: Action) -> None:
        own = "FROM activity WHERE namespace = :ns"
        arrival, parameters = self._arrival("activity")
        # In one round trip, since every read does this.
        earliest = self._value(
            "INSERT INTO activity (namespace, arrival, id, at, agent, action, memory_ids, blocked,"
            f" note, scope, tokens) VALUES (:ns, {arrival}, ?, ?, ?, ?, ?, ?, ?, ?, ?)"
            f" RETURNING (SELECT min(arrival) {own})",
            *parameters,
            *(action.id, action.at, action.agent, action.name, action.memory_ids),
            *(action.blocked, action.note, action.scope, action.tokens),
        )
        # Not from the arrival, which follows the fastest clock of all the servers.
        oldest = action.at - _RETENTION
        if earliest is not None and from_micros(earliest) < oldest:
            self._run(f"DELETE {own} AND arrival < ?", oldest)

    def has(self, action: Action) -> bool:
        select = "SELECT 1 FROM activity WHERE namespace = :ns AND arrival >= ? AND id = ?"
        return bool(self._value(select, action.at - _SKEW, action.id))

    def newest(self, limit: int, before: int | None) -> list[tuple[int, Action]]:
        """Each with its cursor. Servers that log at once can give their entries one arrival."""
        latest, rank = divmod(before, TIES) if before else (NO_CURSOR, TIES)
        rows = self._rows(
            "SELECT arrival, id, at, agent, action, memory_ids, blocked, note FROM activity"
            " WHERE namespace = :ns AND arrival <= ? ORDER BY arrival DESC, id DESC LIMIT ?",
            latest,
            limit + TIES - rank,
        )
        ranked = (
            (arrival * TIES + TIES - number, row[1:])
            for arrival, tied in groupby(rows, itemgetter(0))
            for number, row in enumerate(tied, 1)
        )
        earlier = [(cursor, row) for cursor, row in ranked if not before or cursor < before]
        return [(cursor, _to_action(*row)) for cursor, row in earlier[:limit]]

    def memories_of(self, action_id: str, name: str, agent: str) -> list[str] | None:
        """The memory ids in an entry. None unless it is that agent's, and an action so named."""
        ids = self._value(
            "SELECT memory_ids FROM activity"
            " WHERE namespace = :ns AND id = ? AND action = ? AND agent = ?"
            " ORDER BY arrival DESC LIMIT 1",
            action_id,
            name,
            agent,
        )
        return None if ids is None else list(json.loads(ids))

    def deliver(self, memory_ids: Collection[str], agent: str, at: datetime) -> None:
        if not memory_ids:
            return
        # In order, so that two servers that hand out the same memories cannot deadlock.
        self._run(
            "INSERT INTO deliveries (namespace, memory_id, agent, first_at, last_at, times)"
            " SELECT namespace, id, ?, ?, ?, 1 FROM memories WHERE namespace = :ns AND id IN ?"
            " ORDER BY id ON CONFLICT (namespace, memory_id, agent) DO UPDATE"
            " SET last_at = excluded.last_at, times = deliveries.times + 1",
            agent,
            at,
            at,
            memory_ids,
        )

    def deliveries(self, memory_id: str) -> list[Delivery]:
        return self._records(
            Delivery,
            "SELECT agent, first_at, last_at, times FROM deliveries"
            " WHERE namespace = :ns AND memory_id = ? ORDER BY last_at DESC",
            memory_id,
        )

    def told(self, conversation: str) -> frozenset[str]:
        return frozenset(
            self._column(
                "SELECT memory_id FROM told WHERE namespace = :ns AND conversation = ?",
                conversation,
            )
        )

    def tell(self, conversation: str, memory_ids: Collection[str], at: datetime) -> None:
        self._run("DELETE FROM told WHERE namespace = :ns AND at < ?", at - _CONVERSATION_LIFETIME)
        for memory_id in memory_ids:
            self._insert(
                "told", "DO NOTHING", conversation=conversation, memory_id=memory_id, at=at
            )

    def untell(self, conversation: str) -> None:
        self._delete("told", conversation=conversation)


def _to_action(key: str, at: int, agent: str, name: str, ids: str, found: str, note: str) -> Action:
    blocked = tuple((memory_id, Check(check)) for memory_id, check in json.loads(found))
    return Action(key, from_micros(at), agent, name, tuple(json.loads(ids)), blocked, note)
