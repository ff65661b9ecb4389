"""What the hooks captured, served and withheld this week, as far as the caller may see it."""

from collections import Counter
from collections.abc import Collection
from datetime import datetime
from pathlib import Path

from memsieve.clients.hooked import hooked_clients
from memsieve.domain.access import View
from memsieve.domain.limits import PAGE_ITEMS
from memsieve.domain.memory import Kind
from memsieve.domain.requests import PageRequest
from memsieve.domain.status import Captured, HookStatus, Served, Waiting
from memsieve.firewall.gate import Gate
from memsieve.store.sql import from_micros
from memsieve.store.table import NO_CURSOR, Table, in_scopes, within
from memsieve.views import review
from memsieve.views.overview import WEEK, tally

_CAPTURED = "e.namespace = :ns AND e.session_key IN ? AND e.is_captured = 1"


def status(gate: Gate, named: str | None, home: Path) -> HookStatus:
    caller = gate.caller
    view = caller.reading(scope := named or caller.project)
    with gate.reading() as reading:
        week, since = reading.table(_Week), reading.now - WEEK
        seen = reading.sessions(view, NO_CURSOR, None)
        sessions = [each.key for _, each in seen if caller.key_name in (None, each.owner)]
        # Everyone's for the local admin, and else the caller's own.
        agent = None if caller.is_operator else caller.name
        told = tally(reading, view, agent, (), NO_CURSOR)
        last_run = None if caller.anonymous else week.last_run(view, agent)
        last_capture = week.last_capture(sessions)
        captured = week.captured(view, sessions, since)
    folder = caller.folder or Path.cwd()
    return HookStatus(
        scope=scope,
        since=since,
        hooks=hooked_clients(folder, home, caller.namespace) if caller.local else None,
        last_run=last_run,
        last_capture=last_capture,
        captured=captured,
        served=Served(
            runs=sum(each.asked for each in told.agents.values()),
            answered=sum(each.answered for each in told.agents.values()),
            memories=told.memories,
            excerpts=told.excerpts,
            warnings=told.warnings,
            tokens=sum(each.tokens or 0 for each in told.agents.values()),
        ),
        withheld=Counter(each.check for each in told.withheld),
        review=_waiting(gate, named) if caller.is_admin else None,
    )


def _waiting(gate: Gate, scope: str | None) -> Waiting:
    queue = review.queue(gate, PageRequest.of(scope=scope, limit=PAGE_ITEMS))
    return Waiting(disputes=len(queue.disputes), held=len(queue.held), truncated=queue.truncated)


class _Week(Table):
    def last_run(self, view: View, agent: str | None) -> datetime | None:
        condition, parameters = in_scopes("scope", view.scopes)
        if agent is not None:
            condition, parameters = f"{condition} AND agent = ?", [*parameters, agent]
        at = self._number(
            f"SELECT at FROM activity WHERE namespace = :ns AND tokens IS NOT NULL AND {condition}"
            " ORDER BY arrival DESC LIMIT 1",
            *parameters,
        )
        return from_micros(at) if at else None

    def last_capture(self, sessions: Collection[str]) -> datetime | None:
        at = self._number(f"SELECT max(e.position) FROM events e WHERE {_CAPTURED}", sessions)
        return from_micros(at) if at else None

    def captured(self, view: View, sessions: Collection[str], since: datetime) -> Captured:
        recent, (visible, parameters) = f"{_CAPTURED} AND e.position >= ?", within(view)
        ((grown, events),) = self._rows(
            f"SELECT count(DISTINCT e.session_key), count(*) FROM events e WHERE {recent}",
            sessions,
            since,
        )
        kinds = self._rows(
            "SELECT m.kind, count(DISTINCT m.id) FROM events e CROSS JOIN evidence v"
            f" CROSS JOIN memories m WHERE {recent} AND v.namespace = e.namespace"
            " AND v.event_key = e.key AND m.namespace = v.namespace AND m.id = v.memory_id"
            f" AND {visible} GROUP BY m.kind",
            sessions,
            since,
            *parameters,
        )
        counts = dict(kinds)
        records = counts.pop(Kind.RECORD, 0)
        return Captured(
            sessions=grown, events=events, records=records, memories=sum(counts.values())
        )
