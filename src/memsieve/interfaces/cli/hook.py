"""`memsieve hook`."""

from typer import Context


def hook(context: Context) -> None:
    """`main` normally runs the hook before any parsing. This serves `memsieve -- hook`."""
    from memsieve.interfaces.hooks.start import run

    run(context.args)
