"""What every group of tables shares."""

import re
import time
from collections.abc import Iterable, Iterator
from functools import lru_cache
from typing import Any, TypeVar

from memsieve.domain.access import View
from memsieve.domain.memory import SAID, Kind
from memsieve.store.sql import Connection, Record, to_record

NO_CURSOR = 2**62
TIES = 400
"""How many feed entries may share an arrival. A cursor is the arrival times this, plus a rank."""
_SAID_IN = (
    "x.namespace = m.namespace AND x.memory_id = m.id"
    f" AND substr(x.local_id, 1, {len(SAID)}) = '{SAID}'"
)
NO_EXCERPT = f"(m.kind <> '{Kind.RECORD}' OR NOT EXISTS (SELECT 1 FROM sources x WHERE {_SAID_IN}))"
"""A condition on `memories m`."""


class Table:
    """Bound to one transaction and one namespace, which each statement must name as `:ns`."""

    def __init__(self, db: Connection, namespace: str) -> None:
        self._db = db
        self._namespace = namespace

    def _rows(self, sql: str, *parameters: object) -> list[Any]:
        return self._db.rows(*self._bound(sql, parameters))

    def _stream(self, sql: str, *parameters: object) -> Iterator[Any]:
        return self._db.stream(*self._bound(sql, parameters))

    def _run(self, sql: str, *parameters: object) -> None:
        self._rows(sql, *parameters)

    def _column(self, sql: str, *parameters: object) -> list[Any]:
        return self._db.column(*self._bound(sql, parameters))

    def _value(self, sql: str, *parameters: object) -> Any:
        return self._db.value(*self._bound(sql, parameters))

    def _set(self, sql: str, *parameters: object) -> set[Any]:
        return set(self._column(sql, *parameters))

    def _number(self, sql: str, *parameters: object) -> int:
        return int(self._value(sql, *parameters) or 0)

    def _records(self, kind: type[Record], sql: str, *parameters: object) -> list[Record]:
        return [to_record(kind, row) for row in self._rows(sql, *parameters)]

    def _insert(self, table: str, on_conflict: str = "", /, **columns: object) -> None:
        self._db.insert(table, on_conflict, namespace=self._namespace, **columns)

    def _upsert(self, table: str, key: str, /, **columns: object) -> None:
        """Overwrites the other columns of any row with that `key`, such as "scope, name"."""
        others = (f"{name} = excluded.{name}" for name in columns if name not in key.split(", "))
        self._insert(table, f"(namespace, {key}) DO UPDATE SET {', '.join(others)}", **columns)

    def _update(self, table: str, where: dict[str, object], /, **changes: object) -> None:
        assignments = ", ".join(f"{name} = ?" for name in changes)
        update = f"UPDATE {table} SET {assignments} WHERE {_matching(where)}"
        self._run(update, *changes.values(), *where.values())

    def _delete(self, table: str, /, **where: object) -> None:
        self._run(f"DELETE FROM {table} WHERE {_matching(where)}", *where.values())

    def _next_arrival(self, table: str, column: str = "arrival") -> int:
        arrival, parameters = self._arrival(table, column)
        return self._number(f"SELECT {arrival}", *parameters)

    def _arrival(self, table: str, column: str = "arrival") -> tuple[str, list[int]]:
        """An expression for the next one, with its parameters."""
        # A clock reading, not a counter, so that a cursor does not tell how many rows are hidden.
        now = time.time_ns() // 1000
        ahead = f"SELECT max({column}) + 1 FROM {table} WHERE namespace = :ns AND {column} >= ?"
        return f"coalesce(({ahead}), ?)", [now, now]

    def _bound(self, sql: str, parameters: tuple[object, ...]) -> tuple[Any, ...]:
        statement, positions = _namespace_marks(sql)
        values = list(parameters)
        for position in positions:
            values.insert(position, self._namespace)
        return statement, *values


def _matching(columns: Iterable[str]) -> str:
    return " AND ".join(["namespace = :ns", *(f"{name} = ?" for name in columns)])


@lru_cache(maxsize=1024)
def _namespace_marks(sql: str) -> tuple[str, list[int]]:
    """The statement with `?` for `:ns`, and which of its parameters those are."""
    if ":ns" not in sql:
        raise ValueError(f"this statement does not name its namespace: {sql}")
    marks = re.findall(r"\?|:ns", sql)
    return sql.replace(":ns", "?"), [i for i, mark in enumerate(marks) if mark == ":ns"]


class Noting(Table):
    """Enters in `changed` the id of each memory or session that it writes to."""

    def __init__(self, db: Connection, namespace: str, changed: set[str]) -> None:
        super().__init__(db, namespace)
        self._changed = changed


OwnTable = TypeVar("OwnTable", bound=Table)


def within(view: View) -> tuple[str, list[object]]:
    """A condition on `memories m`, with its parameters."""
    condition, parameters = in_scopes("m.scope", view.scopes)
    if view.agent is not None:
        condition += (
            " AND (m.reserved = 0 OR EXISTS (SELECT 1 FROM reservations r WHERE"
            " r.namespace = m.namespace AND r.memory_id = m.id AND r.agent = ?))"
        )
        parameters.append(view.agent)
    if view.holder is not None:
        condition += (
            f" AND (m.kind <> '{Kind.RECORD}' OR NOT EXISTS (SELECT 1 FROM sources x"
            f" CROSS JOIN sessions y WHERE {_SAID_IN} AND y.namespace = x.namespace"
            " AND y.session_id = x.name AND y.scope = x.scope"
            " AND y.is_private = 1 AND y.owner <> ?))"
        )
        parameters.append(view.holder)
    if view.person is not None:
        condition += f" AND (m.person = ? OR (m.person IS NULL AND {NO_EXCERPT}))"
        parameters.append(view.person)
    return condition, parameters


def in_scopes(column: str, scopes: tuple[str, ...] | None) -> tuple[str, list[object]]:
    """A condition, with its parameters. None is every scope."""
    return ("TRUE", []) if scopes is None else (f"{column} IN ?", [scopes])
