"""`memsieve ask`."""

from typing import TYPE_CHECKING, Annotated

from typer import Argument, BadParameter, Option

from memsieve.interfaces.cli import options, output
from memsieve.interfaces.cli.invocation import Invocation, in_project

if TYPE_CHECKING:
    from memsieve.domain.answers import Answer
_CITED_CHARS = 200


@in_project
def ask(
    cli: Invocation,
    question: Annotated[str | None, Argument(help="The question; - reads stdin.")] = None,
    wrong: Annotated[
        str | None, Option(metavar="ANSWER_ID", help="Report that an answer was wrong.")
    ] = None,
    helped: Annotated[
        str | None, Option(metavar="ANSWER_ID", help="Report that an answer helped.")
    ] = None,
    note: Annotated[str | None, Option(help="Why, with --wrong or --helped.")] = None,
    top_k: Annotated[int, Option(help="The most memories to answer from.")] = 12,
    as_of: options.AsOf = None,
    scope: options.Scope = None,
    person: options.Person = None,
) -> None:
    """Answer a question from trusted memories, or rate an answer."""
    if [question, wrong, helped].count(None) != 2:
        raise BadParameter("give one of a question, --wrong ANSWER_ID or --helped ANSWER_ID")
    if question is not None:
        if note is not None:
            raise BadParameter("--note goes with --wrong or --helped")
        answer = cli.sieve.ask(
            options.text_argument(question), scope=scope, top_k=top_k, as_of=as_of, person=person
        )
        return output.show_json(answer) if cli.as_json else _show_answer(answer)
    outcome = "helped" if wrong is None else "wrong"
    rated = cli.sieve.rate_answer(
        wrong or helped or "", outcome, note=note and options.text_argument(note)
    )
    view = output.verdicts(rated.memories) if rated.memories else "It cites no memory to report on."
    return cli.report(rated, view, *output.still_served(rated.memories if wrong else []))


def _show_answer(answer: "Answer") -> None:
    output.show(answer.answer)
    if answer.citations:
        rows = ((c.memory_id, output.shortened(c.text, _CITED_CHARS)) for c in answer.citations)
        output.show("", output.table("Source", "", rows=rows))
        output.aside(f"If this is wrong: memsieve ask --wrong {answer.answer_id}")
    output.aside(*answer.warnings)
