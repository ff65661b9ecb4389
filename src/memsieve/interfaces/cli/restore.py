"""`memsieve restore`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

from memsieve.interfaces.cli import options, output
from memsieve.interfaces.cli.invocation import Invocation, on_store

if TYPE_CHECKING:
    from memsieve.domain.upkeep import Restored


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
