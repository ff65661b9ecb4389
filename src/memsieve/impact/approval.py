"""The last stage of a run: an admin decides, and only then is anything written."""

from dataclasses import replace

from memsieve.domain.access import Role
from memsieve.domain.errors import ConflictError, MemsieveError, NotFoundError
from memsieve.domain.impact import ImpactRun, Run, RunStatus
from memsieve.domain.memory import Kind, Link, LinkKind, Origin
from memsieve.domain.requests import Claim
from memsieve.firewall.gate import Firewall, Gate
from memsieve.firewall.intake import Intake, Provenance
from memsieve.impact import advice
from memsieve.impact.datahub.live import connect
from memsieve.impact.runs import load, outcome, present, prior_incidents, read_run, status_of
from memsieve.impact.wording import listed
from memsieve.text.injection import find_injections

_MOST_NAMED = 25


def approve(firewall: Firewall, run_id: str) -> ImpactRun:
    firewall.caller.require(Role.ADMIN, "approve a schema change")
    firewall = firewall.watched()
    with firewall.reading() as gate:
        run = load(gate, run_id)
        text = None if _is_approved(gate, run) else _incident(firewall, gate, run)
    if text is not None:
        _require_same_datahub(firewall, run)
        _remember(firewall, run, text)
    problems = [_blocked(firewall, run_id), _write_back(firewall, run_id)]
    result = read_run(firewall, run_id)
    return result.model_copy(update={"warnings": [*result.warnings, *filter(None, problems)]})


def reject(firewall: Firewall, run_id: str) -> ImpactRun:
    firewall.caller.require(Role.ADMIN, "reject a schema change")
    with firewall.writing() as gate:
        run = load(gate, run_id)
        if run.status is RunStatus.APPROVED:
            raise ConflictError(f"that run was approved by {run.decided_by}, and stays so")
        if run.status is not RunStatus.REJECTED:
            run = _decide(gate, run, RunStatus.REJECTED)
        return present(gate, run)


def _is_approved(gate: Gate, run: Run) -> bool:
    """Raises if it is not, and no longer can be."""
    status = status_of(gate, run)
    if status not in (RunStatus.APPROVED, RunStatus.AWAITING_APPROVAL):
        raise ConflictError(f"that run is {status}. {outcome(status, run)}")
    return status is RunStatus.APPROVED


def _require_same_datahub(firewall: Firewall, run: Run) -> None:
    if not run.live:
        return
    with connect(firewall) as live:
        try:
            version = live.downstream(run.target.id)[1] if live else None
        except NotFoundError:
            version = None
    if version != run.catalog_version:
        with firewall.writing() as gate:
            if load(gate, run.id).status is RunStatus.AWAITING_APPROVAL:
                gate.tables.impact_runs.decide(replace(run, status=RunStatus.OUTDATED))
        raise ConflictError(f"that run is outdated. {outcome(RunStatus.OUTDATED, run)}")


def _remember(firewall: Firewall, run: Run, text: str) -> None:
    intake = Intake(firewall)
    claim = Claim.of(text=text, kind=Kind.INCIDENT, subject=advice.title(run)[:200])
    memory = intake.screen(claim, run.scope, Provenance(Origin.AGENT, firewall.caller.name))
    evidence = intake.event("impact", "\n".join(advice.evidence(run)), run.id)
    intake.rehearse([memory])
    with firewall.writing() as gate:
        # Another process may have decided it, or imported a catalog, while the models ran.
        if _is_approved(gate, load(gate, run.id)):
            return
        gate.tables.sessions.add_event(evidence)
        memory_id = intake.admit(gate, memory, [evidence]).memory_id
        approval = Link(memory_id, memory_id, LinkKind.APPROVED, gate.now, gate.caller.name)
        gate.tables.links.add(approval)
        _decide(gate, replace(run, memory_id=memory_id), RunStatus.APPROVED)


def _decide(gate: Gate, run: Run, status: RunStatus) -> Run:
    run = replace(run, status=status, decided_by=gate.caller.name, decided_at=gate.now)
    gate.tables.impact_runs.decide(run)
    action = "approve" if status is RunStatus.APPROVED else "reject"
    gate.log(action, [run.memory_id] if run.memory_id else [], run.id)
    return run


def _incident(firewall: Firewall, gate: Gate, run: Run) -> str:
    """It names no person, and no memory that some of its readers may not see."""
    affected = dict.fromkeys(each.asset.name for each in run.findings if not each.aside)
    # One name that fails a check would keep the whole incident from the next engineer.
    names = [n for n in affected if not (find_injections(n) or firewall.redactor.redact(n).kinds)]
    earlier = gate.visible([i.memory_id for i in prior_incidents(gate, run) if i.memory_id])
    shared = [each.id for each in earlier if each.scope == run.scope and not each.agents]
    parts = [
        f"Schema change approved on {gate.now.date()} ({run.id}): {advice.title(run)}.",
        f"Severity {run.severity}. {advice.reach(run)}",
        f"Affected: {listed(names, _MOST_NAMED)}." if names else "",
        f"Earlier incidents: {listed(shared)}." if shared else "",
    ]
    return " ".join(filter(None, parts))


def _blocked(firewall: Firewall, run_id: str) -> str | None:
    with firewall.reading() as gate:
        memory_id = load(gate, run_id).memory_id
        for verdict in gate.verdicts(gate.visible([memory_id] if memory_id else [])):
            if not verdict.passed:
                return f"The incident is blocked, so no agent is told it. {verdict.block_reason}"
    return None


def _write_back(firewall: Firewall, run_id: str) -> str | None:
    """Says what went wrong, if anything. The approval stands either way."""
    with firewall.reading() as gate:
        run = load(gate, run_id)
        if run.document_url:
            return None
        shown = present(gate, run)
    try:
        with connect(firewall) as live:
            if live is None:
                return None
            url = live.publish(shown)
    except MemsieveError as error:
        return f"The incident is stored, but DataHub lacks it: {error}. Approve again to retry."
    with firewall.writing() as gate:
        gate.tables.impact_runs.set_document(run_id, url)
    return None
