"""backup and restore."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from memsieve.interfaces.cli.options import Json, Yes, ask, open_sieve

if TYPE_CHECKING:
    from memsieve.domain.backups import Restored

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
def restore(
    path: Annotated[Path, typer.Argument(help="A backup.")],
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Count, and change nothing.")] = False,
    alone: Annotated[
        bool, typer.Option("--alone", help="In a new home, consult no later copy of the store.")
    ] = False,
    yes: Yes = False,
    as_json: Json = False,
) -> None:
    """Replace the store with a backup. Later erasures, forgettings and decisions stand."""
    from memsieve.interfaces.cli import output

    def confirm(plan: "Restored") -> bool:
        lines = [
            *_report(plan),
            "To keep a copy of them, back up first. --yes skips this question.",
        ]
        ask("\n".join(map(output.printable, lines)), "Restore, and lose those writes?")
        return True

    with open_sieve(in_project=False) as sieve:
        result = sieve.restore(path, confirm=yes or confirm, dry_run=dry_run, alone=alone)
    output.show_json(result) if as_json else output.show(*_report(result))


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
