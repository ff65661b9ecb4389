"""Sessions, a search of what was said in them, and the replay of one."""

from collections.abc import Collection, Iterator
from itertools import islice

from memsieve.domain.access import View
from memsieve.domain.console import FindRequest, Replay, ReplayRequest, Step
from memsieve.domain.errors import ConflictError, NotFoundError
from memsieve.domain.memory import SAID, Event, Origin, Session
from memsieve.domain.requests import MemoryRequest, PageRequest, TimelineRequest
from memsieve.domain.results import EventInfo, Result, SessionInfo, SessionPage, Timeline, Verdict
from memsieve.firewall.gate import Gate, Reading
from memsieve.views.queries import Browsing

_EVENTS_A_STRETCH = 100
_MOST_MEMORIES = 200
_MOST_HITS_EXAMINED = 500


class Conversation(Result):
    session: SessionInfo
    found: Verdict | None = None
    """What a search found in it."""


class Conversations(Result):
    conversations: list[Conversation]
    next_cursor: str | None


def conversations(gate: Gate, request: FindRequest) -> Conversations:
    """The best matches if there is a query, and otherwise the latest to start."""
    view, start = gate.caller.reading(request.scope), request.position or 0
    recall = None if request.query is None else gate.recall(request.query)
    with gate.reading() as reading:
        if recall:
            hits = islice(reading.hits(recall, view, request.limit), _MOST_HITS_EXAMINED)
            listing = _turns(reading, (hit.verdict for hit in hits))
        else:
            listing = _latest(reading, view)
        found = list(islice(listing, start, start + request.limit + 1))
    next_cursor = str(start + request.limit) if len(found) > request.limit else None
    return Conversations(conversations=found[: request.limit], next_cursor=next_cursor)


def turn_of(reading: Reading, session: TimelineRequest, memory: MemoryRequest) -> int:
    """The place of the first event that backs it. What none backs is shown after the last."""
    found = find_session(reading, session)
    keys = [event.key for event in reading.events(found.scope, found.session_id)]
    backing = {e.key for m in reading.memories([memory.memory_id]) for e in reading.evidence(m)}
    return next((place for place, key in enumerate(keys) if key in backing), len(keys))


def _latest(reading: Reading, view: View) -> Iterator[Conversation]:
    for scope, session_id in reading.table(Browsing).by_start(view):
        for session in reading.sessions_named(view.only(scope), session_id):
            yield Conversation(session=session_info(session))


def _turns(reading: Reading, verdicts: Iterator[Verdict]) -> Iterator[Conversation]:
    """A long message has many excerpts, and is listed by its best."""
    listed = set()
    for verdict in verdicts:
        for session in reading.sessions_of(reading.memory(verdict.memory_id))[:1]:
            turn = (session.key, *(verdict.evidence_event_ids[:1] or [verdict.memory_id]))
            if turn not in listed:
                listed.add(turn)
                yield Conversation(session=session_info(session), found=verdict)


def sessions(reading: Reading, request: PageRequest) -> SessionPage:
    view = reading.caller.reading(request.scope)
    found = reading.sessions(view, request.limit + 1, request.position)
    shown = [session_info(session) for _, session in found[: request.limit]]
    next_cursor = str(found[-2][0]) if len(found) > request.limit else None
    return SessionPage(sessions=shown, next_cursor=next_cursor)


def find_session(reading: Reading, request: TimelineRequest) -> Session:
    found = reading.sessions_named(reading.caller.reading(request.scope), request.session_id)
    if not found:
        raise NotFoundError("there is no session with that id")
    if len(found) > 1:
        scopes = ", ".join(sorted(session.scope for session in found))
        raise ConflictError(f"several scopes have a session with that id; name one of: {scopes}")
    return found[0]


def timeline(reading: Reading, request: TimelineRequest) -> Timeline:
    session = find_session(reading, request)
    sources = reading.sources(session.scope, Origin.SESSION, session.session_id)
    return Timeline(
        **dict(session_info(session)),
        events=[event_info(event) for event in reading.events(session.scope, session.session_id)],
        memories=_in_order(
            reading, {each for each, s in sources if not s.local_id.startswith(SAID)}
        ),
    )


def replay(reading: Reading, request: ReplayRequest) -> Replay:
    session = find_session(reading, request)
    events = reading.events(session.scope, session.session_id)
    start = min(request.start, max(0, len(events) - 1))
    stop = start + _EVENTS_A_STRETCH
    cited = reading.table(Browsing).citing([event.key for event in events[start:stop]])
    uncited = []
    if stop >= len(events):
        uncited = reading.table(Browsing).stated_in(session, _MOST_MEMORIES + 1, uncited=True)
    ids = list(dict.fromkeys([*(memory_id for _, memory_id in cited), *uncited]))
    verdicts = _in_order(reading, ids[:_MOST_MEMORIES])
    backed = set(cited)
    return Replay(
        **dict(session_info(session)),
        steps=[
            Step(
                event=event_info(event),
                memories=[v for v in verdicts if (event.key, v.memory_id) in backed],
            )
            for event in events[start:stop]
        ],
        start=start,
        events=len(events),
        next_start=stop if stop < len(events) else None,
        previous_start=max(0, start - _EVENTS_A_STRETCH) if start else None,
        uncited=[verdict for verdict in verdicts if verdict.memory_id in uncited],
        truncated=len(ids) > _MOST_MEMORIES,
    )


def event_info(event: Event) -> EventInfo:
    return EventInfo(
        event_id=event.event_id, kind=event.kind, content=event.content, timestamp=event.at
    )


def _in_order(reading: Reading, ids: Collection[str]) -> list[Verdict]:
    return [verdict for _, verdict in sorted(reading.judged(ids), key=lambda each: each[0].arrival)]


def session_info(session: Session) -> SessionInfo:
    return SessionInfo(
        session_id=session.session_id,
        scope=session.scope,
        task=session.task,
        agent=session.agent,
        started_at=session.started_at,
        repo=session.repo_name,
        owner=session.owner,
        private=session.is_private,
    )
