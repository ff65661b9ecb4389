"""`memsieve certificates`."""

import json
import sys
from typing import TYPE_CHECKING, Annotated, Literal

from typer import Argument, BadParameter, Exit, Option, Typer

from memsieve.interfaces.cli import options, output
from memsieve.interfaces.cli.invocation import Invocation, in_namespace
from memsieve.interfaces.cli.verify import explain

if TYPE_CHECKING:
    from memsieve.domain.certificates import Entry

certificates = Typer(help="Erasure certificates and their keys.", no_args_is_help=True)


@certificates.command("list")
@in_namespace
def list_certificates(cli: Invocation) -> None:
    """List the ledger and verify it. Exits 1 if it does not verify."""
    ledger = cli.sieve.certificates()
    rows = map(_ledger_row, ledger.entries)
    if cli.as_json:
        output.show_json(ledger)
    elif ledger.certificates or ledger.failed:
        output.show(
            output.table("#", "Certificate", "Issued", "Mode", "Verdict", rows=rows),
            "The ledger verifies." if ledger.valid else "The ledger does not verify.",
            *map(explain, ledger.failed),
        )
    else:
        output.show("No certificate has been issued.")
    raise Exit(0 if ledger.valid else 1)


@certificates.command()
@in_namespace
def show(
    cli: Invocation,
    certificate_id: Annotated[str, Argument(metavar="ID", help="A certificate's id.")],
    html: Annotated[bool, Option("--html", help="Print the printable page.")] = False,
) -> None:
    """Print one certificate, as JSON or as a printable page. Exits 1 if it is invalid."""
    if html and cli.as_json:
        raise BadParameter("give --html or --json, not both")
    if html:
        return print(cli.sieve.certificate_page(certificate_id), end="")
    document = cli.sieve.certificate(certificate_id)
    print(json.dumps(document, indent=2))
    if failed := document.get("failed"):
        output.aside("✗ This certificate is invalid.", *map(explain, failed))
    raise Exit(1 if failed else 0)


@certificates.command()
def export(
    form: Annotated[Literal["json", "csv"], Option("--format")] = "json",
    namespace: options.Namespace = "default",
) -> None:
    """Print the whole ledger. `memsieve verify` takes the JSON."""
    with options.open_sieve(namespace, in_project=False) as sieve:
        if form == "json":
            output.show_json(sieve.certificates())
        else:
            # As bytes, or Windows would double the carriage returns.
            sys.stdout.buffer.write(sieve.certificates_csv().encode())


@certificates.command("public-key")
def print_public_key() -> None:
    """Print every public key as PEM, the current one first."""
    with options.open_sieve(in_project=False) as sieve:
        print(sieve.public_key(), end="")


@certificates.command()
def rotate_key() -> None:
    """Sign with a new key from now on. Earlier certificates stay verifiable."""
    with options.open_sieve(in_project=False) as sieve:
        print(sieve.rotate_signing_key(), end="")
    output.aside("Hand these keys to whoever verifies. The new one is first.")


def _ledger_row(entry: "Entry") -> list[str]:
    columns = ("position", "id", "issued_at", "mode", "verdict")
    row = [str(entry.certificate.get(column)) for column in columns]
    return [*row[:2], "", "", "INVALID"] if entry.is_invalid else row
