"""Reads what is new in a transcript, and stores it batch by batch with the place reached."""

import os
from dataclasses import replace
from itertools import groupby
from pathlib import Path

from memsieve.capture.distil.recalled import Recalled
from memsieve.capture.formats.transcripts import Transcript, open_transcript
from memsieve.capture.formats.transcripts.steps import Record, Step, StepKind
from memsieve.capture.job import Job
from memsieve.capture.tables import Bookmarks
from memsieve.capture.transcripts.events import Draft, draft
from memsieve.capture.transcripts.place import Place, digest_of, size_of
from memsieve.capture.transcripts.recorder import Recorder
from memsieve.text.secrets import require_plain_names
from memsieve.worktree.scopes import find_repository

_BATCH_EVENTS = 400
_BATCH_CHARS = 2_000_000
_MOST_PROBLEMS = 100
_MOST_TURNS = 100


def import_transcript(job: Job, path: Path, format_name: str) -> None:
    """Adds to `job.tally`. Raises InvalidInputError if the file as a whole is unusable."""
    require_plain_names(job.scope)
    transcript = open_transcript(path, format_name)
    _Import(_placed(job, transcript), transcript).run()


def _placed(job: Job, transcript: Transcript) -> Job:
    """Outside a repository, and with no scope named, it goes to the project that it is about."""
    caller = job.gate.caller
    if job.request.scope or caller.worktree or not caller.local:
        return job
    with job.gate.reading() as reading:
        begun_in = reading.table(Bookmarks).scopes_with(_bookmark(job, transcript))
    if begun_in:
        # Only there is it known what was forgotten of it.
        return job if job.scope in begun_in else replace(job, scope=begun_in[0])
    folder = transcript.header.folder
    if caller.project is None and os.path.isabs(folder) and os.path.isdir(folder):  # noqa: PTH112, PTH117
        scope = job.gate.scope_of(find_repository(Path(folder)) or Path(folder))
        return replace(job, scope=job.intake.scope(scope))
    return job


def _bookmark(job: Job, transcript: Transcript) -> str:
    return f"transcript {job.intake.fingerprint(transcript.identity)}"


class _Import:
    def __init__(self, job: Job, transcript: Transcript) -> None:
        self._job, self._transcript, self._fingerprint = job, transcript, job.intake.fingerprint
        self._size = size_of(transcript.path)
        self._digest = digest_of(transcript.path, self._size, self._fingerprint)
        self._name = _bookmark(job, transcript)
        self._place = self._last_place()
        self._last_said = self._place.last_said
        self._turns = dict(self._place.turns)
        self._recalled = Recalled(job.gate)
        self._recorder = Recorder(job, transcript)
        self._bad_lines = 0

    def run(self) -> None:
        if not (self._place.is_end and self._place.size == self._size):
            self._read()
        self._job.progress(self._transcript.path, self._size, self._size)

    def _last_place(self) -> Place:
        """The start, if the file was rewritten or cut: events are then recognised one by one."""
        with self._job.gate.reading() as reading:
            place = Place.loads(reading.table(Bookmarks).get(self._job.scope, self._name))
        if place.size == self._size:
            return place if place.digest == self._digest else Place()
        if place.size > self._size or self._transcript.is_document:
            return Place()
        is_same = place.digest == digest_of(self._transcript.path, place.size, self._fingerprint)
        return place if is_same else Place()

    def _read(self) -> None:
        self._recalled.recall(self._place.told)
        batch: list[Draft] = []
        offset, chars, is_end = self._place.offset, 0, True
        for record in self._transcript.records(offset):
            is_end = not record.problem or record.end > offset
            offset, chars = record.end, chars + len(record.text)
            for each in self._drafts(record):
                if undone := self._rewound_by(each):
                    # The place stays, so an import that stops here finds the rewind again.
                    self._store(batch)
                    self._recorder.take_back(each.session_id, undone)
                    batch = []
                batch.append(each)
            if len(batch) >= _BATCH_EVENTS or chars >= _BATCH_CHARS:
                self._commit(batch, offset, is_end=False)
                batch, chars = [], 0
        self._commit(batch, offset, is_end=is_end)
        self._recorder.finish()
        if (unlisted := self._bad_lines - _MOST_PROBLEMS) > 0:
            self._job.tally.problems.append(f"{self._transcript.path}: {unlisted} more bad lines")

    def _rewound_by(self, turn: Draft) -> str | None:
        """The id of the message that it takes the place of."""
        if not turn.follows:
            return None
        earlier = self._turns.pop(turn.follows, None)
        self._turns = dict(
            [*self._turns.items(), (turn.follows, turn.event.event_id)][-_MOST_TURNS:]
        )
        return earlier if earlier != turn.event.event_id and self._recorder.is_new(turn) else None

    def _store(self, drafts: list[Draft]) -> None:
        for _, run in groupby(drafts, lambda each: each.session_id):
            self._recorder.record(list(run), None)

    def _drafts(self, record: Record) -> list[Draft]:
        transcript, job = self._transcript, self._job
        if record.problem:
            self._bad_lines += 1
            if self._bad_lines <= _MOST_PROBLEMS:
                job.tally.report(transcript.path, record.line, record.problem)
            return []
        self._recalled.notice(record.text)
        steps = transcript.reader.steps(record.fields, transcript.header)
        drafts = [
            draft(job.intake, job.scope, step, self._recalled)
            for step in steps
            if not self._is_second_copy(step)
        ]
        return [each for each in drafts if each.event.content or each.call_id]

    def _is_second_copy(self, step: Step) -> bool:
        """Codex writes a message both for the model and for the screen, with no id on either."""
        if step.native_id or step.call_id or step.kind is StepKind.CLIENT:
            return False
        said = self._fingerprint(f"{step.kind} {step.text}")
        is_copy, self._last_said = said == self._last_said, said
        return is_copy

    def _commit(self, batch: list[Draft], offset: int, *, is_end: bool) -> None:
        path = self._transcript.path
        if (size := size_of(path)) != self._size:
            # What was read must lie within the digest, and more may have come since.
            self._size, self._digest, is_end = size, digest_of(path, size, self._fingerprint), False
        place = Place(
            offset,
            size,
            self._digest,
            is_end,
            self._last_said,
            self._recalled.ids,
            dict(self._turns),
        )
        runs = [list(run) for _, run in groupby(batch, lambda each: each.session_id)]
        for run in runs[:-1]:
            self._recorder.record(run, None)
        if runs or replace(place, is_end=self._place.is_end) != self._place or is_end:
            self._recorder.record(runs[-1] if runs else [], (self._name, place.dumps()))
        self._place = place
        # Offsets count decompressed bytes, of which there may be more than the file has.
        self._job.progress(path, min(offset, size - 1), size)
