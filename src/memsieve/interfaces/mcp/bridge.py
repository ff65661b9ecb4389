"""A stdio server that passes each call to a remote one. It loads no model and no store."""

from collections.abc import AsyncIterator, Iterator
from contextlib import asynccontextmanager
from pathlib import Path

import anyio
import httpx2
from mcp import Client, MCPError, types
from mcp.client.streamable_http import streamable_http_client

from memsieve.domain.errors import InvalidInputError, MemsieveError
from memsieve.interfaces.mcp.server import Context, new_server, serve_stdio, text_result
from memsieve.worktree.scopes import find_repository

_TIMEOUT = httpx2.Timeout(150, connect=8)


class _RemoteError(MemsieveError):
    """The server cannot be reached, or has refused."""


def run_bridge(remote: str, key: str | None, tool_sets: str | None, project: Path | str) -> None:
    """`project` is a folder, or the name of a scope."""
    url = _endpoint(remote, tool_sets, project)
    if key and not (key.isascii() and key.isprintable()):
        raise InvalidInputError("MEMSIEVE_API_KEY is not a Memsieve key")

    async def list_tools(_: Context, __: object) -> types.ListToolsResult:
        try:
            async with _connected(url, key) as client:
                return types.ListToolsResult(tools=(await client.list_tools()).tools)
        except _RemoteError as error:
            raise MCPError(types.INTERNAL_ERROR, str(error)) from None

    async def call_tool(_: Context, call: types.CallToolRequestParams) -> types.CallToolResult:
        try:
            async with _connected(url, key) as client:
                result = await client.call_tool(call.name, call.arguments)
        except _RemoteError as error:
            return text_result(str(error), is_error=True)
        return types.CallToolResult(content=result.content, is_error=result.is_error)

    anyio.run(serve_stdio, new_server(on_list_tools=list_tools, on_call_tool=call_tool))


def _endpoint(remote: str, tool_sets: str | None, project: Path | str) -> httpx2.URL:
    try:
        url = httpx2.URL(remote)
    except httpx2.InvalidURL:
        url = httpx2.URL()
    if url.scheme not in ("http", "https") or not url.host:
        raise InvalidInputError("--remote takes an http or https URL, such as http://host:8000")
    url = url.copy_with(path=url.path.rstrip("/").removesuffix("/mcp") + "/mcp")
    if tool_sets:
        url = url.copy_set_param("tools", tool_sets)
    if isinstance(project, str):
        url = url.copy_set_param("scope", project)
    elif "scope" not in url.params and (repository := find_repository(project)):
        url = url.copy_set_param("scope", repository.scope)
    return url


@asynccontextmanager
async def _connected(url: httpx2.URL, key: str | None) -> AsyncIterator[Client]:
    """A connection for one call, so that the bridge outlives a restart of the server."""
    refusals: list[str] = []

    async def note_refusal(response: httpx2.Response) -> None:
        if response.headers.get("content-type") == "application/problem+json":
            await response.aread()
            hint = " (set MEMSIEVE_API_KEY)" if response.status_code == 401 else ""
            refusals.append(f"refused: {response.json().get('detail')}{hint}")

    try:
        async with (
            httpx2.AsyncClient(
                headers={"Authorization": f"Bearer {key}"} if key else {},
                timeout=_TIMEOUT,
                event_hooks={"response": [note_refusal]},
            ) as http,
            Client(streamable_http_client(str(url), http_client=http)) as client,
        ):
            yield client
    except* (MCPError, httpx2.HTTPError) as group:
        error = next(_leaves(group))
        cause = refusals[-1] if refusals else f"did not answer: {error or type(error).__name__}"
        raise _RemoteError(f"the Memsieve server at {url.netloc.decode()} {cause}") from None


def _leaves(error: BaseException) -> Iterator[BaseException]:
    if isinstance(error, BaseExceptionGroup):
        for each in error.exceptions:
            yield from _leaves(each)
    else:
        yield error
