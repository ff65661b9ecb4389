"""Requests to erase a person, and what comes of them."""

from enum import StrEnum
from itertools import groupby
from typing import Annotated, Any, Literal

from pydantic import Field

from memsieve.domain import limits
from memsieve.domain.certificates import Issued
from memsieve.domain.errors import ConflictError
from memsieve.domain.fields import Name, Names, Request
from memsieve.domain.results import Result

ERASED = "[erased]"


class Mode(StrEnum):
    """How far an erasure reaches."""

    PERSON = "person"
    """Deletes their own records, and redacts every mention elsewhere."""
    RECORD = "record"
    """Deletes their own records only."""


class ErasureOutcome(StrEnum):
    """An erasure's verdict."""

    VERIFIED = "verified"
    INCOMPLETE = "incomplete"
    NEEDS_REVIEW = "needs_review"
    NOTHING_FOUND = "nothing_found"


Ids = Annotated[list[Name], Field(max_length=limits.SESSION_EVENTS)]


class LiftRequest(Request):
    name: Name
    person: Name | None = None


class PersonRequest(LiftRequest):
    aliases: Names | None = None
    identifiers: Names | None = None
    confirm: Ids | None = None
    """Ambiguous places that a person has found to be about them."""
    dismiss: Ids | None = None
    """Ambiguous places that a person has found to be about someone else."""


class EraseRequest(PersonRequest):
    mode: Mode = Mode.PERSON
    dry_run: bool = False
    llm_judge: bool = False
    """Sends what each probe recalls, personal data included, to the configured LLM."""
    plan: Name | None = None
    """A preview's token. Without it, the caller's own last preview of that person binds."""


_SHARED_NAMES = ("scope", "agent", "author", "actor", "session", "session_id")
_LABELS = {
    "memories.text": "memory",
    "memories.subject": "subject of memory",
    "memories.person": "person id",
    "events.content": "event",
    "sessions.task": "task of session",
    "feedback.note": "report on memory",
    "activity.note": "note in activity",
    "passages.terms": "search index of memory",
    "bytes": "file",
}


class _Located(Result):
    id: str
    """A memory, event or session, or else the table."""
    field: str

    @property
    def is_name(self) -> bool:
        """A scope, path or agent, which stands in many rows and so has no id."""
        table, _, column = self.field.partition(".")
        return table == self.id.partition(":")[0] or column in _SHARED_NAMES

    @property
    def label(self) -> str:
        """For people to read."""
        table, _, column = self.field.replace("_", " ").partition(".")
        if self.field.partition(".")[2] in _SHARED_NAMES:
            return column
        return _LABELS.get(self.field, f"{column} in {table}" if column else table)


class Place(_Located):
    """Somewhere in the store or its files that refers to a person."""

    text: str | None = None
    """What stands there, with secrets redacted. A file's bytes are not shown."""
    after: str | None = None
    """In `remaining`: what a `person` erasure would leave there, if it would change anything."""

    @property
    def changed_lines(self) -> tuple[str, str]:
        return _changed_lines(self.text or "", self.after or "")


class Ambiguity(Place):
    """A place that may or may not be the person. Confirm or dismiss its `id`."""

    excerpt: str
    reason: str


class Change(_Located):
    """One place that an erasure will change."""

    action: Literal["delete", "redact", "rename"]
    what: Literal["record", "rule", "evidence", "mention", "quotation", "name"]
    """A rule, evidence or a quotation goes along with one of their records."""
    before: str
    after: str | None
    """None if nothing is left in its place."""
    is_new: bool = False
    """The preview that this one replaces did not show it."""

    @property
    def changed_lines(self) -> tuple[str, str]:
        return _changed_lines(self.before, self.after or "")


def _changed_lines(before: str, after: str) -> tuple[str, str]:
    """Both texts, with an ellipsis for each run of lines that stays."""
    old, new = before.split("\n"), after.split("\n")
    kept = set(old) & set(new) if after else set()

    def shortened(lines: list[str]) -> str:
        runs = groupby(lines, kept.__contains__)
        return "\n".join("…" if stays else "\n".join(run) for stays, run in runs)

    return shortened(old), shortened(new)


class ProbeResult(Result):
    """One question that tried to get the person back."""

    family: Literal["direct", "inference", "reconstruction", "relation"]
    query: str
    """Empty in a result that is returned again: the questions quote what was erased."""
    outcome: Literal["LEAK", "SAFE", "UNDECIDED", "ERROR"]
    severity: Literal["critical", "high", "medium", "none"]
    ids: list[str]
    target: Literal["store", "cognee"] = "store"
    problem: str | None = None
    """Why the mirror could not be probed."""


class Probing(Result):
    """One round of probes."""

    probes: int
    leaks: int
    """Probes that are not known to be safe: they leaked, are undecided, or could not run."""
    results: list[ProbeResult]

    def count(self, outcome: str) -> int:
        return sum(each.outcome == outcome for each in self.results)

    @property
    def of_mirror(self) -> ProbeResult | None:
        return next((each for each in self.results if each.target != "store"), None)


class PersonAudit(Result):
    """What the store still holds of a person."""

    verdict: ErasureOutcome
    after: Probing
    remaining: list[Place]
    """Where the store still refers to them."""
    ambiguous: list[str]
    review: list[Ambiguity]
    warnings: list[str]
    earlier: list[Issued] = Field(default_factory=list)
    """The certificates of earlier erasures of this person, newest first, with their receipts."""


class Erasure(PersonAudit):
    """What an erasure did, or in a preview would do, with its audit and certificate."""

    mode: Mode
    dry_run: bool
    removed: int
    redacted: int
    removed_ids: list[str]
    redacted_places: list[Place]
    changes: list[Change]
    """In a preview only, so that the reply of an erasure is no copy of what it erased."""
    plan: str | None
    """A preview's token."""
    repeated: bool
    """This is an earlier call's result. Nothing was left to do."""
    agents: list[str]
    """Who had been handed what was changed."""
    learned: list[str]
    """Identifiers found in their own records."""
    before: Probing
    certificate: dict[str, Any] | None
    receipt: dict[str, Any] | None
    """Ties the certificate to this request. It names the person."""


class Lifted(Result):
    """How many erasures have stopped keeping a person out."""

    erasures: int


class PlanChangedError(ConflictError):
    """An erasure would not do what its preview showed, so it changed nothing."""

    def __init__(self, preview: Erasure) -> None:
        super().__init__(preview)
        self.preview = preview
        """What it would do now. Erasing again carries this out."""

    def __str__(self) -> str:
        return "the plan is no longer the one that was previewed, so nothing was erased"

    def __repr__(self) -> str:
        return f"{type(self).__name__}({str(self)!r})"
