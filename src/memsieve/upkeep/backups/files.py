"""Copies the store to a file, and back."""

import errno
import shutil
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from memsieve.domain.errors import InvalidInputError, StoreError
from memsieve.files import move_into_place
from memsieve.store.migrations import is_store
from memsieve.store.sqlite.engine import DAMAGED, Sqlite
from memsieve.store.store import FILE_NAME, Store
from memsieve.store.workspace import workspace
from memsieve.upkeep.backups.copying import copy, require_untouched


def back_up(store: Store, path: Path, public_keys: str) -> None:
    """A consistent copy, made while others write. It appears at `path` only once it is whole."""
    if path.exists():
        raise InvalidInputError(f"{path} exists; name a new file")
    original = next(map(str, store.engine.files), None)
    try:
        with workspace(path.parent) as folder:
            (draft := folder / FILE_NAME).touch(mode=0o600)
            _copy_to_file(store, draft)
            with closing(_backup_file(draft)) as file, file.write() as db:
                db.run("UPDATE meta SET public_keys = ?, original = ?", public_keys, original)
            move_into_place(draft, path)
    except OSError as error:
        raise InvalidInputError(f"cannot write {path}: {error.strerror}") from None


@contextmanager
def private_copy(store: Store, path: Path, home: Path) -> Iterator[Store]:
    """Of the backup at `path`, in the current format."""
    if store.engine.is_read_only:
        raise StoreError(f"{store.engine.place} cannot be written: it is read-only")
    home.mkdir(mode=0o700, parents=True, exist_ok=True)
    with workspace(home) as folder:
        _fetch(store, path, folder / FILE_NAME)
        with closing(Store(folder)) as private:
            yield private


def put_in_place(private: Store, store: Store, writes: int) -> None:
    """Replaces all that `store` holds, unless its count of writes is no longer `writes`."""

    def require_as_it_was() -> None:
        with store.engine.read() as live:
            require_untouched(live, writes)

    if isinstance(store.engine, Sqlite) and isinstance(private.engine, Sqlite):
        store.engine.replace_with(private.engine, require_as_it_was)
    else:
        with store.engine.write() as live:
            require_untouched(live, writes)
            copy(private, store, live)
    store.scrub()


def _backup_file(path: Path) -> Sqlite:
    """It may be on a network drive, where a write-ahead log does not work."""
    return Sqlite(path, journal="DELETE")


def _copy_to_file(store: Store, empty_file: Path) -> None:
    """A backup is an embedded store, whichever engine it is of."""
    if isinstance(store.engine, Sqlite):
        store.engine.copy_to(empty_file)
    else:
        with closing(Store(_backup_file(empty_file))) as file, file.engine.write() as db:
            copy(store, file, db)


def _fetch(store: Store, path: Path, target: Path) -> None:
    try:
        if any(map(path.samefile, store.engine.files[:1])):
            raise InvalidInputError(f"{path} is the store itself")
        shutil.copyfile(path, target)
        # Someone's own copy of a home, whose latest writes are still in its log.
        if (log := Path(f"{path}-wal")).exists():
            shutil.copyfile(log, f"{target}-wal")
    except OSError as error:
        if error.errno in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG):
            raise StoreError(
                f"the home has no room for a copy of {path}: {error.strerror}"
            ) from None
        raise InvalidInputError(f"cannot read {path}: {error.strerror}") from None
    try:
        with closing(Sqlite(target)) as engine:
            problem = "is damaged" if engine.damage() else None if is_store(engine) else "is empty"
    except StoreError as error:
        problem = str(error).rpartition(str(target))[2].strip().replace(DAMAGED, "is damaged")
    if problem:
        raise InvalidInputError(f"the backup {path} {problem}")
