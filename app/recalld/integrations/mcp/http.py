"""Streamable HTTP. It keeps no sessions, so any worker can answer any request."""

import asyncio
import json
from functools import partial
from typing import Any

from mcp.server import ServerRequestContext
from mcp.server.streamable_http_manager import StreamableHTTPSessionManager
from mcp.server.transport_security import TransportSecuritySettings
from mcp.types import CallToolRequestParams, CallToolResult, TextContent
from starlette.requests import Request
from starlette.responses import Response
from starlette.types import Receive, Scope, Send

from recalld.integrations.headers import read_scope
from recalld.integrations.mcp import actions
from recalld.integrations.mcp.tools import READING, build_server
from recalld.services.core.runtime import Runtime
from recalld.services.core.runtime.pools import search_pool

# A page that rebinds a name to this service has no key, so any Host may pass: a team reaches it under its own name.
# No browser's Origin does.
_SECURITY = TransportSecuritySettings(validate_host=False, allowed_origins=[])


class Endpoint(Response):
    """The response to every request that has passed the guard."""

    def __init__(self) -> None:
        super().__init__()
        self._manager = StreamableHTTPSessionManager(
            build_server(_call), json_response=True, stateless=True, security_settings=_SECURITY
        )
        self._started, self._closing = asyncio.Event(), asyncio.Event()
        # The SDK's task group must be entered and left by one task, and that of the first request ends too soon.
        self._task = asyncio.create_task(self._run())

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        await self._started.wait()
        await self._manager.handle_request(scope, receive, send)

    async def close(self) -> None:
        self._closing.set()
        await self._task

    async def _run(self) -> None:
        async with self._manager.run():
            self._started.set()
            await self._closing.wait()


async def _call(context: ServerRequestContext[Any], params: CallToolRequestParams) -> CallToolResult:
    request = context.request
    assert isinstance(request, Request)
    runtime: Runtime = request.app.state.runtime
    caller = actions.narrowed(request.scope["caller"], request.headers)
    connection = actions.McpConnection(runtime, caller, read_scope(request.headers))
    work = partial(actions.act, connection, params.name, params.arguments or {})
    pool = search_pool(str(params.arguments)) if params.name in READING else "write"
    reply = await runtime.pools.run(pool, caller.tenant, work)
    return CallToolResult(content=[TextContent(text=json.dumps(reply, ensure_ascii=False))], structured_content=reply)
