"""Finds and rewrites a person's words and name in every column."""

from collections.abc import Callable, Iterator
from typing import NamedTuple

from memsieve.store.columns import MINTED, NAMES, PROSE
from memsieve.store.memories import subject_key
from memsieve.store.table import Table

Predicate = Callable[[str], bool]

_IN_ORDER = {"memories": "arrival", "sessions": "arrival", "events": "position"}
_OWNER_COLUMNS = ("memory_id", "id", "key")


class Cell(NamedTuple):
    table: str
    column: str
    owner: str
    """The id of the row's memory, event or session, or else the table's name."""
    text: str

    @property
    def field(self) -> str:
        return f"{self.table}.{self.column}"


class Texts(Table):
    def prose(self, wanted: Predicate = lambda _: True) -> list[Cell]:
        return [
            Cell(table, column, owner, text)
            for table, key, column in PROSE
            for owner, text in self._stream(
                f"SELECT {key}, {column} FROM {table}"
                f" WHERE namespace = :ns AND {column} IS NOT NULL"
                f" ORDER BY {_IN_ORDER.get(table, key)}"
            )
            if wanted(text)
        ]

    def rewrite(self, cell: Cell, text: str) -> None:
        key = next(key for table, key, _ in PROSE if table == cell.table)
        changes = {cell.column: text}
        if cell.column == "subject":
            changes["subject_key"] = subject_key(text)
        self._update(cell.table, {key: cell.owner, cell.column: cell.text}, **changes)

    def names(self, wanted: Predicate) -> list[Cell]:
        """Ids, paths and names. Each value once for each column, since they tie rows together."""
        return [
            Cell(table, column, table, value)
            for table, columns in NAMES.items()
            for column in columns
            for value in self._distinct(table, column, self._namespace)
            if wanted(value)
        ]

    def rename(self, cell: Cell, name: str) -> None:
        self._update(cell.table, {cell.column: cell.text}, **{cell.column: name})

    def people(self) -> dict[str, str]:
        """The `person` of each memory that has one."""
        return dict(
            self._rows(
                "SELECT id, person FROM memories NOT INDEXED"
                " WHERE namespace = :ns AND person IS NOT NULL"
            )
        )

    def sessions(self) -> dict[str, str]:
        """The session of each event that has one."""
        return dict(
            self._rows(
                "SELECT key, session_key FROM events"
                " WHERE namespace = :ns AND session_key IS NOT NULL"
            )
        )

    def refingerprint(self, table: str, owner: str, fingerprint: str) -> None:
        """So that no hash of the old words is left, and a re-import finds the new ones."""
        if table == "memories":
            self._delete("contexts", memory_id=owner)
            # Sources that differ only in their wording become one.
            self._run(
                "DELETE FROM sources WHERE namespace = :ns AND memory_id = ? AND EXISTS (SELECT 1"
                " FROM sources o WHERE o.namespace = sources.namespace"
                " AND o.memory_id = sources.memory_id AND o.origin = sources.origin"
                " AND o.name = sources.name AND o.local_id = sources.local_id"
                " AND (o.last_at, o.fingerprint) > (sources.last_at, sources.fingerprint))",
                owner,
            )
            self._update("sources", {"memory_id": owner}, fingerprint=fingerprint)
        key = "id" if table == "memories" else "key"
        self._update(table, {key: owner}, fingerprint=fingerprint)

    def anywhere(self, wanted: Predicate, *, of_any_tenant: bool = False) -> Iterator[Cell]:
        """Goes by the schema itself, not by the lists above, so it sees what they miss."""
        namespace = None if of_any_tenant else self._namespace
        for table, columns in self._db.text_columns().items():
            owner = next((each for each in _OWNER_COLUMNS if each in columns), f"'{table}'")
            for column in (each for each in columns if each not in MINTED):
                hits = [each for each in self._distinct(table, column, namespace) if wanted(each)]
                if hits:
                    rows = self._db.rows(
                        f"SELECT DISTINCT coalesce({owner}, '{table}'), {column} FROM {table}"
                        f" WHERE namespace = coalesce(?, namespace) AND {column} IN ?",
                        namespace,
                        hits,
                    )
                    yield from (Cell(table, column, *row) for row in rows)

    def clear(self, *, but: set[str]) -> None:
        """Empties the namespace's tables."""
        for table in self._db.text_columns().keys() - but:
            self._delete(table)

    def _distinct(self, table: str, column: str, namespace: str | None) -> list[str]:
        return self._db.column(
            f"SELECT DISTINCT {column} FROM {table} NOT INDEXED"
            f" WHERE namespace = coalesce(?, namespace) AND {column} <> ''",
            namespace,
        )
