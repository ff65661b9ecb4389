"""Write memories, sessions and rulings to stdout, as JSON Lines that `import` restores."""

from typing import Annotated

import typer

from memsieve.interfaces.cli import options


def export(
    scope: Annotated[str | None, typer.Option(help="Default: every scope.")] = None,
    namespace: options.Namespace = "default",
) -> None:
    with options.open_sieve(namespace) as sieve:
        for line in sieve.export(scope=scope):
            print(line)
