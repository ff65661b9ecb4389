"""Writes what a caller may see as the JSON Lines that `import` restores."""

from collections.abc import Callable, Iterator
from typing import TypeVar

from memsieve.domain.access import View
from memsieve.domain.fields import Request
from memsieve.domain.memory import Memory, Origin, Source
from memsieve.firewall.upkeep_door import Transaction, UpkeepDoor
from memsieve.store.table import NO_CURSOR
from memsieve.text.secrets import outbound, redact_quickly
from memsieve.upkeep.exports import archive
from memsieve.upkeep.exports.export_admin_lines import export_admin_lines
from memsieve.upkeep.transfers import Transfers

_PAGE = 64
_Model = TypeVar("_Model", bound=Request)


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
        admin = export_admin_lines(door, txn.tables, view) if is_admin else iter(())
        for part in (_revisions(txn, view), _sessions(txn, view), memories, admin):
            for line in part:
                count += 1
                yield line.written()
        yield archive.End(lines=count).written()


def _like(model: type[_Model], record: object, /, **changed: object) -> _Model:
    """The record's value for each of the model's fields that it has, unless that is `changed`."""
    same = {name: getattr(record, name) for name in model.model_fields if hasattr(record, name)}
    return model(**same | changed)


def _revisions(txn: Transaction, view: View) -> Iterator[archive.RevisionLine]:
    """For admins only: they hold paths, and a file may have stated nothing but reserved notes."""
    if txn.caller.is_admin:
        for scope in filter(view.covers, txn.tables.own(Transfers).scopes_with_files()):
            for revision in txn.tables.sources.revisions(scope).values():
                yield _like(archive.RevisionLine, revision)


def _sessions(txn: Transaction, view: View) -> Iterator[archive.SessionLine | archive.EventLine]:
    for _, session in reversed(txn.tables.sessions.newest(view, NO_CURSOR, None)):
        yield _like(
            archive.SessionLine,
            session,
            task=outbound(session.task),
            repo_name=session.repo_name and outbound(session.repo_name),
            repo_url=session.repo_url and outbound(session.repo_url),
        )
        place = {"scope": session.scope, "session_id": session.session_id}
        for event in txn.tables.own(Transfers).events(session.key):
            yield _like(archive.EventLine, event, **place, content=outbound(event.content))


def _memories(
    txn: Transaction, view: View, disguise: Callable[[str], str]
) -> Iterator[archive.MemoryLine]:
    arrival = 0
    while judged := txn.tables.own(Transfers).memories_after(view, arrival, _PAGE):
        txn.refresh()  # drops the page before
        # The page may end with excerpts that are hidden with their session.
        arrival = txn.tables.memories.load([[*judged][-1]])[0].arrival
        for memory in txn.visible(list(judged)):
            line = _memory(txn, memory, disguise)
            digest = line.digest() if line.released else None
            yield line.model_copy(update={"judged": judged[memory.id], "release_digest": digest})


def _memory(txn: Transaction, memory: Memory, disguise: Callable[[str], str]) -> archive.MemoryLine:
    caller = txn.caller
    text, subject = redact_quickly(memory.text), redact_quickly(memory.subject or "")
    sessions = {session.key: session.session_id for session in txn.sessions_of(memory)}

    def source_item(source: Source) -> archive.SourceItem:
        is_hidden = source.origin is Origin.SESSION and source.name not in sessions.values()
        hidden = {"name": disguise(source.name), "local_id": ""} if is_hidden else {}
        wording = None if source.fingerprint == memory.fingerprint else source.fingerprint
        return _like(archive.SourceItem, source, wording=wording, **hidden)

    lost_columns = txn.tables.own(Transfers).lost_columns(memory.id)
    return _like(
        archive.MemoryLine,
        memory,
        memory_id=memory.id,
        text=text.text,
        own_words=outbound(memory.own_words) if memory.context else None,
        negated=memory.is_negated,
        subject=subject.text or None,
        agents=list(memory.agents),
        secrets=tuple(dict.fromkeys(memory.secrets + text.kinds + subject.kinds)),
        sources=tuple(map(source_item, memory.sources)),
        evidence=tuple(_evidence(txn, memory, sessions)),
        feedback=tuple(_feedback(txn, memory)),
        worktree=memory.worktree if caller.is_admin or caller.local else None,
        derived_from=tuple(origin.id for origin in txn.visible(memory.derived_from)),
        lost_columns=tuple(_like(archive.LostColumnItem, each) for each in lost_columns),
        links=tuple(_links(txn, memory)),
    )


def _evidence(
    txn: Transaction, memory: Memory, sessions: dict[str, str]
) -> Iterator[archive.EvidenceItem]:
    for event in txn.tables.sessions.evidence(memory.id):
        if event.session_key is None:
            yield _like(archive.EvidenceItem, event, content=outbound(event.content))
        else:
            # Of a session that the caller may not see, only the id that the verdict shows.
            session_id = sessions.get(event.session_key)
            yield archive.EvidenceItem(event_id=event.event_id, session_id=session_id)


def _feedback(txn: Transaction, memory: Memory) -> Iterator[archive.FeedbackItem]:
    for report in memory.feedback:
        may_read = txn.caller.is_admin or report.agent == txn.caller.name
        note = outbound(report.note) if report.note and may_read else None
        yield _like(archive.FeedbackItem, report, note=note)


def _links(txn: Transaction, memory: Memory) -> Iterator[archive.LinkItem]:
    links = txn.tables.links.touching([memory.id])
    others = txn.visible([link.other(memory.id) for link in links])
    earlier = {other.id for other in others if other.arrival < memory.arrival}
    if txn.caller.is_admin:
        links += [link for link in memory.decisions if link.source == link.target]
    for link in links:
        if link.other(memory.id) in {*earlier, memory.id}:
            yield _like(archive.LinkItem, link)
        elif link.kind.is_decision and not txn.visible([link.other(memory.id)]):
            if txn.caller.is_admin:
                yield _like(archive.LinkItem, link)
            elif link in memory.overrulings(of_parts=True):
                yield _like(archive.LinkItem, link, source="unseen")
