"""The PostgreSQL engine: transactions for one tenant, and their locks.

Every key begins with the namespace and no query joins two, so tenants could be spread over
databases. That has not been tried. A pooler would have to support prepared statements.
"""

import hashlib
import logging
import threading
from collections.abc import Collection, Iterator
from contextlib import contextmanager, nullcontext
from weakref import WeakValueDictionary

from psycopg import sql

from memsieve.domain.errors import StoreError
from memsieve.store import engine
from memsieve.store.engine import EVERYWHERE, Engine, Writers
from memsieve.store.postgres import dialect, planner, search
from memsieve.store.postgres.connection import PostgresConnection
from memsieve.store.postgres.pool import Pool
from memsieve.store.postgres.scrubber import Scrubber
from memsieve.store.postgres.search import MOST_HNSW_DIMENSIONS, PostgresSearch, hnsw_index
from memsieve.store.postgres.setup import survey
from memsieve.store.postgres.vacuum import vacuum
from memsieve.store.search import Search
from memsieve.store.sql import RESTORES, Connection

log = logging.getLogger(__name__)

# So that a server that vanishes or freezes in a write does not keep its namespace locked.
_LEASE = (
    "SET LOCAL tcp_keepalives_idle = 20; SET LOCAL tcp_keepalives_interval = 10;"
    "SET LOCAL tcp_keepalives_count = 3; SET LOCAL tcp_user_timeout = 50000;"
    "SET LOCAL idle_in_transaction_session_timeout = '10min';"
)
_HAS_INDEX = "SELECT 1 FROM pg_indexes WHERE schemaname = current_schema() AND indexname = ?"
_WALLS = (
    "SELECT c.relname::text, row_security_active(c.oid) AND ARRAY(SELECT polname::text"
    " FROM pg_policy WHERE polrelid = c.oid AND polpermissive) = ARRAY[?::text]"
    " FROM pg_class c JOIN pg_attribute a ON a.attrelid = c.oid AND a.attname = 'namespace'"
    " WHERE c.relnamespace = to_regnamespace(quote_ident(current_schema())) AND c.relkind = 'r'"
    " ORDER BY 1"
)
_LOGGING = (
    "SELECT name FROM pg_settings WHERE current_setting('log_parameter_max_length') <> '0' AND ("
    " name = 'log_statement' AND setting IN ('mod', 'all')"
    " OR name IN ('log_min_duration_statement', 'log_min_duration_sample') AND setting <> '-1'"
    " OR name = 'log_transaction_sample_rate' AND setting <> '0')"
    " OR name = 'log_parameter_max_length_on_error' AND setting <> '0' ORDER BY 1"
)
_UNWALLED = (
    "row-level security does not bind this database role: connect as one that owns the tables, "
    "and is neither a superuser nor BYPASSRLS"
)


