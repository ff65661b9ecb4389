"""How far each file has been read, and which of its rows the store has."""

from collections.abc import Collection

from memsieve.domain.memory import Origin
from memsieve.store.table import Table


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
    def has_row(self, scope: str, fingerprint: str, local_ids: Collection[str]) -> bool:
        """Whether any imported file has asserted a memory in these words, under such an id."""
        return bool(
            self._value(
                "SELECT 1 FROM memories m INDEXED BY memories_by_fingerprint CROSS JOIN sources s"
                " WHERE m.namespace = :ns AND m.scope = ? AND m.fingerprint = ?"
                " AND s.namespace = m.namespace AND s.memory_id = m.id AND s.origin = ?"
                " AND s.fingerprint = m.fingerprint AND s.local_id IN ? LIMIT 1",
                scope,
                fingerprint,
                Origin.IMPORT,
                local_ids,
            )
        )

    def reworded_rows(self, scope: str) -> set[tuple[str, str]]:
        """What `has_row` misses: (fingerprint, id) of rows that joined a memory in other words."""
        return set(
            self._rows(
                "SELECT s.fingerprint, s.local_id FROM sources s INDEXED BY sources_by_name"
                " CROSS JOIN memories m WHERE s.namespace = :ns AND s.scope = ? AND s.origin = ?"
                " AND m.namespace = s.namespace AND m.id = s.memory_id"
                " AND m.fingerprint <> s.fingerprint",
                scope,
                Origin.IMPORT,
            )
        )
