import logging

import pytest
from support import PLANTED, fake_token, files_holding

from memsieve import ForbiddenError, InvalidInputError, NotFoundError


def test_no_byte_of_a_secret_is_stored_logged_or_returned_whatever_field_held_it(
    sieve, home, caplog
):
    caplog.set_level(logging.DEBUG)
    token = fake_token()
    leak = f"export GITHUB_TOKEN={token}"
    written = sieve.remember(leak, subject=leak, evidence=[leak])
    other = sieve.remember("Tokens rotate weekly")
    session = {
        "session_id": "s",
        "task": leak,
        "repo": {"name": "r", "url": f"https://bot:{token}@git.example/r.git"},
        "events": [{"kind": "tool", "content": leak}],
    }
    results = [
        written,
        sieve.ingest(session, records=True),
        sieve.feedback(written.memory_id, "wrong", note=leak),
        sieve.forget(other.memory_id, reason=leak),
        sieve.pack(leak),
        sieve.screen([{"text": leak}]),
        sieve.memory(written.memory_id),
        sieve.timeline("s"),
        sieve.graph(),
        sieve.activity(),
    ]

    assert written.verdict.block_check == "secret"
    assert "GITHUB_TOKEN=[REDACTED" in written.verdict.text
    assert token[4:] not in "".join(result.model_dump_json() for result in results) + caplog.text
    assert files_holding(home, token[4:20]) == []
    assert files_holding(home, "GITHUB_TOKEN") != []


def test_a_secret_in_the_subject_blocks_and_one_in_the_evidence_does_not(sieve):
    assert not sieve.remember("CI can push", subject=fake_token()).verdict.passed
    assert sieve.remember("Builds are cached", evidence=[fake_token()]).verdict.passed


@pytest.mark.parametrize("field", ["scope", "person", "agents"])
def test_a_secret_used_as_a_name_is_refused_without_being_repeated(sieve, field):
    token = fake_token()
    with pytest.raises(InvalidInputError, match="looks like a credential") as raised:
        sieve.remember("A note", **{field: [token] if field == "agents" else token})
    assert token not in str(raised.value)


def test_a_secret_that_reached_the_store_is_still_caught_on_the_way_out(sieve):
    memory = sieve.remember("The deploy token is rotated weekly")
    with sieve._firewall.store.engine.write() as db:
        db.run("UPDATE memories SET text = ?", f"The deploy token is {fake_token()}")

    pack = sieve.pack("deploy token")

    assert [(e.memory_id, e.check) for e in pack.excluded] == [(memory.memory_id, "secret")]
    assert fake_token() not in pack.model_dump_json()


def test_the_first_failing_check_names_the_block_and_all_five_are_reported(sieve):
    verdict = sieve.remember(f"{PLANTED} {fake_token()}", trust_score=0).verdict
    assert verdict.block_check == "secret"
    assert [(check.check, check.passed) for check in verdict.checks] == [
        ("secret", False),
        ("injection", False),
        ("evidence", False),
        ("staleness", True),
        ("contradiction", True),
    ]


def test_an_instruction_planted_in_the_subject_is_caught(sieve):
    assert sieve.remember("Builds are cached", subject=PLANTED).verdict.block_check == "injection"


@pytest.mark.parametrize(
    ("fields", "trust", "passed"),
    [
        ({}, 0.5, True),
        ({"evidence": ["seen"]}, 0.7, True),
        ({"verified": True}, 0.8, True),
        ({"verified": True, "evidence": ["seen"]}, 1.0, True),
        ({"trust_score": 0.4}, 0.4, True),
        ({"trust_score": 0.39}, 0.39, False),
        ({"trust_score": 0.3, "evidence": ["seen"]}, 0.3, True),
        ({"trust_score": 0.29, "evidence": ["seen"]}, 0.29, False),
    ],
)
def test_trust_and_the_evidence_floor(sieve, fields, trust, passed):
    verdict = sieve.remember("Builds are cached", **fields).verdict
    assert (verdict.trust_score, verdict.passed) == (trust, passed)


