"""Keeps answers that took a while. It lies in the git folder, and may be deleted at any time."""

import hashlib
import json
from contextlib import suppress
from functools import cached_property
from pathlib import Path
from typing import Any

from memsieve.files import write_atomically

_MOST_ENTRIES = 150_000


class Memo:
    def __init__(self, git_folder: Path | None, name: str) -> None:
        self._path = git_folder and git_folder / f"memsieve-{name}-1.json"
        self._new: dict[str, Any] = {}

    def get(self, *question: str) -> Any:
        key = _key(question)
        return self._new.get(key, self._saved.get(key))

    def put(self, *question: str, answer: object) -> None:
        self._new[_key(question)] = answer

    def save(self) -> None:
        new, self._new = self._new, {}
        if self._path and new:
            entries = dict([*(self._saved | new).items()][-_MOST_ENTRIES:])
            with suppress(OSError):
                write_atomically(self._path, json.dumps(entries).encode())
        self._saved.update(new)

    @cached_property
    def _saved(self) -> dict[str, Any]:
        with suppress(OSError, ValueError, TypeError):
            return dict(json.loads(self._path.read_bytes())) if self._path else {}
        return {}


def _key(question: tuple[str, ...]) -> str:
    return hashlib.sha256("\0".join(question).encode(errors="replace")).hexdigest()[:20]
