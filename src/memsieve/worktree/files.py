"""Read-only, cached access to the files under one root."""

import os
import posixpath
import re
import stat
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
        self.touched: set[str] = set()
        """The paths that any answer so far has depended on."""
        self._stamps: dict[str, object] = {}
        self._texts: dict[str, str | None] = {}

    def is_missing(self, path: str) -> bool:
        """True only when it is surely not there: an unreadable folder hides, it does not delete."""
        try:
            self._at(path).stat()
        except (FileNotFoundError, NotADirectoryError):
            return True
        except (OSError, ValueError):
            return False
        return False

    def exists(self, path: str) -> bool:
        return os.access(self._at(path), os.F_OK)

    def is_folder(self, path: str) -> bool:
        return self.exists(path) and (self.root / path).is_dir()

    def names_in(self, folder: str) -> list[str]:
        try:
            return sorted(entry.name for entry in self._at(folder).iterdir())
        except (OSError, ValueError):
            return []

    def text(self, path: str) -> str | None:
        """None if the file is missing, unreadable, huge or a link out of the root."""
        if path not in self._texts:
            self._texts[path] = self._read(path)
        return self._texts[path]

    def lines(self, path: str) -> list[str]:
        return (self.text(path) or "").split("\n")

    def real_path(self, path: str) -> str:
        """Where a link leads, if that is inside."""
        real = Path(os.path.realpath(self.root / path))
        is_inside = real.is_relative_to(self.real_root)
        return real.relative_to(self.real_root).as_posix() if is_inside else path

    def content(self, path: str) -> bytes | None:
        """Of a plain file that the listing named. None if it is gone or a link, empty if huge."""
        self.touched.add(path)
        file = f"{self.root}/{path}"  # a Path would cost more than the reading
        try:
            status = os.lstat(file)
            if not stat.S_ISREG(status.st_mode):
                return None
            with open(file, "rb", buffering=0) as opened:  # noqa: PTH123
                return opened.read() if status.st_size <= _MAX_BYTES else b""
        except (OSError, ValueError):
            return None

    def ending_in(self, ending: str) -> list[str]:
        """The files and folders whose path ends so."""
        named = self._by_name.get(posixpath.basename(ending), ())
        return [p for p in named if f"/{p}".endswith(f"/{ending}") and self.is_checked_in(p)]

    def is_checked_in(self, path: str) -> bool:
        """Whether it is there, if only as a broken link, or left out of a sparse checkout."""
        is_there = not self.is_missing(path) or os.path.lexists(f"{self.root}/{path}")
        return is_there or path in self._left_out

    def stamp(self, path: str) -> object:
        """Changes when the file, or the folder's list of names, does."""
        if path not in self._stamps:
            self._stamps[path] = git.stamp(f"{self.root}/{path}")
        return self._stamps[path]

    def _at(self, path: str) -> Path:
        self.touched.add(path)
        return self.root / path

    def _read(self, path: str) -> str | None:
        try:
            file = Path(os.path.realpath(self._at(path)))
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
    def paths(self) -> frozenset[str]:
        """The listing, and its folders."""
        return with_folders(self.listing)

    @cached_property
    def sparse(self) -> dict[str, str]:
        """The blob of each file that a sparse checkout leaves out."""
        folder = git.folder_of(self.root)
        if folder is None or not os.access(folder / "info/sparse-checkout", os.F_OK):
            return {}
        listed = os.fsdecode(git.git(self.root, "ls-files", "-z", "-t", "-s") or b"")
        return {p: blob for blob, p in re.findall(r"(?:^|\0)S \d+ (\w+) \d\t([^\0]*)", listed)}

    @cached_property
    def _left_out(self) -> frozenset[str]:
        return with_folders(self.sparse)

    @cached_property
    def _by_name(self) -> dict[str, list[str]]:
        index: dict[str, list[str]] = {}
        for path in sorted(self.paths):
            index.setdefault(path.rpartition("/")[2], []).append(path)
        return index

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
