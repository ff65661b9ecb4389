import json
import os

import pytest
from faults.stock import NAME, stock

from memsieve import clients
from memsieve.erasure.certificate.table import LedgerEntry, LedgerTable

DAMAGE = {
    "keyword index": {
        "sqlite": "INSERT INTO passage_terms (passage_terms) VALUES ('delete-all')",
        "postgresql": "DELETE FROM passage_terms",
    },
    "term counts": "DELETE FROM term_counts WHERE total = 1",
    "vectors": "DELETE FROM vectors",
    "keyword index, term counts, vectors": "DELETE FROM passages",
}


def checks(sieve):
    return {check.name: check for check in sieve.doctor().checks}


def test_indexes_that_disagree_with_the_memories_are_named_and_rebuilt(sieve, engine):
    kiln = sieve.remember("Kiln listens on 7411").memory_id
    deploy = sieve.remember("Deploy with `just release`.").memory_id
    for parts, damage in DAMAGE.items():
        assert "agree" in checks(sieve)["indexes"].detail
        with sieve._firewall.store.engine.write() as db:
            db.run(damage if isinstance(damage, str) else damage[engine])

        assert checks(sieve)["indexes"].detail.endswith(f"rebuilt: {parts}")

        assert sieve.pack("7411").included == [kiln]
        assert sieve.pack("ship the API").included == [deploy]
    assert "agree" in checks(sieve)["indexes"].detail


def test_a_ledger_that_fails_in_any_namespace_fails_the_doctor(sieve):
    sieve.remember(f"{NAME} keeps parrots", kind="record", person="c-1")
    sieve.erase(NAME, person="c-1")
    assert checks(sieve)["ledger"].detail == "1 certificate(s) verify"
    with sieve._firewall.store.write("acme") as tables:
        tables.own(LedgerTable).append(LedgerEntry(1, "cert_0", "{}"))
    assert not sieve.doctor().ok
    assert "in acme" in checks(sieve)["ledger"].detail


@pytest.mark.embedded
def test_merging_forgetting_and_erasing_keep_the_indexes_in_step(sieve, tmp_path):
    known = stock(sieve, tmp_path)
    sieve.remember("Kiln listens on 7411", subject="Ports")
    sieve.remember(f"Ask {NAME} about the parrots.", scope=NAME)
    sieve.forget(known.other_id)
    sieve.erase(NAME, person="c-1")
    assert "agree" in checks(sieve)["indexes"].detail


@pytest.mark.embedded
def test_connected_clients_are_listed_and_one_whose_program_is_gone_fails(
    sieve, agent, tmp_path, monkeypatch
):
    for name in [name for name in os.environ if name.startswith(("CLAUDE", "CLINE", "CODEX"))]:
        monkeypatch.delenv(name)
    for name in ("HOME", "USERPROFILE", "APPDATA", "XDG_CONFIG_HOME", "GEMINI_CLI_HOME"):
        monkeypatch.setenv(name, str(tmp_path))
    assert "memsieve connect" in checks(sieve)["clients"].detail

    def connect(**request):
        return clients.connect(clients.Request.of(**request)).files

    def point_elsewhere(path, old):
        gone = json.dumps(str(tmp_path / "gone" / "memsieve"))[1:-1]
        path.write_text(path.read_text("utf-8").replace(json.dumps(old)[1:-1], gone), "utf-8")

    _, hooks = connect(client="codex", hooks=True)
    (cursor,) = connect(client="cursor")
    connect(client="gemini-cli", remote="http://127.0.0.1:8000")
    monkeypatch.setenv("MEMSIEVE_HOME", str(tmp_path / "other"))
    (windsurf,) = connect(client="windsurf")
    found = checks(sieve)
    assert all(check.ok for check in found.values())
    assert found["client codex"].detail.endswith("with hooks")
    assert found["client gemini-cli"].detail.endswith("uses a remote server")
    assert found["client windsurf"].detail.endswith("uses another home")

    for file in (hooks, cursor, windsurf):
        point_elsewhere(file.path, clients.launch.program()[0])

    failed = {name: check.detail for name, check in checks(sieve).items() if not check.ok}
    assert failed.keys() == {"client codex", "client cursor"}
    assert failed["client codex"].endswith("`memsieve connect codex --hooks`")
    assert not any(name.startswith("client") for name in checks(agent("boss", "admin")))
