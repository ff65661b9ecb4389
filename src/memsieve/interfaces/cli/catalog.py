"""Import and browse the data catalog."""

from pathlib import Path
from typing import Annotated

import typer

from memsieve.interfaces.cli import options, output
from memsieve.interfaces.cli.impact import sql_progress

app = typer.Typer(name="catalog", help=__doc__, no_args_is_help=True)


@app.command("import")
def import_catalog(
    paths: Annotated[list[Path], typer.Argument(help="Files, or folders such as dbt's target/.")],
    source: Annotated[
        str | None, typer.Option(help="What it replaces. Default: its dbt project, or its path.")
    ] = None,
    namespace: options.Namespace = "default",
    as_json: options.Json = False,
) -> None:
    """Import dbt artefacts, DataHub MCP or MCE files, and OpenLineage events."""
    with options.open_sieve(namespace, in_project=False) as sieve, sql_progress() as progress:
        result = sieve.import_catalog(*paths, source=source, progress=progress)
    if as_json:
        output.show_json(result)
    else:
        rows = ((s.path, s.format, f"{s.assets:,}", f"{s.column_uses:,}") for s in result.sources)
        output.show(output.table("File", "Format", "Assets", "Column uses", rows=rows))
        if not result.changed:
            output.show("The catalog already held all this.")
        if result.columns_gone:
            stale = ", ".join(result.stale_memories) or "none"
            output.show(f"Columns gone: {result.columns_gone}. Memories now stale: {stale}.")
        output.show(*(output.plain(warning, "yellow") for warning in result.warnings))
    output.warn(*result.problems)
    raise typer.Exit(2 if result.problems else 0)


@app.command()
def search(
    query: Annotated[str, typer.Argument(help="Part of a name. Default: every table.")] = "",
    environment: options.Environment = None,
    limit: options.Limit = 20,
    namespace: options.Namespace = "default",
    as_json: options.Json = False,
) -> None:
    """Find assets by name."""
    with options.open_sieve(namespace, in_project=False) as sieve:
        result = sieve.assets(query, environment=environment, limit=limit)
    found = (f"{each.asset}  {each.name} ({each.kind})" for each in result.assets)
    total = f"{len(result.assets)} of {result.total}."
    output.report(result, as_json, *found, total, *result.warnings)


@app.command("show")
def show_asset(
    asset: Annotated[str, typer.Argument(help="An id, or an unambiguous name.")],
    environment: options.Environment = None,
    namespace: options.Namespace = "default",
    as_json: options.Json = False,
) -> None:
    """Show an asset's columns and owners."""
    with options.open_sieve(namespace, in_project=False) as sieve:
        result = sieve.asset(asset, environment=environment)
    if as_json:
        output.show_json(result)
        return
    output.show(output.plain(result.asset, "bold"), f"Owners: {', '.join(result.owners) or 'none'}")
    rows = ((each.name, each.type or "", ", ".join(each.labels)) for each in result.columns)
    output.show(output.table("Column", "Type", "Labels", rows=rows))
    if not result.columns_complete:
        output.show("It may have other columns.")


@app.command()
def check_datahub(
    asset: Annotated[str | None, typer.Argument(help="One with lineage. Default: any.")] = None,
    write: Annotated[bool, typer.Option("--write", help="Also write a test document.")] = False,
    namespace: options.Namespace = "default",
    as_json: options.Json = False,
) -> None:
    """Try each call on your DataHub server."""
    with options.open_sieve(namespace, in_project=False) as sieve:
        result = sieve.check_datahub(asset, write=write)
    steps = (f"{'✓' if s.passed else '✗'} {s.name}: {s.detail}" for s in result.steps)
    output.report(result, as_json, *steps)
    raise typer.Exit(0 if result.passed else 1)
