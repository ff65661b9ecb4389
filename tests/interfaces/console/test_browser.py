"""The main journeys, in real Chromium. Any console error fails the test."""

import json
import re

import pytest
from playwright.sync_api import expect
from support import PLANTED, served

from memsieve import Sieve

# One worker runs them all, so that Chromium starts once.
pytestmark = [pytest.mark.embedded, pytest.mark.xdist_group("chromium")]
expect.set_options(timeout=30_000)

MARKUP = """<img src=x onerror=alert(1)></textarea></script></title><script>alert(2)</script>"'>"""
PHONE = {"width": 390, "height": 844}
ASSET, COLUMN = "raw_bookings", "promo_code"


def button(page, name):
    return page.get_by_role("button", name=name, exact=True)


def analyse(page, asset, column):
    page.goto("/console/impact")
    page.get_by_label("Asset").fill(asset)
    page.get_by_label("Column", exact=True).fill(column)
    button(page, "Analyse").click()
    expect(page.locator(".stages > li")).to_have_count(5)


def preview(page, name, person):
    page.goto("/console/privacy")
    page.get_by_label("Full name").fill(name)
    page.get_by_label("Person id").fill(person)
    button(page, "Preview erasure").click()
    expect(page.get_by_text("Nothing changed yet")).to_be_visible()


def erase(page):
    page.get_by_label("I understand").check()
    page.get_by_role("button", name="Erase ").click()
    expect(page.get_by_role("heading", name="Certificate")).to_be_visible()


def test_a_key_signs_in_and_leads_on_to_the_page_that_was_asked_for(server, page):
    page.goto("/console/memories")
    page.get_by_label("API key").fill(server.key("ada", "reader"))
    page.keyboard.press("Enter")
    expect(page.get_by_role("heading", level=1)).to_have_text("Memories")
    assert page.evaluate("document.cookie") == ""
    button(page, "Switch between light and dark").click()
    page.reload()
    expect(page.locator("html")).to_have_attribute("data-theme", "dark")
    button(page, "Sign out").click()
    expect(page.get_by_label("API key")).to_be_visible()


def test_one_key_press_settles_a_dispute_and_another_undoes_it(sieve, admin):
    old, new = "Kiln listens on port 7410", "Kiln listens on port 7411"
    sieve.remember(old, verified=True)
    sieve.remember(new)
    sieve.remember(PLANTED)
    page = admin()
    page.get_by_role("link", name="Review").last.click()
    expect(page.locator("[aria-current] mark")).to_have_text(["7411", "7410"])

    page.keyboard.press("1")
    expect(page.locator("#undo")).to_contain_text(new)
    assert served(sieve) == {new}

    page.keyboard.press("u")
    expect(page.locator("mark")).to_have_count(2)
    assert served(sieve) == {old}

    page.keyboard.press("j")
    page.keyboard.press("r")
    expect(page.locator("#undo")).to_contain_text("Released")
    page.keyboard.press("b")
    expect(page.get_by_text("Nothing needs a decision")).to_be_visible()
    assert served(sieve) == {old, new, PLANTED}


@pytest.mark.parametrize("slip", ["key", "double-click"])
def test_a_slip_of_the_finger_does_not_rule_on_the_next_case(sieve, admin, slip):
    for scope in ("shop", "billing", "ops"):
        sieve.remember(PLANTED, scope=scope)
    page = admin()
    page.clock.install()
    page.goto("/console/review")
    page.clock.pause_at(page.evaluate("Date.now() / 1000 + 60"))
    for count in (1, 2):
        if slip == "key":
            page.keyboard.press("r")
        else:
            page.get_by_role("button", name="Release").first.hover()
            page.mouse.down(click_count=count)
            page.mouse.up(click_count=count)
        expect(page.locator(".case")).to_have_count(2)
        expect(page.locator("html")).not_to_have_attribute("data-sending", "")
    assert len(served(sieve)) == 1

    page.clock.run_for(2000)
    page.keyboard.press("r")
    expect(page.locator(".case")).to_have_count(1)


