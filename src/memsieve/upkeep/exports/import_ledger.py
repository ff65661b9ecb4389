"""Continues a namespace's ledger with an export's certificates."""

from collections.abc import Sequence
from typing import Annotated, Any

from pydantic import AfterValidator, BaseModel, ValidationError

from memsieve.domain.certificates import parse_document
from memsieve.domain.erasure import Place
from memsieve.domain.errors import InvalidInputError
from memsieve.erasure.certificate.signing_keys import from_pem, key_id, to_pem
from memsieve.erasure.certificate.table import LedgerEntry, LedgerTable
from memsieve.erasure.certificate.verifying import failed_by_entry, well_formed
from memsieve.erasure.certifying import probing_of
from memsieve.erasure.request_tables import Results, StoredResult
from memsieve.store.store import Tables
from memsieve.upkeep.exports.admin_lines import CertificateLine, ErasureLine
from memsieve.upkeep.exports.archive import Id, Line

_StoredProbing = Annotated[dict[str, Any], AfterValidator(probing_of)]


class _Findings(BaseModel):
    """What a retry of an erasure reads of its first run."""

    before: _StoredProbing
    removed_ids: list[Id]
    places: list[Place]


class _CertifiedFindings(_Findings):
    after: _StoredProbing
    in_tables: int
    in_files: int


def require_readable(line: Line) -> None:
    try:
        if isinstance(line, CertificateLine) and line.result:
            _CertifiedFindings.model_validate(line.result.findings)
        elif isinstance(line, ErasureLine) and line.uncertified and line.uncertified.findings:
            _Findings.model_validate(line.uncertified.findings)
    except (ValidationError, KeyError, TypeError):
        raise InvalidInputError("what it says of an erasure's findings is damaged") from None


def continue_ledger(tables: Tables, lines: Sequence[CertificateLine], pem: str) -> str:
    """Returns the keys that signed them. A ledger cannot be mended, so it takes all or none."""
    own = tables.own(LedgerTable).entries()
    if any(entry.body != line.body for entry, line in zip(own, lines, strict=False)):
        raise InvalidInputError(
            "its certificates were left out, since this namespace has a ledger of its own; "
            "import it into an empty namespace to verify them"
        )
    documents, keys = [parse_document(line.body) for line in lines], from_pem(pem) if pem else []
    signers = set()
    for line, document, failed in zip(
        lines, documents, failed_by_entry(documents, keys), strict=True
    ):
        certificate = well_formed(document)
        place = certificate and (certificate.id, certificate.position)
        if not certificate or place != (line.certificate_id, line.position) or {*failed} - {"key"}:
            raise InvalidInputError(
                f"its certificates were left out, since number {line.position} fails verification"
            )
        signers.add(certificate.key_id)
    for line in lines[len(own) :]:
        tables.own(LedgerTable).append(LedgerEntry(line.position, line.certificate_id, line.body))
        if (result := line.result) and result.erasure_id in tables.erasures.keys():  # noqa: SIM118
            tables.own(Results).add(
                StoredResult(
                    line.certificate_id, result.erasure_id, result.request, result.findings
                )
            )
    return to_pem(key for key in keys if key_id(key) in signers)
