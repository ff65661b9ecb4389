"""Times the prompt hook as a whole process, against a store of generated memories, on Linux.

python benchmarks/hook.py [--memories 10000] [--runs 20] [--home FOLDER]
                          [--against SOURCE OLD_HOME]

Filling the store takes minutes, so `--home` keeps it for the next run. The memories are stored as
records: they are recalled and audited like any other, and skip the judge on the way in.

Each prompt goes in turn to the hook with its warm process, to the hook alone, and with `--against`
to another version: its `src` folder, and a home that its own copy of this script has filled.
"""

import argparse
import json
import os
import random
import resource
import socket
import statistics
import struct
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path

from memsieve import Sieve

SERVICES = "billing search checkout ledger gateway mailer catalog auth reports uploads".split()  # noqa: SIM905
PARTS = "worker queue cache database scheduler client dashboard importer webhook proxy".split()  # noqa: SIM905
CLAIMS = (
    "The {0} {1} times out after {2} seconds in region {3}.",
    "Restart the {0} {1} with `make restart-{2}` before release {3}.",
    "The {0} {1} listens on port {2} on host node-{3}.",
    "Incident {2}: the {0} {1} ran out of memory during batch {3}.",
    "Tests of the {0} {1} need fixture set {2} and take {3} seconds.",
)
PROMPTS = (
    "Why does the {0} {1} keep timing out in production?",
    "Add a retry to the {0} {1}, then run its tests and restart it.",
    "Which port does the {0} {1} use? I cannot reach it from my laptop.",
)
BATCH = 500


@dataclass(frozen=True)
class Run:
    wall: float
    cpu: float
    output: bytes


def fill(home: Path, wanted: int) -> int:
    with Sieve.open(home) as sieve:
        while (stored := sieve.health().counts.memories) < wanted:
            chance = random.Random(stored)
            events = [
                {"kind": "note", "content": sentence(chance, CLAIMS, number)}
                for number in range(stored, min(wanted, stored + BATCH))
            ]
            session = {"session_id": f"notes-{stored}", "task": "Notes", "events": events}
            sieve.ingest(session, records=True)
            print(f"Stored {stored + len(events)}", end="\r", file=sys.stderr)
    return stored


def sentence(chance: random.Random, shapes: tuple[str, ...], number: int = 0) -> str:
    words = chance.choice(SERVICES), chance.choice(PARTS), number, chance.randrange(100)
    return chance.choice(shapes).format(*words)


def run_hook(environment: dict[str, str], warm: int | None, **event: str) -> Run:
    before, started = cpu_seconds(warm), time.perf_counter()
    done = subprocess.run(
        [Path(sys.executable).with_name("memsieve"), "hook"],
        input=json.dumps({"cwd": str(Path(__file__).parent), **event}).encode(),
        capture_output=True,
        env=environment,
        check=True,
    )
    wall = time.perf_counter() - started
    if done.stderr:
        sys.exit(done.stderr.decode())
    return Run(wall, cpu_seconds(warm) - before, done.stdout)


def cpu_seconds(warm: int | None) -> float:
    """Of the hooks that have ended, and of the warm process with its own children."""
    fields = Path(f"/proc/{warm}/stat").read_text("ascii").split()[13:17] if warm else []
    hooks = resource.getrusage(resource.RUSAGE_CHILDREN)
    return hooks.ru_utime + hooks.ru_stime + sum(map(int, fields)) / os.sysconf("SC_CLK_TCK")


def warm_process(runtime: Path) -> int:
    """Its id, once it is ready."""
    for _ in range(300):
        for path in runtime.glob("memsieve-*/*"):
            with socket.socket(socket.AF_UNIX) as probe:
                if probe.connect_ex(str(path)) == 0 and probe.recv(1):
                    peer = probe.getsockopt(socket.SOL_SOCKET, socket.SO_PEERCRED, 12)
                    return struct.unpack("3i", peer)[0]
        time.sleep(0.1)
    sys.exit("No warm process has started.")


def report(name: str, runs: list[Run]) -> None:
    walls, cpus = [run.wall for run in runs], [run.cpu for run in runs]
    print(
        f"{name}: median {statistics.median(walls):.3f} s, fastest {min(walls):.3f} s, "
        f"slowest {max(walls):.3f} s; CPU mean {statistics.mean(cpus):.3f} s"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--memories", type=int, default=10_000)
    parser.add_argument("--runs", type=int, default=20)
    parser.add_argument("--home", type=Path)
    parser.add_argument("--against", nargs=2, metavar=("SOURCE", "OLD_HOME"))
    options = parser.parse_args()
    chance = random.Random(0)
    with tempfile.TemporaryDirectory() as scratch:
        home = options.home or Path(scratch, "home")
        stored = fill(home, options.memories)
        common = os.environ | {
            "MEMSIEVE_HOME": str(home),
            # The warm process ends when this folder is deleted.
            "XDG_RUNTIME_DIR": scratch,
            # An installed package has its bytecode, whatever this shell says about writing any.
            "PYTHONDONTWRITEBYTECODE": "",
            "PYTHONPYCACHEPREFIX": f"{scratch}/bytecode",
        }
        sides = {"Warm": common, "Alone": common | {"MEMSIEVE_WARM_SECONDS": "0"}}
        if options.against:
            source, old_home = options.against
            sides["Other version"] = common | {"PYTHONPATH": source, "MEMSIEVE_HOME": old_home}
        runs: dict[str, list[Run]] = {name: [] for name in sides}
        warm = None
        for number in range(options.runs + 1):
            event = {"hook_event_name": "UserPromptSubmit", "prompt": sentence(chance, PROMPTS)}
            for name, environment in sides.items():
                session = f"{scratch}-{name}-{number}"
                runs[name].append(run_hook(environment, warm, session_id=session, **event))
            warm = warm or warm_process(Path(scratch))
        pages = int(Path(f"/proc/{warm}/statm").read_text("ascii").split()[1])
    if not all(b"additionalContext" in run.output for side in runs.values() for run in side):
        sys.exit("A prompt got no pack, so its time means nothing.")
    load = f"load average {os.getloadavg()[0]:.1f}"
    print(f"{stored} memories, {options.runs} runs, {os.cpu_count()} cores, {load}")
    for name, (_, *timed) in runs.items():
        report(name, timed)
    print(f"The warm process holds {pages * resource.getpagesize() / 1e6:.0f} MB")


if __name__ == "__main__":
    main()
