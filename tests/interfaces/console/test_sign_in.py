import re
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta

import httpx2
import pytest
from support import files_holding, serving

from memsieve import AuthenticationError
from memsieve.interfaces.console.access import link
from memsieve.interfaces.console.app import Console
from memsieve.served import ServedSieve


def console_routes(method):
    paths = [route.path for route in Console(repr).pages if method in route.methods]
    return [path.format(id="x") for path in paths if path != "/console/sign-in"]


def test_a_link_signs_in_once_with_a_cookie_that_scripts_and_other_sites_cannot_use(server, home):
    token = server.sieve.make_link("default")
    http, address = server.client(), link("", token)
    assert "set-cookie" not in http.head(address).headers

    cookie = http.get(address).headers["set-cookie"]

    assert {"HttpOnly", "SameSite=lax", "Path=/console"} <= set(cookie.split("; "))
    assert http.get("/console/review").status_code == 200
    again = server.client().get(address)
    assert (again.status_code, "has been used" in again.text) == (401, True)
    for secret in (token, http.cookies["memsieve_console"]):
        assert files_holding(home, secret.partition(".")[2]) == []


def test_of_many_who_open_a_link_at_once_only_one_gets_in(server):
    address = link("", server.sieve.make_link("default"))
    clients = [server.client() for _ in range(6)]
    with ThreadPoolExecutor(6) as pool:
        statuses = pool.map(lambda http: http.get(address).status_code, clients)
    assert sorted(statuses) == [303] + [401] * 5


def test_a_restore_revives_no_spent_link_and_a_demo_reset_signs_nobody_out(sieve, tmp_path):
    token = sieve.make_link("demo")
    sieve.backup(tmp_path / "backup")
    cookie = sieve.sign_in_with_link(token)
    sieve.restore(tmp_path / "backup")
    with pytest.raises(AuthenticationError):
        sieve.sign_in_with_link(token)
    sieve.seed_demo()
    assert sieve.signed_in(cookie).whoami().namespace == "demo"


def test_a_link_is_no_cookie_and_a_cookie_is_no_link(sieve):
    token = sieve.make_link("default")
    with pytest.raises(AuthenticationError):
        sieve.signed_in(token)
    with pytest.raises(AuthenticationError):
        sieve.sign_in_with_link(sieve.sign_in_with_link(token))


def test_a_token_opens_only_its_own_namespace(sieve):
    token = sieve.sign_in_with_link(sieve.make_link("north"))
    assert sieve.signed_in(token).whoami().namespace == "north"
    for prefix in (b"south".hex(), "", "00", "ff", "zz"):
        with pytest.raises(AuthenticationError):
            sieve.signed_in(f"{prefix}.{token.partition('.')[2]}")


def test_links_and_sign_ins_expire(sieve, monkeypatch):
    monkeypatch.setattr("memsieve.access.sign_ins.SIGN_IN_LIFE", timedelta(0))
    with pytest.raises(AuthenticationError):
        sieve.signed_in(sieve.sign_in_with_link(sieve.make_link("default")))
    monkeypatch.setattr("memsieve.access.sign_ins.LINK_LIFE", timedelta(0))
    with pytest.raises(AuthenticationError):
        sieve.sign_in_with_link(sieve.make_link("default"))


def test_a_sign_in_holds_on_another_server_until_its_key_is_revoked(server, sign_in, home):
    cookies = sign_in("ada", "admin").http.cookies
    with ServedSieve.open(home) as second, serving(second) as other:
        http = other.client()
        http.cookies = cookies
        assert http.get("/console/review").status_code == 200
        server.sieve.revoke_key("ada")
        server.key("ada", "admin")
        assert http.get("/console/review").status_code == 303


@pytest.mark.embedded
def test_opening_a_link_ends_the_sign_in_that_it_replaces(server, sign_in):
    http = sign_in().http
    earlier = http.cookies["memsieve_console"]
    assert http.get(link("", server.sieve.make_link("north"))).status_code == 303
    with pytest.raises(AuthenticationError):
        server.sieve.signed_in(earlier)


def test_signing_out_ends_the_sign_in_and_not_only_the_cookie(server, sign_in):
    person = sign_in("ada", "reader")
    token = person.http.cookies["memsieve_console"]
    assert "API key" in person.post("/sign-out")
    with pytest.raises(AuthenticationError):
        server.sieve.signed_in(token)


@pytest.mark.embedded
def test_every_page_and_form_is_closed_to_strangers(server):
    stranger, wrong = server.client(), server.client("nonsense")
    assert stranger.get("/").headers["location"] == "/console"
    for path in console_routes("GET"):
        assert stranger.get(path).headers["location"].startswith("/console/sign-in")
        assert wrong.get(path).status_code == 401
    for path in console_routes("POST"):
        assert stranger.post(path).status_code == 401
    assert stranger.post("/console/sign-in", data={"key": "nonsense"}).status_code == 401
    assert stranger.get("/console/static/%2e%2e/app.py").status_code == 404


