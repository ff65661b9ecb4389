"""Shows a run to one caller. Memories are looked up on each reading, through that caller's gate."""

import hashlib
from collections.abc import Iterator

from memsieve.domain.errors import NotFoundError
from memsieve.domain.impact import (
    COMPARED,
    RULES,
    Affected,
    Finding,
    ImpactRun,
    LineageEdge,
    OwnerAction,
    PriorIncident,
    ReliantMemory,
    RiskFactor,
    Run,
    RunPage,
    RunStatus,
    RunSummary,
    Stage,
)
from memsieve.domain.requests import PageRequest
from memsieve.firewall.gate import Gate, Reading
from memsieve.impact import advice
from memsieve.impact.browsing import summary
from memsieve.impact.incidents import prior_incidents
from memsieve.impact.staleness import relying_on_run
from memsieve.impact.tables.catalog import CatalogTables
from memsieve.impact.tables.runs import ImpactRuns
from memsieve.impact.wording import counted, described

_LAST_STAGE = {RunStatus.AWAITING_APPROVAL: "waiting", RunStatus.APPROVED: "done"}
_OUTCOMES = {
    RunStatus.AWAITING_APPROVAL: "Waiting for an admin. Nothing has been written.",
    RunStatus.APPROVED: "Approved by {who}, and remembered as an incident.",
    RunStatus.REJECTED: "Rejected by {who}. Nothing was written.",
    RunStatus.EXPIRED: "It expired before anyone decided. Analyse the change again.",
    RunStatus.OUTDATED: "The catalog has changed since. Analyse the change again.",
    RunStatus.NOT_SAVED: "This analysis is not kept, so it cannot be approved.",
}


def list_runs(gate: Gate, request: PageRequest) -> RunPage:
    with gate.reading() as reading:
        view = reading.caller.reading(request.scope)
        found = reading.table(ImpactRuns).newest(view, request.limit + 1, request.position)
        shown, version = found[: request.limit], catalog_version(reading)
        return RunPage(
            runs=[_summary(reading, run, status_of(reading, run, version)) for _, run in shown],
            next_cursor=str(shown[-1][0]) if len(found) > request.limit else None,
        )


def read_run(gate: Gate, run_id: str) -> ImpactRun:
    with gate.reading() as reading:
        return present(reading, load(reading, run_id))


def load(reading: Reading, run_id: str) -> Run:
    run = reading.table(ImpactRuns).get(run_id)
    if run is None or not reading.caller.view.covers(run.scope):
        raise NotFoundError("there is no run with that id")
    return run


def catalog_version(reading: Reading) -> str:
    digests = sorted(reading.table(CatalogTables).digests().items())
    return hashlib.sha256(repr(digests).encode()).hexdigest()[:32]


def status_of(reading: Reading, run: Run, version: str | None = None) -> RunStatus:
    if run.status is not RunStatus.AWAITING_APPROVAL:
        return run.status
    if run.expires_at <= reading.now:
        return RunStatus.EXPIRED
    if run.live or run.catalog_version in (COMPARED, version or catalog_version(reading)):
        return run.status
    return RunStatus.OUTDATED


def outcome(status: RunStatus, run: Run) -> str:
    return _OUTCOMES[status].format(who=run.decided_by)


def present(reading: Reading, run: Run) -> ImpactRun:
    brief = _summary(reading, run, status_of(reading, run))
    incidents = prior_incidents(reading, run)
    names = {each.id: each.name for each in (run.target, *(f.asset for f in run.findings))}
    drawn = {run.target.id, *(each.asset.id for each in run.traced)}
    actions = advice.actions(run)
    factors = [each for each in run.risk_factors if each != "prior_incident_pattern"]
    if incidents and (run.classifier == RULES or len(factors) < len(run.risk_factors)):
        factors.append(RiskFactor.PRIOR_INCIDENT_PATTERN)
    return ImpactRun(
        **dict(brief),
        target=summary(run.target),
        owners=run.target.contacts,
        stages=_stages(run, brief, actions, incidents),
        risk_factors=factors,
        classifier=run.classifier,
        affected=[_affected(each, names) for each in run.traced],
        also_downstream=[_affected(each, names) for each in run.findings if each.aside],
        edges=[
            LineageEdge(upstream=parent, downstream=each.asset.id)
            for each in run.traced
            for parent in each.parents
            if parent in drawn
        ],
        evidence=advice.evidence(run),
        actions=actions,
        rollback=advice.rollback(run),
        prior_incidents=incidents,
        memories=list(_reliant(reading, run)),
        warnings=list(run.warnings),
    )


def _stages(
    run: Run, brief: RunSummary, actions: list[OwnerAction], incidents: list[PriorIncident]
) -> list[Stage]:
    owners = {action.owner for action in actions}
    done = {
        "verify": advice.existence(run),
        "trace": f"{advice.reach(run)} Recalled {counted(incidents, 'earlier incident')}.",
        "classify": f"{run.severity}, by {run.classifier}.",
        "render": f"{counted(actions, 'action')} for {counted(owners, 'owner')}.",
    }
    last, ending = _LAST_STAGE.get(brief.status, "stopped"), outcome(brief.status, run)
    if brief.status is RunStatus.APPROVED and not brief.memory_id:
        ending = f"Approved by {run.decided_by}. Its incident is forgotten, or not for you to see."
    return [
        *(Stage(name=name, status="done", summary=text) for name, text in done.items()),
        Stage(name="approve", status=last, summary=ending),
    ]


def _summary(reading: Reading, run: Run, status: RunStatus) -> RunSummary:
    fields = {name: getattr(run, name) for name in RunSummary.model_fields if hasattr(run, name)}
    if run.memory_id and not reading.memories([run.memory_id]):
        fields["memory_id"] = None
    fields.update(run_id=run.id, status=status, title=advice.title(run), asset=run.target.id)
    return RunSummary(**fields, **advice.place(run.target), where=described(run.target))


def _affected(finding: Finding, names: dict[str, str]) -> Affected:
    return Affected(
        **dict(summary(finding.asset)),
        effect=finding.effect,
        hops=len(finding.path) - 1,
        path=list(finding.path),
        owners=finding.asset.contacts,
        columns=list(finding.columns),
        reason=advice.reason(finding, names),
    )


def _reliant(reading: Reading, run: Run) -> Iterator[ReliantMemory]:
    reliant = dict.fromkeys(memory.id for memory in relying_on_run(reading, run))
    for verdict in reading.verdicts(list(reliant)):
        text = verdict.text if verdict.passed else None
        yield ReliantMemory(memory_id=verdict.memory_id, text=text, passed=verdict.passed)
