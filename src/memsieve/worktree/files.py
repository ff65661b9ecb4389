"""Read-only, cached access to the files under one root."""

import os
import posixpath
from collections.abc import Collection, Iterator
from functools import cached_property
from itertools import islice
from pathlib import Path

from memsieve.text.decoding import decode
from memsieve.worktree import git

_MAX_BYTES = 10 * 1024 * 1024
_MAX_WALKED_FILES = 200_000
_NOT_WALKED = frozenset({".git", ".venv", "venv", "node_modules", "__pycache__"})


def join(folder: str, path: str) -> str | None:
    """`path` as seen from `folder`, relative to the root ("" is the root); None if it leaves."""
    joined = posixpath.normpath(posixpath.join(folder, path))
    if joined == ".." or joined.startswith(("../", "/")) or "\0" in joined:
        return None
    return "" if joined == "." else joined


def upwards(folder: str) -> Iterator[str]:
    """The folder, then each parent up to the root."""
    while folder.strip("/"):
        yield folder
        folder = posixpath.dirname(folder)
    yield ""


def with_folders(paths: Collection[str]) -> frozenset[str]:
    folders = {posixpath.dirname(path) for path in paths}
    return frozenset({*paths, *(up for folder in folders for up in upwards(folder) if up)})


class Files:
    """Paths are POSIX and relative to the root."""

    def __init__(self, root: Path) -> None:
        self.root = root
        self._texts: dict[str, str | None] = {}

    def is_missing(self, path: str) -> bool:
        """True only when it is surely not there: an unreadable folder hides, it does not delete."""
        try:
            (self.root / path).stat()
        except (FileNotFoundError, NotADirectoryError):
            return True
        except (OSError, ValueError):
            return False
        return False

    def exists(self, path: str) -> bool:
        return os.access(self.root / path, os.F_OK)

    def is_folder(self, path: str) -> bool:
        return self.exists(path) and (self.root / path).is_dir()

    def names_in(self, folder: str) -> list[str]:
        try:
            return sorted(entry.name for entry in (self.root / folder).iterdir())
        except OSError:
            return []

    def text(self, path: str) -> str | None:
        """None if the file is missing, unreadable, huge or a link out of the root."""
        if path not in self._texts:
            self._texts[path] = self._read(path)
        return self._texts[path]

    def _read(self, path: str) -> str | None:
        try:
            file = Path(os.path.realpath(self.root / path))
            if not file.is_relative_to(self.real_root) or not file.is_file():
                return None
            if file.stat().st_size > _MAX_BYTES:
                return None
            data = file.read_bytes()
        except (OSError, ValueError):
            return None
        return decode(data, "replace").replace("\r\n", "\n").replace("\r", "\n")

    @cached_property
    def real_root(self) -> Path:
        return Path(os.path.realpath(self.root))

    @cached_property
    def tracked(self) -> frozenset[str]:
        """The files that git tracks, and their folders. Runs git."""
        return with_folders(git.list_files(self.root) or [])

    @cached_property
    def listing(self) -> list[str]:
        """Every file that git does not ignore, or outside git every file. Runs git."""
        names = git.list_files(self.root, untracked=True)
        return sorted(names or islice(self._walk(), _MAX_WALKED_FILES))

    def _walk(self) -> Iterator[str]:
        for parent, folders, names in os.walk(self.root):
            folders[:] = [name for name in folders if name not in _NOT_WALKED]
            here = Path(parent).relative_to(self.root)
            yield from ((here / name).as_posix() for name in names)
