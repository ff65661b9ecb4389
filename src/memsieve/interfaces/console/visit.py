"""One request to the console: who is asking, what they sent, and how to answer."""

import hmac
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from http import HTTPStatus
from typing import Any
from urllib.parse import parse_qsl

import anyio.to_thread
from starlette.requests import Request
from starlette.responses import HTMLResponse, RedirectResponse, Response
from starlette.routing import Route

from memsieve.domain.access import Role
from memsieve.domain.errors import ForbiddenError, InvalidInputError, MemsieveError
from memsieve.interfaces.console import access
from memsieve.served import ServedSieve

_MOST_FIELDS = 60_000


class Visit:
    def __init__(self, request: Request, fields: list[tuple[str, str]]) -> None:
        self.request = request
        self.sieve: ServedSieve = request.state.sieve
        self.token: str | None = request.state.sign_in
        self.id: str = request.path_params.get("id", "")
        self.me = self.sieve.whoami()
        self.fields = {name: value.replace("\r\n", "\n") for name, value in fields}
        self._status: int = HTTPStatus.OK
        self._problem: str | None = None

    @property
    def is_admin(self) -> bool:
        return self.me.role is Role.ADMIN

    @property
    def may_write(self) -> bool:
        return self.me.role is not Role.READER

    def text(self, name: str) -> str:
        return self.fields.get(name, "").strip()

    def given(self, name: str) -> str | None:
        return self.text(name) or None

    def pick(self, *names: str) -> dict[str, Any]:
        """As keyword arguments, with None for a blank field."""
        return {name: self.given(name) for name in names}

    def listed(self, name: str, separator: str = "\n") -> list[str]:
        return [item for each in self.text(name).split(separator) if (item := each.strip())]

    def report(self, error: Exception) -> None:
        self._status, self._problem = self.request.app.state.describe(error)

    @contextmanager
    def reporting(self) -> Iterator[None]:
        """Shows an error on the page itself, so that its form keeps what was typed."""
        try:
            yield
        except MemsieveError as error:
            self.report(error)

    def render(self, template: str, **context: object) -> Response:
        page = self.request.app.state.templates.get_template(f"{template}.html").render(
            visit=self,
            csrf=self.token and access.csrf_proof(self.token),
            status=HTTPStatus(self._status),
            problem=self._problem,
            **context,
        )
        return HTMLResponse(page, self._status)

    def redirect(self, *path: str, **query: object) -> Response:
        return RedirectResponse(access.url(*path, **query), HTTPStatus.SEE_OTHER)

    @property
    def is_proven(self) -> bool:
        """A key in a header needs no proof: a browser never adds one by itself."""
        return self.token is None or hmac.compare_digest(
            self.text("csrf").encode(), access.csrf_proof(self.token).encode()
        )


Page = Callable[[Visit], Response]


def get(path: str, page: Page) -> Route:
    async def endpoint(request: Request) -> Response:
        visit = Visit(request, request.query_params.multi_items())
        return await anyio.to_thread.run_sync(page, visit)

    return Route(access.ROOT + path, endpoint, methods=["GET"])


def post(path: str, page: Page) -> Route:
    async def endpoint(request: Request) -> Response:
        visit = Visit(request, _form(await request.body()))
        if request.headers.get("sec-fetch-site") in ("cross-site", "same-site"):
            raise ForbiddenError("that form is from another site")
        # The sign-in page may have been open since before the sign-in, and its key is its proof.
        if not (visit.is_proven or request.url.path == access.SIGN_IN):
            if access.is_navigation(request):
                return visit.redirect(done="outdated")
            raise ForbiddenError("this page is from an earlier sign-in; reload it")
        return await anyio.to_thread.run_sync(page, visit)

    return Route(access.ROOT + path, endpoint, methods=["POST"])


def _form(body: bytes) -> list[tuple[str, str]]:
    try:
        return parse_qsl(body.decode(), errors="strict", max_num_fields=_MOST_FIELDS)
    except ValueError:
        raise InvalidInputError("the body is not a form in UTF-8") from None
