"""What only PostgreSQL does. The behaviour that both engines share is tested on both elsewhere."""

import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from dataclasses import replace
from datetime import datetime, timedelta

import numpy as np
import postgres
import psycopg
import pytest
from support import served, serving

from memsieve import ConflictError, InvalidInputError, Sieve, StoreError
from memsieve.domain.access import View
from memsieve.domain.memory import new_id
from memsieve.store.postgres import dialect, search as postgres_search
from memsieve.store.postgres.engine import Postgres
from memsieve.store.search import Among, PassageRow
from memsieve.store.store import Store

pytestmark = pytest.mark.embedded

NAME = "Zofia Quenneville"


def test_conflicting_facts_written_through_different_servers_leave_one_current(cluster, team):
    url, ready = cluster.new_schema(), threading.Barrier(6)
    servers = [team(url) for _ in range(6)]

    def write(number):
        ready.wait(60)
        servers[number].remember(f"Kiln listens on {7410 + number}")

    with ThreadPoolExecutor(6) as pool:
        list(pool.map(write, range(6)))

    assert len(servers[0].memories().memories) == 6
    assert [len(served(server)) for server in servers] == [1] * 6


def test_keys_and_revocations_reach_every_server(cluster, team):
    url = cluster.new_schema()
    first, second = team(url), team(url)
    key = first.create_key("bot", "writer", namespace="acme").key
    second.with_key(key).remember("Deploy with `just release`.")
    assert served(first.with_key(key)) == {"Deploy with `just release`."}
    assert served(first) == set()


def test_servers_that_start_at_once_on_an_empty_database_all_succeed(cluster):
    url, ready = cluster.url(cluster.new_database(), "admin"), threading.Barrier(5)

    def start(_):
        ready.wait(60)
        with closing(Store(Postgres(url, 2))) as store:
            return store.fingerprint("the same words")

    with ThreadPoolExecutor(5) as pool:
        assert len(set(pool.map(start, range(5)))) == 1


@pytest.mark.parametrize("user", ["memsieve", "admin"])
def test_a_query_that_forgets_its_namespace_still_sees_no_other(cluster, team, user):
    url = cluster.url(cluster.new_database(), "admin") if user == "admin" else cluster.new_schema()
    ours = team(url)
    ours.remember("Ours")
    team(url, namespace="acme").remember("Theirs", evidence=["Their log"])
    engine = ours._firewall.store.engine
    with engine.read("default") as db:
        tables = db.text_columns()
        seen = {each for table in tables for each in db.column(f"SELECT namespace FROM {table}")}
    assert seen == {"default"}
    with pytest.raises(StoreError, match="row-level security"), engine.write("default") as db:
        db.insert("tombstones", namespace="acme", scope="s", fingerprint="f")
    assert engine.damage() == []


def test_every_table_is_walled_and_keyed_by_namespace(cluster, team):
    url = cluster.new_schema()
    team(url)
    with psycopg.connect(url) as db:
        rows = db.execute(
            "SELECT relname, relrowsecurity AND relforcerowsecurity AND a.attname = 'namespace'"
            " FROM pg_class c LEFT JOIN pg_index i ON i.indrelid = c.oid AND i.indisprimary"
            " LEFT JOIN pg_attribute a ON a.attrelid = c.oid AND a.attnum = i.indkey[0]"
            " WHERE relnamespace = current_schema()::regnamespace AND relkind = 'r'"
        ).fetchall()
    assert {table for table, is_walled in rows if not is_walled} == {"meta", "memsieve_format"}
    assert {"passage_terms", "decisions"} < {table for table, _ in rows}


def test_one_tenants_long_write_holds_up_neither_other_tenants_nor_reads(cluster, team):
    url = cluster.new_schema()
    busy, reader, other = team(url), team(url), team(url, namespace="acme")
    memory = busy.remember("Deploy with `just release`.").memory_id
    with busy._firewall.writing():
        other.remember("A note")
        assert reader.pack("deploy").included == [memory]
        assert reader.memory(memory).handed_to[0].times == 1


def test_servers_answer_503_while_the_database_is_down_and_then_recover(own_cluster, team):
    with serving(team(own_cluster.url())) as server:
        keyed, keyless = server.client(server.key("bot")), server.client()
        assert keyed.post("/remember", json={"text": "Deploy on Fridays."}).status_code == 200
        own_cluster.stop()
        refusals = [keyed.post("/pack", json={"query": "deploy"}), keyless.get("/health")]
        assert [each.status_code for each in refusals] == [503, 503]
        assert str(own_cluster.port) not in refusals[1].text
        own_cluster.start()
        assert "Fridays" in keyed.post("/pack", json={"query": "deploy"}).json()["pack_markdown"]
        own_cluster.stop("immediate")
        own_cluster.start()
        assert keyless.get("/health").status_code == 200


