"""Copilot CLI's `~/.copilot/session-state/*/events.jsonl`."""

import re
from collections.abc import Iterator

from memsieve.capture.formats.transcripts.steps import (
    Fields,
    Header,
    Step,
    StepKind,
    describe_call,
    exited,
    output_of,
    parsed,
    texts_of,
)
from memsieve.capture.formats.transcripts.wrappers import typed_by_user
from memsieve.domain.memory import SUBAGENT

_TELLING = ("session.start", "user.message", "assistant.message")
_SHELL_ENDING = re.compile(
    r"\n?<(?:shellId: \S+ completed|exited) with exit code (-?\d{1,9})>\s*\Z"
)


def recognises(fields: Fields) -> bool:
    return fields.label("type") in _TELLING and isinstance(fields.get("data"), dict)


def read_header(fields: Fields) -> Header | None:
    data = fields.mapping("data")
    if fields.label("type") != "session.start" or not data.identifier("sessionId"):
        return None
    return Header(data.identifier("sessionId"), data.mapping("context").string("cwd"))


def steps(fields: Fields, header: Header) -> Iterator[Step]:
    data, agent = fields.mapping("data"), fields.identifier("agentId")
    match fields.label("type"):
        case "user.message":
            # `transformedContent` is what the model was sent, with all that hooks added.
            kind, text = typed_by_user(texts_of(data.get("content")))
            if agent or data.get("isAutopilotContinuation"):
                kind = StepKind.DELEGATION
            elif data.label("source") not in ("", "user"):
                return
        case "assistant.message" | "session.task_complete":
            kind, text = StepKind.ASSISTANT, "\n\n".join(texts_of(data.first("content", "summary")))
        case "tool.execution_start":
            kind, text = describe_call(data.string("toolName"), parsed(data.get("arguments")))
        case "tool.execution_complete":
            kind, text = _result(data)
        case _:
            return
    session_id = header.session_id + SUBAGENT + agent if agent else header.session_id
    if (call_id := data.identifier("toolCallId")) or text:
        at, event_id = fields.moment("timestamp"), fields.identifier("id")
        yield Step(session_id, kind, text, at, event_id, call_id)


def _result(data: Fields) -> tuple[StepKind, str]:
    """A command that fails is still a call that succeeds."""
    text = output_of(data.mapping("result").get("content") or data.mapping("error").get("message"))
    if ending := _SHELL_ENDING.search(text):
        return exited(int(ending[1]), text[: ending.start()])
    return StepKind.TOOL_ERROR if data.get("success") is False else StepKind.TOOL_RESULT, text
