"""backup and restore."""

import sys
from pathlib import Path
from typing import Annotated

import typer

from memsieve.interfaces.cli.options import Json, ask, open_sieve

app = typer.Typer()


@app.command()
def backup(
    path: Annotated[Path, typer.Argument(help="A new file.")], as_json: Json = False
) -> None:
    """Copy the whole store to a file, while it is in use."""
    from memsieve.interfaces.cli import output

    with open_sieve(in_project=False) as sieve:
        result = sieve.backup(path)
    output.show_json(result) if as_json else output.show(f"Wrote {result.bytes:,} bytes to {path}.")


@app.command()
def restore(path: Annotated[Path, typer.Argument(help="A backup.")], as_json: Json = False) -> None:
    """Replace the store with a backup, less what has since been erased or forgotten."""
    from memsieve.interfaces.cli import output

    if sys.stdin.isatty():
        ask("Whatever was remembered after the backup was made will be lost.", "Restore?")
    with open_sieve(in_project=False) as sieve:
        result = sieve.restore(path)
    if as_json:
        output.show_json(result)
    else:
        output.show(
            f"Restored {result.memories} memories. Erased or forgotten since, and so left out: "
            f"{result.removed}. Redacted again: {result.redacted}."
        )
