"""The judge that ships in the package: code where code is sure, a small network for the rest."""

from collections.abc import Sequence
from pathlib import Path

from memsieve.inference.judge.interface import Pair, Relation
from memsieve.inference.judge.network import PACKAGED_MODEL, Scores, load_model
from memsieve.inference.judge.passages import compare
from memsieve.inference.judge.restatement import is_verbatim, may_restate
from memsieve.inference.runtime import in_parallel
from memsieve.text.quantities import respell_quantities

SIMILARITY_FLOOR = 0.25
"""The MiniLM cosine below which a pair is not worth judging, and was not calibrated for."""
# An excerpt lacks context and is one of several, so it disputes only on a likely conflict.
_EXCERPT_DISPUTE = 0.5


class LocalJudge:
    """Safe to share between threads: it keeps no state, and the runtime allows concurrent runs."""

    def __init__(self, folder: Path = PACKAGED_MODEL) -> None:
        self._network, self._thresholds = load_model(folder)

    def judge(self, pairs: Sequence[Pair]) -> list[Relation]:
        """One relation for each pair. Raises ModelUnavailableError if it cannot run."""
        return in_parallel(self._judge_one, pairs)

    def _judge_one(self, pair: Pair) -> Relation:
        pair = Pair(pair.older, respell_quantities(pair.newer, like=pair.older))
        if is_verbatim(pair.older, pair.newer):
            return Relation.SAME
        comparison = compare(pair, self._network.encoder.count)
        if comparison.main is not None:
            scores = self._score(comparison.main)
            if scores.conflict >= self._thresholds.block and comparison.covers_older:
                return Relation.CONFLICT
            if scores.conflict >= self._thresholds.dispute:
                return Relation.DOUBT
            if comparison.main == pair and self._restates(pair, scores):
                return Relation.SAME
        if any(self._score(each).conflict >= _EXCERPT_DISPUTE for each in comparison.excerpts):
            return Relation.DOUBT
        return Relation.COEXIST

    def _restates(self, pair: Pair, scores: Scores) -> bool:
        """Each text must say what the other does, so the network reads them in both orders."""
        return (
            scores.same >= self._thresholds.merge
            and may_restate(pair.older, pair.newer)
            and self._score(Pair(pair.newer, pair.older)).same >= self._thresholds.merge
        )

    def _score(self, pair: Pair) -> Scores:
        return self._network.score(pair.older, pair.newer)
