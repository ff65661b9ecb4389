"""Some memories as a graph: repository, session, event, memory, and their conflicts."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import islice

from memsieve.domain.console import Neighbourhood, NeighbourhoodRequest
from memsieve.domain.memory import Check, LinkKind, Memory, Session
from memsieve.domain.requests import PageRequest, TimelineRequest
from memsieve.domain.results import Edge, Graph, Node
from memsieve.firewall.gate import Reading
from memsieve.views.memories import page
from memsieve.views.queries import Browsing
from memsieve.views.sessions import find_session
from memsieve.views.story import contests

_LABEL_CHARS = 200
_MOST_ORIGINS_DRAWN = 4


@dataclass(slots=True)
class _Drawing:
    reading: Reading
    most_origins: int | None
    """How many of one memory's sessions, and of its events, to draw."""
    nodes: dict[str, Node] = field(default_factory=dict)
    edges: dict[Edge, None] = field(default_factory=dict)

    def graph(self, ids: list[str], next_cursor: str | None) -> Graph:
        """What is drawn so far, with those memories."""
        judged = self.reading.judged(ids)
        for memory, verdict in judged:
            self.nodes[verdict.memory_id] = Node(
                id=verdict.memory_id,
                type="memory",
                label=_label(_statement(memory, verdict.text)),
                scope=verdict.scope,
                passed=verdict.passed,
                block_check=verdict.block_check,
                block_reason=verdict.block_reason,
                disputed=bool(verdict.disputed_with),
            )
        for memory, _ in judged:
            self._add_provenance(memory)
            self._add_conflicts(memory)
        return Graph(nodes=[*self.nodes.values()], edges=[*self.edges], next_cursor=next_cursor)

    def add_session(self, session: Session) -> None:
        self.nodes[session.key] = Node(
            id=session.key,
            type="session",
            label=_label(session.task),
            scope=session.scope,
            session_id=session.session_id,
        )
        self._join(self._root(session.scope), session.key, "holds")

    def _add_provenance(self, memory: Memory) -> None:
        sessions = self.reading.sessions_of(memory)[: self.most_origins]
        if not sessions:
            self._join(self._root(memory.scope), memory.id, "holds")
        for session in sessions:
            if session.key not in self.nodes:
                self.add_session(session)
            self._join(session.key, memory.id, "produced")
        shown = {None, *(session.key for session in sessions)}
        evidence = self.reading.evidence(memory)
        for event in islice((e for e in evidence if e.session_key in shown), self.most_origins):
            node = Node(id=event.key, type="event", label=_label(event.content), scope=memory.scope)
            self.nodes[event.key] = node
            self._join(event.key, memory.id, "supports")
            if event.session_key:
                self._join(event.session_key, event.key, "holds")

    def _add_conflicts(self, memory: Memory) -> None:
        for link, win in contests(self.reading, memory):
            if link.other(memory.id) not in self.nodes:
                continue
            if link.kind is LinkKind.INCLUDES:
                self._join(link.source, link.target, "includes")
            elif win is not None:
                kind = "supersedes" if win.rule.check is Check.STALENESS else "contradicts"
                self._join(win.winner.id, win.loser.id, kind)
            elif link.kind not in (LinkKind.KEEP_BOTH, LinkKind.UNJUDGED):
                self._join(link.source, link.target, "disputes")

    def _root(self, scope: str) -> str:
        root = Node(id=f"scope:{scope}", type="repository", label=scope, scope=scope)
        return self.nodes.setdefault(root.id, root).id

    def _join(self, source: str, target: str, kind: str) -> None:
        self.edges[Edge(source=source, target=target, type=kind)] = None


def graph(reading: Reading, request: PageRequest) -> Graph:
    listing = page(reading, request)
    ids = [verdict.memory_id for verdict in listing.memories]
    return _Drawing(reading, None).graph(ids, listing.next_cursor)


def neighbourhood(reading: Reading, request: NeighbourhoodRequest) -> Neighbourhood:
    """What lies around a memory, a session or the newest memories, whatever the store's size."""
    drawing = _Drawing(reading, _MOST_ORIGINS_DRAWN)
    focus, next_cursor, limit = request.memory_id, None, request.limit
    if focus:
        sessions = reading.sessions_of(reading.memory(focus))[:_MOST_ORIGINS_DRAWN]
        seeds = list(islice(_with_rivals(reading, [focus]), limit))
        seeds += [i for s in sessions for i in reading.table(Browsing).stated_in(s, limit + 1)]
    elif request.session_id:
        named = TimelineRequest.of(session_id=request.session_id, scope=request.scope)
        session = find_session(reading, named)
        drawing.add_session(session)
        focus, seeds = session.key, reading.table(Browsing).stated_in(session, limit + 1)
    else:
        listing = page(reading, request)
        seeds, next_cursor = [v.memory_id for v in listing.memories], listing.next_cursor
    seeds = list(dict.fromkeys(seeds))
    around = list(islice(_with_rivals(reading, seeds[:limit]), 2 * limit + 1))
    drawn = drawing.graph(around[: 2 * limit], next_cursor)
    truncated = len(seeds) > limit or len(around) > 2 * limit
    return Neighbourhood(**dict(drawn), focus=focus, truncated=truncated)


def _with_rivals(reading: Reading, ids: list[str]) -> Iterator[str]:
    """Those memories, then the ones linked to them, and so on outwards."""
    seen: set[str] = set()
    while ring := [memory.id for memory in reading.memories(ids) if memory.id not in seen]:
        yield from ring
        seen.update(ring)
        ids = sorted({e for k in reading.links(ring) for e in (k.source, k.target)})


def _statement(memory: Memory, served: str) -> str:
    """Without the headings that it shares with its neighbours, unless they turn it round."""
    headings = "" if memory.is_negated else memory.text.removesuffix(memory.own_words)
    return served.removeprefix(headings) or served


def _label(text: str) -> str:
    line = " ".join(text.split())
    return line if len(line) <= _LABEL_CHARS else line[: _LABEL_CHARS - 1] + "…"
