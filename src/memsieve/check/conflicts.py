"""Find statements that conflict, among the files that an agent reads together."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from memsieve.check.sources import Source
from memsieve.domain.errors import ModelUnavailableError
from memsieve.domain.findings import Finding
from memsieve.inference.judge.interface import Pair, Relation
from memsieve.inference.judge.local import SIMILARITY_FLOOR
from memsieve.inference.models import Models
from memsieve.worktree.instructions.front_matter import split_front_matter

FindConflicts = Callable[[Sequence[str]], list[tuple[int, int]]]

_QUOTED_LENGTH = 120

_NEIGHBOURS = 3


@dataclass(frozen=True)
class _Claim:
    source: Source
    line: int
    text: str
    applies_to: str | None


def find_contradictions(
    sources: Sequence[Source], find_conflicts: FindConflicts, redact: Callable[[str], str]
) -> Iterator[Finding]:
    claims = {source.path: list(_claims(source, redact)) for source in sources}
    for group in _read_together(sources):
        by_text: dict[str, _Claim] = {}
        for claim in (claim for source in group for claim in claims[source.path]):
            by_text.setdefault(claim.text, claim)
        distinct = list(by_text.values())
        for pair in find_conflicts(list(by_text)) if len(distinct) > 1 else []:
            earlier, later = distinct[min(pair)], distinct[max(pair)]
            # Rules for different sets of files are allowed to differ.
            if len({earlier.applies_to, later.applies_to} - {None}) < 2:
                place = f"{earlier.source.name}:{earlier.line}"
                reason = f"It conflicts with {place}: “{_quote(earlier)}”"
                yield later.source.finding(later.line, "contradiction", reason)


def _claims(source: Source, redact: Callable[[str], str]) -> Iterator[_Claim]:
    _, applies_to = split_front_matter(source.text)
    for statement in source.statements:
        yield _Claim(source, statement.line, redact(statement.text), applies_to)


def _read_together(sources: Sequence[Source]) -> Iterator[list[Source]]:
    """For each innermost folder, its files and those of its ancestors, outermost first."""
    places = sorted(
        ((source.root, source.home, source) for source in sources),
        key=lambda place: (place[1], place[2].name),
    )
    homes = {(root, home) for root, home, _ in places}
    ancestors = {(root, parent) for root, home in homes for parent in home.parents}
    for inner_root, inner in sorted(homes - ancestors):
        yield [s for root, home, s in places if root == inner_root and inner.is_relative_to(home)]


def _quote(claim: _Claim) -> str:
    text = "".join(filter(str.isprintable, " ".join(claim.text.split())))
    return text if len(text) <= _QUOTED_LENGTH else text[: _QUOTED_LENGTH - 1] + "…"


def judge_conflicts(models: Models, texts: Sequence[str]) -> list[tuple[int, int]]:
    """Index pairs, lower first. Nothing dates two lines, so they must clash in both orders."""
    vectors = models.embed(texts)
    if vectors is None:
        raise ModelUnavailableError(f"{models.embedder.name} could not be loaded")
    nearest = set()
    for row, vector in enumerate(vectors):
        cosines = np.einsum("ij,j->i", vectors, vector)
        for column in np.argsort(-cosines)[: _NEIGHBOURS + 1].tolist():
            if column != row and cosines[column] >= SIMILARITY_FLOOR:
                nearest.add((min(row, column), max(row, column)))
    forward = _clashing(models, texts, sorted(nearest))
    return [(a, b) for b, a in _clashing(models, texts, [(b, a) for a, b in forward])]


def _clashing(
    models: Models, texts: Sequence[str], pairs: list[tuple[int, int]]
) -> list[tuple[int, int]]:
    relations = models.compare([Pair(texts[a], texts[b]) for a, b in pairs], ask_llm=False)
    if relations is None:
        raise ModelUnavailableError("the conflict judge could not be loaded")
    return [
        pair for pair, found in zip(pairs, relations, strict=True) if found is Relation.CONFLICT
    ]
