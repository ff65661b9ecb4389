"""An erasure from end to end: identify, probe, apply, scrub, probe again, scan and certify."""

from collections.abc import Collection, Sequence
from contextlib import suppress
from dataclasses import replace

from memsieve.domain.access import Role
from memsieve.domain.erasure import (
    Change,
    EraseRequest,
    Erasure,
    ErasureOutcome,
    Lifted,
    LiftRequest,
    Mode,
    PersonAudit,
    PersonRequest,
    Place,
    PlanChangedError,
    Probing,
)
from memsieve.domain.errors import InvalidInputError, NotFoundError
from memsieve.domain.memory import new_id
from memsieve.erasure import changes as changed
from memsieve.erasure.auditor import Auditor
from memsieve.erasure.cascade import change_texts, erasure_key, index_changes, keep_out
from memsieve.erasure.case import Case, audit_case, has_traces
from memsieve.erasure.certificate.keyring import require_signer
from memsieve.erasure.certifying import (
    Certified,
    certified,
    certify,
    first_result,
    for_the_ledger,
    handed_to,
    outcomes,
    probing_of,
)
from memsieve.erasure.dismissals import keep_dismissals, open_decided_case
from memsieve.erasure.earlier import earlier_erasures
from memsieve.erasure.previews import close_previews, is_as_shown, note_preview, with_news
from memsieve.firewall.erasure_door import ErasureDoor, Transaction
from memsieve.store.erasures import Tallies
from memsieve.store.outbox import Outbox

_NOT_AUDITED_AGAIN = "This is the first result. The audit could not be run in full again."


class _RollBackError(Exception):
    pass


def erase(door: ErasureDoor, request: EraseRequest) -> Erasure:
    door.caller.require(Role.ADMIN, "erase a person")
    if set(request.confirm or ()) & set(request.dismiss or ()):
        raise InvalidInputError("an id cannot be both confirmed and dismissed")
    if request.dry_run:
        return _preview(door, request)
    with door.reading() as txn:
        case = _open(door, txn, request)
    before = _probe(door, request, case)
    if not (has_traces(case) or case.identity.earlier_erasures):
        audit = _audit(door, request, case, before, has_erased=False)
        with door.writing() as txn:
            if is_as_shown(txn, key := erasure_key(door, txn), request, []):
                close_previews(txn, key, request)
        return _result(request, case, audit, before, [])
    # A key that cannot sign must show before anything is erased.
    own_writes = require_signer(door) + 1
    try:
        with door.writing() as txn:
            if txn.tables.writes() != case.writes_seen + own_writes:
                case = replace(_open(door, txn, request), probes=case.probes)
            erasure_id = carry_out(door, txn, request, case, before)
    except _RollBackError:
        again = request.model_copy(update={"dry_run": True, "llm_judge": False})
        raise PlanChangedError(_preview(door, again, is_instead=True)) from None
    audit = audit_case(door, case, _probe(door, request, case), scan=True, has_erased=True)
    if request.mode is Mode.RECORD:
        audit = _with_outlook(door, request, audit)
    with door.writing() as txn:
        return _conclude(door, txn, request, case, erasure_id, before, audit)


def audit_person(door: ErasureDoor, request: PersonRequest) -> PersonAudit:
    """Probes and scans, and erases nothing."""
    door.caller.require(Role.ADMIN, "audit a person")
    asked = EraseRequest.of(**dict(request))
    with door.reading() as txn:
        case = _open(door, txn, asked)
    has_erased = bool(case.identity.earlier_erasures)
    return _audit(door, asked, case, _probe(door, asked, case), has_erased=has_erased)


def lift(door: ErasureDoor, request: LiftRequest) -> Lifted:
    """Lets a person be remembered again, as when they come back and consent."""
    door.caller.require(Role.ADMIN, "lift a suppression")
    with door.writing() as txn:
        erasures = earlier_erasures(txn.tables, request.name, request.person)
        erasures -= txn.tables.erasures.lifted()
        if not erasures:
            raise NotFoundError("no erasure of that name is in force")
        txn.tables.erasures.lift(erasures)
        txn.log("lift")
    return Lifted(erasures=len(erasures))


