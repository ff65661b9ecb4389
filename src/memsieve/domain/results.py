"""What callers get back. The Python API returns these, and HTTP and `--json` serialise them."""

from datetime import datetime
from typing import Literal

from pydantic import BaseModel, ConfigDict, Field

from memsieve.domain.access import Role
from memsieve.domain.memory import Check, Kind, Origin, Speaker


class Result(BaseModel):
    model_config = ConfigDict(frozen=True, defer_build=True)


class CheckResult(Result):
    """One check of one memory, with its reason."""

    check: Check
    passed: bool
    reason: str


class Verdict(Result):
    """A memory with the outcome of every check."""

    memory_id: str
    text: str
    kind: Kind
    subject: str | None
    scope: str
    created_at: datetime
    asserted_at: datetime
    said_on: str
    """The day of `asserted_at` in its writer's zone. If that is not known, the time in UTC."""
    expires_at: datetime | None
    verified: bool
    agents: list[str]
    person: str | None
    location: str | None
    """`file:line`, for a statement from an instruction file."""
    trust_score: float
    evidence_event_ids: list[str]
    passed: bool
    block_check: Check | None
    block_reason: str | None
    checks: list[CheckResult]
    disputed_with: list[str]
    replaced_by: str | None
    derived_from: list[str]
    """For a distilled rule, the memories that it was made from."""
    packages: list[str] = []
    """The folders of a monorepo that it was written in or about."""
    speaker: Speaker | None = None
    """For an excerpt of a conversation: `user`, `agent`, an agent's `plan`, or `pasted`."""
    session_id: str | None = None
    """The conversation that an excerpt is from."""
    outdated: list[str] = []
    """Names in it that have left the code, and that it is served in spite of."""
    included_in: str | None = None
    """A served memory that says all that it does, if that alone is why it is left out."""
    partly_replaced_by: list[str] = []
    """Memories that replaced some of its claims. `text` has "[…]" in their place."""


class PossibleConflict(Result):
    """A served memory that a new one may contradict."""

    memory_id: str
    text: str


class Replaced(Result):
    """A memory that a new one replaced. It has no text here if a screen holds it too."""

    memory_id: str
    text: str | None
    included: bool = False
    """It still holds, and the new one says all that it does."""
    partly: bool = False
    """Only `text` was replaced, and the rest of it is still served."""


class Remembered(Result):
    """What one write did. It is `merged` if the store had that memory already."""

    memory_id: str
    verdict: Verdict = Field(repr=False)
    merged: bool
    replaced: list[str]
    replaced_memories: list[Replaced]
    possible_conflicts: list[PossibleConflict]
    warnings: list[str]


class Ingested(Result):
    """What storing a session did."""

    session_id: str
    memories_created: int
    memories_merged: int
    memories_skipped: int
    events: int
    redacted: int = 0
    """Texts that mentioned an erased person."""
    warnings: list[str]


class Imported(Result):
    """What an import did, or in a dry run would do. Each problem names its file and line."""

    stored: int
    merged: int
    skipped: int
    retired: int
    blocked: int
    files: int
    sessions: int
    events: int
    redacted: int = 0
    """Texts that mentioned an erased person."""
    problems: list[str]
    warnings: list[str]


class Audit(Result):
    """The verdict on each memory that was recalled."""

    candidates: list[Verdict]
    passed_count: int
    blocked_count: int
    warnings: list[str]

    @classmethod
    def of(cls, candidates: list[Verdict], warnings: list[str]) -> "Audit":
        passed = sum(verdict.passed for verdict in candidates)
        return cls(
            candidates=candidates,
            passed_count=passed,
            blocked_count=len(candidates) - passed,
            warnings=warnings,
        )


class Exclusion(Result):
    """A recalled memory that was blocked, and why."""

    memory_id: str
    check: Check
    reason: str


class Pack(Result):
    """What an agent is told, in `pack_markdown`, beside raw recall in `recall_answer`."""

    pack_id: str
    pack_markdown: str
    included: list[str]
    excluded: list[Exclusion]
    omitted_count: int
    """Memories that passed but did not fit the token budget, or were one look-alike too many."""
    tokens: int
    recall_answer: str
    audit: Audit


class MemoryPage(Result):
    """A page of verdicts, newest first."""

    memories: list[Verdict]
    next_cursor: str | None


