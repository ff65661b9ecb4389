"""How far each file has been read, and which of its rows the store has."""

from collections.abc import Collection
from dataclasses import fields

from memsieve.domain.memory import Origin, Source
from memsieve.store.sql import to_record
from memsieve.store.table import Table

_OF_A_SOURCE = ", ".join(field.name for field in fields(Source))


class Bookmarks(Table):
    def get(self, scope: str, name: str) -> str | None:
        select = "SELECT value FROM bookmarks WHERE namespace = :ns AND scope = ? AND name = ?"
        return next(iter(self._column(select, scope, name)), None)

    def set(self, scope: str, name: str, value: str) -> None:
        """Forgetting does not reach these, so they hold offsets and hashes, never text."""
        self._upsert("bookmarks", "scope, name", scope=scope, name=name, value=value)

    def remove(self, scope: str, name: str) -> None:
        self._delete("bookmarks", scope=scope, name=name)

    def starting(self, prefix: str) -> list[tuple[str, str]]:
        """(scope, the rest of the name)."""
        rows = self._rows(
            "SELECT scope, name FROM bookmarks WHERE namespace = :ns AND substr(name, 1, ?) = ?",
            len(prefix),
            prefix,
        )
        return sorted((scope, name.removeprefix(prefix)) for scope, name in rows)

    def scopes_with(self, name: str) -> list[str]:
        select = "SELECT scope FROM bookmarks WHERE namespace = :ns AND name = ? ORDER BY scope"
        return self._column(select, name)


class ImportedRows(Table):
    def sources(
        self, scope: str, fingerprint: str, local_ids: Collection[str], joined: Collection[str]
    ) -> list[tuple[str, Source]]:
        """Each file's assertion of these words under such an id, with its memory's id.

        `joined` are memories in other words that it may have joined.
        """
        ids = self._column(
            "SELECT id FROM memories INDEXED BY memories_by_fingerprint"
            " WHERE namespace = :ns AND scope = ? AND fingerprint = ?",
            scope,
            fingerprint,
        )
        if not (ids or joined):
            return []
        rows = self._rows(
            f"SELECT memory_id, {_OF_A_SOURCE} FROM sources WHERE namespace = :ns"
            " AND memory_id IN ? AND origin = ? AND fingerprint = ? AND local_id IN ?",
            [*ids, *joined],
            Origin.IMPORT,
            fingerprint,
            local_ids,
        )
        return [(memory_id, to_record(Source, row)) for memory_id, *row in rows]

    def reworded_rows(self, scope: str) -> list[tuple[str, str]]:
        """(fingerprint, memory id) of the rows that joined a memory in other words."""
        return self._rows(
            "SELECT s.fingerprint, s.memory_id FROM sources s INDEXED BY sources_by_name"
            " CROSS JOIN memories m WHERE s.namespace = :ns AND s.scope = ? AND s.origin = ?"
            " AND m.namespace = s.namespace AND m.id = s.memory_id"
            " AND m.fingerprint <> s.fingerprint",
            scope,
            Origin.IMPORT,
        )
