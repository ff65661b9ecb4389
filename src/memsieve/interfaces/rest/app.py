"""Builds and runs the HTTP server."""

import os
import socket
import threading
import warnings
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from importlib.metadata import version

import anyio.to_thread
import uvicorn
from fastapi import FastAPI
from fastapi.responses import RedirectResponse
from fastapi_offline import FastAPIOffline
from pydantic.warnings import UnsupportedFieldAttributeWarning
from starlette.routing import Route

from memsieve.domain.errors import InvalidInputError
from memsieve.interfaces.console.access import ROOT as CONSOLE
from memsieve.interfaces.console.app import Console
from memsieve.interfaces.rest import hook_routes, metrics
from memsieve.interfaces.rest.guard import DOCS_ASSETS, Guard
from memsieve.interfaces.rest.mcp_endpoint import McpEndpoint
from memsieve.interfaces.rest.problems import MEDIA_TYPE, Problem, answer_with_problems, describe
from memsieve.interfaces.rest.routes import open_routes, routes
from memsieve.served import ServedSieve

_SHUTDOWN_SECONDS = 10
_THREADS = 256


def create_app(
    sieve: ServedSieve, host: str = "127.0.0.1", *, public_demo: bool = False
) -> FastAPI:
    # FastAPI silences this as it builds a route, but our requests are built later, on first use.
    warnings.filterwarnings("ignore", category=UnsupportedFieldAttributeWarning)
    mcp = McpEndpoint(sieve.settings.max_body_bytes)

    @asynccontextmanager
    async def lifespan(_: FastAPI) -> AsyncIterator[None]:
        # Writers that wait for another process each hold a thread, and must not starve readers.
        anyio.to_thread.current_default_thread_limiter().total_tokens = _THREADS
        warming = threading.Thread(target=sieve.warm_up, daemon=True)
        warming.start()
        async with mcp.sessions.run():
            yield
        # Python aborts if it exits while a thread is inside the models' runtime. The limit is for
        # a download, which can be left.
        await anyio.to_thread.run_sync(warming.join, _SHUTDOWN_SECONDS)

    problem = {
        "description": "A problem",
        "content": {MEDIA_TYPE: {"schema": Problem.model_json_schema()}},
    }
    # It serves Swagger UI itself: a CDN's script would see each key that is typed into the page.
    app = FastAPIOffline(
        static_url=DOCS_ASSETS,
        title="Memsieve",
        summary="A firewall for AI agents' memory.",
        version=version("memsieve"),
        lifespan=lifespan,
        redoc_url=None,
        swagger_ui_parameters={"validatorUrl": None},
        responses={"4XX": problem},
        telemetry={"tracing": False, "metrics": False, "logs": False, "auto_configure": False},
    )
    for router in (open_routes, routes, hook_routes.routes, metrics.routes):
        app.include_router(router)
    app.router.routes += [Route("/mcp", mcp), Route("/", RedirectResponse(CONSOLE))]
    app.router.routes += Console(describe).routes
    app.add_middleware(Guard, sieve=sieve, host=host, public_demo=public_demo)
    app.state.metrics = metrics.Metrics()
    app.add_middleware(metrics.Measuring, metrics=app.state.metrics)
    answer_with_problems(app)
    return app


def listen(host: str, port: int) -> socket.socket:
    """Bound before the server starts, so that a taken port is a plain error and 0 picks one."""
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    # asyncio sets TCP_NODELAY only if the protocol is named; without it each reply waits 40 ms.
    listener = socket.socket(family, socket.SOCK_STREAM, socket.IPPROTO_TCP)
    try:
        if os.name == "posix":
            listener.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
        listener.bind((host, port))
        listener.listen()
    except (OSError, UnicodeError, TypeError) as error:
        listener.close()
        cause = getattr(error, "strerror", "that is not a host name")
        raise InvalidInputError(f"cannot listen on {host}:{port}: {cause}") from None
    return listener


def build_server(app: FastAPI) -> uvicorn.Server:
    # No access log: a URL can hold a query's text.
    return uvicorn.Server(
        uvicorn.Config(
            app,
            log_config=None,
            access_log=False,
            server_header=False,
            ws="none",
            timeout_graceful_shutdown=_SHUTDOWN_SECONDS,
        )
    )
