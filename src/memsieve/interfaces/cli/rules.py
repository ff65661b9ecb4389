"""List the rules that pass, or write them into an AGENTS.md."""

from pathlib import Path
from typing import Annotated

import typer

from memsieve.interfaces.cli import options, output


def rules(
    query: Annotated[str | None, typer.Argument(help="Only the rules for this task.")] = None,
    write: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="Keep them in a marked section of FILE: AGENTS.md."),
    ] = None,
    scope: options.Scope = None,
    namespace: options.Namespace = "default",
    as_json: options.Json = False,
) -> None:
    if query and write:
        raise typer.BadParameter("--write takes all of a project's rules, and no query")
    with options.open_sieve(namespace) as sieve:
        result = sieve.write_rules(write, scope=scope) if write else sieve.rules(query, scope=scope)
    if as_json:
        output.show_json(result)
    elif write:
        output.show(f"{write} now lists {len(result.rules)} of the rules.")
    else:
        output.show(output.verdicts(result.rules) if result.rules else "No rule applies.")
    if result.truncated and not as_json:
        output.show("There are more; these are the newest.")
