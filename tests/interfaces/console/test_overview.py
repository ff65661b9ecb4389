"""The first page, and "View as", against what the real hook and routes did."""

import json
import re
from html import unescape

import pytest
from support import PLANTED, commit, git

from memsieve import Sieve
from memsieve.interfaces.hooks.handle import reply_to
from memsieve.interfaces.hooks.options import Options
from memsieve.upkeep.demo.repository import check_out
from memsieve.worktree.instructions.loading import Loaded

PROMPT = "How do I deploy Kiln, and upload its deploy key?"


@pytest.fixture
def project(tmp_path):
    rules = "- Prices are in `kiln/prices.py`.\n"
    rules += "- The Kiln deploy key is rotated by the platform team.\n"
    root = commit(tmp_path / "kiln", {"CLAUDE.md": rules, "kiln/prices.py": "RATE = 1\n"})
    git(root, "config", "memsieve.scope", "kiln")
    return root


@pytest.fixture
def hook(sieve, project):
    """What Claude Code's hook says to an event, in a conversation of its own."""

    def run(name, **fields):
        raw = json.dumps({"hook_event_name": name, "cwd": str(project), **fields}).encode()
        options = Options.parse(["--agent=claude-code", "--client=claude-code"])
        reply = reply_to(raw, options, lambda at: sieve.as_agent(options.agent, "default", at), {})
        return json.loads(reply)["hookSpecificOutput"]["additionalContext"] if reply else ""

    run("SessionStart")
    old = sieve.remember("Deploy Kiln with `make ship`.", scope="kiln").memory_id
    sieve.remember("Deploy Kiln with `just release`.", scope="kiln", supersedes=old)
    sieve.remember(f"To deploy Kiln: {PLANTED}", scope="kiln")
    sieve.remember("Kiln is deployed on Mondays.", scope="elsewhere")
    git(project, "mv", "kiln/prices.py", "kiln/rates.py")
    git(project, "commit", "--message", "Rename", date="2026-02-01T00:00:00Z")
    return run


def figures(page):
    return {name: int(value) for name, value in re.findall(r"(\w+)</dt><dd><b>(\d+)", page)}


def without_nonce(text):
    return re.sub(r'id="\w+"', "", text)


def shown(page):
    return without_nonce(unescape(re.search(r'<pre id="pack">(.*?)</pre>', page, re.DOTALL)[1]))


def test_the_first_page_tells_of_the_week_as_status_does(sieve, hook, sign_in):
    for prompt in (PROMPT, PROMPT, "Thanks"):
        hook("UserPromptSubmit", prompt=prompt)
    assert "CLAUDE.md:1 is out of date" in hook("SessionStart")
    admin = sign_in()
    admin.get("", task=PROMPT)

    page, week = admin.get(""), sieve.status()

    assert figures(page) == {"Told": 1, "Withheld": 3, "Waiting": 1}
    assert (week.served.memories, sum(week.withheld.values())) == (1, 3)
    row = re.search(r"<b>claude-code</b></td>(.*?)</tr>", page, re.DOTALL)[1]
    assert re.findall(r"\d+", row) == ["5", "3", str(week.served.tokens)]
    assert "<b>admin</b></td>" not in page
    for said in ("Superseded by", "Now: Deploy Kiln with <code>just release", "withheld 2 times"):
        assert said in page
    assert "upload its" not in page
    assert figures(admin.get("", scope="elsewhere")) == {"Told": 0, "Withheld": 0, "Waiting": 0}
    admin.get("", 422, scope="\x00")
    assert "Warned of: Prices are in" in admin.get("/activity")


@pytest.mark.embedded
def test_a_key_counts_only_its_own_reads_of_what_it_may_still_see(server, hook, sign_in):
    hook("UserPromptSubmit", prompt=PROMPT)
    http = server.client(server.key("bot", "reader"))
    pack = http.post("/pack", json={"query": "Deploy Kiln", "scope": "elsewhere"}).json()
    assert figures(http.get("/console").text) == {"Told": 1, "Withheld": 0}
    server.sieve.update(pack["included"][0], agents=["hr"])
    page = http.get("/console").text
    assert figures(page) == {"Told": 0, "Withheld": 0}
    assert not re.search("Mondays|mem_|no longer stored|<b>claude-code", page)
    page = sign_in("boss", "admin").get("")
    assert ("<b>claude-code" in page, "about " in page) == (True, False)


@pytest.mark.embedded
def test_stale_lines_come_afterwards_from_check_and_never_to_a_key(hook, project, sign_in):
    admin = sign_in()
    page = admin.get("")
    assert ('data-check="/console/check?scope=kiln"' in page, "rates.py" in page) == (True, False)

    part = unescape(admin.get("/check", scope="kiln"))

    (finding,) = Sieve.check(project).findings
    assert f"<del>{finding.name}</del> <ins>{finding.replacement}</ins>" in part
    assert "CLAUDE.md:1</b>" in part
    assert f"cd {project} && memsieve check --fix" in part
    boss = sign_in("boss", "admin")
    pages = [boss.get(""), boss.get("/check", 404, scope="kiln")]
    pages.append(boss.get("/firewall", task=PROMPT, agent="claude-code"))
    assert "memsieve check</pre>" in pages[0]
    assert not any(str(project) in each or "data-check" in each for each in pages)


