"""A read, as code outside the firewall sees it."""

from collections import defaultdict
from collections.abc import Collection, Iterator
from dataclasses import replace

from memsieve.domain.access import Role, View
from memsieve.domain.memory import (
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
from memsieve.firewall.verdicts.conflicts import ConflictState, Win
from memsieve.store.sessions import Sessions
from memsieve.store.table import OwnTable
from memsieve.text.secrets import outbound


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
        return _memory(self._txn.memory(memory_id))

    def memories(self, ids: Collection[str]) -> list[Memory]:
        return [_memory(each) for each in self._txn.visible(ids)]

    def hits(self, recall: Recall, view: View, step: int) -> Iterator[Hit]:
        return recall.hits(self._txn, view, step)

    def states(self, ids: Collection[str]) -> dict[str, ConflictState]:
        """Of those memories, and of everything that beats them."""
        states = defaultdict[str, ConflictState](ConflictState)
        for each, state in self._txn.link_graph.of(self._txn.visible(ids)).items():
            states[each] = replace(state, defeats=[*map(_win, state.defeats)])
        return states

    def sessions(self, view: View, limit: int, before: int | None) -> list[tuple[int, Session]]:
        """Newest first, each with its cursor."""
        found = self._tables.sessions.newest(self._narrowed(view), limit, before)
        return [(cursor, _session(each)) for cursor, each in found]

    def sessions_named(self, view: View, session_id: str) -> list[Session]:
        return [*map(_session, self._tables.sessions.named(self._narrowed(view), session_id))]

    def sessions_of(self, memory: Memory) -> list[Session]:
        """Whether a session may be seen depends on all its memories, so that is asked once."""
        key = (memory.scope, *(s.name for s in memory.sources if s.origin is Origin.SESSION))
        if key not in self._stating:
            self._stating[key] = [
                *map(_session, self._txn.sessions_of(self._txn.memory(memory.id)))
            ]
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
        self.caller.require(Role.WRITER, "add to a session")
        return SessionSoFar(self._tables.sessions, scope, session_id)

    # The rest gives ids and keyed hashes, which lead to a text only through the calls above.

    def newest(
        self, view: View, limit: int, before: int | None = None, kinds: Collection[Kind] = ()
    ) -> list[str]:
        return self._tables.memories.newest(view, limit, before, kinds)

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

    def actions(self, limit: int, before: int | None) -> list[tuple[int, Action]]:
        return self._tables.activity.newest(limit, before)

    def deliveries(self, memory_id: str) -> list[Delivery]:
        return self._tables.activity.deliveries(memory_id)

    def _narrowed(self, view: View) -> View:
        own = self.caller.view
        scopes = own.scopes if view.scopes is None else tuple(filter(own.covers, view.scopes))
        return View(scopes, view.agent if own.agent is None else own.agent)


class SessionSoFar:
    """For the writer who adds to a session, and has to tell its new events from the stored ones.

    That goes on after an admin has hidden the session, so nothing here is shown to the caller.
    """

    def __init__(self, sessions: Sessions, scope: str, session_id: str) -> None:
        self._sessions = sessions
        self.session = next(map(_session, sessions.named(View((scope,)), session_id)), None)
        self._key = self.session.key if self.session else ""
        self.taken = sessions.existing

    def events(self) -> list[Event]:
        return [*map(_event, self._sessions.events(self._key))]

    def tail(self, count: int) -> list[Event]:
        return [*map(_event, self._sessions.tail(self._key, count))]

    def event(self, event_id: str) -> Event | None:
        found = self._sessions.event(self._key, event_id)
        return found and _event(found)


def _memory(memory: Memory) -> Memory:
    subject = memory.subject and outbound(memory.subject)
    return replace(memory, text=outbound(memory.text), subject=subject)


def _win(win: Win) -> Win:
    return replace(win, winner=_memory(win.winner), loser=_memory(win.loser))


def _session(session: Session) -> Session:
    return replace(session, task=outbound(session.task))


def _event(event: Event) -> Event:
    return replace(event, content=outbound(event.content))
