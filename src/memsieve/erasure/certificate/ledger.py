"""What a caller may ask of its namespace's ledger, and of the home's keys."""

from typing import Any

from memsieve.domain.access import Role
from memsieve.domain.certificates import Ledger, Verification, parse_document
from memsieve.domain.errors import ForbiddenError, InvalidInputError, NotFoundError, StoreError
from memsieve.erasure.certificate.keyring import published_keys, rotate, trusted_keys
from memsieve.erasure.certificate.page import render_page
from memsieve.erasure.certificate.spreadsheet import render_csv
from memsieve.erasure.certificate.table import LedgerEntry
from memsieve.erasure.certificate.verifying import (
    failed_by_entry,
    failed_steps,
    well_formed,
)
from memsieve.firewall.gate import Firewall, Gate

# An entry whose key is unknown here is listed as it is, for whoever holds that key.
_NO_SIGN_OF_ALTERATION = frozenset({"key", "position", "link"})


def certificates(firewall: Firewall) -> Ledger:
    firewall.caller.require(Role.ADMIN, "read certificates")
    with firewall.reading() as gate:
        entries = gate.tables.ledger.entries()
        issued = gate.tables.erasures.results.certificate_ids()
    documents = list(map(_document, entries))
    failures = failed_by_entry(documents, trusted_keys(firewall))
    for index, (entry, steps) in enumerate(zip(entries, failures, strict=True)):
        is_moved = documents[index]["position"] != entry.position
        if is_moved and "position" not in steps:
            steps.append("position")
        if is_moved or not _NO_SIGN_OF_ALTERATION.issuperset(steps):
            documents[index] = _damaged(entry, steps)
    failed = [f"{n}:{step}" for n, steps in enumerate(failures, start=1) for step in steps]
    # No link tells of entries that were cut off the end.
    if not failed and issued - {entry.id for entry in entries}:
        failed = [f"{len(entries) + 1}:missing"]
    return Ledger(certificates=documents, valid=not failed, failed=failed)


def certificates_csv(firewall: Firewall) -> str:
    return render_csv(certificates(firewall).entries)


def certificate(firewall: Firewall, certificate_id: str) -> dict[str, Any]:
    """An entry that fails verification has no verdict or counts to be read by mistake."""
    firewall.caller.require(Role.ADMIN, "read certificates")
    with firewall.reading() as gate:
        entry = gate.tables.ledger.entry(certificate_id) if certificate_id.isascii() else None
    if entry is None:
        raise NotFoundError("there is no certificate with that id")
    document = _document(entry)
    failed = failed_steps(document, trusted_keys(firewall))
    if not failed and document["position"] != entry.position:
        failed = ["position"]
    return _damaged(entry, failed) if failed else document


def sound_certificate(firewall: Firewall, gate: Gate, certificate_id: str) -> dict[str, Any] | None:
    entry = gate.tables.ledger.entry(certificate_id)
    document = _document(entry) if entry else None
    return None if failed_steps(document, trusted_keys(firewall, gate)) else document


def certificate_page(firewall: Firewall, certificate_id: str) -> str:
    document = certificate(firewall, certificate_id)
    if (parsed := well_formed(document)) is None:
        failed = ", ".join(document["failed"])
        raise StoreError(f"that certificate is invalid (it fails at {failed}): not printed")
    return render_page(parsed)


def public_key(firewall: Firewall) -> str:
    return published_keys(firewall)


def verify_certificate(firewall: Firewall, certificate: object) -> Verification:
    return Verification.of(failed_steps(certificate, trusted_keys(firewall)))


def rotate_signing_key(firewall: Firewall) -> str:
    """Returns every public key, the new one first."""
    if not (firewall.caller.is_admin and firewall.caller.local):
        raise ForbiddenError(
            "the signing key is rotated by the local admin, on the store's own machine"
        )
    rotate(firewall)
    return public_key(firewall)


def _document(entry: LedgerEntry) -> dict[str, Any]:
    """A damaged row keeps its place, fails `format`, and leaves the others readable."""
    try:
        document = parse_document(entry.body)
    except InvalidInputError:
        document = None
    if isinstance(document, dict) and well_formed(document) and document["id"] == entry.id:
        return document
    return _damaged(entry, ["format"])


def _damaged(entry: LedgerEntry, failed: list[str]) -> dict[str, Any]:
    return {"id": entry.id, "position": entry.position, "damaged": entry.body, "failed": failed}
