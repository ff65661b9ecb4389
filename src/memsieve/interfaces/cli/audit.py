"""`memsieve audit`."""

from memsieve.interfaces.cli import options, output
from memsieve.interfaces.cli.invocation import Invocation, in_project


@in_project
def audit(
    cli: Invocation,
    task: options.Task,
    top_k: options.TopK = 12,
    as_of: options.AsOf = None,
    scope: options.Scope = None,
    person: options.Person = None,
) -> None:
    """Show the verdict on each memory that a task recalls."""
    result = cli.sieve.audit(
        options.text_argument(task), top_k=top_k, scope=scope, as_of=as_of, person=person
    )
    summary = f"{result.passed_count} passed, {result.blocked_count} blocked"
    cli.report(result, output.verdicts(result.candidates), summary)
