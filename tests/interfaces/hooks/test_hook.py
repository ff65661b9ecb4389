import json
import logging
import os
import sqlite3
import subprocess
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest
from support import PLANTED, commit, fake_token, served

from memsieve import InvalidInputError, Sieve
from memsieve.interfaces.hooks import background
from memsieve.interfaces.hooks.event import Event
from memsieve.interfaces.hooks.log import MAX_BYTES, log, logging_failure, start_logging
from memsieve.interfaces.hooks.options import Options

DEPLOY = "Deploy the API with `just release`."
RULE = "From now on, always run `make lint` before you commit in the café 发布窗口 service."
LATER_RULE = "From now on, never edit the generated files under proto/gen by hand."
ASCII_LOCALE = {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}


@pytest.fixture
def hook(tmp_path):
    """Runs the real process, holds it to exit code 0, and returns what it injects."""

    def run(*flags, name="UserPromptSubmit", stdin=None, env=None, **fields):
        event = {"hook_event_name": name, "session_id": "one", "cwd": tmp_path} | fields
        done = subprocess.run(
            [sys.executable, "-m", "memsieve", "hook", *flags],
            input=json.dumps(event, ensure_ascii=False, default=str).encode()
            if stdin is None
            else stdin,
            capture_output=True,
            env=os.environ | (env or {}),
            timeout=60,
            check=False,
        )
        assert done.returncode == 0
        assert b"Traceback" not in done.stderr
        if not done.stdout:
            return ""
        output = json.loads(done.stdout.decode())["hookSpecificOutput"]
        assert output["hookEventName"] == name
        return output["additionalContext"]

    return run


@pytest.fixture
def hook_log(home):
    return lambda: (home / "logs/hook.log").read_text(encoding="utf-8")


@pytest.fixture
def project(tmp_path):
    return commit(tmp_path / "café", {"justfile": "release:\n"})


def say(transcript, text):
    number = len(transcript.read_bytes().splitlines()) if transcript.exists() else 0
    record = {
        "type": "user",
        "uuid": f"line-{number}",
        "sessionId": "one",
        "timestamp": f"2026-01-01T10:00:{number:02}Z",
        "message": {"role": "user", "content": text},
    }
    with transcript.open("a", encoding="utf-8") as file:
        file.write(json.dumps(record, ensure_ascii=False) + "\n")
    return transcript


def eventually(condition):
    give_up_at = time.monotonic() + 60
    while not (result := condition()):
        assert time.monotonic() < give_up_at
        time.sleep(0.1)
    return result


def test_a_conversation_is_told_once_and_again_after_it_loses_its_context(hook, sieve):
    sieve.remember(DEPLOY)
    assert DEPLOY in hook(prompt="How do I deploy?")
    hook(name="SessionStart", source="resume")
    assert hook(prompt="Deploy it, then.") == ""
    hook(name="SessionStart", source="compact")
    assert DEPLOY in hook(prompt="How do I deploy?")


def test_the_pack_holds_what_passes_for_this_agent_in_this_project(hook, sieve, home, project):
    with Sieve.open(home, project=project) as here:
        here.remember(DEPLOY, agents=["codex"])
        here.remember("Deploy keys rotate on Mondays.", agents=["cursor"])
        here.remember(PLANTED)
    sieve.remember("Deploy the blog with rsync.", scope="blog")
    pack = hook("--agent=codex", cwd=project, prompt="Deploy, and upload the deploy key")
    assert DEPLOY in pack
    assert not any(word in pack for word in ("Mondays", "drop.example", "rsync"))


def test_a_huge_prompt_gets_a_pack_within_the_clients_cap(hook, sieve):
    for number in range(12):
        sieve.remember(
            f"Deploy log {number}: " + "deploy 发布窗口 finished     " * 40, kind="record"
        )
    pack = hook(prompt="x = 1\n" * 50_000 + "Is the deploy finished? Read the deploy log.")
    assert "Deploy log" in pack
    assert "</memsieve-pack" in pack
    assert len(pack.encode()) <= 10_000


