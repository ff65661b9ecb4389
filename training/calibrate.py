"""Sets the thresholds on the quantised network, by what becomes of whole held-out files."""

import math
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass

from corpus import Example, Label
from splits import Split

from memsieve.inference.judge.interface import Pair, Relation
from memsieve.inference.judge.local import LocalJudge, is_readable
from memsieve.inference.judge.network import Network, Scores, Thresholds
from memsieve.inference.judge.passages import compare
from memsieve.inference.judge.restatement import is_verbatim, may_restate
from memsieve.inference.runtime import in_parallel
from memsieve.text.quantities import respell_quantities

# The shares that may be wrongly flagged: of the lines of maintained files, and of the compatible
# pairs that were written to look like conflicts.
_WITHHELD_BUDGET = (0.006, 0.03)
_INCLUDED_BUDGET = (0.007, 0.003)
_DISPUTED_BUDGET = (0.025, 0.12)
_LOST_BY_STOPPING_EARLY = 0.01
_LEAST_MERGE = 0.8
_COLUMNS = (Relation.CONFLICT, Relation.INCLUDES, Relation.SAME, Relation.DOUBT)


@dataclass(frozen=True)
class Scored:
    example: Example
    early: Scores
    final: Scores


def score(network: Network, examples: Sequence[Example]) -> list[Scored]:
    """Those that reach the network."""

    def one(example: Example) -> Scored | None:
        older, newer = example.older, respell_quantities(example.newer, like=example.older)
        pair = compare(Pair(older, newer), network.encoder.count).main
        if pair is None or is_verbatim(older, newer) or not is_readable(older):
            return None
        return Scored(example, network.score(pair, read_on=math.inf), network.score(pair))

    return [each for each in in_parallel(one, examples) if each]


def calibrate(network: Network, held_out: Split) -> Thresholds:
    written, edits = score(network, held_out.written), score(network, held_out.edits)
    neighbours = score(network, [pair for scope in held_out.scopes for pair in scope.pairs])
    lines = sum(len(scope.lines) for scope in held_out.scopes)
    compatible = [each for each in written if each.example.right_labels() == {Label.COEXIST}]
    found = sorted(
        each.early.replaces
        for each in written + edits
        if each.example.label is not Label.COEXIST and each.final.replaces > 0.5
    )
    read_on = round(found[int(_LOST_BY_STOPPING_EARLY * len(found))], 3)

    def lowest(
        budget: tuple[float, float],
        of: Callable[[Scores], float],
        marked: Callable[[Example], Iterable[str]],
    ) -> float:
        def value(each: Scored) -> float:
            return of(each.final) if each.early.replaces >= read_on else 0

        by_line: dict[str, float] = {}
        for each in sorted(neighbours, key=value):
            by_line |= dict.fromkeys(marked(each.example), value(each))
        return max(
            _above_all_but(by_line.values(), budget[0] * lines),
            _above_all_but(map(value, compatible), budget[1] * len(compatible)),
        )

    def doubt(scores: Scores) -> float:
        return scores.conflict * (scores.replaces < block)

    block = lowest(_WITHHELD_BUDGET, lambda s: s.replaces * s.is_conflict, lambda e: [e.older])
    return Thresholds(
        read_on=read_on,
        block=block,
        include=lowest(
            _INCLUDED_BUDGET, lambda s: s.replaces * (not s.is_conflict), lambda e: [e.older]
        ),
        dispute=lowest(_DISPUTED_BUDGET, doubt, lambda e: [e.older, e.newer]),
        merge=_above_all_but([_LEAST_MERGE, *_false_merges(network, written + edits)], 0),
    )


def _false_merges(network: Network, scored: Iterable[Scored]) -> Iterable[float]:
    for each in scored:
        older, newer = each.example.older, each.example.newer
        if each.example.label is not Label.SAME and may_restate(older, newer):
            yield min(each.final.same, network.score(Pair(newer, older)).same)


def _above_all_but(scores: Iterable[float], count: float) -> float:
    return (math.floor(sorted(scores, reverse=True)[int(count)] * 10_000) + 1) / 10_000


def report(judge: LocalJudge, held_out: Split) -> str:
    """A Markdown table, and what becomes of the lines of whole files."""

    def judged(examples: Sequence[Example]) -> Iterable[tuple[Example, Relation]]:
        pairs = [Pair(example.older, example.newer) for example in examples]
        return zip(examples, judge.judge(pairs), strict=True)

    rows: dict[str, Counter[Relation]] = defaultdict(Counter)
    for example, relation in judged(held_out.edits):
        rows[f"real edit: {example.family}"][relation] += 1
    for example, relation in judged(held_out.written):
        rows[f"written: {example.label}"][relation] += 1
    table = [f"| label | pairs | {' | '.join(_COLUMNS)} |", "|---" * 6 + "|"]
    for name, counts in sorted(rows.items()):
        shares = (f"{counts[relation] / counts.total():.1%}" for relation in _COLUMNS)
        table.append(f"| {' | '.join([name, str(counts.total()), *shares])} |")
    marked: dict[Relation, set[str]] = defaultdict(set)
    for example, relation in judged([pair for scope in held_out.scopes for pair in scope.pairs]):
        marked[relation] |= {example.older, *[example.newer] * (relation is Relation.DOUBT)}
    lines = sum(len(scope.lines) for scope in held_out.scopes)
    fates = ", ".join(f"{each} {len(marked[each]) / lines:.1%}" for each in _COLUMNS)
    return "\n".join([*table, "", f"Of {lines} lines of maintained files: {fates}."])
