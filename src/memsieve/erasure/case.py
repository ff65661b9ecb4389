"""One person's case: what the store holds of them, and the verdict on what is left."""

from dataclasses import dataclass
from functools import partial

from memsieve.domain.erasure import (
    Ambiguity,
    EraseRequest,
    ErasureOutcome,
    PersonAudit,
    Place,
    Probing,
)
from memsieve.erasure.auditor import Auditor
from memsieve.erasure.identity import Identity, identify
from memsieve.erasure.plan import Plan, make_plan
from memsieve.erasure.probes import Probe, build_probes
from memsieve.erasure.scans import mirror_needles, scan_bytes, scan_tables
from memsieve.erasure.texts import Texts
from memsieve.firewall.erasure_door import ErasureDoor, Transaction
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


def open_case(txn: Transaction, request: EraseRequest) -> Case:
    identity = identify(txn.tables, request)
    plan = make_plan(identity, request)
    return Case(identity, plan, build_probes(txn, identity), txn.tables.writes())


def has_traces(case: Case) -> bool:
    """Whether anything is known to be theirs. Doubtful mentions alone give nothing to certify."""
    plan = case.plan
    is_named = any(m.certain for found in case.identity.prose for m in found.mentions)
    return bool(plan.removals or plan.redactions or plan.renames or is_named)


def audit_case(
    door: ErasureDoor, case: Case, probing: Probing, *, scan: bool, has_erased: bool = False
) -> PersonAudit:
    remaining: list[Place] = []
    review = case.plan.review
    if scan:
        review = _still_there(door, case.plan)
        auditor = Auditor(door, case.identity, case.plan, ask_llm=False)
        remaining = scan_tables(door, case.identity, auditor)
        remaining += scan_bytes(door, case.identity)
        if door.mirror and probing.of_mirror:
            needles = partial(mirror_needles, door, case.identity)
            remaining = door.mirror.scan(probing.of_mirror, remaining, needles)
    if review and not scan:
        verdict = ErasureOutcome.NEEDS_REVIEW
    elif remaining or (has_traces(case) and not scan):
        verdict = ErasureOutcome.INCOMPLETE
    elif review and all(result.outcome in ("SAFE", "UNDECIDED") for result in probing.results):
        verdict = ErasureOutcome.NEEDS_REVIEW
    elif probing.leaks:
        verdict = ErasureOutcome.INCOMPLETE
    else:
        verdict = ErasureOutcome.VERIFIED if has_erased else ErasureOutcome.NOTHING_FOUND
    failed = [
        f"{r.target.title()} was not audited: {r.problem}." for r in probing.results if r.problem
    ]
    return PersonAudit(
        verdict=verdict,
        after=probing,
        remaining=remaining,
        ambiguous=[each.id for each in review],
        review=review,
        warnings=door.models.problems + [_UNCHECKED] * case.identity.is_unchecked + failed,
    )


def _still_there(door: ErasureDoor, plan: Plan) -> list[Ambiguity]:
    """A doubtful place may have gone with one of their records, as its evidence does."""
    if not plan.review:
        return []
    words = Needles(each.encode() for wordings in plan.in_review.values() for each in wordings)
    with door.reading() as txn:
        searches = (txn.tables.own(Texts).prose, txn.tables.own(Texts).names)
        cells = [cell for search in searches for cell in search(lambda t: words.any_in(t.encode()))]
    names = {cell.text for cell in cells if cell.owner == cell.table}
    left = {cell.owner for cell in cells if cell.owner != cell.table}
    left |= {found.cell.owner for found in plan.doubtful if found.cell.text in names}
    return [each for each in plan.review if each.id in left]
