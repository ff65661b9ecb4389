"""Where memories came from, and what may not come back."""

from collections.abc import Collection, Sequence
from typing import Any

from memsieve.domain.memory import Origin, Revision, Source
from memsieve.store.fingerprints import Inheriting
from memsieve.store.sql import fields_of, from_micros, maybe_moment

EVERY_SCOPE = ""
BURIED_WITH_HEADINGS = "buried with headings"
"""The bookmark of a scope in which format 1 forgot something."""
SOURCE_COLUMNS = "origin, name, fingerprint, first_at, last_at, line, local_id, retired_at"


def to_source(row: Sequence[Any]) -> Source:
    origin, name, fingerprint, first_at, last_at, line, local_id, retired_at = row
    return Source(
        Origin(origin),
        name,
        fingerprint,
        from_micros(first_at),
        from_micros(last_at),
        line,
        local_id,
        maybe_moment(retired_at),
    )


class Sources(Inheriting):
    def put(self, memory_id: str, scope: str, source: Source) -> None:
        self._db.insert(
            "sources",
            "(namespace, memory_id, origin, name, fingerprint, local_id) DO UPDATE"
            " SET first_at = excluded.first_at, last_at = excluded.last_at,"
            " line = excluded.line, retired_at = excluded.retired_at",
            namespace=self._namespace,
            memory_id=memory_id,
            scope=scope,
            **fields_of(source),
        )

    def remove(self, memory_id: str, source: Source) -> None:
        self._db.run(
            "DELETE FROM sources WHERE namespace = ? AND memory_id = ? AND origin = ? AND name = ?"
            " AND fingerprint = ? AND local_id = ?",
            *(self._namespace, memory_id, source.origin, source.name),
            *(source.fingerprint, source.local_id),
        )

    def of(self, scope: str, origin: Origin, name: str) -> list[tuple[str, Source]]:
        """Everything that one file or session asserted, as (memory id, source)."""
        rows = self._db.rows(
            f"SELECT memory_id, {SOURCE_COLUMNS} FROM sources INDEXED BY sources_by_name"
            " WHERE namespace = ? AND scope = ? AND origin = ? AND name = ?",
            self._namespace,
            scope,
            origin,
            name,
        )
        return [(row[0], to_source(row[1:])) for row in rows]

    def revisions(self, scope: str) -> dict[str, Revision]:
        rows = self._db.rows(
            "SELECT name, at, path, uncommitted FROM revisions WHERE namespace = ? AND scope = ?",
            self._namespace,
            scope,
        )
        return {
            name: Revision(scope, name, from_micros(at), path, bool(uncommitted))
            for name, at, path, uncommitted in rows
        }

    def set_revision(self, revision: Revision) -> None:
        self._db.insert(
            "revisions",
            "(namespace, scope, name) DO UPDATE"
            " SET at = excluded.at, path = excluded.path, uncommitted = excluded.uncommitted",
            namespace=self._namespace,
            **fields_of(revision),
        )

    def bury(self, scope: str, fingerprints: Collection[str], *, binding: bool = True) -> None:
        """Imports skip these. If a person forgot them, that also binds agents."""
        for fingerprint in fingerprints:
            self._db.insert(
                "tombstones",
                "(namespace, scope, fingerprint) DO UPDATE SET binding = 1"
                if binding
                else "DO NOTHING",
                namespace=self._namespace,
                scope=scope,
                fingerprint=fingerprint,
                binding=binding,
            )

    def headings_of_buried(self, scope: str) -> list[str]:
        """Format 1 buried a line with its heading, which is likely one that others still have."""
        return self._db.column(
            "SELECT DISTINCT substr(m.text, 1, CAST(c.length AS int)) FROM bookmarks b"
            " CROSS JOIN contexts c CROSS JOIN memories m"
            " WHERE b.namespace = ? AND b.scope = ? AND b.name = ? AND c.namespace = b.namespace"
            " AND m.namespace = c.namespace AND m.id = c.memory_id AND m.scope = b.scope",
            *(self._namespace, scope, BURIED_WITH_HEADINGS),
        )

    def unbind(self, scope: str, fingerprint: str) -> None:
        self._db.run(
            "UPDATE tombstones SET binding = 0"
            " WHERE namespace = ? AND scope = ? AND fingerprint IN ?",
            self._namespace,
            scope,
            list(self._aliases([fingerprint])),
        )

    def tombstones(self) -> list[tuple[str, str, bool]]:
        """(scope, fingerprint, whether it binds agents)."""
        rows = self._db.rows(
            "SELECT scope, fingerprint, binding FROM tombstones WHERE namespace = ? ORDER BY 1, 2",
            self._namespace,
        )
        return [(scope, fingerprint, bool(binding)) for scope, fingerprint, binding in rows]

    def has_forgotten(self, scope: str) -> bool:
        """If not, new events need no search for forgotten text."""
        return bool(
            self._db.value(
                "SELECT 1 FROM tombstones WHERE namespace = ? AND scope = ? LIMIT 1",
                self._namespace,
                scope,
            )
        )

    def buried(
        self, scope: str, fingerprints: Collection[str], *, binding_only: bool = False
    ) -> set[str]:
        aliases = self._aliases(fingerprints)
        found = self._db.column(
            "SELECT fingerprint FROM tombstones"
            " WHERE namespace = ? AND scope IN ? AND fingerprint IN ? AND binding >= ?",
            self._namespace,
            [scope, EVERY_SCOPE],
            list(aliases),
            int(binding_only),
        )
        return {aliases[each] for each in found}
