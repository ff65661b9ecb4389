"""`memsieve mcp`."""

import os
from contextlib import suppress
from pathlib import Path
from typing import Annotated

from typer import Option

from memsieve.interfaces.cli import options


def mcp(
    agent: Annotated[str, Option(help="The name that this client goes by.")] = "agent",
    tools: Annotated[
        str | None, Option(help="The tool sets to offer: core (default), hub, impact.")
    ] = None,
    remote: Annotated[
        str | None, Option(metavar="URL", help="Pass calls to this server, with MEMSIEVE_API_KEY.")
    ] = None,
    project: Annotated[
        Path, Option(help="A folder of the project whose scope to use.", show_default=False)
    ] = Path(),
    scope: Annotated[
        str | None, Option(help="Work in this scope instead. `*` reads every project's.")
    ] = None,
    namespace: options.Namespace = "default",
) -> None:
    """Serve MCP over stdio, for an agent client to start."""
    from memsieve.clients.inspection import has_server, is_plugin

    options.start_logging()
    with suppress(KeyboardInterrupt):
        if is_plugin() and has_server("claude-code", project.absolute()):
            from memsieve.interfaces.mcp.stdio import run_idle

            run_idle()
        elif remote is None:
            from memsieve.interfaces.mcp.stdio import run_stdio

            run_stdio(agent, namespace, tools or "core", project, scope)
        else:
            from memsieve.interfaces.mcp.bridge import run_bridge

            key = os.environ.get("MEMSIEVE_API_KEY", "").strip()
            run_bridge(remote, key, tools, scope or project)
