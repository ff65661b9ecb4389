"""`main` normally runs the hook before any parsing. This serves `memsieve -- hook`."""

import typer

from memsieve.interfaces.hooks.handle import run

app = typer.Typer()


@app.command(
    add_help_option=False,
    context_settings={"allow_extra_args": True, "ignore_unknown_options": True},
)
def hook(context: typer.Context) -> None:
    run(context.args)
