"""The one way in: normalise, redact, screen, embed, judge, and commit in one transaction."""

from collections.abc import Iterable, Sequence
from contextlib import closing
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from functools import cache

from memsieve.domain.access import DEFAULT_NAMESPACE, Role
from memsieve.domain.citation import Citation
from memsieve.domain.erasure import ERASED
from memsieve.domain.errors import InvalidInputError
from memsieve.domain.memory import (
    INSTANT,
    Check,
    Context,
    Event,
    Kind,
    Link,
    LinkKind,
    Memory,
    Origin,
    Source,
    new_id,
)
from memsieve.domain.requests import Claim
from memsieve.firewall.gate import Firewall, Gate
from memsieve.firewall.indexing import Entry, entries_for, index
from memsieve.firewall.merging import find_original, is_same_claim, merge
from memsieve.firewall.neighbours import Comparison, Neighbours
from memsieve.firewall.precedents import (
    copies_of,
    find_precedents,
    inherit,
    is_admins_word,
    restricted,
)
from memsieve.inference.judge.interface import Relation
from memsieve.store.store import Store
from memsieve.text.injection import find_injections
from memsieve.text.invisible import as_seen
from memsieve.text.normalise import normalise, unmarked
from memsieve.text.secrets import Redaction, Redactor, is_known_token

_FEW_CLAIMS = 8
_EMBEDDED_AT_ONCE = 128
_LINK_KINDS = {Relation.CONFLICT: LinkKind.CONFLICT, Relation.DOUBT: LinkKind.DOUBT}


@dataclass(frozen=True, slots=True)
class Provenance:
    origin: Origin
    name: str
    at: datetime | None = None
    """Dates a claim that brings no date of its own."""
    line: int | None = None
    local_id: str = ""
    citations: tuple[Citation, ...] = ()
    worktree: str | None = None
    own_words: str = ""
    """The end of the text, if headings lead it."""
    negated: bool = False


@dataclass(frozen=True, slots=True)
class Admission:
    memory_id: str
    merged: bool


def require_plain_names(*names: str | None) -> None:
    """A name is an identity, so a secret in one is refused: redacting would change it."""
    if any(name and is_known_token(name) for name in names):
        raise InvalidInputError("an id, scope, person or agent name looks like a credential")


