import json
import os
import secrets
import socket
import sys
import traceback
from pathlib import Path

import pytest
from pydantic import BaseModel

from memsieve.domain.errors import ModelUnavailableError
from memsieve.domain.providers import LlmSettings
from memsieve.inference.llm import open_llm

PRIVATE = "the-merger-closes-in-märz"


class Answer(BaseModel):
    colour: str


class FakeCodex:
    def __init__(self, folder):
        self.folder = folder
        self.acts()

    def acts(self, **script):
        usual = {"login": "Logged in using ChatGPT", "reply": '{"colour": "grün"}', "watched": []}
        (self.folder / "script.json").write_text(json.dumps(usual | script), encoding="utf-8")

    @property
    def call(self):
        path = self.folder / "call.json"
        return json.loads(path.read_text(encoding="utf-8")) if path.exists() else None


@pytest.fixture
def codex(tmp_path, monkeypatch):
    command = f'"{sys.executable}" -S "{Path(__file__).with_name("fake_codex.py")}"'
    if sys.platform == "win32":
        (tmp_path / "codex.cmd").write_text(f"@{command} %*\n", encoding="utf-8")
    else:
        (tmp_path / "codex").write_text(f'#!/bin/sh\nexec {command} "$@"\n', encoding="utf-8")
        (tmp_path / "codex").chmod(0o755)
    monkeypatch.setenv("PATH", str(tmp_path), prepend=os.pathsep)
    monkeypatch.setenv("FAKE_CODEX", str(tmp_path))
    monkeypatch.setenv("CODEX_HOME", str(tmp_path))
    return FakeCodex(tmp_path)


def ask(**settings):
    return open_llm(LlmSettings(provider="codex", **settings)).ask("Name it.", PRIVATE, Answer)


def failure(**settings):
    with pytest.raises(ModelUnavailableError) as caught:
        ask(**settings)
    assert PRIVATE not in "".join(traceback.format_exception(caught.value))
    return str(caught.value)


def test_the_question_goes_on_stdin_with_a_schema(codex):
    assert ask(model="small") == Answer(colour="grün")
    assert codex.call["prompt"].startswith("Name it.")
    assert codex.call["prompt"].endswith("\n" + PRIVATE)
    assert codex.call["schema"]["additionalProperties"] is False
    assert codex.call["options"]["model"] == "small"


def test_codex_runs_without_tools_in_an_empty_folder_that_is_then_removed(codex):
    ask()
    options = codex.call["options"]
    assert options["sandbox"] == "read-only"
    assert all(options[flag] for flag in ("ephemeral", "ignore_user_config", "ignore_rules"))
    assert {"shell_tool", "unified_exec", "apps", "plugins", "hooks"} <= set(options["disable"])
    assert {"web_search=disabled", "analytics.enabled=false"} <= set(options["config"])
    assert codex.call["files"] == []
    assert not Path(codex.call["folder"]).parent.exists()


def test_codex_finds_its_login_but_no_api_key(codex, monkeypatch):
    withheld = [
        "OPENAI_API_KEY",
        "OPENAI_BASE_URL",
        "CODEX_API_KEY",
        "CODEX_ACCESS_TOKEN",
        "CODEX_EXEC_SERVER_URL",
        "ANTHROPIC_API_KEY",
        "HF_TOKEN",
        "MEMSIEVE_DATABASE_URL",
    ]
    for name in withheld:
        monkeypatch.setenv(name, secrets.token_hex(8))
    codex.acts(watched=[*withheld, "CODEX_HOME", "PATH"])
    ask()
    assert sorted(codex.call["environment"]) == ["CODEX_HOME", "PATH"]


def test_nothing_is_sent_if_the_models_tools_cannot_be_taken_away(codex):
    codex.acts(catalog="error: unrecognized subcommand")
    assert "did not list its models" in failure()
    assert codex.call is None


def test_a_login_kept_in_the_keyring_is_still_found(codex):
    config = 'cli_auth_credentials_store = "keyring"'
    (codex.folder / "config.toml").write_text(config, encoding="utf-8")
    ask()
    assert "cli_auth_credentials_store=keyring" in codex.call["options"]["config"]


@pytest.mark.parametrize("login", ["Not logged in", f"Logged in using an API key - {PRIVATE}"])
def test_nothing_is_sent_without_a_chatgpt_login(codex, login):
    codex.acts(login=login)
    assert "codex login" in failure()
    assert codex.call is None


@pytest.mark.parametrize(
    ("script", "cause"),
    [
        ({"error": f"ERROR: {PRIVATE}"}, "exit code 1"),
        ({"error": "ERROR: You've hit your usage limit."}, "usage limit"),
        ({"error": "Error: Unknown feature flag: apps"}, "does not know an option"),
        ({"reply": None}, "empty reply"),
        ({"reply": PRIVATE}, "does not fit the schema"),
    ],
)
def test_a_failure_names_its_cause(codex, script, cause):
    codex.acts(**script)
    assert cause in failure()


def test_a_timeout_ends_codex_and_its_children(codex):
    with socket.create_server(("127.0.0.1", 0)) as listener:
        listener.settimeout(10)
        codex.acts(hang_on_port=listener.getsockname()[1])
        assert "timed out after 3 s" in failure(timeout=3)
        child, _ = listener.accept()
        with child:
            child.settimeout(10)
            assert has_hung_up(child)
    assert not Path(codex.call["folder"]).exists()


def has_hung_up(connection):
    try:
        return connection.recv(1) == b""
    except ConnectionResetError:
        return True


def test_a_missing_cli_says_what_to_install(tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", str(tmp_path))
    assert "npm install -g @openai/codex" in failure()
