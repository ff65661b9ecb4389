"""What the pages say and do, read without a browser."""

import json
import re
import tomllib
from datetime import UTC, datetime, timedelta
from html import unescape
from urllib.parse import quote

import pytest
from support import PLANTED, fake_token, served

from memsieve.clients.catalog import CLIENTS
from memsieve.interfaces.console.differences import mark
from memsieve.interfaces.console.markdown import clip, linked
from memsieve.interfaces.console.pages.connect import snippets

CANARY = "quetzalcoatl"
LISTS = (
    *("", "/firewall", "/memories", "/graph", "/sessions", "/activity"),
    *("/privacy", "/impact", "/connect"),
)
FIELDS = (
    ("GET", "", "task scope agent via as_of done"),
    ("GET", "/check", "scope"),
    ("POST", "/privacy/rate", "answer_id"),
    ("GET", "/memories", "q verdict scope kind cursor"),
    ("GET", "/review", "scope memory other"),
    ("GET", "/graph", "scope memory session cursor"),
    ("GET", "/sessions", "q scope cursor"),
    ("GET", "/sessions/replay", "id scope start memory"),
    ("GET", "/sessions/delete", "id scope"),
    ("POST", "/sessions/delete", "id scope plan"),
    ("GET", "/activity", "scope period cursor seen"),
    ("GET", "/impact", "asset cursor"),
    ("GET", "/impact/choices", "asset"),
    ("GET", "/sign-in", "token"),
    ("GET", "/memories/{odd}", ""),
    ("GET", "/impact/runs/{odd}", ""),
    ("GET", "/privacy/certificates/{odd}", ""),
    ("POST", "/memories/{memory}/update", "expires_at agents"),
    ("POST", "/memories/{odd}/correct", ""),
    ("POST", "/memories/{odd}/forget", ""),
    ("POST", "/review", "memory"),
    ("POST", "/impact", "asset"),
    ("POST", "/impact/runs/{odd}/approve", ""),
    ("POST", "/connect/revoke", "name"),
)


def section(page, name):
    return unescape(re.search(rf'aria-labelledby="{name}">(.*?)</section>', page, re.DOTALL)[1])


def forms(page):
    return set(re.findall(r'method="post" action="/console([^"]*)"', page))


def test_the_firewall_shows_what_is_blocked_and_why_beside_the_pack(sieve, sign_in):
    old = sieve.remember("Deploy with `make ship`.").memory_id
    sieve.remember("Deploy with `just release`.", supersedes=old)
    sieve.remember(f"Deploy with the token {fake_token()}")

    page = sign_in("ada", "reader").get("", task="How do I deploy?")

    raw, trusted = section(page, "raw"), section(page, "trusted")
    assert all(each in raw for each in ("make ship", "Blocked: staleness", "Superseded by"))
    assert "Blocked: secret" in raw
    assert ("just release" in trusted, "make ship" in trusted) == (True, False)
    pack = sieve.pack("How do I deploy?")
    figures = {name: int(value) for name, value in re.findall(r"(\w+)</dt><dd><b>(\d+)", page)}
    # The fence's id is random, and may take a few tokens more or less.
    tokens = pytest.approx(pack.tokens, abs=12)
    assert figures == {"Recalled": 3, "Blocked": 2, "Served": 1, "Tokens": tokens}
    assert "<code>just release</code>" in trusted
    assert fake_token() not in page


def test_an_admin_sees_what_an_agent_would_and_it_is_not_recorded_as_handed(server, sign_in):
    sieve = server.sieve
    shared = sieve.remember("Kiln listens on 7410", scope="north").memory_id
    sieve.remember("Kiln's vault code is in the blue folder", scope="north", agents=["insider"])
    sieve.remember("Kiln's logs are kept for a month", scope="south")
    server.key("bot", scopes=["north"])
    admin = sign_in()

    def seen_by(agent):
        page = admin.get("", task="Kiln", agent=agent)
        return {word for word in ("7410", "blue folder", "a month") if word in section(page, "raw")}

    assert seen_by("bot") == {"7410"}
    assert seen_by("insider") == {"7410", "blue folder", "a month"}
    assert seen_by("admin") == seen_by("insider")
    sieve.revoke_key("bot")
    for name, why in (("bot", "is revoked"), ("insidr", "No key has that name")):
        page = admin.get("", 404, task="Kiln", agent=name)
        assert (why in page, "7410" in page) == (True, False)
    assert sieve.memory(shared).handed_to == []
    assert "blue folder" not in sign_in("eve", "writer").get("", 403, task="Kiln", agent="insider")


