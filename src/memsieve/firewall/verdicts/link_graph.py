"""Reads just enough of the link graph to settle the memories that a request is about."""

from collections.abc import Collection, Mapping
from dataclasses import replace
from datetime import datetime

from memsieve.domain.access import View
from memsieve.domain.memory import Link, LinkKind, Memory
from memsieve.firewall.checkout import Checkout
from memsieve.firewall.verdicts.checks import Case, run_checks
from memsieve.firewall.verdicts.conflicts import (
    ConflictState,
    Doubt,
    Rule,
    Win,
    can_displace,
    decide,
    settle,
    strongest_links,
)
from memsieve.firewall.verdicts.parts import part_of
from memsieve.store.store import Tables
from memsieve.text.quotations import SHORTEST_QUOTATION, quotations
from memsieve.text.secrets import redact_quickly


class LinkGraph:
    """The conflicts of one view, at one moment. It caches, so make a new one after a write."""

    def __init__(
        self,
        tables: Tables,
        view: View,
        now: datetime,
        as_of: datetime | None,
        checkout: Checkout | None = None,
    ) -> None:
        self._checkout = checkout
        self._tables = tables
        self._sessions: dict[tuple[str, str], bool] = {}
        self._reserved: dict[str, list[str]] = {}
        self._view = view
        self._now = now
        self._as_of = as_of
        self._memories: dict[str, Memory | None] = {}

    def load(self, ids: Collection[str]) -> list[Memory]:
        """Those that are in the view and existed at the moment, in the order given."""
        missing = dict.fromkeys(each for each in ids if each not in self._memories)
        self._memories |= missing
        for memory in self._tables.memories.load(missing):
            if self._is_in_view(memory) and memory.asserted_at(self._as_of):
                self._memories[memory.id] = self._here_and_then(memory)
        return [found for each in ids if (found := self._memories[each])]

    def _here_and_then(self, memory: Memory) -> Memory:
        if self._as_of:
            return _as_it_stood(memory, self._as_of)
        return self._checkout.view(memory) if self._checkout else memory

    def _is_in_view(self, memory: Memory) -> bool:
        """An excerpt may quote a reserved memory, or paraphrase the one that hides its session."""
        view = self._view
        if not memory.is_for(view.person):
            return False
        if view.agent is view.holder is None or not memory.speaker:
            return view.covers(memory.scope, memory.agents)
        key = (memory.scope, memory.sources[0].name)
        if key not in self._sessions:
            whole = replace(view, scopes=key[:1], person=None)
            self._sessions[key] = bool(self._tables.sessions.named(whole, key[1]))
        if view.agent is None:
            return self._sessions[key] and view.covers(memory.scope)
        if (scope := memory.scope) not in self._reserved:
            words = self._tables.memories.words_kept_from(view.agent, scope)
            self._reserved[scope] = [each for each in words if len(each) >= SHORTEST_QUOTATION]
        is_quoting = any(quotations(memory.text, each) for each in self._reserved[scope])
        return self._sessions[key] and not is_quoting and view.covers(scope, memory.agents)

    def of(self, memories: Collection[Memory]) -> Mapping[str, ConflictState]:
        """Exact for `memories` and for everything that beats them."""
        self._memories |= {memory.id: memory for memory in memories}
        asked = {memory.id for memory in memories}
        outcomes: dict[frozenset[str], Win | Doubt] = {}
        expanded: set[str] = set()
        pending = set(asked)
        while pending:
            expanded |= pending
            found = self._outcomes(pending)
            outcomes |= found
            cuts = {p: o.winner.id for p, o in found.items() if isinstance(o, Win) and o.part}
            # A shelved winner is merely stale, so its cut stands, whatever came after it.
            shelved = self._tables.shelf.among(set(cuts.values()))
            unsure = (o for pair, o in found.items() if cuts.get(pair) not in shelved)
            pending = {each for o in unsure for each in _needed(o, asked)} - expanded
        moment, settled = self._as_of or self._now, self.load(expanded)
        states = settle(
            (o for o in outcomes.values() if isinstance(o, Win) and o.loser.id in expanded),
            (o for pair, o in outcomes.items() if isinstance(o, Doubt) and pair <= expanded),
            (m.id for m in settled if m.has_expired(moment)),
            (
                replace(link, part=part_of(link, memory))
                for memory in settled
                for link in memory.overrulings(self._as_of, of_parts=True)
                if not self.load([link.source])
            ),
        )
        # One person's words cast no doubt on a shared memory for anyone else.
        for memory in settled if self._view.person is None else ():
            if memory.person is None and (rivals := states[memory.id].disputed_with):
                rivals[:] = [each.id for each in self.load(rivals) if each.person is None]
        return states

    def _outcomes(self, ids: Collection[str]) -> dict[frozenset[str], Win | Doubt]:
        decided = (link for m in self.load(ids) for link in m.standing_decisions(self._as_of))
        clashes = self._tables.links.clashes(ids, self._view.person)
        links = strongest_links([*clashes, *decided], self._as_of)
        ends = self.load([end for link in links for end in (link.source, link.target)])
        seen = {memory.id: memory for memory in ends}
        return {
            frozenset((link.source, link.target)): outcome
            for link in links
            if link.source in seen
            and link.target in seen
            and (outcome := self._decide(link, seen[link.source], seen[link.target]))
        }

    def _decide(self, link: Link, source: Memory, target: Memory) -> Win | Doubt | None:
        """What was written on another branch, or in another package, displaces nothing here."""
        outcome, here = decide(link, source, target, self._as_of, self._view.person), self._checkout
        if isinstance(outcome, Win) and outcome.rule is Rule.INCLUDED:
            is_elsewhere = here and any(
                is_away(source) and not is_away(target)
                for is_away in (here.lacks_branch_of, here.is_of_another_package)
            )
            return None if is_elsewhere or not all(map(self._passes, (source, target))) else outcome
        if here is None or not isinstance(outcome, Win) or outcome.rule < Rule.SUPERSEDES:
            return outcome
        winner, loser = outcome.winner, outcome.loser
        if here.lacks_branch_of(winner) and not here.lacks_branch_of(loser):
            return (
                Win(loser, winner, Rule.BRANCH, outcome.at) if can_displace(loser, None) else None
            )
        is_foreign = here.is_of_another_package(winner) and not here.is_of_another_package(loser)
        return None if is_foreign and link.kind is LinkKind.CONFLICT else outcome

    def _passes(self, memory: Memory) -> bool:
        """Whether it would be served if it had no links."""
        broken = self._checkout.broken([memory]).get(memory.id, {}) if self._checkout else {}
        lost = self._tables.memories.lost_columns([memory], self._as_of or self._now)
        texts = filter(None, (memory.text, memory.subject))
        leaked = tuple(kind for text in texts for kind in redact_quickly(text).kinds)
        case = Case(memory, ConflictState(), self._now, self._as_of, leaked, broken)
        checks = run_checks(replace(case, lost_column=lost.get(memory.id)))
        return all(check.passed for check in checks)


def _as_it_stood(memory: Memory, moment: datetime) -> Memory:
    """Without the reports and decisions that came later."""
    made = tuple(link for link in memory.decisions if link.at <= moment)
    waived_later = {check for link in memory.decisions for check in link.checks}
    waived_later -= {check for link in made for check in link.checks}
    return replace(
        memory,
        decisions=made,
        released=tuple(check for check in memory.released if check not in waived_later),
        feedback=tuple(report for report in memory.feedback if report.at <= moment),
    )


def _needed(outcome: Win | Doubt, asked: set[str]) -> tuple[str, ...]:
    """The memories whose own state this outcome depends on."""
    if isinstance(outcome, Doubt):
        pair = (outcome.first.id, outcome.second.id)
        return () if asked.isdisjoint(pair) else pair
    if outcome.rule.awaits_ruling and outcome.winner.id in asked:
        return (outcome.loser.id,)
    return (outcome.winner.id,)
