"""From the preview to the receipt: an erasure does what was shown, and does it once."""

import json
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest
from support import files_holding, served

from memsieve import PlanChangedError, Sieve

NAME = "Imran Vadodaria"
OWN = f"{NAME} can be reached at imran.v@post.example."
MENTION = f"The parcel was left with {NAME}."
REDACTED = "The parcel was left with [erased]."
LATE = "Keeps two parrots."
WHO = {"name": NAME, "person": "c-1"}
COMMAND = ("erase", NAME, "--person", "c-1")


def record(sieve, text, person=None, **fields):
    return sieve.remember(text, kind="record", person=person, **fields).memory_id


def ledger(sieve):
    return sieve.certificates().certificates


@pytest.fixture
def shop(sieve):
    record(sieve, OWN, "c-1")
    record(sieve, MENTION, "c-2")
    return sieve


def test_a_preview_shows_each_place_once_as_it_is_and_as_it_will_be(shop, agent):
    note = record(agent("bot"), "The kettle is blue.", scope="imran-vadodaria")
    shop.feedback(note, "helped", note=f"{NAME} said so")
    event = {"event_id": "e", "kind": "turn", "content": f"Hello.\nRing {NAME}.\nBye.\nNow."}
    shop.ingest({"session_id": "call", "task": "A call", "events": [event]})
    before = shop.memories()

    preview = shop.erase(**WHO, dry_run=True)

    assert shop.memories() == before
    assert shop.pack("Whose e-mail is imran.v@post.example?").included
    shop.erase(**WHO, plan=preview.plan)
    assert sorted((c.label, c.action, *c.changed_lines) for c in preview.changes) == [
        ("event", "redact", f"…\nRing {NAME}.\n…", "…\nRing [erased].\n…"),
        ("memory", "delete", OWN, ""),
        ("memory", "redact", MENTION, REDACTED),
        ("report on memory", "redact", f"{NAME} said so", "[erased] said so"),
        ("scope", "rename", "imran-vadodaria", shop.memory(note).scope),
    ]


def test_an_audit_lists_each_place_once_with_what_an_erasure_would_leave(shop):
    record(shop, LATE, "c-1")
    record(shop, "The kettle is blue.", scope="imran-vadodaria")
    scope = shop.erase(**WHO, dry_run=True).changes[-1].after
    elsewhere = [(MENTION, REDACTED), ("imran-vadodaria", scope)]

    found = shop.audit_person(**WHO)
    shop.erase(**WHO, mode="record", dry_run=True)
    left = shop.erase(**WHO, mode="record")

    assert sorted((p.text, p.after) for p in found.remaining) == [(OWN, ""), (LATE, ""), *elsewhere]
    assert sorted((p.text, p.after) for p in left.remaining) == elsewhere


def test_a_preview_shows_what_goes_along_with_a_record(sieve):
    record(sieve, OWN, "c-1", evidence=["She told us so on the phone"])
    shown = sieve.erase(**WHO, dry_run=True).changes
    assert [(c.what, c.before) for c in shown] == [
        ("record", OWN),
        ("evidence", "She told us so on the phone"),
    ]


@pytest.mark.parametrize("with_token", [True, False])
@pytest.mark.parametrize("change", ["record", "mention", "mode", "alias", "forgotten"])
def test_a_plan_that_has_changed_stops_with_the_new_one(shop, agent, change, with_token):
    nickname = record(shop, "Zibbo Quax rang twice.")
    first = shop.erase(**WHO, mode="record" if change == "mode" else "person", dry_run=True)
    request = WHO | {"aliases": ["Zibbo Quax"] if change == "alias" else []}
    if change == "record":
        record(agent("bot"), LATE, "c-1")
    elif change == "mention":
        shop.feedback(nickname, "helped", note=f"{NAME} said so")
    elif change == "forgotten":
        shop.forget(first.redacted_places[0].id)
    before = shop.memories()

    with pytest.raises(PlanChangedError) as stopped:
        shop.erase(**request, plan=first.plan if with_token else None)

    new = stopped.value.preview
    assert (shop.memories(), ledger(shop)) == (before, [])
    assert [each.is_new for each in new.changes].count(True) == (change != "forgotten")
    assert "Vadodaria" not in f"{stopped.value} {stopped.value!r}"
    done = shop.erase(**request, plan=new.plan if with_token else None)
    assert (done.removed_ids, done.redacted_places) == (new.removed_ids, new.redacted_places)


def test_reads_and_unrelated_writes_leave_a_plan_standing(shop, agent):
    preview = shop.erase(**WHO, dry_run=True)
    record(shop, "Noor Haddad prefers mornings.", "c-3")
    agent("helpdesk").pack(NAME)
    result = shop.erase(**WHO, plan=preview.plan)
    assert (result.verdict, result.agents) == ("verified", ["helpdesk"])


