"""A SQLite store that this process cannot write, or must leave as it is."""

import ctypes
import os
import secrets
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import NoReturn

import apsw

from memsieve.domain.errors import StoreError
from memsieve.store.engine import EVERYWHERE, LOCK_WAIT_SECONDS, Engine
from memsieve.store.sql import BusyError
from memsieve.store.sqlite.engine import Sqlite

_FILES = apsw.vfs_names()[0]
_BY_URI = apsw.SQLITE_OPEN_READWRITE | apsw.SQLITE_OPEN_CREATE | apsw.SQLITE_OPEN_URI


def is_read_only(path: Path) -> bool:
    """A writer needs the file and its log, or else a folder in which to make the log."""
    has_log = all(os.access(f"{path}{suffix}", os.W_OK) for suffix in ("-wal", "-shm"))
    may_write = os.access(path, os.W_OK) and (has_log or os.access(path.parent, os.W_OK))
    return os.access(path, os.R_OK) and not may_write


class ReadOnlySqlite(Sqlite):
    """Makes no file. Each transaction connects anew, since the owner may come and go."""

    is_read_only = True

    def __init__(self, path: Path) -> None:
        super().__init__(None)
        self.path, self.place = path, f"the store at {path}"
        self._copy: _InMemory | None = None
        self._copied: object = None

    def upgrade(self, migrate: Callable[[Engine], None]) -> None:
        """From now on it reads a migrated copy, in memory, where none can outlast the process."""
        copy, stamp = _InMemory(), self._stamp()
        with self.borrow() as raw:
            raw.execute("VACUUM INTO ?", [copy.uri])
        migrate(copy)
        self._copy, self._copied = copy, stamp

    def write(self, namespace: str = EVERYWHERE, *, casual: bool = False) -> NoReturn:
        raise StoreError(f"{self.place} cannot be written: it is read-only")

    def scrub(self, *, patient: bool = True) -> bool:
        log = self.files[1]
        return not (log.exists() and log.stat().st_size)

    def copy_to(self, empty_file: Path) -> None:
        with self.borrow() as raw:
            raw.execute("VACUUM INTO ?", [f"{empty_file.absolute().as_uri()}?vfs={_FILES}"])

    def close(self) -> None:
        super().close()
        if self._copy:
            self._copy.close()

    @contextmanager
    def borrow(self) -> Iterator[apsw.Connection]:
        if self._copy:
            if self._stamp() != self._copied:
                raise StoreError(f"{self.place} has changed since it was opened; open it again")
            with self._copy.borrow() as raw:
                yield raw
            return
        file, log, index = self.files
        has_log = log.exists()
        is_shared, stamp = has_log and index.exists(), self._stamp()
        # https://sqlite.org/wal.html#read_only_databases, and #noshm
        how = "readonly_shm=1" if is_shared else f"vfs={_FILES}-none" if has_log else "immutable=1"
        uri = f"{file.absolute().as_uri()}?mode=ro&{how}"
        with self._explained(), closing(apsw.Connection(uri, _BY_URI)) as raw:
            raw.set_busy_timeout(LOCK_WAIT_SECONDS * 1000)
            raw.execute(
                f"PRAGMA locking_mode = {'NORMAL' if is_shared else 'EXCLUSIVE'}"
            ).fetchall()
            raw.execute("PRAGMA temp_store = MEMORY")
            yield raw
        if not is_shared and self._stamp()[0] != stamp[0]:
            raise BusyError(f"{self.place} was written while it was read; try again")

    def _stamp(self) -> list[tuple[int, int] | None]:
        """Of the database and its log. An empty log says no more than a missing one."""
        found = (file.stat() if file.exists() else None for file in self.files[:2])
        return [(s.st_size, s.st_mtime_ns) if s and s.st_size else None for s in found]


class _InMemory(Sqlite):
    """Unlike `Sqlite(None)`, all its connections see one database."""

    def __init__(self) -> None:
        super().__init__(None)
        self.uri = f"file:/{secrets.token_hex(8)}?vfs=memdb"
        with self.borrow() as raw:
            most = ctypes.c_int64(2**62)  # it would be 1 GB
            raw.file_control("main", apsw.SQLITE_FCNTL_SIZE_LIMIT, ctypes.addressof(most))

    def _open(self) -> apsw.Connection:
        return apsw.Connection(self.uri, _BY_URI)
