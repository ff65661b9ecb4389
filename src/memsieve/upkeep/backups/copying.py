"""Copies a whole store between the engines."""

from collections import Counter
from collections.abc import Callable
from contextlib import closing
from functools import cache
from itertools import islice

from memsieve.domain.errors import ConflictError, StoreError
from memsieve.store.sql import Connection, insertion
from memsieve.store.store import Store

Progress = Callable[[str, int], None]
"""Is told a table, and how many of its rows have been copied."""

_ROWS_A_STEP = 1_000
_SEARCH_TABLES = ("passages", "passage_terms", "vectors", "term_counts")


@cache
def layout() -> dict[str, list[str]]:
    """The columns of the tables that both engines have alike, each after those it refers to."""
    with closing(Store(None)) as scratch, scratch.engine.read() as db:
        ours = set(db.column("SELECT name FROM pragma_table_list WHERE type = 'table'"))
        ours -= {*_SEARCH_TABLES, "sqlite_sequence"}
        return {
            table: db.column("SELECT name FROM pragma_table_info(?)", table)
            for table in db.column("SELECT name FROM sqlite_schema ORDER BY rowid")
            if table in ours
        }


def copy(
    source: Store, target: Store, new: Connection, progress: Progress = lambda *_: None
) -> dict[str, int]:
    """Replaces all that `target` holds, in its transaction `new`. Returns the rows by table."""
    tables = layout()
    restores = new.value("SELECT restores FROM meta")
    target.engine.empty(new)
    with source.engine.read() as old:
        for table, columns in tables.items():
            rows, copied = old.stream(f"SELECT {', '.join(columns)} FROM {table}"), 0
            while step := list(islice(rows, _ROWS_A_STEP)):
                new.run_many(insertion(table, columns), step)
                progress(table, copied := copied + len(step))
        copied = 0
        for namespace in old.column("SELECT DISTINCT namespace FROM passages"):
            search = target.engine.search(new, namespace)
            for row, vector in source.engine.search(old, namespace).everything():
                search.add_row(row, vector)
                if (copied := copied + 1) % _ROWS_A_STEP == 0:
                    progress("passages", copied)
            search.flush()
        counted = [*(table for table in tables if table != "meta"), "passages", "vectors"]
        expected, found = _counts(old, counted), _counts(new, counted)
    if wrong := sorted({table for table, _ in (expected - found) + (found - expected)}):
        raise StoreError(f"the copy of {', '.join(wrong)} came out wrong, so nothing was changed")
    new.run("UPDATE namespaces SET unpurged_write = NULL")
    # A new count makes every running process drop what it has cached of the old contents.
    new.run("UPDATE meta SET restores = ?", restores + 1)
    return {table: sum(n for (each, _), n in found.items() if each == table) for table in counted}


def count_writes(db: Connection) -> int:
    count: int = db.value("SELECT sum(writes) FROM namespaces") or 0
    return count


def require_untouched(db: Connection, writes: int) -> None:
    if count_writes(db) != writes:
        raise ConflictError("the store was written to meanwhile; stop its agents first")


def _counts(db: Connection, tables: list[str]) -> Counter[tuple[str, str]]:
    """By table and namespace."""
    counts: Counter[tuple[str, str]] = Counter()
    for table in tables:
        rows = "vector" if table == "vectors" else "*"
        select = f"SELECT namespace, count({rows}) FROM {table} GROUP BY namespace"
        counts.update({(table, namespace): count for namespace, count in db.rows(select)})
    return counts