def test_a_key_named_after_someone_else_does_not_keep_them_in_the_ledger(shop, agent, home):
    record(shop, "Grace Okafor runs the shop.", "c-3")
    names = ["claude-code", "grace.okafor", "noor-haddad", "support-bot"]
    for name in names:
        agent(name).pack(NAME)

    result = shop.erase(**WHO)

    listed = [each for each in result.certificate["agents_handed"] if each in names]
    assert (result.agents, listed) == (names, ["claude-code", "support-bot"])
    assert shop.erase("Grace Okafor", person="c-3").verdict == "verified"
    assert files_holding(home, "okafor") == []


def test_a_token_outlives_later_previews_and_may_be_handed_on(shop, agent):
    token = shop.erase(**WHO, mode="record", dry_run=True).plan
    shop.erase(**WHO, dry_run=True)
    with pytest.raises(PlanChangedError):
        shop.erase(**WHO, plan="plan_made_up")
    assert agent("officer", "admin").erase(**WHO, mode="record", plan=token).removed == 1


def test_another_admins_preview_neither_binds_nor_frees(shop, agent):
    officer = agent("officer", "admin")
    shop.erase(**WHO, mode="record", dry_run=True)
    assert officer.erase(**WHO, mode="record").removed == 1
    record(shop, LATE, "c-1")
    officer.erase(**WHO, mode="record", dry_run=True)
    with pytest.raises(PlanChangedError):
        shop.erase(**WHO, mode="record")


def test_a_confirmation_that_adopts_an_id_is_shown_first(sieve):
    theirs = record(sieve, f"{NAME} has the gold plan.", "c-1")
    record(sieve, LATE, "c-1")
    record(sieve, f"{NAME} is her landlord.", "c-2")
    preview = sieve.erase(NAME, dry_run=True)
    with pytest.raises(PlanChangedError) as stopped:
        sieve.erase(NAME, confirm=[theirs], plan=preview.plan)
    assert LATE in served(sieve)
    assert LATE in [change.before for change in stopped.value.preview.changes]


def test_an_id_that_was_vouched_for_can_be_audited(shop):
    found = shop.audit_person("Olga Petrenko", person="c-1", confirm=["c-1"])
    assert OWN in [place.text for place in found.remaining]


def test_a_confirmation_that_only_redacts_the_place_shown_goes_through(shop):
    doubt = record(shop, "Ask Imran about the invoice.")
    preview = shop.erase(**WHO, dry_run=True)
    assert shop.erase(**WHO, confirm=[doubt], plan=preview.plan).redacted == 2


@pytest.mark.parametrize("mode", ["person", "record"])
def test_a_retry_returns_the_first_result_and_the_store_holds_none_of_it(sieve, home, mode):
    record(sieve, OWN, "c-1")
    request = WHO | {"mode": mode, "identifiers": ["07700 900555"]}
    token = sieve.erase(**request, dry_run=True).plan
    first = sieve.erase(**request, plan=token)
    assert (first.removed, first.redacted, first.certificate["redacted"]) == (1, 0, 0)

    for plan in (token, None):
        again = sieve.erase(**request, plan=plan)
        for field in ("verdict", "removed", "removed_ids", "redacted", "certificate", "receipt"):
            assert getattr(again, field) == getattr(first, field)
        assert (again.repeated, again.before.leaks) == (True, first.before.leaks)
        assert Sieve.verify(again.model_dump(mode="json"), sieve.public_key()).valid

    assert ledger(sieve) == [first.certificate]
    assert [files_holding(home, each) for each in ("vadodaria", "post.ex", "900555")] == [[]] * 3


def test_an_audit_by_name_gives_the_receipt_again(shop):
    first = shop.erase(**WHO)
    (issued,) = shop.audit_person(NAME.lower()).earlier
    assert issued.certificate == first.certificate
    assert issued.receipt["request"] == first.receipt["request"]
    assert Sieve.verify(issued.certificate, shop.public_key(), issued.receipt).valid
    assert shop.audit_person("Noor Haddad").earlier == []


def test_two_requests_at_once_get_one_certificate(shop):
    with ThreadPoolExecutor(2) as pool:
        results = list(pool.map(lambda _: shop.erase(**WHO), range(2)))
    (certificate,) = ledger(shop)
    assert [each.certificate for each in results] == [certificate] * 2
    assert (certificate["verdict"], certificate["removed"]) == ("verified", 1)


def test_a_retry_does_not_vouch_for_what_has_turned_up_since(shop, home):
    shop.erase(**WHO)
    (home / "notes.txt").write_text(NAME)
    assert [shop.erase(**WHO).verdict for _ in range(2)] == ["incomplete"] * 2
    assert [each["verdict"] for each in ledger(shop)] == ["verified", "incomplete"]


def test_someone_who_came_back_is_erased_anew(shop):
    shop.erase(**WHO)
    shop.lift_suppression(NAME)
    record(shop, f"{NAME} signed up again.", "c-1")
    result = shop.erase(**WHO)
    assert (result.removed, result.repeated, len(ledger(shop))) == (1, False, 2)


def test_not_them_stands_until_an_admin_says_otherwise(shop):
    doubt = record(shop, "Ask Imran about the invoice.")
    assert shop.erase(**WHO).verdict == "needs_review"
    settled = shop.erase(**WHO, dismiss=[doubt])
    shop.feedback(doubt, "helped", note="Good to know")

    assert [shop.audit_person(**who).verdict for who in (WHO, {"name": NAME})] == ["verified"] * 2
    assert shop.erase(**WHO).certificate == settled.certificate
    shop.erase(**WHO, confirm=[doubt])
    assert shop.memory(doubt).text == "Ask [erased] about the invoice."


