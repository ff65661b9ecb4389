"""What the readers make of records that only one client writes."""

import pytest
from capture.transcripts.clients import (
    as_lines,
    claude_code,
    claude_record,
    codex,
    codex_call,
    codex_message,
    codex_record,
    copilot_cli,
    copilot_record,
    gemini_cli,
)

from memsieve.capture.formats.transcripts import open_transcript, recognise_transcript

RULE = "Never deploy on Fridays."
NUDGE = f"Memsieve: {RULE}"


@pytest.fixture
def read(tmp_path):
    def run(records):
        (path := tmp_path / "t.jsonl").write_text(as_lines(records), encoding="utf-8")
        file = open_transcript(path, recognise_transcript(path))
        found = (s for each in file.records(0) for s in file.reader.steps(each.fields, file.header))
        return [(step.kind, step.text) for step in found]

    return run


def attached(**attachment):
    record = claude_record("attachment", "", 9, attachment=attachment)
    return {name: value for name, value in record.items() if name != "message"}


@pytest.mark.parametrize(
    ("fields", "expected"),
    [
        ({"prompt": RULE}, [("user", RULE)]),
        ({"prompt": [{"type": "text", "text": RULE}]}, [("user", RULE)]),
        ({"prompt": RULE, "origin": {"kind": "peer"}}, [("delegation", RULE)]),
        ({"prompt": RULE, "isMeta": True}, []),
        ({"prompt": RULE, "commandMode": "task-notification"}, []),
    ],
)
def test_what_is_typed_while_claude_code_works_is_the_users(read, fields, expected):
    queued = attached(**{"type": "queued_command", "commandMode": "prompt"} | fields)
    assert read([*claude_code("user: Hello"), queued])[1:] == expected


def test_what_codex_runs_inside_a_script_is_read_and_a_direct_call_is_read_once(read):
    def completed(what, call_id, status="completed", **fields):
        item = {"type": what, "id": call_id, "status": status} | fields
        return codex_record("event_msg", 1, type="item_completed", item=item)

    ran = {"command": ["/bin/bash", "-lc", "make ship"], "aggregated_output": "no target"}
    asked = {"server": "wiki", "tool": "get", "arguments": {"page": "a"}}
    records = [
        completed("CommandExecution", "exec-1", "failed", exit_code=2, **ran),
        completed("FileChange", "exec-2", changes={"Makefile": {}}, stdout="Updated"),
        completed("McpToolCall", "exec-3", result={"content": [{"text": "A page"}]}, **asked),
        completed("CommandExecution", "call_4", command=["ls"], exit_code=0),
        *codex_call("exec_command", {"cmd": "ls"}, "Makefile", 4),
    ]
    assert read(codex("") + records) == [
        ("command", "make ship"),
        ("tool_error", "Exit code 2\nno target"),
        ("edit", "apply_patch\nfile_path: Makefile"),
        ("tool_result", "Updated"),
        ("tool_call", "mcp__wiki__get\npage: a"),
        ("tool_result", "A page"),
        ("command", "ls"),
        ("tool_result", "Makefile"),
    ]


@pytest.mark.parametrize(
    "records",
    [
        [*claude_code("user: Hello"), attached(type="hook_additional_context", content=[RULE])],
        [
            *codex(""),
            codex_message("user", "Hello", 1),
            codex_message("developer", RULE, 2),
            codex_message("user", f'<hook_prompt hook_run_id="stop:1">{NUDGE}</hook_prompt>', 3),
        ],
        gemini_cli(f"user: <hook_context>{RULE}</hook_context>\n\nHello\nuser: {NUDGE}"),
        [
            *copilot_cli(f"user: {NUDGE}"),
            copilot_record("user.message", 1, content="Hello", transformedContent=RULE),
            copilot_record("user.message", 2, content=RULE, source="skill-ship"),
        ],
    ],
)
def test_what_a_hook_added_is_not_the_users(read, records):
    assert read(records) == [("user", "Hello")]


def test_the_prompt_of_a_copilot_subagent_is_not_the_users(read):
    prompt = copilot_record("user.message", 1, content=RULE, source="agent-s1") | {"agentId": "a"}
    assert read([*copilot_cli(""), prompt]) == [("delegation", RULE)]
