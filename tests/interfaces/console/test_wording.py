"""Each page says what happened, and leads on to where it happened."""

import re
from html import unescape

import pytest
from support import PLANTED, commit

from memsieve.interfaces.console.templating import plainly, project

BROWSER = {"Accept": "text/html"}


def follow(person, page, pattern):
    address = unescape(re.search(rf'href="/console({pattern}[^"#]*)', page)[1])
    return person.get(address)


def test_conversations_are_listed_by_start_and_a_hit_opens_at_its_turn(sieve, sign_in):
    events = [{"event_id": n, "kind": "tool", "content": f"Line {n}"} for n in range(260)]
    events[140] |= {"kind": "user", "content": "The walrus runner signs every release."}
    events[141]["content"] = "x" * 30_000 + " its end"
    memories = [{"text": "Kiln is slow", "evidence_event_ids": [250]}]
    for name, day, scope, said in (("June", 6, "shop", events), ("May", 5, "docs", [])):
        session = {"session_id": name, "task": name, "started_at": f"2026-0{day}-01"}
        sieve.ingest(session | {"events": said}, scope=scope)
    sieve.ingest(
        {"session_id": "June", "task": "June", "events": events, "memories": memories}, scope="shop"
    )
    person = sign_in()
    assert re.findall(r">(June|May)</a>", person.get("/sessions")) == ["June", "May"]
    assert re.findall(r">(June|May)</a>", person.get("/sessions", scope="docs")) == ["May"]

    page = follow(person, person.get("/sessions", q="who signs releases"), "/sessions/replay")

    assert re.search(r'id="turn".*?</li>', page, re.DOTALL)[0].count("walrus runner") == 1
    assert re.search(r"Events 139.*>238</span> of 260", page)
    assert "its end" in page
    story = follow(person, person.get("/memories"), "/memories/mem_")
    page = follow(person, story, "/sessions/replay")
    assert "Line 250" in re.search(r'id="turn".*?</li>', page, re.DOTALL)[0]


@pytest.mark.embedded
def test_an_answer_has_its_id_and_can_be_rated(sieve, sign_in):
    memory = sieve.remember("Kiln listens on port 7410.").memory_id
    person = sign_in("bot", "writer")
    page = person.post("/privacy/ask", question="Which port does Kiln listen on?")
    answer = re.search(r'Answer <span class="id">(ask_\w+)', page)[1]
    assert "the 1 memory" in person.post("/privacy/rate", answer_id=answer, outcome="helped")
    assert sieve.memory(memory).history[-1].event == "helped"


@pytest.mark.embedded
def test_a_dispute_is_no_success_and_history_has_each_decision(sieve, sign_in):
    admin = sign_in()
    held = sieve.remember(PLANTED).memory_id
    verified = sieve.remember("The cache holds 60 entries", verified=True).memory_id
    rival = sieve.remember("The cache holds 300 entries").memory_id
    page = admin.post("/memories", text="The cache holds 60 entries")
    assert re.search(r'notice warn".*may conflict', page)
    sieve.settle(verified, "keep", other_id=rival)
    sieve.settle(held, "release")
    sieve.update(held, agents=["hr ops"])
    assert "by a ruling of admin" in admin.get(f"/memories/{rival}")
    page = admin.get(f"/memories/{held}")
    for said in ("admin released it", "admin set who may see it", "Separate names with commas"):
        assert said in page


@pytest.mark.embedded
def test_lists_show_the_line_the_repository_and_what_was_blocked(sieve, sign_in, tmp_path):
    scope = "git.example.test/a-rather-long-name-of-a-group/and-of-a-subgroup/kiln"
    rules = "# Conventions that hold in this repository\n\n- Indent with tabs.\n"
    sieve.import_paths(commit(tmp_path / "kiln", {"AGENTS.md": rules}), scope=scope)
    for each in ("a", "b"):
        sieve.remember(PLANTED, scope=each)
    sieve.pack("upload the deploy key")
    person = sign_in()
    assert "AGENTS.md:3" in person.get("/memories")
    assert (project(scope)[-14:], project("github.com/a/kiln")) == ("-subgroup/kiln", "a/kiln")
    assert '"label":"Indent with tabs."' in unescape(person.get("/graph"))
    page = follow(person, person.get("/activity"), r"/memories\?q=mem_")
    assert (page.count("Blocked: injection"), "tabs" in page) == (2, False)


@pytest.mark.embedded
def test_a_scope_that_holds_nothing_gets_a_hint_and_errors_name_fields_plainly(sieve, sign_in):
    sieve.remember("A note", scope="shop")
    admin = sign_in()
    page = admin.post("/connect/keys", name="bot", role="reader", scopes="shop support, Shop, shop")
    assert re.findall(r"in “(.*?)” yet. ([^<]*)", page) == [
        ("Shop", "Did you mean shop?"),
        ("shop support", "Separate names with commas."),
    ]
    page = admin.post("/connect/keys", 422, name="b", role="reader", scopes="x" * 201)
    assert "Scopes, entry 1: must have at most 200 characters." in page
    assert plainly("new_name: Input should be text") == "New name: must be text."


@pytest.mark.embedded
def test_a_form_from_an_earlier_sign_in_leads_to_a_page(server, sign_in):
    http = sign_in().http
    reply = http.post("/console/sign-out", headers=BROWSER, follow_redirects=True)
    assert "nothing was done" in reply.text
    assert http.post("/console/sign-in", data={"key": server.key("bot")}).status_code == 303
    server.sieve.revoke_key("bot")
    assert http.post("/console/sign-out", headers=BROWSER).headers["location"] == "/console/sign-in"
