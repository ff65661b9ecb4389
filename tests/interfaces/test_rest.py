from urllib.parse import urlsplit

import pytest
from support import fake_token, serving

from memsieve import InvalidInputError
from memsieve.interfaces.rest.app import listen
from memsieve.interfaces.rest.guard import OPEN_PATHS
from memsieve.served import ServedSieve

VERDICT_FIELDS = {
    *("memory_id", "text", "kind", "subject", "scope", "created_at", "trust_score", "passed"),
    *("evidence_event_ids", "block_check", "block_reason", "checks", "disputed_with"),
}


def assert_problem(response, status, cause=""):
    assert response.status_code == status, response.text
    assert response.headers["content-type"] == "application/problem+json"
    assert response.json()["status"] == status
    assert cause in response.json()["detail"]


def operations(server):
    paths = server.app.openapi()["paths"]
    return [(method, path) for path, methods in paths.items() for method in methods]


def test_a_memory_is_remembered_replaced_packed_and_forgotten(server):
    http = server.client(server.key("bot"))
    old = http.post("/remember", json={"text": "Deploy with `make ship`.", "scope": "a/b"}).json()
    body = {"text": "Deploy with `just release`.", "supersedes": old["memory_id"]}
    new = http.post("/remember", json=body).json()
    pack = http.post("/pack", json={"query": "deploy"}).json()

    assert new["verdict"].keys() >= VERDICT_FIELDS
    assert new["replaced"] == [old["memory_id"]]
    assert pack["included"] == [new["memory_id"]]
    assert pack["excluded"][0].keys() == {"memory_id", "check", "reason"}
    assert "make ship" in pack["recall_answer"]
    assert http.get(f"/memories/{old['memory_id']}").json()["history"]
    for path in ("/api/rules/a/b", "/api/search?q=deploy", "/api/context"):
        assert "just release" in http.get(path).text
        assert "make ship" not in http.get(path).text

    forgotten = http.post("/forget", json={"memory_id": new["memory_id"]}).json()
    assert forgotten["status"] == "forgotten"
    assert_problem(http.get(f"/memories/{new['memory_id']}"), 404)


def test_every_route_but_the_open_ones_needs_a_live_key(server):
    revoked = server.key("gone", "admin")
    server.sieve.revoke_key("gone")
    closed = [each for each in operations(server) if each[1] not in OPEN_PATHS]
    assert len(closed) > 15
    for http in (server.client(), server.client("nonsense"), server.client(revoked)):
        for method, path in [*closed, ("post", "/mcp")]:
            assert_problem(http.request(method, path, json={}), 401)
    for path in OPEN_PATHS - {"/certificates/verify"}:
        assert server.client().get(path, follow_redirects=True).status_code == 200


def test_health_gives_counts_only_with_a_key_in_either_header(server):
    http, key = server.client(), server.key("bot")
    assert http.get("/health").json().keys() == {"status", "profile"}
    assert http.get("/health", headers={"X-API-Key": key}).json()["counts"]["memories"] == 0


def test_roles_and_scopes_answer_403(server):
    writer = server.client(server.key("bot", scopes=["north"]))
    memory = writer.post("/remember", json={"text": "A note"}).json()["memory_id"]
    assert_problem(writer.post("/remember", json={"text": "x", "verified": True}), 403, "admin")
    assert_problem(writer.post("/pack", json={"query": "x", "scope": "south"}), 403, "north")
    assert_problem(writer.patch(f"/memories/{memory}", json={"verified": True}), 403)
    assert_problem(writer.get("/review"), 403)
    admin = server.client(server.key("boss", "admin"))
    assert admin.patch(f"/memories/{memory}", json={"verified": True}).json()["trust_score"] == 0.8


