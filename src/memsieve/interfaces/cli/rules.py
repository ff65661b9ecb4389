"""`memsieve rules`."""

from pathlib import Path
from typing import Annotated

from rich.console import RenderableType
from typer import Argument, BadParameter, Option

from memsieve.interfaces.cli import options, output
from memsieve.interfaces.cli.invocation import Invocation, in_project


@in_project
def rules(
    cli: Invocation,
    query: Annotated[str | None, Argument(help="Only the rules for this task.")] = None,
    write: Annotated[
        Path | None,
        Option(metavar="FILE", help="Keep them in a marked section of FILE: AGENTS.md."),
    ] = None,
    scope: options.Scope = None,
    person: options.Person = None,
) -> None:
    """List the rules that pass, or write them into an AGENTS.md."""
    if write and (query or person is not None):
        raise BadParameter("--write takes all of a project's rules, and no query or person")
    view: RenderableType
    if write:
        result = cli.sieve.write_rules(write, scope=scope)
        view = f"{write} now lists {len(result.rules)} of the rules."
    else:
        result = cli.sieve.rules(query, scope=scope, person=person)
        view = output.verdicts(result.rules) if result.rules else "No rule applies."
    more = ["There are more; these are the newest."] if result.truncated else []
    cli.report(result, view, *more)
