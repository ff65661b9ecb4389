"""verify, certificates and ask."""

import json
import sys
from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from memsieve.domain.errors import InvalidInputError
from memsieve.domain.limits import CERTIFICATE_BYTES
from memsieve.interfaces.cli.options import Json, Namespace, Scope, open_sieve, text_argument
from memsieve.interfaces.cli.recall import AsOf

if TYPE_CHECKING:
    from memsieve.domain.answers import Answer
    from memsieve.domain.certificates import Entry

app = typer.Typer()
certificates_app = typer.Typer(help="Erasure certificates and their keys.", no_args_is_help=True)

_CITED_CHARS = 200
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


class ExportFormat(StrEnum):
    JSON = "json"
    CSV = "csv"


@app.command()
def verify(
    certificate: Annotated[
        Path,
        typer.Argument(
            metavar="CERTIFICATE.json",
            help="A certificate, the reply of `erase --json`, or an exported ledger.",
        ),
    ],
    public_key: Annotated[Path, typer.Option(metavar="FILE.pem", help="The keys that you trust.")],
    receipt: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Also check this receipt against it.")
    ] = None,
    as_json: Json = False,
) -> None:
    """Check an erasure certificate, offline."""
    from memsieve.domain.certificates import AmbiguousJsonError, Verification
    from memsieve.interfaces.cli import output
    from memsieve.sieve import Sieve

    pem = _read(public_key)
    try:
        document = _read_json(certificate)
        # A file that holds `null` is a bad receipt, not an absent one.
        opened = None if receipt is None else _read_json(receipt) or {}
        result = Sieve.verify(document, pem.decode(json.detect_encoding(pem), "replace"), opened)
    except AmbiguousJsonError:
        result = Verification.of(["format"])
    if as_json:
        output.show_json(result)
    elif result.valid:
        output.show(output.plain("✓ Valid.", "green"), _what_was_verified(document))
    else:
        output.show(output.plain("✗ Verification failed.", "red"), *map(_explain, result.failed))
    raise typer.Exit(0 if result.valid else 1)


@app.command()
def ask(
    question: Annotated[str | None, typer.Argument(help="The question; - reads stdin.")] = None,
    wrong: Annotated[
        str | None, typer.Option(metavar="ANSWER_ID", help="Report that an answer was wrong.")
    ] = None,
    helped: Annotated[
        str | None, typer.Option(metavar="ANSWER_ID", help="Report that an answer helped.")
    ] = None,
    note: Annotated[str | None, typer.Option(help="Why, with --wrong or --helped.")] = None,
    top_k: Annotated[int, typer.Option(help="The most memories to answer from.")] = 12,
    as_of: AsOf = None,
    scope: Scope = None,
    namespace: Namespace = "default",
    as_json: Json = False,
) -> None:
    """Answer a question from trusted memories, or rate an answer."""
    from memsieve.interfaces.cli import output

    if [question, wrong, helped].count(None) != 2:
        raise typer.BadParameter("give one of a question, --wrong ANSWER_ID or --helped ANSWER_ID")
    if question is not None and note is not None:
        raise typer.BadParameter("--note goes with --wrong or --helped")
    with open_sieve(namespace) as sieve:
        if question is not None:
            answer = sieve.ask(text_argument(question), scope=scope, top_k=top_k, as_of=as_of)
            return output.show_json(answer) if as_json else _show_answer(answer)
        outcome = "helped" if wrong is None else "wrong"
        rated = sieve.rate_answer(wrong or helped or "", outcome, note=note and text_argument(note))
    if as_json:
        return output.show_json(rated)
    return output.show(
        output.verdicts(rated.memories) if rated.memories else "It cites no memory to report on."
    )


@certificates_app.command("list")
def list_certificates(namespace: Namespace = "default", as_json: Json = False) -> None:
    """List the ledger and verify it. Exits 1 if it does not verify."""
    from memsieve.interfaces.cli import output

    with open_sieve(namespace, in_project=False) as sieve:
        ledger = sieve.certificates()
    rows = map(_ledger_row, ledger.entries)
    if as_json:
        output.show_json(ledger)
    elif ledger.certificates or ledger.failed:
        output.show(
            output.table("#", "Certificate", "Issued", "Mode", "Verdict", rows=rows),
            "The ledger verifies." if ledger.valid else "The ledger does not verify.",
            *map(_explain, ledger.failed),
        )
    else:
        output.show("No certificate has been issued.")
    raise typer.Exit(0 if ledger.valid else 1)


@certificates_app.command()
def show(
    certificate_id: Annotated[str, typer.Argument(metavar="ID", help="A certificate's id.")],
    html: Annotated[bool, typer.Option("--html", help="Print the printable page.")] = False,
    namespace: Namespace = "default",
    as_json: Json = False,
) -> None:
    """Print one certificate, as JSON or as a printable page. Exits 1 if it is invalid."""
    if html and as_json:
        raise typer.BadParameter("give --html or --json, not both")
    with open_sieve(namespace, in_project=False) as sieve:
        if html:
            return print(sieve.certificate_page(certificate_id), end="")
        document = sieve.certificate(certificate_id)
    print(json.dumps(document, indent=2))
    if failed := document.get("failed"):
        print("✗ This certificate is invalid.", *map(_explain, failed), sep="\n", file=sys.stderr)
    raise typer.Exit(1 if failed else 0)


@certificates_app.command()
def export(
    form: Annotated[ExportFormat, typer.Option("--format")] = ExportFormat.JSON,
    namespace: Namespace = "default",
) -> None:
    """Print the whole ledger. `memsieve verify` takes the JSON."""
    from memsieve.interfaces.cli import output

    with open_sieve(namespace, in_project=False) as sieve:
        if form is ExportFormat.JSON:
            output.show_json(sieve.certificates())
        else:
            # As bytes, or Windows would double the carriage returns.
            sys.stdout.buffer.write(sieve.certificates_csv().encode())


@certificates_app.command("public-key")
def print_public_key() -> None:
    """Print every public key as PEM, the current one first."""
    with open_sieve(in_project=False) as sieve:
        print(sieve.public_key(), end="")


@certificates_app.command()
def rotate_key() -> None:
    """Sign with a new key from now on. Earlier certificates stay verifiable."""
    with open_sieve(in_project=False) as sieve:
        print(sieve.rotate_signing_key(), end="")
    print("Hand these keys to whoever verifies. The new one is first.", file=sys.stderr)


def _ledger_row(entry: "Entry") -> list[str]:
    columns = ("position", "id", "issued_at", "mode", "verdict")
    row = [str(entry.certificate.get(column)) for column in columns]
    return [*row[:2], "", "", "INVALID"] if entry.is_invalid else row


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


def _explain(failure: str) -> str:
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


def _show_answer(answer: "Answer") -> None:
    from memsieve.interfaces.cli import output

    output.show(answer.answer)
    if answer.citations:
        rows = (
            (cited.memory_id, cited.text[:_CITED_CHARS] + "…" * (len(cited.text) > _CITED_CHARS))
            for cited in answer.citations
        )
        output.show("", output.table("Source", "", rows=rows))
        print(f"If this is wrong: memsieve ask --wrong {answer.answer_id}", file=sys.stderr)
    for warning in answer.warnings:
        print(output.printable(warning), file=sys.stderr)
