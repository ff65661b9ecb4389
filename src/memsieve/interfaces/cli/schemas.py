"""The commands under "Change a schema"."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

from typer import Argument, BadParameter, Exit, Option, Typer

from memsieve.interfaces.cli import options, output
from memsieve.interfaces.cli.invocation import Invocation, in_namespace, in_project

if TYPE_CHECKING:
    from memsieve.domain.impact import ImpactDiff, ImpactRun

_STEP_IN_A_LOG = 50

Threshold = Literal["P0", "P1", "P2", "P3"]
Format = Annotated[
    Literal["text", "json", "markdown"],
    Option("--format", help="markdown is a pull-request comment."),
]
RunId = Annotated[str, Argument(metavar="RUN", help="A run's id.")]

catalog = Typer(help="Import and browse the data catalog.", no_args_is_help=True)
runs = Typer(help="List, approve and reject schema changes.", no_args_is_help=True)


@catalog.command("import")
@in_namespace
def import_catalog(
    cli: Invocation,
    paths: Annotated[list[Path], Argument(help="Files, or folders such as dbt's target/.")],
    source: Annotated[
        str | None, Option(help="What it replaces. Default: its dbt project, or its path.")
    ] = None,
) -> None:
    """Import dbt artefacts, DataHub MCP or MCE files, and OpenLineage events."""
    sieve = cli.sieve  # before the bar takes over stderr, where the log goes
    with _sql_progress() as progress:
        result = sieve.import_catalog(*paths, source=source, progress=progress)
    if cli.as_json:
        output.show_json(result)
    else:
        rows = ((s.path, s.format, f"{s.assets:,}", f"{s.column_uses:,}") for s in result.sources)
        output.show(output.table("File", "Format", "Assets", "Column uses", rows=rows))
        if not result.changed:
            output.show("The catalog already held all this.")
        if result.columns_gone:
            stale = ", ".join(result.stale_memories) or "none"
            output.show(f"Columns gone: {result.columns_gone}. Memories now stale: {stale}.")
        output.show(*output.warnings(result.warnings))
    output.warn(*result.problems)
    raise Exit(2 if result.problems else 0)


@catalog.command()
@in_namespace
def search(
    cli: Invocation,
    query: Annotated[str, Argument(help="Part of a name. Default: every table.")] = "",
    environment: options.Environment = None,
    limit: options.Limit = 20,
) -> None:
    """Find assets by name."""
    result = cli.sieve.assets(query, environment=environment, limit=limit)
    found = (f"{each.asset}  {each.name} ({each.kind})" for each in result.assets)
    total = f"{len(result.assets)} of {result.total}."
    cli.report(result, *found, total, *result.warnings)


@catalog.command("show")
@in_namespace
def show_asset(
    cli: Invocation,
    asset: Annotated[str, Argument(help="An id, or an unambiguous name.")],
    environment: options.Environment = None,
) -> None:
    """Show an asset's columns and owners."""
    result = cli.sieve.asset(asset, environment=environment)
    rows = ((each.name, each.type or "", ", ".join(each.labels)) for each in result.columns)
    cli.report(
        result,
        output.plain(result.asset, "bold"),
        f"Owners: {', '.join(result.owners) or 'none'}",
        output.table("Column", "Type", "Labels", rows=rows),
        *([] if result.columns_complete else ["It may have other columns."]),
    )


@catalog.command()
@in_namespace
def check_datahub(
    cli: Invocation,
    asset: Annotated[str | None, Argument(help="One with lineage. Default: any.")] = None,
    write: Annotated[bool, Option("--write", help="Also write a test document.")] = False,
) -> None:
    """Try each call on your DataHub server."""
    result = cli.sieve.check_datahub(asset, write=write)
    steps = (f"{'✓' if s.passed else '✗'} {s.name}: {s.detail}" for s in result.steps)
    cli.report(result, *steps)
    raise Exit(0 if result.passed else 1)


