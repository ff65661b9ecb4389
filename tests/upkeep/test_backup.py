import os
import random
import shutil
from contextlib import suppress

import pytest
from faults.stock import SESSION
from impact.samples import dbt
from support import PLANTED, files_holding, served, use_database

from memsieve import AuthenticationError, ConflictError, ForbiddenError, InvalidInputError
from memsieve.served import ServedSieve

NAME = "Imran Vadodaria"


def test_a_restore_brings_the_backup_back_also_for_running_processes(sieve, home, tmp_path):
    kept = sieve.remember("Deploy with `just release`.").memory_id
    sieve.backup(tmp_path / "backup")
    sieve.remember("The office plants are watered on Mondays.")
    with ServedSieve.open(home) as running:
        assert running.pack("Who waters the plants?").included

        assert sieve.restore(tmp_path / "backup", confirm=True).memories == 1

        new = sieve.remember("Invoices are sent as PDF files.").memory_id
        assert running.pack("ship the API").included[0] == kept
        assert running.pack("billing documents").included == [new]
        assert running.pack("Who waters the plants?").included == []
    assert sorted(path.name for path in home.iterdir() if path.is_dir()) == []
    assert os.name != "posix" or (tmp_path / "backup").stat().st_mode & 0o077 == 0


def state(sieve):
    fields = {"memory_id", "text", "passed", "verified", "agents", "expires_at", "replaced_by"}
    return [verdict.model_dump(include=fields) for verdict in sieve.memories().memories]


def failures(sieve):
    return [check.detail for check in sieve.doctor().checks if not check.ok]


@pytest.fixture
def new(sieve, engine, request, tmp_path):
    """A new home, on the same engine."""
    if engine == "postgresql":
        use_database(tmp_path / "new", request.getfixturevalue("cluster").new_schema())
    with ServedSieve.open(tmp_path / "new") as opened:
        yield opened


def test_later_writes_are_counted_and_dropped_only_as_confirmed(sieve, agent, tmp_path, cli):
    backup, bot = tmp_path / "backup", agent("bot")
    kept = sieve.remember("Deploy with `just release`.").memory_id
    sieve.backup(backup)
    sieve.pack("deploy")
    assert sieve.restore(backup).lost == {}
    bot.remember("Deploy with `just release`.")
    bot.feedback(kept, "helped")
    bot.ingest(SESSION)
    sieve.import_catalog(dbt(tmp_path / "target"))
    before = state(sieve)

    kinds = ("memories", "repeats", "reports", "sessions", "events", "catalog sources")
    assert sieve.restore(backup, dry_run=True).lost == dict.fromkeys(kinds, 1)
    for refusal in (False, lambda plan: False):
        with pytest.raises(ConflictError, match="1 memory, 1 repeat, 1 report"):
            sieve.restore(backup, confirm=refusal)
    assert "1 memory" in cli("restore", backup, status=2).stderr
    assert state(sieve) == before
    with pytest.raises(ConflictError, match="meanwhile"):
        sieve.restore(backup, confirm=lambda plan: bool(bot.remember("Not in the plan.")))
    assert "Not in the plan." in served(sieve)

    assert "dropped: 2 memories" in cli("restore", backup, stdin="y\n").stdout
    assert served(sieve) == {"Deploy with `just release`."}
    assert "admin" in [each.agent for each in sieve.memory(kept).handed_to]


