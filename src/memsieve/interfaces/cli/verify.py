"""`memsieve verify`."""

from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Exit, Option

from memsieve.domain.errors import InvalidInputError
from memsieve.domain.limits import CERTIFICATE_BYTES
from memsieve.interfaces.cli import options, output
from memsieve.text.decoding import decode

_STEPS = {
    "format": "a field is missing, unknown, repeated or of the wrong type",
    "version": "it is of a later version; upgrade Memsieve",
    "merkle_root": "the Merkle root is not that of the commitments",
    "key": "it was not signed by one of the trusted keys",
    "signature": "it was changed after it was signed",
    "receipt": "the receipt was changed, or is another certificate's",
    "reply": "the reply's verdict or counts are not those of its certificate",
    "position": "it is not at the position that it was issued for",
    "link": "the entry before it is not the one that it was issued after",
    "missing": "a certificate that was issued has been removed from the end of the ledger",
    "empty": "the ledger holds no certificate",
}


def verify(
    certificate: Annotated[
        Path,
        Argument(
            metavar="CERTIFICATE.json",
            help="A certificate, the reply of `erase --json`, or an exported ledger.",
        ),
    ],
    public_key: Annotated[Path, Option(metavar="FILE.pem", help="The keys that you trust.")],
    receipt: Annotated[
        Path | None, Option(metavar="FILE", help="Also check this receipt against it.")
    ] = None,
    as_json: options.Json = False,
) -> None:
    """Check an erasure certificate, offline."""
    from memsieve.domain.certificates import AmbiguousJsonError, Verification
    from memsieve.sieve import Sieve

    pem = _read(public_key)
    try:
        document = _read_json(certificate)
        # A file that holds `null` is a bad receipt, not an absent one.
        opened = None if receipt is None else _read_json(receipt) or {}
        result = Sieve.verify(document, decode(pem, "replace"), opened)
    except AmbiguousJsonError:
        result = Verification.of(["format"])
    if as_json:
        output.show_json(result)
    elif result.valid:
        output.show(output.plain("✓ Valid.", "green"), _what_was_verified(document))
    else:
        output.show(output.plain("✗ Verification failed.", "red"), *map(explain, result.failed))
    raise Exit(0 if result.valid else 1)


def _read(path: Path) -> bytes:
    try:
        with path.open("rb") as file:
            data = file.read(CERTIFICATE_BYTES + 1)
    except OSError as error:
        raise InvalidInputError(f"cannot read {path}: {error.strerror}") from None
    if len(data) > CERTIFICATE_BYTES:
        raise InvalidInputError(f"{path} is larger than {CERTIFICATE_BYTES >> 20} MB")
    return data


def _read_json(path: Path) -> Any:
    from memsieve.domain.certificates import parse_document

    content = _read(path)
    try:
        return parse_document(content)
    except InvalidInputError as error:
        raise type(error)(f"cannot read {path}: {error}") from None


def explain(failure: str) -> str:
    position, _, step = failure.rpartition(":")
    return f"  {f'entry {position}, ' if position else ''}{step}: {_STEPS[step]}"


def _what_was_verified(document: dict[str, Any]) -> str:
    """A valid certificate may well certify a failure, so its verdict is said too."""
    from memsieve.domain.certificates import as_stored

    if "certificate" not in document and "certificates" in document:
        last = as_stored(document["certificates"][-1])
        return f"The ledger is unbroken up to entry {last['position']}, {last['id']}."
    signed = as_stored(document.get("certificate", document))
    return f"{signed['id']}, issued {signed['issued_at']}, has the verdict {signed['verdict']}."
