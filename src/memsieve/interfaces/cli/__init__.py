"""The `memsieve` command. Modules here import the heavy parts late, so that it starts quickly."""

import io
import sys
from typing import TYPE_CHECKING, Annotated

from memsieve.domain.errors import MemsieveError

if TYPE_CHECKING:
    import typer


def _build_app() -> "typer.Typer":
    import typer

    from memsieve.interfaces.cli import (
        backups,
        certificates,
        clients,
        doctor,
        erasure,
        files,
        impact,
        keys,
        memories,
        migrate,
        recall,
        review,
        servers,
    )

    app = typer.Typer(
        name="memsieve",
        help="A firewall for AI agents' memory: nothing reaches an agent without a verdict.",
        no_args_is_help=True,
        add_completion=False,
        rich_markup_mode=None,
        pretty_exceptions_enable=False,
        context_settings={"help_option_names": ["-h", "--help"]},
    )
    daily = (servers, clients, files, recall, memories)
    for group in (*daily, erasure, backups, certificates, impact, migrate, doctor):
        app.add_typer(group.app)
    app.add_typer(review.app, name="review")
    app.add_typer(certificates.certificates_app, name="certificates")
    app.add_typer(keys.app, name="keys")

    def print_version(wanted: bool) -> None:
        if wanted:
            from importlib.metadata import version

            print(f"memsieve {version('memsieve')}")
            raise typer.Exit

    @app.callback()
    def options(
        version: Annotated[
            bool, typer.Option("--version", callback=print_version, help="Show the version.")
        ] = False,
    ) -> None:
        """Holds the options that come before a command."""

    return app


def __getattr__(name: str) -> "typer.Typer":
    # `app` is built on demand, so that a hook does not wait for Typer.
    if name != "app":
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return _build_app()


def main() -> None:
    if sys.argv[1:2] == ["hook"]:
        # Typer exits 2 on a bad flag, which would block the user's prompt.
        from memsieve.interfaces.hooks.handle import run

        run(sys.argv[2:])
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="replace")
    try:
        _build_app()(prog_name="memsieve")
    except (MemsieveError, OSError) as error:
        from memsieve.interfaces.cli.output import printable
        from memsieve.text.secrets import redact_quickly

        print(f"memsieve: {printable(redact_quickly(str(error)).text)}", file=sys.stderr)
        sys.exit(2)