def test_a_date_shows_what_was_known_by_the_end_of_that_day(sieve, sign_in):
    old = sieve.remember("Kiln listens on 7410", created_at="2026-03-01T15:00").memory_id
    sieve.remember("Kiln listens on 7411", created_at="2026-03-02", supersedes=old)
    person = sign_in()
    trusted = section(person.get("", task="Kiln's port", as_of="2026-03-01"), "trusted")
    assert re.findall(r"on (741\d)", trusted) == ["7410", "7410"]
    sieve.feedback(old, "wrong")
    page = person.get("", task="Kiln's port", as_of="2026-03-01")
    assert re.findall(r"on (741\d)", section(page, "trusted")) == ["7410", "7410"]
    refused = person.get("", 422, task="Kiln's port", as_of="last week")
    assert "ISO 8601" in refused
    assert 'value="Kiln&#39;s port"' in refused


def test_a_writer_adds_rates_corrects_and_forgets_a_memory(sieve, sign_in):
    person = sign_in("bot", "writer", scopes=["shop"])
    person.post("/memories", text="Kiln listens on 7410", kind="config", evidence="ss -ltn: 7410")
    (first,) = sieve.memories().memories
    assert (first.scope, first.kind, first.trust_score) == ("shop", "config", 0.7)
    sieve.pack("Kiln")

    page = person.post(f"/memories/{first.memory_id}/feedback", outcome="wrong", note="It moved")
    assert "It moved" in section(page, "history")
    assert "ss -ltn" in section(page, "evidence")
    assert "admin" in section(sign_in().get(f"/memories/{first.memory_id}"), "handed")
    assert "admin" not in section(page, "handed")

    page = person.post(f"/memories/{first.memory_id}/correct", text="Kiln listens on 7411")
    assert "replaces an earlier memory" in page
    person.post(f"/memories/{first.memory_id}/forget")
    assert [v.text for v in sieve.memories().memories] == ["Kiln listens on 7411"]


@pytest.mark.embedded
def test_a_correction_keeps_the_audience_and_expiry_and_says_when_it_is_held(sieve, sign_in):
    kept = {"agents": ["bot", "ops, eu"], "expires_at": datetime(2099, 1, 1, tzinfo=UTC)}
    old = sieve.remember("Kiln listens on 7410", verified=True, **kept).memory_id
    path, admin, writer = f"/memories/{old}", sign_in(), sign_in("bot", "writer")
    assert "waits for an admin" in writer.get(path)
    assert "while a check blocks it" in writer.post(f"{path}/correct", text="Kiln listens on 80")
    assert 'name="verified" checked> I have verified' in admin.get(path)

    admin.post(f"{path}/correct", text="Kiln listens on 7411", verified="on")

    (new,) = (v for v in sieve.memories().memories if v.passed)
    assert (new.text, new.verified) == ("Kiln listens on 7411", True)
    assert new.model_dump(include=set(kept)) == kept


@pytest.mark.embedded
def test_review_shows_all_that_a_release_would_let_through(sieve, sign_in):
    sieve.remember(f"The token is {fake_token()}", subject=PLANTED)
    long = sieve.remember("Kiln fires pots. " * 130 + PLANTED, kind="record").verdict.text

    page = unescape(sign_in().get("/review"))

    assert PLANTED in page
    assert (page.count("<b>Secret.</b>"), page.count("<b>Injection.</b>")) == (1, 2)
    assert f"Read all {len(long):,} characters" in page


@pytest.mark.embedded
def test_saving_a_memorys_form_changes_only_what_was_changed(sieve, sign_in):
    expiry = datetime(2099, 1, 1, 9, 30, tzinfo=UTC)
    memory = sieve.remember("A note", expires_at=expiry, agents=["a, b"]).memory_id
    form = {"verified": "on", "agents": "a, b", "expires_at": "2099-01-01"}
    sign_in().post(f"/memories/{memory}/update", **form)
    story = sieve.memory(memory)
    assert (story.verified, story.agents, story.expires_at) == (True, ["a, b"], expiry)


