"""The folder in which a backup or a restore prepares its copy, which no erasure reaches."""

import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

_PREFIX = ".restore-"
_LOCK = "lock"


@contextmanager
def workspace(parent: Path) -> Iterator[Path]:
    from filelock import FileLock

    clear_abandoned(parent)
    with (
        tempfile.TemporaryDirectory(dir=parent, prefix=_PREFIX) as folder,
        FileLock(Path(folder, _LOCK)),
    ):
        yield Path(folder)


def clear_abandoned(parent: Path) -> None:
    """Those of a process that was killed. One that is still at work holds its lock."""
    for copy in parent.glob(f"{_PREFIX}*/memsieve.db"):
        from filelock import FileLock

        # A lock that is held raises a TimeoutError, and a read-only home another OSError.
        with suppress(OSError):
            FileLock(copy.with_name(_LOCK)).acquire(blocking=False).lock.release()
            shutil.rmtree(copy.parent)
