"""Memories, with their reservations, evidence and feedback."""

import json
from collections import defaultdict
from collections.abc import Collection
from dataclasses import asdict
from datetime import datetime
from typing import Any

from memsieve.domain.access import View
from memsieve.domain.catalog import LostColumn
from memsieve.domain.citation import Citation
from memsieve.domain.memory import Check, Context, Feedback, Kind, Memory, Outcome
from memsieve.store.links import Links
from memsieve.store.sources import SOURCE_COLUMNS, to_source
from memsieve.store.sql import fields_of, from_micros, maybe_moment
from memsieve.store.table import NO_CURSOR, Noting, within


class Memories(Noting):
    def add(self, memory: Memory, *, judged: bool) -> None:
        self._changed.add(memory.id)
        self._db.insert(
            "memories",
            arrival=self._next_arrival("memories"),
            namespace=self._namespace,
            id=memory.id,
            scope=memory.scope,
            judged=judged,
            fingerprint=memory.fingerprint,
            author=memory.author,
            created_at=memory.created_at,
            text=memory.text,
            **_changeable(memory),
        )
        self._reserve(memory)
        self._add_context(memory)
        for origin_id in memory.derived_from:
            self._db.insert(
                "derivations", namespace=self._namespace, memory_id=memory.id, origin_id=origin_id
            )

    def next_arrival(self) -> datetime:
        return from_micros(self._next_arrival("memories"))

    def update(self, memory: Memory) -> None:
        self._changed.add(memory.id)
        columns = _changeable(memory)
        assignments = ", ".join(f"{name} = ?" for name in columns)
        self._db.run(
            f"UPDATE memories SET {assignments} WHERE namespace = ? AND id = ?",
            *columns.values(),
            self._namespace,
            memory.id,
        )
        self._db.run(
            "DELETE FROM reservations WHERE namespace = ? AND memory_id = ?",
            self._namespace,
            memory.id,
        )
        self._reserve(memory)

    def reword(self, memory: Memory) -> None:
        self.update(memory)
        self._db.run(
            "UPDATE memories SET text = ?, fingerprint = ? WHERE namespace = ? AND id = ?",
            memory.text,
            memory.fingerprint,
            self._namespace,
            memory.id,
        )
        self._db.run(
            "DELETE FROM contexts WHERE namespace = ? AND memory_id = ?", self._namespace, memory.id
        )
        self._add_context(memory)

    def delete(self, ids: Collection[str]) -> None:
        """Foreign keys take everything that hangs on a memory, except its search entries."""
        self._changed.update(ids)
        self._db.run("DELETE FROM memories WHERE namespace = ? AND id IN ?", self._namespace, ids)
        Links(self._db, self._namespace).drop_spent_decisions(ids)

    def load(self, ids: Collection[str]) -> list[Memory]:
        if not ids:
            return []
        wanted = list(ids)
        sources = self._children(
            f"{SOURCE_COLUMNS} FROM sources c",
            wanted,
            "c.first_at, c.origin, c.name, c.fingerprint, c.local_id",
        )
        agents = self._children("agent FROM reservations c", wanted, "c.agent")
        feedback = self._children(
            "agent, outcome, at, note FROM feedback c", wanted, "c.at, c.agent"
        )
        origins = self._children("origin_id FROM derivations c", wanted, "c.origin_id")
        evidence = self._children(
            "e.event_id FROM evidence c"
            " JOIN events e ON e.namespace = c.namespace AND e.key = c.event_key",
            wanted,
            "e.position",
        )
        decisions = defaultdict(list)
        for link in Links(self._db, self._namespace).decisions(wanted):
            for end in {link.source, link.target}:
                decisions[end].append(link)
        rows = self._db.rows(
            "SELECT id, scope, kind, text, m.fingerprint, author, created_at, arrival, subject,"
            " person, expires_at, verified, unsupported, fixed_trust, reinforcements, secrets,"
            " injections, released, citations, worktree, c.length, c.negated, c.fingerprint"
            " FROM memories m LEFT JOIN contexts c"
            " ON c.namespace = m.namespace AND c.memory_id = m.id"
            " WHERE m.namespace = ? AND m.id IN ?",
            self._namespace,
            wanted,
        )
        return [
            Memory(
                id=row[0],
                scope=row[1],
                kind=Kind(row[2]),
                text=row[3],
                fingerprint=row[4],
                author=row[5],
                created_at=from_micros(row[6]),
                arrival=row[7],
                subject=row[8],
                person=row[9],
                expires_at=maybe_moment(row[10]),
                verified=bool(row[11]),
                unsupported=bool(row[12]),
                fixed_trust=row[13],
                reinforcements=row[14],
                secrets=tuple(row[15].splitlines()),
                injections=tuple(row[16].splitlines()),
                released=tuple(map(Check, row[17].splitlines())),
                citations=tuple(Citation(**c) for c in json.loads(row[18])) if row[18] else (),
                worktree=row[19],
                context=Context(row[20], bool(row[21]), row[22]) if row[22] else None,
                decisions=tuple(decisions[row[0]]),
                sources=tuple(map(to_source, sources[row[0]])),
                agents=tuple(agent for (agent,) in agents[row[0]]),
                evidence=tuple(event_id for (event_id,) in evidence[row[0]]),
                derived_from=tuple(origin_id for (origin_id,) in origins[row[0]]),
                feedback=tuple(
                    Feedback(agent, Outcome(outcome), from_micros(at), note)
                    for agent, outcome, at, note in feedback[row[0]]
                ),
            )
            for row in rows
        ]

    def newest(
        self, view: View, limit: int, before: int | None = None, kinds: Collection[Kind] = ()
    ) -> list[str]:
        visible, parameters = within(view)
        if kinds:
            visible += " AND m.kind IN ?"
            parameters.append(list(kinds))
        return self._ids(
            f"{visible} AND m.arrival < ? ORDER BY m.arrival DESC LIMIT ?",
            *parameters,
            before or NO_CURSOR,
            limit,
        )

    def with_words(self, memory: Memory, *, decided: bool = False) -> list[str]:
        """Those of its scope with its text, or its own words under any heading. Oldest first."""
        was_decided = (
            "(EXISTS (SELECT 1 FROM decisions d WHERE d.namespace = m.namespace"
            " AND d.source = m.id) OR EXISTS (SELECT 1 FROM decisions d"
            " INDEXED BY decisions_by_target WHERE d.namespace = m.namespace AND d.target = m.id))"
        )
        wanted = f"m.namespace = ? AND m.scope = ? AND {was_decided if decided else 'TRUE'}"
        return self._db.column(
            "SELECT m.id, m.arrival + 0 FROM memories m INDEXED BY memories_by_fingerprint"
            f" WHERE {wanted} AND m.fingerprint IN (?, ?) UNION SELECT m.id, m.arrival + 0"
            " FROM contexts c INDEXED BY contexts_by_fingerprint CROSS JOIN memories m"
            f" WHERE {wanted} AND c.namespace = ? AND c.fingerprint = ? AND m.id = c.memory_id"
            " ORDER BY 2",
            *(self._namespace, memory.scope, memory.fingerprint, memory.identity),
            *(self._namespace, memory.scope, self._namespace, memory.identity),
        )

    def with_subject(self, scope: str, subject: str, limit: int) -> list[str]:
        return self._ids(
            "scope = ? AND subject_key = ? AND kind <> ? ORDER BY arrival DESC LIMIT ?",
            scope,
            subject_key(subject),
            Kind.RECORD,
            limit,
        )

    def mentioning(self, word: str | None, kinds: Collection[Kind], view: View) -> list[str]:
        """The ids of the memories that may hold `word`, oldest first. With None, of them all."""
        condition, parameters = within(view)
        pattern = f"%{word.lower()}%" if word and word.isascii() and "\\" not in word else "%"
        return self._db.column(
            f"SELECT m.id FROM memories m WHERE m.namespace = ? AND m.kind IN ? AND {condition}"
            " AND (lower(m.text) LIKE ? OR lower(m.subject) LIKE ?) ORDER BY m.arrival",
            self._namespace,
            list(kinds),
            *parameters,
            pattern,
            pattern,
        )

    def stored_words(self, scope: str, fingerprints: list[str]) -> set[str]:
        """Those that are a memory's, with or without its heading."""
        return set(
            self._db.column(
                "SELECT fingerprint FROM memories WHERE namespace = ? AND scope = ?"
                " AND fingerprint IN ? UNION SELECT fingerprint FROM contexts"
                " WHERE namespace = ? AND fingerprint IN ?",
                *(self._namespace, scope, fingerprints, self._namespace, fingerprints),
            )
        )

    def lost_columns(self, ids: Collection[str], by: datetime) -> dict[str, LostColumn]:
        """The first column of the catalog that each of those memories had lost by then."""
        rows = self._db.rows(
            "SELECT memory_id, asset, folded, at FROM lost_columns WHERE namespace = ?"
            " AND memory_id IN ? AND at <= ? ORDER BY at DESC, asset DESC, folded DESC",
            self._namespace,
            list(ids),
            by,
        )
        return {key: LostColumn(asset, name, from_micros(at)) for key, asset, name, at in rows}

    def derived_from(self, ids: Collection[str]) -> list[str]:
        return self._db.column(
            "SELECT DISTINCT memory_id FROM derivations WHERE namespace = ? AND origin_id IN ?",
            self._namespace,
            list(ids),
        )

    def unjudged(self, limit: int) -> list[str]:
        return self._ids("judged = 0 ORDER BY arrival LIMIT ?", limit)

    def mark_judged(self, memory_id: str) -> None:
        self._db.run(
            "UPDATE memories SET judged = 1 WHERE namespace = ? AND id = ?",
            self._namespace,
            memory_id,
        )

    def count(self, view: View) -> tuple[int, int]:
        """How many memories the view covers, and in how many scopes."""
        visible, parameters = within(view)
        ((memories, scopes),) = self._db.rows(
            f"SELECT count(*), count(DISTINCT scope) FROM memories m"
            f" WHERE namespace = ? AND {visible}",
            self._namespace,
            *parameters,
        )
        return memories, scopes

    def set_feedback(self, memory_id: str, feedback: Feedback) -> None:
        self._db.insert(
            "feedback",
            "(namespace, memory_id, agent) DO UPDATE"
            " SET outcome = excluded.outcome, at = excluded.at, note = excluded.note",
            namespace=self._namespace,
            memory_id=memory_id,
            **asdict(feedback),
        )

    def _ids(self, condition: str, *parameters: object) -> list[str]:
        return self._db.column(
            f"SELECT m.id FROM memories m WHERE m.namespace = ? AND {condition}",
            self._namespace,
            *parameters,
        )

    def _children(self, select: str, ids: list[str], order: str) -> dict[str, list[Any]]:
        children = defaultdict(list)
        for memory_id, *row in self._db.rows(
            f"SELECT c.memory_id, {select} WHERE c.namespace = ? AND c.memory_id IN ?"
            f" ORDER BY c.memory_id, {order}",
            self._namespace,
            ids,
        ):
            children[memory_id].append(row)
        return children

    def _add_context(self, memory: Memory) -> None:
        if memory.context:
            fields = fields_of(memory.context)
            self._db.insert("contexts", namespace=self._namespace, memory_id=memory.id, **fields)

    def _reserve(self, memory: Memory) -> None:
        for agent in memory.agents:
            self._db.insert(
                "reservations", namespace=self._namespace, memory_id=memory.id, agent=agent
            )


def subject_key(subject: str) -> str:
    return " ".join(subject.casefold().replace("_", " ").replace("-", " ").split())


def _changeable(memory: Memory) -> dict[str, object]:
    has_odd_trust = memory.unsupported or memory.fixed_trust is not None
    return {
        "kind": memory.kind,
        "subject": memory.subject,
        "subject_key": memory.subject and subject_key(memory.subject),
        "person": memory.person,
        "reserved": bool(memory.agents),
        "suspect": bool(memory.secrets or memory.injections or has_odd_trust),
        "expires_at": memory.expires_at,
        "verified": memory.verified,
        "unsupported": memory.unsupported,
        "fixed_trust": memory.fixed_trust,
        "reinforcements": memory.reinforcements,
        "secrets": "\n".join(memory.secrets),
        "injections": "\n".join(memory.injections),
        "released": "\n".join(memory.released),
        "citations": [asdict(citation) for citation in memory.citations] or None,
        "worktree": memory.worktree,
    }