@pytest.mark.embedded
def test_a_form_in_an_older_tab_leaves_alone_what_was_changed_since(sieve, sign_in):
    memory, admin = sieve.remember("A note").memory_id, sign_in()
    page = admin.get(f"/memories/{memory}")
    shown = dict(re.findall(r'name="(was_\w+)" value="([^"]*)"', page))
    sieve.update(memory, agents=["hr"], expires_at="2099-01-01")
    admin.post(f"/memories/{memory}/update", verified="on", agents="", expires_at="", **shown)
    story = sieve.memory(memory)
    assert (story.verified, story.agents, story.expires_at.year) == (True, ["hr"], 2099)

    page = admin.get(f"/memories/{memory}")
    shown = dict(re.findall(r'name="(was_\w+)" value="([^"]*)"', page))
    admin.post(f"/memories/{memory}/update", agents="", expires_at="", **shown)
    story = sieve.memory(memory)
    assert (story.verified, story.agents, story.expires_at) == (False, [], None)


@pytest.mark.embedded
def test_restoring_is_offered_only_where_it_would_work(sieve, sign_in):
    old, admin = sieve.remember("Kiln listens on 7410").memory_id, sign_in()
    sieve.forget(sieve.remember("Kiln listens on 7411", supersedes=old).memory_id)
    sieve.update(old, expires_at="2020-01-01")
    assert "Restore this one" not in admin.get(f"/memories/{old}")
    sieve.update(old, expires_at=None)
    assert "Restore this one" in admin.get(f"/memories/{old}")
    admin.post(f"/memories/{old}/rule", ruling="keep")
    assert sieve.memory(old).passed


@pytest.mark.embedded
def test_a_release_can_be_undone_from_the_memorys_page(sieve, sign_in):
    path, admin = f"/memories/{sieve.remember(PLANTED).memory_id}/rule", sign_in()
    assert "Undo the last ruling" in admin.post(path, ruling="release")
    assert served(sieve) == {PLANTED}
    assert "Undo the last ruling" not in admin.post(path, ruling="undo")
    assert served(sieve) == set()


@pytest.mark.embedded
def test_each_role_is_offered_only_the_forms_that_it_can_use(sieve, sign_in):
    sieve.seed_demo()
    reader = sign_in("r", "reader", namespace="demo")
    writer = sign_in("w", "writer", namespace="demo")
    memories = sieve.as_guest().memories().memories
    verified = f"/memories/{next(v for v in memories if v.verified).memory_id}"

    def offered(person):
        pages = [person.get(path) for path in (*LISTS, verified)]
        assert not any("/console/review" in page or 'name="agent"' in page for page in pages)
        return set().union(*map(forms, pages))

    assert offered(reader) == {"/sign-out", "/privacy/ask", "/impact"}
    assert offered(writer) - offered(reader) == {
        "/memories",
        f"{verified}/feedback",
        f"{verified}/correct",
    }
    for path in ("/review", "/privacy/ledger.csv", "/privacy/ledger.json"):
        writer.get(path, 403)
    for path in ("/privacy/erase", "/privacy/preview", "/privacy/audit"):
        writer.post(path, 403, name="Wen Halloran")
    reader.post("/memories", 403, text="A note")


