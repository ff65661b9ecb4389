"""Who wins a conflict. Pure functions: links say that two memories clash, and this decides."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from datetime import datetime
from enum import IntEnum
from graphlib import CycleError, TopologicalSorter

from memsieve.domain.memory import Check, Kind, Link, LinkKind, Memory
from memsieve.firewall.verdicts.parts import numbers_in, part_of
from memsieve.firewall.verdicts.trust import NEUTRAL, is_founded, trust

_STRENGTH = {kind: strength for strength, kind in enumerate(LinkKind)}


class Rule(IntEnum):
    """Why one memory beats another, from the strongest reason to the weakest."""

    RULING = 1
    ADMIN_SUPERSEDES = 2
    VERIFIED = 3
    UPHELD = 4
    SUPERSEDES = 5
    TRUST = 6
    LATER = 7
    BRANCH = 8
    """The loser would have won, were its branch in the caller's checkout."""
    INCLUDED = 9
    """No conflict: the winner says all that the loser does, and stands in while it is served."""

    @property
    def awaits_ruling(self) -> bool:
        """The loser challenges a person's word, so it is held and the pair goes to review."""
        return self in (Rule.VERIFIED, Rule.UPHELD)

    @property
    def check(self) -> Check:
        return Check.CONTRADICTION if self.awaits_ruling or self is Rule.TRUST else Check.STALENESS


@dataclass(frozen=True, slots=True)
class Win:
    winner: Memory
    loser: Memory
    rule: Rule
    at: datetime
    part: str = ""
    """The loser's claims that it is about, if not all."""


@dataclass(frozen=True, slots=True)
class Doubt:
    first: Memory
    second: Memory
    is_unjudged: bool = False
    part: str = ""
    """Of `second`."""


@dataclass(slots=True)
class ConflictState:
    defeats: list[Win] = field(default_factory=list)
    """The strongest first."""
    disputed_with: list[str] = field(default_factory=list)
    awaits_judge: bool = False
    overruling: Link | None = None
    """A person's decision against it, whose winner is gone or out of sight."""
    cuts: list[Win] = field(default_factory=list)
    """The wins over only some of its claims."""
    gone: set[int] = field(default_factory=set)
    """Those claims, and any that a person decided against, by their numbers."""

    @property
    def is_beaten(self) -> bool:
        """One that is only included in another still holds."""
        return any(win.rule is not Rule.INCLUDED for win in self.defeats)


def strongest_links(links: Iterable[Link], as_of: datetime | None) -> list[Link]:
    """One link for each pair of memories."""
    known = (link for link in links if as_of is None or _held_by(link, as_of))
    ranked = sorted(known, key=_strength)
    return list({frozenset((link.source, link.target)): link for link in ranked}.values())


def can_displace(memory: Memory, as_of: datetime | None) -> bool:
    is_planted = bool(memory.injections) and Check.INJECTION not in memory.released
    is_gone = memory.is_retired(as_of) and Check.STALENESS not in memory.released
    never_stood = bool(memory.decisions) and _stood_at(memory, as_of) is None
    return is_founded(memory) and not (is_planted or is_gone or never_stood)


def decide(
    link: Link, source: Memory, target: Memory, as_of: datetime | None, person: str | None = None
) -> Win | Doubt | None:
    """The outcome between two linked memories, taken on their own, in a read for `person`."""
    outcome = _decide_whole(link, source, target, as_of)
    if isinstance(outcome, Win) and (source.person is None) != (target.person is None):
        outcome = _between_own_and_shared(link, outcome, as_of, person)
    # What challenges a person's word is held whole, so that review shows all of it.
    if isinstance(outcome, Win) and (outcome.loser is source or outcome.rule.awaits_ruling):
        return outcome
    is_partial = link.part and not (isinstance(outcome, Doubt) and outcome.second is source)
    return replace(outcome, part=part_of(link, target)) if outcome and is_partial else outcome


def _between_own_and_shared(
    link: Link, win: Win, as_of: datetime | None, person: str | None
) -> Win | Doubt | None:
    """One person's case may be the exception to a shared fact, so being later decides nothing."""
    is_won_by_shared = win.winner.person is None
    if link.kind.is_decision or (is_won_by_shared and win.rule.awaits_ruling):
        return win
    if link.kind is LinkKind.SUPERSEDES:
        return win if is_won_by_shared or win.winner.person == person else None
    return Doubt(win.winner, win.loser) if can_displace(win.loser, as_of) else None


