import json
from pathlib import Path

import pytest

from memsieve.interfaces.hooks.event import Event

COPILOT = {"COPILOT_PROJECT_DIR": "/shop"}


def event(name="UserPromptSubmit", client=None, environment=None, **fields):
    raw = json.dumps({"hook_event_name": name} | fields).encode()
    return Event.parse(raw, client, environment or {})


@pytest.mark.parametrize(
    ("given", "client"),
    [
        ({}, "claude-code"),
        ({"turn_id": "1"}, "codex"),
        ({"name": "SessionStart", "transcript_path": "/s/rollout-1.jsonl"}, "codex"),
        ({"name": "BeforeAgent"}, "gemini"),
        ({"client": "claude-code", "environment": COPILOT}, "copilot"),
        ({"client": "claude-code", "environment": {"COPILOT_CLI": "1"}}, "claude-code"),
        ({"client": "claude-code", "cursor_version": "3"}, "cursor"),
        ({"client": "codex", "environment": COPILOT}, "codex"),
    ],
)
def test_the_client_is_told_even_when_it_runs_the_hooks_of_another(given, client):
    assert event(**given).client == client


@pytest.mark.parametrize(
    ("fields", "is_typed"),
    [
        ({"prompt": "Why does <task-notification> show up?"}, True),
        ({"prompt": "<my-button> does not render"}, True),
        ({"prompt": "Deploy.", "source": "sdk"}, True),
        ({"prompt": "Deploy.", "source": "loop_wakeup"}, False),
        ({"prompt": "Look around.", "agent_id": "sub"}, False),
        ({"prompt": "<task-notification>\n<task-id>1</task-id></task-notification>"}, False),
        ({"prompt": "Memsieve: is there a lesson?"}, False),
    ],
)
def test_a_prompt_that_a_machine_made_is_not_typed(fields, is_typed):
    assert event(**fields).is_typed is is_typed


def test_what_gemini_puts_before_a_prompt_is_not_searched():
    prompt = "<hook_context>Use tabs.</hook_context>\n\nDeploy."
    assert event("BeforeAgent", prompt=prompt).prompt == "Deploy."


def test_a_copilot_subagent_is_one_conversation_and_its_stop_is_not_the_users():
    ids = {"environment": COPILOT, "agent_id": "sub", "parent_agent_id": "main"}
    start = event(None, sessionId="main", agentName="explore", **ids)
    stop = event("Stop", session_id="sub", **ids)
    assert (start.name, stop.name) == ("SubagentStart", "SubagentStop")
    assert start.conversation == stop.conversation != event(session_id="main").conversation


def test_cursor_is_read_and_answered_in_its_own_terms():
    common = {"conversation_id": "one", "workspace_roots": ["/shop"], "transcript_path": "/t"}
    start, prompt = event("sessionStart", **common), event("beforeSubmitPrompt", **common)
    stop = event("stop", loop_count=1, **common)
    assert (start.name, start.source, start.project) == ("SessionStart", "startup", Path("/shop"))
    assert (stop.name, stop.session, stop.transcript) == ("Stop", "one", None)
    assert stop.is_continued
    assert json.loads(start.with_context("a")) == {"additional_context": "a"}
    assert json.loads(prompt.with_context("a")) == {"continue": True, "additional_context": "a"}
    assert json.loads(stop.with_another_turn("a")) == {"followup_message": "a"}
