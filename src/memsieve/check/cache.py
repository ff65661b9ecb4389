"""What was worked out from the text of a file that has no secret and no injection in it."""

import hashlib
from dataclasses import astuple
from functools import cache
from pathlib import Path
from typing import Any

from memsieve.check.sources import Source
from memsieve.worktree import git
from memsieve.worktree.memo import Memo
from memsieve.worktree.mentions import Mention, Name, PathMention
from memsieve.worktree.shell import Call

_TARGETS = (Name, PathMention, Call)


class Cache:
    """For one repository. Whether each name is still there is looked up on every run."""

    def __init__(self, root: Path) -> None:
        self._memo = Memo(git.folder_of(root), "check")
        self.save = self._memo.save

    def is_clean(self, source: Source) -> bool:
        return self._rows(source) is not None

    def mentions(self, source: Source) -> list[list[Mention]] | None:
        """Of each of its passages."""
        rows = self._rows(source)
        return rows and [[_mention(*row) for row in passage] for passage in rows]

    def keep(self, source: Source, mentions: list[list[Mention]]) -> None:
        rows = [[(_TARGETS.index(type(m.target)), *astuple(m)) for m in each] for each in mentions]
        self._memo.put(str(source.path), answer=[_digest(source), rows])

    def _rows(self, source: Source) -> Any:
        digest, rows = self._memo.get(str(source.path)) or (None, None)
        return rows if digest == _digest(source) else None


def _mention(kind: int, target: list[Any], *rest: Any) -> Mention:
    return Mention(_TARGETS[kind](*target), *rest)


def _digest(source: Source) -> str:
    return hashlib.sha256(f"{_build()} {source.written}".encode(errors="replace")).hexdigest()


@cache
def _build() -> int:
    """Another install of Memsieve may have other rules."""
    package = Path(__file__).parents[1]
    rules = (
        path for part in ("check", "text", "worktree") for path in (package / part).rglob("*.py")
    )
    return max((path.stat().st_mtime_ns for path in rules), default=0)
