from typing import TYPE_CHECKING, Any

from fastapi import APIRouter, Request, Response
from starlette.middleware.cors import CORSMiddleware
from starlette.types import Receive, Scope, Send

from recalld.errors import NotFound
from recalld.routers.guard import GuardedRoute, options
from recalld.schemas.common import Problem
from recalld.schemas.proxy import ProxyError

if TYPE_CHECKING:
    from recalld.integrations.proxy.apis import Api
    from recalld.integrations.proxy.upstream import Upstream

_BODY_BYTES = 64 * 2**20  # Images travel inside a chat's history.
_OBJECTS = {"type": "array", "items": {"type": "object", "additionalProperties": True}}
_HEADERS = {
    "X-Recalld-User": "The user, unless the key is bound to one. It goes before the body's `user`.",
    "X-Recalld-Session": "The chat. Without it, a chat is known by its history.",
    "X-Recalld-Message": "The front end's id of the user's message, by which a guided regeneration is known.",
    "X-Recalld-Scope": "The scope to record in, and to recall from besides what has none.",
    "X-Recalld-Spaces": "Spaces to recall from, between commas. By default, those that the key names.",
    "X-Recalld-Task": "If not empty, nothing is recalled or recorded.",
    "X-Recalld-Max-Tokens": "The budget of the context; 500 by default.",
}


def _documented(example: dict[str, Any], headers: dict[str, str], **fields: Any) -> dict[str, Any]:
    """Describe a request whose body is the upstream's to check, but for `fields`."""
    schema = {"type": "object", "properties": fields, "examples": [example], "additionalProperties": True}
    return {
        "requestBody": {"required": True, "content": {"application/json": {"schema": schema}}},
        "parameters": [
            {"name": name, "in": "header", "description": meaning, "schema": {"type": "string"}}
            for name, meaning in headers.items()
        ],
    }


_CHAT = _documented(
    {"model": "llama3.2", "user": "u1", "messages": [{"role": "user", "content": "Plan my dinner."}]},
    _HEADERS,
    messages=_OBJECTS,
)
_RESPONSE = _documented(
    {"model": "llama3.2", "user": "u1", "input": "Plan my dinner."},
    _HEADERS,
    input={"anyOf": [{"type": "string"}, _OBJECTS]},
)
_EMBEDDINGS = _documented({"model": "nomic-embed-text", "input": "Plan my dinner."}, {})


class _OpenAIRoute(GuardedRoute):
    """A route that answers as OpenAI does: in its error form, to pages of any origin, whatever the query string."""

    async def handle(self, scope: Scope, receive: Receive, send: Send) -> None:
        scope["problem_form"] = _as_their_error
        # A page gets nothing without a key, and a browser never adds that by itself.
        cors = CORSMiddleware(super().handle, allow_origins=["*"], allow_methods=["GET", "POST"], allow_headers=["*"])
        await cors(scope, receive, send)

    def _check_parameters(self, request: Request) -> None:
        """Allow any: Azure's clients add `api-version`."""


router = APIRouter(
    tags=["proxy"],
    route_class=_OpenAIRoute,
    responses={"default": {"model": ProxyError, "description": "Our refusal, or the upstream's as it came"}},
)


@router.post("/v1/chat/completions", operation_id="complete_chat", openapi_extra=_CHAT)
@options(body_bytes=_BODY_BYTES)
async def complete_chat(request: Request) -> Response:
    """OpenAI's chat completions, with the user's memory in the prompt. The new turn is recorded."""
    from recalld.integrations.proxy import completions

    return await _complete(request, completions)


@router.post("/v1/responses", operation_id="create_response", openapi_extra=_RESPONSE)
@options(body_bytes=_BODY_BYTES)
async def create_response(request: Request) -> Response:
    """OpenAI's Responses API, with the user's memory in the prompt. The new turn is recorded."""
    from recalld.integrations.proxy import responses

    return await _complete(request, responses)


@router.post("/v1/embeddings", operation_id="create_embeddings", openapi_extra=_EMBEDDINGS)
async def create_embeddings(request: Request) -> Response:
    """The upstream's embeddings. Nothing is recalled or recorded."""
    from recalld.integrations.proxy import relay

    return relay.as_it_came(await _upstream(request).send("POST", "embeddings", await request.body(), may_stream=False))


@router.get("/v1/models", operation_id="list_models")
async def list_models(request: Request) -> Response:
    """The upstream's models."""
    from recalld.integrations.proxy import relay

    return relay.as_it_came(await _upstream(request).send("GET", "models", may_stream=False))


@router.get("/v1/models/{model:path}", operation_id="get_model")
async def get_model(request: Request, model: str) -> Response:
    """One of the upstream's models."""
    from recalld.integrations.proxy import relay

    return await relay.one_model(_upstream(request), model)


async def _complete(request: Request, api: "Api") -> Response:
    from recalld.integrations.proxy import relay

    runtime, caller = request.app.state.runtime, request.scope["caller"]
    return await relay.complete(runtime, caller, _upstream(request), api, request.headers, await request.body())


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
