"""Codex's `~/.codex/sessions/**/rollout-*.jsonl`."""

import re
from collections.abc import Iterator

from memsieve.capture.formats.transcripts.steps import (
    Fields,
    Header,
    Step,
    StepKind,
    describe_call,
    exited,
    mapping,
    output_of,
    parsed,
    texts_of,
)
from memsieve.capture.formats.transcripts.wrappers import typed_by_user

_ENVELOPES = ("session_meta", "response_item", "event_msg", "turn_context")
_SPEAKERS = {"user_message": "user", "agent_message": "assistant"}
_CALLS = ("function_call", "custom_tool_call", "local_shell_call")
_OUTPUTS = ("function_call_output", "custom_tool_call_output", "local_shell_call_output")
_PREAMBLE = re.compile(r"(?:(?:Chunk ID|Wall time|Exit code|Process|Original|Total)\b.*\n)+Output:")
_EXIT_CODE = re.compile(r"(?:Exit code:|exited with code) (-?\d+)")
_RUNNING = re.compile(r"Process running with session ID \d+")
_NOT_RUN = re.compile(
    r"aborted|failed (?:to|in sandbox)|exec(?:_command| command)? (?:failed|rejected|error)"
    r"|apply_patch verification failed|execution error|command timed out"
)


def recognises(fields: Fields) -> bool:
    if fields.label("type") in _ENVELOPES:
        return isinstance(fields.get("payload"), dict)
    return _is_bare_header(fields)


def _is_bare_header(fields: Fields) -> bool:
    """Early versions wrote the header and the items without an envelope."""
    return {"id", "timestamp", "instructions"} <= fields.keys() and "type" not in fields


def read_header(fields: Fields) -> Header | None:
    if fields.label("type") != "session_meta" and not _is_bare_header(fields):
        return None
    meta = fields.mapping("payload") or fields
    if not (session_id := meta.identifier("id", "session_id")):
        return None
    sources = f"{meta.get('source')} {meta.get('thread_source')}".lower().replace("_", "")
    return Header(
        session_id,
        meta.string("cwd"),
        meta.mapping("git").string("repository_url"),
        is_delegated="subagent" in sources,
        forked_from=meta.identifier("forked_from_id"),
    )


def steps(fields: Fields, header: Header) -> Iterator[Step]:
    envelope, at = fields.label("type"), fields.moment("timestamp")
    item = fields.mapping("payload") if envelope in _ENVELOPES else fields
    what = item.label("type")
    if what == "item_completed":
        done = item.mapping("item")
        for kind, text in _scripted(done):
            yield Step(header.session_id, kind, text, at, call_id=done.identifier("id"))
        return
    if envelope == "event_msg":
        kind, text = _message(_SPEAKERS.get(what), item.get("message"), header)
    elif what == "message":
        kind, text = _message(item.label("role"), item.get("content"), header)
    else:
        if what in _CALLS or what in _OUTPUTS:
            kind, text = _call(item) if what in _CALLS else _result(item.get("output"))
            yield Step(header.session_id, kind, text, at, call_id=item.identifier("call_id", "id"))
        return
    if text:
        yield Step(header.session_id, kind, text, at)


def _message(role: str | None, content: object, header: Header) -> tuple[StepKind, str]:
    if role != "user":
        return StepKind.ASSISTANT, "\n\n".join(texts_of(content)) if role == "assistant" else ""
    # Without its attachments, which only one of a message's two copies has.
    kind, text = typed_by_user(
        t for t in texts_of(content) if t not in ("[attachment]", "</image>")
    )
    return StepKind.DELEGATION if header.is_delegated else kind, text


def _scripted(item: Fields) -> Iterator[tuple[StepKind, str]]:
    """A call that a script made inside `exec`, and its result. Any other has records of its own."""
    if not item.identifier("id").startswith("exec-"):
        return
    has_failed = item.label("status") != "completed"
    outcome = StepKind.TOOL_ERROR if has_failed else StepKind.TOOL_RESULT
    match item.label("type"):
        case "commandexecution":
            yield describe_call("shell", item)
            code, output = item.get("exit_code"), output_of(item.get("aggregated_output"))
            yield exited(code, output) if isinstance(code, int) else (outcome, output)
        case "filechange":
            yield describe_call("apply_patch", {"file_path": list(item.mapping("changes"))})
            yield outcome, output_of([item.get("stdout"), item.get("stderr")])
        case "mcptoolcall":
            name = f"mcp__{item.string('server')}__{item.string('tool')}"
            yield describe_call(name, item.get("arguments"))
            said = item.mapping("result").get("content") or item.mapping("error").get("message")
            yield outcome, output_of(said)


def _call(item: Fields) -> tuple[StepKind, str]:
    if item.label("type") == "local_shell_call":
        return describe_call("shell", item.get("action"))
    name, namespace = item.string("name"), item.string("namespace")
    if namespace.startswith("mcp"):
        name = f"{namespace.rstrip('_')}__{name}"
    return describe_call(name, parsed(item.first("arguments", "input")))


def _result(output: object) -> tuple[StepKind, str]:
    wrapped = mapping(parsed(output))
    if isinstance(code := wrapped.mapping("metadata").get("exit_code"), int):
        return exited(code, output_of(wrapped.get("output")))
    text = output_of(mapping(output).get("content") or output)
    if preamble := _PREAMBLE.match(text):
        body = text[preamble.end() :].lstrip("\n")
        if running := _RUNNING.search(preamble[0]):
            return StepKind.TOOL_RESULT, f"{running[0]}\n{body}"
        ending = _EXIT_CODE.search(preamble[0])
        return exited(int(ending[1][:9]) if ending else 0, body)
    has_failed = _NOT_RUN.match(text) or mapping(output).get("success") is False
    return StepKind.TOOL_ERROR if has_failed else StepKind.TOOL_RESULT, text
