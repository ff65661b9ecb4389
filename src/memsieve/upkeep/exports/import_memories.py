"""Imports an export's memories and sessions: as they were, but redacted and screened again."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import Path

from memsieve.capture.job import Job
from memsieve.capture.tables import Bookmarks
from memsieve.domain.access import View
from memsieve.domain.errors import InvalidInputError
from memsieve.domain.memory import FORGOTTEN_ID, Check, Link, Memory, Origin, Revision, Session
from memsieve.firewall.upkeep_door import Admitter, Transaction, UpkeepDoor, change_audience
from memsieve.impact.tables.catalog import CatalogTables
from memsieve.store.sql import to_micros
from memsieve.text.quotations import FORGOTTEN, without
from memsieve.upkeep.decided import Decided
from memsieve.upkeep.exports.archive import Line, Start
from memsieve.upkeep.exports.archive_reader import Content, read_archive
from memsieve.upkeep.exports.rescreening import Screened, ScreenedEvent, ScreenedMemory, rescreen
from memsieve.upkeep.transfers import Transfers

_BATCH_LINES = 128
_BATCH_BYTES = 1_000_000
_FRESH, _SHARED = "fresh", "shared"


@dataclass(frozen=True, slots=True)
class _Step:
    line: int
    part: str
    """The export and the scope that it comes from."""
    screened: Screened


class MemoryImport:
    """Stores the memories, sessions and revisions."""

    def __init__(self, door: UpkeepDoor, job: Job, path: Path) -> None:
        self._door, self._job, self._path, self._tally = door, job, path, job.tally
        self._export = ""
        self._has_neighbours = False
        self._has_cleared = False
        self._released = 0
        self._ids: set[str] = set()
        self._amended: dict[str, int] | None = None

    def run(self, take: Callable[[Line], None]) -> None:
        """`take` is shown every line, for the rest."""
        size = self._path.stat().st_size
        batch: list[_Step] = []
        start = 0
        for row, line in read_archive(self._path):
            try:
                if line is None:
                    raise InvalidInputError(row.problem)
                if isinstance(line, Content):
                    scope = self._job.request.scope or line.scope
                    screened = rescreen(self._job.intake, line, scope)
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
        with self._door.reading() as txn:
            # This store knows all that an export of its own does.
            is_others = bool(line.keys) and line.keys[0] != txn.tables.sources.own_key().hex()
            self._amended = txn.tables.own(Decided).last_amended() if is_others else None

    def _commit(self, batch: list[_Step]) -> None:
        if not batch:
            return
        door, admitter = self._door, self._door.admitter()
        memories = [s.screened.memory for s in batch if isinstance(s.screened, ScreenedMemory)]
        with door.reading() as txn:
            present = {memory.id for memory in txn.visible([m.id for m in memories])}
        admitter.embed(memory for memory in memories if memory.id not in present)
        with door.writing(self._job.intake.generation) as txn:
            stored = [each for step in batch if (each := self._write(txn, step, admitter))]
            txn.refresh()
            self._tally.count_stored(stored, txn.verdicts(txn.visible(stored)))
            if stored:
                txn.log("import", stored)

    def _write(self, txn: Transaction, step: _Step, admitter: Admitter) -> str | None:
        """The memory's id, if the step stores one."""
        match step.screened:
            case Revision() as revision:
                if revision.name not in txn.tables.sources.revisions(revision.scope):
                    txn.tables.sources.set_revision(revision)
            case Session() | ScreenedEvent() as s if txn.tables.is_deleted(s.scope, s.session_id):
                pass
            case Session() as session:
                if (stored := _session(txn, session.scope, session.session_id)) is None:
                    txn.tables.sessions.add(session)
                    self._tally.sessions += 1
                elif not session.is_personal:
                    txn.tables.sessions.set_impersonal(stored.key)
            case ScreenedMemory(memory=memory):
                restored = _without_deleted_sessions(txn, step.screened)
                if self._write_memory(txn, step, restored, admitter):
                    return memory.id
                self._tally.skipped += 1
            case screened:
                self._write_event(txn, step.line, screened)
        return None

    def _write_event(self, txn: Transaction, line: int, screened: ScreenedEvent) -> None:
        session, event = _session(txn, screened.scope, screened.session_id), screened.event
        if session is None and self._job.request.dry_run:
            self._tally.events += 1  # its session was rolled back with an earlier batch
        elif session is None:
            self._tally.report(self._path, line, "the session of this event is missing")
        elif txn.tables.sessions.event(session.key, event.event_id) is None:
            if txn.tables.sources.buried(screened.scope, [event.fingerprint]):
                event = replace(event, content=FORGOTTEN)
            txn.tables.sessions.add_event(replace(event, session_key=session.key))
            self._tally.events += 1

    def _write_memory(
        self, txn: Transaction, step: _Step, restored: ScreenedMemory, admitter: Admitter
    ) -> bool:
        memory, tables = restored.memory, txn.tables
        self._ids.add(memory.id)
        for stored in tables.memories.load([memory.id]):
            self._catch_up_on_decisions(txn, stored, restored)
            return False
        forms = [memory.fingerprint, memory.identity, FORGOTTEN_ID + memory.id]
        if not memory.sources or tables.sources.buried(memory.scope, forms):
            self._has_cleared |= _clear_quotations(txn, memory)
            # A correction stands, though it has been forgotten here.
            others = tables.memories.load({link.other(memory.id) for link in restored.links})
            here = {other.id for other in others}
            ours = (link for link in restored.links if link.other(memory.id) in here)
            _link(txn, memory, [link for link in ours if not link.kind.is_ruling])
            return False
        is_orphan = len(tables.memories.load(memory.derived_from)) < len(memory.derived_from)
        if is_orphan and not self._job.request.dry_run:
            return False
        is_judged = self._is_fresh(txn, memory.scope, step.part) and restored.is_judged
        admitter.reinstate(
            txn,
            replace(memory, derived_from=()) if is_orphan else memory,
            is_judged=is_judged,
            fellows=self._ids if self._has_neighbours else None,
        )
        for lost in restored.lost_columns:
            tables.own(CatalogTables).lose(memory.id, lost)
        self._cite(txn, step.line, restored)
        _link(txn, memory, restored.links)
        self._released += Check.INJECTION in memory.released and bool(memory.injections)
        return True

    def _catch_up_on_decisions(
        self, txn: Transaction, stored: Memory, restored: ScreenedMemory
    ) -> None:
        """The export's word counts only if it is the later: a ruling may have been undone here."""
        theirs = max((to_micros(k.at) for k in restored.links if k.kind.is_decision), default=0)
        ours = [to_micros(link.at) for link in stored.decisions]
        if self._amended is None or theirs <= max([*ours, self._amended.get(stored.id, 0)]):
            _link(txn, stored, [link for link in restored.links if not link.kind.is_ruling])
            return
        _link(txn, stored, restored.links)
        later = restored.memory
        if later.agents != stored.agents:
            stored = change_audience(txn, stored, later.agents)
        released = later.released if later.text == stored.text else stored.released
        txn.tables.memories.update(
            replace(stored, verified=later.verified, expires_at=later.expires_at, released=released)
        )

    def _cite(self, txn: Transaction, line: int, restored: ScreenedMemory) -> None:
        memory, sessions = restored.memory, txn.tables.sessions
        for event in restored.own_events:
            sessions.add_event(event)
            sessions.cite(memory.id, event.key)
        for session_id, event_id in restored.cited_events:
            session = _session(txn, memory.scope, session_id)
            if cited := session and sessions.event(session.key, event_id):
                sessions.cite(memory.id, cited.key)
            elif not self._job.request.dry_run:
                self._tally.report(self._path, line, "an event that backs this memory is missing")

    def _is_fresh(self, txn: Transaction, scope: str, part: str) -> bool:
        """Whether the scope holds only what this export brings, all of which has been judged."""
        name = f"restore {self._door.store.fingerprint(part)}"
        state = txn.tables.own(Bookmarks).get(scope, name)
        if state is None:
            state = _SHARED if txn.tables.memories.newest(View((scope,)), 1) else _FRESH
            txn.tables.own(Bookmarks).set(scope, name, state)
        self._has_neighbours |= state == _SHARED
        return state == _FRESH

    def _finish(self) -> None:
        if self._released:
            remark = f"an admin's release of {self._released} suspected injection(s) was restored"
            self._tally.warn(self._path, remark)
        if self._job.request.dry_run:
            return
        if self._has_cleared:
            self._door.store.scrub()
        if self._has_neighbours:
            self._door.finish_backlog()


