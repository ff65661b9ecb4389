"""`memsieve export`."""

from typing import Annotated

from typer import Option

from memsieve.interfaces.cli import options


def export(
    scope: Annotated[str | None, Option(help="Default: every scope.")] = None,
    namespace: options.Namespace = "default",
) -> None:
    """Write memories, sessions and rulings to stdout, as JSON Lines that `import` restores."""
    with options.open_sieve(namespace) as sieve:
        for line in sieve.export(scope=scope):
            print(line)
