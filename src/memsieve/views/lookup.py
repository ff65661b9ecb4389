"""Finds memories by scope, subject or meaning, for a program that keeps items among them."""

from itertools import islice

from memsieve.domain.requests import LookupRequest
from memsieve.domain.results import MemoryPage
from memsieve.firewall.gate import Gate, Reading
from memsieve.views.queries import Browsing


def scopes(reading: Reading, under: str | None) -> list[str]:
    return reading.table(Browsing).scopes(reading.caller.view, under or "")


def find(gate: Gate, request: LookupRequest) -> MemoryPage:
    recall = None if request.query is None else gate.recall(request.query)
    limit, position = request.limit, request.position
    with gate.reading() as reading:
        if request.under is None:
            view = gate.caller.reading(request.scope)
        else:
            view = gate.caller.view.only(*scopes(reading, request.under))
        if not (view.scopes or view.scopes is None):
            found = []
        elif recall:
            ranked = enumerate((hit.verdict for hit in reading.hits(recall, view, limit)), 1)
            found = list(islice(ranked, position, (position or 0) + limit + 1))
        else:
            ids = reading.newest(view, limit + 1, position, subjects=request.subjects)
            found = [(memory.arrival, verdict) for memory, verdict in reading.judged(ids)]
    next_cursor = str(found[limit - 1][0]) if len(found) > limit else None
    return MemoryPage(memories=[verdict for _, verdict in found[:limit]], next_cursor=next_cursor)
