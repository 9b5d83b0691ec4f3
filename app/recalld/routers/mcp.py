import asyncio
from importlib import import_module

from fastapi import Request, Response

from recalld.integrations.mcp import require_sdk
from recalld.routers.guard import api_router

router = api_router("mcp")


@router.api_route("/mcp", methods=["POST", "GET", "DELETE"], include_in_schema=False)
async def serve_mcp(request: Request) -> Response:
    state = request.app.state
    if not hasattr(state, "mcp"):
        require_sdk()
        # The SDK takes long to import, so it waits for its first use, and other requests go on meanwhile.
        http = await asyncio.to_thread(import_module, "recalld.integrations.mcp.http")
        if not hasattr(state, "mcp"):
            state.mcp = http.Endpoint()
            state.closing.push_async_callback(state.mcp.close)
    endpoint: Response = state.mcp
    return endpoint
