"""Where memories came from, and what may not come back."""

from collections.abc import Collection

from memsieve.domain.memory import SAID, Origin, Revision, Source
from memsieve.store.fingerprints import Inheriting
from memsieve.store.shelf import Shelf
from memsieve.store.sql import fields_of, to_record

EVERY_SCOPE = ""
BURIED_WITH_HEADINGS = "buried with headings"
"""The bookmark of a scope in which format 1 forgot something."""
SOURCE_COLUMNS = (
    "origin, name, fingerprint, first_at, last_at, line, local_id, retired_at, utc_offset"
)


class Sources(Inheriting):
    def put(self, memory_id: str, scope: str, source: Source) -> None:
        self._insert(
            "sources",
            "(namespace, memory_id, origin, name, fingerprint, local_id) DO UPDATE"
            " SET first_at = excluded.first_at, last_at = excluded.last_at,"
            " line = excluded.line, retired_at = excluded.retired_at,"
            " utc_offset = excluded.utc_offset",
            memory_id=memory_id,
            scope=scope,
            **fields_of(source),
        )

    def remove(self, memory_id: str, source: Source) -> None:
        Shelf(self._db, self._namespace).disturb(memory_id)
        self._delete(
            "sources",
            memory_id=memory_id,
            origin=source.origin,
            name=source.name,
            fingerprint=source.fingerprint,
            local_id=source.local_id,
        )

    def of(self, scope: str, origin: Origin, name: str) -> list[tuple[str, Source]]:
        """Everything that one file or session asserted, as (memory id, source)."""
        rows = self._rows(
            f"SELECT memory_id, {SOURCE_COLUMNS} FROM sources INDEXED BY sources_by_name"
            " WHERE namespace = :ns AND scope = ? AND origin = ? AND name = ?",
            scope,
            origin,
            name,
        )
        return [(row[0], to_record(Source, row[1:])) for row in rows]

    def excerpts_among(self, ids: Collection[str]) -> set[str]:
        return self._set(
            "SELECT memory_id FROM sources WHERE namespace = :ns AND memory_id IN ?"
            " AND substr(local_id, 1, ?) = ?",
            ids,
            len(SAID),
            SAID,
        )

    def revisions(self, scope: str) -> dict[str, Revision]:
        select = "SELECT scope, name, at, path, uncommitted FROM revisions WHERE namespace = :ns"
        found = self._records(Revision, f"{select} AND scope = ?", scope)
        return {revision.name: revision for revision in found}

    def set_revision(self, revision: Revision) -> None:
        self._upsert("revisions", "scope, name", **fields_of(revision))

    def bury(self, scope: str, fingerprints: Collection[str], *, binding: bool = True) -> None:
        """Imports skip these. If a person forgot them, that also binds agents."""
        bind = "(namespace, scope, fingerprint) DO UPDATE SET binding = 1"
        if_known = bind if binding else "DO NOTHING"
        for each in fingerprints:
            self._insert("tombstones", if_known, scope=scope, fingerprint=each, binding=binding)

    def headings_of_buried(self, scope: str) -> list[str]:
        """Format 1 buried a line with its heading, which is likely one that others still have."""
        return self._column(
            "SELECT DISTINCT substr(m.text, 1, CAST(c.length AS int)) FROM bookmarks b"
            " CROSS JOIN contexts c CROSS JOIN memories m"
            " WHERE b.namespace = :ns AND b.scope = ? AND b.name = ? AND c.namespace = b.namespace"
            " AND m.namespace = c.namespace AND m.id = c.memory_id AND m.scope = b.scope",
            scope,
            BURIED_WITH_HEADINGS,
        )

    def unbind(self, scope: str, fingerprint: str) -> None:
        self._run(
            "UPDATE tombstones SET binding = 0"
            " WHERE namespace = :ns AND scope = ? AND fingerprint IN ?",
            scope,
            self._aliases([fingerprint]),
        )

    def tombstones(self) -> list[tuple[str, str, bool]]:
        """(scope, fingerprint, whether it binds agents)."""
        rows = self._rows(
            "SELECT scope, fingerprint, binding FROM tombstones WHERE namespace = :ns ORDER BY 1, 2"
        )
        return [(scope, fingerprint, bool(binding)) for scope, fingerprint, binding in rows]

    def has_forgotten(self, scope: str) -> bool:
        """If not, new events need no search for forgotten text."""
        select = "SELECT 1 FROM tombstones WHERE namespace = :ns AND scope = ? LIMIT 1"
        return bool(self._rows(select, scope))

    def buried(
        self, scope: str, fingerprints: Collection[str], *, binding_only: bool = False
    ) -> set[str]:
        aliases = self._aliases(fingerprints)
        found = self._column(
            "SELECT fingerprint FROM tombstones"
            " WHERE namespace = :ns AND scope IN ? AND fingerprint IN ? AND binding >= ?",
            [scope, EVERY_SCOPE],
            aliases,
            int(binding_only),
        )
        return {aliases[each] for each in found}
