"""Ask git about a repository, without letting the repository's configuration run anything."""

import os
import subprocess
from collections.abc import Collection, Iterator, Sequence
from contextlib import suppress
from datetime import UTC, datetime, timedelta, timezone
from pathlib import Path

_TIMEOUT_SECONDS = 30
_BLOBS_AT_ONCE = 1_000
_LARGEST_BLOB = 2_000_000
_NO_PROGRAMS = ("-c", "core.fsmonitor=", "-c", "log.showSignature=false")
# A git hook exports these for its own repository, which need not be the one asked about.
_INHERITED_LOCATIONS = ("GIT_DIR", "GIT_WORK_TREE", "GIT_COMMON_DIR", "GIT_INDEX_FILE")


def committed_at(path: Path) -> datetime | None:
    """When the file was last committed; None if it is untracked, modified or outside git."""
    try:
        path = Path(os.path.realpath(path))
        committed = git(path.parent, "cat-file", "blob", f"HEAD:./{path.name}")
        # Compared here because `git status` and `git diff` run the repository's filters.
        if committed is None or _unix_lines(committed) != _unix_lines(path.read_bytes()):
            return None
    except OSError:
        return None
    # A merge that takes the other side's file changes it then, not when that side was written.
    last = ("rev-list", "-1", "--first-parent", "--format=%ct %ci", "HEAD", "--", path.name)
    found = git(path.parent, "--literal-pathspecs", *last)
    if not found or len(words := found.decode().split()) < 3:
        return None
    at = datetime.fromtimestamp(int(words[2]), UTC)
    with suppress(ValueError):  # git takes any number for a zone
        offset = datetime.strptime(words[-1], "%z").utcoffset() or timedelta()
        at = at.astimezone(timezone(offset, "the committer's"))
    return at


def list_files(root: Path, *, untracked: bool = False) -> list[str] | None:
    """Tracked files, and if asked those neither tracked nor ignored. None outside git."""
    others = ("--others", "--exclude-standard") if untracked else ()
    listed = git(root, "ls-files", "-z", "--cached", *others)
    return None if listed is None else names_in(listed)


def ignored_among(root: Path, paths: Sequence[str]) -> set[str]:
    """Those of the paths, relative to the root, that git ignores. They need not exist."""
    request = b"".join(os.fsencode(f"./{path}") + b"\0" for path in paths)
    listed = git(root, "check-ignore", "-z", "--stdin", "--no-index", feed=request)
    return {name.removeprefix("./") for name in names_in(listed or b"")}


def read_blobs(root: Path, blobs: Collection[str]) -> Iterator[tuple[str, bytes]]:
    """In the order given, less those that are missing. A very large one reads as empty."""
    listed = list(blobs)
    for start in range(0, len(listed), _BLOBS_AT_ONCE):
        request = "\n".join(listed[start : start + _BLOBS_AT_ONCE]).encode()
        rows = (git(root, "cat-file", "--batch-check", feed=request) or b"").splitlines()
        sizes = {row[0]: int(row[2]) for row in map(bytes.split, rows) if len(row) == 3}
        request = b"\n".join(blob for blob, size in sizes.items() if size <= _LARGEST_BLOB)
        output, offset = git(root, "cat-file", "--batch", "--buffer", feed=request) or b"", 0
        for blob, size in sizes.items():
            if size > _LARGEST_BLOB:
                yield blob.decode(), b""
            elif output:
                offset = output.index(b"\n", offset) + size + 2
                yield blob.decode(), output[offset - size - 1 : offset - 1]


def folder_of(root: Path) -> Path | None:
    """The checkout's own git folder. In a linked worktree, `.git` is a file that names it."""
    try:
        named = os.fsdecode((root / ".git").read_bytes()).strip().removeprefix("gitdir: ")
    except OSError:
        named = ".git"
    return root / named if os.access(root / named / "HEAD", os.F_OK) else None


def state_of(root: Path) -> object:
    """Changes with each commit, checkout and staging. It runs nothing."""
    folder = folder_of(root)
    return tuple(stamp(f"{folder}/{name}") for name in ("HEAD", "index", "logs/HEAD") if folder)


def stamp(path: str) -> object:
    try:
        status = os.stat(path)  # noqa: PTH116
    except (OSError, ValueError):
        return None
    return status.st_mtime_ns, status.st_ctime_ns, status.st_size, status.st_ino


def checkout_around(start: Path) -> Path | None:
    return next((f for f in (start, *start.parents) if os.access(f / ".git", os.F_OK)), None)


def names_in(listing: bytes) -> list[str]:
    return [os.fsdecode(name) for name in listing.split(b"\0") if name]


def _unix_lines(content: bytes) -> bytes:
    return content.replace(b"\r\n", b"\n")


def git(folder: Path, *arguments: str, feed: bytes = b"") -> bytes | None:
    """Git's output, or None if it is missing, fails or hangs. It never sees our own stdin."""
    environment = {
        name: value for name, value in os.environ.items() if name not in _INHERITED_LOCATIONS
    }
    # A partial clone would otherwise fetch what it lacks, through a program that it names.
    environment |= {"GIT_ALLOW_PROTOCOL": "", "GIT_NO_LAZY_FETCH": "1", "GIT_OPTIONAL_LOCKS": "0"}
    try:
        done = subprocess.run(
            ["git", "--no-pager", *_NO_PROGRAMS, "-C", str(folder), *arguments],
            input=feed,
            capture_output=True,
            env=environment,
            timeout=_TIMEOUT_SECONDS,
            check=False,
        )
    except (OSError, subprocess.TimeoutExpired):
        return None
    return done.stdout if done.returncode == 0 else None
