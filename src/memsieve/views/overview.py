"""What agents were told in the last seven days, and what was kept from them. It holds ids only."""

from collections import defaultdict
from collections.abc import Collection
from dataclasses import dataclass, replace
from datetime import datetime, timedelta

from memsieve.domain.access import View
from memsieve.domain.memory import Action, Check
from memsieve.firewall.gate import Reading
from memsieve.views.activity import in_view
from memsieve.views.queries import Browsing

WEEK = timedelta(days=7)
_MOST_READS, _LATEST = 20_000, 5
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
    latest: list[Action]
    """The last reads that told of memories, each with only those that the caller may see."""
    withheld: list[Withheld]
    """The most often withheld first."""
    memories: int
    excerpts: int
    warnings: int
    truncated: bool


def overview(reading: Reading, scope: str | None) -> Overview:
    """Of every agent's reads for an admin, and else of the caller's own."""
    caller = reading.caller
    agent = None if caller.is_admin else caller.name
    return tally(reading, caller.reading(scope), agent, _FOR_AGENTS, _MOST_READS)


def tally(
    reading: Reading, view: View, agent: str | None, names: Collection[str], most: int
) -> Overview:
    """Of the hooks' runs, and the calls of those names, by one agent or by all."""
    caller, browsing = reading.caller, reading.table(Browsing)
    reads = browsing.reads(view, names, agent, reading.now - WEEK, 0 if caller.anonymous else most)
    ids = {each for read in reads for each in (*read.memory_ids, *dict(read.blocked))}
    visible = in_view(reading, ids, caller.view, with_forgotten=True)
    is_narrowed = view != caller.view
    in_scope = in_view(reading, ids, view, with_forgotten=True) if is_narrowed else visible
    blocks, agents = defaultdict(list), defaultdict[str, Tally](Tally)
    all_told, warned = set[str](), set[str]()
    latest: list[Action] = []
    for read in reads:
        # Only a hook's entry says where it ran. Any other is of the scopes of its memories.
        counted = visible if read.scope else in_scope
        blocked = {key: check for key, check in read.blocked if key in counted}
        # A hook's warning names a line that is wrong, which is not telling the agent that line.
        told = [key for key in read.memory_ids if key in counted and key not in blocked]
        if is_narrowed and not (read.scope or told or blocked):
            continue
        # Another key's tokens would tell of what it was told from its private conversations.
        tokens = read.tokens if caller.is_operator or read.agent == caller.name else None
        own = agents[read.agent]
        own.asked += 1
        own.answered += bool(tokens or told)
        if tokens is not None:
            own.tokens = (own.tokens or 0) + tokens
        for memory_id, check in blocked.items():
            blocks[memory_id].append((check, read.at))
        all_told.update(told)
        warned.update(blocked.keys() & read.memory_ids)
        if told and len(latest) < _LATEST:
            latest.append(replace(read, memory_ids=(*told,), blocked=()))
    withheld = [Withheld(key, each[0][0], len(each), each[0][1]) for key, each in blocks.items()]
    withheld.sort(key=lambda each: -each.times)
    excerpts = len(browsing.excerpts_among(all_told))
    counts = len(all_told) - excerpts, excerpts, len(warned)
    return Overview(dict(agents), latest, withheld, *counts, len(reads) == most)
