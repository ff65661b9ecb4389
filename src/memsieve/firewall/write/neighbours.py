"""Chooses which stored memories a new one is judged against."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, field, replace
from datetime import datetime

from memsieve.domain.access import View
from memsieve.domain.memory import Check, Kind, LinkKind, Memory, Origin
from memsieve.firewall.transaction import Transaction
from memsieve.firewall.verdicts.conflicts import ConflictState, Win, can_displace, head_of
from memsieve.firewall.write.indexing import Entry
from memsieve.inference.judge.local import SIMILARITY_FLOOR
from memsieve.store.search import Among, Passage
from memsieve.store.store import Tables
from memsieve.text.terms import index_terms, query_terms

_POOLS = (16, 64, 256, 1_024, 2_048)
_KEYWORD_POOL = 8
_SUBJECT_POOL = 16
_ENOUGH_CURRENT = 3
_SHARE_OF_BEST = 0.5
"""A look-alike often stands nearer than the true rival, so a higher share loses conflicts."""
_VERSIONS_AT_HAND = 10
_KEYWORD_WEIGHT = 0.3
_SUBJECT_BONUS = 0.3
_SHARED_TERMS_WITHOUT_VECTORS = 0.3
_MOST_PASSAGES = 8
_FOR_EVERY_AGENT = View(agent="")
_MOST_PERSONAL = 3
"""So a new shared memory is marked as disputed for only a few of the people whom it contradicts."""


@dataclass(frozen=True, slots=True)
class Nominees:
    """Each list has the likeliest partner first."""

    has_vectors: bool
    current: list[Memory] = field(default_factory=list)
    displaced: list[Memory] = field(default_factory=list)
    states: dict[str, ConflictState] = field(default_factory=lambda: defaultdict(ConflictState))
    ranks: dict[str, int] = field(default_factory=dict)
    """For each of the displaced, how many current ones are likelier."""
    kin: dict[str, list[Memory]] = field(default_factory=dict)
    """For each of the current, those that it includes or is included in."""
    personal: list[Memory] = field(default_factory=list)
    """For a shared memory, the few nearest that are some person's own."""

    def worth_judging_besides(
        self, memory: Memory, rivals: Collection[str], judged: int
    ) -> list[Memory]:
        """Its rivals' kin, and its neighbours in their history or else the likeliest displaced.

        Linking to those keeps `as_of` right, and keeps the chain whole if its head is forgotten.
        """
        heads, when = {head_of(each, self.states) for each in rivals}, date_of(memory)
        chain = [other for other in self.displaced if head_of(other.id, self.states) in heads]
        before = max((m for m in chain if date_of(m) <= when), key=_age, default=None)
        after = min((m for m in chain if date_of(m) > when), key=_age, default=None)
        likeliest = [other for other in self.displaced[:1] if self.ranks[other.id] < judged]
        kin = [each for rival in rivals for each in self.kin.get(rival, ())]
        return self.personal + kin + ([other for other in (before, after) if other] or likeliest)

    def long_replaced(self) -> Iterator[Win]:
        """For each version that many have followed, a defeat that holds for every caller."""
        chains = defaultdict(list)
        for other in self.displaced if len(self.displaced) > _VERSIONS_AT_HAND else ():
            chains[head_of(other.id, self.states)].append(other)
        for chain in chains.values():
            for old in sorted(chain, key=_age)[:-_VERSIONS_AT_HAND]:
                defeats = self.states[old.id].defeats
                if all(win.rule.check is Check.STALENESS for win in defeats):
                    yield from [win for win in defeats if _holds_everywhere(win)][:1]


def nominate(txn: Transaction, memory: Memory, entries: list[Entry], model: str) -> Nominees:
    """Looks at the whole scope, also at what the writer may not see."""
    has_vectors = memory.kind is Kind.RECORD or entries[0].vector is not None
    if memory.kind is Kind.RECORD or memory.derived_from or _is_past(memory):
        return Nominees(has_vectors)
    view, personal = View((memory.scope,), person=memory.person), []
    nominees = _nominees(txn, memory, entries, model, view, with_shelved=False)
    if view.person is None and any(m.person for m in nominees.current + nominees.displaced):
        # People's own memories may be thousands, and must not crowd out a shared rival.
        view = replace(view, person="")
        personal = [other for other in nominees.current if other.person][:_MOST_PERSONAL]
        nominees = _nominees(txn, memory, entries, model, view, with_shelved=False)
    later = sum(date_of(memory) < date_of(other) for other in nominees.displaced)
    if later >= _VERSIONS_AT_HAND:  # its place in history is among the shelved
        nominees = _nominees(txn, memory, entries, model, view, with_shelved=True)
    # Its rival may be one that this model has yet to embed, and then the backlog looks again.
    has_vectors = has_vectors and not txn.tables.search.unembedded(model, 1)
    return replace(nominees, has_vectors=has_vectors, personal=personal)


def date_of(memory: Memory) -> datetime:
    return memory.asserted_at() or memory.created_at


def files_of(memory: Memory) -> set[str]:
    return set(memory.source_names(Origin.FILE))


