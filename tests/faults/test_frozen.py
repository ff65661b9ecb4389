"""Stores made by earlier versions, with `freeze.py`, open whole in this one."""

import gzip
import json
import shutil
import sqlite3
from contextlib import closing

import pytest
from faults.freeze import (
    ANCHORED,
    FORGOTTEN,
    FROZEN,
    OVERRULED,
    SAID,
    TENANT,
    chat,
    checkout,
    details,
    facts,
)
from faults.stock import NAME, assert_sound
from support import commit, served, use_database

from memsieve import Sieve
from memsieve.inference.judge.interface import Relation

embedded = pytest.mark.embedded
NEWEST_FIRST = sorted(FROZEN.iterdir(), reverse=True)
of_format_1 = pytest.mark.parametrize("frozen", NEWEST_FIRST[-1:], ids=lambda each: each.name)
since_format_2 = pytest.mark.parametrize("frozen", NEWEST_FIRST[:-1], ids=lambda each: each.name)


@pytest.fixture(params=NEWEST_FIRST, ids=lambda folder: folder.name)
def frozen(request):
    return request.param


@pytest.fixture
def thawed(sieve, frozen, tmp_path, engine, request):
    (home := tmp_path / "thawed").joinpath("signing").mkdir(parents=True)
    (home / "memsieve.db").write_bytes(gzip.decompress((frozen / "memsieve.db.gz").read_bytes()))
    shutil.copy(frozen / "public-keys.pem", home / "signing")
    if engine == "postgresql":
        with Sieve.open(home) as opened:
            opened.migrate(url := request.getfixturevalue("cluster").new_schema())
        (home / "memsieve.db").unlink()
        use_database(home, url)
    with Sieve.open(home) as opened:
        yield opened


def read(path):
    return json.loads(path.read_text(encoding="ascii"))


@embedded
def test_it_has_the_schema_of_a_new_store(sieve, thawed):
    def schema(each):
        with each._firewall.store.engine.read() as db:
            return sorted(
                db.rows(
                    "SELECT s.name, coalesce(c.name, ''), coalesce(c.type, '')"
                    " FROM sqlite_schema s LEFT JOIN pragma_table_info(s.name) c"
                )
            )

    assert schema(thawed) == schema(sieve), "add a migration, or before a release freeze it anew"


def test_it_holds_what_it_held_and_can_be_searched_and_written(frozen, thawed, tmp_path):
    held = read(frozen / "facts.json")
    assert facts(thawed) == held
    assert all(held.values())
    assert_sound(thawed)
    assert "just release" in thawed.pack("ship the API").pack_markdown
    assert thawed.remember("Deploy with `just release`.", kind="command").merged
    assert thawed.remember("Kiln listens on 7412").replaced
    assert thawed.impact("orders", "amount", "drop").prior_incidents
    with Sieve.open(tmp_path / "thawed", namespace=TENANT) as tenant:
        assert len(tenant.pack("备份").included) == 1


@since_format_2
def test_its_decisions_people_conversations_and_anchors_still_hold(frozen, thawed, tmp_path):
    assert details(thawed) == read(frozen / "details.json")
    assert (
        not thawed.with_key(thawed.create_key("bot", "writer").key)
        .remember(OVERRULED)
        .verdict.passed
    )

    query = "A vegetarian dinner, a steak, a broken parcel and a job in Faro"
    told = thawed.pack(query, person="ada").pack_markdown
    assert [each in told for each in ("vegetarian", "2026-03-01", SAID)] == [True] * 3
    assert "steak" not in told
    assert "Faro" in thawed.pack("a job in Faro").pack_markdown
    other = thawed.with_key(thawed.create_key("other", "admin").key)
    assert "Faro" not in other.pack("a job in Faro").pack_markdown

    assert thawed.ingest(chat("deleted", "Quinces are back in season.")).events == 0
    assert thawed.prune(days=0).events == 1

    with Sieve.open(tmp_path / "thawed", project=checkout(tmp_path / "clone")) as project:
        assert f"Tax: {ANCHORED}" in served(project)
        commit(tmp_path / "clone", {"billing.py": "def compute_vat(total): ...\n"})
        assert f"Tax: {ANCHORED}" not in served(project)


def test_what_was_erased_or_forgotten_stays_out(thawed, tmp_path):
    (tmp_path / "again.csv").write_text(f"text\n{FORGOTTEN}\n", encoding="utf-8")
    assert thawed.import_paths(tmp_path / "again.csv").skipped == 1
    assert thawed.remember(f"{NAME} rang").verdict.text == "[erased] rang"


def test_its_certificate_verifies_and_its_ledger_goes_on(frozen, thawed):
    certificate = read(frozen / "certificate.json")
    assert Sieve.verify(certificate, (frozen / "public-keys.pem").read_text("ascii")).valid
    thawed.remember("Zofia Quenneville keeps bees", kind="record", person="c-2")
    later = thawed.erase("Zofia Quenneville", person="c-2").certificate
    ledger = thawed.certificates().certificates
    assert sorted(ledger, key=lambda each: each["position"]) == [certificate, later]
    assert all(thawed.verify_certificate(each).valid for each in ledger)


@embedded
def test_it_restores_as_a_backup_and_names_the_public_keys_that_it_lacks(sieve, frozen, tmp_path):
    (backup := tmp_path / "backup").write_bytes(
        gzip.decompress((frozen / "memsieve.db.gz").read_bytes())
    )
    result = sieve.restore(backup)
    assert facts(sieve)["memories"] == read(frozen / "facts.json")["memories"]
    assert sieve.remember(f"{NAME} rang").verdict.text == "[erased] rang"
    if frozen.name == "0.1.0":  # later formats hold their public keys
        assert "adopted-keys.pem" in result.warnings[-1]
        (signing := sieve.settings.home / "signing").mkdir()
        shutil.copy(frozen / "public-keys.pem", signing / "adopted-keys.pem")
    assert sieve.certificates().valid


@embedded
@of_format_1
def test_its_tool_output_is_pruned_only_on_request(sieve, frozen, tmp_path):
    (path := tmp_path / "memsieve.db").write_bytes(
        gzip.decompress((frozen / "memsieve.db.gz").read_bytes())
    )
    with closing(sqlite3.connect(path)) as db, db:
        db.execute(
            "INSERT INTO events SELECT namespace, 1, 'evt_old', key, 'old', 'tool_result', '',"
            " NULL, 'ok' FROM sessions WHERE namespace = 'default' LIMIT 1"
        )
    with Sieve.open(tmp_path) as upgraded:
        assert upgraded.prune().events == upgraded.prune(days=0).events == 0
        assert upgraded.prune(include_kept=True).events == 1


@embedded
@of_format_1
@pytest.mark.parametrize("relation", [Relation.CONFLICT, Relation.COEXIST])
def test_its_links_are_judged_again_once(thawed, loaded, monkeypatch, relation):
    asked = []
    monkeypatch.setattr(loaded.judge, "judge", lambda p: asked.extend(p) or [relation] * len(p))
    (old,) = (v for v in thawed.memories().memories if v.replaced_by)
    thawed.pack("Kiln")
    assert old.text in {pair.older for pair in asked}
    assert thawed.memory(old.memory_id).passed is (relation is Relation.COEXIST)
    thawed.doctor()
    asked.clear()
    thawed.pack("Kiln")
    assert asked == []
