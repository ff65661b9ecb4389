"""Report that a memory helped, or was wrong."""

from typing import Annotated

import typer

from memsieve.interfaces.cli import options, output


def feedback(
    memory_id: options.MemoryId,
    outcome: Annotated[str, typer.Argument(help="helped or wrong.")],
    note: Annotated[str | None, typer.Option(help="What happened.")] = None,
    namespace: options.Namespace = "default",
    as_json: options.Json = False,
) -> None:
    with options.open_sieve(namespace) as sieve:
        output.show_verdict(sieve.feedback(memory_id, outcome, note=note), as_json)
