"""Conflicts and supersessions between memories, and the log of what people have decided."""

from collections.abc import Collection
from datetime import datetime

from memsieve.domain.memory import Check, Link, LinkKind
from memsieve.store.sql import fields_of, from_micros
from memsieve.store.table import Table

_COLUMNS = "source, target, kind, at, actor"


class Links(Table):
    def add(self, link: Link) -> None:
        """Does nothing if the link exists, or if an end was forgotten while it was judged."""
        fields = fields_of(link)
        checks = "\n".join(fields.pop("checks"))
        if link.kind.is_decision:
            self._insert("decisions", "DO NOTHING", checks=checks, **fields)
            return
        ends = self._value(
            "SELECT count(*) FROM memories WHERE namespace = :ns AND id IN ?",
            [link.source, link.target],
        )
        if ends == 2:
            self._insert("links", "DO NOTHING", **fields)

    def take_back(self, at: datetime) -> list[Link]:
        """Removes the ruling that was made at that moment, and returns all that it consisted of."""
        rows = self._rows(
            f"DELETE FROM decisions WHERE namespace = :ns AND at = ? AND kind IN ?"
            f" RETURNING {_COLUMNS}, checks",
            at,
            [kind for kind in LinkKind if kind.is_ruling],
        )
        return [_to_link(*row) for row in rows]

    def drop_spent_decisions(self, deleted: Collection[str]) -> None:
        """Those of which no end is left."""
        self._run(
            "DELETE FROM decisions WHERE namespace = :ns AND (source IN ? OR target IN ?)"
            " AND NOT EXISTS (SELECT 1 FROM memories m WHERE m.namespace = decisions.namespace"
            " AND m.id IN (decisions.source, decisions.target))",
            deleted,
            deleted,
        )

    def remove_unjudged(self, source: str) -> None:
        self._delete("links", source=source, kind=LinkKind.UNJUDGED)

    def touching(self, ids: Collection[str]) -> list[Link]:
        """Their clashes, and the decisions between them and others."""
        decisions = (link for link in self.decisions(ids) if link.source != link.target)
        return [*self.clashes(ids), *decisions]

    def clashes(self, ids: Collection[str]) -> list[Link]:
        """The links that the judge and agents made."""
        return self._at_either_end("links", _COLUMNS, ids)

    def decisions(self, ids: Collection[str]) -> list[Link]:
        """Oldest first."""
        found = self._at_either_end("decisions", f"{_COLUMNS}, checks", ids)
        return sorted(found, key=lambda link: (link.at, link.source, link.target))

    def _at_either_end(self, table: str, columns: str, ids: Collection[str]) -> list[Link]:
        if not ids:
            return []
        rows = self._rows(
            f"SELECT {columns} FROM {table} WHERE namespace = :ns AND source IN ? UNION ALL"
            f" SELECT {columns} FROM {table} INDEXED BY {table}_by_target"
            " WHERE namespace = :ns AND target IN ?",
            ids,
            ids,
        )
        return [_to_link(*row) for row in dict.fromkeys(rows)]


def _to_link(source: str, target: str, kind: str, at: int, actor: str, checks: str = "") -> Link:
    released = tuple(map(Check, checks.splitlines()))
    return Link(source, target, LinkKind(kind), from_micros(at), actor, released)