def test_a_person_is_erased_and_the_certificate_verifies_unless_tampered_with(sieve, admin):
    sieve.remember("Wen Halloran holds a season pass.", kind="record", person="c3")
    sieve.remember("Ilse sent a gift voucher to Wen Halloran.", kind="record", person="c5")
    page = admin()
    preview(page, "Wen Halloran", "c3")
    page.get_by_label("Question").fill("Who holds a season pass?")
    button(page, "Ask").click()
    expect(page.locator("#answer")).to_contain_text("Wen Halloran")
    page.get_by_label("Full name").fill("Someone typed since")

    erase(page)

    assert served(sieve) == {"Ilse sent a gift voucher to [erased]."}
    expect(page.locator("#answer")).not_to_contain_text("Wen Halloran")
    expect(page.locator(".probes td:nth-child(2)").first).to_have_text("Leak")
    expect(page.locator(".probes td:nth-child(3)")).to_have_text(["Safe"] * 15)
    expect(page.locator("#ledger")).to_contain_text("Chain verifies")
    button(page, "Simulate tampering").click()
    expect(page.locator("#verification")).to_contain_text("Not valid. Failed: signature")
    button(page, "Verify").click()
    expect(page.locator("#verification")).to_contain_text("Valid.")
    saved = []
    for name in ("Certificate", "Receipt"):
        with page.expect_download() as download:
            button(page, name).click()
        saved.append(json.loads(download.value.path().read_text(encoding="utf-8")))
    assert Sieve.verify(saved[0], sieve.public_key(), saved[1]).valid


def test_a_change_is_analysed_and_only_approval_writes_its_incident(sieve, admin):
    sieve.seed_demo()
    demo, page = sieve.as_guest(), admin("demo")
    before = served(demo)
    page.goto("/console/impact")
    page.get_by_label("Asset").fill(ASSET)
    expect(page.locator(f"#columns option[value={COLUMN}]")).to_be_attached()

    analyse(page, ASSET, COLUMN)

    run = demo.impact_run(page.url.rpartition("/")[2])
    assert max(each.hops for each in run.affected) > 1
    expect(page.locator(".asset")).to_have_count(len(run.affected) + 1)
    expect(page.locator(".flow")).to_have_count(len(run.edges))
    owners = list(dict.fromkeys(each.owner for each in run.actions))
    expect(page.get_by_role("region", name="Actions by owner").locator("h3")).to_have_text(owners)
    assert served(demo) == before
    button(page, "Approve").click()
    page.get_by_role("link", name="Open the incident memory").click()
    (incident,) = served(demo) - before
    expect(page.locator(".stored.large")).to_have_text(incident)

    analyse(page, ASSET, COLUMN)
    button(page, "Reject").click()
    expect(page.locator(".notice")).to_contain_text("Rejected by admin")
    assert served(demo) - before == {incident}
    page.go_back()
    expect(page.get_by_label("Column", exact=True)).to_have_value(COLUMN)


def test_a_refused_form_says_why_and_keeps_what_was_typed(sieve, admin, complaints):
    page = admin()
    page.goto("/console/memories")
    button(page, "Add a memory").click()
    form = page.get_by_role("dialog")
    form.get_by_label("Text").fill("Kiln listens on 7410")
    form.get_by_label("Scope").fill("<shop>")
    button(page, "Remember").click()
    expect(form.get_by_role("alert")).to_contain_text("Scope: must be one printable line")
    assert "422" in complaints.pop()

    form.get_by_label("Scope").fill("shop")
    button(page, "Remember").click()
    expect(page).to_have_url(re.compile("/memories/mem_"))
    assert served(sieve, scope="shop") == {"Kiln listens on 7410"}
    page.go_back()
    expect(page.get_by_role("heading", level=1)).to_have_text("Memories")


def test_a_key_is_created_copied_and_revoked_and_each_client_has_a_snippet(server, admin):
    page = admin()
    page.context.grant_permissions(["clipboard-read", "clipboard-write"])
    page.goto("/console/connect")
    button(page, "Create a key").click()
    page.get_by_role("textbox", name="Name").fill("bot")
    page.keyboard.press("Enter")
    button(page, "Copy the key").click()
    expect(button(page, "Copy the key")).to_have_text("Copied")
    http = server.client(page.evaluate("navigator.clipboard.readText()"))
    assert http.get("/memories").status_code == 200

    page.get_by_role("tab", name="Claude Code").press("ArrowRight")
    expect(page.get_by_role("tabpanel")).to_contain_text(f"connect codex --remote {server.url}")

    button(page, "Revoke bot").click()
    button(page, "Revoke the key").click()
    expect(page.locator("tbody")).to_contain_text("Revoked")
    assert http.get("/memories").status_code == 401


