"""What agents were told in the last seven days, and what was kept from them. It holds ids only."""

from collections import defaultdict
from dataclasses import dataclass, replace
from datetime import datetime, timedelta

from memsieve.domain.memory import Action, Check
from memsieve.firewall.gate import Reading
from memsieve.views.activity import in_view
from memsieve.views.queries import Browsing

WEEK = timedelta(days=7)
_MOST_READS = 20_000
_FOR_AGENTS = ("pack", "audit", "ask", "digest", "rules")


@dataclass(frozen=True, slots=True)
class Withheld:
    memory_id: str
    check: Check
    """The one that last kept it back."""
    times: int
    last_at: datetime


@dataclass(slots=True)
class Tally:
    asked: int = 0
    answered: int = 0
    tokens: int | None = None
    """Only a hook's are logged."""


@dataclass(frozen=True, slots=True)
class Overview:
    agents: dict[str, Tally]
    reads: list[Action]
    """Newest first, each with only the memories that the caller may see."""
    withheld: list[Withheld]
    """The most often withheld first."""
    memories: int
    excerpts: int
    truncated: bool


def overview(reading: Reading, scope: str | None) -> Overview:
    """Of every agent's reads for an admin, and else of the caller's own."""
    caller, view, browsing = reading.caller, reading.caller.reading(scope), reading.table(Browsing)
    agent, limit = None if caller.is_admin else caller.name, 0 if caller.anonymous else _MOST_READS
    found = browsing.reads(view, _FOR_AGENTS, agent, reading.now - WEEK, limit)
    ids = {each for read in found for each in (*read.memory_ids, *dict(read.blocked))}
    visible = in_view(reading, ids, caller.view, with_forgotten=True)
    in_scope = in_view(reading, ids, view, with_forgotten=True) if scope else visible
    # Only a hook's entry says where it ran. Any other is of the scopes of its memories.
    reads = [_narrowed(read, visible if read.scope else in_scope) for read in found]
    reads = [read for read in reads if not scope or read.scope or read.memory_ids or read.blocked]
    blocks, agents = defaultdict(list), defaultdict[str, Tally](Tally)
    for read in reads:
        # Another key's tokens would tell of what it was told from its private conversations.
        tokens = read.tokens if caller.is_operator or read.agent == caller.name else None
        tally = agents[read.agent]
        tally.asked += 1
        tally.answered += bool(tokens or read.memory_ids)
        if tokens is not None:
            tally.tokens = (tally.tokens or 0) + tokens
        for memory_id, check in read.blocked:
            blocks[memory_id].append((check, read.at))
    withheld = [Withheld(key, each[0][0], len(each), each[0][1]) for key, each in blocks.items()]
    told = {each for read in reads for each in read.memory_ids}
    excerpts = len(browsing.excerpts_among(told))
    withheld.sort(key=lambda each: -each.times)
    truncated = len(found) == _MOST_READS
    return Overview(dict(agents), reads, withheld, len(told) - excerpts, excerpts, truncated)


def _narrowed(read: Action, visible: set[str]) -> Action:
    """A hook's warning names a line that is wrong, which is not telling the agent that line."""
    blocked = {key: check for key, check in read.blocked if key in visible}
    told = tuple(key for key in read.memory_ids if key in visible and key not in blocked)
    return replace(read, memory_ids=told, blocked=tuple(blocked.items()))
