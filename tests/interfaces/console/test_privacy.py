"""An erasure in real Chromium: what was shown is what is done, and the receipt is never lost."""

import json
from contextlib import closing

import apsw
import pytest
from playwright.sync_api import expect
from support import served

from memsieve import Sieve

pytestmark = [pytest.mark.embedded, pytest.mark.xdist_group("chromium")]
expect.set_options(timeout=30_000)

NAME = "Wen Halloran"
MENTION = f"Ilse sent a gift voucher to {NAME}."


def submit(page, button, person="c3"):
    page.goto("/console/privacy")
    page.get_by_label("Full name").fill(NAME)
    page.get_by_label("Person id").fill(person)
    page.get_by_role("button", name=button, exact=True).click()


def erase(page):
    page.get_by_label("I understand").check()
    page.get_by_role("button", name=f"Erase {NAME}").click()


@pytest.fixture
def previewed(sieve, admin):
    sieve.remember(f"{NAME} holds a season pass.", kind="record", person="c3")
    sieve.remember(MENTION, kind="record", person="c5")
    page = admin()
    submit(page, "Preview erasure")
    expect(page.locator("#plan dd")).to_have_text([MENTION, MENTION.replace(NAME, "[erased]")])
    return page


def test_a_record_added_after_the_preview_is_shown_before_it_goes(sieve, previewed):
    sieve.remember("Keeps two parrots.", kind="record", person="c3")
    erase(previewed)
    expect(previewed.get_by_text("The plan has changed")).to_be_visible()
    expect(previewed.locator(".change", has_text="New")).to_contain_text("Keeps two parrots.")
    assert len(served(sieve)) == 3
    erase(previewed)
    expect(previewed.get_by_role("heading", name="Certificate")).to_be_visible()


def test_switching_the_mode_previews_that_mode(sieve, previewed):
    previewed.get_by_label("Their own records only").check()
    expect(previewed.locator("#plan > header")).to_contain_text("Their own records only")
    erase(previewed)
    expect(previewed.get_by_role("region", name="Where the store")).to_contain_text(MENTION)
    assert served(sieve) == {MENTION}


def test_the_receipt_outlives_a_lost_reply_and_a_reload(sieve, previewed, complaints):
    previewed.route("**/erase", lambda route: (route.fetch(), route.abort()), times=1)
    erase(previewed)
    expect(previewed.get_by_text("The server cannot be reached")).to_be_visible()
    complaints.clear()
    erase(previewed)
    expect(previewed.get_by_text("This was already done")).to_be_visible()

    submit(previewed, "Audit", person="")
    with previewed.expect_download() as download:
        previewed.get_by_role("button", name="Receipt").click()

    (certificate,) = sieve.certificates().certificates
    receipt = json.loads(download.value.path().read_text(encoding="utf-8"))
    assert Sieve.verify(certificate, sieve.public_key(), receipt).valid


def test_an_altered_entry_is_invalid_on_its_row_and_its_page(sieve, previewed, home):
    issued = sieve.erase(NAME, person="c3").certificate["id"]
    with closing(apsw.Connection(str(home / "memsieve.db"))) as db:
        db.execute("DROP TRIGGER certificates_stay")
        db.execute("UPDATE certificates SET body = json_set(body, '$.removed', 9)")
    for path, part in (("", "#ledger tbody"), (f"/certificates/{issued}", "main")):
        previewed.goto(f"/console/privacy{path}")
        expect(previewed.locator(f"{part} .badge")).to_have_text(["Invalid"])


def test_an_id_that_is_someone_elses_stops_it_until_an_admin_vouches(sieve, admin):
    sieve.remember("Sam Whitlock is a customer.", kind="record", person="c7")
    page = admin()
    submit(page, "Preview erasure", person="c7")
    expect(page.locator("#case .notice")).to_contain_text("Sam Whitlock")
    page.get_by_role("button", name="This id is theirs").click()
    expect(page.locator("#plan .change")).to_contain_text("Sam Whitlock is a customer.")
    erase(page)
    expect(page.get_by_role("heading", name="Certificate")).to_be_visible()


def test_an_audit_of_a_name_that_two_share_does_not_look_safe(sieve, admin):
    for person in ("c3", "c4"):
        sieve.remember(f"name: {NAME}; email: {person}@x.example", kind="record", person=person)
    page = admin()
    submit(page, "Audit", person="")
    expect(page.locator(".stat.warn")).to_contain_text("undecided")
    expect(page.locator(".probes .badge").first).to_have_text("Undecided")
