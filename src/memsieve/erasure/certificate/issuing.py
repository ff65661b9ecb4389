"""Signs a certificate and appends it to the ledger."""

import hmac
import secrets
from base64 import b64encode
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from pydantic import JsonValue

from memsieve.domain.certificates import (
    CERTIFICATE_FORMAT,
    RECEIPT_FORMAT,
    VERSION,
    Issued,
    Opening,
    Receipt,
    Statement,
)
from memsieve.domain.settings import Settings
from memsieve.erasure.certificate.hashing import (
    canonical_json,
    commitment,
    entry_hash,
    signed_bytes,
)
from memsieve.erasure.certificate.keyring import signing_key
from memsieve.erasure.certificate.merkle import Tree
from memsieve.erasure.certificate.signing_keys import key_id
from memsieve.erasure.certificate.table import LedgerEntry, LedgerTable
from memsieve.firewall.erasure_door import Transaction


def issue(
    txn: Transaction,
    settings: Settings,
    statement: Statement,
    request: Mapping[str, JsonValue],
    evidence: Sequence[Mapping[str, JsonValue]],
    secret: bytes,
) -> Issued:
    """Call it in a write transaction. `request` and `evidence` appear in the receipt alone.

    The salts are derived from `secret`, with which `reopen` makes the receipt again.
    """
    certificate_id = f"cert_{secrets.token_hex(12)}"
    commitments = [
        commitment(_salt(secret, certificate_id, index), value)
        for index, value in enumerate([request, *evidence])
    ]
    tree = Tree(commitments)
    key = signing_key(txn, settings)
    previous = txn.tables.own(LedgerTable).last()
    position = previous.position + 1 if previous else 1
    certificate = {
        "format": CERTIFICATE_FORMAT,
        "version": VERSION,
        "id": certificate_id,
        "issued_at": f"{txn.now:%Y-%m-%dT%H:%M:%SZ}",
        **statement.model_dump(mode="json"),
        "position": position,
        "previous_hash": entry_hash(previous.body.encode()) if previous else None,
        "commitments": [each.hex() for each in commitments],
        "merkle_root": tree.root.hex(),
        "key_id": key_id(key.public_key()),
    }
    certificate["signature"] = b64encode(key.sign(signed_bytes(certificate))).decode()
    body = canonical_json(certificate).decode()
    txn.tables.own(LedgerTable).append(LedgerEntry(position, certificate_id, body))
    return Issued(certificate=certificate, receipt=reopen(certificate, secret, [request], evidence))


def reopen(
    certificate: Mapping[str, Any],
    secret: bytes,
    requests: Iterable[Mapping[str, JsonValue]],
    evidence: Sequence[Mapping[str, JsonValue]],
) -> dict[str, Any] | None:
    """The receipt, if one of `requests` is the certificate's. Evidence that is not is left out."""
    commitments = [bytes.fromhex(each) for each in certificate["commitments"]]
    tree = Tree(commitments)

    def opening(index: int, value: Mapping[str, JsonValue]) -> Opening | None:
        salt = _salt(secret, certificate["id"], index)
        if [commitment(salt, value)] != commitments[index : index + 1]:
            return None
        path = [node.hex() for node in tree.path(index)]
        return Opening(index=index, value=dict(value), salt=salt.hex(), path=path)

    if (request := next(filter(None, (opening(0, each) for each in requests)), None)) is None:
        return None
    return Receipt(
        format=RECEIPT_FORMAT,
        version=VERSION,
        certificate_id=certificate["id"],
        request=request,
        evidence=[*filter(None, (opening(*each) for each in enumerate(evidence, start=1)))],
    ).model_dump(mode="json")


def _salt(secret: bytes, certificate_id: str, index: int) -> bytes:
    return hmac.digest(secret, f"salt {certificate_id} {index}".encode(), "sha256")
