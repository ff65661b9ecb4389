"""Gemini CLI's `~/.gemini/tmp/*/chats/session-*`, as one JSON document or as JSON Lines."""

import re
from collections.abc import Iterator
from pathlib import Path

from memsieve.capture.formats.transcripts.steps import (
    Fields,
    Header,
    Step,
    StepKind,
    describe_call,
    mappings,
    output_of,
    texts_of,
)
from memsieve.capture.formats.transcripts.wrappers import typed_by_user

_FINISHED = ("success", "error", "cancelled")
_FAILED = re.compile(r"^(?:Exit Code: -?[1-9]|Signal: [1-9A-Z])", re.MULTILINE)
_UNTRUSTED = re.compile(r"\A<untrusted_context>\n?|\n?</untrusted_context>\Z")
_FRAME = re.compile(
    r"\ACommand: .*?^(?:Output|Stdout): |\AOutput: "
    r"|^(?:(?:Error|Stderr|Signal|Background PIDs): \((?:none|empty)\)|Exit Code: 0"
    r"|Process Group PGID: \S+)$\n?",
    re.DOTALL | re.MULTILINE,
)


def recognises(fields: Fields) -> bool:
    if fields.label("type") == "gemini":
        return "content" in fields
    return "sessionId" in fields and ("projectHash" in fields or "lastUpdated" in fields)


def read_header(fields: Fields) -> Header | None:
    session_id = fields.identifier("sessionId")
    is_delegated = fields.label("kind") == "subagent"
    return Header(session_id, is_delegated=is_delegated) if session_id else None


def project_folder(transcript: Path) -> str:
    """Only a file beside `chats` names it."""
    try:
        marker = transcript.absolute().parent.parent / ".project_root"
        return marker.read_text(encoding="utf-8").strip() if marker.is_file() else ""
    except (OSError, ValueError):
        return ""


def steps(fields: Fields, header: Header) -> Iterator[Step]:
    """A message is written again whenever it grows, so its earlier steps recur."""
    restated = fields.get("messages") or fields.mapping("$set").get("messages")
    for message in [fields, *mappings(restated)]:
        yield from _message_steps(message, header)


def _message_steps(message: Fields, header: Header) -> Iterator[Step]:
    at, message_id = message.moment("timestamp"), message.identifier("id")
    if message.label("type") == "user":
        # `content` has files and custom commands expanded, and `displayContent` is as typed.
        kind, text = typed_by_user(texts_of(message.first("displayContent", "content")))
        kind = StepKind.DELEGATION if header.is_delegated else kind
    elif message.label("type") == "gemini":
        kind, text = StepKind.ASSISTANT, "".join(texts_of(message.get("content")))
    else:
        return
    if text:
        yield Step(header.session_id, kind, text, at, message_id)
    for number, call in enumerate(mappings(message.get("toolCalls"))):
        if call.label("status") in _FINISHED or call.get("result"):
            call_id = call.identifier("id") or f"{message_id} {number}"
            called_at = call.moment("timestamp") or at
            described = describe_call(call.string("name"), call.get("args"))
            for kind, text in (described, _result(call)):
                yield Step(header.session_id, kind, text, called_at, message_id, call_id)


def _result(call: Fields) -> tuple[StepKind, str]:
    parts = mappings(call.get("result"))
    responses = [part.mapping("functionResponse").mapping("response") for part in parts]
    outputs = [_UNTRUSTED.sub("", output_of(each.first("output", "error"))) for each in responses]
    text = "\n".join(filter(None, outputs)) or output_of(call.get("result"))
    text = text or output_of(call.get("resultDisplay"))
    has_failed = call.label("status") in ("error", "cancelled")
    if call.get("name") == "run_shell_command":
        text = _FRAME.sub("", text)
        has_failed = has_failed or bool(_FAILED.search(text))
    return StepKind.TOOL_ERROR if has_failed else StepKind.TOOL_RESULT, text
