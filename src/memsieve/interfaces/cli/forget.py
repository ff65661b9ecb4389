"""Remove a memory for good. No import brings it back."""

from typing import Annotated

import typer

from memsieve.interfaces.cli import options, output


def forget(
    memory_id: options.MemoryId,
    reason: Annotated[str | None, typer.Option(help="Kept in the activity feed.")] = None,
    namespace: options.Namespace = "default",
    as_json: options.Json = False,
) -> None:
    with options.open_sieve(namespace) as sieve:
        result = sieve.forget(memory_id, reason=reason)
    output.report(result, as_json, f"Forgot {result.memory_id}.", *result.warnings)
