"""Store one memory."""

from typing import Annotated

import typer

from memsieve.interfaces.cli import options, output


def remember(
    text: Annotated[str, typer.Argument(help="The claim; - reads stdin.")],
    subject: Annotated[str | None, typer.Option(help="A short topic.")] = None,
    kind: Annotated[
        str,
        typer.Option(
            help="fact, decision, lesson, command, config, credential, rule, incident or record."
        ),
    ] = "fact",
    cite: Annotated[
        list[str] | None,
        typer.Option(help="FILE, FILE:LINE or a command such as 'make test'. Repeatable."),
    ] = None,
    evidence: Annotated[list[str] | None, typer.Option(help="What shows it. Repeatable.")] = None,
    supersedes: Annotated[str | None, typer.Option(metavar="ID", help="What it replaces.")] = None,
    created_at: Annotated[str | None, typer.Option(metavar="DATE", help="Since when.")] = None,
    expires_at: options.Expiry = None,
    verified: Annotated[bool, typer.Option("--verified", help="A person checked it.")] = False,
    trust_score: Annotated[float | None, typer.Option(help="Set its trust, 0 to 1.")] = None,
    agents: options.Agents = None,
    person: Annotated[str | None, typer.Option(help="The id of whom it is about.")] = None,
    scope: options.Scope = None,
    namespace: options.Namespace = "default",
    as_json: options.Json = False,
) -> None:
    with options.open_sieve(namespace) as sieve:
        result = sieve.remember(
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
    if as_json:
        return output.show_json(result)
    output.show(output.verdicts([result.verdict]))
    if result.merged:
        output.show("Already known, so it joined that memory.")
    for replaced in result.replaced:
        output.show(f"Replaced {replaced}. To restore it: memsieve review keep {replaced}")
    for rival in result.possible_conflicts:
        output.show(f"May conflict with {rival.memory_id}: {rival.text}")
    return None
