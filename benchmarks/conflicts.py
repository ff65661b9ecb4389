"""Conflict detection through the whole product, with no subject, key or LLM.

    uv run python benchmarks/conflicts.py --data PATH/TO/data [PART...]

`--data` holds the third-party sets (edits/, drift/, instructions/, factconsolidation/). The parts
that need them are left out without it.
"""

import argparse
import json
import random
import re
import tempfile
from collections import Counter, defaultdict
from datetime import UTC, datetime, timedelta
from pathlib import Path

from memsieve import Sieve
from memsieve.capture.formats.lines import read_text
from memsieve.worktree.instructions import find_instruction_files, read_statements

PAIRS = Path(__file__).parent / "cases" / "pairs-check.jsonl"
FATES = ("withheld", "included", "merged", "disputed", "served")


def read_rows(path):
    return [json.loads(line) for line in path.read_text(encoding="utf-8").splitlines()]


def share(count, total):
    return f"{count}/{total} ({count / max(total, 1):.1%})"


def everything(sieve, scope):
    cursor = None
    while True:
        page = sieve.memories(scope=scope, limit=1000, cursor=cursor)
        yield from page.memories
        if (cursor := page.next_cursor) is None:
            return


def fate(sieve, memory_id):
    verdict = sieve.memory(memory_id)
    if verdict.included_in:
        return "included"
    return "withheld" if not verdict.passed else "disputed" if verdict.disputed_with else "served"


def fate_of_older(sieve, scope, older, newer):
    first, second = (sieve.remember(text, scope=scope) for text in (older, newer))
    return "merged" if second.merged else fate(sieve, first.memory_id)


def shares(counts):
    return "  ".join(f"{each} {share(counts[each], counts.total())}" for each in FATES)


def edits(sieve, data):
    fates = defaultdict(Counter)
    for number, row in enumerate(read_rows(data / "edits" / "instruction-edits.jsonl")):
        found = fate_of_older(sieve, f"edit{number}", row["older"], row["newer"])
        fates[row["label"]][found] += 1
    for label, counts in sorted(fates.items()):
        print(f"  {label:9}", shares(counts))


def pairs(sieve, _):
    fates = defaultdict(Counter)
    for number, row in enumerate(read_rows(PAIRS)):
        found = fate_of_older(sieve, f"pair{number}", row["older"], row["newer"])
        for key in ((row["label"], row["family"]), (row["label"], "ALL")):
            fates[key][found] += 1
    for (label, family), counts in sorted(fates.items()):
        print(f"  {label:9}{family:12}", shares(counts))
    right = fates["conflict", "ALL"]["withheld"]
    wrong = fates["coexist", "ALL"]["withheld"] + fates["same", "ALL"]["withheld"]
    print("  precision of withholding:", share(right, right + wrong))


def drift(sieve, data):
    rows = [r for r in read_rows(data / "drift" / "changed_facts.jsonl") if r["label"] == "changed"]
    alone = Counter(
        fate_of_older(sieve, f"drift{n}", r["old"], r["new"]) for n, r in enumerate(rows)
    )
    olds = [sieve.remember(row["old"], scope=row["repo"]).memory_id for row in rows]
    for row in rows:
        sieve.remember(row["new"], scope=row["repo"])
    together = Counter(fate(sieve, memory_id) for memory_id in olds)
    for name, counts in (("each pair in its own scope", alone), ("one scope a project", together)):
        print(f"  old lines, {name}:", shares(counts))


def files(sieve, data):
    for form, name in (("text", "with their headings"), ("body", "bare")):
        counts = Counter()
        for number, path in enumerate(find_instruction_files(data / "instructions")):
            scope = f"file-{form}{number}"
            for statement in read_statements(read_text(path)):
                sieve.remember(getattr(statement, form), scope=scope)
            counts.update(fate(sieve, verdict.memory_id) for verdict in everything(sieve, scope))
        print(f"  statements {name}:", shares(counts))


def consolidation(sieve, data):
    sets = json.loads((data / "factconsolidation" / "single-hop.json").read_text(encoding="utf-8"))
    for number, each in enumerate(sets):
        facts = re.findall(r"^\d+\. (.+)$", each["context"], re.MULTILINE)
        for fact in facts:
            sieve.remember(fact, scope=f"facts{number}")
        counts = Counter()
        for question, answers in zip(each["questions"], each["answers"], strict=True):
            pack = sieve.pack(question, scope=f"facts{number}")
            packed = {v.text for v in pack.audit.candidates if v.memory_id in pack.included}
            right, replaced = _right_and_replaced(facts, question, answers)
            counts["in"] += right in packed
            counts["both"] += right in packed and packed.isdisjoint(replaced)
        total = len(each["questions"])
        print(
            f"  {len(facts)} facts: right fact in the pack {share(counts['in'], total)},",
            f"and the replaced one out of it {share(counts['both'], total)}",
        )


def _right_and_replaced(facts, question, answers):
    """The set names no facts, so scoring finds them: a fact ends in its value."""
    words = set(re.findall(r"\w+", question.lower()))
    rarity = Counter(word for fact in facts for word in set(re.findall(r"\w+", fact.lower())))
    stems = {f: f[: -len(a) - 1] for f in facts for a in answers if f.endswith(f" {a}.")}

    def fit(fact):
        return sum(1 / rarity[w] for w in words & set(re.findall(r"\w+", stems[fact].lower())))

    if not stems:
        return None, set()
    right = max(stems, key=fit)
    return right, {fact for fact in facts if fact.startswith(stems[right]) and fact != right}


def chains(sieve, _):
    chance = random.Random(7)
    people = ["Amara", "Bjorn", "Chiyo", "Dmitri", "Esme", "Farid", "Greta", "Hugo"]
    frames = {
        "The {} service listens on port {}.": range(7000, 9000),
        "{} is owned by {}.": people,
        "Logs of {} are kept for {} days.": range(5, 400),
        "{} runs in the {} region.": ["Frankfurt", "Oregon", "Sydney", "Osaka", "Dublin", "Mumbai"],
    }
    names = [f"{a}-{b}" for a in ("order", "billing", "search") for b in ("api", "worker", "sync")]
    names += [f"node-{number}" for number in range(11, 17)]
    writes, latest = [], set()
    for frame, values in frames.items():
        for name in names:
            chain = [frame.format(name, v) for v in chance.sample(values, chance.randint(3, 5))]
            start = datetime(2024, 1, 1, tzinfo=UTC) + timedelta(days=chance.randrange(100))
            writes += [(text, start + timedelta(days=90 * n)) for n, text in enumerate(chain)]
            latest.add(chain[-1])
    chance.shuffle(writes)
    for text, at in writes:
        sieve.remember(text, created_at=at, scope="chains")
    served = {verdict.text for verdict in everything(sieve, "chains") if verdict.passed}
    print("  latest of each chain served:", share(len(served & latest), len(latest)))
    print("  earlier facts still served:", share(len(served - latest), len(writes) - len(latest)))


def main():
    parts = {part.__name__: part for part in (edits, files, drift, pairs, chains, consolidation)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path)
    parser.add_argument("parts", nargs="*", metavar="PART", help=", ".join(parts))
    arguments = parser.parse_args()
    for name in arguments.parts or (parts if arguments.data else ["pairs", "chains"]):
        print(name, flush=True)
        with tempfile.TemporaryDirectory() as home, Sieve.open(home) as sieve:
            parts[name](sieve, arguments.data)


if __name__ == "__main__":
    main()
