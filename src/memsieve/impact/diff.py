"""Finds the columns that differ between two dbt builds, and traces each."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path

from memsieve.domain.catalog import Asset, Basis, Column, Extract, Selection, Way
from memsieve.domain.errors import InvalidInputError
from memsieve.domain.impact import ChangeKind, ImpactDiff, ImpactRequest, Severity
from memsieve.impact.analysis import conclude, scope_of, start_run
from memsieve.impact.context import Context
from memsieve.impact.files import Progress
from memsieve.impact.importing import read_whole
from memsieve.impact.lineage import Unstored
from memsieve.impact.readers import dbt
from memsieve.impact.wording import COMPILE, counted, listed


@dataclass(frozen=True, slots=True)
class _Difference:
    asset: Asset
    column: Column
    change: ChangeKind
    new_name: str | None = None
    new_type: str | None = None

    @property
    def key(self) -> tuple[str, str, bool]:
        return self.asset.id, self.column.name.casefold(), self.change is ChangeKind.MODIFY


class _NewBuild(Unstored):
    """The changes have been made in it, so its unions and its names show whether they fit."""

    def __init__(self, build: Extract) -> None:
        self._selected = build.selected
        uses = [
            use
            for use in build.uses
            if use.way is not Way.POSITION or not build.selected[use.asset].lines_up
        ]
        super().__init__([replace(build, uses=uses)])

    def holders(self, column: str) -> set[str]:
        return {
            asset
            for asset, selection in self._selected.items()
            if [name.casefold() for name in selection.names].count(column) > 1
        }


def analyse_diff(
    context: Context, old: Path, new: Path, scope: str | None, progress: Progress | None
) -> ImpactDiff:
    """Each is traced in the new build, so that readers which it also fixes are not reported."""
    before, after = (_build(context, path, progress) for path in (old, new))
    lineage, scope = _NewBuild(after), scope_of(context, scope)
    runs = []
    for each in _own(list(_differences(before, after)), after):
        request = ImpactRequest.of(
            asset=each.asset.id,
            column=each.column.name,
            change=each.change,
            new_name=each.new_name,
            new_type=each.new_type,
            scope=scope,
        )
        run = start_run(context.caller, lineage, request, each.asset, each.column)
        runs.append(conclude(context, run, keep=False))
    runs.sort(key=lambda run: (run.severity, run.title))
    unknown = sorted(_unknown(before, after))
    warnings = [*_warnings(before, after), *after.warnings]
    if unknown:
        warnings.insert(0, f"Changed, with an unknown effect on its columns: {listed(unknown)}.")
    return ImpactDiff(
        severity=min([run.severity for run in runs] + [Severity.P1] * bool(unknown), default=None),
        changes=runs,
        unknown=unknown,
        warnings=warnings,
    )


def _build(context: Context, path: Path, progress: Progress | None) -> Extract:
    builds = [each for each in read_whole(context, path, progress) if each.format == dbt.FORMAT]
    if len(builds) != 1:
        raise InvalidInputError(f"{path} should hold one dbt manifest, and holds {len(builds)}")
    (build,) = builds
    tables = {asset.id for asset in build.assets if asset.kind.is_table}
    uncompiled = {e.asset for e in build.inputs if e.basis is Basis.NO_SQL} & tables
    if uncompiled and tables.isdisjoint(build.selected):
        raise InvalidInputError(f"{path} has no compiled SQL to compare. {COMPILE}")
    return build


def _unknown(before: Extract, after: Extract) -> Iterator[str]:
    """The models that changed, and may have lost columns that cannot be named."""
    for asset in before.assets:
        was, now = before.selected.get(asset.id), after.selected.get(asset.id)
        if asset.id in after.unread:
            if before.unread.get(asset.id) != after.unread[asset.id]:
                yield asset.id
        elif was and now and asset.kind.is_table and not asset.complete and was.stars - now.stars:
            yield asset.id


def _differences(before: Extract, after: Extract) -> Iterator[_Difference]:
    earlier, old_feeds, new_feeds = {a.id: a for a in before.assets}, _feeds(before), _feeds(after)
    for asset in after.assets:
        if (old := earlier.get(asset.id)) is None or not asset.kind.is_table:
            continue
        had, has = old.columns_by_name(), asset.columns_by_name()
        was, now = before.selected.get(asset.id), after.selected.get(asset.id)
        dropped, added = _compare(old, asset, was, now)
        for name in dropped:
            column = had.get(name.casefold(), Column(name))
            sources = old_feeds[asset.id, name.casefold()]
            twins = [n for n in added if sources and new_feeds[asset.id, n.casefold()] == sources]
            if len(twins) == 1:
                added.remove(twins[0])
                yield _Difference(asset, column, ChangeKind.RENAME, new_name=twins[0])
            else:
                yield _Difference(asset, column, ChangeKind.DROP)
        yield from (_Difference(asset, Column(name), ChangeKind.ADD) for name in added)
        for name, column in had.items():
            new_type = has[name].type if name in has else ""
            if column.type and new_type and column.type.casefold() != new_type.casefold():
                yield _Difference(asset, column, ChangeKind.MODIFY, new_type=new_type)


def _compare(
    old: Asset, new: Asset, was: Selection | None, now: Selection | None
) -> tuple[list[str], list[str]]:
    """The dropped and the added. SQL speaks first, since catalog.json may be an earlier run's."""
    had, has = old.columns_by_name(), new.columns_by_name()
    is_built = old.complete and new.complete
    dropped = {k: c.name for k, c in had.items() if is_built and c.type and k not in has}
    if was and now:
        dropped |= {name.casefold(): name for name in _only_in(was, now)}
        excepted = now.left_out - was.left_out - {name.casefold() for name in now.names}
        dropped |= {name: name for name in sorted(excepted - dropped.keys()) if not was.complete}
        return list(dropped.values()), _only_in(now, was)
    return list(dropped.values()), [c.name for k, c in has.items() if is_built and k not in had]


