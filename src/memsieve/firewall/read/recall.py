"""Hybrid search: meaning and keywords, fused by score, with a floor on relevance."""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterator
from dataclasses import dataclass

from memsieve.domain.access import View
from memsieve.domain.memory import Memory
from memsieve.domain.results import Verdict
from memsieve.firewall.core import Firewall
from memsieve.firewall.transaction import Transaction
from memsieve.firewall.verdicts.trust import NEUTRAL, freshness, trust
from memsieve.inference.embedder import MINILM
from memsieve.inference.models import Models
from memsieve.store.search import Passage, Search
from memsieve.text.passages import passages
from memsieve.text.secrets import outbound
from memsieve.text.sentences import sentence_spans
from memsieve.text.terms import is_mostly_latin, query_terms, spelled_out

_FIRST_POOL = 60
_LONGEST_REQUEST = 400
_LARGEST_POOL = 20_000
_KEYWORD_WEIGHT = 0.45
_TRUST_WEIGHT = 0.1
_RELEVANT_COSINE = 0.22
_RELEVANT_COSINE_WITH_A_TERM = 0.17
_RELEVANT_SHARE_OF_TERMS = 0.5
_SHARE_OF_BEST_COSINE = 0.45
_NOMINEES_SHARE_OF_BEST = 0.9
_SPEAKER_BONUS = 0.1
_TURNS_THAT_LEND = 40
_SHARES_LENT = ((1, 0.5), (-1, 0.3), (2, 0.3), (-2, 0.3))


@dataclass(frozen=True, slots=True)
class Hit:
    verdict: Verdict
    span: tuple[int, int] = (0, 0)
    """The part of the text that matched best."""
    score: float = 0
    cosine: float | None = None


@dataclass(frozen=True, slots=True)
class _Match:
    score: float
    span: tuple[int, int] = (0, 0)
    cosine: float | None = None