def test_the_graph_the_replay_and_the_feed_are_alive(sieve, admin):
    events = [{"event_id": n, "kind": "user", "content": f"Use port {n}"} for n in ("10", "11")]
    memories = [
        {"memory_id": "a", "text": "Kiln listens on 7410", "evidence_event_ids": ["10"]},
        {"text": "Kiln listens on 7411", "evidence_event_ids": ["11"], "supersedes_id": "a"},
    ]
    sieve.ingest({"session_id": "..", "task": "Move Kiln", "events": events, "memories": memories})
    page = admin()
    page.clock.install()

    page.goto("/console/graph")
    expect(page.locator("#scene .supersedes")).to_have_count(1)
    stale = page.locator("#scene .blocked")
    stale.locator("circle").last.hover()
    place = stale.get_attribute("transform")
    page.mouse.down()
    page.mouse.move(500, 300, steps=3)
    page.mouse.up()
    assert stale.get_attribute("transform") != place
    expect(page.locator("#details")).to_contain_text("Superseded by")
    page.keyboard.press("PageUp")
    expect(page.locator("#details")).to_contain_text("Move Kiln")
    page.keyboard.press("Enter")

    expect(page.get_by_text("Kiln listens on 7411")).to_be_visible()
    page.get_by_label("Step").press("Home")
    expect(page.get_by_text("Kiln listens on 7411")).to_be_hidden()
    button(page, "Play").click()
    page.clock.fast_forward(2_000)
    expect(page.get_by_text("Kiln listens on 7411")).to_be_visible()

    page.goto("/console/activity")
    sieve.pack("Which port does Kiln listen on?")
    page.clock.fast_forward(2_000)
    expect(page.locator("#feed")).to_contain_text("was handed a pack of 1 memory")
    expect(page.locator(".series b")).to_have_text(["0", "0", "0", "1", "0"])


def test_stored_markup_stays_text_on_every_page(sieve, agent, admin):
    text = f"Kiln listens on 7410 {MARKUP}"
    memory = {"text": text, "subject": MARKUP, "evidence_event_ids": ["e"], "verified": True}
    events = [{"event_id": "e", "kind": "user", "content": MARKUP}]
    sieve.ingest({"session_id": "s'&#", "task": MARKUP, "events": events, "memories": [memory]})
    memory_id = sieve.memories().memories[0].memory_id
    agent("bot").remember(f"Kiln listens on 7411 {MARKUP}", supersedes=memory_id)
    sieve.remember(f"Wen Halloran wrote {MARKUP}", kind="record", person="c3")
    sieve.feedback(memory_id, "wrong", note=MARKUP)
    sieve.pack("Kiln")
    page = admin()

    def assert_inert():
        expect(page.locator("main")).to_contain_text("<img src=x onerror=alert(1)>")
        expect(page.locator("body :is(img, script, [onerror])")).to_have_count(0)

    for path in (
        *("", "?task=Kiln", "/memories", f"/memories/{memory_id}", "/review", "/sessions"),
        *("/sessions/replay?id=s'%26%23", f"/graph?memory={memory_id}", "/activity"),
        *("/sessions/delete?id=s'%26%23", "/sessions?q=Kiln"),
    ):
        page.goto(f"/console{path}")
        assert_inert()
    preview(page, "Wen Halloran", "c3")
    assert_inert()


def test_every_page_passes_axe_and_fits_a_phone(axe, sieve, page, admin):
    sieve.seed_demo()
    sieve.create_key("bot", "writer", namespace="demo")
    stale = next(v for v in sieve.as_guest().memories().memories if v.replaced_by).memory_id
    wide, faults = page.viewport_size, []

    def inspect():
        page.evaluate(axe)
        for size, scheme in ((PHONE, "dark"), (wide, "light")):
            page.set_viewport_size(size)
            page.emulate_media(color_scheme=scheme)
            found = page.evaluate("axe.run({resultTypes: ['violations']}).then(r => r.violations)")
            faults.extend((page.url, each["id"], each["nodes"][0]["html"]) for each in found)
            if page.evaluate("document.documentElement.scrollWidth") > size["width"]:
                faults.append((page.url, "wider than", size))

    page.goto("/console")
    inspect()
    admin()
    inspect()
    admin("demo")
    for path in (
        *("", "/firewall?agent=claude-code&task=deploy", "/memories", f"/memories/{stale}"),
        *("/review", "/graph", "/sessions", "/sessions?q=release", "/activity"),
        f"/sessions/replay?id=first-release&memory={stale}",
        *("/sessions/delete?id=new-host", "/impact", "/connect"),
    ):
        page.goto(f"/console{path}")
        if not path:
            expect(page.locator("#findings b")).to_have_text("2")
        inspect()
    analyse(page, ASSET, COLUMN)
    inspect()
    preview(page, "Wen Halloran", "cust-3")
    inspect()
    erase(page)
    inspect()
    assert faults == []


@pytest.mark.embedded
def test_the_api_reference_is_drawn_without_asking_another_host(browser, server):
    foreign = []

    def keep_local(route):
        if route.request.url.startswith(server.url):
            route.continue_()
        else:
            foreign.append(route.request.url)
            route.abort()

    with browser.new_context() as context:
        page = context.new_page()
        page.route("**/*", keep_local)
        page.goto(f"{server.url}/docs")
        page.get_by_text("/remember").first.wait_for()
    assert foreign == []
