"""Raw recall beside what an agent is told, through a pack or through its hook."""

import re

from starlette.responses import Response

from memsieve.domain.access import DEMO_NAMESPACE
from memsieve.domain.console import CompareRequest
from memsieve.interfaces.console.visit import Visit, get
from memsieve.views.comparison import hooked_clients

_DAY = re.compile(r"\d{4}-\d\d-\d\d")
_SUGGESTIONS = 4
_PACK = "pack"


def page(visit: Visit) -> Response:
    sieve = visit.sieve
    scopes = sieve.scopes()
    task, scope = visit.text("task"), visit.given("scope")
    agent, as_of = visit.given("agent"), visit.text("as_of")
    via = visit.given("via") or (agent if agent in hooked_clients() and not as_of else _PACK)
    hook = None if via == _PACK else via
    if not (task or hook) and visit.me.namespace == DEMO_NAMESPACE:
        sample = sieve.sample_task()
        task, scope = sample if sample[1] in scopes else (task, scope)
    comparison = None
    with visit.reporting():
        if task:
            # Someone who picks a day means what was known by its end.
            moment = f"{as_of}T23:59:59.999999" if _DAY.fullmatch(as_of) else as_of
            request = CompareRequest.of(query=task, scope=scope, agent=agent, as_of=moment)
            comparison = sieve.compare(request, hook)
        elif hook:
            comparison = sieve.opening(agent, scope, hook)
    recent = [] if task or hook else sieve.sessions(scope=scope, limit=_SUGGESTIONS).sessions
    return visit.render(
        "firewall",
        section="firewall",
        task=task,
        scope=scope,
        hook=hook,
        hooks=hooked_clients(),
        comparison=comparison,
        scopes=scopes,
        agents=sieve.agents() if visit.is_admin else [],
        suggestions=list(dict.fromkeys(s.task[:200] for s in recent if s.task.strip())),
    )


routes = [get("/firewall", page)]
