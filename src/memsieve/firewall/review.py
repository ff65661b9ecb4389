"""The decisions that need a person, and their rulings."""

from collections.abc import Iterator
from dataclasses import replace
from datetime import datetime
from itertools import islice, product

from memsieve.domain.access import Role, View
from memsieve.domain.errors import ConflictError, InvalidInputError
from memsieve.domain.memory import (
    INSTANT,
    Check,
    Link,
    LinkKind,
    Memory,
    Origin,
    Outcome,
)
from memsieve.domain.requests import PageRequest, Ruling, RulingRequest
from memsieve.domain.results import Dispute, Review, Verdict
from memsieve.firewall.conflicts import Rule, Standing
from memsieve.firewall.gate import Firewall, Gate
from memsieve.firewall.precedents import copies_of

_SCREENS = (Check.SECRET, Check.INJECTION, Check.EVIDENCE)
_STEP = 100


def queue(firewall: Firewall, request: PageRequest) -> Review:
    firewall.caller.require(Role.ADMIN, "review")
    view = firewall.caller.reading(request.scope)
    with firewall.reading() as gate:
        disputes = list(islice(_disputes(gate, view), request.limit + 1))
        held = list(islice(_held(gate, view), request.limit + 1))
    return Review(
        disputes=disputes[: request.limit],
        held=held[: request.limit],
        truncated=max(len(disputes), len(held)) > request.limit,
    )


def rule(firewall: Firewall, request: RulingRequest) -> Verdict:
    firewall.caller.require(Role.ADMIN, "rule")
    with firewall.writing() as gate:
        memory = gate.memory(request.memory_id)
        other = gate.memory(request.other_id) if request.other_id else None
        if other and (other.id == memory.id or other.scope != memory.scope):
            raise InvalidInputError("other_id: must be another memory of the same scope")
        if request.ruling is Ruling.UNDO:
            others = _undo(gate, memory, other)
        elif request.ruling is Ruling.RELEASE:
            others = _release(gate, memory)
        else:
            others = _keep(gate, memory, other, LinkKind(request.ruling))
        gate.refresh()
        gate.log(request.ruling, [memory.id, *(each.id for each in gate.visible(others))])
        return gate.verdict(memory.id)


def _disputes(gate: Gate, view: View) -> Iterator[Dispute]:
    links = gate.tables.links.touching(gate.tables.links.decided(view))
    decided = [(min(k.source, k.target), max(k.source, k.target)) for k in links]
    pairs = list(dict.fromkeys([*decided, *gate.tables.browsing.contested_pairs(view)]))
    for start in range(0, len(pairs), _STEP):
        batch = pairs[start : start + _STEP]
        standings = gate.standings.of(gate.visible([each for pair in batch for each in pair]))
        for pair in (each for each in map(gate.visible, batch) if len(each) == 2):
            newer, older = sorted(pair, key=lambda m: (m.asserted_at(), m.arrival), reverse=True)
            reason = _why_open(newer, older, standings[newer.id], standings[older.id])
            if reason := reason or _why_open(
                older, newer, standings[older.id], standings[newer.id]
            ):
                yield Dispute(reason=reason, memories=gate.verdicts([newer, older]))


def _why_open(memory: Memory, other: Memory, standing: Standing, others: Standing) -> str | None:
    if other.id in standing.disputed_with:
        if others.defeats and memory.verified:
            return "An unverified memory contradicts a verified one, and is held back."
        if others.defeats:
            return "A memory contradicts what a person decided, and is held back."
        return "These may conflict. Both are served."
    wins = [win for win in others.defeats if win.winner.id == memory.id]
    if wins and wins[0] is others.defeats[0] and _was_said_again(other):
        return "An agent has repeated what a person overruled. It is held back."
    is_narrower = memory.agents and not (other.agents and set(other.agents) <= set(memory.agents))
    is_only_winner = wins and len(others.defeats) == 1 and not standing.defeats
    if is_narrower and is_only_winner and wins[0].rule > Rule.ADMIN_SUPERSEDES:
        return "A reserved memory replaces one that other agents are still served."
    return None


def _held(gate: Gate, view: View) -> Iterator[Verdict]:
    ids = list(dict.fromkeys(gate.tables.memories.suspects(view) + gate.tables.links.decided(view)))
    for start in range(0, len(ids), _STEP):
        memories = gate.visible(ids[start : start + _STEP])
        for memory, verdict in zip(memories, gate.verdicts(memories), strict=True):
            is_live = verdict.replaced_by is None and not memory.is_retired()
            is_screened = verdict.block_check in _SCREENS and not memory.overrulings()
            if is_live and (is_screened or _is_reported(memory) or _was_said_again(memory)):
                yield verdict


def _is_reported(memory: Memory) -> bool:
    """Reports cannot withhold what a person stands behind, so a person has to look at them."""
    is_reported = any(report.outcome is Outcome.WRONG for report in memory.feedback)
    return memory.is_protected and is_reported and Check.EVIDENCE not in memory.released


