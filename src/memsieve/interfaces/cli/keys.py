"""Create, list and revoke API keys."""

import sys
from typing import Annotated

import typer

from memsieve.interfaces.cli import options, output

app = typer.Typer(name="keys", help=__doc__, no_args_is_help=True)

Name = Annotated[str, typer.Argument(help="The agent's name.")]


@app.command()
def create(
    name: Name,
    role: Annotated[str, typer.Option(help="reader, writer or admin.")],
    scope: Annotated[
        list[str] | None, typer.Option(help="Grant only this scope. Repeatable.")
    ] = None,
    namespace: options.Namespace = "default",
    as_json: options.Json = False,
) -> None:
    """Make a key. It is shown once, and only its hash is stored."""
    with options.open_sieve(namespace, in_project=False) as sieve:
        result = sieve.create_key(name, role, scopes=scope or ())
    if as_json:
        output.show_json(result)
    else:
        print(result.key)
        print("Keep this key now: it cannot be shown again.", file=sys.stderr)


@app.command("list")
def list_keys(as_json: options.Json = False) -> None:
    """List the keys of every namespace."""
    with options.open_sieve(in_project=False) as sieve:
        result = sieve.keys()
    rows = []
    for key in result.keys:
        state = "revoked" if key.revoked_at else ""
        rows.append((key.name, key.role, key.namespace, ", ".join(key.scopes) or "all", state))
    listing = output.table("Name", "Role", "Namespace", "Scopes", "", rows=rows)
    output.report(result, as_json, listing)


@app.command()
def revoke(
    name: Name,
    namespace: Annotated[
        str | None, typer.Option(help="Needed only if several namespaces have that name.")
    ] = None,
    as_json: options.Json = False,
) -> None:
    """Revoke a key. Running servers refuse it from their next request on."""
    with options.open_sieve(in_project=False) as sieve:
        result = sieve.revoke_key(name, namespace=namespace)
    output.report(result, as_json, f"Revoked {result.name} in {result.namespace}.")
