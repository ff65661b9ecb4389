"""Finding credentials in text and replacing them with placeholders."""

from memsieve.text.secrets.findings import Redaction, Secret
from memsieve.text.secrets.redactor import Redactor, outbound, redact_quickly, require_plain_names
from memsieve.text.secrets.samples import is_sample
from memsieve.text.secrets.vendors import is_known_token

__all__ = [
    "Redaction",
    "Redactor",
    "Secret",
    "is_known_token",
    "is_sample",
    "outbound",
    "redact_quickly",
    "require_plain_names",
]