def _session(txn: Transaction, scope: str, session_id: str) -> Session | None:
    return next(iter(txn.tables.sessions.named(View((scope,)), session_id)), None)


def _without_deleted_sessions(txn: Transaction, restored: ScreenedMemory) -> ScreenedMemory:
    memory = restored.memory
    names = {*memory.source_names(Origin.SESSION), *(name for name, _ in restored.cited_events)}
    gone = {name for name in names if txn.tables.is_deleted(memory.scope, name)}
    sources = (s for s in memory.sources if s.origin is not Origin.SESSION or s.name not in gone)
    cited = [each for each in restored.cited_events if each[0] not in gone]
    return replace(restored, memory=replace(memory, sources=tuple(sources)), cited_events=cited)


def _link(txn: Transaction, memory: Memory, links: list[Link]) -> None:
    others = txn.tables.memories.load({link.other(memory.id) for link in links})
    elsewhere = {other.id for other in others if other.scope != memory.scope}
    for link in links:
        if memory.id in (link.source, link.target) and link.other(memory.id) not in elsewhere:
            txn.tables.links.add(link)


def _clear_quotations(txn: Transaction, forgotten: Memory) -> bool:
    """The sessions that stated a forgotten memory have been restored already, and may quote it."""
    has_cleared = False
    for name in {source.name for source in forgotten.sources if source.origin is Origin.SESSION}:
        if session := _session(txn, forgotten.scope, name):
            has_cleared = True
            txn.tables.owe_purge()
            txn.tables.sessions.set_task(session.key, without(session.task, forgotten.text))
            for event in txn.tables.own(Transfers).events(session.key):
                if (content := without(event.content, forgotten.text)) != event.content:
                    txn.tables.sessions.set_content(event.key, content)
    return has_cleared