def _decide_whole(
    link: Link, source: Memory, target: Memory, as_of: datetime | None
) -> Win | Doubt | None:
    if link.kind is LinkKind.KEEP_BOTH:
        return None
    if link.kind is LinkKind.UNJUDGED:
        return Doubt(source, target, is_unjudged=True)
    if link.kind is LinkKind.INCLUDES:
        may_stand_in = _may_stand_in(source, target, as_of)
        return Win(source, target, Rule.INCLUDED, _first_at(source)) if may_stand_in else None
    if link.kind.is_judged:
        return _decide_judged(link, source, target, as_of)
    if link.kind is LinkKind.KEEP:
        return Win(source, target, Rule.RULING, link.at)
    if link.kind is LinkKind.ADMIN_SUPERSEDES:
        return Win(source, target, Rule.ADMIN_SUPERSEDES, link.at)
    was_overruled = any(each.at < link.at for each in source.overrulings(as_of))
    if was_overruled or not can_displace(source, as_of):
        return None
    if _rank(target, as_of) < _rank(source, as_of) and can_displace(target, as_of):
        return Win(target, source, _rank(target, as_of), link.at)
    return Win(source, target, Rule.SUPERSEDES, link.at)


def settle(
    wins: Iterable[Win],
    doubts: Iterable[Doubt],
    expired: Iterable[str] = (),
    overrulings: Iterable[Link] = (),
) -> Mapping[str, ConflictState]:
    """Each memory's state. Every chain of defeats ends at a memory that is not defeated."""
    states: dict[str, ConflictState] = defaultdict(ConflictState)
    losses, order = _without_cycles(sorted(wins, key=_precedence))
    lapsed = set(expired)
    for link in overrulings:
        states[link.target].gone |= numbers_in([link.part])
        if not link.part or len(states[link.target].gone) == len(link.part):
            states[link.target].overruling = link
            lapsed.add(link.target)
    for memory_id in order:
        standing = [w for w in losses.get(memory_id, ()) if stands(w, states[w.winner.id])]
        _enter(states[memory_id], standing)
    for doubt in doubts:
        _enter_doubt(states, doubt, lapsed)
    for memory_id in order:
        defeats = states[memory_id].defeats
        if memory_id in lapsed or any(win.rule.check is Check.STALENESS for win in defeats):
            continue
        for win in defeats:
            if win.rule.awaits_ruling:
                states[win.winner.id].disputed_with.append(memory_id)
    return states


def head_of(memory_id: str, states: Mapping[str, ConflictState]) -> str:
    """The memory that now stands in its place, which is itself if nothing beats it."""
    while defeats := states[memory_id].defeats:
        memory_id = defeats[0].winner.id
    return memory_id


def _enter(state: ConflictState, losses: list[Win]) -> None:
    state.cuts = [win for win in losses if win.part]
    state.gone |= numbers_in(win.part for win in state.cuts)
    whole = [win for win in losses if len(state.gone) >= len(win.part)]
    state.defeats = [win for win in whole if win.rule is not Rule.INCLUDED] or whole


def _enter_doubt(states: Mapping[str, ConflictState], doubt: Doubt, lapsed: set[str]) -> None:
    ids = (doubt.first.id, doubt.second.id)
    first, second = (states[each] for each in ids)
    is_past = doubt.part and numbers_in([doubt.part]) <= second.gone
    if doubt.is_unjudged:
        first.awaits_judge = True
    elif lapsed.isdisjoint(ids) and not (first.defeats or second.defeats or is_past):
        first.disputed_with.append(ids[1])
        second.disputed_with.append(ids[0])


def _strength(link: Link) -> tuple[int, datetime, str]:
    return len(LinkKind) if link.kind.is_decision else _STRENGTH[link.kind], link.at, link.source


def _rank(memory: Memory, as_of: datetime | None) -> Rule:
    """The strongest rule that a memory has on its side, whatever it meets."""
    if memory.verified and not memory.overrulings(as_of):
        return Rule.VERIFIED
    return Rule.UPHELD if memory.is_upheld(as_of) else Rule.LATER


def _stood_at(memory: Memory, as_of: datetime | None) -> datetime | None:
    """When it was last asserted before a person overruled it. Later repeats win it nothing."""
    return memory.asserted_at(min((k.at for k in memory.overrulings(as_of)), default=as_of))


def _is_history(incident: Memory, other: Memory) -> bool:
    """An approved change records what happened. What was known before it does not yield."""
    return incident.has_decision(LinkKind.APPROVED) and (
        other.has_decision(LinkKind.APPROVED) or _first_at(other) <= _first_at(incident)
    )


def _first_at(memory: Memory) -> datetime:
    return min(source.first_at for source in memory.sources)


def _held_by(link: Link, as_of: datetime) -> bool:
    # A judged conflict is a fact about two texts, whenever it was noticed.
    return link.kind.is_judged or link.kind is LinkKind.UNJUDGED or link.at <= as_of


