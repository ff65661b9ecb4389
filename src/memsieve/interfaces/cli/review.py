"""List disputes and held memories, and rule on them."""

from typing import Annotated

import typer

from memsieve.interfaces.cli import options, output

app = typer.Typer(name="review", help=__doc__)

OtherId = Annotated[
    str | None, typer.Argument(metavar="[OTHER]", help="The other side. Default: all of them.")
]


@app.callback(invoke_without_command=True)
def review(
    context: typer.Context,
    limit: options.Limit = 100,
    scope: options.Scope = None,
    namespace: options.Namespace = "default",
    as_json: options.Json = False,
) -> None:
    if context.invoked_subcommand is not None:
        sources = map(context.get_parameter_source, context.params)
        if any(source and source.name == "COMMANDLINE" for source in sources):
            raise typer.BadParameter(f"put options after `{context.invoked_subcommand}`")
        return

    with options.open_sieve(namespace) as sieve:
        queue = sieve.review(scope=scope, limit=limit)
    if as_json:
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


@app.command()
def keep(
    memory_id: options.MemoryId,
    other: OtherId = None,
    namespace: options.Namespace = "default",
    as_json: options.Json = False,
) -> None:
    """Rule for this memory. That settles its dispute, or restores it if it was replaced."""
    _settle(memory_id, "keep", other, namespace, as_json)


@app.command()
def both(
    memory_id: options.MemoryId,
    other: OtherId = None,
    namespace: options.Namespace = "default",
    as_json: options.Json = False,
) -> None:
    """Rule that this memory and its rival are both true."""
    _settle(memory_id, "keep_both", other, namespace, as_json)


@app.command()
def release(
    memory_id: options.MemoryId,
    namespace: options.Namespace = "default",
    as_json: options.Json = False,
) -> None:
    """Serve a memory that was held by a false alarm."""
    _settle(memory_id, "release", None, namespace, as_json)


@app.command()
def undo(
    memory_id: options.MemoryId,
    other: OtherId = None,
    namespace: options.Namespace = "default",
    as_json: options.Json = False,
) -> None:
    """Take back the last ruling on this memory."""
    _settle(memory_id, "undo", other, namespace, as_json)


def _settle(memory_id: str, ruling: str, other: str | None, namespace: str, as_json: bool) -> None:
    with options.open_sieve(namespace) as sieve:
        output.show_verdict(sieve.settle(memory_id, ruling, other_id=other), as_json)
