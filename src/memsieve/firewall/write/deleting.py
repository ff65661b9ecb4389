"""Deletes a session for good. Its words are not buried: another session may say them again."""

import hashlib
from collections.abc import Sequence

from memsieve.domain.access import Role, View
from memsieve.domain.errors import ConflictError, NotFoundError
from memsieve.domain.memory import FORGOTTEN_ID, SUBAGENT, Kind, Memory, Origin, Session, Source
from memsieve.domain.retention import DeleteSessionRequest, SessionDeletion
from memsieve.firewall.core import Firewall
from memsieve.firewall.transaction import Transaction
from memsieve.firewall.write.forget import bridge_chain, remove, scrub
from memsieve.store.table import NO_CURSOR
from memsieve.text.secrets import outbound


def delete_session(
    firewall: Firewall, session: Session, request: DeleteSessionRequest
) -> SessionDeletion:
    firewall.caller.require(Role.WRITER, "delete a session")
    view = firewall.caller.reading(session.scope)
    with firewall.reading() if request.dry_run else firewall.writing() as txn:
        sessions = txn.tables.sessions
        if not (found := sessions.named(view, session.session_id)):
            raise NotFoundError("there is no session with that id")
        plan = _Plan(txn, found + sessions.starting(view, session.session_id + SUBAGENT))
        if found[0].owner not in (None, txn.caller.key_name):
            txn.caller.require(Role.ADMIN, "delete a conversation that someone else has shared")
        if any(memory.is_protected for memory in plan.gone + plan.kept):
            txn.caller.require(Role.ADMIN, "delete what a person has verified or decided")
        preview = plan.preview()
        if request.dry_run:
            return preview
        if request.plan not in (None, preview.plan):
            raise ConflictError("the session has changed since the preview, so nothing was deleted")
        txn.log("delete_session", [memory.id for memory in plan.gone])
        plan.carry_out()
    warnings = scrub(firewall, "The session is deleted")
    return preview.model_copy(update={"dry_run": False, "warnings": warnings})


def delete_again(txn: Transaction) -> int:
    """In a store that has just learned of deletions. Returns how many memories go."""
    tables, count = txn.tables, 0
    for _, session in tables.sessions.newest(View(), NO_CURSOR, None):
        # Also by its key, since an erasure may have changed its id before it was deleted.
        is_buried = tables.sources.buried(session.scope, [FORGOTTEN_ID + session.key])
        if is_buried or tables.is_deleted(session.scope, session.session_id):
            (plan := _Plan(txn, [session])).carry_out()
            count += len(plan.gone)
    return count


class _Plan:
    def __init__(self, txn: Transaction, sessions: Sequence[Session]) -> None:
        """The sessions are of one scope, and any after the first are its subagents'."""
        self._txn, self._sessions, self._scope = txn, sessions, sessions[0].scope
        self._names = {session.session_id for session in sessions}
        self._keys = [session.key for session in sessions]
        tables = txn.tables
        stated = (tables.sources.of(self._scope, Origin.SESSION, name) for name in self._names)
        ids = {each for found in stated for each, _ in found}
        touched = self._load(ids | tables.sessions.backed_by(self._keys))
        own = {memory.id for memory in touched if all(map(self._is_its, memory.sources))}
        own.update(tables.memories.derived_from(own))
        self.gone = self._load(own)
        self.kept = [memory for memory in touched if memory.id not in own]

    def preview(self) -> SessionDeletion:
        txn, session = self._txn, self._sessions[0]
        gone, kept = (txn.visible([m.id for m in each]) for each in (self.gone, self.kept))
        claims = [memory for memory in gone if memory.kind is not Kind.RECORD]
        events = txn.tables.sessions.count_events(self._keys)
        ids = [[(memory.id, memory.is_protected) for memory in each] for each in (gone, kept)]
        return SessionDeletion(
            session_id=session.session_id,
            scope=session.scope,
            task=outbound(session.task),
            subagents=len(self._sessions) - 1,
            events=events,
            records=len(gone) - len(claims),
            memories=txn.verdicts(claims),
            kept=txn.verdicts(kept),
            plan=hashlib.sha256(repr((sorted(self._keys), events, ids)).encode()).hexdigest()[:16],
            dry_run=True,
            warnings=[],
        )

    def carry_out(self) -> None:
        txn, tables = self._txn, self._txn.tables
        ids = [memory.id for memory in self.gone]
        linked = {end for link in tables.links.touching(ids) for end in (link.source, link.target)}
        for memory in self.gone:
            if memory.overrulings():
                remove(txn, [memory])  # its words are buried, or they would come back unopposed
            elif memory.id in linked:
                bridge_chain(txn, memory)
                tables.delete_memories([memory.id])
        tables.delete_memories(ids)
        for memory in self.kept:
            for source in filter(self._is_its, memory.sources):
                tables.sources.remove(memory.id, source)
        for session in self._sessions:
            tables.bury_session(self._scope, session.session_id)
            # A resumed session repeats these events, and must not bring them back as its own.
            ids += [session.key, *tables.sessions.delete(session.key)]
        tables.sources.bury(self._scope, [FORGOTTEN_ID + each for each in ids])
        txn.refresh()

    def _is_its(self, source: Source) -> bool:
        return source.origin is Origin.SESSION and source.name in self._names

    def _load(self, ids: set[str]) -> list[Memory]:
        return sorted(self._txn.tables.memories.load(ids), key=lambda memory: memory.arrival)
