"""Signs a certificate and appends it to the ledger."""

import secrets
from base64 import b64encode
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from pydantic import JsonValue

from memsieve.domain.certificates import (
    CERTIFICATE_FORMAT,
    RECEIPT_FORMAT,
    VERSION,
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
from memsieve.firewall.gate import Gate
from memsieve.store.ledger import LedgerEntry

_SALT_BYTES = 32


@dataclass(frozen=True)
class Issued:
    certificate: dict[str, Any]
    receipt: dict[str, Any]


def issue(
    gate: Gate,
    settings: Settings,
    statement: Statement,
    request: Mapping[str, JsonValue],
    evidence: Sequence[Mapping[str, JsonValue]],
) -> Issued:
    """Call it in a write transaction. `request` and `evidence` appear in the receipt alone."""
    values = [request, *evidence]
    salts = [secrets.token_bytes(_SALT_BYTES) for _ in values]
    commitments = list(map(commitment, salts, values))
    tree = Tree(commitments)
    key = signing_key(gate, settings)
    previous = gate.tables.ledger.last()
    certificate_id = f"cert_{secrets.token_hex(12)}"
    position = previous.position + 1 if previous else 1
    certificate = {
        "format": CERTIFICATE_FORMAT,
        "version": VERSION,
        "id": certificate_id,
        "issued_at": f"{gate.now:%Y-%m-%dT%H:%M:%SZ}",
        **statement.model_dump(mode="json"),
        "position": position,
        "previous_hash": entry_hash(previous.body.encode()) if previous else None,
        "commitments": [each.hex() for each in commitments],
        "merkle_root": tree.root.hex(),
        "key_id": key_id(key.public_key()),
    }
    certificate["signature"] = b64encode(key.sign(signed_bytes(certificate))).decode()
    body = canonical_json(certificate).decode()
    gate.tables.ledger.append(LedgerEntry(position, certificate_id, body))
    openings = [
        Opening(index=i, value=dict(value), salt=salt.hex(), path=[n.hex() for n in tree.path(i)])
        for i, (value, salt) in enumerate(zip(values, salts, strict=True))
    ]
    receipt = Receipt(
        format=RECEIPT_FORMAT,
        version=VERSION,
        certificate_id=certificate_id,
        request=openings[0],
        evidence=openings[1:],
    )
    return Issued(certificate, receipt.model_dump(mode="json"))
