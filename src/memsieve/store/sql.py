"""The SQL that both engines run, and how values go in and come out."""

import json
from abc import ABC, abstractmethod
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from contextlib import AbstractContextManager
from dataclasses import is_dataclass
from datetime import UTC, datetime
from enum import Enum
from functools import cache
from types import UnionType
from typing import TYPE_CHECKING, Any, TypeVar, cast, get_args, get_origin, get_type_hints

from memsieve.domain.errors import StoreError
from memsieve.domain.memory import INSTANT

if TYPE_CHECKING:
    from _typeshed import DataclassInstance

_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)

RESTORES = "SELECT restores FROM meta"

Record = TypeVar("Record")


class BusyError(StoreError):
    """The store is locked or out of reach just now. The same work may succeed later."""


def to_micros(moment: datetime) -> int:
    return (moment - _EPOCH) // INSTANT


def from_micros(micros: int) -> datetime:
    return _EPOCH + micros * INSTANT


def stored_form(value: object) -> Any:
    if value is None or isinstance(value, (str, int, float, bytes)):
        return value
    if isinstance(value, datetime):
        return to_micros(value)
    if isinstance(value, Collection):
        return json.dumps(list(value), ensure_ascii=False)
    return value


def to_record(
    kind: type[Record], row: Iterable[Any], fields: Iterable[str] = (), /, **others: Any
) -> Record:
    """The row fills those `fields`, or else the first ones, each value read as its field's type."""
    readers = _readers(cast(type, kind))
    for name, value in zip(fields or readers, row, strict=False):
        read = readers[name]
        others[name] = value if read is None or value is None else read(value)
    return kind(**others)


@cache
def _readers(kind: Any) -> dict[str, Callable[[Any], Any] | None]:
    """By field, what undoes `stored_form`. None for a type that is stored as it is."""
    if is_dataclass(kind):
        return {name: _reader(hint) for name, hint in get_type_hints(kind).items()}
    return {name: _reader(field.annotation) for name, field in kind.model_fields.items()}


def _reader(hint: Any) -> Callable[[Any], Any] | None:
    if isinstance(hint, UnionType):
        hint = get_args(hint)[0]
    if hint is datetime:
        return from_micros
    if (container := get_origin(hint)) in (tuple, list, frozenset, dict):
        return lambda text: container(json.loads(text))
    return hint if isinstance(hint, type) and issubclass(hint, bool | Enum) else None


class Connection(ABC):
    """One transaction. Queries are in SQLite's dialect, kept to what PostgreSQL shares.

    Parameters are `?`, and `IN ?` takes a collection. Elsewhere one is stored as a JSON list, and a
    datetime as microseconds. PostgreSQL drops the hints `INDEXED BY` and `NOT INDEXED`.
    """

    @abstractmethod
    def stream(self, sql: str, *parameters: object) -> Iterator[Any]:
        """For a SELECT whose rows need not fit in memory."""

    @abstractmethod
    def rows(self, sql: str, *parameters: object) -> list[Any]: ...

    @abstractmethod
    def run_many(self, sql: str, rows: Iterable[Sequence[object]]) -> None: ...

    @abstractmethod
    def define(self, script: str) -> None:
        """Runs schema statements, whose types are TEXT, INTEGER, REAL and BLOB."""

    @abstractmethod
    def text_columns(self) -> dict[str, list[str]]:
        """By table, for the tables that belong to a namespace, as the database itself has them."""

    @abstractmethod
    def everywhere(self) -> AbstractContextManager[None]:
        """Lets queries reach the rows of other namespaces."""

    def restores(self) -> int:
        count: int = self.value(RESTORES)
        return count

    def column(self, sql: str, *parameters: object) -> list[Any]:
        return [row[0] for row in self.rows(sql, *parameters)]

    def value(self, sql: str, *parameters: object) -> Any:
        return next(iter(self.column(sql, *parameters)), None)

    def run(self, sql: str, *parameters: object) -> None:
        self.rows(sql, *parameters)

    def insert(self, table: str, on_conflict: str = "", /, **columns: object) -> None:
        self.run(insertion(table, list(columns), on_conflict), *columns.values())


def fields_of(record: "DataclassInstance") -> dict[str, Any]:
    """Unlike `asdict` it copies nothing, which would take longer than the insert."""
    return {name: getattr(record, name) for name in record.__dataclass_fields__}


def insertion(table: str, columns: Sequence[str], on_conflict: str = "") -> str:
    clause = f" ON CONFLICT {on_conflict}" if on_conflict else ""
    marks = ", ".join("?" * len(columns))
    return f"INSERT INTO {table} ({', '.join(columns)}) VALUES ({marks}){clause}"
