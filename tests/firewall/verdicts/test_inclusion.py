"""A newer memory that says all that an older one does is served alone, while it is served."""

import pytest
from support import PLANTED, commit, fake_token, git, served

from memsieve import Sieve
from memsieve.inference.judge.interface import Relation

pytestmark = pytest.mark.embedded

SHORT = "Kiln listens on 7410."
LONG = "Kiln listens on 7410, behind the Heron proxy."
LONGEST = "Kiln listens on 7410, behind the Heron proxy, with TLS."


@pytest.fixture(autouse=True)
def _includes(says):
    says[SHORT, LONG] = says[LONG, LONGEST] = Relation.INCLUDES


def test_the_newer_is_served_alone_and_nothing_calls_that_a_conflict(sieve):
    older, newer = sieve.remember(SHORT), sieve.remember(LONG)

    assert [(old.text, old.included) for old in newer.replaced_memories] == [(SHORT, True)]
    assert sieve.pack("Kiln port").included == [newer.memory_id]
    story = sieve.memory(older.memory_id)
    assert story.included_in == newer.memory_id
    assert story.block_reason.startswith(f"Included in {newer.memory_id}")
    assert [entry.event for entry in story.history] == ["stated", "included"]
    assert "includes" in {edge.type for edge in sieve.graph().edges}
    assert sieve.review().disputes == newer.possible_conflicts == story.disputed_with == []
    first, second = sieve.screen([{"text": SHORT}, {"text": LONG}]).candidates
    assert (first.included_in, second.passed) == (second.memory_id, True)


def test_a_repeat_of_the_older_joins_it(sieve, agent):
    older, _ = sieve.remember(SHORT), sieve.remember(LONG)
    again = agent("bot").remember(SHORT)
    assert (again.memory_id, again.possible_conflicts) == (older.memory_id, [])
    assert served(sieve) == {LONG}


@pytest.mark.parametrize("fate", ["forgotten", "reported", "expired", "reserved"])
def test_the_older_is_served_where_the_newer_is_not(sieve, agent, fate):
    bot = agent("bot")
    bot.remember(SHORT)
    newer = bot.remember(LONG).memory_id
    {
        "forgotten": lambda: sieve.forget(newer),
        "reported": lambda: bot.feedback(newer, "wrong"),
        "expired": lambda: sieve.update(newer, expires_at="2020-01-01"),
        "reserved": lambda: sieve.update(newer, agents=["ada"]),
    }[fate]()
    assert served(bot) == {SHORT}
    assert sieve.review().disputes == []


@pytest.mark.parametrize("flaw", [PLANTED, f"Its token is {fake_token()}"], ids=["plant", "secret"])
def test_a_held_text_hides_nothing(sieve, says, flaw):
    says[SHORT, sieve.screen([{"text": f"{SHORT} {flaw}"}]).candidates[0].text] = Relation.INCLUDES
    older = sieve.remember(SHORT)
    assert sieve.remember(f"{SHORT} {flaw}").replaced == []
    assert served(sieve) == {SHORT}
    assert sieve.memory(older.memory_id).history[-1].event == "included"


def test_the_older_is_served_on_another_branch_and_once_the_newers_code_has_gone(says, tmp_path):
    root = commit(tmp_path / "shop", {"lib/kiln.py": "x", "lib/keep.py": "x"})
    tied = "Kiln listens on 7410, as `lib/kiln.py` sets it."
    says[SHORT, tied] = Relation.INCLUDES
    git(root, "branch", "-M", "main")
    with Sieve.open(project=root) as here:
        here.remember(SHORT)
        git(root, "switch", "-c", "spike")
        commit(root, {"lib/new.py": "x"})
        here.remember(tied)
        assert served(here) == {tied}
        git(root, "switch", "main")
        assert SHORT in served(here)
        git(root, "switch", "spike")
        (root / "lib/kiln.py").unlink()
        commit(root, {})
        assert served(here) == {SHORT}


@pytest.mark.parametrize("standing", ["verified", "corrected", "file", "rule", "trusted"])
def test_what_has_more_to_it_than_its_words_stays(sieve, agent, tmp_path, standing):
    if standing == "file":
        (tmp_path / "CLAUDE.md").write_text(f"- {SHORT}\n", encoding="utf-8")
        sieve.import_paths(tmp_path / "CLAUDE.md", scope="default")
    elif standing == "corrected":
        sieve.remember(SHORT, supersedes=sieve.remember("Ask Noor").memory_id)
    else:
        kind = "rule" if standing == "rule" else "fact"
        sieve.remember(SHORT, verified=standing == "verified", kind=kind)
    if standing == "trusted":
        sieve.remember(LONG, trust_score=0.45)
    else:
        assert not agent("bot").remember(LONG).verdict.verified
    assert served(sieve) == {SHORT, LONG}
    assert sieve.review().disputes == []


def test_the_older_outlives_a_change_to_the_rest_and_no_change_to_itself(sieve, says):
    proxy, port = "Kiln is behind the Ibis proxy.", "Kiln listens on 7411."
    says[LONG, proxy] = says[LONG, port] = says[SHORT, port] = Relation.CONFLICT
    for scope, change in (("proxy", proxy), ("port", port)):
        for text in (SHORT, LONG, change):
            sieve.remember(text, scope=scope)
    assert served(sieve, scope="proxy") == {SHORT, proxy}
    assert served(sieve, scope="port") == {port}


def test_superseding_the_newer_supersedes_all_that_it_stood_in_for(sieve):
    *_, newest = (sieve.remember(text) for text in (SHORT, LONG, LONGEST))
    sieve.remember("Ask Noor", supersedes=newest.memory_id)
    assert served(sieve) == {"Ask Noor"}


def test_a_correction_back_to_the_older_serves_it(sieve):
    _, newer = sieve.remember(SHORT), sieve.remember(LONG)
    sieve.remember(SHORT, supersedes=newer.memory_id)
    assert served(sieve) == {SHORT}


def test_forgetting_the_middle_leaves_the_first_included_in_the_last(sieve):
    first, middle, last = (sieve.remember(text).memory_id for text in (SHORT, LONG, LONGEST))
    sieve.forget(middle)
    assert sieve.memory(first).included_in == last


def test_keeping_the_older_serves_both(sieve):
    older, _ = sieve.remember(SHORT), sieve.remember(LONG)
    sieve.settle(older.memory_id, "keep")
    assert served(sieve) == {SHORT, LONG}


def test_an_included_lesson_still_counts_towards_a_rule(sieve):
    for text in (SHORT, LONG):
        sieve.remember(text, kind="lesson")
    assert [rule.passed for rule in sieve.improve().rules] == [True]
