"""`memsieve activity`."""

from memsieve.interfaces.cli import options, output
from memsieve.interfaces.cli.invocation import Invocation, in_project


@in_project
def activity(
    cli: Invocation,
    limit: options.Limit = 100,
    cursor: options.Cursor = None,
    scope: options.Scope = None,
) -> None:
    """Show who read and wrote what, newest first."""
    feed = cli.sieve.activity(scope=scope, limit=limit, cursor=cursor)
    rows = []
    for e in feed.activity:
        action = f"read: {e.note}" if e.action == "read" else e.action
        rows.append((output.moment(e.at), e.agent, action, len(e.memory_ids), len(e.blocked)))
    headers = ("When (UTC)", "Agent", "Action", "Memories", "Blocked")
    cli.report(feed, output.table(*headers, rows=rows))
