"""Cuts what people and agents said into short excerpts, word for word."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import datetime
from itertools import zip_longest

from memsieve.capture.distil.prose import own_paragraphs
from memsieve.capture.distil.recalled import LEFT_OUT
from memsieve.domain.erasure import ERASED
from memsieve.domain.memory import SAID, Event, Kind, Memory, Origin, Speaker
from memsieve.domain.requests import Claim
from memsieve.firewall.intake import Intake, Provenance
from memsieve.text.quotations import FORGOTTEN
from memsieve.text.sentences import sentence_spans
from memsieve.text.terms import telling_terms

_EXCERPT_CHARS, _LONGEST_CHARS, _MESSAGE_CHARS, _PASTED_CHARS = 450, 700, 10_000, 2_500
_SHORTEST_CONCLUSION, _LONGEST_NARRATION = 100, 400
_FEWEST_TERMS = 2
_CALLS = ("tool_call", "command", "edit")
_PLAN = re.compile(r"ExitPlanMode\n(?:.*\n)*?plan: ")


@dataclass(frozen=True, slots=True)
class Excerpt:
    event: Event
    memory: Memory


def excerpts_of(
    intake: Intake,
    scope: str,
    where: Provenance,
    events: Sequence[Event],
    kept: Sequence[str] = (),
    person: str | None = None,
) -> list[Excerpt]:
    """None repeats one of `kept`. What reads as an injection stays in the replay alone."""
    found = []
    for event, following in zip_longest(events, events[1:]):
        is_at_work = following is not None and following.kind in _CALLS
        for number, (speaker, text) in enumerate(_pieces(event, is_at_work)):
            is_cleared = FORGOTTEN in text or LEFT_OUT in text or text == ERASED
            is_kept = any(each.rstrip(".").casefold() in text.casefold() for each in kept)
            if is_cleared or is_kept or len(telling_terms(text)) < _FEWEST_TERMS:
                continue
            local_id = f"{SAID}{speaker}:{event.event_id}:{number}"
            provenance = replace(where, at=event.at or where.at, local_id=local_id)
            claim = Claim(text=text, kind=Kind.RECORD, person=person)
            memory = intake.screen(claim, scope, provenance)
            if not (memory.injections or memory.secrets):
                found.append(Excerpt(event, memory))
    return found


def said_in(session_id: str, at: datetime | None, folder: str | None = None) -> Provenance:
    return Provenance(Origin.SESSION, session_id, at, worktree=folder)


def _pieces(event: Event, is_at_work: bool) -> Iterator[tuple[Speaker, str]]:
    text = event.content[:_MESSAGE_CHARS]
    parts: list[tuple[Speaker, str]] = []
    if event.kind == "user":
        own = _own_start(text)
        parts = [("user", text[:own]), ("pasted", text[own : own + _PASTED_CHARS])]
    elif event.kind == "assistant":
        is_narration = is_at_work and len(text) < _LONGEST_NARRATION
        parts = [] if is_narration or len(text) < _SHORTEST_CONCLUSION else [("agent", text)]
    elif event.kind == "tool_call" and (plan := _PLAN.match(text)):
        parts = [("plan", text[plan.end() :])]
    return ((speaker, piece) for speaker, part in parts for piece in _cut(part))


def _own_start(message: str) -> int:
    """How much of its start is surely the user's own. After that, none of it is taken to be."""
    position = 0
    for word in " ".join(own_paragraphs(message)).split():
        start = message.find(word, position)
        if start < 0 or message[position:start].strip():
            break
        position = start + len(word)
    return position


def _cut(text: str) -> Iterator[str]:
    start = stop = None
    for first, last in sentence_spans(text):
        if start is not None and stop is not None:
            is_new_section = text[first] == "#" and stop - start > _EXCERPT_CHARS // 3
            if is_new_section or last - start > _EXCERPT_CHARS:
                yield text[start:stop][:_LONGEST_CHARS].strip()
                start = None
        start, stop = first if start is None else start, last
    if start is not None:
        yield text[start:stop][:_LONGEST_CHARS].strip()
