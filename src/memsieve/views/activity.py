"""The activity feed, as one caller may see it."""

from collections.abc import Collection, Iterator
from datetime import UTC, datetime, timedelta
from itertools import islice

from memsieve.domain.access import View
from memsieve.domain.console import Blocks, BlocksRequest, Period
from memsieve.domain.memory import FORGOTTEN_ID, Action, Check
from memsieve.domain.requests import PageRequest
from memsieve.domain.results import Activity, ActivityEntry, Blocked, Verdict
from memsieve.firewall.gate import QUOTED, READ, Gate, Reading
from memsieve.store.table import TIES
from memsieve.views.queries import Browsing

_STEP = 200
_A_VISIT = timedelta(hours=1)
_SHARED_ACTIONS = ("remember", "ingest", "import", "feedback")
_MOST_READS_COUNTED = 20_000
_SPANS = {
    Period.DAY: (24, timedelta(hours=1)),
    Period.MONTH: (30, timedelta(days=1)),
    Period.QUARTER: (90, timedelta(days=1)),
}


def activity(reading: Reading, request: PageRequest, *, is_live: bool = False) -> Activity:
    """Admins see everything. Others see their own actions, and writes to what they can see."""
    entries = _entries(reading, request)
    if is_live:
        # Each page that the caller opens is a read, this one too, and those would fill it.
        entries = (e for e in entries if (e[1].agent, e[1].action) != (reading.caller.name, READ))
    found = list(islice(entries, request.limit + 1))
    next_cursor = str(found[-2][0]) if len(found) > request.limit else None
    return Activity(activity=[each for _, each in found[: request.limit]], next_cursor=next_cursor)


def blocks(reading: Reading, request: BlocksRequest) -> Blocks:
    """In the reads that the caller's feed shows: everyone's for an admin, and else their own."""
    caller, view = reading.caller, reading.caller.reading(request.scope)
    spans, span = _SPANS[request.period]
    first = reading.now - (reading.now - datetime.fromtimestamp(0, UTC)) % span - (spans - 1) * span
    agent = None if caller.is_admin else caller.name
    limit = 0 if caller.anonymous else _MOST_READS_COUNTED
    reads = reading.table(Browsing).blocks(first, agent, limit)
    visible = {memory_id for _, blocked in reads for memory_id, _ in blocked}
    if not caller.is_admin or view.scopes is not None:
        visible = in_view(reading, visible, view, with_forgotten=True)
    counts = {check: [0] * spans for check in Check}
    for at, blocked in reads:
        place = min((at - first) // span, spans - 1)
        for memory_id, check in blocked:
            counts[check][place] += memory_id in visible
    return Blocks(
        starts=[first + number * span for number in range(spans)],
        counts=counts,
        truncated=len(reads) == _MOST_READS_COUNTED,
    )


def quoted(gate: Gate, ids: Collection[str]) -> dict[str, Verdict]:
    """For a page that quotes memories. It refreshes itself, so each is logged once a visit."""
    with gate.reading() as reading:
        verdicts = {verdict.memory_id: verdict for verdict in reading.verdicts(ids)}
        own = (a for _, a in reading.actions(_STEP, None) if _is_own_quotation(reading, a))
        known = {each for a in own if reading.now - a.at < _A_VISIT for each in a.memory_ids}
    gate.record(QUOTED, [verdicts[each] for each in verdicts if each not in known])
    return verdicts


def _is_own_quotation(reading: Reading, entry: Action) -> bool:
    return entry.id.startswith(READ) and (entry.agent, entry.note) == (reading.caller.name, QUOTED)


def _entries(reading: Reading, request: PageRequest) -> Iterator[tuple[int, ActivityEntry]]:
    caller, view = reading.caller, reading.caller.reading(request.scope)
    sees_all = caller.is_admin and view.scopes is None
    before = request.position
    while actions := _next_actions(reading, before):
        before = actions[-1][0]
        for cursor, action in actions:
            is_private = caller.may_see_deeds_of(action.agent)
            if not (is_private or action.name in _SHARED_ACTIONS):
                continue
            ids = {*action.memory_ids, *(memory_id for memory_id, _ in action.blocked)}
            # An entry that names no memory is of no scope.
            is_listed = is_private and request.scope is None and (not ids or not caller.project)
            if not sees_all:
                ids = in_view(reading, ids, view, with_forgotten=is_private)
            elif ids and view.holder is not None:
                ids -= reading.table(Browsing).others_private(ids, view)
            if ids or is_listed:
                yield cursor, _entry(action, ids)


def in_view(reading: Reading, ids: set[str], view: View, *, with_forgotten: bool) -> set[str]:
    """A forgotten memory keeps its scope, but it is no longer known who else could see it."""
    found = set(reading.table(Browsing).scopes_of(ids, view))
    if with_forgotten and (rest := ids - found):
        buried = reading.table(Browsing).buried_in([FORGOTTEN_ID + each for each in rest])
        found.update(m.removeprefix(FORGOTTEN_ID) for m, s in buried.items() if view.covers(s))
    return found


def _next_actions(reading: Reading, before: int | None) -> list[tuple[int, Action]]:
    """Other agents' reads fill most of the feed, and are skipped without being loaded."""
    if not reading.caller.is_admin:
        newest = reading.table(Browsing).last_action(reading.caller.name, _SHARED_ACTIONS, before)
        if newest is None:
            return []
        if before is None or newest < before // TIES:
            before = (newest + 1) * TIES
    return reading.actions(_STEP, before)


def _entry(action: Action, ids: set[str]) -> ActivityEntry:
    return ActivityEntry(
        id=action.id,
        at=action.at,
        agent=action.agent,
        action=action.name,
        memory_ids=[memory_id for memory_id in action.memory_ids if memory_id in ids],
        blocked=[Blocked(memory_id=i, check=check) for i, check in action.blocked if i in ids],
        note=action.note,
    )
