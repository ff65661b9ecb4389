"""Whether the turn that has just ended is one that the agent should draw a lesson from."""

import re
from contextlib import suppress
from pathlib import Path

from memsieve.capture.distil.recalled import own_call
from memsieve.capture.distil.statements import find_statements
from memsieve.capture.formats.transcripts import open_transcript, recognise_transcript
from memsieve.capture.formats.transcripts.steps import Step, StepKind
from memsieve.capture.tables import Bookmarks
from memsieve.domain.errors import InvalidInputError
from memsieve.firewall.intake import Intake

_NUDGE = (
    "Memsieve: {}. If that taught something that will still hold in other conversations, store it "
    "in one sentence with Memsieve's `remember` tool, giving {} as `evidence`. If not, just stop."
)
_TAIL_BYTES = 1_000_000
_FAILURES_OF_A_HARD_FIX = 4
# A wrong guess here costs one short turn, and stores nothing.
_CORRECTION = re.compile(
    r"^\W*(?:no|nope|wrong)\b.{0,120}\b(?:use|instead|should|not|don.?t)\b|^\W*(?:never|always) "
    r"|\b(?:i (?:already )?told you|(?:you|we) (?:should|must) (?:always|never)|we don.?t use)\b",
    re.I,
)


def is_first_nudge(intake: Intake, conversation: str) -> bool:
    """True once in a conversation."""
    scope, mark = intake.scope(None), f"nudged {intake.fingerprint(conversation)}"
    with intake.gate.reading() as reading:
        if reading.table(Bookmarks).get(scope, mark) is not None:
            return False
    with intake.writing() as writing:
        writing.table(Bookmarks).set(scope, mark, "")
    return True


def nudge_after(turn: list[Step]) -> str:
    """`turn` starts with what the user said."""
    if not turn or any("remember" in (own_call(step.text) or "") for step in turn[1:]):
        return ""
    if _CORRECTION.search(turn[0].text[:400]) and not any(find_statements(turn[0].text)):
        return _NUDGE.format("the user corrected you in this turn", "their words")
    commands = {step.call_id for step in turn if step.kind is StepKind.COMMAND}
    outcomes = [step.kind for step in turn if step.kind.is_result and step.call_id in commands]
    is_fixed = outcomes[-1:] == [StepKind.TOOL_RESULT] and any(
        s.kind is StepKind.EDIT for s in turn
    )
    if is_fixed and outcomes.count(StepKind.TOOL_ERROR) >= _FAILURES_OF_A_HARD_FIX:
        return _NUDGE.format("this took several tries", "the error and the file that you changed")
    return ""


def last_turn(path: Path) -> list[Step]:
    turn: list[Step] = []
    with suppress(InvalidInputError, OSError):
        if client := recognise_transcript(path):
            transcript = open_transcript(path, client)
            for record in transcript.records(max(0, path.stat().st_size - _TAIL_BYTES)):
                for step in transcript.reader.steps(record.fields, transcript.header):
                    turn = [step] if step.kind is StepKind.USER else turn and [*turn, step]
    return turn
