"""What the mirror holds, or may hold: a document is entered here before it is sent."""

import json
from collections.abc import Collection
from dataclasses import dataclass
from datetime import UTC, datetime
from enum import IntEnum, StrEnum

from memsieve.store.table import Table


class Holds(StrEnum):
    SHARED = "shared"
    PERSONAL = "personal"
    TRANSCRIPTS = "transcripts"


class Stage(IntEnum):
    PLANNED = 0
    ADDED = 1
    INDEXED = 2


@dataclass(frozen=True, slots=True)
class Shelf:
    """One dataset. All that is in it has the same readers."""

    name: str
    scope: str
    agents: tuple[str, ...]
    holds: Holds


@dataclass(frozen=True, slots=True)
class Item:
    """One document: a memory, or the events of a session from `start` up to `stop`."""

    id: str
    start: int
    stop: int
    dataset: str
    digest: str


class MirrorLedger(Table):
    def enter(self, shelf: Shelf, item: Item) -> None:
        # Stale from the start, as the mirror may hold an earlier dataset of this name.
        self._db.insert(
            "mirror_datasets",
            "(namespace, key) DO UPDATE SET changed_at = excluded.changed_at",
            namespace=self._namespace,
            key=shelf.name,
            scope=shelf.scope,
            agents=json.dumps(shelf.agents, ensure_ascii=False),
            holds=shelf.holds.value,
            stale=1,
            changed_at=datetime.now(UTC),
        )
        self._db.insert(
            "mirror_items",
            namespace=self._namespace,
            id=item.id,
            start=item.start,
            stop=item.stop,
            target=item.dataset,
            digest=item.digest,
            stage=Stage.PLANNED.value,
        )

    def strike(self, item_id: str) -> None:
        """Its datasets have to be dropped, since Cognee keeps the bytes of a single document."""
        self.mark_stale({item.dataset for item in self.items([item_id])})
        self._db.run(
            "DELETE FROM mirror_items WHERE namespace = ? AND id = ?", self._namespace, item_id
        )

    def mark_stale(self, datasets: Collection[str]) -> None:
        self._db.run(
            "UPDATE mirror_datasets SET stale = 1, changed_at = ? WHERE namespace = ? AND key IN ?",
            datetime.now(UTC),
            self._namespace,
            list(datasets),
        )

    def mark_dropped(self, dataset: str) -> None:
        """What is left of it is to be sent again."""
        where = self._namespace, dataset
        self._db.run("UPDATE mirror_items SET stage = 0 WHERE namespace = ? AND target = ?", *where)
        self._db.run("UPDATE mirror_datasets SET stale = 0 WHERE namespace = ? AND key = ?", *where)
        if not self.due(dataset, Stage.PLANNED, 1):
            self._db.run("DELETE FROM mirror_datasets WHERE namespace = ? AND key = ?", *where)

    def advance(self, items: Collection[Item], stage: Stage) -> None:
        for item in items:
            self._db.run(
                "UPDATE mirror_items SET stage = ? WHERE namespace = ? AND id = ? AND start = ?",
                stage.value,
                self._namespace,
                item.id,
                item.start,
            )

    def items(self, ids: Collection[str]) -> list[Item]:
        return self._items("id IN ? ORDER BY id, start", list(ids))

    def within(self, dataset: str) -> list[Item]:
        return self._items("target = ? ORDER BY id, start", dataset)

    def due(self, dataset: str, stage: Stage, limit: int) -> list[Item]:
        return self._items("target = ? AND stage = ? LIMIT ?", dataset, stage.value, limit)

    def datasets_at(self, *stages: Stage) -> set[str]:
        return set(
            self._db.column(
                "SELECT d.key FROM mirror_datasets d WHERE d.namespace = ? AND EXISTS"
                " (SELECT 1 FROM mirror_items i WHERE i.namespace = d.namespace"
                f" AND i.target = d.key AND i.stage IN ({', '.join('?' * len(stages))}))",
                self._namespace,
                *(stage.value for stage in stages),
            )
        )

    def stale(self) -> list[str]:
        return self._db.column(
            "SELECT key FROM mirror_datasets WHERE namespace = ? AND stale = 1 ORDER BY key",
            self._namespace,
        )

    def shelves(self) -> list[Shelf]:
        """The one that changed last comes first."""
        rows = self._db.rows(
            "SELECT key, scope, agents, holds FROM mirror_datasets WHERE namespace = ?"
            " ORDER BY changed_at DESC, key",
            self._namespace,
        )
        return [
            Shelf(name, scope, tuple(json.loads(agents)), Holds(holds))
            for name, scope, agents, holds in rows
        ]

    def unfinished(self) -> int:
        """How many documents are not searchable yet."""
        count: int = self._db.value(
            "SELECT count(*) FROM mirror_items WHERE namespace = ? AND stage < ?",
            self._namespace,
            Stage.INDEXED.value,
        )
        return count

    def session(self, key: str) -> tuple[str, str] | None:
        """The scope and id of the session with this key."""
        rows = self._db.rows(
            "SELECT scope, session_id FROM sessions WHERE namespace = ? AND key = ?",
            self._namespace,
            key,
        )
        return (rows[0][0], rows[0][1]) if rows else None

    def clear(self) -> None:
        for table in ("mirror_items", "mirror_datasets"):
            self._db.run(f"DELETE FROM {table} WHERE namespace = ?", self._namespace)

    def _items(self, condition: str, *parameters: object) -> list[Item]:
        rows = self._db.rows(
            "SELECT id, start, stop, target, digest FROM mirror_items"
            f" WHERE namespace = ? AND {condition}",
            self._namespace,
            *parameters,
        )
        return [Item(*row) for row in rows]
