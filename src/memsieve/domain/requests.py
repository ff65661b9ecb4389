"""What callers may ask for. Every interface validates through these."""

from enum import StrEnum
from typing import Annotated, Self

from pydantic import ConfigDict, Field, model_validator

from memsieve.domain import limits
from memsieve.domain.access import Role
from memsieve.domain.fields import (
    Content,
    Count,
    Moment,
    Name,
    Names,
    Note,
    Query,
    Request,
    Subject,
    Text,
    Tokens,
    Trust,
    ZonedMoment,
)
from memsieve.domain.memory import Kind, Outcome

DEFAULT_TOP_K = 12
DEFAULT_MAX_TOKENS = 4_000
DEFAULT_PAGE = 100

Scope = Annotated[Name | None, Field(description="A project or topic.")]
Reader = Annotated[
    Name | None, Field(description="Only this person's memories and the shared ones.")
]
AsOf = Annotated[Moment | None, Field(description="Reads the past, by the memories' own dates.")]
TopK = Annotated[Count, Field(description="The most memories to use.")]
Budget = Annotated[
    Tokens | None, Field(description=f"The token budget. Default: {DEFAULT_MAX_TOKENS:,}.")
]


class Claim(Request):
    text: Text
    """One claim that stands by itself, or with the kind `record` a document."""
    kind: Kind = Kind.FACT
    subject: Subject | None = None
    """A short topic."""
    created_at: ZonedMoment | None = None
    """When it was said. Give your user's UTC offset, so that a pack shows their day."""
    expires_at: Moment | None = None
    """When it stops being true."""
    verified: bool | None = None
    """A person has checked it, so only an admin can replace it. For admins."""
    trust_score: Trust | None = None
    """Fixes its trust, from 0 to 1. For admins."""
    agents: Names | None = None
    """Reserves it for these agents."""
    person: Name | None = None
    """The id of the user or customer whose own it is. Without one it is shared."""

    @model_validator(mode="after")
    def _fits_its_kind(self) -> Self:
        if self.kind is not Kind.RECORD and len(self.text) > limits.CLAIM_CHARS:
            raise ValueError(
                f"text: a memory holds at most {limits.CLAIM_CHARS:,} characters; "
                "store a longer document with kind `record`"
            )
        return self

    @property
    def sets_trust(self) -> bool:
        return bool(self.verified) or self.trust_score is not None


class RememberRequest(Claim):
    scope: Scope = None
    supersedes: Name | None = None
    """The id of the memory that it corrects."""
    evidence: Annotated[list[Text], Field(max_length=limits.LIST_ITEMS)] | None = None
    """What shows it, such as a command's output."""


class SessionMemory(Claim):
    model_config = ConfigDict(coerce_numbers_to_str=True)

    memory_id: Name | None = None
    supersedes_id: Name | None = None
    unsupported: bool = False
    reinforcement_count: Annotated[int, Field(ge=0, le=1_000_000)] = 0
    evidence_event_ids: Annotated[list[Name], Field(max_length=limits.PAGE_ITEMS)] | None = None


class _Transcript(Request):
    """Transcripts come from other tools, whose extra fields are no mistake."""

    model_config = ConfigDict(extra="ignore", coerce_numbers_to_str=True)


class SessionEvent(_Transcript):
    """One message, call or result."""

    event_id: Name | None = None
    kind: Name
    content: Content
    timestamp: ZonedMoment | None = None


class SessionRepo(_Transcript):
    name: Name
    url: Note | None = None


class SessionInput(_Transcript):
    """A conversation for `ingest`. Sending it again adds only what is new.

    The ids of its events and memories need only be unique within it. Without `memories`, events of
    the kinds `user` and `assistant` become excerpts; `decision`, `lesson`, `rule`, `fact`,
    `config`, `incident` and `correction` become memories as written; and `fix` becomes a lesson
    with the `error` and `cause` before it. Other kinds are only stored.
    """

    session_id: Name
    task: Content
    agent: Name | None = None
    started_at: ZonedMoment | None = None
    repo: SessionRepo | None = None
    events: Annotated[list[SessionEvent], Field(max_length=limits.SESSION_EVENTS)]
    memories: Annotated[list[SessionMemory], Field(max_length=limits.SESSION_MEMORIES)] | None = (
        None
    )