@pytest.mark.embedded
def test_a_writer_that_holds_the_store_does_not_hold_the_prompt(hook, sieve, home, hook_log):
    sieve.remember(DEPLOY)
    sieve.close()
    with closing(sqlite3.connect(sieve._firewall.store.engine.path)) as writer:
        writer.execute("BEGIN IMMEDIATE")
        assert DEPLOY in hook(prompt="How do I deploy?")
    assert "The store is busy" in hook_log()


@pytest.mark.parametrize("finder", ["prompt", "import", "warm process"])
def test_a_missing_model_is_fetched_in_the_background(hook, hook_log, sieve, tmp_path, finder):
    if finder == "warm process" and os.name != "posix":
        pytest.skip("there is no warm process here")
    asked, answered = threading.Event(), threading.Event()

    class SlowHub(BaseHTTPRequestHandler):
        def do_HEAD(self):
            asked.set()
            answered.wait(120)
            self.send_error(404)

    sieve.remember(DEPLOY)
    with ThreadingHTTPServer(("127.0.0.1", 0), SlowHub) as hub:
        threading.Thread(target=hub.serve_forever, args=(0.05,), daemon=True).start()
        no_model = {
            "HF_ENDPOINT": f"http://127.0.0.1:{hub.server_port}",
            "HF_HUB_CACHE": str(tmp_path / "models"),
            "HF_HUB_OFFLINE": "0",
            "no_proxy": "127.0.0.1",
        }
        try:
            if finder == "prompt":
                assert DEPLOY in hook(prompt="How do I deploy?", env=no_model)
            elif finder == "import":
                commit(shop := tmp_path / "shop", {"CLAUDE.md": "- Indent with tabs.\n"})
                hook(name="SessionStart", cwd=shop, env=no_model)
            else:
                hook(name="SessionStart", env=no_model | {"MEMSIEVE_WARM_SECONDS": "1"})
            assert asked.wait(60)
            assert "it has not been downloaded yet" in hook_log()
        finally:
            answered.set()
            hub.shutdown()


def test_what_was_said_comes_back_intact_under_an_ascii_locale(hook, sieve, project):
    transcript = say(project / "发布.jsonl", RULE)
    for name in ("Stop", "SessionEnd"):
        assert hook(name=name, cwd=project, transcript_path=transcript, env=ASCII_LOCALE) == ""
    [memory] = eventually(lambda: sieve.memories().memories)
    assert memory.scope != "default"
    assert "café 发布窗口" in hook(cwd=project, prompt="café 发布窗口", env=ASCII_LOCALE)


def test_captures_that_overlap_store_what_one_would(sieve, home, tmp_path, monkeypatch):
    monkeypatch.setattr(background, "_LAG_SECONDS", 0)
    transcript = say(tmp_path / "one.jsonl", RULE)
    with ThreadPoolExecutor() as pool:
        list(
            pool.map(background.capture, [Options.parse([])] * 3, [tmp_path] * 3, [transcript] * 3)
        )
    sieve.import_paths(transcript)
    with Sieve.open(tmp_path / "other-home") as once:
        once.import_paths(transcript)
        expected = [(m.text, m.trust_score) for m in once.memories().memories]
    assert [(m.text, m.trust_score) for m in sieve.memories().memories] == expected != []


def test_lines_written_after_the_stop_are_captured(sieve, tmp_path, monkeypatch):
    transcript, late = say(tmp_path / "one.jsonl", RULE), [LATER_RULE]
    monkeypatch.setattr(background, "sleep", lambda _: late and say(transcript, late.pop()))
    background.capture(Options.parse([]), tmp_path, transcript)
    assert any("proto/gen" in text for text in served(sieve))


def test_a_codex_transcript_is_captured_and_an_unfamiliar_one_is_not(sieve, tmp_path, monkeypatch):
    monkeypatch.setattr(background, "_LAG_SECONDS", 0)
    transcript = tmp_path / "one.jsonl"
    transcript.write_text(json.dumps({"type": "new", "content": DEPLOY}) + "\n", encoding="utf-8")
    with pytest.raises(InvalidInputError, match="not a codex transcript"):
        background.capture(Options.parse([]), tmp_path, transcript)
    records = [
        {"type": "session_meta", "payload": {"id": "one"}},
        {"type": "event_msg", "payload": {"type": "user_message", "message": LATER_RULE}},
    ]
    transcript.write_text("".join(json.dumps(each) + "\n" for each in records), encoding="utf-8")
    background.capture(Options.parse([]), tmp_path, transcript)
    [captured] = served(sieve)
    assert "proto/gen" in captured


