"""The decisions that need a person."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice

from memsieve.domain.access import Role, View
from memsieve.domain.memory import SCREENS, Memory, Origin
from memsieve.domain.requests import PageRequest
from memsieve.domain.results import Dispute, Review
from memsieve.firewall.gate import Gate, Reading
from memsieve.firewall.verdicts.conflicts import ConflictState, Rule
from memsieve.views.queries import Browsing

_STEP = 100


@dataclass(frozen=True, slots=True)
class Cases:
    """The queue by its ids."""

    disputes: dict[tuple[str, str], str]
    """The newer and the older memory, with the reason."""
    held: list[str]
    truncated: bool


def queue(gate: Gate, request: PageRequest) -> Review:
    with gate.reading() as reading:
        found = cases(reading, request)
        ids = [*(each for pair in found.disputes for each in pair), *found.held]
        verdicts = {v.memory_id: v for v in reading.verdicts([*dict.fromkeys(ids)])}
    return Review(
        disputes=[
            Dispute(reason=reason, memories=[verdicts[each] for each in pair])
            for pair, reason in found.disputes.items()
        ],
        held=[verdicts[each] for each in found.held],
        truncated=found.truncated,
    )


def cases(reading: Reading, request: PageRequest) -> Cases:
    reading.caller.require(Role.ADMIN, "review")
    view, most = reading.caller.reading(request.scope), request.limit
    disputes = list(islice(_disputes(reading, view), most + 1))
    held = list(islice(_held(reading, view), most + 1))
    return Cases(dict(disputes[:most]), held[:most], max(len(disputes), len(held)) > most)


def _disputes(reading: Reading, view: View) -> Iterator[tuple[tuple[str, str], str]]:
    links = reading.links(reading.table(Browsing).decided(view))
    decided = [(min(k.source, k.target), max(k.source, k.target)) for k in links]
    pairs = list(dict.fromkeys([*decided, *reading.table(Browsing).contested_pairs(view)]))
    for start in range(0, len(pairs), _STEP):
        batch = pairs[start : start + _STEP]
        states = reading.states([each for pair in batch for each in pair])
        for pair in (each for each in map(reading.memories, batch) if len(each) == 2):
            newer, older = sorted(pair, key=lambda m: (m.asserted_at(), m.arrival), reverse=True)
            reason = _why_open(newer, older, states[newer.id], states[older.id])
            if reason := reason or _why_open(older, newer, states[older.id], states[newer.id]):
                yield (newer.id, older.id), reason


def _why_open(
    memory: Memory, other: Memory, state: ConflictState, others: ConflictState
) -> str | None:
    wins = [win for win in others.defeats if win.winner.id == memory.id]
    # A shared memory does not list the people who contradict it.
    is_challenged = other.person != memory.person and any(w.rule.awaits_ruling for w in wins)
    if other.id in state.disputed_with or (is_challenged and wins == others.defeats):
        if others.defeats and memory.verified:
            return "An unverified memory contradicts a verified one, and is held back."
        if others.defeats:
            return "A memory contradicts what a person decided, and is held back."
        return "These may conflict. Both are served."
    if wins and wins[0] is others.defeats[0] and _was_said_again(other):
        return "An agent has repeated what a person overruled. It is held back."
    is_narrower = memory.agents and not (other.agents and set(other.agents) <= set(memory.agents))
    is_only_winner = wins and len(others.defeats) == 1 and not state.defeats
    if is_narrower and is_only_winner and Rule.ADMIN_SUPERSEDES < wins[0].rule < Rule.INCLUDED:
        return "A reserved memory replaces one that other agents are still served."
    return None


def _held(reading: Reading, view: View) -> Iterator[str]:
    browsing = reading.table(Browsing)
    ids = list(dict.fromkeys(browsing.suspects(view) + browsing.decided(view)))
    for start in range(0, len(ids), _STEP):
        for memory, verdict in reading.judged(ids[start : start + _STEP]):
            is_live = verdict.replaced_by is None and not memory.is_retired()
            is_screened = verdict.block_check in SCREENS and not memory.overrulings()
            if is_live and (is_screened or memory.is_reported or _was_said_again(memory)):
                yield memory.id


def _was_said_again(memory: Memory) -> bool:
    """By an agent, since a person last ruled against it. A file that lags behind is no news."""
    ruled_at = max((link.at for link in memory.overrulings()), default=None)
    said = (s for s in memory.sources if s.origin in (Origin.AGENT, Origin.SESSION))
    return ruled_at is not None and any(source.last_at > ruled_at for source in said)
