"""Finds the transcripts that a client has kept of one project."""

import os
from collections.abc import Iterator
from contextlib import suppress
from functools import cache
from pathlib import Path

from memsieve.capture.formats.transcripts import open_transcript
from memsieve.clients.catalog import find_client
from memsieve.domain.errors import InvalidInputError
from memsieve.worktree.scopes import find_repository


def transcripts_of(client_name: str, folder: Path) -> list[Path]:
    """Those held in any checkout of the repository around `folder`, or outside git in `folder`."""
    project = find_repository(folder)

    @cache
    def is_ours(held_in: str) -> bool:
        place = Path(os.path.realpath(held_in))
        if project is None:
            return place == folder.resolve()
        if not os.path.isdir(place):  # noqa: PTH112 - `is_dir` raises where it may not look
            return place.is_relative_to(project.root)
        repository = find_repository(place)
        return repository is not None and repository.scope == project.scope

    return [path for path, held_in in _with_folders(client_name) if is_ours(held_in)]


def _with_folders(client_name: str) -> Iterator[tuple[Path, str]]:
    client = find_client(client_name)
    for path in sorted(client.transcripts()):
        with suppress(InvalidInputError):
            if Path(held_in := open_transcript(path, client.name).header.folder).is_absolute():
                yield path, held_in
