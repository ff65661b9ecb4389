"""Erasure certificates and their keys."""

import json
import sys
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from memsieve.interfaces.cli import options, output
from memsieve.interfaces.cli.verify import explain

if TYPE_CHECKING:
    from memsieve.domain.certificates import Entry

app = typer.Typer(name="certificates", help=__doc__, no_args_is_help=True)


@app.command("list")
def list_certificates(
    namespace: options.Namespace = "default", as_json: options.Json = False
) -> None:
    """List the ledger and verify it. Exits 1 if it does not verify."""
    with options.open_sieve(namespace, in_project=False) as sieve:
        ledger = sieve.certificates()
    rows = map(_ledger_row, ledger.entries)
    if as_json:
        output.show_json(ledger)
    elif ledger.certificates or ledger.failed:
        output.show(
            output.table("#", "Certificate", "Issued", "Mode", "Verdict", rows=rows),
            "The ledger verifies." if ledger.valid else "The ledger does not verify.",
            *map(explain, ledger.failed),
        )
    else:
        output.show("No certificate has been issued.")
    raise typer.Exit(0 if ledger.valid else 1)


@app.command()
def show(
    certificate_id: Annotated[str, typer.Argument(metavar="ID", help="A certificate's id.")],
    html: Annotated[bool, typer.Option("--html", help="Print the printable page.")] = False,
    namespace: options.Namespace = "default",
    as_json: options.Json = False,
) -> None:
    """Print one certificate, as JSON or as a printable page. Exits 1 if it is invalid."""
    if html and as_json:
        raise typer.BadParameter("give --html or --json, not both")
    with options.open_sieve(namespace, in_project=False) as sieve:
        if html:
            return print(sieve.certificate_page(certificate_id), end="")
        document = sieve.certificate(certificate_id)
    print(json.dumps(document, indent=2))
    if failed := document.get("failed"):
        print("✗ This certificate is invalid.", *map(explain, failed), sep="\n", file=sys.stderr)
    raise typer.Exit(1 if failed else 0)


@app.command()
def export(
    form: Annotated[Literal["json", "csv"], typer.Option("--format")] = "json",
    namespace: options.Namespace = "default",
) -> None:
    """Print the whole ledger. `memsieve verify` takes the JSON."""
    with options.open_sieve(namespace, in_project=False) as sieve:
        if form == "json":
            output.show_json(sieve.certificates())
        else:
            # As bytes, or Windows would double the carriage returns.
            sys.stdout.buffer.write(sieve.certificates_csv().encode())


@app.command("public-key")
def print_public_key() -> None:
    """Print every public key as PEM, the current one first."""
    with options.open_sieve(in_project=False) as sieve:
        print(sieve.public_key(), end="")


@app.command()
def rotate_key() -> None:
    """Sign with a new key from now on. Earlier certificates stay verifiable."""
    with options.open_sieve(in_project=False) as sieve:
        print(sieve.rotate_signing_key(), end="")
    print("Hand these keys to whoever verifies. The new one is first.", file=sys.stderr)


def _ledger_row(entry: "Entry") -> list[str]:
    columns = ("position", "id", "issued_at", "mode", "verdict")
    row = [str(entry.certificate.get(column)) for column in columns]
    return [*row[:2], "", "", "INVALID"] if entry.is_invalid else row
