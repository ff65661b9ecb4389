"""A real PostgreSQL with pgvector, on a free loopback port."""

import os
import secrets
import shutil
import subprocess
import tempfile
from contextlib import contextmanager, suppress
from functools import cached_property
from pathlib import Path

import psycopg
from ports import reserved_port
from psycopg import sql

from memsieve.store.postgres.engine import Postgres
from memsieve.store.store import Store

MISSING = "no PostgreSQL with pgvector: `.ci/postgres` installs one, and sets POSTGRES_TEST_BIN"
QUICK = {"fsync": "off", "full_page_writes": "off", "max_locks_per_transaction": "512"}

# All that a test could change of a store but its rows. A store adds its vector indexes itself.
_SHAPE = """
SELECT replace(concat(c.relname, c.relowner, c.relacl, c.relrowsecurity, c.relforcerowsecurity,
    ARRAY(SELECT (attname, atttypid) FROM pg_attribute WHERE attrelid = c.oid ORDER BY attnum),
    ARRAY(SELECT conname FROM pg_constraint WHERE conrelid = c.oid ORDER BY 1),
    ARRAY(SELECT polname FROM pg_policy WHERE polrelid = c.oid ORDER BY 1),
    ARRAY(SELECT (tgname, tgenabled) FROM pg_trigger WHERE tgrelid = c.oid AND NOT tgisinternal
        ORDER BY tgname)), %(name)s, '')
FROM pg_class c WHERE relnamespace = %(name)s::regnamespace AND relname NOT LIKE 'vectors_of_%%'
ORDER BY 1
"""
_FILLED = """
SELECT relname FROM pg_class
WHERE relnamespace = %s::regnamespace AND relkind = 'r' AND pg_relation_size(oid) > 0
"""
_MODEL = "new_store"


def programs():
    folder = os.environ.get("POSTGRES_TEST_BIN")
    return Path(folder) if folder else None


class Cluster:
    """`admin` is its superuser. `memsieve` is a plain role that owns the database of that name."""

    def __init__(self, folder, port, settings):
        self.data = folder / "data"
        self._folder, self._settings = folder, settings
        self._password = secrets.token_hex(8)
        self.port = port
        self._spare = []

    def url(self, database="memsieve", user="memsieve", schema=None):
        options = f"?options=-csearch_path%3D{schema}" if schema else ""
        return f"postgresql://{user}:{self._password}@127.0.0.1:{self.port}/{database}{options}"

    def connect(self, database="memsieve", user="admin", schema=None):
        return psycopg.connect(self.url(database, user, schema), autocommit=True)

    def create(self):
        (self._folder / "password").write_text(self._password, encoding="ascii")
        self._run(
            *("initdb", "--pgdata", self.data, "--username", "admin", "--auth", "scram-sha-256"),
            *("--pwfile", self._folder / "password", "--encoding", "UTF8", "--no-sync"),
            *("--locale", "C"),
        )
        settings = {"port": self.port, "listen_addresses": "127.0.0.1", **self._settings}
        with (self.data / "postgresql.conf").open("a", encoding="utf-8") as file:
            file.write("unix_socket_directories = ''\n")
            file.writelines(f"{name} = '{value}'\n" for name, value in settings.items())
        self.start()
        with self.connect("postgres") as db:
            db.execute(sql.SQL("CREATE ROLE memsieve LOGIN PASSWORD {}").format(self._password))
            db.execute("CREATE DATABASE memsieve OWNER memsieve")
        with self.connect() as db:
            db.execute("CREATE EXTENSION vector")

    def start(self):
        self._run("pg_ctl", "start", "--pgdata", self.data, "--log", self._folder / "log")

    def stop(self, mode="fast"):
        if (self.data / "postmaster.pid").exists():
            self._run("pg_ctl", "stop", "--pgdata", self.data, "--mode", mode)

    def new_schema(self, name=None):
        """The URL of an empty schema, which is quicker to make than a database."""
        with self.connect() as db:
            db.execute(f"CREATE SCHEMA {(name := name or _new_name())} AUTHORIZATION memsieve")
        return self.url(schema=name)

    @contextmanager
    def lent_schema(self):
        """The URL of a store with nothing in it. Emptying one is much quicker than making one."""
        name = self._spare.pop() if self._spare else _new_name()
        yield self.url(schema=name) if name.startswith("emptied") else self.new_schema(name)
        with self.connect() as db, suppress(psycopg.errors.LockNotAvailable):
            if db.execute(_SHAPE, {"name": name}).fetchall() == self._shape_when_new:
                self._spare.append(self._emptied(db, name))

    @cached_property
    def _shape_when_new(self):
        Store(Postgres(self.new_schema(_MODEL), 1)).close()
        with self.connect() as db:
            return db.execute(_SHAPE, {"name": _MODEL}).fetchall()

    def _emptied(self, db, name):
        """Under a new name, so that no process that a test left behind can reach it."""
        with db.transaction():
            db.execute("SET LOCAL lock_timeout = '200ms'")
            db.execute(f"LOCK TABLE {name}.meta")  # which every transaction of a store reads
            db.execute("SET LOCAL session_replication_role = replica")  # no trigger fires
            # TRUNCATE is slow, but deleted vectors would stay in their graph.
            filled = [f"DELETE FROM {name}.{table}" for (table,) in db.execute(_FILLED, [name])]
            db.execute(";".join([f"TRUNCATE {name}.vectors", *filled]))
            for (table,) in db.execute(_FILLED, [_MODEL]).fetchall():
                db.execute(f"INSERT INTO {name}.{table} SELECT * FROM {_MODEL}.{table}")
            db.execute(f"ALTER SCHEMA {name} RENAME TO {(name := _new_name('emptied'))}")
        return name

    def new_database(self, options=""):
        name = _new_name()
        with self.connect() as db:
            db.execute(f"CREATE DATABASE {name} OWNER memsieve {options}")
        return name

    def _run(self, program, *arguments):
        done = subprocess.run(
            [programs() / program, *map(str, arguments)],
            cwd=self._folder,
            user=_owner(),
            capture_output=True,
            encoding="utf-8",
            timeout=120,
            check=False,
        )
        assert done.returncode == 0, done.stdout + done.stderr


@contextmanager
def running(settings=QUICK):
    with (
        tempfile.TemporaryDirectory(prefix="memsieve-postgres-") as folder,
        reserved_port() as port,
    ):
        if _owner():
            shutil.chown(folder, _owner())
        cluster = Cluster(Path(folder), port, settings)
        try:
            cluster.create()
            yield cluster
        finally:
            cluster.stop("immediate")


def tables_holding(url, text):
    with psycopg.connect(url) as db:
        db.execute("SET memsieve.namespace = '<all>'")
        tables = db.execute("SELECT tablename FROM pg_tables WHERE schemaname = current_schema()")
        return [
            table
            for (table,) in tables.fetchall()
            for (row,) in db.execute(f"SELECT to_jsonb(t) FROM {table} t")
            if any(text.casefold() in str(value).casefold() for value in row.values())
        ]


def _new_name(prefix="test"):
    return f"{prefix}_{secrets.token_hex(6)}"


def _owner():
    """PostgreSQL refuses to run as root."""
    return "nobody" if hasattr(os, "geteuid") and os.geteuid() == 0 else None
