"""`memsieve sessions`."""

from typing import TYPE_CHECKING, Annotated

from typer import Argument, BadParameter, Option

from memsieve.interfaces.cli import options, output
from memsieve.interfaces.cli.invocation import Invocation, where_hooks_are

if TYPE_CHECKING:
    from memsieve.domain.results import SessionInfo
    from memsieve.domain.retention import SessionDeletion

_QUOTED_CHARS = 200
_UUID_CHARS = 36


@where_hooks_are
def sessions(
    cli: Invocation,
    session_id: Annotated[str | None, Argument(help="Replay this session.")] = None,
    share: Annotated[
        bool | None,
        Option("--share/--unshare", help="Let other keys see it, or not.", show_default=False),
    ] = None,
    delete: Annotated[bool, Option("--delete", help="Delete it for good instead.")] = False,
    dry_run: Annotated[bool, Option("--dry-run", help="Only show what that takes.")] = False,
    yes: options.Yes = False,
    limit: options.Limit = 100,
    cursor: options.Cursor = None,
    scope: options.Scope = None,
    person: options.Owner = None,
) -> None:
    """List sessions, or replay, share or delete one."""
    if person is not None and (share is not None or delete):
        raise BadParameter("--person goes with listing or replaying")
    if share is not None:
        if session_id is None or delete or dry_run:
            raise BadParameter("to share a session, give its id without --delete or --dry-run")
        session = cli.sieve_or_server.share_session(session_id, scope=scope, shared=share)
        return cli.report(session, f"{session.session_id} is {_audience(session)}.")
    if delete and session_id is not None:
        return _delete(cli, session_id, scope, dry_run=dry_run, yes=yes)
    if delete or dry_run or yes:
        raise BadParameter("to delete a session, give its id and --delete")
    if session_id is None:
        page = cli.sieve_or_server.sessions(scope=scope, limit=limit, cursor=cursor, person=person)
        rows = ((s.session_id, output.moment(s.started_at), _task(s)) for s in page.sessions)
        listing = output.table("Session", "Started (UTC)", "Task", rows=rows)
        # An id is there to be copied.
        listing.columns[0].no_wrap = all(len(s.session_id) <= _UUID_CHARS for s in page.sessions)
        return cli.report(page, listing)
    replay = cli.sieve_or_server.timeline(session_id, scope=scope, person=person)
    events = output.table("Event", "", rows=((e.kind, e.content) for e in replay.events))
    return cli.report(replay, replay.task, "", events, "", output.verdicts(replay.memories))


def _audience(session: "SessionInfo") -> str:
    return f"{'private to' if session.private else 'shared by'} {session.owner}"


def _task(session: "SessionInfo") -> str:
    return f"({_audience(session)}) {session.task}" if session.owner else session.task


def _delete(cli: Invocation, session_id: str, scope: str | None, dry_run: bool, yes: bool) -> None:
    result = cli.sieve_or_server.delete_session(session_id, scope=scope, dry_run=dry_run or not yes)
    if not (dry_run or yes):
        output.confirm_or_stop(_report(result), "Delete it for good?")
        result = cli.sieve_or_server.delete_session(
            session_id, scope=result.scope, plan=result.plan
        )
    lines = _report(result)
    cli.report(result, *(lines if dry_run or yes else lines[:1]), *result.warnings)


def _report(result: "SessionDeletion") -> list[str]:
    counts = {"event": result.events, "record": result.records, "subagent": result.subagents}
    taken = ", ".join(output.count(n, noun) for noun, n in counts.items() if n) or "no events"
    lines = [
        f"{'Would delete' if result.dry_run else 'Deleted'} {result.session_id}, with {taken}.",
        f"Task: {output.shortened(result.task, _QUOTED_CHARS)}",
    ]
    for title, memories in (
        ("These go too, since nothing else stated them:", result.memories),
        ("These stay, and lose it as a source:", result.kept),
    ):
        lines += [title] * bool(memories)
        lines += (
            f"  {v.memory_id}{' verified' * v.verified}: {output.shortened(v.text, _QUOTED_CHARS)}"
            for v in memories
        )
    return lines
