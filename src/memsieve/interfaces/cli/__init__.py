"""The `memsieve` command. Modules here import the heavy parts late, so that it starts quickly."""

import io
import sys

from memsieve.domain.errors import MemsieveError


def main() -> None:
    if sys.argv[1:2] == ["hook"]:
        # Typer is slow to load, and exits 2 on a bad flag, which would block the user's prompt.
        from memsieve.interfaces.hooks.start import run

        run(sys.argv[2:])
    from memsieve.interfaces.cli.app import app

    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="replace")
    try:
        app(prog_name="memsieve")
    except (MemsieveError, OSError) as error:
        from memsieve.interfaces.cli.output import warn
        from memsieve.text.secrets import redact_quickly

        warn(redact_quickly(str(error)).text)
        sys.exit(2)
