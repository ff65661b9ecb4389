"""Imports files of rows in short transactions. A copy of a file adds only the rows that are new.

Importing a `mem0` or `mcp-memory` file again retires the rows that it has lost, unless it has a bad
line or is one page of a list. A file is known by its path, or by `--source`. An export that mem0
cut at its `limit` looks whole, so count with `--dry-run` first. Other rows are never retired.
"""

from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path

from memsieve.capture.batches import Batches, short_digest
from memsieve.capture.files import identify, identify_anywhere
from memsieve.capture.formats import peers
from memsieve.capture.formats.columns import Entry, memory_of, record_of
from memsieve.capture.formats.recognition import Format, is_empty_list, read_rows
from memsieve.capture.formats.rows import Row
from memsieve.capture.job import Job
from memsieve.capture.tables import Bookmarks
from memsieve.domain.errors import ForbiddenError, InvalidInputError
from memsieve.firewall.intake import Writing
from memsieve.text.secrets import require_plain_names

_PEERS = (Format.MEM0, Format.MCP_MEMORY)
_OF_MANY, _OF_ONE = "many", "one"


@dataclass(slots=True)
class _Read:
    rows: int = 0
    people: set[str] = field(default_factory=set)
    is_a_page: bool = False


def import_rows(job: Job, path: Path, file_format: Format) -> None:
    """A peer's file is all that the peer holds, so it is a revision. Other files only add."""
    is_revision = file_format in _PEERS or is_empty_list(path)
    name_it = partial(identify_anywhere, scope_of=job.gate.scope_of) if is_revision else identify
    file = job.storable(name_it(path, job.request, job.scope)).revision
    require_plain_names(file.name)
    batches, status = Batches(job, file.name, file.at, is_revision=is_revision), _status(path)
    read = _add_rows(job, batches, path, file_format, f"rows {short_digest(file.path)}")
    if not read.rows:
        job.tally.warn(path, "holds no rows")
    if is_revision:
        is_sound = not job.tally.bad_lines[path] and _status(path) == status
        is_whole = is_sound and not read.is_a_page and (read.rows > 0 or is_empty_list(path))
        if remark := _retire(job, batches, file.name, file_format, read, is_whole=is_whole):
            job.tally.warn(path, remark)
    job.progress(path, status[0], status[0])


def _add_rows(job: Job, batches: Batches, path: Path, file_format: Format, bookmark: str) -> _Read:
    size, changed_at = _status(path)
    state = short_digest(f"{size} {changed_at} {file_format} {job.request.scope}")

    def mark(rows_done: int, writing: Writing) -> None:
        writing.table(Bookmarks).set(job.scope, bookmark, f"{state} {rows_done}")

    job.intake.catch_up()
    # A revision has to see every row, to know which are gone.
    done, read = 0 if file_format in _PEERS else _rows_done(job, bookmark, state), _Read()
    for row in read_rows(path):
        read.rows += 1
        read.is_a_page |= row.is_of_a_page
        try:
            for entry in _entries(row, file_format, read.people):
                if read.rows <= done:
                    job.tally.skipped += 1
                    continue
                for remark in entry.remarks:
                    job.tally.warn(path, remark)
                batches.add(entry, row.line)
                if file_format in _PEERS and entry.claim.person:
                    read.people.add(entry.claim.person)
        except (InvalidInputError, ForbiddenError) as error:
            job.tally.report(path, row.line, error)
        if batches.is_full():
            batches.commit(partial(mark, read.rows))
            job.progress(path, min(row.end, size), size)
    batches.commit(partial(mark, 0), even_if_empty=True)
    return read


def _retire(
    job: Job, batches: Batches, name: str, file_format: Format, read: _Read, *, is_whole: bool
) -> str | None:
    """Returns why rows that the file lacks may have been spared."""
    bookmark = f"peer {short_digest(name)}"
    with job.gate.reading() as reading:
        before = reading.table(Bookmarks).get(job.scope, bookmark)
    if before is None and file_format not in _PEERS:
        return None
    # mem0 exports one user at a time, and several users' exports may go by one name.
    is_of_many = file_format is Format.MCP_MEMORY or len(read.people) > 1
    people, remark = {*map(job.intake.stand_in, read.people)}, None
    if not is_whole:
        remark = before and "is damaged, changing or one page of several, so it retired nothing"
    elif not batches.retire_the_rest(None if is_of_many or before == _OF_MANY else people):
        remark = "is taken for one user's export, so it retired no other user's rows"
    if is_whole or before is None:
        with job.intake.writing() as writing:
            writing.table(Bookmarks).set(job.scope, bookmark, _OF_MANY if is_of_many else _OF_ONE)
    return remark


def _status(path: Path) -> tuple[int, int]:
    status = path.stat()
    return status.st_size, status.st_mtime_ns


def _rows_done(job: Job, bookmark: str, state: str) -> int:
    """How far an interrupted import of this very file came. It only saves time."""
    with job.gate.reading() as reading:
        mark = reading.table(Bookmarks).get(job.scope, bookmark) or ""
    marked_state, _, count = mark.partition(" ")
    return int(count) if marked_state == state else 0


def _entries(row: Row, file_format: Format, people: set[str]) -> Iterable[Entry]:
    if row.problem:
        raise InvalidInputError(row.problem)
    if file_format is Format.MEM0:
        return peers.mem0_entries(row.fields, people)
    if file_format is Format.MCP_MEMORY:
        return peers.graph_entries(row.fields, people)
    return [memory_of(row.fields) if file_format is Format.MEMORIES else record_of(row.fields)]
