"""Finds the memories that a column or a table takes with it, and retires them once it is gone."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from memsieve.domain.access import View
from memsieve.domain.catalog import EVERY_COLUMN, Asset, AssetKind, Column, LostColumn, Way
from memsieve.domain.impact import COMPARED, REMOVALS, Run
from memsieve.domain.memory import Memory
from memsieve.firewall.gate import Reading
from memsieve.firewall.intake import Writing
from memsieve.impact import naming
from memsieve.impact.mentions import Claims, says_it_went, table_names
from memsieve.impact.tables.catalog import CatalogTables


def relying_on_run(reading: Reading, run: Run) -> Iterator[Memory]:
    if run.change not in REMOVALS:
        return
    view = reading.caller.reading(None)
    if run.is_whole:
        columns = [Column(name) for f in run.findings if not f.parents for name in f.columns]
        table = replace(run.target, columns=tuple(columns))
        yield from _relying_on_table(reading, view, table, run.new_name)
        return
    column = run.column.casefold()
    losers = [run.target, *(f.asset for f in run.findings if f.columns and _loses(f.causes))]
    holders = reading.table(CatalogTables).holders(column)
    # Two builds that were never imported say nothing of the other tables.
    is_known = bool(holders) or run.catalog_version != COMPARED
    is_unique = is_known and holders <= {each.id for each in losers}
    yield from Claims(reading, view, [column]).relying_on(losers, column, is_unique=is_unique)


def retire_after_approval(writing: Writing, run: Run) -> None:
    """A proposed change is still to come, but one between two builds has been made."""
    if run.catalog_version == COMPARED and naming.is_in_production(run.target):
        lost = LostColumn(run.target.id, run.column.casefold(), writing.now)
        for memory in list(relying_on_run(writing, run)):
            writing.table(CatalogTables).lose(memory.id, lost)


def retire_after_import(
    writing: Writing, columns: Sequence[tuple[Asset, str]], removed: Sequence[Asset]
) -> list[str]:
    """Returns the ids of the memories that went stale."""
    catalog, view = writing.table(CatalogTables), writing.caller.view
    stale: dict[str, None] = {}
    # A change in DEV leaves what is remembered of the same table in production true.
    headings = catalog.headings() if columns else []
    live = {each.relation for each in headings if naming.is_in_production(each)}
    columns = [(a, c) for a, c in columns if naming.is_in_production(a) or a.relation not in live]
    claims = Claims(writing, view, sorted({column for _, column in columns}))
    unique = {column for _, column in columns if not catalog.holders(column)}
    # A memory is tied to the table that it names, and to any only if it names none.
    for by_name_alone in (False, True):
        tied = set(stale)
        for asset, column in columns:
            is_unique = by_name_alone and column in unique
            for memory in claims.relying_on([asset], column, is_unique=is_unique):
                if memory.id not in tied:
                    catalog.lose(memory.id, LostColumn(asset.id, column, writing.now))
                    stale[memory.id] = None
    for asset in removed:
        # A source that dbt no longer declares is still in the warehouse.
        if asset.kind.is_table and asset.kind is not AssetKind.SOURCE:
            for memory in list(_relying_on_table(writing, view, asset, None)):
                catalog.lose(memory.id, LostColumn(asset.id, EVERY_COLUMN, writing.now))
                stale[memory.id] = None
    return list(stale)


def _relying_on_table(
    reading: Reading, view: View, table: Asset, new_name: str | None
) -> Iterator[Memory]:
    """A memory may mean another table of that name, unless it names a column that only this has."""
    catalog, names = (
        reading.table(CatalogTables),
        table_names(table) - {(new_name or "").casefold()},
    )
    others = [a.id for a in catalog.headings() if a.kind.is_table and table_names(a) & names]
    namesakes = catalog.assets(set(others) - {table.id}, columns=True).values()
    claims = Claims(reading, view, names)
    found = (
        [] if namesakes else [memory for name in sorted(names) for memory in claims.naming(name)]
    )
    if all(each.complete for each in namesakes):
        shared = {name for each in namesakes for name in each.columns_by_name()}
        for column in sorted(table.columns_by_name().keys() - shared):
            found += claims.relying_on([table], column, is_unique=False)
    yield from (m for m in found if not any(says_it_went(m.text.casefold(), n) for n in names))


def _loses(causes: Sequence[str]) -> bool:
    return not {Way.STAR, Way.INSERTS, Way.FROZEN}.isdisjoint(causes)