class Postgres(Engine):
    name = "postgresql"
    deleted_rows_linger_in = "postgresql-dead-rows"
    scrubbing = ("table files", "rewritten since text was last forgotten or erased")
    checked = (
        "PostgreSQL's tables and indexes were rewritten by VACUUM FULL, and its vectors vacuumed",
        "The raw bytes of the files in the home of the server that erased",
    )
    not_covered = (
        "PostgreSQL's write-ahead log (WAL), replicas and backups, which were out of reach",
        "PostgreSQL's own logs, and the bytes of its files, which it does not let a client read",
        "Deleted vectors, until PostgreSQL reuses their space",
    )

    def __init__(self, url: str, connections: int) -> None:
        self._pool = Pool(url, connections)
        self.place = self._pool.place
        self._writers: WeakValueDictionary[str, Writers] = WeakValueDictionary()
        self._writers_lock = threading.Lock()
        self._growth = planner.Growth()
        self._has_graph: dict[int, bool] = {}
        self._scrubber = Scrubber(self._vacuum)
        try:
            with self._pool.alone() as raw:
                self._site = survey(raw, self.place)
        except BaseException:
            self.close()
            raise

    @contextmanager
    def read(self, namespace: str = EVERYWHERE) -> Iterator[Connection]:
        begin = self._begin("REPEATABLE READ READ ONLY", namespace, engine.LOCK_WAIT_SECONDS)
        if namespace != EVERYWHERE:
            # Before the snapshot is taken: an older one would find a restored store empty.
            begin += f"LOCK TABLE meta IN ACCESS SHARE MODE; {RESTORES}"
        with self._pool.transaction(begin) as begun:
            yield PostgresConnection(begun, namespace)

    @contextmanager
    def write(self, namespace: str = EVERYWHERE, *, casual: bool = False) -> Iterator[Connection]:
        wait = engine.CASUAL_WAIT_SECONDS if casual else engine.LOCK_WAIT_SECONDS
        # Each statement after the lock sees all that its last holder committed.
        begin = self._begin("READ COMMITTED", namespace, wait)
        if namespace == EVERYWHERE:
            begin += f"SELECT pg_advisory_xact_lock({self._lock_key(EVERYWHERE)});"
        else:
            begin += f"SELECT pg_advisory_xact_lock_shared({self._lock_key(EVERYWHERE)});"
            begin += (
                "SET LOCAL synchronous_commit = off;"
                if casual
                else f"SELECT pg_advisory_xact_lock({self._lock_key(namespace)});"
            )
        begin += "" if casual else _LEASE
        begin += "" if namespace == EVERYWHERE else RESTORES
        # Writers queue here first, so that they do not hold the connections that readers need.
        with (
            nullcontext() if casual else self._turn(self._writers_of(namespace), wait),
            self._pool.transaction(begin) as begun,
        ):
            yield PostgresConnection(begun, namespace, None if casual else self._growth)
        if not casual:
            self._build_graphs()

    def search(self, db: Connection, namespace: str) -> Search:
        return PostgresSearch(db, namespace, self._note_dimensions)

    def format(self, db: Connection) -> int:
        is_ours = db.value(
            "SELECT count(*) FROM pg_tables WHERE schemaname = ? AND tablename = 'memsieve_format'",
            self._site.schema,
        )
        version: int = db.value("SELECT version FROM memsieve_format") if is_ours else 0
        return version

    def set_format(self, db: Connection, version: int) -> None:
        db.run("DELETE FROM memsieve_format")
        db.insert("memsieve_format", version=version)

    def empty(self, db: Connection) -> None:
        db.run(f"TRUNCATE {', '.join(['meta', *db.text_columns()])}")

    def drop_caches(self) -> None:
        self._has_graph.clear()

    def note_loss(self, db: Connection) -> None:
        self._scrubber.note(db)

    def scrub(self) -> bool:
        return self._scrubber.scrub(engine.SCRUB_WAIT_SECONDS)

    def purge(self) -> bool:
        with self.read() as db:
            tables = db.text_columns()
        return self._scrubber.purge(tables, engine.SCRUB_WAIT_SECONDS)

    def damage(self) -> list[str]:
        with self.read() as db:
            broken = db.column(
                "SELECT c.relname::text FROM pg_index i JOIN pg_class c ON c.oid = i.indexrelid"
                " JOIN pg_namespace n ON n.oid = c.relnamespace"
                " WHERE n.nspname = current_schema() AND NOT i.indisvalid"
            )
            walls = dict(db.rows(_WALLS, dialect.POLICY))
            for table, columns in db.text_columns().items():
                db.run(f"SELECT sum(octet_length(concat({', '.join(columns)}))) FROM {table}")
        problems = [f"the index {name} is invalid: REINDEX it" for name in broken]
        if not any(walls.values()):
            return [*problems, _UNWALLED]
        return problems + [
            f"row-level security does not guard the table {table}: enable and force it, and leave "
            f"it no policy but {dialect.POLICY}"
            for table, is_walled in walls.items()
            if not is_walled
        ]

    def logged_values(self) -> list[str]:
        with self.read() as db:
            return db.column(_LOGGING)

    def close(self) -> None:
        self._scrubber.close()
        self._pool.close()

    def _begin(self, mode: str, namespace: str, wait: float) -> str:
        """Every setting is local to the transaction, so a pooler may share connections."""
        settings = {
            **planner.SETTINGS,
            **search.SETTINGS,
            **({"role": self._site.role} if self._site.role else {}),
            "lock_timeout": f"{int(wait * 1000)}ms",
            dialect.TENANT: namespace,
        }
        statements = [f"SET LOCAL {name} = {sql.quote(value)};" for name, value in settings.items()]
        path = f"SET LOCAL search_path = {self._site.search_path};"
        return "".join([f"BEGIN ISOLATION LEVEL {mode};", path, *statements])

    def _vacuum(self, tables: Collection[str], wait: float) -> bool:
        with self._pool.alone() as raw:
            return vacuum(raw, self._site.schema, tables, wait)

    def _lock_key(self, namespace: str) -> int:
        named = f"memsieve\n{self._site.schema}\n{namespace}".encode()
        return int.from_bytes(hashlib.blake2b(named, digest_size=8).digest()) >> 1

    def _writers_of(self, namespace: str) -> Writers:
        with self._writers_lock:
            return self._writers.setdefault(namespace, Writers())

    def _note_dimensions(self, dimensions: int) -> None:
        self._has_graph.setdefault(dimensions, dimensions > MOST_HNSW_DIMENSIONS)

    def _build_graphs(self) -> None:
        """An HNSW index is for vectors of one length, which only the first of them tells."""
        for dimensions in [each for each, done in self._has_graph.copy().items() if not done]:
            begin = self._begin("READ COMMITTED", EVERYWHERE, engine.CASUAL_WAIT_SECONDS)
            try:
                with self._pool.transaction(begin) as begun:
                    db = PostgresConnection(begun, EVERYWHERE)
                    if not db.value(_HAS_INDEX, f"vectors_of_{dimensions}"):
                        # Parallel workers need more shared memory than a container has by default.
                        db.define(
                            "SET LOCAL maintenance_work_mem = '256MB';"
                            "SET LOCAL max_parallel_maintenance_workers = 0;"
                            f"{hnsw_index(dimensions)}"
                        )
                self._has_graph[dimensions] = True
            except StoreError as error:
                log.debug("The vector index has to wait for the next write: %s", error)
