"""No request, however malformed, is answered with a server error."""

import json
import random
from urllib.parse import quote

import pytest
import schemathesis
from faults.effort import EFFORT, embedded_unless_hunting
from faults.mutation import AWKWARD_TEXTS, AWKWARD_VALUES, places, replaced
from faults.stock import NAME, SESSION, assert_sound, stock
from hypothesis import HealthCheck, given, settings
from schemathesis import GenerationMode
from schemathesis.checks import not_a_server_error
from schemathesis.specs.openapi.checks import response_schema_conformance

from memsieve import InvalidInputError

pytestmark = embedded_unless_hunting

# It takes no input, and seconds to answer.
RESET = "/demo/seed"
# A server error ends the connection, which must not fail the next request.
CLOSE = {"Connection": "close"}


def good_bodies(known):
    memory = {"memory_id": known.memory_id}
    query = {"query": "kiln", "top_k": 3, "scope": "default", "as_of": "2030-01-01"}
    person = {"name": NAME, "aliases": ["Immy"], "identifiers": ["TKT-48213"], "person": "c-1"}
    claim = {"text": "The oven is blue", "subject": "Oven", "kind": "fact", "person": "c-2"}
    dates = {"created_at": "2026-02-01", "expires_at": "2040-01-01"}
    trust = {"evidence": ["seen"], "agents": ["boss"], "trust_score": 0.7, "verified": False}
    change = {"asset": "orders", "column": "amount", "environment": None, "scope": "default"}
    return {
        "/remember": claim | dates | trust | {"supersedes": None, "scope": "default"},
        "/ingest": {"session": SESSION, "scope": "other", "records": False},
        "/audit": query,
        "/pack": query | {"max_tokens": 500, "conversation": "c"},
        "/ask": {"question": "Which port?"},
        "/screen": {"memories": [{"text": "The oven is red", "created_at": "2026-01-01"}]},
        "/feedback": memory | {"outcome": "helped", "note": "fine"},
        "/review": memory | {"ruling": "keep", "other_id": known.other_id},
        "/improve": {"scope": "default"},
        "/impact": change | {"change": "rename", "new_name": "total", "new_type": None},
        "/erase/audit": person,
        "/erase": person | {"name": "Zofia Quenneville", "person": "c-9", "dismiss": ["x"]},
        "/certificates/verify": {"certificate": {"verdict": "verified"}},
        "/sessions/delete": {"session_id": SESSION["session_id"], "scope": "other", "plan": None},
        "/forget": {"memory_id": known.other_id, "reason": "wrong"},
    }


@pytest.fixture
def known(sieve, tmp_path):
    return stock(sieve, tmp_path)


@pytest.fixture
def key(server):
    return server.key("boss", "admin")


def test_schemathesis_finds_no_server_error_and_no_reply_outside_the_schema(server, key, known):
    schema = schemathesis.openapi.from_dict(server.client().get("/openapi.json").json())
    operations = [each.ok() for each in schema.exclude(path=RESET).get_all_operations()]
    statuses = []

    def send(case):
        for fields in (case.path_parameters, case.body):
            if isinstance(fields, dict) and len(statuses) % 2:
                fields.update({name: id_ for name, id_ in vars(known).items() if name in fields})
        response = case.call(base_url=server.url, headers={"Authorization": f"Bearer {key}"})
        statuses.append(response.status_code)
        case.validate_response(response, checks=[not_a_server_error, response_schema_conformance])

    brief = settings(max_examples=3 * EFFORT, suppress_health_check=list(HealthCheck))
    for operation in operations:
        good, bad = (operation.as_strategy(generation_mode=mode) for mode in GenerationMode)
        brief(given(case=good | bad)(send))()

    assert len(operations) > 35
    assert {200, 404, 422} <= set(statuses)


def test_an_awkward_value_anywhere_in_a_body_is_taken_or_refused(server, key, known):
    client, rng, failures = server.client(key), random.Random(1), []
    for route, body in good_bodies(known).items():
        assert client.post(route, json=body).status_code == 200, route
        changes = [(path, value) for path in places(body) for value in AWKWARD_VALUES]
        for path, value in rng.sample(changes, min(len(changes), 10 * EFFORT)):
            content = json.dumps(replaced(body, path, value))
            headers = {"Content-Type": "application/json"} | CLOSE
            if client.post(route, content=content, headers=headers).status_code >= 500:
                failures.append((route, path, ascii(value)[:50]))
    assert failures == []
    assert_sound(server.sieve)


def test_awkward_text_in_any_path_or_query_is_taken_or_refused(server, key, known):
    client, rng = server.client(key), random.Random(2)
    targets = []
    for route, methods in client.get("/openapi.json").json()["paths"].items():
        parameters = methods.get("get", {}).get("parameters", [])
        required = {each["name"]: "orders" for each in parameters if each["required"]}
        for name in (each["name"] for each in parameters):
            for text in AWKWARD_TEXTS:
                values = required | {name: quote(text, safe="", errors="surrogatepass")}
                query = "&".join(f"{name}={value}" for name, value in values.items())
                targets.append(f"{route.replace(':path', '').format_map(values)}?{query}")
    chosen = rng.sample(targets, min(len(targets), 120 * EFFORT))
    assert [
        each[:80] for each in chosen if client.get(each, headers=CLOSE).status_code >= 500
    ] == []


def test_an_awkward_argument_to_any_tool_is_taken_or_refused(server, key, known, caplog):
    client, rng = server.client(key), random.Random(3)
    headers = {"Content-Type": "application/json", "Accept": "application/json, text/event-stream"}

    def send(method, **params):
        content = json.dumps({"jsonrpc": "2.0", "id": 1, "method": method, "params": params})
        return client.post("/mcp?tools=core,hub,impact", content=content, headers=headers | CLOSE)

    good = {"outcome": "helped", "asset": "orders", "column": "amount", "change": "drop"}
    good |= vars(known)
    calls = []
    for tool in send("tools/list").json()["result"]["tools"]:
        schema = tool["inputSchema"]
        required = {name: good.get(name, "kiln") for name in schema.get("required", [])}
        for name in schema["properties"]:
            calls += [(tool["name"], required | {name: value}) for value in AWKWARD_VALUES]
    chosen = rng.sample(calls, min(len(calls), 40 * EFFORT))
    replies = [send("tools/call", name=name, arguments=arguments) for name, arguments in chosen]
    assert max(reply.status_code for reply in replies) < 500
    assert {True, False} <= {reply.json().get("result", {}).get("isError") for reply in replies}
    assert [record.getMessage() for record in caplog.records if record.exc_info] == []


def test_a_person_named_in_an_undecided_impact_run_is_found_and_erased(sieve, known):
    sieve.impact("orders", "amount", "rename", new_name=NAME)
    audit = sieve.audit_person(NAME, person="c-1")
    assert "impact_runs.new_name" in {each.field for each in audit.remaining}
    assert sieve.erase(NAME, person="c-1").verdict == "verified"


def test_search_syntax_and_unstorable_characters_in_a_query_are_only_text(sieve):
    wanted = sieve.remember("Kiln listens on port 7411").memory_id
    sieve.remember("Invoices are sent as PDF files.")
    for text in AWKWARD_TEXTS:
        assert sieve.pack(f"{text} Kiln listens").included[:1] == [wanted], ascii(text)
    with pytest.raises(InvalidInputError, match="must not be empty"):
        sieve.pack(" \n")
