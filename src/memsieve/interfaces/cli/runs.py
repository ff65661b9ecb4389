"""`memsieve runs`."""

from typing import TYPE_CHECKING, Annotated

from typer import Argument, Typer

from memsieve.interfaces.cli import options, output
from memsieve.interfaces.cli.impact import Format, show_report
from memsieve.interfaces.cli.invocation import Invocation, in_namespace

if TYPE_CHECKING:
    from memsieve.domain.impact import ImpactRun
RunId = Annotated[str, Argument(metavar="RUN", help="A run's id.")]
runs = Typer(help="List, approve and reject schema changes.", no_args_is_help=True)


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
    rows = ((run.run_id, run.severity, run.status, run.title, run.where) for run in page.runs)
    more = [f"More: --cursor {page.next_cursor}"] if page.next_cursor else []
    cli.report(page, output.table("Run", "Severity", "Status", "Change", "Of", rows=rows), *more)


@runs.command("show")
@in_namespace
def show_run(cli: Invocation, run_id: RunId, report_format: Format = "text") -> None:
    """Show one run."""
    show_report(cli.sieve.impact_run(run_id), report_format, cli.as_json)


@runs.command()
@in_namespace
def approve(cli: Invocation, run_id: RunId) -> None:
    """Remember the change as an incident.

    With DataHub set up, it also writes a document there. Approve again to retry that.
    """
    _decided(cli, cli.sieve.approve_impact(run_id))


@runs.command()
@in_namespace
def reject(cli: Invocation, run_id: RunId) -> None:
    """Close a run, and write nothing."""
    _decided(cli, cli.sieve.reject_impact(run_id))


def _decided(cli: Invocation, run: "ImpactRun") -> None:
    lines = [run.stages[-1].summary, run.memory_id, run.document_url, *run.warnings]
    cli.report(run, *filter(None, lines))