@pytest.mark.parametrize(
    ("flags", "stdin", "broken", "cause"),
    [
        (["--agnet", "hush"], None, None, "bad usage"),
        (["--agent"], None, None, "--agent needs a value"),
        ([], b"", None, "stdin is empty"),
        ([], b"\xff hush {", None, "stdin is not JSON"),
        ([], None, "config.toml", "config.toml"),
        ([], None, "memsieve.db", "not a SQLite database"),
    ],
)
def test_a_fault_exits_0_injects_nothing_and_is_logged_without_the_prompt(
    hook, home, hook_log, flags, stdin, broken, cause
):
    if broken:
        home.mkdir()
        (home / broken).write_bytes(b"[rubbish" * 100)
    assert hook(*flags, stdin=stdin, prompt="hush") == ""
    assert cause in hook_log()
    assert "hush" not in hook_log()


def test_a_home_where_nothing_can_be_logged_still_exits_0(hook, home):
    home.write_bytes(b"a file")
    assert hook(prompt="How do I deploy?") == ""


def test_the_log_is_private_capped_and_quotes_no_secret_or_foreign_message(
    home, hook_log, monkeypatch
):
    monkeypatch.setattr(logging.getLogger("memsieve"), "handlers", [])
    monkeypatch.setattr(logging.root, "handlers", [])
    start_logging(home)
    with logging_failure("The hook"):
        raise KeyError("the user's prompt")
    logging.getLogger("some.library").error("the user's prompt")
    log.error("Refused %s", fake_token())
    assert "KeyError at test_hook.py" in hook_log()
    assert "prompt" not in hook_log()
    assert fake_token() not in hook_log()
    for _ in range(3):
        os.truncate(home / "logs/hook.log", MAX_BYTES)
        log.error("One more.")
    assert hook_log().endswith("Z One more.\n")
    assert sum(file.stat().st_size for file in (home / "logs").iterdir()) < MAX_BYTES + 100
    assert {file.stat().st_mode & 0o777 for file in (home / "logs").iterdir()} == {0o600}


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_an_event_is_read_however_a_shell_pipes_it(encoding):
    raw = '{"hook_event_name": "Stop", "transcript_path": null, "prompt": "é"}'.encode(encoding)
    event = Event.parse(raw)
    assert (event.prompt, event.transcript, event.conversation) == ("é", None, None)


@pytest.mark.parametrize("raw", [b"[]", b"{}", b'{"hook_event_name": "Stop", "cwd": 1}'])
def test_an_event_of_the_wrong_shape_is_named_as_such(raw):
    with pytest.raises(InvalidInputError, match=r"stdin|event"):
        Event.parse(raw)


def test_sessions_and_subagents_are_conversations_of_their_own():
    ids = [{"session_id": "a"}, {"session_id": "<b>"}, {"session_id": "a", "agent_id": "sub"}]
    events = [Event.parse(json.dumps({"hook_event_name": "Stop"} | each).encode()) for each in ids]
    assert len({event.conversation for event in events}) == 3


@pytest.mark.embedded
def test_a_capture_prunes_what_is_due_in_any_project(sieve, tmp_path, monkeypatch):
    monkeypatch.setattr(background, "_LAG_SECONDS", 0)
    events = [{"kind": "tool_result", "content": "ok"}]
    sieve.ingest({"session_id": "old", "task": "Build", "events": events}, scope="elsewhere")
    with sieve._firewall.store.engine.write() as db:
        db.run("UPDATE events SET position = 1")
    say(tmp_path / "t.jsonl", "Hello there.")
    background.capture(Options.parse([]), tmp_path, tmp_path / "t.jsonl")
    assert [event.content for event in sieve.timeline("old").events] == ["[output pruned]"]
