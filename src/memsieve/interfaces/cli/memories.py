"""Commands that write, list and explain memories."""

from typing import Annotated, Any

import typer

from memsieve.interfaces.cli.options import (
    Cursor,
    Json,
    Limit,
    MemoryId,
    Namespace,
    Scope,
    open_sieve,
    text_argument,
)

app = typer.Typer()

Agents = Annotated[
    list[str] | None, typer.Option("--agent", help="Reserve it for this agent. Repeatable.")
]
Expiry = Annotated[str | None, typer.Option(metavar="DATE", help="When it stops being true.")]


@app.command()
def remember(
    text: Annotated[str, typer.Argument(help="The claim; - reads stdin.")],
    subject: Annotated[str | None, typer.Option(help="A short topic.")] = None,
    kind: Annotated[
        str,
        typer.Option(
            help="fact, decision, lesson, command, config, credential, rule, incident or record."
        ),
    ] = "fact",
    cite: Annotated[
        list[str] | None,
        typer.Option(help="FILE, FILE:LINE or a command such as 'make test'. Repeatable."),
    ] = None,
    evidence: Annotated[list[str] | None, typer.Option(help="What shows it. Repeatable.")] = None,
    supersedes: Annotated[str | None, typer.Option(metavar="ID", help="What it replaces.")] = None,
    created_at: Annotated[str | None, typer.Option(metavar="DATE", help="Since when.")] = None,
    expires_at: Expiry = None,
    verified: Annotated[bool, typer.Option("--verified", help="A person checked it.")] = False,
    trust_score: Annotated[float | None, typer.Option(help="Set its trust, 0 to 1.")] = None,
    agents: Agents = None,
    person: Annotated[str | None, typer.Option(help="The id of whom it is about.")] = None,
    scope: Scope = None,
    namespace: Namespace = "default",
    as_json: Json = False,
) -> None:
    """Store one memory."""
    from memsieve.interfaces.cli import output

    with open_sieve(namespace) as sieve:
        result = sieve.remember(
            text_argument(text),
            subject=subject and text_argument(subject),
            kind=kind,
            scope=scope,
            created_at=created_at,
            expires_at=expires_at,
            supersedes=supersedes,
            evidence=[text_argument(each) for each in evidence or ()],
            verified=verified,
            trust_score=trust_score,
            agents=agents,
            person=person,
            cite=cite or (),
        )
    if as_json:
        return output.show_json(result)
    output.show(output.verdicts([result.verdict]))
    if result.merged:
        output.show("Already known, so it joined that memory.")
    for replaced in result.replaced:
        output.show(f"Replaced {replaced}. To restore it: memsieve review keep {replaced}")
    for rival in result.possible_conflicts:
        output.show(f"May conflict with {rival.memory_id}: {rival.text}")
    return None


@app.command("list")
def list_memories(
    limit: Limit = 100,
    cursor: Cursor = None,
    scope: Scope = None,
    namespace: Namespace = "default",
    as_json: Json = False,
) -> None:
    """List memories with their verdicts, newest first."""
    from memsieve.interfaces.cli import output

    with open_sieve(namespace) as sieve:
        page = sieve.memories(scope=scope, limit=limit, cursor=cursor)
    if as_json:
        output.show_json(page)
    elif not page.memories:
        output.show("No memories here yet. Try `memsieve import .` or `memsieve remember TEXT`.")
    else:
        output.show(output.verdicts(page.memories))
        if page.next_cursor:
            output.show(f"There are more: --cursor {page.next_cursor}")


@app.command()
def why(memory_id: MemoryId, namespace: Namespace = "default", as_json: Json = False) -> None:
    """Tell a memory's story: its checks, sources and evidence, and who was handed it."""
    from memsieve.interfaces.cli import output

    with open_sieve(namespace) as sieve:
        story = sieve.memory(memory_id)
    if as_json:
        return output.show_json(story)
    output.show(output.verdicts([story]))
    sections: dict[tuple[str, ...], list[tuple[str, ...]]] = {
        ("Check", "", ""): [
            (c.check.value, "passed" if c.passed else "FAILED", c.reason) for c in story.checks
        ],
        ("History (UTC)", ""): [(output.moment(h.at), h.detail) for h in story.history],
        ("Evidence", ""): [(event.event_id, event.content) for event in story.evidence],
        ("Relies on",): [(citation,) for citation in story.citations],
        ("Handed to", "First", "Last", "Times"): [
            (d.agent, output.moment(d.first_at), output.moment(d.last_at), str(d.times))
            for d in story.handed_to
        ],
    }
    for headers, rows in sections.items():
        if rows:
            output.show("", output.table(*headers, rows=rows))
    return None


