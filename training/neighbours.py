"""Mines compatible pairs as the product meets them: a statement and its nearest neighbours."""

from collections.abc import Iterator, Sequence
from random import Random

import numpy as np
from corpus import DATA, Example, Label

from memsieve.inference.embedder import MiniLmEmbedder
from memsieve.inference.judge.local import SIMILARITY_FLOOR
from memsieve.worktree.instructions import Statement, read_statements

NEIGHBOUR = "neighbour"
_NEAREST = 3
# Cosines. Statements of different groups that are any closer may well conflict.
_UNRELATED = (0.33, 0.52)
_STANDALONE_WORDS = 6


def instruction_files() -> Iterator[tuple[str, list[Statement]]]:
    for path in sorted((DATA / "written" / "instructions").glob("*.md")):
        yield path.name, read_statements(path.read_text(encoding="utf-8"))


def context_of(statement: Statement) -> str:
    """The headings and lead-ins that the reader puts before the author's own words."""
    return statement.text.removesuffix(statement.body)


class Miner:
    def __init__(self) -> None:
        self._embedder = MiniLmEmbedder()

    def within_file(self, name: str, statements: Sequence[Statement]) -> Iterator[Example]:
        """The statements of one file all hold at once, with their headings or without."""
        for older, newer in self._nearest_earlier([each.text for each in statements]):
            yield Example(older, newer, Label.COEXIST, NEIGHBOUR, name)
        contexts = {each.body: context_of(each) for each in statements}
        for older, newer in self._nearest_earlier(list(contexts)):
            # Without their headings, "Threads: 4" and "Threads: 16" do conflict.
            stand_alone = min(len(older.split()), len(newer.split())) >= _STANDALONE_WORDS
            if stand_alone or contexts[older] == contexts[newer]:
                yield Example(older, newer, Label.COEXIST, NEIGHBOUR, name)

    def across_groups(self, examples: Sequence[Example], random: Random) -> Iterator[Example]:
        """Statements that resemble each other only by accident."""
        texts = list({example.group: example.older for example in examples}.values())
        vectors = self._embedder.embed(texts)
        for text, similarities in zip(texts, vectors @ vectors.T, strict=True):
            close = (similarities >= _UNRELATED[0]) & (similarities < _UNRELATED[1])
            if close.any():
                other = texts[random.choice(np.flatnonzero(close))]
                yield Example(text, other, Label.COEXIST, "unrelated", "unrelated")

    def reaches_judge(self, example: Example) -> bool:
        older, newer = self._embedder.embed([example.older, example.newer])
        return bool(older @ newer >= SIMILARITY_FLOOR)

    def _nearest_earlier(self, texts: list[str]) -> Iterator[tuple[str, str]]:
        texts = list(dict.fromkeys(texts))
        vectors = self._embedder.embed(texts)
        for index, text in enumerate(texts):
            similarities = vectors[:index] @ vectors[index]
            for earlier in np.argsort(-similarities)[:_NEAREST]:
                if similarities[earlier] >= SIMILARITY_FLOOR:
                    yield texts[earlier], text
