"""The decisions that need a person."""

from starlette.responses import Response

from memsieve.domain.requests import Ruling
from memsieve.interfaces.console.differences import mark
from memsieve.interfaces.console.visit import Visit, get, post

_PAGE = 20
_UNDOABLE = (Ruling.KEEP, Ruling.KEEP_BOTH, Ruling.RELEASE)


def page(visit: Visit) -> Response:
    review = visit.sieve.review(scope=visit.given("scope"), limit=_PAGE)
    ruled = visit.text("memory") if visit.text("ruled") in _UNDOABLE else ""
    return visit.render(
        "review",
        review=review,
        marked=[mark(*(v.text for v in dispute.memories)) for dispute in review.disputes],
        ruled=visit.sieve.verdicts([ruled]).get(ruled) if ruled.isprintable() else None,
        scopes=visit.sieve.scopes(),
    )


def rule(visit: Visit) -> Response:
    memory, other, ruling = visit.text("memory"), visit.given("other"), visit.text("ruling")
    visit.sieve.settle(memory, ruling, other_id=other)
    place = visit.pick("scope", "at")
    if ruling == Ruling.UNDO:
        return visit.redirect("review", done=ruling, **place)
    return visit.redirect("review", ruled=ruling, memory=memory, other=other, **place)


routes = [get("/review", page), post("/review", rule)]
