"""Print the trusted pack for a task."""

import sys
from typing import Annotated

import typer

from memsieve.interfaces.cli import options, output


def pack(
    task: options.Task,
    top_k: options.TopK = 12,
    max_tokens: Annotated[int | None, typer.Option(help="The token budget.")] = None,
    raw: Annotated[bool, typer.Option("--raw", help="Show raw recall beside the pack.")] = False,
    as_of: options.AsOf = None,
    scope: options.Scope = None,
    namespace: options.Namespace = "default",
    as_json: options.Json = False,
) -> None:
    task = options.text_argument(task)
    with options.open_sieve(namespace) as sieve:
        result = (sieve if as_json or raw else sieve.briefed()).pack(
            task, top_k=top_k, scope=scope, as_of=as_of, max_tokens=max_tokens
        )
    if as_json:
        output.show_json(result)
    elif raw:
        output.show_comparison(result)
    else:
        print(output.printable(result.pack_markdown))
        if result.excluded:
            print(f"Withheld {len(result.excluded)}; --raw shows why.", file=sys.stderr)
