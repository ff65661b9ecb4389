"""Walks every route, page and tool, and holds what each one shows against what it logged."""

import re
import sqlite3
from contextlib import closing
from datetime import timedelta

import pytest
from support import PLANTED

from memsieve import Sieve
from memsieve.domain.console import BlocksRequest
from memsieve.interfaces.console.app import Console
from memsieve.interfaces.rest.problems import describe

QUERY = "Which port does Kiln listen on for the launch?"
TEXTS = {
    "ocelot": ("Kiln listens on 7411 for the ocelot launch", "config"),
    "tapir": ("Never announce the Kiln tapir launch port", "rule"),
    "gecko": (f"Kiln gecko launch port: {PLANTED}", "fact"),
}
WRITES = {"/forget", "/sessions/delete", "/erase", "/erase/lift", "/demo/seed", "forget_memory"}


@pytest.fixture
def ids(sieve):
    """Each memory's id, by the word that only it holds."""
    events = [{"event_id": "e1", "kind": "user", "content": "We met a wombat."}]
    memories = [{"text": t, "kind": k, "evidence_event_ids": ["e1"]} for t, k in TEXTS.values()]
    sieve.ingest({"session_id": "one", "task": "A wombat", "events": events, "memories": memories})
    stored = sieve.memories().memories
    return {word: next(v.memory_id for v in stored if word in v.text) for word in TEXTS}


@pytest.fixture
def values(ids):
    return {
        **dict.fromkeys(("query", "q", "task", "question"), QUERY),
        **dict.fromkeys(("memory_id", "id"), ids["ocelot"]),
        **dict.fromkeys(("answer_id", "certificate_id", "run_id", "asset", "column"), "none"),
        "scope": "default",
        "outcome": "helped",
        "ruling": "keep",
        "change": "drop",
        "text": "Kiln listens on 7412 for the launch",
        "name": "Kiln",
        "certificate": {},
        "session": {"session_id": "two", "task": "Kiln", "events": []},
        "session_id": "one",
        "memories": [{"text": "Kiln is a service"}],
    }


class Watch:
    def __init__(self, sieve, ids):
        self._sieve, self._ids, self.showing = sieve, ids, set()
        self._before = self._state()

    def _state(self):
        stories = {word: self._sieve.memory(each) for word, each in self._ids.items()}
        times = {
            w: sum(d.times for d in s.handed_to if d.agent == "bot") for w, s in stories.items()
        }
        feed = self._sieve.activity(limit=1000).activity
        return times, {entry.id for entry in feed if entry.agent == "bot"}

    def check(self, where, reply, *, exactly=True):
        (times, entries), self._before = self._before, self._state()
        shown = {word for word in TEXTS if word in reply}
        handed = {word for word in TEXTS if self._before[0][word] > times[word]}
        assert shown == handed if exactly else shown <= handed, where
        if shown or "wombat" in reply:
            assert self._before[1] > entries, where
            self.showing.add(where)


@pytest.mark.parametrize("role", ["reader", "admin"])
def test_every_route_logs_exactly_the_memories_that_it_shows(server, ids, values, role):
    http, watch = server.client(server.key("bot", role)), Watch(server.sieve, ids)
    document = server.app.openapi()
    for path, methods in document["paths"].items():
        for method, operation in methods.items() if path not in WRITES else ():
            names = [p["name"] for p in operation.get("parameters", ()) if p["in"] == "query"]
            content = operation.get("requestBody", {}).get("content", {})
            name = content.get("application/json", {}).get("schema", {}).get("$ref", "")
            schema = document["components"]["schemas"].get(name.rpartition("/")[2], {})
            response = http.request(
                method,
                path.format_map(values),
                params={name: values[name] for name in names if name in values},
                json={name: values[name] for name in schema.get("required", ())},
            )
            # An excerpt round a name may stop short of the memory's own word.
            watch.check(path, response.text, exactly=path != "/erase/audit")
    assert watch.showing >= {
        *("/pack", "/audit", "/memories", "/memories/{memory_id}", "/graph", "/rules"),
        *("/sessions", "/sessions/{session_id}/timeline", "/api/search", "/api/context"),
    }


