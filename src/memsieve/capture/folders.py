"""An import of a folder takes only some of its files.

A repository, or any folder with instruction files, gives only those. Another gives its transcripts,
notes, sessions and exports at any depth. If it holds neither source code, transcripts nor notes, it
also gives the CSV and JSON that lie directly in it.
"""

import os
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from memsieve.capture.formats.claude_memory import INDEX
from memsieve.capture.formats.recognition import (
    JSON_SUFFIXES,
    TABLE_SUFFIXES,
    Format,
    recognise,
    suffix_of,
)
from memsieve.capture.formats.transcripts import TRANSCRIPT_FORMATS
from memsieve.domain.errors import InvalidInputError
from memsieve.worktree.instructions import find_instruction_files

# Any CSV or JSON passes for one of these, so where a file lies has to say that it is meant.
_GENERIC = frozenset({Format.MEMORIES, Format.RECORDS, Format.CONTEXT_HUB})
_DATA_SUFFIXES = JSON_SUFFIXES | TABLE_SUFFIXES
_BESIDE_DATA = frozenset({"", ".md", ".txt", ".log", ".bak", ".zip", ".gz", ".pdf", ".xlsx"})
_MANIFESTS = frozenset({"package.json", "tsconfig.json", "composer.json", "deno.json", "makefile"})
_FOREIGN = frozenset({".git", ".venv", "node_modules", "site-packages", "vendor", "__pycache__"})

Found = dict[Path, str | None]
"""Files with their formats, which are None until they are recognised."""


def select(path: Path, wanted: str | None) -> tuple[Found, int]:
    """With how many were passed over. A file is always taken."""
    try:
        if path.is_file():
            return {_absolute(path): wanted}, 0
        if path.is_dir():
            return _in_folder(path, wanted)
    except OSError as error:
        raise InvalidInputError(f"cannot read {path}: {error.strerror}") from None
    raise InvalidInputError(f"{path} is not a file or a folder")


def _in_folder(folder: Path, wanted: str | None) -> tuple[Found, int]:
    if wanted in (None, Format.INSTRUCTIONS):
        instructions = find_instruction_files(folder)
        if wanted or instructions or (folder / ".git").exists():
            return dict.fromkeys(map(_absolute, instructions), Format.INSTRUCTIONS), 0
    folder = folder.resolve()
    files = list(_walk(folder))
    indexed = {file.parent for file in files if file.name.lower() == INDEX}
    if wanted == Format.CLAUDE_MEMORY:
        indexed.add(folder)
    markdown = (file for file in files if file.parent in indexed and file.suffix.lower() == ".md")
    notes: Found = dict.fromkeys(markdown, Format.CLAUDE_MEMORY)
    if wanted == Format.CLAUDE_MEMORY:
        return notes, 0
    data = {file: _recognised(file) for file in files if suffix_of(file) in _DATA_SUFFIXES}
    evident = [file for file, name in data.items() if name and name not in _GENERIC]
    generic = [file for file in data if file.parent == folder and file not in evident]
    if wanted:
        chosen = generic if wanted in _GENERIC else [f for f in evident if data[f] == wanted]
        return dict.fromkeys(chosen, wanted), len(data) - len(chosen)
    has_transcripts = any(data[file] in TRANSCRIPT_FORMATS for file in evident)
    is_code = any(_is_code(file) for file in files if file.parent == folder)
    chosen = evident if has_transcripts or is_code or notes else evident + generic
    return notes | {file: data[file] for file in chosen}, len(data) - len(chosen)


def _walk(folder: Path) -> Iterator[Path]:
    for parent, folders, names in os.walk(folder):
        here = Path(parent)
        folders[:] = sorted(
            name for name in folders if name not in _FOREIGN and not (here / name / ".git").exists()
        )
        for name in sorted(names):
            path, is_hidden = here / name, name.startswith(".")
            if not is_hidden and path.is_file() and path.resolve().is_relative_to(folder):
                yield path


def _recognised(path: Path) -> str | None:
    """What cannot be recognised is reported later, if it turns out to be taken."""
    with suppress(InvalidInputError):
        return recognise(path)
    return None


def _is_code(path: Path) -> bool:
    return path.name.lower() in _MANIFESTS or suffix_of(path) not in _DATA_SUFFIXES | _BESIDE_DATA


def _absolute(path: Path) -> Path:
    return path.parent.resolve() / path.name
