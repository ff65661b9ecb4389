"""List sessions, or replay one."""

from typing import Annotated

import typer

from memsieve.interfaces.cli import options, output


def sessions(
    session_id: Annotated[str | None, typer.Argument(help="Replay this session.")] = None,
    limit: options.Limit = 100,
    cursor: options.Cursor = None,
    scope: options.Scope = None,
    namespace: options.Namespace = "default",
    as_json: options.Json = False,
) -> None:
    with options.open_sieve(namespace) as sieve:
        if session_id is None:
            page = sieve.sessions(scope=scope, limit=limit, cursor=cursor)
            rows = ((s.session_id, output.moment(s.started_at), s.task) for s in page.sessions)
            listing = output.table("Session", "Started (UTC)", "Task", rows=rows)
            return output.report(page, as_json, listing)
        replay = sieve.timeline(session_id, scope=scope)
    events = output.table("Event", "", rows=((e.kind, e.content) for e in replay.events))
    return output.report(
        replay, as_json, replay.task, "", events, "", output.verdicts(replay.memories)
    )
