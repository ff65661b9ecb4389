"""Deleting a session, and pruning tool output."""

import json

import pytest
from capture.transcripts.clients import as_lines, claude_code, claude_record
from support import files_holding, served

from memsieve import ConflictError, ForbiddenError, InvalidInputError, NotFoundError, Sieve
from memsieve.text.quotations import PRUNED

SHARED, OWN = "Invoices are numbered per year.", "The wombat cluster runs in Perth."
SCRIPT = "user: Why is the okapi build slow?\n$ make\n> tapir linked\nassistant: It links twice."


def session(name, *texts, **more):
    events = [{"event_id": f"e{n}", "kind": "user", "content": t} for n, t in enumerate(texts)]
    memories = [{"text": t, "evidence_event_ids": [f"e{n}"]} | more for n, t in enumerate(texts)]
    return {"session_id": name, "task": f"Chat {name}", "events": events, "memories": memories}


def names(sieve):
    return {each.session_id for each in sieve.sessions().sessions}


def contents(sieve, name="s1"):
    return [event.content for event in sieve.timeline(name).events]


def write(path, text):
    path.write_text(text, encoding="utf-8")
    return path


def age(sieve, days):
    with sieve._firewall.store.engine.write("default") as db:
        db.run("UPDATE events SET position = position - ?", days * 86_400 * 10**6)


@pytest.fixture
def transcript(tmp_path):
    return write(tmp_path / "s1.jsonl", as_lines(claude_code(SCRIPT)))


@pytest.fixture
def two(sieve):
    sieve.ingest(session("numbat", SHARED, OWN), records=True)
    sieve.ingest(session("other", SHARED))


def assert_only_the_other_is_left(sieve):
    (memory,) = sieve.memories().memories
    story = sieve.memory(memory.memory_id)
    assert (story.text, [s.name for s in story.sources]) == (SHARED, ["other"])
    assert (len(story.evidence), names(sieve)) == (1, {"other"})


def test_a_deletion_does_what_it_showed_and_leaves_no_bytes(sieve, home, two):
    preview = sieve.delete_session("numbat", dry_run=True)
    assert (preview.events, preview.records, names(sieve)) == (2, 2, {"numbat", "other"})
    assert [[v.text for v in each] for each in (preview.memories, preview.kept)] == [
        [OWN],
        [SHARED],
    ]
    done = sieve.delete_session("numbat", plan=preview.plan)
    assert done == preview.model_copy(update={"dry_run": False})
    assert_only_the_other_is_left(sieve)
    assert files_holding(home, "wombat") == files_holding(home, "numbat") == []
    assert sieve.ingest(session("numbat", OWN)).events == 0
    assert sieve.ingest(session("Numbat", OWN)).memories_created == 1


@pytest.mark.embedded
def test_a_session_that_grew_since_its_preview_is_not_deleted(sieve):
    sieve.ingest(session("s", SHARED))
    preview = sieve.delete_session("s", dry_run=True)
    sieve.ingest(session("s", SHARED, OWN))
    with pytest.raises(ConflictError, match="changed"):
        sieve.delete_session("s", plan=preview.plan)
    assert served(sieve) == {SHARED, OWN}


@pytest.mark.embedded
def test_who_may_delete_follows_forget(sieve, agent):
    sieve.ingest(session("checked", SHARED, verified=True))
    sieve.ingest(session("hidden", "The bonus is 9k.", agents=["hr"]))
    sieve.ingest(session("plain", OWN))
    bot = agent("bot")
    for caller, name, error in (
        (agent("guest", "reader"), "plain", ForbiddenError),
        (agent("far", scopes=["elsewhere"]), "plain", NotFoundError),
        (bot, "hidden", NotFoundError),
        (bot, "checked", ForbiddenError),
    ):
        for dry_run in (True, False):
            with pytest.raises(error):
                caller.delete_session(name, dry_run=dry_run)
    bot.delete_session("plain")
    sieve.delete_session("checked")
    assert names(sieve) == {"hidden"}


@pytest.mark.embedded
def test_a_deletion_revives_nothing_that_was_replaced_or_overruled(sieve, agent):
    bot = agent("bot")
    first = bot.remember("Kiln listens on 7411.").memory_id
    bot.ingest(session("s", "Kiln listens on 7412.", supersedes_id=first))
    middle = sieve.timeline("s").memories[0].memory_id
    sieve.remember("Kiln listens on 7413.", supersedes=middle)
    sieve.delete_session("s")
    bot.ingest(session("t", "Kiln listens on 7412."))
    assert served(sieve) == {"Kiln listens on 7413."}


