"""The queries behind filters and charts.

Verdicts are computed on reading, so a filter cannot ask for one. These narrow the search to the
memories that could have it, and the gate decides.
"""

import json
from collections.abc import Collection, Iterator
from dataclasses import replace
from datetime import datetime
from pathlib import Path

from memsieve.domain.access import View
from memsieve.domain.console import Status
from memsieve.domain.memory import SAID, Action, Check, Kind, LinkKind, Origin, Outcome, Session
from memsieve.store.sql import from_micros
from memsieve.store.table import NO_CURSOR, NO_EXCERPT, TIES, Table, in_scopes, within

_RECENT_ACTIONS = 2_000
_CHECKS = {check.value: check for check in Check}


def _has(table: str, condition: str = "TRUE", of: str = "m", column: str = "memory_id") -> str:
    return (
        f"EXISTS (SELECT 1 FROM {table} c WHERE c.namespace = {of}.namespace"
        f" AND c.{column} = {of}.id AND {condition})"
    )


def _blocked(stored: str) -> tuple[tuple[str, Check], ...]:
    return tuple((memory_id, _CHECKS[name]) for memory_id, name in json.loads(stored))


def _is_distrusted(memory: str) -> str:
    reported = _has("feedback", f"c.outcome = '{Outcome.WRONG}'", memory)
    return f"{memory}.suspect = 1 OR {reported}"


_IN_A_FILE = f"c.origin = '{Origin.FILE}'"
_DECIDED = (
    "(SELECT source FROM decisions WHERE namespace = :ns"
    " UNION SELECT target FROM decisions WHERE namespace = :ns)"
)
# Every link but those whose outcome is plain: the later, or the superseding, memory wins.
_CONTESTED = (
    "FROM links k JOIN memories a ON a.namespace = k.namespace AND a.id = k.source"
    " JOIN memories b ON b.namespace = k.namespace AND b.id = k.target"
    f" WHERE k.namespace = :ns AND (k.kind IN ('{LinkKind.DOUBT}', '{LinkKind.UNJUDGED}')"
    " OR a.verified + b.verified + a.reserved + b.reserved > 0"
    " OR (a.person IS NULL) <> (b.person IS NULL)"
    f" OR a.id IN {_DECIDED} OR b.id IN {_DECIDED}"
    f" OR (k.kind = '{LinkKind.CONFLICT}' AND (a.created_at = b.created_at"
    f" OR {_is_distrusted('a')} OR {_is_distrusted('b')}"
    f" OR ({_has('sources', _IN_A_FILE, 'a')} AND {_has('sources', _IN_A_FILE, 'b')}))))"
)
_IN_A_CONTEST = f"m.id IN (SELECT k.source {_CONTESTED} UNION SELECT k.target {_CONTESTED})"
_REPORTED = (
    "m.id IN (SELECT memory_id FROM feedback"
    f" WHERE namespace = :ns AND outcome = '{Outcome.WRONG}')"
)
_AGEING = (
    "m.expires_at IS NOT NULL OR m.citations IS NOT NULL OR m.id IN ("
    "SELECT source FROM links WHERE namespace = :ns"
    " UNION SELECT target FROM links WHERE namespace = :ns"
    " UNION SELECT target FROM decisions WHERE namespace = :ns"
    " UNION SELECT memory_id FROM derivations WHERE namespace = :ns"
    " UNION SELECT memory_id FROM sources WHERE namespace = :ns AND retired_at IS NOT NULL)"
)
_COULD_BE = {
    Status.PASSED: "TRUE",
    Status.DISPUTED: _IN_A_CONTEST,
    Status.BLOCKED: f"m.suspect = 1 OR {_REPORTED} OR {_AGEING}",
    Status.SECRET: "m.secrets <> ''",
    Status.INJECTION: "m.injections <> ''",
    Status.EVIDENCE: f"m.unsupported = 1 OR m.fixed_trust IS NOT NULL OR {_REPORTED}",
    Status.STALENESS: _AGEING,
    Status.CONTRADICTION: _IN_A_CONTEST,
}


