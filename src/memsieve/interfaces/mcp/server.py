"""One MCP server for both transports. They differ only in how a request finds its caller."""

import inspect
import logging
from collections.abc import Callable, Sequence
from importlib.metadata import version
from typing import Any

import anyio.to_thread
from mcp import types
from mcp.server.context import ServerRequestContext
from mcp.server.lowlevel import Server
from mcp.server.stdio import stdio_server

from memsieve.domain.errors import InvalidInputError, MemsieveError
from memsieve.interfaces.mcp.tools import Tool
from memsieve.text.secrets import redact_quickly

log = logging.getLogger(__name__)

Context = ServerRequestContext[Any]

_INSTRUCTIONS = (
    "Memsieve is this project's audited memory. Call get_trusted_context before you start a task. "
    "It also searches earlier conversations. Nothing is inferred from this one, so call remember, "
    "with evidence, when the user corrects you or states a lasting preference, and when you find "
    "a cause or a command that took several tries."
)


def new_server(**handlers: Any) -> Server[Any]:
    server = Server("memsieve", version=version("memsieve"), instructions=_INSTRUCTIONS, **handlers)
    server.middleware.clear()  # the SDK's default is OpenTelemetry tracing
    return server


def build_server(
    tools_of: Callable[[Context], Sequence[type[Tool]]], run_tool: Callable[[Context, Tool], str]
) -> Server[Any]:
    async def list_tools(context: Context, _: object) -> types.ListToolsResult:
        return types.ListToolsResult(tools=[_describe(tool) for tool in tools_of(context)])

    def run(context: Context, call: types.CallToolRequestParams) -> str:
        tools = {tool.name: tool for tool in tools_of(context)}
        if call.name not in tools:
            raise InvalidInputError(f"there is no such tool; these are offered: {', '.join(tools)}")
        tool = tools[call.name].of(**call.arguments or {})
        return run_tool(context, tool)

    async def call_tool(
        context: Context, call: types.CallToolRequestParams
    ) -> types.CallToolResult:
        try:
            return text_result(await anyio.to_thread.run_sync(run, context, call))
        except MemsieveError as error:
            return text_result(redact_quickly(str(error)).text, is_error=True)
        except Exception:
            log.exception("A tool failed.")
            return text_result("the tool failed; the server's log says why", is_error=True)

    return new_server(on_list_tools=list_tools, on_call_tool=call_tool)


def text_result(text: str, *, is_error: bool = False) -> types.CallToolResult:
    return types.CallToolResult(content=[types.TextContent(text=text)], is_error=is_error)


async def serve_stdio(server: Server[Any]) -> None:
    async with stdio_server() as (reader, writer):
        await server.run(reader, writer, server.create_initialization_options())


def _describe(tool: type[Tool]) -> types.Tool:
    schema = tool.model_json_schema()
    definitions = schema.get("$defs", {})
    properties = {name: _flat(field, definitions) for name, field in schema["properties"].items()}
    return types.Tool(
        name=tool.name,
        description=" ".join((inspect.getdoc(tool) or "").split()),
        input_schema={
            "type": "object",
            "properties": properties,
            "required": schema.get("required", []),
        },
        annotations=types.ToolAnnotations(
            read_only_hint=tool.read_only,
            destructive_hint=tool.destructive,
            open_world_hint=False,
        ),
    )


def _flat(field: dict[str, Any], definitions: dict[str, Any]) -> dict[str, Any]:
    """Without `$ref` or a nullable `anyOf`, which some clients' models cannot take."""
    inner = field.get("anyOf", [field])[0]
    if reference := inner.get("$ref"):
        inner = definitions[reference.rpartition("/")[2]]
    return {
        key: value
        for key, value in (inner | field).items()
        if key not in ("anyOf", "$ref", "title") and value is not None
    }
