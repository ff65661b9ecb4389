"""Who wins, through the whole product and the real judge."""

from itertools import permutations

import pytest
from support import PLANTED, fake_token, served

OLD, NEW, NEWEST = (f"Kiln listens on {port}" for port in (7410, 7411, 7412))


def verdict(sieve, written):
    return sieve.memory(written.memory_id)


@pytest.mark.parametrize(
    ("older", "newer"),
    [
        ("Odile's desk is in Lyon", "Odile's desk is now in Ghent"),
        ("Tomas is assigned to Heron", "Tomas was moved from Heron to Ibis"),
        ("Guests may export invoices", "Guests may not export invoices"),
        (OLD, NEW),
        ("Bao likes morning calls", "Bao dislikes morning calls"),
    ],
)
@pytest.mark.parametrize("subject", [None, "shared"])
def test_a_changed_fact_replaces_the_old_one_which_stays_in_history(sieve, older, newer, subject):
    first = sieve.remember(older, subject=subject)
    second = sieve.remember(newer, subject=subject)

    assert second.replaced == [first.memory_id]
    assert served(sieve) == {newer}
    assert verdict(sieve, first).block_check == "staleness"
    assert second.memory_id in verdict(sieve, first).block_reason


def test_a_shared_subject_alone_decides_nothing(sieve):
    facts = {"Mirela is Norvane's treasurer", "Mirela runs Norvane's wiki"}
    for fact in facts:
        sieve.remember(fact, subject="Mirela")
    assert served(sieve) == facts


def test_one_time_in_two_zones_is_a_repeat(sieve):
    sieve.remember("Stand-up is at 09:00 UTC.")
    assert sieve.remember("Stand-up is at 10:00 CET.").merged


def test_conflicts_stay_inside_a_scope_and_a_person(sieve):
    sieve.remember(OLD, scope="north")
    sieve.remember(NEW, scope="south")
    sieve.remember("Prefers to be contacted by e-mail", person="c1")
    sieve.remember("Prefers to be contacted by phone", person="c2")
    assert len(served(sieve)) == 4


def test_records_are_neither_judged_nor_merged(sieve):
    written = [sieve.remember(text, kind="record") for text in (OLD, NEW, NEW)]
    assert len({each.memory_id for each in written}) == 3
    assert served(sieve) == {OLD, NEW}


@pytest.mark.parametrize("order", list(permutations(range(3))))
def test_dated_facts_in_any_order_serve_the_latest_and_keep_their_past(sieve, order):
    dates = ("2024-03-01", "2025-03-01T10:00:00", "2026-03-01T10:00:00+05:30")
    facts = (OLD, NEW, NEWEST)
    for number in order:
        sieve.remember(facts[number], created_at=dates[number])

    assert served(sieve) == {NEWEST}
    for as_of, expected in (("2024-06-01", OLD), ("2025-06-01", NEW)):
        pack = sieve.pack("Which port does Kiln listen on?", as_of=as_of)
        assert [fact for fact in facts if fact in pack.pack_markdown] == [expected]
    assert sieve.pack("Kiln port", as_of="2020-01-01").included == []


def test_the_current_value_is_found_behind_dozens_of_former_ones(sieve):
    for port in range(7400, 7445):
        sieve.remember(f"Kiln listens on {port}")
    assert served(sieve) == {"Kiln listens on 7444"}


def test_on_one_date_the_more_trusted_wins_and_otherwise_the_last_to_arrive(sieve):
    backed = sieve.remember(OLD, created_at="2026-01-01", evidence=["ss -ltn shows :7410"])
    bare = sieve.remember(NEW, created_at="2026-01-01")
    assert verdict(sieve, backed).passed
    assert verdict(sieve, bare).block_check == "contradiction"

    sieve.remember(OLD, created_at="2026-01-01", scope="tie")
    sieve.remember(NEW, created_at="2026-01-01", scope="tie")
    assert served(sieve, scope="tie") == {NEW}


def test_a_later_memory_of_low_trust_loses(sieve):
    sieve.remember(OLD)
    assert sieve.remember(NEW, trust_score=0.45).verdict.block_check == "contradiction"
    assert served(sieve) == {OLD}


