"""Finds the columns and tables that differ between two dbt builds, and traces each."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Self

from memsieve.domain.catalog import (
    EVERY_COLUMN,
    Asset,
    AssetKind,
    Basis,
    Column,
    Extract,
    Selection,
    Use,
    Way,
)
from memsieve.domain.errors import InvalidInputError
from memsieve.domain.impact import (
    COMPARED,
    ChangeKind,
    DiffRequest,
    ImpactDiff,
    ImpactRequest,
    Severity,
)
from memsieve.impact.analysis import conclude, plain, scope_of, start_run
from memsieve.impact.cleaning import Cleaner
from memsieve.impact.context import Context
from memsieve.impact.data_types import are_same
from memsieve.impact.files import Progress
from memsieve.impact.importing import read_whole
from memsieve.impact.lineage import Unstored
from memsieve.impact.readers import dbt
from memsieve.impact.seeds import read_edited_seeds
from memsieve.impact.successors import Departure, departures, realiased, with_departed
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

    def cleaned(self, clean: Cleaner) -> Self:
        """Its names and types may come straight from SQL."""
        name, data_type = clean.name(self.column.name), clean.line(self.column.type)
        return replace(
            self,
            column=replace(self.column, name=name, type=data_type),
            new_name=self.new_name and clean.name(self.new_name),
            new_type=self.new_type and clean.line(self.new_type),
        )

    def request(self, scope: str, environment: str | None) -> ImpactRequest:
        return ImpactRequest.of(
            asset=self.asset.id,
            column=self.column.name,
            change=self.change,
            new_name=self.new_name,
            new_type=self.new_type,
            environment=environment,
            scope=scope,
        )


class _NewBuild(Unstored):
    """The changes have been made in it, so its unions and its names show whether they fit."""

    def __init__(self, build: Extract, changed: set[str]) -> None:
        self._selected = build.selected
        uses = [
            use
            for use in build.uses
            if use.way is not Way.POSITION or not build.selected[use.asset].lines_up
        ]
        # A column that has gone from the build is no longer told from any other word.
        for reader, table, words in build.words:
            uses += [Use(reader, table, name, Way.MENTION) for name in words & changed]
        super().__init__([replace(build, uses=uses)])

    def holders(self, column: str) -> set[str]:
        return {
            asset
            for asset, selection in self._selected.items()
            if [name.casefold() for name in selection.names].count(column) > 1
        }


def analyse_diff(
    context: Context, old: Path, new: Path, asked: DiffRequest, progress: Progress | None
) -> ImpactDiff:
    """Each is traced in the new build, so that readers which it also fixes are not reported."""
    scope, environment = scope_of(context, asked.scope), plain(context, asked.environment)
    before, after = (_build(context, path, progress) for path in (old, new))
    read_edited_seeds(before, after, old, new)
    left = list(departures(before, after))
    of_columns, of_tables = _of_columns(before, after, left), list(_of_tables(left))
    new_build = _NewBuild(after, {each.column.name.casefold() for each in of_columns})
    with_old_tables = with_departed(after, [each.asset for each in of_tables])
    runs, cleaner = [], Cleaner(context.intake)
    for found in (*_own(of_columns, after), *of_tables):
        each = found.cleaned(cleaner)
        lineage = with_old_tables if each.column.name == EVERY_COLUMN else new_build
        request = each.request(scope, environment)
        run = start_run(context.caller, lineage, request, each.asset, each.column)
        runs.append(conclude(context, replace(run, catalog_version=COMPARED), keep=asked.save))
    runs.sort(key=lambda run: (run.severity, run.title))
    unread, moved = sorted(_unknown(before, after)), realiased(before, after)
    warnings = [*_warnings(before, after), *after.warnings]
    if moved:
        tables = listed([each.relation for each in moved])
        warnings.insert(0, f"Built under another name now, so what reads it goes stale: {tables}.")
    if unread:
        warnings.insert(0, f"Changed, with an unknown effect on its columns: {listed(unread)}.")
    unknown = sorted({*unread, *(each.id for each in moved)})
    return ImpactDiff(
        severity=min([run.severity for run in runs] + [Severity.P1] * bool(unknown), default=None),
        changes=runs,
        unknown=unknown,
        warnings=warnings,
    )


def _of_columns(before: Extract, after: Extract, left: list[Departure]) -> list[_Difference]:
    earlier = {asset.id: asset for asset in before.assets}
    earlier |= {each.successor.id: each.old for each in left if each.successor}
    found = (*_redirected(before, after), *_differences(earlier, before, after))
    return list({each.key: each for each in found}.values())


def _of_tables(left: list[Departure]) -> Iterator[_Difference]:
    """A source that is no longer declared is still in the warehouse."""
    for each in left:
        if not each.keeps_its_table and each.old.kind is not AssetKind.SOURCE:
            change = ChangeKind.RENAME if each.successor else ChangeKind.DROP
            new_name = each.successor.name if each.successor else None
            if each.successor and new_name == each.old.name:  # it has become a version
                new_name = each.successor.relation.rpartition(".")[2] or new_name
            yield _Difference(each.old, Column(EVERY_COLUMN), change, new_name)


def _redirected(before: Extract, after: Extract) -> Iterator[_Difference]:
    """The columns that a reader loses by turning to another table, such as a new latest version."""
    old, new = ({a.id: a for a in build.assets} for build in (before, after))
    still_read = {(each.asset, each.upstream) for each in after.inputs}
    was_read = {(each.asset, each.upstream) for each in before.inputs}
    lost = {
        (use.asset, use.column)
        for use in before.uses
        if use.way.names_it and use.asset != use.upstream
        if (use.asset, use.upstream) not in still_read
        if use.upstream in old and use.column in old[use.upstream].columns_by_name()
    }
    for use in after.uses:
        if (use.asset, use.column) in lost and use.way.names_it and use.asset != use.upstream:
            table = new.get(use.upstream) if (use.asset, use.upstream) not in was_read else None
            if table and table.complete and use.column not in table.columns_by_name():
                yield _Difference(table, Column(use.column), ChangeKind.DROP)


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


def _differences(
    earlier: Mapping[str, Asset], before: Extract, after: Extract
) -> Iterator[_Difference]:
    """`earlier` gives what each asset was in the old build."""
    old_feeds, new_feeds = _feeds(before), _feeds(after)
    for asset in after.assets:
        if (old := earlier.get(asset.id)) is None or not asset.kind.is_table:
            continue
        had = old.columns_by_name()
        was, now = before.selected.get(old.id), after.selected.get(asset.id)
        dropped, added = _compare(old, asset, was, now)
        for name in dropped:
            column = had.get(name.casefold(), Column(name))
            sources = old_feeds[old.id, name.casefold()]
            twins = [n for n in added if sources and new_feeds[asset.id, n.casefold()] == sources]
            if len(twins) == 1:
                added.remove(twins[0])
                yield _Difference(asset, column, ChangeKind.RENAME, new_name=twins[0])
            else:
                yield _Difference(asset, column, ChangeKind.DROP)
        yield from (_Difference(asset, Column(name), ChangeKind.ADD) for name in added)
        yield from _retyped(old, asset, was.casts if was else {}, now.casts if now else {})


def _retyped(
    old: Asset, new: Asset, was: Mapping[str, str], now: Mapping[str, str]
) -> Iterator[_Difference]:
    """A cast that has changed speaks first, since the model may not have been built again."""
    has = new.columns_by_name()
    for name, column in old.columns_by_name().items():
        if name not in has:
            continue
        old_type, new_type = column.type, has[name].type
        if is_recast := was.get(name) != now.get(name):
            built = new_type if new_type != old_type else ""
            old_type, new_type = was.get(name, old_type), now.get(name, built)
        if (is_recast or (old_type and new_type)) and not are_same(
            old_type, new_type, new.platform
        ):
            retyped = replace(column, type=old_type)
            yield _Difference(new, retyped, ChangeKind.MODIFY, new_type=new_type or None)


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
    if vague := [a.name for a in tables if a.id in now and not (a.complete and now[a.id].complete)]:
        yield (
            f"The columns of {counted(vague, 'table')} are known only in part, so a change to them "
            f"may be missed: {listed(vague)}."
        )
