"""Sessions, and the replay of one."""

from memsieve.domain.access import View
from memsieve.domain.console import Replay, ReplayRequest, Step
from memsieve.domain.errors import ConflictError, NotFoundError
from memsieve.domain.memory import Event, Memory, Origin, Session
from memsieve.domain.requests import PageRequest, TimelineRequest
from memsieve.domain.results import EventInfo, SessionInfo, SessionPage, Timeline
from memsieve.firewall.gate import Gate, outbound

_EVENTS_A_STRETCH = 100
_MOST_MEMORIES = 200


def sessions(gate: Gate, request: PageRequest) -> SessionPage:
    view = gate.caller.reading(request.scope)
    found = gate.tables.sessions.newest(view, request.limit + 1, request.position)
    shown = found[: request.limit]
    return SessionPage(
        sessions=[_session_info(session) for _, session in shown],
        next_cursor=str(shown[-1][0]) if len(found) > request.limit else None,
    )


def find_session(gate: Gate, request: TimelineRequest) -> Session:
    found = gate.tables.sessions.named(gate.caller.reading(request.scope), request.session_id)
    if not found:
        raise NotFoundError("there is no session with that id")
    if len(found) > 1:
        scopes = ", ".join(sorted(session.scope for session in found))
        raise ConflictError(f"several scopes have a session with that id; name one of: {scopes}")
    return found[0]


def timeline(gate: Gate, request: TimelineRequest) -> Timeline:
    session = find_session(gate, request)
    sources = gate.tables.sources.of(session.scope, Origin.SESSION, session.session_id)
    memories = gate.visible({memory_id for memory_id, _ in sources})
    return Timeline(
        **dict(_session_info(session)),
        events=[event_info(event) for event in gate.tables.sessions.events(session.key)],
        memories=gate.verdicts(sorted(memories, key=lambda memory: memory.arrival)),
    )


def replay(gate: Gate, request: ReplayRequest) -> Replay:
    session = find_session(gate, request)
    events = gate.tables.sessions.events(session.key)
    start = min(request.start, max(0, len(events) - 1))
    stop = start + _EVENTS_A_STRETCH
    cited = gate.tables.browsing.citing([event.key for event in events[start:stop]])
    uncited = []
    if stop >= len(events):
        uncited = gate.tables.browsing.stated_in(session, _MOST_MEMORIES + 1, uncited=True)
    ids = list(dict.fromkeys([*(memory_id for _, memory_id in cited), *uncited]))
    memories = sorted(gate.visible(ids[:_MOST_MEMORIES]), key=lambda memory: memory.arrival)
    verdicts = gate.verdicts(memories)
    backed = set(cited)
    return Replay(
        **dict(_session_info(session)),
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


def sessions_of(gate: Gate, memory: Memory) -> list[Session]:
    """The sessions that stated it, of those that the caller may see."""
    view = View((memory.scope,), gate.caller.view.agent)
    names = dict.fromkeys(s.name for s in memory.sources if s.origin is Origin.SESSION)
    return [session for name in names for session in gate.tables.sessions.named(view, name)]


def event_info(event: Event) -> EventInfo:
    content = outbound(event.content)
    return EventInfo(event_id=event.event_id, kind=event.kind, content=content, timestamp=event.at)


def _session_info(session: Session) -> SessionInfo:
    return SessionInfo(
        session_id=session.session_id,
        scope=session.scope,
        task=outbound(session.task),
        agent=session.agent,
        started_at=session.started_at,
        repo=session.repo_name,
    )
