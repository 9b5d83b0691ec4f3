"""Stdio, for editors that start their servers themselves. It lists its tools even while the service is down."""

from collections.abc import Callable, Sequence
from contextlib import AsyncExitStack
from functools import cache
from typing import Any

from mcp.server import ServerRequestContext
from mcp.server.stdio import stdio_server
from mcp.types import CallToolRequestParams, CallToolResult

from recalld.client import AsyncClient
from recalld.errors import RecalldError
from recalld.integrations.mcp.tools import READING, build_server


async def serve(
    connect: Callable[[], AsyncClient], user_id: str | None, space_ids: Sequence[str], scope: str | None
) -> None:
    """Serve MCP over stdio, forwarding each call to the service."""
    headers = {
        "Accept": "application/json, text/event-stream",
        "X-Recalld-User": user_id or "",
        "X-Recalld-Spaces": ",".join(space_ids),
        "X-Recalld-Scope": scope or "",
    }
    async with AsyncExitStack() as stack:

        @cache
        def client() -> AsyncClient:
            # Made at the first call, as the key file does not exist before the service's first start.
            made = connect()
            stack.push_async_callback(made.close)
            return made

        async def call(_: ServerRequestContext[Any], params: CallToolRequestParams) -> CallToolResult:
            return await _forward(client(), headers, params)

        server = build_server(call)
        async with stdio_server() as (incoming, outgoing):
            await server.run(incoming, outgoing, server.create_initialization_options())


async def _forward(client: AsyncClient, headers: dict[str, str], params: CallToolRequestParams) -> CallToolResult:
    call = {"name": params.name, "arguments": params.arguments}
    message = {"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": call}
    response = await client.request("POST", "/mcp", json=message, headers=headers, repeatable=params.name in READING)
    reply = response.json()
    if "error" in reply:
        raise RecalldError(reply["error"]["message"])
    return CallToolResult.model_validate(reply["result"])