class Intake:
    """One write, of one memory or many. `screen` each, `rehearse` all, then `admit` each."""

    def __init__(self, firewall: Firewall) -> None:
        self._firewall = firewall
        self._neighbours = Neighbours(firewall.models)
        self._suppression = firewall.suppression()
        self._entries: dict[str, list[Entry]] = {}
        self._signals_in_name = cache(find_injections)

    def clean(self, text: str) -> str:
        """For text that is stored beside a memory."""
        return self._suppress(self._firewall.redactor.redact(normalise(text)).text)

    def name(self, name: str) -> str:
        """For an id, path or scope: the same one, or a stand-in if it names an erased person."""
        require_plain_names(name)
        return self._suppression.name(name)

    def event(self, kind: str, content: str, event_id: str | None = None) -> Event:
        key, cleaned = new_id("evt"), self.clean(content)
        fingerprint = self._firewall.store.fingerprint(cleaned)
        return Event(
            key, self.name(event_id) if event_id else key, self.name(kind), cleaned, fingerprint
        )

    def screen(self, claim: Claim, scope: str, provenance: Provenance) -> Memory:
        caller, redactor = self._firewall.caller, self._firewall.redactor
        if claim.sets_trust:
            caller.require(Role.ADMIN, "set `verified` or `trust_score`")
        require_plain_names(scope, claim.person, provenance.local_id)
        raw_text, raw_subject = (
            normalise(claim.text),
            " ".join(normalise(claim.subject or "").split()),
        )
        if not raw_text:
            raise InvalidInputError("text: must not be empty")
        subject = redactor.redact(raw_subject)
        text = _redact_under(subject.text, raw_text, redactor)
        is_erased = self._suppression.is_erased(claim.person)
        own_words = provenance.own_words and redactor.redact(normalise(provenance.own_words)).text
        words, own_words = self._suppress_under_heading(text.text, own_words)
        words = self._suppress(words, wholly=True) if is_erased else words
        shown_file = provenance.name if provenance.origin is Origin.FILE else ""
        shown = (f"{raw_subject}: {raw_text}" if raw_subject else "", raw_text)
        signals = [signal for each in shown for signal in find_injections(each)]
        signals += [*self._signals_in_name(scope), *self._signals_in_name(shown_file)]
        citations = tuple(
            citation
            for citation in provenance.citations
            if self._suppression.name(path := f"{provenance.worktree} {citation}") == path
        )
        now = datetime.now(UTC)
        created_at = claim.created_at or provenance.at or now
        # A date in the future would outrank every later correction.
        asserted_at = min(created_at, now)
        person = None if is_erased else claim.person and self.name(claim.person)
        fingerprint = self._fingerprint(words, person, scope)
        context = None
        if own_words and words.endswith(own_words) and words != own_words:
            identity = self._fingerprint(own_words, person, scope)
            context = Context(len(words) - len(own_words), provenance.negated, identity)
        return Memory(
            id=new_id("mem"),
            scope=scope,
            kind=claim.kind,
            text=words,
            fingerprint=fingerprint,
            author=caller.name,
            created_at=created_at,
            sources=(
                Source(
                    provenance.origin,
                    provenance.name,
                    fingerprint,
                    asserted_at,
                    asserted_at,
                    provenance.line,
                    provenance.local_id,
                ),
            ),
            subject=None if is_erased else self._suppress(subject.text) or None,
            person=person,
            agents=tuple(sorted({self.name(agent) for agent in claim.agents or ()})),
            expires_at=claim.expires_at,
            verified=bool(claim.verified),
            fixed_trust=claim.trust_score,
            secrets=tuple(dict.fromkeys(text.kinds + subject.kinds)),
            injections=tuple(dict.fromkeys(signal.kind for signal in signals)),
            citations=citations,
            worktree=provenance.worktree if citations else None,
            context=context,
        )

    def rehearse(self, memories: Iterable[Memory]) -> None:
        """Does the slow work without the write lock. `admit` redoes only what has changed."""
        claims, batch = [], list(memories)
        new = [memory for memory in batch if memory.id not in self._entries]
        for start in range(0, len(new), _EMBEDDED_AT_ONCE):
            self._entries |= entries_for(
                new[start : start + _EMBEDDED_AT_ONCE], self._firewall.models
            )
        for memory in batch:
            entries = self._entries_of(memory)
            if memory.kind is Kind.RECORD:
                continue
            with self._firewall.reading() as gate:
                if find_original(gate, memory, _twins(gate, memory)):
                    continue
                nominees = self._neighbours.nominate(gate.tables, memory, entries, gate.now)
            self._neighbours.compare(memory, entries, nominees, ask_llm=True)
            if memory.sources[0].origin is not Origin.FILE:
                claims.append(memory)
        if len(claims) > _FEW_CLAIMS:
            self._rehearse_together(claims)

    def admit(
        self,
        gate: Gate,
        memory: Memory,
        evidence: Sequence[Event] = (),
        supersedes: Memory | None = None,
    ) -> Admission:
        """`evidence` must be stored already."""
        precedents = find_precedents(gate, memory)
        memory = restricted(memory, precedents)
        memory = replace(memory, evidence=tuple(event.event_id for event in evidence))
        twins = _twins(gate, memory)
        original = find_original(gate, memory, twins, supersedes)
        if original is None:
            comparison = self._compare(gate, memory)
            restated = [m for m, relation in comparison.relations if relation is Relation.SAME]
            is_news = supersedes or any(r is Relation.CONFLICT for _, r in comparison.relations)
            if memory.sources[0].origin is not Origin.FILE and not is_news:
                original = find_original(gate, memory, [m.id for m in restated])
            if original is None:
                self._store(gate, memory, comparison, twins)
                inherit(gate, memory, precedents, self._firewall.store.fingerprint)
                # Withholding a successor would leave neither it nor what it replaces.
                if self._firewall.models.judge.problem and supersedes is None:
                    self._hold_for_judge(gate, memory)
        if original is not None:
            merge(gate, original, memory)
        memory_id = original.id if original else memory.id
        for event in evidence:
            gate.tables.sessions.cite(memory_id, event.key)
        if supersedes is not None and supersedes.id != memory_id:
            at = memory.sources[0].last_at
            if is_admins_word(gate, memory):
                correct(gate, memory_id, supersedes, at)
            else:
                link = Link(memory_id, supersedes.id, LinkKind.SUPERSEDES, at, gate.caller.name)
                gate.tables.links.add(link)
        gate.tables.outbox.note([memory_id])
        self._entries.pop(memory.id, None)
        gate.refresh()
        return Admission(memory_id, merged=original is not None)

    def reword(self, gate: Gate, stored: Memory, line: Memory) -> None:
        """Gives a statement the heading and spelling that its file has now. All else stays."""
        if (line.text, line.subject) == (stored.text, stored.subject):
            gate.tables.memories.reword(replace(stored, context=line.context))
            return
        heading = line.text.removesuffix(line.own_words) + (line.subject or "")
        # A release covers the findings that the admin saw, and no others.
        lapsed = {
            Check.SECRET: not set(line.secrets) <= set(stored.secrets),
            Check.INJECTION: line.injections != stored.injections or find_injections(heading),
        }
        memory = replace(
            stored,
            text=line.text,
            fingerprint=line.fingerprint,
            context=line.context,
            subject=line.subject,
            kind=line.kind,
            secrets=line.secrets,
            injections=line.injections,
            released=tuple(check for check in stored.released if not lapsed.get(check)),
        )
        gate.tables.memories.reword(memory)
        entries = self._entries[memory.id] = self._entries_of(line)
        gate.tables.search.remove([memory.id])
        index(gate.tables, memory, entries, self._firewall.models.embedder.name)
        _link(gate, memory, self._compare(gate, memory))
        gate.tables.outbox.note([memory.id])

    def judge_late(self, memory: Memory) -> bool:
        """For a memory that was stored while a model was missing. False if one still is."""
        entries = self._entries_of(memory)
        with self._firewall.reading() as gate:
            nominees = self._neighbours.nominate(gate.tables, memory, entries, gate.now)
        comparison = self._neighbours.compare(memory, entries, nominees, ask_llm=True)
        if comparison.complete:
            with self._firewall.writing() as gate:
                _link(gate, memory, comparison)
                gate.tables.links.remove_unjudged(memory.id)
                gate.tables.memories.mark_judged(memory.id)
        return comparison.complete

    def _hold_for_judge(self, gate: Gate, memory: Memory) -> None:
        entries = self._entries_of(memory)
        nominees = self._neighbours.nominate(gate.tables, memory, entries, gate.now)
        for other in nominees.current[:_FEW_CLAIMS]:
            link = Link(memory.id, other.id, LinkKind.UNJUDGED, gate.now, memory.author)
            gate.tables.links.add(link)

    def _rehearse_together(self, claims: list[Memory]) -> None:
        """They will be judged against each other too, which a scratch store can foresee."""
        with closing(Store(None)) as scratch, scratch.write(DEFAULT_NAMESPACE) as tables:
            gate = Gate(tables, self._firewall.caller)
            for memory in claims:
                self._store(gate, memory, self._compare(gate, memory, ask_llm=True), [])

    def _fingerprint(self, words: str, person: str | None, scope: str) -> str:
        """That of a forgotten or stored text that differs only by invisible characters.

        A forgotten text is also known with other emphasis.
        """
        fingerprint = self._firewall.store.fingerprint
        own, *looks = (fingerprint(each, person) for each in [words, *as_seen(words)])
        plain = [fingerprint(bare, person)] if (bare := unmarked(words)) != words else []
        if not (looks or plain):
            return own
        with self._firewall.reading() as gate:
            buried = gate.tables.sources.buried(scope, looks + plain)
            stored = gate.tables.browsing.stored_words(scope, [own, *looks])
        return min(buried or ({own} & stored) or stored, default=own)

    def _suppress(self, text: str, *, wholly: bool = False) -> str:
        suppressed = ERASED if wholly else self._suppression.prose(text)
        if suppressed != text and self._firewall.watch is not None:
            self._firewall.watch.redacted += 1
        return suppressed

    def _suppress_under_heading(self, text: str, own_words: str) -> tuple[str, str]:
        """An erasure knows the texts that it changed, and may have met this one led otherwise."""
        words = self._suppress(text)
        if not own_words or not self._suppression:
            return words, own_words
        suppressed = self._suppression.prose(own_words)
        if text.endswith(own_words) and not words.endswith(suppressed):
            words = self._suppression.prose(text.removesuffix(own_words) + suppressed)
        return words, suppressed

    def _entries_of(self, memory: Memory) -> list[Entry]:
        if memory.id not in self._entries:
            self._entries |= entries_for([memory], self._firewall.models)
        return self._entries[memory.id]

    def _compare(self, gate: Gate, memory: Memory, *, ask_llm: bool = False) -> Comparison:
        entries = self._entries_of(memory)
        nominees = self._neighbours.nominate(gate.tables, memory, entries, gate.now)
        return self._neighbours.compare(memory, entries, nominees, ask_llm=ask_llm)

    def _store(self, gate: Gate, memory: Memory, comparison: Comparison, twins: list[str]) -> None:
        tables = gate.tables
        tables.memories.add(memory, judged=comparison.complete or memory.kind is Kind.RECORD)
        tables.sources.put(memory.id, memory.scope, memory.sources[0])
        index(tables, memory, self._entries_of(memory), self._firewall.models.embedder.name)
        _link(gate, memory, comparison)
        # A value that comes back clashes with whatever replaced it, even if no judge can see that.
        for link in tables.links.touching(twins):
            if link.target in twins and link.source not in twins and link.kind.replaces:
                tables.links.add(
                    Link(memory.id, link.source, LinkKind.CONFLICT, gate.now, memory.author)
                )


