"""However a transcript is captured, the store ends the same, and holds nothing that it must not."""

import json
import tracemalloc
from concurrent.futures import ThreadPoolExecutor

import pytest
from capture.transcripts.clients import (
    CLIENTS,
    as_lines,
    claude_call,
    claude_code,
    claude_record,
    codex,
    codex_message,
)
from support import fake_token, files_holding

from memsieve import Sieve

RULE = "Never deploy the kiln service on Fridays."
SCRIPT = f"""
user: Fix the invoice test. Remember: {RULE}
$ pytest
! bash: pytest: command not found
assistant: Trying it another way.
$ uv run pytest
! AssertionError: expected 2026-03-01
assistant: The root cause is that `due_date()` uses local time while the fixtures are in UTC.
edit: billing/dates.py
$ uv run pytest
> 6 passed
assistant: Fixed by passing `tz=UTC` in `due_date()`.
user: No, remember that we use pnpm here, not npm.
assistant: Understood.
"""


@pytest.fixture
def path(tmp_path):
    return tmp_path / "session.jsonl"


@pytest.fixture
def load(sieve, path):
    def run(content, **options):
        text = as_lines(content) if isinstance(content, list) else content
        path.write_bytes(text.encode())
        return sieve.import_paths(path, **{"scope": "default"} | options)

    return run


@pytest.fixture
def small_batches(monkeypatch):
    monkeypatch.setattr("memsieve.capture.transcripts.unread._BATCH_RECORDS", 2)


def state(sieve, scope="default"):
    timeline = sieve.timeline("s1", scope=scope)
    memories = [
        (m.text, m.kind, m.trust_score, m.created_at, m.evidence_event_ids)
        for m in timeline.memories
    ]
    return timeline.task, timeline.started_at, timeline.events, memories


def added(result):
    return result.stored, result.merged, result.sessions, result.events


@pytest.mark.parametrize("client", CLIENTS)
def test_captured_as_it_grows_it_ends_as_if_captured_whole(sieve, load, client):
    text = as_lines(CLIENTS[client](SCRIPT))
    whole = load(text, scope="whole")
    ends = [number + 1 for number, character in enumerate(text) if character == "\n"]
    events = 0
    for end in ends[1:]:
        for cut in (end - 1, end, end + 20):
            events += load(text[:cut]).events

    assert whole.stored == 2
    assert events == whole.events
    assert state(sieve) == state(sieve, "whole")


def test_captured_twice_at_once_it_ends_as_if_captured_once(sieve, home, load, path, small_batches):
    whole = load(codex(SCRIPT), scope="whole")

    def capture(_):
        with Sieve.open(home) as own:
            return own.import_paths(path, scope="default")

    with ThreadPoolExecutor(3) as pool:
        results = list(pool.map(capture, range(3), timeout=60))
    assert sum(result.events for result in results) == whole.events
    assert sum(result.stored + result.merged for result in results) == whole.stored
    assert state(sieve) == state(sieve, "whole")


def test_an_interrupted_import_keeps_its_batches_and_resumes(sieve, load, path, small_batches):
    whole = load(claude_code(SCRIPT), scope="whole")

    def interrupt(_, done, total):
        if total / 2 < done < total:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        sieve.import_paths(path, scope="default", progress=interrupt)
    assert 0 < sieve.import_paths(path, scope="default").events < whole.events
    assert state(sieve) == state(sieve, "whole")


def test_a_dry_run_counts_the_same_and_stores_nothing(sieve, load, small_batches):
    predicted = load(claude_code(SCRIPT), dry_run=True)
    assert (sieve.sessions().sessions, sieve.memories().memories) == ([], [])
    assert added(predicted) == added(load(claude_code(SCRIPT)))


@pytest.mark.parametrize("client", CLIENTS)
def test_a_repeat_or_a_renamed_copy_reads_and_adds_nothing(
    sieve, load, path, loaded, monkeypatch, client
):
    load(CLIENTS[client](SCRIPT))
    monkeypatch.setattr(loaded.redactor, "redact", lambda _: pytest.fail("read again"))
    copy = path.with_name("copy.txt")
    copy.write_bytes(path.read_bytes())
    assert added(sieve.import_paths(path, copy)) == (0, 0, 0, 0)