def test_what_a_person_decided_after_the_backup_stands(sieve, agent, tmp_path):
    bot = agent("bot")
    ttl, pay, docs, sale, tabs, spaces, npm, pnpm, note, once = (
        bot.remember(text).memory_id
        for text in (
            *("The cache TTL is 60 seconds.", "The CEO earns 900k.", "Docs live in the wiki."),
            *("The sale is on.", "Indent with tabs.", "Indent with spaces."),
            *(
                "Install packages with npm.",
                "Install packages with pnpm.",
                PLANTED,
                "Tag releases.",
            ),
        )
    )
    sieve.settle(npm, "keep", other_id=pnpm)
    sieve.update(once, verified=True, agents=["ops"])
    sieve.import_catalog(dbt(tmp_path / "target"))
    run = sieve.impact("orders", "amount", "drop").run_id
    sieve.backup(tmp_path / "backup")
    sieve.remember("The cache TTL is 300 seconds.", supersedes=ttl, evidence=["redis-cli ttl"])
    sieve.update(pay, agents=["hr"])
    sieve.update(docs, verified=True)
    sieve.update(sale, expires_at="2020-01-01")
    sieve.update(once, verified=False, agents=None)
    sieve.settle(tabs, "keep", other_id=spaces)
    sieve.settle(npm, "undo")
    sieve.settle(note, "release")
    sieve.approve_impact(run)
    decided = state(sieve)
    bot.remember("The office plants are watered on Mondays.")

    result = sieve.restore(tmp_path / "backup", confirm=True)

    assert (state(sieve), result.lost, result.warnings) == (decided, {"memories": 1}, [])
    assert sieve.impact_run(run).status == "approved"
    assert sieve.impact("orders", "amount", "drop").prior_incidents
    assert not bot.remember("The cache TTL is 60 seconds.").verdict.passed
    assert "300 seconds" in bot.pack("How long is the cache kept?").pack_markdown
    assert failures(sieve) == []


@pytest.mark.embedded
@pytest.mark.parametrize("seed", range(5))
def test_any_run_of_decisions_stands_through_a_restore_and_an_export(sieve, new, tmp_path, seed):
    chance, bot = random.Random(seed), sieve.with_key(sieve.create_key("bot", "writer").key)
    texts = [f"Kiln listens on {7410 + n}" for n in range(4)]
    texts += ["Indent with tabs.", "Indent with spaces.", "Lunch is at noon.", "Lunch is at one."]

    def decide():
        ids = [each["memory_id"] for each in state(sieve)]
        one, other, text = chance.choice(ids), chance.choice(ids), chance.choice(texts)
        decisions = (
            lambda: sieve.remember(text, supersedes=one),
            lambda: sieve.settle(one, chance.choice(["keep", "keep_both"]), other_id=other),
            lambda: sieve.settle(one, chance.choice(["undo", "release"])),
            lambda: sieve.settle(one, "undo"),
            lambda: sieve.update(one, agents=chance.choice([None, ["hr"]])),
            lambda: sieve.update(one, verified=chance.random() < 0.6),
            lambda: sieve.update(one, expires_at=chance.choice([None, "2020-01-01"])),
            lambda: len(ids) > 2 and sieve.forget(one),
        )
        with suppress(ConflictError, InvalidInputError):
            chance.choice(decisions)()

    for text in (*chance.sample(texts, 6), PLANTED):
        bot.remember(text)
    for step in range(24):
        sieve.backup(tmp_path / "backup") if step == 10 else decide()
    decided = state(sieve)
    (tmp_path / "export.jsonl").write_text("\n".join(sieve.export()), encoding="utf-8")

    sieve.restore(tmp_path / "backup", confirm=True)
    new.import_paths(tmp_path / "export.jsonl")

    assert state(sieve) == state(new) == decided


def test_a_ruling_that_was_undone_stays_so_though_its_winner_was_forgotten(sieve, agent, tmp_path):
    bot = agent("bot")
    tabs, spaces = (bot.remember(f"Indent with {x}.").memory_id for x in ("tabs", "spaces"))
    sieve.settle(tabs, "keep", other_id=spaces)
    sieve.backup(tmp_path / "backup")
    sieve.settle(tabs, "undo")
    sieve.forget(tabs)
    sieve.restore(tmp_path / "backup")
    assert served(sieve) == {"Indent with spaces."}


def test_a_newer_backup_brings_its_decisions_over_an_older_one(sieve, new, tmp_path):
    tabs, spaces = (sieve.remember(f"Indent with {x}.").memory_id for x in ("tabs", "spaces"))
    pay = sieve.remember("The CEO earns 900k.").memory_id
    sieve.settle(tabs, "keep", other_id=spaces)
    sieve.backup(tmp_path / "older")
    sieve.settle(tabs, "undo")
    sieve.update(pay, agents=["hr"], verified=True)
    sieve.backup(tmp_path / "newer")
    for name in ("older", "newer"):
        new.restore(tmp_path / name)
    assert state(new) == state(sieve)


