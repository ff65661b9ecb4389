"""`memsieve catalog`."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Exit, Option, Typer

from memsieve.interfaces.cli import options, output
from memsieve.interfaces.cli.impact import sql_progress
from memsieve.interfaces.cli.invocation import Invocation, in_namespace

catalog = Typer(help="Import and browse the data catalog.", no_args_is_help=True)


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
    with sql_progress() as progress:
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
    write: Annotated[
        bool, Option("--write", help="Also store a document, and read it back.")
    ] = False,
) -> None:
    """Try each call on your DataHub server."""
    result = cli.sieve.check_datahub(asset, write=write)
    steps = (f"{'✓' if s.passed else '✗'} {s.name}: {s.detail}" for s in result.steps)
    cli.report(result, *steps)
    raise Exit(0 if result.passed else 1)
