"""Verification as named steps. Any JSON may come in, and trust comes only from the caller."""

from base64 import b64decode
from collections.abc import Sequence
from typing import Any

from cryptography.exceptions import InvalidSignature
from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PublicKey
from pydantic import ValidationError

from memsieve.domain.certificates import (
    CERTIFICATE_FORMAT,
    VERSION,
    Certificate,
    Opening,
    Receipt,
    Verification,
    as_stored,
)
from memsieve.domain.errors import InvalidInputError
from memsieve.erasure.certificate.hashing import (
    canonical_json,
    commitment,
    entry_hash,
    signed_bytes,
)
from memsieve.erasure.certificate.merkle import Tree, is_included, leaf_hash
from memsieve.erasure.certificate.signing_keys import from_pem, key_id

Keys = Sequence[Ed25519PublicKey]


def verify_offline(certificate: object, public_key: str, receipt: object = None) -> Verification:
    """Also takes the whole reply of an erasure, or an exported ledger."""
    keys = from_pem(public_key)
    if isinstance(certificate, dict) and certificate.keys().isdisjoint({"format", "signature"}):
        if "certificate" in certificate:
            return Verification.of(_failed_in_reply(certificate, keys, receipt))
        if "certificates" in certificate:
            return Verification.of(_failed_in_export(certificate, keys, receipt))
    return Verification.of(failed_steps(as_stored(certificate), keys, receipt))


def failed_steps(document: object, keys: Keys, receipt: object = None) -> list[str]:
    if not isinstance(document, dict) or (certificate := well_formed(document)) is None:
        return ["version" if _is_of_a_later_version(document) else "format"]
    failed = []
    tree = Tree([bytes.fromhex(each) for each in certificate.commitments])
    if tree.root.hex() != certificate.merkle_root:
        failed.append("merkle_root")
    if (key := next((k for k in keys if key_id(k) == certificate.key_id), None)) is None:
        failed.append("key")
    elif not _is_signed(document, key):
        failed.append("signature")
    if receipt is not None and not _is_receipt_of(certificate, receipt):
        failed.append("receipt")
    return failed


def failed_by_entry(documents: Sequence[object], keys: Keys) -> list[list[str]]:
    """For each entry of a ledger, the steps that it fails."""
    outcomes = []
    previous_hash: str | None = None
    for position, document in enumerate(documents, start=1):
        failed = failed_steps(document, keys)
        if certificate := well_formed(document):
            if certificate.position != position:
                failed.append("position")
            if certificate.previous_hash != previous_hash:
                failed.append("link")
        previous_hash = entry_hash(canonical_json(document)) if certificate else ""
        outcomes.append(failed)
    return outcomes


def by_position(failures: Sequence[Sequence[str]]) -> list[str]:
    return [f"{n}:{step}" for n, steps in enumerate(failures, start=1) for step in steps]


def well_formed(document: object) -> Certificate | None:
    """Strict about types: 1.0 has the canonical form of 1, so no signature tells them apart."""
    if not isinstance(document, dict):
        return None
    try:
        certificate = Certificate.model_validate(document, strict=True)
        canonical_json(document)
    except (ValidationError, InvalidInputError):
        return None
    return certificate


def _is_of_a_later_version(document: object) -> bool:
    if not isinstance(document, dict) or document.get("format") != CERTIFICATE_FORMAT:
        return False
    return isinstance(version := document.get("version"), int) and version > VERSION


def _is_signed(certificate: dict[str, Any], key: Ed25519PublicKey) -> bool:
    try:
        key.verify(b64decode(certificate["signature"]), signed_bytes(certificate))
    except InvalidSignature:
        return False
    return True


def _is_receipt_of(certificate: Certificate, document: object) -> bool:
    """Evidence may be left out of a receipt, so that the rest can be shown to someone."""
    try:
        receipt = Receipt.model_validate(document, strict=True)
        openings = [receipt.request, *receipt.evidence]
        indexes = [opening.index for opening in openings]
        return (
            receipt.certificate_id == certificate.id
            and receipt.request.index == 0
            and indexes == sorted(set(indexes))
            and all(_opens(opening, certificate) for opening in openings)
        )
    except (ValidationError, InvalidInputError):
        return False


def _opens(opening: Opening, certificate: Certificate) -> bool:
    return is_included(
        leaf_hash(commitment(bytes.fromhex(opening.salt), opening.value)),
        opening.index,
        len(certificate.commitments),
        [bytes.fromhex(node) for node in opening.path],
        bytes.fromhex(certificate.merkle_root),
    )


def _failed_in_reply(reply: dict[str, Any], keys: Keys, receipt: object) -> list[str]:
    document = reply["certificate"]
    failed = failed_steps(document, keys, reply.get("receipt") if receipt is None else receipt)
    # A reader sees the reply's own verdict and counts first, and those are not signed.
    # Not `before`: after a resumed erasure, the certificate has the first attempt's.
    repeated = reply.keys() & {"verdict", "mode", "removed", "redacted", "after"}
    if well_formed(document) and not all(_repeats(reply[f], document[f]) for f in repeated):
        failed.append("reply")
    return failed


def _repeats(said: object, signed: object) -> bool:
    if isinstance(said, dict) and isinstance(signed, dict):
        return all(said.get(name) == value for name, value in signed.items())
    return said == signed


def _failed_in_export(export: dict[str, Any], keys: Keys, receipt: object) -> list[str]:
    documents = export["certificates"]
    if not isinstance(documents, list) or export.keys() - {"certificates", "valid", "failed"}:
        return ["format"]
    if not documents:
        return ["empty"]
    documents = list(map(as_stored, documents))
    failed = by_position(failed_by_entry(documents, keys))
    certificates = filter(None, map(well_formed, documents))
    if receipt is not None and not any(_is_receipt_of(each, receipt) for each in certificates):
        failed.append("receipt")
    return failed
