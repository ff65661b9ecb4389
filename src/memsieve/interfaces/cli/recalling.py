"""The commands under "Remember and recall"."""

from typing import TYPE_CHECKING, Annotated

from typer import Argument, BadParameter, Option

from memsieve.interfaces.cli import options, output
from memsieve.interfaces.cli.invocation import Invocation, in_project

if TYPE_CHECKING:
    from memsieve.domain.answers import Answer

_KINDS = "fact, decision, lesson, command, config, credential, rule, incident or record."
_CITED_CHARS = 200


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
    person: Annotated[str | None, Option(help="The id of whom it is about.")] = None,
    scope: options.Scope = None,
) -> None:
    """Store one memory."""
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
        *(f"Replaced {old}. To restore it: memsieve review keep {old}" for old in result.replaced),
        *(f"May conflict with {c.memory_id}: {c.text}" for c in result.possible_conflicts),
    )


@in_project
def pack(
    cli: Invocation,
    task: options.Task,
    top_k: options.TopK = 12,
    max_tokens: Annotated[int | None, Option(help="The token budget.")] = None,
    raw: Annotated[bool, Option("--raw", help="Show raw recall beside the pack.")] = False,
    as_of: options.AsOf = None,
    scope: options.Scope = None,
) -> None:
    """Print the trusted pack for a task."""
    task = options.text_argument(task)
    result = (cli.sieve if cli.as_json or raw else cli.sieve.briefed()).pack(
        task, top_k=top_k, scope=scope, as_of=as_of, max_tokens=max_tokens
    )
    if cli.as_json:
        output.show_json(result)
    elif raw:
        output.show_comparison(result)
    else:
        print(output.printable(result.pack_markdown))
        if result.excluded:
            output.aside(f"Withheld {len(result.excluded)}; --raw shows why.")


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
) -> None:
    """Answer a question from trusted memories, or rate an answer."""
    if [question, wrong, helped].count(None) != 2:
        raise BadParameter("give one of a question, --wrong ANSWER_ID or --helped ANSWER_ID")
    if question is not None:
        if note is not None:
            raise BadParameter("--note goes with --wrong or --helped")
        answer = cli.sieve.ask(
            options.text_argument(question), scope=scope, top_k=top_k, as_of=as_of
        )
        return output.show_json(answer) if cli.as_json else _show_answer(answer)
    outcome = "helped" if wrong is None else "wrong"
    rated = cli.sieve.rate_answer(
        wrong or helped or "", outcome, note=note and options.text_argument(note)
    )
    view = output.verdicts(rated.memories) if rated.memories else "It cites no memory to report on."
    return cli.report(rated, view)


def _show_answer(answer: "Answer") -> None:
    output.show(answer.answer)
    if answer.citations:
        rows = ((c.memory_id, output.shortened(c.text, _CITED_CHARS)) for c in answer.citations)
        output.show("", output.table("Source", "", rows=rows))
        output.aside(f"If this is wrong: memsieve ask --wrong {answer.answer_id}")
    output.aside(*answer.warnings)


@in_project
def list_(
    cli: Invocation,
    limit: options.Limit = 100,
    cursor: options.Cursor = None,
    scope: options.Scope = None,
) -> None:
    """List memories with their verdicts, newest first."""
    page = cli.sieve.memories(scope=scope, limit=limit, cursor=cursor)
    nothing = "No memories here yet. Try `memsieve import .` or `memsieve remember TEXT`."
    more = [f"There are more: --cursor {page.next_cursor}"] if page.next_cursor else []
    cli.report(page, *([output.verdicts(page.memories), *more] if page.memories else [nothing]))


@in_project
def why(cli: Invocation, memory_id: options.MemoryId) -> None:
    """Tell a memory's story: its checks, sources and evidence, and who was handed it."""
    story = cli.sieve.memory(memory_id)
    sections: dict[tuple[str, ...], list[tuple[object, ...]]] = {
        ("Check", "", ""): [
            (c.check.value, "passed" if c.passed else "FAILED", c.reason) for c in story.checks
        ],
        ("History (UTC)", ""): [(output.moment(h.at), h.detail) for h in story.history],
        ("Evidence", ""): [(event.event_id, event.content) for event in story.evidence],
        ("Relies on",): [(citation,) for citation in story.citations],
        ("Handed to", "First", "Last", "Times"): [
            (d.agent, output.moment(d.first_at), output.moment(d.last_at), d.times)
            for d in story.handed_to
        ],
    }
    tables = (output.table(*headers, rows=rows) for headers, rows in sections.items() if rows)
    cli.report(story, output.verdicts([story]), *(part for each in tables for part in ("", each)))


@in_project
def forget(
    cli: Invocation,
    memory_id: options.MemoryId,
    reason: Annotated[str | None, Option(help="Kept in the activity feed.")] = None,
) -> None:
    """Remove a memory for good. No import brings it back."""
    result = cli.sieve.forget(memory_id, reason=reason)
    cli.report(result, f"Forgot {result.memory_id}.", *result.warnings)
