"""Signed erasure certificates, their receipts and their ledger."""

from memsieve.erasure.certificate.issuing import issue, reopen
from memsieve.erasure.certificate.keyring import public_key
from memsieve.erasure.certificate.ledger import (
    certificate,
    certificate_page,
    certificates,
    certificates_csv,
    rotate_signing_key,
    sound_certificate,
    verify_certificate,
)
from memsieve.erasure.certificate.verifying import verify_offline

__all__ = [
    "certificate",
    "certificate_page",
    "certificates",
    "certificates_csv",
    "issue",
    "public_key",
    "reopen",
    "rotate_signing_key",
    "sound_certificate",
    "verify_certificate",
    "verify_offline",
]
