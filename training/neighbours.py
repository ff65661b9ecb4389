"""Mines compatible pairs as the product meets them: a statement and its nearest neighbours."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
from corpus import NEIGHBOUR, Example, Label
from mining import Clone

from memsieve.inference.embedder import MiniLmEmbedder
from memsieve.inference.judge.local import SIMILARITY_FLOOR
from memsieve.worktree.instructions import read_statements

_NEAREST = 3
_LINES_A_REPOSITORY = 900
_LENGTHS = range(15, 500)


@dataclass(frozen=True)
class Scope:
    """The lines of one maintained file, which all hold at once."""

    lines: list[str]
    pairs: list[Example]


def scopes(clone: Clone, embedder: MiniLmEmbedder) -> Iterator[Scope]:
    """Two in three lack their headings, as what an agent remembers does."""
    room = _LINES_A_REPOSITORY
    for text in sorted(clone.files(), key=len, reverse=True):
        form = "body" if len(text) % 3 else "text"
        found = dict.fromkeys(getattr(each, form) for each in read_statements(text))
        lines = [line for line in found if len(line) in _LENGTHS][:room]
        if len(lines) > _NEAREST:
            pairs = _nearest_earlier(lines, embedder)
            yield Scope(lines, [Example(*p, Label.COEXIST, NEIGHBOUR, clone.name) for p in pairs])
        if (room := room - len(lines)) <= _NEAREST:
            return


def _nearest_earlier(texts: Sequence[str], embedder: MiniLmEmbedder) -> Iterator[tuple[str, str]]:
    vectors = embedder.embed(texts)
    for index, text in enumerate(texts):
        similarities = vectors[:index] @ vectors[index]
        for earlier in np.argsort(-similarities)[:_NEAREST]:
            if similarities[earlier] >= SIMILARITY_FLOOR:
                yield texts[earlier], text
