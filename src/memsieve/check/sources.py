"""Which files to check, and where each one's instructions apply."""

import os
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from memsieve.capture.formats.lines import read_text
from memsieve.domain.errors import InvalidInputError
from memsieve.domain.findings import Finding
from memsieve.worktree.instructions import Statement, find_instruction_files, read_statements
from memsieve.worktree.scopes import find_repository

_TOOL_FOLDERS = frozenset({".claude", ".cursor", ".github", ".windsurf", ".clinerules", ".gemini"})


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
    statements: list[Statement]

    @property
    def home(self) -> Path:
        """The folder that it gives instructions for."""
        folder = self.root
        for part in Path(self.folder).parts:
            if part in _TOOL_FOLDERS:
                break
            folder /= part
        return folder

    def line_at(self, offset: int) -> int:
        return self.text.count("\n", 0, offset) + 1

    def finding(self, line: int, check: str, reason: str) -> Finding:
        return Finding(file=self.name, line=line, check=check, reason=reason)


def read_sources(paths: Sequence[Path], cwd: Path) -> tuple[list[Source], list[str]]:
    """The sources, and warnings. A file that was asked for by name must be readable."""
    cwd = cwd.resolve()
    sources: dict[Path, Source] = {}
    warnings = []
    for given in paths or [cwd]:
        start = cwd / given
        if not os.access(start, os.F_OK):
            raise InvalidInputError(f"{given} does not exist.")
        start = start.resolve()
        is_folder = start.is_dir()
        files = find_instruction_files(start) if is_folder else [start]
        if not files:
            warnings.append(f"There is no instruction file in {given}.")
        for path in files:
            try:
                if path.resolve() not in sources:
                    sources[path.resolve()] = _read(path, start if is_folder else start.parent, cwd)
            except InvalidInputError as error:
                if not is_folder:
                    raise
                warnings.append(f"Not checked: {error}")
    return list(sources.values()), warnings


def _read(path: Path, start: Path, cwd: Path) -> Source:
    text = read_text(path)
    name = (path.relative_to(cwd) if path.is_relative_to(cwd) else path).as_posix()
    root = _root(path, start, cwd)
    folder = "/".join(path.parent.relative_to(root).parts)
    return Source(path, name, root, folder, text, read_statements(text))


def _root(path: Path, start: Path, cwd: Path) -> Path:
    repository = find_repository(path.parent)
    if repository and path.is_relative_to(repository.root):
        return repository.root
    if start.is_relative_to(cwd) and cwd not in (Path.home(), Path(cwd.anchor)):
        return cwd
    return next((up.parent for up in (start, start.parent) if up.name in _TOOL_FOLDERS), start)
