"""What is kept of an erasure: counts, ids and keyed hashes, from which no one can be read."""

import json
from collections.abc import Collection, Mapping, Sequence
from dataclasses import astuple, dataclass, field
from datetime import datetime
from enum import StrEnum
from typing import Any

from memsieve.store.table import Table

Spans = Sequence[tuple[int, int]]


class Mark(StrEnum):
    SUBJECT = "subject"
    """The name that was asked for, to tie a later request to this one."""
    PERSON = "person"
    IDENTIFIER = "identifier"
    """Lets a later request find again what was learned from records that are now gone."""
    SUPPRESSED = "suppressed"
    TEXT = "text"
    """A whole text that was changed, with the spans that went."""
    RECORD = "record"
    """The text of a record that a `record` erasure deleted."""
    UNDECIDED = "undecided"
    """What an erasure left open, so that a later run does not take it for settled."""
    REMOVED = "removed"
    """The id of a deleted memory, not hashed."""


@dataclass(frozen=True, slots=True)
class Tallies:
    removed: int
    redacted: int
    probes: int
    leaks: int
    agents: Sequence[str]
    mode: str | None = None
    findings: dict[str, Any] = field(default_factory=dict)
    """Ids, and the probes' outcomes. Like `mode`, format 1 did not keep them."""


@dataclass(frozen=True, slots=True)
class StoredMark:
    erasure_id: str
    kind: Mark
    digest: str
    spans: Spans


class Erasures(Table):
    def generation(self) -> int:
        """Changes whenever the marks of this namespace do."""
        return self._number("SELECT max(changed) FROM erasures WHERE namespace = :ns")

    def add(self, erasure_id: str, at: datetime, key: bytes, tallies: Tallies) -> None:
        self._insert(
            "erasures",
            id=erasure_id,
            at=at,
            changed=self._next_change(),
            key=key,
            lifted=False,
            uncertified=json.dumps(astuple(tallies)),
        )

    def mark(self, erasure_id: str, kind: Mark, marks: Mapping[str, Spans]) -> None:
        for digest, spans in marks.items():
            self._insert(
                "erasure_marks", erasure_id=erasure_id, kind=kind, digest=digest, spans=spans
            )

    def keys(self) -> dict[str, bytes]:
        """By erasure, oldest first. They differ only after a restore from another store."""
        return dict(self._rows("SELECT id, key FROM erasures WHERE namespace = :ns ORDER BY at"))

    def marks(self, *kinds: Mark) -> list[StoredMark]:
        rows = self._rows(
            "SELECT erasure_id, kind, digest, spans FROM erasure_marks"
            " WHERE namespace = :ns AND kind IN ?",
            kinds,
        )
        return [
            StoredMark(erasure_id, Mark(kind), digest, [(a, b) for a, b in json.loads(spans)])
            for erasure_id, kind, digest, spans in rows
        ]

    def uncertified(self, ids: Collection[str]) -> dict[str, Tallies]:
        """Of these erasures, those that were applied and have no certificate yet, oldest first."""
        rows = self._rows(
            "SELECT id, uncertified FROM erasures WHERE namespace = :ns AND id IN ?"
            " AND uncertified IS NOT NULL ORDER BY at",
            ids,
        )
        return {erasure_id: Tallies(*json.loads(stored)) for erasure_id, stored in rows}

    def note_change(self, erasure_id: str) -> None:
        self._update("erasures", {"id": erasure_id}, changed=self._next_change())

    def mark_certified(self, ids: Collection[str]) -> None:
        self._run("UPDATE erasures SET uncertified = NULL WHERE namespace = :ns AND id IN ?", ids)

    def lifted(self) -> set[str]:
        return self._set("SELECT id FROM erasures WHERE namespace = :ns AND lifted = 1")

    def lift(self, ids: Collection[str]) -> None:
        self._run(
            "UPDATE erasures SET lifted = 1, changed = ? WHERE namespace = :ns AND id IN ?",
            self._next_change(),
            ids,
        )

    def _next_change(self) -> int:
        return self.generation() + 1
