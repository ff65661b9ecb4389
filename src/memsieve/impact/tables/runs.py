"""Analyses of schema changes, and what was decided about each."""

from collections import defaultdict
from collections.abc import Collection
from dataclasses import replace
from datetime import datetime
from typing import Any

from memsieve.domain.access import View
from memsieve.domain.catalog import Asset, AssetKind
from memsieve.domain.impact import ChangeKind, Effect, Finding, RiskFactor, Run, RunStatus, Severity
from memsieve.domain.memory import new_id
from memsieve.impact.tables.catalog import from_lines, to_lines
from memsieve.store.sql import from_micros, maybe_moment
from memsieve.store.table import NO_CURSOR, Table

_OWNER, _DOCUMENT, _WARNING = "owner", "document", "warning"
_ASSET = "a.asset, a.name, a.kind, a.platform, a.environment, a.relation, a.labels"
# The changed asset is a run's first.
_RUNS = (
    "SELECT r.arrival, r.id, r.scope, r.requested_by, r.created_at, r.expires_at, r.column_name,"
    " r.change, r.new_name, r.old_type, r.new_type, r.verified, r.affected_count, r.severity,"
    " r.risk_factors, r.classifier, r.digest, r.live, r.status, r.decided_by, r.decided_at,"
    f" r.memory_id, r.document_url, {_ASSET} FROM impact_runs r JOIN impact_assets a"
    " ON a.namespace = r.namespace AND a.run_id = r.id AND a.position = 0 WHERE r.namespace = ?"
)


