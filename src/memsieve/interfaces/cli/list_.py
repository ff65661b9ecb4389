"""`memsieve list`."""

from memsieve.interfaces.cli import options, output
from memsieve.interfaces.cli.invocation import Invocation, in_project


@in_project
def list_(
    cli: Invocation,
    limit: options.Limit = 100,
    cursor: options.Cursor = None,
    scope: options.Scope = None,
    person: options.Owner = None,
) -> None:
    """List memories with their verdicts, newest first."""
    page = cli.sieve.memories(scope=scope, limit=limit, cursor=cursor, person=person)
    nothing = "No memories here yet. Try `memsieve import .` or `memsieve remember TEXT`."
    nothing = "That person has no memories here." if person else nothing
    more = [f"There are more: --cursor {page.next_cursor}"] if page.next_cursor else []
    cli.report(page, *([output.verdicts(page.memories), *more] if page.memories else [nothing]))
