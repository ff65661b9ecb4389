"""Keys and their grants, and a snippet for each client."""

from starlette.responses import Response

from memsieve.domain.results import NewKey
from memsieve.interfaces.console.snippets import snippets
from memsieve.interfaces.console.visit import Visit, get, post


def page(visit: Visit, new_key: NewKey | None = None) -> Response:
    sieve, here = visit.sieve, visit.request.url
    is_operator = sieve.caller.is_operator
    return visit.render(
        "connect",
        keys=sieve.keys_here() if visit.is_admin else [],
        is_operator=is_operator,
        namespaces=sieve.namespaces() if is_operator else [],
        new_key=new_key,
        snippets=snippets(f"{here.scheme}://{here.netloc}"),
    )


def create_key(visit: Visit) -> Response:
    scopes = visit.listed("scopes", ",")
    return page(
        visit, visit.sieve.create_key(visit.text("name"), visit.text("role"), scopes=scopes)
    )


def revoke_key(visit: Visit) -> Response:
    visit.sieve.revoke_key(visit.text("name"), namespace=visit.me.namespace)
    return visit.redirect("connect", done="revoked")


routes = [
    get("/connect", page),
    post("/connect/keys", create_key),
    post("/connect/revoke", revoke_key),
]
