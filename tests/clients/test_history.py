"""`connect` finds a project's earlier conversations, and imports them only with consent."""

import io
import json
import sys

import pytest
from capture.transcripts.clients import CLIENTS, as_lines
from support import commit, git

from memsieve import InvalidInputError
from memsieve.capture.history import transcripts_of
from memsieve.interfaces.cli import options
from memsieve.interfaces.cli.connect import connect

PLACES = {
    "claude-code": ".claude/projects/{0}/{0}.jsonl",
    "codex": ".codex/sessions/2026/03/02/rollout-{0}.jsonl",
    "gemini-cli": ".gemini/tmp/{0}/chats/session-1.jsonl",
    "copilot-cli": ".copilot/session-state/{0}/events.jsonl",
}

pytestmark = pytest.mark.embedded


@pytest.fixture
def project(tmp_path):
    return commit(tmp_path / "shop", {"src/a.py": ""})


@pytest.fixture
def hold(user):
    def conversation(client, name, folder):
        path = user / PLACES[client].format(name)
        path.parent.mkdir(parents=True, exist_ok=True)
        text = as_lines(CLIENTS[client]("user: Hello", name))
        path.write_text(text.replace('"/home/dev/shop"', json.dumps(str(folder))), encoding="utf-8")
        if client == "gemini-cli":
            (path.parent.parent / ".project_root").write_text(str(folder), encoding="utf-8")
        return path

    return conversation


@pytest.mark.parametrize("client", PLACES)
def test_only_the_conversations_of_this_repository_are_found(client, project, tmp_path, hold):
    git(project, "worktree", "add", "-q", str(tmp_path / "branch"))
    folders = [project, project / "src", project / "deleted", tmp_path / "branch"]
    ours = [hold(client, f"ours-{number}", folder) for number, folder in enumerate(folders)]
    hold(client, "nested", commit(project / "vendor", {"b.py": ""}))
    hold(client, "alike", tmp_path / "shop-2")
    hold(client, "broken", project).write_bytes(b"\xff{")
    outside = hold(client, "outside", tmp_path)
    assert transcripts_of(client, project / "src") == ours
    assert transcripts_of(client, tmp_path) == [outside]


@pytest.mark.parametrize(
    ("flags", "is_terminal", "answer", "is_imported"),
    [
        ({}, True, "y\n", True),
        ({}, True, "\n", False),
        ({}, False, "y\n", False),
        ({"as_json": True}, True, "y\n", False),
        ({"import_history": True}, False, "", True),
        ({"import_history": False}, True, "y\n", False),
        ({"import_history": True, "dry_run": True}, True, "y\n", False),
    ],
)
def test_nothing_is_imported_without_consent(
    sieve, project, hold, monkeypatch, capsys, flags, is_terminal, answer, is_imported
):
    hold("codex", "s1", project)
    monkeypatch.chdir(project)
    monkeypatch.setattr(options, "start_logging", lambda: None)
    monkeypatch.setattr(sys, "stdin", io.StringIO(answer))
    for stream in (sys.stdin, sys.stderr):
        monkeypatch.setattr(stream, "isatty", lambda: is_terminal)
    connect("codex", **flags)
    assert len(sieve.sessions().sessions) == is_imported
    assert ("1 event in 1 session" in capsys.readouterr().out) is is_imported


def test_an_import_that_cannot_be_made_is_refused_before_any_change(user):
    with pytest.raises(InvalidInputError, match="--import cannot"):
        connect("codex", import_history=True, remove=True)
    assert list(user.iterdir()) == []
