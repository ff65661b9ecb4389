"""Erases generated people from messy stores, and compares what happened with the truth.

    uv run python benchmarks/erasure_accuracy.py [--people 300] [--seed 1] [--phrasings tuning]

Each store holds twenty people who are erased one after another, by name and id alone, and about
twenty-five who are not. `--explain` prints every fault and review. Exits 1 on a missed target.
"""

import argparse
import sqlite3
import sys
import tempfile
from collections import Counter, defaultdict
from contextlib import closing
from pathlib import Path

from erasure_people import Generator
from erasure_phrasings import PHRASINGS

from memsieve import InvalidInputError, Sieve

PEOPLE_IN_A_STORE = 20
WITHOUT_REVIEW = 0.8


def fill(sieve, town):
    sessions = defaultdict(list)
    memories = []
    for text in town.texts:
        if text.session:
            sessions[text.session].append(text.words)
        else:
            memories.append({"text": text.words, "kind": "record", "person": text.person})
    sieve.ingest({"session_id": "records", "task": "", "events": [], "memories": memories})
    for name, turns in sessions.items():
        events = [{"event_id": f"e{n}", "kind": "turn", "content": c} for n, c in enumerate(turns)]
        sieve.ingest({"session_id": name, "task": "", "events": events, "memories": []})


def stored(home):
    """By id, each text and its `person`. Read from the file, so that no gate can hide one."""
    query = "SELECT id, text, person FROM memories UNION ALL SELECT key, content, NULL FROM events"
    with closing(sqlite3.connect(Path(home, "memsieve.db"))) as database:
        return {place: (text, person) for place, text, person in database.execute(query)}


def faults(subject, truth, before, after):
    """The places that keep a value of theirs, and those that lost something that was not."""
    left, harmed = [], []
    for place, text in truth.items():
        if place not in before:
            continue
        was, now = before[place][0], after.get(place, ("",))[0]
        theirs = [value for owner, value in text.values if owner == subject.id]
        rest = [value.strip(" #@") for owner, value in text.values if owner != subject.id]
        if any(value in now for value in theirs):
            left.append(place)
        lost = any(each in was and each not in now for each in rest) if theirs else was != now
        if lost and text.person != subject.id:
            harmed.append(place)
    return left, harmed


def erase_all(sieve, home, town, explain=lambda *_: None):
    fill(sieve, town)
    planted = {(text.words, text.person): text for text in town.texts}
    before = stored(home)
    truth = {place: planted[each] for place, each in before.items() if each in planted}
    counts = Counter()
    for subject in town.subjects:
        try:
            result = sieve.erase(subject.name, person=subject.id)
            verdict, review = str(result.verdict), result.ambiguous
        except InvalidInputError as refusal:
            verdict, review = "refused", []
            explain("refused", subject, str(refusal))
        after = stored(home)
        left, harmed = faults(subject, truth, before, after)
        unlisted = [place for place in left if place not in review]
        counts.update(["erasures", verdict])
        counts["undecidable"] += subject.id in town.undecidable
        counts["falsely verified"] += verdict == "verified" and bool(left)
        counts["traces not in review"] += len(unlisted)
        counts["bystanders' texts changed"] += len(harmed)
        counts["places in review"] += len(review)
        if left and verdict == "needs_review":
            audit = sieve.audit_person(subject.name, person=subject.id)
            counts["falsely verified by a later audit"] += audit.verdict == "verified"
        needless = [] if subject.id in town.undecidable else review
        for label, places in (("left", unlisted), ("harmed", harmed), ("review", needless)):
            for place in places:
                explain(
                    label, subject, before.get(place), after.get(place) if label == "harmed" else ""
                )
        if verdict == "incomplete":
            explain(verdict, subject, result.remaining)
        before = after
    return counts


def meets_the_targets(counts):
    wrong = ("falsely verified", "falsely verified by a later audit", "bystanders' texts changed")
    enough = counts["verified"] >= WITHOUT_REVIEW * counts["erasures"]
    return enough and not any(counts[each] for each in wrong)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--people", type=int, default=300)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--phrasings", choices=PHRASINGS, default="tuning")
    parser.add_argument("--explain", action="store_true")
    options = parser.parse_args()

    def explain(label, subject, *details):
        if options.explain:
            print(label, subject.name, *details, sep=" | ", flush=True)

    generator, counts = Generator(options.seed, PHRASINGS[options.phrasings]), Counter()
    for done in range(0, options.people, PEOPLE_IN_A_STORE):
        town = generator.town(min(PEOPLE_IN_A_STORE, options.people - done))
        with tempfile.TemporaryDirectory() as home, Sieve.open(home) as sieve:
            counts.update(erase_all(sieve, home, town, explain))
    for label, count in counts.items():
        print(f"{count:6}  {label}")
    sys.exit(not meets_the_targets(counts))


if __name__ == "__main__":
    main()
