"""Takes imported entries through intake in short transactions, and skips what is known."""

import hashlib
import json
from collections import defaultdict
from collections.abc import Callable
from dataclasses import replace
from datetime import UTC, datetime

from memsieve.capture.formats.columns import Entry
from memsieve.capture.job import Job
from memsieve.capture.tables import ImportedRows
from memsieve.domain.access import Role
from memsieve.domain.memory import Event, Kind, LinkKind, Memory, Origin, Source
from memsieve.firewall.gate import Reading
from memsieve.firewall.intake import Provenance, Writing

# The claims of one batch are judged against each other under the write lock, so they are few.
_BATCH_CLAIMS = 8
_BATCH_ROWS = 256
_BATCH_CHARS = 200_000


class Batches:
    def __init__(self, job: Job, source: str, at: datetime) -> None:
        self._job, self._source, self._at = job, source, at
        self._batch: list[tuple[Memory, list[Event]]] = []
        self._reworded: dict[str, set[tuple[str, str]]] = {}
        self._by_row_id: dict[str, dict[str, list[str]]] = {}

    def add(self, entry: Entry, line: int) -> None:
        job, claim = self._job, entry.claim
        named = job.request.scope or claim.scope or job.scope
        provenance = Provenance(Origin.IMPORT, self._source, entry.updated_at or self._at, line)
        memory = job.intake.screen(
            claim, job.intake.name(job.gate.caller.writing(named)), provenance
        )
        (source,) = memory.sources
        last_at = max(source.first_at, min(entry.updated_at or source.first_at, datetime.now(UTC)))
        # Without the file's name or date, so that a copy or a later export repeats the same row.
        row = [entry.row_id, claim.created_at, entry.updated_at]
        about = [memory.person, memory.agents, memory.subject]
        local_id = short_digest(json.dumps([*row, *about], default=str))
        if entry.row_id:
            local_id += f".{short_digest(entry.row_id)}"
        memory = replace(memory, sources=(replace(source, last_at=last_at, local_id=local_id),))
        evidence = [job.intake.event("evidence", text) for text in claim.evidence or ()]
        self._batch.append((memory, evidence))

    def is_full(self) -> bool:
        claims = sum(memory.kind is not Kind.RECORD for memory, _ in self._batch)
        chars = sum(len(memory.text) for memory, _ in self._batch)
        return len(self._batch) >= _BATCH_ROWS or claims >= _BATCH_CLAIMS or chars >= _BATCH_CHARS

    def commit(self, also: Callable[[Writing], None], *, even_if_empty: bool = False) -> None:
        """`also` runs in the same transaction."""
        job, batch, self._batch = self._job, self._batch, []
        with job.gate.reading() as reading:
            new = [
                (memory, evidence) for memory, evidence in batch if self._is_new(reading, memory)
            ]
        job.tally.skipped += len(batch) - len(new)
        job.intake.rehearse(memory for memory, _ in new)
        if new or even_if_empty:
            with job.intake.writing() as writing:
                for memory, evidence in new:
                    if self._is_new(writing, memory):
                        self._admit(writing, memory, evidence)
                writing.log_changes("import")
                also(writing)
                job.tally.count(writing, len(new))

    def _admit(self, writing: Writing, row: Memory, evidence: list[Event]) -> None:
        (source,), rows = row.sources, writing.table(ImportedRows)
        if row.agents and (same := self._reserve_earlier_versions(writing, row)):
            writing.add_source(same, source)
            return
        is_merged = writing.admit(row, evidence) != row.id
        if is_merged and not rows.has_row(row.scope, source.fingerprint, [source.local_id]):
            self._reworded[row.scope].add((source.fingerprint, source.local_id))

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

    def _is_new(self, reading: Reading, memory: Memory) -> bool:
        rows, scope = reading.table(ImportedRows), memory.scope
        if scope not in self._reworded:
            self._reworded[scope] = rows.reworded_rows(scope)
        local_id = memory.sources[0].local_id
        ids = {local_id, local_id.partition(".")[0]}  # format 1 stored only the first part
        is_known = any((memory.fingerprint, each) in self._reworded[scope] for each in ids)
        is_known = is_known or rows.has_row(scope, memory.fingerprint, ids)
        return not is_known and not reading.forgotten(scope, [memory.fingerprint])


def short_digest(text: str) -> str:
    return hashlib.sha256(text.encode(errors="replace")).hexdigest()[:12]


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
