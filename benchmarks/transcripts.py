"""Times the import of a large transcript, its repeat, and one more turn.

python benchmarks/transcripts.py [MEGABYTES]
"""

import argparse
import random
import sys
import tempfile
import time
from pathlib import Path

from memsieve import Sieve

TESTS = Path(__file__).resolve().parents[1] / "tests"
sys.path.insert(0, str(TESTS))

from capture.transcripts.clients import (  # noqa: E402
    as_lines,
    claude_call,
    claude_record,
)


def turn(number: int) -> str:
    """A prompt, a file that is read, a test run and an answer: about 10 KB."""
    words = random.Random(number).choices(["order", "total", "self", "return", "if", "tax"], k=1400)
    source = "\n".join(" ".join(words[start : start + 8]) for start in range(0, len(words), 8))
    step = number * 4
    return as_lines(
        [
            claude_record("user", f"Please look into why order {number} is slow.", step),
            *claude_call("Read", {"file_path": f"shop/orders_{number}.py"}, source, step + 1),
            *claude_call("Bash", {"command": "pytest -q"}, f"{number} passed", step + 2),
            claude_record("assistant", f"Order {number} is fine now.", step + 3),
        ]
    )


def size(sieve: Sieve, folder: Path, megabytes: int) -> None:
    import resource

    def timed(label: str) -> None:
        started = time.perf_counter()
        events = sieve.import_paths(path, scope="large").events
        seconds = time.perf_counter() - started
        peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
        peak_megabytes = peak / (2**20 if sys.platform == "darwin" else 2**10)
        print(f"{label}: {events:,} events, {seconds:.3f} s, peak {peak_megabytes:.0f} MB")

    def grow_to(limit: int) -> None:
        with path.open("a", encoding="utf-8") as file:
            while file.tell() < limit:
                file.write(turn(next(numbers)))

    path, numbers = folder / "large.jsonl", iter(range(10**9))
    grow_to(1)
    timed("one turn")
    grow_to(megabytes * 10**6)
    timed(f"{megabytes} MB")
    timed("again, unchanged")
    grow_to(path.stat().st_size + 1)
    timed("one more turn")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("megabytes", nargs="?", type=int, default=200)
    megabytes = parser.parse_args().megabytes
    with tempfile.TemporaryDirectory() as name, Sieve.open(Path(name) / "home") as sieve:
        size(sieve, Path(name), megabytes)


if __name__ == "__main__":
    main()
