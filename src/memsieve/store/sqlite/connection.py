"""One SQLite transaction, through apsw, whose SQLite deletes from FTS5 without leaving bytes."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import AbstractContextManager, nullcontext
from typing import Any

import apsw

from memsieve.store.sql import Connection, stored_form


def quoted(text: str) -> str:
    """As a name in SQL, or as a term in a keyword query: both are quoted alike."""
    return '"' + text.replace('"', '""') + '"'


class SqliteConnection(Connection):
    def __init__(self, raw: apsw.Connection) -> None:
        self._raw = raw

    def stream(self, sql: str, *parameters: object) -> Iterator[Any]:
        sql = sql.replace("IN ?", "IN (SELECT value FROM json_each(?))")
        try:
            yield from self._raw.execute(sql, [stored_form(value) for value in parameters])
        except UnicodeDecodeError:
            raise apsw.CorruptError("a row holds bytes that are not text") from None

    def rows(self, sql: str, *parameters: object) -> list[Any]:
        return list(self.stream(sql, *parameters))

    def run_many(self, sql: str, rows: Iterable[Sequence[object]]) -> None:
        self._raw.executemany(sql, ([stored_form(value) for value in row] for row in rows))

    def define(self, script: str) -> None:
        self.run(script)

    def text_columns(self) -> dict[str, list[str]]:
        tables: dict[str, list[str]] = {}
        for table, column in self.rows(
            "SELECT t.name, c.name FROM pragma_table_list t, pragma_table_info(t.name) c"
            " WHERE t.schema = 'main' AND c.type = 'TEXT'"
        ):
            tables.setdefault(table, []).append(column)
        return {table: columns for table, columns in tables.items() if "namespace" in columns}

    def everywhere(self) -> AbstractContextManager[None]:
        return nullcontext()
