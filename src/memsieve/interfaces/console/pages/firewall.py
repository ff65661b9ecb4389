"""Raw recall beside the trusted pack."""

import re

from starlette.responses import Response

from memsieve.domain.access import DEMO_NAMESPACE
from memsieve.domain.console import CompareRequest
from memsieve.interfaces.console.visit import Visit, get

_DAY = re.compile(r"\d{4}-\d\d-\d\d")
_SUGGESTIONS = 4


def page(visit: Visit) -> Response:
    sieve = visit.sieve
    scopes = sieve.scopes()
    task, scope = visit.text("task"), visit.given("scope")
    if not task and visit.me.namespace == DEMO_NAMESPACE:
        sample = sieve.sample_task()
        task, scope = sample if sample[1] in scopes else (task, scope)
    as_of = visit.text("as_of")
    comparison = None
    if task:
        with visit.reporting():
            request = CompareRequest.of(
                query=task,
                scope=scope,
                agent=visit.given("agent"),
                # Someone who picks a day means what was known by its end.
                as_of=f"{as_of}T23:59:59.999999" if _DAY.fullmatch(as_of) else as_of,
            )
            comparison = sieve.compare(request)
    recent = [] if task else sieve.sessions(scope=scope, limit=_SUGGESTIONS).sessions
    return visit.render(
        "firewall",
        task=task,
        scope=scope,
        comparison=comparison,
        scopes=scopes,
        agents=sieve.agents() if visit.is_admin else [],
        suggestions=list(dict.fromkeys(s.task[:200] for s in recent if s.task.strip())),
    )


routes = [get("", page)]
