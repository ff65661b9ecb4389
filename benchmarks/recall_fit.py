"""Fits the weights that order a conversation's turns, and tries them on conversations left out.

uv run python benchmarks/recall_fit.py PATH/TO/locomo.json [HOME]

HOME keeps the store for the next run.
"""

import json
import sys
import tempfile
from pathlib import Path
from unittest.mock import patch

import numpy as np
from recall import load, questions

from memsieve import Sieve
from memsieve.firewall.read import turns

STEPS, RIDGE = 30, 0.05


def signs_and_evidence(sieve, sample):
    """For each question, the signs of its candidates, and each one's share of the evidence."""
    events, seen, cursor = {}, [], None
    while cursor or not events:
        page = sieve.memories(scope=sample["sample_id"], cursor=cursor)
        events |= {each.memory_id: set(each.evidence_event_ids) for each in page.memories}
        cursor = page.next_cursor

    def noting(candidates, *rest):
        signs = turns.signs_of(candidates, *rest)
        seen.append([(each.passage.memory_id, signs[each.passage.id]) for each in candidates])
        return signs

    for question, _, wanted in questions(sample):
        seen.clear()
        with patch("memsieve.firewall.read.recall.signs_of", noting):
            sieve.audit(question, top_k=10, scope=sample["sample_id"])
        shares = [len(events[key] & wanted) / len(wanted) for key, _ in seen[0]]
        yield np.array([signs for _, signs in seen[0]], float), np.array(shares)


def fit(cases):
    """A softmax over each question's candidates, by Newton's method in short steps."""
    weights = np.zeros(len(turns.WEIGHTS))
    for _ in range(STEPS):
        slope, curvature = -RIDGE * weights, RIDGE * np.eye(len(weights))
        for signs, shares in cases:
            odds = np.exp(signs @ weights)
            centred = signs - (chances := odds / odds.sum()) @ signs
            slope += shares @ centred
            curvature += shares.sum() * (centred.T * chances) @ centred
        weights += 0.3 * np.linalg.solve(curvature, slope)
    return weights / weights[0]


def recalls(cases, weights):
    return [shares[np.argsort(-signs @ weights)[:10]].sum() for signs, shares in cases]


def main(file, home=None):
    samples = json.loads(Path(file).read_text(encoding="utf-8"))
    with tempfile.TemporaryDirectory() as scratch, Sieve.open(home or scratch) as sieve:
        for sample in samples:
            load(sieve, sample)
        groups = [list(signs_and_evidence(sieve, sample)) for sample in samples]
    left_out = []
    for sample, group in zip(samples, groups, strict=True):
        others = [case for other in groups if other is not group for case in other]
        left_out += (own := recalls(group, fit(others)))
        print(f"{sample['sample_id']}, left out of the fit: {np.mean(own):.3f}")
    print(f"all, each left out of the fit: {np.mean(left_out):.3f}")
    print(turns.Signs(*fit([case for group in groups for case in group]).round(2).tolist()))


if __name__ == "__main__":
    main(*sys.argv[1:])
