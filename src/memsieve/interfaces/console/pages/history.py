"""How the store came to be as it is: the live feed, the graph, and sessions with their replay."""

from http import HTTPStatus

from starlette.responses import Response

from memsieve.domain.console import BlocksRequest, FindRequest, NeighbourhoodRequest, ReplayRequest
from memsieve.domain.requests import PageRequest
from memsieve.interfaces.console.visit import Visit, get, post

_ENTRIES = 25
_MEMORIES_AN_ENTRY = 2

_MEMORIES_DRAWN = 40

_SESSIONS, _HITS = 50, 20
_EVENTS_BEFORE = 2


def activity(visit: Visit) -> Response:
    sieve = visit.sieve
    if "seen" in visit.fields:
        latest = sieve.live_feed(PageRequest.of(scope=visit.given("scope"), limit=1))
        newest = [entry.id for entry in latest.activity]
        if visit.text("seen") == "".join(newest):
            return Response(status_code=HTTPStatus.NO_CONTENT)
    request = BlocksRequest.of(**visit.pick("scope", "period"))
    feed = sieve.live_feed(PageRequest.of(**visit.pick("scope", "cursor"), limit=_ENTRIES))
    shown = [i for entry in feed.activity for i in entry.memory_ids[:_MEMORIES_AN_ENTRY]]
    return visit.render(
        "activity",
        feed=feed,
        verdicts=sieve.verdicts(shown),
        excerpts=sieve.excerpts_among({i for entry in feed.activity for i in entry.memory_ids}),
        most_shown=_MEMORIES_AN_ENTRY,
        blocks=sieve.blocks(request),
        period=request.period,
        scopes=sieve.scopes(),
    )


def graph(visit: Visit) -> Response:
    request = NeighbourhoodRequest.of(
        **visit.pick("scope", "cursor"),
        memory_id=visit.given("memory"),
        session_id=visit.given("session"),
        limit=_MEMORIES_DRAWN,
    )
    return visit.render(
        "graph", graph=visit.sieve.neighbourhood(request), scopes=visit.sieve.scopes()
    )


def sessions(visit: Visit) -> Response:
    query, found = visit.given("q"), None
    with visit.reporting():
        limit = _HITS if query else _SESSIONS
        request = FindRequest.of(query=query, **visit.pick("scope", "cursor"), limit=limit)
        found = visit.sieve.conversations(request)
    return visit.render("sessions", found=found, scopes=visit.sieve.scopes())


def replay(visit: Visit) -> Response:
    request = ReplayRequest.of(session_id=visit.text("id"), **visit.pick("scope", "start"))
    turn = None
    if memory_id := visit.given("memory"):
        turn = visit.sieve.turn_of(request, memory_id)
        request = request.model_copy(update={"start": max(0, turn - _EVENTS_BEFORE)})
    return visit.render("replay", replay=visit.sieve.replay(request), turn=turn)


def preview_deletion(visit: Visit) -> Response:
    preview = visit.sieve.delete_session(visit.text("id"), **visit.pick("scope"), dry_run=True)
    return visit.render("delete_session", preview=preview)


def delete(visit: Visit) -> Response:
    with visit.reporting():
        done = visit.sieve.delete_session(visit.text("id"), **visit.pick("scope", "plan"))
        return visit.redirect("sessions", done="deleted_but_held" if done.warnings else "deleted")
    return preview_deletion(visit)


routes = [
    get("/graph", graph),
    get("/sessions", sessions),
    # A session's id is its writer's own, and may be anything that a path cannot hold, such as `..`.
    get("/sessions/replay", replay),
    get("/sessions/delete", preview_deletion),
    post("/sessions/delete", delete),
    get("/activity", activity),
]
