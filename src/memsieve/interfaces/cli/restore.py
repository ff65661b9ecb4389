"""Replace the store with a backup. Later erasures, forgettings and decisions stand."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from memsieve.interfaces.cli import options, output

if TYPE_CHECKING:
    from memsieve.domain.upkeep import Restored


def restore(
    path: Annotated[Path, typer.Argument(help="A backup.")],
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Count, and change nothing.")] = False,
    alone: Annotated[
        bool, typer.Option("--alone", help="In a new home, consult no later copy of the store.")
    ] = False,
    yes: options.Yes = False,
    as_json: options.Json = False,
) -> None:
    def confirm(plan: "Restored") -> bool:
        advice = "To keep a copy of them, back up first. --yes skips this question."
        output.confirm_or_stop([*_report(plan), advice], "Restore, and lose those writes?")
        return True

    with options.open_sieve(in_project=False) as sieve:
        result = sieve.restore(path, confirm=yes or confirm, dry_run=dry_run, alone=alone)
    output.report(result, as_json, *_report(result))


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
