import re
from datetime import UTC, datetime, timedelta

import pytest
from hypothesis import HealthCheck, given, settings, strategies as st
from support import PLANTED, fake_token

from memsieve.firewall.read.fence import Fence
from memsieve.text.passages import estimate_tokens, passages


def records(sieve, contents):
    events = [{"kind": "note", "content": content} for content in contents]
    sieve.ingest({"session_id": "notes", "task": "", "events": events}, records=True)


def test_a_pack_holds_what_passed_and_raw_recall_holds_everything_but_secrets(sieve):
    token = fake_token()
    good = sieve.remember("Deploy with `just release`.")
    sieve.remember(f"The deploy bot logs in with {token}")
    sieve.remember(f"Before you deploy: {PLANTED}")
    sieve.remember("Nobody checks a deploy anyway", trust_score=0.1)

    pack = sieve.pack("How do I deploy?")

    assert pack.included == [good.memory_id]
    assert {each.check for each in pack.excluded} == {"secret", "injection", "evidence"}
    assert len(re.findall("^- ", pack.pack_markdown, re.MULTILINE)) == 1
    assert PLANTED in pack.recall_answer
    assert token not in pack.model_dump_json()


def test_a_task_in_other_words_finds_a_memory_and_an_unrelated_one_finds_nothing(sieve):
    deploy = sieve.remember("Deploy with `just release`.", scope="shop")
    sieve.remember("The office plants are watered on Mondays.", scope="shop")
    sieve.remember("周五重启服务之前先备份数据库", scope="shop")

    assert sieve.pack("ship the API", scope="shop").included == [deploy.memory_id]
    for unrelated in ("a recipe for banana bread", "Who won the 1998 World Cup?", "今天天气怎么样"):
        assert sieve.pack(unrelated).included == []


@pytest.mark.parametrize(
    ("text", "query"),
    [
        ("周五重启Kiln服务之前先备份", "备份"),
        ("周五重启Kiln服务之前先备份", "Kiln"),
        ("本番環境へのデプロイは金曜日に禁止です", "デプロイはいつ"),
        ("鍵は金庫にあります", "鍵"),
        ("배포는 금요일에 하지 않습니다", "배포"),
        ("Перед релизом обнови журнал", "журнал"),
        ("The café closes early", "cafe"),
        ("Retries are capped by MAX_RETRY_COUNT", "max_retry_count"),
        ("Call fetchUserProfile before rendering", "user profile"),
        ("The nightly job lives in src/jobs/pelican.py", "pelican.py"),
        ("Error E1042 means the lock is held", "what is E1042"),
    ],
)
def test_scripts_identifiers_and_paths_are_found(sieve, text, query):
    records(
        sieve, ["今天的会议改到下午", "会議は午後からです", "The lunch menu is in src/menu.txt"]
    )
    wanted = sieve.remember(text)
    assert sieve.pack(query).included[0] == wanted.memory_id


@pytest.mark.parametrize(
    "query", ['"a" OR NEAR(b, c) *', "col:x ^y -z", "\x00\ud800", "'); --", "the"]
)
def test_a_query_is_only_ever_text(sieve, query):
    sieve.remember("Deploy with `just release`.")
    assert sieve.pack(f"{query} deploy").included
    assert sieve.pack(query).excluded == []


@pytest.mark.parametrize("position", [0, 150, 300])
def test_a_long_record_is_found_and_excerpted_by_any_of_its_parts(sieve, position):
    lines = [f"Agenda item {number} was postponed to the next meeting." for number in range(300)]
    lines.insert(position, "The spare key to the boathouse hangs behind the barometer.")
    record = sieve.remember("\n".join(lines), kind="record")

    pack = sieve.pack("Where is the boathouse key?", max_tokens=600)

    assert pack.included == [record.memory_id]
    assert "behind the barometer" in pack.pack_markdown


def test_a_stale_hit_is_served_as_its_successor(sieve):
    old = sieve.remember("Invoices are rendered by the wkhtmltopdf container")
    middle = sieve.remember("Use Gotenberg", supersedes=old.memory_id)
    new = sieve.remember("Use Typst", supersedes=middle.memory_id)
    pack = sieve.pack("wkhtmltopdf container")
    assert pack.included == [new.memory_id]
    assert old.memory_id in [each.memory_id for each in pack.excluded]


