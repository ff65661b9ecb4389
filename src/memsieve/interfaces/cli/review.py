"""review: the decisions that need a person."""

from typing import Annotated

import typer

from memsieve.interfaces.cli.options import Json, Limit, MemoryId, Namespace, Scope, open_sieve

app = typer.Typer(help="List disputes and held memories, and rule on them.")

OtherId = Annotated[
    str | None, typer.Argument(metavar="[OTHER]", help="The other side. Default: all of them.")
]


@app.callback(invoke_without_command=True)
def review(
    context: typer.Context,
    limit: Limit = 100,
    scope: Scope = None,
    namespace: Namespace = "default",
    as_json: Json = False,
) -> None:
    if context.invoked_subcommand is not None:
        sources = map(context.get_parameter_source, context.params)
        if any(source and source.name == "COMMANDLINE" for source in sources):
            raise typer.BadParameter(f"put options after `{context.invoked_subcommand}`")
        return
    from memsieve.interfaces.cli import output

    with open_sieve(namespace) as sieve:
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
    memory_id: MemoryId,
    other: OtherId = None,
    namespace: Namespace = "default",
    as_json: Json = False,
) -> None:
    """Rule for this memory. That settles its dispute, or restores it if it was replaced."""
    _settle(memory_id, "keep", other, namespace, as_json)


@app.command()
def both(
    memory_id: MemoryId,
    other: OtherId = None,
    namespace: Namespace = "default",
    as_json: Json = False,
) -> None:
    """Rule that this memory and its rival are both true."""
    _settle(memory_id, "keep_both", other, namespace, as_json)


@app.command()
def release(memory_id: MemoryId, namespace: Namespace = "default", as_json: Json = False) -> None:
    """Serve a memory that was held by a false alarm."""
    _settle(memory_id, "release", None, namespace, as_json)


@app.command()
def undo(
    memory_id: MemoryId,
    other: OtherId = None,
    namespace: Namespace = "default",
    as_json: Json = False,
) -> None:
    """Take back the last ruling on this memory."""
    _settle(memory_id, "undo", other, namespace, as_json)


def _settle(memory_id: str, ruling: str, other: str | None, namespace: str, as_json: bool) -> None:
    from memsieve.interfaces.cli import output

    with open_sieve(namespace) as sieve:
        output.show_verdict(sieve.settle(memory_id, ruling, other_id=other), as_json=as_json)