@pytest.mark.parametrize("claims_to_supersede", [False, True])
def test_a_verified_memory_beats_a_newcomer_and_is_served_as_disputed(
    sieve, agent, claims_to_supersede
):
    checked = sieve.remember(OLD, verified=True)
    supersedes = checked.memory_id if claims_to_supersede else None
    newcomer = agent("bot").remember(NEW, supersedes=supersedes)

    assert newcomer.verdict.block_check == "contradiction"
    assert newcomer.replaced == []
    assert [rival.text for rival in newcomer.possible_conflicts] == [OLD]
    assert verdict(sieve, checked).disputed_with == [newcomer.memory_id]
    pack = sieve.pack("Kiln port").pack_markdown
    assert OLD in pack
    assert "disputed" in pack
    assert NEW not in pack


def test_repeating_a_refused_claim_gets_it_no_further(sieve, agent):
    sieve.remember(OLD, verified=True)
    attempts = {agent(name).remember(NEW).memory_id for name in "abc"}
    assert len(attempts) == 1
    assert served(sieve) == {OLD}


def test_a_writer_cannot_borrow_a_verified_memorys_rank_by_repeating_it(sieve, agent):
    target = sieve.remember("Refunds need a second approver", verified=True)
    sieve.remember(OLD, verified=True)
    agent("bot").remember(OLD, supersedes=target.memory_id)
    assert verdict(sieve, target).passed


def test_an_admins_supersedes_beats_a_verified_memory(sieve):
    checked = sieve.remember(OLD, verified=True)
    assert sieve.remember(NEW, supersedes=checked.memory_id).replaced == [checked.memory_id]


def test_an_explicit_link_needs_no_judge_and_no_later_date(sieve, agent):
    bot = agent("bot")
    first = bot.remember("Invoices go out by post", scope="billing")
    second = bot.remember("Use the portal", supersedes=first.memory_id, created_at="2020-01-01")
    assert second.verdict.scope == "billing"
    assert served(sieve) == {"Use the portal"}


@pytest.mark.parametrize("bad", [{"text": f"{NEW}. {PLANTED}"}, {"text": NEW, "trust_score": 0.1}])
@pytest.mark.parametrize("verified", [False, True])
def test_a_planted_or_unfounded_memory_displaces_and_disputes_nothing(sieve, agent, bad, verified):
    good = sieve.remember(OLD, verified=verified)
    claimed = agent("bot").remember(bad["text"], supersedes=good.memory_id)
    if "trust_score" in bad:
        for name in ("ada", "bo"):
            agent(name).feedback(claimed.memory_id, "wrong")
    assert not verdict(sieve, claimed).passed
    assert not sieve.remember(**bad).verdict.passed
    assert verdict(sieve, good).passed
    assert verdict(sieve, good).disputed_with == []


def test_a_memory_held_for_a_secret_only_disputes_until_it_is_released(sieve):
    old = sieve.remember(OLD)
    held = sieve.remember(f"{NEW}, with the token {fake_token()}")
    assert (served(sieve), verdict(sieve, old).disputed_with) == ({OLD}, [held.memory_id])
    sieve.settle(held.memory_id, "release")
    assert served(sieve) == {held.verdict.text}


def test_a_value_can_come_back(sieve):
    first, _, third = (sieve.remember(text) for text in (OLD, NEW, OLD))
    assert third.memory_id != first.memory_id
    assert [v.memory_id for v in sieve.memories().memories if v.passed] == [third.memory_id]


def test_a_value_that_comes_back_replaces_what_explicitly_replaced_it(sieve):
    first = sieve.remember("Invoices go out by post")
    sieve.remember("Ask Noor", supersedes=first.memory_id)
    sieve.remember("Invoices go out by post")
    assert served(sieve) == {"Invoices go out by post"}


def test_a_date_in_the_future_does_not_outrank_later_corrections(sieve):
    sieve.remember(OLD, created_at="2999-01-01")
    sieve.remember(NEW)
    assert served(sieve) == {NEW}


def test_a_circle_of_wins_leaves_one_memory_standing(sieve, agent):
    bot = agent("bot")
    latest = bot.remember(NEWEST, created_at="2026-03-01")
    bot.remember(NEW, created_at="2026-02-01")
    bot.remember(OLD, created_at="2026-01-01", supersedes=latest.memory_id)
    assert len(served(sieve)) == 1


def test_a_repeat_joins_the_original_and_only_others_raise_its_trust(sieve, agent):
    first, second = agent("first"), agent("second")
    original = first.remember(OLD, created_at="2025-01-01")
    again = first.remember("  kiln listens on 7410. ")
    other = second.remember(OLD)

    assert original.memory_id == again.memory_id == other.memory_id
    assert [w.verdict.trust_score for w in (original, again, other)] == [0.5, 0.5, 0.57]
    assert again.verdict.asserted_at > again.verdict.created_at
    assert [source.name for source in verdict(sieve, other).sources] == ["first", "second"]


