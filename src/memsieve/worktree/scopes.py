"""The repository around a folder, and the name of its scope.

The name is `git config memsieve.scope`, else the remote as `host/owner/name`, else the folder's
name with a hash of its path.

A repository keeps its scope through a rename or a move if Memsieve ran in it before, except where
it may be another project: the new remote has memories of its own, a copy got another remote, or an
unrelated repository took the path or name (that one's scope ends in `+2`). Pointing your only clone
at a fork looks like a rename.
"""

import hashlib
import os
import re
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from memsieve.worktree.git import checkout_around, git, names_in

_MAX_SCOPE_LENGTH = 200
_NOT_IN_SCOPE = re.compile(r"[^A-Za-z0-9._/@+:-]+")
_URL = re.compile(r"[a-z][a-z0-9+.-]*://(?:.*@)?(?P<host>[^/:@]+)(?::\d*)?/(?P<path>[^?#]+).*")
_SCP_ADDRESS = re.compile(r"(?:.*@)?(?P<host>[^/\\:@]{2,}):(?!//)(?P<path>[^?#]+)")


@dataclass(frozen=True)
class Repository:
    root: Path
    scope: str
    """As its settings or its folder name it today. A store may know it by an earlier name."""
    git_dir: Path
    """Shared by its linked worktrees."""
    is_chosen: bool


def find_repository(start: Path) -> Repository | None:
    """The repository around a file or folder, or None outside git or without git."""
    start = Path(os.path.realpath(start))
    if (checkout := checkout_around(start)) is None:
        return None
    found = git(checkout, "rev-parse", "--show-toplevel", "--git-common-dir")
    lines = os.fsdecode(found or b"").removesuffix("\n").split("\n")
    if len(lines) != 2:
        return None
    root, common = ((checkout / line).resolve() for line in lines)
    chosen, remotes = _configured_scopes(root)
    scope = chosen or next(iter(remotes), None) or _local_scope(common)
    return Repository(root, _valid_scope(scope), common, is_chosen=bool(chosen))


def is_remote(scope: str) -> bool:
    """Of a scope that was not chosen: whether a remote names it, and not a folder."""
    return "/" in scope


def other_names(repository: Repository) -> list[str]:
    """What it may have been called: by its folder, any remote, or what it was cloned from."""
    names = [_local_scope(repository.git_dir), *_configured_scopes(repository.root)[1]]
    with suppress(OSError), (repository.git_dir / "logs/HEAD").open(errors="replace") as log:
        source = log.readline().partition("\tclone: from ")[2]
        names += filter(None, [_remote_scope(source.strip().lower())])
    return [_valid_scope(name) for name in names]


def folder_scope(folder: Path) -> str:
    """For a folder that git cannot speak for: the scope that it would have after `git init`."""
    folder = Path(os.path.realpath(folder))
    return _local_scope((checkout_around(folder) or folder) / ".git")


def _configured_scopes(root: Path) -> tuple[str | None, list[str]]:
    """The chosen one, and those of the remotes, with origin's first."""
    keys = r"^(memsieve\.scope|remote\..*\.url|url\..*\.insteadof)$"
    entries = names_in(git(root, "config", "-z", "--get-regexp", keys) or b"")
    settings = [(key, value.strip()) for key, _, value in (e.partition("\n") for e in entries)]
    shorthands = {
        value: key.removeprefix("url.").removesuffix(".insteadof")
        for key, value in settings
        if key.startswith("url.")
    }
    remotes = [setting for setting in settings if setting[0].startswith("remote.")]
    scopes = []
    for _, url in sorted(remotes, key=lambda remote: remote[0] != "remote.origin.url"):
        # Only a shorthand such as `gh:` is expanded; a mirror differs from machine to machine.
        shorthand = url.partition(":")[0] + ":"
        expanded = url.replace(shorthand, shorthands.get(shorthand, shorthand), 1)
        if scope := _remote_scope(expanded.lower()):
            scopes.append(scope)
    return dict(settings).get("memsieve.scope"), scopes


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
