"""The first three stages of a run: verify, trace and classify."""

from collections.abc import Iterator
from dataclasses import replace
from datetime import UTC, datetime, timedelta
from pathlib import Path

from memsieve.domain.access import DEFAULT_SCOPE, Caller
from memsieve.domain.catalog import EVERY_COLUMN, Asset, Basis, Column, Way
from memsieve.domain.errors import InvalidInputError, NotFoundError
from memsieve.domain.impact import (
    ChangeKind,
    Effect,
    Finding,
    ImpactRequest,
    ImpactRun,
    Run,
    RunStatus,
)
from memsieve.domain.memory import new_id
from memsieve.impact import naming
from memsieve.impact.browsing import find_imported
from memsieve.impact.classify import classify
from memsieve.impact.context import Context
from memsieve.impact.data_types import are_same
from memsieve.impact.datahub.live import Live
from memsieve.impact.effects import Retype
from memsieve.impact.incidents import prior_incidents
from memsieve.impact.lineage import Lineage, Unstored
from memsieve.impact.runs import catalog_version, present
from memsieve.impact.tables.catalog import CatalogTables
from memsieve.impact.tables.runs import ImpactRuns
from memsieve.impact.trace import trace
from memsieve.impact.wording import COMPILE, counted
from memsieve.text.secrets import require_plain_names

LIFETIME = timedelta(days=7)

_KEPT_AFTER_EXPIRY = timedelta(days=30)


def analyse(context: Context, request: ImpactRequest, files: Path | None = None) -> ImpactRun:
    request = _screened(context, request)
    if files is not None:
        return conclude(context, _traced_in_files(context, request, files), keep=False)
    run = _traced_in_catalog(context, request) or _traced_live(context, request)
    return conclude(context, run, keep=not context.caller.anonymous)


def conclude(context: Context, run: Run, *, keep: bool) -> ImpactRun:
    with context.gate.reading() as reading:
        incidents = len(prior_incidents(reading, run))
    run = classify(context, run, incidents)
    if keep:
        with context.intake.writing() as writing:
            writing.table(ImpactRuns).prune(writing.now - _KEPT_AFTER_EXPIRY)
            writing.table(ImpactRuns).add(run)
            writing.log("impact", note=run.id)
    with context.gate.reading() as reading:
        return present(reading, run if keep else replace(run, status=RunStatus.NOT_SAVED))


def start_run(
    caller: Caller, lineage: Lineage, request: ImpactRequest, asset: Asset, column: Column
) -> Run:
    retype = Retype(column.type, request.new_type, asset.platform)
    findings = trace(lineage, asset.id, column.name, request.change, request.new_name, retype)
    if request.change is not ChangeKind.ADD and (parent := _parent_of(asset, column)):
        findings = _with_doubts(findings, trace(lineage, asset.id, parent, ChangeKind.MODIFY))
    if request.environment and asset.environment is None:
        asset = replace(asset, environment=request.environment)
        findings = [_placed(each, request.environment) for each in findings]
    now, labels = datetime.now(UTC), dict.fromkeys((*column.labels, *(asset.labels or ())))
    return Run(
        id=new_id("run"),
        scope=request.scope or DEFAULT_SCOPE,
        requested_by=caller.name,
        created_at=now,
        expires_at=now + LIFETIME,
        target=replace(asset, labels=tuple(labels)),
        column=column.name,
        change=request.change,
        new_name=request.new_name,
        old_type=column.type or None,
        new_type=request.new_type,
        findings=tuple(findings),
        affected_count=sum(not each.aside for each in findings),
        warnings=tuple(_warnings(findings)),
    )


def scope_of(context: Context, scope: str | None) -> str:
    """Where the incident would go. A reader may ask too, so this is not `Caller.writing`."""
    caller = context.caller
    scope = scope or caller.project or (caller.grants[0] if caller.grants else DEFAULT_SCOPE)
    caller.reading(scope)
    require_plain_names(scope)
    return context.intake.stand_in(scope)


def plain(context: Context, name: str | None) -> str | None:
    """A name that the caller typed, fit to be stored."""
    require_plain_names(name)
    return name and context.intake.stand_in(name)


def _screened(context: Context, request: ImpactRequest) -> ImpactRequest:
    fields = ("column", "new_name", "new_type", "environment")
    kept = {field: plain(context, getattr(request, field)) for field in fields}
    return request.model_copy(update=kept | {"scope": scope_of(context, request.scope)})


