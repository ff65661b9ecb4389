"""What the mirror holds, or may hold: a document is entered here before it is sent."""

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
class OwnDataset:
    """One of our datasets. All that is in it has the same readers."""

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
    def enter(self, dataset: OwnDataset, item: Item) -> None:
        # Stale from the start, as the mirror may hold an earlier dataset of this name.
        self._insert(
            "mirror_datasets",
            "(namespace, key) DO UPDATE SET changed_at = excluded.changed_at",
            key=dataset.name,
            scope=dataset.scope,
            agents=dataset.agents,
            holds=dataset.holds,
            stale=1,
            changed_at=datetime.now(UTC),
        )
        self._insert(
            "mirror_items",
            id=item.id,
            start=item.start,
            stop=item.stop,
            target=item.dataset,
            digest=item.digest,
            stage=Stage.PLANNED,
        )

    def remove(self, item_id: str) -> None:
        """Its datasets have to be dropped, since Cognee keeps the bytes of a single document."""
        self.mark_stale({item.dataset for item in self.items([item_id])})
        self._delete("mirror_items", id=item_id)

    def mark_stale(self, datasets: Collection[str]) -> None:
        update = "UPDATE mirror_datasets SET stale = 1, changed_at = ? WHERE namespace = :ns"
        self._run(f"{update} AND key IN ?", datetime.now(UTC), datasets)

    def mark_dropped(self, dataset: str) -> None:
        """What is left of it is to be sent again."""
        self._run("UPDATE mirror_items SET stage = 0 WHERE namespace = :ns AND target = ?", dataset)
        self._run("UPDATE mirror_datasets SET stale = 0 WHERE namespace = :ns AND key = ?", dataset)
        if not self.due(dataset, Stage.PLANNED, 1):
            self._delete("mirror_datasets", key=dataset)

    def advance(self, items: Collection[Item], stage: Stage) -> None:
        for item in items:
            self._update("mirror_items", {"id": item.id, "start": item.start}, stage=stage)

    def items(self, ids: Collection[str]) -> list[Item]:
        return self._items("id IN ? ORDER BY id, start", ids)

    def within(self, dataset: str) -> list[Item]:
        return self._items("target = ? ORDER BY id, start", dataset)

    def due(self, dataset: str, stage: Stage, limit: int) -> list[Item]:
        return self._items("target = ? AND stage = ? LIMIT ?", dataset, stage, limit)

    def datasets_at(self, *stages: Stage) -> set[str]:
        return self._set(
            "SELECT d.key FROM mirror_datasets d WHERE d.namespace = :ns AND EXISTS"
            " (SELECT 1 FROM mirror_items i WHERE i.namespace = d.namespace"
            f" AND i.target = d.key AND i.stage IN ({', '.join('?' * len(stages))}))",
            *stages,
        )

    def stale(self) -> list[str]:
        return self._column(
            "SELECT key FROM mirror_datasets WHERE namespace = :ns AND stale = 1 ORDER BY key"
        )

    def datasets(self) -> list[OwnDataset]:
        """The one that changed last comes first."""
        select = "SELECT key, scope, agents, holds FROM mirror_datasets WHERE namespace = :ns"
        return self._records(OwnDataset, f"{select} ORDER BY changed_at DESC, key")

    def unfinished(self) -> int:
        """How many documents are not searchable yet."""
        select = "SELECT count(*) FROM mirror_items WHERE namespace = :ns AND stage < ?"
        return self._number(select, Stage.INDEXED)

    def session(self, key: str) -> tuple[str, str] | None:
        """The scope and id of the session with this key."""
        select = "SELECT scope, session_id FROM sessions WHERE namespace = :ns AND key = ?"
        return next(iter(self._rows(select, key)), None)

    def clear(self) -> None:
        for table in ("mirror_items", "mirror_datasets"):
            self._delete(table)

    def _items(self, condition: str, *parameters: object) -> list[Item]:
        select = "SELECT id, start, stop, target, digest FROM mirror_items WHERE namespace = :ns"
        return self._records(Item, f"{select} AND {condition}", *parameters)
