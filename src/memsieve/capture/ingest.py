"""Stores a session and its memories in one transaction. Sending it again adds only what is new."""

from collections import Counter
from collections.abc import Callable, Iterator
from copy import deepcopy
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from functools import reduce

from memsieve.capture.distil import CONTEXT_EVENTS, Finding, distil, extract
from memsieve.capture.distil.excerpts import Excerpt, excerpts_of, said_in
from memsieve.capture.distil.findings import Part, Turn, part_of
from memsieve.capture.distil.recalled import LEFT_OUT, own_call, without_recalled
from memsieve.capture.transcripts.forgotten import ForgottenText
from memsieve.domain import limits
from memsieve.domain.access import View
from memsieve.domain.erasure import ERASED
from memsieve.domain.errors import ConflictError, InvalidInputError
from memsieve.domain.memory import Event, Kind, Memory, Origin, Session, Source, new_id
from memsieve.domain.requests import IngestRequest, SessionEvent, SessionInput, SessionMemory
from memsieve.domain.results import Ingested
from memsieve.firewall.gate import ID_IS_TAKEN, Reading
from memsieve.firewall.intake import Intake, Provenance, Writing
from memsieve.text.quotations import FORGOTTEN, PRUNED, without
from memsieve.text.secrets import require_plain_names

_AS_IN_A_TRANSCRIPT = {
    Part.USER: "user",
    Part.ASSISTANT: "assistant",
    Part.COMMAND: "command",
    Part.CALL: "tool_call",
}
_NO_SUCH_MEMORY = "supersedes_id: names no memory of this session or its scope"
_Count = Callable[[Writing, int], None]
"""Is shown the finished write, and told how many memories the session offered."""


@dataclass(frozen=True, slots=True)
class _Item:
    given: SessionMemory
    memory: Memory

    @property
    def identity(self) -> tuple[str, str]:
        return self.memory.fingerprint, self.memory.sources[0].local_id

    def is_new(self, known: dict[tuple[str, str], str], buried: set[str]) -> bool:
        is_erased = self.given.person and not self.memory.person
        return not (is_erased or self.identity in known or self.memory.fingerprint in buried)


def ingest(intake: Intake, request: IngestRequest, count: _Count = lambda *_: None) -> Ingested:
    return _Ingest(intake, request).run(count)


