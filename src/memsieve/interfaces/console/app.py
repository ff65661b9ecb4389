"""Builds the console. The server's guard has identified the caller before a request gets here.

It loads nothing from elsewhere, and needs JavaScript and a browser from 2024 or later. Only
Chromium is tested.
"""

from collections.abc import Callable
from http import HTTPStatus
from pathlib import Path

from starlette.applications import Starlette
from starlette.datastructures import MutableHeaders
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Mount, Route
from starlette.staticfiles import StaticFiles
from starlette.types import Message, Receive, Scope, Send

from memsieve.domain.errors import MemsieveError, NotFoundError
from memsieve.interfaces.console import access
from memsieve.interfaces.console.pages import (
    connect,
    firewall,
    history,
    impact,
    memories,
    overview,
    privacy,
    review,
    sign_in,
)
from memsieve.interfaces.console.templating import environment
from memsieve.interfaces.console.visit import Visit

_PAGES = (overview, firewall, memories, review, history, privacy, impact, connect, sign_in)
_HEADERS = {
    "Content-Security-Policy": (
        "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; "
        "connect-src 'self'; form-action 'self'; base-uri 'none'; frame-ancestors 'none'"
    ),
    # Under `no-referrer`, browsers post forms with `Origin: null`, which the guard refuses.
    "Referrer-Policy": "same-origin",
    "X-Frame-Options": "DENY",
}
# Some systems map .js to text/plain, and a browser runs no module of that type.
_SCRIPT_TYPE = "text/javascript; charset=utf-8"


class Console:
    def __init__(self, describe: Callable[[Exception], tuple[int, str]]) -> None:
        """`describe` gives an error's status and message."""
        assets = Mount(access.ASSETS, StaticFiles(directory=Path(__file__).parent / "static"))
        self.pages = [route for page in _PAGES for route in page.routes]
        self._app = Starlette(
            routes=[*self.pages, assets],
            exception_handlers=dict.fromkeys((MemsieveError, HTTPException, Exception), _error),
        )
        self._app.state.describe = describe
        self._app.state.templates = environment()

    @property
    def routes(self) -> list[Route]:
        """For the server to add to its own."""
        paths = (access.ROOT, access.ROOT + "/{page:path}")
        return [Route(path, self, include_in_schema=False) for path in paths]

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                headers = MutableHeaders(scope=message)
                headers.update({k: v for k, v in _HEADERS.items() if k not in headers})
                if "etag" in headers:
                    headers["Cache-Control"] = "no-cache"
                    if scope["path"].endswith(".js"):
                        headers["Content-Type"] = _SCRIPT_TYPE
            await send(message)

        await self._app(dict(scope), receive, send_with_headers)


def _error(request: Request, error: Exception) -> Response:
    visit = Visit(request, [])
    is_unrouted = isinstance(error, HTTPException) and error.status_code == HTTPStatus.NOT_FOUND
    visit.report(NotFoundError("the console has no such page") if is_unrouted else error)
    return visit.render("error")
