"""Forgetting, erasing and signing in PostgreSQL, and what the doctor says of them."""

import time
from dataclasses import replace

import pytest
from support import files_holding, served

from memsieve import ConflictError, StoreError

pytestmark = pytest.mark.embedded

NAME = "Zofia Quenneville"


def test_a_server_without_the_signing_key_refuses_to_erase_until_it_has_it(
    cluster, team, monkeypatch
):
    url = cluster.new_schema()
    first, second = team(url), team(url)
    for number, name in enumerate((NAME, "Imran Vadodaria")):
        first.remember(f"{name} ordered a lamp.", kind="record", person=f"c-{number}")
    first.erase(NAME, person="c-0")

    with pytest.raises(ConflictError, match="signing_key"):
        second.erase("Imran Vadodaria", person="c-1")

    assert served(second) == {"Imran Vadodaria ordered a lamp."}
    assert [check.name for check in second.doctor().checks if not check.ok] == ["signing key"]
    assert second.certificates().valid
    assert second.public_key() == first.public_key()
    monkeypatch.setenv("MEMSIEVE_SIGNING_KEY", str(first.settings.home / "signing/private-key.pem"))
    team(url).erase("Imran Vadodaria", person="c-1")
    assert [(each.certificates().valid, served(each)) for each in (first, second)] == [
        (True, set())
    ] * 2


def test_rotating_takes_over_from_a_server_whose_key_is_lost(cluster, team):
    url = cluster.new_schema()
    lost, successor = team(url), team(url)
    for number, name in enumerate((NAME, "Imran Vadodaria")):
        lost.remember(f"{name} ordered a lamp.", kind="record", person=f"c-{number}")
    lost.erase(NAME, person="c-0")
    successor.rotate_signing_key()
    with pytest.raises(ConflictError, match="signing_key"):
        lost.erase("Imran Vadodaria", person="c-1")
    assert successor.erase("Imran Vadodaria", person="c-1").certificate["position"] == 2
    assert successor.certificates().valid


def test_an_erasure_leaves_no_byte_in_the_tables_files(own_cluster, team):
    sieve = team(own_cluster.url())
    for number in range(30):
        text = f"{NAME} ordered lamp {number}." if number % 2 else f"Lamp {number} is in stock."
        sieve.remember(text, kind="record", person="c-1" if number % 2 else None)
    sieve.remember(f"Ask {NAME} about refunds.", scope=NAME)

    def files():
        with own_cluster.connect() as db:
            db.execute("CHECKPOINT")
        return files_holding(own_cluster.data / "base", "Quennevil")

    with own_cluster.connect() as db:
        db.execute("ANALYZE")
    assert files()
    result = sieve.erase(NAME, person="c-1")
    assert (result.verdict, files()) == ("verified", [])
    with own_cluster.connect() as db:
        sampled = "SELECT count(*) FROM pg_stats WHERE tablename LIKE 'vectors_of%'"
        assert db.execute(sampled).fetchone() == (0,)
    assert "(WAL), replicas and backups" in " ".join(result.certificate["not_covered"])


def test_forgetting_leaves_no_byte_in_the_tables_files_once_older_readers_end(
    own_cluster, team, monkeypatch
):
    monkeypatch.setattr("memsieve.store.engine.SCRUB_WAIT_SECONDS", 0.3)
    monkeypatch.setattr("memsieve.store.postgres.scrubber.RETRY_SECONDS", 0.1)
    monkeypatch.setattr("memsieve.store.postgres.scrubber._BACKGROUND_WAIT_SECONDS", 0.1)
    sieve = team(own_cluster.url())

    def files(word):
        with own_cluster.connect() as db:
            db.execute("CHECKPOINT")
        return files_holding(own_cluster.data / "base", word)

    sieve.remember("A note that stays.", evidence=["Its log"])
    first = sieve.remember("The quokka is fed at noon.", subject="Quokka", evidence=["quokka log"])
    sieve.feedback(first.memory_id, "helped", note="The quokka ate.")
    second = sieve.remember("The zanzibar ledger is done by hand.")
    assert files("quokka")
    assert (sieve.forget(first.memory_id).warnings, files("quokka")) == ([], [])
    with own_cluster.connect() as analyst:
        analyst.execute("BEGIN ISOLATION LEVEL REPEATABLE READ; SELECT 1")
        assert "still hold a copy" in sieve.forget(second.memory_id).warnings[0]
        assert [check.name for check in sieve.doctor().checks if not check.ok] == ["table files"]
        assert files("zanzibar")
    deadline = time.monotonic() + 60
    while files("zanzibar"):
        assert time.monotonic() < deadline


