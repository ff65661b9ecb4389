"""How far a file has been read, and what each conversation has been told."""

from collections.abc import Collection
from datetime import datetime, timedelta

from memsieve.store.table import Table

_CONVERSATION_LIFETIME = timedelta(days=30)


class Bookmarks(Table):
    def get(self, scope: str, name: str) -> str | None:
        value: str | None = self._db.value(
            "SELECT value FROM bookmarks WHERE namespace = ? AND scope = ? AND name = ?",
            self._namespace,
            scope,
            name,
        )
        return value

    def set(self, scope: str, name: str, value: str) -> None:
        """Forgetting does not reach these, so they hold offsets and hashes, never text."""
        self._db.insert(
            "bookmarks",
            "(namespace, scope, name) DO UPDATE SET value = excluded.value",
            namespace=self._namespace,
            scope=scope,
            name=name,
            value=value,
        )

    def starting(self, prefix: str) -> list[tuple[str, str]]:
        """(scope, the rest of the name)."""
        rows = self._db.rows(
            "SELECT scope, name FROM bookmarks WHERE namespace = ? AND substr(name, 1, ?) = ?",
            *(self._namespace, len(prefix), prefix),
        )
        return sorted((scope, name.removeprefix(prefix)) for scope, name in rows)

    def scopes_with(self, name: str) -> list[str]:
        select = "SELECT scope FROM bookmarks WHERE namespace = ? AND name = ? ORDER BY scope"
        return self._db.column(select, self._namespace, name)

    def told(self, conversation: str) -> frozenset[str]:
        return frozenset(
            self._db.column(
                "SELECT memory_id FROM told WHERE namespace = ? AND conversation = ?",
                self._namespace,
                conversation,
            )
        )

    def tell(self, conversation: str, memory_ids: Collection[str], at: datetime) -> None:
        self._db.run(
            "DELETE FROM told WHERE namespace = ? AND at < ?",
            self._namespace,
            at - _CONVERSATION_LIFETIME,
        )
        for memory_id in memory_ids:
            self._db.insert(
                "told",
                "DO NOTHING",
                namespace=self._namespace,
                conversation=conversation,
                memory_id=memory_id,
                at=at,
            )

    def untell(self, conversation: str) -> None:
        self._db.run(
            "DELETE FROM told WHERE namespace = ? AND conversation = ?",
            self._namespace,
            conversation,
        )
