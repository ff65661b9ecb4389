"""`memsieve improve`."""

from memsieve.interfaces.cli import options, output
from memsieve.interfaces.cli.invocation import Invocation, in_project


@in_project
def improve(cli: Invocation, scope: options.Scope = None) -> None:
    """Distil lessons that keep coming up into rules."""
    result = cli.sieve.improve(scope=scope)
    if result.rules:
        cli.report(result, output.verdicts(result.rules), f"{result.created} new.")
    else:
        cli.report(result, "No lesson has come up more than once yet.")
