"""List, approve and reject schema changes."""

from typing import TYPE_CHECKING, Annotated

import typer

from memsieve.interfaces.cli import options, output
from memsieve.interfaces.cli.impact import Format, show_report

if TYPE_CHECKING:
    from memsieve.domain.impact import ImpactRun

app = typer.Typer(name="runs", help=__doc__, no_args_is_help=True)

RunId = Annotated[str, typer.Argument(metavar="RUN", help="A run's id.")]


@app.command("list")
def list_runs(
    scope: options.Scope = None,
    limit: options.Limit = 20,
    cursor: options.Cursor = None,
    namespace: options.Namespace = "default",
    as_json: options.Json = False,
) -> None:
    """List the runs, newest first."""
    with options.open_sieve(namespace, in_project=False) as sieve:
        page = sieve.impact_runs(scope=scope, limit=limit, cursor=cursor)
    if as_json:
        output.show_json(page)
        return
    rows = ((run.run_id, run.severity, run.status, run.title) for run in page.runs)
    output.show(output.table("Run", "Severity", "Status", "Change", rows=rows))
    if page.next_cursor:
        output.show(f"More: --cursor {page.next_cursor}")


@app.command("show")
def show_run(
    run_id: RunId,
    report_format: Format = "text",
    namespace: options.Namespace = "default",
    as_json: options.Json = False,
) -> None:
    """Show one run."""
    with options.open_sieve(namespace, in_project=False) as sieve:
        show_report(sieve.impact_run(run_id), report_format, as_json)


@app.command()
def approve(
    run_id: RunId, namespace: options.Namespace = "default", as_json: options.Json = False
) -> None:
    """Remember the change as an incident, also in DataHub if one is connected."""
    with options.open_sieve(namespace, in_project=False) as sieve:
        _decided(sieve.approve_impact(run_id), as_json)


@app.command()
def reject(
    run_id: RunId, namespace: options.Namespace = "default", as_json: options.Json = False
) -> None:
    """Close a run, and write nothing."""
    with options.open_sieve(namespace, in_project=False) as sieve:
        _decided(sieve.reject_impact(run_id), as_json)


def _decided(run: "ImpactRun", as_json: bool) -> None:
    lines = [run.stages[-1].summary, run.memory_id, run.document_url, *run.warnings]
    output.report(run, as_json, *filter(None, lines))
