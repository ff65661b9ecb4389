"""Conflicts and supersessions between memories, and the log of what people have decided."""

from collections.abc import Collection
from datetime import datetime

from memsieve.domain.memory import NO_JUDGE, Check, Link, LinkKind
from memsieve.store.owners import owner_number, shared_and
from memsieve.store.shelf import Shelf
from memsieve.store.sql import fields_of, from_micros
from memsieve.store.table import Table

_COLUMNS = "source, target, kind, at, actor"
_OF_A_CLASH = f"{_COLUMNS}, '', part, judge"
_OF_A_DECISION = f"{_COLUMNS}, checks, part, ''"
# As in the index `links_by_judge`.
_IS_JUDGED = f"kind IN ('includes', 'doubt', 'conflict') AND judge <> '{NO_JUDGE}'"
# Two ranges, in the index's own order, so that finding none costs two look-ups.
OF_OTHER_JUDGES = [
    f"links INDEXED BY links_by_judge WHERE namespace = :ns AND {_IS_JUDGED}"
    f" AND judge {side} ? ORDER BY judge"
    for side in "<>"
]


class Links(Table):
    def add(self, link: Link) -> None:
        """Does nothing if the link exists, or if an end was forgotten while it was judged."""
        fields = fields_of(link)
        checks, judge = "\n".join(fields.pop("checks")), fields.pop("judge")
        self._disturb(link)
        if link.kind.is_decision:
            self._insert("decisions", "DO NOTHING", checks=checks, **fields)
            return
        select = "SELECT id, person FROM memories WHERE namespace = :ns AND id IN ?"
        people = dict(self._rows(select, [link.source, link.target]))
        if len(people) < 2:
            return
        if link.kind in (LinkKind.CONFLICT, LinkKind.DOUBT) and len({*people.values()}) == 2:
            # It has no direction, so it is filed as leading from the person's memory.
            source, target = sorted(people, key=lambda each: people[each] is None)
            fields |= {"source": source, "target": target, "part": ""}
        owner = owner_number(None if people[fields["target"]] else people[fields["source"]])
        self._insert("links", "DO NOTHING", judge=judge, owner=owner, **fields)

    def refile(self, memory_ids: Collection[str], person: str) -> None:
        """Follows a renaming, after which those memories are that person's."""
        update = "UPDATE links SET owner = ? WHERE namespace = :ns AND source IN ? AND owner <> 0"
        self._run(update, owner_number(person), memory_ids)

    def remove(self, link: Link) -> None:
        self._disturb(link)
        where: dict[str, object] = {"source": link.source, "target": link.target, "kind": link.kind}
        if link.kind.is_decision:
            self._delete("decisions", at=link.at, **where)
        else:
            self._delete("links", **where)

    def of_other_judges(self, judge: str, limit: int) -> list[Link]:
        selects = (f"SELECT {_OF_A_CLASH} FROM {place} LIMIT ?" for place in OF_OTHER_JUDGES)
        found = (self._rows(select, judge, limit) for select in selects)
        return [_to_link(*row) for rows in found for row in rows][:limit]

    def part_between(self, source: str, target: str) -> str:
        """The claims of `target` that the judge set against `source`, if not all."""
        select = "SELECT max(part) FROM links WHERE namespace = :ns AND source = ? AND target = ?"
        return self._value(select, source, target) or ""

    def take_back(self, at: datetime) -> list[Link]:
        """Removes the ruling that was made at that moment, and returns all that it consisted of."""
        rows = self._rows(
            f"DELETE FROM decisions WHERE namespace = :ns AND at = ? AND kind IN ?"
            f" RETURNING {_OF_A_DECISION}",
            at,
            [kind for kind in LinkKind if kind.is_ruling],
        )
        links = [_to_link(*row) for row in rows]
        for link in links:
            self._disturb(link)
        return links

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
        return [*self._at_either_end("links", _OF_A_CLASH, ids), *decisions]

    def clashes(self, ids: Collection[str], person: str | None = None) -> list[Link]:
        """The links that the judge and agents made.

        Of those that lead to a shared memory from people's own, only `person`'s.
        """
        return self._at_either_end("links", _OF_A_CLASH, ids, shared_and(person))

    def decisions(self, ids: Collection[str]) -> list[Link]:
        """Oldest first."""
        found = self._at_either_end("decisions", _OF_A_DECISION, ids)
        return sorted(found, key=lambda link: (link.at, link.source, link.target))

    def _disturb(self, link: Link) -> None:
        Shelf(self._db, self._namespace).disturb(link.source, link.target)

    def _at_either_end(
        self, table: str, columns: str, ids: Collection[str], *owners: list[int]
    ) -> list[Link]:
        if not ids:
            return []
        rows = self._rows(
            f"SELECT {columns} FROM {table} WHERE namespace = :ns AND source IN ? UNION ALL"
            f" SELECT {columns} FROM {table} INDEXED BY {table}_by_target"
            f" WHERE namespace = :ns AND target IN ?{' AND owner IN ?' * len(owners)}",
            ids,
            ids,
            *owners,
        )
        return [_to_link(*row) for row in dict.fromkeys(rows)]


def _to_link(
    source: str, target: str, kind: str, at: int, actor: str, checks: str, *rest: str
) -> Link:
    released = tuple(map(Check, checks.splitlines()))
    return Link(source, target, LinkKind(kind), from_micros(at), actor, released, *rest)
