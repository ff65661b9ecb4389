"""`memsieve sessions`."""

from typing import Annotated

from typer import Argument

from memsieve.interfaces.cli import options, output
from memsieve.interfaces.cli.invocation import Invocation, in_project


@in_project
def sessions(
    cli: Invocation,
    session_id: Annotated[str | None, Argument(help="Replay this session.")] = None,
    limit: options.Limit = 100,
    cursor: options.Cursor = None,
    scope: options.Scope = None,
) -> None:
    """List sessions, or replay one."""
    if session_id is None:
        page = cli.sieve.sessions(scope=scope, limit=limit, cursor=cursor)
        rows = ((s.session_id, output.moment(s.started_at), s.task) for s in page.sessions)
        listing = output.table("Session", "Started (UTC)", "Task", rows=rows)
        return cli.report(page, listing)
    replay = cli.sieve.timeline(session_id, scope=scope)
    events = output.table("Event", "", rows=((e.kind, e.content) for e in replay.events))
    return cli.report(replay, replay.task, "", events, "", output.verdicts(replay.memories))
