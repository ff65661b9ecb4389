"""The database that dbt builds in, with a saved state that every round starts from."""

import shutil
from contextlib import closing
from urllib.parse import urlsplit

import duckdb
import psycopg2
from dbt.adapters.duckdb.connections import DuckDBConnectionManager

ERRORS = (duckdb.Error, psycopg2.Error)


class DuckDb:
    def __init__(self, folder):
        self._file, self._saved = folder / "work.duckdb", folder / "saved.duckdb"
        self.profile = {"type": "duckdb", "path": str(self._file), "keep_open": False}

    def run(self, *statements):
        DuckDBConnectionManager.close_all_connections()
        with duckdb.connect(self._file) as db:
            for statement in statements:
                db.execute(statement).fetchall()

    def save(self):
        self.run("checkpoint")
        shutil.copy(self._file, self._saved)

    def restore(self):
        self.run("checkpoint")
        shutil.copy(self._saved, self._file)


class Postgres:
    def __init__(self, url):
        """`url` leads to a server of the benchmark's own, as its superuser."""
        self._url = parts = urlsplit(url)
        self.profile = {
            "type": "postgres",
            "host": parts.hostname,
            "port": parts.port,
            "user": parts.username,
            "password": parts.password,
            "dbname": "work",
            "schema": "public",
        }
        self._copy("template0", "work")

    def run(self, *statements, database="work"):
        with closing(psycopg2.connect(self._url._replace(path=f"/{database}").geturl())) as db:
            db.autocommit = True
            for statement in statements:
                db.cursor().execute(statement)

    def save(self):
        self._copy("work", "saved")

    def restore(self):
        self._copy("saved", "work")

    def _copy(self, old, new):
        self.run(
            f"drop database if exists {new} with (force)",
            f"create database {new} template {old}",
            database="postgres",
        )
