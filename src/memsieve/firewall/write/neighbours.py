"""Chooses which stored memories a new one is judged against, and has them judged."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import datetime

from memsieve.domain.access import View
from memsieve.domain.memory import Kind, LinkKind, Memory, Origin
from memsieve.firewall.transaction import Transaction
from memsieve.firewall.verdicts.conflicts import can_displace, head_of
from memsieve.firewall.write.indexing import Entry
from memsieve.inference.judge.interface import Pair, Relation
from memsieve.inference.judge.local import SIMILARITY_FLOOR
from memsieve.inference.models import Models
from memsieve.store.search import Passage
from memsieve.store.store import Tables
from memsieve.text.terms import index_terms, query_terms

_POOL = 32
_LARGEST_POOL = 2_048
_KEYWORD_POOL = 8
_SUBJECT_POOL = 16
_PAIRS_A_ROUND = 3
_MOST_ROUNDS = 6
_KEYWORD_WEIGHT = 0.3
_SUBJECT_BONUS = 0.3
_SHARED_TERMS_WITHOUT_VECTORS = 0.3
_MOST_PASSAGES = 8
_ONLY_SHARED = View(agent="")


@dataclass(frozen=True, slots=True)
class Nominees:
    """Each list has the likeliest partner first."""

    has_vectors: bool
    current: list[Memory] = field(default_factory=list)
    displaced: list[Memory] = field(default_factory=list)
    heads: dict[str, str] = field(default_factory=dict)
    """For each, the memory that now stands in its place."""
    included: dict[str, list[Memory]] = field(default_factory=dict)
    """By memory, those that it includes. They are served again if it is replaced."""


@dataclass(frozen=True, slots=True)
class Comparison:
    relations: list[tuple[Memory, Relation]]
    complete: bool
    """False if a model was missing, so that the memory has to be judged again later."""


class Neighbours:
    """Remembers its judgements, so that they can be made before the write lock is taken."""

    def __init__(self, models: Models) -> None:
        self._models = models
        self._known: dict[Pair, Relation] = {}

    def nominate(self, txn: Transaction, memory: Memory, entries: list[Entry]) -> Nominees:
        """Looks at the whole scope, also at what the writer may not see."""
        has_vectors = memory.kind is Kind.RECORD or entries[0].vector is not None
        if memory.kind is Kind.RECORD or memory.derived_from or _is_past(memory):
            return Nominees(has_vectors)
        everything, pool = txn.graph_of(View()), _POOL
        while True:
            scores, has_more = self._scores(txn.tables, memory, entries, pool)
            ranked = everything.load(sorted(scores, key=lambda each: -scores[each]))
            nominees = _sort_out(txn, [m for m in ranked if _may_clash(memory, m)], has_vectors)
            # Former values of one fact can fill the pool and crowd out the current one.
            if len(nominees.current) >= _PAIRS_A_ROUND or not has_more or pool >= _LARGEST_POOL:
                return nominees
            pool *= 4

    def compare(self, memory: Memory, nominees: Nominees, *, ask_llm: bool) -> Comparison:
        relations: list[tuple[Memory, Relation]] = []

        def judge(others: Sequence[Memory]) -> bool:
            """Whether any of them has something to do with the memory."""
            found = self._judge(memory, others, ask_llm)
            relations.extend(found)
            return any(relation not in (Relation.COEXIST, Relation.DOUBT) for _, relation in found)

        for start in range(0, _MOST_ROUNDS * _PAIRS_A_ROUND, _PAIRS_A_ROUND):
            if not judge(nominees.current[start : start + _PAIRS_A_ROUND]):
                break
        rivals = {other.id for other, relation in relations if relation is Relation.CONFLICT}
        judge(_worth_judging(memory, nominees, rivals))
        freed = (each for rival in rivals for each in nominees.included.get(rival, ()))
        judged = {other.id for other, _ in relations}
        judge([each for each in freed if each.id not in judged and _may_clash(memory, each)])
        return Comparison(relations, nominees.has_vectors and self._models.judge.problem is None)

    def _judge(
        self, memory: Memory, others: Sequence[Memory], ask_llm: bool
    ) -> list[tuple[Memory, Relation]]:
        pairs = [_pair(memory, other) for other in others]
        if new := [pair for pair in pairs if pair not in self._known]:
            self._known |= zip(new, self._models.compare(new, ask_llm=ask_llm) or (), strict=False)
        known = zip(others, map(self._known.get, pairs), strict=True)
        return [(other, relation) for other, relation in known if relation]

    def _scores(
        self, tables: Tables, memory: Memory, entries: list[Entry], pool: int
    ) -> tuple[dict[str, float], bool]:
        view, model = View((memory.scope,)), self._models.embedder.name
        terms = query_terms(memory.text).terms
        bm25 = tables.search.bm25(terms, view)
        keywords = tables.search.by_keywords(bm25, view, _KEYWORD_POOL, claims_only=True)
        best_keywords = max(keywords.values(), default=1.0)
        scores: dict[str, float] = {}
        has_more = False
        for entry in entries[:_MOST_PASSAGES]:
            if entry.vector is None:
                similar = _sharing_terms(terms, list(keywords))
            else:
                near = tables.search.by_meaning(entry.vector, model, view, pool, claims_only=True)
                cosines = tables.search.cosines(entry.vector, model, keywords)
                has_more |= len(near) == pool and min(near.values()) >= SIMILARITY_FLOOR
                near |= {p: cosines[p.id] for p in keywords if p.id in cosines}
                similar = {p: cosine for p, cosine in near.items() if cosine >= SIMILARITY_FLOOR}
            for passage, similarity in similar.items():
                score = similarity + _KEYWORD_WEIGHT * keywords.get(passage, 0) / best_keywords
                scores[passage.memory_id] = max(score, scores.get(passage.memory_id, 0))
        if memory.subject and not _files(memory):
            for each in tables.memories.with_subject(memory.scope, memory.subject, _SUBJECT_POOL):
                scores[each] = scores.get(each, SIMILARITY_FLOOR) + _SUBJECT_BONUS
        return scores, has_more


def included_by(txn: Transaction, ids: list[str]) -> dict[str, list[Memory]]:
    links = [k for k in txn.tables.links.clashes(ids) if k.kind is LinkKind.INCLUDES]
    everything, found = txn.graph_of(View()), dict[str, list[Memory]]()
    for link in (each for each in links if each.source in ids):
        found.setdefault(link.source, []).extend(everything.load([link.target]))
    return found


def in_order(memory: Memory, other: Memory) -> tuple[Memory, Memory]:
    """The older, and the newer."""
    return (memory, other) if _date(memory) < _date(other) else (other, memory)


def _sharing_terms(terms: Sequence[str], passages: list[Passage]) -> dict[Passage, float]:
    shares = {p: len(set(p.terms.split()).intersection(terms)) / len(terms) for p in passages}
    return {p: share for p, share in shares.items() if share >= _SHARED_TERMS_WITHOUT_VECTORS}


def _is_past(memory: Memory) -> bool:
    """A line of a repository may stand on some branch, though it arrives retired."""
    return memory.is_retired() and not memory.cited("statement")


def _files(memory: Memory) -> set[str]:
    return set(memory.source_names(Origin.FILE))


def _may_clash(memory: Memory, other: Memory) -> bool:
    is_of_another_person = (
        None not in (memory.person, other.person) and memory.person != other.person
    )
    # Revisions settle what happens within one file.
    is_of_same_file = _files(memory) & (_files(other) if other.is_retired() else other.files())
    return other.id != memory.id and not (
        is_of_another_person or is_of_same_file or other.derived_from
    )


def _sort_out(txn: Transaction, ranked: list[Memory], has_vectors: bool) -> Nominees:
    # What only a reserved memory beats is still current for most agents.
    states = txn.graph_of(_ONLY_SHARED).of(ranked)
    nominees = Nominees(has_vectors, included=included_by(txn, [each.id for each in ranked]))
    for other in ranked:
        state = states[other.id]
        is_current = not (state.is_beaten or state.overruling) and can_displace(other, None)
        (nominees.current if is_current else nominees.displaced).append(other)
        nominees.heads[other.id] = head_of(other.id, states)
    return nominees


def _worth_judging(memory: Memory, nominees: Nominees, rivals: set[str]) -> list[Memory]:
    """Of the displaced: the likeliest, and the new one's two neighbours in its chain's history.

    Linking to those keeps `as_of` right, and keeps the chain whole if its head is forgotten.
    """
    chain = [other for other in nominees.displaced if nominees.heads[other.id] in rivals]
    when = _date(memory)
    before = max((m for m in chain if _date(m) <= when), key=_date, default=None)
    after = min((m for m in chain if _date(m) > when), key=_date, default=None)
    return [other for other in (before, after) if other] or nominees.displaced[:1]


def _date(memory: Memory) -> datetime:
    return memory.asserted_at() or memory.created_at


def _pair(memory: Memory, other: Memory) -> Pair:
    older, newer = in_order(memory, other)
    if _subjects_tell_apart(older, newer):
        return Pair(f"{older.subject}: {older.text}", f"{newer.subject}: {newer.text}")
    return Pair(older.text, newer.text)


def _subjects_tell_apart(first: Memory, second: Memory) -> bool:
    """Two memories of "Listens on ..." are about whatever their subjects say."""
    if not (first.subject and second.subject) or _files(first) or _files(second):
        return False
    words = set(index_terms(f"{first.text} {second.text}"))
    mine, theirs = (set(index_terms(each)) - words for each in (first.subject, second.subject))
    return bool(mine - theirs and theirs - mine)
