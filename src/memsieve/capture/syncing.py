"""Keeps a repository's instruction files and notes imported, as conversations start."""

import hashlib
from contextlib import suppress
from pathlib import Path

from memsieve.capture.files import locate
from memsieve.capture.formats.recognition import Format
from memsieve.capture.instruction_files import InstructionImporter, deleted_from
from memsieve.capture.job import Job
from memsieve.capture.tables import Bookmarks
from memsieve.domain.errors import InvalidInputError
from memsieve.domain.requests import ImportRequest
from memsieve.firewall.intake import Intake
from memsieve.worktree import auto_memory, git
from memsieve.worktree.instructions.discovery import FOREIGN_FOLDERS, is_instruction_file, once_each

# Each new line is judged, so more than this would keep the user waiting.
_MOST_NEW_BYTES = 6_000
_UNTRACKED = ("CLAUDE.local.md", "AGENTS.override.md")
_BEGUN, _DELETED = "0 begun", "0 deleted"


def sync(intake: Intake, *, is_hurried: bool) -> bool:
    """False if it has left something to be imported in the background."""
    if (root := intake.caller.worktree) is None:
        return True
    job = Job.start(intake, ImportRequest.of(), None)
    names = [*(git.list_files(root, untracked=True) or ()), *_UNTRACKED]
    own = (name for name in names if is_instruction_file(f"/{name}"))
    paths = once_each([root / n for n in own if FOREIGN_FOLDERS.isdisjoint(n.split("/"))], root)
    formats = dict.fromkeys(paths, Format.INSTRUCTIONS)
    if notes := auto_memory.memory_folder(root):
        formats |= dict.fromkeys(auto_memory.notes_in(notes), Format.CLAUDE_MEMORY)
        # Unlike the repository's own files, they are not looked at on each read.
        for revision in deleted_from(job, [notes], []):
            if _state(job, Path(revision.path)) != _DELETED:
                InstructionImporter(job).apply(revision, [])
                _set_state(job, Path(revision.path), _DELETED)
    with job.gate.reading() as reading:
        known = {each.path for each in reading.revisions(job.scope)}
    room, is_done = _MOST_NEW_BYTES, True
    for path in sorted(formats, key=lambda path: len(path.parts)):
        with suppress(OSError):
            content, before = path.read_bytes(), _state(job, path)
            state = f"{len(content)} {intake.fingerprint(hashlib.sha256(content).hexdigest())}"
            if before == state:
                continue
            earlier_size = int(before.split()[0]) if before else len(content) * (str(path) in known)
            new = max(0, len(content) - earlier_size)
            if is_hurried and (new > room or before == _BEGUN):
                is_done = False
                continue
            room = max(0, room - new)
            _set_state(job, path, _BEGUN)  # A hook that runs out of time must not try it again.
            with suppress(InvalidInputError):
                (file,) = locate([path], job.request, job.scope, job.gate.scope_of)
                InstructionImporter(job).add(job.storable(file), formats[path])
            _set_state(job, path, state)
    return is_done


def _state(job: Job, path: Path) -> str | None:
    with job.gate.reading() as reading:
        return reading.table(Bookmarks).get(job.scope, _bookmark(job, path))


def _set_state(job: Job, path: Path, state: str) -> None:
    with job.intake.writing() as writing:
        writing.table(Bookmarks).set(job.scope, _bookmark(job, path), state)


def _bookmark(job: Job, path: Path) -> str:
    return f"synced {job.intake.fingerprint(str(path))}"
