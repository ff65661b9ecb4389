"""One PostgreSQL transaction."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from enum import Enum
from itertools import count
from typing import Any

import psycopg
from psycopg.pq import TransactionStatus

from memsieve.store.engine import EVERYWHERE
from memsieve.store.postgres import dialect
from memsieve.store.postgres.planner import Growth
from memsieve.store.sql import Connection, stored_form

Raw = psycopg.Connection[Any]
Begun = psycopg.Cursor[Any]
"""Holds the results of the statements that opened a transaction."""

_ROWS_A_FETCH = 2_000
_MANY_ROWS = 500


class PostgresConnection(Connection):
    def __init__(self, begun: Begun, namespace: str, growth: Growth | None = None) -> None:
        self._raw = raw = begun.connection
        self._begun = begun
        self._growth = growth
        self._namespace = namespace
        self._cursor = psycopg.RawCursor(raw)
        self._streams = count()

    def rows(self, sql: str, *parameters: object) -> list[Any]:
        statement, lists = dialect.query(sql)
        self._cursor.execute(statement, _bound(parameters, lists))
        return self._cursor.fetchall() if self._cursor.rownumber is not None else []

    def stream(self, sql: str, *parameters: object) -> Iterator[Any]:
        name = f"stream_{next(self._streams)}"
        statement, lists = dialect.query(f"DECLARE {name} NO SCROLL CURSOR FOR {sql}")
        self._cursor.execute(statement, _bound(parameters, lists), prepare=False)
        fetch = f"FETCH {_ROWS_A_FETCH} FROM {name}"
        while True:
            rows = self._cursor.execute(fetch, prepare=False).fetchall()
            yield from rows
            if len(rows) < _ROWS_A_FETCH:
                self._cursor.execute(f"CLOSE {name}", prepare=False)
                return

    def run_many(self, sql: str, rows: Iterable[Sequence[object]]) -> None:
        statement, lists = dialect.query(sql)
        # A list, because `rows` may itself read from this connection.
        self._cursor.executemany(statement, [_bound(row, lists) for row in rows])
        if self._growth and self._cursor.rowcount >= _MANY_ROWS:
            self._growth.analyse(self)

    def restores(self) -> int:
        if self._namespace == EVERYWHERE:
            return super().restores()
        ((count,),) = self._begun.set_result(-1).fetchall()
        return int(count)

    def insert(self, table: str, on_conflict: str = "", /, **columns: object) -> None:
        super().insert(table, on_conflict, **columns)
        if self._growth:
            self._growth.note_insert(self)

    def define(self, script: str) -> None:
        self._cursor.execute(dialect.schema(script), prepare=False)

    def text_columns(self) -> dict[str, list[str]]:
        return dict(
            self.rows(
                "SELECT tablename::text, ARRAY(SELECT attname::text FROM pg_attribute"
                "  WHERE attrelid = format('%I.%I', schemaname, tablename)::regclass"
                "  AND atttypid = 'text'::regtype ORDER BY attnum)"
                " FROM pg_policies WHERE schemaname = current_schema() AND policyname = ?",
                dialect.POLICY,
            )
        )

    @contextmanager
    def everywhere(self) -> Iterator[None]:
        own = self._namespace
        self._act_for(EVERYWHERE)
        try:
            yield
        finally:
            if self._raw.info.transaction_status == TransactionStatus.INTRANS:
                self._act_for(own)

    def _act_for(self, namespace: str) -> None:
        if namespace != self._namespace:
            self.run("SELECT set_config(?, ?, true)", dialect.TENANT, namespace)
            self._namespace = namespace


def array(values: Iterable[object]) -> str:
    """As a parameter of any array type. psycopg's own way takes as long as a whole query."""
    texts = (each if type(each) is str else str(_plain(each)) for each in values)
    quoted = ('"' + each.replace("\\", "\\\\").replace('"', '\\"') + '"' for each in texts)
    return "{" + ",".join(quoted) + "}"


def _bound(parameters: Sequence[Any], lists: frozenset[int]) -> list[Any]:
    return [_plain(array(each) if at in lists else each) for at, each in enumerate(parameters)]


def _plain(value: object) -> object:
    value = stored_form(value.value if isinstance(value, Enum) else value)
    if isinstance(value, str):
        # PostgreSQL's text cannot hold NUL. Intake stores none, but a look-up may ask for one.
        return value.replace("\0", "\ufffd")
    return int(value) if isinstance(value, bool) else value
