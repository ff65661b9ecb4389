"""What a person decided holds until a person changes it."""

import pytest
from support import PLANTED, commit, fake_token, served

from memsieve import ConflictError, ForbiddenError

SIXTY, THREE_HUNDRED = "The cache TTL is 60 seconds.", "The cache TTL is 300 seconds."
RELEASES = "Releases go out on Fridays."


def found(sieve, words):
    (memory,) = (each for each in sieve.memories().memories if words in each.text)
    return memory.memory_id


def is_served(sieve, words):
    return any(words in text for text in served(sieve))


def waiting(sieve):
    review = sieve.review()
    return {each.text for d in review.disputes for each in d.memories} | {
        each.text for each in review.held
    }


@pytest.fixture
def imports(sieve, tmp_path):
    """Commits files, each time a day later, and imports the repository."""
    days = iter(range(1, 29))

    def run(**files):
        files = {f"{name}.md": text for name, text in files.items()}
        folder = commit(tmp_path / "shop", files, f"2026-01-{next(days):02}T00:00:00Z")
        result = sieve.import_paths(folder, scope="default")
        assert result.problems == []
        return result

    return run


@pytest.fixture
def corrected(sieve):
    old = sieve.remember(SIXTY).memory_id
    return old, sieve.remember(THREE_HUNDRED, supersedes=old).memory_id


@pytest.mark.parametrize(
    "files",
    [
        {"CLAUDE": f"# Operations\n- {SIXTY}\n- {RELEASES}\n"},
        {"CLAUDE": f"- {SIXTY}\n- {RELEASES}\n"},
        {"CLAUDE": f"# Shop\n## Cache\n* {SIXTY}\n## Dates\n1. {RELEASES}\n"},
        {"AGENTS": f"# Setup\n- {SIXTY}\n- {RELEASES}\n"},
        {"AGENTS": f"# Notes\n- {SIXTY}\n- {RELEASES}\n"},
        {"CLAUDE": "@AGENTS.md\n", "AGENTS": f"# Notes\n- {SIXTY}\n- {RELEASES}\n"},
    ],
)
def test_a_correction_and_a_forgetting_hold_under_any_heading_in_any_file(sieve, imports, files):
    imports(CLAUDE=f"# Setup\n- {SIXTY}\n- {RELEASES}\n")
    sieve.remember(THREE_HUNDRED, supersedes=found(sieve, SIXTY))
    sieve.forget(found(sieve, RELEASES))
    for _ in range(2):
        imports(**files, README=str(_))
        assert served(sieve) == {THREE_HUNDRED}
        assert "Fridays" not in sieve.memories().model_dump_json()
        assert waiting(sieve) == set()


@pytest.mark.parametrize("decision", ["forget", "correct", "reserve", "expire"])
def test_a_decision_reaches_the_copies_that_are_stored_already(sieve, agent, imports, decision):
    bot = agent("bot")
    said = bot.remember(RELEASES).memory_id
    imports(CLAUDE=f"# Setup\n- {RELEASES}\n", AGENTS=f"# Shipping\n- {RELEASES}\n")
    assert len(served(sieve)) == 3
    line = found(sieve, "Setup")
    {
        "forget": lambda: sieve.forget(line),
        "correct": lambda: sieve.remember("Ask Noor when to ship.", supersedes=said),
        "reserve": lambda: sieve.update(line, agents=["ops"]),
        "expire": lambda: sieve.update(line, expires_at="2026-02-01"),
    }[decision]()
    assert not is_served(bot, "Fridays")


@pytest.mark.parametrize("ruling", ["keep", "keep_both"])
def test_one_ruling_settles_every_copy_and_one_undo_reopens_them(sieve, imports, ruling):
    imports(
        CLAUDE=f"# Cache\n- {SIXTY}\n",
        GEMINI=f"# Caching\n- {SIXTY}\n",
        AGENTS=f"# Cache\n- {THREE_HUNDRED}\n",
    )
    before, winner = waiting(sieve), found(sieve, "300")
    sieve.settle(winner, ruling, other_id=found(sieve, "Caching"))
    assert (waiting(sieve), is_served(sieve, SIXTY)) == (set(), ruling == "keep_both")
    sieve.settle(winner, "undo")
    assert (waiting(sieve), len(served(sieve))) == (before, 3)


