"""A person's rulings: keep, keep both, release and undo."""

from dataclasses import replace
from datetime import datetime
from itertools import product

from memsieve.domain.access import Role
from memsieve.domain.errors import ConflictError, InvalidInputError
from memsieve.domain.memory import INSTANT, SCREENS, Check, Link, LinkKind, Memory
from memsieve.domain.requests import Ruling, RulingRequest
from memsieve.domain.results import Verdict
from memsieve.firewall.core import Firewall
from memsieve.firewall.transaction import Transaction
from memsieve.firewall.write.precedents import copies_of


def rule(firewall: Firewall, request: RulingRequest) -> Verdict:
    firewall.caller.require(Role.ADMIN, "rule")
    with firewall.writing() as txn:
        memory = txn.memory(request.memory_id)
        other = txn.memory(request.other_id) if request.other_id else None
        if other and (other.id == memory.id or other.scope != memory.scope):
            raise InvalidInputError("other_id: must be another memory of the same scope")
        if other and memory.person and not other.is_for(memory.person):
            raise InvalidInputError("other_id: must not be another person's memory")
        if request.ruling is Ruling.UNDO:
            others = _undo(txn, memory, other)
        elif request.ruling is Ruling.RELEASE:
            others = _release(txn, memory)
        else:
            others = _keep(txn, memory, other, LinkKind(request.ruling))
        txn.refresh()
        txn.log(request.ruling, [memory.id, *(each.id for each in txn.visible(others))])
        return txn.verdict(memory.id)


def _keep(txn: Transaction, memory: Memory, other: Memory | None, kind: LinkKind) -> list[str]:
    states = txn.link_graph.of([memory])
    rivals = {other.id} if other else set(states[memory.id].disputed_with)
    if other is None:
        if states[memory.id].defeats and not states[memory.id].is_beaten:
            kind = LinkKind.KEEP_BOTH  # what includes it is no less true for that
        pending = [memory.id]
        while pending:
            state = states[current := pending.pop()]
            wins = state.defeats + state.cuts * (current == memory.id)
            winners = {win.winner.id for win in wins} - rivals
            rivals |= winners
            pending += winners
        rivals |= {link.source for link in memory.overrulings(of_parts=True)}
    if not rivals:
        raise ConflictError("nothing disputes or replaces that memory; name the other one")
    own = {memory.id, *(copy.id for copy in copies_of(txn, memory))}
    rivals |= {copy.id for rival in txn.visible([*rivals]) for copy in copies_of(txn, rival)} - own
    kept = own - rivals if kind is LinkKind.KEEP_BOTH else {memory.id}
    at = _next_moment(txn, memory)
    # One person's memory does not overrule a shared one, which everyone else is served.
    spared = {each.id for each in txn.visible(rivals) if memory.person and not each.person}
    for side, rival in product(sorted(kept), sorted(rivals)):
        if kind is LinkKind.KEEP and rival not in spared:
            txn.link(side, rival, kind, at, txn.tables.links.part_between(side, rival))
        else:
            txn.link(side, rival, LinkKind.KEEP_BOTH, at)
    if kind is LinkKind.KEEP:
        _make_servable(txn, memory.id, at)
    return sorted(rivals)


def _make_servable(txn: Transaction, memory_id: str, at: datetime) -> None:
    """Keeping one that cannot be served would leave neither side, so that is refused."""
    txn.refresh()
    memory = txn.memory(memory_id)
    for check in txn.verdict(memory_id).checks:
        if not check.passed and check.check in (Check.SECRET, Check.INJECTION):
            raise ConflictError(f"that memory is held, so release it first. {check.reason}")
    if memory.has_expired(txn.now):
        raise ConflictError("that memory has expired, so clear or change its expiry first")
    _waive(txn, memory, _waivable(txn, memory), at)


def _release(txn: Transaction, memory: Memory) -> list[str]:
    at = _next_moment(txn, memory)
    unseen = [link.source for link in memory.overrulings() if not txn.visible([link.source])]
    for winner in unseen:
        txn.link(memory.id, winner, LinkKind.KEEP, at)
    txn.refresh()
    memory = txn.memory(memory.id)
    checks = _waivable(txn, memory)
    if not (checks or unseen):
        raise ConflictError(
            "that memory is not held; `keep` restores a replaced one, "
            "and changing `expires_at` an expired one"
        )
    _waive(txn, memory, checks, at)
    return []


def _waivable(txn: Transaction, memory: Memory) -> set[Check]:
    verdict = txn.verdict(memory.id)
    failed = {check.check for check in verdict.checks if not check.passed}
    by_files = set() if verdict.replaced_by or memory.has_expired(txn.now) else {Check.STALENESS}
    reported = {Check.EVIDENCE} if memory.is_reported else set()
    return (failed & {*SCREENS, *by_files} | reported) - {*memory.released}


def _waive(txn: Transaction, memory: Memory, checks: set[Check], at: datetime) -> None:
    if checks:
        waived, released = tuple(sorted(checks)), tuple(sorted(checks.union(memory.released)))
        release = Link(memory.id, memory.id, LinkKind.RELEASE, at, txn.caller.name, waived)
        txn.tables.links.add(release)
        txn.tables.memories.update(replace(memory, released=released))


def _undo(txn: Transaction, memory: Memory, other: Memory | None) -> list[str]:
    ruling = memory.last_ruling(other.id if other else None)
    if ruling is None and (other or not memory.released):
        raise ConflictError("there is no ruling on that memory to undo")
    if ruling is None:  # format 1 did not note when it released a memory
        txn.tables.memories.update(replace(memory, released=()))
        return []
    step = txn.tables.links.take_back(ruling.at)
    for link in step:
        for released in txn.visible([link.source] if link.checks else []):
            left = tuple(check for check in released.released if check not in link.checks)
            txn.tables.memories.update(replace(released, released=left))
    return sorted({end for link in step for end in (link.source, link.target)} - {memory.id})


def _next_moment(txn: Transaction, memory: Memory) -> datetime:
    """After every earlier decision on it, even if another server's clock made that one."""
    return max([txn.now, *(link.at + INSTANT for link in memory.decisions)])
