"""What a caller may ask of its namespace's ledger, and of the home's keys."""

from typing import Any

from memsieve.domain.access import Role
from memsieve.domain.certificates import Ledger, Verification, parse_document
from memsieve.domain.errors import ForbiddenError, InvalidInputError, NotFoundError, StoreError
from memsieve.erasure.certificate.keyring import public_key, rotate, trusted_keys
from memsieve.erasure.certificate.rendering import render_csv, render_page
from memsieve.erasure.certificate.table import LedgerEntry, LedgerTable
from memsieve.erasure.certificate.verifying import (
    by_position,
    failed_by_entry,
    failed_steps,
    well_formed,
)
from memsieve.erasure.request_tables import Results
from memsieve.firewall.erasure_door import ErasureDoor, Transaction

# An entry whose key is unknown here is listed as it is, for whoever holds that key.
_NO_SIGN_OF_ALTERATION = frozenset({"key", "position", "link"})


def certificates(door: ErasureDoor) -> Ledger:
    door.caller.require(Role.ADMIN, "read certificates")
    with door.reading() as txn:
        entries = txn.tables.own(LedgerTable).entries()
        issued = txn.tables.own(Results).certificate_ids()
    documents = list(map(_document, entries))
    failures = failed_by_entry(documents, trusted_keys(door))
    for index, (entry, steps) in enumerate(zip(entries, failures, strict=True)):
        is_moved = documents[index]["position"] != entry.position
        if is_moved and "position" not in steps:
            steps.append("position")
        if is_moved or not _NO_SIGN_OF_ALTERATION.issuperset(steps):
            documents[index] = _damaged(entry, steps)
    failed = by_position(failures)
    # No link tells of entries that were cut off the end.
    if not failed and issued - {entry.id for entry in entries}:
        failed = [f"{len(entries) + 1}:missing"]
    return Ledger(certificates=documents, valid=not failed, failed=failed)


def certificates_csv(door: ErasureDoor) -> str:
    return render_csv(certificates(door).entries)


def certificate(door: ErasureDoor, certificate_id: str) -> dict[str, Any]:
    """An entry that fails verification has no verdict or counts to be read by mistake."""
    door.caller.require(Role.ADMIN, "read certificates")
    with door.reading() as txn:
        entry = (
            txn.tables.own(LedgerTable).entry(certificate_id) if certificate_id.isascii() else None
        )
    if entry is None:
        raise NotFoundError("there is no certificate with that id")
    document = _document(entry)
    failed = failed_steps(document, trusted_keys(door))
    if not failed and document["position"] != entry.position:
        failed = ["position"]
    return _damaged(entry, failed) if failed else document


def sound_certificate(
    door: ErasureDoor, txn: Transaction, certificate_id: str
) -> dict[str, Any] | None:
    entry = txn.tables.own(LedgerTable).entry(certificate_id)
    document = _document(entry) if entry else None
    return None if failed_steps(document, trusted_keys(door, txn)) else document


def certificate_page(door: ErasureDoor, certificate_id: str) -> str:
    document = certificate(door, certificate_id)
    if (parsed := well_formed(document)) is None:
        failed = ", ".join(document["failed"])
        raise StoreError(f"that certificate is invalid (it fails at {failed}): not printed")
    return render_page(parsed)


def verify_certificate(door: ErasureDoor, certificate: object) -> Verification:
    return Verification.of(failed_steps(certificate, trusted_keys(door)))


def rotate_signing_key(door: ErasureDoor) -> str:
    """Returns every public key, the new one first."""
    if not door.caller.is_operator:
        raise ForbiddenError(
            "the signing key is rotated by the local admin, on the store's own machine"
        )
    rotate(door)
    return public_key(door)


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