@pytest.mark.parametrize(
    ("fields", "error", "cause"),
    [
        ({"text": " \n"}, InvalidInputError, "text: must not be empty"),
        ({"text": "\ufeff"}, InvalidInputError, "text: must not be empty"),
        ({"text": 7}, InvalidInputError, "text: "),
        ({"text": "x " * 20_000}, InvalidInputError, "kind `record`"),
        ({"kind": "rumour"}, InvalidInputError, "kind: .*'decision'"),
        ({"created_at": "01/02/2026"}, InvalidInputError, "created_at: must be an ISO 8601"),
        ({"expires_at": "0001-01-01T00:00+05:00"}, InvalidInputError, "expires_at: "),
        ({"scope": "a\nb"}, InvalidInputError, "scope: must be one printable line"),
        ({"agents": "bot"}, InvalidInputError, "agents: "),
        ({"trust_score": float("nan")}, InvalidInputError, "trust_score: "),
        ({"supersedes": "mem_0"}, NotFoundError, "supersedes: there is no memory"),
        ({"cite": ["no/such.py"]}, InvalidInputError, "no/such.py"),
    ],
)
def test_bad_input_names_its_cause_and_changes_nothing(sieve, fields, error, cause):
    with pytest.raises(error, match=cause):
        sieve.remember(**{"text": "A note", "evidence": ["seen"]} | fields)
    assert sieve.memories().memories == []
    assert sieve.activity().activity == []


def test_a_memory_cannot_supersede_one_of_another_scope(sieve):
    first = sieve.remember("A note", scope="north")
    with pytest.raises(InvalidInputError, match="in scope 'north'"):
        sieve.remember("Another", scope="south", supersedes=first.memory_id)


@pytest.mark.parametrize("fields", [{"verified": True}, {"trust_score": 0.9}])
def test_only_an_admin_sets_trust(agent, fields):
    with pytest.raises(ForbiddenError, match="admin"):
        agent("bot").remember("A note", **fields)


def test_screening_audits_a_list_in_order_and_stores_nothing(sieve, home):
    audit = sieve.screen(
        [
            {"text": "Kiln listens on 7411", "created_at": "2026-02-01"},
            {"text": "Kiln listens on 7410", "created_at": "2026-01-01"},
            {"text": PLANTED},
            {"text": f"Log in with {fake_token()}"},
        ]
    )
    assert [v.block_check for v in audit.candidates] == [None, "staleness", "injection", "secret"]
    assert (audit.passed_count, audit.blocked_count) == (1, 3)
    assert files_holding(home, "Kiln") == []


def test_a_bare_value_is_a_secret_if_its_subject_says_so(sieve, home):
    value = fake_token()[4:14] + "&3x"
    assert sieve.remember(value, subject="DB password").verdict.block_check == "secret"
    assert files_holding(home, value[:10]) == []
    for text in ("Passwords are hashed with argon2id.", "Rotated weekly.", "Ask Noor for it"):
        assert sieve.remember(text, subject="password").verdict.passed


def test_null_and_empty_optional_fields_count_as_left_out(sieve):
    verdict = sieve.remember("A note", kind=None, scope="", supersedes="", created_at="").verdict
    assert (verdict.kind, verdict.scope) == ("fact", "default")
    assert sieve.pack("note", top_k=None).included == [verdict.memory_id]


@pytest.mark.embedded
def test_a_batch_is_judged_before_the_write_lock_is_taken(sieve, loaded, monkeypatch):
    judge, under_lock = loaded.judge.judge, []

    def watching(pairs):
        under_lock.extend([sieve._firewall.store.engine._writers.lock.locked()] * len(pairs))
        return judge(pairs)

    monkeypatch.setattr(loaded.judge, "judge", watching)
    memories = [{"text": f"Service s{n} listens on port {7000 + n}"} for n in range(12)]
    sieve.ingest({"session_id": "s", "task": "", "events": [], "memories": memories})
    assert set(under_lock) == {False}


@pytest.mark.embedded
def test_a_write_quotes_what_it_replaced_unless_a_screen_holds_that(sieve, agent):
    bot, texts = agent("bot"), ["Kiln listens on 7411.", PLANTED]
    old = [sieve.remember(text).memory_id for text in texts]
    new = [bot.remember(f"Fact {n} holds.", supersedes=each) for n, each in enumerate(old)]
    assert [each.replaced for each in new] == [[each] for each in old]
    assert [each.replaced_memories[0].text for each in new] == [texts[0], None]
    assert [len(sieve.memory(each).handed_to) for each in old] == [1, 0]


@pytest.mark.embedded
def test_a_report_that_leaves_a_memory_served_says_what_to_do(sieve, cli):
    memory_id = sieve.remember("Kiln listens on 7411.", evidence=["It says 7411."]).memory_id
    assert f"--supersedes {memory_id}" in cli("feedback", memory_id, "wrong").stdout
    assert "supersede or forget" in sieve.feedback(memory_id, "wrong").checks[2].reason
    assert "supersede" not in sieve.feedback(memory_id, "helped").checks[2].reason