def test_a_reserved_memory_shows_on_no_page_but_to_its_own_agent(sieve, sign_in):
    shared = sieve.remember("Kiln listens on 7410 for the launch").memory_id
    plan = f"Kiln listens on 7411 for the {CANARY} launch"
    memories = [{"text": plan, "agents": ["insider"], "supersedes_id": shared}]
    events = [{"kind": "user", "content": plan}]
    sieve.ingest({"session_id": "plan", "task": CANARY, "events": events, "memories": memories})
    sieve.remember(f"{PLANTED} Kiln {CANARY}", scope=CANARY, agents=["insider"])
    hidden = [v.memory_id for v in sieve.memories().memories if CANARY in v.text]
    sieve.pack("Kiln")
    paths = [
        *LISTS,
        *("?task=Kiln", "/sessions?q=Kiln", "/memories?q=Kiln", "/memories?verdict=blocked"),
        *(f"/memories/{shared}", f"/graph?memory={shared}", "/graph?session=plan"),
        *("/sessions/replay?id=plan", f"/memories/{hidden[0]}", f"/graph?memory={hidden[0]}"),
    ]

    def showing(person):
        pages = {path: person.http.get(f"/console{path}").text for path in paths}
        return {path for path in paths if any(t in pages[path] for t in (CANARY, *hidden))}

    outsider = sign_in("outsider", "writer")
    for name in ("outsider", "insider"):
        sieve.as_agent(name, "default", None).pack("Kiln")
    assert showing(outsider) == set()
    assert "Nothing was blocked" in outsider.get("/activity")
    assert "No memory fits" in outsider.get("/memories", verdict="staleness")
    assert showing(sign_in("insider", "reader")) >= set(paths) - {"/privacy", "/impact", "/connect"}


@pytest.mark.embedded
def test_another_scope_or_namespace_shows_on_no_page(sieve, agent, sign_in):
    session = {"session_id": "plan", "task": CANARY, "memories": [{"text": f"Kiln {CANARY}"}]}
    owner = agent(CANARY, scopes=[CANARY])
    owner.ingest(session | {"events": [{"kind": "user", "content": CANARY}]}, scope=CANARY)
    hidden = owner.pack("Kiln").included[0]
    sieve.remember("Kiln listens on 7410", scope="shop")
    paths = (
        *(*LISTS, "/review", "?task=Kiln", "/memories?q=Kiln", "/sessions/replay?id=plan"),
        *(f"/memories/{hidden}", f"/memories?q={hidden}", f"/graph?memory={hidden}"),
    )

    def showing(person):
        return {path for path in paths if CANARY in person.http.get(f"/console{path}").text}

    assert showing(sign_in("clerk", "writer", scopes=["shop"])) == set()
    assert showing(sign_in("ada", "admin", namespace="south")) == set()
    assert showing(sign_in()) >= set(paths) - {"/privacy", "/impact"}


def test_an_odd_value_gets_a_page_and_never_a_crash(sieve, sign_in):
    memory = sieve.remember("Kiln listens on 7410").memory_id
    http = sign_in().http
    proof = re.search(r'name="csrf" value="(\w+)"', http.get("/console").text)[1]
    valid = {"task": "Kiln", "id": "s", "ruled": "keep", "csrf": proof, "text": "A note"}
    valid |= {"ruling": "undo", "outcome": "helped", "column": "id", "change": "drop"}
    for odd in ("\x00", "é" * 300, "-1", "9" * 30, "../<b>"):
        for method, path, names in FIELDS:
            address = "/console" + path.format(odd=quote(odd, safe=""), memory=memory)
            for name in names.split() or ["none"]:
                fields = {"params" if method == "GET" else "data": valid | {name: odd}}
                assert http.request(method, address, **fields).status_code < 500, (path, name, odd)


def test_the_live_feed_sends_nothing_until_something_happens(sieve, sign_in):
    person = sign_in()
    person.get("/activity", 204, seen="")
    sieve.remember("Kiln listens on 7410", created_at=datetime.now(UTC) - timedelta(days=1))
    page = person.get("/activity", seen="")
    assert "Kiln listens on 7410" in page
    person.get("/activity", 204, seen=re.search(r'data-seen="(\w+)"', page)[1])


@pytest.mark.embedded
def test_a_doubtful_mention_is_erased_only_if_a_person_says_so(sieve, sign_in):
    sieve.remember("Tobias Okonedo books lessons.", kind="record", person="c2")
    doubt = sieve.remember("Tobias asked about the timetable.", kind="record").memory_id
    admin, who = sign_in(), {"name": "Tobias Okonedo", "person": "c2"}
    assert "refer to them" in admin.post("/privacy/audit", **who)
    assert f'name="about:{doubt}"' in admin.post("/privacy/preview", **who)
    assert len(served(sieve)) == 2

    admin.post("/privacy/erase", **who, **{f"about:{doubt}": "them"})

    assert served(sieve) == {"[erased] asked about the timetable."}
    exported = json.loads(admin.get("/privacy/ledger.json"))
    assert sieve.verify(exported, admin.get("/privacy/public-key.pem")).valid
    issued = exported["certificates"][0]["id"]
    for path in ("ledger.csv", f"certificates/{issued}", f"certificates/{issued}/print"):
        assert issued in admin.get(f"/privacy/{path}")


