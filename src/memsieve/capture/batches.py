"""Takes imported entries through intake in short transactions, and skips what is known."""

import hashlib
import json
from collections.abc import Callable
from dataclasses import dataclass, replace
from datetime import UTC, datetime

from memsieve.capture.earlier_rows import EarlierRows
from memsieve.capture.formats.columns import Entry
from memsieve.capture.job import Job
from memsieve.capture.tables import ImportedRows
from memsieve.domain.memory import Event, Kind, Memory, Origin
from memsieve.firewall.gate import Reading
from memsieve.firewall.intake import Provenance, Writing

# The claims of one batch are judged against each other under the write lock, so they are few.
_BATCH_CLAIMS = 8
_BATCH_ROWS = 256
_BATCH_CHARS = 200_000


@dataclass(frozen=True, slots=True)
class _Item:
    memory: Memory
    evidence: list[Event]


class Batches:
    def __init__(self, job: Job, source: str, at: datetime) -> None:
        self._job, self._source, self._at = job, source, at
        self._intake = job.intake
        self._batch: list[_Item] = []
        self._claims = self._chars = 0
        self._reworded: dict[str, set[tuple[str, str]]] = {}
        self._earlier = EarlierRows(source)

    def add(self, entry: Entry, line: int) -> None:
        job, claim = self._job, entry.claim
        scope = self._intake.name(
            job.gate.caller.writing(job.request.scope or claim.scope or job.scope)
        )
        at = entry.updated_at or self._at
        memory = self._intake.screen(
            claim, scope, Provenance(Origin.IMPORT, self._source, at, line)
        )
        (source,) = memory.sources
        last_at = max(source.first_at, min(entry.updated_at or source.first_at, datetime.now(UTC)))
        # Without the file's name or date, so that a copy or a later export repeats the same row.
        row = [entry.row_id, claim.created_at, entry.updated_at]
        local_id = short_digest(
            json.dumps([*row, memory.person, memory.agents, memory.subject], default=str)
        )
        if entry.row_id:
            local_id += f".{short_digest(entry.row_id)}"
        memory = replace(memory, sources=(replace(source, last_at=last_at, local_id=local_id),))
        evidence = [self._intake.event("evidence", text) for text in claim.evidence or ()]
        self._batch.append(_Item(memory, evidence))
        self._claims += memory.kind is not Kind.RECORD
        self._chars += len(memory.text)

    def is_full(self) -> bool:
        return (
            len(self._batch) >= _BATCH_ROWS
            or self._claims >= _BATCH_CLAIMS
            or self._chars >= _BATCH_CHARS
        )

    def commit(self, also: Callable[[Writing], None], *, even_if_empty: bool = False) -> None:
        """`also` runs in the same transaction."""
        tally = self._job.tally
        with self._job.gate.reading() as reading:
            new = [item for item in self._batch if self._is_new(reading, item.memory)]
        stored: list[str] = []
        merged: list[str] = []
        self._intake.rehearse(item.memory for item in new)
        if new or even_if_empty:
            with self._intake.writing() as writing:
                for item in new:
                    if self._is_new(writing, item.memory):
                        memory_id = self._admit(writing, item)
                        (stored if memory_id == item.memory.id else merged).append(memory_id)
                if stored or merged:
                    writing.log("import", stored + merged)
                also(writing)
                tally.count_stored(writing.verdicts(stored))
        tally.merged += len(merged)
        tally.skipped += len(self._batch) - len(stored) - len(merged)
        self._batch = []
        self._claims = self._chars = 0

    def _admit(self, writing: Writing, item: _Item) -> str:
        if item.memory.agents and (same := self._earlier.reserve(writing, item.memory)):
            writing.add_source(same, item.memory.sources[0])
            return same.id
        admission = writing.admit(item.memory, item.evidence)
        scope, source = item.memory.scope, item.memory.sources[0]
        has_row = writing.table(ImportedRows).has_row
        if admission.merged and not has_row(scope, source.fingerprint, [source.local_id]):
            self._reworded[scope].add((source.fingerprint, source.local_id))
        return admission.memory_id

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