def _was_said_again(memory: Memory) -> bool:
    """By an agent, since a person last ruled against it. A file that lags behind is no news."""
    ruled_at = max((link.at for link in memory.overrulings()), default=None)
    said = (s for s in memory.sources if s.origin in (Origin.AGENT, Origin.SESSION))
    return ruled_at is not None and any(source.last_at > ruled_at for source in said)


def _keep(gate: Gate, memory: Memory, other: Memory | None, kind: LinkKind) -> list[str]:
    standings = gate.standings.of([memory])
    rivals = {other.id} if other else set(standings[memory.id].disputed_with)
    if other is None:
        pending = [memory.id]
        while pending:
            winners = {win.winner.id for win in standings[pending.pop()].defeats} - rivals
            rivals |= winners
            pending += winners
        rivals |= {link.source for link in memory.overrulings()}
    if not rivals:
        raise ConflictError("nothing disputes or replaces that memory; name the other one")
    own = {memory.id, *(copy.id for copy in copies_of(gate, memory))}
    rivals |= {
        copy.id for rival in gate.visible([*rivals]) for copy in copies_of(gate, rival)
    } - own
    kept = own - rivals if kind is LinkKind.KEEP_BOTH else {memory.id}
    at = _next_moment(gate, memory)
    for side, rival in product(sorted(kept), sorted(rivals)):
        gate.tables.links.add(Link(side, rival, kind, at, gate.caller.name))
    if kind is LinkKind.KEEP:
        _make_servable(gate, memory.id, at)
    return sorted(rivals)


def _make_servable(gate: Gate, memory_id: str, at: datetime) -> None:
    """Keeping one that cannot be served would leave neither side, so that is refused."""
    gate.refresh()
    memory = gate.memory(memory_id)
    for check in gate.verdict(memory_id).checks:
        if not check.passed and check.check in (Check.SECRET, Check.INJECTION):
            raise ConflictError(f"that memory is held, so release it first. {check.reason}")
    if memory.expires_at is not None and memory.expires_at <= gate.now:
        raise ConflictError("that memory has expired, so clear or change its expiry first")
    _waive(gate, memory, _waivable(gate, memory), at)


def _release(gate: Gate, memory: Memory) -> list[str]:
    at = _next_moment(gate, memory)
    unseen = [link.source for link in memory.overrulings() if not gate.visible([link.source])]
    for winner in unseen:
        gate.tables.links.add(Link(memory.id, winner, LinkKind.KEEP, at, gate.caller.name))
    gate.refresh()
    memory = gate.memory(memory.id)
    checks = _waivable(gate, memory)
    if not (checks or unseen):
        raise ConflictError(
            "that memory is not held; `keep` restores a replaced one, "
            "and changing `expires_at` an expired one"
        )
    _waive(gate, memory, checks, at)
    return []


def _waivable(gate: Gate, memory: Memory) -> set[Check]:
    verdict = gate.verdict(memory.id)
    failed = {check.check for check in verdict.checks if not check.passed}
    is_expired = memory.expires_at is not None and memory.expires_at <= gate.now
    by_files = set() if verdict.replaced_by or is_expired else {Check.STALENESS}
    reported = {Check.EVIDENCE} if _is_reported(memory) else set()
    return (failed & {*_SCREENS, *by_files} | reported) - {*memory.released}


def _waive(gate: Gate, memory: Memory, checks: set[Check], at: datetime) -> None:
    if checks:
        waived = tuple(sorted(checks))
        gate.tables.links.add(
            Link(memory.id, memory.id, LinkKind.RELEASE, at, gate.caller.name, waived)
        )
        gate.tables.memories.update(
            replace(memory, released=(*sorted(checks | {*memory.released}),))
        )


def last_ruling(memory: Memory, other_id: str | None = None) -> Link | None:
    """The one that `undo` takes back. One that a correction has outdated is past undoing."""
    releases = (link for link in memory.decisions if link.kind is LinkKind.RELEASE)
    rulings = [
        link
        for link in (*memory.standing_decisions(), *releases)
        if link.kind.is_ruling and other_id in (None, link.other(memory.id))
    ]
    return max(rulings, key=lambda link: link.at, default=None)


def _undo(gate: Gate, memory: Memory, other: Memory | None) -> list[str]:
    ruling = last_ruling(memory, other.id if other else None)
    if ruling is None and (other or not memory.released):
        raise ConflictError("there is no ruling on that memory to undo")
    if ruling is None:  # format 1 did not note when it released a memory
        gate.tables.memories.update(replace(memory, released=()))
        return []
    step = gate.tables.links.take_back(ruling.at)
    for link in step:
        for released in gate.visible([link.source] if link.checks else []):
            left = tuple(check for check in released.released if check not in link.checks)
            gate.tables.memories.update(replace(released, released=left))
    return sorted({end for link in step for end in (link.source, link.target)} - {memory.id})


def _next_moment(gate: Gate, memory: Memory) -> datetime:
    """After every earlier decision on it, even if another server's clock made that one."""
    return max([gate.now, *(link.at + INSTANT for link in memory.decisions)])
