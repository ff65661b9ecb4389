"""Stores the new events of one batch, with what they yield, in one transaction."""

import re
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import UTC, datetime

from memsieve.capture.distil import CONTEXT_EVENTS, Finding, distil, extract, task_of
from memsieve.capture.distil.recalled import LEFT_OUT
from memsieve.capture.formats.transcripts import Transcript
from memsieve.capture.formats.transcripts.steps import StepKind
from memsieve.capture.job import Job
from memsieve.capture.transcripts.events import Draft
from memsieve.capture.transcripts.forgotten import Burial
from memsieve.domain.access import View
from memsieve.domain.erasure import ERASED
from memsieve.domain.memory import Event, Memory, Origin, Session, new_id
from memsieve.domain.requests import Claim
from memsieve.firewall.gate import Gate
from memsieve.firewall.intake import Intake, Provenance
from memsieve.firewall.write.forget import FORGOTTEN
from memsieve.text.secrets import is_known_token

_PLAIN_ID = re.compile(r"[\w.:@+ -]{1,200}")


class _DryRunError(Exception):
    """Rolls the transaction back."""


@dataclass(frozen=True, slots=True)
class _Plan:
    """Made without the write lock, and good as long as the session ends with `before`."""

    before: list[Event]
    events: list[Event]
    found: list[tuple[Finding, Memory]]


