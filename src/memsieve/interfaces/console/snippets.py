"""What to paste into each client to reach this server. None holds a key."""

import json
import shlex
from dataclasses import dataclass

from memsieve.clients import toml
from memsieve.clients.catalog import CLIENTS, KEY_VARIABLE, Client
from memsieve.clients.entries import SERVER_NAME
from memsieve.clients.launch import remote_entry


@dataclass(frozen=True, slots=True)
class Snippet:
    name: str
    title: str
    command: str
    config: str | None = None


def snippets(origin: str) -> list[Snippet]:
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