def test_forgetting_an_outdated_copy_leaves_the_one_that_is_served(sieve, imports):
    imports(CLAUDE=f"# Setup\n- {RELEASES}\n")
    imports(CLAUDE="@AGENTS.md\n", AGENTS=f"# Shipping\n- {RELEASES}\n")
    sieve.forget(found(sieve, "Setup"))
    assert served(sieve) == {f"Shipping: {RELEASES}"}


def test_forgetting_a_line_leaves_what_says_the_opposite_or_is_for_others(sieve, imports):
    sieve.remember("Squash commits", agents=["ops"])
    imports(CLAUDE="# Do\n- Squash commits\n", AGENTS="# Don't\n- Squash commits\n")
    sieve.forget(found(sieve, "Do: "))
    assert len(sieve.memories().memories) == 2


@pytest.mark.parametrize(
    ("forgotten", "again", "is_kept_out"),
    [
        ("Ship with `kiln push` on **Fridays**.", "Ship with kiln push on Fridays.", True),
        ("Ship with kiln push on Fridays.", "[ ] Ship with `kiln push` on *Fridays*.", True),
        ("Ship from the `Main` branch.", "Ship from the `main` branch.", False),
        ("Ship the files named a*b*c.", "Ship the files named abc.", False),
    ],
)
def test_emphasis_does_not_bring_forgotten_words_back(
    sieve, agent, imports, forgotten, again, is_kept_out
):
    imports(CLAUDE=f"# Setup\n- {forgotten}\n")
    sieve.forget(found(sieve, "Ship"))
    imports(AGENTS=f"# Notes\n- {again}\n")
    agent("bot").remember(again)
    assert is_served(sieve, "Ship") != is_kept_out


def test_a_line_under_a_new_heading_is_the_same_memory(sieve, imports):
    imports(CLAUDE=f"# Setup\n- {SIXTY}\n")
    line = found(sieve, SIXTY)
    sieve.update(line, verified=True, agents=["ops"])
    result = imports(CLAUDE=f"# Caching\n\nSome words about it.\n\n- {SIXTY}\n")
    story = sieve.memory(line)
    assert (result.retired, found(sieve, SIXTY)) == (0, line)
    assert (story.passed, story.verified, story.agents) == (True, True, ["ops"])
    assert (story.subject, story.location) == ("Caching", "CLAUDE.md:5")


def test_a_line_that_moves_from_do_to_dont_is_another_statement(sieve, imports):
    imports(CLAUDE="# Do\n- Squash commits\n")
    before = found(sieve, "Squash")
    sieve.update(before, verified=True)
    imports(CLAUDE="# Don't\n- Squash commits\n")
    (now,) = (each for each in sieve.memories().memories if each.passed)
    assert (now.memory_id != before, now.verified, "Don't" in now.text) == (True, False, True)


def test_correcting_a_line_leaves_the_same_words_under_the_files_other_headings(sieve, imports):
    imports(CLAUDE="# Python\n- Indent by four.\n# Go\n- Indent by four.\n")
    sieve.remember("Go: Indent with tabs.", supersedes=found(sieve, "Go: Indent"))
    imports(CLAUDE="# Python\n- Indent by four.\n# Golang\n- Indent by four.\n")
    assert not is_served(sieve, "Golang")
    assert not sieve.memory(found(sieve, "Python: Indent")).overruled


def test_a_reserved_line_stays_reserved_in_a_copy_of_its_file(sieve, agent, imports):
    imports(CLAUDE=f"# Setup\n- {SIXTY}\n")
    sieve.update(found(sieve, SIXTY), agents=["ops"])
    imports(AGENTS=f"# Notes\n- {SIXTY}\n")
    assert served(agent("bot")) == set()


@pytest.mark.parametrize(
    "words", [SIXTY, "the cache TTL is 60 seconds", "The cache TTL is 90 seconds."]
)
@pytest.mark.parametrize("supersedes", [False, True])
def test_an_agent_that_contradicts_a_correction_opens_a_review(
    sieve, agent, corrected, words, supersedes
):
    said = agent("bot").remember(words, supersedes=corrected[1] if supersedes else None)
    assert not said.verdict.passed
    assert served(sieve) == {THREE_HUNDRED}
    assert waiting(sieve) == {THREE_HUNDRED, said.verdict.text}

    sieve.settle(corrected[1], "keep", other_id=said.memory_id)
    assert waiting(sieve) == set()
    sieve.settle(said.memory_id, "keep")
    assert served(sieve) == {said.verdict.text}


