"""A read, as code outside the firewall sees it."""

from collections import defaultdict
from collections.abc import Collection, Iterator
from dataclasses import replace

from memsieve.domain.access import View
from memsieve.domain.errors import ConflictError
from memsieve.domain.memory import (
    FORGOTTEN_ID,
    Action,
    Event,
    Kind,
    Link,
    Memory,
    Origin,
    Revision,
    Session,
    Source,
)
from memsieve.domain.results import Delivery, Verdict
from memsieve.firewall.read.recall import Hit, Recall
from memsieve.firewall.transaction import Transaction
from memsieve.firewall.verdicts.conflicts import ConflictState
from memsieve.store.store import Tables
from memsieve.store.table import OwnTable
from memsieve.text.secrets import outbound

ID_IS_TAKEN = "that session id is taken in this scope; use another"
"""One answer whatever was sent, so that nothing in the session can be guessed at."""


class Reading:
    """One snapshot. It gives only what the caller may see, with every text redacted again."""

    def __init__(self, txn: Transaction) -> None:
        self._txn, self._tables = txn, txn.tables
        self.caller, self.now = txn.caller, txn.now
        self._stating: dict[tuple[str, ...], list[Session]] = {}

    def table(self, kind: type[OwnTable]) -> OwnTable:
        """A feature's own queries. They name no column that holds a memory's or session's text."""
        return self._tables.own(kind)

    def verdict(self, memory_id: str) -> Verdict:
        return self._txn.verdict(memory_id)

    def verdicts(self, ids: Collection[str]) -> list[Verdict]:
        return self._txn.verdicts(self._txn.visible(ids))

    def memory(self, memory_id: str) -> Memory:
        return self._shown(self._txn.memory(memory_id))

    def own_memory(self, memory_id: str) -> Memory:
        return self._shown(self._txn.own_memory(memory_id))

    def memories(self, ids: Collection[str]) -> list[Memory]:
        return [*map(self._shown, self._txn.visible(ids))]

    def judged(self, ids: Collection[str]) -> list[tuple[Memory, Verdict]]:
        memories = self._txn.visible(ids)
        pairs = zip(memories, self._txn.verdicts(memories), strict=True)
        return [(self._shown(memory, verdict.text), verdict) for memory, verdict in pairs]

    def hits(self, recall: Recall, view: View, step: int) -> Iterator[Hit]:
        return recall.hits(self._txn, view, step)

    def states(self, ids: Collection[str]) -> dict[str, ConflictState]:
        """Of those memories, and of everything that beats them."""
        states = defaultdict[str, ConflictState](ConflictState)
        for each, state in self._txn.link_graph.of(self._txn.visible(ids)).items():
            defeats, cuts = (
                [replace(w, winner=self._shown(w.winner), loser=self._shown(w.loser)) for w in wins]
                for wins in (state.defeats, state.cuts)
            )
            states[each] = replace(state, defeats=defeats, cuts=cuts)
        return states

    def sessions(self, view: View, limit: int, before: int | None) -> list[tuple[int, Session]]:
        """Newest first, each with its cursor."""
        found = self._tables.sessions.newest(self._narrowed(view), limit, before)
        return [(cursor, _session(each)) for cursor, each in found]

    def sessions_named(self, view: View, session_id: str) -> list[Session]:
        return [*map(_session, self._tables.sessions.named(self._narrowed(view), session_id))]

    def sessions_of(self, memory: Memory) -> list[Session]:
        """Whether a session may be seen depends on all its memories, so that is asked once."""
        key = (memory.scope, *memory.source_names(Origin.SESSION))
        if key not in self._stating:
            found = self._txn.sessions_of(self._txn.memory(memory.id))
            self._stating[key] = [*map(_session, found)]
        return self._stating[key]

    def events(self, scope: str, session_id: str) -> list[Event]:
        sessions = self.sessions_named(View((scope,)), session_id)
        return [_event(e) for each in sessions for e in self._tables.sessions.events(each.key)]

    def evidence(self, memory: Memory) -> list[Event]:
        """What was given with it, and its events in the sessions that the caller may see."""
        keys = {None, *(session.key for session in self.sessions_of(memory))}
        events = self._tables.sessions.evidence(self._txn.memory(memory.id).id)
        return [_event(each) for each in events if each.session_key in keys]

    def continuing(self, scope: str, session_id: str) -> "SessionSoFar":
        so_far = SessionSoFar(self._tables, self.caller.writing(scope), session_id)
        owner = so_far.session and so_far.session.owner
        if owner not in (None, self.caller.key_name) and not self.caller.is_operator:
            raise ConflictError(ID_IS_TAKEN)
        return so_far

    def actions(self, limit: int, before: int | None) -> list[tuple[int, Action]]:
        found = self._tables.activity.newest(limit, before)
        return [(cursor, replace(a, note=self._note(a.agent, a.note))) for cursor, a in found]

    def deliveries(self, memory_id: str) -> list[Delivery]:
        found = self._tables.activity.deliveries(memory_id)
        return [each for each in found if self.caller.may_see_deeds_of(each.agent)]

    # The rest gives ids and keyed hashes, which lead to a text only through the calls above.

    def newest(
        self,
        view: View,
        limit: int,
        before: int | None = None,
        kinds: Collection[Kind] = (),
        subjects: Collection[str] | None = None,
    ) -> list[str]:
        return self._tables.memories.newest(view, limit, before, kinds, subjects)

    def of_person(self, person: str, view: View, limit: int, before: int | None) -> list[str]:
        return self._tables.memories.of_person(person, self._narrowed(view), limit, before)

    def mentioning(self, word: str | None, kinds: Collection[Kind], view: View) -> list[str]:
        return self._tables.memories.mentioning(word, kinds, self._narrowed(view))

    def with_words_of(self, memory: Memory) -> list[str]:
        return self._tables.memories.with_words(memory)

    def derived_from(self, ids: Collection[str]) -> list[str]:
        return self._tables.memories.derived_from(ids)

    def links(self, ids: Collection[str]) -> list[Link]:
        return self._tables.links.touching(ids)

    def sources(self, scope: str, origin: Origin, name: str) -> list[tuple[str, Source]]:
        return self._tables.sources.of(scope, origin, name)

    def revisions(self, scope: str) -> list[Revision]:
        return list(self._tables.sources.revisions(scope).values())

    def forgotten(self, scope: str, fingerprints: Collection[str]) -> set[str]:
        return self._tables.sources.buried(scope, fingerprints)

    def has_forgotten(self, scope: str) -> bool:
        return self._tables.sources.has_forgotten(scope)

    def _shown(self, memory: Memory, redacted_text: str | None = None) -> Memory:
        return replace(
            memory,
            text=redacted_text or outbound(memory.text),
            subject=memory.subject and outbound(memory.subject),
            feedback=tuple(replace(f, note=self._note(f.agent, f.note)) for f in memory.feedback),
        )

    def _note(self, agent: str, note: str | None) -> str | None:
        return outbound(note) if note and self.caller.may_see_deeds_of(agent) else None

    def _narrowed(self, view: View) -> View:
        own = self.caller.view
        scopes = own.scopes if view.scopes is None else tuple(filter(own.covers, view.scopes))
        agent = view.agent if own.agent is None else own.agent
        return replace(own, scopes=scopes, agent=agent, person=own.person or view.person)


