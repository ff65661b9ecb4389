"""Where the home is, and how a file is written. The hook imports this at every prompt."""

import errno
import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import partial
from pathlib import Path

HOME_VARIABLE = "MEMSIEVE_HOME"
PRIVATE = 0o600

# A folder that may not be listed, or one on a network drive.
_CANNOT_SYNC = (errno.EACCES, errno.EBADF, errno.EINVAL, errno.ENOTSUP)


def find_home(chosen: str | os.PathLike[str] | None = None) -> Path:
    return Path(chosen or os.environ.get(HOME_VARIABLE) or default_home()).expanduser().absolute()


def default_home() -> Path:
    import platformdirs

    return platformdirs.user_data_path("memsieve")


def write_new(path: Path, content: bytes, mode: int = PRIVATE) -> None:
    """Raises FileExistsError rather than overwrite a file or follow a link."""
    with open(path, "xb", opener=partial(os.open, mode=mode)) as file:
        file.write(content)
        file.flush()
        os.fsync(file.fileno())


def write_atomically(
    path: Path, content: bytes, *, mode: int = PRIVATE, keep_access: bool = False
) -> None:
    """After a crash, `path` holds all that it held or all of `content`. A link is replaced."""
    with drafted(path, content, mode=mode, keep_access=keep_access) as draft:
        move_into_place(draft, path)


@contextmanager
def drafted(
    path: Path, content: bytes, *, mode: int = PRIVATE, keep_access: bool = False
) -> Iterator[Path]:
    """A file beside `path`, which is deleted unless it is moved into place.

    With `keep_access`, it takes the owner and the mode of a file that is at `path` already.
    """
    earlier = path.stat() if keep_access and path.exists() else None
    draft = path.with_name(f".{path.name}.{os.urandom(4).hex()}")
    try:
        write_new(draft, content, PRIVATE if earlier else mode)
        if earlier:
            if hasattr(os, "chown"):
                with suppress(OSError):
                    os.chown(draft, earlier.st_uid, earlier.st_gid)
            draft.chmod(earlier.st_mode)
        yield draft
    finally:
        with suppress(OSError):
            draft.unlink()


def move_into_place(draft: Path, path: Path) -> None:
    """The new name survives a power cut only once its folder is synced."""
    draft.replace(path)
    if os.name != "posix":
        return
    try:
        folder = os.open(path.parent, os.O_RDONLY)
        try:
            os.fsync(folder)
        finally:
            os.close(folder)
    except OSError as error:
        if error.errno not in _CANNOT_SYNC:
            raise
