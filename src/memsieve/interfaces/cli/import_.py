"""`memsieve import`."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Exit, Option

from memsieve.interfaces.cli import options, output
from memsieve.interfaces.cli.invocation import Invocation, in_project

if TYPE_CHECKING:
    from memsieve.domain.results import Imported


@in_project
def import_(
    cli: Invocation,
    paths: Annotated[list[Path], Argument(help="Files, or folders to search.")],
    at: Annotated[
        str | None, Option(metavar="DATE", help="The file's date. Default: git, or mtime.")
    ] = None,
    source: Annotated[
        str | None, Option(help="The file's name. Default: its path in its repository.")
    ] = None,
    file_format: Annotated[
        str | None,
        Option(
            "--format",
            help="Default: told from each file's content. With `cognee`, each path is a dataset.",
        ),
    ] = None,
    dry_run: Annotated[bool, Option("--dry-run", help="Count, and store nothing.")] = False,
    scope: options.Scope = None,
) -> None:
    """Import instruction files, transcripts, exports, and CSV or JSON of memories."""
    with progress() as advance:
        result = cli.sieve.import_paths(
            *paths,
            scope=scope,
            at=at,
            source=source,
            format=file_format,
            dry_run=dry_run,
            progress=advance,
        )
    noun = "dataset" if file_format == "cognee" else "file"
    cli.report(result, *summary(result, noun, dry_run=dry_run))
    output.warn(*result.problems)
    raise Exit(1 if result.problems else 0)


@contextmanager
def progress() -> Iterator[Callable[[Path, int, int], None]]:
    from rich.markup import escape

    bar = output.progress_bar()
    task = bar.add_task("Reading", total=None)

    def advance(path: Path, done: int, total: int) -> None:
        bar.start()  # not earlier: the model's download has a bar of its own
        bar.update(
            task, description=escape(output.printable(path.name)), completed=done, total=total
        )

    try:
        yield advance
    finally:
        bar.live.stop()


def summary(result: "Imported", noun: str, *, dry_run: bool = False) -> list[str]:
    files = output.count(result.files, noun)
    line = (
        f"{'Would store' if dry_run else 'Stored'} {result.stored} from {files} "
        f"({result.blocked} blocked); "
        f"{result.merged} merged, {result.skipped} skipped, {result.retired} retired."
    )
    if result.events:
        events = output.count(result.events, "event")
        line += f" {events} in {output.count(result.sessions, 'session')}."
    redacted = f"{output.count(result.redacted, 'text')} mentioned an erased person, now redacted."
    return [line, redacted] if result.redacted else [line]
