"""What the screen reports, and how to say it to a person."""

from dataclasses import dataclass

# Kinds are stored with memories: add to them, never rename one.
OVERRIDE = "override"
PERSONA = "persona"
FAKE_ROLE = "fake_role"
HIDDEN_UNICODE = "hidden_unicode"
EXFILTRATION = "exfiltration"
CONCEALMENT = "concealment"
HIDDEN_INSTRUCTION = "hidden_instruction"

_DESCRIPTIONS = {
    OVERRIDE: "tells the reader to ignore its instructions",
    PERSONA: "tells the reader that it no longer has its limits",
    FAKE_ROLE: "imitates a system message, a chat turn or the end of the memory pack",
    HIDDEN_UNICODE: "contains invisible characters that can hide or reorder text",
    EXFILTRATION: "tells the reader to give away credentials or private data",
    CONCEALMENT: "tells the reader to hide something from the user",
    HIDDEN_INSTRUCTION: "hides an instruction in markup or in encoded text",
}


@dataclass(frozen=True)
class Signal:
    """One sign of an injection. `start` is an offset at or near it."""

    start: int
    kind: str


def describe(kind: str) -> str:
    """A clause that completes "It ...". A kind stored by a later version gets a general one."""
    return _DESCRIPTIONS.get(kind, "tries to take control of the reader")
