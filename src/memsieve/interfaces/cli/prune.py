"""`memsieve prune`."""

from typing import Annotated

from typer import Option

from memsieve.interfaces.cli import options, output
from memsieve.interfaces.cli.invocation import Invocation, in_project


@in_project
def prune(
    cli: Invocation,
    days: Annotated[
        int | None, Option(help="Keep what was stored in this many days. Default: the setting.")
    ] = None,
    include_kept: Annotated[
        bool, Option("--include-kept", help="Also what 0.1 stored, or an export brought.")
    ] = False,
    dry_run: Annotated[bool, Option("--dry-run", help="Count, and change nothing.")] = False,
    scope: options.Scope = None,
) -> None:
    """Prune old tool output from sessions. What was said, and all evidence, stays."""
    result = cli.sieve.prune(scope=scope, days=days, include_kept=include_kept, dry_run=dry_run)
    what = f"{output.count(result.events, 'event')} ({result.characters:,} characters)"
    cli.report(result, f"{'Would prune' if dry_run else 'Pruned'} the output of {what}.")
