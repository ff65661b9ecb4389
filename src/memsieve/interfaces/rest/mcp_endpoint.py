"""`/mcp`: stateless streamable HTTP, for the caller that the guard identified."""

from http import HTTPStatus

from mcp.server.streamable_http_manager import StreamableHTTPSessionManager
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.types import Receive, Scope, Send

from memsieve.interfaces.mcp.server import Context, build_server
from memsieve.interfaces.mcp.tools import choose_tools


class McpEndpoint:
    def __init__(self, max_body_bytes: int) -> None:
        server = build_server(
            lambda context: _request(context).state.tools,
            lambda context, tool: tool.run(_request(context).state.sieve),
        )
        # No `security_settings`: the guard has already checked Host and Origin.
        self.sessions = StreamableHTTPSessionManager(
            server, json_response=True, stateless=True, max_request_body_size=max_body_bytes
        )

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        request = Request(scope)
        if request.method != "POST":
            detail = "this server is stateless, and takes MCP messages by POST only"
            raise HTTPException(HTTPStatus.METHOD_NOT_ALLOWED, detail, {"Allow": "POST"})
        request.state.tools = choose_tools(request.query_params.get("tools"))
        request.state.sieve = request.state.sieve.in_project(request.query_params.get("scope"))
        await self.sessions.handle_request(scope, receive, send)


def _request(context: Context) -> Request:
    assert isinstance(context.request, Request)
    return context.request
