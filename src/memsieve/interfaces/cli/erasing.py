"""The commands under "Erase a person"."""

import json
import os
import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal

from typer import Argument, BadParameter, Exit, Option, Typer

from memsieve.domain.errors import InvalidInputError
from memsieve.domain.limits import CERTIFICATE_BYTES
from memsieve.files import write_new
from memsieve.interfaces.cli import options, output
from memsieve.interfaces.cli.invocation import Invocation, in_namespace
from memsieve.text.decoding import decode

if TYPE_CHECKING:
    from memsieve.domain.certificates import Entry
    from memsieve.domain.erasure import Erasure
    from memsieve.served import ServedSieve

_CLEAN = ("verified", "nothing_found")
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

certificates = Typer(help="Erasure certificates and their keys.", no_args_is_help=True)


def _repeatable(flag: str, description: str) -> Any:
    return Option(flag, help=f"{description} Repeatable.")


@in_namespace
def erase(
    cli: Invocation,
    name: Annotated[str, Argument(help="The person's full name.")],
    aliases: Annotated[list[str] | None, _repeatable("--alias", "Another name of theirs.")] = None,
    identifiers: Annotated[
        list[str] | None, _repeatable("--identifier", "An e-mail address, phone or other number.")
    ] = None,
    person: Annotated[str | None, Option(help="The `person` id of their records.")] = None,
    mode: Annotated[
        str, Option(help="person also redacts mentions; record only deletes their records.")
    ] = "person",
    confirm: Annotated[list[str] | None, _repeatable("--confirm", "An id that is them.")] = None,
    dismiss: Annotated[list[str] | None, _repeatable("--dismiss", "An id that is not.")] = None,
    dry_run: Annotated[bool, Option("--dry-run", help="Show the plan only.")] = False,
    plan: Annotated[
        str | None, Option(metavar="TOKEN", help="Carry out the plan that --dry-run showed.")
    ] = None,
    audit: Annotated[bool, Option("--audit", help="Only probe and scan for them.")] = False,
    lift: Annotated[bool, Option("--lift", help="Let them be remembered again.")] = False,
    llm_judge: Annotated[
        bool, Option("--llm-judge", help="Also ask the LLM, sending it personal data.")
    ] = False,
    receipt: Annotated[Path | None, Option(help="Save the receipt to this new file.")] = None,
    yes: options.Yes = False,
) -> None:
    """Erase a person, audit the result and certify it."""
    from memsieve.domain.erasure import PlanChangedError
    from memsieve.interfaces.cli import erasure_report as report

    if dry_run + audit + lift + (plan is not None) > 1:
        raise BadParameter("give at most one of --dry-run, --plan, --audit and --lift")
    name = options.text_argument(name)
    if receipt and not _may_take_receipt(receipt, name):
        raise BadParameter("--receipt must name a new file in a folder that you can write")
    who: dict[str, Any] = {
        "aliases": [options.text_argument(each) for each in aliases or ()],
        "identifiers": [options.text_argument(each) for each in identifiers or ()],
        "person": person,
        "confirm": confirm,
        "dismiss": dismiss,
    }
    if lift:
        return cli.report(cli.sieve.lift_suppression(name, person=person), "Lifted.")
    if audit:
        found = cli.sieve.audit_person(name, **who)
        cli.report(found, *report.audit(found))
        if receipt and found.earlier:
            _hand_over(found.earlier[0].receipt, receipt, is_printed=cli.as_json)
        raise Exit(found.verdict not in _CLEAN)
    who |= {"mode": mode, "llm_judge": llm_judge}
    try:
        if yes or dry_run:
            result = cli.sieve.erase(name, **who, dry_run=dry_run, plan=plan)
        else:
            result = _erase_once_confirmed(cli.sieve, name, who, plan)
    except PlanChangedError as changed:
        cli.report(changed.preview, *report.preview(changed.preview))
        raise
    cli.report(result, *(report.preview(result) if dry_run else report.erasure(result)))
    if result.certificate:
        _hand_over(result.receipt, receipt, is_printed=cli.as_json)
    raise Exit(not dry_run and result.verdict not in _CLEAN)


def _erase_once_confirmed(
    sieve: "ServedSieve", name: str, who: dict[str, Any], token: str | None
) -> "Erasure":
    from memsieve.domain.erasure import PlanChangedError
    from memsieve.interfaces.cli import erasure_report as report

    preview: dict[str, Any] = who | {"dry_run": True, "llm_judge": False}
    shown = sieve.erase(name, **preview)
    while True:
        news = ["The plan has changed, and nothing was erased. This is the new one."]
        lines = news * (token not in (None, shown.plan)) + report.plan(shown)
        output.confirm_or_stop(lines, "Erase, for good?")
        try:
            return sieve.erase(name, **who, plan=shown.plan)
        except PlanChangedError as changed:
            token, shown = shown.plan, changed.preview


def _may_take_receipt(path: Path, name: str) -> bool:
    """A command that is run again finds the file that it wrote the first time."""
    if not path.exists():
        return os.access(path.absolute().parent, os.W_OK)
    try:
        return bool(json.loads(path.read_bytes())["request"]["value"]["name"] == name)
    except (OSError, ValueError, LookupError, TypeError):
        return False


def _hand_over(receipt: dict[str, Any] | None, path: Path | None, *, is_printed: bool) -> None:
    if receipt is None:
        return output.aside("For the receipt, spell the name as the erasure did.")
    text = json.dumps(receipt, separators=(",", ":"))
    if path is not None:
        try:
            if not path.exists() or path.read_bytes() != text.encode():
                write_new(path, text.encode())
            return print(f"The receipt is in {path}. It names the person.", file=sys.stderr)
        except OSError as error:
            print(f"The receipt was not saved in {path}: {error.strerror}.", file=sys.stderr)
    return None if is_printed else print(f"\nReceipt (it names the person):\n{text}")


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
            *map(_explain, ledger.failed),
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
        output.aside("✗ This certificate is invalid.", *map(_explain, failed))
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
        output.show(output.plain("✗ Verification failed.", "red"), *map(_explain, result.failed))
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
