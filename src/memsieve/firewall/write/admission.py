"""The second half of a write: embed, judge against the neighbours, and merge or store."""

from collections.abc import Collection, Iterable, Sequence
from contextlib import closing
from dataclasses import dataclass, field, replace
from datetime import datetime

from memsieve.domain.access import DEFAULT_NAMESPACE
from memsieve.domain.memory import INSTANT, Check, Event, Kind, LinkKind, Memory, Origin
from memsieve.firewall.core import Firewall
from memsieve.firewall.transaction import Transaction
from memsieve.firewall.write.anchoring import Anchoring, is_named, with_citations
from memsieve.firewall.write.comparing import Comparer, Comparison
from memsieve.firewall.write.indexing import Entry, entries_for, index
from memsieve.firewall.write.merging import find_original, is_same_claim, merge
from memsieve.firewall.write.neighbours import Nominees, nominate
from memsieve.firewall.write.precedents import (
    copies_of,
    find_precedents,
    inherit,
    is_admins_word,
    restricted,
)
from memsieve.firewall.write.screening import Screened
from memsieve.inference.judge.interface import Relation
from memsieve.store.store import Store
from memsieve.text.injection import find_injections

_FEW_CLAIMS = 8
_EMBEDDED_AT_ONCE = 128


@dataclass(frozen=True, slots=True)
class Changes:
    """The ids of the memories that one write has touched."""

    stored: list[str] = field(default_factory=list)
    merged: list[str] = field(default_factory=list)
    retired: list[str] = field(default_factory=list)

    @property
    def ids(self) -> list[str]:
        return self.stored + self.merged + self.retired


