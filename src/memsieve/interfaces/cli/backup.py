"""Copy the whole store to a file, while it is in use."""

from pathlib import Path
from typing import Annotated

import typer

from memsieve.interfaces.cli import options, output


def backup(
    path: Annotated[Path, typer.Argument(help="A new file.")], as_json: options.Json = False
) -> None:
    with options.open_sieve(in_project=False) as sieve:
        result = sieve.backup(path)
    output.report(result, as_json, f"Wrote {result.bytes:,} bytes to {path}.")
