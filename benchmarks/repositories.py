"""`memsieve check`, and agnix if it is given, on real repositories.

    python benchmarks/repositories.py [--days 180] [--agnix PROGRAM] [--work FOLDER] REPOSITORY...
    python benchmarks/repositories.py --pack REPOSITORY...

Each needs its whole history, and is only cloned. The findings on today's files are left in
`--work`, to be read. With `--pack`, it times packs with and without anchors instead.
"""

import argparse
import json
import os
import subprocess
import sys
import tempfile
import time
from collections import Counter
from pathlib import Path
from statistics import mean, median

from frozen import clone, freeze, git

from memsieve import Sieve

MEMSIEVE = [sys.executable, "-m", "memsieve", "check", "--no-auto-memory", "--json"]


def report_of(command, folder):
    start = time.perf_counter()
    environment = os.environ | {"DO_NOT_TRACK": "1"}
    done = subprocess.run(command, cwd=folder, env=environment, capture_output=True, check=False)
    report = json.loads(done.stdout)
    found = report.get("findings") or report.get("diagnostics", [])
    return found, done.returncode, time.perf_counter() - start


def measure(source, work, days, tools, totals):
    name = source.parent.name if source.name in ("repo", ".git") else source.name
    frozen, today = work / "frozen" / name, work / "today" / name
    truths = list(freeze(source, days, frozen))
    clone(source, today)
    totals.update(truth for *_, truth in truths)
    print(name, f"files={len(git(today, 'ls-files').splitlines())}", end=" ")
    for tool, command in tools.items():
        found = report_of(command, frozen)[0] if truths else []
        flagged = {((frozen / each["file"]).resolve(), each["line"]) for each in found}
        totals.update((tool, truth) for f, n, truth in truths if (frozen / f, n) in flagged)
        first = report_of(command, today)[2]
        found, code, warm = report_of(command, today)
        totals.update({(tool, "findings today"): len(found), (tool, "exit 0 today"): not code})
        (work / f"{name}.{tool}.json").write_text(json.dumps(found, indent=1), encoding="utf-8")
        print(f"{tool}: {len(found)} findings, {first:.1f} s and {warm:.1f} s", end="; ")
    print(flush=True)


def time_packs(source, work):
    """The same lines in two stores: tied to a frozen checkout, and to nothing."""
    list(freeze(source, 180, root := work / "frozen"))
    with Sieve.open(work / "tied", project=root) as tied, Sieve.open(work / "plain") as plain:
        tied.import_paths(root)
        for path in git(root, "ls-files", "*CLAUDE.md", "*AGENTS.md").splitlines():
            if not (root / path).is_symlink():
                plain.import_paths(root / path, source=path)
        memories = tied.memories(limit=200).memories
        queries = [" ".join(each.text.split()[:8]) for each in memories]
        times = {tied: [], plain: []}
        for query in queries * 2:
            for sieve, taken in times.items():
                start = time.perf_counter()
                sieve.pack(query)
                taken.append((time.perf_counter() - start) * 1000)
        for average in (median, mean):
            slow, quick = (average(taken[len(queries) :]) for taken in times.values())
            print(f"{source} {average.__name__}: {slow:.1f} ms, {quick:.1f} ms without anchors")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("repositories", nargs="+", type=Path)
    parser.add_argument("--days", type=int, default=180)
    parser.add_argument("--agnix")
    parser.add_argument("--work", type=Path)
    parser.add_argument("--pack", action="store_true")
    options, totals = parser.parse_args(), Counter()
    tools = {"memsieve": MEMSIEVE}
    tools |= {"agnix": [options.agnix, "--format", "json", "."]} if options.agnix else {}
    for source in options.repositories:
        with tempfile.TemporaryDirectory() as scratch:
            if options.pack:
                time_packs(source.resolve(), Path(scratch).resolve())
            else:
                work = (options.work or Path(scratch)).resolve()
                measure(source.resolve(), work, options.days, tools, totals)
    for key, count in sorted(totals.items(), key=str):
        print(key, count)


if __name__ == "__main__":
    main()
