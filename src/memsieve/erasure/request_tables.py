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
        self._db.insert(
            "erasure_previews",
            namespace=self._namespace,
            key=shown.subject.name,
            target=shown.subject.person,
            source=shown.caller,
            changes=sorted(shown.changes),
            doubts=sorted(shown.doubts),
        )

    def of(self, subject: Subject) -> list[Shown]:
        """Those under the same name or the same id."""
        rows = self._db.rows(
            "SELECT key, target, source, changes, doubts FROM erasure_previews WHERE namespace = ?"
            " AND (key = ? OR (target = ? AND target <> '')) ORDER BY key, target",
            self._namespace,
            subject.name,
            subject.person,
        )
        return [
            Shown(Subject(name, person), caller, *(frozenset(json.loads(each)) for each in sets))
            for name, person, caller, *sets in rows
        ]

    def drop(self, shown: Shown) -> None:
        self._db.run(
            "DELETE FROM erasure_previews"
            " WHERE namespace = ? AND key = ? AND target = ? AND source = ?",
            self._namespace,
            shown.subject.name,
            shown.subject.person,
            shown.caller,
        )


class Dismissals(Table):
    def add(self, dismissal: Dismissal) -> None:
        self._db.insert(
            "erasure_dismissals",
            "(namespace, key, target, id) DO UPDATE SET digest = excluded.digest",
            namespace=self._namespace,
            key=dismissal.subject.name,
            target=dismissal.subject.person,
            id=dismissal.place,
            digest=dismissal.texts,
        )

    def of(self, name: str) -> list[Dismissal]:
        rows = self._db.rows(
            "SELECT target, id, digest FROM erasure_dismissals WHERE namespace = ? AND key = ?",
            self._namespace,
            name,
        )
        return [Dismissal(Subject(name, person), *rest) for person, *rest in rows]


class Results(Table):
    def add(self, result: StoredResult) -> None:
        self._db.insert(
            "erasure_results",
            namespace=self._namespace,
            id=result.certificate_id,
            erasure_id=result.erasure_id,
            digest=result.request,
            findings=json.dumps(result.findings),
        )

    def certificate_ids(self) -> set[str]:
        select = "SELECT id FROM erasure_results WHERE namespace = ?"
        return set(self._db.column(select, self._namespace))

    def of(self, erasure_ids: Collection[str]) -> list[StoredResult]:
        """Newest first."""
        rows = self._db.rows(
            "SELECT r.id, r.erasure_id, r.digest, r.findings FROM erasure_results r"
            " JOIN certificates c ON c.namespace = r.namespace AND c.id = r.id"
            " WHERE r.namespace = ? AND r.erasure_id IN ? ORDER BY c.position DESC",
            self._namespace,
            list(erasure_ids),
        )
        return [
            StoredResult(certificate_id, erasure_id, request, json.loads(findings))
            for certificate_id, erasure_id, request, findings in rows
        ]
