"""Walks the catalog from one changed column to everything that it reaches."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass, field, replace
from typing import Self

from memsieve.domain.catalog import EVERY_COLUMN, Asset, AssetKind, Basis, Input, Use, Way
from memsieve.domain.impact import REMOVALS, ChangeKind, Effect, Finding
from memsieve.impact.lineage import Lineage

_OPAQUE = (Basis.NO_SQL, Basis.BAD_SQL, Basis.CODE, Basis.TABLE)
_UNREAD_SQL = (Basis.NO_SQL, Basis.BAD_SQL)
_VAGUE = (Way.DECLARED, Way.ROW)
_SHARED = (Way.SHARED, Way.SHARED_STAR)
_PICTURES = (AssetKind.CHART, AssetKind.DASHBOARD)
_RANKS = {effect: rank for rank, effect in enumerate(Effect)}

UPSTREAM = "upstream"
"""The cause of an effect that only follows from another asset's."""
PASTED = "pasted"
DUPLICATE = "duplicate"

_NOTHING_TO_A_TEST = {UPSTREAM, PASTED, Way.STAR}


@dataclass(slots=True)
class _Reached:
    path: tuple[str, ...]
    effect: Effect
    causes: set[str] = field(default_factory=set)
    columns: set[str] = field(default_factory=set)
    parents: set[str] = field(default_factory=set)


def trace(
    lineage: Lineage, asset: str, column: str, change: ChangeKind, new_name: str | None = None
) -> list[Finding]:
    """The worst first, then the nearest."""
    walk = _Walk(lineage, asset, change)
    walk.follow_column(column.casefold())
    if new_name and new_name.casefold() != column.casefold():
        arrival = _Walk(lineage, asset, ChangeKind.ADD)
        arrival.follow_column(new_name.casefold())
        walk.take_breaks_of(arrival)
    walk.spread_failures()
    walk.spread_doubt()
    return sorted(walk.findings(), key=lambda f: (_RANKS[f.effect], len(f.path), f.asset.id))


class _Shared:
    """Keeps count of the columns that can stand in for each other, until the last one goes."""

    def __init__(self) -> None:
        self._gone: dict[tuple[str, str], set[str]] = defaultdict(set)

    def settle(self, uses: list[Use]) -> list[Use]:
        """Leaves out the uses that another column still serves."""
        kept = {(use.asset, use.upstream) for use in uses if use.way is Way.SHARED_STAR}
        settled = []
        for use in uses:
            if use.way in _SHARED:
                group, branch, branches = use.output.split("/")
                gone = self._gone[use.asset, group]
                gone.add(branch)
                if len(gone) == int(branches):
                    way = Way.STAR if use.way is Way.SHARED_STAR else use.way
                    settled.append(replace(use, way=way, output=""))
            elif use.way is not Way.STAR or (use.asset, use.upstream) not in kept:
                settled.append(use)
        return settled


