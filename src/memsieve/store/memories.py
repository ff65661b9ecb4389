"""Memories, with their reservations, evidence and feedback."""

import json
from collections import defaultdict
from collections.abc import Collection
from datetime import datetime
from typing import Any

from memsieve.domain.access import View
from memsieve.domain.catalog import LostColumn
from memsieve.domain.citation import Citation
from memsieve.domain.memory import BASELESS, Check, Context, Feedback, Kind, Memory, Source
from memsieve.store.links import Links
from memsieve.store.shelf import Shelf
from memsieve.store.sources import SOURCE_COLUMNS
from memsieve.store.sql import fields_of, from_micros, to_record
from memsieve.store.table import NO_CURSOR, NO_EXCERPT, Noting, within

UNJUDGED = "memories WHERE namespace = :ns AND judged = 0 ORDER BY arrival"

_PLAIN_FIELDS = (
    *("scope", "kind", "text", "fingerprint", "author", "created_at", "arrival", "subject"),
    *("person", "expires_at", "verified", "unsupported", "fixed_trust", "reinforcements"),
    "worktree",
)
# Most memories have none of these, and asking here saves a round trip for each.
_HOLDERS = " || ".join(
    f"coalesce((SELECT '{table} ' FROM {table}{hint}"
    f" WHERE namespace = m.namespace AND {column} = m.id LIMIT 1), '')"
    for table, hint, column in (
        *(
            (table, "", "memory_id")
            for table in ("reservations", "feedback", "derivations", "evidence", "lost_columns")
        ),
        ("decisions", "", "source"),
        ("decisions", " INDEXED BY decisions_by_target", "target"),
    )
)


