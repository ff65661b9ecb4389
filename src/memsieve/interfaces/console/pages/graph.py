"""A neighbourhood of the store, for the browser to lay out."""

from starlette.responses import Response

from memsieve.domain.console import NeighbourhoodRequest
from memsieve.interfaces.console.visit import Visit, get

_MEMORIES = 40


def page(visit: Visit) -> Response:
    request = NeighbourhoodRequest.of(
        scope=visit.given("scope"),
        memory_id=visit.given("memory"),
        session_id=visit.given("session"),
        cursor=visit.given("cursor"),
        limit=_MEMORIES,
    )
    graph = visit.sieve.neighbourhood(request)
    return visit.render("graph", graph=graph, scopes=visit.sieve.scopes())


routes = [get("/graph", page)]