def carry_out(
    door: ErasureDoor, txn: Transaction, request: EraseRequest, case: Case, before: Probing
) -> str:
    """Returns the id of a new erasure, or of the one that has left nothing to do."""
    touched = case.plan.removals | {cell.owner for cell in case.plan.redactions}
    key, memories = erasure_key(door, txn), txn.visible(sorted(touched))
    agents = for_the_ledger(txn, key, touched, case.identity.person)
    changes = change_texts(door, txn, case.plan)
    if changes or (erasure_id := _in_force(door, txn, request, case)) is None:
        if not is_as_shown(txn, key, request, changes):
            raise _RollBackError
        erasure_id = new_id("era")
        tallies = replace(_tallies(changes, before), agents=agents, mode=request.mode)
        txn.tables.erasures.add(erasure_id, txn.now, key, tallies)
        index_changes(door, txn, changes)
        txn.tables.owe_purge()
        txn.log("erase", note=request.mode)
    keep_out(door, txn, erasure_id, case.identity, case.plan, memories, request.mode)
    keep_dismissals(txn, key, request, case)
    close_previews(txn, key, request)
    txn.tables.own(Outbox).note_everything()
    return erasure_id


def _preview(door: ErasureDoor, request: EraseRequest, *, is_instead: bool = False) -> Erasure:
    with door.reading() as txn:
        case = _open(door, txn, request)
    before = _probe(door, request, case)
    changes = _rehearse(door, case)
    audit = audit_case(door, case, before, scan=False)
    with door.writing() as txn:
        key = erasure_key(door, txn)
        changes = with_news(txn, key, request, changes) if is_instead else changes
        token = note_preview(txn, key, request, case, changes)
        txn.log("preview_erasure", _memory_ids(txn, [*changes, *audit.review]))
        audit = _with_earlier(audit, certified(door, txn, request, case.identity.earlier_erasures))
        agents = handed_to(txn, {change.id for change in changes})
    return _result(request, case, audit, before, changes).model_copy(
        update={"plan": token, "agents": agents}
    )


def _rehearse(door: ErasureDoor, case: Case) -> list[Change]:
    """Runs the erasure's own code and rolls it back, so the two cannot differ."""
    with suppress(_RollBackError), door.writing() as txn:
        changes = change_texts(door, txn, case.plan)
        raise _RollBackError
    return changes


def _with_outlook(door: ErasureDoor, request: EraseRequest, audit: PersonAudit) -> PersonAudit:
    """Says of what remains what a `person` erasure would make of it."""
    if not audit.remaining:
        return audit
    with door.reading() as txn:
        case = _open(door, txn, request.model_copy(update={"mode": Mode.PERSON}))
    remaining = changed.with_outlook(audit.remaining, _rehearse(door, case))
    return audit.model_copy(update={"remaining": remaining})


def _open(door: ErasureDoor, txn: Transaction, request: EraseRequest) -> Case:
    return open_decided_case(txn, erasure_key(door, txn), request)


def _probe(door: ErasureDoor, request: EraseRequest, case: Case) -> Probing:
    return Auditor(door, case.identity, case.plan, ask_llm=request.llm_judge).run(case.probes)


def _audit(
    door: ErasureDoor, request: EraseRequest, case: Case, probing: Probing, *, has_erased: bool
) -> PersonAudit:
    audit = audit_case(door, case, probing, scan=True, has_erased=has_erased)
    audit = _with_outlook(door, request, audit)
    with door.writing() as txn:
        keep_dismissals(txn, erasure_key(door, txn), request, case)
        txn.log("audit_person", _memory_ids(txn, [*audit.remaining, *audit.review]))
        return _with_earlier(audit, certified(door, txn, request, case.identity.earlier_erasures))


def _in_force(door: ErasureDoor, txn: Transaction, request: EraseRequest, case: Case) -> str | None:
    """An earlier erasure of theirs that is not lifted, and went as far as this one is to go."""
    ids = case.identity.earlier_erasures - txn.tables.erasures.lifted()
    modes = [(each, run.mode) for each, run in txn.tables.erasures.uncertified(ids).items()]
    modes += [
        (each.erasure_id, each.issued.certificate["mode"])
        for each in certified(door, txn, request, ids)
    ]
    return next((each for each, mode in modes if mode in (request.mode, Mode.PERSON)), None)


