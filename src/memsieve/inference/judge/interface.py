"""What a judge is given, and what it says. It only compares; plain code picks the winner."""

from dataclasses import dataclass
from enum import StrEnum

REVISION = 1
"""Rises when a release judges pairs or splits claims otherwise with the same weights.

Stored links are then judged again, as they are when the weights or thresholds change.
"""


class Relation(StrEnum):
    CONFLICT = "conflict"
    """Confidently, the two cannot both be current."""
    DOUBT = "doubt"
    """They may conflict: both are served, marked as disputed."""
    SAME = "same"
    """The newer says nothing that the older does not, so it may be merged into it."""
    INCLUDES = "includes"
    """The newer says all that the older does, and more or in other words, and is served alone."""
    COEXIST = "coexist"


@dataclass(frozen=True, slots=True)
class Pair:
    older: str
    newer: str
