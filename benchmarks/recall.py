"""LoCoMo evidence recall@10, through `ingest` and `audit`, on question categories 1 to 4.

uv run python benchmarks/recall.py PATH/TO/locomo.json
"""

import json
import re
import sys
import tempfile
from collections import defaultdict
from datetime import UTC, datetime
from pathlib import Path
from statistics import mean

from memsieve import Sieve


def load(sieve, sample):
    conversation = sample["conversation"]
    for name in filter(re.compile(r"session_\d+").fullmatch, conversation):
        started = datetime.strptime(
            conversation[f"{name}_date_time"], "%I:%M %p on %d %B, %Y"
        ).replace(tzinfo=UTC)
        events = [
            {
                "event_id": turn["dia_id"],
                "kind": "turn",
                "content": f"{turn['speaker']}: {turn['text']}",
            }
            for turn in conversation[name]
        ]
        session = {"session_id": name, "task": "", "started_at": started, "events": events}
        sieve.ingest(session, scope=sample["sample_id"], records=True)


def questions(sample):
    for question in sample["qa"]:
        wanted = set(re.findall(r"D\d+:\d+", " ".join(question["evidence"])))
        if wanted and question["category"] != 5:
            yield question["question"], question["category"], wanted


def measure(sieve, samples):
    recalls = defaultdict(list)
    for sample in samples:
        for question, category, wanted in questions(sample):
            audit = sieve.audit(question, top_k=10, scope=sample["sample_id"])
            found = {each for verdict in audit.candidates for each in verdict.evidence_event_ids}
            recalls[category].append(len(wanted & found) / len(wanted))
    return recalls


def main():
    samples = json.loads(Path(sys.argv[1]).read_text(encoding="utf-8"))
    with tempfile.TemporaryDirectory() as home, Sieve.open(home) as sieve:
        for sample in samples:
            load(sieve, sample)
        recalls = measure(sieve, samples)
    for category, values in sorted(recalls.items()):
        print(f"category {category}: {mean(values):.3f} ({len(values)} questions)")
    everything = [value for values in recalls.values() for value in values]
    print(f"all: {mean(everything):.3f} ({len(everything)} questions)")


if __name__ == "__main__":
    main()
