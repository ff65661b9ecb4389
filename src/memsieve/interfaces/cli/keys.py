"""`memsieve keys`."""

from typing import Annotated

from typer import Argument, Option, Typer

from memsieve.interfaces.cli import output
from memsieve.interfaces.cli.invocation import Invocation, in_namespace, on_store

Name = Annotated[str, Argument(help="The agent's name.")]

keys = Typer(help="Create, list and revoke API keys.", no_args_is_help=True)


@keys.command()
@in_namespace
def create(
    cli: Invocation,
    name: Name,
    role: Annotated[str, Option(help="reader, writer or admin.")],
    scope: Annotated[list[str] | None, Option(help="Grant only this scope. Repeatable.")] = None,
) -> None:
    """Make a key. It is shown once, and only its hash is stored."""
    result = cli.sieve.create_key(name, role, scopes=scope or ())
    if cli.as_json:
        output.show_json(result)
    else:
        print(result.key)
        output.aside("Keep this key now: it cannot be shown again.")


@keys.command("list")
@on_store
def list_keys(cli: Invocation) -> None:
    """List the keys of every namespace."""
    result = cli.sieve.keys()
    rows = []
    for key in result.keys:
        state = "revoked" if key.revoked_at else ""
        rows.append((key.name, key.role, key.namespace, ", ".join(key.scopes) or "all", state))
    cli.report(result, output.table("Name", "Role", "Namespace", "Scopes", "", rows=rows))


@keys.command()
@on_store
def revoke(
    cli: Invocation,
    name: Name,
    namespace: Annotated[
        str | None, Option(help="Needed only if several namespaces have that name.")
    ] = None,
) -> None:
    """Revoke a key. Running servers refuse it from their next request on."""
    result = cli.sieve.revoke_key(name, namespace=namespace)
    cli.report(result, f"Revoked {result.name} in {result.namespace}.")
