"""A write, as code outside the firewall sees it."""

from collections.abc import Collection, Sequence
from dataclasses import replace

from memsieve.domain.errors import ConflictError
from memsieve.domain.memory import (
    GUESSED_TRUST,
    SUBAGENT,
    TOOL_OUTPUT,
    Event,
    LinkKind,
    Memory,
    Origin,
    Outcome,
    Revision,
    Session,
    Source,
)
from memsieve.firewall.read.reading import Reading
from memsieve.firewall.transaction import Transaction
from memsieve.firewall.write.admission import Admitter
from memsieve.firewall.write.amend import change_audience
from memsieve.firewall.write.revisions import Update
from memsieve.text.quotations import FORGOTTEN


class Writing(Reading):
    """One transaction. It reads through the gate too, and sees its own changes."""

    def __init__(self, txn: Transaction, admitter: Admitter) -> None:
        super().__init__(txn)
        self._admitter = admitter
        self.changes, self.log = admitter.changes, txn.log

    def sessions_of(self, memory: Memory) -> list[Session]:
        self._stating.clear()  # a write may have added or hidden one
        return super().sessions_of(memory)

    def admit(
        self, memory: Memory, evidence: Sequence[Event] = (), supersedes: Memory | None = None
    ) -> str:
        """Returns its id, or that of the memory that it joined."""
        if memory.derived_from:  # a rule takes the place of any made from the same lessons
            self._txn.tables.delete_memories(self.derived_from(memory.derived_from))
        superseded = supersedes and self._txn.memory(supersedes.id)  # as it is stored
        return self._admitter.admit(self._txn, memory, evidence, superseded)

    def revise(self, revision: Revision, statements: list[Memory], *, is_dated: bool) -> None:
        """Adds what is new in a file, and retires what is gone. The caller may have dated it."""
        Update(self._txn, revision, statements, is_dated=is_dated).apply(self._admitter)

    def log_changes(self, action: str) -> None:
        if self.changes.ids:
            self.log(action, self.changes.ids)

    def reserve(self, memory_id: str, agents: tuple[str, ...]) -> None:
        for memory in self._txn.visible([memory_id]):
            change_audience(self._txn, memory, agents)
        self._txn.refresh()

    def add_source(self, memory: Memory, source: Source) -> None:
        self._txn.tables.sources.put(memory.id, memory.scope, source)
        self._txn.tables.shelf.disturb(memory.id)
        self.changes.merged.append(memory.id)
        self._txn.refresh()

    def revise_rows(self, scope: str, sources: Sequence[tuple[str, Source]]) -> None:
        """Notes which stored rows a file has lost or holds after all. None is asserted anew."""
        tables, ids = self._txn.tables, {memory_id for memory_id, _ in sources}
        were_retired = {m.id for m in tables.memories.load(ids) if m.is_retired()}
        for memory_id, source in sources:
            tables.sources.put(memory_id, scope, source)
        are_retired = {m.id for m in tables.memories.load(ids) if m.is_retired()}
        tables.shelf.disturb(*(were_retired ^ are_retired))
        # While they were gone, later memories were not compared with them.
        tables.memories.judge_again(were_retired - are_retired)
        self.changes.merged.extend(sorted(were_retired - are_retired))
        self.changes.retired.extend(sorted(are_retired - were_retired))
        self._txn.refresh()

    def approve(self, memory_id: str) -> None:
        self._txn.link(memory_id, memory_id, LinkKind.APPROVED)
        self._txn.refresh()

    def hold_as_guessed(self, memory_id: str) -> None:
        """Unless something other than transcripts, or someone, stands behind it."""
        for memory in self._txn.visible([memory_id]):
            is_guessed = all(s.origin is Origin.SESSION and not s.local_id for s in memory.sources)
            has_helped = any(each.outcome is Outcome.HELPED for each in memory.feedback)
            if is_guessed and not (memory.decisions or memory.verified or has_helped):
                held = replace(memory, unsupported=True, fixed_trust=GUESSED_TRUST)
                self._txn.tables.memories.update(held)
        self._txn.refresh()

    def take_back(self, session: Session, event_id: str) -> None:
        """The user rewound to before that event, so nothing said since then is their word."""
        tables = self._txn.tables
        ids = [event.event_id for event in tables.sessions.events(session.key)]
        undone = set(ids[ids.index(event_id) :] if event_id in ids else ())
        stated = tables.sources.of(session.scope, Origin.SESSION, session.session_id)
        for memory in tables.memories.load({each for each, _ in stated}):
            is_theirs_alone = len(memory.sources) == 1 and not (memory.decisions or memory.verified)
            if is_theirs_alone and memory.evidence and undone.issuperset(memory.evidence):
                tables.delete_memories([memory.id, *tables.memories.derived_from([memory.id])])
        self._txn.refresh()

    def add_session(self, session: Session) -> None:
        if self._txn.tables.is_deleted(session.scope, session.session_id):
            raise ConflictError("a session with that id was deleted, and stays out")
        self._txn.tables.sessions.add(session)

    def set_private(self, session: Session, is_private: bool) -> None:
        """With its subagents' sessions."""
        sessions, view = self._txn.tables.sessions, self.caller.view.only(session.scope)
        for each in [session, *sessions.starting(view, session.session_id + SUBAGENT)]:
            if each.owner == session.owner:
                sessions.set_private(each.key, is_private)
        self._txn.refresh()

    def set_impersonal(self, session: Session) -> None:
        self._txn.tables.sessions.set_impersonal(session.key)

    def set_task(self, session: Session, task: str) -> None:
        self._txn.tables.sessions.set_task(session.key, task)

    def add_event(self, event: Event) -> None:
        is_captured, ages = not self.caller.is_operator, event.kind in TOOL_OUTPUT
        self._txn.tables.sessions.add_event(event, is_captured=is_captured, ages=ages)

    def blank_events(self, keys: Collection[str]) -> None:
        """Those that back no memory."""
        sessions = self._txn.tables.sessions
        for key in set(keys) - sessions.still_cited(keys):
            sessions.set_content(key, FORGOTTEN)
