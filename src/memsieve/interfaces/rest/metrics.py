"""Measures and logs each request by its route's pattern, as a URL can hold a query or a name."""

import logging
import secrets
import time
from http import HTTPMethod, HTTPStatus

from fastapi import APIRouter, Request, Response
from prometheus_client import (
    CONTENT_TYPE_PLAIN_0_0_4,
    CollectorRegistry,
    Counter,
    Gauge,
    Histogram,
    ProcessCollector,
    generate_latest,
)
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from memsieve.domain.access import DEFAULT_NAMESPACE
from memsieve.domain.errors import ForbiddenError
from memsieve.interfaces.logs import REQUESTS
from memsieve.interfaces.rest.routes import Caller

log = logging.getLogger(REQUESTS)
routes = APIRouter()

_BUCKETS = (0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 10, 60)
_UNROUTED = "none"


class Metrics:
    """Of one server. They tell nothing of any memory, agent or namespace."""

    def __init__(self) -> None:
        self.registry = registry = CollectorRegistry()
        ProcessCollector(registry=registry)
        self.requests = Counter(
            "memsieve_requests", "Requests answered.", ["method", "route", "status"],
            registry=registry,
        )  # fmt: skip
        self.seconds = Histogram(
            "memsieve_request_seconds", "Time to answer.", ["route"],
            buckets=_BUCKETS, registry=registry,
        )  # fmt: skip
        self.active = Gauge("memsieve_requests_active", "Requests under way.", registry=registry)
        self.degraded = Gauge("memsieve_degraded", "1 if `/health` says so.", registry=registry)


class Measuring:
    def __init__(self, app: ASGIApp, metrics: Metrics) -> None:
        self._app = app
        self._metrics = metrics

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self._app(scope, receive, send)
        started, request_id = time.perf_counter(), secrets.token_hex(8)
        status: int = HTTPStatus.INTERNAL_SERVER_ERROR.value

        async def send_with_id(message: Message) -> None:
            nonlocal status
            if message["type"] == "http.response.start":
                status = int(message["status"])
                header = (b"x-request-id", request_id.encode())
                message["headers"] = [*message.get("headers", ()), header]
            await send(message)

        try:
            with self._metrics.active.track_inprogress():
                return await self._app(scope, receive, send_with_id)
        finally:
            seconds = time.perf_counter() - started
            method = scope["method"] if scope["method"] in HTTPMethod.__members__ else "other"
            route = getattr(scope.get("route"), "path", _UNROUTED)
            self._metrics.requests.labels(method, route, status).inc()
            self._metrics.seconds.labels(route).observe(seconds)
            fields = {"id": request_id, "method": method, "route": route, "status": status}
            log.info("request", extra={"fields": fields | {"ms": round(seconds * 1000, 1)}})


@routes.get("/metrics", response_class=Response, tags=["server"])
def metrics(sieve: Caller, request: Request) -> Response:
    """This server's Prometheus metrics, for any key of the `default` namespace.

    Each server counts its own requests, and keeps its own rate limits.
    """
    if sieve.whoami().namespace != DEFAULT_NAMESPACE:
        raise ForbiddenError("metrics cover every tenant, so they need a key of `default`")
    own: Metrics = request.app.state.metrics
    own.degraded.set(sieve.as_guest().health().status != "ok")
    return Response(generate_latest(own.registry), media_type=CONTENT_TYPE_PLAIN_0_0_4)
