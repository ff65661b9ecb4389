"""What a caller may ask of its namespace's ledger, and of the home's keys."""

from typing import Any

from memsieve.domain.access import Role
from memsieve.domain.certificates import Ledger, Verification, parse_document
from memsieve.domain.errors import ForbiddenError, InvalidInputError, NotFoundError, StoreError
from memsieve.erasure.certificate.keyring import published_keys, rotate, trusted_keys
from memsieve.erasure.certificate.page import render_page
from memsieve.erasure.certificate.spreadsheet import render_csv
from memsieve.erasure.certificate.verifying import (
    Keys,
    failed_by_entry,
    failed_in_ledger,
    failed_steps,
    well_formed,
)
from memsieve.firewall.gate import Firewall
from memsieve.store.ledger import LedgerEntry


def certificates(firewall: Firewall) -> Ledger:
    documents = _documents(firewall)
    failed = failed_in_ledger(documents, _keys(firewall))
    return Ledger(certificates=documents, valid=not failed, failed=failed)


def certificates_csv(firewall: Firewall) -> str:
    documents = _documents(firewall)
    return render_csv(documents, failed_by_entry(documents, _keys(firewall)))


def certificate(firewall: Firewall, certificate_id: str) -> dict[str, Any]:
    firewall.caller.require(Role.ADMIN, "read certificates")
    with firewall.reading() as gate:
        entry = gate.tables.ledger.entry(certificate_id) if certificate_id.isascii() else None
    if entry is None:
        raise NotFoundError("there is no certificate with that id")
    return _document(entry)


def certificate_page(firewall: Firewall, certificate_id: str) -> str:
    document = certificate(firewall, certificate_id)
    failed = failed_steps(document, _keys(firewall))
    if failed or (parsed := well_formed(document)) is None:
        raise StoreError(f"that certificate fails verification ({', '.join(failed)}): not printed")
    return render_page(parsed)


def public_key(firewall: Firewall) -> str:
    return published_keys(firewall)


def verify_certificate(firewall: Firewall, certificate: object) -> Verification:
    return Verification.of(failed_steps(certificate, _keys(firewall)))


def rotate_signing_key(firewall: Firewall) -> str:
    """Returns every public key, the new one first."""
    if not (firewall.caller.is_admin and firewall.caller.local):
        raise ForbiddenError(
            "the signing key is rotated by the local admin, on the store's own machine"
        )
    rotate(firewall)
    return public_key(firewall)


def _keys(firewall: Firewall) -> Keys:
    return trusted_keys(firewall)


def _documents(firewall: Firewall) -> list[dict[str, Any]]:
    firewall.caller.require(Role.ADMIN, "read certificates")
    with firewall.reading() as gate:
        return [_document(entry) for entry in gate.tables.ledger.entries()]


def _document(entry: LedgerEntry) -> dict[str, Any]:
    """A damaged row keeps its place, fails `format`, and leaves the others readable."""
    try:
        document = parse_document(entry.body)
    except InvalidInputError:
        document = None
    if isinstance(document, dict) and well_formed(document) and document["id"] == entry.id:
        return document
    return {"id": entry.id, "position": entry.position, "damaged": entry.body}
