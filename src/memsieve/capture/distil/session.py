"""Each event is judged with the same stretch before it, however a session is cut into batches."""

from collections.abc import Iterator, Sequence

from memsieve.capture.distil.causes import find_cause, find_declared_fix
from memsieve.capture.distil.commands import find_working_command
from memsieve.capture.distil.findings import Finding, Part, Turn
from memsieve.capture.distil.prose import own_paragraphs, sentences
from memsieve.capture.distil.recalled import LEFT_OUT
from memsieve.capture.distil.statements import find_statements
from memsieve.domain import limits
from memsieve.domain.memory import Event, Kind
from memsieve.text.quotations import FORGOTTEN

CONTEXT_EVENTS = 80

_DECLARED = {
    kind.value: kind
    for kind in (Kind.FACT, Kind.DECISION, Kind.LESSON, Kind.CONFIG, Kind.RULE, Kind.INCIDENT)
}
_LONGEST_TASK_CHARS = 300


def distil(before: Sequence[Event], events: Sequence[Event]) -> list[Finding]:
    """What `events` yield. `before` is the `CONTEXT_EVENTS` that precede them. All are redacted."""
    turns = [Turn.of(event) for event in (*before, *events)]
    return [
        finding
        for position in range(len(before), len(turns))
        for finding in _findings(turns[max(0, position - CONTEXT_EVENTS) : position + 1])
        if FORGOTTEN not in finding.text and LEFT_OUT not in finding.text
    ]


def task_of(events: Sequence[Event], findings: Sequence[Finding]) -> str:
    """The user's first sentence that is no memory, since a title must survive forgetting one."""
    taken = [(each.quote or each.text).casefold().rstrip(".") for each in findings]
    for event in events:
        if event.kind not in ("user", "delegation", "client"):
            continue
        for paragraph in own_paragraphs(event.content):
            for start, end in sentences(paragraph):
                sentence = paragraph[start:end]
                words = sentence.casefold().rstrip(".!")
                if not any(words in each or each in words for each in [*taken, FORGOTTEN]):
                    is_long = len(sentence) > _LONGEST_TASK_CHARS
                    return sentence[:_LONGEST_TASK_CHARS] + "…" * is_long
    return ""


def _findings(turns: Sequence[Turn]) -> Iterator[Finding]:
    """Those that the last turn completes."""
    turn = turns[-1]
    if turn.kind in _DECLARED and 0 < len(turn.text) <= limits.CLAIM_CHARS:
        yield Finding(turn.text, _DECLARED[turn.kind], (turn.id,))
    elif turn.part is Part.USER:
        for text, kind in find_statements(turn.text, is_correction="correction" in turn.kind):
            yield Finding(text, kind, (turn.id,))
    elif turn.part in (Part.RESULT, Part.COMMAND):
        yield from find_working_command(turns)
    elif turn.part is Part.ASSISTANT:
        yield from find_cause(turns)
    elif turn.part is Part.FIX:
        yield from find_declared_fix(turns)
