"""Find the instruction files under a folder."""

import os
import re
from collections.abc import Iterator
from pathlib import Path

_NAME = re.compile(
    r"(?:(?:.*[._])?(?:claude(?:\.local)?\.md|agents(?:\.override)?\.md|gemini\.md"
    r"|copilot-instructions\.md|(?:cursor|windsurf|cline)rules)"
    r"|.+\.mdc|.+\.instructions\.md)(?:\.txt)?"
)
_IN_RULES_FOLDER = re.compile(
    r"(?:^|/)(?:\.(?:claude|cursor|windsurf)/rules|\.clinerules)/.+\.md(?:\.txt)?$"
)
_FOREIGN_FOLDERS = frozenset(
    {".git", ".hg", ".svn", ".venv", ".tox", ".nox", ".cache", ".next", ".terraform", ".yarn"}
    | {"node_modules", "bower_components", "site-packages", "vendor", "__pycache__"}
)
# Virtual environments and build caches go by any name, but mark themselves.
_FOREIGN_MARKERS = ("pyvenv.cfg", "conda-meta", "CACHEDIR.TAG")


def find_instruction_files(folder: Path) -> list[Path]:
    """Each instruction file once, sorted; a link counts only if it stays inside the folder."""
    root = folder.resolve()
    by_target: dict[Path, Path] = {}
    for path in sorted(_candidates(folder), key=lambda path: (path.is_symlink(), path)):
        target = Path(os.path.realpath(path))
        if target.is_relative_to(root) and target.is_file():
            by_target.setdefault(target, path)
    return sorted(by_target.values())


def _candidates(folder: Path) -> Iterator[Path]:
    for parent, folders, names in os.walk(folder):
        here = Path(parent)
        if here != folder and any(mark in names or mark in folders for mark in _FOREIGN_MARKERS):
            folders.clear()
            continue
        if here.name == ".claude" and "worktrees" in folders:
            folders.remove("worktrees")
        folders[:] = [name for name in folders if name not in _FOREIGN_FOLDERS]
        location = here.absolute().as_posix().lower()
        for name in names:
            lowered = name.lower()
            if _NAME.fullmatch(lowered) or _IN_RULES_FOLDER.search(f"{location}/{lowered}"):
                yield here / name