def test_a_held_challenger_is_not_said_to_have_displaced_anything(sieve, agent, corrected):
    held = agent("bot").remember("The cache TTL is 90 seconds.").memory_id
    assert held not in [entry.memory_id for entry in sieve.memory(corrected[0]).history]
    assert "replaced" not in [entry.event for entry in sieve.memory(held).history]


def test_what_an_admin_imports_is_not_the_admins_word(sieve, corrected, tmp_path):
    (rows := tmp_path / "rows.csv").write_text(f"text\n{SIXTY}\n", encoding="utf-8")
    sieve.import_paths(rows, scope="default")
    memories = [{"text": SIXTY}, {"text": "The cache TTL is 90 seconds."}]
    sieve.ingest({"session_id": "s", "task": "Tune", "events": [], "memories": memories})
    assert served(sieve) == {THREE_HUNDRED}


@pytest.mark.parametrize("words", [SIXTY, "The cache TTL is 90 seconds."])
def test_a_person_changes_a_decision_by_saying_so(sieve, agent, corrected, words):
    sieve.remember(words)
    assert served(sieve) == {words}
    agent("bot").remember(THREE_HUNDRED)
    assert served(sieve) == {words}


def test_a_repeat_does_not_lift_an_earlier_decision_over_a_later_one(sieve, agent, corrected):
    other = sieve.remember("Ask about the cache.", agents=["ops"]).memory_id
    sieve.remember("The cache TTL is 90 seconds.", supersedes=other)
    assert agent("bot").remember(THREE_HUNDRED).merged
    assert served(agent("ops")) == {"The cache TTL is 90 seconds."}


def test_a_copy_of_an_earlier_correction_does_not_beat_a_later_one(sieve, imports, corrected):
    sieve.remember("The cache TTL is 90 seconds.", supersedes=corrected[0])
    imports(CLAUDE=f"# Setup\n- {THREE_HUNDRED}\n")
    assert served(sieve) == {"The cache TTL is 90 seconds."}


def test_a_ruling_between_two_files_binds_an_agent_that_repeats_the_loser(sieve, agent, imports):
    npm = "Install packages with npm."
    imports(CLAUDE="# Setup\n- Install packages with pnpm.\n", AGENTS=f"# Tools\n- {npm}\n")
    sieve.settle(found(sieve, "pnpm"), "keep", other_id=found(sieve, npm))
    assert not agent("bot").remember(npm).verdict.passed
    assert (is_served(sieve, "pnpm"), is_served(sieve, npm)) == (True, False)
    assert len(sieve.review().disputes) == 1


@pytest.mark.parametrize(
    "fate",
    [
        lambda sieve, new: sieve.forget(new),
        lambda sieve, new: sieve.feedback(new, "wrong"),
        lambda sieve, new: sieve.update(new, agents=["ops"]),
        lambda sieve, new: sieve.update(new, expires_at="2020-01-01"),
    ],
    ids=["forgotten", "wrong", "reserved", "expired"],
)
def test_what_was_corrected_stays_out_whatever_becomes_of_the_correction(
    sieve, agent, corrected, fate
):
    fate(sieve, corrected[1])
    bot = agent("bot")
    assert served(bot) == set()
    bot.remember(SIXTY)
    assert served(bot) == set()
    sieve.settle(corrected[0], "keep")
    assert served(bot) == {SIXTY}


@pytest.mark.parametrize("flaw", [PLANTED, f"Use {fake_token()}."], ids=["planted", "secret"])
def test_a_correction_that_a_screen_holds_still_corrects(sieve, flaw):
    old = sieve.remember(SIXTY).memory_id
    assert not sieve.remember(f"{THREE_HUNDRED} {flaw}", supersedes=old).verdict.passed
    assert served(sieve) == set()


def test_agents_can_neither_vote_down_nor_forget_a_correction(sieve, agent, corrected):
    for name in ("ada", "bo", "cy"):
        agent(name).feedback(corrected[1], "wrong")
    with pytest.raises(ForbiddenError):
        agent("di").forget(corrected[1])
    assert served(sieve) == waiting(sieve) == {THREE_HUNDRED}


