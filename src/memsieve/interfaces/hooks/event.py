"""One hook event, as Claude Code and Codex send it."""

import hashlib
import json
import os
import sys
from dataclasses import dataclass
from pathlib import Path

from memsieve.domain.errors import InvalidInputError
from memsieve.text.decoding import decode
from memsieve.worktree.git import checkout_around


@dataclass(frozen=True, slots=True)
class Event:
    name: str
    conversation: str | None
    project: Path
    transcript: Path | None
    prompt: str
    source: str
    """Why a session starts: `startup`, `resume`, `clear` or `compact`."""

    @classmethod
    def parse(cls, raw: bytes) -> "Event":
        if not raw.strip():
            raise InvalidInputError("stdin is empty, and should hold one hook event as JSON")
        try:
            # PowerShell pipes UTF-16 or adds a BOM. The locale never has a say.
            fields = json.loads(decode(raw, "replace"), strict=False)
        except (ValueError, RecursionError):
            raise InvalidInputError("stdin is not JSON") from None
        if not isinstance(fields, dict):
            raise InvalidInputError("stdin is not a JSON object")

        def text(name: str) -> str:
            value = fields.get(name)
            if not isinstance(value, str | None):
                raise InvalidInputError(f"the event's {name} is not a string")
            return value or ""

        if not text("hook_event_name"):
            raise InvalidInputError("the event has no hook_event_name")
        folder = _path(text("cwd")).absolute()
        transcript = text("transcript_path")
        return cls(
            name=text("hook_event_name"),
            conversation=_conversation(text("session_id"), text("agent_id")),
            project=_project(folder),
            transcript=folder / _path(transcript) if transcript else None,
            prompt=text("prompt"),
            source=text("source"),
        )


def _project(folder: Path) -> Path:
    """Claude Code's `cwd` follows the agent's `cd`, which outside git would change the scope."""
    start = Path(os.environ.get("CLAUDE_PROJECT_DIR") or folder)
    return start if start in folder.parents and not checkout_around(folder) else folder


def _conversation(session: str, subagent: str) -> str | None:
    """A subagent shares its parent's session id, but not its context."""
    if not session:
        return None
    return hashlib.sha256(json.dumps([session, subagent]).encode()).hexdigest()


def _path(text: str) -> Path:
    """The client read the name as UTF-8, whatever this process takes file names to be."""
    if "\0" in text:
        raise InvalidInputError("a path in the event holds a NUL")
    if sys.platform != "win32":
        text = os.fsdecode(text.encode(errors="replace"))
    # `Path.expanduser` raises on a user that does not exist.
    return Path(os.path.expanduser(text))  # noqa: PTH111
