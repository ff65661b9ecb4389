"""`memsieve connect`."""

import json
import os
import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

from memsieve.domain.errors import InvalidInputError
from memsieve.interfaces.cli import import_, options, output

if TYPE_CHECKING:
    from memsieve.clients import Connection, Request
    from memsieve.domain.results import Imported

_WOULD = {"created": "Would create", "updated": "Would update", "deleted": "Would delete"}


def connect(
    client: Annotated[
        str,
        Argument(
            help="claude-code, codex, gemini-cli, copilot-cli, cursor, windsurf, devin or cline."
        ),
    ],
    hooks: Annotated[
        bool, Option("--hooks", help="Also recall at each prompt, and capture conversations.")
    ] = False,
    project: Annotated[
        bool, Option("--project", help="Edit this project's config, not your own.")
    ] = False,
    remote: Annotated[
        str | None, Option(metavar="URL", help="Use this server, with MEMSIEVE_API_KEY.")
    ] = None,
    share: Annotated[
        bool, Option("--share", help="With --remote: let the team see each new conversation.")
    ] = False,
    agent: Annotated[
        str | None, Option(help="The name that it goes by. Default: the client's.")
    ] = None,
    import_history: Annotated[
        bool | None,
        Option(
            "--import/--no-import",
            help="Import its earlier conversations in this project. Default: ask.",
            show_default=False,
        ),
    ] = None,
    remove: Annotated[bool, Option("--remove", help="Take out the entry and hooks.")] = False,
    dry_run: Annotated[bool, Option("--dry-run", help="Show, and change nothing.")] = False,
    as_json: options.Json = False,
) -> None:
    """Add Memsieve to an agent client's config.

    With --hooks, each project's instruction files are imported when a conversation starts there.
    Without, run `memsieve import .` in the project.
    """
    from memsieve import clients

    request = clients.Request.of(
        client=client,
        agent=agent,
        remote=remote,
        project=Path.cwd() if project else None,
        hooks=hooks,
        share=share,
        remove=remove,
        dry_run=dry_run,
    )
    may_import = not remove and (remote is None or hooks)
    if import_history and not may_import:
        raise InvalidInputError("--import cannot go with --remove, and with --remote needs --hooks")
    result = clients.connect(request)
    if not as_json:
        _show(result)
    if may_import and (import_history or (import_history is None and not as_json)):
        imported = _offer_history(request, result, is_wanted=bool(import_history))
        result = result.model_copy(update={"imported": imported})
    if as_json:
        output.show_json(result)
    elif result.imported:
        output.show(*import_.summary(result.imported, "transcript"))


def _show(result: "Connection") -> None:
    dry_run = result.dry_run
    for file in result.files:
        verb = _WOULD.get(file.action) if dry_run else None
        backup = f" (backup: {file.backup})" if file.backup else ""
        output.show(f"{verb or file.action.capitalize()} {file.path}{backup}")
    if dry_run and result.server:
        output.show(f"Server: {json.dumps(result.server, ensure_ascii=False, indent=2)}")
    if dry_run and result.hook_command:
        output.show(f"Hooks run: {result.hook_command}")
    output.show(*result.notes)


def _offer_history(
    request: "Request", connection: "Connection", *, is_wanted: bool
) -> "Imported | None":
    from memsieve.capture.history import transcripts_of
    from memsieve.clients.launch import NAMESPACE_VARIABLE

    paths = transcripts_of(connection.client, Path.cwd())
    found = f"Found {output.count(len(paths), 'earlier conversation')} in this project."
    if not paths or connection.dry_run:
        if paths or is_wanted:
            output.aside(found)
        return None
    if not is_wanted and not (sys.stdin.isatty() and sys.stderr.isatty()):
        output.aside(f"{found} Add --import to store what was said.")
        return None
    where = " on the server" * bool(request.remote) + " for the whole team" * request.share
    if not is_wanted and not output.confirm(
        [found], f"Store what was said{where}, to be recalled?"
    ):
        return None
    if request.remote:
        from memsieve.interfaces.cli.remote import HookedServer

        output.aside(f"Sending {output.count(len(paths), 'conversation')}…")
        imported = HookedServer(request.remote).send_transcripts(paths, shared=request.share)
    else:
        namespace = os.environ.get(NAMESPACE_VARIABLE) or "default"
        with options.open_sieve(namespace) as sieve, import_.progress() as advance:
            imported = sieve.import_paths(*paths, format=connection.client, progress=advance)
    output.warn(*imported.problems)
    return imported
