"""What is kept from one request about a person to the next: ids, counts and keyed hashes."""

import json
from collections.abc import Collection
from dataclasses import dataclass
from typing import Any

from memsieve.store.table import Table


@dataclass(frozen=True, slots=True)
class Subject:
    """Whom a request is about, as keyed hashes."""

    name: str
    person: str
    """Empty if no `person` id was given."""

    def may_be(self, other: "Subject") -> bool:
        if self.person and other.person:
            return self.person == other.person
        return self.name == other.name


@dataclass(frozen=True, slots=True)
class Shown:
    """A preview, as keyed hashes."""

    subject: Subject
    caller: str
    changes: frozenset[str]
    doubts: frozenset[str]


@dataclass(frozen=True, slots=True)
class Dismissal:
    subject: Subject
    place: str
    texts: str
    """A keyed hash of what stood there."""


@dataclass(frozen=True, slots=True)
class StoredResult:
    certificate_id: str
    erasure_id: str
    request: str
    """A keyed hash."""
    findings: dict[str, Any]


class Previews(Table):
    def add(self, shown: Shown) -> None:
        self._insert(
            "erasure_previews",
            key=shown.subject.name,
            target=shown.subject.person,
            source=shown.caller,
            changes=sorted(shown.changes),
            doubts=sorted(shown.doubts),
        )

    def of(self, subject: Subject) -> list[Shown]:
        """Those under the same name or the same id."""
        rows = self._rows(
            "SELECT key, target, source, changes, doubts FROM erasure_previews"
            " WHERE namespace = :ns AND (key = ? OR (target = ? AND target <> ''))"
            " ORDER BY key, target",
            subject.name,
            subject.person,
        )
        return [
            Shown(Subject(name, person), caller, *(frozenset(json.loads(each)) for each in sets))
            for name, person, caller, *sets in rows
        ]

    def drop(self, shown: Shown) -> None:
        self._delete(
            "erasure_previews",
            key=shown.subject.name,
            target=shown.subject.person,
            source=shown.caller,
        )


class Dismissals(Table):
    def add(self, dismissal: Dismissal) -> None:
        self._upsert(
            "erasure_dismissals",
            "key, target, id",
            key=dismissal.subject.name,
            target=dismissal.subject.person,
            id=dismissal.place,
            digest=dismissal.texts,
        )

    def of(self, name: str) -> list[Dismissal]:
        rows = self._rows(
            "SELECT target, id, digest FROM erasure_dismissals WHERE namespace = :ns AND key = ?",
            name,
        )
        return [Dismissal(Subject(name, person), *rest) for person, *rest in rows]


class Results(Table):
    def add(self, result: StoredResult) -> None:
        self._insert(
            "erasure_results",
            id=result.certificate_id,
            erasure_id=result.erasure_id,
            digest=result.request,
            findings=json.dumps(result.findings),
        )

    def certificate_ids(self) -> set[str]:
        return self._set("SELECT id FROM erasure_results WHERE namespace = :ns")

    def of(self, erasure_ids: Collection[str]) -> list[StoredResult]:
        """Newest first."""
        return self._records(
            StoredResult,
            "SELECT r.id, r.erasure_id, r.digest, r.findings FROM erasure_results r"
            " JOIN certificates c ON c.namespace = r.namespace AND c.id = r.id"
            " WHERE r.namespace = :ns AND r.erasure_id IN ? ORDER BY c.position DESC",
            erasure_ids,
        )
