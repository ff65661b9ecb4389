"""Deleting a session, and pruning tool output."""

from typing import Annotated

from pydantic import Field

from memsieve.domain.fields import Name
from memsieve.domain.requests import ScopeRequest, TimelineRequest
from memsieve.domain.results import Result, Verdict
from memsieve.domain.settings import MOST_DAYS


class DeleteSessionRequest(TimelineRequest):
    dry_run: bool = False
    plan: Name | None = None


class SessionDeletion(Result):
    """What deleting a session took, or with `dry_run` would take."""

    session_id: str
    scope: str
    task: str
    subagents: int
    """The sessions of its subagents, which go with it and are counted in the rest."""
    events: int
    records: int
    memories: list[Verdict]
    """The other memories that go: those that nothing else stated, and rules made from them."""
    kept: list[Verdict]
    """Those that were also stated elsewhere. They lose it as a source and as evidence."""
    plan: str
    dry_run: bool
    warnings: list[str]


class PruneRequest(ScopeRequest):
    days: Annotated[int, Field(ge=0, le=MOST_DAYS)] | None = None
    include_kept: bool = False
    dry_run: bool = False


class Pruned(Result):
    """The tool output that was pruned, or with `dry_run` would be."""

    events: int
    characters: int
    dry_run: bool
