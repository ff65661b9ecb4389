"""`memsieve update`."""

from typing import Annotated, Any

from typer import BadParameter, Option

from memsieve.interfaces.cli import options, output
from memsieve.interfaces.cli.invocation import Invocation, in_project


@in_project
def update(
    cli: Invocation,
    memory_id: options.MemoryId,
    verified: Annotated[
        bool | None, Option("--verified/--unverified", help="Whether a person checked it.")
    ] = None,
    agents: options.Agents = None,
    shared: Annotated[bool, Option("--shared", help="Lift its reservation.")] = False,
    expires_at: options.Expiry = None,
    no_expiry: Annotated[bool, Option("--no-expiry", help="Lift its expiry.")] = False,
) -> None:
    """Verify a memory, reserve it for agents, or set its expiry."""
    if (agents and shared) or (expires_at and no_expiry):
        raise BadParameter("a reservation or an expiry cannot be both set and lifted")
    changes: dict[str, Any] = {} if verified is None else {"verified": verified}
    if agents or shared:
        changes["agents"] = agents
    if expires_at or no_expiry:
        changes["expires_at"] = expires_at
    if not changes:
        raise BadParameter("give at least one change; --help lists them")
    verdict = cli.sieve.update(memory_id, **changes)
    cli.report(verdict, output.verdicts([verdict]))
