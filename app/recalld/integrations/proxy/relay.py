"""One request for a reply: context in, the upstream's reply out, and the new turn recorded."""

import json
import logging
from collections.abc import AsyncIterator, Awaitable, Callable, Mapping
from functools import partial

import httpx
from anyio import CancelScope
from starlette.responses import JSONResponse, Response, StreamingResponse
from starlette.types import Receive, Scope, Send

from recalld.errors import NotFound, RecalldError
from recalld.integrations.proxy import reading
from recalld.integrations.proxy.apis import Api
from recalld.integrations.proxy.messages import json_object, objects_in
from recalld.integrations.proxy.stream import Stream
from recalld.integrations.proxy.upstream import Upstream, failure, is_stream, passed_on
from recalld.schemas.proxy import ProxyError
from recalld.services.core.access import Caller
from recalld.services.core.runtime import Runtime
from recalld.services.core.runtime.pools import search_pool
from recalld.services.events import proxied
from recalld.services.events.proxied import ModelReply

Recorder = Callable[[ModelReply], None]

_log = logging.getLogger("recalld.proxy")


async def complete(
    runtime: Runtime, caller: Caller, upstream: Upstream, api: Api, headers: Mapping[str, str], raw: bytes
) -> Response:
    """Add context to a chat request, relay the upstream's reply and record the turn."""
    prepare = partial(_prepare, runtime, caller, api, headers, raw)
    body, record = await runtime.pools.run(search_pool(raw), caller.tenant, prepare)
    response = await upstream.send("POST", api.PATH, body)
    if is_stream(response):
        return _Relayed(response, Stream(api), partial(_keep, runtime, caller, record))
    if response.is_success:
        await _keep(runtime, caller, record, lambda: api.reply_in(json_object(response.content)))
    return as_it_came(response)


async def one_model(upstream: Upstream, name: str) -> Response:
    """Return a model from the upstream's list, as not every server has a route for one."""
    response = await upstream.send("GET", "models", may_stream=False)
    if not response.is_success:
        return as_it_came(response)
    for model in objects_in(json_object(response.content).get("data")):
        if model.get("id") == name:
            return JSONResponse(model)
    raise NotFound("The model server lists no model of this name.")


def as_it_came(response: httpx.Response) -> Response:
    """Return the upstream's response with its status and body unchanged."""
    return Response(response.content, response.status_code, passed_on(response))


def _prepare(
    runtime: Runtime, caller: Caller, api: Api, headers: Mapping[str, str], raw: bytes
) -> tuple[bytes, Recorder | None]:
    body = reading.parse(raw)
    messages = api.messages(body)
    if not (read := reading.read_chat(body, messages, headers, caller)):
        return raw, None
    chat, context = proxied.recall(runtime, caller, read)
    start = reading.unfinished_reply(messages)

    def record(reply: ModelReply) -> None:
        whole = reply._replace(text=reading.spoken(reply.text and start + reply.text))
        proxied.record(runtime, caller, chat, whole, context.items)

    if context.stable_text or context.text:
        raw = json.dumps(api.with_context(body, context.stable_text, context.text)).encode()
    return raw, record if chat.is_recorded and caller.may(chat.owner, write=True) else None


async def _keep(runtime: Runtime, caller: Caller, record: Recorder | None, reply: Callable[[], ModelReply]) -> None:
    try:
        if record:
            await runtime.pools.run("write", caller.tenant, lambda: record(reply()))
    except RecalldError as error:
        # The model has answered and been paid for, so the client still gets the reply.
        _log.error("A proxied turn was not recorded", extra={"fields": {"cause": str(error)}})


class _Relayed(StreamingResponse):
    def __init__(
        self, response: httpx.Response, stream: Stream, keep: Callable[[Callable[[], ModelReply]], Awaitable[None]]
    ) -> None:
        self._response, self._keep, self._stream, self._kept = response, keep, stream, False
        super().__init__(self._chunks(), response.status_code, {**passed_on(response), "x-accel-buffering": "no"})

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        try:
            await super().__call__(scope, receive, send)
        finally:
            # After a client has left, this stops the model and keeps what the user said.
            await self._response.aclose()
            await self._keep_once()

    async def _chunks(self) -> AsyncIterator[bytes]:
        try:
            async for chunk in self._response.aiter_bytes():
                if self._stream.ended:
                    yield chunk
                elif ready := self._stream.feed(chunk):
                    yield ready
                if self._stream.ended and not self._kept:
                    await self._keep_once()
                    yield self._stream.rest
        except httpx.RequestError as error:
            await self._keep_once()
            yield f"\ndata: {json.dumps(ProxyError.of(502, str(failure(error))).model_dump())}\n\n".encode()
        if not self._kept:
            await self._keep_once()
            yield self._stream.rest

    async def _keep_once(self) -> None:
        if not self._kept:
            self._kept = True
            # A client that leaves now must not take the write out of its queue.
            with CancelScope(shield=True):
                await self._keep(self._stream.reply)
