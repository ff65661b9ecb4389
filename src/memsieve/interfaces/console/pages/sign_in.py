"""Signing in with a one-time link or a key, and out again."""

from starlette.responses import Response

from memsieve.interfaces.console import access
from memsieve.interfaces.console.visit import Visit, get, post


def page(visit: Visit) -> Response:
    # A HEAD comes from something that previews links, and must not use this one up.
    if (link := visit.given("token")) and visit.request.method == "GET":
        with visit.reporting():
            return _replace_sign_in(visit, visit.sieve.sign_in_with_link(link))
        if visit.token:
            return visit.redirect()
    return visit.render("sign_in")


def with_key(visit: Visit) -> Response:
    with visit.reporting():
        return _replace_sign_in(visit, visit.sieve.sign_in_with_key(visit.text("key")))
    return visit.render("sign_in")


def switch_namespace(visit: Visit) -> Response:
    link = visit.sieve.make_link(visit.text("namespace"))
    return _replace_sign_in(visit, visit.sieve.sign_in_with_link(link))


def sign_out(visit: Visit) -> Response:
    if visit.token:
        visit.sieve.sign_out(visit.token)
    return access.signed_out()


def _replace_sign_in(visit: Visit, token: str) -> Response:
    if visit.token:
        visit.sieve.sign_out(visit.token)
    return access.signed_in(visit.request, token, visit.given("next"))


routes = [
    get("/sign-in", page),
    post("/sign-in", with_key),
    post("/namespace", switch_namespace),
    post("/sign-out", sign_out),
]
