"""One changed fact retires its own claim and no other, with the real judge."""

import pytest
from support import served

from memsieve import Sieve
from memsieve.firewall.write.indexing import reindex

MARIT = "Marit lives in Tromsø. She is allergic to shellfish. Her manager is Osei."
MOVED = "Marit lives in Bergen."
REST = "Marit […]. She is allergic to shellfish. Her manager is Osei."
embedded = pytest.mark.embedded


@embedded
@pytest.mark.parametrize(
    ("older", "newer", "rest"),
    [
        (MARIT, "Marit moved to Bergen.", REST),
        (MARIT, "Marit's manager is Adaeze.", MARIT.replace("Her manager is Osei", "[…]")),
        ("lives in Tromsø; allergic to shellfish", "lives in Bergen", "[…]; allergic to shellfish"),
        ("Marit lives in Tromsø and is vegan.", MOVED, "Marit […] and is vegan."),
        (
            "Kiln:\n- listens on port 7410\n- is owned by Noor\n- keeps logs for 30 days",
            "Kiln listens on port 7411.",
            "Kiln:\n- […]\n- is owned by Noor\n- keeps logs for 30 days",
        ),
    ],
)
def test_the_rest_is_served_without_the_changed_claim(sieve, older, newer, rest):
    sieve.remember(older)
    sieve.remember(newer)
    assert served(sieve) == {newer, rest}


@embedded
def test_an_edited_version_of_the_whole_text_replaces_all_of_it(sieve):
    sieve.remember(MARIT)
    sieve.remember(edited := "Marit lives in Bergen. She is allergic to shellfish.")
    assert served(sieve) == {edited}


@embedded
def test_no_read_serves_the_replaced_claim_and_the_story_keeps_it(sieve):
    older = sieve.remember(MARIT, kind="rule", created_at="2025-01-01").memory_id
    newer = sieve.remember(MOVED, kind="rule")

    assert newer.replaced == []
    assert [(r.text, r.partly) for r in newer.replaced_memories] == [
        ("Marit lives in Tromsø", True)
    ]
    question = "What is Marit allergic to?"
    reads = (sieve.pack(question), sieve.ask(question), sieve.audit(question))
    for result in (*reads, sieve.rules(), sieve.digest(), sieve.memories(), sieve.graph()):
        assert "shellfish" in result.model_dump_json()
        assert "Tromsø" not in result.model_dump_json()
    assert f"part replaced by {newer.memory_id}" in reads[0].pack_markdown
    assert sieve.ask("Where does Marit live?").answer.startswith(MOVED)
    assert sieve.memory(older).stored_text == MARIT
    assert MARIT in sieve.pack(question, as_of="2025-06-01").pack_markdown


def test_later_changes_retire_further_claims_and_forgetting_restores_them(sieve):
    older = sieve.remember(MARIT).memory_id
    changes = [MOVED, "Marit's manager is Adaeze.", "Marit is not allergic to shellfish."]
    first, _ = (sieve.remember(text).memory_id for text in changes[:2])
    assert sieve.memory(older).text == "Marit […]. She is allergic to shellfish. […]."
    assert sieve.remember(changes[2]).replaced == [older]
    assert served(sieve) == {*changes}
    sieve.forget(first)
    assert sieve.memory(older).text == "Marit lives in Tromsø. […]. […]."


@embedded
def test_it_holds_in_any_order_and_only_for_those_who_see_the_change(sieve, agent):
    sieve.remember(MOVED, agents=["ada"])
    sieve.remember(MARIT, created_at="2025-01-01")
    assert served(agent("ada")) == {MOVED, REST}
    assert served(agent("bo")) == {MARIT}


@embedded
def test_keeping_or_repeating_the_older_restores_its_claim(sieve):
    for scope in ("kept", "repeated"):
        older, _ = (sieve.remember(text, scope=scope).memory_id for text in (MARIT, MOVED))
        sieve.settle(older, "keep") if scope == "kept" else sieve.remember(MARIT, scope=scope)
        assert served(sieve, scope=scope) == {MARIT}


def test_a_ruling_for_the_change_costs_only_that_claim_and_outlasts_its_winner(sieve, agent):
    bot = agent("bot")
    sieve.remember(MARIT, verified=True)
    newer = bot.remember(MOVED).memory_id
    assert served(sieve) == {MARIT}
    sieve.settle(newer, "keep")
    assert served(sieve) == {MOVED, REST}
    assert sieve.review().disputes == []
    sieve.forget(newer)
    bot.remember(MARIT)
    assert served(sieve) == {REST}


@embedded
def test_an_admins_words_change_one_claim_of_a_correction(sieve):
    sieve.remember(MARIT, supersedes=sieve.remember("Ask Noor").memory_id)
    sieve.remember(MOVED)
    assert served(sieve) == {MOVED, REST}


@embedded
def test_a_rule_made_from_a_lesson_goes_with_any_of_its_claims(sieve, agent):
    lesson = "Kiln listens on port 7410. It is restarted by Noor."
    sieve.remember(lesson, kind="lesson")
    agent("bot").remember("Noor restarts Kiln, which listens on port 7410.", kind="lesson")
    (rule,) = sieve.improve().rules
    sieve.remember("Kiln listens on port 7411.")
    assert not sieve.memory(rule.memory_id).passed


def test_an_export_keeps_the_cut(sieve, tmp_path):
    for text in (MARIT, MOVED):
        sieve.remember(text)
    (path := tmp_path / "export.jsonl").write_text("\n".join(sieve.export()), encoding="utf-8")
    with Sieve.open(tmp_path / "fresh") as fresh:
        fresh.import_paths(path)
        assert served(fresh) == {MOVED, REST}


@pytest.mark.parametrize("owner", ["Zofia Quenneville", "Zofia Q. Quenneville"])
def test_an_erasure_that_changes_the_text_leaves_the_same_claim_out(sieve, owner):
    sieve.remember("Zofia Quenneville is a customer.", kind="record", person="c-1")
    sieve.remember(f"{owner} owns Kiln. Kiln listens on port 7410. Logs are kept for 9 days.")
    sieve.remember("Kiln listens on port 7411.")
    sieve.erase("Zofia Quenneville", person="c-1")
    assert "[erased] owns Kiln. […]. Logs are kept for 9 days." in served(sieve)


@embedded
def test_a_text_whose_claims_have_moved_is_withheld_until_it_is_judged_again(sieve):
    older = sieve.remember(MARIT).memory_id
    sieve.remember(MOVED)
    with sieve._firewall.writing() as txn:
        txn.tables._update("memories", {"id": older}, text=f"Marit is tall. {MARIT}")
        reindex(txn.tables, [older], sieve._firewall.models)
    assert served(sieve) == {MOVED}
    assert "Marit is tall. […]. She is allergic" in sieve.pack("Marit allergy").pack_markdown