def test_a_reader_on_another_server_lives_through_a_restore(cluster, team, tmp_path):
    url = cluster.new_schema()
    admin, reader = team(url), team(url)
    admin.remember("A note")
    admin.backup(tmp_path / "backup")
    with ThreadPoolExecutor(1) as pool:
        restoring = pool.submit(admin.restore, tmp_path / "backup")
        while not restoring.done():
            assert served(reader) == {"A note"}
        restoring.result()


def test_a_correction_wins_though_its_server_has_a_slow_clock(cluster, team, monkeypatch):
    class Slow(datetime):
        @classmethod
        def now(cls, zone):
            return datetime.now(zone) - timedelta(seconds=30)

    url = cluster.new_schema()
    team(url).remember("Kiln listens on 7410")
    monkeypatch.setattr("memsieve.firewall.transaction.datetime", Slow)
    slow = team(url)
    slow.remember("Kiln listens on 7411")
    assert served(slow) == {"Kiln listens on 7411"}


def test_writers_beyond_the_queue_are_turned_away_at_once(cluster, team, monkeypatch):
    monkeypatch.setattr("memsieve.store.engine.MOST_WRITERS", 1)
    sieve = team(cluster.new_schema())
    with sieve._firewall.writing(), pytest.raises(StoreError, match="too many writes"):
        sieve.remember("A note")
    assert sieve.remember("A note").verdict.passed


@pytest.mark.parametrize("tenant", ["default", "a newcomer"])
def test_a_long_write_never_walks_the_tenant_to_find_a_row(cluster, team, tenant):
    sieve = team(cluster.new_schema())
    first = sieve.remember("A note").memory_id
    with sieve._firewall.reading() as txn:
        note = txn.memory(first)
    for namespace in ("default", tenant):
        with sieve._firewall.store.write(namespace) as tables:
            for _ in range(600):
                copy = replace(note, id=new_id("mem"))
                tables.memories.add(copy, judged=True)
                tables.sources.put(copy.id, copy.scope, copy.sources[0])
            read = tables._db.value(
                "SELECT sum(pg_stat_get_xact_tuples_returned(indexrelid)) FROM pg_index"
                " WHERE indrelid = 'memories'::regclass"
            )
        assert read < 10 * 600


def test_a_second_store_in_one_database_gets_its_own_graph(cluster, team):
    database = cluster.new_database()
    with cluster.connect(database) as db:
        db.execute("CREATE SCHEMA second")
        for schema in ("public", "second"):
            team(cluster.url(database, "admin", schema)).remember("A note")
        graphs = db.execute("SELECT schemaname FROM pg_indexes WHERE indexname = 'vectors_of_384'")
        assert sorted(graphs) == [("public",), ("second",)]


def test_a_filtered_search_of_the_graph_fills_its_limit(cluster, team, monkeypatch):
    """The scope that is asked for lies far from the query, behind everything else."""
    monkeypatch.setattr(postgres_search, "_EXACT_UP_TO", 0)
    monkeypatch.setattr(postgres_search, "_EXACT_ROWS_A_RESULT", 1)
    sieve, chance = team(cluster.new_schema()), np.random.default_rng(1)
    owners = {scope: sieve.remember("A note", scope=scope).memory_id for scope in ("near", "far")}
    query = np.eye(16, dtype=np.float32)[0]
    with sieve._firewall.writing() as txn:
        for scope, side in [("near", 1), ("far", -1)] * 300:
            vector = (side * 3 * query + chance.normal(size=16)).astype(np.float32)
            row = PassageRow(owners[scope], scope, True, 0, 1, None, "", "small")
            txn.tables.search.add_row(row, vector / np.linalg.norm(vector))

    with sieve._firewall.reading() as txn:
        search = txn.tables.search
        for scope in owners:
            exact = search._exactly(query, ("p.model = 'small' AND p.scope = ?", [scope]), 20)
            found = search.by_meaning(query, "small", Among(View((scope,))), 20)
            assert len(found) == 20
            assert len(found.keys() & exact.keys()) >= 18
        scans = "SELECT pg_stat_get_xact_numscans(?::regclass)"
        assert search._db.value(scans, "vectors_of_16") > 0
        assert search.by_keywords(search.bm25(["note"], View()), Among(View()), 5)
        assert search._db.value(scans, "passage_terms_by_token") > 0