def _conclude(
    door: ErasureDoor,
    txn: Transaction,
    request: EraseRequest,
    case: Case,
    erasure_id: str,
    before: Probing,
    audit: PersonAudit,
) -> Erasure:
    """Signs what has no certificate yet, and a verdict that has changed. All else is a retry."""
    erasures, ids = txn.tables.erasures, {erasure_id, *case.identity.earlier_erasures}
    earlier, runs = certified(door, txn, request, ids), erasures.uncertified(ids)
    lifted, first = erasures.lifted(), None
    if not runs:
        standing = [each for each in earlier if each.erasure_id not in lifted]
        first = first_result(standing, audit.verdict)
        if first is None and _is_inconclusive(door, audit):
            first = first_result(standing, ErasureOutcome.VERIFIED)
            if first:
                warnings = [*audit.warnings, _NOT_AUDITED_AGAIN]
                audit = audit.model_copy(update={"remaining": [], "warnings": warnings})
        # Asked otherwise, they may be after a namesake: that calls for no certificate, new or old.
        if first and not first.is_same_request and first.verdict is not ErasureOutcome.VERIFIED:
            return _result(request, case, _with_earlier(audit, earlier), before, [])
    tallies = _total([*runs.values(), _tallies([], before)])
    result = first or certify(door, txn, request, erasure_id, tallies, audit)
    erasures.mark_certified(runs)
    certificate, findings = result.issued.certificate, result.findings
    places = [Place.model_validate(each) for each in findings["places"]]
    audit = _with_earlier(audit, [each for each in earlier if each is not first])
    return _result(request, case, audit, before, []).model_copy(
        update={
            "verdict": result.verdict,
            "mode": Mode(certificate["mode"]),
            "removed": certificate["removed"],
            "redacted": certificate["redacted"],
            "removed_ids": findings["removed_ids"],
            "redacted_places": places,
            "agents": handed_to(txn, {*findings["removed_ids"], *(each.id for each in places)}),
            "before": before
            if findings["before"] == outcomes(before)
            else probing_of(findings["before"]),
            "after": probing_of(findings["after"]) if first else audit.after,
            "repeated": first is not None,
            **dict(result.issued),
        }
    )


def _is_inconclusive(door: ErasureDoor, audit: PersonAudit) -> bool:
    """It found nothing, though a probe or a scan could not run."""
    waiting = {door.store.engine.deleted_rows_linger_in}
    waiting.update(each.target for each in audit.after.results if each.target != "store")
    is_only_held_up = all(place.id in waiting for place in audit.remaining)
    found = (each.outcome not in ("SAFE", "ERROR") for each in audit.after.results)
    return is_only_held_up and not audit.review and not any(found)


def _tallies(changes: Sequence[Change], before: Probing) -> Tallies:
    findings = {
        "before": outcomes(before),
        "removed_ids": (removed := changed.removed_ids(changes)),
        "places": [
            each.model_dump(include={"id", "field"}) for each in changed.redacted_places(changes)
        ],
    }
    redacted = changed.count_redacted(changes)
    return Tallies(len(removed), redacted, before.probes, before.leaks, (), findings=findings)


def _total(runs: list[Tallies]) -> Tallies:
    """An erasure that was cut short before its certificate is counted in the one that ends it."""
    findings = [run.findings for run in runs if run.findings]
    lists = {n: [x for each in findings for x in each[n]] for n in ("removed_ids", "places")}
    return replace(
        runs[0],
        removed=sum(run.removed for run in runs),
        redacted=sum(run.redacted for run in runs),
        agents=sorted({agent for run in runs for agent in run.agents}),
        findings=findings[0] | lists,
    )


def _memory_ids(txn: Transaction, places: Collection[Place | Change]) -> list[str]:
    return sorted(memory.id for memory in txn.visible({place.id for place in places}))


def _with_earlier(audit: PersonAudit, earlier: Sequence[Certified]) -> PersonAudit:
    return audit.model_copy(
        update={
            "remaining": changed.each_once(audit.remaining),
            "earlier": [each.issued for each in earlier],
        }
    )


def _result(
    request: EraseRequest,
    case: Case,
    audit: PersonAudit,
    before: Probing,
    changes: Sequence[Change],
) -> Erasure:
    removed = changed.removed_ids(changes)
    return Erasure(
        **dict(audit),
        mode=request.mode,
        dry_run=request.dry_run,
        removed=len(removed),
        redacted=changed.count_redacted(changes),
        removed_ids=removed,
        redacted_places=changed.redacted_places(changes),
        changes=[changed.without_secrets(each) for each in changes],
        plan=None,
        repeated=False,
        agents=[],
        learned=list(case.identity.learned),
        before=before,
        certificate=None,
        receipt=None,
    )
