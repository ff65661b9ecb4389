"""Keeps a repository's instruction files and notes imported, as conversations start."""

import hashlib
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from memsieve.capture.tables import Bookmarks
from memsieve.domain.errors import InvalidInputError
from memsieve.firewall.intake import Intake
from memsieve.worktree import auto_memory, git
from memsieve.worktree.instructions.discovery import FOREIGN_FOLDERS, is_instruction_file, once_each

# Each new line is judged, so more than this would keep the user waiting.
_MOST_NEW_BYTES = 6_000
_UNTRACKED = ("CLAUDE.local.md", "AGENTS.override.md")


def sync(intake: Intake, import_file: Callable[[Path], object]) -> list[Path]:
    """Imports what has changed a little. Returns the rest, to be imported in the background."""
    root, scope = intake.caller.worktree, intake.scope(None)
    if root is None:
        return []
    names = [*(git.list_files(root, untracked=True) or ()), *_UNTRACKED]
    own = (name for name in names if is_instruction_file(f"/{name}"))
    paths = once_each([root / n for n in own if FOREIGN_FOLDERS.isdisjoint(n.split("/"))], root)
    if notes := auto_memory.memory_folder(root):
        paths += auto_memory.notes_in(notes)
    room, later = _MOST_NEW_BYTES, []
    for path in sorted(paths, key=lambda path: len(path.parts)):
        with suppress(OSError, InvalidInputError):
            content, name = path.read_bytes(), f"synced {intake.fingerprint(str(path))}"
            state = f"{len(content)} {intake.fingerprint(hashlib.sha256(content).hexdigest())}"
            with intake.gate.reading() as reading:
                before = reading.table(Bookmarks).get(scope, name)
                known = any(each.path == str(path) for each in reading.revisions(scope))
            if before == state:
                continue
            earlier_size = int(before.split()[0]) if before else len(content) * known
            if (new := max(0, len(content) - earlier_size)) > room:
                later.append(path)
            else:
                room -= new
                import_file(path)
            with intake.writing() as writing:
                writing.table(Bookmarks).set(scope, name, state)
    return later