def test_forgettings_in_large_tables_share_a_rewrite_which_closing_does_not_skip(
    own_cluster, team, monkeypatch
):
    monkeypatch.setattr("memsieve.store.postgres.scrubber.LARGE_BYTES", 0)
    monkeypatch.setattr("memsieve.store.postgres.scrubber._PAUSE_PER_SECOND", 10**6)
    sieve = team(own_cluster.url())
    ids = [sieve.remember(text).memory_id for text in ("The quokka is fed.", "Zanzibar is far.")]
    assert [bool(sieve.forget(each).warnings) for each in ids] == [False, True]
    sieve.close()
    with own_cluster.connect() as db:
        db.execute("CHECKPOINT")
    assert files_holding(own_cluster.data / "base", "zanzibar") == []


def test_the_doctor_finds_an_open_table_and_a_log_of_values_and_vouches_for_no_wal(cluster, team):
    database = cluster.new_database()
    url = cluster.url(database, "admin")
    checks = {check.name: check for check in team(url).doctor().checks}
    assert all(check.ok for check in checks.values())
    assert [name for name, check in checks.items() if not check.checked] == ["other copies"]
    assert "WAL" in checks["other copies"].detail

    def failures(statement):
        with cluster.connect(database) as db:
            db.execute(statement)
        return {check.name: check.detail for check in team(url).doctor().checks if not check.ok}

    logged = failures(f"ALTER DATABASE {database} SET log_min_duration_statement = '1min'")
    assert "log_min_duration_statement" in logged["log settings"]
    assert failures(f"ALTER DATABASE {database} SET log_parameter_max_length = 0") == {}
    assert "table told" in failures("ALTER TABLE told NO FORCE ROW LEVEL SECURITY")["store"]
    assert "table events" in failures("CREATE POLICY open ON events USING (true)")["store"]


def test_erasing_someone_who_was_only_forgotten_removes_their_bytes_too(own_cluster, team):
    sieve = team(own_cluster.url())
    sieve.forget(sieve.remember(f"{NAME} ordered a lamp.", kind="record").memory_id)
    assert sieve.erase(NAME).verdict == "nothing_found"
    with own_cluster.connect() as db:
        db.execute("CHECKPOINT")
    assert files_holding(own_cluster.data / "base", "Quennevil") == []


def test_an_old_snapshot_keeps_an_erasure_incomplete_until_it_ends(own_cluster, team, monkeypatch):
    monkeypatch.setattr("memsieve.store.engine.SCRUB_WAIT_SECONDS", 0.3)
    sieve = team(own_cluster.url())
    sieve.remember(f"{NAME} ordered a lamp.", kind="record", person="c-1")
    with own_cluster.connect() as analyst:
        analyst.execute("BEGIN ISOLATION LEVEL REPEATABLE READ; SELECT 1")
        held = sieve.erase(NAME, person="c-1")
        assert sieve.audit_person(NAME, person="c-1").verdict == "incomplete"
    assert (held.verdict, held.remaining[0].id) == ("incomplete", "postgresql-dead-rows")
    monkeypatch.undo()
    assert sieve.erase(NAME, person="c-1").verdict == "verified"


def test_the_ledger_cannot_be_changed_in_sql(cluster, team):
    sieve = team(cluster.new_schema())
    sieve.remember(f"{NAME} ordered a lamp.", kind="record", person="c-1")
    sieve.erase(NAME, person="c-1")
    for statement in ("DELETE FROM certificates", "UPDATE certificates SET body = ''"):
        with (
            pytest.raises(StoreError, match="append-only"),
            sieve._firewall.store.engine.write() as db,
        ):
            db.run(statement)


def test_migrating_moves_everything_and_what_was_erased_stays_out(cluster, sieve, team, cli):
    sieve.seed_demo()
    sieve.remember("Kiln listens on 7410")
    sieve.remember("Kiln listens on 7411", agents=["bot"], evidence=["netstat"])
    sieve.remember(f"{NAME} ordered a lamp.", kind="record", person="c-1")
    certificate = sieve.erase(NAME, person="c-1").certificate
    key = sieve.create_key("bot", "writer").key
    url = cluster.new_schema()
    moved = team(url)
    moved.make_link("default")

    assert "memories" in cli("migrate", "--to", url).stdout

    assert moved.memories().memories == sieve.memories().memories
    assert moved.certificate(certificate["id"]) == certificate
    for each in (sieve, moved):
        assert "7411" in each.with_key(key).pack("Which port is Kiln on?").pack_markdown
    demos = [
        each._as(replace(each._firewall.caller, namespace="demo")).audit("How do I deploy?")
        for each in (sieve, moved)
    ]
    assert demos[0].candidates == demos[1].candidates != []
    assert NAME not in moved.remember(f"{NAME} rang again.").verdict.text