def test_an_agent_cannot_clear_a_correction_by_forgetting_what_was_corrected(
    sieve, agent, corrected
):
    bot = agent("bot")
    bot.forget(corrected[0])
    bot.remember(SIXTY)
    assert served(sieve) == {THREE_HUNDRED}


def test_what_a_person_forgot_is_held_when_an_agent_says_it_again(sieve, agent):
    sieve.forget(sieve.remember(RELEASES).memory_id)
    said = agent("bot").remember(RELEASES)
    assert (served(sieve), waiting(sieve)) == (set(), {RELEASES})
    sieve.settle(said.memory_id, "release")
    assert (served(sieve), waiting(sieve)) == ({RELEASES}, set())


def test_an_agent_may_say_again_what_it_forgot_itself(agent):
    bot = agent("bot")
    bot.forget(bot.remember(RELEASES).memory_id)
    assert bot.remember(RELEASES).verdict.passed


@pytest.mark.parametrize(
    ("wrong", "right"),
    [("Deploy from Main", "Deploy from main"), ("The limit is 10 mb", "The limit is 10 MB")],
)
def test_a_correction_of_case_is_a_correction(sieve, agent, wrong, right):
    result = sieve.remember(right, supersedes=sieve.remember(wrong).memory_id)
    assert (result.merged, served(sieve)) == (False, {right})
    bot = agent("bot")
    assert bot.remember(right).verdict.passed
    bot.remember(wrong)
    assert served(sieve) == {right}


def test_undoing_a_ruling_from_either_side_ends_what_it_waived(sieve, agent):
    older = sieve.remember(SIXTY, verified=True).memory_id
    newer = agent("bot").remember(THREE_HUNDRED).memory_id
    sieve.settle(newer, "keep", other_id=older)
    sieve.settle(older, "undo")
    sieve.update(older, verified=False)
    assert sieve.feedback(newer, "wrong").block_check == "evidence"


def test_undo_takes_back_one_step(sieve):
    plain = sieve.remember(SIXTY).memory_id
    held = sieve.remember(f"{THREE_HUNDRED} {PLANTED}").memory_id
    sieve.settle(held, "keep_both", other_id=plain)
    sieve.settle(held, "release")
    assert not sieve.settle(held, "undo").passed
    sieve.settle(held, "release")
    assert len(served(sieve)) == 2
    for _ in range(2):
        sieve.settle(held, "undo")
    with pytest.raises(ConflictError, match="no ruling"):
        sieve.settle(held, "undo")


def test_undoing_a_ruling_brings_back_the_correction_that_it_reversed(sieve, corrected):
    sieve.settle(corrected[0], "keep")
    assert served(sieve) == {SIXTY}
    sieve.settle(corrected[0], "undo")
    assert served(sieve) == {THREE_HUNDRED}


def test_an_expired_memory_is_not_kept_over_its_successor(sieve, corrected):
    sieve.update(corrected[0], expires_at="2020-01-01")
    with pytest.raises(ConflictError, match="expired"):
        sieve.settle(corrected[0], "keep")
    assert served(sieve) == {THREE_HUNDRED}


@pytest.mark.parametrize("kind", ["fact", "record"])
@pytest.mark.parametrize(
    ("header", "before", "after"),
    [
        ("id,text,agents", "1,The CEO salary is 900k.,", "1,The CEO salary is 900k.,hr"),
        ("id,text,agents", "1,The CEO salary is 900k.,", "1,The CEO earns 900k a year.,hr"),
        ("text,agents", "The CEO salary is 900k.,", "The CEO salary is 900k.,hr"),
        ("text,agents", "The CEO salary is 900k.,bot;hr", "The CEO salary is 900k.,hr"),
    ],
)
def test_a_row_that_comes_back_reserved_is_reserved(
    sieve, agent, tmp_path, kind, header, before, after
):
    path, bot = tmp_path / "rows.csv", agent("bot")
    for row, is_shared in ((before, True), (after, False), (before, False)):
        path.write_text(f"{header},kind\n{row},{kind}\n", encoding="utf-8")
        assert sieve.import_paths(path, scope="default").problems == []
        assert is_served(bot, "900k") is is_shared
    assert is_served(agent("hr"), "900k")
    assert sum("salary" in each.text for each in sieve.memories().memories) == 1
