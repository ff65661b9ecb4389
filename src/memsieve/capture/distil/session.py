"""Each event is judged with the same stretch before it, however a session is cut into batches."""

from collections.abc import Iterator, Sequence
from itertools import takewhile

from memsieve.capture.distil.findings import Finding, Part, Turn
from memsieve.capture.distil.prose import own_paragraphs, sentences
from memsieve.capture.distil.recalled import LEFT_OUT
from memsieve.capture.distil.statements import find_statements
from memsieve.domain import limits
from memsieve.domain.memory import Event, Kind
from memsieve.text.quotations import FORGOTTEN

CONTEXT_EVENTS = 8

_DECLARED = {
    kind.value: kind
    for kind in (Kind.FACT, Kind.DECISION, Kind.LESSON, Kind.CONFIG, Kind.RULE, Kind.INCIDENT)
}
_DECLARED |= dict.fromkeys(("correction", "user_correction"), Kind.LESSON)
_LONGEST_TASK_CHARS = _LONGEST_PART_CHARS = 300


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
        yield from (Finding(text, kind, (turn.id,)) for text, kind in find_statements(turn.text))
    elif turn.part is Part.FIX:
        yield from _declared_fix(turns)


def _declared_fix(turns: Sequence[Turn]) -> Iterator[Finding]:
    """For a session whose own writer marks events as `error`, `cause` and `fix`."""
    told = {Part.FIX: turns[-1]}
    for turn in takewhile(lambda each: each.part is not Part.FIX, reversed(turns[:-1])):
        told.setdefault(turn.part, turn)
    parts = [told[part] for part in (Part.ERROR, Part.CAUSE, Part.FIX) if part in told]
    if len(parts) > 1 and len(turns[-1].text.split()) > 2:
        words = (" ".join(each.text.split())[:_LONGEST_PART_CHARS].rstrip(".") for each in parts)
        text = " ".join(f"{p.part.name.title()}: {w}." for p, w in zip(parts, words, strict=True))
        yield Finding(text, Kind.LESSON, tuple(turn.id for turn in parts))
