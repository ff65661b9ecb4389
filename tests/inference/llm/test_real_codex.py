"""The real Codex CLI, which `.ci/clients` installs. Only its login and its model are stand-ins."""

import json
import os
import shlex
from pathlib import Path

import pytest
from inference.llm.loopback import Response, serving
from pydantic import BaseModel

from memsieve.domain.providers import LlmSettings
from memsieve.inference.llm import open_llm

PROGRAMS = os.environ.get("MEMSIEVE_TEST_CLIENTS")
MESSAGE = {
    "type": "message",
    "role": "assistant",
    "content": [{"type": "output_text", "text": '{"colour": "green"}'}],
}
EVENTS = [
    {"type": "response.output_item.done", "item": MESSAGE},
    {"type": "response.completed", "response": {"id": "one"}},
]

pytestmark = pytest.mark.skipif(not PROGRAMS, reason="run .ci/clients to install the real clients")


class Answer(BaseModel):
    colour: str


@pytest.fixture
def model(tmp_path, monkeypatch):
    with serving() as server:
        stream = "".join(f"event: {e['type']}\ndata: {json.dumps(e)}\n\n" for e in EVENTS)
        server.answers(Response(stream.encode(), headers={"content-type": "text/event-stream"}))
        real = shlex.quote(str(Path(PROGRAMS, "codex")))
        provider = f'{{name="local",base_url="{server.url}/v1",wire_api="responses"}}'
        (tmp_path / "codex").write_text(
            f"""#!/bin/sh
            case $1 in
              login) echo "Logged in using ChatGPT" ;;
              exec) exec {real} "$@" -c model_provider=own -c 'model_providers.own={provider}' ;;
              *) exec {real} "$@" ;;
            esac"""
        )
        (tmp_path / "codex").chmod(0o755)
        monkeypatch.setenv("PATH", str(tmp_path), prepend=os.pathsep)
        monkeypatch.setenv("CODEX_HOME", str(tmp_path))
        # The server implements no CONNECT, so as a proxy it lets Codex reach nothing else.
        for name in ("HTTP_PROXY", "HTTPS_PROXY", "ALL_PROXY", "NO_PROXY"):
            for spelling in (name, name.lower()):
                monkeypatch.setenv(spelling, "127.0.0.1" if name == "NO_PROXY" else server.url)
        yield server


@pytest.mark.parametrize("name", [None, "gpt-5.5", "not-in-the-catalog"])
def test_the_model_is_offered_no_tool(model, name):
    llm = open_llm(LlmSettings(provider="codex", model=name, timeout=120))
    assert llm.ask("Name it.", "grass", Answer) == Answer(colour="green")
    (request,) = model.requests
    assert "grass" in json.dumps(request.body["input"])
    assert not [
        part["tools"] for part in (request.body, *request.body["input"]) if part.get("tools")
    ]
