"""Loads the trained cross-encoder and scores one pair that fits its window."""

import hashlib
import json
import re
from dataclasses import dataclass
from difflib import SequenceMatcher
from pathlib import Path

import numpy as np

from memsieve.domain.errors import ModelUnavailableError
from memsieve.inference.judge.encoding import PairEncoder
from memsieve.inference.judge.interface import Pair
from memsieve.inference.runtime import open_session

PACKAGED_MODEL = Path(__file__).parent / "model"
VOCABULARY_FILE, MANIFEST_FILE = "vocabulary.json", "manifest.json"
FILES = ("first-layers.onnx", "last-layers.onnx", VOCABULARY_FILE)
_EARLY_WEIGHT = 0.75
_WORDS_OF_AN_EDIT, _ODDS_OF_AN_EDIT = 6, 40


@dataclass(frozen=True, slots=True)
class Scores:
    """Probabilities, in the order of the network's outputs."""

    conflict: float
    same: float
    coexist: float
    includes: float

    @property
    def replaces(self) -> float:
        """That the newer text takes the older one's place, whichever way."""
        return 1 - self.coexist

    @property
    def is_conflict(self) -> bool:
        """If it does, whether that is by contradicting it."""
        return self.conflict >= self.same + self.includes

    def combined(self, early: "Scores", pair: Pair) -> "Scores":
        """The last layer is at times sure of a conflict between texts with little in common."""
        odds = (early.coexist / max(early.replaces, 1e-6)) ** _EARLY_WEIGHT
        odds /= _ODDS_OF_AN_EDIT if self._is_edit(pair) else 1
        weights = (self.conflict, self.same, self.coexist * odds, self.includes)
        return Scores(*(each / sum(weights) for each in weights))

    def _is_edit(self, pair: Pair) -> bool:
        """Lines that stand together seldom share this much, and versions of a line usually do."""
        older, newer = (re.findall(r"\w+", text.casefold()) for text in (pair.older, pair.newer))
        matcher = SequenceMatcher(None, older, newer, autojunk=False)
        shared = sum(block.size for block in matcher.get_matching_blocks())
        if not self.is_conflict:
            return shared == len(older) and self.includes > self.coexist
        return _WORDS_OF_AN_EDIT <= shared < len(newer) and matcher.ratio() >= 0.5


@dataclass(frozen=True, slots=True)
class Thresholds:
    read_on: float
    block: float
    include: float
    dispute: float
    merge: float


class Network:
    def __init__(self, first_layers: bytes, last_layers: bytes, vocabulary: bytes) -> None:
        self.encoder = PairEncoder(json.loads(vocabulary))
        self._first, self._last = open_session(first_layers), open_session(last_layers)

    def score(self, pair: Pair, read_on: float = 0) -> Scores:
        """Most pairs plainly coexist, and the first layers can tell: those below `read_on`."""
        # One pair a run: int8 activations are scaled per batch, so in a batch a pair's scores
        # would depend on its companions.
        encoded = self.encoder.encode(pair.older, pair.newer)
        inputs = {
            "ids": np.array(encoded.ids, dtype=np.int64),
            "marks": np.array(encoded.marks, dtype=np.int64),
        }
        try:
            early, states = self._first.run(None, inputs)
            if (scores := Scores(*early[0].tolist())).replaces < read_on:
                return scores
            (final,) = self._last.run(None, {"states": states})
        except Exception as error:  # the runtime's errors share no base class
            raise ModelUnavailableError(f"the conflict judge failed to run: {error}") from error
        return Scores(*final[0].tolist()).combined(scores, pair)


def load_model(folder: Path) -> tuple[Network, Thresholds]:
    """The network, checked against its manifest, and the thresholds calibrated for it."""
    try:
        manifest = json.loads(_read(folder / MANIFEST_FILE))
        thresholds = Thresholds(**manifest["thresholds"])
        checksums = [(name, manifest["sha256"][name]) for name in FILES]
    except (ValueError, KeyError, TypeError) as error:
        raise _damaged(folder / MANIFEST_FILE) from error
    contents = []
    for name, checksum in checksums:
        contents.append(_read(folder / name))
        if hashlib.sha256(contents[-1]).hexdigest() != checksum:
            raise _damaged(folder / name)
    return Network(*contents), thresholds


def _read(path: Path) -> bytes:
    try:
        return path.read_bytes()
    except OSError as error:
        raise ModelUnavailableError(
            f"the conflict judge cannot read {path} ({error.strerror}); reinstall memsieve"
        ) from error


def _damaged(path: Path) -> ModelUnavailableError:
    return ModelUnavailableError(f"the conflict judge's file {path} is damaged; reinstall memsieve")