def test_a_database_in_use_is_never_migrated_over(cluster, sieve, team):
    url = cluster.new_schema()
    sieve.remember("Embedded")
    team(url).remember("Already there")
    with pytest.raises(ConflictError, match="in use already"):
        sieve.migrate(url)
    assert served(team(url)) == {"Already there"}


@pytest.mark.parametrize("fault", ["a write meanwhile", "a lost row"])
def test_a_migration_that_would_lose_something_changes_nothing(cluster, sieve, team, fault):
    url = cluster.new_schema()
    sieve.remember("A note")
    if fault == "a lost row":
        team(url)
        with psycopg.connect(url) as db:
            db.execute("CREATE RULE lose AS ON INSERT TO sources DO INSTEAD NOTHING")
    with pytest.raises((ConflictError, StoreError), match=r"meanwhile|sources came out wrong"):
        sieve.migrate(url, progress=lambda *_: fault == "a lost row" or sieve.remember("Late"))
    assert served(team(url)) == set()


def test_a_dump_restores_into_a_working_store(cluster, team, tmp_path):
    source, target = cluster.new_database(), cluster.new_database()
    team(cluster.url(source, "admin")).remember("Deploy with `just release`.")
    for program, *arguments in (
        ("pg_dump", "--format=custom", "--file", tmp_path / "dump", cluster.url(source, "admin")),
        ("pg_restore", "--dbname", cluster.url(target, "admin"), tmp_path / "dump"),
    ):
        subprocess.run([postgres.programs() / program, *arguments], check=True, timeout=120)
    restored = team(cluster.url(target, "admin"))
    restored.remember("Tag each release.")
    assert "just release" in restored.pack("How do I deploy?").pack_markdown


def test_what_cannot_be_used_is_refused_with_its_cause(cluster, team):
    newer, taken = cluster.new_schema(), cluster.new_schema()
    team(newer)
    for url, statement in (
        (newer, "UPDATE memsieve_format SET version = 99"),
        (taken, "CREATE TABLE events (theirs int)"),
    ):
        with psycopg.connect(url) as db:
            db.execute(statement)
    for url, cause in (
        (newer, "format 99.*upgrade Memsieve"),
        (taken, "another program's table.*events"),
        (cluster.url(cluster.new_database()), "CREATE EXTENSION vector"),
        (cluster.url(cluster.new_database("ENCODING LATIN1 TEMPLATE template0")), "UTF8"),
        (cluster.url("absent"), "does not exist"),
        (cluster.url(schema="absent"), "no schema"),
        (cluster.url().replace("memsieve:", "memsieve:wrong"), "authentication failed"),
    ):
        with pytest.raises(StoreError, match=cause) as refusal:
            team(url)
        assert cluster._password not in str(refusal.value)


@pytest.mark.parametrize("url", ["mysql://me:hunter2@db/x", "postgresql://me:hunter2%zz@/x"])
def test_a_malformed_url_is_refused_without_being_quoted(monkeypatch, url):
    monkeypatch.setenv("MEMSIEVE_DATABASE_URL", url)
    with pytest.raises(InvalidInputError) as refusal:
        Sieve.open()
    assert "hunter2" not in str(refusal.value)


def test_without_the_extra_the_message_names_it(monkeypatch):
    monkeypatch.setenv("MEMSIEVE_DATABASE_URL", "postgresql:///memsieve")
    monkeypatch.setitem(sys.modules, "memsieve.store.postgres.engine", None)
    with pytest.raises(StoreError, match="`postgres` extra"):
        Sieve.open()


def test_marks_in_literals_are_not_parameters():
    translated = dialect.query("SELECT '?' FROM t NOT INDEXED WHERE a = ? AND b NOT IN ?")
    assert translated == ("SELECT '?' FROM t WHERE a = $1 AND b <> ALL($2)", {1})


def test_each_text_in_a_list_is_compared_whole_whatever_it_holds(cluster, team):
    odd = ['a","b', "a\\", "{a,b}", "NULL", "", " a ", "line\nbreak", "é'"]
    with team(cluster.new_schema())._firewall.reading() as txn:
        select = "SELECT :ns WHERE ?::text IN ?"
        assert [each for each in odd if txn.tables._rows(select, each, odd)] == odd
        assert not any(txn.tables._rows(select, each, odd) for each in ("a", "b", "linenbreak"))
