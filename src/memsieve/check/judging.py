"""Finds the statements of a set of instruction files that contradict each other."""

from collections.abc import Sequence

import numpy as np

from memsieve.domain.errors import ModelUnavailableError
from memsieve.inference.judge.interface import Pair, Relation
from memsieve.inference.judge.local import SIMILARITY_FLOOR
from memsieve.inference.models import Models

_NEIGHBOURS = 3


def find_conflicts(models: Models, texts: Sequence[str]) -> list[tuple[int, int]]:
    """Index pairs, lower first. Nothing dates two lines, so they must clash in both orders."""
    if len(texts) < 2:
        return []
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
