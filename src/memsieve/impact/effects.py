"""What each kind of change does to each way of using a column."""

from dataclasses import dataclass

from memsieve.domain.catalog import Use, Way
from memsieve.domain.impact import Effect
from memsieve.impact.data_types import are_alike

UPSTREAM = "upstream"
"""The cause of an effect that only follows from another asset's."""
PASTED = "pasted"
DUPLICATE = "duplicate"
STALE = "stale"
STALE_STAR = "stale_star"
GONE = "gone"
UNSEEN = "unseen"

RISKS = frozenset(
    {
        *(Way.OPERAND, Way.TYPED, Way.FROZEN, Way.CONTRACT, Way.FIXTURE, Way.CONFIG),
        *(Way.SETTING, Way.DELETES, Way.INDEXED, Way.MENTION, Way.CUSTOM),
    }
)
"""Causes through which an asset may fail, though it is not known to."""
REFUSALS = (Way.RIVAL, Way.CLOSED, Way.LOADS, Way.FROZEN)
"""The ways that a new name breaks."""

_DOUBTS = (Way.UNCOMPILED, Way.UNSURE, Way.MENTION, Way.CUSTOM)
_INDIRECT = (Way.DECLARED, Way.ROW, Way.SHIFT)

Outcome = tuple[Effect, str] | None
"""An effect with its cause."""


@dataclass(frozen=True, slots=True)
class Retype:
    old: str | None = None
    new: str | None = None
    platform: str | None = None

    @property
    def only_resizes(self) -> bool:
        return are_alike(self.old, self.new, self.platform)


def of_removal(way: Way) -> Outcome:
    if way in _DOUBTS:
        return Effect.UNKNOWN, way
    if way in (*_INDIRECT, Way.SETTING, Way.DELETES, Way.INDEXED):
        return Effect.DEPENDS, way
    if way in (Way.STAR, Way.KEPT):
        return Effect.LOSES_COLUMN, way
    is_needed = way.names_it or way in (Way.SHARED, Way.INSERTS, Way.FROZEN)
    return (Effect.BREAKS, way) if is_needed else None


def of_staleness(way: Way) -> Outcome:
    """The column stays, and gets no new values."""
    if way in _DOUBTS:
        return Effect.UNKNOWN, way
    if way is Way.STAR:
        return Effect.LOSES_COLUMN, STALE_STAR
    is_read = way.names_it or way in (*_INDIRECT, Way.FEEDS, Way.SHARED)
    return (Effect.DEPENDS, STALE) if is_read else None


def of_addition(way: Way, *, is_listed: bool) -> Outcome:
    if way in REFUSALS and not (way is Way.CLOSED and is_listed):
        return Effect.BREAKS, way
    if way is Way.CUSTOM:
        return Effect.UNKNOWN, way
    return (Effect.DEPENDS, way) if way is Way.STAR else None


def of_retype(use: Use, retype: Retype, *, is_exact: bool) -> Outcome:
    """`is_exact` if the column in question has the new type itself, and is not computed from it."""
    way = Way.OPERAND if use.way is Way.POSITION else use.way
    if way in (Way.RIVAL, Way.CLOSED, Way.LISTED, Way.LOADS, Way.INSERTS, Way.KEPT):
        return None
    if retype.only_resizes and way in RISKS - {Way.FROZEN}:
        return (Effect.DEPENDS, Way.FEEDS) if use.asset != use.upstream else None
    if way in _DOUBTS:
        return Effect.UNKNOWN, way
    if way in (Way.CONTRACT, Way.FROZEN) and is_exact and retype.new:
        if are_alike(use.output, retype.new, retype.platform):
            return None
        if not retype.only_resizes and (use.output or retype.old):
            return Effect.BREAKS, way
    return Effect.DEPENDS, way
