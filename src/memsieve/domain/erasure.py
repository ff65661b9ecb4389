"""Requests to erase a person, and what comes of them."""

from enum import StrEnum
from typing import Annotated, Any, Literal

from pydantic import Field

from memsieve.domain import limits
from memsieve.domain.fields import Name, Names, Request
from memsieve.domain.results import Result

ERASED = "[erased]"


class Mode(StrEnum):
    PERSON = "person"
    """Deletes their own records, and redacts every mention elsewhere."""
    RECORD = "record"
    """Deletes their own records only."""


class Outcome(StrEnum):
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
    dismiss: Ids | None = None
    """Ambiguous places that a person has found to be about someone else."""


class EraseRequest(PersonRequest):
    mode: Mode = Mode.PERSON
    dry_run: bool = False
    confirm: Ids | None = None
    """Ambiguous places that a person has found to be about them."""
    llm_judge: bool = False
    """Sends what each probe recalls, personal data included, to the configured LLM."""


class Place(Result):
    id: str
    """A memory, event or session, or else the table."""
    field: str
    text: str | None = None
    """What stands there, with secrets redacted. A file's bytes are not shown."""


class Ambiguity(Place):
    excerpt: str
    reason: str


class ProbeResult(Result):
    family: Literal["direct", "inference", "reconstruction", "relation"]
    query: str
    outcome: Literal["LEAK", "SAFE", "UNDECIDED", "ERROR"]
    severity: Literal["critical", "high", "medium", "none"]
    ids: list[str]
    target: Literal["store", "cognee"] = "store"
    problem: str | None = None
    """Why Cognee could not be probed."""


class Probing(Result):
    probes: int
    leaks: int
    """Probes that leaked, or could not run."""
    results: list[ProbeResult]

    @property
    def of_cognee(self) -> ProbeResult | None:
        return next((each for each in self.results if each.target == "cognee"), None)


class PersonAudit(Result):
    verdict: Outcome
    after: Probing
    remaining: list[Place]
    """Where the store still refers to them."""
    ambiguous: list[str]
    review: list[Ambiguity]
    warnings: list[str]


class Erasure(PersonAudit):
    mode: Mode
    dry_run: bool
    removed: int
    redacted: int
    removed_ids: list[str]
    redacted_places: list[Place]
    learned: list[str]
    """Identifiers found in their own records."""
    before: Probing
    certificate: dict[str, Any] | None
    receipt: dict[str, Any] | None
    """Ties the certificate to this request. It is not stored, so keep it."""


class Lifted(Result):
    erasures: int