class Admitter:
    """For one write, of one memory or many: `rehearse` all, then `admit` each."""

    def __init__(self, firewall: Firewall) -> None:
        self._firewall = firewall
        self._comparer = Comparer(firewall.models)
        self._rehearsed: tuple[str, int, Nominees] | None = None
        """A lone memory's id, the count of writes that it would make, and its nominees."""
        self._entries: dict[str, list[Entry]] = {}
        self.anchoring = Anchoring(firewall)
        self.changes = Changes()

    def rehearse(self, memories: Iterable[Memory]) -> None:
        """Does the slow work without the write lock. `admit` redoes only what has changed."""
        claims, batch = [], list(memories)
        self.anchoring.prepare(batch)
        self.embed(batch)
        for memory in batch:
            if memory.kind is Kind.RECORD:
                continue
            with self._firewall.reading() as txn:
                if find_original(txn, memory, _twins(txn, memory)):
                    continue
                writes, nominees = txn.tables.writes(), self._nominees(txn, memory)
            self._rehearsed = (memory.id, writes + 1, nominees) if len(batch) == 1 else None
            self._comparer.compare(memory, nominees, ask_llm=True)
            if memory.sources[0].origin is not Origin.FILE:
                claims.append(memory)
        if len(claims) > _FEW_CLAIMS:
            self._rehearse_together(claims)

    def admit(
        self,
        txn: Transaction,
        memory: Memory,
        evidence: Sequence[Event] = (),
        supersedes: Memory | None = None,
    ) -> str:
        """Returns its id, or that of the memory that it joined.

        Of `evidence`, a session's events must be stored already.
        """
        precedents = find_precedents(txn, _screened(memory))
        memory = restricted(self.anchoring.tied(memory), precedents)
        evidence = [self.anchoring.weighed(memory, event) for event in evidence]
        memory = replace(memory, evidence=tuple(event.event_id for event in evidence))
        included = _stood_in_for(txn, supersedes) if supersedes else set()
        memory_id = self._merge_or_store(txn, memory, precedents, supersedes)
        (self.changes.stored if memory_id == memory.id else self.changes.merged).append(memory_id)
        for event in evidence:
            if event.session_key is None:
                txn.tables.sessions.add_event(event)
            txn.tables.sessions.cite(memory_id, event.key)
        if supersedes is not None and supersedes.id != memory_id:
            at = memory.sources[0].last_at
            for each in included - {memory_id}:
                txn.link(memory_id, each, LinkKind.SUPERSEDES, at)
            # An admin's correction holds for everyone, which a person's own memory must not.
            if is_admins_word(txn, memory) and memory.person in (None, supersedes.person):
                correct(txn, memory_id, supersedes, at)
            else:
                txn.link(memory_id, supersedes.id, LinkKind.SUPERSEDES, at)
        self._entries.pop(memory.id, None)
        txn.refresh()
        return memory_id

    def reinstate(
        self, txn: Transaction, memory: Memory, *, is_judged: bool, fellows: Collection[str] | None
    ) -> None:
        """Stores a memory of an export under its own id, and leaves any judging to the backlog.

        What was decided here about the same words binds it, except in its export's `fellows`.
        They are None if the scope holds nothing else.
        """
        imported = replace(memory, sources=(replace(memory.sources[0], origin=Origin.IMPORT),))
        found = [] if fellows is None else find_precedents(txn, imported)
        precedents = [each for each in found if each.id not in (fellows or ())]
        memory = restricted(_screened(memory), precedents)
        self._insert(txn, memory, is_judged=is_judged)
        inherit(txn, memory, precedents)
        for feedback in memory.feedback:
            txn.tables.memories.set_feedback(memory.id, feedback)

    def retie(self, txn: Transaction, memory_id: str, line: Memory) -> None:
        """A line that was imported before may name what has come to exist since."""
        line = self.anchoring.tied(line)
        (stored,) = txn.tables.memories.load([memory_id])
        # An old heading's names go with it.
        kept = [c for c in stored.citations if is_named(c, stored)]
        tied = with_citations(stored, [*kept, *line.citations], line.worktree)
        if line.citations and tied != stored:
            txn.tables.memories.update(tied)

    def embed(self, memories: Iterable[Memory]) -> None:
        new = [memory for memory in memories if memory.id not in self._entries]
        for start in range(0, len(new), _EMBEDDED_AT_ONCE):
            batch = new[start : start + _EMBEDDED_AT_ONCE]
            self._entries |= entries_for(batch, self._firewall.models)

    def reword(self, txn: Transaction, stored: Memory, line: Memory) -> None:
        """Gives a statement the heading and spelling that its file has now. All else stays."""
        if (_screened(line).text, line.subject) == (stored.text, stored.subject):
            txn.tables.memories.reword(replace(stored, context=line.context))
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
        txn.tables.memories.reword(memory)
        entries = self._entries[memory.id] = self._entries_of(line)
        txn.tables.search.remove([memory.id])
        index(txn.tables, memory, entries, self._firewall.models.embedder.name)
        nominees = self._nominees(txn, memory)
        self._link(txn, memory, self._comparer.compare(memory, nominees, ask_llm=False))

    def judge_late(self, memory: Memory) -> bool:
        """For a memory that was stored while a model was missing. False if one still is."""
        self.embed([memory])
        with self._firewall.reading() as txn:
            nominees = self._nominees(txn, memory)
        comparison = self._comparer.compare(memory, nominees, ask_llm=True)
        if comparison.complete:
            with self._firewall.writing() as txn:
                self._link(txn, memory, comparison)
                _shelve(txn, self._nominees(txn, memory))
                txn.tables.links.remove_unjudged(memory.id)
                txn.tables.memories.mark_judged(memory.id)
        return comparison.complete

    def _merge_or_store(
        self, txn: Transaction, memory: Memory, precedents: list[Memory], supersedes: Memory | None
    ) -> str:
        twins = _twins(txn, memory)
        if original := find_original(txn, memory, twins, supersedes):
            return merge(txn, original, memory)
        nominees = self._still_nominated(txn, memory) or self._nominees(txn, memory)
        comparison = self._comparer.compare(memory, nominees, ask_llm=False)
        restated = comparison.having(Relation.SAME)
        rivals = (comparison.findings[each] for each in comparison.having(Relation.CONFLICT))
        is_news = supersedes or any(each.older.person == each.newer.person for each in rivals)
        may_join = memory.sources[0].origin is not Origin.FILE and not is_news
        if may_join and (original := find_original(txn, memory, restated)):
            return merge(txn, original, memory)
        _shelve(txn, nominees)
        self._store(txn, memory, comparison, twins)
        inherit(txn, memory, precedents)
        # Withholding a successor would leave neither it nor what it replaces.
        if self._firewall.models.judge.problem and supersedes is None:
            for other in nominees.current[:_FEW_CLAIMS]:
                txn.link(memory.id, other.id, LinkKind.UNJUDGED)
        return memory.id

    def _rehearse_together(self, claims: list[Memory]) -> None:
        """They will be judged against each other too, which a scratch store can foresee."""
        with closing(Store(None)) as scratch, scratch.write(DEFAULT_NAMESPACE) as tables:
            txn = Transaction(tables, self._firewall.caller)
            for memory in claims:
                _shelve(txn, nominees := self._nominees(txn, memory))
                self._store(txn, memory, self._comparer.compare(memory, nominees, ask_llm=True), [])

    def _entries_of(self, memory: Memory) -> list[Entry]:
        self.embed([memory])
        return self._entries[memory.id]

    def _nominees(self, txn: Transaction, memory: Memory) -> Nominees:
        return nominate(txn, memory, self._entries_of(memory), self._firewall.models.embedder.name)

    def _still_nominated(self, txn: Transaction, memory: Memory) -> Nominees | None:
        """Those of the rehearsal, if nothing has been written since."""
        if self._rehearsed is None or self.changes.ids or txn.tables.changed:
            return None
        memory_id, writes, nominees = self._rehearsed
        return nominees if (memory_id, writes) == (memory.id, txn.tables.writes()) else None

    def _link(self, txn: Transaction, memory: Memory, comparison: Comparison) -> None:
        for finding in comparison.findings.values():
            self._comparer.record(txn.tables, finding, txn.now, memory.author)

    def _insert(self, txn: Transaction, memory: Memory, *, is_judged: bool) -> None:
        txn.tables.memories.add(memory, judged=is_judged or memory.kind is Kind.RECORD)
        for source in memory.sources:
            txn.tables.sources.put(memory.id, memory.scope, source)
        index(txn.tables, memory, self._entries_of(memory), self._firewall.models.embedder.name)

    def _store(
        self, txn: Transaction, memory: Memory, comparison: Comparison, twins: list[str]
    ) -> None:
        self._insert(txn, memory, is_judged=comparison.complete)
        # A value that comes back clashes with whatever replaced it, even if no judge can see that.
        for link in txn.tables.links.touching(twins):
            if link.target in twins and link.source not in twins and link.kind.replaces:
                txn.link(memory.id, link.source, LinkKind.CONFLICT)
        self._link(txn, memory, comparison)


