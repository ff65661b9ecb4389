"""Copy the embedded store to PostgreSQL, and check the counts."""

from typing import Annotated

import typer
from rich.console import Console

from memsieve.interfaces.cli import options, output

_NEXT_STEPS = (
    "Set MEMSIEVE_DATABASE_URL to use it. Then delete memsieve.db from {home}: "
    "until you do, every erasure finds that copy and ends `incomplete`."
)


def migrate(
    to: Annotated[str, typer.Option(metavar="URL", help="An empty PostgreSQL database.")],
    as_json: options.Json = False,
) -> None:
    with (
        options.open_sieve(in_project=False) as sieve,
        Console(stderr=True).status("Copying") as status,
    ):
        result = sieve.migrate(
            to, progress=lambda table, rows: status.update(f"Copying {table}: {rows:,} rows")
        )
        home = sieve.settings.home
    rows = ((table, f"{count:,}") for table, count in result.rows.items() if count)
    copied = output.table("Table", "Rows in both", rows=rows)
    output.report(result, as_json, copied, _NEXT_STEPS.format(home=home))
