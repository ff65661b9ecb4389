"""Takes imported entries through intake in short transactions, and skips what is known."""

import hashlib
import json
from collections import defaultdict
from collections.abc import Callable, Collection, Iterator
from dataclasses import replace
from datetime import UTC, datetime

from memsieve.capture.formats.columns import Entry
from memsieve.capture.job import Job
from memsieve.capture.tables import ImportedRows
from memsieve.domain.access import Role
from memsieve.domain.days import utc_offset
from memsieve.domain.memory import Event, Kind, LinkKind, Memory, Origin, Source
from memsieve.firewall.gate import Reading
from memsieve.firewall.intake import Provenance, Writing

# The claims of one batch are judged against each other under the write lock, so they are few.
_BATCH_CLAIMS = 8
_BATCH_ROWS = 256
_BATCH_CHARS = 200_000


class Batches:
    def __init__(self, job: Job, source: str, at: datetime, *, is_revision: bool = False) -> None:
        """A revision is all that a peer holds now, so what it lacks can be retired."""
        self._job, self._source, self._at = job, source, at
        self._held = job.held.setdefault(source, {job.scope: set()}) if is_revision else None
        # Under its own path, a file as it is now is its latest revision, whatever its date.
        self._may_be_old = bool(job.request.at or job.request.source)
        self._batch: list[tuple[Memory, list[Event]]] = []
        self._reworded: dict[str, dict[str, set[str]]] = {}
        self._by_row_id: dict[str, dict[str, list[str]]] = {}

    def add(self, entry: Entry, line: int) -> None:
        memory = self._screen(entry, line)
        if entry.was_shared:
            claim, redacted = (
                entry.claim.model_copy(update={"person": None}),
                self._job.intake.redacted,
            )
            shared = self._screen(replace(entry, claim=claim), line)
            self._job.intake.redacted = redacted
            with self._job.gate.reading() as reading:
                if self._sources(reading, shared) or _is_buried(reading, shared):
                    entry, memory = replace(entry, claim=claim), shared
        if self._job.intake.is_erased(entry.claim.person):
            self._job.tally.skipped += 1
            return
        if self._held is not None:
            held = self._held.setdefault(memory.scope, set())
            held.update((memory.fingerprint, each) for each in _local_ids(memory))
        evidence = [self._job.intake.event("evidence", text) for text in entry.claim.evidence or ()]
        self._batch.append((memory, evidence))

    def _screen(self, entry: Entry, line: int) -> Memory:
        job, claim = self._job, entry.claim
        named = job.request.scope or claim.scope or job.scope
        provenance = Provenance(Origin.IMPORT, self._source, entry.updated_at or self._at, line)
        memory = job.intake.screen(
            claim, job.intake.name(job.gate.caller.writing(named)), provenance
        )
        (source,) = memory.sources
        if entry.updated_at and entry.updated_at > source.last_at:
            last_at = min(entry.updated_at, datetime.now(UTC))
            source = replace(source, last_at=last_at, utc_offset=utc_offset(entry.updated_at))
        # Without the file's name or date, so that a copy or a later export repeats the same row.
        dates = (at and at.astimezone(UTC) for at in (claim.created_at, entry.updated_at))
        row = [entry.row_id, *dates]
        about = [memory.person, memory.agents, memory.subject]
        local_id = short_digest(json.dumps([*row, *about], default=str))
        if entry.row_id:
            local_id += f".{short_digest(entry.row_id)}"
        return replace(memory, sources=(replace(source, local_id=local_id),))

    def is_full(self) -> bool:
        claims = sum(memory.kind is not Kind.RECORD for memory, _ in self._batch)
        chars = sum(len(memory.text) for memory, _ in self._batch)
        return len(self._batch) >= _BATCH_ROWS or claims >= _BATCH_CLAIMS or chars >= _BATCH_CHARS

    def commit(self, also: Callable[[Writing], None], *, even_if_empty: bool = False) -> None:
        """`also` runs in the same transaction."""
        job, batch, self._batch = self._job, self._batch, []
        with job.gate.reading() as reading:
            known = [(row, cited, self._sources(reading, row)) for row, cited in batch]
            new = [(m, cited) for m, cited, found in known if not (found or _is_buried(reading, m))]
            unlisted = [row for row, _, found in known if self._listing(row, found)]
        job.tally.skipped += len(batch) - len(new) - len(unlisted)
        job.intake.rehearse(memory for memory, _ in new)
        if new or unlisted or even_if_empty:
            with job.intake.writing() as writing:
                for row in unlisted:
                    writing.revise_rows(row.scope, self._listing(row, self._sources(writing, row)))
                for memory, evidence in new:
                    if not (self._sources(writing, memory) or _is_buried(writing, memory)):
                        self._admit(writing, memory, evidence)
                writing.log_changes("import")
                also(writing)
                job.tally.count(writing, len(new) + len(unlisted))

    def retire_the_rest(self, one_person: Collection[str] | None = None) -> bool:
        """Retires the rows that this revision lacks. False if it spared other people's.

        `one_person` has the person, if any, of a file that may be only one user's export.
        """
        is_all = True
        with self._job.intake.writing() as writing:
            for scope, held in (self._held or {}).items():
                gone = list(self._gone(writing, scope, held))
                if one_person is not None:
                    whose = {m.id: m.person for m in writing.memories({each for each, _ in gone})}
                    others = {*whose.values()} - {None, *one_person}
                    if len(others) > (0 if one_person else 1):
                        is_all = False
                        gone = [(each, s) for each, s in gone if whose.get(each) in one_person]
                writing.revise_rows(scope, gone)
            writing.log_changes("import")
            self._job.tally.count(writing, 0)
        return is_all

    def _gone(
        self, reading: Reading, scope: str, held: set[tuple[str, str]]
    ) -> Iterator[tuple[str, Source]]:
        for memory_id, source in reading.sources(scope, Origin.IMPORT, self._source):
            is_newer = self._may_be_old and source.last_at > self._at
            if not (source.retired_at or is_newer or (source.fingerprint, source.local_id) in held):
                yield memory_id, replace(source, retired_at=max(self._at, source.last_at))

    def _listing(self, row: Memory, found: list[tuple[str, Source]]) -> list[tuple[str, Source]]:
        """This file as a source of a known row, unless it is one. The row keeps its dates."""
        own = [(memory_id, source) for memory_id, source in found if source.name == self._source]
        if any(not s.retired_at or (self._may_be_old and s.retired_at > self._at) for _, s in own):
            return []
        return [
            (memory_id, replace(s, name=self._source, line=row.sources[0].line, retired_at=None))
            for memory_id, s in (own or found)[:1]
        ]

    def _admit(self, writing: Writing, row: Memory, evidence: list[Event]) -> None:
        (source,) = row.sources
        if row.agents and (same := self._reserve_earlier_versions(writing, row)):
            writing.add_source(same, source)
            return
        if (memory_id := writing.admit(row, evidence)) != row.id:
            self._reworded[row.scope][source.fingerprint].add(memory_id)

    def _reserve_earlier_versions(self, writing: Writing, row: Memory) -> Memory | None:
        """Gives them the row's agents. Returns the one that is this very record, if any."""
        row_id = _row_id(row.sources[0])
        reworded = self._of_file(writing, row.scope).get(row_id, []) if row_id else []
        same_words = writing.memories(writing.with_words_of(row))
        earlier = {m.id: m for m in same_words if _is_same_row(m, row)}
        earlier |= {m.id: m for m in writing.memories(reworded)}
        changed = [memory for memory in earlier.values() if _follows(memory, row)]
        for each in changed:
            if each.is_protected:
                writing.caller.require(Role.ADMIN, f"reserve {each.id}, which a person decided on")
            writing.reserve(each.id, row.agents)
        records = (m for m in changed if m.kind is row.kind is Kind.RECORD and m.text == row.text)
        return next(records, None)

    def _of_file(self, reading: Reading, scope: str) -> dict[str, list[str]]:
        """As it was before this import stored a reserved row, since ids may repeat in a file."""
        if scope not in self._by_row_id:
            self._by_row_id[scope] = defaultdict(list)
            for memory_id, source in reading.sources(scope, Origin.IMPORT, self._source):
                self._by_row_id[scope][_row_id(source)].append(memory_id)
        return self._by_row_id[scope]

    def _sources(self, reading: Reading, row: Memory) -> list[tuple[str, Source]]:
        """Of this very row, in whichever files it has come."""
        rows, scope = reading.table(ImportedRows), row.scope
        if scope not in self._reworded:
            self._reworded[scope] = defaultdict(set)
            for fingerprint, memory_id in rows.reworded_rows(scope):
                self._reworded[scope][fingerprint].add(memory_id)
        joined = self._reworded[scope].get(row.fingerprint, ())
        return rows.sources(scope, row.fingerprint, _local_ids(row), joined)


def short_digest(text: str) -> str:
    return hashlib.sha256(text.encode(errors="replace")).hexdigest()[:12]


def _is_buried(reading: Reading, row: Memory) -> bool:
    return bool(reading.forgotten(row.scope, [row.fingerprint]))


def _local_ids(row: Memory) -> set[str]:
    """Format 1 stored only the first part."""
    return {row.sources[0].local_id, row.sources[0].local_id.partition(".")[0]}


def _row_id(source: Source) -> str:
    return source.local_id.partition(".")[2]


def _follows(stored: Memory, row: Memory) -> bool:
    """A file may narrow the audience that an admin set, but not widen it."""
    if stored.has_decision(LinkKind.AMENDED) and stored.agents:
        return set(row.agents) < set(stored.agents)
    return stored.agents != row.agents


def _is_same_row(stored: Memory, row: Memory) -> bool:
    """Given the same words. Without ids to go by, only a narrower audience tells."""
    ids = {_row_id(source) for source in stored.sources if source.origin is Origin.IMPORT}
    row_id = _row_id(row.sources[0])
    if row_id and "" not in ids:
        return row_id in ids
    return bool(ids) and (not stored.agents or set(row.agents) < set(stored.agents))