def _only_in(one: Selection, other: Selection) -> list[str]:
    others = {name.casefold() for name in other.names}
    return [
        name
        for name in dict.fromkeys(one.names)
        if name.casefold() not in others and (other.complete or name.casefold() in one.beside_star)
    ]


def _feeds(build: Extract) -> dict[tuple[str, str], set[tuple[str, str]]]:
    feeds: dict[tuple[str, str], set[tuple[str, str]]] = defaultdict(set)
    for use in build.uses:
        if use.way is Way.FEEDS:
            feeds[use.asset, use.output].add((use.upstream, use.column))
    return feeds


def _own(differences: list[_Difference], after: Extract) -> list[_Difference]:
    """Without those that only follow from another, whose trace shows them."""
    keys, feeds = {each.key for each in differences}, _feeds(after)
    keys |= {(d.asset.id, d.new_name.casefold(), False) for d in differences if d.new_name}
    starred: dict[str, list[str]] = defaultdict(list)
    for use in after.uses:
        if use.way is Way.STAR:
            starred[use.asset].append(use.upstream)

    def follows(difference: _Difference) -> bool:
        asset, column, is_retyped = difference.key
        sources = {(upstream, column) for upstream in starred[asset]}
        if is_retyped:
            sources |= feeds[asset, column]
        return any((*source, is_retyped) in keys for source in sources)

    return [each for each in differences if not follows(each)]


def _warnings(before: Extract, after: Extract) -> Iterator[str]:
    now = {asset.id: asset for asset in after.assets}
    tables = [asset for asset in before.assets if asset.kind.is_table]
    if gone := [asset.name for asset in tables if asset.id not in now]:
        yield f"The new build lacks {counted(gone, 'table')}, not traced here: {listed(gone)}."
    if vague := [a.name for a in tables if a.id in now and not (a.complete and now[a.id].complete)]:
        yield (
            f"The columns of {counted(vague, 'table')} are known only in part, so a change to them "
            f"may be missed: {listed(vague)}."
        )
