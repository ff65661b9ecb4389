"""Lists, searches and filters memories, blocked ones included, a page at a time."""

from collections.abc import Iterator
from itertools import islice

from memsieve.domain.access import View
from memsieve.domain.console import FindRequest, Found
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
    recall, words = gate.recall(request.query), request.query.split()
    ids = words if all(word.startswith("mem_") for word in words) else [request.query.strip()]
    with gate.reading() as reading:
        if named := [v for v in reading.verdicts(ids[:MOST_EXAMINED]) if view.covers(v.scope)]:
            return Found(memories=named, next_cursor=None, gave_up=False)
        ranked = enumerate((hit.verdict for hit in reading.hits(recall, view, request.limit)), 1)
        return _page(islice(ranked, request.position, None), request)


def _newest(reading: Reading, view: View, request: FindRequest) -> Iterator[tuple[int, Verdict]]:
    step = request.limit + 1
    most = step if request.verdict is None else MOST_EXAMINED + 1
    ids = reading.table(Browsing).candidates(
        view, request.verdict, request.kind, most, request.position
    )
    for start in range(0, len(ids), step):
        yield from (
            (m.arrival, verdict) for m, verdict in reading.judged(ids[start : start + step])
        )


def _page(listing: Iterator[tuple[int, Verdict]], request: FindRequest) -> Found:
    """`listing` gives each verdict with the cursor that leads past it."""
    found: list[Verdict] = []
    cursor = 0
    for examined, (position, verdict) in enumerate(listing):
        has_status = request.verdict is None or request.verdict.fits(verdict)
        fits = has_status and request.kind in (None, verdict.kind)
        is_full = len(found) == request.limit
        if examined == MOST_EXAMINED or (fits and is_full):
            return Found(memories=found, next_cursor=str(cursor), gave_up=not is_full)
        if fits:
            found.append(verdict)
        cursor = position
    return Found(memories=found, next_cursor=None, gave_up=False)


def page(reading: Reading, request: PageRequest) -> MemoryPage:
    view = reading.caller.reading(request.scope)
    most, before = request.limit + 1, request.position
    if person := reading.caller.person:
        ids = reading.of_person(person, view, most, before)
    else:
        ids = reading.table(Browsing).candidates(view, None, None, most, before)
    shown = reading.judged(ids[: request.limit])
    next_cursor = str(shown[-1][0].arrival) if len(ids) > request.limit else None
    return MemoryPage(memories=[verdict for _, verdict in shown], next_cursor=next_cursor)
