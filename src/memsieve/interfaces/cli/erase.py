"""`memsieve erase`."""

import json
import os
import sys
from itertools import chain, count
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument, BadParameter, Exit, Option

from memsieve.files import write_new
from memsieve.interfaces.cli import options, output
from memsieve.interfaces.cli.invocation import Invocation, in_namespace

if TYPE_CHECKING:
    from memsieve.domain.erasure import Erasure
    from memsieve.served import ServedSieve

_CLEAN = ("verified", "nothing_found")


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
    if path is None and sys.stdout.isatty() and not is_printed:
        return output.aside("For the receipt, run this again with --receipt FILE.")
    text = json.dumps(receipt, separators=(",", ":"))
    if (first := path) is not None:
        try:
            # An erasure that needed review has a second certificate, and so a second receipt.
            places = chain([first], (first.with_stem(f"{first.stem}-{n}") for n in count(2)))
            path = next(p for p in places if not p.exists() or p.read_bytes() == text.encode())
            if not path.exists():
                write_new(path, text.encode())
            return print(f"The receipt is in {path}. It names the person.", file=sys.stderr)
        except OSError as error:
            print(f"The receipt was not saved in {path}: {error.strerror}.", file=sys.stderr)
    return None if is_printed else print(f"\nReceipt (it names the person):\n{text}")
