"""Gives each imported file its name and its date."""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from pathlib import Path

from memsieve.domain.memory import Revision
from memsieve.domain.requests import ImportRequest
from memsieve.worktree.git import committed_at
from memsieve.worktree.scopes import Repository, find_repository


@dataclass(frozen=True, slots=True)
class SourceFile:
    path: Path
    revision: Revision
    repository: Repository | None


def locate(
    paths: Sequence[Path], request: ImportRequest, scope: str, scope_of: Callable[[Repository], str]
) -> list[SourceFile]:
    """Oldest first."""
    files = [identify(path, request, scope) for path in paths]
    if not request.source:
        names = Counter(file.revision.name for file in files)
        files = [
            _qualified(file, request, scope_of, is_shared=names[file.revision.name] > 1)
            for file in files
        ]
    return sorted(files, key=lambda file: file.revision.at)


def identify(path: Path, request: ImportRequest, scope: str) -> SourceFile:
    repository = find_repository(path.parent)
    inside = repository is not None and path.is_relative_to(repository.root)
    name = (path.relative_to(repository.root) if repository and inside else path).as_posix()
    committed = committed_at(path) if repository and request.at is None else None
    at = request.at or committed or datetime.fromtimestamp(path.stat().st_mtime, UTC).astimezone()
    revision = Revision(
        scope,
        _storable(request.source or name),
        min(at, datetime.now(UTC)),
        _storable(str(path)),
        uncommitted=inside and not (request.at or committed),
    )
    return SourceFile(path, revision, repository if inside else None)


def identify_anywhere(
    path: Path, request: ImportRequest, scope: str, scope_of: Callable[[Repository], str]
) -> SourceFile:
    """Under a name that no other repository's file has in that scope."""
    file = identify(path, request, scope)
    if request.source or not file.repository:
        return file
    return _qualified(file, request, scope_of, is_shared=scope_of(file.repository) != scope)


def _qualified(
    file: SourceFile,
    request: ImportRequest,
    scope_of: Callable[[Repository], str],
    *,
    is_shared: bool,
) -> SourceFile:
    """Another project's CLAUDE.md must not pass for a new revision of this project's."""
    repository, revision = file.repository, file.revision
    if repository and (
        is_shared or (request.scope is None and scope_of(repository) != revision.scope)
    ):
        return replace(
            file, revision=replace(revision, name=f"{scope_of(repository)}/{revision.name}")
        )
    return file


def _storable(name: str) -> str:
    return name.encode(errors="replace").decode()