class _Walk:
    def __init__(self, lineage: Lineage, root: str, change: ChangeKind) -> None:
        self._lineage = lineage
        self._root = root
        self._change = change
        self._reached: dict[str, _Reached] = {}
        self._carriers: dict[str, set[str]] = defaultdict(set)
        """The columns that change, by asset."""
        self._assets: dict[str, Asset] = {}

    def follow_column(self, column: str) -> None:
        self._carriers[self._root].add(column)
        frontier = {self._root: {column}}
        lined_up: list[Use] = []
        shared = _Shared()
        while frontier:
            following: dict[str, set[str]] = defaultdict(set)
            for use in self._uses(frontier, shared):
                changed = frontier[use.upstream]
                if use.way is Way.POSITION and self._change is not ChangeKind.MODIFY:
                    lined_up.append(use)
                elif effect := self._effect(use.way):
                    carried = changed if use.way is Way.STAR else {use.output} - {""}
                    self._note(use.asset, use.upstream, effect, use.way).columns |= carried
                    following[use.asset] |= carried - self._carriers.get(use.asset, set())
            frontier = {asset: columns for asset, columns in following.items() if columns}
            for asset, columns in frontier.items():
                self._carriers[asset] |= columns
        if self._change is not ChangeKind.RENAME:
            for use in _out_of_line(lined_up):
                self._note(use.asset, use.upstream, Effect.BREAKS, Way.POSITION)
        if self._change is ChangeKind.ADD:
            self._find_duplicates(column)

    def _uses(self, frontier: Mapping[str, set[str]], shared: _Shared) -> list[Use]:
        names = {EVERY_COLUMN}.union(*frontier.values())
        uses = [
            use
            for use in sorted(self._lineage.uses(frontier, names))
            if use.asset != self._root and use.column in (EVERY_COLUMN, *frontier[use.upstream])
        ]
        if self._change in REMOVALS:
            return shared.settle(uses)
        return [use for use in uses if use.way not in _SHARED]

    def take_breaks_of(self, other: Self) -> None:
        """A new name can clash, though a rename leaves the number of columns alone."""
        for asset, reached in other._reached.items():
            for cause in reached.causes & {Way.RIVAL, DUPLICATE}:
                if reached.path[-2] == self._root or reached.path[-2] in self._reached:
                    self._note(asset, reached.path[-2], Effect.BREAKS, cause)

    def spread_failures(self) -> None:
        frontier = self._having(Effect.BREAKS)
        pasted: set[str] = set()
        while frontier := self._of_kind(frontier, AssetKind.EPHEMERAL) - pasted:
            pasted |= frontier
            frontier = self._spread(frontier, Effect.BREAKS, PASTED)
        broken = self._having(Effect.BREAKS)
        frontier = broken - self._of_kind(broken, AssetKind.EPHEMERAL)
        # dbt skips what lies below a failure, so one there that also names the column is blocked.
        blocked: set[str] = set()
        while frontier:
            frontier = self._spread(frontier, Effect.BLOCKED, UPSTREAM) - blocked
            blocked |= frontier
        for asset in blocked & broken:
            self._reached[asset].effect = Effect.BLOCKED
            self._reached[asset].causes.add(UPSTREAM)

    def spread_doubt(self) -> None:
        opaque = _UNREAD_SQL if self._change is ChangeKind.ADD else _OPAQUE
        inputs = self._lineage.readers(self._carriers)
        for each in self._nearest_first(inputs):
            if each.basis in opaque:
                self._note(each.asset, each.upstream, Effect.UNKNOWN, each.basis)
        frontier = {asset for asset in self._reached if self._hides_the_column(asset)}
        frontier |= {each.asset for each in inputs if each.basis in opaque} - {self._root}
        doubted: set[str] = set()
        while frontier:
            doubted |= frontier
            frontier = self._spread(frontier, Effect.UNKNOWN, UPSTREAM) - doubted

    def findings(self) -> Iterable[Finding]:
        self._load(self._reached)
        for asset_id, reached in self._reached.items():
            asset = self._assets[asset_id]
            if asset.kind is AssetKind.TEST and reached.causes <= _NOTHING_TO_A_TEST:
                continue
            is_aside = asset.kind in _PICTURES and reached.effect is Effect.UNKNOWN
            yield Finding(
                asset,
                reached.effect,
                reached.path,
                tuple(sorted(reached.parents)),
                tuple(sorted(reached.columns)),
                tuple(sorted(reached.causes)),
                aside=is_aside and len(reached.path) > 2 and self._is_traced(reached.path),
            )

    def _effect(self, way: Way) -> Effect | None:
        if self._change is ChangeKind.ADD:
            return {Way.STAR: Effect.DEPENDS, Way.RIVAL: Effect.BREAKS}.get(way)
        if way is Way.RIVAL:
            return None
        if way in (Way.UNCOMPILED, Way.UNSURE):
            return Effect.UNKNOWN
        if self._change is ChangeKind.MODIFY or way in (Way.DECLARED, Way.ROW, Way.SHIFT):
            return Effect.DEPENDS
        if way is Way.STAR:
            return Effect.LOSES_COLUMN
        return Effect.BREAKS if way.names_it or way is Way.SHARED else None

    def _note(self, asset: str, upstream: str, effect: Effect, cause: str) -> _Reached:
        """The worst effect stands, with the first path that led to it."""
        path = (*self._path(upstream), asset)
        reached = self._reached.setdefault(asset, _Reached(path, effect))
        if _RANKS[effect] < _RANKS[reached.effect]:
            reached.effect, reached.causes = effect, set()
            reached.path = reached.path if asset in path[:-1] else path
        if effect is reached.effect:
            reached.causes.add(cause)
        reached.parents.add(upstream)
        return reached

    def _spread(self, upstreams: Collection[str], effect: Effect, cause: str) -> set[str]:
        """To their readers, which it returns."""
        inputs = self._nearest_first(self._lineage.readers(upstreams))
        for each in inputs:
            self._note(each.asset, each.upstream, effect, cause)
        return {each.asset for each in inputs}

    def _nearest_first(self, inputs: Iterable[Input]) -> list[Input]:
        onward = (each for each in inputs if each.asset != self._root)
        return sorted(onward, key=lambda each: (len(self._path(each.upstream)), each.upstream))

    def _find_duplicates(self, column: str) -> None:
        for asset in self._lineage.holders(column) & self._reached.keys():
            if Way.STAR in self._reached[asset].causes:
                self._note(asset, self._reached[asset].path[-2], Effect.BREAKS, DUPLICATE)

    def _hides_the_column(self, asset: str) -> bool:
        """Whether it may pass the change on in a way that cannot be followed."""
        reached = self._reached[asset]
        if reached.effect is Effect.DEPENDS:
            return asset not in self._carriers and not reached.causes.isdisjoint(_VAGUE)
        return reached.effect is Effect.UNKNOWN

    def _is_traced(self, path: tuple[str, ...]) -> bool:
        """Whether column lineage leads as far as the charts on this path."""
        tables = [each for each in path[1:] if self._assets[each].kind not in _PICTURES]
        return all(self._reached[each].effect is not Effect.UNKNOWN for each in tables)

    def _path(self, asset: str) -> tuple[str, ...]:
        return (asset,) if asset == self._root else self._reached[asset].path

    def _having(self, effect: Effect) -> set[str]:
        return {asset for asset, reached in self._reached.items() if reached.effect is effect}

    def _of_kind(self, ids: Collection[str], kind: AssetKind) -> set[str]:
        self._load(ids)
        return {each for each in ids if self._assets[each].kind is kind}

    def _load(self, ids: Collection[str]) -> None:
        if missing := [each for each in ids if each not in self._assets]:
            self._assets |= {each: Asset(each, each) for each in missing}
            self._assets |= self._lineage.assets(missing)


def _out_of_line(uses: Iterable[Use]) -> Iterable[Use]:
    """The branches of a union may all lose, or all gain, the same number of columns."""
    groups: dict[tuple[str, str], list[Use]] = defaultdict(list)
    for use in uses:
        groups[use.asset, use.output.partition("/")[0]].append(use)
    for group in groups.values():
        changes = [0] * int(group[0].output.split("/")[2])
        for use in group:
            changes[int(use.output.split("/")[1])] += 1
        if len(set(changes)) > 1:
            yield group[0]
