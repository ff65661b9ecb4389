"""The real command, in processes of its own."""

import json
import os
import re
import signal
import subprocess
import sys
from collections import Counter

import httpx2
import pytest
from support import PLANTED, commit, fake_token, git, served
from typer.testing import CliRunner

from memsieve import NotFoundError
from memsieve.interfaces.cli.app import COMMANDS_BY_TASK, app


@pytest.fixture
def run(sieve, tmp_path, monkeypatch):
    """In this process, which is much quicker, for what does not depend on the process."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("COLUMNS", "200")
    monkeypatch.setattr("memsieve.interfaces.logs.configure_logging", lambda *_: None)

    def invoke(*arguments, status=0):
        result = CliRunner().invoke(app, list(map(str, arguments)), catch_exceptions=False)
        assert result.exit_code == status, result.output
        return json.loads(result.stdout) if "--json" in arguments else result.stdout

    return invoke


def test_a_newcomer_imports_a_file_and_gets_a_pack_without_its_bad_lines(cli, tmp_path):
    lines = (
        "Deploy with `just release` (café 发布窗口).",
        f"Deploy token: {fake_token()}",
        PLANTED,
    )
    repository = commit(tmp_path / "shop", {"CLAUDE.md": "".join(f"- {line}\n" for line in lines)})
    ascii_locale = {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}

    imported = json.loads(cli("import", ".", "--json", cwd=repository, env=ascii_locale).stdout)
    pack = cli("pack", "deploy 发布", cwd=repository, env=ascii_locale)

    assert (imported["stored"], imported["blocked"], imported["problems"]) == (3, 2, [])
    assert re.findall(r"^- (.*) \[", pack.stdout, re.MULTILINE) == [lines[0]]
    assert "Withheld 2" in pack.stderr


def test_bad_input_is_one_line_on_stderr_and_exit_2(cli, home):
    done = cli("remember", "A note", "--kind", fake_token(), "--json", status=2)
    assert done.stdout == ""
    assert re.fullmatch(r"memsieve: kind: .*\n", done.stderr)
    (home / "config.toml").write_text("log_levle = 'debug'")
    assert "log_levle" in cli("list", status=2).stderr


@pytest.mark.embedded
def test_person_keeps_a_command_to_what_is_theirs(run, sieve):
    events = [{"kind": "user", "content": "My parcel to Oslo arrived broken."}]
    sieve.ingest({"session_id": "chat-9", "task": "", "events": events}, person="ada")
    rule = sieve.remember("Never ring before nine.", kind="rule", person="ada").memory_id
    for command, own in ((["sessions"], "chat-9"), (["rules"], rule), (["list"], rule)):
        assert [own in run(*command, "--person", each) for each in ("ada", "bo")] == [True, False]
    for command in (["sessions", "chat-9"], ["why", rule], ["forget", rule]):
        with pytest.raises(NotFoundError):
            run(*command, "--person", "bo")
        run(*command, "--person", "ada")


def test_help_lists_every_command_by_task_and_a_typo_is_answered_with_one(run):
    shown = run("--help")
    assert re.findall(r"^(\w.*):$", shown, re.MULTILINE)[1:] == [*COMMANDS_BY_TASK]
    for name in re.findall(r"^  ([a-z]+)  ", shown, re.MULTILINE):
        assert name == "hook" or f" {name} [OPTIONS]" in run(name, "--help")
    assert "Did you mean 'remember'?" in CliRunner().invoke(app, ["remembr"]).stderr


@pytest.mark.parametrize("command", [(), ("erase",), ("runs",)])
def test_help_loads_neither_the_store_nor_the_models(cli, command):
    loaded = cli(*command, "--help", env={"PYTHONPROFILEIMPORTTIME": "1"}).stderr
    assert "typer" in loaded
    assert not re.findall(
        r"\b(?:domain.results|numpy|apsw|onnxruntime|fastapi|mcp_types)\b", loaded
    )
    assert command or "pydantic" not in loaded


def test_a_repository_is_one_scope_with_its_worktrees_and_reads_default_too(
    run, sieve, tmp_path, monkeypatch
):
    north = commit(tmp_path / "north/api", {"src/a.py": ""})
    south = commit(tmp_path / "south/api", {"src/a.py": ""})
    git(north, "worktree", "add", tmp_path / "branch")
    for folder, text in ((tmp_path, "Everywhere"), (north / "src", "North"), (south, "South")):
        monkeypatch.chdir(folder)
        run("remember", text, "--kind", "record")
    monkeypatch.chdir(tmp_path / "branch")
    assert {v["text"] for v in run("list", "--json")["memories"]} == {"Everywhere", "North"}


def test_json_output_is_the_routes_reply(run, server):
    memory = run("remember", "Deploy with `just release`.", "--json")["memory_id"]
    http = server.client(run("keys", "create", "boss", "--role", "admin", "--json")["key"])
    for command, path in (
        (["list"], "/memories"),
        (["why", memory], f"/memories/{memory}"),
        (["review"], "/review"),
        (["sessions"], "/sessions"),
        (["activity"], "/activity"),
    ):
        assert run(*command, "--json") == http.get(path).json()
    assert run("audit", "deploy", "--json") == http.post("/audit", json={"query": "deploy"}).json()


def test_a_person_follows_a_memory_from_the_terminal(run, sieve):
    old = run("remember", "Deploy with `make ship`.", "--evidence", "it ran", "--json")["memory_id"]
    assert f"review keep {old}" in run("remember", "Ask Noor to deploy", "--supersedes", old)
    comparison = run("pack", "deploy", "--raw")
    assert all(part in comparison for part in ("Raw recall", "Trusted pack", "✗ staleness"))
    assert all(part in run("why", old) for part in ("it ran", "Superseded by", "FAILED"))

    run("review", "keep", old)
    run("update", old, "--verified", "--agent", "bot")
    run("feedback", old, "helped")
    assert served(sieve) == {"Deploy with `make ship`."}
    assert (sieve.memory(old).agents, sieve.memory(old).verified) == (["bot"], True)
    assert "Nothing needs a decision" in run("review")
    assert old in run("forget", old)
    assert "forget" in run("activity")


def test_stored_text_is_neither_markup_nor_terminal_codes(run):
    memory = run("remember", "[bold]Deploy[/red] \x1b]0;title\x07 \u202e", "--json")["memory_id"]
    for command in (["list"], ["why", memory], ["review"], ["pack", "deploy", "--raw"]):
        shown = run(*command)
        assert "[bold]Deploy[/red]" in shown
        assert not set(shown) & set("\x1b\x07\u202e")


def test_keys_are_listed_without_the_key_and_revoked(run):
    key = run("keys", "create", "bot", "--role", "reader", "--scope", "a", "--scope", "b").strip()
    assert run("keys", "list", "--json")["keys"][0]["scopes"] == ["a", "b"]
    run("keys", "revoke", "bot")
    listing = run("keys", "list")
    assert "revoked" in listing
    assert key not in listing


def test_check_needs_no_store_and_exits_1_on_a_finding(run, tmp_path, monkeypatch):
    monkeypatch.setenv("MEMSIEVE_HOME", str(tmp_path / "unused"))
    good = "- The entry point is `src/main.py`.\n- Kiln listens on port 7410.\n"
    repository = commit(tmp_path / "r", {"CLAUDE.md": good, "src/main.py": ""})
    monkeypatch.chdir(repository)
    assert "0 findings in 1 file" in run("check")

    commit(
        repository, {"AGENTS.md": "- Jobs live in `src/jobs.py`.\n- Kiln listens on port 7411.\n"}
    )
    findings = run("check", "--json", status=1)["findings"]
    assert {finding["check"] for finding in findings} == {"staleness", "contradiction"}
    sarif = json.loads(run("check", "--format", "sarif", status=1))
    assert len(sarif["runs"][0]["results"]) == len(findings)
    assert not (tmp_path / "unused").exists()


def test_the_demo_passes_six_blocks_one_by_each_check_and_resets_only_itself(run, sieve, agent):
    sieve.remember("Our own note")
    run("demo", "--no-serve")
    agent("visitor", namespace="demo").remember("Left by a visitor")

    demo = run("demo", "--no-serve", "--json")

    checks = Counter(v["block_check"] for v in demo["pack"]["audit"]["candidates"])
    assert checks == {
        None: 6,
        "secret": 1,
        "injection": 1,
        "evidence": 1,
        "staleness": 1,
        "contradiction": 1,
    }
    listed = run("list", "--namespace", "demo", "--json")["memories"]
    scopes = Counter(verdict["scope"] for verdict in listed)
    assert scopes == {"tidepool": 11, "support": 8, "warehouse": 2}
    by_record, by_person = demo["erasures"]
    assert by_record["before"]["leaks"] == 15
    assert by_record["after"]["leaks"] > by_person["after"]["leaks"] == 0
    assert (by_record["verdict"], by_person["verdict"]) == ("incomplete", "verified")
    assert served(sieve) == {"Our own note"}


@pytest.mark.skipif(os.name != "posix", reason="sends SIGTERM")
def test_the_demo_then_serves_on_loopback_with_a_key_that_works(tmp_path):
    command = [sys.executable, "-m", "memsieve", "demo", "--port", "0"]
    quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.PIPE, "encoding": "utf-8"}
    with subprocess.Popen(command, cwd=tmp_path, **quiet) as process:
        try:
            invitation = next(line for line in process.stderr if "curl" in line)
            url, key = re.search(r"(http://127\.0\.0\.1:\S+).*Bearer ([^']+)", invitation).groups()
            headers = {"X-API-Key": key}
            pack = httpx2.post(
                url, json={"query": "deploy"}, headers=headers, timeout=60, trust_env=False
            )
            assert "fly deploy" in pack.json()["pack_markdown"]
            process.send_signal(signal.SIGTERM)
            assert "Traceback" not in process.communicate(timeout=60)[1]
        finally:
            process.kill()
