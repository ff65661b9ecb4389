"""Claude Code's `~/.claude/projects/*/*.jsonl`."""

import re
from collections.abc import Iterator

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
from memsieve.capture.formats.transcripts.wrappers import typed_by_user, without_reminders
from memsieve.domain.memory import SUBAGENT

_NOT_SAID = ("isMeta", "isCompactSummary", "isVisibleInTranscriptOnly", "isApiErrorMessage")
_BOOKKEEPING = {"summary": "leafUuid", "file-history-snapshot": "messageId"}
_REFUSAL = re.compile(
    r"The user doesn't want to proceed with this tool use\.[^\n]*the user said:\s*(.+?)"
    r"(?:\n\nNote: The user's next message.*)?",
    re.DOTALL,
)


def recognises(fields: Fields) -> bool:
    kind = fields.label("type")
    if kind in _BOOKKEEPING:
        return _BOOKKEEPING[kind] in fields
    if kind in ("user", "assistant"):
        return "content" in fields.mapping("message")
    return bool(kind) and "sessionId" in fields and "parentUuid" in fields


def read_header(fields: Fields) -> Header | None:
    session_id = fields.identifier("sessionId", "session_id")
    if not session_id or "message" not in fields:
        return None
    return Header(session_id, fields.string("cwd"))


def steps(fields: Fields, header: Header) -> Iterator[Step]:
    fields = _queued_message(fields) or fields
    role = fields.label("type")
    if role not in ("user", "assistant") or any(map(fields.get, _NOT_SAID)):
        return
    # A resumed session's file starts with the records of the one that it continues.
    session_id = fields.identifier("sessionId") or header.session_id
    is_delegated = bool(fields.first("isSidechain", "parent_tool_use_id"))
    if is_delegated and (agent := fields.identifier("agentId")):
        session_id += SUBAGENT + agent
    at, uuid = fields.moment("timestamp"), fields.identifier("uuid")
    content = fields.mapping("message").get("content")
    kind, text = StepKind.ASSISTANT, "\n\n".join(texts_of(content))
    if role == "user":
        kind, text = typed_by_user(texts_of(content))
        sender = fields.mapping("origin").get("kind")
        if is_delegated or sender not in (None, "human"):
            kind = StepKind.DELEGATION
    if text:
        is_typed = kind is StepKind.USER and fields.label("type") == "user"
        follows = fields.identifier("parentUuid") if is_typed else ""
        yield Step(session_id, kind, text, at, uuid, follows=follows)
    for block in mappings(content):
        for kind, text, call_id in _tool_steps(block):
            yield Step(session_id, kind, text, at, uuid, call_id)


def _queued_message(fields: Fields) -> Fields | None:
    """What the user types while the agent works is filed as an attachment."""
    queued = fields.mapping("attachment")
    if queued.label("type") != "queued_command" or queued.label("commandMode") not in (
        "",
        "prompt",
    ):
        return None
    sender = {name: queued[name] for name in ("origin", "isMeta") if name in queued}
    return Fields(fields | sender | {"type": "user", "message": {"content": queued.get("prompt")}})


def _tool_steps(block: Fields) -> Iterator[tuple[StepKind, str, str]]:
    if block.label("type") == "tool_use":
        kind, text = describe_call(block.string("name"), block.get("input"))
        yield kind, text, block.identifier("id")
    elif block.label("type") == "tool_result":
        call_id = block.identifier("tool_use_id")
        output = without_reminders(output_of(block.get("content")))
        if not block.get("is_error"):
            yield StepKind.TOOL_RESULT, output, call_id
        elif refusal := _REFUSAL.fullmatch(output):
            yield StepKind.TOOL_ERROR, "The user refused this call.", call_id
            yield StepKind.USER, refusal[1], call_id
        else:
            yield StepKind.TOOL_ERROR, output, call_id