def _traced(caller: Caller, lineage: Lineage, request: ImpactRequest, asset: Asset) -> Run:
    is_whole = request.column == EVERY_COLUMN
    column = Column(EVERY_COLUMN) if is_whole else naming.find_column(asset, request.column)
    _require_a_change(request, asset, column)
    near = naming.near_names(request.column, (each.name for each in asset.columns or ()))
    if column is None and asset.complete and request.change is not ChangeKind.ADD:
        raise NotFoundError(f"column: {asset.name} has no such column{naming.did_you_mean(near)}")
    run = start_run(caller, lineage, request, asset, column or Column(request.column))
    verified = column is not None or asset.complete
    if not verified and request.change is not ChangeKind.ADD:
        verified = bool(lineage.uses([asset.id], [request.column.casefold()]))
    if not verified:
        hint = naming.did_you_mean(near) or "."
        run = run.warned(f"Import the columns of {asset.name} to have the name checked{hint}")
    if request.environment and asset.environment is None:
        run = run.warned(f"The catalog records no environment for {asset.name}, so yours is used.")
    return replace(run, verified=verified)


def _require_a_change(request: ImpactRequest, asset: Asset, column: Column | None) -> None:
    if request.change is ChangeKind.ADD and column is not None:
        raise InvalidInputError(f"column: {asset.name} already has {column.name}; name a new one")
    if request.new_name:
        names = [Column(request.column), *(asset.columns or ())]
        if request.column == EVERY_COLUMN:
            names = [Column(asset.name)]
        if taken := naming.find_column(replace(asset, columns=tuple(names)), request.new_name):
            raise InvalidInputError(f"new_name: {asset.name} already has the name {taken.name}")
    is_retyped = request.change is ChangeKind.MODIFY
    if is_retyped and column and are_same(column.type, request.new_type, asset.platform):
        raise InvalidInputError(f"new_type: {column.name} is already {column.type}")


def _placed(finding: Finding, environment: str) -> Finding:
    placed = replace(finding.asset, environment=finding.asset.environment or environment)
    return replace(finding, asset=placed)


def _traced_in_catalog(context: Context, request: ImpactRequest) -> Run | None:
    with context.gate.reading() as reading:
        catalog = reading.table(CatalogTables)
        if (asset := find_imported(context, catalog, request)) is None:
            return None
        run = _traced(context.caller, catalog, request, asset)
        return replace(run, catalog_version=catalog_version(reading))


def _traced_in_files(context: Context, request: ImpactRequest, files: Path) -> Run:
    from memsieve.impact.importing import read_whole

    extracts = read_whole(context, files, None)
    lineage = Unstored(extracts)
    asset = naming.find_asset(lineage, request.asset, request.environment)
    run = _traced(context.caller, lineage, request, asset)
    return run.warned(*(warning for extract in extracts for warning in extract.warnings))


def _traced_live(context: Context, request: ImpactRequest) -> Run:
    with Live(context) as live:
        asset = live.find(request.asset, request.environment)
        extract, version = live.downstream(asset.id)
        run = _traced(context.caller, Unstored([extract]), request, asset)
        documents, notes = live.history(asset.id)
    run = replace(run, live=True, catalog_version=version, documents=tuple(documents))
    return run.warned(*notes)


def _parent_of(asset: Asset, column: Column) -> str | None:
    """For a field of a struct, the column that holds it."""
    parent, dot, _ = column.name.partition(".")
    return parent if dot and naming.find_column(asset, parent) else None


def _with_doubts(findings: list[Finding], of_parent: list[Finding]) -> list[Finding]:
    """Fields are not followed into SQL, so whatever reads the struct may read this one."""
    known = {each.asset.id for each in findings}
    others = (each for each in of_parent if each.asset.id not in known)
    return [*findings, *(replace(each, effect=Effect.UNKNOWN, causes=()) for each in others)]


def _warnings(findings: list[Finding]) -> Iterator[str]:
    def caused_by(*causes: str) -> list[Finding]:
        return [each for each in findings if not set(causes).isdisjoint(each.causes)]

    if found := caused_by(Basis.NO_SQL, Way.UNCOMPILED):
        yield f"No compiled SQL for {counted(found, 'asset')}, so the effect is unknown. {COMPILE}"
    if found := caused_by(Basis.BAD_SQL):
        yield f"The SQL of {counted(found, 'asset')} cannot be analysed; the import said why."
