"""Follows one transcript's steps, whether they were read here or sent by a hook."""

from collections.abc import Iterable
from dataclasses import replace
from itertools import groupby

from memsieve.capture.distil.recalled import Recalled
from memsieve.capture.formats.transcripts.steps import Step, StepKind
from memsieve.capture.job import Job
from memsieve.capture.tables import Bookmarks
from memsieve.capture.transcripts.events import Draft, draft
from memsieve.capture.transcripts.place import Place
from memsieve.capture.transcripts.recorder import Recorder

_MOST_TURNS = 100


def bookmark_of(job: Job, identity: str) -> str:
    key = job.gate.caller.key_name
    return f"transcript {job.intake.fingerprint(f'`{key}` {identity}' if key else identity)}"


class Recording:
    """Call `begin`, and then for each batch `add` its records and `commit`."""

    def __init__(self, job: Job, recorder: Recorder, identity: str) -> None:
        self._job, self._recorder, self._name = job, recorder, bookmark_of(job, identity)
        self._recalled = Recalled(job.gate)
        self._batch: list[Draft] = []
        with job.gate.reading() as reading:
            self.place = Place.loads(reading.table(Bookmarks).get(job.scope, self._name))

    def begin(self, *, is_from_start: bool) -> None:
        self.place = Place() if is_from_start else self.place
        self._last_said, self._turns = self.place.last_said, dict(self.place.turns)
        self._recalled.recall(self.place.told)

    def add(self, steps: Iterable[Step], record: str) -> None:
        """`record` is searched for the memories that the conversation was shown there."""
        self._recalled.notice(record)
        for step in (step for step in steps if not self._is_second_copy(step)):
            each = draft(self._job.intake, self._job.scope, step, self._recalled)
            if not (each.event.content or each.call_id):
                continue
            if undone := self._rewound_by(each):
                # The place stays, so an import that stops here finds the rewind again.
                self._store(None)
                self._recorder.take_back(each.session_id, undone)
            self._batch.append(each)

    def commit(self, reached: Place) -> None:
        told, turns = self._recalled.ids, dict(self._turns)
        place = replace(reached, last_said=self._last_said, told=told, turns=turns)
        if self._batch or place.is_end or replace(place, is_end=self.place.is_end) != self.place:
            self._store((self._name, place.dumps()))
        self.place = place

    def _store(self, bookmark: tuple[str, str] | None) -> None:
        runs = [list(run) for _, run in groupby(self._batch, lambda each: each.session_id)]
        self._batch = []
        for run in runs[:-1]:
            self._recorder.record(run, None)
        self._recorder.record(runs[-1] if runs else [], bookmark)

    def _rewound_by(self, turn: Draft) -> str | None:
        """The id of the message that it takes the place of."""
        if not turn.follows:
            return None
        earlier = self._turns.pop(turn.follows, None)
        self._turns = dict(
            [*self._turns.items(), (turn.follows, turn.event.event_id)][-_MOST_TURNS:]
        )
        return earlier if earlier != turn.event.event_id and self._recorder.is_new(turn) else None

    def _is_second_copy(self, step: Step) -> bool:
        """Codex writes a message both for the model and for the screen, with no id on either."""
        if step.native_id or step.call_id or step.kind is StepKind.CLIENT:
            return False
        said = self._job.intake.fingerprint(f"{step.kind} {step.text}")
        is_copy, self._last_said = said == self._last_said, said
        return is_copy
