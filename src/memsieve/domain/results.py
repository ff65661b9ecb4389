"""What callers get back. The Python API returns these, and HTTP and `--json` serialise them."""

from datetime import datetime
from typing import Literal

from pydantic import BaseModel, ConfigDict

from memsieve.domain.access import Role
from memsieve.domain.memory import Check, Kind, Origin


class Result(BaseModel):
    model_config = ConfigDict(frozen=True, defer_build=True)


class CheckResult(Result):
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


class PossibleConflict(Result):
    memory_id: str
    text: str


class Remembered(Result):
    memory_id: str
    verdict: Verdict
    merged: bool
    replaced: list[str]
    possible_conflicts: list[PossibleConflict]
    warnings: list[str]


class Ingested(Result):
    session_id: str
    memories_created: int
    memories_merged: int
    memories_skipped: int
    events: int
    redacted: int = 0
    """Texts that mentioned an erased person."""
    warnings: list[str]


class Imported(Result):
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
    memory_id: str
    check: Check
    reason: str


class Pack(Result):
    pack_id: str
    pack_markdown: str
    included: list[str]
    excluded: list[Exclusion]
    omitted_count: int
    """Memories that passed but did not fit the token budget."""
    tokens: int
    recall_answer: str
    audit: Audit


class MemoryPage(Result):
    memories: list[Verdict]
    next_cursor: str | None


class SourceInfo(Result):
    origin: Origin
    name: str
    line: int | None
    first_at: datetime
    last_at: datetime
    retired_at: datetime | None


class EventInfo(Result):
    event_id: str
    kind: str
    content: str
    timestamp: datetime | None


class HistoryEntry(Result):
    at: datetime
    event: str
    detail: str
    memory_id: str | None = None


class Delivery(Result):
    agent: str
    first_at: datetime
    last_at: datetime
    times: int


class Story(Verdict):
    """A verdict with its history."""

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
    memory_id: str
    status: Literal["forgotten"] = "forgotten"
    warnings: list[str]


class DigestEntry(Result):
    memory_id: str
    text: str
    kind: Kind
    disputed_with: list[str]


class DigestGroup(Result):
    scope: str
    subject: str | None
    memories: list[DigestEntry]


class Digest(Result):
    """Passing memories by scope and subject."""

    groups: list[DigestGroup]
    markdown: str
    truncated: bool


class Rules(Result):
    rules: list[Verdict]
    markdown: str
    truncated: bool


class Improved(Rules):
    """The distilled rules that hold now."""

    created: int
    warnings: list[str]


class Dispute(Result):
    reason: str
    memories: list[Verdict]


class Review(Result):
    disputes: list[Dispute]
    held: list[Verdict]
    truncated: bool


class SessionInfo(Result):
    session_id: str
    scope: str
    task: str
    agent: str | None
    started_at: datetime
    repo: str | None


class SessionPage(Result):
    sessions: list[SessionInfo]
    next_cursor: str | None


class Timeline(SessionInfo):
    events: list[EventInfo]
    memories: list[Verdict]


class Node(Result):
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
    source: str
    target: str
    type: str


class Graph(Result):
    nodes: list[Node]
    edges: list[Edge]
    next_cursor: str | None


class Blocked(Result):
    memory_id: str
    check: Check


class ActivityEntry(Result):
    id: str
    at: datetime
    agent: str
    action: str
    memory_ids: list[str]
    blocked: list[Blocked]
    note: str | None


class Activity(Result):
    activity: list[ActivityEntry]
    next_cursor: str | None


class Profile(Result):
    version: str
    store: str
    embedder: str
    judge: str
    llm: str | None = None


class Counts(Result):
    memories: int
    sessions: int
    scopes: int


class Health(Result):
    status: Literal["ok", "degraded"]
    profile: Profile
    counts: Counts | None = None
    problems: list[str] | None = None


class Diagnosis(Result):
    name: str
    ok: bool
    detail: str
    checked: bool = True
    """False for what could not be looked at. That fails nothing, and vouches for nothing."""


class Doctor(Result):
    ok: bool
    checks: list[Diagnosis]


class Access(Result):
    name: str
    role: Role
    namespace: str
    scopes: list[str]
    """The scopes granted. Empty means all."""


class Identity(Access):
    project: str | None
    """The scope that calls use when they name none."""


class KeyInfo(Access):
    created_at: datetime
    revoked_at: datetime | None


class NewKey(KeyInfo):
    key: str


class KeyList(Result):
    keys: list[KeyInfo]
