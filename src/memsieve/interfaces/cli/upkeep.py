"""The commands under "Look after the store"."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from rich.console import Console
from typer import Argument, Exit, Option

from memsieve.interfaces.cli import options, output
from memsieve.interfaces.cli.invocation import Invocation, on_store

if TYPE_CHECKING:
    from memsieve.domain.upkeep import Restored

_NEXT_STEPS = (
    "Set MEMSIEVE_DATABASE_URL to use it. Then delete memsieve.db from {home}: "
    "until you do, every erasure finds that copy and ends `incomplete`."
)


def doctor(
    cognee: Annotated[
        bool, Option("--cognee", help="Also remember, recall and forget in Cognee.")
    ] = False,
    leave_cognee: Annotated[
        bool, Option("--leave-cognee", help="Instead, drop our datasets there and stop mirroring.")
    ] = False,
    as_json: options.Json = False,
) -> None:
    """Test the store, indexes, models and clients, and finish any work that had to wait."""
    with options.open_sieve() as sieve:
        result = sieve.leave_cognee() if leave_cognee else sieve.doctor(cognee=cognee)
        home, project = sieve.settings.home, sieve.whoami().project
    rows = (
        (c.name, "not checked" if not c.checked else "ok" if c.ok else "FAILED", c.detail)
        for c in result.checks
    )
    where = (f"Home: {home}", f"Scope here: {project or 'default'}", "")
    output.report(result, as_json, *where, output.table("Part", "", "", rows=rows))
    raise Exit(0 if result.ok else 1)


@on_store
def backup(cli: Invocation, path: Annotated[Path, Argument(help="A new file.")]) -> None:
    """Copy the whole store to a file, while it is in use."""
    result = cli.sieve.backup(path)
    cli.report(result, f"Wrote {result.bytes:,} bytes to {path}.")


@on_store
def restore(
    cli: Invocation,
    path: Annotated[Path, Argument(help="A backup.")],
    dry_run: Annotated[bool, Option("--dry-run", help="Count, and change nothing.")] = False,
    alone: Annotated[
        bool, Option("--alone", help="In a new home, consult no later copy of the store.")
    ] = False,
    yes: options.Yes = False,
) -> None:
    """Replace the store with a backup. Later erasures, forgettings and decisions stand."""

    def confirm(plan: "Restored") -> bool:
        advice = "To keep a copy of them, back up first. --yes skips this question."
        output.confirm_or_stop([*_report(plan), advice], "Restore, and lose those writes?")
        return True

    result = cli.sieve.restore(path, confirm=yes or confirm, dry_run=dry_run, alone=alone)
    cli.report(result, *_report(result))


def _report(result: "Restored") -> list[str]:
    restored, dropped = ("Would restore", "lost") if result.dry_run else ("Restored", "dropped")
    counts = {
        "Erased or forgotten since, and so left out": result.removed,
        "Redacted again": result.redacted,
        "Memories that keep a person's later decision": result.decided,
        f"Written after the backup, and {dropped}": result.losses(),
    }
    return [
        f"{restored} {result.memories} {'memory' if result.memories == 1 else 'memories'}.",
        *(f"{label}: {count}." for label, count in counts.items() if count),
        *result.warnings,
    ]


def export(
    scope: Annotated[str | None, Option(help="Default: every scope.")] = None,
    namespace: options.Namespace = "default",
) -> None:
    """Write memories, sessions and rulings to stdout, as JSON Lines that `import` restores."""
    with options.open_sieve(namespace) as sieve:
        for line in sieve.export(scope=scope):
            print(line)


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
