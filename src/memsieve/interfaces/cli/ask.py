"""Answer a question from trusted memories, or rate an answer."""

import sys
from typing import TYPE_CHECKING, Annotated

import typer

from memsieve.interfaces.cli import options, output

if TYPE_CHECKING:
    from memsieve.domain.answers import Answer

_CITED_CHARS = 200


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
    as_of: options.AsOf = None,
    scope: options.Scope = None,
    namespace: options.Namespace = "default",
    as_json: options.Json = False,
) -> None:
    if [question, wrong, helped].count(None) != 2:
        raise typer.BadParameter("give one of a question, --wrong ANSWER_ID or --helped ANSWER_ID")
    if question is not None and note is not None:
        raise typer.BadParameter("--note goes with --wrong or --helped")
    with options.open_sieve(namespace) as sieve:
        if question is not None:
            answer = sieve.ask(
                options.text_argument(question), scope=scope, top_k=top_k, as_of=as_of
            )
            return output.show_json(answer) if as_json else _show_answer(answer)
        outcome = "helped" if wrong is None else "wrong"
        rated = sieve.rate_answer(
            wrong or helped or "", outcome, note=note and options.text_argument(note)
        )
    view = output.verdicts(rated.memories) if rated.memories else "It cites no memory to report on."
    return output.report(rated, as_json, view)


def _show_answer(answer: "Answer") -> None:
    output.show(answer.answer)
    if answer.citations:
        rows = ((c.memory_id, output.shortened(c.text, _CITED_CHARS)) for c in answer.citations)
        output.show("", output.table("Source", "", rows=rows))
        print(f"If this is wrong: memsieve ask --wrong {answer.answer_id}", file=sys.stderr)
    for warning in answer.warnings:
        print(output.printable(warning), file=sys.stderr)