def test_what_was_decided_in_a_new_home_before_the_restore_stands(sieve, new, tmp_path):
    for text in ("Kiln listens on 7410", "The zanzibar ledger is done by hand"):
        sieve.remember(text)
    sieve.backup(tmp_path / "backup")
    new.forget(new.remember("The zanzibar ledger is done by hand").memory_id)
    new.remember("Kiln listens on 7411", verified=True)

    new.restore(tmp_path / "backup")

    assert served(new) == {"Kiln listens on 7411"}
    assert new.remember("Kiln listens on 7411").merged


def test_a_new_home_revokes_the_keys_keeps_the_ledger_and_says_what_it_cannot_know(
    sieve, new, tmp_path
):
    sieve.remember(f"{NAME} keeps parrots", kind="record", person="c-1")
    sieve.remember("Zofia Quenneville keeps bees", kind="record", person="c-2")
    certificate = sieve.erase(NAME, person="c-1").certificate
    key = sieve.create_key("boss", "admin").key
    cookie = sieve.sign_in_with_link(sieve.make_link("default"))
    sieve.backup(tmp_path / "backup")

    result = new.restore(tmp_path / "backup")

    assert result.revoked == ["default/boss"]
    assert "cannot know who was erased" in result.warnings[0]
    for sign_in in (lambda: new.with_key(key), lambda: new.signed_in(cookie)):
        with pytest.raises(AuthenticationError):
            sign_in()
    assert new.with_key(new.create_key("boss", "admin").key).whoami().name == "boss"
    assert new.verify_certificate(certificate).valid
    assert new.erase("Zofia Quenneville", person="c-2").certificate["position"] == 2
    assert (new.certificates().valid, failures(new)) == (True, [])
    assert files_holding(tmp_path / "new", str(tmp_path)) == []
    assert b"PRIVATE KEY" not in (tmp_path / "backup").read_bytes()


@pytest.mark.embedded
@pytest.mark.parametrize("evidence", ["the old home", "a later backup", "none"])
def test_a_new_home_learns_from_any_later_copy_at_hand(sieve, new, tmp_path, evidence):
    with ServedSieve.open(tmp_path / "old") as old:
        old.remember(f"{NAME} keeps parrots", kind="record", person="c-1")
        old.remember(f"Priya says {NAME} has debts.")
        slip = old.remember("The zanzibar ledger is done by hand").memory_id
        old.backup(tmp_path / "monday")
        before = served(old)
        old.forget(slip)
        old.erase(NAME, person="c-1")
        if evidence != "the old home":
            old.backup(tmp_path / "tuesday")
    sieve.forget(sieve.remember("Another store knows nothing of it.").memory_id)
    sieve.backup(tmp_path / "unrelated")
    (tmp_path / "junk").write_bytes(b"x" * 4096)
    if evidence != "the old home":
        shutil.rmtree(tmp_path / "old")
    files = set(tmp_path.rglob("*")) - set((tmp_path / "new").rglob("*"))

    result = new.restore(tmp_path / "monday", alone=evidence == "none")

    assert set(tmp_path.rglob("*")) - set((tmp_path / "new").rglob("*")) == files
    assert "cannot know" in result.warnings[-1]
    if evidence == "none":
        assert (served(new), len(result.warnings)) == (before, 1)
    else:
        assert (served(new), len(result.warnings)) == ({"Priya says [erased] has debts."}, 2)
        assert (len(new.certificates().certificates), failures(new)) == (1, [])


def test_a_new_home_keeps_to_what_was_decided_in_a_later_copy(new, tmp_path):
    with ServedSieve.open(tmp_path / "old") as old:
        wrong = old.remember("Kiln listens on 7411").memory_id
        salary = old.remember("The CEO salary is 900k.").memory_id
        old.backup(tmp_path / "monday")
        old.remember("Kiln listens on 9000", supersedes=wrong)
        old.update(salary, agents=["hr"])

    new.restore(tmp_path / "monday")

    assert served(new.with_key(new.create_key("bot", "reader").key)) == {"Kiln listens on 9000"}
    assert "9000" in new.audit("Which port does Kiln listen on?").model_dump_json()
    assert failures(new) == []


