import json

import pytest
from support import PLANTED, commit

from memsieve import ForbiddenError, Sieve
from memsieve.domain.status import Served
from memsieve.firewall.read.handover import record_handover

EIGHT_DAYS = 8 * 86_400 * 10**6


def chat(name, *texts):
    events = [{"event_id": f"e{n}", "kind": "user", "content": t} for n, t in enumerate(texts)]
    memories = [{"text": texts[0], "evidence_event_ids": ["e0"]}]
    return {"session_id": name, "task": "Chat", "events": events, "memories": memories}


def hook(caller, scope, tokens, *ids):
    seen = [caller.memory(each) for each in ids]
    handed = [verdict.memory_id for verdict in seen if verdict.passed]
    record_handover(caller._firewall, "hook prompt", handed, seen, tokens=tokens, scope=scope)


def test_it_counts_this_weeks_work_of_the_hooks_that_the_caller_may_see(sieve, agent):
    ann, bob = agent("ann"), agent("bob", scopes=["shop"])
    port, planted = (sieve.remember(t, scope="shop").memory_id for t in ("Use port 80.", PLANTED))
    ann.ingest(chat("old", "Lunch is at noon."), scope="shop")
    hook(ann, "shop", 1000, port)
    with sieve._firewall.store.engine.write("default") as db:
        db.run("UPDATE events SET position = position - ?", EIGHT_DAYS)
        db.run("UPDATE activity SET at = at - ?", EIGHT_DAYS)
    quiet = sieve.status(scope="shop")
    assert max(quiet.last_run, quiet.last_capture) < quiet.since
    assert quiet.served.runs == quiet.captured.events == 0

    sieve.ingest(chat("imported", "Invoices are yearly."), scope="shop")
    ann.ingest(chat("new", "Tabs indent.", "Thanks."), scope="shop", records=True)
    ann.pack("port", scope="shop")
    hook(ann, "shop", 40, port, planted)
    hook(ann, "shop", 30, port, planted)
    hook(bob, "shop", 0)
    hook(ann, "blog", 500)
    week = sieve.status(scope="shop")
    assert dict(week.captured) == {"sessions": 1, "events": 2, "records": 2, "memories": 1}
    assert week.served == Served(runs=3, answered=2, memories=1, excerpts=0, tokens=70)
    assert (week.withheld, week.review.held) == ({"injection": 1}, 1)
    assert sieve.status().served.tokens == 570

    for each in (port, planted, sieve.timeline("new").memories[0].memory_id):
        sieve.update(each, agents=["boss"])
    week = ann.status(scope="shop")
    assert (week.served.runs, week.served.memories, week.captured.events) == (2, 0, 0)
    assert (week.withheld, week.review, week.hooks) == ({}, None, None)
    assert bob.status().served == Served(runs=1, answered=0, memories=0, excerpts=0, tokens=0)
    with pytest.raises(ForbiddenError):
        bob.status(scope="blog")


@pytest.mark.embedded
def test_a_line_that_a_hook_warns_of_is_never_counted_as_served(sieve, tmp_path):
    lines = "- Wading is in `src/heron.py`.\n- Keep modules short, e.g. `src/stork.py`.\n"
    birds = {f"src/{name}.py": f"{name} = 1\n" for name in ("heron", "stork", "egret")}
    project = commit(tmp_path / "shop", {"CLAUDE.md": lines, **birds})
    for name in ("heron", "stork"):
        (project / f"src/{name}.py").unlink()
    commit(project, {}, date="2026-02-01T00:00:00Z")
    bot = sieve.as_agent("bot", "default", project).briefed()
    bot.sync_instructions()
    assert bot.brief_at_start("claude-code", "one", "one").count("is out of date") == 2
    assert sorted(v.passed for v in bot.memories().memories) == [False, True]
    week = bot.status()
    assert (week.served.memories, week.served.warnings, week.withheld) == (0, 2, {"staleness": 2})


@pytest.mark.embedded
def test_the_command_covers_this_project_and_names_the_clients_with_hooks(cli, sieve, tmp_path):
    project = commit(tmp_path / "shop", {"README.md": "A shop."})
    (user := tmp_path / "user").mkdir()
    own = {"cwd": project, "env": {"HOME": str(user), "CODEX_HOME": "", "COPILOT_HOME": ""}}
    with Sieve.open(agent="bot", project=project) as bot:
        hook(bot, None, 25)
        hook(bot, "blog", 500)
    said = cli("status", **own).stdout
    assert all(each in said for each in ("none found", "about 25", "1 of 1 run"))
    commit(project, {".claude/settings.json": '{"enabledPlugins": {"memsieve@memsieve": true}}'})
    assert "claude-code\n" in cli("status", **own).stdout
    commit(project, {".claude/settings.json": "{}"})
    cli("connect", "claude-code", "--hooks", **own)
    week = json.loads(cli("status", "--json", **own).stdout)
    assert week["hooks"] == [{"client": "claude-code", "store": "this"}]
    with Sieve.open(tmp_path / "another") as other:
        assert [each.store for each in other.status().hooks if each.client == "claude-code"] == [
            "other"
        ]
