"""The comparison as Markdown."""

import os
import platform
from pathlib import Path
from statistics import median, quantiles

from peers.worker import SEARCHES, TOP, WRITES


def markdown(reports, round_trips, size, loads):
    ours, mem0, cognee = systems = [reports[name] for name in ("memsieve", "mem0", "cognee")]
    peers = (mem0, cognee)
    pack, remember, embedding = median(ours.search), median(ours.write), median(ours.embed)

    def hop(peer):
        return median(peer.embed) - embedding

    def ratios(measure, ours_ms):
        return ["", *(f"{measure(peer) / ours_ms:.1f}×" for peer in peers)]

    rows = [
        [f"{size:,} memories", "Memsieve", "mem0", "Cognee", "target"],
        ["---", "---:", "---:", "---:", "---"],
        ["`pack` or search, p50 / p95 ms", *(_spread(each.search) for each in systems), ""],
        ["one write, p50 / p95 ms", *(_spread(each.write) for each in systems), ""],
        ["embedding a query alone, p50 / p95 ms", *(_spread(each.embed) for each in systems), ""],
        ["of which the loopback hop, p50 ms", "none", *(f"{hop(p):.1f}" for p in peers), ""],
        [
            "search ÷ `pack`",
            *ratios(lambda peer: median(peer.search), pack),
            "at least 18× (mem0), 4× (Cognee)",
        ],
        ["the same, less the hop", *ratios(lambda p: median(p.search) - hop(p), pack), ""],
        [
            "write ÷ `remember`",
            *ratios(lambda peer: median(peer.write), remember),
            "over 1× (Cognee)",
        ],
        ["the same, less the hop", *ratios(lambda p: median(p.write) - hop(p), remember), ""],
        ["`pack` ÷ embedding alone", f"{pack / embedding:.1f}×", "", "", "at most 2.5×"],
        ["hits a search, mean", *(f"{each.hits:.1f}" for each in systems), ""],
    ]
    versions = "; ".join(
        ", ".join(f"{package} {version}" for package, version in each.versions.items())
        for each in systems
    )
    return "\n".join(
        [
            *(f"| {' | '.join(row)} |" for row in rows),
            "",
            f"- {SEARCHES} distinct queries for the top {TOP}, then {WRITES} new statements. "
            "Ratios are of p50s. `pack` leaves out weak matches, so it can have fewer hits.",
            "- All embed with all-MiniLM-L6-v2 in int8: Memsieve in its process, the peers through "
            "a loopback endpoint. The hop is a peer's time to embed less Memsieve's, so it counts "
            f"the peer's HTTP client. A bare client takes {_spread(round_trips)} ms (p50 / p95), "
            "embedding included.",
            f"- {versions}.",
            f"- {_processor()}, {os.cpu_count()} cores, {platform.system()}, "
            f"Python {platform.python_version()}.",
            "- One-minute load average before each system and at the end: "
            f"{', '.join(f'{load:.2f}' for load in loads)}.",
        ]
    )


def _spread(times):
    return f"{median(times):.1f} / {quantiles(times, n=20)[-1]:.1f}"


def _processor():
    info = Path("/proc/cpuinfo")
    lines = info.read_text().splitlines() if info.exists() else []
    names = (line.partition(":")[2].strip() for line in lines if line.startswith("model name"))
    return next(names, platform.machine())
