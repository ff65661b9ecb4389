"""Turns a transcript's steps into events: redacted, cut to length, and named the same each time."""

import hashlib
import re
from collections.abc import Callable
from dataclasses import dataclass, replace
from datetime import UTC

from memsieve.capture.distil.recalled import Recalled, own_call, without_recalled
from memsieve.capture.formats.transcripts.steps import Step, StepKind
from memsieve.domain.memory import Event
from memsieve.firewall.intake import Intake

_MESSAGE_CHARS = 32_000
_TOOL_CHARS = 4_000
_SHORTEST_UUID = 32
_CUT_MARK = re.compile(r"\n\[… [\d,]{1,15} characters cut …\]\n")


@dataclass(frozen=True, slots=True)
class Draft:
    """An event that has no session yet. Its id gets a suffix if another event has it."""

    session_id: str
    event: Event
    call_id: str
    """The id of the event that it answers, if any."""
    follows: str


def trimmed(step: Step, clean: Callable[[str], str]) -> Step:
    """As much of it as is stored. It is cleaned first, since a cut would leave half a secret."""
    kind, text = step.kind, without_recalled(step.text)
    if kind in (StepKind.TOOL_CALL, StepKind.COMMAND) and (name := own_call(text)):
        kind, text = StepKind.MEMORY_CALL, name
    limit = _MESSAGE_CHARS if _is_message(kind, text) else _TOOL_CHARS
    return replace(step, kind=kind, text=_cut(clean(text), limit))


def draft(intake: Intake, scope: str, step: Step, recalled: Recalled) -> Draft:
    step = trimmed(step, intake.clean)
    kind, content, is_message = step.kind, step.text, _is_message(step.kind, step.text)
    event_id, call_id = _ids(step, content)
    # Forgetting buries an event's fingerprint, which must not bury every later `npm test`.
    fingerprint = intake.fingerprint(content if is_message else _hash(event_id, content, digits=64))
    # A resumed session may repeat its predecessor's records under its own id.
    owner = f"{step.native_id} {_when(step)}" if len(step.native_id) >= _SHORTEST_UUID else None
    identity = _hash(scope, owner or step.session_id, event_id, fingerprint, digits=24)
    if kind is not StepKind.USER:
        content = recalled.without_echoes(content)
    event = Event(f"evt_{identity}", event_id, kind.value, content, fingerprint, step.at)
    return Draft(step.session_id, event, call_id, step.follows and _hash(step.follows))


def _is_message(kind: StepKind, text: str) -> bool:
    return kind in (StepKind.USER, StepKind.ASSISTANT) or text.startswith("ExitPlanMode\n")


def _ids(step: Step, content: str) -> tuple[str, str]:
    """Never made from the text, of which an unkeyed hash would outlive forgetting."""
    if not step.call_id:
        return f"evt_{_hash(step.kind, step.native_id or f'{_when(step)} {len(content)}')}", ""
    stem = _hash(step.call_id)
    if step.kind.is_result:
        return f"result_{stem}", f"call_{stem}"
    if step.kind is StepKind.USER:
        return f"refusal_{stem}", f"call_{stem}"
    return f"call_{stem}", ""


def _when(step: Step) -> str:
    """The same in every zone."""
    return str(step.at and step.at.astimezone(UTC))


def _hash(*parts: str, digits: int = 12) -> str:
    return hashlib.sha256("\n".join(parts).encode()).hexdigest()[:digits]


def _cut(text: str, limit: int) -> str:
    half = limit // 2
    earlier = _CUT_MARK.match(text, half)  # made before a hook sent it
    if len(text) <= limit + (len(earlier[0]) if earlier else 0):
        return text
    return f"{text[:half]}\n[… {len(text) - 2 * half:,} characters cut …]\n{text[-half:]}"