def test_not_them_says_nothing_of_a_namesakes_own_request(sieve):
    record(sieve, f"name: {NAME}; email: imran.v@post.example", "c-1")
    twin = record(sieve, f"name: {NAME}; email: boilers@other.example", "c-2")
    assert sieve.erase(**WHO, dismiss=[twin]).verdict == "verified"
    assert sieve.audit_person(**WHO).verdict == "verified"

    by_name = sieve.erase(NAME)

    assert (by_name.verdict, by_name.ambiguous) == ("needs_review", [twin])
    assert sieve.erase(NAME, person="c-2").removed_ids == [twin]


def test_a_scope_named_after_them_goes_although_it_held_only_their_record(sieve, home):
    record(sieve, OWN, "c-1", scope="imran-vadodaria")
    assert sieve.erase(**WHO).verdict == "verified"
    assert files_holding(home, "vadodaria") == []


def test_a_redacted_instruction_stays_itself_under_another_heading(sieve, tmp_path):
    file = tmp_path / "CLAUDE.md"
    file.write_text(f"# Deploys\n- Ask {NAME}, and wait until Vadodaria agrees.\n")
    sieve.import_paths(file)
    sieve.erase(NAME)
    (statement,) = sieve.memories().memories
    file.write_text(file.read_text().replace("Deploys", "Releases"))
    sieve.import_paths(file)
    assert [(m.memory_id, m.text) for m in sieve.memories().memories] == [
        (statement.memory_id, "Releases: Ask [erased], and wait until [erased] agrees.")
    ]


def test_over_http_a_changed_plan_is_a_409_with_the_new_preview(shop, server):
    http = server.client(server.key("officer", "admin"))
    http.post("/erase", json=WHO | {"dry_run": True})
    record(shop, LATE, "c-1")

    stopped = http.post("/erase", json=WHO)

    preview = stopped.json()["preview"]
    assert (stopped.status_code, preview["removed"]) == (409, 2)
    assert (MENTION, REDACTED) in [(each["before"], each["after"]) for each in preview["changes"]]
    first, again = (http.post("/erase", json=WHO | {"plan": preview["plan"]}) for _ in range(2))
    assert first.json()["receipt"] == again.json()["receipt"] is not None


@pytest.mark.embedded
def test_the_command_shows_texts_stops_at_a_change_and_may_be_run_again(shop, cli, tmp_path):
    shown = cli(*COMMAND, "--dry-run").stdout
    assert f"- {MENTION}\n    + {REDACTED}" in shown
    record(shop, LATE, "c-1")

    stopped = cli(*COMMAND, "--yes", status=2)

    assert f"- {LATE}" in stopped.stdout
    assert LATE in served(shop)
    command = (*COMMAND, "--yes", "--plan", stopped.stdout.split()[-1], "--receipt", "r.json")
    assert ["Already done" in cli(*command).stdout for _ in range(2)] == [False, True]
    receipt = json.loads((tmp_path / "r.json").read_text())
    assert Sieve.verify(*ledger(shop), shop.public_key(), receipt).valid
    assert "new file" in cli("erase", "Noor Haddad", "--receipt", "r.json", status=2).stderr
    shop.lift_suppression(NAME)
    record(shop, LATE, "c-1")
    assert "r-2.json" in cli(*COMMAND, "--yes", "--receipt", "r.json").stderr
    assert json.loads((tmp_path / "r.json").read_text()) == receipt


@pytest.mark.embedded
def test_the_command_asks_again_if_the_plan_changes_while_it_waits(shop, tmp_path):
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    command = [sys.executable, "-m", "memsieve", *COMMAND]
    with subprocess.Popen(command, cwd=tmp_path, encoding="utf-8", **pipes) as process:
        assert any("1 to delete" in line for line in process.stderr)
        record(shop, LATE, "c-1")
        _, asked = process.communicate("y\nn\n", timeout=240)
    assert "The plan has changed" in asked
    assert f"- {LATE}" in asked
    assert (process.returncode, served(shop)) == (2, {OWN, MENTION, LATE})


@pytest.mark.parametrize("way", ["backup", "export"])
def test_a_receipt_and_a_dismissal_move_to_a_new_home(shop, tmp_path, way):
    first = shop.erase(**WHO, dismiss=[record(shop, "Ask Imran about the invoice.")])
    file = tmp_path / "copy.jsonl"
    with Sieve.open(tmp_path / "new") as new:
        if way == "backup":
            shop.backup(file)
            new.restore(file)
        else:
            file.write_text("\n".join(shop.export()) + "\n", encoding="utf-8")
            new.import_paths(file)
        again = new.erase(**WHO, dismiss=first.receipt["evidence"][1]["value"]["dismiss"])
        assert (again.receipt, new.certificates().valid) == (first.receipt, True)
        assert new.audit_person(**WHO).verdict == "verified"
