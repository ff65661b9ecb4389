"""The console's paths, its sign-in cookie, and the proof that a form is its own."""

import hmac
import re
from http import HTTPStatus
from urllib.parse import quote, urlencode

from starlette.requests import Request
from starlette.responses import RedirectResponse, Response

from memsieve.domain.access import SIGN_IN_LIFE

ROOT = "/console"
SIGN_IN = f"{ROOT}/sign-in"
ASSETS = f"{ROOT}/static"

_COOKIE = "memsieve_console"
_OWN_URL = re.compile(rf"{ROOT}(?:[/?][!-~]*)?")


def url(*path: str, **query: object) -> str:
    given = urlencode({name: value for name, value in query.items() if value not in (None, "")})
    return "/".join([ROOT, *(quote(part, safe="") for part in path)]) + ("?" + given) * bool(given)


def is_console(request: Request) -> bool:
    return f"{request.scope['path']}/".startswith(f"{ROOT}/")


def is_asset(request: Request) -> bool:
    return str(request.scope["path"]).startswith(f"{ASSETS}/")


def is_navigation(request: Request) -> bool:
    """Whether a browser will show the answer in place of its page."""
    is_shown = request.method == "GET" or "text/html" in request.headers.get("accept", "")
    return is_shown and "x-requested-with" not in request.headers


def presented_token(request: Request) -> str | None:
    """The cookie opens the console alone, never the API, which has no CSRF check."""
    return request.cookies.get(_COOKIE) if is_console(request) else None


def csrf_proof(token: str) -> str:
    """Derived from the cookie, which no other page can read, so any server can check it."""
    return hmac.digest(token.encode(), b"csrf", "sha256").hex()


def link(origin: str, token: str) -> str:
    return f"{origin}{SIGN_IN}?{urlencode({'token': token})}"


def to_sign_in(request: Request) -> Response | None:
    """For someone who opens a page, or sends a form, without being signed in."""
    if not (is_console(request) and is_navigation(request)):
        return None
    path, query = request.url.path, request.url.query
    here = f"{path}?{query}" if query else path
    onward = "" if here == ROOT or request.method != "GET" else f"?{urlencode({'next': here})}"
    return RedirectResponse(SIGN_IN + onward, HTTPStatus.SEE_OTHER)


def signed_in(request: Request, token: str, onward: str | None) -> Response:
    target = onward if onward and _OWN_URL.fullmatch(onward) else ROOT
    response = RedirectResponse(target, HTTPStatus.SEE_OTHER)
    # Behind a proxy that ends TLS, only the browser's Origin may tell of it: X-Forwarded-Proto is
    # believed only from loopback and the addresses in FORWARDED_ALLOW_IPS.
    origin = request.headers.get("origin", "")
    response.set_cookie(
        _COOKIE,
        token,
        max_age=int(SIGN_IN_LIFE.total_seconds()),
        path=ROOT,
        secure=request.url.scheme == "https" or origin.startswith("https:"),
        httponly=True,
        samesite="lax",
    )
    return response


def signed_out() -> Response:
    response = RedirectResponse(SIGN_IN, HTTPStatus.SEE_OTHER)
    response.delete_cookie(_COOKIE, path=ROOT, httponly=True)
    return response