def test_a_restore_spares_what_an_erasure_left_and_what_came_after_it_was_lifted(sieve, tmp_path):
    theirs, namesakes = f"{NAME} (iv@a.example) keeps parrots", f"{NAME} (b@b.example) sells boats"
    sieve.remember(theirs, kind="record", person="c-1")
    sieve.remember(namesakes, kind="record", person="c-2")
    sieve.remember(f"Priya says {NAME} has debts.")
    sieve.backup(tmp_path / "before")
    sieve.erase(NAME, person="c-1", dismiss=sieve.erase(NAME, person="c-1", dry_run=True).ambiguous)
    left = state(sieve)
    sieve.restore(tmp_path / "before")
    assert state(sieve) == left
    assert namesakes in served(sieve)
    sieve.lift_suppression(NAME, person="c-1")
    sieve.remember(theirs, kind="record", person="c-1")
    sieve.backup(tmp_path / "after")
    again = state(sieve)
    sieve.restore(tmp_path / "after")
    assert state(sieve) == again
    assert theirs in served(sieve)


def test_a_forgotten_memorys_quotations_do_not_come_back(sieve, home, tmp_path):
    sieve.remember("Lunch is at noon.", evidence=["He said: the zanzibar ledger is done by hand."])
    sieve.backup(tmp_path / "backup")
    sieve.forget(sieve.remember("The zanzibar ledger is done by hand.").memory_id)
    sieve.restore(tmp_path / "backup")
    assert files_holding(home, "zanzibar") == []


def test_what_was_erased_forgotten_or_revoked_since_stays_so(sieve, home, tmp_path):
    sieve.remember(f"{NAME} keeps parrots", kind="record", person="c-1")
    sieve.remember("Her landlord is one Vadodaria.", kind="record")
    slip = sieve.remember("The zanzibar ledger is done by hand").memory_id
    key = sieve.create_key("bot", "writer").key
    sieve.backup(tmp_path / "backup")
    sieve.forget(slip)
    sieve.revoke_key("bot")
    certificate = sieve.erase(NAME, person="c-1").certificate

    result = sieve.restore(tmp_path / "backup")

    assert (result.removed, result.redacted) == (2, 1)
    assert served(sieve) == {"Her landlord is one [erased]."}
    assert [files_holding(home, each) for each in ("vadodaria", "parrots", "zanzibar")] == [[]] * 3
    assert sieve.certificates().certificates == [certificate]
    assert sieve.remember(f"{NAME} rang").verdict.text == "[erased] rang"
    with pytest.raises(AuthenticationError):
        sieve.with_key(key)


@pytest.mark.parametrize("damage", [lambda _: b"", lambda _: b"text" * 500, lambda b: b[:9000]])
def test_a_bad_backup_is_refused_and_the_store_is_untouched(sieve, tmp_path, damage):
    sieve.backup(tmp_path / "backup")
    sieve.remember("A note")
    (tmp_path / "bad").write_bytes(damage((tmp_path / "backup").read_bytes()))
    with pytest.raises(InvalidInputError, match=r"the backup .*bad is "):
        sieve.restore(tmp_path / "bad")
    assert served(sieve) == {"A note"}


def test_a_backup_overwrites_nothing_and_is_for_the_local_admin(sieve, agent, tmp_path):
    (tmp_path / "taken").write_text("mine")
    with pytest.raises(InvalidInputError, match="exists"):
        sieve.backup(tmp_path / "taken")
    with pytest.raises(ForbiddenError):
        agent("boss", "admin").backup(tmp_path / "backup")


def test_a_restore_spares_equal_words_of_others_and_repeats_a_lifted_erasure(sieve, tmp_path):
    for person in ("c-1", "c-2"):
        sieve.remember("Plan: gold", person=person)
    sieve.remember(f"Priya says {NAME} has debts.")
    sieve.backup(tmp_path / "backup")
    sieve.erase(NAME, person="c-1")
    sieve.lift_suppression(NAME)

    sieve.restore(tmp_path / "backup")

    left = {(verdict.text, verdict.person) for verdict in sieve.memories().memories}
    assert left == {("Plan: gold", "c-2"), ("Priya says [erased] has debts.", None)}
