"""Walks over a whole namespace, for exports and imports."""

from collections.abc import Iterator
from datetime import datetime

from memsieve.domain.access import View
from memsieve.domain.catalog import LostColumn
from memsieve.domain.memory import Event
from memsieve.store.sessions import EVENT_COLUMNS
from memsieve.store.sql import from_micros
from memsieve.store.table import Table, within


class Transfers(Table):
    def memories_after(self, view: View, arrival: int, limit: int) -> dict[str, bool]:
        """Oldest first, each with whether it has been judged."""
        visible, parameters = within(view)
        rows = self._rows(
            f"SELECT id, judged FROM memories m WHERE namespace = :ns AND {visible}"
            " AND arrival > ? ORDER BY arrival LIMIT ?",
            *parameters,
            arrival,
            limit,
        )
        return {memory_id: bool(judged) for memory_id, judged in rows}

    def scopes_with_files(self) -> list[str]:
        return self._column(
            "SELECT DISTINCT scope FROM revisions WHERE namespace = :ns ORDER BY scope"
        )

    def events(self, session_key: str) -> Iterator[Event]:
        """In order, one at a time."""
        positions = "SELECT position FROM events WHERE namespace = :ns AND session_key = ?"
        select = f"SELECT {EVENT_COLUMNS} FROM events e WHERE namespace = :ns AND position = ?"
        for position in self._column(f"{positions} ORDER BY position", session_key):
            yield from self._records(Event, select, position)

    def lost_columns(self, memory_id: str) -> list[LostColumn]:
        select = "SELECT asset, folded, at FROM lost_columns WHERE namespace = :ns"
        return self._records(LostColumn, f"{select} AND memory_id = ? ORDER BY 1, 2", memory_id)

    def erasure_dates(self) -> dict[str, datetime]:
        select = "SELECT id, at FROM erasures WHERE namespace = :ns ORDER BY at, id"
        return {each: from_micros(at) for each, at in self._rows(select)}

    def dismissals(self) -> list[tuple[str, str, str, str]]:
        return self._rows(
            "SELECT key, target, id, digest FROM erasure_dismissals WHERE namespace = :ns"
            " ORDER BY 1, 2, 3"
        )
