"""Import instruction files, transcripts, exports, and CSV or JSON of memories."""

from pathlib import Path
from typing import Annotated

import typer

from memsieve.interfaces.cli import options, output


def import_(
    paths: Annotated[list[Path], typer.Argument(help="Files, or folders to search.")],
    at: Annotated[
        str | None, typer.Option(metavar="DATE", help="The file's date. Default: git, or mtime.")
    ] = None,
    source: Annotated[
        str | None, typer.Option(help="The file's name. Default: its path in its repository.")
    ] = None,
    file_format: Annotated[
        str | None,
        typer.Option(
            "--format",
            help="Default: told from each file's content. With `cognee`, each path is a dataset.",
        ),
    ] = None,
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Count, and store nothing.")] = False,
    scope: options.Scope = None,
    namespace: options.Namespace = "default",
    as_json: options.Json = False,
) -> None:
    from rich.console import Console
    from rich.markup import escape
    from rich.progress import Progress

    errors = Console(stderr=True)
    bar = Progress(console=errors, transient=True, disable=not errors.is_terminal)
    task = bar.add_task("Reading", total=None)

    def advance(path: Path, done: int, total: int) -> None:
        bar.start()  # not earlier: the model's download has a bar of its own
        bar.update(
            task, description=escape(output.printable(path.name)), completed=done, total=total
        )

    with options.open_sieve(namespace) as sieve:
        try:
            result = sieve.import_paths(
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
    output.report(result, as_json, summary, *([redacted] if result.redacted else []))
    output.warn(*result.problems)
    raise typer.Exit(1 if result.problems else 0)
