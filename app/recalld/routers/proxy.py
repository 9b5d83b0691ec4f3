from collections.abc import Callable, Coroutine
from typing import TYPE_CHECKING, Any

from fastapi import APIRouter, Request, Response

from recalld.errors import NotFound
from recalld.routers.guard import GuardedRoute, options
from recalld.schemas.common import Problem
from recalld.schemas.proxy import ProxyError

if TYPE_CHECKING:
    from recalld.integrations.proxy.upstream import Upstream

_BODY_BYTES = 64 * 2**20  # Images travel inside a chat's history.
_EXAMPLE = {"model": "llama3.2", "user": "u1", "messages": [{"role": "user", "content": "Plan my dinner."}]}
_MESSAGES = {"type": "array", "items": {"type": "object", "additionalProperties": True}}
_BODY = {"type": "object", "required": ["messages"], "properties": {"messages": _MESSAGES}, "examples": [_EXAMPLE]}
_HEADERS = {
    "X-Recalld-User": "The user, unless the key is bound to one. It goes before the body's `user`.",
    "X-Recalld-Session": "The chat. Without it, a chat is known by its history.",
    "X-Recalld-Spaces": "Spaces to recall from, between commas. By default, those that the key names.",
    "X-Recalld-Task": "If not empty, nothing is recalled or recorded.",
    "X-Recalld-Max-Tokens": "The budget of the context block; 500 by default.",
}
_REQUEST = {
    "requestBody": {
        "required": True,
        "content": {"application/json": {"schema": {**_BODY, "additionalProperties": True}}},
    },
    "parameters": [
        {"name": name, "in": "header", "description": meaning, "schema": {"type": "string"}}
        for name, meaning in _HEADERS.items()
    ],
}


class _OpenAIRoute(GuardedRoute):
    def get_route_handler(self) -> Callable[[Request], Coroutine[Any, Any, Response]]:
        handle = super().get_route_handler()

        async def with_their_errors(request: Request) -> Response:
            request.scope["problem_form"] = _as_their_error
            return await handle(request)

        return with_their_errors


router = APIRouter(
    tags=["proxy"],
    route_class=_OpenAIRoute,
    responses={"default": {"model": ProxyError, "description": "Our refusal, or the upstream's as it came"}},
)


@router.post("/v1/chat/completions", operation_id="complete_chat", openapi_extra=_REQUEST)
@options(body_bytes=_BODY_BYTES)
async def complete_chat(request: Request) -> Response:
    """OpenAI's chat completions, with the user's memory in the system prompt. The new turn is recorded."""
    upstream = _upstream(request)
    from recalld.integrations.proxy import relay

    runtime, caller = request.app.state.runtime, request.scope["caller"]
    return await relay.complete(runtime, caller, upstream, request.headers, await request.body())


@router.get("/v1/models", operation_id="list_models")
async def list_models(request: Request) -> Response:
    """The upstream's models."""
    upstream = _upstream(request)
    from recalld.integrations.proxy import relay

    return relay.as_it_came(await upstream.send("GET", "models"))


def _upstream(request: Request) -> "Upstream":
    state = request.app.state
    if not state.runtime.settings.proxy_base_url:
        raise NotFound("The chat proxy is off. Start recalld with RECALLD_PROXY_BASE_URL set to your model server.")
    if not hasattr(state, "upstream"):
        from recalld.integrations.proxy.upstream import Upstream

        state.upstream = Upstream(state.runtime.settings)
        state.closing.push_async_callback(state.upstream.close)
    upstream: Upstream = state.upstream
    return upstream


def _as_their_error(problem: Problem) -> tuple[Any, str]:
    return ProxyError.of(problem.status, problem.detail).model_dump(), "application/json"