class _Ingest:
    def __init__(self, intake: Intake, request: IngestRequest) -> None:
        self._gate, self._intake, self._models = intake.gate, intake, intake.models
        self._scope = intake.scope(request.scope)
        self._session = _with_storable_names(request.session, self._intake)
        self._started_at = request.session.started_at or datetime.now(UTC)
        require_plain_names(self._scope)
        self._owner = intake.caller.key_name if request.private else None
        if request.private and self._owner is None:
            raise InvalidInputError("private: only a caller with a key has private sessions")
        self._person = request.person
        self._is_conversation = request.session.memories is None and not request.records
        self._contents = list(_without_our_own(request.session.events))
        self._events = {event.event_id: event for event in self._clean_events()}
        given = list(self._given_memories(records=request.records))
        self._items = [*map(self._screen, self._with_people(_superseded_first(given)))]

    def run(self, count: _Count) -> Ingested:
        if self._intake.is_erased(self._person):
            return self._left_out("That person has been erased")
        self._intake.catch_up()
        with self._gate.reading() as reading:
            if (so_far := reading.continuing(self._scope, self._session.session_id)).is_deleted:
                return self._left_out("A session with this id was deleted")
            known, buried = self._known(reading), self._buried(reading)
            earlier = {event.event_id for event in so_far.events()}
        excerpts = self._excerpts(earlier)
        self._intake.rehearse(each.memory for each in excerpts)
        self._intake.rehearse(item.memory for item in self._items if item.is_new(known, buried))
        with self._intake.writing() as writing:
            buried = self._buried(writing)
            events, new_events = self._store_events(writing, buried)
            self._store_memories(writing, events, buried)
            if (changes := deepcopy(writing.changes)).ids or new_events:
                writing.log("ingest", changes.ids)
            count(writing, len(self._items))
            ForgottenText(self._intake, writing, self._scope, []).admit_untouched(
                excerpts, new_events
            )
        return Ingested(
            session_id=self._session.session_id,
            memories_created=len(changes.stored),
            memories_merged=len(changes.merged),
            memories_skipped=len(self._items) - len(changes.ids),
            events=len(new_events),
            redacted=self._intake.redacted,
            warnings=self._models.problems,
        )

    def _excerpts(self, earlier: set[str]) -> list[Excerpt]:
        """A sender that names its memories has chosen what is to be recalled."""
        if not self._is_conversation:
            return []
        new = [event for event in self._events.values() if event.event_id not in earlier]
        said = [
            replace(event, kind=_AS_IN_A_TRANSCRIPT.get(turn.part, ""), content=turn.text)
            for event, turn in zip(new, map(Turn.of, new), strict=True)
        ]
        where = said_in(self._session.session_id, self._started_at)
        kept = [item.memory.text for item in self._items]
        return excerpts_of(self._intake, self._scope, where, said, kept, self._person)

    def _left_out(self, cause: str) -> Ingested:
        return Ingested(
            session_id=self._session.session_id,
            memories_created=0,
            memories_merged=0,
            memories_skipped=len(self._items),
            events=0,
            warnings=[f"{cause}, so nothing was stored."],
        )

    def _clean_events(self) -> Iterator[Event]:
        _require_distinct([event.event_id for event in self._session.events], "event_id")
        seen = Counter[str]()
        for given, content in zip(self._session.events, self._contents, strict=True):
            event = self._intake.event(given.kind, content, given.event_id)
            if given.event_id is None:
                # Made from the content, so that the same event gets the same id next time.
                stem = self._intake.fingerprint(f"{given.kind} {event.fingerprint}")[:12]
                seen[stem] += 1
                event = replace(event, event_id=f"evt_{stem}_{seen[stem]}")
            yield replace(event, at=given.timestamp)

    def _given_memories(self, *, records: bool) -> Iterator[SessionMemory]:
        _require_distinct([m.memory_id for m in self._session.memories or ()], "memory_id")
        # As written, so that the screen sees a secret in it and blocks it.
        written = dict(zip(self._events, self._contents, strict=True))
        if records:
            for event_id, event in self._events.items():
                if event.content not in ("", LEFT_OUT):
                    yield SessionMemory(
                        text=written[event_id], kind=Kind.RECORD, evidence_event_ids=[event_id]
                    )
        elif self._session.memories is None:
            for finding in self._findings():
                first = finding.event_ids[0]
                is_whole = finding.text == self._events[first].content
                fits = len(written[first]) <= limits.CLAIM_CHARS
                yield SessionMemory(
                    text=written[first] if is_whole and fits else finding.text,
                    kind=finding.kind,
                    evidence_event_ids=list(finding.event_ids),
                )
        yield from self._session.memories or ()

    def _with_people(self, memories: Iterator[SessionMemory]) -> Iterator[SessionMemory]:
        """One that names nobody is the session's person's, or else its predecessor's."""
        people: dict[str | None, str | None] = {}
        for given in memories:
            person = given.person or self._person
            if person is None and given.supersedes_id and given.supersedes_id in people:
                person = people[given.supersedes_id]
            elif person is None and given.supersedes_id:
                with self._gate.reading() as reading:
                    earlier = {s.local_id: each for each, s in self._sources(reading)}
                    wanted = earlier.get(given.supersedes_id, given.supersedes_id)
                    person = next((each.person for each in reading.memories([wanted])), None)
            people[given.memory_id] = person
            yield given.model_copy(update={"person": person})

    def _findings(self) -> list[Finding]:
        events = list(self._events.values())
        findings = distil([], events)
        if self._models.llm is None or self._owner:
            return findings
        # An LLM words a memory differently each time, so it is not asked about an event twice.
        with self._gate.reading() as reading:
            so_far = reading.continuing(self._scope, self._session.session_id)
            if so_far.session and so_far.session.is_private:
                return findings
            stored = {event.event_id: event for event in so_far.events()}
            buried = reading.forgotten(self._scope, [e.fingerprint for e in events])
        before = [stored[each] for each in self._events if each in stored][-CONTEXT_EVENTS:]
        new = [e for e in events if e.event_id not in stored and e.fingerprint not in buried]
        return findings + extract(self._models, before, new, findings)

    def _screen(self, given: SessionMemory) -> _Item:
        cited = given.evidence_event_ids or []
        times = [at for each in cited if each in self._events and (at := self._events[each].at)]
        # Equal records are distinct turns, which their events tell apart.
        local_id = given.memory_id or (cited[0] if given.kind is Kind.RECORD and cited else "")
        at = max(times, default=self._started_at)
        provenance = Provenance(Origin.SESSION, self._session.session_id, at, local_id=local_id)
        memory = replace(
            self._intake.screen(given, self._scope, provenance),
            unsupported=given.unsupported,
            reinforcements=given.reinforcement_count,
            evidence=tuple(cited),
        )
        return _Item(given, memory)

    def _sources(self, reading: Reading) -> list[tuple[str, Source]]:
        sources = reading.sources(self._scope, Origin.SESSION, self._session.session_id)
        return sorted(sources, key=lambda found: found[1].last_at)

    def _known(self, reading: Reading) -> dict[tuple[str, str], str]:
        return {(s.fingerprint, s.local_id): memory_id for memory_id, s in self._sources(reading)}

    def _buried(self, reading: Reading) -> set[str]:
        fingerprints = [item.memory.fingerprint for item in self._items]
        fingerprints += [event.fingerprint for event in self._events.values()]
        return reading.forgotten(self._scope, fingerprints)

    def _store_events(
        self, writing: Writing, buried: set[str]
    ) -> tuple[dict[str, Event], list[Event]]:
        """All of the session's events by id, and those that are new."""
        forgotten = [item.memory.text for item in self._items if item.memory.fingerprint in buried]
        so_far = writing.continuing(self._scope, self._session.session_id)
        if (session := so_far.session) is None:
            session = self._new_session(forgotten)
            writing.add_session(session)
        elif not writing.sessions_named(View((self._scope,)), session.session_id):
            raise ConflictError(ID_IS_TAKEN)
        elif self._owner and not session.is_private:
            raise ConflictError("private: others may see that session already")
        stored = {event.event_id: event for event in so_far.events()}
        count = len(stored)
        if session.is_personal and not self._stays_personal(writing, stored):
            writing.set_impersonal(session)
        for event_id, event in self._events.items():
            if event_id not in stored:
                is_buried = event.fingerprint in buried
                content = FORGOTTEN if is_buried else reduce(without, forgotten, event.content)
                stored[event_id] = replace(event, content=content, session_key=session.key)
                writing.add_event(stored[event_id])
            elif _was_rewritten(stored[event_id], event):
                raise ConflictError(
                    f"this session already has an event {event_id!r} with other content"
                )
        return stored, [*stored.values()][count:]

    def _is_personal(self) -> bool:
        return self._person is not None and all(
            item.given.person == self._person for item in self._items
        )

    def _stays_personal(self, writing: Writing, stored: dict[str, Event]) -> bool:
        """What is stored of it must be this person's too, or all be sent again as theirs."""
        theirs = View((self._scope,), person=self._person)
        return self._is_personal() and (
            stored.keys() <= self._events.keys()
            or bool(writing.sessions_named(theirs, self._session.session_id))
        )

    def _new_session(self, forgotten: list[str]) -> Session:
        given, clean, repo = self._session, self._intake.clean, self._session.repo
        return Session(
            key=new_id("ses"),
            scope=self._scope,
            session_id=given.session_id,
            task=reduce(without, forgotten, clean(given.task)),
            started_at=self._started_at,
            agent=given.agent,
            repo_name=clean(repo.name) if repo else None,
            repo_url=clean(repo.url) if repo and repo.url else None,
            owner=self._owner,
            is_private=self._owner is not None,
            is_personal=self._is_personal(),
        )

    def _store_memories(self, writing: Writing, events: dict[str, Event], buried: set[str]) -> None:
        known = self._known(writing)
        by_local_id: dict[str, str | None] = {local: each for (_, local), each in known.items()}
        for item in self._items:
            if item.is_new(known, buried):
                if missing := [each for each in item.memory.evidence if each not in events]:
                    require_plain_names(*missing)
                    raise InvalidInputError(
                        f"evidence_event_ids: the session has no event {missing[0]!r}"
                    )
                evidence = [events[each] for each in item.memory.evidence]
                superseded = self._superseded(writing, item.given.supersedes_id, by_local_id)
                memory = item.memory
                if superseded and not superseded.is_for(memory.person):
                    raise InvalidInputError(_NO_SUCH_MEMORY)
                if superseded and item.given.agents is None:
                    memory = replace(memory, agents=superseded.agents)
                known[item.identity] = writing.admit(memory, evidence, superseded)
            elif item.memory.agents and item.identity in known:
                _require_reserved(writing, known[item.identity])
            by_local_id[item.identity[1]] = known.get(item.identity)

    def _superseded(
        self, reading: Reading, wanted: str | None, by_local_id: dict[str, str | None]
    ) -> Memory | None:
        if wanted is None:
            return None
        if wanted in by_local_id:
            stored = by_local_id[wanted]  # None if it was forgotten
            return next(iter(reading.memories([stored])), None) if stored else None
        for memory in reading.memories([wanted]):
            if memory.scope == self._scope:
                return memory
        raise InvalidInputError(_NO_SUCH_MEMORY)


