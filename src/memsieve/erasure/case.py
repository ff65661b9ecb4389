"""One person's case: what the store holds of them, and the verdict on what is left."""

from dataclasses import dataclass

from memsieve.domain.erasure import (
    Ambiguity,
    EraseRequest,
    Outcome,
    PersonAudit,
    Place,
    Probing,
)
from memsieve.erasure.auditor import Auditor
from memsieve.erasure.identity import Identity, identify
from memsieve.erasure.plan import Plan, make_plan
from memsieve.erasure.probes import Probe, build_probes
from memsieve.erasure.scans import scan_bytes, scan_tables
from memsieve.firewall.gate import Firewall, Gate
from memsieve.text.needles import Needles

CHECKED = [
    "Fifteen probes against ungoverned recall and the graph, before and after",
    "Every text column of every table in the namespace, and the keyword index",
]
NOT_COVERED = [
    "Backups made before it, until they are restored into this store",
    "Exports made before it, and the files and transcripts that were imported",
    "The disk below the file system, and the memory of running processes",
    "Packs already handed to agents, and whatever those agents kept",
    "Descriptions that identify the person without a name or an identifier",
]
_UNCHECKED = "The records of that `person` id name nobody, so check that the id is theirs."


@dataclass(frozen=True, slots=True)
class Case:
    identity: Identity
    plan: Plan
    probes: list[Probe]
    writes_seen: int


def open_case(gate: Gate, request: EraseRequest, probes: list[Probe] | None = None) -> Case:
    identity = identify(gate.tables, request)
    plan = make_plan(identity, request)
    return Case(identity, plan, probes or build_probes(gate, identity), gate.tables.writes())


def has_traces(case: Case) -> bool:
    """Whether anything is known to be theirs. Doubtful mentions alone give nothing to certify."""
    mentions = (m for found in case.identity.prose for m in found.mentions)
    plan = case.plan
    return bool(
        plan.removals or plan.redactions or plan.renames or any(m.certain for m in mentions)
    )


def audit_case(
    firewall: Firewall, case: Case, probing: Probing, *, scan: bool, has_erased: bool = False
) -> PersonAudit:
    remaining: list[Place] = []
    review = case.plan.review
    if scan:
        review = _still_there(firewall, case.plan)
        auditor = Auditor(firewall, case.identity, case.plan, ask_llm=False)
        remaining = scan_tables(firewall, case.identity, auditor)
        remaining += scan_bytes(firewall, case.identity)
        if probing.of_cognee:
            from memsieve.cognee.audit import with_mirror_scan

            remaining = with_mirror_scan(firewall, case.identity, probing.of_cognee, remaining)
    if remaining or (has_traces(case) and not scan):
        verdict = Outcome.INCOMPLETE
    elif review and all(result.outcome in ("SAFE", "UNDECIDED") for result in probing.results):
        verdict = Outcome.NEEDS_REVIEW
    elif probing.leaks:
        verdict = Outcome.INCOMPLETE
    else:
        verdict = Outcome.VERIFIED if has_erased else Outcome.NOTHING_FOUND
    if not scan and review:
        verdict = Outcome.NEEDS_REVIEW
    return PersonAudit(
        verdict=verdict,
        after=probing,
        remaining=remaining,
        ambiguous=[each.id for each in review],
        review=review,
        warnings=firewall.models.problems
        + [_UNCHECKED] * case.identity.is_unchecked
        + [f"Cognee was not audited: {r.problem}." for r in probing.results if r.problem],
    )


def _still_there(firewall: Firewall, plan: Plan) -> list[Ambiguity]:
    """A doubtful place may have gone with one of their records, as its evidence does."""
    if not plan.review:
        return []
    words = Needles(each.encode() for wordings in plan.in_review.values() for each in wordings)
    with firewall.reading() as gate:
        searches = (gate.tables.texts.prose, gate.tables.texts.names)
        cells = [cell for search in searches for cell in search(lambda t: words.any_in(t.encode()))]
    names = {cell.text for cell in cells if cell.owner == cell.table}
    left = {cell.owner for cell in cells if cell.owner != cell.table}
    left |= {found.cell.owner for found in plan.doubtful if found.cell.text in names}
    return [each for each in plan.review if each.id in left]