def test_every_client_has_a_snippet_that_parses_and_names_this_server():
    found = {each.name: each for each in snippets("https://memory.example")}
    for client in CLIENTS:
        config = found[client.name].config
        parsed = tomllib.loads(config) if client.name == "codex" else json.loads(config)
        entry = parsed[client.table]["memsieve"]
        assert "https://memory.example/mcp" in (entry.get(client.url_field), *entry.get("args", ()))
        assert entry.get("command") in (None, "memsieve")


@pytest.mark.parametrize(
    ("first", "second", "marked"),
    [
        ("Kiln listens on 7410.", "Kiln listens on 7411.", (["7410"], ["7411"])),
        ("Guests may export", "Guests may not export", ([], ["not"])),
        (
            "Use v1.2 with make ship",
            "Use  v1.3 with just release",
            (["v1.2", "make ship"], ["v1.3", "just release"]),
        ),
        ("周五重启服务", "周六重启服务", (["五"], ["六"])),
        ("a " * 5_000 + "x", "a " * 5_000 + "y", (["x"], ["y"])),
    ],
    ids=range(5),
)
def test_only_the_differing_words_are_marked_and_no_text_is_lost(first, second, marked):
    sides = mark(first, second)
    assert tuple([run.text for run in side if run.differs] for side in sides) == marked
    assert ["".join(run.text for run in side) for side in sides] == [first, second]


def test_reasons_are_escaped_around_their_links_and_unseen_characters_are_spelt_out():
    assert linked("<i> mem_0123456789ab").startswith('&lt;i&gt; <a class="id" href="/console/mem')
    assert clip("safe\u202egnp.exe") == "safe⟨U+202E⟩gnp.exe"
    assert clip("ig\u200bnore\x1b[8m") == "ig⟨U+200B⟩nore⟨U+001B⟩[8m"
    assert clip("a \u200b\u200c\u200b") == "a ⟨U+200B⟩⟨U+200C⟩⟨U+200B⟩"
    for honest in (
        "\u2764\ufe0f\u200d\U0001f525",
        "\u0645\u06cc\u200c\u0631\u0648\u0645",
        "a\tb\n",
    ):
        assert clip(honest) == honest


@pytest.mark.embedded
def test_a_session_is_deleted_only_as_its_preview_showed(sieve, sign_in):
    def say(*texts):
        memories = [{"text": text} for text in texts]
        sieve.ingest({"session_id": "..", "task": "Kiln", "events": [], "memories": memories})

    def plan(page):
        return re.search(r'name="plan" value="(\w+)"', page)[1]

    say("Kiln listens on <b>7410</b>")
    person = sign_in("bot", "writer")
    assert "sessions/delete" not in sign_in("ada", "reader").get("/sessions/replay", id="..")
    assert "sessions/delete" in person.get("/sessions/replay", id="..")
    page = person.get("/sessions/delete", id="..")
    assert "&lt;b&gt;7410" in page
    say("Lunch is at noon")
    page = person.post("/sessions/delete", 409, id="..", plan=plan(page))
    assert "Lunch is at noon" in page
    assert "session is deleted" in person.post("/sessions/delete", id="..", plan=plan(page))
    assert sieve.sessions().sessions == sieve.memories().memories == []


@pytest.mark.embedded
def test_a_partly_replaced_memory_shows_what_is_served_and_what_was_stored(sieve, sign_in):
    older = sieve.remember("Marit lives in Tromsø. She is allergic to shellfish.").memory_id
    sieve.remember("Marit lives in Bergen.")
    page = sign_in().get(f"/memories/{older}")
    assert all(each in page for each in ("Marit […]. She is", "in Tromsø", "Restore this one"))