class SessionSoFar:
    """For the writer who adds to a session, and has to tell its new events from the stored ones.

    That goes on after an admin has hidden the session, so nothing here is shown to the caller.
    """

    def __init__(self, tables: Tables, scope: str, session_id: str) -> None:
        self._sessions, self._sources, self._scope = tables.sessions, tables.sources, scope
        self.session = next(map(_session, self._sessions.named(View((scope,)), session_id)), None)
        self._key = self.session.key if self.session else ""
        self.is_deleted = not self.session and tables.is_deleted(scope, session_id)

    def taken(self, event_keys: Collection[str]) -> set[str]:
        """The events not to store: those that are stored, and those of any deleted session."""
        if self.is_deleted:
            return set(event_keys)
        buried = self._sources.buried(self._scope, [FORGOTTEN_ID + each for each in event_keys])
        return self._sessions.existing(event_keys) | {b.removeprefix(FORGOTTEN_ID) for b in buried}

    def events(self) -> list[Event]:
        return [*map(_event, self._sessions.events(self._key))]

    def tail(self, count: int) -> list[Event]:
        return [*map(_event, self._sessions.tail(self._key, count))]

    def event(self, event_id: str) -> Event | None:
        found = self._sessions.event(self._key, event_id)
        return found and _event(found)


def _session(session: Session) -> Session:
    return replace(session, task=outbound(session.task))


def _event(event: Event) -> Event:
    return replace(event, content=outbound(event.content))
