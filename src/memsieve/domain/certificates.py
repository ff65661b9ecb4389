"""Erasure certificates and their receipts. `erasure.certificate` specifies the format."""

import json
from collections import defaultdict
from contextlib import suppress
from typing import Annotated, Any, Final, Literal, NamedTuple, NoReturn

from pydantic import BaseModel, ConfigDict, Field

from memsieve.domain.errors import InvalidInputError
from memsieve.domain.results import Result

CERTIFICATE_FORMAT: Final = "memsieve-erasure-certificate"
RECEIPT_FORMAT: Final = "memsieve-erasure-receipt"
VERSION: Final = 1

Hex256 = Annotated[str, Field(pattern=r"^[0-9a-f]{64}$")]
Tally = Annotated[int, Field(ge=0)]
_Version = Annotated[int, Field(ge=VERSION, le=VERSION)]


class _Closed(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, defer_build=True)


class ProbeCount(_Closed):
    probes: Tally
    leaks: Tally


class Statement(_Closed):
    """What a certificate says in the clear. It must hold no personal data."""

    verdict: str
    mode: str
    removed: Tally
    redacted: Tally
    ambiguous: Tally
    before: ProbeCount
    after: ProbeCount
    checked: list[str]
    not_covered: list[str]
    agents_handed: list[str]


class Certificate(Statement):
    format: Literal["memsieve-erasure-certificate"]
    version: _Version
    id: Annotated[str, Field(pattern=r"^cert_[0-9a-f]{24}$")]
    issued_at: Annotated[str, Field(pattern=r"^[0-9]{4}(-[0-9]{2}){2}T[0-9]{2}(:[0-9]{2}){2}Z$")]
    position: Annotated[int, Field(ge=1)]
    previous_hash: Hex256 | None
    commitments: Annotated[list[Hex256], Field(min_length=1)]
    """The request's, then one for each piece of evidence."""
    merkle_root: Hex256
    key_id: Hex256
    # The last character has four spare bits, which a lenient decoder would let anyone change.
    signature: Annotated[str, Field(pattern=r"^[A-Za-z0-9+/]{85}[AQgw]==$")]


class Opening(_Closed):
    """What one commitment stands for, and its path to the Merkle root."""

    index: Tally
    value: dict[str, Any]
    salt: Hex256
    path: list[Hex256]


class Receipt(_Closed):
    """Holds personal data, so it is never stored. It is made again from the request."""

    format: Literal["memsieve-erasure-receipt"]
    version: _Version
    certificate_id: str
    request: Opening
    evidence: list[Opening]


class Issued(Result):
    """A certificate, with the receipt that ties it to a person."""

    certificate: dict[str, Any]
    receipt: dict[str, Any] | None
    """None if the name was spelt otherwise when the certificate was issued."""


class Verification(Result):
    """Whether a certificate holds."""

    valid: bool
    failed: list[str]
    """The names of the steps that failed."""

    @classmethod
    def of(cls, failed: list[str]) -> "Verification":
        return cls(valid=not failed, failed=failed)


class Ledger(Result):
    """A namespace's certificates, and whether they and their chain verify."""

    certificates: list[dict[str, Any]]
    """Oldest first."""
    valid: bool
    failed: list[str]
    """Each as `POSITION:STEP`."""

    @property
    def entries(self) -> list["Entry"]:
        steps = defaultdict(list)
        for number, _, step in (each.partition(":") for each in self.failed):
            steps[int(number)].append(step)
        return [Entry(each, steps[n]) for n, each in enumerate(self.certificates, start=1)]


class Entry(NamedTuple):
    certificate: dict[str, Any]
    failed: list[str]

    @property
    def is_invalid(self) -> bool:
        """False for a sound certificate that follows a break in the chain."""
        return "damaged" in self.certificate or "key" in self.failed


class AmbiguousJsonError(InvalidInputError):
    """An object names a key twice, so two readers may see two different documents."""


def parse_document(text: str | bytes) -> Any:
    """Stricter than `json.loads`, which keeps the last of two equal keys and takes NaN."""
    try:
        decoded = text if isinstance(text, str) else text.decode(json.detect_encoding(text))
        return json.loads(decoded, object_pairs_hook=_unique, parse_constant=_refuse)
    except AmbiguousJsonError:
        raise
    except json.JSONDecodeError as error:
        raise InvalidInputError(f"it is not JSON (line {error.lineno})") from None
    except (ValueError, RecursionError):
        raise InvalidInputError("it is not JSON") from None


def as_stored(document: Any) -> Any:
    """What a ledger entry that is marked `damaged` holds, so that it can be verified elsewhere."""
    if isinstance(document, dict) and document.keys() == {"id", "position", "damaged", "failed"}:
        with suppress(InvalidInputError):
            body = parse_document(str(document["damaged"]))
            if isinstance(body, dict) and body.get("id") == document["id"]:
                return body
    return document


def _unique(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    members = dict(pairs)
    if len(members) < len(pairs):
        raise AmbiguousJsonError("an object in it names the same key twice")
    return members


def _refuse(constant: str) -> NoReturn:
    raise ValueError(constant)
