"""The lines that follow the memories in an admin's export: the catalog, and what keeps text out."""

from typing import Annotated, Any, Literal, Self

from pydantic import Field, model_validator

from memsieve.domain.catalog import Asset, Input, Use
from memsieve.domain.fields import Moment, Name, Request
from memsieve.domain.impact import Run
from memsieve.store.erasures import Mark, Tallies
from memsieve.upkeep.exports.archive import Id, Key, Line, Number

_Hash = Annotated[str, Field(pattern=r"^[A-Za-z0-9_:-]{1,128}$")]
_HashOrNone = Annotated[str, Field(pattern=r"^[A-Za-z0-9_:-]{0,128}$")]


class CatalogLine(Line):
    """A part of what one source of the catalog says."""

    type: Literal["catalog"] = "catalog"
    origin: Id
    assets: tuple[Asset, ...] = ()
    inputs: tuple[Input, ...] = ()
    uses: tuple[Use, ...] = ()
    is_last: bool = False


class RunLine(Line):
    """An analysis of a schema change."""

    type: Literal["impact-run"] = "impact-run"
    run: Run

    @model_validator(mode="after")
    def _is_storable(self) -> Self:
        run = self.run
        if any(m and not m.tzinfo for m in (run.created_at, run.expires_at, run.decided_at)):
            raise ValueError("a time has no zone")
        if not 0 <= run.affected_count < 2**31:
            raise ValueError("affected_count is out of range")
        if not (run.document_url or "https://").startswith(("http://", "https://", "urn:")):
            raise ValueError("document_url is no web address")
        return self


class TombstonesLine(Line):
    """Hashes of forgotten texts, under one of the keys in the first line."""

    type: Literal["tombstones"] = "tombstones"
    scope: Name | None = None
    """None for every scope."""
    binding: bool
    fingerprints: tuple[_Hash, ...]


class ErasureLine(Line):
    """An erasure, with the key of its hashes. Whoever has it can test a guessed name."""

    type: Literal["erasure"] = "erasure"
    erasure_id: Id
    at: Moment
    key: Key
    lifted: bool = False
    uncertified: Tallies | None = None


class MarksLine(Line):
    """Hashes under the key of their erasure, each with the spans of its text that went."""

    type: Literal["marks"] = "marks"
    erasure_id: Id
    kind: Mark
    marks: dict[_Hash, tuple[tuple[Number, Number], ...]]


class DismissalLine(Line):
    """Hashes that record a review's decision that a place is about someone else."""

    type: Literal["dismissal"] = "dismissal"
    name: _Hash
    person: _HashOrNone
    place: str
    texts: _Hash


class PublicKeysLine(Line):
    """The keys that verify the certificates."""

    type: Literal["public-keys"] = "public-keys"
    pem: str


class ResultItem(Request):
    """The ids and counts from which a receipt is made again."""

    erasure_id: Id
    request: _Hash
    findings: dict[str, Any]


class CertificateLine(Line):
    """An entry of the ledger. `body` is the certificate, as canonical JSON."""

    type: Literal["certificate"] = "certificate"
    position: Number
    certificate_id: Id
    body: str
    result: ResultItem | None = None


AdminLine = (
    CatalogLine
    | RunLine
    | TombstonesLine
    | ErasureLine
    | MarksLine
    | DismissalLine
    | PublicKeysLine
    | CertificateLine
)
