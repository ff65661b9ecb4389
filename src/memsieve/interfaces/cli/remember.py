"""`memsieve remember`."""

from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

from memsieve.interfaces.cli import options, output
from memsieve.interfaces.cli.invocation import Invocation, in_project

if TYPE_CHECKING:
    from memsieve.domain.results import Replaced

_KINDS = "fact, decision, lesson, command, config, credential, rule, incident or record."
_QUOTED_CHARS = 400


@in_project
def remember(
    cli: Invocation,
    text: Annotated[str, Argument(help="The claim; - reads stdin.")],
    subject: Annotated[str | None, Option(help="A short topic.")] = None,
    kind: Annotated[str, Option(help=_KINDS)] = "fact",
    cite: Annotated[
        list[str] | None,
        Option(help="FILE, FILE:LINE or a command such as 'make test'. Repeatable."),
    ] = None,
    evidence: Annotated[list[str] | None, Option(help="What shows it. Repeatable.")] = None,
    supersedes: Annotated[str | None, Option(metavar="ID", help="What it replaces.")] = None,
    created_at: Annotated[str | None, Option(metavar="DATE", help="Since when.")] = None,
    expires_at: options.Expiry = None,
    verified: Annotated[bool, Option("--verified", help="A person checked it.")] = False,
    trust_score: Annotated[float | None, Option(help="Set its trust, 0 to 1.")] = None,
    agents: options.Agents = None,
    person: Annotated[
        str | None, Option(metavar="ID", help="The user or customer whose own it is.")
    ] = None,
    scope: options.Scope = None,
) -> None:
    """Store one memory, and show what it replaced."""
    result = cli.sieve.remember(
        options.text_argument(text),
        subject=subject and options.text_argument(subject),
        kind=kind,
        scope=scope,
        created_at=created_at,
        expires_at=expires_at,
        supersedes=supersedes,
        evidence=[options.text_argument(each) for each in evidence or ()],
        verified=verified,
        trust_score=trust_score,
        agents=agents,
        person=person,
        cite=cite or (),
    )
    cli.report(
        result,
        output.verdicts([result.verdict]),
        *(["Already known, so it joined that memory."] if result.merged else []),
        *map(_told, result.replaced_memories),
        *(f"May conflict with {c.memory_id}: {c.text}" for c in result.possible_conflicts),
    )


def _told(old: "Replaced") -> str:
    quoted = f"{old.memory_id}: {output.shortened(old.text or '(held)', _QUOTED_CHARS)}"
    if old.included:
        return f"Includes, and is served in place of, {quoted}"
    what = "part of " * old.partly + quoted
    return f"Replaced {what}\nTo restore it: memsieve review keep {old.memory_id}"
