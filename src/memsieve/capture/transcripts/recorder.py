"""Stores the new events of one batch, with what they yield, in one transaction."""

import os
import re
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from pathlib import Path

from memsieve.capture.distil import CONTEXT_EVENTS, Finding, distil, extract, task_of
from memsieve.capture.distil.excerpts import Excerpt, excerpts_of, said_in
from memsieve.capture.distil.recalled import LEFT_OUT
from memsieve.capture.formats.transcripts.steps import Header, StepKind
from memsieve.capture.job import Job
from memsieve.capture.tables import Bookmarks
from memsieve.capture.transcripts.events import Draft
from memsieve.capture.transcripts.forgotten import ForgottenText
from memsieve.domain.erasure import ERASED
from memsieve.domain.errors import ConflictError
from memsieve.domain.memory import Event, Memory, Origin, Session, new_id
from memsieve.domain.requests import Claim
from memsieve.firewall.gate import Reading, SessionSoFar
from memsieve.firewall.intake import Provenance, Writing
from memsieve.text.quotations import FORGOTTEN, PRUNED
from memsieve.text.secrets import is_known_token
from memsieve.worktree.scopes import find_repository

_PLAIN_ID = re.compile(r"[\w.:@+ -]{1,200}")


@dataclass(frozen=True, slots=True)
class _Plan:
    """Made without the write lock, and good as long as the session ends with `before`."""

    before: list[Event]
    events: list[Event]
    found: list[tuple[Finding, Memory]]
    excerpts: list[Excerpt]