def test_identity_cannot_be_claimed(server):
    server.sieve.remember("The vault code is in the blue folder", agents=["insider"])
    http = server.client(server.key("outsider"))
    claimed = http.get("/memories?agent=insider", headers={"X-Agent": "insider"})
    assert claimed.json()["memories"] == []
    assert_problem(http.post("/pack", json={"query": "vault", "agent": "insider"}), 422, "agent")


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"{", "not valid JSON"),
        (b"[]", "JSON object"),
        (b"", "JSON object"),
        (b'{"text": "\xff"}', "UTF-8"),
        (b"{}", "text: Field required"),
        (b'{"text": "x", "agent": ["a"]}', "agent: is not a known field"),
        (b'{"text": "x", "trust_score": NaN}', "trust_score"),
        pytest.param(b"[" * 100_000, "JSON", id="deeply nested"),
        pytest.param(b'{"text": "%s"}' % (b"x" * 40_000), "at most 32,000", id="too long"),
    ],
)
def test_a_bad_body_names_its_cause(server, content, cause):
    http = server.client(server.key("bot"))
    response = http.post("/remember", content=content, headers={"Content-Type": "application/json"})
    assert_problem(response, 422, cause)


def test_unstorable_characters_are_replaced_and_errors_never_echo_a_secret(server):
    http, token = server.client(server.key("bot")), fake_token()
    odd = b'{"text": "a\\u0000b\\ud800"}'
    stored = http.post("/remember", content=odd, headers={"Content-Type": "application/json"})
    assert stored.json()["verdict"]["text"] == "a\ufffdb\ufffd"
    for response in (
        http.post("/remember", json={"text": "x", "kind": token, token: 1, "key: " + token: 1}),
        http.post("/remember", json={"text": [token], "created_at": token}),
        http.post("/forget", json={"memory_id": token}),
        http.get(f"/memories?cursor={token}"),
        http.get(f"/{token}"),
    ):
        assert response.status_code in (404, 422)
        assert token[4:24] not in response.text


def test_other_sites_cannot_reach_the_server_through_a_browser(server):
    http = server.client(server.key("bot"))
    for path in ("/health", "/mcp"):
        assert_problem(http.get(path, headers={"Host": "rebound.example"}), 403, "Host")
        for origin in ("https://site.example", "null", "http://127.0.0.1:1"):
            assert_problem(http.get(path, headers={"Origin": origin}), 403, "Origin")
    assert http.get("/health", headers={"Origin": server.url}).status_code == 200
    assert http.get("/health", headers={"Host": "localhost:8000"}).status_code == 200


def test_limits_and_allowed_hosts_come_from_the_settings(sieve, home, monkeypatch):
    (home / "config.toml").write_text("max_body_bytes = 100\nrequests_per_minute = 500\n")
    monkeypatch.setenv("MEMSIEVE_REQUESTS_PER_MINUTE", "4")
    monkeypatch.setenv("MEMSIEVE_ALLOWED_HOSTS", "memory.example, other.example:8443")
    with ServedSieve.open() as limited, serving(limited) as server:
        http = server.client(server.key("bot"))
        assert http.get("/memories", headers={"Host": "memory.example"}).status_code == 200
        assert_problem(http.post("/remember", json={"text": "x" * 200}), 413, "100 bytes")
        assert_problem(http.post("/mcp", content=iter([b"x" * 60] * 2)), 413)
        *_, refused = (http.get("/memories") for _ in range(8))
        assert_problem(refused, 429)
        assert int(refused.headers["Retry-After"]) > 0
        assert server.client(server.key("other")).get("/memories").status_code == 200


def test_the_public_demo_lets_anyone_read_the_sample_and_nothing_else(sieve):
    sieve.remember("Deploy the quokka with `just release`.")
    sieve.seed_demo()
    with serving(sieve, public_demo=True) as server:
        http = server.client()
        pack = http.post("/pack", json={"query": "deploy"})
        assert "fly deploy" in pack.json()["pack_markdown"]
        assert "quokka" not in pack.text + http.get("/memories").text
        memory = pack.json()["included"][0]
        assert_problem(http.post("/remember", json={"text": "x"}), 403)
        assert_problem(http.post("/forget", json={"memory_id": memory}), 403)
        assert_problem(http.post("/demo/seed"), 403)
        assert_problem(server.client("nonsense").get("/memories"), 401)


def test_a_taken_port_is_a_plain_error(server):
    with pytest.raises(InvalidInputError, match="cannot listen"):
        listen("127.0.0.1", urlsplit(server.url).port)
