"""Gives each imported file its name and its date."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from pathlib import Path

from memsieve.domain.memory import Revision
from memsieve.domain.requests import ImportRequest
from memsieve.worktree.git import Repository, committed_at, find_repository


@dataclass(frozen=True, slots=True)
class SourceFile:
    path: Path
    revision: Revision
    repository: Repository | None


def locate(paths: Sequence[Path], request: ImportRequest, scope: str) -> list[SourceFile]:
    """Oldest first."""
    files = [identify(path, request, scope) for path in paths]
    if not request.source:
        names = Counter(file.revision.name for file in files)
        files = [
            _qualified(file)
            if names[file.revision.name] > 1 or _is_foreign(file, request)
            else file
            for file in files
        ]
    return sorted(files, key=lambda file: file.revision.at)


def identify(path: Path, request: ImportRequest, scope: str) -> SourceFile:
    repository = find_repository(path.parent)
    inside = repository is not None and path.is_relative_to(repository.root)
    name = (path.relative_to(repository.root) if repository and inside else path).as_posix()
    committed = committed_at(path) if repository and request.at is None else None
    at = request.at or committed or datetime.fromtimestamp(path.stat().st_mtime, UTC)
    revision = Revision(
        scope,
        _storable(request.source or name),
        min(at, datetime.now(UTC)),
        _storable(str(path)),
        uncommitted=inside and not (request.at or committed),
    )
    return SourceFile(path, revision, repository if inside else None)


def _is_foreign(file: SourceFile, request: ImportRequest) -> bool:
    """Another project's CLAUDE.md must not pass for a new revision of this project's."""
    repository = file.repository
    return bool(repository and request.scope is None and repository.scope != file.revision.scope)


def _qualified(file: SourceFile) -> SourceFile:
    if file.repository is None:
        return file
    name = f"{file.repository.scope}/{file.revision.name}"
    return replace(file, revision=replace(file.revision, name=name))


def _storable(name: str) -> str:
    return name.encode(errors="replace").decode()
