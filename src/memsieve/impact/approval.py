"""The last stage of a run: an admin decides, and only then is anything written."""

from contextlib import suppress
from dataclasses import replace

from memsieve.domain.access import Role
from memsieve.domain.errors import ConflictError, DataHubError, NotFoundError
from memsieve.domain.impact import ImpactRun, Run, RunStatus
from memsieve.domain.memory import Kind, Origin
from memsieve.domain.requests import Claim
from memsieve.firewall.gate import Reading
from memsieve.firewall.intake import Intake, Provenance, Writing
from memsieve.impact import advice
from memsieve.impact.context import Context
from memsieve.impact.datahub.live import Live
from memsieve.impact.incidents import prior_incidents
from memsieve.impact.runs import load, outcome, present, status_of
from memsieve.impact.staleness import retire_after_approval
from memsieve.impact.tables.runs import ImpactRuns
from memsieve.impact.wording import described, listed
from memsieve.text.injection import find_injections

_MOST_NAMED = 25


def approve(context: Context, run_id: str) -> ImpactRun:
    context.caller.require(Role.ADMIN, "approve a schema change")
    with context.gate.reading() as reading:
        run = load(reading, run_id)
        text = None if _is_approved(reading, run) else _incident(context.intake, reading, run)
    if text is not None:
        if run.live:
            _require_same_datahub(context, run)
        _remember(context, run, text)
    with context.gate.reading() as reading:
        shown = present(reading, load(reading, run_id))
        warnings = [
            f"The incident is blocked, so no agent is told it. {verdict.block_reason}"
            for verdict in reading.verdicts([shown.memory_id] if shown.memory_id else [])
            if not verdict.passed
        ]
    url = shown.document_url
    if context.has_datahub and not url:
        try:
            url = _write_back(context, shown)
        except DataHubError as error:
            warnings.append(
                f"The incident is stored, but DataHub lacks it: {error}. Approve again to retry."
            )
    return shown.model_copy(update={"warnings": shown.warnings + warnings, "document_url": url})


def reject(context: Context, run_id: str) -> ImpactRun:
    context.caller.require(Role.ADMIN, "reject a schema change")
    with context.intake.writing() as writing:
        run = load(writing, run_id)
        if run.status is RunStatus.APPROVED:
            raise ConflictError(f"that run was approved by {run.decided_by}, and stays so")
        if run.status is not RunStatus.REJECTED:
            run = _decide(writing, run, RunStatus.REJECTED)
        return present(writing, run)


def _is_approved(reading: Reading, run: Run) -> bool:
    """Raises if it is not, and no longer can be."""
    status = status_of(reading, run)
    if status not in (RunStatus.APPROVED, RunStatus.AWAITING_APPROVAL):
        raise ConflictError(f"that run is {status}. {outcome(status, run)}")
    return status is RunStatus.APPROVED


def _require_same_datahub(context: Context, run: Run) -> None:
    version = None
    if context.has_datahub:
        with Live(context) as live, suppress(NotFoundError):
            _, version = live.downstream(run.target.id)
    if version != run.catalog_version:
        with context.intake.writing() as writing:
            if load(writing, run.id).status is RunStatus.AWAITING_APPROVAL:
                writing.table(ImpactRuns).decide(replace(run, status=RunStatus.OUTDATED))
        raise ConflictError(f"that run is outdated. {outcome(RunStatus.OUTDATED, run)}")


def _remember(context: Context, run: Run, text: str) -> None:
    intake = context.intake
    claim = Claim.of(text=text, kind=Kind.INCIDENT, subject=_subject(run)[:200])
    memory = intake.screen(claim, run.scope, Provenance(Origin.AGENT, context.caller.name))
    evidence = intake.event("impact", "\n".join(advice.evidence(run)), run.id)
    intake.rehearse([memory])
    with context.intake.writing() as writing:
        # Another process may have decided it, or imported a catalog, while the models ran.
        if _is_approved(writing, load(writing, run.id)):
            return
        memory_id = writing.admit(memory, [evidence])
        writing.approve(memory_id)
        retire_after_approval(writing, run)
        _decide(writing, replace(run, memory_id=memory_id), RunStatus.APPROVED)


def _decide(writing: Writing, run: Run, status: RunStatus) -> Run:
    run = replace(run, status=status, decided_by=writing.caller.name, decided_at=writing.now)
    writing.table(ImpactRuns).decide(run)
    action = "approve" if status is RunStatus.APPROVED else "reject"
    writing.log(action, [run.memory_id] if run.memory_id else [], run.id)
    return run


def _subject(run: Run) -> str:
    where = ", ".join(filter(None, advice.place(run.target).values()))
    return f"{advice.title(run)} ({where})"


def _incident(intake: Intake, reading: Reading, run: Run) -> str:
    """It names no person, and no memory that some of its readers may not see."""
    affected = dict.fromkeys(each.asset.name for each in run.traced if each.parents)
    # One name that fails a check would keep the whole incident from the next engineer.
    names = [n for n in affected if not (find_injections(n) or intake.redact(n).kinds)]
    earlier = reading.memories([i.memory_id for i in prior_incidents(reading, run) if i.memory_id])
    shared = [each.id for each in earlier if each.scope == run.scope and not each.agents]
    parts = [
        f"Schema change approved on {reading.now.date()} ({run.id}): {advice.title(run)}.",
        f"It applies to {described(run.target)}"
        + (", and to no other environment." if run.target.environment else "."),
        f"Severity {run.severity}. {advice.reach(run)}",
        f"Affected: {listed(names, _MOST_NAMED)}." if names else "",
        f"Earlier incidents: {listed(shared)}." if shared else "",
    ]
    return " ".join(filter(None, parts))


def _write_back(context: Context, run: ImpactRun) -> str:
    with Live(context) as live:
        url = live.publish(run)
    with context.intake.writing() as writing:
        writing.table(ImpactRuns).set_document(run.run_id, url)
    return url
