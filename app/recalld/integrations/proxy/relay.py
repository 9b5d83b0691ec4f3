"""One chat completion: context in, the upstream's reply out, and the new turn recorded."""

import json
import logging
from collections.abc import AsyncIterator, Awaitable, Callable, Mapping
from functools import partial

import httpx
from anyio import CancelScope
from starlette.responses import Response, StreamingResponse
from starlette.types import Receive, Scope, Send

from recalld.errors import RecalldError
from recalld.integrations.proxy import completions, front_ends, reading
from recalld.integrations.proxy.upstream import Upstream, failure, is_stream, passed_on
from recalld.schemas.proxy import ProxyError
from recalld.services.core.access import Caller
from recalld.services.core.runtime import Runtime
from recalld.services.core.runtime.pools import search_pool
from recalld.services.events import proxied

Recorder = Callable[[str], None]

_log = logging.getLogger("recalld.proxy")


async def complete(
    runtime: Runtime, caller: Caller, upstream: Upstream, headers: Mapping[str, str], raw: bytes
) -> Response:
    """Add context to a chat request, relay the upstream's reply and record the turn."""
    prepare = partial(_prepare, runtime, caller, headers, raw)
    body, record = await runtime.pools.run(search_pool(raw), caller.tenant, prepare)
    response = await upstream.send("POST", "chat/completions", body)
    if is_stream(response):
        return _Relayed(response, partial(_keep, runtime, caller, record))
    if response.is_success:
        await _keep(runtime, caller, record, partial(completions.reply_in, response.content))
    return as_it_came(response)


def as_it_came(response: httpx.Response) -> Response:
    """Return the upstream's response with its status and body unchanged."""
    return Response(response.content, response.status_code, passed_on(response))


def _prepare(runtime: Runtime, caller: Caller, headers: Mapping[str, str], raw: bytes) -> tuple[bytes, Recorder | None]:
    body = reading.parse(raw)
    if not (chat := reading.read_chat(body, headers, caller)):
        return raw, None
    context, start = proxied.recall(runtime, caller, chat), reading.unfinished_reply(body)

    def record(reply: str) -> None:
        proxied.record(runtime, caller, chat, reading.spoken(reply and start + reply), context.items)

    records = caller.may(chat.owner, write=True) and not front_ends.is_unsaved(chat.session_id)
    return reading.with_context(body, context.text) if context.text else raw, record if records else None


async def _keep(runtime: Runtime, caller: Caller, record: Recorder | None, reply: Callable[[], str]) -> None:
    try:
        if record:
            await runtime.pools.run("write", caller.tenant, lambda: record(reply()))
    except RecalldError as error:
        # The model has answered and been paid for, so the client still gets the reply.
        _log.error("A proxied turn was not recorded", extra={"fields": {"cause": str(error)}})


class _Relayed(StreamingResponse):
    def __init__(self, response: httpx.Response, keep: Callable[[Callable[[], str]], Awaitable[None]]) -> None:
        self._response, self._keep, self._stream, self._kept = response, keep, completions.Stream(), False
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