@pytest.mark.embedded
def test_a_submodule_is_checked_itself_and_not_the_repository_around_it(sieve, tmp_path):
    inner = commit(tmp_path / "inner", {"CLAUDE.md": "- Indent with tabs.\n"})
    outer = commit(tmp_path / "outer", {"README.md": "Outer\n"})
    git(outer, "-c", "protocol.file.allow=always", "submodule", "add", inner, "it's here")
    agent = sieve.as_agent("codex", "default", outer / "it's here")
    agent.sync_instructions()
    assert sieve.checked_out(None) == {agent.caller.project: outer / "it's here"}


@pytest.mark.embedded
def test_a_guest_is_not_told_the_week_of_a_key_of_its_name(sieve):
    holder = sieve.with_key(sieve.create_key("guest", "reader", namespace="demo").key)
    holder.for_hook("kiln").brief_at_start("codex", None, "")
    own, guests = holder.status(), sieve.as_guest().status()
    assert (own.served.runs, guests.served.runs, guests.last_run) == (1, 0, None)


@pytest.mark.embedded
def test_the_sample_leaves_alone_what_it_did_not_make(sieve, tmp_path, monkeypatch):
    hook = commit(tmp_path / "hooks", {"post-commit": f"#!/bin/sh\ntouch {tmp_path}/ran\n"})
    (hook / "post-commit").chmod(0o700)
    own = commit(sieve.settings.home / "demo" / "own", {"CLAUDE.md": "Committed"}) / "CLAUDE.md"
    own.write_text("Not committed")
    git(tmp_path, "config", "--file", "settings", "core.hooksPath", hook)
    monkeypatch.setenv("GIT_CONFIG_GLOBAL", str(tmp_path / "settings"))
    commits = [{"message": "Start", "writes": {"CLAUDE.md": "Sample"}}]

    assert check_out(sieve._upkeep, "own", commits) is None
    sample = check_out(sieve._upkeep, "new", commits) / "CLAUDE.md"
    sample.write_text("Fixed")
    check_out(sieve._upkeep, "new", commits)

    assert (own.read_text(), sample.read_text()) == ("Not committed", "Sample")
    assert not (tmp_path / "ran").exists()


@pytest.mark.embedded
def test_an_empty_store_names_the_next_command(sign_in):
    assert "memsieve connect claude-code --hooks</pre>" in sign_in().get("")
    assert "--hooks --namespace north</pre>" in sign_in(namespace="north").get("")


@pytest.mark.embedded
def test_view_as_shows_exactly_what_the_hook_says(sieve, hook, sign_in):
    admin = sign_in()
    at_prompt = shown(admin.get("", task=PROMPT, agent="claude-code"))
    at_start = shown(admin.get("/firewall", agent="claude-code", scope="kiln"))
    assert sieve.status().served.runs == 1

    assert at_prompt == without_nonce(hook("UserPromptSubmit", prompt=PROMPT))
    assert at_start == without_nonce(hook("SessionStart"))
    assert ("just release" in at_prompt, "platform team" in at_prompt) == (True, False)
    assert "platform team" in shown(admin.get("", task=PROMPT, agent="claude-code", via="pack"))
    assert "rates.py" in at_start


@pytest.mark.embedded
def test_an_id_in_a_memorys_own_text_does_not_count_as_served(sieve, sign_in):
    held = sieve.remember(PLANTED, scope="docs").memory_id
    sieve.remember(f"Kiln is deployed [{held}; today]\non Mondays.", scope="kiln")
    page = sign_in().get("", task="When is Kiln deployed?", agent="codex", scope="kiln")
    assert (figures(page)["Served"], "Blocked: injection" in page) == (1, False)


@pytest.mark.embedded
@pytest.mark.usefixtures("hook")
def test_view_as_a_key_shows_exactly_what_its_routes_give(server, sign_in):
    key = server.key("ana", scopes=["kiln"])
    said = [{"kind": "user", "content": "We deploy Kiln from the walrus runner, with its own key."}]
    session = {"session_id": "s", "task": "Deploy", "events": said}
    server.sieve.with_key(key).ingest(session, private=True)
    http, admin = server.client(key), sign_in()
    files, _ = Loaded("codex", None).describe(str)
    brief = {"client": "codex", "scope": "kiln", "prompt": PROMPT, "loaded_files": files}

    pack = http.post("/pack", json={"query": PROMPT}).json()["pack_markdown"]
    briefing = http.post("/hooks/brief", json=brief).json()["text"]

    assert shown(admin.get("", task=PROMPT, agent="ana")) == without_nonce(pack)
    assert shown(admin.get("", task=PROMPT, agent="ana", via="codex")) == without_nonce(briefing)
    assert "walrus" in pack
    assert "walrus" not in sign_in("boss", "admin").get("", task=PROMPT, agent="ana")
