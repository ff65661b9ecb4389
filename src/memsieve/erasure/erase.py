"""An erasure from end to end: identify, probe, apply, scrub, probe again, scan and certify."""

from memsieve.domain.access import Role
from memsieve.domain.certificates import ProbeCount, Statement
from memsieve.domain.erasure import (
    ERASED,
    EraseRequest,
    Erasure,
    Lifted,
    LiftRequest,
    Mode,
    PersonAudit,
    PersonRequest,
    Probing,
)
from memsieve.domain.errors import InvalidInputError, NotFoundError
from memsieve.erasure.auditor import Auditor
from memsieve.erasure.cascade import carry_out
from memsieve.erasure.case import CHECKED, NOT_COVERED, Case, audit_case, has_traces, open_case
from memsieve.erasure.certificate import Issued, issue
from memsieve.erasure.certificate.keyring import require_signer
from memsieve.erasure.identity import earlier_erasures
from memsieve.erasure.introductions import fold
from memsieve.firewall.gate import Firewall, Gate
from memsieve.store.erasures import Tallies


def erase(firewall: Firewall, request: EraseRequest) -> Erasure:
    firewall.caller.require(Role.ADMIN, "erase a person")
    if set(request.confirm or ()) & set(request.dismiss or ()):
        raise InvalidInputError("an id cannot be both confirmed and dismissed")
    with firewall.reading() as gate:
        case = open_case(gate, request)
    before = Auditor(firewall, case.identity, case.plan, ask_llm=request.llm_judge).run(case.probes)
    if request.dry_run or not (has_traces(case) or case.identity.earlier_erasures):
        audit = audit_case(firewall, case, before, scan=not request.dry_run)
        return _result(request, case, audit, before, _tallies(None, case, before), None)
    # A key that cannot sign must show before anything is erased.
    require_signer(firewall)
    with firewall.writing() as gate:
        if gate.tables.writes() != case.writes_seen + 1:
            case = open_case(gate, request, case.probes)
        cut_short = gate.tables.erasures.uncertified(case.identity.earlier_erasures)
        tallies = _tallies(gate, case, before)
        erasure_id = carry_out(firewall, gate, case.identity, case.plan, request.mode, tallies)
    auditor = Auditor(firewall, case.identity, case.plan, ask_llm=request.llm_judge)
    audit = audit_case(firewall, case, auditor.run(case.probes), scan=True, has_erased=True)
    tallies = _total([*cut_short, tallies])
    with firewall.writing() as gate:
        issued = _certify(firewall, gate, request, (before, audit), tallies)
        gate.tables.erasures.mark_certified([erasure_id, *case.identity.earlier_erasures])
    return _result(request, case, audit, before, tallies, issued)


def audit_person(firewall: Firewall, request: PersonRequest) -> PersonAudit:
    """Probes and scans, and changes nothing."""
    firewall.caller.require(Role.ADMIN, "audit a person")
    with firewall.reading() as gate:
        case = open_case(gate, EraseRequest.of(**dict(request)))
    probing = Auditor(firewall, case.identity, case.plan, ask_llm=False).run(case.probes)
    has_erased = bool(case.identity.earlier_erasures)
    return audit_case(firewall, case, probing, scan=True, has_erased=has_erased)


def lift(firewall: Firewall, request: LiftRequest) -> Lifted:
    """Lets a person be remembered again, as when they come back and consent."""
    firewall.caller.require(Role.ADMIN, "lift a suppression")
    with firewall.writing() as gate:
        erasures = earlier_erasures(gate.tables, request.name, request.person)
        erasures -= gate.tables.erasures.lifted()
        if not erasures:
            raise NotFoundError("no erasure of that name is in force")
        gate.tables.erasures.lift(erasures)
        gate.log("lift")
    return Lifted(erasures=len(erasures))


def _tallies(gate: Gate | None, case: Case, before: Probing) -> Tallies:
    plan = case.plan
    touched = plan.removals | {cell.owner for cell in plan.redactions if cell.table == "memories"}
    deliveries = (
        (d for each in touched for d in gate.tables.activity.deliveries(each)) if gate else ()
    )
    person = case.identity.person
    parts = {fold(word) for name in (person.name, *person.aliases) for word in name.split()}
    parts |= {fold(each) for each in person.identifiers}
    agents = {
        ERASED if any(len(part) > 2 and part in fold(d.agent) for part in parts) else d.agent
        for d in deliveries
    }
    redacted = len({cell.owner for cell in plan.redactions} | {c.text for c in plan.renames})
    return Tallies(len(plan.removals), redacted, before.probes, before.leaks, tuple(sorted(agents)))


def _total(runs: list[Tallies]) -> Tallies:
    """An erasure that was cut short before its certificate is counted in the one that ends it."""
    return Tallies(
        removed=sum(run.removed for run in runs),
        redacted=sum(run.redacted for run in runs),
        probes=runs[0].probes,
        leaks=runs[0].leaks,
        agents=tuple(sorted({agent for run in runs for agent in run.agents})),
    )


def _certify(
    firewall: Firewall,
    gate: Gate,
    request: EraseRequest,
    findings: tuple[Probing, PersonAudit],
    tallies: Tallies,
) -> Issued:
    before, audit = findings
    statement = Statement(
        verdict=audit.verdict,
        mode=request.mode,
        removed=tallies.removed,
        redacted=tallies.redacted,
        ambiguous=len(audit.ambiguous),
        before=ProbeCount(probes=tallies.probes, leaks=tallies.leaks),
        after=ProbeCount(probes=audit.after.probes, leaks=audit.after.leaks),
        checked=[*CHECKED, *firewall.store.engine.checked],
        not_covered=[*NOT_COVERED, *firewall.store.engine.not_covered]
        + ["Mentions in other records, which `record` mode leaves"] * (request.mode is Mode.RECORD),
        agents_handed=list(tallies.agents),
    )
    if audit.after.of_cognee:
        from memsieve.erasure.mirror_audit import with_mirror_statement

        statement = with_mirror_statement(firewall, audit.after.of_cognee, statement)
    evidence = [
        {"stage": stage, **result.model_dump(mode="json")}
        for stage, probing in (("before", before), ("after", audit.after))
        for result in probing.results
    ]
    for stage in ("tables", "bytes"):
        places = [
            p.model_dump(exclude={"text"})
            for p in audit.remaining
            if (p.field == "bytes") == (stage == "bytes")
        ]
        evidence.append({"stage": stage, "remaining": places})
    return issue(gate, firewall.settings, statement, request.model_dump(mode="json"), evidence)


def _result(
    request: EraseRequest,
    case: Case,
    audit: PersonAudit,
    before: Probing,
    tallies: Tallies,
    issued: Issued | None,
) -> Erasure:
    return Erasure(
        **dict(audit),
        mode=request.mode,
        dry_run=request.dry_run,
        removed=tallies.removed,
        redacted=tallies.redacted,
        removed_ids=sorted(case.plan.removals),
        redacted_places=case.plan.places,
        learned=list(case.identity.learned),
        before=before,
        certificate=issued.certificate if issued else None,
        receipt=issued.receipt if issued else None,
    )
