"""The judge that ships in the package: code where code is sure, a small network for the rest.

Number words and units are read in English only, and date formats are not converted.
"""

import re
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
# Any but Latin, Chinese, Japanese and Korean ones.
_UNKNOWN_LETTER = re.compile(r"[^\W\d\u0000-\u02ff\u1e00-\u1eff\u2100-\ud7ff\uf900-\uffff]")
_MOST_UNKNOWN = 0.2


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
        if not (is_readable(pair.older) and is_readable(pair.newer)):
            return Relation.COEXIST
        comparison = compare(pair, self._network.encoder.count)
        is_included = comparison.coverage == 1
        if comparison.main is not None:
            scores, least = self._score(comparison.main), self._thresholds
            replaces = scores.replaces >= (least.block if scores.is_conflict else least.include)
            if replaces and scores.is_conflict:
                return Relation.CONFLICT if comparison.coverage >= 0.5 else Relation.DOUBT
            if not replaces and scores.conflict >= least.dispute:
                return Relation.DOUBT
            if comparison.main == pair and self._restates(pair, scores):
                return Relation.SAME
            is_included &= replaces
        if any(self._score(each).conflict >= _EXCERPT_DISPUTE for each in comparison.excerpts):
            return Relation.DOUBT
        return Relation.INCLUDES if is_included else Relation.COEXIST

    def _restates(self, pair: Pair, scores: Scores) -> bool:
        """Each text must say what the other does, so the network reads them in both orders."""
        return (
            scores.same >= self._thresholds.merge
            and may_restate(pair.older, pair.newer)
            and self._score(Pair(pair.newer, pair.older)).same >= self._thresholds.merge
        )

    def _score(self, pair: Pair) -> Scores:
        return self._network.score(pair, self._thresholds.read_on)


def is_readable(text: str) -> bool:
    """To the network, any two texts in a script that it has hardly seen look alike."""
    return len(_UNKNOWN_LETTER.findall(text)) <= _MOST_UNKNOWN * sum(map(str.isalpha, text))
