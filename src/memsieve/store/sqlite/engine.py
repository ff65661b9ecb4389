"""The SQLite engine: files, connections, locking and scrubbing."""

import os
import time
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from itertools import chain, islice
from pathlib import Path

import apsw

from memsieve.domain.errors import StoreError
from memsieve.store import engine
from memsieve.store.engine import EVERYWHERE, LOCK_WAIT_SECONDS, Engine, RawBytes, Writers
from memsieve.store.search import Search
from memsieve.store.sql import Connection
from memsieve.store.sqlite.connection import SqliteConnection, quoted
from memsieve.store.sqlite.pages import overflow_pages, unused_bytes
from memsieve.store.sqlite.search import SqliteSearch
from memsieve.store.sqlite.vector_index import VectorIndex

DAMAGED = (
    "is damaged: run `memsieve restore` on a backup. If that fails too, "
    "first move the memsieve.db files to the backup's folder"
)

_APPLICATION_ID = int.from_bytes(b"MSIV")
_RETRY_SECONDS = 0.02
_ROWS_SCANNED_AT_ONCE = 256


class Sqlite(Engine):
    """A pool of connections to one file, or to a private database in memory if `path` is None."""

    name = "sqlite"
    deleted_rows_linger_in = "memsieve.db-wal"
    scrubbing = ("write-ahead log", "emptied just now")
    checked = (
        "The raw bytes of the database, its emptied write-ahead log, and the other files in the "
        "home",
    )

    def __init__(self, path: Path | None, *, journal: str = "WAL") -> None:
        self.path, self._journal = path, journal
        self.place = f"the store at {path}"
        self._idle: list[apsw.Connection] = []
        self._closed = False
        self._writers = Writers()
        self._scrub_is_due = False
        self._indexes: dict[tuple[str, str], VectorIndex] = {}
        self._searched: dict[Connection, set[tuple[str, str]]] = {}
        if path is not None:
            _create_private(path)

    @property
    def files(self) -> list[Path]:
        return [Path(f"{self.path}{suffix}") for suffix in ("", "-wal", "-shm")]

    @contextmanager
    def read(self, namespace: str = EVERYWHERE) -> Iterator[Connection]:
        with self.borrow() as raw, _transaction(raw, "BEGIN"):
            yield SqliteConnection(raw)

    @contextmanager
    def write(self, namespace: str = EVERYWHERE, *, casual: bool = False) -> Iterator[Connection]:
        wait = engine.CASUAL_WAIT_SECONDS if casual else LOCK_WAIT_SECONDS
        with self._turn(self._writers, wait), self.borrow() as raw, _waiting(raw, wait):
            raw.execute(f"PRAGMA synchronous = {'NORMAL' if casual else 'FULL'}")
            db = SqliteConnection(raw)
            self._searched[db] = set()
            try:
                with _transaction(raw, "BEGIN IMMEDIATE"):
                    yield db
            except BaseException:
                # A search in this transaction has shown the index rows that are now rolled back.
                for key in self._searched[db]:
                    self._indexes.pop(key, None)
                raise
            finally:
                del self._searched[db]
        if self._scrub_is_due:
            self.scrub(patient=False)

    def search(self, db: Connection, namespace: str) -> Search:
        def index_of(model: str) -> VectorIndex:
            key = (namespace, model)
            self._searched.get(db, set()).add(key)
            return self._indexes.get(key) or self._indexes.setdefault(key, VectorIndex(*key))

        return SqliteSearch(db, namespace, index_of)

    def format(self, db: Connection) -> int:
        is_ours = db.value("PRAGMA application_id") == _APPLICATION_ID
        if not is_ours and db.value("SELECT count(*) FROM sqlite_schema"):
            raise StoreError(f"{self.path} is another program's database, not a Memsieve store")
        version: int = db.value("PRAGMA user_version")
        return version

    def set_format(self, db: Connection, version: int) -> None:
        db.run(f"PRAGMA application_id = {_APPLICATION_ID}; PRAGMA user_version = {version:d}")

    def empty(self, db: Connection) -> None:
        """Only a new file is ever copied into. A store in use is replaced by `replace_with`."""
        db.run("DELETE FROM meta")

    def drop_caches(self) -> None:
        self._indexes.clear()

    def purge(self) -> bool:
        return self.scrub()

    def rebuild(self) -> None:
        with self.write() as db:
            db.insert("passage_terms", passage_terms="rebuild")
        with self._turn(self._writers, LOCK_WAIT_SECONDS), self.borrow() as raw:
            raw.execute("VACUUM")

    def scrub(self, *, patient: bool = True) -> bool:
        """Empties the write-ahead log, which still holds what was just deleted.

        A reader in another program can hold that up. Then this is tried again after each write.
        """
        wait = engine.SCRUB_WAIT_SECONDS if patient else 0
        deadline = time.monotonic() + wait
        with self.borrow() as raw, _waiting(raw, min(wait, engine.CASUAL_WAIT_SECONDS)):
            while (busy := raw.execute("PRAGMA wal_checkpoint(TRUNCATE)").get[0]) and (
                time.monotonic() < deadline
            ):
                time.sleep(_RETRY_SECONDS)
        self._scrub_is_due = bool(busy)
        return not busy

    def damage(self) -> list[str]:
        with self.read() as db:
            # SQLite's own check does not look inside a text, so each is read once.
            for table, columns in db.text_columns().items():
                deque(db.stream(f"SELECT {', '.join(columns)} FROM {table}"), maxlen=0)
            return [line for line in db.column("PRAGMA integrity_check(5)") if line != "ok"]

    def raw_bytes(self) -> RawBytes:
        # Read through SQLite, since closing a descriptor of our own would drop its locks.
        with self.borrow() as raw:
            image = raw.serialize("main") or b""
        return RawBytes(image, unused_bytes(image), chain(overflow_pages(image), self._values()))

    def _values(self) -> Iterator[bytes]:
        """Of each row, SQLite's own tables and those behind the keyword index included."""
        with self.read() as db:
            for table in db.column(
                "SELECT name FROM pragma_table_list"
                " WHERE schema = 'main' AND type IN ('table', 'shadow')"
            ):
                columns = db.column("SELECT name FROM pragma_table_info(?)", table)
                apart = " || x'00' || ".join(f"ifnull({quoted(name)}, '')" for name in columns)
                rows = db.stream(f"SELECT CAST({apart} AS BLOB) FROM {quoted(table)}")
                while batch := list(islice(rows, _ROWS_SCANNED_AT_ONCE)):
                    yield b"\0".join(row for (row,) in batch)

    def copy_to(self, empty_file: Path) -> None:
        with self.borrow() as raw:
            raw.execute("VACUUM INTO ?", [str(empty_file)])

    def replace_with(self, other: "Sqlite", check: Callable[[], None]) -> None:
        """In one transaction, like any other. `check` runs once no other process can write."""
        with (
            self._turn(self._writers, LOCK_WAIT_SECONDS),
            self.borrow() as raw,
            other.borrow() as source,
            raw.backup("main", source, "main") as backup,
        ):
            backup.step(0)
            check()
            backup.step()

    def close(self) -> None:
        self._closed = True
        self.drop_caches()
        while self._idle:
            self._idle.pop().close()

    @contextmanager
    def borrow(self) -> Iterator[apsw.Connection]:
        with self._explained():
            try:
                raw = self._idle.pop()
            except IndexError:
                raw = self._connect()
            try:
                yield raw
            finally:
                self._idle.append(raw)
                if self._closed:
                    self.close()

    @contextmanager
    def _explained(self) -> Iterator[None]:
        if self._closed:
            raise StoreError("the store is closed")
        try:
            yield
        except apsw.BusyError as error:
            raise self.busy() from error
        except apsw.Error as error:
            raise StoreError(f"{self.place} {_explain(error)}") from error

    def _open(self) -> apsw.Connection:
        return apsw.Connection(str(self.path or ":memory:"), statementcachesize=256)

    def _connect(self) -> apsw.Connection:
        raw = self._open()
        # Otherwise a statement with a bound LIMIT is compiled again each time that it runs.
        raw.config(apsw.SQLITE_DBCONFIG_ENABLE_QPSG, 1)
        raw.set_busy_timeout(LOCK_WAIT_SECONDS * 1000)
        deadline = time.monotonic() + LOCK_WAIT_SECONDS
        while True:
            try:
                raw.execute(f"PRAGMA journal_mode = {self._journal}").fetchall()
                break
            except apsw.BusyError:
                # Switching a new file to WAL does not wait for other processes by itself.
                if time.monotonic() > deadline:
                    raise
                time.sleep(_RETRY_SECONDS)
        raw.execute(
            "PRAGMA secure_delete = ON; PRAGMA foreign_keys = ON; PRAGMA temp_store = MEMORY;"
            "PRAGMA cache_size = -32768"
        ).fetchall()
        return raw


