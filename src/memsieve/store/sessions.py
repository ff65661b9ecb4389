"""Sessions, their events, and the events that back each memory."""

import json
from collections.abc import Collection
from datetime import datetime

from memsieve.domain.access import View
from memsieve.domain.erasure import ERASED
from memsieve.domain.memory import TOOL_OUTPUT, Event, Origin, Session
from memsieve.store.sql import fields_of, to_record
from memsieve.store.table import NO_CURSOR, Noting, in_scopes, within
from memsieve.text.quotations import FORGOTTEN, PRUNED

EVENT_COLUMNS = "e.key, e.event_id, e.kind, e.content, e.fingerprint, e.at, e.session_key"
_LEFT = "position, key, session_key, event_id, kind, fingerprint, at, is_captured"


class Sessions(Noting):
    def add(self, session: Session) -> None:
        self._changed.add(session.key)
        self._insert("sessions", arrival=self._next_arrival("sessions"), **fields_of(session))

    def set_task(self, key: str, task: str) -> None:
        self._update("sessions", {"key": key}, task=task)

    def set_audience(self, key: str, agents: Collection[str]) -> None:
        self._changed.add(key)
        self._update("sessions", {"key": key}, audience=agents)

    def set_impersonal(self, key: str) -> None:
        self._update("sessions", {"key": key}, is_personal=False)

    def set_private(self, key: str, is_private: bool) -> None:
        self._changed.add(key)
        self._update("sessions", {"key": key}, is_private=is_private)

    def loose_evidence(self, view: View) -> list[tuple[str, str]]:
        """(key, content) of the evidence that was given with a memory, outside any session."""
        visible, parameters = within(view)
        return self._rows(
            "SELECT e.key, e.content FROM events e CROSS JOIN evidence v CROSS JOIN memories m"
            " WHERE e.namespace = :ns AND e.session_key IS NULL AND v.namespace = e.namespace"
            " AND v.event_key = e.key AND m.namespace = v.namespace AND m.id = v.memory_id"
            f" AND {visible}",
            *parameters,
        )

    def named(self, view: View, session_id: str) -> list[Session]:
        """Ids are the caller's own, so several scopes may each have a session of this id."""
        return [session for _, session in self._select(view, "s.session_id = ?", session_id)]

    def newest(self, view: View, limit: int, before: int | None) -> list[tuple[int, Session]]:
        return self._select(
            view, "s.arrival < ? ORDER BY s.arrival DESC LIMIT ?", before or NO_CURSOR, limit
        )

    def count(self, view: View) -> int:
        visible, parameters = self._within(view)
        return self._number(f"SELECT count(*) FROM sessions s WHERE {visible}", *parameters)

    def delete(self, key: str) -> list[str]:
        """Returns the keys of its events."""
        self._changed.add(key)
        self._delete("sessions", key=key)
        delete = "DELETE FROM events WHERE namespace = :ns AND session_key = ? RETURNING key"
        return self._column(delete, key)

    def starting(self, view: View, prefix: str) -> list[Session]:
        found = self._select(view, "substr(s.session_id, 1, ?) = ?", len(prefix), prefix)
        return [session for _, session in found]

    def count_events(self, keys: Collection[str]) -> int:
        select = "SELECT count(*) FROM events WHERE namespace = :ns AND session_key IN ?"
        return self._number(select, keys)

    def backed_by(self, keys: Collection[str]) -> set[str]:
        """The memories that an event of those sessions backs."""
        return self._set(
            "SELECT v.memory_id FROM events e CROSS JOIN evidence v WHERE e.namespace = :ns"
            " AND e.session_key IN ? AND v.namespace = e.namespace AND v.event_key = e.key",
            keys,
        )

    def add_event(self, event: Event, *, is_captured: bool = False, ages: bool = False) -> None:
        """An event `is_captured` if an agent sent it. One that `ages` is pruned in time."""
        self._changed.update(filter(None, [event.session_key]))
        position = self._next_arrival("events", "position")
        marks = {"position": position, "is_captured": is_captured, "ages": ages}
        self._insert("events", **marks, **fields_of(event))

    def prunable(
        self, view: View, before: datetime, *, ageing: bool, among: Collection[str] | None = None
    ) -> dict[str, int]:
        """The tool output that was stored before then, with its length by key.

        What forgetting or erasing has changed stays, since a restore goes by it.
        """
        visible, parameters = self._within(view)
        only = "e.ages = 1" if ageing else "TRUE"
        rows = self._rows(
            "SELECT e.key, length(e.content) FROM events e CROSS JOIN sessions s"
            f" WHERE e.namespace = :ns AND {only} AND e.position < ? AND e.kind IN ?"
            f" AND s.key = e.session_key AND {visible} AND e.content NOT IN ('', ?)"
            " AND e.content NOT LIKE ? AND e.content NOT LIKE ? AND NOT EXISTS (SELECT 1"
            " FROM evidence v WHERE v.namespace = e.namespace AND v.event_key = e.key)"
            " AND e.key NOT IN (SELECT id FROM erasure_dismissals WHERE namespace = :ns)"
            f"{'' if among is None else ' AND e.key IN ?'} ORDER BY e.position",
            before,
            TOOL_OUTPUT,
            *parameters,
            PRUNED,
            f"%{FORGOTTEN}%",
            f"%{ERASED}%",
            *([] if among is None else [among]),
        )
        return dict(rows)

    def prune(self, event_keys: Collection[str]) -> None:
        """Each row is written anew, since SQLite would not reuse the room that it left in place."""
        delete = f"DELETE FROM events WHERE namespace = :ns AND key IN ? RETURNING {_LEFT}"
        for row in self._rows(delete, event_keys):
            columns = dict(zip(_LEFT.split(", "), row, strict=True))
            self._changed.add(columns["session_key"])
            self._insert("events", content=PRUNED, **columns)

    def set_content(self, event_key: str, content: str) -> None:
        update = "UPDATE events SET content = ? WHERE namespace = :ns AND key = ?"
        sessions = self._column(f"{update} RETURNING session_key", content, event_key)
        self._changed.update(filter(None, sessions))

    def delete_event(self, event_key: str) -> None:
        self._delete("events", key=event_key)

    def events(self, session_key: str) -> list[Event]:
        return self._events("events e WHERE e.namespace = :ns AND e.session_key = ?", session_key)

    def tail(self, session_key: str, count: int) -> list[Event]:
        """The session's last `count` events, in order."""
        return self._events(
            "(SELECT * FROM events WHERE namespace = :ns AND session_key = ?"
            f" ORDER BY position DESC LIMIT {count:d}) e",
            session_key,
        )

    def event(self, session_key: str, event_id: str) -> Event | None:
        selection = "events e WHERE e.namespace = :ns AND e.session_key = ? AND e.event_id = ?"
        return next(iter(self._events(selection, session_key, event_id)), None)

    def existing(self, event_keys: Collection[str]) -> set[str]:
        return self._set("SELECT key FROM events WHERE namespace = :ns AND key IN ?", event_keys)

    def cite(self, memory_id: str, event_key: str) -> None:
        self._insert("evidence", "DO NOTHING", memory_id=memory_id, event_key=event_key)

    def evidence(self, memory_id: str) -> list[Event]:
        return self._events(
            "evidence v CROSS JOIN events e WHERE e.namespace = v.namespace"
            " AND e.key = v.event_key AND v.namespace = :ns AND v.memory_id = ?",
            memory_id,
        )

    def still_cited(self, event_keys: Collection[str]) -> set[str]:
        return self._set(
            "SELECT event_key FROM evidence WHERE namespace = :ns AND event_key IN ?", event_keys
        )

    def _within(self, view: View) -> tuple[str, list[object]]:
        """A session tells what its memories tell, so it is hidden if any of them is."""
        covered, parameters = in_scopes("s.scope", view.scopes)
        condition = f"s.namespace = :ns AND {covered}"
        if view.holder is not None:
            condition += " AND (s.is_private = 0 OR s.owner = ?)"
            parameters.append(view.holder)
        if view.person is not None:
            condition += (
                " AND s.is_personal = 1"
                " AND 1 = (SELECT min(CASE WHEN m.person = ? THEN 1 ELSE 0 END)"
                " FROM sources o INDEXED BY sources_by_name CROSS JOIN memories m"
                " WHERE m.namespace = o.namespace AND m.id = o.memory_id AND o.origin = ?"
                " AND o.namespace = s.namespace AND o.scope = s.scope AND o.name = s.session_id)"
            )
            parameters += [view.person, Origin.SESSION]
        if view.agent is not None:
            visible, agent = within(View(agent=view.agent))
            condition += (
                " AND (s.audience IS NULL OR replace(s.audience, ?, '') <> s.audience)"
                " AND NOT EXISTS (SELECT 1 FROM sources o INDEXED BY sources_by_name"
                " CROSS JOIN memories m WHERE m.namespace = o.namespace AND m.id = o.memory_id"
                " AND o.namespace = s.namespace AND o.scope = s.scope AND o.origin = ?"
                f" AND o.name = s.session_id AND NOT ({visible}))"
            )
            # No name holds a quotation mark, so one in quotes is a whole item of the JSON list.
            parameters += [json.dumps(view.agent, ensure_ascii=False), Origin.SESSION, *agent]
        return condition, parameters

    def _select(self, view: View, condition: str, *values: object) -> list[tuple[int, Session]]:
        visible, parameters = self._within(view)
        rows = self._rows(
            "SELECT arrival, key, scope, session_id, task, started_at, agent, repo_name, repo_url,"
            " audience, owner, is_private, is_personal"
            f" FROM sessions s WHERE {visible} AND {condition}",
            *parameters,
            *values,
        )
        return [(arrival, to_record(Session, row)) for arrival, *row in rows]

    def _events(self, selection: str, *values: str) -> list[Event]:
        select = f"SELECT {EVENT_COLUMNS} FROM {selection} ORDER BY e.position"
        return self._records(Event, select, *values)
