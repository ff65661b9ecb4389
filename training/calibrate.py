"""Sets the thresholds on the quantised network, and reports how the judge does with them."""

import math
from collections import Counter, defaultdict
from collections.abc import Sequence

from corpus import Example, Label
from neighbours import NEIGHBOUR

from memsieve.inference.judge.interface import Pair, Relation
from memsieve.inference.judge.local import LocalJudge
from memsieve.inference.judge.network import Network, Thresholds
from memsieve.inference.judge.passages import compare
from memsieve.inference.judge.restatement import is_verbatim, may_restate
from memsieve.text.quantities import respell_quantities

# The shares of compatible pairs that may be wrongly flagged: of those written to look like
# conflicts, and of neighbours within an instruction file.
_BLOCK_BUDGET = (0.025, 0.003)
_DISPUTE_BUDGET = (0.12, 0.03)
_LEAST = Thresholds(block=0.5, dispute=0.05, merge=0.9)
_SMALLEST_FAMILY = 15
_COLUMNS = (Relation.CONFLICT, Relation.DOUBT, Relation.SAME)


def calibrate(network: Network, held_out: Sequence[Example]) -> Thresholds:
    written, neighbours, false_merges = [], [], [_LEAST.merge]
    for example in held_out:
        older, newer = example.older, respell_quantities(example.newer, like=example.older)
        pair = compare(Pair(older, newer), network.encoder.count).main
        if pair is None or is_verbatim(older, newer):
            continue
        scores = network.score(pair.older, pair.newer)
        if example.label is not Label.CONFLICT:
            (neighbours if example.family == NEIGHBOUR else written).append(scores.conflict)
        if example.label is not Label.SAME and may_restate(older, newer):
            false_merges.append(min(scores.same, network.score(pair.newer, pair.older).same))
    block, dispute = (
        max(least, *map(_lowest_within, (written, neighbours), budget))
        for least, budget in ((_LEAST.block, _BLOCK_BUDGET), (_LEAST.dispute, _DISPUTE_BUDGET))
    )
    return Thresholds(block, dispute, _just_above(max(false_merges)))


def _lowest_within(scores: Sequence[float], share: float) -> float:
    """The lowest threshold that at most `share` of the scores reach."""
    return _just_above(sorted(scores, reverse=True)[int(share * len(scores))])


def _just_above(score: float) -> float:
    return (math.floor(score * 1000) + 1) / 1000


def report(judge: LocalJudge, held_out: Sequence[Example], too_distant: Sequence[Example]) -> str:
    """A Markdown table. Pairs below the similarity floor count as the product leaves them."""
    relations = judge.judge([Pair(example.older, example.newer) for example in held_out])
    outcomes = [
        *zip(held_out, relations, strict=True),
        *((e, Relation.COEXIST) for e in too_distant),
    ]
    sizes = Counter((example.label, example.family) for example, _ in outcomes)
    rows = defaultdict(Counter)
    for example, relation in outcomes:
        is_small = sizes[example.label, example.family] < _SMALLEST_FAMILY
        rows[example.label, "(smaller families)" if is_small else example.family][relation] += 1
        if example.family != NEIGHBOUR:
            rows[example.label, "(all labelled)"][relation] += 1
    lines = ["| label | family | pairs | blocked | disputed | merged |", "|---" * 6 + "|"]
    for (label, family), counts in sorted(rows.items()):
        shares = (f"{counts[relation] / counts.total():.1%}" for relation in _COLUMNS)
        lines.append(f"| {' | '.join([label, family, str(counts.total()), *shares])} |")
    lines.append("")
    for relation, right in ((Relation.CONFLICT, Label.CONFLICT), (Relation.SAME, Label.SAME)):
        labels = [example.label for example, given in outcomes if given is relation]
        lines.append(f"Precision of {relation}: {labels.count(right)} of {len(labels)}.")
    return "\n".join(lines)
