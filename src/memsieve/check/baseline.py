"""The findings that a repository has accepted for now, known again wherever their lines move.

An entry holds a file, a check, and a digest of the dead name or of the line without its secrets.
So one secret that is put in another's place is not new. Writing a baseline for some files or checks
keeps the other entries, and `--fix` leaves accepted findings alone.
"""

import hashlib
import json
from collections import Counter
from collections.abc import Collection, Iterable
from pathlib import Path
from typing import NamedTuple

from memsieve.capture.formats.lines import read_text
from memsieve.domain.errors import InvalidInputError
from memsieve.domain.findings import Finding
from memsieve.files import write_atomically

DEFAULT_NAME = ".memsieve-baseline.json"
_VERSION = 1


class _Entry(NamedTuple):
    file: str
    check: str
    key: str
    """A digest of the dead name, which would otherwise be in the code again, or of the line."""


class Baseline:
    def __init__(self, path: Path) -> None:
        self._path = path
        self._entries = _read(path) if path.exists() else []

    def new_among(self, findings: Iterable[Finding]) -> list[Finding]:
        """An entry excuses one finding, so a further one of the same kind is new."""
        left, new = Counter(self._entries), []
        for finding in findings:
            left[entry := _entry(finding)] -= 1
            if left[entry] < 0:
                new.append(finding)
        return new

    def write(
        self, findings: Iterable[Finding], root: Path, files: Collection[str], checks: set[str]
    ) -> None:
        """Entries for other `files` and `checks` than those of this run are kept."""
        kept = [
            entry
            for entry in self._entries
            if not (entry.file in files and entry.check in checks) and (root / entry.file).exists()
        ]
        self._entries = sorted([*kept, *(_entry(f) for f in findings if f.repository_path)])
        rows = ",".join(f"\n    {json.dumps(entry._asdict())}" for entry in self._entries)
        content = f'{{\n  "version": {_VERSION},\n  "findings": [{rows}\n  ]\n}}\n'
        self._path.parent.mkdir(parents=True, exist_ok=True)
        write_atomically(self._path, content.encode(), mode=0o666, keep_access=True)


def _entry(finding: Finding) -> _Entry:
    words = " ".join((finding.excerpt or "").split())
    key = hashlib.sha256((finding.name or words).encode()).hexdigest()[:16]
    return _Entry(finding.repository_path or "", finding.check, key)


def _read(path: Path) -> list[_Entry]:
    try:
        document = json.loads(read_text(path))
        entries = [_Entry(**row) for row in document["findings"]]
        if document["version"] == _VERSION and all(type(v) is str for e in entries for v in e):
            return entries
    except (ValueError, KeyError, TypeError, RecursionError):
        pass
    raise InvalidInputError(
        f"{path} is not a baseline, or is damaged. Name another file, or delete it and write it"
        " again with --write-baseline."
    )
