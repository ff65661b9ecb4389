"""The commands that show what an agent is told: pack, audit, rules and improve."""

import sys
from pathlib import Path
from typing import Annotated

import typer

from memsieve.interfaces.cli.options import Json, Namespace, Scope, open_sieve, text_argument

app = typer.Typer()

Task = Annotated[str, typer.Argument(help="What the agent is about to do; - reads stdin.")]
TopK = Annotated[int, typer.Option(help="The most memories to return.")]
AsOf = Annotated[str | None, typer.Option(metavar="DATE", help="Read the store as it stood then.")]


@app.command()
def pack(
    task: Task,
    top_k: TopK = 12,
    max_tokens: Annotated[int | None, typer.Option(help="The token budget.")] = None,
    raw: Annotated[bool, typer.Option("--raw", help="Show raw recall beside the pack.")] = False,
    as_of: AsOf = None,
    scope: Scope = None,
    namespace: Namespace = "default",
    as_json: Json = False,
) -> None:
    """Print the trusted pack for a task."""
    from memsieve.interfaces.cli import output

    with open_sieve(namespace) as sieve:
        result = (sieve if as_json or raw else sieve._briefed()).pack(
            text_argument(task), top_k=top_k, scope=scope, as_of=as_of, max_tokens=max_tokens
        )
    if as_json:
        output.show_json(result)
    elif raw:
        output.show_comparison(result)
    else:
        print(output.printable(result.pack_markdown))
        if result.excluded:
            print(f"Withheld {len(result.excluded)}; --raw shows why.", file=sys.stderr)


@app.command()
def audit(
    task: Task,
    top_k: TopK = 12,
    as_of: AsOf = None,
    scope: Scope = None,
    namespace: Namespace = "default",
    as_json: Json = False,
) -> None:
    """Show the verdict on each memory that a task recalls."""
    from memsieve.interfaces.cli import output

    with open_sieve(namespace) as sieve:
        result = sieve.audit(text_argument(task), top_k=top_k, scope=scope, as_of=as_of)
    if as_json:
        output.show_json(result)
    else:
        summary = f"{result.passed_count} passed, {result.blocked_count} blocked"
        output.show(output.verdicts(result.candidates), summary)


@app.command()
def improve(scope: Scope = None, namespace: Namespace = "default", as_json: Json = False) -> None:
    """Distil lessons that keep coming up into rules."""
    from memsieve.interfaces.cli import output

    with open_sieve(namespace) as sieve:
        result = sieve.improve(scope=scope)
    if as_json:
        output.show_json(result)
    elif result.rules:
        output.show(output.verdicts(result.rules), f"{result.created} new.")
    else:
        output.show("No lesson has come up more than once yet.")


@app.command()
def rules(
    query: Annotated[str | None, typer.Argument(help="Only the rules for this task.")] = None,
    write: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="Keep them in a marked section of FILE: AGENTS.md."),
    ] = None,
    scope: Scope = None,
    namespace: Namespace = "default",
    as_json: Json = False,
) -> None:
    """List the rules that pass, or write them into an AGENTS.md."""
    from memsieve.interfaces.cli import output

    if query and write:
        raise typer.BadParameter("--write takes all of a project's rules, and no query")
    with open_sieve(namespace) as sieve:
        result = sieve.write_rules(write, scope=scope) if write else sieve.rules(query, scope=scope)
    if as_json:
        output.show_json(result)
    elif write:
        output.show(f"{write} now lists {len(result.rules)} of the rules.")
    else:
        output.show(output.verdicts(result.rules) if result.rules else "No rule applies.")
    if result.truncated and not as_json:
        output.show("There are more; these are the newest.")
