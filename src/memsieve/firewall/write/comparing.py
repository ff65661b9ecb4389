"""Has a memory judged against its nominees, and records what the judge found."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import datetime

from memsieve.domain.memory import ITEM, Link, LinkKind, Memory
from memsieve.firewall.verdicts.parts import claims_of
from memsieve.firewall.write.narrowing import narrowed
from memsieve.firewall.write.neighbours import Nominees, date_of, files_of
from memsieve.inference.judge.interface import Pair, Relation
from memsieve.inference.models import Models
from memsieve.store.store import Tables
from memsieve.text.terms import index_terms

_FIRST_ROUND = 3
_BEYOND_THE_LAST_FOUND = 2
# Later versions of a claim replace each other, and need not all be tied to where it began.
_MOST_LINKS_TO_A_PART = 4
_LINK_KINDS = {Relation(kind): kind for kind in LinkKind if kind.is_judged}


@dataclass(frozen=True, slots=True)
class Finding:
    older: Memory
    newer: Memory
    relation: Relation
    part: str = ""


@dataclass(frozen=True, slots=True)
class Comparison:
    findings: dict[str, Finding]
    """By the other memory's id."""
    complete: bool
    """False if a model was missing, so that the memory has to be judged again later."""

    def having(self, relation: Relation) -> list[str]:
        return [other for other, found in self.findings.items() if found.relation is relation]


class Comparer:
    """Remembers its judgements, so that they can be made before the write lock is taken."""

    def __init__(self, models: Models) -> None:
        self._models = models
        self._known: dict[Pair, Relation] = {}
        self._parts: dict[tuple[str, Pair], tuple[Relation, str]] = {}

    def compare(self, memory: Memory, nominees: Nominees, *, ask_llm: bool) -> Comparison:
        found: dict[str, Finding] = {}

        def judge(others: Sequence[Memory]) -> None:
            new = {other.id: other for other in others if other.id not in found}
            findings = self.judge([(memory, other) for other in new.values()], ask_llm=ask_llm)
            found.update(zip(new, findings, strict=False))

        def is_related(other: Memory) -> bool:
            unrelated = (Relation.COEXIST, Relation.DOUBT)
            return other.id in found and found[other.id].relation not in unrelated

        done, reach = 0, _FIRST_ROUND
        while done < reach:
            judge(nominees.current[:reach])
            related = (n for n, other in enumerate(nominees.current, 1) if is_related(other))
            done, reach = reach, max(related, default=0) + _BEYOND_THE_LAST_FOUND
        rivals = {other for other, each in found.items() if each.relation is Relation.CONFLICT}
        judge(nominees.worth_judging_besides(memory, rivals, done))
        return Comparison(found, nominees.has_vectors and self._models.judge.problem is None)

    def judge(self, couples: Sequence[tuple[Memory, Memory]], *, ask_llm: bool) -> list[Finding]:
        """Empty without the judge. Of two with one date, the first of a couple is the newer."""
        ordered = [(a, b) if date_of(a) < date_of(b) else (b, a) for a, b in couples]
        pairs = [_pair(older, newer, older.text) for older, newer in ordered]
        judged = zip(ordered, pairs, self._relations(pairs, ask_llm), strict=False)
        return [self._narrowed(*couple, pair, whole, ask_llm) for couple, pair, whole in judged]

    def record(self, tables: Tables, found: Finding, at: datetime, actor: str) -> None:
        if kind := _LINK_KINDS.get(found.relation):
            link = Link(found.newer.id, found.older.id, kind, at, actor, part=found.part)
            others = tables.links.clashes([link.target]) if link.part else []
            alike = sum(
                (k.target, k.kind, k.part) == (link.target, kind, link.part) for k in others
            )
            if alike < _MOST_LINKS_TO_A_PART:
                tables.links.add(replace(link, judge=self._models.judge_version))

    def _narrowed(
        self, older: Memory, newer: Memory, pair: Pair, whole: Relation, ask_llm: bool
    ) -> Finding:
        def judge(claims: list[str]) -> list[Relation]:
            return self._relations([_pair(older, newer, each) for each in claims], ask_llm)

        key = (older.id, pair)
        if key not in self._parts:
            self._parts[key] = narrowed(claims_of(older), newer.text, whole, judge)
        relation, part = self._parts[key]
        if relation is Relation.INCLUDES and older.person != newer.person:
            relation = Relation.COEXIST
        return Finding(older, newer, relation, part)

    def _relations(self, pairs: list[Pair], ask_llm: bool) -> list[Relation]:
        if new := [pair for pair in dict.fromkeys(pairs) if pair not in self._known]:
            if (relations := self._models.compare(new, ask_llm=ask_llm)) is None:
                return []
            self._known |= zip(new, relations, strict=True)
        return [self._known[pair] for pair in pairs]


def _pair(older: Memory, newer: Memory, older_words: str) -> Pair:
    if _subjects_tell_apart(older, newer):
        return Pair(f"{older.subject}: {older_words}", f"{newer.subject}: {newer.text}")
    return Pair(older_words, newer.text)


def _subjects_tell_apart(first: Memory, second: Memory) -> bool:
    """Two memories of "Listens on ..." are about whatever their subjects say."""
    if not (first.subject and second.subject) or files_of(first) or files_of(second):
        return False
    if first.subject.startswith(ITEM):
        return False
    words = set(index_terms(f"{first.text} {second.text}"))
    mine, theirs = (set(index_terms(each)) - words for each in (first.subject, second.subject))
    return bool(mine - theirs and theirs - mine)