@in_project
def impact(
    cli: Invocation,
    asset: Annotated[str | None, Argument(help="An id, or an unambiguous name.")] = None,
    column: Annotated[str | None, Argument(help="In any letter case.")] = None,
    change: Annotated[str | None, Option(metavar="drop|rename|modify|add")] = None,
    new_name: Annotated[str | None, Option(help="For a rename.")] = None,
    new_type: Annotated[str | None, Option(help="For modify or add.")] = None,
    environment: options.Environment = None,
    catalog: Annotated[
        Path | None, Option(help="Read these files in place of the imported catalog.")
    ] = None,
    diff: Annotated[
        tuple[Path, Path] | None,
        Option(metavar="OLD NEW", help="Trace each column that two dbt builds differ in."),
    ] = None,
    fail_on: Annotated[
        Threshold | None, Option(case_sensitive=False, help="Exit 1 at this or worse.")
    ] = None,
    report_format: Format = "text",
    scope: options.Scope = None,
) -> None:
    """Show what a change to a column breaks, and who must act."""
    if diff and any((asset, change, new_name, new_type, environment, catalog)):
        raise BadParameter("--diff finds the changes itself, so name none beside it")
    result: ImpactDiff | ImpactRun
    if diff:
        sieve = cli.sieve
        with _sql_progress() as progress:
            result = sieve.impact_diff(*diff, scope=scope, progress=progress)
    elif asset is None or column is None or change is None:
        raise BadParameter("give ASSET, COLUMN and --change, or else --diff OLD NEW")
    else:
        result = cli.sieve.impact(
            asset,
            column,
            change,
            new_name=new_name,
            new_type=new_type,
            environment=environment,
            scope=scope,
            catalog=catalog,
        )
    _show_report(result, report_format, cli.as_json)
    if fail_on and result.severity and result.severity.value <= fail_on:
        raise Exit(1)


def _show_report(result: "ImpactDiff | ImpactRun", report_format: str, as_json: bool) -> None:
    from memsieve.interfaces.cli import impact_report

    if as_json or report_format == "json":
        output.show_json(result)
    elif report_format == "markdown":
        print(impact_report.markdown(result))
    else:
        impact_report.show(result)


@contextmanager
def _sql_progress() -> Iterator[Callable[[str, int, int], None]]:
    """A bar in a terminal, and now and then a line in a log."""
    with output.progress_bar() as bar:
        task = bar.add_task("Analysing SQL", total=None)

        def advance(path: str, done: int, total: int) -> None:
            bar.update(task, completed=done, total=total)
            is_due = total > _STEP_IN_A_LOG and (done == total or not done % _STEP_IN_A_LOG)
            if bar.disable and is_due:
                output.aside(f"{path}: analysed {done} of {total} nodes")

        yield advance


@runs.command("list")
@in_namespace
def list_runs(
    cli: Invocation,
    scope: options.Scope = None,
    limit: options.Limit = 20,
    cursor: options.Cursor = None,
) -> None:
    """List the runs, newest first."""
    page = cli.sieve.impact_runs(scope=scope, limit=limit, cursor=cursor)
    rows = ((run.run_id, run.severity, run.status, run.title) for run in page.runs)
    more = [f"More: --cursor {page.next_cursor}"] if page.next_cursor else []
    cli.report(page, output.table("Run", "Severity", "Status", "Change", rows=rows), *more)


@runs.command("show")
@in_namespace
def show_run(cli: Invocation, run_id: RunId, report_format: Format = "text") -> None:
    """Show one run."""
    _show_report(cli.sieve.impact_run(run_id), report_format, cli.as_json)


@runs.command()
@in_namespace
def approve(cli: Invocation, run_id: RunId) -> None:
    """Remember the change as an incident, also in DataHub if one is connected."""
    _decided(cli, cli.sieve.approve_impact(run_id))


@runs.command()
@in_namespace
def reject(cli: Invocation, run_id: RunId) -> None:
    """Close a run, and write nothing."""
    _decided(cli, cli.sieve.reject_impact(run_id))


def _decided(cli: Invocation, run: "ImpactRun") -> None:
    lines = [run.stages[-1].summary, run.memory_id, run.document_url, *run.warnings]
    cli.report(run, *filter(None, lines))
