"""Sends transcripts to a team's server, and comes back to those that did not get through."""

import hashlib
import json
import os
from collections.abc import Iterator
from pathlib import Path

from memsieve.capture.formats.transcripts import open_transcript, recognise_transcript
from memsieve.capture.transcripts.sending import Batch, Received, send
from memsieve.domain.errors import ConflictError, ForbiddenError, InvalidInputError
from memsieve.domain.results import Imported
from memsieve.files import write_atomically
from memsieve.interfaces.hooks.server import Server, clean

_COUNTS = ("stored", "merged", "skipped", "retired", "blocked", "redacted", "events")


class Uploads:
    """A note of a transcript's path waits in the home until the server has all of it."""

    def __init__(self, server: Server, home: Path) -> None:
        self._server, self._folder = server, home / "unsent" / server.file_name

    def add(self, transcript: Path, scope: str | None, *, shared: bool) -> None:
        for folder in (self._folder.parent.parent, self._folder.parent, self._folder):
            folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        name = hashlib.sha256(os.fsencode(transcript)).hexdigest()[:16]
        note = json.dumps([str(transcript), scope, shared])
        write_atomically(self._folder / f"{name}.json", note.encode())

    def waiting(self) -> list[Path]:
        """Newest first, so that an old one which keeps failing holds up no later one."""
        notes = self._folder.glob("*.json")
        return sorted(notes, key=lambda note: -note.stat().st_mtime_ns)

    def send(self) -> Imported:
        """Raises if the server is down or the key is refused, and all that is left then waits."""
        counts = dict.fromkeys((*_COUNTS, "sessions", "files"), 0)
        problems: list[str] = []
        for note in self.waiting():
            before = counts["events"]
            try:
                for imported in self._send(*json.loads(note.read_bytes())):
                    counts |= {name: counts[name] + getattr(imported, name) for name in _COUNTS}
                    problems += imported.problems
            except (ValueError, FileNotFoundError, ConflictError, ForbiddenError) as error:
                problems.append(str(error))  # Trying again would not help.
            counts["files"] += 1
            counts["sessions"] += counts["events"] > before
            note.unlink(missing_ok=True)
        return Imported(**counts, problems=problems, warnings=[])

    def _send(self, path: str, scope: str | None, shared: bool) -> Iterator[Imported]:
        def post(batch: Batch) -> Received:
            body = batch.model_dump(mode="json") | {"scope": scope, "shared": shared}
            return Received.model_validate(self._server.post("/hooks/transcript", **body))

        if (client := recognise_transcript(Path(path))) is None:
            raise InvalidInputError(f"{path} is gone, or is no transcript of a known client")
        return send(open_transcript(Path(path), client), clean, post)
