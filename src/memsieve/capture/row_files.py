"""Imports files of rows (mem0, the MCP memory server, CSV and JSON) in short transactions."""

from collections.abc import Iterable
from functools import partial
from pathlib import Path

from memsieve.capture.batches import Batches, short_digest
from memsieve.capture.files import identify
from memsieve.capture.formats import peers
from memsieve.capture.formats.columns import Entry, memory_of, record_of
from memsieve.capture.formats.recognition import Format, read_rows
from memsieve.capture.formats.rows import Row
from memsieve.capture.job import Job
from memsieve.capture.tables import Bookmarks
from memsieve.domain.errors import ForbiddenError, InvalidInputError
from memsieve.firewall.intake import Writing
from memsieve.text.secrets import require_plain_names


def import_rows(job: Job, path: Path, file_format: Format) -> None:
    file = job.storable(identify(path, job.request, job.scope)).revision
    require_plain_names(file.name)
    batches, status = Batches(job, file.name, file.at), path.stat()
    size, bookmark = status.st_size, f"rows {short_digest(file.path)}"
    state = short_digest(f"{size} {status.st_mtime_ns} {file_format} {job.request.scope}")

    def mark(rows_done: int, writing: Writing) -> None:
        writing.table(Bookmarks).set(job.scope, bookmark, f"{state} {rows_done}")

    job.intake.catch_up()
    done, number = _rows_done(job, bookmark, state), 0
    for number, row in enumerate(read_rows(path), start=1):
        try:
            for entry in _entries(row, file_format):
                if number <= done:
                    job.tally.skipped += 1
                    continue
                for remark in entry.remarks:
                    job.tally.warn(path, remark)
                batches.add(entry, row.line)
        except (InvalidInputError, ForbiddenError) as error:
            job.tally.report(path, row.line, error)
        if batches.is_full():
            batches.commit(partial(mark, number))
            job.progress(path, min(row.end, size), size)
    batches.commit(partial(mark, 0), even_if_empty=True)
    if not number:
        job.tally.warn(path, "holds no rows")
    job.progress(path, size, size)


def _rows_done(job: Job, bookmark: str, state: str) -> int:
    """How far an interrupted import of this very file came. It only saves time."""
    with job.gate.reading() as reading:
        mark = reading.table(Bookmarks).get(job.scope, bookmark) or ""
    marked_state, _, count = mark.partition(" ")
    return int(count) if marked_state == state else 0


def _entries(row: Row, file_format: Format) -> Iterable[Entry]:
    if row.problem:
        raise InvalidInputError(row.problem)
    if file_format is Format.MEM0:
        return peers.mem0_entries(row.fields)
    if file_format is Format.MCP_MEMORY:
        return peers.graph_entries(row.fields)
    return [memory_of(row.fields) if file_format is Format.MEMORIES else record_of(row.fields)]