class Memories(Noting):
    def add(self, memory: Memory, *, judged: bool) -> None:
        self._changed.add(memory.id)
        self._insert(
            "memories",
            arrival=self._next_arrival("memories"),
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
            self._insert("derivations", memory_id=memory.id, origin_id=origin_id)

    def next_arrival(self) -> datetime:
        return from_micros(self._next_arrival("memories"))

    def update(self, memory: Memory) -> None:
        self._changed.add(memory.id)
        Shelf(self._db, self._namespace).disturb(memory.id)
        self._update("memories", {"id": memory.id}, **_changeable(memory))
        self._delete("reservations", memory_id=memory.id)
        self._reserve(memory)

    def reword(self, memory: Memory) -> None:
        self.update(memory)
        self._update(
            "memories", {"id": memory.id}, text=memory.text, fingerprint=memory.fingerprint
        )
        self._delete("contexts", memory_id=memory.id)
        self._add_context(memory)

    def delete(self, ids: Collection[str]) -> None:
        """Foreign keys take everything that hangs on a memory, except its search entries."""
        self._changed.update(ids)
        self._run("DELETE FROM memories WHERE namespace = :ns AND id IN ?", ids)
        Links(self._db, self._namespace).drop_spent_decisions(ids)

    def load(self, ids: Collection[str]) -> list[Memory]:
        if not ids:
            return []
        rows = self._rows(
            f"SELECT id, {_HOLDERS}, secrets, injections, released, citations, c.length,"
            f" c.negated, c.fingerprint, m.{', m.'.join(_PLAIN_FIELDS)} FROM memories m"
            " LEFT JOIN contexts c ON c.namespace = m.namespace AND c.memory_id = m.id"
            " WHERE m.namespace = :ns AND m.id IN ?",
            ids,
        )
        sources = self._children(
            f"{SOURCE_COLUMNS} FROM sources c",
            ids,
            "c.first_at, c.origin, c.name, c.fingerprint, c.local_id",
        )
        held = defaultdict(list)
        for key, holders, *_ in rows:
            for table in set(holders.split()):
                held[table].append(key)
        agents = self._children("agent FROM reservations c", held["reservations"], "c.agent")
        feedback = self._children(
            "agent, outcome, at, note FROM feedback c", held["feedback"], "c.at, c.agent"
        )
        origins = self._children("origin_id FROM derivations c", held["derivations"], "c.origin_id")
        evidence = self._children(
            "e.event_id, e.kind FROM evidence c"
            " JOIN events e ON e.namespace = c.namespace AND e.key = c.event_key",
            held["evidence"],
            "e.position",
        )
        decisions = defaultdict(list)
        for link in Links(self._db, self._namespace).decisions(held["decisions"]):
            for end in {link.source, link.target}:
                decisions[end].append(link)
        return [
            to_record(
                Memory,
                plain,
                _PLAIN_FIELDS,
                id=key,
                secrets=tuple(secrets.splitlines()),
                injections=tuple(injections.splitlines()),
                released=tuple(map(Check, released.splitlines())),
                citations=tuple(Citation(**c) for c in json.loads(cited)) if cited else (),
                context=Context(size, bool(negated), words) if words else None,
                decisions=tuple(decisions[key]),
                has_lost_columns=key in held["lost_columns"],
                sources=tuple(to_record(Source, row) for row in sources[key]),
                agents=tuple(agent for (agent,) in agents[key]),
                evidence=tuple(event_id for event_id, _ in evidence[key]),
                baseless_evidence=sum(kind == BASELESS for _, kind in evidence[key]),
                derived_from=tuple(origin_id for (origin_id,) in origins[key]),
                feedback=tuple(to_record(Feedback, row) for row in feedback[key]),
            )
            for key, _, secrets, injections, released, cited, size, negated, words, *plain in rows
        ]

    def newest(
        self,
        view: View,
        limit: int,
        before: int | None = None,
        kinds: Collection[Kind] = (),
        subjects: Collection[str] | None = None,
    ) -> list[str]:
        visible, parameters = within(view)
        if kinds:
            visible += " AND m.kind IN ?"
            parameters.append(kinds)
        if subjects is not None:
            visible += " AND m.subject_key IN ?"
            parameters.append([*map(subject_key, subjects)])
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
        wanted = f"m.namespace = :ns AND m.scope = ? AND {was_decided if decided else 'TRUE'}"
        return self._column(
            "SELECT m.id, m.arrival + 0 FROM memories m INDEXED BY memories_by_fingerprint"
            f" WHERE {wanted} AND m.fingerprint IN (?, ?) UNION SELECT m.id, m.arrival + 0"
            " FROM contexts c INDEXED BY contexts_by_fingerprint CROSS JOIN memories m"
            f" WHERE {wanted} AND c.namespace = :ns AND c.fingerprint = ? AND m.id = c.memory_id"
            " ORDER BY 2",
            memory.scope,
            memory.fingerprint,
            memory.identity,
            memory.scope,
            memory.identity,
        )

    def words_kept_from(self, agent: str, scope: str) -> list[str]:
        """The own words of the memories that are reserved for others."""
        return self._column(
            "SELECT DISTINCT substr(m.text, CAST(coalesce(c.length, 0) AS INTEGER) + 1)"
            " FROM reservations r CROSS JOIN memories m LEFT JOIN contexts c"
            " ON c.namespace = m.namespace AND c.memory_id = m.id WHERE r.namespace = :ns"
            " AND m.namespace = r.namespace AND m.id = r.memory_id AND m.scope = ?"
            " AND NOT EXISTS (SELECT 1 FROM reservations o WHERE o.namespace = r.namespace"
            " AND o.memory_id = r.memory_id AND o.agent = ?)",
            scope,
            agent,
        )

    def with_subject(self, scope: str, subject: str, person: str | None, limit: int) -> list[str]:
        """Everyone's if `person` is None, the shared ones if it is empty, and else their own."""
        index, whose = ("person", "person = ?") if person else ("subject", "person IS NULL")
        return self._column(
            f"SELECT id FROM memories INDEXED BY memories_by_{index} WHERE namespace = :ns"
            f" AND {'TRUE' if person is None else whose} AND scope = ? AND subject_key = ?"
            " AND kind <> ? ORDER BY arrival DESC LIMIT ?",
            *filter(None, [person]),
            scope,
            subject_key(subject),
            Kind.RECORD,
            limit,
        )

    def of_person(
        self, person: str, view: View, limit: int = NO_CURSOR, before: int | None = None
    ) -> list[str]:
        """Their own, newest first."""
        visible, parameters = within(view)
        return self._column(
            "SELECT m.id FROM memories m INDEXED BY memories_by_person WHERE m.namespace = :ns"
            f" AND m.person = ? AND {visible} AND m.arrival < ? ORDER BY m.arrival DESC LIMIT ?",
            person,
            *parameters,
            before or NO_CURSOR,
            limit,
        )

    def mentioning(self, word: str | None, kinds: Collection[Kind], view: View) -> list[str]:
        """The ids of the memories that may hold `word`, oldest first. With None, of them all."""
        condition, parameters = within(view)
        pattern = f"%{word.lower()}%" if word and word.isascii() and "\\" not in word else "%"
        holds = "(lower(m.text) LIKE ? OR lower(m.subject) LIKE ?)"
        wanted = f"m.kind IN ? AND {condition} AND {holds} ORDER BY m.arrival"
        return self._ids(wanted, kinds, *parameters, pattern, pattern)

    def stored_words(self, scope: str, fingerprints: list[str]) -> set[str]:
        """Those that are a memory's, with or without its heading."""
        return self._set(
            "SELECT fingerprint FROM memories WHERE namespace = :ns AND scope = ?"
            " AND fingerprint IN ? UNION SELECT fingerprint FROM contexts"
            " WHERE namespace = :ns AND fingerprint IN ?",
            scope,
            fingerprints,
            fingerprints,
        )

    def lost_columns(self, memories: Collection[Memory], by: datetime) -> dict[str, LostColumn]:
        """The first column of the catalog that each of them had lost by then."""
        if not (ids := [memory.id for memory in memories if memory.has_lost_columns]):
            return {}
        rows = self._rows(
            "SELECT memory_id, asset, folded, at FROM lost_columns WHERE namespace = :ns"
            " AND memory_id IN ? AND at <= ? ORDER BY at DESC, asset DESC, folded DESC",
            ids,
            by,
        )
        return {key: LostColumn(asset, name, from_micros(at)) for key, asset, name, at in rows}

    def derived_from(self, ids: Collection[str]) -> list[str]:
        return self._column(
            "SELECT DISTINCT memory_id FROM derivations WHERE namespace = :ns AND origin_id IN ?",
            ids,
        )

    def unjudged(self, limit: int) -> list[str]:
        return self._column(f"SELECT id FROM {UNJUDGED} LIMIT ?", limit)

    def mark_judged(self, memory_id: str) -> None:
        self._run("UPDATE memories SET judged = 1 WHERE namespace = :ns AND id = ?", memory_id)

    def judge_again(self, ids: Collection[str]) -> None:
        update = "UPDATE memories SET judged = 0 WHERE namespace = :ns AND id IN ? AND kind <> ?"
        self._run(update, ids, Kind.RECORD)

    def count(self, view: View) -> tuple[int, int]:
        """How many memories the view covers, without excerpts, and in how many scopes."""
        visible, parameters = within(view)
        ((memories, scopes),) = self._rows(
            f"SELECT count(*), count(DISTINCT scope) FROM memories m"
            f" WHERE namespace = :ns AND {visible} AND {NO_EXCERPT}",
            *parameters,
        )
        return memories, scopes

    def set_feedback(self, memory_id: str, feedback: Feedback) -> None:
        Shelf(self._db, self._namespace).disturb(memory_id)
        self._upsert("feedback", "memory_id, agent", memory_id=memory_id, **fields_of(feedback))

    def _ids(self, condition: str, *parameters: object) -> list[str]:
        return self._column(
            f"SELECT m.id FROM memories m WHERE m.namespace = :ns AND {condition}", *parameters
        )

    def _children(self, select: str, ids: Collection[str], order: str) -> dict[str, list[Any]]:
        children: dict[str, list[Any]] = defaultdict(list)
        if not ids:
            return children
        for memory_id, *row in self._rows(
            f"SELECT c.memory_id, {select} WHERE c.namespace = :ns AND c.memory_id IN ?"
            f" ORDER BY c.memory_id, {order}",
            ids,
        ):
            children[memory_id].append(row)
        return children

    def _add_context(self, memory: Memory) -> None:
        if memory.context:
            self._insert("contexts", memory_id=memory.id, **fields_of(memory.context))

    def _reserve(self, memory: Memory) -> None:
        for agent in memory.agents:
            self._insert("reservations", memory_id=memory.id, agent=agent)


def subject_key(subject: str) -> str:
    return " ".join(subject.casefold().replace("_", " ").replace("-", " ").split())


def _without_defaults(citation: Citation) -> dict[str, object]:
    return {k: v for k, v in vars(citation).items() if v != getattr(Citation, k, ...)}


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
        "citations": [*map(_without_defaults, memory.citations)] or None,
        "worktree": memory.worktree,
    }
