import pytest
from support import PLANTED, commit, served

from memsieve import ConflictError, ForbiddenError
from memsieve.inference.judge.interface import Relation

OLD, NEW = "Kiln listens on 7410", "Kiln listens on 7411"


@pytest.fixture
def doubted(sieve, loaded, monkeypatch):
    """Two memories in doubt. The real judge's doubts move with its weights, so this one is told."""
    with monkeypatch.context() as patch:
        patch.setattr(loaded.judge, "judge", lambda pairs: [Relation.DOUBT] * len(pairs))
        return sieve.remember(OLD), sieve.remember(NEW)


def test_a_doubtful_pair_is_served_newest_first_marked_and_queued(sieve, doubted):
    old, new = doubted
    pack = sieve.pack(OLD)
    assert pack.included == [new.memory_id, old.memory_id]
    assert pack.pack_markdown.count("disputed") == 2
    assert [rival.memory_id for rival in new.possible_conflicts] == [old.memory_id]
    assert [[v.text for v in d.memories] for d in sieve.review().disputes] == [[NEW, OLD]]


def test_the_writer_settles_a_doubt_by_repeating_with_supersedes(sieve, doubted):
    old, new = doubted
    answer = sieve.remember(NEW, supersedes=old.memory_id)
    assert (answer.memory_id, answer.replaced) == (new.memory_id, [old.memory_id])
    assert sieve.review().disputes == []


@pytest.mark.parametrize(("ruling", "left"), [("keep", {OLD}), ("keep_both", {OLD, NEW})])
def test_a_ruling_ends_a_dispute_and_can_be_undone(sieve, doubted, ruling, left):
    old, _ = doubted
    assert sieve.settle(old.memory_id, ruling).disputed_with == []
    assert (served(sieve), sieve.review().disputes) == (left, [])
    sieve.settle(old.memory_id, "undo")
    assert len(sieve.review().disputes) == 1


def test_a_replaced_memory_is_restored_over_its_whole_chain(sieve):
    first, *_ = [sieve.remember(f"Kiln listens on {port}") for port in (7410, 7411, 7412)]
    assert sieve.settle(first.memory_id, "keep").passed
    assert served(sieve) == {OLD}


def test_a_person_can_rule_for_the_newcomer_against_a_verified_memory(sieve, agent):
    sieve.remember(OLD, verified=True)
    newcomer = agent("bot").remember(NEW)
    assert "verified" in sieve.review().disputes[0].reason
    sieve.settle(newcomer.memory_id, "keep")
    assert served(sieve) == {NEW}


def test_a_ruling_outlasts_reimports_and_repeats(sieve, agent, tmp_path):
    kept = sieve.remember(OLD, created_at="2020-01-01")
    repository = commit(tmp_path / "r", {"CLAUDE.md": f"- {NEW}\n"})
    sieve.import_paths(repository)
    assert served(sieve) == {NEW}
    sieve.settle(kept.memory_id, "keep")

    for date, lines in (("2026-02-01", ""), ("2026-03-01", f"- {NEW}\n")):
        commit(repository, {"CLAUDE.md": lines}, f"{date}T00:00:00Z")
        sieve.import_paths(repository)
    agent("bot").remember(NEW)

    assert served(sieve) == {OLD}


def test_a_false_alarm_is_released_and_can_be_held_again(sieve):
    held = sieve.remember(PLANTED).memory_id
    assert [verdict.memory_id for verdict in sieve.review().held] == [held]
    assert sieve.settle(held, "release").passed
    assert sieve.review().held == []
    assert not sieve.settle(held, "undo").passed


@pytest.mark.parametrize("ruling", ["keep", "keep_both", "release", "undo"])
def test_a_ruling_with_nothing_to_rule_on_is_refused(sieve, ruling):
    with pytest.raises(ConflictError):
        sieve.settle(sieve.remember(OLD).memory_id, ruling)


def test_review_is_for_admins(agent):
    with pytest.raises(ForbiddenError):
        agent("bot").review()


def test_each_agent_has_one_voice_and_being_recalled_earns_nothing(sieve, agent):
    first, second = agent("first"), agent("second")
    memory = sieve.remember(OLD).memory_id
    for _ in range(3):
        first.pack(OLD)
        assert first.feedback(memory, "helped").trust_score == 0.55
    assert second.feedback(memory, "helped").trust_score == 0.6
    assert second.feedback(memory, "wrong").trust_score == 0.4


def test_a_memory_reported_wrong_is_held_and_a_repeat_does_not_clear_its_record(sieve, agent):
    author = agent("author")
    memory = author.remember(OLD).memory_id
    verdict = agent("user").feedback(memory, "wrong")
    assert (
        verdict.block_reason == "Trust 0.35 is below 0.40: no evidence, reported wrong by 1 agent."
    )
    assert not author.remember(OLD).verdict.passed
    assert [held.memory_id for held in sieve.review().held] == [memory]


def test_agents_cannot_vote_down_a_verified_memory_but_send_it_to_review(sieve, agent):
    memory = sieve.remember(OLD, verified=True).memory_id
    assert all(agent(name).feedback(memory, "wrong").passed for name in "abcdef")
    assert [held.memory_id for held in sieve.review().held] == [memory]
    sieve.settle(memory, "release")
    assert sieve.review().held == []


def test_a_story_tells_source_evidence_successor_and_who_was_handed_it(sieve, agent):
    bot, other = agent("bot"), agent("other")
    old = bot.remember(OLD, evidence=["ss -ltn shows :7410"])
    for reader in (other, other, bot):
        reader.pack("Kiln port")
    new = sieve.remember(NEW)

    story = sieve.memory(old.memory_id)

    assert [(h.event, h.memory_id) for h in story.history] == [
        ("stated", None),
        ("replaced_by", new.memory_id),
    ]
    assert story.sources[0].name == "bot"
    assert story.evidence[0].content == "ss -ltn shows :7410"
    assert {d.agent: d.times for d in story.handed_to} == {"other": 2, "bot": 1}
    assert [d.agent for d in bot.memory(old.memory_id).handed_to] == ["bot"]


def test_a_ruling_outlasts_an_agents_report_but_not_an_admins_later_word(sieve, agent, doubted):
    old, _ = doubted
    sieve.settle(old.memory_id, "keep")
    agent("bot").feedback(old.memory_id, "wrong")
    assert served(sieve) == {OLD}

    sieve.settle(old.memory_id, "keep_both", other_id=doubted[1].memory_id)
    assert sieve.remember(NEW, supersedes=old.memory_id).replaced == [old.memory_id]
