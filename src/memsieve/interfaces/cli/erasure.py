"""erase."""

import json
import os
import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from memsieve.interfaces.cli.options import Json, Namespace, Yes, ask, open_sieve, text_argument

if TYPE_CHECKING:
    from memsieve.domain.erasure import Erasure, PersonAudit

app = typer.Typer()


_MOST_LISTED = 20
_CLEAN = ("verified", "nothing_found")


def _repeatable(flag: str, description: str) -> Any:
    return typer.Option(flag, help=f"{description} Repeatable.")


@app.command()
def erase(
    name: Annotated[str, typer.Argument(help="The person's full name.")],
    aliases: Annotated[list[str] | None, _repeatable("--alias", "Another name of theirs.")] = None,
    identifiers: Annotated[
        list[str] | None, _repeatable("--identifier", "An e-mail address, phone or other number.")
    ] = None,
    person: Annotated[str | None, typer.Option(help="The `person` id of their records.")] = None,
    mode: Annotated[
        str, typer.Option(help="person also redacts mentions; record only deletes their records.")
    ] = "person",
    confirm: Annotated[list[str] | None, _repeatable("--confirm", "An id that is them.")] = None,
    dismiss: Annotated[list[str] | None, _repeatable("--dismiss", "An id that is not.")] = None,
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Show the plan only.")] = False,
    audit: Annotated[bool, typer.Option("--audit", help="Only probe and scan for them.")] = False,
    lift: Annotated[bool, typer.Option("--lift", help="Let them be remembered again.")] = False,
    llm_judge: Annotated[
        bool, typer.Option("--llm-judge", help="Also ask the LLM, sending it personal data.")
    ] = False,
    receipt: Annotated[Path | None, typer.Option(help="Save the receipt to this new file.")] = None,
    yes: Yes = False,
    namespace: Namespace = "default",
    as_json: Json = False,
) -> None:
    """Erase a person, audit the result and certify it."""
    from memsieve.interfaces.cli import output

    if dry_run + audit + lift > 1:
        raise typer.BadParameter("give at most one of --dry-run, --audit and --lift")
    if receipt and (receipt.exists() or not os.access(receipt.absolute().parent, os.W_OK)):
        raise typer.BadParameter("--receipt must name a new file in a folder that you can write")
    name = text_argument(name)
    who: dict[str, Any] = {
        "aliases": [text_argument(each) for each in aliases or ()],
        "identifiers": [text_argument(each) for each in identifiers or ()],
        "person": person,
        "dismiss": dismiss,
    }
    with open_sieve(namespace, in_project=False) as sieve:
        if lift:
            lifted = sieve.lift_suppression(name, person=person)
            return output.show_json(lifted) if as_json else output.show("Lifted.")
        if audit:
            found = sieve.audit_person(name, **who)
            output.show_json(found) if as_json else output.show(*_describe_audit(found))
            raise typer.Exit(found.verdict not in _CLEAN)
        who |= {"mode": mode, "confirm": confirm}
        if not (yes or dry_run):
            plan = sieve.erase(name, **who, dry_run=True)
            ask("\n".join(map(output.printable, _describe_plan(plan))), "Erase, for good?")
        result = sieve.erase(name, **who, dry_run=dry_run, llm_judge=llm_judge)
    if as_json:
        output.show_json(result)
    else:
        output.show(*(_describe_plan(result) if dry_run else _describe_erasure(result)))
    if result.receipt and (receipt or not as_json):
        _hand_over(result.receipt, receipt)
    raise typer.Exit(not dry_run and result.verdict not in _CLEAN)


def _describe_plan(plan: "Erasure") -> list[str]:
    places = [f"{place.id} ({place.field})" for place in plan.redacted_places]
    return [
        *_listing("Learned from their records", plan.learned),
        *_listing("To delete", plan.removed_ids),
        *_listing("To redact", places),
        *_describe_review(plan),
        f"{plan.removed} to delete, {plan.redacted} to redact. "
        f"{plan.before.leaks} of {plan.before.probes} probes leak now.",
    ]


def _describe_erasure(result: "Erasure") -> list[str]:
    if result.certificate is None:
        return [*_describe_audit(result), "Nothing was erased, so there is no certificate."]
    return [
        f"Deleted {result.removed} and redacted {result.redacted}. "
        f"{result.before.leaks} of {result.before.probes} probes leaked before.",
        *_describe_audit(result),
        f"Certificate: memsieve certificates show {result.certificate['id']}",
    ]


def _describe_audit(audit: "PersonAudit") -> list[str]:
    return [
        f"{audit.after.leaks} of {audit.after.probes} probes leak now, or could not run.",
        *_listing("Still there", [f"{place.id} ({place.field})" for place in audit.remaining]),
        *_describe_review(audit),
        f"Verdict: {audit.verdict}",
    ]


def _describe_review(audit: "PersonAudit") -> list[str]:
    lines = [
        f"{each.id}: {' '.join(each.excerpt.split())}  [{each.reason}]" for each in audit.review
    ]
    return _listing("To decide, with --confirm ID or --dismiss ID", lines)


def _listing(title: str, items: list[str]) -> list[str]:
    more = [f"  and {len(items) - _MOST_LISTED} more; --json lists all"] * (
        len(items) > _MOST_LISTED
    )
    return [f"{title}:", *(f"  {item}" for item in items[:_MOST_LISTED]), *more] if items else []


def _hand_over(receipt: dict[str, Any], path: Path | None) -> None:
    text = json.dumps(receipt, separators=(",", ":"))
    if path is None:
        print(f"\nReceipt (it names the person, and is not stored, so keep it):\n{text}")
        return
    with open(
        path, "x", encoding="utf-8", opener=lambda name, flags: os.open(name, flags, 0o600)
    ) as file:
        file.write(text)
    print(f"The receipt is in {path}. It names the person.", file=sys.stderr)