class SourceInfo(Result):
    """One agent, session or file that asserted a memory."""

    origin: Origin
    name: str
    line: int | None
    first_at: datetime
    last_at: datetime
    retired_at: datetime | None


class EventInfo(Result):
    """One step of a session, or a piece of evidence."""

    event_id: str
    kind: str
    content: str
    timestamp: datetime | None


class HistoryEntry(Result):
    """Something that happened to a memory."""

    at: datetime
    event: str
    detail: str
    memory_id: str | None = None


class Delivery(Result):
    """How often one agent was handed a memory."""

    agent: str
    first_at: datetime
    last_at: datetime
    times: int


class Story(Verdict):
    """A verdict with its history."""

    stored_text: str | None = None
    """The whole text, if part of it has been replaced."""
    sources: list[SourceInfo]
    evidence: list[EventInfo]
    citations: list[str]
    history: list[HistoryEntry]
    handed_to: list[Delivery]
    ruled: bool
    """For an admin: whether there is a ruling on it to undo."""
    protected: bool
    """Whether a person stands behind it, so that only an admin can replace or forget it."""
    overruled: bool
    """Whether a person has corrected it, or ruled against it."""


class Forgotten(Result):
    """A forgotten memory. A warning says where a copy may still lie."""

    memory_id: str
    status: Literal["forgotten"] = "forgotten"
    warnings: list[str]


class DigestEntry(Result):
    """One memory of a digest."""

    memory_id: str
    text: str
    kind: Kind
    said_on: str
    disputed_with: list[str]
    person: str | None = None


class DigestGroup(Result):
    """A digest's memories of one scope and subject."""

    scope: str
    subject: str | None
    memories: list[DigestEntry]


class Digest(Result):
    """Passing memories by scope and subject."""

    groups: list[DigestGroup]
    markdown: str
    truncated: bool


class Rules(Result):
    """Standing rules that pass, as verdicts and as Markdown."""

    rules: list[Verdict]
    markdown: str
    truncated: bool


class Improved(Rules):
    """The distilled rules that hold now."""

    created: int
    warnings: list[str]


class Dispute(Result):
    """Two memories that a person has to decide between, the newer first."""

    reason: str
    memories: list[Verdict]


class Review(Result):
    """What waits for a person's ruling."""

    disputes: list[Dispute]
    held: list[Verdict]
    truncated: bool


class SessionInfo(Result):
    """One stored conversation."""

    session_id: str
    scope: str
    task: str
    agent: str | None
    started_at: datetime
    repo: str | None
    owner: str | None
    """The name of the key that it was captured with."""
    private: bool
    """Whether it is hidden from every other key."""


class SessionPage(Result):
    """A page of sessions, newest first."""

    sessions: list[SessionInfo]
    next_cursor: str | None


class Timeline(SessionInfo):
    """A session with its events, and the memories that it stated."""

    events: list[EventInfo]
    memories: list[Verdict]


class Node(Result):
    """A repository, session, event or memory in the graph."""

    id: str
    type: Literal["repository", "session", "event", "memory"]
    label: str
    scope: str
    session_id: str | None = None
    passed: bool | None = None
    block_check: Check | None = None
    block_reason: str | None = None
    disputed: bool | None = None


class Edge(Result):
    """How one node bears on another."""

    source: str
    target: str
    type: str


class Graph(Result):
    """A page of memories, with where they came from and what they conflict with."""

    nodes: list[Node]
    edges: list[Edge]
    next_cursor: str | None


class Blocked(Result):
    """A memory that a read withheld, and the check that did it."""

    memory_id: str
    check: Check


class ActivityEntry(Result):
    """One read or write. It holds ids, never a memory's text."""

    id: str
    at: datetime
    agent: str
    action: str
    memory_ids: list[str]
    blocked: list[Blocked]
    note: str | None


class Activity(Result):
    """A page of the activity feed, newest first."""

    activity: list[ActivityEntry]
    next_cursor: str | None


class Access(Result):
    name: str
    role: Role
    namespace: str
    scopes: list[str]
    """The scopes granted. Empty means all."""


class Identity(Access):
    """Who is calling."""

    project: str | None
    """The scope that calls use when they name none."""


class KeyInfo(Access):
    """An API key, without the key itself."""

    created_at: datetime
    revoked_at: datetime | None


class NewKey(KeyInfo):
    """An API key that was just made. It cannot be shown again."""

    key: str


class KeyList(Result):
    """API keys, oldest first."""

    keys: list[KeyInfo]
