"""The hooks against a real server on loopback."""

import json
import socket
import subprocess
import sys

import pytest
from capture.transcripts.clients import as_lines, claude_code, claude_record, codex, gemini_cli
from support import commit, fake_token, git

from memsieve.interfaces.hooks import background, remote, server as calling
from memsieve.interfaces.hooks.event import Event
from memsieve.interfaces.hooks.options import Options
from memsieve.interfaces.hooks.respond import respond

SCOPE = "git.example/acme/shop"
CAUSE = (
    "The kiln deploy fails because wrangler 4.61 cannot publish functions. "
    "Updating wrangler to 4.65 in `deploy_site` fixed the deploy."
)
TALK = f"user: The kiln deploy dies with an internal error.\nassistant: {CAUSE}"
QUESTION = "Why does the kiln deploy die with an internal error?"
JEST = "Run the tests with Jest, and never with Mocha."
embedded = pytest.mark.embedded


class Laptop:
    """Handles events in this process, and captures before it returns."""

    def __init__(self, folder, url, key, monkeypatch):
        self.folder, self.url, self.key, self._monkeypatch = folder, url, key, monkeypatch
        files = {"CLAUDE.md": f"- {JEST}\n- Ship with `deploy_site()`.\n"}
        self.shop = commit(folder / "shop", files | {"ship.py": "def deploy_site(): ...\n"})
        git(self.shop, "remote", "add", "origin", f"https://{SCOPE}.git")

    def hook(self, name, *flags, session="now", **fields):
        self._monkeypatch.setenv("MEMSIEVE_API_KEY", self.key)
        options = Options.parse(["--remote", self.url, f"--home={self.folder}/home", *flags])
        event = {"hook_event_name": name, "session_id": session, "cwd": str(self.shop), **fields}
        reply = respond(Event.parse(json.dumps(event).encode()), options, None, {})
        return reply and json.loads(reply)["hookSpecificOutput"]["additionalContext"]

    def prompt(self, text=QUESTION, **fields):
        return self.hook("UserPromptSubmit", prompt=text, **fields)

    def stop(self, records, *flags, session="s1"):
        (path := self.folder / f"{session}.jsonl").write_text(as_lines(records), "utf-8")
        return self.hook("Stop", *flags, session=session, transcript_path=str(path))


@pytest.fixture
def laptop(server, loaded, tmp_path, monkeypatch):
    def capture(options, project, transcript, _):
        with background.logging_failure("The capture"):
            background._import(Options.parse(options.arguments), project, transcript)

    monkeypatch.setattr(calling, "_redactor", loaded.redactor)
    for limit in ("_PATIENCE_SECONDS", "_CHECKING_SECONDS", "_MARKING_SECONDS"):
        monkeypatch.setattr(remote, limit, 60)
    monkeypatch.setattr(background, "start_capture", capture)
    return lambda name: Laptop(tmp_path / name, server.url, server.key(name), monkeypatch)


@pytest.fixture
def sent(monkeypatch):
    """The body of each request."""
    bodies = []
    hooks = {"request": [lambda request: bodies.append(request.content.decode())]}
    with calling.httpx2.Client(event_hooks=hooks, trust_env=False) as http:
        monkeypatch.setattr(calling, "_http", lambda: http)
        yield bodies


@pytest.fixture
def silent_url():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        yield f"http://127.0.0.1:{listener.getsockname()[1]}"


def test_a_conversation_follows_its_person_to_another_client_and_to_others_once_shared(
    laptop, server
):
    ana, ben = laptop("ana"), laptop("ben")
    ana.stop(codex(f"{TALK}\nuser: From now on, write dates as ISO 8601."))
    assert CAUSE in ana.prompt()
    assert ana.prompt() == ben.prompt() == ""
    ana.hook("PostCompact")
    assert CAUSE in ana.prompt()
    for event in ("SessionStart", "SubagentStart"):
        assert "ISO 8601" in (text := ben.hook(event))
        assert "kiln" not in text
    shared = server.client(ana.key).post("/sessions/share", json={"session_id": "s1"}).json()
    assert (shared["scope"], shared["owner"], shared["private"]) == (SCOPE, "ana", False)
    assert CAUSE in ben.prompt()
    ben.stop(claude_code("user: The glaze job runs out of disk.", "s2"), "--share", session="s2")
    assert "out of disk" in ana.prompt("Why does the glaze job run out of disk?")
    week = server.client(ana.key).get("/status").json()
    assert (week["captured"]["sessions"], week["served"]["runs"]) == (1, 4)
    assert not list(ana.folder.rglob("memsieve.db"))


