"""`memsieve review`."""

from typing import Annotated

from typer import Argument, BadParameter, Context, Typer

from memsieve.interfaces.cli import options, output
from memsieve.interfaces.cli.invocation import Invocation, in_project

review = Typer(help="List disputes and held memories, and rule on them.")

OtherId = Annotated[
    str | None, Argument(metavar="[OTHER]", help="The other side. Default: all of them.")
]


@review.callback(invoke_without_command=True)
@in_project
def list_for_review(
    cli: Invocation, context: Context, limit: options.Limit = 100, scope: options.Scope = None
) -> None:
    if context.invoked_subcommand is not None:
        sources = map(context.get_parameter_source, context.params)
        if any(source and source.name == "COMMANDLINE" for source in sources):
            raise BadParameter(f"put options after `{context.invoked_subcommand}`")
        return

    queue = cli.sieve.review(scope=scope, limit=limit)
    if cli.as_json:
        output.show_json(queue)
        return
    for dispute in queue.disputes:
        output.show(output.plain(dispute.reason, "bold"), output.verdicts(dispute.memories), "")
    if queue.disputes:
        output.show("Settle one with `memsieve review keep ID` or `memsieve review both ID`.", "")
    if queue.held:
        hint = "`memsieve review release ID` serves a false alarm; `memsieve forget ID` deletes."
        output.show(output.plain("Held", "bold"), output.verdicts(queue.held), "", hint)
    if queue.truncated:
        output.show("There are more: raise --limit.")
    if not queue.disputes and not queue.held:
        output.show("Nothing needs a decision.")


@review.command()
@in_project
def keep(cli: Invocation, memory_id: options.MemoryId, other: OtherId = None) -> None:
    """Rule for this memory. That settles its dispute, or restores it if it was replaced."""
    _settle(cli, memory_id, "keep", other)


@review.command()
@in_project
def both(cli: Invocation, memory_id: options.MemoryId, other: OtherId = None) -> None:
    """Rule that this memory and its rival are both true."""
    _settle(cli, memory_id, "keep_both", other)


@review.command()
@in_project
def release(cli: Invocation, memory_id: options.MemoryId) -> None:
    """Serve a memory that was held by a false alarm."""
    _settle(cli, memory_id, "release", None)


@review.command()
@in_project
def undo(cli: Invocation, memory_id: options.MemoryId, other: OtherId = None) -> None:
    """Take back the last ruling on this memory."""
    _settle(cli, memory_id, "undo", other)


def _settle(cli: Invocation, memory_id: str, ruling: str, other: str | None) -> None:
    verdict = cli.sieve.settle(memory_id, ruling, other_id=other)
    cli.report(verdict, output.verdicts([verdict]))
