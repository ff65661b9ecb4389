"""Ask git about a repository, without letting the repository's configuration run anything."""

import hashlib
import os
import re
import subprocess
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path

_TIMEOUT_SECONDS = 10
_MAX_SCOPE_LENGTH = 200
_NOT_IN_SCOPE = re.compile(r"[^A-Za-z0-9._/@+:-]+")
_URL = re.compile(r"[a-z][a-z0-9+.-]*://(?:.*@)?(?P<host>[^/:@]+)(?::\d*)?/(?P<path>[^?#]+).*")
_SCP_ADDRESS = re.compile(r"(?:.*@)?(?P<host>[^/\\:@]{2,}):(?!//)(?P<path>[^?#]+)")
# A git hook exports these for its own repository, which need not be the one asked about.
_INHERITED_LOCATIONS = ("GIT_DIR", "GIT_WORK_TREE", "GIT_COMMON_DIR", "GIT_INDEX_FILE")


@dataclass(frozen=True)
class Repository:
    root: Path
    scope: str


def find_repository(start: Path) -> Repository | None:
    """The repository around a file or folder, or None outside git or without git."""
    start = Path(os.path.realpath(start))
    if (checkout := checkout_around(start)) is None:
        return None
    found = _git(checkout, "rev-parse", "--show-toplevel", "--git-common-dir")
    lines = os.fsdecode(found or b"").removesuffix("\n").split("\n")
    if len(lines) != 2:
        return None
    root, common = ((checkout / line).resolve() for line in lines)
    return Repository(root, _valid_scope(_configured_scope(root) or _local_scope(common)))


def folder_scope(folder: Path) -> str:
    """For a folder that git cannot speak for: the scope that it would have after `git init`."""
    folder = Path(os.path.realpath(folder))
    return _local_scope((checkout_around(folder) or folder) / ".git")


def committed_at(path: Path) -> datetime | None:
    """When the file was last committed; None if it is untracked, modified or outside git."""
    try:
        path = Path(os.path.realpath(path))
        committed = _git(path.parent, "cat-file", "blob", f"HEAD:./{path.name}")
        # Compared here because `git status` and `git diff` run the repository's filters.
        if committed is None or _unix_lines(committed) != _unix_lines(path.read_bytes()):
            return None
    except OSError:
        return None
    # A merge that takes the other side's file changes it then, not when that side was written.
    last = ("rev-list", "-1", "--first-parent", "--timestamp", "HEAD", "--", path.name)
    found = _git(path.parent, "--literal-pathspecs", *last)
    return datetime.fromtimestamp(int(found.split()[0]), UTC) if found else None


def list_files(root: Path, *, untracked: bool = False) -> list[str] | None:
    """Tracked files, and if asked those neither tracked nor ignored. None outside git."""
    others = ("--others", "--exclude-standard") if untracked else ()
    listed = _git(root, "ls-files", "-z", "--cached", *others)
    return None if listed is None else _names(listed)


def ignored_among(root: Path, paths: Sequence[str]) -> set[str]:
    """Those of the paths, relative to the root, that git ignores. They need not exist."""
    request = b"".join(os.fsencode(f"./{path}") + b"\0" for path in paths)
    listed = _git(root, "check-ignore", "-z", "--stdin", "--no-index", feed=request)
    return {name.removeprefix("./") for name in _names(listed or b"")}


def checkout_around(start: Path) -> Path | None:
    return next((f for f in (start, *start.parents) if os.access(f / ".git", os.F_OK)), None)


def _names(listing: bytes) -> list[str]:
    return [os.fsdecode(name) for name in listing.split(b"\0") if name]


def _unix_lines(content: bytes) -> bytes:
    return content.replace(b"\r\n", b"\n")


def _git(folder: Path, *arguments: str, feed: bytes = b"") -> bytes | None:
    """Git's output, or None if it is missing, fails or hangs. It never sees our own stdin."""
    environment = {
        name: value for name, value in os.environ.items() if name not in _INHERITED_LOCATIONS
    }
    # A partial clone would otherwise fetch what it lacks, through a program that it names.
    environment |= {"GIT_ALLOW_PROTOCOL": "", "GIT_NO_LAZY_FETCH": "1", "GIT_OPTIONAL_LOCKS": "0"}
    try:
        done = subprocess.run(
            ["git", "--no-pager", "-c", "core.fsmonitor=", "-C", str(folder), *arguments],
            input=feed,
            capture_output=True,
            env=environment,
            timeout=_TIMEOUT_SECONDS,
            check=False,
        )
    except (OSError, subprocess.TimeoutExpired):
        return None
    return done.stdout if done.returncode == 0 else None


def _configured_scope(root: Path) -> str | None:
    keys = r"^(memsieve\.scope|remote\..*\.url|url\..*\.insteadof)$"
    entries = _names(_git(root, "config", "-z", "--get-regexp", keys) or b"")
    settings = [(key, value.strip()) for key, _, value in (e.partition("\n") for e in entries)]
    if chosen := dict(settings).get("memsieve.scope"):
        return chosen
    shorthands = {
        value: key.removeprefix("url.").removesuffix(".insteadof")
        for key, value in settings
        if key.startswith("url.")
    }
    remotes = [setting for setting in settings if setting[0].startswith("remote.")]
    for _, url in sorted(remotes, key=lambda remote: remote[0] != "remote.origin.url"):
        # Only a shorthand such as `gh:` is expanded; a mirror differs from machine to machine.
        shorthand = url.partition(":")[0] + ":"
        expanded = url.replace(shorthand, shorthands.get(shorthand, shorthand), 1)
        if scope := _remote_scope(expanded.lower()):
            return scope
    return None


def _remote_scope(url: str) -> str | None:
    address = _URL.fullmatch(url) if "://" in url else _SCP_ADDRESS.fullmatch(url)
    if address is None or url.startswith("file:"):
        return None
    host = re.sub(r"^(?:ssh|altssh|www)\.(?=.+\.)", "", address["host"])
    path = address["path"].strip("/").removesuffix(".git").strip("/")
    if host == "dev.azure.com":
        path = path.removeprefix("v3/").replace("/_git/", "/")
    return f"{host}/{path}" if path else None


def _local_scope(common: Path) -> str:
    folder = common.parent.name if common.name == ".git" else common.name.removesuffix(".git")
    name = _NOT_IN_SCOPE.sub("-", folder).strip("-.")[:100] or "repository"
    return f"{name}-{_short_hash(os.path.normcase(common))}"


def _valid_scope(scope: str) -> str:
    """A name that has to be altered gets a hash, so that two such names stay apart."""
    if len(scope) <= _MAX_SCOPE_LENGTH and not _NOT_IN_SCOPE.search(scope):
        return scope
    readable = _NOT_IN_SCOPE.sub("-", scope)[: _MAX_SCOPE_LENGTH - 9].strip("-") or "repository"
    return f"{readable}-{_short_hash(scope)}"


def _short_hash(text: str) -> str:
    return hashlib.sha256(os.fsencode(text)).hexdigest()[:8]