@contextmanager
def _waiting(raw: apsw.Connection, seconds: float) -> Iterator[None]:
    raw.set_busy_timeout(int(seconds * 1000))
    try:
        yield
    finally:
        raw.set_busy_timeout(LOCK_WAIT_SECONDS * 1000)


@contextmanager
def _transaction(raw: apsw.Connection, begin: str) -> Iterator[None]:
    raw.execute(begin)
    try:
        yield
        raw.execute("COMMIT")
    finally:
        if raw.in_transaction:
            raw.execute("ROLLBACK")


def _create_private(path: Path) -> None:
    """SQLite gives its -wal and -shm files the permissions of the database."""
    try:
        path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        if not any(path.parent.iterdir()) and path.parent.stat().st_mode & 0o077:
            _restrict(path.parent)
        # Only ever a new file: closing a descriptor drops this process's locks on that file.
        if not path.exists():
            os.close(os.open(path, os.O_CREAT | os.O_EXCL | os.O_WRONLY, 0o600))
    except FileExistsError:
        if not path.parent.is_dir():
            raise StoreError(f"the home {path.parent} is not a folder") from None
    except OSError as error:
        raise StoreError(f"cannot create the store at {path}: {error.strerror}") from error


def _restrict(folder: Path) -> None:
    # A mounted volume may belong to someone else. Its files are private either way.
    if not hasattr(os, "getuid") or folder.stat().st_uid == os.getuid():
        folder.chmod(0o700)


def _explain(error: apsw.Error) -> str:
    causes: Sequence[tuple[type[apsw.Error], str]] = (
        (apsw.FullError, "cannot be written: the disk is full"),
        (apsw.ReadOnlyError, "cannot be written: it is read-only"),
        (apsw.CantOpenError, "cannot be opened: check the permissions of its folder"),
        (apsw.NotADBError, "is not a SQLite database"),
        (apsw.CorruptError, DAMAGED),
        (apsw.IOError, "cannot be read or written: the disk is full, or failing"),
    )
    return next((text for kind, text in causes if isinstance(error, kind)), f"failed: {error}")
