"""`memsieve backup`."""

from pathlib import Path
from typing import Annotated

from typer import Argument

from memsieve.interfaces.cli.invocation import Invocation, on_store


@on_store
def backup(cli: Invocation, path: Annotated[Path, Argument(help="A new file.")]) -> None:
    """Copy the whole store to a file, while it is in use.

    If it is killed, delete the hidden `.restore-*` folder that it may leave beside the file.
    """
    result = cli.sieve.backup(path)
    cli.report(result, f"Wrote {result.bytes:,} bytes to {path}.")
