"""Writes what a caller may see as the JSON Lines that `import` restores."""

from collections.abc import Callable, Iterator
from dataclasses import asdict

from memsieve.domain.access import View
from memsieve.domain.memory import Memory, Origin, Source
from memsieve.firewall.upkeep_door import Transaction, UpkeepDoor
from memsieve.store.table import NO_CURSOR
from memsieve.text.secrets import outbound, redact_quickly
from memsieve.upkeep.exports import archive
from memsieve.upkeep.exports.export_annex import annex_lines
from memsieve.upkeep.transfers import Transfers

_PAGE = 64


def export_lines(door: UpkeepDoor, scope: str | None) -> Iterator[str]:
    """One snapshot of the store. An admin who names no scope gets the whole namespace."""
    caller = door.caller
    view = caller.view if caller.is_admin and scope is None else caller.reading(scope)
    return _lines(door, view)


def _lines(door: UpkeepDoor, view: View) -> Iterator[str]:
    with door.reading() as txn:
        sources, is_admin = txn.tables.sources, txn.caller.is_admin
        keys = (sources.own_key(), *sources.inherited_keys) if is_admin else ()
        start = archive.Start(
            version=archive.VERSION, exported_at=txn.now, keys=tuple(key.hex() for key in keys)
        )
        yield start.written()
        count = 0
        memories = _memories(txn, view, lambda name: door.store.secret(f"session {name}").hex())
        annex = annex_lines(door, txn.tables, view) if is_admin else iter(())
        for part in (_revisions(txn, view), _sessions(txn, view), memories, annex):
            for line in part:
                count += 1
                yield line.written()
        yield archive.End(lines=count).written()


def _revisions(txn: Transaction, view: View) -> Iterator[archive.RevisionLine]:
    """For admins only: they hold paths, and a file may have stated nothing but reserved notes."""
    if txn.caller.is_admin:
        for scope in filter(view.covers, txn.tables.own(Transfers).scopes_with_files()):
            for revision in txn.tables.sources.revisions(scope).values():
                yield archive.RevisionLine(**asdict(revision))


def _sessions(txn: Transaction, view: View) -> Iterator[archive.SessionLine | archive.EventLine]:
    for _, session in reversed(txn.tables.sessions.newest(view, NO_CURSOR, None)):
        yield archive.SessionLine(
            scope=session.scope,
            session_id=session.session_id,
            task=outbound(session.task),
            started_at=session.started_at,
            agent=session.agent,
            repo_name=session.repo_name and outbound(session.repo_name),
            repo_url=session.repo_url and outbound(session.repo_url),
            audience=session.audience,
        )
        for event in txn.tables.own(Transfers).events(session.key):
            yield archive.EventLine(
                scope=session.scope,
                session_id=session.session_id,
                event_id=event.event_id,
                kind=event.kind,
                content=outbound(event.content),
                at=event.at,
            )


def _memories(
    txn: Transaction, view: View, disguise: Callable[[str], str]
) -> Iterator[archive.MemoryLine]:
    arrival = 0
    while judged := txn.tables.own(Transfers).memories_after(view, arrival, _PAGE):
        txn.refresh()  # drops the page before
        for memory in txn.visible(list(judged)):
            arrival = memory.arrival
            line = _memory(txn, memory, disguise)
            digest = line.digest() if line.released else None
            yield line.model_copy(update={"judged": judged[memory.id], "release_digest": digest})


def _memory(txn: Transaction, memory: Memory, disguise: Callable[[str], str]) -> archive.MemoryLine:
    caller = txn.caller
    text, subject = redact_quickly(memory.text), redact_quickly(memory.subject or "")
    sessions = {session.key: session.session_id for session in txn.sessions_of(memory)}

    def name_of(source: Source) -> str:
        is_hidden = source.origin is Origin.SESSION and source.name not in sessions.values()
        return disguise(source.name) if is_hidden else source.name

    return archive.MemoryLine(
        memory_id=memory.id,
        scope=memory.scope,
        kind=memory.kind,
        text=text.text,
        own_words=outbound(memory.own_words) if memory.context else None,
        negated=memory.is_negated,
        subject=subject.text or None,
        person=memory.person,
        agents=list(memory.agents),
        author=memory.author,
        created_at=memory.created_at,
        expires_at=memory.expires_at,
        verified=memory.verified,
        unsupported=memory.unsupported,
        fixed_trust=memory.fixed_trust,
        reinforcements=memory.reinforcements,
        secrets=tuple(dict.fromkeys(memory.secrets + text.kinds + subject.kinds)),
        injections=memory.injections,
        released=memory.released,
        sources=tuple(_source(memory, source, name_of(source)) for source in memory.sources),
        evidence=tuple(_evidence(txn, memory, sessions)),
        feedback=tuple(_feedback(txn, memory)),
        citations=memory.citations,
        worktree=memory.worktree if caller.is_admin or caller.local else None,
        derived_from=tuple(origin.id for origin in txn.visible(memory.derived_from)),
        lost_columns=tuple(
            archive.LostColumnItem(**asdict(each))
            for each in txn.tables.own(Transfers).lost_columns(memory.id)
        ),
        links=tuple(_links(txn, memory)),
    )


def _source(memory: Memory, source: Source, name: str) -> archive.SourceItem:
    return archive.SourceItem(
        origin=source.origin,
        name=name,
        first_at=source.first_at,
        last_at=source.last_at,
        line=source.line,
        local_id=source.local_id if name == source.name else "",
        retired_at=source.retired_at,
        wording=None if source.fingerprint == memory.fingerprint else source.fingerprint,
    )


def _evidence(
    txn: Transaction, memory: Memory, sessions: dict[str, str]
) -> Iterator[archive.EvidenceItem]:
    for event in txn.tables.sessions.evidence(memory.id):
        if event.session_key is None:
            yield archive.EvidenceItem(
                event_id=event.event_id,
                kind=event.kind,
                content=outbound(event.content),
                at=event.at,
            )
        else:
            # Of a session that the caller may not see, only the id that the verdict shows.
            session_id = sessions.get(event.session_key)
            yield archive.EvidenceItem(event_id=event.event_id, session_id=session_id)


def _feedback(txn: Transaction, memory: Memory) -> Iterator[archive.FeedbackItem]:
    for report in memory.feedback:
        may_read = txn.caller.is_admin or report.agent == txn.caller.name
        note = outbound(report.note) if report.note and may_read else None
        yield archive.FeedbackItem(
            agent=report.agent, outcome=report.outcome, at=report.at, note=note
        )


def _links(txn: Transaction, memory: Memory) -> Iterator[archive.LinkItem]:
    links = txn.tables.links.touching([memory.id])
    others = txn.visible([link.other(memory.id) for link in links])
    earlier = {other.id for other in others if other.arrival < memory.arrival}
    if txn.caller.is_admin:
        links += [link for link in memory.decisions if link.source == link.target]
    for link in links:
        if link.other(memory.id) in {*earlier, memory.id}:
            yield archive.LinkItem(**asdict(link))
        elif link.kind.is_decision and not txn.visible([link.other(memory.id)]):
            if txn.caller.is_admin:
                yield archive.LinkItem(**asdict(link))
            elif link in memory.overrulings():
                yield archive.LinkItem(**asdict(link) | {"source": "unseen"})
