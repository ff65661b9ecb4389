"""`memsieve feedback`."""

from typing import Annotated

from typer import Argument, Option

from memsieve.interfaces.cli import options, output
from memsieve.interfaces.cli.invocation import Invocation, in_project


@in_project
def feedback(
    cli: Invocation,
    memory_id: options.MemoryId,
    outcome: Annotated[str, Argument(help="helped or wrong.")],
    note: Annotated[str | None, Option(help="What happened.")] = None,
) -> None:
    """Report that a memory helped, or was wrong."""
    verdict = cli.sieve.feedback(memory_id, outcome, note=note)
    advice = output.still_served([verdict] if outcome == "wrong" else [])
    cli.report(verdict, output.verdicts([verdict]), *advice)
