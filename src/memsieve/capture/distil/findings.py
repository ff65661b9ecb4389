"""What distilling yields, and the part that an event plays in it."""

import re
from dataclasses import dataclass
from enum import Enum, auto

from memsieve.domain.memory import Event, Kind


@dataclass(frozen=True, slots=True)
class Finding:
    text: str
    kind: Kind
    event_ids: tuple[str, ...]
    quote: str = ""
    """The words that it was made from, if it is not those words itself."""


class Part(Enum):
    USER = auto()
    ASSISTANT = auto()
    COMMAND = auto()
    CALL = auto()
    RESULT = auto()
    ERROR = auto()
    CAUSE = auto()
    FIX = auto()
    OTHER = auto()


_KINDS = {
    Part.USER: "user prompt human user_message user_prompt user_input correction user_correction"
    " user_feedback",
    Part.ASSISTANT: "assistant assistant_message agent agent_message ai model response answer",
    Part.COMMAND: "command cmd shell bash terminal exec shell_command",
    Part.CALL: "tool_call tool_use function_call action",
    Part.RESULT: "tool_result tool tool_output function_result result output command_output"
    " command_result stdout observation test test_result success",
    Part.ERROR: "error tool_error command_error failure exception test_failure",
    Part.CAUSE: "cause root_cause diagnosis",
    Part.FIX: "fix solution resolution workaround",
}
_PARTS = {kind: part for part, kinds in _KINDS.items() for kind in kinds.split()}
_SPEAKER = re.compile(r"(user|human|assistant): *", re.IGNORECASE)


def part_of(kind: str) -> Part:
    return _PARTS.get(re.sub(r"[\s.-]+", "_", kind.casefold()), Part.OTHER)


@dataclass(frozen=True, slots=True)
class Turn:
    """An event, with its free-form kind understood."""

    id: str
    kind: str
    part: Part
    text: str

    @classmethod
    def of(cls, event: Event) -> "Turn":
        kind, part, text = event.kind.casefold(), part_of(event.kind), event.content
        # A bare `message` could be anybody's, unless it says whose it is.
        if kind == "message" and (speaker := _SPEAKER.match(text)):
            part, text = _PARTS[speaker[1].lower()], text[speaker.end() :]
        return cls(event.event_id, kind, part, text)
