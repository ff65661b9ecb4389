"""Hybrid search: meaning and keywords, fused by score, with a floor on relevance."""

import logging
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import NamedTuple

from memsieve.domain.access import View
from memsieve.domain.memory import Memory
from memsieve.domain.results import Verdict
from memsieve.firewall.core import Firewall
from memsieve.firewall.read.look_alikes import LookAlikes, Pattern, first_of_each
from memsieve.firewall.read.turns import signs_of, speakers_named, without_names, worth
from memsieve.firewall.transaction import Transaction
from memsieve.firewall.verdicts.trust import NEUTRAL, freshness, trust
from memsieve.inference.embedder import MINILM
from memsieve.inference.models import Models
from memsieve.inference.multilingual import MULTILINGUAL
from memsieve.store.search import Among, Passage, Search
from memsieve.store.term_counts import Bm25
from memsieve.store.vectors import Vector
from memsieve.text.languages import Language
from memsieve.text.passages import passages
from memsieve.text.secrets import outbound
from memsieve.text.sentences import sentence_spans
from memsieve.text.terms import FOREIGN, is_mostly_latin, query_terms, spelled_out

log = logging.getLogger(__name__)

_PARTLY_EMBEDDED = (
    "Some memories have not been embedded by {} yet, and are found by keywords alone. "
    "`memsieve doctor` finishes that. Every process that uses this store needs the same embedder."
)

_FIRST_POOL = 44
_LONGEST_REQUEST = 400
_LARGEST_POOL_FOR_VARIETY, _LARGEST_POOL = 700, 20_000
_KEYWORD_WEIGHT = 0.45
_TRUST_WEIGHT = 0.1
_RELEVANT_COSINE, _RELEVANT_MULTILINGUAL_COSINE = 0.22, 0.27
_RELEVANT_COSINE_WITH_A_TERM = 0.17
_RELEVANT_SHARE_OF_TERMS = 0.5
_RELEVANT_WEIGHT_OF_TERMS = 0.8
_SHARE_OF_BEST_COSINE = 0.45
_NOMINEES_SHARE_OF_BEST = 0.9
_TURNS_FOLLOWED, _OFFSETS = 30, range(-4, 5)


@dataclass(frozen=True, slots=True)
class Hit:
    verdict: Verdict
    span: tuple[int, int] = (0, 0)
    """The part of the text that matched best."""
    score: float = 0
    cosine: float | None = None


class _Match(NamedTuple):
    score: float
    span: tuple[int, int] = (0, 0)
    cosine: float | None = None
    terms: str = ""


