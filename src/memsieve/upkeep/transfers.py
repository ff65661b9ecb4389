"""Walks over a whole namespace and looks up single rows, for exports and imports."""

from collections.abc import Iterator
from datetime import datetime

from memsieve.domain.access import View
from memsieve.domain.catalog import LostColumn
from memsieve.domain.memory import Event
from memsieve.store.sql import from_micros, maybe_moment
from memsieve.store.table import Table, within


class Transfers(Table):
    def memories_after(self, view: View, arrival: int, limit: int) -> dict[str, bool]:
        """Oldest first, each with whether it has been judged."""
        visible, parameters = within(view)
        rows = self._db.rows(
            f"SELECT id, judged FROM memories m WHERE namespace = ? AND {visible}"
            " AND arrival > ? ORDER BY arrival LIMIT ?",
            self._namespace,
            *parameters,
            arrival,
            limit,
        )
        return {memory_id: bool(judged) for memory_id, judged in rows}

    def scopes_with_files(self) -> list[str]:
        return self._db.column(
            "SELECT DISTINCT scope FROM revisions WHERE namespace = ? ORDER BY scope",
            self._namespace,
        )

    def events(self, session_key: str) -> Iterator[Event]:
        """In order, one at a time."""
        for position in self._db.column(
            "SELECT position FROM events WHERE namespace = ? AND session_key = ? ORDER BY position",
            self._namespace,
            session_key,
        ):
            ((*fields, at),) = self._db.rows(
                "SELECT key, event_id, kind, content, fingerprint, at FROM events"
                " WHERE namespace = ? AND position = ?",
                self._namespace,
                position,
            )
            key, event_id, kind, content, fingerprint = fields
            yield Event(key, event_id, kind, content, fingerprint, maybe_moment(at), session_key)

    def lost_columns(self, memory_id: str) -> list[LostColumn]:
        rows = self._db.rows(
            "SELECT asset, folded, at FROM lost_columns WHERE namespace = ? AND memory_id = ?"
            " ORDER BY 1, 2",
            self._namespace,
            memory_id,
        )
        return [LostColumn(asset, column, from_micros(at)) for asset, column, at in rows]

    def erasure_dates(self) -> dict[str, datetime]:
        select = "SELECT id, at FROM erasures WHERE namespace = ? ORDER BY at, id"
        return {each: from_micros(at) for each, at in self._db.rows(select, self._namespace)}

    def dismissals(self) -> list[tuple[str, str, str, str]]:
        return self._db.rows(
            "SELECT key, target, id, digest FROM erasure_dismissals WHERE namespace = ?"
            " ORDER BY 1, 2, 3",
            self._namespace,
        )

    def event_key(self, session_key: str, event_id: str) -> str | None:
        key: str | None = self._db.value(
            "SELECT key FROM events WHERE namespace = ? AND session_key = ? AND event_id = ?",
            self._namespace,
            session_key,
            event_id,
        )
        return key
