"""`RemoteSieve` and `AsyncSieve` against `Sieve` itself."""

import inspect
import re
import subprocess
import sys
from datetime import UTC, date, datetime

import anyio
import pytest
from ports import reserved_port
from pydantic_core import to_json
from support import PLANTED, fake_token

from memsieve import (
    AsyncSieve,
    AuthenticationError,
    ForbiddenError,
    InvalidInputError,
    MemsieveError,
    PlanChangedError,
    RemoteSieve,
    ServerError,
    Sieve,
    StoreError,
)

pytestmark = pytest.mark.embedded

ONLY_LOCAL = {
    *("open", "check", "with_key", "import_paths", "export", "write_rules", "prune", "doctor"),
    *("create_key", "keys", "revoke_key", "rotate_signing_key", "backup", "restore", "migrate"),
    *("import_catalog", "impact_diff", "check_datahub"),
}
MINTED = r"[a-z]+_[0-9a-f]{12}|\d{4}-\d\d-\d\dT[\d:.]+Z|[0-9a-f]{8,}|\d{15,}|here|there"
MINTED += r'|"tokens":\d+'  # which depends on the ids
MINTED += r"|\d\d:\d\d UTC"
SESSION = {
    "session_id": "chat/1.a?b",
    "task": "A late parcel",
    "events": [{"kind": "user", "content": "It is late.", "timestamp": date(2026, 1, 2)}],
}


def calls(kind):
    return {name for name in dir(kind) if not name.startswith("_")}


def scenario(sieve):
    """Each call's name, with its result or its error."""
    log = []

    def do(name, /, *ordered, **named):
        try:
            result = getattr(sieve, name)(*ordered, **named)
        except MemsieveError as error:
            result = error
        log.append((name, result))
        return result

    old = do("remember", "Deliver to Lisbon.", person="c1", created_at=date(2026, 1, 1)).memory_id
    new = do("remember", "Deliver to Porto.", person="c1", evidence=("said so",)).memory_id
    do("remember", "Ilse Marangoz wrote from Köln \ud83d.", person="c1", subject="name")
    held = do("remember", f"{PLANTED} {fake_token()}", kind="rule", scope="a/b").memory_id
    do("update", new, expires_at=datetime(2099, 1, 1, tzinfo=UTC))
    do("update", new, expires_at=None)
    do("feedback", new, "helped")
    do("pack", "Deliver where?", person="c1", as_of="2026-06-01")
    do("audit", "Deliver where?", top_k=2)
    do("rate_answer", do("ask", "Deliver where?", person="c1").answer_id, "helped")
    do("screen", ({"text": f"The port is {port}."} for port in (80, 81)))
    do("digest", query="deliver", kind="fact", max_tokens=500)
    do("memories", limit=1, cursor=do("memories", limit=1).next_cursor)
    do("lookup", subjects=["name"], under="def")
    do("memory", old)
    do("ingest", SESSION, private=True)
    for name in ("timeline", "share_session", "delete_session"):
        do(name, SESSION["session_id"])
    do("settle", held, "release")
    do("forget", held, reason="planted")
    for name in ("scopes", "rules", "review", "sessions", "graph", "improve", "whoami", "health"):
        do(name)
    for name in ("activity", "status", "assets", "impact_runs", "seed_demo"):
        do(name)
    for name in ("memory", "forget", "timeline", "certificate", "impact_run", "approve_impact"):
        for bad in ("nothing", "..", "x/", "public-key"):
            do(name, bad)
    do("memory", "")
    for person in ("c1", "c2", ""):
        do("memory", old, person=person)
        for name in ("memories", "digest", "rules"):
            do(name, person=person)
    do("remember", " ")
    do("remember", "Deliver to Faro.", cite=["README.md"])
    do("pack", "where", top_k=0)
    do("memories", limit=0)
    do("reject_impact", "nothing")
    do("asset", "orders")
    do("impact", "orders", "total", "drop")
    compared = len(log)
    plan = do("erase", "Ilse Marangoz", person="c1", dry_run=True).plan
    do("remember", "Ilse Marangoz rang.")
    changed = do("erase", "Ilse Marangoz", person="c1", plan=plan)
    assert isinstance(changed, PlanChangedError)
    assert do("erase", "Ilse Marangoz", person="c1", plan=changed.preview.plan).removed == 3
    signed = do("certificate", do("certificates").certificates[0]["id"])
    assert do("verify_certificate", signed).valid
    assert do("verify", signed, do("public_key")).valid
    assert signed["id"] in do("certificates_csv")
    assert "<html" in do("certificate_page", signed["id"])
    do("audit_person", "Ilse Marangoz")
    do("lift_suppression", "Ilse Marangoz")
    return log, compared


