"""Which scope each checkout of a repository has used, under each of its names."""

import os
from collections.abc import Collection
from dataclasses import dataclass
from datetime import datetime

from memsieve.store.sql import fields_of
from memsieve.store.table import Table

_FILED_BY_SCOPE = ("memories", "tombstones", "revisions", "sessions")


@dataclass(frozen=True, slots=True)
class Checkout:
    id: str
    name: str
    """The scope that its remote or its folder gives."""
    scope: str
    path: str
    """Its git directory."""
    since: datetime
    """When it began to use the scope."""
    is_current: bool = True
    roots: str | None = None
    """Its first commits, if it has left this remote and taken the scope along."""


class Checkouts(Table):
    def of(self, ids: Collection[str]) -> list[Checkout]:
        return self._select("id IN ?", ids)

    def named(self, name: str) -> list[Checkout]:
        return self._select("name = ?", name)

    def using(self, scope: str) -> list[Checkout]:
        return self._select("scope = ?", scope)

    def put(self, checkout: Checkout) -> None:
        if checkout.is_current:
            self._update("checkouts", {"id": checkout.id}, is_current=False)
        self._upsert("checkouts", "id, name", **fields_of(checkout))

    def is_used(self, scope: str) -> bool:
        """Also if all of it was forgotten, since that has to hold."""
        return any(
            self._value(f"SELECT 1 FROM {table} WHERE namespace = :ns AND scope = ? LIMIT 1", scope)
            for table in _FILED_BY_SCOPE
        )

    def scopes_written_from(self, root: str) -> list[str]:
        inside = root + os.sep
        return self._column(
            "SELECT scope FROM memories WHERE namespace = :ns AND worktree = ? UNION SELECT scope"
            " FROM revisions WHERE namespace = :ns AND substr(path, 1, ?) = ? ORDER BY 1",
            root,
            len(inside),
            inside,
        )

    def _select(self, condition: str, value: object) -> list[Checkout]:
        return self._records(
            Checkout,
            "SELECT id, name, scope, path, since, is_current, roots FROM checkouts"
            f" WHERE namespace = :ns AND {condition} ORDER BY is_current DESC, since, id",
            value,
        )
