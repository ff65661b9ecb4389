"""import, export and check: the commands that read and write files."""

import sys
from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer

from memsieve.interfaces.cli.options import Json, Namespace, Scope, open_sieve, start_logging

app = typer.Typer()


class ReportFormat(StrEnum):
    TEXT = "text"
    JSON = "json"
    SARIF = "sarif"


@app.command("import")
def import_paths(
    paths: Annotated[list[Path], typer.Argument(help="Files, or folders to search.")],
    at: Annotated[
        str | None,
        typer.Option(metavar="DATE", help="The file's date. Default: git, or mtime."),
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
    scope: Scope = None,
    namespace: Namespace = "default",
    as_json: Json = False,
) -> None:
    """Import instruction files, transcripts, exports, and CSV or JSON of memories."""
    from rich.console import Console
    from rich.markup import escape
    from rich.progress import Progress

    from memsieve.interfaces.cli import output

    errors = Console(stderr=True)
    bar = Progress(console=errors, transient=True, disable=not errors.is_terminal)
    task = bar.add_task("Reading", total=None)

    def advance(path: Path, done: int, total: int) -> None:
        bar.start()  # not earlier: the model's download has a bar of its own
        bar.update(
            task, description=escape(output.printable(path.name)), completed=done, total=total
        )

    with open_sieve(namespace) as sieve:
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
    if as_json:
        output.show_json(result)
    else:
        output.show(
            f"{'Would store' if dry_run else 'Stored'} {result.stored} from "
            f"{_count(result.files, 'dataset' if file_format == 'cognee' else 'file')} "
            f"({result.blocked} blocked); "
            f"{result.merged} merged, {result.skipped} skipped, {result.retired} retired."
            + (
                f" {_count(result.events, 'event')} in {_count(result.sessions, 'session')}."
                if result.events
                else ""
            )
        )
        if result.redacted:
            output.show(
                f"{_count(result.redacted, 'text')} mentioned an erased person, now redacted."
            )
    for problem in result.problems:
        print(f"memsieve: {output.printable(problem)}", file=sys.stderr)
    raise typer.Exit(1 if result.problems else 0)


@app.command()
def export(
    scope: Annotated[str | None, typer.Option(help="Default: every scope.")] = None,
    namespace: Namespace = "default",
) -> None:
    """Write memories, sessions and rulings to stdout, as JSON Lines that `import` restores."""
    with open_sieve(namespace) as sieve:
        for line in sieve.export(scope=scope):
            print(line)


@app.command()
def check(
    paths: Annotated[list[Path] | None, typer.Argument(help="Default: this folder.")] = None,
    report_format: Annotated[ReportFormat, typer.Option("--format")] = ReportFormat.TEXT,
    as_json: Json = False,
) -> None:
    """Check instruction files for dead paths and commands, secrets, injection and conflicts."""
    import json

    from memsieve.check import to_sarif
    from memsieve.interfaces.cli import output
    from memsieve.sieve import Sieve

    start_logging()
    report = Sieve.check(*paths or ())
    if as_json or report_format is ReportFormat.JSON:
        output.show_json(report)
    elif report_format is ReportFormat.SARIF:
        print(json.dumps(to_sarif(report), indent=2))
    else:
        output.show(
            *(f"{f.file}:{f.line}: {f.check}: {f.reason}" for f in report.findings),
            f"{_count(len(report.findings), 'finding')} in {_count(report.files, 'file')}.",
        )
    for warning in report.warnings:
        print(f"memsieve: {output.printable(warning)}", file=sys.stderr)
    raise typer.Exit(1 if report.findings else 0)


def _count(number: int, noun: str) -> str:
    return f"{number} {noun}{'s' * (number != 1)}"
