"""Which files to check, and where each one's instructions apply."""

import os
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from itertools import takewhile
from pathlib import Path

from memsieve.capture.formats.lines import read_text
from memsieve.check.discovery import CLIENT_FOLDERS, Role, find_files, role_of
from memsieve.check.settings import Settings, read_settings
from memsieve.domain.errors import InvalidInputError
from memsieve.domain.findings import Finding
from memsieve.worktree import auto_memory
from memsieve.worktree.git import checkout_around
from memsieve.worktree.instructions import Statement, read_statements
from memsieve.worktree.instructions.ignore_comments import blank_ignore_comments


@dataclass(frozen=True)
class Source:
    path: Path
    name: str
    """How findings name it: relative to the working directory, if it lies there."""
    root: Path
    """The repository that it speaks of. `path` may lie outside it."""
    folder: str
    """Where its relative paths start: a POSIX path from `root`, or "" for `root` itself."""
    text: str
    """With spaces in place of ignore comments."""
    statements: list[Statement]
    role: Role
    written: str
    """As the file has it, with `\\n` line ends."""

    @property
    def home(self) -> Path:
        """The folder that it gives instructions for."""
        parts = self.folder.split("/")
        return self.root.joinpath(*takewhile(lambda part: part not in CLIENT_FOLDERS, parts))

    @property
    def repository_path(self) -> str | None:
        return None if self.role is Role.MEMORY else self.path.relative_to(self.root).as_posix()

    def line_at(self, offset: int) -> int:
        return self.text.count("\n", 0, offset) + 1

    def finding(self, line: int, check: str, reason: str) -> Finding:
        return Finding(file=self.name, line=line, check=check, reason=reason)


def read_sources(
    paths: Sequence[Path], cwd: Path, settings_of: Callable[[Path], Settings] = read_settings
) -> tuple[list[Source], list[str]]:
    """The sources, and warnings. A file that was asked for by name must be readable."""
    cwd = cwd.resolve()
    sources: dict[Path, Source] = {}
    warnings = []
    for given in paths or [Path()]:
        if not os.access(cwd / given, os.F_OK):
            raise InvalidInputError(f"{given} does not exist.")
        start = (cwd / given).resolve()
        files = list(_files(start, cwd, settings_of))
        if not files:
            warnings.append(f"There is no instruction file in {given if given.name else start}.")
        for path, root, role in files:
            try:
                if path.resolve() not in sources:
                    sources[path.resolve()] = _read(path, root, role, cwd)
            except InvalidInputError as error:
                if path == start:
                    raise
                warnings.append(f"Not checked: {error}")
    return list(sources.values()), warnings


def _files(
    start: Path, cwd: Path, settings_of: Callable[[Path], Settings]
) -> Iterator[tuple[Path, Path, Role]]:
    folder = start if start.is_dir() else start.parent
    if subject := auto_memory.subject_of(folder, cwd):
        notes = auto_memory.notes_in(folder) if start == folder else [start]
        yield from ((note, subject, Role.MEMORY) for note in notes)
        return
    checkout = checkout_around(folder)
    root = checkout or _root_outside_git(folder, cwd)
    if start != folder:
        yield start, root, role_of(start)
        return
    for path, role in find_files(folder, root, settings_of(root)).items():
        yield path, checkout_around(path.parent) or root, role
    wants_notes = folder == root and settings_of(root).auto_memory
    if wants_notes and (memory := auto_memory.memory_folder(root)):
        yield from ((note, root, Role.MEMORY) for note in auto_memory.notes_in(memory))


def _read(path: Path, root: Path, role: Role, cwd: Path) -> Source:
    written = read_text(path)
    name = (path.relative_to(cwd) if path.is_relative_to(cwd) else path).as_posix()
    folder = "" if role is Role.MEMORY else "/".join(path.parent.relative_to(root).parts)
    text = blank_ignore_comments(written)
    return Source(path, name, root, folder, text, read_statements(written), role, written)


def _root_outside_git(start: Path, cwd: Path) -> Path:
    if start.is_relative_to(cwd) and cwd not in (Path.home(), Path(cwd.anchor)):
        return cwd
    return next((up.parent for up in (start, start.parent) if up.name in CLIENT_FOLDERS), start)
