"""Nothing is served without the day on which its writer said it."""

import json
import time
from datetime import UTC, datetime, timedelta, timezone

import pytest
from support import commit

from memsieve import Sieve

embedded = pytest.mark.embedded

AUDIT, QUESTION = "The warehouse audit is tomorrow.", "When is the warehouse audit?"
EVENING = "2026-11-28T19:30:00-08:00"


@pytest.fixture
def zone(monkeypatch):
    def move(name):
        monkeypatch.setenv("TZ", name)
        time.tzset()

    yield move
    monkeypatch.undo()
    time.tzset()


def days(sieve):
    return [verdict.said_on for verdict in sieve.audit(QUESTION).candidates]


def test_a_pack_an_answer_a_hook_and_an_export_keep_the_writers_day(sieve, tmp_path):
    written = sieve.remember(AUDIT, created_at=EVENING).verdict
    assert written.created_at.isoformat() == "2026-11-29T03:30:00+00:00"
    assert "; 2026-11-28" in sieve.pack(QUESTION).pack_markdown
    assert "; 2026-11-28]" in sieve.brief_at_prompt("claude-code", None, "s", QUESTION)
    assert sieve.ask(QUESTION).answer == f"{AUDIT} (said 2026-11-28)"
    (tmp_path / "export.jsonl").write_text("\n".join(sieve.export()), encoding="utf-8")
    with Sieve.open(tmp_path / "fresh") as fresh:
        fresh.import_paths(tmp_path / "export.jsonl")
        assert days(fresh) == ["2026-11-28"]


@embedded
def test_the_day_is_that_of_the_latest_saying_and_without_a_zone_the_time_is_given(sieve, zone):
    zone("LAX8")
    for given, day in (
        ("2026-10-05", "2026-10-05"),
        ("2026-10-07T03:30:00Z", "2026-10-07 03:30 UTC"),
        ("2026-10-09T07:00:00+09:00", "2026-10-09"),
        ("2026-10-01T19:00:00-08:00", "2026-10-09"),
    ):
        sieve.remember(AUDIT, created_at=given)
        assert days(sieve) == [day]


@embedded
@pytest.mark.parametrize("hours", [-12, 14])
def test_an_undated_write_takes_this_machines_zone_unless_it_is_remote(sieve, agent, zone, hours):
    zone(f"ZONE{-hours:+}")
    verdict = sieve.remember(AUDIT).verdict
    day = str(verdict.created_at.astimezone(timezone(timedelta(hours=hours))).date())
    assert f"; {day}]" in sieve.pack(QUESTION).pack_markdown
    assert agent("bot").remember("Lunch is at noon.").verdict.said_on.endswith(" UTC")


@embedded
def test_an_excerpt_has_its_speakers_day_and_is_the_same_event_in_any_zone(sieve, zone, tmp_path):
    turn = {"type": "user", "sessionId": "s", "uuid": "u" * 36, "cwd": "/shop"}
    turn |= {"timestamp": "2026-11-29T03:30:00Z", "message": {"role": "user", "content": AUDIT}}
    for name in ("LAX8", "TYO-9"):
        zone(name)
        (file := tmp_path / f"{name}.jsonl").write_text(json.dumps(turn | {"cwd": name}) + "\n")
        sieve.import_paths(file)
        assert days(sieve) == ["2026-11-28"]


@embedded
@pytest.mark.parametrize("way", ["session", "row", "commit"])
def test_other_ways_in_keep_the_offset(sieve, tmp_path, way):
    said = (datetime.now(UTC) - timedelta(days=9)).strftime("%Y-%m-%dT19:30:00-08:00")
    if way == "session":
        events = [{"kind": "user", "content": AUDIT, "timestamp": said}]
        sieve.ingest({"session_id": "s", "task": "Chat", "events": events})
    elif way == "row":
        (tmp_path / "a.csv").write_text(f"text,created_at,updated_at\n{AUDIT},2025-01-01,{said}\n")
        sieve.import_paths(tmp_path / "a.csv")
    else:
        sieve.import_paths(commit(tmp_path / "shop", {"CLAUDE.md": f"- {AUDIT}\n"}, said))
    assert days(sieve) == [said[:10]]
