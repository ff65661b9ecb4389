"""A new table fails here until it is known what a restore and an export do with it."""

from contextlib import closing

import pytest
from faults.freeze import fill
from support import use_database

from memsieve import Sieve
from memsieve.store.store import Store
from memsieve.upkeep.backups.copying import layout
from memsieve.upkeep.backups.outliving import KEEPING_OUT, OF_THE_LIVE_STORE

pytestmark = pytest.mark.embedded

EXPORTED = {
    *("memories", "reservations", "sources", "feedback", "links", "decisions", "contexts"),
    *("derivations", "sessions", "events", "evidence", "revisions", "lost_columns"),
    *(f"catalog_{each}" for each in ("sources", "assets", "owners", "labels", "columns")),
    *("catalog_inputs", "catalog_uses", "impact_runs", "impact_assets", "impact_notes"),
    *("certificates", *KEEPING_OUT),
}
OF_ONE_STORE = {
    *("meta", "namespaces", "bookmarks", "checkouts", "told", "shelved", *OF_THE_LIVE_STORE),
    *("mirrors", "outbox", "mirror_datasets", "mirror_items", "mirror_imports"),
}


def rows(store, tables):
    with store.engine.read() as db:
        return {
            table: sorted(db.rows(f"SELECT {', '.join(layout()[table])} FROM {table}"), key=repr)
            for table in tables
        }


def test_each_table_is_exported_or_belongs_to_its_store_alone():
    assert layout().keys() == EXPORTED | OF_ONE_STORE


def test_an_export_fills_the_tables_that_it_is_said_to(sieve, tmp_path):
    fill(sieve, tmp_path)
    (tmp_path / "export.jsonl").write_text("\n".join(sieve.export()), encoding="utf-8")
    with Sieve.open(tmp_path / "fresh") as fresh:
        assert fresh.import_paths(tmp_path / "export.jsonl").problems == []
        here, there = (
            {
                table: sum(row[0] == "default" for row in found)
                for table, found in rows(each._firewall.store, EXPORTED).items()
            }
            for each in (fresh, sieve)
        )
    assert here == there | {"inherited_keys": 1}


def test_every_row_survives_a_move_to_postgresql_and_a_backup_of_that(sieve, cluster, tmp_path):
    fill(sieve, tmp_path)
    tables = layout().keys() - {"meta", "namespaces"}
    before = rows(sieve._firewall.store, tables)
    sieve.migrate(url := cluster.new_schema())
    (tmp_path / "copy").mkdir()
    with Sieve.open(use_database(tmp_path / "server", url)) as moved:
        with moved._firewall.store.engine.read() as db:
            only_there = db.text_columns().keys() - layout().keys()
        assert moved.certificates().valid
        moved.backup(tmp_path / "copy/memsieve.db")
    assert only_there == {"passages", "passage_numbers", "passage_terms", "term_counts", "vectors"}
    with closing(Store(tmp_path / "copy")) as copy:
        assert rows(copy, tables) == before
        assert copy.secret("x") == sieve._firewall.store.secret("x")
