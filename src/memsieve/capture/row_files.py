"""Imports files of rows (mem0, the MCP memory server, CSV and JSON) in short transactions."""

from collections.abc import Iterable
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
    _Import(job, path, file_format).run()


class _Import:
    def __init__(self, job: Job, path: Path, file_format: Format) -> None:
        self._job, self._path, self._format = job, path, file_format
        self._file = job.storable(identify(path, job.request, job.scope)).revision
        require_plain_names(self._file.name)
        self._batches = Batches(job, self._file.name, self._file.at)
        status = path.stat()
        self._size = status.st_size
        self._state = short_digest(
            f"{self._size} {status.st_mtime_ns} {file_format} {job.request.scope}"
        )
        self._bookmark = f"rows {short_digest(self._file.path)}"

    def run(self) -> None:
        self._job.intake.catch_up()
        done, number = self._rows_done(), 0
        for number, row in enumerate(read_rows(self._path), start=1):
            try:
                for entry in self._entries(row):
                    if number <= done:
                        self._job.tally.skipped += 1
                    else:
                        self._add(entry, row.line)
            except (InvalidInputError, ForbiddenError) as error:
                self._job.tally.report(self._path, row.line, error)
            if self._batches.is_full():
                self._commit(number)
                self._job.progress(self._path, min(row.end, self._size), self._size)
        self._commit(0)
        if not number:
            self._job.tally.warn(self._path, "holds no rows")
        self._job.progress(self._path, self._size, self._size)

    def _rows_done(self) -> int:
        """How far an interrupted import of this very file came. It only saves time."""
        with self._job.gate.reading() as reading:
            mark = reading.table(Bookmarks).get(self._job.scope, self._bookmark) or ""
        state, _, count = mark.partition(" ")
        return int(count) if state == self._state else 0

    def _entries(self, row: Row) -> Iterable[Entry]:
        if row.problem:
            raise InvalidInputError(row.problem)
        if self._format is Format.MEM0:
            return peers.mem0_entries(row.fields)
        if self._format is Format.MCP_MEMORY:
            return peers.graph_entries(row.fields)
        if self._format is Format.MEMORIES:
            return [memory_of(row.fields)]
        return [record_of(row.fields)]

    def _add(self, entry: Entry, line: int) -> None:
        for remark in entry.remarks:
            self._job.tally.warn(self._path, remark)
        self._batches.add(entry, line)

    def _commit(self, rows_done: int) -> None:
        def set_bookmark(writing: Writing) -> None:
            mark = f"{self._state} {rows_done}"
            writing.table(Bookmarks).set(self._job.scope, self._bookmark, mark)

        self._batches.commit(set_bookmark, even_if_empty=not rows_done)