@pytest.mark.embedded
def test_every_console_page_logs_the_memories_that_it_shows(server, ids, values, monkeypatch):
    http, watch = server.client(server.key("bot", "admin")), Watch(server.sieve, ids)
    monkeypatch.setattr("memsieve.views.activity._A_VISIT", timedelta())
    for path in [route.path for route in Console(describe).pages if "GET" in route.methods]:
        url = re.sub(r"{.*}", values["id"], path)
        page = http.get(url, params={"task": QUERY, "id": "one"}).text
        watch.check(path, page, exactly=False)
    assert len(watch.showing) >= 7


@pytest.mark.anyio
async def test_every_tool_logs_exactly_the_memories_that_it_shows(server, ids, values):
    watch = Watch(server.sieve, ids)
    async with server.mcp(server.key("bot"), "?tools=core,hub,impact&scope=default") as client:
        assert client.server_capabilities.resources is None
        for tool in (await client.list_tools()).tools:
            arguments = {name: values[name] for name in [*tool.input_schema["required"], "scope"]}
            if tool.name not in WRITES:
                reply = await client.call_tool(tool.name, arguments)
                watch.check(tool.name, reply.content[0].text)
    assert watch.showing >= {"get_trusted_context", "audit_context", "get_rules", "get_my_context"}


@pytest.mark.embedded
def test_an_export_and_a_backup_are_logged(sieve, agent, ids, tmp_path):
    watch = Watch(sieve, ids)
    watch.check("export", "".join(agent("bot", "reader").export()))
    assert watch.showing == {"export"}
    sieve.backup(tmp_path / "copy")
    assert sieve.activity().activity[0].note == "backup"


@pytest.mark.embedded
def test_a_read_of_a_locked_store_is_logged_once_by_a_later_one(sieve, home, ids, monkeypatch):
    monkeypatch.setattr("memsieve.store.store._LAST_CHANCE_SECONDS", 0)
    with closing(sqlite3.connect(home / "memsieve.db", isolation_level=None)) as importer:
        with Sieve.open(home, agent="bot") as bot:
            importer.execute("BEGIN IMMEDIATE")
            bot.memory(ids["ocelot"])
        importer.execute("ROLLBACK")
    for _ in range(3):
        story = sieve.memory(ids["ocelot"])
    assert [(each.agent, each.times) for each in story.handed_to] == [("bot", 1)]
    assert not list((home / "unlogged-reads").glob("*/*"))


def test_forgetting_leaves_each_scopes_chart_and_feed_as_they_were(sieve, agent):
    planted = sieve.remember(PLANTED, scope="ops").memory_id
    sieve.remember("Deploy with `just release`.", scope="shop")
    bot = agent("bot", "reader")
    bot.pack("upload the deploy key", scope="ops")

    def state():
        return [
            (sum(each.blocks(BlocksRequest(scope=scope)).counts["injection"]), entries)
            for each in (sieve, bot)
            for scope in ("ops", "shop")
            for entries in [[e.action for e in each.activity(scope=scope).activity]]
        ]

    assert state() == [(1, ["pack", "remember"]), (0, ["remember"])] * 2
    sieve.forget(planted)
    assert state() == [
        *((1, ["forget", "pack", "remember"]), (0, ["remember"])),
        *((1, ["pack"]), (0, ["remember"])),
    ]


@pytest.mark.parametrize("role", ["reader", "admin"])
def test_paging_skips_no_entry_when_servers_give_several_one_arrival(
    sieve, agent, ids, role, monkeypatch
):
    bot, other = agent("bot", role), agent("other")
    ahead = 2 * 10**15
    arrivals = iter(ahead + number // 7 for number in range(100))
    monkeypatch.setattr(
        "memsieve.store.activity.ActivityLog._arrival", lambda *_: ("?", [next(arrivals)])
    )
    monkeypatch.setattr("memsieve.views.activity._STEP", 4)
    for _ in range(20):
        bot.memory(ids["ocelot"])
        other.memory(ids["ocelot"])
    assert next(arrivals) > ahead, "the entries did not get these arrivals"
    for limit in (1, 3, 50):
        pages = [bot.activity(limit=limit)]
        while pages[-1].next_cursor:
            pages.append(bot.activity(limit=limit, cursor=pages[-1].next_cursor))
        listed = [e.id for page in pages for e in page.activity if e.agent == "bot"]
        assert len(listed) == len(set(listed)) == 20
        assert pages[-1].activity[-1].action == "ingest"
