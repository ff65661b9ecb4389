"""Both SDK adapters, against fakes of the vendors' documented formats."""

import json
import logging
import secrets
import socket
import subprocess
import sys
import traceback
from typing import Literal

import pytest
from inference.llm.loopback import Response, serving
from opentelemetry import trace
from pydantic import BaseModel

from memsieve.domain.errors import ModelUnavailableError
from memsieve.domain.providers import LlmSettings
from memsieve.inference.llm import open_llm

KEY = secrets.token_hex(12)
PRIVATE = "the-merger-closes-in-march"
RED = '{"colour": "red"}'


class Answer(BaseModel):
    colour: Literal["red", "green"]


def completion(text, finish_reason="stop", refusal=None):
    message = {"role": "assistant", "content": text, "refusal": refusal}
    choice = {"index": 0, "message": message, "finish_reason": finish_reason}
    return Response({"id": "c", "object": "chat.completion", "model": "m", "choices": [choice]})


def message(text, stop_reason="end_turn"):
    content = [
        {"type": "thinking", "thinking": "Green, perhaps.", "signature": "s"},
        {"type": "text", "text": text},
    ]
    return Response(
        {"type": "message", "role": "assistant", "content": content, "stop_reason": stop_reason}
    )


def saying(provider, text):
    return completion(text) if provider == "openai" else message(text)


@pytest.fixture
def server():
    with serving() as server:
        yield server


@pytest.fixture(params=["openai", "anthropic"])
def provider(request):
    return request.param


def connect(provider, url, **settings):
    settings = {"api_key": KEY, **settings}
    return open_llm(LlmSettings(provider=provider, model="m", base_url=url, **settings))


def ask(llm):
    return llm.ask("Name the colour.", PRIVATE, Answer)


def failure_of(llm):
    with pytest.raises(ModelUnavailableError) as caught:
        ask(llm)
    printed = "".join(traceback.format_exception(caught.value))
    assert KEY not in printed
    assert PRIVATE not in printed
    return str(caught.value)


def test_openai_is_sent_instructions_data_and_schema_apart(server):
    server.answers(completion(RED))
    assert ask(connect("openai", server.url + "/v1")) == Answer(colour="red")
    [request] = server.requests
    system, user = request.body["messages"]
    assert request.path == "/v1/chat/completions"
    assert request.headers["authorization"] == f"Bearer {KEY}"
    assert system["role"] == "system"
    assert system["content"].startswith("Name the colour.")
    assert user == {"role": "user", "content": PRIVATE}
    assert request.body["response_format"]["json_schema"]["schema"]["required"] == ["colour"]
    assert "tools" not in request.body


def test_anthropic_is_sent_instructions_data_and_schema_apart(server):
    server.answers(message(RED))
    assert ask(connect("anthropic", server.url)) == Answer(colour="red")
    [request] = server.requests
    assert request.path == "/v1/messages"
    assert request.headers["authorization"] == f"Bearer {KEY}"
    assert request.headers["anthropic-version"]
    assert request.body["system"] == "Name the colour."
    assert request.body["messages"] == [{"role": "user", "content": PRIVATE}]
    assert request.body["output_config"]["format"]["schema"]["required"] == ["colour"]
    assert "tools" not in request.body


@pytest.mark.parametrize("api_key", [None, KEY], ids=["keyless", "own key"])
def test_nothing_from_the_environment_reaches_another_host(provider, server, monkeypatch, api_key):
    ambient = secrets.token_hex(12)
    for vendor in ("OPENAI", "ANTHROPIC"):
        for name in ("API_KEY", "ADMIN_KEY", "AUTH_TOKEN", "ORG_ID", "PROJECT_ID"):
            monkeypatch.setenv(f"{vendor}_{name}", ambient)
        monkeypatch.setenv(
            f"{vendor}_CUSTOM_HEADERS", f"Authorization: Bearer {ambient}\nX-Api-Key: {ambient}"
        )
    server.answers(saying(provider, RED))
    ask(connect(provider, server.url, api_key=api_key))
    [request] = server.requests
    assert ambient not in repr(request)
    assert ("authorization" in request.headers) == (api_key is not None)


def test_the_server_is_told_nothing_about_this_machine(provider, server):
    server.answers(saying(provider, RED))
    ask(connect(provider, server.url))
    headers = server.requests[0].headers
    assert headers["user-agent"] == "memsieve"
    assert {name for name in headers if name.startswith("x-")} <= {"x-stainless-raw-response"}


def test_no_variable_or_redirect_diverts_a_local_request(provider, server, monkeypatch):
    with serving() as other:
        for name in ("OPENAI_BASE_URL", "ANTHROPIC_BASE_URL", "HTTP_PROXY", "ALL_PROXY"):
            monkeypatch.setenv(name, other.url)
        server.answers(Response(status=307, headers={"location": other.url}))
        assert "redirects are not followed" in failure_of(connect(provider, server.url))
        assert other.requests == []


