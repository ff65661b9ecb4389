"""What every client's transcript is read into."""

import json
import re
import unicodedata
from collections.abc import Iterator
from dataclasses import dataclass, field
from datetime import UTC, datetime
from enum import StrEnum
from typing import Any, Protocol

from memsieve.domain.fields import UNSTORABLE

_TERMINAL_CODE = re.compile(r"\x1b\[[0-9;?]*[A-Za-z]")
_SHELL_TOOLS = {
    *("bash", "powershell", "shell", "shell_command", "exec_command", "local_shell"),
    *("container.exec", "run_shell_command", "run_terminal_cmd", "execute_command"),
}
_EDIT_TOOLS = {
    *("edit", "multiedit", "write", "notebookedit"),
    *("apply_patch", "write_file", "replace", "create"),
}
_MEDIA = {"image", "input_image", "document", "audio", "input_audio"}
_DEEPEST = 8


class Fields(dict[str, Any]):
    """A JSON object that another program wrote, so no field can be relied on."""

    def first(self, *names: str) -> Any:
        """The first of these fields that holds something, or else the last."""
        return next(filter(None, map(self.get, names)), self.get(names[-1]))

    def string(self, name: str) -> str:
        return _string(self.get(name))

    def label(self, name: str) -> str:
        """A type, role or status, whatever its case, width and padding."""
        return unicodedata.normalize("NFKC", self.string(name)).casefold().strip(" .")

    def identifier(self, *names: str) -> str:
        return _identifier(self.first(*names))

    def mapping(self, name: str) -> "Fields":
        return mapping(self.get(name))

    def moment(self, name: str) -> datetime | None:
        """Clients write UTC wherever they run, so that is taken to be this machine's zone."""
        value = self.get(name)
        try:
            if isinstance(value, int | float) and value > 10**8:
                return datetime.fromtimestamp(
                    value / 1000 if value > 10**11 else value, UTC
                ).astimezone()
            at = datetime.fromisoformat(_string(value).strip().upper())
            zone = at.tzinfo if at.utcoffset() else None
            return at.replace(tzinfo=at.tzinfo or UTC).astimezone(UTC).astimezone(zone)
        except (ValueError, OverflowError, OSError):
            return None


class StepKind(StrEnum):
    """The `kind` of the stored event."""

    USER = "user"
    ASSISTANT = "assistant"
    DELEGATION = "delegation"
    """What one agent asks of another. The client files it under the user's role."""
    CLIENT = "client"
    """A slash command or a shell escape."""
    COMMAND = "command"
    EDIT = "edit"
    TOOL_CALL = "tool_call"
    TOOL_RESULT = "tool_result"
    TOOL_ERROR = "tool_error"
    MEMORY_CALL = "memory_call"
    MEMORY_RESULT = "memory_result"

    @property
    def is_result(self) -> bool:
        return self in (StepKind.TOOL_RESULT, StepKind.TOOL_ERROR)


@dataclass(frozen=True, slots=True)
class Step:
    session_id: str
    kind: StepKind
    text: str
    at: datetime | None
    native_id: str = ""
    """The client's own id for it, if it has one."""
    call_id: str = ""
    """Shared by a tool call, its result, and what the user said in refusing it."""
    follows: str = ""
    """For a user's message, the client's id of what it answers. A second one there is a rewind."""


@dataclass(frozen=True, slots=True)
class Record:
    line: int
    end: int
    """The offset at which reading resumes after it."""
    fields: Fields = field(default_factory=Fields)
    text: str = ""
    problem: str | None = None


@dataclass(frozen=True, slots=True)
class Header:
    session_id: str
    folder: str = ""
    repo_url: str = ""
    is_delegated: bool = False
    forked_from: str = ""


class Reader(Protocol):
    """One client's module."""

    def recognises(self, fields: Fields) -> bool: ...

    def read_header(self, fields: Fields) -> Header | None:
        """None if this record does not name the session."""
        ...

    def steps(self, fields: Fields, header: Header) -> Iterator[Step]: ...


def _string(value: object) -> str:
    return UNSTORABLE.sub("\ufffd", value) if isinstance(value, str) else ""


def _identifier(value: object) -> str:
    return str(value) if type(value) is int else _string(value).strip()


def mapping(value: object) -> Fields:
    return Fields(value if isinstance(value, dict) else {})


def mappings(value: object) -> list[Fields]:
    items = value if isinstance(value, list) else []
    return [Fields(each) for each in items if isinstance(each, dict)]


def parsed(value: object) -> object:
    """Some fields hold JSON in a string."""
    if isinstance(value, str) and value.lstrip().startswith("{"):
        try:
            return json.loads(value)
        except (ValueError, RecursionError):
            return value
    return value


def texts_of(content: object) -> list[str]:
    """The words of a string, a content block or a list of either, without hidden reasoning."""
    texts = []
    for part in content if isinstance(content, list) else [content]:
        if isinstance(part, str):
            texts.append(_string(part))
        elif mapping(part).string("type") in _MEDIA:
            texts.append("[attachment]")
        elif not mapping(part).get("thought"):
            texts.append(mapping(part).string("text"))
    return [text for text in texts if text.strip()]


def output_of(content: object) -> str:
    return _TERMINAL_CODE.sub("", "\n".join(texts_of(content)))


def exited(code: int, output: str) -> tuple[StepKind, str]:
    if code:
        return StepKind.TOOL_ERROR, f"Exit code {code}\n{output}"
    return StepKind.TOOL_RESULT, output


def describe_call(name: str, arguments: object) -> tuple[StepKind, str]:
    """A shell call is its command line. Any other is its name, then a line for each argument."""
    if name.lower() in _SHELL_TOOLS:
        command = _command_line(mapping(arguments).first("command", "cmd") or arguments)
        if command.strip():
            is_patch = command.startswith("apply_patch")
            return StepKind.EDIT if is_patch else StepKind.COMMAND, command
    kind = StepKind.EDIT if name.lower() in _EDIT_TOOLS else StepKind.TOOL_CALL
    return kind, "\n".join([name or "tool", *_argument_lines("", arguments, _DEEPEST)])


def _command_line(command: object) -> str:
    if not isinstance(command, list):
        return _string(command)
    words = [_identifier(word) for word in command]
    if len(words) == 3 and words[1].lower() in ("-c", "-lc", "-command", "/c"):
        return words[2]
    return " ".join(f'"{word}"' if " " in word else word for word in words)


def _argument_lines(name: str, value: object, depth: int) -> Iterator[str]:
    """Not JSON, whose escapes would hide a quotation from forgetting."""
    if isinstance(value, dict | list):
        items = value.items() if isinstance(value, dict) else ((name, each) for each in value)
        for key, each in items if depth else ():
            yield from _argument_lines(_string(key), each, depth - 1)
    elif value is not None:
        text = _string(value) if isinstance(value, str) else json.dumps(value)
        yield f"{name}: {text}" if name else text