def correct(gate: Gate, memory_id: str, old: Memory, at: datetime) -> None:
    """Records that an admin replaced `old`, after all that was said of it, or decided."""
    (new,) = gate.tables.memories.load([memory_id])
    for each in [old, *(copy for copy in copies_of(gate, old) if copy.own_words != new.own_words)]:
        earlier = [source.last_at for source in each.sources]
        earlier += [link.at for link in each.decisions if link.other(each.id) == memory_id]
        kind, after = LinkKind.ADMIN_SUPERSEDES, max(at, max(earlier) + INSTANT)
        gate.tables.links.add(Link(memory_id, each.id, kind, after, gate.caller.name))


def _redact_under(subject: str, text: str, redactor: Redactor) -> Redaction:
    """A bare value is a secret only in the light of its subject, such as "DB password"."""
    alone, label = redactor.redact(text), f"{subject}: "
    if not subject or subject in text:
        return alone
    labelled = redactor.redact(label + alone.text)
    if labelled.kinds and labelled.text.startswith(label):
        return Redaction(labelled.text.removeprefix(label), alone.kinds + labelled.kinds)
    return alone


def _twins(gate: Gate, memory: Memory) -> list[str]:
    """The stored claims that say the same of the same thing, to the same agents."""
    if memory.kind is Kind.RECORD or memory.derived_from:
        return []
    same_words = gate.visible(gate.tables.memories.with_words(memory))
    return [twin.id for twin in same_words if is_same_claim(twin, memory)]


def _link(gate: Gate, memory: Memory, comparison: Comparison) -> None:
    for other, relation in comparison.relations:
        if kind := _LINK_KINDS.get(relation):
            gate.tables.links.add(Link(memory.id, other.id, kind, gate.now, memory.author))
