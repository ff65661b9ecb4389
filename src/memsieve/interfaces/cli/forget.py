"""`memsieve forget`."""

from typing import Annotated

from typer import Option

from memsieve.interfaces.cli import options
from memsieve.interfaces.cli.invocation import Invocation, in_project


@in_project
def forget(
    cli: Invocation,
    memory_id: options.MemoryId,
    reason: Annotated[str | None, Option(help="Kept in the activity feed.")] = None,
    person: options.Owner = None,
) -> None:
    """Remove a memory for good. No import brings it back."""
    result = cli.sieve.forget(memory_id, reason=reason, person=person)
    cli.report(result, f"Forgot {result.memory_id}.", *result.warnings)