def test_debug_logs_hold_no_text_or_key(provider, server, caplog):
    for name in (None, "openai", "anthropic", "httpx2", "httpcore2"):
        caplog.set_level(logging.DEBUG, name)
    server.answers(Response({"error": PRIVATE}, 400), saying(provider, PRIVATE))
    llm = connect(provider, server.url)
    failure_of(llm)
    failure_of(llm)
    assert caplog.records
    assert PRIVATE not in caplog.text
    assert KEY not in caplog.text


def test_the_host_programs_own_sdk_logs_are_left_alone(server, caplog):
    server.answers(message(RED))
    ask(connect("anthropic", server.url))
    logging.getLogger("anthropic._base_client").warning("the host's own")
    assert "the host's own" in caplog.text


def test_no_trace_is_recorded(server, monkeypatch):
    tracers = []
    monkeypatch.setattr(trace, "get_tracer_provider", lambda: tracers.append("asked for"))
    server.answers(message(RED))
    ask(connect("anthropic", server.url))
    assert tracers == []


@pytest.mark.parametrize(
    ("status", "cause"),
    [(400, "rejected"), (401, "key"), (404, "model"), (429, "rate limit"), (503, "server failed")],
)
def test_an_http_error_names_its_cause_and_is_not_retried(provider, server, status, cause):
    error = {"error": {"type": "error", "message": f"{KEY} {PRIVATE}"}}
    server.answers(Response(error, status, {"x-should-retry": "true"}))
    failure = failure_of(connect(provider, server.url))
    assert f"HTTP {status}" in failure
    assert cause in failure
    assert len(server.requests) == 1


@pytest.mark.parametrize(
    "response", [Response(stall=True), Response(trickle=True)], ids=["silent", "trickling"]
)
def test_a_slow_server_times_out_once(provider, server, response):
    server.answers(response)
    assert "timed out after 0.3 s" in failure_of(connect(provider, server.url, timeout=0.3))
    assert len(server.requests) <= 1


def test_a_server_that_is_down_is_reported(provider):
    with socket.socket() as unheard:
        unheard.bind(("127.0.0.1", 0))
        llm = connect(provider, f"http://127.0.0.1:{unheard.getsockname()[1]}", timeout=3)
        failure = failure_of(llm)
    # macOS ignores a connection to a bound port that is not listening; others refuse it.
    assert "could not be reached" in failure or "timed out" in failure


@pytest.mark.parametrize(
    "body", [b"", f"<html>{PRIVATE}".encode(), b"\xff\xfe", [], {"choices": [], "content": 7}]
)
def test_a_response_of_another_shape_is_reported(provider, server, body):
    server.answers(Response(body))
    assert "malformed response" in failure_of(connect(provider, server.url))


def test_an_oversized_response_is_cut_short(provider, server):
    server.answers(Response(b" " * 40 * 2**20))
    assert "too large" in failure_of(connect(provider, server.url))


def test_a_reply_outside_the_schema_is_reported(provider, server):
    server.answers(saying(provider, json.dumps({"colour": PRIVATE})))
    assert "does not fit the schema" in failure_of(connect(provider, server.url))


@pytest.mark.parametrize(
    ("vendor", "response", "cause"),
    [
        ("openai", completion(None, refusal=PRIVATE), "refused"),
        ("openai", completion(RED, "content_filter"), "refused"),
        ("openai", completion(RED, "length"), "cut off"),
        ("openai", completion(None), "empty"),
        ("anthropic", message(RED, "refusal"), "refused"),
        ("anthropic", message(RED, "max_tokens"), "cut off"),
    ],
)
def test_an_unfinished_answer_is_never_used(server, vendor, response, cause):
    server.answers(response)
    assert cause in failure_of(connect(vendor, server.url))


def test_text_that_is_not_unicode_is_reported(provider, server):
    with pytest.raises(ModelUnavailableError, match="Unicode"):
        connect(provider, server.url).ask("Name the colour.", "\ud800", Answer)


def test_a_model_that_rejects_a_temperature_is_sent_none_from_then_on(server):
    error = {"message": "Unsupported value: 'temperature'.", "param": "temperature"}
    server.answers(Response({"error": error}, 400), completion(RED))
    llm = connect("openai", server.url)
    assert ask(llm) == ask(llm) == Answer(colour="red")
    assert [request.body.get("temperature") for request in server.requests] == [0, None, None]


def test_a_missing_extra_says_what_to_install(provider, server, monkeypatch):
    monkeypatch.setitem(sys.modules, provider, None)
    with pytest.raises(ModelUnavailableError, match=f"`{provider}` extra"):
        connect(provider, server.url)


def test_opening_an_llm_imports_no_sdk_and_sends_nothing(server):
    script = f"""
import sys
from memsieve.domain.providers import LlmSettings
from memsieve.inference.llm import open_llm
for provider in ("openai", "anthropic"):
    open_llm(LlmSettings(provider=provider, model="m", base_url="{server.url}"))
sys.exit("openai" in sys.modules or "anthropic" in sys.modules)
"""
    assert subprocess.run([sys.executable, "-c", script], check=False, timeout=60).returncode == 0
    assert server.requests == []
