"""Walks every route and tool, looking for a trace of a reserved memory or of another person's."""

import pytest

CANARY = "quetzalcoatl"
SECRET_PLAN = f"Kiln listens on 7411 for the {CANARY} launch"
QUERY = "Which port does Kiln listen on for the launch?"
SESSION = {"session_id": "probe", "task": "Kiln", "events": []}


@pytest.fixture(params=["when written", "afterwards"])
def reserved(request, sieve):
    """The ids of memories that only `insider` may see, entangled with shared ones."""
    shared = sieve.remember("Kiln listens on 7410 for the launch", subject="kiln").memory_id
    agents = ["insider"] if request.param == "when written" else None
    common = {"subject": CANARY, "agents": agents, "evidence_event_ids": ["e1"]}
    sieve.ingest(
        {
            "session_id": f"{CANARY}-session",
            "task": f"Plan the {CANARY} launch",
            "events": [{"event_id": "e1", "kind": "user", "content": SECRET_PLAN}],
            "memories": [
                {"text": SECRET_PLAN, "kind": "config", "supersedes_id": shared, **common},
                {"text": f"Never announce the Kiln {CANARY} launch", "kind": "rule", **common},
            ],
        }
    )
    for ending in ("fails on Fridays", "fails on a Friday evening"):
        sieve.remember(f"The Kiln {CANARY} launch {ending}", kind="lesson", agents=agents)
    sieve.improve()
    hidden = [v for v in sieve.memories().memories if CANARY in v.text]
    for verdict in hidden:
        if not verdict.derived_from:
            sieve.update(verdict.memory_id, agents=["insider"])
    sieve.pack(QUERY)
    return shared, [verdict.memory_id for verdict in hidden]


def arguments_for(memory_id):
    return {
        "query": QUERY,
        "q": QUERY,
        "task": QUERY,
        "scope": "default",
        "text": "Kiln listens on 7412 for the launch",
        "memory_id": memory_id,
        "outcome": "helped",
        "ruling": "keep",
        "question": QUERY,
        "name": "Kiln Keeper",
        "answer_id": "ask_0",
        "certificate_id": "cert_0",
        "certificate": {},
        "asset": "kiln",
        "column": "port",
        "change": "drop",
        "run_id": "run_0",
        "session": SESSION,
        "session_id": f"{CANARY}-session",
        "memories": [{"text": "Kiln listens on 7410 for the launch"}],
    }


def call_every_route(server, key, memory_id, only="", **who):
    """A route with a required field that is not known here fails with a KeyError."""
    http, values = server.client(key), arguments_for(memory_id)
    document = server.app.openapi()
    replies = {}
    for path, methods in document["paths"].items():
        for method, operation in methods.items():
            names = [p["name"] for p in operation.get("parameters", ()) if p["in"] == "query"]
            content = operation.get("requestBody", {}).get("content", {})
            name = content.get("application/json", {}).get("schema", {}).get("$ref", "")
            schema = document["components"]["schemas"].get(name.rpartition("/")[2], {})
            if only not in f"{path} {schema.get('required')}":
                continue
            response = http.request(
                method,
                path.format_map(values),
                params={name: values[name] for name in names if name in values}
                | (who if method == "get" else {}),
                json={name: values[name] for name in schema.get("required", ())} | who,
            )
            assert response.status_code in (200, 403, 404, *[422] * len(who)), (path, response.text)
            replies[method, path] = response.text
    return replies


async def call_every_tool(server, key, memory_id, only="", **who):
    values, replies = arguments_for(memory_id), {}
    async with server.mcp(key, "?tools=core,hub") as client:
        for tool in (await client.list_tools()).tools:
            arguments = {name: values[name] for name in tool.input_schema["required"]}
            if only in str([*arguments]):
                reply = await client.call_tool(tool.name, arguments | who)
                replies[tool.name] = reply.model_dump_json()
    return replies


@pytest.mark.anyio
@pytest.mark.parametrize("role", ["reader", "writer"])
async def test_a_reserved_memory_shows_on_no_route_and_no_tool(server, reserved, role):
    shared, hidden = reserved
    key = server.key("outsider", role)
    outsider = server.sieve.with_key(key)
    assert outsider.memory(shared).passed
    assert outsider.health().counts.model_dump() == {"memories": 1, "sessions": 0, "scopes": 1}

    for memory_id in (*hidden, shared):
        only = "" if memory_id in (hidden[0], shared) else "memory_id"
        replies = call_every_route(server, key, memory_id, only)
        replies |= await call_every_tool(server, key, memory_id, only)
        replies["export"] = "".join(outsider.export())
        for where, reply in replies.items():
            assert not [trace for trace in (CANARY, *hidden) if trace in reply], where


@pytest.mark.anyio
async def test_the_same_walk_does_find_it_for_the_agent_it_is_reserved_for(server, reserved):
    key, memory_id = server.key("insider", "reader"), reserved[1][-1]
    replies = call_every_route(server, key, memory_id) | await call_every_tool(
        server, key, memory_id
    )
    showing = {where for where, reply in replies.items() if CANARY in reply}
    assert showing >= {
        *(("post", path) for path in ("/pack", "/audit")),
        *(("get", path) for path in ("/memories", "/memories/{memory_id}", "/graph", "/rules")),
        *(("get", path) for path in ("/sessions", "/sessions/{session_id}/timeline")),
        *(("get", path) for path in ("/api/rules/{scope}", "/api/search", "/api/context")),
        *("get_trusted_context", "audit_context", "list_coding_rules", "get_rules"),
        *("search_rules", "get_agent_config", "get_my_context"),
    }


@pytest.mark.embedded
@pytest.mark.anyio
async def test_a_call_that_names_a_person_shows_nothing_of_another_or_is_refused(server, sieve):
    events = [{"event_id": "e1", "kind": "user", "content": SECRET_PLAN}]
    stated = [{"text": f"{SECRET_PLAN}, as a {k}", "kind": k} for k in ("config", "rule", "record")]
    sieve.ingest({"session_id": f"{CANARY}-session", "task": CANARY, "events": events}, person="bo")
    sieve.ingest({"session_id": "s", "task": "", "events": [], "memories": stated}, person="bo")
    key, memory_id = server.key("bot"), sieve.memories().memories[0].memory_id

    async def showing(person):
        replies = call_every_route(server, key, memory_id, person=person)
        replies |= await call_every_tool(server, key, memory_id, person=person)
        return {where for where, reply in replies.items() if CANARY in reply}

    assert await showing("ada") == set()
    assert await showing("bo") >= {("get", "/sessions"), ("post", "/lookup"), "get_trusted_context"}
