"""What only the console asks for and gets. None of it is public."""

from datetime import datetime
from enum import StrEnum
from typing import Annotated

from pydantic import Field

from memsieve.domain import limits
from memsieve.domain.fields import Name, Query, Request
from memsieve.domain.memory import Check, Kind
from memsieve.domain.requests import AuditRequest, PageRequest, TimelineRequest
from memsieve.domain.results import EventInfo, Graph, MemoryPage, Result, SessionInfo, Verdict


class Status(StrEnum):
    """What a list of memories can be narrowed to: an outcome, or the check that blocks."""

    PASSED = "passed"
    DISPUTED = "disputed"
    BLOCKED = "blocked"
    SECRET = "secret"
    INJECTION = "injection"
    EVIDENCE = "evidence"
    STALENESS = "staleness"
    CONTRADICTION = "contradiction"

    def fits(self, verdict: Verdict) -> bool:
        if verdict.block_check:
            return self in (Status.BLOCKED, Status(verdict.block_check))
        return self is Status.PASSED or (self is Status.DISPUTED and bool(verdict.disputed_with))


class Period(StrEnum):
    DAY = "day"
    MONTH = "month"
    QUARTER = "quarter"


class FindRequest(PageRequest):
    query: Query | None = None
    verdict: Status | None = None
    kind: Kind | None = None


class CompareRequest(AuditRequest):
    agent: Name | None = None
    """Whose eyes to look through."""


class NeighbourhoodRequest(PageRequest):
    memory_id: Name | None = None
    session_id: Name | None = None


class ReplayRequest(TimelineRequest):
    start: Annotated[int, Field(ge=0, le=limits.SESSION_EVENTS * 1_000)] = 0


class BlocksRequest(Request):
    scope: Name | None = None
    period: Period = Period.DAY


class Found(MemoryPage):
    gave_up: bool
    """The page is short because the search was cut off, not because nothing more fits."""


class Neighbourhood(Graph):
    focus: str | None
    truncated: bool


class Step(Result):
    event: EventInfo
    memories: list[Verdict]


class Replay(SessionInfo):
    """A stretch of a session's events, each with the memories that it backs."""

    steps: list[Step]
    start: int
    events: int
    next_start: int | None
    previous_start: int | None
    uncited: list[Verdict]
    """After the last event: its memories that no event backs."""
    truncated: bool


class Blocks(Result):
    """How often each check blocked a recalled memory, in equal spans of time."""

    starts: list[datetime]
    counts: dict[Check, list[int]]
    truncated: bool