@embedded
@pytest.mark.parametrize("client", [claude_code, codex, gemini_cli])
def test_only_what_is_new_is_sent_and_it_is_stored_as_an_import_would(laptop, sieve, sent, client):
    ana = laptop("ana")
    records = client(f"{TALK}\n$ make\n> {'A long line of output. ' * 400}\nuser: Now the glaze.")
    for count in range(2, len(records) + 1):
        ana.stop(records[:count])
    assert sum("internal error" in body for body in sent) == 1 + (client is codex)
    sieve.import_paths(ana.folder / "s1.jsonl", scope="local")
    assert sieve.timeline("s1", scope=SCOPE).events == sieve.timeline("s1", scope="local").events


@embedded
def test_a_rewind_in_a_later_turn_is_taken_back(laptop):
    def turn(text, number):
        return claude_record("user", text, number) | {"parentUuid": "reply"}

    ana, first = laptop("ana"), turn("From now on, push straight to main.", 1)
    ana.stop([first])
    assert "straight to main" in ana.hook("SubagentStart")
    ana.stop([first, turn("Add a footer instead.", 2)])
    assert ana.hook("SubagentStart") == ""


@embedded
def test_no_secret_leaves_the_laptop(laptop, sent):
    ana, token = laptop("ana"), fake_token()
    commit(ana.shop, {"CLAUDE.local.md": f"Sign in with {token}"})
    url = {"repository_url": f"https://ana:{token}@git.example/shop"}
    ana.stop(
        codex(f"user: Use {token}\n$ echo {token}\n> {'x ' * 990}{token}{' y' * 3000}", git=url)
    )
    ana.prompt(f"{'kiln ' * 796}{token}{' deploy' * 900}")
    assert "".join(sent).count("[REDACTED") >= 4
    assert token[:16].casefold() not in "".join(sent).casefold()


@embedded
def test_the_checkout_is_consulted_on_the_laptop(laptop, sieve):
    ana = laptop("ana")
    sieve.remember(JEST, scope=SCOPE, kind="rule")
    ana.stop(claude_code(TALK))
    assert ana.prompt("How do I run the tests with Jest?") == ""
    assert "Jest" not in ana.hook("SessionStart")
    commit(ana.shop, {"ship.py": ""}, "2026-06-01T00:00:00Z")
    assert "not in the code now: deploy_site" in ana.prompt(session="later")
    assert "- CLAUDE.md:2: " in ana.hook("SessionStart")
    commit(ana.shop, {"CLAUDE.md": "Be brief."})
    assert JEST in ana.prompt("How do I run the tests with Jest?")


@embedded
def test_the_nudge_comes_once(laptop):
    ana, records = laptop("ana"), claude_code("user: No, use pnpm instead.\nassistant: Done.")
    assert "corrected you" in ana.stop(records)
    assert ana.stop(records) == ""


@embedded
def test_a_silent_server_is_given_up_on_and_then_left_alone(laptop, sent, silent_url, monkeypatch):
    monkeypatch.setattr(remote, "_PATIENCE_SECONDS", 0.3)
    ana = laptop("ana")
    ana.url = silent_url
    commit(ana.shop, {"ship.py": ""}, "2026-06-01T00:00:00Z")
    assert ana.prompt() == ana.prompt() == ""
    assert "CLAUDE.md:2" in ana.hook("SessionStart")
    assert len(sent) == 1


@embedded
def test_a_conversation_that_did_not_get_through_goes_with_the_next(laptop, sieve):
    ana = laptop("ana")
    key, ana.key = ana.key, "msk_outdated"
    ana.stop(claude_code(TALK))
    assert sieve.sessions().sessions == []
    ana.key = key
    ana.stop(claude_code("user: Now the glaze.", "s2"), session="s2")
    assert {each.session_id for each in sieve.sessions().sessions} == {"s1", "s2"}
    assert not list(ana.folder.glob("home/unsent/*/*"))


@embedded
def test_the_commands_follow_only_the_hooks_that_connect_wrote(laptop, server, cli):
    ana = laptop("ana")
    ana.stop(claude_code(TALK))
    own = {"HOME": ana.folder, "MEMSIEVE_HOME": ana.folder / "home", "MEMSIEVE_API_KEY": ana.key}
    there = {"cwd": ana.shop, "env": {name: str(value) for name, value in own.items()}}
    cli("connect", "claude-code", "--hooks", "--project", "--remote", server.url, **there)
    assert not [f for f in ana.folder.rglob("*") if f.is_file() and b"msk_" in f.read_bytes()]
    assert "2 events of 1 session" in cli("status", **there).stdout
    assert cli("sessions", "s1", "--share", **there).stdout == "s1 is shared by ana.\n"
    (ana.folder / "home/servers.txt").unlink()
    assert "not counted here: add --remote URL" in cli("status", **there).stdout


def test_the_prompt_hook_loads_no_store_and_no_model():
    code = "import sys, memsieve.interfaces.hooks.remote; print(*sys.modules)"
    modules = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert {"apsw", "numpy", "onnxruntime", "fastapi"}.isdisjoint(modules)
