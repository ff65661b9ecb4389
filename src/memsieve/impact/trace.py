"""Walks the catalog from one changed column to everything that it reaches."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass, field, replace
from typing import Self

from memsieve.domain.catalog import EVERY_COLUMN, Asset, AssetKind, Basis, Input, Use, Way
from memsieve.domain.impact import REMOVALS, ChangeKind, Effect, Finding
from memsieve.impact import effects
from memsieve.impact.effects import (
    DUPLICATE,
    GONE,
    PASTED,
    STALE_STAR,
    UNSEEN,
    UPSTREAM,
    Outcome,
    Retype,
)
from memsieve.impact.lineage import Lineage

_OPAQUE = (Basis.NO_SQL, Basis.BAD_SQL, Basis.CODE, Basis.TABLE)
_UNREAD_SQL = (Basis.NO_SQL, Basis.BAD_SQL)
_VAGUE = (Way.DECLARED, Way.ROW, GONE)
_SHARED = (Way.SHARED, Way.SHARED_STAR)
_LISTS = (Way.CONTRACT, Way.LISTED)
_PICTURES = (AssetKind.CHART, AssetKind.DASHBOARD)
_NOTHING_TO_A_TEST = {UPSTREAM, PASTED, Way.STAR, STALE_STAR}
_ORDER = list(Effect)

_Columns = Mapping[str, set[str]]
"""By asset."""
_Ways = set[tuple[str, str, str, Way]]
"""A reader, its input, a column of that, and how it is used."""


@dataclass(slots=True)
class _Reached:
    path: tuple[str, ...]
    effect: Effect
    rank: float
    causes: set[str] = field(default_factory=set)
    columns: set[str] = field(default_factory=set)
    parents: set[str] = field(default_factory=set)

    @property
    def parent(self) -> str:
        """The changed asset is its own."""
        return self.path[-2:][0]


def trace(
    lineage: Lineage,
    asset: str,
    column: str,
    change: ChangeKind,
    new_name: str | None = None,
    retype: Retype | None = None,
) -> list[Finding]:
    """The worst first, then the nearest. The asset is among them if it suffers itself."""
    walk = _Walk(lineage, asset, change, retype or Retype())
    if column == EVERY_COLUMN:
        walk.remove_asset()
    else:
        walk.follow_column(column.casefold())
        if change is ChangeKind.RENAME:
            arrival = _Walk(lineage, asset, ChangeKind.ADD, Retype())
            arrival.follow_column((new_name or "?").casefold())
            walk.take_breaks_of(arrival)
    walk.spread_failures()
    walk.spread_doubt()
    return sorted(walk.findings(), key=lambda f: (_ORDER.index(f.effect), len(f.path), f.asset.id))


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
    def __init__(self, lineage: Lineage, root: str, change: ChangeKind, retype: Retype) -> None:
        self._lineage = lineage
        self._root = root
        self._change = change
        self._retype = retype
        self._reached: dict[str, _Reached] = {}
        self._carriers: dict[str, set[str]] = defaultdict(set)
        """The columns that change, by asset."""
        self._computed: set[tuple[str, str]] = set()
        """The carriers that are made from the column, and may have another type than it."""
        self._kept: dict[str, set[str]] = defaultdict(set)
        """The carriers that stay in an existing table."""
        self._lined_up: list[Use] = []
        self._shared = _Shared()
        self._assets: dict[str, Asset] = {}

    def remove_asset(self) -> None:
        asset = self._lineage.assets([self._root], columns=True)[self._root]
        if asset.kind is not AssetKind.EPHEMERAL:
            own = self._note(asset.id, asset.id, Effect.UNKNOWN, UNSEEN)
            own.columns |= asset.columns_by_name().keys()
        for each in self._nearest_first(self._lineage.readers([asset.id])):
            is_declared = each.basis in (Basis.COLUMNS, Basis.TABLE)
            self._note(each.asset, asset.id, Effect.DEPENDS if is_declared else Effect.BREAKS, GONE)

    def follow_column(self, column: str) -> None:
        self._follow({self._root: {column}}, is_stale=False)
        self._follow(self._kept, is_stale=True)
        if self._change is not ChangeKind.RENAME:
            for use in _out_of_line(self._lined_up):
                self._note(use.asset, use.upstream, Effect.BREAKS, Way.POSITION)
        if self._change is ChangeKind.ADD:
            self._find_duplicates(column)

    def _follow(self, frontier: _Columns, *, is_stale: bool) -> None:
        while frontier:
            for asset, columns in frontier.items():
                self._carriers[asset] |= columns
            following: dict[str, set[str]] = defaultdict(set)
            uses = self._uses(frontier, is_stale=is_stale)
            ways = {(use.asset, use.upstream, use.column, use.way) for use in uses}
            for use in uses:
                changed = frontier[use.upstream] if use.column == EVERY_COLUMN else {use.column}
                if not (outcome := self._outcome(use, changed, ways, is_stale=is_stale)):
                    continue
                reached = self._note(use.asset, use.upstream, *outcome)
                carried = self._carried(use, changed, ways)
                reached.columns |= changed if use.asset == use.upstream else carried
                following[use.asset] |= carried - self._carriers.get(use.asset, set())
            frontier = {asset: columns for asset, columns in following.items() if columns}

    def _uses(self, frontier: _Columns, *, is_stale: bool) -> list[Use]:
        names = {EVERY_COLUMN}.union(*frontier.values())
        uses = [
            use
            for use in sorted(self._lineage.uses(frontier, names))
            if use.column in (EVERY_COLUMN, *frontier[use.upstream])
            and (not is_stale if use.asset == use.upstream else use.asset != self._root)
        ]
        if is_stale:
            return uses
        if self._change not in REMOVALS:
            return [use for use in uses if use.way not in _SHARED]
        keepers = {use.asset for use in uses if use.way is Way.KEPT}
        for asset in keepers:
            self._kept[asset] |= frontier[asset]
        return self._shared.settle(
            [use for use in uses if use.upstream not in keepers or use.asset == use.upstream]
        )

    def _outcome(self, use: Use, changed: set[str], ways: _Ways, *, is_stale: bool) -> Outcome:
        if is_stale:
            return effects.of_staleness(use.way)
        if self._change is ChangeKind.MODIFY:
            is_exact = any((use.upstream, each) not in self._computed for each in changed)
            return effects.of_retype(use, self._retype, is_exact=is_exact)
        if use.way is Way.POSITION:
            self._lined_up.append(use)
        if self._change in REMOVALS:
            return effects.of_removal(use.way)
        lists = ((use.asset, use.upstream, c, w) for c in changed for w in _LISTS)
        return effects.of_addition(use.way, is_listed=not ways.isdisjoint(lists))

    def _carried(self, use: Use, changed: set[str], ways: _Ways) -> set[str]:
        """The reader's own columns that change with it."""
        if use.way is Way.STAR:
            self._computed |= {
                (use.asset, c) for c in changed if (use.upstream, c) in self._computed
            }
            return changed
        if use.way not in (Way.FEEDS, Way.DECLARED) or not use.output:
            return set()
        is_operand = (use.asset, use.upstream, use.column, Way.OPERAND) in ways
        if is_operand or (use.upstream, use.column) in self._computed:
            self._computed.add((use.asset, use.output))
        return {use.output}

    def take_breaks_of(self, other: Self) -> None:
        """A new name can be refused, though a rename leaves the number of columns alone."""
        for asset, reached in other._reached.items():
            for cause in reached.causes & {*effects.REFUSALS, DUPLICATE}:
                if reached.parent == self._root or reached.parent in self._reached:
                    self._note(asset, reached.parent, Effect.BREAKS, cause)

    def spread_failures(self) -> None:
        frontier = self._broken()
        pasted: set[str] = set()
        while frontier := self._of_kind(frontier, AssetKind.EPHEMERAL) - pasted:
            pasted |= frontier
            frontier = self._spread(frontier, Effect.BREAKS, PASTED)
        broken = self._broken()
        # No build waits for a source's freshness.
        frontier = broken - self._of_kind(broken, AssetKind.EPHEMERAL, AssetKind.SOURCE)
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
        frontier |= {each.asset for each in inputs if each.basis in opaque}
        frontier -= {self._root}
        doubted: set[str] = set()
        while frontier:
            doubted |= frontier
            frontier = self._spread(frontier, Effect.UNKNOWN, UPSTREAM) - doubted

    def findings(self) -> Iterable[Finding]:
        self._load(self._reached)
        for asset_id, reached in self._reached.items():
            asset = self._assets[asset_id]
            # dbt switches off the data tests of a model that is gone.
            harmless = _NOTHING_TO_A_TEST | ({GONE} if asset.kind is AssetKind.TEST else set())
            if asset.kind.is_test and reached.causes <= harmless:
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

    def _note(self, asset: str, upstream: str, effect: Effect, cause: str) -> _Reached:
        """The worst effect stands, with the first path that led to it."""
        path = self._path(upstream) + (asset,) * (asset != upstream)
        rank = _rank(effect, cause)
        reached = self._reached.setdefault(asset, _Reached(path, effect, rank))
        if rank < reached.rank:
            reached.effect, reached.rank, reached.causes = effect, rank, set()
            reached.path = reached.path if asset in path[:-1] else path
        if rank == reached.rank:
            reached.causes.add(cause)
        reached.parents |= {upstream} - {asset}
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
                self._note(asset, self._reached[asset].parent, Effect.BREAKS, DUPLICATE)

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

    def _broken(self) -> set[str]:
        """The changed asset is mended with its change, so its readers show what follows then."""
        broken = {asset for asset, each in self._reached.items() if each.effect is Effect.BREAKS}
        return broken - {self._root}

    def _of_kind(self, ids: Collection[str], *kinds: AssetKind) -> set[str]:
        self._load(ids)
        return {each for each in ids if self._assets[each].kind in kinds}

    def _load(self, ids: Collection[str]) -> None:
        if missing := [each for each in ids if each not in self._assets]:
            self._assets |= {each: Asset(each, each) for each in missing}
            self._assets |= self._lineage.assets(missing)


def _rank(effect: Effect, cause: str) -> float:
    """A risk of failing counts for more than a column that merely goes, or passes through."""
    rank = _ORDER.index(effect)
    is_risk = cause in effects.RISKS and effect in (Effect.DEPENDS, Effect.UNKNOWN)
    return _ORDER.index(Effect.BLOCKED) + rank / len(_ORDER) if is_risk else rank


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
