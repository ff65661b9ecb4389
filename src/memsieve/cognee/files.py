"""Searches the raw bytes of Cognee's folders."""

import os
from collections.abc import Sequence
from pathlib import Path

from memsieve.text.needles import Needles

_BLOCK_BYTES = 2**24


def files_holding(folders: Sequence[Path], needles: Needles) -> list[Path]:
    """For needles in lower case. What cannot be read is not known to be clean, so it is listed."""
    found = [folder for folder in folders if not folder.is_dir()]

    def unreadable(error: OSError) -> None:
        if not isinstance(error, FileNotFoundError):
            found.append(Path(error.filename))

    for folder in folders if needles.all else ():
        for parent, _, names in os.walk(folder, onerror=unreadable):
            for path in (Path(parent, name) for name in names):
                try:
                    found += [path] * (path.is_file() and _holds(path, needles))
                except OSError as error:
                    error.filename = path
                    unreadable(error)
    return sorted(set(found))


def _holds(path: Path, needles: Needles) -> bool:
    overlap, window = max(map(len, needles.all)), b""
    with path.open("rb") as file:
        while block := file.read(_BLOCK_BYTES):
            window = window[-overlap:] + block.lower()
            if needles.any_in(window):
                return True
    return False
