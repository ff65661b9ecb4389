"""Analyses of schema changes, and what was decided about each."""

from collections import defaultdict
from collections.abc import Collection
from dataclasses import replace
from datetime import datetime
from typing import Any

from memsieve.domain.access import View
from memsieve.domain.catalog import Asset
from memsieve.domain.impact import Effect, Finding, RiskFactor, Run, RunStatus
from memsieve.domain.memory import new_id
from memsieve.impact.tables.catalog import asset_columns, from_lines, to_lines
from memsieve.store.sql import to_record
from memsieve.store.table import NO_CURSOR, Table, in_scopes

_OWNER, _DOCUMENT, _WARNING = "owner", "document", "warning"
_ASSET = "a.asset, a.name, a.kind, a.platform, a.environment, a.relation, a.labels"
_ANALYSED = (
    *("id", "scope", "requested_by", "created_at", "expires_at", "column", "change", "new_name"),
    *("old_type", "new_type", "verified", "affected_count", "severity", "classifier"),
    *("catalog_version", "live", "status"),
)
_FIELDS = (*_ANALYSED, "decided_by", "decided_at", "memory_id", "document_url")
_COLUMNS = {name: name for name in _FIELDS} | {"column": "column_name", "catalog_version": "digest"}
# The changed asset is a run's first.
_RUNS = (
    f"SELECT r.arrival, r.risk_factors, r.{', r.'.join(_COLUMNS.values())}, {_ASSET}"
    " FROM impact_runs r JOIN impact_assets a ON a.namespace = r.namespace AND a.run_id = r.id"
    " AND a.position = 0 WHERE r.namespace = :ns"
)


class ImpactRuns(Table):
    def add(self, run: Run) -> None:
        self._insert(
            "impact_runs",
            arrival=self._next_arrival("impact_runs"),
            risk_factors=to_lines(run.risk_factors),
            **{_COLUMNS[name]: getattr(run, name) for name in _ANALYSED},
        )
        findings = (Finding(run.target, Effect.DEPENDS, (), (), (), ()), *run.findings)
        for position, finding in enumerate(findings):
            self._add_finding(run.id, position, finding)
        assets = {each.asset.id: each.asset for each in findings}
        notes = [
            *(
                (_OWNER, key, owner)
                for key, asset in assets.items()
                for owner in asset.owners or ()
            ),
            *((_DOCUMENT, urn, title) for urn, title in run.documents),
            *((_WARNING, "", warning) for warning in run.warnings),
        ]
        for position, (kind, about, words) in enumerate(notes):
            self._insert(
                "impact_notes",
                run_id=run.id,
                position=position,
                id=new_id("note"),
                kind=kind,
                about=about,
                words=words,
            )

    def decide(self, run: Run) -> None:
        self._update(
            "impact_runs",
            {"id": run.id},
            status=run.status,
            decided_by=run.decided_by,
            decided_at=run.decided_at,
            memory_id=run.memory_id,
        )

    def set_document(self, run_id: str, url: str) -> None:
        self._update("impact_runs", {"id": run_id}, document_url=url)

    def prune(self, expired_before: datetime) -> None:
        """Only runs that nobody decided."""
        self._run(
            "DELETE FROM impact_runs WHERE namespace = :ns AND status = ? AND expires_at < ?",
            RunStatus.AWAITING_APPROVAL,
            expired_before,
        )

    def get(self, run_id: str) -> Run | None:
        rows = self._rows(f"{_RUNS} AND r.id = ?", run_id)
        if not rows:
            return None
        notes: dict[str, list[tuple[str, str]]] = defaultdict(list)
        for kind, about, words in self._of_run("kind, about, words", "impact_notes", run_id):
            notes[kind].append((about, words))
        owners: dict[str, tuple[str, ...]] = defaultdict(tuple)
        for asset, owner in notes[_OWNER]:
            owners[asset] += (owner,)
        columns = f"effect, path, parents, column_names, causes, aside, {_ASSET}"
        target, *findings = (
            Finding(
                replace(_to_asset(row[6:]), owners=owners[row[6]]),
                Effect(row[0]),
                from_lines(row[1]),
                from_lines(row[2]),
                from_lines(row[3]),
                from_lines(row[4]),
                bool(row[5]),
            )
            for row in self._of_run(columns, "impact_assets a", run_id)
        )
        return replace(
            _to_run(rows[0]),
            target=target.asset,
            findings=tuple(findings),
            documents=tuple(notes[_DOCUMENT]),
            warnings=tuple(words for _, words in notes[_WARNING]),
        )

    def newest(self, view: View, limit: int, before: int | None) -> list[tuple[int, Run]]:
        """With their cursors, and without their findings."""
        covered, scopes = in_scopes("r.scope", view.scopes)
        rows = self._rows(
            f"{_RUNS} AND {covered} AND r.arrival < ? ORDER BY r.arrival DESC LIMIT ?",
            *scopes,
            NO_CURSOR if before is None else before,
            limit,
        )
        return [(row[0], _to_run(row)) for row in rows]

    def approved(self, changed: str, reached: Collection[str]) -> list[Run]:
        """Changes to one of `reached`, or that reached `changed`, without their findings."""
        rows = self._rows(
            f"{_RUNS} AND r.memory_id IS NOT NULL AND r.id IN (SELECT run_id FROM impact_assets"
            " WHERE namespace = :ns AND asset IN ? AND (position = 0 OR asset = ?))",
            [changed, *reached],
            changed,
        )
        return list(map(_to_run, rows))

    def written(self, memory_ids: Collection[str]) -> set[str]:
        """Those that an approval stored."""
        return self._set(
            "SELECT memory_id FROM impact_runs WHERE namespace = :ns AND memory_id IN ?", memory_ids
        )

    def _add_finding(self, run_id: str, position: int, finding: Finding) -> None:
        self._insert(
            "impact_assets",
            run_id=run_id,
            position=position,
            **asset_columns(finding.asset),
            labels=to_lines(finding.asset.labels or ()),
            effect=finding.effect,
            path=to_lines(finding.path),
            parents=to_lines(finding.parents),
            column_names=to_lines(finding.columns),
            causes=to_lines(finding.causes),
            aside=finding.aside,
        )

    def _of_run(self, columns: str, table: str, run_id: str) -> list[Any]:
        return self._rows(
            f"SELECT {columns} FROM {table} WHERE namespace = :ns AND run_id = ? ORDER BY position",
            run_id,
        )


def _to_asset(row: Any) -> Asset:
    return to_record(Asset, row[:-1], labels=from_lines(row[-1]))


def _to_run(row: Any) -> Run:
    _, factors, *rest = row
    plain, target = rest[: len(_FIELDS)], _to_asset(rest[len(_FIELDS) :])
    risk_factors = tuple(map(RiskFactor, from_lines(factors)))
    return to_record(Run, plain, _FIELDS, target=target, risk_factors=risk_factors)