class Browsing(Table):
    def candidates(
        self, view: View, status: Status | None, kind: Kind | None, limit: int, before: int | None
    ) -> list[str]:
        """Newest first, the memories of that kind that could have that status."""
        visible, parameters = within(view)
        if kind:
            visible += " AND m.kind = ?"
            parameters.append(kind)
        else:
            visible += f" AND {NO_EXCERPT}"
        could_be = _COULD_BE[status or Status.PASSED]
        return self._column(
            f"SELECT m.id FROM memories m WHERE m.namespace = :ns AND {visible} AND ({could_be})"
            " AND m.arrival < ? ORDER BY m.arrival DESC LIMIT ?",
            *parameters,
            before or NO_CURSOR,
            limit,
        )

    def suspects(self, view: View) -> list[str]:
        """A superset of the memories that the secret, injection or evidence check blocks."""
        visible, parameters = within(view)
        return self._column(
            f"SELECT m.id FROM memories m WHERE m.namespace = :ns AND {visible}"
            f" AND (m.suspect = 1 OR {_REPORTED}) ORDER BY m.arrival DESC",
            *parameters,
        )

    def decided(self, view: View) -> list[str]:
        """Newest first, the memories that a person has decided something about."""
        visible, parameters = within(view)
        return self._column(
            f"SELECT m.id FROM memories m WHERE m.namespace = :ns AND {visible} AND m.id IN"
            f" {_DECIDED} ORDER BY m.arrival + 0 DESC",
            *parameters,
        )

    def contested_pairs(self, view: View) -> list[tuple[str, str]]:
        """Newest first, the linked memories that could need a ruling."""
        in_scope, parameters = in_scopes("a.scope", view.scopes)
        rows = self._rows(
            f"SELECT k.source, k.target {_CONTESTED} AND {in_scope}"
            " ORDER BY k.at DESC, k.source, k.target",
            *parameters,
        )
        return list(dict.fromkeys((min(pair), max(pair)) for pair in rows))

    def scopes(self, view: View, under: str = "") -> list[str]:
        """Those in which the view covers a memory."""
        visible, parameters = within(view)
        return sorted(
            self._column(
                "SELECT s.scope FROM (SELECT DISTINCT scope FROM memories WHERE namespace = :ns) s"
                " WHERE substr(s.scope, 1, length(?)) = ? AND EXISTS (SELECT 1 FROM memories m"
                f" WHERE m.namespace = :ns AND m.scope = s.scope AND {visible})",
                under,
                under,
                *parameters,
            )
        )

    def scopes_of(self, ids: Collection[str], view: View) -> dict[str, str]:
        """The scope of each of those memories that the view covers."""
        visible, parameters = within(replace(view, scopes=None))
        rows = self._rows(
            f"SELECT m.id, m.scope FROM memories m WHERE m.namespace = :ns AND {visible}"
            " AND m.id IN ?",
            *parameters,
            ids,
        )
        return {memory_id: scope for memory_id, scope in rows if view.covers(scope)}

    def excerpts_among(self, ids: Collection[str]) -> set[str]:
        select = "SELECT m.id FROM memories m WHERE m.namespace = :ns AND m.id IN ?"
        return self._set(f"{select} AND NOT {NO_EXCERPT}", ids)

    def others_private(self, ids: Collection[str], view: View) -> set[str]:
        """Those that are excerpts of conversations which the view's holder may not see."""
        visible, parameters = within(View(holder=view.holder))
        select = "SELECT m.id FROM memories m WHERE m.namespace = :ns AND m.id IN ?"
        return self._set(f"{select} AND NOT ({visible})", ids, *parameters)

    def buried_in(self, marks: Collection[str]) -> dict[str, str]:
        """The scope of each of those tombstones."""
        select = (
            "SELECT fingerprint, scope FROM tombstones WHERE namespace = :ns AND fingerprint IN ?"
        )
        return dict(self._rows(select, marks))

    def agents(self) -> list[str]:
        """Those that acted lately, or have a memory reserved for them."""
        return self._column(
            "SELECT recent.agent FROM (SELECT agent FROM activity WHERE namespace = :ns"
            " ORDER BY arrival DESC LIMIT ?) recent"
            " UNION SELECT agent FROM reservations WHERE namespace = :ns",
            _RECENT_ACTIONS,
        )

    def last_acted(self, agent: str) -> datetime | None:
        at = self._number("SELECT max(at) FROM activity WHERE namespace = :ns AND agent = ?", agent)
        return from_micros(at) if at else None

    def last_project(self, agent: str) -> str | None:
        """Where its hook last ran."""
        scope: str | None = self._value(
            "SELECT scope FROM activity WHERE namespace = :ns AND agent = ? AND scope IS NOT NULL"
            " ORDER BY arrival DESC LIMIT 1",
            agent,
        )
        return scope

    def places(self, view: View) -> Iterator[tuple[str, Path]]:
        """(scope, root) by each git directory and then by each instruction file, latest first.

        The folders further up are not searched: they may be another project, or a user's dotfiles.
        """
        in_scope, parameters = in_scopes("scope", view.scopes)
        where = f"WHERE namespace = :ns AND {in_scope}"
        for select in (
            f"SELECT scope, path, '.git' FROM checkouts {where} AND is_current = 1"
            " ORDER BY since DESC",
            f"SELECT scope, path, name FROM revisions {where} ORDER BY at DESC",
        ):
            for scope, place, name in self._rows(select, *parameters):
                path, inner = Path(place), Path(name).parts
                if path.is_absolute() and inner and path.parts[1:][-len(inner) :] == inner:
                    yield scope, path.parents[len(inner) - 1]

    def reads(
        self, view: View, names: Collection[str], agent: str | None, since: datetime, limit: int
    ) -> list[Action]:
        """Newest first, the hooks' entries in the view, and all that have one of those names."""
        in_scope, parameters = in_scopes("scope", view.scopes)
        rows = self._rows(
            "SELECT id, at, agent, action, memory_ids, blocked, scope, tokens FROM activity"
            " WHERE namespace = :ns AND arrival >= ? AND at >= ?"
            f" AND (action IN ? OR (tokens IS NOT NULL AND {in_scope}))"
            f" AND {'TRUE' if agent is None else 'agent = ?'} ORDER BY arrival DESC LIMIT ?",
            since,
            since,
            names,
            *parameters,
            *([] if agent is None else [agent]),
            limit,
        )
        return [
            Action(
                key, from_micros(at), who, name, (*json.loads(ids),), _blocked(kept), None, *hook
            )
            for key, at, who, name, ids, kept, *hook in rows
        ]

    def by_start(self, view: View) -> list[tuple[str, str]]:
        """(scope, id) of every session, the latest to start first. The caller may not see all."""
        in_scope, parameters = in_scopes("scope", view.scopes)
        return self._rows(
            f"SELECT scope, session_id FROM sessions WHERE namespace = :ns AND {in_scope}"
            " ORDER BY started_at DESC, arrival DESC",
            *parameters,
        )

    def last_action(self, agent: str, or_named: Collection[str], before: int | None) -> int | None:
        """The arrival of the newest entry that is that agent's, or has one of those names."""
        arrival: int | None = self._value(
            "SELECT arrival FROM activity WHERE namespace = :ns AND arrival <= ?"
            " AND (agent = ? OR action IN ?) ORDER BY arrival DESC LIMIT 1",
            before // TIES if before else NO_CURSOR,
            agent,
            or_named,
        )
        return arrival

    def blocks(
        self, since: datetime, agent: str | None, limit: int
    ) -> list[tuple[datetime, tuple[tuple[str, Check], ...]]]:
        """Newest first, the reads that blocked something: when, and what by which check."""
        rows = self._rows(
            "SELECT at, blocked FROM activity WHERE namespace = :ns AND arrival >= ? AND at >= ?"
            f" AND blocked <> '[]' AND {'TRUE' if agent is None else 'agent = ?'}"
            " ORDER BY arrival DESC LIMIT ?",
            since,
            since,
            *([] if agent is None else [agent]),
            limit,
        )
        return [(from_micros(at), _blocked(found)) for at, found in rows]

    def citing(self, event_keys: Collection[str]) -> list[tuple[str, str]]:
        """(event key, memory id) for each memory that one of those events backs."""
        return self._rows(
            "SELECT v.event_key, m.id FROM evidence v JOIN memories m ON m.namespace = v.namespace"
            " AND m.id = v.memory_id WHERE v.namespace = :ns AND v.event_key IN ?"
            f" AND {NO_EXCERPT}",
            event_keys,
        )

    def stated_in(self, session: Session, limit: int, *, uncited: bool = False) -> list[str]:
        """Its memories; with `uncited`, only those that none of its events backs."""
        is_uncited = (
            "NOT EXISTS (SELECT 1 FROM evidence v JOIN events e"
            " ON e.namespace = v.namespace AND e.key = v.event_key WHERE v.namespace = o.namespace"
            " AND v.memory_id = o.memory_id AND coalesce(e.session_key, '') = ?)"
        )
        return self._column(
            "SELECT o.memory_id FROM sources o WHERE o.namespace = :ns AND o.scope = ?"
            f" AND o.origin = ? AND o.name = ? AND {is_uncited if uncited else 'TRUE'}"
            f" AND substr(o.local_id, 1, {len(SAID)}) <> '{SAID}'"
            " GROUP BY o.memory_id ORDER BY min(o.first_at), o.memory_id LIMIT ?",
            session.scope,
            Origin.SESSION,
            session.session_id,
            *([session.key] if uncited else []),
            limit,
        )
