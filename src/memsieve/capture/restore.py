"""Restores a Memsieve export: as it was, but redacted and screened again."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import Path

from memsieve.capture.formats.archive import Line, Start
from memsieve.capture.formats.archive_reader import Content, read_archive
from memsieve.capture.job import Job
from memsieve.capture.rescreening import Restored, Screened, rescreen
from memsieve.domain.access import View
from memsieve.domain.errors import InvalidInputError
from memsieve.domain.memory import (
    Check,
    Event,
    Kind,
    Link,
    Memory,
    Origin,
    Revision,
    Session,
)
from memsieve.firewall.amend import change_audience
from memsieve.firewall.backlog import catch_up
from memsieve.firewall.forget import FORGOTTEN, FORGOTTEN_ID, without
from memsieve.firewall.gate import Gate
from memsieve.firewall.indexing import Entry, entries_for, index
from memsieve.firewall.precedents import find_precedents, inherit, restricted
from memsieve.store.sql import to_micros

_BATCH_LINES = 128
_BATCH_BYTES = 1_000_000
_FRESH, _SHARED = "fresh", "shared"


@dataclass(frozen=True, slots=True)
class _Step:
    line: int
    part: str
    """The export and the scope that it comes from."""
    screened: Screened


def restore(job: Job, path: Path, take: Callable[[Line], None]) -> None:
    """Stores the memories, sessions and revisions. `take` is shown every line, for the rest."""
    _Restore(job, path).run(take)


class _Restore:
    def __init__(self, job: Job, path: Path) -> None:
        self._job, self._path, self._tally = job, path, job.tally
        self._export = ""
        self._has_neighbours = False
        self._has_cleared = False
        self._released = 0
        self._ids: set[str] = set()
        self._amended: dict[str, int] | None = None

    def run(self, take: Callable[[Line], None]) -> None:
        size = self._path.stat().st_size
        batch: list[_Step] = []
        start = 0
        for row, line in read_archive(self._path):
            try:
                if line is None:
                    raise InvalidInputError(row.problem)
                if isinstance(line, Content):
                    scope = self._job.request.scope or line.scope
                    screened = rescreen(self._job.firewall, line, scope)
                    batch.append(_Step(row.line, f"{self._export} {line.scope}", screened))
                elif isinstance(line, Start):
                    self._commit(batch)
                    batch = []
                    self._start(line)
                take(line)
            except InvalidInputError as error:
                self._tally.report(self._path, row.line, error)
            if len(batch) >= _BATCH_LINES or row.end - start >= _BATCH_BYTES:
                self._commit(batch)
                batch, start = [], row.end
                self._job.progress(self._path, min(row.end, size), size)
        self._commit(batch)
        self._finish()
        self._job.progress(self._path, size, size)

    def _start(self, line: Start) -> None:
        self._export = line.exported_at.isoformat()
        with self._job.firewall.reading() as gate:
            # This store knows all that an export of its own does.
            is_others = bool(line.keys) and line.keys[0] != gate.tables.sources.own_key().hex()
            self._amended = gate.tables.decided.last_amended() if is_others else None

    def _commit(self, batch: list[_Step]) -> None:
        if not batch:
            return
        firewall = self._job.firewall
        memories = [s.screened.memory for s in batch if isinstance(s.screened, Restored)]
        with firewall.reading() as gate:
            present = {memory.id for memory in gate.visible([m.id for m in memories])}
        entries = entries_for([m for m in memories if m.id not in present], firewall.models)
        with firewall.writing() as gate:
            stored = [each for step in batch if (each := self._write(gate, step, entries))]
            gate.refresh()
            self._tally.count_stored(gate, stored)
            if stored:
                gate.log("import", stored)

    def _write(self, gate: Gate, step: _Step, entries: dict[str, list[Entry]]) -> str | None:
        """The memory's id, if the step stores one."""
        match step.screened:
            case Revision() as revision:
                if revision.name not in gate.tables.sources.revisions(revision.scope):
                    gate.tables.sources.set_revision(revision)
            case Session() as session:
                if _session(gate, session.scope, session.session_id) is None:
                    gate.tables.sessions.add(session)
                    self._tally.sessions += 1
            case Restored(memory=memory):
                if self._write_memory(gate, step, step.screened, entries.get(memory.id)):
                    return memory.id
                self._tally.skipped += 1
            case told:
                self._write_event(gate, step.line, told.scope, told.session_id, told.event)
        return None

    def _write_event(self, gate: Gate, line: int, scope: str, name: str, event: Event) -> None:
        session = _session(gate, scope, name)
        if session is None and self._job.request.dry_run:
            self._tally.events += 1  # its session was rolled back with an earlier batch
        elif session is None:
            self._tally.report(self._path, line, "the session of this event is missing")
        elif gate.tables.transfers.event_key(session.key, event.event_id) is None:
            if gate.tables.sources.buried(scope, [event.fingerprint]):
                event = replace(event, content=FORGOTTEN)
            gate.tables.sessions.add_event(replace(event, session_key=session.key))
            gate.tables.outbox.note([session.key])
            self._tally.events += 1

    def _write_memory(
        self, gate: Gate, step: _Step, restored: Restored, entries: list[Entry] | None
    ) -> bool:
        memory, tables = restored.memory, gate.tables
        self._ids.add(memory.id)
        for stored in tables.memories.load([memory.id]):
            self._catch_up_on_decisions(gate, stored, restored)
            return False
        forms = [memory.fingerprint, memory.identity, FORGOTTEN_ID + memory.id]
        if tables.sources.buried(memory.scope, forms):
            self._has_cleared |= _clear_quotations(gate, memory)
            # A correction stands, though it has been forgotten here.
            others = tables.memories.load({link.other(memory.id) for link in restored.links})
            here = {other.id for other in others}
            ours = (link for link in restored.links if link.other(memory.id) in here)
            _link(gate, memory, [link for link in ours if not link.kind.is_ruling])
            return False
        is_orphan = len(tables.memories.load(memory.derived_from)) < len(memory.derived_from)
        if entries is None or (is_orphan and not self._job.request.dry_run):
            return False
        is_judged = self._is_fresh(gate, memory.scope, step.part) and restored.is_judged
        precedents = self._precedents(gate, memory)
        memory = restricted(memory, precedents)
        tables.memories.add(
            replace(memory, derived_from=()) if is_orphan else memory,
            judged=is_judged or memory.kind is Kind.RECORD,
        )
        inherit(gate, memory, precedents, self._job.firewall.store.fingerprint)
        for lost in restored.lost_columns:
            tables.catalog.lose(memory.id, lost)
        for source in memory.sources:
            tables.sources.put(memory.id, memory.scope, source)
        for feedback in memory.feedback:
            tables.memories.set_feedback(memory.id, feedback)
        index(tables, memory, entries, self._job.firewall.models.embedder.name)
        tables.outbox.note([memory.id])
        self._cite(gate, step.line, restored)
        _link(gate, memory, restored.links)
        self._released += Check.INJECTION in memory.released and bool(memory.injections)
        return True

    def _precedents(self, gate: Gate, memory: Memory) -> list[Memory]:
        """What was decided here about the same words binds them as it would in any import."""
        if not self._has_neighbours:
            return []
        imported = replace(memory, sources=(replace(memory.sources[0], origin=Origin.IMPORT),))
        return [each for each in find_precedents(gate, imported) if each.id not in self._ids]

    def _catch_up_on_decisions(self, gate: Gate, stored: Memory, restored: Restored) -> None:
        """The export's word counts only if it is the later: a ruling may have been undone here."""
        theirs = max((to_micros(k.at) for k in restored.links if k.kind.is_decision), default=0)
        ours = [to_micros(link.at) for link in stored.decisions]
        if self._amended is None or theirs <= max([*ours, self._amended.get(stored.id, 0)]):
            _link(gate, stored, [link for link in restored.links if not link.kind.is_ruling])
            return
        _link(gate, stored, restored.links)
        later = restored.memory
        if later.agents != stored.agents:
            stored = change_audience(gate, stored, later.agents)
        released = later.released if later.text == stored.text else stored.released
        gate.tables.memories.update(
            replace(stored, verified=later.verified, expires_at=later.expires_at, released=released)
        )

    def _cite(self, gate: Gate, line: int, restored: Restored) -> None:
        memory, sessions = restored.memory, gate.tables.sessions
        for event in restored.own_events:
            sessions.add_event(event)
            sessions.cite(memory.id, event.key)
        for session_id, event_id in restored.cited_events:
            session = _session(gate, memory.scope, session_id)
            if key := session and gate.tables.transfers.event_key(session.key, event_id):
                sessions.cite(memory.id, key)
            elif not self._job.request.dry_run:
                self._tally.report(self._path, line, "an event that backs this memory is missing")

    def _is_fresh(self, gate: Gate, scope: str, part: str) -> bool:
        """Whether the scope holds only what this export brings, all of which has been judged."""
        name = f"restore {self._job.firewall.store.fingerprint(part)}"
        state = gate.tables.bookmarks.get(scope, name)
        if state is None:
            state = _SHARED if gate.tables.memories.newest(View((scope,)), 1) else _FRESH
            gate.tables.bookmarks.set(scope, name, state)
        self._has_neighbours |= state == _SHARED
        return state == _FRESH

    def _finish(self) -> None:
        if self._released:
            remark = f"an admin's release of {self._released} suspected injection(s) was restored"
            self._tally.warn(self._path, remark)
        if self._job.request.dry_run:
            return
        if self._has_cleared:
            self._job.firewall.store.scrub()
        while self._has_neighbours and catch_up(self._job.firewall):
            pass


def _session(gate: Gate, scope: str, session_id: str) -> Session | None:
    return next(iter(gate.tables.sessions.named(View((scope,)), session_id)), None)


def _link(gate: Gate, memory: Memory, links: list[Link]) -> None:
    others = gate.tables.memories.load({link.other(memory.id) for link in links})
    elsewhere = {other.id for other in others if other.scope != memory.scope}
    for link in links:
        if memory.id in (link.source, link.target) and link.other(memory.id) not in elsewhere:
            gate.tables.links.add(link)


def _clear_quotations(gate: Gate, forgotten: Memory) -> bool:
    """The sessions that stated a forgotten memory have been restored already, and may quote it."""
    has_cleared = False
    for name in {source.name for source in forgotten.sources if source.origin is Origin.SESSION}:
        if session := _session(gate, forgotten.scope, name):
            has_cleared = True
            gate.tables.owe_purge()
            gate.tables.outbox.note([session.key])
            gate.tables.sessions.set_task(session.key, without(session.task, forgotten.text))
            for event in gate.tables.transfers.events(session.key):
                if (content := without(event.content, forgotten.text)) != event.content:
                    gate.tables.sessions.set_content(event.key, content)
    return has_cleared
