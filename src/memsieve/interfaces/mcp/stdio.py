"""The local stdio server. It lists its tools at once, and opens the store when one is called."""

import os
import threading
from pathlib import Path
from typing import TYPE_CHECKING

import anyio

from memsieve.interfaces.mcp.server import Context, build_server, new_server, serve_stdio
from memsieve.interfaces.mcp.tools import Tool, choose_tools
from memsieve.worktree.git import checkout_around

if TYPE_CHECKING:
    from memsieve.served import ServedSieve


def run_idle() -> None:
    """For a client that has our tools already. It would report a server that ends as broken."""
    server = new_server()
    server.instructions = None
    anyio.run(serve_stdio, server)


def run_stdio(agent: str, namespace: str, tool_sets: str, project: Path, scope: str | None) -> None:
    tools = choose_tools(tool_sets)
    # A desktop client starts one server, there, for all of its projects.
    folder = project.resolve()
    is_nowhere = folder in (Path(folder.anchor), Path.home().resolve())
    opened: list[ServedSieve] = []
    opening = threading.Lock()

    def sieve() -> "ServedSieve":
        with opening:
            if not opened:
                from memsieve.served import ServedSieve

                opened.append(ServedSieve.open(agent=agent, namespace=namespace, project=project))
            return opened[0]

    def run(_: Context, tool: Tool) -> str:
        if tool.scope and os.path.isabs(tool.scope) and os.path.isdir(tool.scope):  # noqa: PTH112, PTH117
            there = sieve().in_folder(Path(tool.scope))
            own = there.whoami().project if type(tool).model_fields["scope"].is_required() else None
            return tool.model_copy(update={"scope": own}).run(there)
        if scope is not None:
            return tool.run(sieve().in_project(scope))
        if is_nowhere:
            return tool.run(sieve().without_project())
        # Asked again, so as to agree with the hooks after a remote is added or changed.
        return tool.run(sieve().in_folder(folder) if checkout_around(folder) else sieve())

    try:
        anyio.run(serve_stdio, build_server(lambda _: tools, run))
    finally:
        for each in opened:
            each.close()