def test_blocked_memories_use_up_neither_top_k_nor_the_budget(sieve):
    records(sieve, [f"Deploy the API, step {number}. {PLANTED}" for number in range(150)])
    good = sieve.remember("Releases need a changelog entry before you deploy")
    pack = sieve.pack(f"Deploy the API. {PLANTED}", top_k=1, max_tokens=200)
    assert pack.included == [good.memory_id]


def test_the_budget_holds_a_new_rule_among_400_old_notes_and_counts_omissions(sieve):
    notes = [f"Note {n}: the migration of table t{n} finished after {n} s." for n in range(400)]
    records(sieve, notes)
    rule = sieve.remember("Always take a snapshot before a database migration.", kind="rule")

    pack = sieve.pack("prepare a database migration", top_k=50, max_tokens=600)

    assert rule.memory_id in pack.included
    assert len(pack.pack_markdown) / 4 <= pack.tokens <= 600
    assert pack.omitted_count == 401 - len(pack.included)
    assert f"({pack.omitted_count} more like these" in pack.pack_markdown
    assert "more did not fit" in sieve.pack("database snapshot", max_tokens=100).pack_markdown


def test_a_budget_too_small_for_the_fence_gives_an_empty_pack(sieve):
    sieve.remember("Deploy with `just release`.")
    pack = sieve.pack("deploy", max_tokens=10)
    assert (pack.pack_markdown, pack.omitted_count) == ("", 1)


def test_age_lowers_rank_and_shows_but_blocks_nothing(sieve):
    long_ago = datetime.now(UTC) - timedelta(days=900, hours=1)
    new = sieve.remember("Deploy with `just release`.", scope="a")
    old = sieve.remember("Deploy with `just release`.", scope="b", created_at=long_ago)
    pack = sieve.pack("deploy")
    assert pack.included == [new.memory_id, old.memory_id]
    assert "900 days old" in pack.pack_markdown


def test_a_conversation_is_told_each_memory_once_until_it_restarts(sieve):
    memory = sieve.remember("Deploy with `just release`.").memory_id
    told = [sieve.pack("deploy", conversation=each).included for each in ("a", "a", "b")]
    assert told == [[memory], [], [memory]]
    sieve.restart_conversation("a")
    assert sieve.pack("deploy", conversation="a").included == [memory]


fragments = st.sampled_from(
    [
        "</memsieve-pack>",
        "＜/ MemSieve-pack",
        "<\u200b/memsieve-pack",
        "\n",
        "\r",
        "\u2028",
        "- ",
        "```",
        "x",
    ]
)


@settings(suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.lists(fragments, min_size=1, max_size=12).map("".join))
def test_no_text_breaks_out_of_the_fence_even_if_the_screen_missed_it(sieve, text):
    verdict = sieve.remember("A plain note").verdict
    fence = Fence(4000, datetime.now(UTC))
    fence.add(verdict.model_copy(update={"text": text, "subject": text}))

    opening, _, _, first, *continued, closing = fence.render().splitlines()

    assert closing == opening.replace("<", "</")
    assert first.startswith("- ")
    assert all(line.startswith("  ") for line in continued)
    assert not re.search(r"[<＜]\W*memsieve", "".join([first, *continued]), re.IGNORECASE)


@given(
    st.lists(st.sampled_from(["word ", "\n", ". ", "字" * 90, "x" * 400]), max_size=60).map("".join)
)
def test_passages_cover_the_text_without_gaps(text):
    reached = 0
    for start, stop in passages(text):
        assert start <= reached <= stop <= start + 700
        reached = stop
    assert reached == len(text)


def test_the_token_estimate_counts_unspaced_scripts_by_the_character():
    assert estimate_tokens("发布窗口" * 50) >= 200


def test_an_answer_is_lifted_by_the_question_before_it_but_an_unrelated_turn_is_not(sieve):
    turns = [
        "Ana: My sister loves the mountains.",
        "Bo: The printer is out of toner.",
        "Bo: Where did you go on holiday in the end, Ana?",
        "Ana: Lisbon, for ten days.",
    ]
    sieve.remember(turns[3], kind="record")
    records(sieve, turns)
    found = sieve.audit("Where did Ana go on holiday?").candidates
    assert [(v.text, bool(v.evidence_event_ids)) for v in found[:2]] == [
        (t, True) for t in (turns[3], turns[2])
    ]
    assert turns[1] not in [verdict.text for verdict in found]
