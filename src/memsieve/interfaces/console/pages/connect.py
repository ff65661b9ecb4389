"""Keys and their grants, and a snippet for each client."""

import json
import shlex
from dataclasses import dataclass

from starlette.responses import Response

from memsieve.clients import toml
from memsieve.clients.catalog import CLIENTS, KEY_VARIABLE, Client
from memsieve.clients.entries import SERVER_NAME
from memsieve.clients.launch import remote_entry
from memsieve.domain.access import DEFAULT_SCOPE
from memsieve.domain.results import NewKey
from memsieve.interfaces.console.visit import Visit, get, post
from memsieve.views.comparison import hooked_clients


def page(visit: Visit, new_key: NewKey | None = None) -> Response:
    sieve, here = visit.sieve, visit.request.url
    is_operator = sieve.caller.is_operator
    return visit.render(
        "connect",
        keys=sieve.keys_here() if visit.is_admin else [],
        is_operator=is_operator,
        namespaces=sieve.namespaces() if is_operator else [],
        new_key=new_key,
        hooks=hooked_clients(),
        scopes=[*dict.fromkeys([DEFAULT_SCOPE, *sieve.scopes()])] if visit.is_admin else [],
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


@dataclass(frozen=True, slots=True)
class Snippet:
    name: str
    title: str
    command: str
    config: str | None = None


def snippets(origin: str) -> list[Snippet]:
    """What to paste into each client to reach this server. None holds a key."""
    curl = (
        f"curl {shlex.quote(f'{origin}/pack')} \\\n"
        f'  -H "Authorization: Bearer ${KEY_VARIABLE}" \\\n'
        "  -H 'Content-Type: application/json' \\\n"
        """  -d '{"query": "How do I deploy?"}'"""
    )
    return [*(_for(client, origin) for client in CLIENTS), Snippet("http", "HTTP", curl)]


def _for(client: Client, origin: str) -> Snippet:
    entry = remote_entry(client, f"{origin}/mcp")
    if "command" in entry:
        # The entry names this machine's program, which is not where the client will find its own.
        entry |= {"command": "memsieve", "args": ["mcp", "--remote", f"{origin}/mcp"]}
    if client.syntax is toml:
        config = toml.put("", (client.table, SERVER_NAME), entry).strip()
    else:
        config = json.dumps({client.table: {SERVER_NAME: entry}}, indent=2)
    command = shlex.join(["memsieve", "connect", client.name, "--remote", origin])
    return Snippet(client.name, client.title, command, config)


routes = [
    get("/connect", page),
    post("/connect/keys", create_key),
    post("/connect/revoke", revoke_key),
]
