"""`memsieve pack`."""

from typing import Annotated

from typer import Option

from memsieve.interfaces.cli import options, output
from memsieve.interfaces.cli.invocation import Invocation, in_project


@in_project
def pack(
    cli: Invocation,
    task: options.Task,
    top_k: options.TopK = 12,
    max_tokens: Annotated[int | None, Option(help="The token budget.")] = None,
    raw: Annotated[bool, Option("--raw", help="Show raw recall beside the pack.")] = False,
    as_of: options.AsOf = None,
    scope: options.Scope = None,
    person: options.Person = None,
) -> None:
    """Print the trusted pack for a task."""
    task = options.text_argument(task)
    result = (cli.sieve if cli.as_json or raw else cli.sieve.briefed()).pack(
        task, top_k=top_k, scope=scope, as_of=as_of, max_tokens=max_tokens, person=person
    )
    if cli.as_json:
        output.show_json(result)
    elif raw:
        output.show_comparison(result)
    else:
        print(output.printable(result.pack_markdown))
        if result.excluded:
            output.aside(f"Withheld {len(result.excluded)}; --raw shows why.")