class Recorder:
    def __init__(self, job: Job, client: str, header: Header, *, shares: bool = False) -> None:
        """A new session of a caller with a key is private, unless that caller `shares`."""
        self._job, self._client, self._header, self._intake = job, client, header, job.intake
        self._is_private = job.gate.caller.key_name is not None and not shares
        self._folder = _folder_in_project(job, header.folder)
        self._grown: set[str] = set()
        # A dry run stores nothing, so it keeps what later batches would look up.
        self._unsaved_tails: dict[str, list[Event]] = {}
        self._unsaved_keys: set[str] = set()
        self._unsaved_memories: list[Memory] = []

    def record(self, drafts: list[Draft], bookmark: tuple[str, str] | None) -> None:
        """`drafts` belong to one session."""
        name = self._plain(drafts[0].session_id) if drafts else ""
        if self._job.request.dry_run:
            self._pretend(name, self._plan(name, drafts))
            return
        while True:
            plan = self._plan(name, drafts)
            self._intake.rehearse([*(m for _, m in plan.found), *(e.memory for e in plan.excerpts)])
            with self._intake.writing() as writing:
                if plan.events and not self._still_holds(writing, name, plan):
                    continue  # another process has stored some of it meanwhile
                if plan.events:
                    self._store(writing, name, plan)
                if bookmark:
                    writing.table(Bookmarks).set(self._job.scope, *bookmark)
                return

    def is_new(self, draft: Draft) -> bool:
        with self._job.gate.reading() as reading:
            so_far = reading.continuing(self._job.scope, self._plain(draft.session_id))
            return not so_far.taken([draft.event.key])

    def take_back(self, session_id: str, event_id: str) -> None:
        with self._intake.writing() as writing:
            if session := writing.continuing(self._job.scope, self._plain(session_id)).session:
                writing.take_back(session, event_id)

    def finish(self) -> None:
        if memories := self._unsaved_memories:
            with self._intake.writing() as writing:
                buried = writing.forgotten(self._job.scope, [m.fingerprint for m in memories])
                for memory in memories:
                    if memory.fingerprint not in buried:
                        writing.admit(memory)
                self._job.tally.count(writing, len(memories))

    def _plain(self, session_id: str) -> str:
        if _PLAIN_ID.fullmatch(session_id) and not is_known_token(session_id):
            return self._intake.name(session_id)
        return f"{self._client}-{self._intake.fingerprint(session_id)[:16]}"

    def _plan(self, name: str, drafts: list[Draft]) -> _Plan:
        with self._job.gate.reading() as reading:
            so_far = reading.continuing(self._job.scope, name)
            before = self._unsaved_tails.get(name) or so_far.tail(CONTEXT_EVENTS)
            events = self._new_events(so_far, before, drafts)
        if events and so_far.session and so_far.session.owner is None and self._is_private:
            raise ConflictError("others may see a session of that id, so nothing is added to it")
        findings = distil(before, events)
        # What an LLM proposes would be everyone's, though nobody asked to have it kept.
        is_private = so_far.session.is_private if so_far.session else self._is_private
        if not (self._job.request.dry_run or is_private):
            findings += extract(self._intake.models, before, events, findings)
        times = {event.event_id: event.at for event in before + events}
        found = []
        for finding in findings:
            at = max(filter(None, map(times.get, finding.event_ids)), default=self._job.request.at)
            claim = Claim(text=finding.text, kind=finding.kind)
            provenance = Provenance(Origin.SESSION, name, at, worktree=self._folder)
            found.append((finding, self._intake.screen(claim, self._job.scope, provenance)))
        where, kept = said_in(name, self._job.request.at, self._folder), [e.text for e in findings]
        said = [] if self._job.request.dry_run else events
        return _Plan(
            before, events, found, excerpts_of(self._intake, self._job.scope, where, said, kept)
        )

    def _new_events(
        self, so_far: SessionSoFar, before: list[Event], drafts: list[Draft]
    ) -> list[Event]:
        taken = so_far.taken([each.event.key for each in drafts])
        at_hand = {event.event_id: event for event in before}

        def find(event_id: str) -> Event | None:
            return at_hand.get(event_id) or so_far.event(event_id)

        events = []
        for each in drafts:
            if each.event.key in taken or each.event.key in self._unsaved_keys:
                continue
            taken.add(each.event.key)
            event, copies = each.event, 1
            while (other := find(event.event_id)) and _is_another(other, event):
                copies += 1
                event = replace(event, event_id=f"{each.event.event_id}-{copies}")
            if other is None and (answer := _as_answer(event, each.call_id, find(each.call_id))):
                at_hand[answer.event_id] = answer
                events.append(answer)
        return events

    def _still_holds(self, reading: Reading, name: str, plan: _Plan) -> bool:
        so_far = reading.continuing(self._job.scope, name)
        keys = [each.key for each in plan.events]
        return so_far.tail(CONTEXT_EVENTS) == plan.before and not so_far.taken(keys)

    def _store(self, writing: Writing, name: str, plan: _Plan) -> None:
        scope = self._job.scope
        if (session := writing.continuing(scope, name).session) is None:
            writing.add_session(session := self._new_session(name, plan.events[0]))
        forgotten = ForgottenText(self._intake, writing, scope, plan.found)
        events = [replace(forgotten.clear(each), session_key=session.key) for each in plan.events]
        for event in events:
            writing.add_event(event)
        forgotten.clear_stored(plan.before)
        if not session.task:
            writing.set_task(session, task_of(events, [each for each, _ in plan.found]))
        self._count(name, events)

        # A fork repeats its parent's history, which is no second source.
        parent = self._header.forked_from
        known = {s.fingerprint for _, s in writing.sources(scope, Origin.SESSION, parent)}
        by_id = {event.event_id: event for event in plan.before + events}
        for finding, memory in plan.found:
            if memory.fingerprint not in known and not forgotten.holds(memory):
                writing.admit(memory, [by_id[each] for each in finding.event_ids])
        self._job.tally.count(writing, len(plan.found))
        if writing.changes.ids or not plan.before:
            writing.log("ingest", list(dict.fromkeys(writing.changes.ids)))
        buried = writing.forgotten(scope, [each.memory.fingerprint for each in plan.excerpts])
        for each in plan.excerpts:
            event = by_id[each.event.event_id]
            is_whole = event.content == each.event.content or each.memory.text in event.content
            if is_whole and each.memory.fingerprint not in buried | known:
                writing.admit(each.memory, [event])

    def _new_session(self, name: str, first: Event) -> Session:
        header, clean = self._header, self._intake.clean
        return Session(
            key=new_id("ses"),
            scope=self._job.scope,
            session_id=name,
            task="",
            started_at=first.at or self._job.request.at or datetime.now(UTC),
            agent=self._client,
            repo_name=clean(re.split(r"[/\\]", header.folder.rstrip("/\\"))[-1]) or None,
            repo_url=clean(header.repo_url) or None,
            owner=self._job.gate.caller.key_name,
            is_private=self._is_private,
        )

    def _pretend(self, name: str, plan: _Plan) -> None:
        self._unsaved_tails[name] = (plan.before + plan.events)[-CONTEXT_EVENTS:]
        self._unsaved_keys.update(event.key for event in plan.events)
        self._unsaved_memories += [memory for _, memory in plan.found]
        self._count(name, plan.events)

    def _count(self, name: str, events: list[Event]) -> None:
        self._job.tally.events += len(events)
        if events and name not in self._grown:
            self._grown.add(name)
            self._job.tally.sessions += 1


def _folder_in_project(job: Job, folder: str) -> str | None:
    """Where the conversation was held, if that is on this machine and in the job's repository."""
    if not (job.gate.caller.local and os.path.isabs(folder) and os.path.isdir(folder)):  # noqa: PTH112, PTH117
        return None
    repository = find_repository(Path(folder))
    return (
        os.path.realpath(folder)
        if repository and job.gate.scope_of(repository) == job.scope
        else None
    )


def _is_another(stored: Event, event: Event) -> bool:
    """A restore or an erasure leaves the same event under another fingerprint."""
    was_cleared = any(mark in stored.content for mark in (FORGOTTEN, ERASED, PRUNED))
    return not (
        stored.fingerprint == event.fingerprint or stored.content == event.content or was_cleared
    )


def _as_answer(event: Event, call_id: str, call: Event | None) -> Event | None:
    """What an event is depends on the call that it answers."""
    if call_id and event.kind == StepKind.USER:
        # Any other tool could forge the client's wording of a refusal.
        return event if call and call.kind in (StepKind.COMMAND, StepKind.EDIT) else None
    if call and call.kind == StepKind.MEMORY_CALL:
        return replace(event, kind=StepKind.MEMORY_RESULT.value, content=LEFT_OUT)
    return event
