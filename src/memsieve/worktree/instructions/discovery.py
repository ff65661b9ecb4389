"""Find the instruction files under a folder."""

import os
import re
from collections.abc import Iterable, Iterator
from pathlib import Path

_NAME = re.compile(
    r"(?:(?:.*[._])?(?:claude(?:\.local)?\.md|agents(?:\.override)?\.md|gemini\.md"
    r"|copilot-instructions\.md|(?:cursor|windsurf|cline)rules)"
    r"|.+\.mdc|.+\.instructions\.md)(?:\.txt)?"
)
_IN_RULES_FOLDER = re.compile(
    r"/\.(?:claude|cursor|windsurf)/rules/.+\.md(?:\.txt)?$|/\.clinerules/.+\.(?:md|txt)$"
)
FOREIGN_FOLDERS = frozenset(
    {".git", ".hg", ".svn", ".venv", ".tox", ".nox", ".cache", ".next", ".terraform", ".yarn"}
    | {"node_modules", "bower_components", "site-packages", "vendor", "__pycache__"}
)
# Virtual environments and build caches go by any name, but mark themselves.
FOREIGN_MARKERS = ("pyvenv.cfg", "conda-meta", "CACHEDIR.TAG")


def find_instruction_files(folder: Path) -> list[Path]:
    """Each instruction file once, sorted; a link counts only if it stays inside the folder."""
    found = (path for path in walk(folder) if is_instruction_file(path.absolute().as_posix()))
    return once_each(found, folder)


def is_instruction_file(location: str) -> bool:
    """By its absolute POSIX path."""
    name = location.rpartition("/")[2]
    # In lower case, `agent.md` is far more often a page about some agent.
    if name == "AGENT.md":
        return True
    return bool(_NAME.fullmatch(name.lower()) or _IN_RULES_FOLDER.search(location.lower()))


def once_each(paths: Iterable[Path], folder: Path) -> list[Path]:
    """Those that lead to a file inside the folder, by the file's own name where it is listed."""
    root = folder.resolve()
    by_target: dict[Path, Path] = {}
    for path in sorted(paths, key=lambda path: (path.is_symlink(), path)):
        target = Path(os.path.realpath(path))
        if target.is_relative_to(root) and target.is_file():
            by_target.setdefault(target, path)
    return sorted(by_target.values())


def walk(folder: Path) -> Iterator[Path]:
    """Every file but those of dependencies, caches and other worktrees."""
    for parent, folders, names in os.walk(folder):
        here = Path(parent)
        if here != folder and any(mark in names or mark in folders for mark in FOREIGN_MARKERS):
            folders.clear()
            continue
        if here.name == ".claude" and "worktrees" in folders:
            folders.remove("worktrees")
        folders[:] = [name for name in folders if name not in FOREIGN_FOLDERS]
        yield from (here / name for name in names)
