"""Where Claude Code keeps its notes on a repository, and which repository some notes are on."""

import os
import re
from contextlib import suppress
from pathlib import Path

from memsieve.worktree.git import checkout_around, git

# A longer name is cut here, and given a hash that differs between builds of the client.
_LONGEST_NAME = 200


def memory_folder(root: Path) -> Path | None:
    config = os.environ.get("CLAUDE_CONFIG_DIR") or "~/.claude"
    projects = Path(os.path.expanduser(config), "projects")  # noqa: PTH111 (it never raises)
    name = _dashed(_main_worktree(root))
    pattern = name if len(name) <= _LONGEST_NAME else f"{name[:_LONGEST_NAME]}-*"
    with suppress(OSError):
        found = list(projects.glob(f"{pattern}/memory"))
        return found[0].resolve() if len(found) == 1 else None
    return None


def subject_of(folder: Path, cwd: Path) -> Path | None:
    """The project that a folder of notes is on: the folder itself if that cannot be found.

    None if it is no folder of notes.
    """
    here = checkout_around(cwd)
    if here and folder == memory_folder(here):
        return here
    if folder.name == "memory" and folder.parent.parent.name == "projects":
        project = _undashed(folder.parent.name, Path(folder.anchor))
        if project or (folder / "MEMORY.md").is_file():
            return project or folder
    if (folder / "MEMORY.md").is_file() and not checkout_around(folder):
        return here or folder
    return None


def notes_in(folder: Path) -> list[Path]:
    return sorted(path for path in folder.glob("*.md") if path.is_file())


def _main_worktree(root: Path) -> Path:
    """All worktrees of a repository share its notes."""
    if not (root / ".git").is_file():
        return root
    found = os.fsdecode(git(root, "rev-parse", "--git-common-dir") or b"").removesuffix("\n")
    common = (root / found).resolve()
    return common.parent if common.name == ".git" else root


def _dashed(path: Path) -> str:
    """A dash for each UTF-16 unit that is not an ASCII letter or digit."""
    return re.sub(r"[^A-Za-z0-9]", lambda char: "-" * (1 + (char[0] > "\uffff")), str(path))


def _undashed(name: str, folder: Path) -> Path | None:
    """The name has lost what its dashes stood for, so the disk has to say."""
    with suppress(OSError):
        for child in sorted(folder.iterdir()):
            if f"{name}-".startswith(f"{_dashed(child)}-") and child.is_dir():
                found = child.resolve() if _dashed(child) == name else _undashed(name, child)
                if found:
                    return found
    return None
