"""`memsieve import`."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Exit, Option

from memsieve.interfaces.cli import options, output
from memsieve.interfaces.cli.invocation import Invocation, in_project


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
    from rich.markup import escape

    bar = output.progress_bar()
    task = bar.add_task("Reading", total=None)

    def advance(path: Path, done: int, total: int) -> None:
        bar.start()  # not earlier: the model's download has a bar of its own
        bar.update(
            task, description=escape(output.printable(path.name)), completed=done, total=total
        )

    try:
        result = cli.sieve.import_paths(
            *paths,
            scope=scope,
            at=at,
            source=source,
            format=file_format,
            dry_run=dry_run,
            progress=advance,
        )
    finally:
        bar.live.stop()
    files = output.count(result.files, "dataset" if file_format == "cognee" else "file")
    summary = (
        f"{'Would store' if dry_run else 'Stored'} {result.stored} from {files} "
        f"({result.blocked} blocked); "
        f"{result.merged} merged, {result.skipped} skipped, {result.retired} retired."
    )
    if result.events:
        events = output.count(result.events, "event")
        summary += f" {events} in {output.count(result.sessions, 'session')}."
    redacted = f"{output.count(result.redacted, 'text')} mentioned an erased person, now redacted."
    cli.report(result, summary, *([redacted] if result.redacted else []))
    output.warn(*result.problems)
    raise Exit(1 if result.problems else 0)