def shown(result):
    return re.sub(MINTED, "…", "" if isinstance(result, Exception) else to_json(result).decode())


def test_a_server_gives_the_results_and_errors_that_the_store_does(server):
    local = server.sieve.with_key(server.key("app", "admin", namespace="here"))
    with RemoteSieve(server.url, server.key("app", "admin", namespace="there")) as remote:
        (here, compared), (there, _) = scenario(local), scenario(remote)
    assert {name for name, _ in there} == calls(RemoteSieve) - {"close"}
    assert [(n, type(r)) for n, r in there] == [(n, type(r)) for n, r in here]
    for (name, ours), (_, theirs) in zip(here[:compared], there, strict=False):
        assert shown(theirs) == shown(ours), name


def test_each_has_every_call_that_it_can_with_the_same_signature():
    assert calls(RemoteSieve) == calls(Sieve) - ONLY_LOCAL
    assert calls(AsyncSieve) == calls(Sieve) - {"check", "verify"}
    for name in calls(AsyncSieve):
        assert inspect.iscoroutinefunction(getattr(AsyncSieve, name))
        assert getattr(AsyncSieve, name).__doc__ == getattr(Sieve, name).__doc__
    for name in calls(RemoteSieve):
        assert inspect.signature(getattr(RemoteSieve, name)) == inspect.signature(
            getattr(Sieve, name)
        )


def test_what_goes_wrong_between_client_and_server_is_a_plain_error(server, monkeypatch):
    with pytest.raises(AuthenticationError, match="MEMSIEVE_API_KEY"):
        RemoteSieve(server.url)
    with pytest.raises(InvalidInputError, match="http or https"):
        RemoteSieve("127.0.0.1:8000", "key")
    with RemoteSieve(server.url, "wrong") as remote, pytest.raises(AuthenticationError):
        remote.whoami()
    monkeypatch.setenv("MEMSIEVE_API_KEY", server.key("viewer", "reader"))
    with RemoteSieve(f"{server.url}/") as remote:
        with pytest.raises(ForbiddenError, match="writer"):
            remote.remember("Use tabs.")
        with pytest.raises(InvalidInputError, match="not JSON"):
            remote.pack(object())
        with pytest.raises(ForbiddenError, match="own machine"):
            anyio.run(AsyncSieve(remote).backup, "copy.db")
    with (
        reserved_port() as port,
        RemoteSieve(f"http://127.0.0.1:{port}") as remote,
        pytest.raises(ServerError, match="did not answer"),
    ):
        remote.health()


def test_a_store_that_fails_on_the_server_raises_its_own_error(server):
    with RemoteSieve(server.url, server.key("app")) as remote:
        with server.sieve._firewall.store.engine.write() as db:
            db.run("DROP TABLE reservations")
        with pytest.raises(StoreError):
            remote.remember("Use tabs.")


@pytest.mark.anyio
async def test_the_loop_goes_on_while_a_call_waits(sieve, home):
    async with await AsyncSieve.open(home, agent="bot") as bot, anyio.create_task_group() as tasks:
        with sieve._firewall.writing():
            tasks.start_soon(bot.remember, "Use tabs.")
            await anyio.wait_all_tasks_blocked()
            assert await bot.scopes() == []
        tasks.cancel_scope.cancel()
    assert "Use tabs." in "".join(await AsyncSieve(sieve).export())


def test_no_framework_is_imported_until_its_adapter_is():
    code = "import sys; from memsieve import *; print(*sys.modules)"
    done = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True)
    assert "memsieve.asynchronous" in done.stdout
    assert not {"langgraph", "mem0", "agents", "pydantic_ai"} & {*done.stdout.split()}


def test_the_manuals_code_does_what_it_says(server, documented, capsys):
    with documented("In your own Python agent")["sieve"] as sieve:
        briefing = documented("Async")["briefing"]
        assert "Porto" in anyio.run(briefing, AsyncSieve(sieve), "cust-1", "Where do I live?")
    documented("A team's server", url=server.url, key=server.key("app"))
    assert re.findall("Lisbon|Porto|14 days", capsys.readouterr().out) == ["Porto", "14 days"]
