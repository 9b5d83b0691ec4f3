"""What every route of the API goes through: the key, the limits, and the pool that it runs in."""

import inspect
import json
from collections.abc import Awaitable, Callable, Coroutine
from dataclasses import replace
from functools import cached_property, partial, wraps
from hashlib import sha256
from typing import Annotated, Any, TypeVar

from fastapi import APIRouter, Depends, Request, Response
from fastapi.dependencies.utils import get_flat_params
from fastapi.routing import APIRoute
from starlette.exceptions import HTTPException
from starlette.types import Message, Receive

from recalld import limits
from recalld.errors import Invalid
from recalld.services.core.access import Caller, Retry
from recalld.services.core.keys import authenticate
from recalld.services.core.runtime import Runtime
from recalld.services.core.runtime.pools import PoolName

Endpoint = TypeVar("Endpoint", bound=Callable[..., Any])
_REPEATABLE = frozenset({"scopes"})


async def _runtime(request: Request) -> Runtime:
    runtime: Runtime = request.app.state.runtime
    return runtime


async def _caller(request: Request) -> Caller:
    caller: Caller = request.scope["caller"]
    return caller


TheRuntime = Annotated[Runtime, Depends(_runtime)]
TheCaller = Annotated[Caller, Depends(_caller)]


def api_router(tag: str) -> APIRouter:
    """Return a router whose routes are guarded.

    Its plain `def` endpoints take `runtime` and `caller`, and run in a pool: `read` for GET, else `write`.
    """
    return APIRouter(tags=[tag], route_class=GuardedRoute, generate_unique_id_function=lambda route: route.name)


def options(
    *,
    pool: PoolName | None = None,
    body_bytes: int = limits.BODY_BYTES,
    retried: bool = False,
    for_metrics: bool = False,
) -> Callable[[Endpoint], Endpoint]:
    """Set a route's pool and body limit.

    Put it below the route's decorator. `retried` gives `Idempotency-Key` to a POST without a declared body.
    `for_metrics` lets in the keys that all other routes refuse.
    """

    def mark(endpoint: Endpoint) -> Endpoint:
        vars(endpoint).update(pool=pool, body_bytes=body_bytes, retried=retried, for_metrics=for_metrics)
        return endpoint

    return mark


async def admit(request: Request, *, for_metrics: bool = False) -> Caller:
    """Authenticate the request, apply its key's rate limit and return the caller."""
    runtime: Runtime = request.app.state.runtime
    caller = await authenticate(runtime, request.headers.get("authorization"), for_metrics=for_metrics)
    runtime.rates.admit(caller.id)
    return caller


def with_body_limit(request: Request, most: int) -> Request:
    """Return the request with a body that raises 413 beyond `most` bytes."""
    refusal = HTTPException(413, f"The body is over {most // 2**20} MB. Send it in smaller parts.")
    if int(request.headers.get("content-length", 0)) > most:
        raise refusal
    return Request(request.scope, _counting(request.receive, most, refusal))


class GuardedRoute(APIRoute):
    """A route that checks the key, the parameters and the body's size before its endpoint runs."""

    def __init__(self, path: str, endpoint: Callable[..., Any], **details: Any) -> None:
        self._body_bytes = getattr(endpoint, "body_bytes", limits.BODY_BYTES)
        self._for_metrics = getattr(endpoint, "for_metrics", False)
        if not inspect.iscoroutinefunction(endpoint):
            usual: PoolName = "read" if "GET" in details["methods"] else "write"
            endpoint = _in_pool(endpoint, getattr(endpoint, "pool", None) or usual)
        super().__init__(path, endpoint, **details)
        self._is_retried = "POST" in details["methods"] and (self.body_field or getattr(endpoint, "retried", False))

    def get_route_handler(self) -> Callable[[Request], Coroutine[Any, Any, Response]]:
        handle = super().get_route_handler()

        async def guarded(request: Request) -> Response:
            # The key is checked before any of the body is read.
            caller = await admit(request, for_metrics=self._for_metrics)
            self._check_parameters(request)
            request = with_body_limit(request, self._body_bytes)
            if (key := request.headers.get("idempotency-key")) and self._is_retried:
                # A route that reads its own body covers that itself.
                body = await request.body() if self.body_field else b""
                caller = replace(caller, retry=_retry(request, caller, key).covering(body))
            request.scope["caller"] = caller
            return await handle(request)

        return guarded

    @cached_property
    def _parameters(self) -> list[str]:
        # A model's fields come back flat, and without the marker that a single parameter has.
        fields = get_flat_params(self.dependant)
        others = (*self.dependant.path_params, *self.dependant.header_params)
        return sorted(field.alias for field in fields if field not in others)

    def _check_parameters(self, request: Request) -> None:
        if any("\x00" in value for value in request.path_params.values()):
            raise Invalid("id: holds a NUL character; remove it.")
        if not request.scope["query_string"]:
            return
        for name in request.query_params:
            if name not in self._parameters:
                known = ", ".join(self._parameters) or "none"
                raise Invalid(f"{name[:100]}: unknown query parameter. This route takes: {known}.")
            if len(request.query_params.getlist(name)) > 1 and name not in _REPEATABLE:
                raise Invalid(f"{name}: give it only once.")


def _in_pool(endpoint: Callable[..., Any], pool: PoolName) -> Callable[..., Awaitable[Any]]:
    @wraps(endpoint)
    async def run(**arguments: Any) -> Any:
        runtime: Runtime = arguments["runtime"]
        return await runtime.pools.run(pool, arguments["caller"].tenant, partial(endpoint, **arguments))

    return run


def _counting(receive: Receive, most: int, refusal: Exception) -> Receive:
    received = 0

    async def count() -> Message:
        nonlocal received
        message = await receive()
        received += len(message.get("body", b""))
        if received > most:
            raise refusal
        return message

    return count


def _retry(request: Request, caller: Caller, key: str) -> Retry:
    """Derive a retry's id and fingerprint from its `Idempotency-Key`.

    The key itself is not stored, so the fingerprint cannot be used to guess the body.
    """
    scope = json.dumps([caller.tenant, caller.id, request.scope["path"], key]).encode()
    return Retry(sha256(scope).hexdigest(), sha256(b"fingerprint" + scope).hexdigest())