class Recorder:
    def __init__(self, job: Job, transcript: Transcript) -> None:
        self._job, self._transcript, self._firewall = job, transcript, job.firewall
        self._intake = Intake(job.firewall)
        self._grown: set[str] = set()
        # A dry run stores nothing, so it keeps what later batches would look up.
        self._unsaved_tails: dict[str, list[Event]] = {}
        self._unsaved_keys: set[str] = set()
        self._unsaved_memories: dict[tuple[str, str], Memory] = {}

    def record(self, drafts: list[Draft], bookmark: tuple[str, str] | None) -> None:
        """`drafts` belong to one session."""
        name = self._plain(drafts[0].session_id) if drafts else ""
        if self._job.request.dry_run:
            self._pretend(name, self._plan(name, drafts))
            return
        while True:
            self._intake = Intake(self._firewall)
            plan = self._plan(name, drafts)
            self._intake.rehearse(memory for _, memory in plan.found)
            with self._firewall.writing() as gate:
                if plan.events and not self._still_holds(gate, name, plan):
                    continue  # another process has stored some of it meanwhile
                if plan.events:
                    self._store(gate, name, plan)
                if bookmark:
                    gate.tables.bookmarks.set(self._job.scope, *bookmark)
                return

    def finish(self) -> None:
        if self._unsaved_memories:
            memories = list(self._unsaved_memories.values())
            with suppress(_DryRunError), self._firewall.writing() as gate:
                buried = gate.tables.sources.buried(
                    self._job.scope, [memory.fingerprint for memory in memories]
                )
                self._job.tally.skipped += sum(m.fingerprint in buried for m in memories)
                self._admit(gate, [(m, []) for m in memories if m.fingerprint not in buried])
                raise _DryRunError

    def _plain(self, session_id: str) -> str:
        if _PLAIN_ID.fullmatch(session_id) and not is_known_token(session_id):
            return self._intake.name(session_id)
        return f"{self._transcript.client}-{self._firewall.store.fingerprint(session_id)[:16]}"

    def _session(self, gate: Gate, name: str) -> Session | None:
        return next(iter(gate.tables.sessions.named(View((self._job.scope,)), name)), None)

    def _plan(self, name: str, drafts: list[Draft]) -> _Plan:
        with self._firewall.reading() as gate:
            session = self._session(gate, name)
            key = session.key if session else ""
            before = self._unsaved_tails.get(name) or gate.tables.sessions.tail(key, CONTEXT_EVENTS)
            events = self._new_events(gate, key, before, drafts)
        findings = distil(before, events)
        if not self._job.request.dry_run:
            findings += extract(self._firewall.models, before, events, findings)
        times = {event.event_id: event.at for event in before + events}
        found = []
        for finding in findings:
            at = max(filter(None, map(times.get, finding.event_ids)), default=self._job.request.at)
            claim = Claim(text=finding.text, kind=finding.kind)
            memory = self._intake.screen(
                claim, self._job.scope, Provenance(Origin.SESSION, name, at)
            )
            found.append((finding, memory))
        return _Plan(before, events, found)

    def _new_events(
        self, gate: Gate, session_key: str, before: list[Event], drafts: list[Draft]
    ) -> list[Event]:
        sessions = gate.tables.sessions
        taken = sessions.existing([each.event.key for each in drafts])
        at_hand = {event.event_id: event for event in before}

        def find(event_id: str) -> Event | None:
            return at_hand.get(event_id) or sessions.event(session_key, event_id)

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

    def _still_holds(self, gate: Gate, name: str, plan: _Plan) -> bool:
        session, sessions = self._session(gate, name), gate.tables.sessions
        tail = sessions.tail(session.key, CONTEXT_EVENTS) if session else []
        return tail == plan.before and not sessions.existing([each.key for each in plan.events])

    def _store(self, gate: Gate, name: str, plan: _Plan) -> None:
        sessions, scope = gate.tables.sessions, self._job.scope
        session = self._session(gate, name) or self._add_session(gate, name, plan.events[0])
        burial = Burial(self._firewall.store, gate, scope, plan.found)
        events = [replace(burial.clear(each), session_key=session.key) for each in plan.events]
        for event in events:
            sessions.add_event(event)
        burial.clear_stored(plan.before)
        gate.tables.outbox.note([session.key])
        if not session.task:
            sessions.set_task(session.key, task_of(events, [each for each, _ in plan.found]))
        self._count(name, events)

        # A fork repeats its parent's history, which is no second source.
        sources = gate.tables.sources
        known = {s.fingerprint for _, s in sources.of(scope, Origin.SESSION, self._parent)}
        by_id = {event.event_id: event for event in plan.before + events}
        wanted = [
            (memory, [by_id[each] for each in finding.event_ids])
            for finding, memory in plan.found
            if memory.fingerprint not in known and not burial.holds(memory)
        ]
        self._job.tally.skipped += len(plan.found) - len(wanted)
        admitted = self._admit(gate, wanted)
        if admitted or not plan.before:
            gate.log("ingest", admitted)

    @property
    def _parent(self) -> str:
        return self._transcript.header.forked_from

    def _admit(self, gate: Gate, wanted: list[tuple[Memory, list[Event]]]) -> list[str]:
        admissions = [self._intake.admit(gate, memory, evidence) for memory, evidence in wanted]
        stored = [each.memory_id for each in admissions if not each.merged]
        tally = self._job.tally
        tally.stored += len(stored)
        tally.merged += len(admissions) - len(stored)
        tally.blocked += sum(not each.passed for each in gate.verdicts(gate.visible(stored)))
        return list(dict.fromkeys(each.memory_id for each in admissions))

    def _add_session(self, gate: Gate, name: str, first: Event) -> Session:
        header, clean = self._transcript.header, self._intake.clean
        session = Session(
            key=new_id("ses"),
            scope=self._job.scope,
            session_id=name,
            task="",
            started_at=first.at or self._job.request.at or datetime.now(UTC),
            agent=self._transcript.client,
            repo_name=clean(re.split(r"[/\\]", header.folder.rstrip("/\\"))[-1]) or None,
            repo_url=clean(header.repo_url) or None,
        )
        gate.tables.sessions.add(session)
        return session

    def _pretend(self, name: str, plan: _Plan) -> None:
        self._unsaved_tails[name] = (plan.before + plan.events)[-CONTEXT_EVENTS:]
        self._unsaved_keys.update(event.key for event in plan.events)
        self._unsaved_memories |= {(name, memory.id): memory for _, memory in plan.found}
        self._count(name, plan.events)

    def _count(self, name: str, events: list[Event]) -> None:
        self._job.tally.events += len(events)
        if events and name not in self._grown:
            self._grown.add(name)
            self._job.tally.sessions += 1


def _is_another(stored: Event, event: Event) -> bool:
    """A restore or an erasure leaves the same event under another fingerprint."""
    was_cleared = FORGOTTEN in stored.content or ERASED in stored.content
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
