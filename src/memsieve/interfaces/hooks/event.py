"""One hook event in Claude Code's terms, whichever client sent it, and that client's replies."""

import hashlib
import json
import os
import re
import sys
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from memsieve.domain.errors import InvalidInputError
from memsieve.text.decoding import decode
from memsieve.worktree.git import checkout_around

_GEMINI_NAMES = {
    "BeforeAgent": "UserPromptSubmit",
    "AfterAgent": "Stop",
    "PreCompress": "PreCompact",
}
_CURSOR_NAMES = {
    "sessionStart": "SessionStart",
    "beforeSubmitPrompt": "UserPromptSubmit",
    "stop": "Stop",
    "sessionEnd": "SessionEnd",
    "preCompact": "PreCompact",
}
# Claude Code's `sdk` is `claude -p`, or an editor that passes on what a person typed.
_PEOPLE = ("", "user", "sdk")
_MACHINE_MADE = re.compile(
    r"\s*(?:Memsieve:|<(?:[a-z]+[-_]notification|(?:teammate|agent|cross-session)-message"
    r"|local-command-[a-z]+|bash-std(?:out|err)|hook_prompt)[\s>])"
)
# `gemini -p` puts what the start of the session added before the prompt.
_ADDED_AT_START = re.compile(r"\A<hook_context>.*?</hook_context>\s*", re.DOTALL)
_PROMPT_END_CHARS = 4_000


@dataclass(frozen=True, slots=True)
class Event:
    client: str
    """`claude-code`, `codex`, `gemini`, `copilot` or `cursor`."""
    name: str
    session: str
    """The client's own id for the session, as its transcript has it. It may be empty."""
    conversation: str | None
    project: Path
    transcript: Path | None
    prompt: str
    source: str
    """Why a session starts: `startup`, `resume`, `clear` or `compact`."""
    is_typed: bool
    """Whether a person wrote the prompt."""
    is_continued: bool
    """Whether the turn that ends is one that a hook asked for."""

    @classmethod
    def parse(
        cls, raw: bytes, client: str | None = None, environment: Mapping[str, str] = os.environ
    ) -> "Event":
        """`client` is the one whose config holds the hook, if the hook's flags say."""
        fields = _fields(raw)

        def text(*names: str) -> str:
            name = next(filter(fields.get, names), names[0])
            value = fields.get(name)
            if not isinstance(value, str | None):
                raise InvalidInputError(f"the event's {name} is not a string")
            return value or ""

        # Copilot CLI sends this one event without a name, and in another spelling.
        name = text("hook_event_name") or ("SubagentStart" if "agentName" in fields else "")
        if not name:
            raise InvalidInputError("the event has no hook_event_name")
        client = _client(fields, client, environment)
        name = (_GEMINI_NAMES | _CURSOR_NAMES).get(name, name)
        subagent, source = text("agent_id"), text("source")
        session = text("parent_agent_id") if client == "copilot" else ""
        session = session or text("conversation_id", "session_id", "sessionId")
        if name == "Stop" and client == "copilot" and subagent:
            name = "SubagentStop"
        if name == "SessionStart" and source in ("", "new"):
            source = "startup"
        folder = _path(text("cwd") or _workspace(fields)).absolute()
        # Cursor does not say what its transcripts hold.
        transcript = "" if client == "cursor" else text("transcript_path", "transcriptPath")
        prompt = _ADDED_AT_START.sub("", text("prompt"))
        return cls(
            client=client,
            name=name,
            session=session,
            conversation=_conversation(session, subagent),
            project=_project(folder, environment),
            transcript=folder / _path(transcript) if transcript else None,
            prompt=prompt,
            source=source,
            is_typed=source in _PEOPLE and not subagent and not _MACHINE_MADE.match(prompt),
            is_continued=bool(fields.get("stop_hook_active") or fields.get("loop_count")),
        )

    def with_context(self, text: str) -> str:
        """The reply that adds `text` to what the model is sent."""
        if self.client == "copilot":
            return _line({"additionalContext": text})
        if self.client == "cursor":
            goes_on = {"continue": True} if self.name == "UserPromptSubmit" else {}
            return _line({**goes_on, "additional_context": text})
        is_renamed = self.client == "gemini" and self.name == "UserPromptSubmit"
        name = "BeforeAgent" if is_renamed else self.name
        return _line({"hookSpecificOutput": {"hookEventName": name, "additionalContext": text}})

    def with_another_turn(self, text: str) -> str:
        """The reply to `Stop` that has the agent act on `text`, which starts with "Memsieve:"."""
        if self.client == "claude-code":
            return self.with_context(text)
        if self.client == "cursor":
            return _line({"followup_message": text})
        return _line({"decision": "block", "reason": text})


def ends_of(prompt: str, chars: int = _PROMPT_END_CHARS) -> str:
    """In a long prompt, the request stands before or after what was pasted."""
    prompt = prompt.strip()
    return prompt if len(prompt) <= 2 * chars else f"{prompt[:chars]}\n{prompt[-chars:]}"


def _line(reply: Mapping[str, object]) -> str:
    return json.dumps(reply, ensure_ascii=False) + "\n"


def _fields(raw: bytes) -> dict[str, Any]:
    if not raw.strip():
        raise InvalidInputError("stdin is empty, and should hold one hook event as JSON")
    try:
        # PowerShell pipes UTF-16 or adds a BOM. The locale never has a say.
        fields = json.loads(decode(raw, "replace"), strict=False)
    except (ValueError, RecursionError):
        raise InvalidInputError("stdin is not JSON") from None
    if not isinstance(fields, dict):
        raise InvalidInputError("stdin is not a JSON object")
    return fields


def _client(fields: Mapping[str, Any], named: str | None, environment: Mapping[str, str]) -> str:
    """Copilot CLI and Cursor also run Claude Code's hooks, so that name proves nothing."""
    if named not in (None, "claude-code"):
        return str(named)
    name = fields.get("hook_event_name")
    if "cursor_version" in fields or name in _CURSOR_NAMES:
        return "cursor"
    # Only its hooks get this one. COPILOT_CLI also reaches a client that its agent starts.
    if "COPILOT_PROJECT_DIR" in environment:
        return "copilot"
    if named:
        return named
    if "GEMINI_PROJECT_DIR" in environment or name in _GEMINI_NAMES:
        return "gemini"
    is_rollout = Path(str(fields.get("transcript_path"))).name.startswith("rollout-")
    return "codex" if "turn_id" in fields or is_rollout else "claude-code"


def _workspace(fields: Mapping[str, Any]) -> str:
    """Cursor runs a user's hooks in `~/.cursor`, and spells a Windows folder `/c:/…`."""
    match fields.get("workspace_roots"):
        case [str(root), *_]:
            return re.sub(r"\A/(?=[A-Za-z]:)", "", root)
    return ""


def _project(folder: Path, environment: Mapping[str, str]) -> Path:
    """Claude Code's `cwd` follows the agent's `cd`, which outside git would change the scope."""
    start = Path(environment.get("CLAUDE_PROJECT_DIR") or folder)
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
