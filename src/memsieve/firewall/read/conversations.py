"""Chooses among what was said in earlier conversations, with the final word first."""

from collections import Counter
from collections.abc import Iterable
from itertools import islice

from memsieve.firewall.read.recall import Hit

CONSIDERED = 40
_LATEST_BONUS = 0.45
_PASTED_PENALTY = 0.1
_OUTDATED_PENALTY = 0.05
_SAME_MESSAGE_PENALTY = 0.04


def best_first(hits: Iterable[Hit]) -> list[Hit]:
    """Of excerpts that answer about as well, the later one is likelier to be what came of it."""
    by_date = sorted(islice(hits, CONSIDERED), key=lambda hit: hit.verdict.created_at)
    scores = {
        hit.verdict.memory_id: hit.score
        + _LATEST_BONUS * (number - len(by_date)) / CONSIDERED
        - _PASTED_PENALTY * (hit.verdict.speaker == "pasted")
        - _OUTDATED_PENALTY * bool(hit.verdict.outdated)
        for number, hit in enumerate(by_date)
    }
    taken, texts, ranked = Counter[object](), set(), []
    for hit in sorted(by_date, key=lambda hit: -scores[hit.verdict.memory_id]):
        if hit.verdict.text not in texts:
            texts.add(hit.verdict.text)
            message = hit.verdict.created_at
            ranked.append(
                (scores[hit.verdict.memory_id] - _SAME_MESSAGE_PENALTY * taken[message], hit)
            )
            taken[message] += 1
    return [hit for _, hit in sorted(ranked, key=lambda pair: -pair[0])]