def _may_stand_in(newer: Memory, older: Memory, as_of: datetime | None) -> bool:
    """Serving both costs a few tokens, so the older stays wherever it has more to it."""
    return (
        not (older.is_protected or older.files(as_of) or newer.overrulings(as_of))
        and can_displace(older, as_of)
        and can_displace(newer, as_of)
        and trust(newer) >= min(NEUTRAL, trust(older))
        and older.kind in (Kind.FACT, newer.kind)
        and older.person == newer.person
        and not older.is_apart_from(newer)
    )


def _decide_judged(link: Link, a: Memory, b: Memory, as_of: datetime | None) -> Win | Doubt | None:
    files_a, files_b = a.files(as_of), b.files(as_of)
    if files_a & files_b or a.is_apart_from(b) or _is_history(a, b) or _is_history(b, a):
        return None
    # Two files that are both checked in assert their lines today, whatever their dates.
    if link.kind is LinkKind.DOUBT or (files_a and files_b):
        return Doubt(a, b) if can_displace(a, as_of) and can_displace(b, as_of) else None
    dates = {m.id: (_stood_at(m, as_of) or _first_at(m), m.arrival) for m in (a, b)}
    if _rank(a, as_of) is _rank(b, as_of) is not Rule.LATER:
        # An agent's repeat must not reorder what people said.
        dates = {m.id: (_first_at(m), m.arrival) for m in (a, b)}
    earlier, later = sorted((a, b), key=lambda m: dates[m.id])
    winner, loser, rule = later, earlier, Rule.LATER
    if _rank(a, as_of) != _rank(b, as_of):
        winner, loser = sorted((a, b), key=lambda m: _rank(m, as_of))
        # Against its first date: a repeat moves the last one, and any writer can repeat it.
        if dates[loser.id] > (_first_at(winner), winner.arrival):
            rule = _rank(winner, as_of)
        elif a.created_at == b.created_at:
            rule = Rule.TRUST
    elif (a.created_at == b.created_at or trust(later) < NEUTRAL) and trust(a) != trust(b):
        loser, winner = sorted((a, b), key=trust)
        rule = Rule.TRUST
    return _if_it_may(Win(winner, loser, rule, dates[winner.id][0]), as_of)


def _if_it_may(win: Win, as_of: datetime | None) -> Win | Doubt | None:
    winner, loser = win.winner, win.loser
    if not can_displace(winner, as_of):
        return None
    if winner.secrets and Check.SECRET not in winner.released and not loser.secrets:
        # It is withheld itself, so its win would leave nothing to serve.
        return Doubt(winner, loser) if can_displace(loser, as_of) else None
    if win.rule.awaits_ruling and not can_displace(loser, as_of):
        # What is planted or unfounded casts no doubt on a person's word.
        return replace(win, rule=Rule.TRUST)
    return win


def _precedence(win: Win) -> tuple[int, float, int, int]:
    return win.rule, -win.at.timestamp(), -win.winner.arrival, win.loser.arrival


def stands(win: Win, winner: ConflictState) -> bool:
    """A stale memory was current once, so its wins stand. A refused one never was."""
    if win.rule.awaits_ruling:
        return not winner.defeats
    if win.rule is Rule.INCLUDED:
        return not winner.is_beaten
    was_refused = any(defeat.rule.check is Check.CONTRADICTION for defeat in winner.defeats)
    return win.rule <= Rule.ADMIN_SUPERSEDES or not was_refused


def _without_cycles(wins: list[Win]) -> tuple[dict[str, list[Win]], list[str]]:
    """Each memory's losses, and an order with winners first.

    The rules are not transitive, so A may beat B, B beat C and C beat A. Then wins are taken
    from the strongest down, and one that would close a circle is dropped.
    """
    losses: dict[str, list[Win]] = defaultdict(list)
    for win in wins:
        losses[win.loser.id].append(win)
    try:
        return losses, _winners_first(losses)
    except CycleError:
        losses.clear()
    for win in wins:
        if not _is_above(win.loser.id, win.winner.id, losses):
            losses[win.loser.id].append(win)
    return losses, _winners_first(losses)


def _winners_first(losses: Mapping[str, list[Win]]) -> list[str]:
    graph = {loser: [win.winner.id for win in wins] for loser, wins in losses.items()}
    return list(TopologicalSorter(graph).static_order())


def _is_above(candidate: str, start: str, losses: Mapping[str, list[Win]]) -> bool:
    seen, pending = {start}, [start]
    while pending:
        winners = {win.winner.id for win in losses.get(pending.pop(), ())} - seen
        seen |= winners
        pending += winners
    return candidate in seen