def correct(txn: Transaction, memory_id: str, old: Memory, at: datetime, part: str = "") -> None:
    """Records that an admin replaced `old`, after all that was said of it, or decided."""
    (new,) = txn.tables.memories.load([memory_id])
    for each in [old, *(copy for copy in copies_of(txn, old) if copy.own_words != new.own_words)]:
        earlier = [source.last_at for source in each.sources]
        earlier += [link.at for link in each.decisions if link.other(each.id) == memory_id]
        after = max(at, max(earlier) + INSTANT)
        txn.link(memory_id, each.id, LinkKind.ADMIN_SUPERSEDES, after, part)


def _stood_in_for(txn: Transaction, memory: Memory) -> set[str]:
    """Whoever supersedes it was shown it in their place, and means them too."""
    found, ring = set[str](), {memory.id}
    while ring:
        links = (k for k in txn.tables.links.clashes(ring) if k.kind is LinkKind.INCLUDES)
        targets = txn.visible({link.target for link in links if link.source in ring} - found)
        ring = {each.memory_id for each in txn.verdicts(targets) if each.included_in}
        found |= ring
    return found - {memory.id}


def _screened(memory: Memory) -> Memory:
    if not isinstance(memory.text, Screened):
        raise TypeError("a memory is stored only with the text that `Intake.screen` gave it")
    return memory


def _twins(txn: Transaction, memory: Memory) -> list[str]:
    """The stored claims that say the same of the same thing, to the same agents."""
    if memory.kind is Kind.RECORD or memory.derived_from:
        return []
    ids = txn.tables.memories.with_words(memory)
    if shelved := txn.tables.shelf.among(ids):
        shelved.difference_update(txn.tables.memories.with_words(memory, decided=True))
    same_words = txn.visible([each for each in ids if each not in shelved])
    return [twin.id for twin in same_words if is_same_claim(twin, memory)]


def _shelve(txn: Transaction, nominees: Nominees) -> None:
    for win in nominees.long_replaced():
        txn.tables.shelf.put(win.loser.id, win.winner.id)
