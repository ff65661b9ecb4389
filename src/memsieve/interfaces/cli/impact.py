"""`memsieve impact`."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

from typer import Argument, BadParameter, Exit, Option

from memsieve.domain.errors import ServerError
from memsieve.interfaces.cli import options, output
from memsieve.interfaces.cli.invocation import Invocation, in_project

if TYPE_CHECKING:
    from memsieve.domain.impact import ImpactDiff, ImpactRun
    from memsieve.interfaces.cli.pull_request import PullRequest

_STEP_IN_A_LOG = 50

Threshold = Literal["P0", "P1", "P2", "P3"]
Format = Annotated[
    Literal["text", "json", "markdown"],
    Option("--format", help="markdown is a pull-request comment."),
]


@in_project
def impact(
    cli: Invocation,
    asset: Annotated[str | None, Argument(help="An id, or an unambiguous name.")] = None,
    column: Annotated[
        str | None, Argument(help="In any letter case. '*' is the whole asset.")
    ] = None,
    change: Annotated[
        str | None, Option(metavar="drop|rename|modify|add", help="What happens to the column.")
    ] = None,
    new_name: Annotated[str | None, Option(help="For a rename.")] = None,
    new_type: Annotated[str | None, Option(help="For modify or add.")] = None,
    environment: options.Environment = None,
    catalog: Annotated[
        Path | None, Option(help="Read these files in place of the imported catalog.")
    ] = None,
    diff: Annotated[
        tuple[Path, Path] | None,
        Option(metavar="OLD NEW", help="Trace what two dbt builds differ in."),
    ] = None,
    save: Annotated[
        bool, Option("--save", help="Keep the runs of --diff, for an admin to approve.")
    ] = False,
    comment: Annotated[
        bool,
        Option(
            "--comment",
            help="In GitHub Actions, keep a comment on the pull request. Needs GITHUB_TOKEN with "
            "`pull-requests: write`. If GitHub refuses, as for a fork, it only warns.",
        ),
    ] = False,
    fail_on: Annotated[
        Threshold | None, Option(case_sensitive=False, help="Exit 1 at this or worse.")
    ] = None,
    report_format: Format = "text",
    scope: options.Scope = None,
) -> None:
    """Show what a change to a column breaks, and who must act."""
    if diff and any((asset, change, new_name, new_type, catalog)):
        raise BadParameter("--diff finds the changes itself, so name none beside it")
    if save and not diff:
        raise BadParameter("--save goes with --diff; a run on the imported catalog is always kept")
    pull_request = _pull_request() if comment else None
    result: ImpactDiff | ImpactRun
    if diff:
        sieve = cli.sieve
        with sql_progress() as progress:
            result = sieve.impact_diff(
                *diff, environment=environment, scope=scope, save=save, progress=progress
            )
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
    show_report(result, report_format, cli.as_json)
    if pull_request:
        _comment(pull_request, result)
    if fail_on and result.severity and result.severity.value <= fail_on:
        raise Exit(1)


def _pull_request() -> "PullRequest":
    from memsieve.interfaces.cli.pull_request import PullRequest

    return PullRequest()


def _comment(pull_request: "PullRequest", result: "ImpactDiff | ImpactRun") -> None:
    """A comment that cannot be posted leaves the exit status to the severity."""
    from memsieve.interfaces.cli.impact_report import markdown

    try:
        pull_request.comment(markdown(result), only_to_update=result.severity is None)
    except ServerError as error:
        output.warn(str(error))


def show_report(result: "ImpactDiff | ImpactRun", report_format: str, as_json: bool) -> None:
    from memsieve.interfaces.cli import impact_report

    if as_json or report_format == "json":
        output.show_json(result)
    elif report_format == "markdown":
        print(impact_report.markdown(result))
    else:
        impact_report.show(result)


@contextmanager
def sql_progress() -> Iterator[Callable[[str, int, int], None]]:
    """A bar in a terminal, and now and then a line in a log."""
    with output.progress_bar() as bar:
        task = bar.add_task("Analysing SQL", total=None)

        def advance(path: str, done: int, total: int) -> None:
            bar.update(task, completed=done, total=total)
            is_due = total > _STEP_IN_A_LOG and (done == total or not done % _STEP_IN_A_LOG)
            if bar.disable and is_due:
                output.aside(f"{path}: analysed {done} of {total} nodes")

        yield advance
