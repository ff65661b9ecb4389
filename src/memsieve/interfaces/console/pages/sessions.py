"""The list of sessions, and the replay of one."""

from starlette.responses import Response

from memsieve.domain.console import ReplayRequest
from memsieve.interfaces.console.visit import Visit, get

_PAGE = 50


def listing(visit: Visit) -> Response:
    found = visit.sieve.sessions(
        scope=visit.given("scope"), limit=_PAGE, cursor=visit.given("cursor")
    )
    return visit.render("sessions", found=found, scopes=visit.sieve.scopes())


def replay(visit: Visit) -> Response:
    request = ReplayRequest.of(
        session_id=visit.text("id"), scope=visit.given("scope"), start=visit.given("start")
    )
    return visit.render("replay", replay=visit.sieve.replay(request))


# A session's id is its writer's own, and may be anything that a path cannot hold, such as `..`.
routes = [get("/sessions", listing), get("/sessions/replay", replay)]
