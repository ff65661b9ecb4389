"""A format 1 store in PostgreSQL is upgraded for every tenant, behind row-level security."""

import gzip
import json
import shutil
import sqlite3
from contextlib import closing

import pytest
from faults.freeze import FORGOTTEN, FROZEN, TENANT, facts
from faults.stock import NAME
from support import use_database

from memsieve import ConflictError, Sieve
from memsieve.store import migrations
from memsieve.store.postgres.engine import Postgres
from memsieve.store.sql import insertion
from memsieve.store.sqlite.engine import Sqlite
from memsieve.store.term_counts import TermCounts
from memsieve.upkeep.indexes import Indexes

pytestmark = pytest.mark.embedded

RELEASE = FROZEN / "0.1.0"
TWIN = "twin"


def load_as_format_1(file, url):
    """The frozen store's rows. Its default namespace is there a second time, as `TWIN`."""
    with closing(Sqlite(file)) as source, closing(Postgres(url, 2)) as target:
        with target.write() as db:
            migrations.MIGRATIONS[0](db, target)
            target.set_format(db, 1)
        with source.read() as old, target.write() as db:
            db.run("UPDATE meta SET fingerprint_key = ?", old.value("SELECT * FROM meta"))
            tables = old.column("SELECT name FROM sqlite_schema ORDER BY rowid")
            shared = db.text_columns().keys() - {"passage_terms", "vectors"}
            for table in (each for each in tables if each in shared):
                columns = old.column("SELECT name FROM pragma_table_info(?)", table)
                twin = ", ".join(f"'{TWIN}'" if each == "namespace" else each for each in columns)
                copies = f"SELECT {twin} FROM {table} WHERE namespace = 'default'"
                copies += " AND FALSE" * (table == "api_keys")
                rows = old.rows(f"SELECT * FROM {table} UNION ALL {copies}")
                db.run_many(insertion(table, columns), rows)
            for namespace, passage_id, terms in db.rows(
                "SELECT namespace, id, terms FROM passages"
            ):
                lexemes = " ".join(f"{TermCounts(db, namespace).token(t):x}" for t in terms.split())
                row = {"namespace": namespace, "passage_id": passage_id, "lexemes": lexemes}
                db.insert("passage_terms", **row)
            db.run("INSERT INTO passage_numbers SELECT namespace, max(id) FROM passages GROUP BY 1")


@pytest.mark.parametrize("user", ["memsieve", "admin"])
def test_it_opens_whole_and_only_the_home_that_signed_may_go_on(sieve, cluster, tmp_path, user):
    url = cluster.url(cluster.new_database(), "admin") if user == "admin" else cluster.new_schema()
    (file := tmp_path / "old.db").write_bytes(
        gzip.decompress((RELEASE / "memsieve.db.gz").read_bytes())
    )
    load_as_format_1(file, url)
    (signer := use_database(tmp_path / "signer", url)).joinpath("signing").mkdir()
    shutil.copy(RELEASE / "public-keys.pem", signer / "signing")
    (tmp_path / "again.csv").write_text(f"text\n{FORGOTTEN}\n", encoding="utf-8")

    with Sieve.open(use_database(tmp_path / "other", url), namespace=TENANT) as other:
        with other._firewall.store.engine.read() as db:
            approvals = db.column("SELECT namespace FROM decisions WHERE kind = 'approved'")
            assert sorted(approvals) == ["default", TWIN]
        with other._firewall.writing() as txn:
            assert not txn.tables.own(Indexes).mend_keywords()
        assert len(other.pack("备份").included) == 1
        other.remember("Zofia Quenneville keeps bees", kind="record", person="c-2")
        with pytest.raises(ConflictError, match="signing_key"):
            other.erase("Zofia Quenneville", person="c-2")
    with Sieve.open(signer) as upgraded:
        assert facts(upgraded) == json.loads((RELEASE / "facts.json").read_text("ascii"))
        assert "7411" in upgraded.pack("7411").pack_markdown
        assert upgraded.import_paths(tmp_path / "again.csv").skipped == 1
        assert upgraded.remember(f"{NAME} rang").verdict.text == "[erased] rang"
        assert [check.name for check in upgraded.doctor().checks if not check.ok] == []


@pytest.mark.parametrize("is_embedded", [True, False])
def test_its_words_are_then_found_in_their_other_forms(sieve, request, tmp_path, is_embedded):
    (home := tmp_path / "old").mkdir()
    (file := home / "memsieve.db").write_bytes(
        gzip.decompress((RELEASE / "memsieve.db.gz").read_bytes())
    )
    with closing(sqlite3.connect(file)) as db, db:
        db.execute("UPDATE memories SET text = 'Миграции' WHERE text LIKE '%备份%'")
    if not is_embedded:
        load_as_format_1(file, url := request.getfixturevalue("cluster").new_schema())
        home = use_database(tmp_path / "team", url)

    with Sieve.open(home, namespace=TENANT) as upgraded:
        assert "Миграции" in upgraded.pack("Когда запускать миграцию?").pack_markdown
        with upgraded._firewall.writing() as txn:
            assert not txn.tables.own(Indexes).mend_keywords()
            assert not txn.tables.own(TermCounts).mend()