class Recall:
    def __init__(self, query: str, models: Models, *, for_agent: bool = False) -> None:
        """An agent has little room: old versions are skipped for it, and look-alikes come last."""
        self._for_agent = for_agent
        self.passed_over: dict[str, _Match] = {}
        """Look-alikes that `hits` has put off, and has not come back to."""
        self.nominees: dict[str, float] = {}
        """Memories that a mirror found, each with its share of the mirror's best score."""
        self.warnings: list[str] = []
        self.text = text = outbound(query)
        self.terms = query_terms(spelled_out(text))
        self.look_alikes = LookAlikes(self.terms.terms)
        self._models, self._model = models, models.embedder.name
        is_multilingual = self._model == MULTILINGUAL
        self._floor = _RELEVANT_MULTILINGUAL_COSINE if is_multilingual else _RELEVANT_COSINE
        self._embedded: dict[str, list[Vector]] = {}
        self._vectors = self._embed(text)
        self._found: dict[tuple[int, bool], tuple[dict[str, _Match], bool]] = {}
        self._said: set[str] = set()
        self._searched: object = None
        # MiniLM is English: to it, any two texts in another script look alike.
        self._is_legible = self._model != MINILM or is_mostly_latin(text)
        self._may_be_foreign = self._model == MINILM and self.terms.language is not Language.ENGLISH

    @classmethod
    def consulting_mirror(cls, firewall: Firewall, query: str, view: View) -> "Recall":
        recall = cls(query, firewall.models, for_agent=True)
        if firewall.mirror:
            recall.nominees = firewall.mirror.nominate(
                firewall.caller, query, view, recall.warnings
            )
        return recall

    @property
    def has_meaning(self) -> bool:
        """False if the embedder could not be had, so that only keywords are searched."""
        return bool(self._vectors)

    def is_understood(self, terms: Collection[str]) -> bool:
        """Whether its cosine with a text of those terms is evidence of anything.

        MiniLM also finds any two German texts alike, but not a German and an English one.
        """
        is_foreign_too = self._may_be_foreign and any(term.startswith(FOREIGN) for term in terms)
        return self._is_legible and not is_foreign_too

    def hits(
        self, txn: Transaction, view: View, step: int, *, without_excerpts: bool = False
    ) -> Iterator[Hit]:
        """Every relevant memory, best first. Works `step` at a time, so stop when satisfied."""
        seen: set[str] = set()
        pool = max(_FIRST_POOL, 2 * step)
        self.look_alikes = LookAlikes(self.terms.terms)
        self.passed_over.clear()

        def unseen(matches: dict[str, _Match]) -> Iterator[Hit]:
            fresh = [match for match in matches.items() if match[0] not in seen]
            seen.update(matches)
            for start in range(0, len(fresh), 2 * step):
                some = self._not_put_off(txn, dict(fresh[start : start + 2 * step]))
                yield from self._varied(txn, _ranked(txn, some), some, step)

        while True:
            matches, has_more = self._search(txn, view, pool)
            if without_excerpts and self._said:
                # Beside thousands of excerpts, a larger pool would mostly bring more of them.
                claims, has_more = self._search(txn, view, pool, claims_only=True)
                matches = {k: m for k, m in matches.items() if k not in self._said} | claims
                matches = dict(sorted(matches.items(), key=lambda match: -match[1].score))
            yield from unseen(matches)
            # No number of records may hide a rule.
            if has_more and self.passed_over and txn.tables.search.has_records(view):
                yield from unseen(self._search(txn, view, pool, claims_only=True)[0])
            if not has_more or pool >= _LARGEST_POOL_FOR_VARIETY:
                for hit in _judged(txn, txn.visible(self.passed_over), self.passed_over, step):
                    del self.passed_over[hit.verdict.memory_id]
                    yield hit
            if not has_more or pool >= _LARGEST_POOL:
                return
            pool *= 4

    def excerpts(self, txn: Transaction, view: View) -> Iterator[Hit]:
        """The best of what was said in conversations."""
        matches, _ = self._search(txn, view, _FIRST_POOL)
        said = {key: match for key, match in matches.items() if key in self._said}
        return _judged(txn, _ranked(txn, said), said, _FIRST_POOL // 2)

    def _not_put_off(self, txn: Transaction, matches: dict[str, _Match]) -> dict[str, _Match]:
        """Spares loading hundreds of look-alikes, which the search has shown to be visible."""
        if not self.passed_over or txn.as_of:
            return matches
        for key, match in matches.items():
            pattern = self.look_alikes.pattern_of(match.terms, keep=False)
            if pattern.is_full and key not in self._said:
                self._put_off(key, match, pattern)
        return {key: match for key, match in matches.items() if key not in self.passed_over}

    def _put_off(self, memory_id: str, match: _Match, pattern: Pattern) -> None:
        self.look_alikes.put_off(memory_id, pattern)
        self.passed_over[memory_id] = match

    def _varied(
        self, txn: Transaction, memories: list[Memory], matches: dict[str, _Match], step: int
    ) -> Iterator[Hit]:
        """Puts off, with no verdict yet, each of whose pattern enough have passed."""
        if not self._for_agent:
            yield from _judged(txn, memories, matches, step)
            return
        patterns = {m.id: self.look_alikes.pattern_of(matches[m.id].terms) for m in memories}
        likely = set(first_of_each(patterns))
        ahead = _judged(txn, [m for m in memories if m.id in likely], matches, step)
        for memory in memories:
            if patterns[memory.id].is_full:
                self._put_off(memory.id, matches[memory.id], patterns[memory.id])
                continue
            hit = next(ahead if memory.id in likely else _judged(txn, [memory], matches, 1))
            if hit.verdict.passed:
                patterns[memory.id].passed.append(memory.id)
            yield hit

    def _search(
        self, txn: Transaction, view: View, pool: int, *, claims_only: bool = False
    ) -> tuple[dict[str, _Match], bool]:
        if self._searched != (txn, view):
            self._searched, self._found = (txn, view), {}
            if txn.is_partly_embedded and self.has_meaning:
                self.warnings.append(_PARTLY_EMBEDDED.format(self._model))
                log.warning("%s", self.warnings[-1])
        if (pool, claims_only) not in self._found:
            self._found[pool, claims_only] = self._matches(txn, view, pool, claims_only)
        return self._found[pool, claims_only]

    def _matches(
        self, txn: Transaction, view: View, pool: int, claims_only: bool
    ) -> tuple[dict[str, _Match], bool]:
        """The best passage of each relevant memory, and whether a larger pool may find more."""
        search = txn.tables.search
        bm25 = search.bm25(self.terms.searched, view)
        among = Among(view, claims_only, with_shelved=not self._for_agent or bool(txn.as_of))
        keywords = search.by_keywords(bm25, among, pool)
        nearest: dict[Passage, float] = {}
        for vector in self._vectors:
            found = search.by_meaning(vector, self._model, among, pool)
            nearest |= {p: max(cosine, nearest.get(p, -1)) for p, cosine in found.items()}
        cosines = {passage.id: cosine for passage, cosine in nearest.items()}
        cosines |= search.cosines(self._vectors, self._model, keywords.keys() - nearest.keys())
        evident = self._evident(cosines, [*nearest, *keywords])
        floor = max(self._floor, _SHARE_OF_BEST_COSINE * max(evident.values(), default=0))
        close = [p for p in nearest if evident.get(p.id, 0) >= floor]
        worded = [p for p in keywords if self._is_relevant(p, evident.get(p.id))]
        weight = _KEYWORD_WEIGHT / max(keywords.values(), default=1.0)
        scores = {
            p: cosines.get(p.id, 0) + weight * (keywords.get(p) or bm25.score(p.terms.split()))
            for p in {*close, *worded}
        }
        if spoken := {passage.memory_id for passage in scores if passage.session is not None}:
            self._said |= txn.tables.sources.excerpts_among(spoken)
        # An excerpt's neighbours are the rest of its message, which would crowd out later ones.
        if turns := [p for p in scores if p.session is not None and p.memory_id not in self._said]:
            turns.sort(key=lambda p: (-scores[p], -p.id))
            around = self._around(search, view, turns)
            evident |= self._evident(search.cosines(self._vectors, self._model, around), around)
            joining = {p: c for p in around if (c := evident.get(p.id, 0)) >= self._floor}
            scores = joining | scores
            ranked = [p for p in self._in_context(search, [*turns, *around], bm25) if p in scores]
            # They trade scores, so that together they weigh no more against other memories.
            scores |= zip(ranked, sorted(map(scores.__getitem__, ranked))[::-1], strict=True)
        best: dict[str, _Match] = {}
        for p in sorted(scores, key=lambda p: (-scores[p], -p.id)):
            if p.memory_id not in best:
                best[p.memory_id] = _Match(scores[p], (p.start, p.stop), evident.get(p.id), p.terms)
        # Once the weakest matches by keyword are irrelevant, weaker ones are not worth a look.
        weakest = list(keywords)[-pool // 4 :] if len(keywords) == pool else []
        return self._with_nominees(best), len(close) >= pool or any(p in scores for p in weakest)

    def _with_nominees(self, own: dict[str, _Match]) -> dict[str, _Match]:
        """Two embedders' scores do not compare, so the mirror's best ranks just below our own."""
        if not self.nominees:
            return own
        top = _NOMINEES_SHARE_OF_BEST * max((match.score for match in own.values()), default=1)
        nominated = {memory_id: _Match(share * top) for memory_id, share in self.nominees.items()}
        return dict(sorted((nominated | own).items(), key=lambda match: -match[1].score))

    def _around(self, search: Search, view: View, turns: Sequence[Passage]) -> list[Passage]:
        """In a conversation the answer often stands next to the turn that names the topic."""
        places = {(p.id + by, p.session) for p in turns[:_TURNS_FOLLOWED] for by in _OFFSETS}
        wanted = {key for key, _ in places} - {p.id for p in turns}
        found = search.by_id(wanted, Among(view)).values()
        return [p for p in found if (p.id, p.session) in places and p.memory_id not in self._said]

    def _in_context(self, search: Search, passages: list[Passage], bm25: Bm25) -> list[Passage]:
        turns = search.turns(passages)
        named = speakers_named(self.terms.terms, turns)
        has_topic = named and len(named) < len(self.terms.terms)
        vectors = self._embed(without_names(self.text, named) if has_topic else self.text)
        cosines = search.cosines(vectors, self._model, passages)
        signs = signs_of(turns, self.text, named, cosines, bm25.weights)
        return sorted(passages, key=lambda p: (-worth(signs[p.id]), -p.id))

    def _embed(self, text: str) -> list[Vector]:
        if text not in self._embedded:
            vectors = self._models.embed(_readings(text))
            self._embedded[text] = [] if vectors is None else list(vectors)
        return self._embedded[text]

    def _evident(self, cosines: dict[int, float], among: list[Passage]) -> dict[int, float]:
        if self._is_legible and not self._may_be_foreign:
            return dict(cosines)
        understood = (p for p in among if self.is_understood(p.terms.split()))
        return {p.id: cosines[p.id] for p in understood if p.id in cosines}

    def _is_relevant(self, passage: Passage, cosine: float | None) -> bool:
        if cosine is not None and cosine >= _RELEVANT_COSINE_WITH_A_TERM:
            return True
        weight = self.terms.weight_in(terms := set(passage.terms.split()))
        return (
            weight >= _RELEVANT_SHARE_OF_TERMS * self.terms.weight
            or (cosine is None and weight >= _RELEVANT_WEIGHT_OF_TERMS)
            or not terms.isdisjoint(self.terms.exact)
        )


def _readings(text: str) -> list[str]:
    """In a long prompt the request stands first or last, and the rest would drown it."""
    spans = list(passages(text))
    spans = [spans[0], spans[-1]]
    if len(text) > _LONGEST_REQUEST and (sentences := list(sentence_spans(text))):
        spans += [sentences[0], sentences[-1]]
    return [*dict.fromkeys(spelled_out(text[start:stop]) for start, stop in spans)]


def _ranked(txn: Transaction, by_id: dict[str, _Match]) -> list[Memory]:
    def rank(memory: Memory) -> float:
        weight = 1 + _TRUST_WEIGHT * (trust(memory) - NEUTRAL)
        return -by_id[memory.id].score * weight * freshness(memory, txn.as_of or txn.now)

    return sorted(txn.visible(by_id), key=rank)


def _judged(
    txn: Transaction, memories: list[Memory], by_id: dict[str, _Match], step: int
) -> Iterator[Hit]:
    # A caller that wants more than one step mostly lacks only a few.
    cuts = [0, *range(step, len(memories), max(2, step // 3)), len(memories)]
    for start, stop in pairwise(cuts if memories else ()):
        for verdict in txn.verdicts(memories[start:stop]):
            match = by_id[verdict.memory_id]
            yield Hit(verdict, match.span, match.score, match.cosine)
