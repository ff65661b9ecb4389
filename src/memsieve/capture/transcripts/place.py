"""Where the last import of a transcript stopped, and whether the file still starts as it did.

Beyond 1 MB only samples are hashed, so an edit between them that keeps the length goes unnoticed.
"""

import hashlib
import json
from collections.abc import Callable
from dataclasses import asdict, dataclass, field
from pathlib import Path

from memsieve.domain.errors import InvalidInputError

_SAMPLES = 16
_SAMPLE_BYTES = 64 * 1024


@dataclass(frozen=True, slots=True)
class Place:
    offset: int = 0
    size: int = 0
    """Of the file on disk, compressed or not, when `digest` was taken."""
    digest: str = ""
    is_end: bool = False
    """Nothing was left to read, so the file need not be opened until it grows."""
    last_said: str = ""
    """The keyed hash of the last message, which Codex writes twice."""
    told: tuple[str, ...] = ()
    """The ids of the memories that the conversation was shown."""
    turns: dict[str, str] = field(default_factory=dict)
    """The event of each of the user's last messages, by a hash of what it follows."""

    def dumps(self) -> str:
        return json.dumps(asdict(self))

    @classmethod
    def loads(cls, bookmark: str | None) -> "Place":
        fields = json.loads(bookmark or "{}")
        return cls(**fields | {"told": tuple(fields.get("told", ()))})


def size_of(path: Path) -> int:
    try:
        return path.stat().st_size
    except OSError as error:
        raise InvalidInputError(f"{path} cannot be read: {error.strerror}.") from error


def digest_of(path: Path, size: int, fingerprint: Callable[[str], str]) -> str:
    """Of the first `size` bytes: all of them up to 1 MB, and beyond that evenly spread samples."""
    digest = hashlib.sha256()
    last = max(0, size - _SAMPLE_BYTES)
    try:
        with path.open("rb") as file:
            for start in sorted({last * each // (_SAMPLES - 1) for each in range(_SAMPLES)}):
                file.seek(start)
                digest.update(file.read(min(size, _SAMPLE_BYTES)))
    except OSError as error:
        raise InvalidInputError(f"{path} cannot be read: {error.strerror}.") from error
    return fingerprint(digest.hexdigest())
