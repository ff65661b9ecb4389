"""The live feed, and blocks by check over time."""

from http import HTTPStatus

from starlette.responses import Response

from memsieve.domain.console import BlocksRequest
from memsieve.domain.requests import PageRequest
from memsieve.interfaces.console.visit import Visit, get

_PAGE = 25
_MEMORIES_AN_ENTRY = 2


def page(visit: Visit) -> Response:
    sieve, scope = visit.sieve, visit.given("scope")
    if "seen" in visit.fields:
        latest = sieve.live_feed(PageRequest.of(scope=scope, limit=1))
        newest = [entry.id for entry in latest.activity]
        if visit.text("seen") == "".join(newest):
            return Response(status_code=HTTPStatus.NO_CONTENT)
    request = BlocksRequest.of(scope=scope, period=visit.given("period"))
    feed = sieve.live_feed(PageRequest.of(scope=scope, limit=_PAGE, cursor=visit.given("cursor")))
    shown = [i for entry in feed.activity for i in entry.memory_ids[:_MEMORIES_AN_ENTRY]]
    return visit.render(
        "activity",
        feed=feed,
        verdicts=sieve.verdicts(shown),
        most_shown=_MEMORIES_AN_ENTRY,
        blocks=sieve.blocks(request),
        period=request.period,
        scopes=sieve.scopes(),
    )


routes = [get("/activity", page)]
