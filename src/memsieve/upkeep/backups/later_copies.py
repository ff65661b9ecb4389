"""Finds later copies of a backup's store, which know what was erased or forgotten since."""

import os
from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

from memsieve.domain.errors import StoreError
from memsieve.store.engine import Engine
from memsieve.store.migrations import readable_format
from memsieve.store.sql import Connection
from memsieve.store.sqlite.read_only import ReadOnlySqlite
from memsieve.upkeep.backups.copying import count_writes
from memsieve.upkeep.backups.outliving import clear_as_in, fingerprint_key, keep_out, ledgers_agree


@dataclass(frozen=True, slots=True)
class LaterCopy:
    path: Path
    public_keys: str = ""
    latest: int = 0
    """The time of its last recorded action, in microseconds."""
    problem: str = ""
    """Why nothing was learned from it."""


def learn_from_later_copies(restored: Engine, folders: Iterable[Path]) -> list[LaterCopy]:
    """Looks at the store that the backup was made of, and at the files in those folders."""
    with restored.read() as db:
        key, writes = fingerprint_key(db), count_writes(db)
        original = db.value("SELECT original FROM meta")
    paths = [*([Path(original)] if original else ()), *_files_in(folders)]
    counts = {path.resolve(): _writes(path, key) for path in paths if os.path.isfile(path)}  # noqa: PTH113
    later = sorted((path for path in counts if counts[path] > writes), key=counts.__getitem__)
    return [_learn(path, restored) for path in later]


def latest_action(db: Connection) -> int:
    latest: int = db.value("SELECT coalesce(max(at), 0) FROM activity")
    return latest


def _files_in(folders: Iterable[Path]) -> Iterator[Path]:
    for folder in folders:
        with suppress(OSError):
            yield from list(folder.iterdir())


@contextmanager
def _reading(path: Path) -> Iterator[tuple[Engine, Connection]]:
    with closing(ReadOnlySqlite(path)) as file, file.read() as db:
        # Otherwise SQLite refuses all of a file that has been cut short.
        db.run("PRAGMA writable_schema = ON")
        yield file, db


def _writes(path: Path, key: bytes) -> int:
    """0 for anything but a copy of the store with that key."""
    with suppress(StoreError, OSError), _reading(path) as (file, db):
        if readable_format(db, file) and fingerprint_key(db) == key:
            return count_writes(db)
    return 0


def _learn(path: Path, restored: Engine) -> LaterCopy:
    try:
        with restored.write() as new, _reading(path) as (_, db):
            if not ledgers_agree(db, new):
                return LaterCopy(path, problem="it has another ledger")
            # It may be of an older format, and is not migrated.
            columns = {
                table: db.column("SELECT name FROM pragma_table_info(?)", table)
                for table in ("meta", *db.text_columns())
            }
            keep_out(db, new, columns)
            listed = "public_keys" if "public_keys" in columns["meta"] else "''"
            public_keys = db.value(f"SELECT {listed} FROM meta")
    except StoreError:
        return LaterCopy(path, problem="its erasures and tombstones cannot be read")
    # Damage is likelier in these large tables, and must not cost what has been learned.
    with suppress(StoreError), restored.write() as new, _reading(path) as (_, db):
        clear_as_in(db, new)
        return LaterCopy(path, public_keys, latest_action(db))
    return LaterCopy(path, public_keys)
