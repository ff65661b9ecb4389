"""Recall in ten languages: by other forms of a word, by paraphrase, and for unrelated prompts.

uv run python benchmarks/languages.py
MEMSIEVE_EMBEDDER=multilingual uv run python benchmarks/languages.py
"""

import tempfile
import tomllib
from collections import Counter
from pathlib import Path

from relevance import CASES as ENGLISH

from memsieve import Sieve

CASES = Path(__file__).parent / "cases" / "languages.toml"


def measure(sieve, scope, case):
    def packed(prompt, scope=scope):
        return sieve.pack(prompt, scope=scope).included

    ids = [sieve.remember(text, kind="record", scope=scope).memory_id for text in case["memories"]]
    counts = Counter()
    for kind in ("questions", "paraphrases"):
        for needed, prompt in zip(ids, case[kind], strict=True):
            found = packed(prompt)
            counts[f"{kind} answered"] += needed in found
            counts["unneeded memories"] += len({*found} - {needed})
    for prompt in case["unrelated"]:
        counts["unrelated and empty"] += not packed(prompt)
        counts["the same among English memories"] += not packed(prompt, "english")
    return counts


def main():
    totals, cases = Counter(), tomllib.loads(CASES.read_text(encoding="utf-8"))
    with tempfile.TemporaryDirectory() as home, Sieve.open(home) as sieve:
        for text in tomllib.loads(ENGLISH.read_text(encoding="utf-8"))["memories"].values():
            sieve.remember(text, kind="record", scope="english")
        for language, case in cases.items():
            totals.update(counts := measure(sieve, language, case))
            print(language, *counts.values())
    print(f"of {5 * len(cases)}:", "; ".join(f"{name} {count}" for name, count in totals.items()))


if __name__ == "__main__":
    main()