@app.command()
def update(
    memory_id: MemoryId,
    verified: Annotated[
        bool | None, typer.Option("--verified/--unverified", help="Whether a person checked it.")
    ] = None,
    agents: Agents = None,
    shared: Annotated[bool, typer.Option("--shared", help="Lift its reservation.")] = False,
    expires_at: Expiry = None,
    no_expiry: Annotated[bool, typer.Option("--no-expiry", help="Lift its expiry.")] = False,
    namespace: Namespace = "default",
    as_json: Json = False,
) -> None:
    """Verify a memory, reserve it for agents, or set its expiry."""
    from memsieve.interfaces.cli import output

    if (agents and shared) or (expires_at and no_expiry):
        raise typer.BadParameter("a reservation or an expiry cannot be both set and lifted")
    changes: dict[str, Any] = {} if verified is None else {"verified": verified}
    if agents or shared:
        changes["agents"] = agents
    if expires_at or no_expiry:
        changes["expires_at"] = expires_at
    if not changes:
        raise typer.BadParameter("give at least one change; --help lists them")
    with open_sieve(namespace) as sieve:
        output.show_verdict(sieve.update(memory_id, **changes), as_json=as_json)


@app.command()
def feedback(
    memory_id: MemoryId,
    outcome: Annotated[str, typer.Argument(help="helped or wrong.")],
    note: Annotated[str | None, typer.Option(help="What happened.")] = None,
    namespace: Namespace = "default",
    as_json: Json = False,
) -> None:
    """Report that a memory helped, or was wrong."""
    from memsieve.interfaces.cli import output

    with open_sieve(namespace) as sieve:
        output.show_verdict(sieve.feedback(memory_id, outcome, note=note), as_json=as_json)


@app.command()
def forget(
    memory_id: MemoryId,
    reason: Annotated[str | None, typer.Option(help="Kept in the activity feed.")] = None,
    namespace: Namespace = "default",
    as_json: Json = False,
) -> None:
    """Remove a memory for good. No import brings it back."""
    from memsieve.interfaces.cli import output

    with open_sieve(namespace) as sieve:
        result = sieve.forget(memory_id, reason=reason)
    if as_json:
        output.show_json(result)
    else:
        output.show(f"Forgot {result.memory_id}.", *result.warnings)


@app.command()
def activity(
    limit: Limit = 100,
    cursor: Cursor = None,
    scope: Scope = None,
    namespace: Namespace = "default",
    as_json: Json = False,
) -> None:
    """Show who read and wrote what, newest first."""
    from memsieve.interfaces.cli import output

    with open_sieve(namespace) as sieve:
        feed = sieve.activity(scope=scope, limit=limit, cursor=cursor)
    if as_json:
        return output.show_json(feed)
    rows = (
        (
            output.moment(e.at),
            e.agent,
            f"read: {e.note}" if e.action == "read" else e.action,
            str(len(e.memory_ids)),
            str(len(e.blocked)),
        )
        for e in feed.activity
    )
    return output.show(
        output.table("When (UTC)", "Agent", "Action", "Memories", "Blocked", rows=rows)
    )


@app.command()
def sessions(
    session_id: Annotated[str | None, typer.Argument(help="Replay this session.")] = None,
    limit: Limit = 100,
    cursor: Cursor = None,
    scope: Scope = None,
    namespace: Namespace = "default",
    as_json: Json = False,
) -> None:
    """List sessions, or replay one."""
    from memsieve.interfaces.cli import output

    with open_sieve(namespace) as sieve:
        if session_id is None:
            page = sieve.sessions(scope=scope, limit=limit, cursor=cursor)
            rows = ((s.session_id, output.moment(s.started_at), s.task) for s in page.sessions)
            listing = output.table("Session", "Started (UTC)", "Task", rows=rows)
            return output.show_json(page) if as_json else output.show(listing)
        replay = sieve.timeline(session_id, scope=scope)
    if as_json:
        return output.show_json(replay)
    events = output.table("Event", "", rows=((e.kind, e.content) for e in replay.events))
    return output.show(replay.task, "", events, "", output.verdicts(replay.memories))
