"""Verify a memory, reserve it for agents, or set its expiry."""

from typing import Annotated, Any

import typer

from memsieve.interfaces.cli import options, output


def update(
    memory_id: options.MemoryId,
    verified: Annotated[
        bool | None, typer.Option("--verified/--unverified", help="Whether a person checked it.")
    ] = None,
    agents: options.Agents = None,
    shared: Annotated[bool, typer.Option("--shared", help="Lift its reservation.")] = False,
    expires_at: options.Expiry = None,
    no_expiry: Annotated[bool, typer.Option("--no-expiry", help="Lift its expiry.")] = False,
    namespace: options.Namespace = "default",
    as_json: options.Json = False,
) -> None:
    if (agents and shared) or (expires_at and no_expiry):
        raise typer.BadParameter("a reservation or an expiry cannot be both set and lifted")
    changes: dict[str, Any] = {} if verified is None else {"verified": verified}
    if agents or shared:
        changes["agents"] = agents
    if expires_at or no_expiry:
        changes["expires_at"] = expires_at
    if not changes:
        raise typer.BadParameter("give at least one change; --help lists them")
    with options.open_sieve(namespace) as sieve:
        output.show_verdict(sieve.update(memory_id, **changes), as_json)
