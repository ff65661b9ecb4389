"""`memsieve connect`."""

import json
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from memsieve.interfaces.cli import options, output

_WOULD = {"created": "Would create", "updated": "Would update", "deleted": "Would delete"}


def connect(
    client: Annotated[
        str, Argument(help="claude-code, codex, cursor, windsurf, devin, cline or gemini-cli.")
    ],
    hooks: Annotated[
        bool, Option("--hooks", help="Also inject packs and capture (Claude Code, Codex).")
    ] = False,
    project: Annotated[
        bool, Option("--project", help="Edit this project's config, not your own.")
    ] = False,
    remote: Annotated[
        str | None, Option(metavar="URL", help="Use this server, with MEMSIEVE_API_KEY.")
    ] = None,
    agent: Annotated[
        str | None, Option(help="The name that it goes by. Default: the client's.")
    ] = None,
    remove: Annotated[bool, Option("--remove", help="Take out the entry and hooks.")] = False,
    dry_run: Annotated[bool, Option("--dry-run", help="Show, and change nothing.")] = False,
    as_json: options.Json = False,
) -> None:
    """Add Memsieve to an agent client's config."""
    from memsieve import clients

    request = clients.Request.of(
        client=client,
        agent=agent,
        remote=remote,
        project=Path.cwd() if project else None,
        hooks=hooks,
        remove=remove,
        dry_run=dry_run,
    )
    result = clients.connect(request)
    if as_json:
        return output.show_json(result)
    for file in result.files:
        verb = _WOULD.get(file.action) if dry_run else None
        backup = f" (backup: {file.backup})" if file.backup else ""
        output.show(f"{verb or file.action.capitalize()} {file.path}{backup}")
    if dry_run and result.server:
        output.show(f"Server: {json.dumps(result.server, ensure_ascii=False, indent=2)}")
    if dry_run and result.hook_command:
        output.show(f"Hooks run: {result.hook_command}")
    return output.show(*result.notes)