def _nominees(
    txn: Transaction,
    memory: Memory,
    entries: list[Entry],
    model: str,
    view: View,
    *,
    with_shelved: bool,
) -> Nominees:
    everything = txn.graph_of(View())
    for scores, has_more in _widening(txn.tables, memory, entries, model, view, with_shelved):
        ranked = [m for m in everything.load(scores) if _may_clash(memory, m)]
        nominees = _sort_out(txn, ranked, scores, entries[0].vector is not None)
        # Former values of one fact can fill the pool and crowd out the current one.
        is_whole = len(nominees.current) + len(nominees.displaced) == len(ranked)
        if len(nominees.current) >= _ENOUGH_CURRENT or not (has_more and is_whole):
            break
    current = {other.id for other in nominees.current}
    for link in txn.tables.links.clashes(current):
        for end in current & {link.source, link.target} if link.kind is LinkKind.INCLUDES else ():
            kin = everything.load([link.other(end), head_of(end, nominees.states)])
            nominees.kin.setdefault(end, []).extend(m for m in kin if _may_clash(memory, m))
    return nominees


def _widening(
    tables: Tables, memory: Memory, entries: list[Entry], model: str, view: View, with_shelved: bool
) -> Iterator[tuple[dict[str, float], bool]]:
    """Ever more memories with their scores, the best first, and whether there are more still."""
    search, terms = tables.search, query_terms(memory.text).terms
    among = Among(view, claims_only=True, with_shelved=with_shelved)
    bm25 = search.bm25(terms, view)
    keywords = search.by_keywords(bm25, among, _KEYWORD_POOL)
    weight = _KEYWORD_WEIGHT / max(bm25.score(index_terms(memory.text)), *keywords.values(), 1e-9)
    same_subject = []
    if memory.subject and not files_of(memory):
        same_subject = tables.memories.with_subject(
            memory.scope, memory.subject, view.person, _SUBJECT_POOL
        )
    for pool in _POOLS:
        scores: dict[str, float] = {}
        has_more = False
        for entry in entries[:_MOST_PASSAGES]:
            if entry.vector is None:
                similar = _sharing_terms(terms, list(keywords))
            else:
                near = search.by_meaning(entry.vector, model, among, pool)
                cosines = search.cosines([entry.vector], model, keywords.keys() - near.keys())
                has_more |= len(near) == pool and min(near.values()) >= SIMILARITY_FLOOR
                near |= {p: cosines[p.id] for p in keywords if p.id in cosines}
                similar = {p: cosine for p, cosine in near.items() if cosine >= SIMILARITY_FLOOR}
                similar |= _sharing_terms(terms, [p for p in keywords if p not in near])
            for passage, similarity in similar.items():
                score = similarity + weight * bm25.score(passage.terms.split())
                scores[passage.memory_id] = max(score, scores.get(passage.memory_id, 0))
        for each in set(same_subject) - tables.shelf.among(same_subject):
            scores[each] = scores.get(each, SIMILARITY_FLOOR) + _SUBJECT_BONUS
        ranked = sorted(scores, key=lambda each: (-scores[each], each))
        yield {each: scores[each] for each in ranked[:pool]}, has_more or len(ranked) > pool


def _sharing_terms(terms: Sequence[str], passages: list[Passage]) -> dict[Passage, float]:
    shares = {p: len(set(p.terms.split()).intersection(terms)) / len(terms) for p in passages}
    return {p: share for p, share in shares.items() if share >= _SHARED_TERMS_WITHOUT_VECTORS}


def _is_past(memory: Memory) -> bool:
    """A line of a repository may stand on some branch, though it arrives retired."""
    return memory.is_retired() and not memory.cited("statement")


def _may_clash(memory: Memory, other: Memory) -> bool:
    is_of_another_person = (
        None not in (memory.person, other.person) and memory.person != other.person
    )
    # Revisions settle what happens within one file.
    is_of_same_file = files_of(memory) & (files_of(other) if other.is_retired() else other.files())
    return other.id != memory.id and not (
        is_of_another_person or is_of_same_file or other.derived_from
    )


def _sort_out(
    txn: Transaction, ranked: list[Memory], scores: dict[str, float], has_vectors: bool
) -> Nominees:
    nominees = Nominees(has_vectors)
    nominees.states.update(txn.graph_of(_FOR_EVERY_AGENT).of(ranked))
    for other in ranked:
        state = nominees.states[other.id]
        # What only a reserved memory beats is still current for most agents.
        is_beaten = state.is_beaten and any(map(_holds_for_all_agents, state.defeats))
        if is_beaten or state.overruling or not can_displace(other, None):
            nominees.displaced.append(other)
            nominees.ranks[other.id] = len(nominees.current)
        elif scores[other.id] >= _SHARE_OF_BEST * scores[(nominees.current or [other])[0].id]:
            nominees.current.append(other)
    return nominees


def _age(memory: Memory) -> tuple[datetime, int]:
    return date_of(memory), memory.arrival


def _holds_for_all_agents(win: Win) -> bool:
    return win.winner.agents in ((), win.loser.agents)


def _holds_everywhere(win: Win) -> bool:
    """Whoever the caller is, and whatever its checkout."""
    places = [{c for c in each.citations if c.is_place} for each in (win.winner, win.loser)]
    is_plain = not (win.part or files_of(win.winner) or files_of(win.loser))
    return is_plain and places[0] == places[1] and _holds_for_all_agents(win)
