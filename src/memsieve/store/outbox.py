"""The ids of what has changed since the mirror last looked.

The store, not the settings, knows whether a namespace is mirrored. So a forget is noted also by a
process that has no mirror configured.
"""

from collections.abc import Iterable

from memsieve.store.table import Table

START_OVER = "*"
"""Stands in the outbox when nothing is known of what the mirror holds."""


class Outbox(Table):
    def is_mirrored(self) -> bool:
        return bool(self._value("SELECT 1 FROM mirrors WHERE namespace = :ns"))

    def start_over(self) -> None:
        self._insert("mirrors", "DO NOTHING", held_until=0, asked=0, purged=0)
        self.note([START_OVER])
        self.ask_for_purge()

    def ask_for_purge(self) -> int:
        """Once `purges` has reached the result, the mirror holds nothing that is gone by now."""
        if not self.is_mirrored():
            self.start_over()
        return self._number(
            "UPDATE mirrors SET asked = asked + 1 WHERE namespace = :ns RETURNING asked"
        )

    def note(self, ids: Iterable[str]) -> None:
        """Of memories and sessions that were stored, changed or deleted in this transaction."""
        for each in ids if self.is_mirrored() else ():
            self._insert("outbox", "DO NOTHING", id=each)

    def note_everything(self) -> None:
        tables = (("memories", "id"), ("sessions", "key"), ("mirror_items", "id"))
        for table, column in tables if self.is_mirrored() else ():
            self._run(
                f"INSERT INTO outbox (namespace, id) SELECT namespace, {column} FROM {table}"
                " WHERE namespace = :ns ON CONFLICT DO NOTHING"
            )

    def add_import(self, dataset_id: str) -> None:
        self._insert("mirror_imports", "DO NOTHING", id=dataset_id)

    def imports(self) -> set[str]:
        """The ids of the users' own datasets that were imported here."""
        return self._set("SELECT id FROM mirror_imports WHERE namespace = :ns")