class IngestRequest(Request):
    session: SessionInput
    scope: Scope = None
    records: bool = False
    """Stores each event as a record."""
    private: bool = False
    """Hides the conversation, but not its memories, from every other key."""
    person: Name | None = None
    """Makes its memories and excerpts this person's own."""

    @model_validator(mode="after")
    def _keeps_its_word(self) -> Self:
        if self.private and self.records:
            raise ValueError("private: cannot go with `records`, which stores each event for all")
        return self


class AuditRequest(Request):
    query: Query
    """What the agent is about to do."""
    top_k: TopK = DEFAULT_TOP_K
    scope: Scope = None
    as_of: AsOf = None
    person: Reader = None


class PackRequest(AuditRequest):
    max_tokens: Budget = None
    conversation: Name | None = None
    """Leaves out what earlier packs for this conversation have included."""


class PageRequest(Request):
    scope: Scope = None
    limit: Count = DEFAULT_PAGE
    cursor: Annotated[str, Field(pattern=r"^[0-9]{0,18}$")] | None = None
    """The `next_cursor` of the page before."""

    @property
    def position(self) -> int | None:
        return int(self.cursor) if self.cursor else None


class OwnPageRequest(PageRequest):
    person: Name | None = None
    """Only what is this person's own, and nothing that is shared."""


class LookupRequest(PageRequest):
    query: Query | None = None
    """Only the memories that match this, best first."""
    under: Name | None = None
    """Every scope whose name starts with this."""
    subjects: Annotated[list[Subject], Field(max_length=limits.PAGE_ITEMS)] | None = None
    """Only the memories with one of these subjects, in any letter case."""
    person: Reader = None

    @model_validator(mode="after")
    def _asks_one_way(self) -> Self:
        if (self.scope and self.under) or (self.query and self.subjects is not None):
            raise ValueError("give `scope` or `under`, and `query` or `subjects`, but not both")
        return self


class DigestRequest(Request):
    scope: Scope = None
    query: Query | None = None
    kind: Kind | None = None
    max_tokens: Budget = None
    person: Reader = None


class ScopeRequest(Request):
    scope: Scope = None


class MemoryRequest(Request):
    memory_id: Name


class OwnMemoryRequest(MemoryRequest):
    person: Name | None = None
    """Whose it has to be."""


class TimelineRequest(Request):
    session_id: Name
    scope: Scope = None


class OwnTimelineRequest(TimelineRequest):
    person: Name | None = None
    """Whose it has to be."""


class ShareRequest(TimelineRequest):
    shared: bool = True
    """False makes it private again."""


class UpdateRequest(Request):
    """Only the fields that are given change. A null clears `agents` or `expires_at`."""

    agents: Names | None = None
    verified: bool | None = None
    expires_at: Moment | None = None


class ForgetRequest(OwnMemoryRequest):
    reason: Note | None = None
    """Kept in the activity feed."""


class FeedbackRequest(MemoryRequest):
    outcome: Outcome
    note: Note | None = None


class Ruling(StrEnum):
    KEEP = "keep"
    KEEP_BOTH = "keep_both"
    RELEASE = "release"
    UNDO = "undo"


class RulingRequest(MemoryRequest):
    ruling: Ruling
    other_id: Name | None = None
    """The other side. Default: all of them."""


class ScreenItem(Request):
    model_config = ConfigDict(coerce_numbers_to_str=True)

    text: Annotated[Text, Field(max_length=limits.CLAIM_CHARS)]
    created_at: ZonedMoment | None = None
    person: Name | None = None
    id: Name | None = None
    """Its `memory_id` in the result."""


class ScreenRequest(Request):
    memories: Annotated[list[ScreenItem], Field(max_length=limits.SCREEN_ITEMS)]
    person: Name | None = None
    """For the items that name none."""

    @model_validator(mode="after")
    def _has_distinct_ids(self) -> Self:
        ids = [item.id for item in self.memories if item.id]
        if len(set(ids)) < len(ids):
            raise ValueError("id: two memories have the same one")
        return self


class ImportRequest(Request):
    scope: Scope = None
    at: ZonedMoment | None = None
    source: Name | None = None
    format: Name | None = None
    dry_run: bool = False


class KeyRequest(Request):
    name: Name
    role: Role
    namespace: Name
    scopes: Names = Field(default_factory=list)


class RevokeRequest(Request):
    name: Name
    namespace: Name | None = None
