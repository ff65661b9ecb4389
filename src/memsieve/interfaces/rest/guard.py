"""What every request passes before any route: Host, Origin, key or sign-in, rate and size."""

import ipaddress
import math
import socket
import time
from collections import OrderedDict
from collections.abc import Hashable
from http import HTTPStatus
from urllib.parse import urlsplit

import anyio.to_thread
from starlette.datastructures import Headers, MutableHeaders
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect, Request
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from memsieve.domain.errors import AuthenticationError, ForbiddenError, MemsieveError
from memsieve.interfaces.console import access as console
from memsieve.interfaces.rest.problems import problem_for
from memsieve.served import ServedSieve

DOCS_ASSETS = "/docs/assets"
OPEN_PATHS = frozenset(
    {"/", "/health", "/docs", "/openapi.json", "/certificates/public-key", "/certificates/verify"}
)

_MOST_CALLERS = 10_000


class _NoKeyError(AuthenticationError):
    """As against a wrong one, which is refused in the console as it is anywhere."""


class Guard:
    """Puts the caller's Sieve in `request.state.sieve`. A new route is closed by default."""

    def __init__(self, app: ASGIApp, sieve: ServedSieve, host: str, public_demo: bool) -> None:
        settings = sieve.settings
        self._app = app
        self._sieve = sieve
        self._public_demo = public_demo
        self._is_loopback = _is_loopback(host)
        self._hosts = {"localhost", host, *(_host_name(each) for each in settings.allowed_hosts)}
        if not self._is_loopback:
            self._hosts.add(socket.gethostname().lower())
        self._origins = {origin.rstrip("/").lower() for origin in settings.allowed_origins}
        self._keyed = _RateLimit(settings.requests_per_minute)
        self._keyless = _RateLimit(settings.keyless_requests_per_minute)

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self._app(scope, receive, send)

        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                message.setdefault("headers", [])
                headers = MutableHeaders(scope=message)
                headers.setdefault("Cache-Control", "no-store")
                headers["X-Content-Type-Options"] = "nosniff"
            await send(message)

        request = Request(scope, receive)
        try:
            self._check_host_and_origin(request.headers)
            request.state.sieve = await self._identify(request)
            body = await self._read_body(request)
        except _NoKeyError as error:
            refusal = console.to_sign_in(request) or problem_for(error)
            return await refusal(scope, receive, send_with_headers)
        except (MemsieveError, HTTPException) as error:
            return await problem_for(error)(scope, receive, send_with_headers)
        except ClientDisconnect:
            return None
        pending: list[Message] = [{"type": "http.request", "body": body}]

        async def replay() -> Message:
            return pending.pop() if pending else await receive()

        return await self._app(scope, replay, send_with_headers)

    def _check_host_and_origin(self, headers: Headers) -> None:
        """A web page must not reach this server through its visitor's browser."""
        host = headers.get("host", "").lower()
        name = _host_name(host)
        # DNS rebinding needs a name, so a bare address is safe.
        is_own_address = _is_loopback(name) if self._is_loopback else _address(name) is not None
        if not (name in self._hosts or is_own_address or "*" in self._hosts):
            raise ForbiddenError("this Host is not allowed; add it to MEMSIEVE_ALLOWED_HOSTS")
        origin = headers.get("origin", "").lower()
        if origin and origin not in (f"http://{host}", f"https://{host}", *self._origins):
            raise ForbiddenError("this Origin is not allowed; add it to MEMSIEVE_ALLOWED_ORIGINS")

    async def _identify(self, request: Request) -> ServedSieve:
        address = request.client.host if request.client else ""
        request.state.sign_in = None
        if console.is_asset(request) or request.scope["path"].startswith(f"{DOCS_ASSETS}/"):
            return self._sieve.as_guest()
        try:
            sieve = await self._authenticate(request)
        except AuthenticationError:
            self._keyless.admit(address)
            raise
        if sieve is None:
            self._keyless.admit(address)
            if self._public_demo or request.scope["path"] in (*OPEN_PATHS, console.SIGN_IN):
                return self._sieve.as_guest()
            raise _NoKeyError(
                "send an API key as `Authorization: Bearer KEY`; `memsieve keys create` makes one"
            )
        identity = sieve.whoami()
        self._keyed.admit((identity.namespace, identity.name))
        return sieve

    async def _authenticate(self, request: Request) -> ServedSieve | None:
        """A sign-in that has ended counts as none, so that its owner can sign in again."""
        if (key := _presented_key(request.headers)) is not None:
            return await anyio.to_thread.run_sync(self._sieve.with_key, key)
        if not (token := console.presented_token(request)):
            return None
        try:
            sieve = await anyio.to_thread.run_sync(self._sieve.signed_in, token)
        except AuthenticationError:
            return None
        request.state.sign_in = token
        return sieve

    async def _read_body(self, request: Request) -> bytes:
        limit = self._sieve.settings.max_body_bytes
        too_large = HTTPException(
            HTTPStatus.REQUEST_ENTITY_TOO_LARGE, f"the body may hold at most {limit:,} bytes"
        )
        declared = request.headers.get("content-length", "")
        if declared.isdecimal() and int(declared) > limit:
            raise too_large
        body = bytearray()
        async for chunk in request.stream():
            body += chunk
            if len(body) > limit:
                raise too_large
        return bytes(body)


def _is_loopback(host: str) -> bool:
    address = _address(host)
    return host == "localhost" or (address is not None and address.is_loopback)


def _address(host: str) -> ipaddress.IPv4Address | ipaddress.IPv6Address | None:
    try:
        return ipaddress.ip_address(host)
    except ValueError:
        return None


def _host_name(host: str) -> str:
    try:
        return "?" if "@" in host else urlsplit(f"//{host}").hostname or "?"
    except ValueError:
        return "?"


def _presented_key(headers: Headers) -> str | None:
    scheme, _, credentials = headers.get("authorization", "").partition(" ")
    return credentials.strip() if scheme.lower() == "bearer" else headers.get("x-api-key")


class _RateLimit:
    """A token bucket for each caller, so a minute's requests may come at once.

    Used from the event loop only, so it needs no lock.
    """

    def __init__(self, per_minute: int) -> None:
        self._per_minute = per_minute
        self._buckets: OrderedDict[Hashable, tuple[float, float]] = OrderedDict()

    def admit(self, caller: Hashable) -> None:
        now, per_second = time.monotonic(), self._per_minute / 60
        tokens, then = self._buckets.pop(caller, (self._per_minute, now))
        tokens = min(self._per_minute, tokens + (now - then) * per_second)
        self._buckets[caller] = (tokens - 1 if tokens >= 1 else tokens, now)
        if len(self._buckets) > _MOST_CALLERS:
            self._buckets.popitem(last=False)
        if tokens < 1:
            raise HTTPException(
                HTTPStatus.TOO_MANY_REQUESTS,
                f"the limit is {self._per_minute:,} requests a minute",
                {"Retry-After": str(math.ceil((1 - tokens) / per_second))},
            )
