"""Knows a checkout again under another name, by a mark in its git directory.

The mark moves with the folder and is deleted with it, and no clone or commit carries it.
It names no scope: only a store knows what an id stands for.
"""

import hashlib
import json
import os
import re
from contextlib import suppress
from dataclasses import asdict, dataclass, replace
from pathlib import Path

from memsieve.files import write_atomically
from memsieve.worktree.git import git

_MARK = "memsieve-checkout"
_MOST_FOREBEARS = 8
_MOST_ROOTS = 20
_UNKNOWN_ROOTS = "?"


@dataclass(frozen=True, slots=True)
class Identity:
    id: str
    path: str
    device: int
    inode: int
    forebears: str = ""
    """The ids that the mark had before its files were copied, latest first."""
    how: str = ""
    """How the files came here: `copied`, `restored` in place, or `moved` to another disk."""


def identify(git_dir: Path) -> Identity | None:
    """Marks the checkout if need be. None if it has no mark of its own and cannot be given one."""
    mark = _read(git_dir)
    try:
        here = git_dir.stat()
        if mark and mark.inode == here.st_ino:
            if mark.path == str(git_dir):
                return mark
            identity = replace(mark, path=str(git_dir), device=here.st_dev)
        else:
            identity = _new(git_dir, here, mark)
    except OSError:
        return None
    try:
        write_atomically(git_dir / _MARK, json.dumps(asdict(identity)).encode(), mode=0o644)
    except OSError:
        if not mark:
            return None
    return identity


def is_at(checkout_id: str, git_dir: str) -> bool:
    mark = _read(Path(git_dir))
    return mark is not None and mark.id == checkout_id


def root_commits(git_dir: Path) -> str:
    """It walks the whole history."""
    if os.access(git_dir / "shallow", os.F_OK):
        return _UNKNOWN_ROOTS
    found = git(git_dir, "--git-dir=.", "rev-list", "--max-parents=0", "--all")
    return _UNKNOWN_ROOTS if found is None else " ".join(found.decode().split()[-_MOST_ROOTS:])


def may_share_history(roots: str, others: str) -> bool:
    return _UNKNOWN_ROOTS in (roots, others) or not set(roots.split()).isdisjoint(others.split())


def _new(git_dir: Path, here: os.stat_result, mark: Identity | None) -> Identity:
    # Not random, so that a hook and a server that start together agree.
    seed = (str(git_dir), here.st_ino, (git_dir / "config").stat().st_ctime_ns)
    new_id = hashlib.sha256(ascii(seed).encode()).hexdigest()[:32]
    identity = Identity(new_id, str(git_dir), here.st_dev, here.st_ino)
    if mark is None:
        return identity
    if mark.path == identity.path:
        how = "copied" if mark.how == "copied" else "restored"
    else:
        how = "copied" if mark.device == here.st_dev or is_at(mark.id, mark.path) else "moved"
    forebears = [mark.id, *mark.forebears.split()][:_MOST_FOREBEARS]
    return replace(identity, forebears=" ".join(forebears), how=how)


def _read(git_dir: Path) -> Identity | None:
    with suppress(OSError, ValueError, TypeError):
        mark = Identity(**json.loads((git_dir / _MARK).read_bytes()))
        if isinstance(mark.path, str) and re.fullmatch("[0-9a-f ]+", mark.id + mark.forebears):
            return mark
    return None