class ImpactRuns(Table):
    def add(self, run: Run) -> None:
        self._db.insert(
            "impact_runs",
            namespace=self._namespace,
            id=run.id,
            arrival=self._next_arrival("impact_runs"),
            scope=run.scope,
            requested_by=run.requested_by,
            created_at=run.created_at,
            expires_at=run.expires_at,
            column_name=run.column,
            change=run.change,
            new_name=run.new_name,
            old_type=run.old_type,
            new_type=run.new_type,
            verified=int(run.verified),
            affected_count=run.affected_count,
            severity=run.severity,
            risk_factors=to_lines(run.risk_factors),
            classifier=run.classifier,
            digest=run.catalog_version,
            live=int(run.live),
            status=run.status,
        )
        findings = (Finding(run.target, Effect.DEPENDS, (), (), (), ()), *run.findings)
        for position, finding in enumerate(findings):
            self._add_finding(run.id, position, finding)
        notes = [
            *((_OWNER, f.asset.id, owner) for f in findings for owner in f.asset.owners or ()),
            *((_DOCUMENT, urn, title) for urn, title in run.documents),
            *((_WARNING, "", warning) for warning in run.warnings),
        ]
        for position, (kind, about, words) in enumerate(notes):
            self._db.insert(
                "impact_notes",
                namespace=self._namespace,
                run_id=run.id,
                position=position,
                id=new_id("note"),
                kind=kind,
                about=about,
                words=words,
            )

    def decide(self, run: Run) -> None:
        self._db.run(
            "UPDATE impact_runs SET status = ?, decided_by = ?, decided_at = ?, memory_id = ?"
            " WHERE namespace = ? AND id = ?",
            run.status,
            run.decided_by,
            run.decided_at,
            run.memory_id,
            self._namespace,
            run.id,
        )

    def set_document(self, run_id: str, url: str) -> None:
        self._db.run(
            "UPDATE impact_runs SET document_url = ? WHERE namespace = ? AND id = ?",
            url,
            self._namespace,
            run_id,
        )

    def prune(self, expired_before: datetime) -> None:
        """Only runs that nobody decided."""
        self._db.run(
            "DELETE FROM impact_runs WHERE namespace = ? AND status = ? AND expires_at < ?",
            self._namespace,
            RunStatus.AWAITING_APPROVAL,
            expired_before,
        )

    def get(self, run_id: str) -> Run | None:
        rows = self._db.rows(f"{_RUNS} AND r.id = ?", self._namespace, run_id)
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
                replace(_asset(row[6:]), owners=owners[row[6]]),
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
            _run(rows[0]),
            target=target.asset,
            findings=tuple(findings),
            documents=tuple(notes[_DOCUMENT]),
            warnings=tuple(words for _, words in notes[_WARNING]),
        )

    def newest(self, view: View, limit: int, before: int | None) -> list[tuple[int, Run]]:
        """With their cursors, and without their findings."""
        scopes = [] if view.scopes is None else [list(view.scopes)]
        rows = self._db.rows(
            f"{_RUNS}{' AND r.scope IN ?' * len(scopes)} AND r.arrival < ?"
            " ORDER BY r.arrival DESC LIMIT ?",
            self._namespace,
            *scopes,
            NO_CURSOR if before is None else before,
            limit,
        )
        return [(row[0], _run(row)) for row in rows]

    def incidents(self, changed: str, reached: Collection[str]) -> dict[str, str]:
        """Run ids by memory: approved changes to one of `reached`, or that reached `changed`."""
        return dict(
            self._db.rows(
                "SELECT DISTINCT r.memory_id, r.id FROM impact_assets a JOIN impact_runs r"
                " ON r.namespace = a.namespace AND r.id = a.run_id WHERE a.namespace = ?"
                " AND a.asset IN ? AND (a.position = 0 OR a.asset = ?) AND r.memory_id IS NOT NULL",
                self._namespace,
                [changed, *reached],
                changed,
            )
        )

    def written(self, memory_ids: Collection[str]) -> set[str]:
        """Those that an approval stored."""
        return set(
            self._db.column(
                "SELECT memory_id FROM impact_runs WHERE namespace = ? AND memory_id IN ?",
                self._namespace,
                list(memory_ids),
            )
        )

    def _add_finding(self, run_id: str, position: int, finding: Finding) -> None:
        asset = finding.asset
        self._db.insert(
            "impact_assets",
            namespace=self._namespace,
            run_id=run_id,
            position=position,
            asset=asset.id,
            name=asset.name,
            kind=asset.kind,
            platform=asset.platform,
            environment=asset.environment,
            relation=asset.relation,
            labels=to_lines(asset.labels or ()),
            effect=finding.effect,
            path=to_lines(finding.path),
            parents=to_lines(finding.parents),
            column_names=to_lines(finding.columns),
            causes=to_lines(finding.causes),
            aside=int(finding.aside),
        )

    def _of_run(self, columns: str, table: str, run_id: str) -> list[Any]:
        return self._db.rows(
            f"SELECT {columns} FROM {table} WHERE namespace = ? AND run_id = ? ORDER BY position",
            self._namespace,
            run_id,
        )


def _asset(row: Any) -> Asset:
    asset, name, kind, platform, environment, relation, labels = row
    return Asset(
        asset, name, AssetKind(kind), platform, environment, relation, labels=from_lines(labels)
    )


def _run(row: Any) -> Run:
    _, run_id, scope, requested_by, created_at, expires_at, column, change, *rest = row
    new_name, old_type, new_type, verified, affected_count, severity, factors, *rest = rest
    classifier, digest, live, status, decided_by, decided_at, memory_id, url, *target = rest
    return Run(
        id=run_id,
        scope=scope,
        requested_by=requested_by,
        created_at=from_micros(created_at),
        expires_at=from_micros(expires_at),
        target=_asset(target),
        column=column,
        change=ChangeKind(change),
        new_name=new_name,
        old_type=old_type,
        new_type=new_type,
        verified=bool(verified),
        affected_count=affected_count,
        severity=Severity(severity),
        risk_factors=tuple(map(RiskFactor, from_lines(factors))),
        classifier=classifier,
        catalog_version=digest,
        live=bool(live),
        status=RunStatus(status),
        decided_by=decided_by,
        decided_at=maybe_moment(decided_at),
        memory_id=memory_id,
        document_url=url,
    )