class Recall:
    def __init__(self, query: str, models: Models, *, with_shelved: bool = True) -> None:
        self._with_shelved = with_shelved
        self.nominees: dict[str, float] = {}
        """Memories that a mirror found, each with its share of the mirror's best score."""
        self.warnings: list[str] = []
        self.text = text = outbound(query)
        self.terms = query_terms(spelled_out(text))
        self._model = models.embedder.name
        vectors = models.embed(_readings(text))
        self._vectors = [] if vectors is None else list(vectors)
        self._found: dict[tuple[int, bool], tuple[dict[str, _Match], bool]] = {}
        self._said: set[str] = set()
        self._searched: object = None
        # MiniLM is English: to it, any two texts in another script look alike.
        self.is_understood = self._model != MINILM or is_mostly_latin(text)

    @classmethod
    def consulting_mirror(cls, firewall: Firewall, query: str, view: View) -> "Recall":
        recall = cls(query, firewall.models, with_shelved=False)
        if firewall.mirror:
            recall.nominees = firewall.mirror.nominate(
                firewall.caller, query, view, recall.warnings
            )
        return recall

    @property
    def has_meaning(self) -> bool:
        """False if the embedder could not be had, so that only keywords are searched."""
        return bool(self._vectors)

    def hits(
        self, txn: Transaction, view: View, step: int, *, without_excerpts: bool = False
    ) -> Iterator[Hit]:
        """Every relevant memory, best first. Works `step` at a time, so stop when satisfied."""
        seen: set[str] = set()
        pool = max(_FIRST_POOL, 2 * step)
        while True:
            matches, has_more = self._search(txn, view, pool)
            if without_excerpts and self._said:
                # Beside thousands of excerpts, a larger pool would mostly bring more of them.
                claims, has_more = self._search(txn, view, pool, claims_only=True)
                matches = {k: m for k, m in matches.items() if k not in self._said} | claims
                matches = dict(sorted(matches.items(), key=lambda match: -match[1].score))
            fresh = [match for match in matches.items() if match[0] not in seen]
            seen.update(matches)
            for start in range(0, len(fresh), 2 * step):
                yield from _judged(txn, dict(fresh[start : start + 2 * step]), step)
            if not has_more or pool >= _LARGEST_POOL:
                return
            pool *= 4

    def excerpts(self, txn: Transaction, view: View) -> Iterator[Hit]:
        """The best of what was said in conversations."""
        matches, _ = self._search(txn, view, _FIRST_POOL)
        return _judged(txn, {k: m for k, m in matches.items() if k in self._said}, _FIRST_POOL // 3)

    def _search(
        self, txn: Transaction, view: View, pool: int, *, claims_only: bool = False
    ) -> tuple[dict[str, _Match], bool]:
        if self._searched != (txn, view):
            self._searched, self._found = (txn, view), {}
        if (pool, claims_only) not in self._found:
            self._found[pool, claims_only] = self._matches(txn, view, pool, claims_only)
        return self._found[pool, claims_only]

    def _matches(
        self, txn: Transaction, view: View, pool: int, claims_only: bool
    ) -> tuple[dict[str, _Match], bool]:
        """The best passage of each relevant memory, and whether a larger pool may find more."""
        search = txn.tables.search
        bm25 = search.bm25(self.terms.terms, view)
        among = {"claims_only": claims_only, "with_shelved": self._with_shelved or bool(txn.as_of)}
        keywords = search.by_keywords(bm25, view, pool, **among)
        nearest: dict[Passage, float] = {}
        for vector in self._vectors:
            found = search.by_meaning(vector, self._model, view, pool, **among)
            nearest |= {p: max(cosine, nearest.get(p, -1)) for p, cosine in found.items()}
        cosines = {passage.id: cosine for passage, cosine in nearest.items()}
        cosines |= self._cosines(search, keywords.keys() - nearest.keys())
        floor = max(_RELEVANT_COSINE, _SHARE_OF_BEST_COSINE * max(cosines.values(), default=0))
        close = [p for p in nearest if self.is_understood and cosines[p.id] >= floor]
        worded = [p for p in keywords if self._is_relevant(p, cosines.get(p.id))]
        weight = _KEYWORD_WEIGHT / max(keywords.values(), default=1.0)

        def for_words(passage: Passage) -> float:
            return weight * (keywords.get(passage) or bm25.score(passage.terms.split()))

        scores = {p: cosines.get(p.id, 0) + for_words(p) for p in {*close, *worded}}
        if turns := {passage.memory_id for passage in scores if passage.session is not None}:
            self._said |= txn.tables.sources.excerpts_among(turns)
        # An excerpt's neighbours are the rest of its message, which would crowd out later ones.
        said = {p: scores.pop(p) for p in [*scores] if p.memory_id in self._said}
        self._add_context(search, view, scores, for_words)
        for turn in filter(self._is_said_by_someone_named, scores):
            scores[turn] += _SPEAKER_BONUS
        scores |= said
        best: dict[str, _Match] = {}
        for passage in sorted(scores, key=lambda p: (-scores[p], -p.id)):
            cosine = cosines.get(passage.id) if self.is_understood else None
            match = _Match(scores[passage], (passage.start, passage.stop), cosine)
            best.setdefault(passage.memory_id, match)
        # Once the weakest matches by keyword are irrelevant, weaker ones are not worth a look.
        weakest = list(keywords)[-pool // 4 :] if len(keywords) == pool else []
        return self._with_nominees(best), len(close) >= pool or any(p in scores for p in weakest)

    def _with_nominees(self, own: dict[str, _Match]) -> dict[str, _Match]:
        """Two embedders' scores do not compare, so the mirror's best ranks just below our own."""
        top = _NOMINEES_SHARE_OF_BEST * max((match.score for match in own.values()), default=1)
        nominated = {memory_id: _Match(share * top) for memory_id, share in self.nominees.items()}
        return dict(sorted((nominated | own).items(), key=lambda match: -match[1].score))

    def _add_context(
        self,
        search: Search,
        view: View,
        scores: dict[Passage, float],
        for_words: Callable[[Passage], float],
    ) -> None:
        """In a conversation the answer often stands next to the turn that names the topic."""
        leaders = sorted(scores, key=lambda p: (-scores[p], -p.id))[:_TURNS_THAT_LEND]
        lent: dict[tuple[int, str], float] = defaultdict(float)
        for turn in leaders:
            if turn.session is not None:
                lead = scores[turn] - scores[leaders[-1]]
                for offset, share in _SHARES_LENT:
                    lent[turn.id + offset, turn.session] += share * lead
        if not lent:
            return
        around = search.by_id({passage_id for passage_id, _ in lent}, view).values()
        cosines = self._cosines(search, [p for p in around if p not in scores])
        for turn in around:
            cosine = cosines.get(turn.id, 0)
            is_relevant = turn in scores or (self.is_understood and cosine >= _RELEVANT_COSINE)
            if is_relevant and turn.session is not None and (turn.id, turn.session) in lent:
                own = scores.get(turn) or cosine + for_words(turn)
                scores[turn] = own + lent[turn.id, turn.session]

    def _is_said_by_someone_named(self, turn: Passage) -> bool:
        """A turn opens with its speaker, whose name is too common there to weigh as a keyword."""
        is_opening = turn.session is not None and turn.start == 0
        return is_opening and turn.terms.partition(" ")[0] in self.terms.terms

    def _cosines(self, search: Search, among: Collection[Passage]) -> dict[int, float]:
        found = [search.cosines(vector, self._model, among) for vector in self._vectors]
        return {each: max(cosines[each] for cosines in found) for each in found[0]} if found else {}

    def _is_relevant(self, passage: Passage, cosine: float | None) -> bool:
        if cosine is None or cosine >= _RELEVANT_COSINE_WITH_A_TERM:
            return True
        shared = set(passage.terms.split()).intersection(self.terms.terms)
        has_most = len(shared) >= _RELEVANT_SHARE_OF_TERMS * len(self.terms.terms)
        return has_most or not shared.isdisjoint(self.terms.exact)


def _readings(text: str) -> list[str]:
    """In a long prompt the request stands first or last, and the rest would drown it."""
    spans = list(passages(text))
    spans = [spans[0], spans[-1]]
    if len(text) > _LONGEST_REQUEST and (sentences := list(sentence_spans(text))):
        spans += [sentences[0], sentences[-1]]
    return [*dict.fromkeys(spelled_out(text[start:stop]) for start, stop in spans)]


def _judged(txn: Transaction, by_id: dict[str, _Match], step: int) -> Iterator[Hit]:
    def rank(memory: Memory) -> float:
        weight = 1 + _TRUST_WEIGHT * (trust(memory) - NEUTRAL)
        return -by_id[memory.id].score * weight * freshness(memory, txn.as_of or txn.now)

    memories = sorted(txn.visible(by_id), key=rank)
    for start in range(0, len(memories), step):
        for verdict in txn.verdicts(memories[start : start + step]):
            match = by_id[verdict.memory_id]
            yield Hit(verdict, match.span, match.score, match.cosine)
