"""Searches and filters memories, blocked ones included, a page at a time."""

from collections.abc import Iterator
from itertools import islice

from memsieve.domain.access import View
from memsieve.domain.console import FindRequest, Found, Status
from memsieve.domain.results import Verdict
from memsieve.firewall.gate import Firewall, Gate
from memsieve.firewall.read.recall import Recall
from memsieve.firewall.write.backlog import catch_up

MOST_EXAMINED = 1_000
"""For one page, so that a filter which little fits still answers at once."""


def find(firewall: Firewall, request: FindRequest) -> Found:
    """The best matches if there is a query, and otherwise the newest."""
    view = firewall.caller.reading(request.scope)
    if request.query is None:
        with firewall.reading() as gate:
            return _page(_newest(gate, view, request), request)
    catch_up(firewall)
    recall = Recall(request.query, firewall.models)
    with firewall.reading() as gate:
        if named := [m for m in gate.visible([request.query.strip()]) if view.covers(m.scope)]:
            return Found(memories=gate.verdicts(named), next_cursor=None, gave_up=False)
        ranked = enumerate((hit.verdict for hit in recall.hits(gate, view, request.limit)), 1)
        return _page(islice(ranked, request.position, None), request)


def _newest(gate: Gate, view: View, request: FindRequest) -> Iterator[tuple[int, Verdict]]:
    ids = gate.tables.browsing.candidates(
        view,
        request.verdict,
        request.kind,
        request.limit + 1 if request.verdict is None else MOST_EXAMINED + 1,
        request.position,
    )
    step = request.limit + 1
    for start in range(0, len(ids), step):
        memories = gate.visible(ids[start : start + step])
        yield from zip((m.arrival for m in memories), gate.verdicts(memories), strict=True)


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
