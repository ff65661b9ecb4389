"""`memsieve doctor`."""

from typing import Annotated

from typer import Exit, Option

from memsieve.interfaces.cli import options, output


def doctor(
    cognee: Annotated[
        bool, Option("--cognee", help="Also remember, recall and forget in Cognee.")
    ] = False,
    leave_cognee: Annotated[
        bool, Option("--leave-cognee", help="Instead, drop our datasets there and stop mirroring.")
    ] = False,
    as_json: options.Json = False,
) -> None:
    """Test the store, indexes, models and clients, and finish any work that had to wait."""
    with options.open_sieve() as sieve:
        result = sieve.leave_cognee() if leave_cognee else sieve.doctor(cognee=cognee)
        home, project = sieve.settings.home, sieve.whoami().project
    rows = (
        (c.name, "not checked" if not c.checked else "ok" if c.ok else "FAILED", c.detail)
        for c in result.checks
        if c.name != "other scope"
    )
    # Outside the table, which would break a command across lines.
    others = (f"Other scope: {c.detail}" for c in result.checks if c.name == "other scope")
    where = (f"Home: {home}", f"Scope here: {project or 'default'}", *others, "")
    output.report(result, as_json, *where, output.table("Part", "", "", rows=rows))
    raise Exit(0 if result.ok else 1)