@pytest.mark.embedded
def test_it_stays_out_with_its_subagents_whatever_is_captured(sieve, home, transcript, tmp_path):
    def subagent(name):
        said = claude_record("user", "Find the okapi", name, isSidechain=True, agentId=str(name))
        return write(tmp_path / f"agent-{name}.jsonl", as_lines([said]))

    sieve.import_paths(transcript, subagent(7))
    assert sieve.delete_session("s1").subagents == 1
    resumed = [each | {"sessionId": "s2"} for each in claude_code(SCRIPT)[1:]]
    resumed.append(claude_record("user", "Carry on with the docs.", 9, "s2"))
    write(transcript, as_lines(claude_code(f"{SCRIPT}\nuser: And the okapi tests?")))
    later = transcript, subagent(8), write(tmp_path / "s2.jsonl", as_lines(resumed))
    assert sieve.import_paths(*later).problems == []
    assert (names(sieve), contents(sieve, "s2")) == ({"s2"}, ["Carry on with the docs."])
    assert files_holding(home, "okapi") == []


def test_it_stays_out_of_an_older_backup_and_export(sieve, home, two, tmp_path):
    export = write(tmp_path / "export.jsonl", "\n".join(sieve.export()))
    sieve.backup(tmp_path / "backup")
    sieve.delete_session("numbat")
    sieve.restore(tmp_path / "backup")
    assert sieve.import_paths(export).problems == []
    assert_only_the_other_is_left(sieve)
    assert files_holding(home, "wombat") == []
    assert sieve.ingest(session("again", OWN)).memories_created == 1


@pytest.mark.embedded
@pytest.mark.parametrize("order", [("old", "new"), ("new", "old")])
def test_an_export_carries_a_deletion_to_another_store(sieve, two, tmp_path, order):
    write(tmp_path / "old", "\n".join(sieve.export()))
    sieve.delete_session("numbat")
    write(tmp_path / "new", "\n".join(sieve.export()))
    with Sieve.open(tmp_path / "fresh") as fresh:
        assert [fresh.import_paths(tmp_path / each).problems for each in order] == [[], []]
        assert_only_the_other_is_left(fresh)


@pytest.mark.embedded
def test_the_command_shows_what_goes_and_asks(cli, sieve, two):
    assert OWN in cli("sessions", "numbat", "--delete", stdin="n\n", status=2).stderr
    done = cli("sessions", "numbat", "--delete", "--json", stdin="y\n")
    assert (json.loads(done.stdout)["records"], names(sieve)) == (2, {"other"})


def test_tool_output_is_pruned_by_when_it_was_stored_and_stays_pruned(sieve, agent, transcript):
    sieve.import_paths(transcript)
    whole = contents(sieve)
    age(sieve, 29)
    assert sieve.prune().events == 0
    age(sieve, 3)
    assert (sieve.prune(dry_run=True).characters, contents(sieve)) == (len("tapir linked"), whole)
    assert [agent(name).prune().events for name in ("first", "second")] == [1, 0]
    write(transcript, as_lines(claude_code(SCRIPT)[1:]))  # so that it is read from its start
    sieve.import_paths(transcript)
    assert contents(sieve) == [each.replace("tapir linked", PRUNED) for each in whole]


@pytest.mark.embedded
def test_pruning_spares_evidence_and_what_was_forgotten(sieve):
    outputs = ["It says 7411.", f"It printed: {OWN}", "Nobody cites this."]
    events = [
        {"event_id": f"e{n}", "kind": "tool_result", "content": t} for n, t in enumerate(outputs)
    ]
    memories = [{"text": "Kiln listens on 7411.", "evidence_event_ids": ["e0"]}, {"text": OWN}]
    sieve.ingest({"session_id": "s1", "task": "Kiln", "events": events, "memories": memories})
    sieve.forget(sieve.memories().memories[0].memory_id)
    sieve.prune(days=0, include_kept=True)
    assert contents(sieve) == ["It says 7411.", "It printed: [forgotten].", PRUNED]


@pytest.mark.embedded
def test_an_export_is_pruned_only_on_request_and_stays_pruned(sieve, transcript, tmp_path):
    sieve.import_paths(transcript)
    for name in ("whole", "pruned"):
        with Sieve.open(tmp_path / name) as fresh:
            fresh.import_paths(write(tmp_path / "export", "\n".join(sieve.export())))
            assert fresh.import_paths(transcript).events == fresh.prune(days=0).events == 0
            assert fresh.prune(days=0, include_kept=True).events == (name == "whole")
        sieve.prune(days=0)


@pytest.mark.embedded
def test_only_the_setting_or_an_admin_says_how_long_output_is_kept(
    sieve, agent, transcript, monkeypatch
):
    sieve.import_paths(transcript)
    age(sieve, 4)
    bot = agent("bot")
    for more in ({"days": 0}, {"include_kept": True}):
        with pytest.raises(ForbiddenError):
            bot.prune(**more)
    for setting, due in (("forever", 0), ("2", 1)):
        monkeypatch.setenv("MEMSIEVE_KEEP_TOOL_OUTPUT_DAYS", setting)
        with Sieve.open() as opened:
            assert opened.prune(dry_run=True).events == due
    monkeypatch.setenv("MEMSIEVE_KEEP_TOOL_OUTPUT_DAYS", "0")
    with pytest.raises(InvalidInputError, match="keep_tool_output_days"):
        Sieve.open()
