"""Lists, searches and filters memories, blocked ones included, a page at a time."""

from collections.abc import Iterator
from itertools import islice

from memsieve.domain.access import View
from memsieve.domain.console import FindRequest, Found, Status
from memsieve.domain.requests import PageRequest
from memsieve.domain.results import MemoryPage, Verdict
from memsieve.firewall.gate import Gate, Reading
from memsieve.views.queries import Browsing

MOST_EXAMINED = 1_000
"""For one page, so that a filter which little fits still answers at once."""


def find(gate: Gate, request: FindRequest) -> Found:
    """The best matches if there is a query, and otherwise the newest."""
    view = gate.caller.reading(request.scope)
    if request.query is None:
        with gate.reading() as reading:
            return _page(_newest(reading, view, request), request)
    recall = gate.recall(request.query)
    with gate.reading() as reading:
        if named := [v for v in reading.verdicts([request.query.strip()]) if view.covers(v.scope)]:
            return Found(memories=named, next_cursor=None, gave_up=False)
        ranked = enumerate((hit.verdict for hit in reading.hits(recall, view, request.limit)), 1)
        return _page(islice(ranked, request.position, None), request)


def _newest(reading: Reading, view: View, request: FindRequest) -> Iterator[tuple[int, Verdict]]:
    ids = reading.table(Browsing).candidates(
        view,
        request.verdict,
        request.kind,
        request.limit + 1 if request.verdict is None else MOST_EXAMINED + 1,
        request.position,
    )
    step = request.limit + 1
    for start in range(0, len(ids), step):
        memories = reading.memories(ids[start : start + step])
        yield from zip(
            (m.arrival for m in memories), reading.verdicts([m.id for m in memories]), strict=True
        )


def _page(listing: Iterator[tuple[int, Verdict]], request: FindRequest) -> Found:
    """`listing` gives each verdict with the cursor that leads past it."""
    found: list[Verdict] = []
    cursor = 0
    for examined, (position, verdict) in enumerate(listing):
        fits = _fits(verdict, request.verdict) and request.kind in (None, verdict.kind)
        is_full = len(found) == request.limit
        if examined == MOST_EXAMINED or (fits and is_full):
            return Found(memories=found, next_cursor=str(cursor), gave_up=not is_full)
        if fits:
            found.append(verdict)
        cursor = position
    return Found(memories=found, next_cursor=None, gave_up=False)


def _fits(verdict: Verdict, status: Status | None) -> bool:
    return status is None or status.fits(verdict)


def page(reading: Reading, request: PageRequest) -> MemoryPage:
    view = reading.caller.reading(request.scope)
    ids = reading.newest(view, request.limit + 1, request.position)
    memories = reading.memories(ids[: request.limit])
    next_cursor = str(memories[-1].arrival) if len(ids) > request.limit else None
    return MemoryPage(memories=reading.verdicts([m.id for m in memories]), next_cursor=next_cursor)
