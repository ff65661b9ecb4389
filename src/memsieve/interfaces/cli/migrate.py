"""`memsieve migrate`."""

from typing import Annotated

from rich.console import Console
from typer import Option

from memsieve.interfaces.cli import output
from memsieve.interfaces.cli.invocation import Invocation, on_store

_NEXT_STEPS = (
    "Set MEMSIEVE_DATABASE_URL to use it. Then delete memsieve.db from {home}: "
    "until you do, every erasure finds that copy and ends `incomplete`."
)


@on_store
def migrate(
    cli: Invocation,
    to: Annotated[str, Option(metavar="URL", help="An empty PostgreSQL database.")],
) -> None:
    """Copy the embedded store to PostgreSQL, and check the counts."""
    sieve = cli.sieve  # before the status line takes over stderr, where the log goes
    with Console(stderr=True).status("Copying") as status:
        result = sieve.migrate(
            to, progress=lambda table, rows: status.update(f"Copying {table}: {rows:,} rows")
        )
    rows = ((table, f"{count:,}") for table, count in result.rows.items() if count)
    copied = output.table("Table", "Rows in both", rows=rows)
    cli.report(result, copied, _NEXT_STEPS.format(home=sieve.settings.home))
