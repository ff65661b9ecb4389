"""Reads what is new in a transcript, and stores it batch by batch with the place reached."""

import os
from dataclasses import replace
from pathlib import Path

from memsieve.capture.formats.transcripts import Transcript, open_transcript
from memsieve.capture.job import Job
from memsieve.capture.tables import Bookmarks
from memsieve.capture.transcripts.recorder import Recorder
from memsieve.capture.transcripts.recording import Recording, bookmark_of
from memsieve.capture.transcripts.unread import Unread
from memsieve.worktree.scopes import find_repository

_BATCH_CHARS = 2_000_000
_MOST_PROBLEMS = 100


def import_transcript(job: Job, path: Path, format_name: str) -> None:
    """Adds to `job.tally`. Raises InvalidInputError if the file as a whole is unusable."""
    transcript = open_transcript(path, format_name)
    job, bad_lines = _placed(job, transcript), 0
    recorder = Recorder(job, transcript.client, transcript.header)
    recording = Recording(job, recorder, transcript.identity)
    unread = Unread(transcript, recording.place, job.intake.fingerprint)
    recording.begin(is_from_start=unread.is_from_start)
    for records, reached in unread.batches(_BATCH_CHARS):
        for record in records:
            if not record.problem:
                steps = transcript.reader.steps(record.fields, transcript.header)
                recording.add(steps, record.text)
            elif (bad_lines := bad_lines + 1) <= _MOST_PROBLEMS:
                job.tally.report(path, record.line, record.problem)
        recording.commit(reached)
        # Offsets count decompressed bytes, of which there may be more than the file has.
        job.progress(path, min(reached.offset, reached.size - 1), reached.size)
    recorder.finish()
    if (unlisted := bad_lines - _MOST_PROBLEMS) > 0:
        job.tally.problems.append(f"{path}: {unlisted} more bad lines")
    job.progress(path, unread.size, unread.size)


def _placed(job: Job, transcript: Transcript) -> Job:
    """Outside a repository, and with no scope named, it goes to the project that it is about."""
    caller = job.gate.caller
    if job.request.scope or caller.worktree or not caller.local:
        return job
    with job.gate.reading() as reading:
        begun_in = reading.table(Bookmarks).scopes_with(bookmark_of(job, transcript.identity))
    if begun_in:
        # Only there is it known what was forgotten of it.
        return job if job.scope in begun_in else replace(job, scope=begun_in[0])
    folder = transcript.header.folder
    if caller.project is None and os.path.isabs(folder) and os.path.isdir(folder):  # noqa: PTH112, PTH117
        scope = job.gate.scope_of(find_repository(Path(folder)) or Path(folder))
        return replace(job, scope=job.intake.scope(scope))
    return job
