"""The commands under "Review and correct"."""

from pathlib import Path
from typing import Annotated, Any

from rich.console import RenderableType
from typer import Argument, BadParameter, Context, Option, Typer

from memsieve.interfaces.cli import options, output
from memsieve.interfaces.cli.invocation import Invocation, in_project

review = Typer(help="List disputes and held memories, and rule on them.")

OtherId = Annotated[
    str | None, Argument(metavar="[OTHER]", help="The other side. Default: all of them.")
]


@review.callback(invoke_without_command=True)
@in_project
def list_for_review(
    cli: Invocation, context: Context, limit: options.Limit = 100, scope: options.Scope = None
) -> None:
    if context.invoked_subcommand is not None:
        sources = map(context.get_parameter_source, context.params)
        if any(source and source.name == "COMMANDLINE" for source in sources):
            raise BadParameter(f"put options after `{context.invoked_subcommand}`")
        return

    queue = cli.sieve.review(scope=scope, limit=limit)
    if cli.as_json:
        output.show_json(queue)
        return
    for dispute in queue.disputes:
        output.show(output.plain(dispute.reason, "bold"), output.verdicts(dispute.memories), "")
    if queue.disputes:
        output.show("Settle one with `memsieve review keep ID` or `memsieve review both ID`.", "")
    if queue.held:
        hint = "`memsieve review release ID` serves a false alarm; `memsieve forget ID` deletes."
        output.show(output.plain("Held", "bold"), output.verdicts(queue.held), "", hint)
    if queue.truncated:
        output.show("There are more: raise --limit.")
    if not queue.disputes and not queue.held:
        output.show("Nothing needs a decision.")


@review.command()
@in_project
def keep(cli: Invocation, memory_id: options.MemoryId, other: OtherId = None) -> None:
    """Rule for this memory. That settles its dispute, or restores it if it was replaced."""
    _settle(cli, memory_id, "keep", other)


@review.command()
@in_project
def both(cli: Invocation, memory_id: options.MemoryId, other: OtherId = None) -> None:
    """Rule that this memory and its rival are both true."""
    _settle(cli, memory_id, "keep_both", other)


@review.command()
@in_project
def release(cli: Invocation, memory_id: options.MemoryId) -> None:
    """Serve a memory that was held by a false alarm."""
    _settle(cli, memory_id, "release", None)


@review.command()
@in_project
def undo(cli: Invocation, memory_id: options.MemoryId, other: OtherId = None) -> None:
    """Take back the last ruling on this memory."""
    _settle(cli, memory_id, "undo", other)


def _settle(cli: Invocation, memory_id: str, ruling: str, other: str | None) -> None:
    verdict = cli.sieve.settle(memory_id, ruling, other_id=other)
    cli.report(verdict, output.verdicts([verdict]))


@in_project
def update(
    cli: Invocation,
    memory_id: options.MemoryId,
    verified: Annotated[
        bool | None, Option("--verified/--unverified", help="Whether a person checked it.")
    ] = None,
    agents: options.Agents = None,
    shared: Annotated[bool, Option("--shared", help="Lift its reservation.")] = False,
    expires_at: options.Expiry = None,
    no_expiry: Annotated[bool, Option("--no-expiry", help="Lift its expiry.")] = False,
) -> None:
    """Verify a memory, reserve it for agents, or set its expiry."""
    if (agents and shared) or (expires_at and no_expiry):
        raise BadParameter("a reservation or an expiry cannot be both set and lifted")
    changes: dict[str, Any] = {} if verified is None else {"verified": verified}
    if agents or shared:
        changes["agents"] = agents
    if expires_at or no_expiry:
        changes["expires_at"] = expires_at
    if not changes:
        raise BadParameter("give at least one change; --help lists them")
    verdict = cli.sieve.update(memory_id, **changes)
    cli.report(verdict, output.verdicts([verdict]))


@in_project
def feedback(
    cli: Invocation,
    memory_id: options.MemoryId,
    outcome: Annotated[str, Argument(help="helped or wrong.")],
    note: Annotated[str | None, Option(help="What happened.")] = None,
) -> None:
    """Report that a memory helped, or was wrong."""
    verdict = cli.sieve.feedback(memory_id, outcome, note=note)
    cli.report(verdict, output.verdicts([verdict]))


@in_project
def audit(
    cli: Invocation,
    task: options.Task,
    top_k: options.TopK = 12,
    as_of: options.AsOf = None,
    scope: options.Scope = None,
) -> None:
    """Show the verdict on each memory that a task recalls."""
    result = cli.sieve.audit(options.text_argument(task), top_k=top_k, scope=scope, as_of=as_of)
    summary = f"{result.passed_count} passed, {result.blocked_count} blocked"
    cli.report(result, output.verdicts(result.candidates), summary)


@in_project
def improve(cli: Invocation, scope: options.Scope = None) -> None:
    """Distil lessons that keep coming up into rules."""
    result = cli.sieve.improve(scope=scope)
    if result.rules:
        cli.report(result, output.verdicts(result.rules), f"{result.created} new.")
    else:
        cli.report(result, "No lesson has come up more than once yet.")


@in_project
def rules(
    cli: Invocation,
    query: Annotated[str | None, Argument(help="Only the rules for this task.")] = None,
    write: Annotated[
        Path | None,
        Option(metavar="FILE", help="Keep them in a marked section of FILE: AGENTS.md."),
    ] = None,
    scope: options.Scope = None,
) -> None:
    """List the rules that pass, or write them into an AGENTS.md."""
    if query and write:
        raise BadParameter("--write takes all of a project's rules, and no query")
    view: RenderableType
    if write:
        result = cli.sieve.write_rules(write, scope=scope)
        view = f"{write} now lists {len(result.rules)} of the rules."
    else:
        result = cli.sieve.rules(query, scope=scope)
        view = output.verdicts(result.rules) if result.rules else "No rule applies."
    more = ["There are more; these are the newest."] if result.truncated else []
    cli.report(result, view, *more)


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
