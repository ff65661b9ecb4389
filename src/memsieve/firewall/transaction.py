"""One caller's transaction, and the verdicts that it reaches. It never leaves the firewall."""

from collections.abc import Collection, Sequence
from datetime import UTC, datetime

from memsieve.domain.access import Caller, View
from memsieve.domain.catalog import LostColumn
from memsieve.domain.citation import Citation
from memsieve.domain.errors import NotFoundError
from memsieve.domain.memory import NO_JUDGE, Action, Link, LinkKind, Memory, Origin, Session, new_id
from memsieve.domain.results import Verdict
from memsieve.firewall.checkout import Checkout
from memsieve.firewall.verdicts.checks import Case, run_checks
from memsieve.firewall.verdicts.conflicts import ConflictState, head_of
from memsieve.firewall.verdicts.link_graph import LinkGraph
from memsieve.firewall.verdicts.parts import claims_of
from memsieve.firewall.verdicts.trust import trust
from memsieve.store.store import Tables
from memsieve.text.secrets import redact_quickly


class Transaction:
    """Call `refresh` after writing through `tables`."""

    def __init__(
        self,
        tables: Tables,
        caller: Caller,
        as_of: datetime | None = None,
        *,
        is_write: bool = False,
    ) -> None:
        self.tables = tables
        self.caller = caller
        self.now = datetime.now(UTC)
        self.as_of = as_of
        self.checkout = None if as_of else Checkout(caller, tables, self.now)
        self.is_partly_embedded = False
        self._is_write = is_write
        self.refresh()

    def refresh(self) -> None:
        self._here = LinkGraph(self.tables, self.caller.view, self.now, self.as_of, self.checkout)
        # What a write stores must not depend on the branch that its writer is on.
        self.link_graph = self.graph_of(self.caller.view) if self._is_write else self._here

    def graph_of(self, view: View) -> LinkGraph:
        """For the upkeep of links, which must not depend on what the writer may see."""
        return LinkGraph(self.tables, view, self.now, None)

    def visible(self, ids: Collection[str]) -> list[Memory]:
        return self.link_graph.load(ids)

    def memory(self, memory_id: str) -> Memory:
        for memory in self.visible([memory_id]):
            return memory
        raise NotFoundError("there is no memory with that id")

    def own_memory(self, memory_id: str) -> Memory:
        """In a call for one person, a shared memory will not do."""
        memory = self.memory(memory_id)
        if self.caller.person not in (None, memory.person):
            raise NotFoundError("that memory is shared, and not that person's own")
        return memory

    def verdicts(self, memories: Sequence[Memory]) -> list[Verdict]:
        if self.checkout and self._is_write:
            memories = [*map(self.checkout.view, memories)]
        states, broken = (
            self._here.of(memories),
            self.checkout.broken(memories) if self.checkout else {},
        )
        lost = self.tables.memories.lost_columns(memories, self.as_of or self.now)
        return [
            self._verdict(
                m, states[m.id], head_of(m.id, states), lost.get(m.id), broken.get(m.id, {})
            )
            for m in memories
        ]

    def verdict(self, memory_id: str) -> Verdict:
        return self.verdicts([self.memory(memory_id)])[0]

    def sessions_of(self, memory: Memory) -> list[Session]:
        """The sessions that stated it, of those that the caller may see."""
        view = self.caller.view.only(memory.scope)
        names = memory.source_names(Origin.SESSION)
        return [session for name in names for session in self.tables.sessions.named(view, name)]

    def link(
        self, source: str, target: str, kind: LinkKind, at: datetime | None = None, part: str = ""
    ) -> None:
        link = Link(source, target, kind, at or self.now, self.caller.name, (), part, NO_JUDGE)
        self.tables.links.add(link)

    def log(self, action: str, memory_ids: Sequence[str] = (), note: str | None = None) -> None:
        entry = Action(new_id("act"), self.now, self.caller.name, action, (*memory_ids,), (), note)
        self.tables.activity.add(entry)

    def _verdict(
        self,
        memory: Memory,
        state: ConflictState,
        head: str,
        lost: LostColumn | None,
        broken: dict[Citation, str],
    ) -> Verdict:
        text = redact_quickly(memory.text)
        subject = redact_quickly(memory.subject) if memory.subject else None
        leaked = text.kinds + (subject.kinds if subject else ())
        failed_origin = self._failed_origin(memory)
        case = Case(memory, state, self.now, self.as_of, leaked, broken, failed_origin, lost)
        checks = run_checks(case)
        failed = next((check for check in checks if not check.passed), None)
        cuts = [] if failed else [win.winner for win in state.cuts]
        if state.gone and not failed:
            text = redact_quickly(claims_of(memory).without(state.gone, [m.text for m in cuts]))
        return Verdict(
            memory_id=memory.id,
            text=text.text,
            kind=memory.kind,
            subject=subject.text if subject else None,
            scope=memory.scope,
            created_at=memory.created_at,
            asserted_at=memory.asserted_at(self.as_of) or memory.created_at,
            said_on=memory.said_on(self.as_of),
            expires_at=memory.expires_at,
            verified=memory.verified,
            agents=list(memory.agents),
            person=memory.person,
            location=_location(memory),
            trust_score=trust(memory),
            evidence_event_ids=list(dict.fromkeys(memory.evidence)),
            passed=failed is None,
            block_check=failed.check if failed else None,
            block_reason=failed.reason if failed else None,
            checks=checks,
            disputed_with=sorted(state.disputed_with),
            replaced_by=None if head == memory.id else head,
            derived_from=list(memory.derived_from),
            speaker=memory.speaker,
            session_id=memory.sources[0].name if memory.speaker else None,
            packages=[] if "" in (packages := memory.cited("package")) else packages,
            outdated=[] if failed else list(dict.fromkeys(c.target for c in broken)),
            partly_replaced_by=[winner.id for winner in cuts],
            included_in=head if state.defeats and not state.is_beaten else None,
        )

    def _failed_origin(self, memory: Memory) -> str | None:
        if not memory.derived_from:
            return None
        origins = self.visible(memory.derived_from)
        states = self._here.of(origins)
        passing = {v.memory_id for v in self.verdicts(origins) if v.passed or v.included_in}
        passing = {each for each in passing if not states[each].gone}
        return next((each for each in memory.derived_from if each not in passing), None)


def _location(memory: Memory) -> str | None:
    files = [source for source in memory.sources if source.origin is Origin.FILE]
    source = min(files, key=lambda s: s.retired_at is not None, default=None)
    return f"{source.name}:{source.line}" if source else None