@pytest.mark.embedded
def test_key_headers_open_the_console_but_the_cookie_does_not_open_the_api(server, sign_in):
    key = server.key("bot")
    for headers in ({"X-API-Key": key}, {"Authorization": f"Bearer {key}"}):
        assert server.client().get("/console", headers=headers).status_code == 200
    assert server.client(key).post("/console/memories", data={"text": "A note"}).status_code == 303
    cookie = {"Cookie": f"memsieve_console={sign_in().http.cookies['memsieve_console']}"}
    assert server.client().get("/console", headers=cookie).status_code == 200
    assert server.client().get("/memories", headers=cookie).status_code == 401


@pytest.mark.embedded
def test_no_form_works_without_the_proof_of_this_sign_in(server, sign_in):
    person = sign_in()
    theirs = re.search(r'name="csrf" value="(\w+)"', sign_in("eve", "writer").get("/connect"))[1]
    for path in console_routes("POST"):
        for proof in ({}, {"csrf": theirs}, {"csrf": "é"}):
            assert person.http.post(path, data={"text": "A note", **proof}).status_code == 403
    assert server.sieve.memories().memories == []
    key = {"key": server.key("bot")}
    for headers in ({"Origin": "https://site.example"}, {"Sec-Fetch-Site": "cross-site"}):
        assert (
            server.client().post("/console/sign-in", data=key, headers=headers).status_code == 403
        )


@pytest.mark.parametrize(
    ("onward", "location"),
    [
        ("/console/memories?kind=rule", "/console/memories?kind=rule"),
        ("//site.example/console", "/console"),
        ("https://site.example", "/console"),
        ("/console\r\nX: y", "/console"),
    ],
)
@pytest.mark.embedded
def test_signing_in_leads_on_to_the_console_only(server, onward, location):
    form = {"key": server.key("bot"), "next": onward}
    assert server.client().post("/console/sign-in", data=form).headers["location"] == location


@pytest.mark.embedded
def test_pages_and_errors_allow_no_inline_or_foreign_code(sign_in):
    http = sign_in().http
    for path in ("/console", "/console/sign-in", "/console/nowhere", "/console/memories/mem_0"):
        response = http.get(path)
        policy = response.headers["content-security-policy"]
        sources = {word for part in policy.split("; ") for word in part.split()[1:]}
        assert sources == {"'self'", "'none'"}
        assert {"default-src 'none'", "frame-ancestors 'none'"} <= set(policy.split("; "))
        assert response.headers["cache-control"] == "no-store"
        assert response.headers["content-type"].startswith("text/html")


@pytest.mark.embedded
def test_the_public_demo_shows_a_guest_the_sample_and_lets_them_change_nothing(sieve):
    sieve.remember("Deploy the quokka with `just release`.")
    namesake = sieve.with_key(sieve.create_key("guest", "writer", namespace="demo").key)
    sample = namesake.remember("Deploy with `fly deploy`.").memory_id
    namesake.feedback(sample, "helped", note="The quokka agrees")
    with serving(sieve, public_demo=True) as server:
        http = server.client()
        paths = ("?task=Deploy", "/memories", f"/memories/{sample}", "/activity", "")
        shown = "".join(http.get(f"/console{path}").text for path in paths)
        assert "fly deploy" in shown
        assert "quokka" not in shown
        assert http.post("/console/memories", data={"text": "A note"}).status_code == 403
        assert http.post("/console/namespace", data={"namespace": "default"}).status_code == 403


def test_only_the_local_admin_manages_keys_and_changes_namespace(server, sign_in):
    server.key("quokka", "writer", namespace="south")
    remote, local = sign_in("ada", "admin"), sign_in()
    assert not re.search("quokka|south|Create a key", remote.get("/connect"))
    remote.post("/connect/keys", 403, name="bot", role="admin")
    remote.post("/namespace", 403, namespace="south")

    made = local.post("/connect/keys", name="bot", role="writer", scopes="shop, docs")
    key = re.search(r"msk_[\w-]+", made)[0]
    assert server.sieve.with_key(key).whoami().scopes == ["docs", "shop"]
    assert key not in local.get("/connect")
    local.post("/connect/revoke", name="bot")
    assert server.client(key).get("/memories").status_code == 401
    local.post("/namespace", namespace="south")
    assert "quokka" in local.get("/connect")


@pytest.mark.parametrize(("command", "namespace"), [("serve", "default"), ("demo", "demo")])
def test_serve_and_demo_print_a_link_that_signs_in(tmp_path, command, namespace):
    arguments = [sys.executable, "-m", "memsieve", command, "--port", "0"]
    quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.PIPE, "encoding": "utf-8"}
    with subprocess.Popen(arguments, cwd=tmp_path, **quiet) as process:
        try:
            address = next(line for line in process.stderr if "/console" in line).strip()
            with httpx2.Client(follow_redirects=True, timeout=120, trust_env=False) as http:
                assert f"admin in {namespace}" in http.get(address).text
        finally:
            process.kill()
