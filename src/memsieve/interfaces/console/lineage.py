"""Lays out an impact run's lineage in columns, from the changed asset downstream."""

from collections import defaultdict
from dataclasses import dataclass
from graphlib import CycleError, TopologicalSorter
from statistics import fmean

from memsieve.domain.impact import AssetSummary, Effect, ImpactRun

MOST_DRAWN = 40

_LOWEST_START = 4
_WIDTH, _HEIGHT = 204, 46
_GAP_X, _GAP_Y, _MARGIN = 48, 12, 12


@dataclass(frozen=True, slots=True)
class Box:
    asset: AssetSummary
    effect: Effect | None
    """None for the changed asset."""
    x: int
    y: int
    width: int = _WIDTH
    height: int = _HEIGHT


@dataclass(frozen=True, slots=True)
class Lineage:
    boxes: list[Box]
    curves: list[str]
    """SVG paths."""
    width: int
    height: int
    hidden: int


def lay_out(run: ImpactRun) -> Lineage:
    root = run.target.asset
    affected = {each.asset: each for each in run.affected if each.asset != root}
    drawn = {root: 0}
    # The worst come first, and each brings its path, so that nothing drawn hangs loose.
    for each in affected.values():
        path = {a: affected[a].hops for a in (*each.path, each.asset) if a in affected}
        if len(drawn | path) <= MOST_DRAWN:
            drawn |= path
    parents: dict[str, list[str]] = {asset: [] for asset in drawn}
    for edge in run.edges:
        if {edge.upstream, edge.downstream} <= drawn.keys() and edge.downstream != root:
            parents[edge.downstream].append(edge.upstream)
    columns = _columns(parents, drawn)
    tallest = max(map(len, columns))
    boxes: dict[str, Box] = {}
    rows: dict[str, int] = {}
    middle = min((tallest - 1) // 2, _LOWEST_START)
    for depth, column in enumerate(columns):
        wishes = {a: fmean([rows[p] for p in parents[a] if p in rows] or [middle]) for a in column}
        rows |= _rows(wishes, tallest)
        for asset in column:
            found = affected.get(asset)
            x, y = _MARGIN + depth * (_WIDTH + _GAP_X), _MARGIN + rows[asset] * (_HEIGHT + _GAP_Y)
            boxes[asset] = Box(found or run.target, found.effect if found else None, x, y)
    return Lineage(
        boxes=list(boxes.values()),
        curves=[_curve(boxes[p], boxes[asset]) for asset in parents for p in parents[asset]],
        width=2 * _MARGIN + len(columns) * (_WIDTH + _GAP_X) - _GAP_X,
        height=2 * _MARGIN + tallest * (_HEIGHT + _GAP_Y) - _GAP_Y,
        hidden=len(affected) + 1 - len(boxes),
    )


def _columns(parents: dict[str, list[str]], hops: dict[str, int]) -> list[list[str]]:
    """By the longest path, so that every edge points right. With a cycle, by the shortest."""
    depths = dict(hops)
    try:
        order = list(TopologicalSorter(parents).static_order())
    except CycleError:
        order = []
    for asset in order:
        depths[asset] = max([hops[asset], *(depths[parent] + 1 for parent in parents[asset])])
    columns = defaultdict(list)
    for asset, depth in depths.items():
        columns[depth].append(asset)
    return [columns[depth] for depth in sorted(columns)]


def _rows(wishes: dict[str, float], count: int) -> dict[str, int]:
    """A row each, as near as may be to the one wished for."""
    rows: dict[str, int] = {}
    row = -1
    for asset in sorted(wishes, key=wishes.__getitem__):
        siblings = sum(wish == wishes[asset] for wish in wishes.values())
        last_possible = count - (len(wishes) - len(rows))
        row = rows[asset] = min(max(row + 1, round(wishes[asset]) - siblings // 2), last_possible)
    return rows


def _curve(start: Box, end: Box) -> str:
    x1, y1, x2, y2 = start.x + _WIDTH, start.y + _HEIGHT // 2, end.x - 2, end.y + _HEIGHT // 2
    bend = _GAP_X // 2
    if x2 - x1 < _WIDTH:
        return f"M{x1} {y1}C{x1 + bend} {y1} {x2 - bend} {y2} {x2} {y2}"
    # Past the columns between, it runs along the gap under a row, where no box can hide it.
    lane = min(y1, y2) + (_HEIGHT + _GAP_Y) // 2
    return (
        f"M{x1} {y1}C{x1 + bend} {y1} {x1 + bend} {lane} {x1 + _GAP_X} {lane}"
        f"H{x2 - _GAP_X}C{x2 - bend} {lane} {x2 - bend} {y2} {x2} {y2}"
    )