def _with_storable_names(session: SessionInput, intake: Intake) -> SessionInput:
    def name(value: str | None) -> str | None:
        return value and intake.name(value)

    memories = session.memories and [
        memory.model_copy(
            update={
                "memory_id": name(memory.memory_id),
                "supersedes_id": name(memory.supersedes_id),
                "evidence_event_ids": [name(each) for each in memory.evidence_event_ids or ()],
            }
        )
        for memory in session.memories
    ]
    names = {"session_id": name(session.session_id), "agent": name(session.agent)}
    return session.model_copy(update=names | {"memories": memories})


def _require_reserved(reading: Reading, memory_id: str) -> None:
    if any(not memory.agents for memory in reading.memories([memory_id])):
        raise ConflictError(
            f"agents: {memory_id} is shared already, and only an admin can reserve it"
        )


def _was_rewritten(stored: Event, given: Event) -> bool:
    """Forgetting and erasing change events too, and sending those again is no mistake."""
    was_cleared = any(m in each.content for m in (FORGOTTEN, ERASED) for each in (stored, given))
    return stored.fingerprint != given.fingerprint and not (was_cleared or stored.content == PRUNED)


def _without_our_own(events: list[SessionEvent]) -> Iterator[str]:
    """Each event's content, less our packs, the arguments of our tools, and their results."""
    was_our_call = False
    for event in events:
        part = part_of(event.kind)
        name = own_call(event.content) if part in (Part.CALL, Part.COMMAND) else None
        is_our_result = was_our_call and part is Part.RESULT
        yield name or (LEFT_OUT if is_our_result else without_recalled(event.content))
        was_our_call = name is not None


def _require_distinct(ids: list[str | None], field: str) -> None:
    require_plain_names(*ids)
    for name, count in Counter(filter(None, ids)).items():
        if count > 1:
            raise InvalidInputError(f"{field}: {name!r} is used {count} times in this session")


def _superseded_first(memories: list[SessionMemory]) -> Iterator[SessionMemory]:
    """In the order given, except that a memory follows the one it supersedes."""
    positions = {m.memory_id: number for number, m in enumerate(memories) if m.memory_id}
    done: set[int] = set()
    for start in range(len(memories)):
        chain: list[int] = []
        position: int | None = start
        while position is not None and position not in done:
            if position in chain:
                raise InvalidInputError("supersedes_id: these memories supersede in a circle")
            chain.append(position)
            position = positions.get(memories[position].supersedes_id or "")
        done.update(chain)
        yield from (memories[each] for each in reversed(chain))
