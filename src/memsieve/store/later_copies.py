"""Finds later copies of a backup's store, which know what was erased or forgotten since."""

import os
from collections.abc import Iterable, Iterator
from contextlib import closing, suppress
from dataclasses import dataclass
from pathlib import Path

from memsieve.domain.errors import StoreError
from memsieve.store.copying import count_writes
from memsieve.store.engine import Engine
from memsieve.store.migrations import readable_format
from memsieve.store.outliving import clear_as_in, fingerprint_key, keep_out, ledgers_agree
from memsieve.store.sql import Connection
from memsieve.store.sqlite.read_only import ReadOnlySqlite


@dataclass(frozen=True, slots=True)
class LaterCopy:
    path: Path
    public_keys: str
    latest: int
    """The time of its last recorded action, in microseconds."""


def learn_from_later_copies(restored: Engine, folders: Iterable[Path]) -> list[LaterCopy]:
    """Looks at the store that the backup was made of, and at the files in those folders."""
    with restored.read() as db:
        key, writes = fingerprint_key(db), count_writes(db)
        original = db.value("SELECT original FROM meta")
    paths = [*([Path(original)] if original else ()), *_files_in(folders)]
    counts = {path.resolve(): _writes(path, key) for path in paths if os.path.isfile(path)}  # noqa: PTH113
    later = sorted((path for path in counts if counts[path] > writes), key=counts.__getitem__)
    return [copy for path in later if (copy := _learn(path, restored))]


def latest_action(db: Connection) -> int:
    latest: int = db.value("SELECT coalesce(max(at), 0) FROM activity")
    return latest


def _files_in(folders: Iterable[Path]) -> Iterator[Path]:
    for folder in folders:
        with suppress(OSError):
            yield from list(folder.iterdir())


def _writes(path: Path, key: bytes) -> int:
    """0 for anything but a readable copy of the store with that key."""
    with suppress(StoreError, OSError), closing(ReadOnlySqlite(path)) as file, file.read() as db:
        if readable_format(db, file) and fingerprint_key(db) == key:
            return count_writes(db)
    return 0


def _learn(path: Path, restored: Engine) -> LaterCopy | None:
    """All or nothing: None if it is damaged where it matters, or has gone its own way."""
    with (
        suppress(StoreError),
        restored.write() as new,
        closing(ReadOnlySqlite(path)) as file,
        file.read() as db,
    ):
        if ledgers_agree(db, new):
            # It may be of an older format, and is not migrated.
            columns = {
                table: db.column("SELECT name FROM pragma_table_info(?)", table)
                for table in ("meta", *db.text_columns())
            }
            keep_out(db, new, columns)
            clear_as_in(db, new)
            listed = "public_keys" if "public_keys" in columns["meta"] else "''"
            return LaterCopy(path, db.value(f"SELECT {listed} FROM meta"), latest_action(db))
    return None
