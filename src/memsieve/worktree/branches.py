"""Which branch a checkout is on, and whether another branch's work has reached it.

Merged, rebased and squashed work all count. So does a branch that has left no commit to go by.
"""

import os
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path

from memsieve.worktree import git

_PATCH = ("-U0", "--no-ext-diff", "--no-textconv", "--no-color")
_USUAL = ("refs/remotes/origin/HEAD", "refs/heads/main", "refs/heads/master")


@dataclass(frozen=True)
class Branch:
    name: str
    commit: str


def side_branch(root: Path) -> Branch | None:
    """The checkout's branch, unless that is the default one or there is no telling which is."""
    return _side_branch(root, git.state_of(root))


@lru_cache(32)
def _side_branch(root: Path, _state: object) -> Branch | None:
    name = _ask(root, "symbolic-ref", "-q", "HEAD").removeprefix("refs/heads/")
    if name in ("main", "master"):
        return None
    found = _ask(root, "for-each-ref", "--format=%(refname) %(symref)", *_USUAL).split()
    if not found or f"refs/remotes/origin/{name}" in found:
        return None
    commit = _commit(root, "HEAD")
    return Branch(name or "HEAD", commit) if name or not _is_on_default(root, commit) else None


def has_landed(root: Path, branch: Branch) -> bool:
    """Merged, rebased or squashed. So is a branch that has left no trace, since most land."""
    return _has_landed(root, branch, git.state_of(root))


@lru_cache(1_024)
def _has_landed(root: Path, branch: Branch, _state: object) -> bool:
    ref = f"refs/heads/{branch.name}"
    if _ask(root, "symbolic-ref", "-q", "HEAD") == ref:
        return True
    tip = _commit(root, ref)
    work = tip or _commit(root, branch.commit)
    if not work or not (base := _ask(root, "merge-base", work, "HEAD")):
        return not work
    if base == work:
        is_untouched = tip and _commit(root, f"{ref}@{{0}}") and not _commit(root, f"{ref}@{{1}}")
        return not is_untouched
    if tip and _has_moved_on(root, branch, base):
        return True
    paths = _ask(root, "diff-tree", "-r", "-z", "--name-only", base, work).split("\0")[:-1][:50]
    own = _changed_lines(_ask(root, "diff-tree", "-r", *_PATCH, base, work, "--", *paths))
    since = _changed_lines(_ask(root, "log", "--format=", *_PATCH, f"{base}..HEAD", "--", *paths))
    return 2 * len(own & since) > len(own)


def _has_moved_on(root: Path, branch: Branch, base: str) -> bool:
    """One that lives on, such as `develop`, was forked or merged after that commit, at `base`."""
    then = _commit(root, branch.commit)
    if not then or _ask(root, "merge-base", then, base) != then:
        return False
    reflog = ("log", "-g", "--grep-reflog=^commit", "--format=%H", f"refs/heads/{branch.name}")
    made, shared = _ask(root, *reflog, "--"), _ask(root, "rev-list", f"{then}..{base}")
    return not (_is_on_default(root, base) and set(made.split()).isdisjoint(shared.split()))


def _is_on_default(root: Path, commit: str) -> bool:
    fetched = ("refs/remotes/origin/main", "refs/remotes/origin/master")
    return bool(_ask(root, "for-each-ref", f"--contains={commit}", *_USUAL, *fetched))


def _changed_lines(patch: str) -> set[str]:
    lines = (line for line in patch.split("\n") if line[:4] not in ("+++ ", "--- "))
    return {line for line in lines if line.startswith(("+", "-")) and line[1:].strip()}


def _commit(root: Path, name: str) -> str:
    return _ask(root, "rev-parse", "-q", "--verify", "--end-of-options", f"{name}^{{commit}}")


def _ask(root: Path, *arguments: str) -> str:
    return os.fsdecode(git.git(root, "--literal-pathspecs", *arguments) or b"").strip()
