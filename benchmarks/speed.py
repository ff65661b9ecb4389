"""How `pack` and `remember` scale on the embedded store, and how quickly the commands start.

    uv run python benchmarks/speed.py [--work FOLDER] [SIZE...]

Filling takes about ten minutes for 100,000 memories, and twenty more for a million. `--work` keeps
the stores for the next run. Each size is measured in a process of its own, on a copy.
"""

import argparse
import compileall
import json
import multiprocessing
import os
import shutil
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from itertools import islice
from pathlib import Path
from statistics import mean, median

import numpy as np
from corpus import queries, statements
from filling import fill

import memsieve
from memsieve.domain.access import View
from memsieve.served import ServedSieve
from memsieve.store.search import Among

SAMPLES = 200
WARM_UP = 20
UNSEEN = 10**8
MEMSIEVE = [sys.executable, "-m", "memsieve"]


def milliseconds(work, *arguments):
    start = time.perf_counter()
    work(*arguments)
    return (time.perf_counter() - start) * 1000


def process():
    return ProcessPoolExecutor(1, multiprocessing.get_context("spawn"))


def write(home, text):
    with ServedSieve.open(home) as sieve:
        sieve.remember(text, kind="record")


def measure(home, size):
    asked, figures = queries(WARM_UP + SAMPLES + 10, size), {}
    with ServedSieve.open(home) as sieve, process() as other:
        embed = sieve._firewall.models.embed
        for query in asked[:WARM_UP]:
            sieve.pack(query)
        pairs = [
            (milliseconds(sieve.pack, query), milliseconds(embed, [query]))
            for query in asked[WARM_UP : WARM_UP + SAMPLES]
        ]
        figures["embedding a query, ms"] = median(embedding for _, embedding in pairs)
        figures["`pack`, ms"] = median(pack for pack, _ in pairs)
        after = []
        for query, text in zip(asked[-10:], statements(10, 2 * UNSEEN), strict=True):
            other.submit(write, home, text).result()
            after.append(milliseconds(sieve.pack, query))
        figures["`pack` just after another process wrote, ms"] = median(after)
        texts, cpu = statements(SAMPLES // 2, UNSEEN), time.process_time()
        figures["`remember`, ms"] = median(milliseconds(sieve.remember, text) for text in texts)
        figures["`remember`, mean CPU ms"] = (time.process_time() - cpu) * 1000 / len(texts)
        status = Path("/proc/self/status").read_text(encoding="ascii")
        figures["peak resident memory, MB"] = int(status.split("VmHWM:")[1].split()[0]) / 1000
        figures["of the exact top ten, %"] = 100 * share_of_exact(sieve, embed(asked[:100]))
    return figures


def share_of_exact(sieve, vectors):
    with sieve._firewall.reading() as txn:
        search, model = txn.tables.search, sieve._firewall.models.embedder.name
        found = [
            list(search.by_meaning(each, model, Among(View()), 60).values())[:10]
            for each in vectors
        ]
        best = np.full((10, len(vectors)), -1.0)
        stored = (vector for _, vector in search.everything())
        while step := [vector for _, vector in zip(range(20_000), stored, strict=False)]:
            best = np.partition(np.vstack([best, np.stack(step) @ vectors.T]), -10, axis=0)[-10:]
    return mean(
        np.mean(np.array(cosines) >= tenth - 1e-4)
        for cosines, tenth in zip(found, best.min(axis=0), strict=True)
    )


def versions(home, count):
    """What a write and a pack cost once one fact has had that many values."""
    texts = (f"The relay listens on port {port}." for port in range(2_000, 60_000, 7))
    rows = [json.dumps({"text": next(texts)}) for _ in range(count)]
    (path := home.with_suffix(".jsonl")).write_text("\n".join(rows), encoding="utf-8")
    with ServedSieve.open(home) as sieve:
        sieve.warm_up()
        seconds = milliseconds(sieve.import_paths, path) / 1000
        packs = [milliseconds(sieve.pack, "Which port does the relay use?") for _ in range(31)]
        writes = []
        for text in islice(texts, 15):
            writes.append(milliseconds(sieve.remember, text))
            (latest,) = sieve.pack("relay port").included
            assert sieve.memory(latest).text == text
            sieve.forget(latest)
    return median(writes), median(packs), seconds


def show_versions(folder):
    for count in (10, 1_000):
        write, pack, seconds = versions(folder / f"versions-{count}", count)
        print(
            f"{count:,} versions of one fact: `remember` {write:.1f} ms, `pack` {pack:.1f} ms,",
            f"imported in {seconds:.1f} s",
        )


def import_rate(folder):
    """Records a second through `import`, as a share of the rate of embedding them alone."""
    texts = statements(4_000)
    folder.mkdir()
    path = folder / "records.jsonl"
    rows = (json.dumps({"text": text, "kind": "record"}) for text in texts)
    path.write_text("\n".join(rows), encoding="utf-8")
    with ServedSieve.open(folder / "imported") as sieve:
        sieve.warm_up()
        alone = milliseconds(sieve._firewall.models.embed, texts)
        whole = milliseconds(sieve.import_paths, path)
        assert sieve.health().counts.memories == len(texts)
    return len(texts) * 1000 / whole, alone / whole


def list_tools(home):
    meta = {"protocolVersion": "2025-06-18", "capabilities": {}}
    messages = [
        {
            "id": 1,
            "method": "initialize",
            "params": meta | {"clientInfo": {"name": "", "version": ""}},
        },
        {"method": "notifications/initialized"},
        {"id": 2, "method": "tools/list"},
    ]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "encoding": "utf-8"}
    start = time.perf_counter()
    with subprocess.Popen(
        [*MEMSIEVE, "mcp"], env=os.environ | {"MEMSIEVE_HOME": home}, **pipes
    ) as server:
        for message in messages:
            print(json.dumps({"jsonrpc": "2.0", **message}), file=server.stdin, flush=True)
            reply = server.stdout.readline() if "id" in message else ""
        seconds = time.perf_counter() - start
        assert "get_trusted_context" in reply
        server.stdin.close()
    return seconds


def show_help():
    subprocess.run([*MEMSIEVE, "--help"], check=True, capture_output=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sizes", nargs="*", type=int, default=[10_000, 100_000, 1_000_000])
    parser.add_argument("--work", type=Path)
    options = parser.parse_args()
    compileall.compile_dir(Path(memsieve.__file__).parent, quiet=1)  # as an install does
    with tempfile.TemporaryDirectory() as scratch:
        folder, smaller = Path(scratch), None
        for size in sorted(options.sizes):
            home = (options.work or folder) / str(size)
            if smaller and not home.exists():
                shutil.copytree(smaller, home)
            with ServedSieve.open(home) as sieve:
                fill(sieve, size)
            smaller, copy = home, shutil.copytree(home, folder / "copy")
            with process() as own:
                figures = own.submit(measure, copy, size).result()
            shutil.rmtree(copy)
            print(f"{size:,} memories", *(f"  {k}: {v:.1f}" for k, v in figures.items()), sep="\n")
        show_versions(folder)
        for rate, share in (import_rate(folder / attempt) for attempt in "abc"):
            print(f"importing records: {rate:.0f} a second, {share:.0%} of the embedder's own rate")
        print(f"stdio server to tool list: {median(list_tools(scratch) for _ in range(5)):.2f} s")
        print(f"--help: {median(milliseconds(show_help) for _ in range(11)) / 1000:.2f} s")
        print(f"{os.cpu_count()} cores, load average {os.getloadavg()[0]:.1f}")


if __name__ == "__main__":
    main()