@pytest.mark.parametrize("client", CLIENTS)
def test_a_rewritten_or_shortened_file_gives_only_what_is_new(sieve, load, client):
    write = CLIENTS[client]
    load(write("user: Hello\nassistant: Hi\nuser: Remember: Never deploy on Fridays."))
    same_length = load(
        write("user: Hello\nassistant: Hi\nuser: Remember: Never commit to release.")
    )
    shorter = load(write("user: Hello\nassistant: Yo"))
    assert (added(same_length), added(shorter)) == ((1, 0, 1, 1), (0, 0, 1, 1))


@pytest.mark.parametrize("history_id", ["s1", "s2"])
def test_a_resumed_session_does_not_restate_its_history(sieve, load, history_id):
    first = claude_code(f"user: Remember: {RULE}\nassistant: Understood.")
    load(first)
    history = [record | {"sessionId": history_id} for record in first]

    assert added(load([*history, claude_record("user", "Go on.", 9, "s2")])) == (0, 0, 1, 1)
    assert sieve.memories().memories[0].trust_score == 0.7


def test_a_fork_is_no_second_source_but_another_conversation_is(sieve, load):
    load(codex(f"user: Remember: {RULE}"))
    assert load(codex(f"user: Remember: {RULE}", "s2", forked_from_id="s1")).merged == 0
    assert load(codex(f"user: Remember: {RULE}", "s3")).merged == 1
    assert sieve.memories().memories[0].trust_score == 0.77


@pytest.mark.parametrize("client", CLIENTS)
def test_no_byte_of_a_secret_is_stored_even_where_output_is_cut(sieve, home, load, client):
    token = fake_token()
    output = "x " * 990 + token + " y" * 3000
    load(CLIENTS[client](f"user: my token is {token}\n$ export GH_TOKEN={token}\n> {output}"))

    assert "[REDACTED" in sieve.timeline("s1").events[1].content
    assert not files_holding(home, token[:14])
    assert not files_holding(home, token[-14:])


def test_a_pack_and_its_echo_add_no_memory_no_trust_and_no_copy(sieve, home, load):
    memory_id = sieve.remember(RULE).memory_id
    pack = sieve.pack("deploy the kiln service").pack_markdown
    audit = json.dumps({"candidates": [{"text": RULE}]})
    for name in map(str, range(10)):
        shown = [
            claude_record("user", f"{pack}\nShip it.", 1, name),
            claude_record("attachment", pack, 2, name),
            *claude_call("mcp__brain__audit_context", {"task": "ship"}, audit, 3, name),
            *claude_call("mcp__memsieve__remember", {"text": RULE}, "ok", 4, name),
            *claude_call("Bash", {"command": "memsieve list"}, RULE, 5, name),
        ]
        echo = claude_record("assistant", f"I will do as told and {RULE.lower()}", 6, name)
        assert load(shown).stored == load([*shown, echo]).stored == 0
    load(
        [*codex("", "c"), codex_message("developer", pack, 1), codex_message("assistant", RULE, 2)]
    )

    assert [(m.memory_id, m.trust_score) for m in sieve.memories().memories] == [(memory_id, 0.5)]
    sieve.forget(memory_id)
    assert not files_holding(home, "kiln service")


def test_a_forgotten_statement_does_not_come_back(sieve, home, load):
    script = f"user: Remember: {RULE} Now ship.\nassistant: Noted: {RULE}"
    load(claude_code(script))
    sieve.forget(sieve.memories().memories[0].memory_id)

    again = load(claude_code(f"{script}\nuser: Hello\nassistant: Remember that {RULE}"))
    elsewhere = load(
        codex(f"user: ok and from now on {RULE.lower()}\n$ cat notes\n> - {RULE}", "s2")
    )
    assert (again.stored, elsewhere.stored, elsewhere.skipped) == (0, 0, 1)
    assert not files_holding(home, "kiln service")


def test_memory_does_not_grow_with_the_file(sieve, path):
    filler = json.dumps({"type": "progress", "data": "x" * 100_000}) + "\n"
    path.write_text(as_lines(claude_code("user: Hello")) + filler * 300, encoding="utf-8")
    sieve.remember("Loads what any import needs.")

    tracemalloc.start()
    try:
        assert sieve.import_paths(path).events == 1
        _, peak = tracemalloc.get_traced_memory()
    finally:
        tracemalloc.stop()
    assert peak < path.stat().st_size / 3
