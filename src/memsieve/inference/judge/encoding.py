"""Turns a pair of texts into the network's input. Training uses this very code."""

import math
import re
import unicodedata
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from enum import IntEnum

from memsieve.text.invisible import without_invisible

WINDOW_TOKENS = 160
SPECIAL_PIECES = ("[PAD]", "[CLS]", "[SEP]", "[UNK]")
_START, _SEPARATOR, _UNKNOWN = 1, 2, 3
TEXT_TOKENS = WINDOW_TOKENS - 3
"""What the window leaves for the two texts together."""

WORD_START = "▁"
_LONGEST_PIECE = 16
_UNKNOWN_SCORE = -30.0
_UNSPACED = "\u0e00-\u0eff\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af"
_ATOM = re.compile(rf"\d+|[^\W\d_{_UNSPACED}]+|\S")
_WRAPPING = "`'\"*_()[]{}<>.,;:!?"


class Overlap(IntEnum):
    """How much of a token's word the other text has.

    It is computed from the characters, so it tells apart texts that the vocabulary cannot.
    """

    WORD = 0
    PART = 1
    NONE = 2


@dataclass(frozen=True, slots=True)
class Encoded:
    ids: list[int]
    marks: list[int]
    """For each token, which text it is in and its overlap with the other."""


def tidy(text: str) -> str:
    """One Unicode form, single spaces, and no invisible characters."""
    spaced = " ".join(unicodedata.normalize("NFKC", without_invisible(text)).split())
    return spaced if spaced.isprintable() else "".join(filter(str.isprintable, spaced)).strip()


class PairEncoder:
    """SentencePiece's unigram segmentation.

    The `tokenizers` library does the same, but does not say which characters a token covers.
    """

    def __init__(self, pieces: Sequence[tuple[str, float]]) -> None:
        self._pieces = {
            piece: (index, score)
            for index, (piece, score) in enumerate(pieces)
            if index >= len(SPECIAL_PIECES)
        }

    def ids(self, text: str) -> list[int]:
        return [index for word in tidy(text).split() for index, _, _ in self._segment(word)]

    def count(self, text: str) -> int:
        return len(self.ids(text))

    def encode(self, older: str, newer: str) -> Encoded:
        older, newer = tidy(older), tidy(newer)
        ids, marks = [_START], [0]
        for offset, text, other in ((0, older, newer), (len(Overlap), newer, older)):
            for index, overlap in self._tokens(text, other):
                ids.append(index)
                marks.append(offset + overlap)
            ids.append(_SEPARATOR)
            marks.append(offset)
        return Encoded(ids, marks)

    def _tokens(self, text: str, other: str) -> Iterator[tuple[int, Overlap]]:
        other_words = {word.strip(_WRAPPING).casefold() for word in other.split()}
        other_atoms = {atom.casefold() for atom in _ATOM.findall(other)}
        for word in text.split():
            overlaps = [Overlap.WORD] * len(word)
            if word.strip(_WRAPPING).casefold() not in other_words:
                for atom in _ATOM.finditer(word):
                    overlap = Overlap.PART if atom[0].casefold() in other_atoms else Overlap.NONE
                    overlaps[atom.start() : atom.end()] = [overlap] * len(atom[0])
            for index, start, end in self._segment(word):
                yield index, max(overlaps[start:end], default=overlaps[0])

    def _segment(self, word: str) -> list[tuple[int, int, int]]:
        """The most probable pieces of a word: each one's id, and its start and end in the word."""
        text = WORD_START + word
        best = [0.0] + [-math.inf] * len(text)
        last_piece = [(_UNKNOWN, 0)] * (len(text) + 1)
        for end in range(1, len(text) + 1):
            best[end], last_piece[end] = best[end - 1] + _UNKNOWN_SCORE, (_UNKNOWN, end - 1)
            for start in range(max(0, end - _LONGEST_PIECE), end):
                found = self._pieces.get(text[start:end])
                if found is not None and best[start] + found[1] > best[end]:
                    best[end], last_piece[end] = best[start] + found[1], (found[0], start)
        pieces, end = [], len(text)
        while end:
            index, start = last_piece[end]
            pieces.append((index, max(0, start - 1), end - 1))
            end = start
        return pieces[::-1]