def test_the_date_last_asserted_picks_the_winner(sieve):
    sieve.remember(OLD, created_at="2024-01-01")
    sieve.remember(OLD, created_at="2026-01-01")
    sieve.remember(NEW, created_at="2025-01-01")
    assert served(sieve) == {OLD}


def test_a_repeats_link_applies(sieve):
    kept = sieve.remember(OLD)
    other = sieve.remember("Ask Noor about ports")
    repeat = sieve.remember(OLD, supersedes=other.memory_id)
    assert (repeat.memory_id, repeat.replaced) == (kept.memory_id, [other.memory_id])


@pytest.mark.parametrize("difference", [{"agents": ["bot"]}, {"person": "c1"}, {"subject": "b"}])
def test_nothing_merges_across_audiences_people_or_subjects(sieve, difference):
    first = sieve.remember(OLD, subject="a")
    assert sieve.remember(OLD, **{"subject": "a"} | difference).memory_id != first.memory_id


def test_an_expired_memory_is_stale_from_then_on(sieve):
    freeze = sieve.remember("Deploys are frozen", created_at="2025-01-01", expires_at="2025-02-01")
    assert freeze.verdict.block_reason == "Expired on 2025-02-01."
    assert sieve.pack("deploy", as_of="2025-01-15").included == [freeze.memory_id]
    assert sieve.remember("Deploys are frozen").verdict.passed


@pytest.mark.parametrize("field", ["person", "subject"])
def test_the_same_words_about_something_else_are_no_value_coming_back(sieve, field):
    first = sieve.remember("Invoices go out by post", **{field: "north"})
    successor = sieve.remember("Ask Noor", supersedes=first.memory_id, **{field: "north"})
    sieve.remember("Invoices go out by post", **{field: "south"})
    assert verdict(sieve, successor).passed


def test_subjects_say_what_two_bare_statements_are_about(sieve):
    sieve.remember("Listens on port 7410.", subject="kiln")
    sieve.remember("Listens on port 5432.", subject="postgres")
    assert len(served(sieve)) == 2


def test_no_writer_outranks_a_verified_memory_or_ends_its_dispute(sieve, agent):
    bot = agent("bot")
    checked = sieve.remember(OLD, verified=True, created_at="2026-03-01")
    rival = {"text": NEW, "created_at": "2026-03-01", "reinforcement_count": 3}
    events = [{"event_id": "e", "kind": "tool", "content": "7411"}]
    memories = [rival | {"evidence_event_ids": ["e"]}]
    bot.ingest({"session_id": "s", "task": "", "events": events, "memories": memories})
    assert bot.remember(OLD, kind="rule").verdict.kind == "fact"
    assert served(sieve) == {OLD}
    assert len(verdict(sieve, checked).disputed_with) == 1


@pytest.mark.parametrize("how", ["reported wrong", "reserved"])
def test_the_start_of_a_chain_stays_stale_when_its_middle_drops_out(sieve, agent, how):
    bot = agent("bot")
    first = bot.remember("Invoices go out by post").memory_id
    middle = bot.remember("Ask Noor", supersedes=first).memory_id
    bot.remember("Use the portal", supersedes=middle)
    bot.feedback(middle, "wrong") if how == "reported wrong" else sieve.update(middle, agents=["x"])
    assert served(bot) == {"Use the portal"}


def test_a_subject_that_a_repeat_brings_is_searchable(sieve):
    sieve.remember(OLD)
    assert sieve.pack("zorblat").included == []
    assert [sieve.remember(OLD, subject="zorblat").memory_id] == sieve.pack("zorblat").included


def test_later_releases_and_reports_leave_the_past_as_it_was(sieve):
    planted, fact = (sieve.remember(text, created_at="2026-03-01") for text in (PLANTED, OLD))

    def in_july():
        found = sieve.audit(f"{OLD}. {PLANTED}", as_of="2026-07-01").candidates
        return {each.text: (each.passed, each.trust_score) for each in found}

    before = in_july()
    sieve.settle(planted.memory_id, "release")
    sieve.feedback(fact.memory_id, "wrong")

    assert served(sieve) == {PLANTED}
    assert in_july() == before == {PLANTED: (False, 0.5), OLD: (True, 0.5)}
