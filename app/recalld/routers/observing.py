"""A request id, a log line and a timing for each request. They name the route, never the path or its query."""

import asyncio
import logging
import re
import time

from prometheus_client import Histogram
from starlette.requests import ClientDisconnect, Request
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from recalld.domain.records import new_id
from recalld.errors import Stopping
from recalld.routers.problems import respond

_log = logging.getLogger("recalld.requests")
_SECONDS = Histogram(
    "recalld_request_seconds",
    "Time to answer a request",
    ["method", "route", "status"],
    buckets=(0.001, 0.0025, 0.005, 0.01, 0.025, 0.1, 0.25, 1, 5, 30),
)
_PLAIN_ID = re.compile(rb"[\w.:-]{1,128}")


class Observer:
    """Middleware that gives each request an id, logs and times it, and answers unhandled errors."""

    def __init__(self, app: ASGIApp) -> None:
        self.app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self.app(scope, receive, send)
        started, request_id, status = time.perf_counter(), _request_id(scope), 0

        async def send_with_id(message: Message) -> None:
            nonlocal status
            if message["type"] == "http.response.start":
                status = message["status"]
                message["headers"] = [*message.get("headers", ()), (b"x-request-id", request_id.encode())]
            await send(message)

        try:
            await self.app(scope, receive, send_with_id)
        except ClientDisconnect:
            status = 499
        except asyncio.CancelledError:
            # The server would answer 500. It cancels only well after the last commit, so no write can follow.
            if status or not scope["app"].state.runtime.pools.stopping.is_set():
                raise
            await (await respond(Request(scope), Stopping()))(scope, receive, send_with_id)
        except Exception as error:
            _log.exception("A request failed", extra={"fields": {"request_id": request_id}})
            if status:
                raise
            await (await respond(Request(scope), error))(scope, receive, send_with_id)
        finally:
            _record(scope, request_id, status, time.perf_counter() - started)


def _request_id(scope: Scope) -> str:
    given: bytes = next((value for name, value in scope["headers"] if name == b"x-request-id"), b"")
    return given.decode() if _PLAIN_ID.fullmatch(given) else new_id()


def _record(scope: Scope, request_id: str, status: int, seconds: float) -> None:
    route = getattr(scope.get("route"), "path", "")
    _SECONDS.labels(scope["method"], route, status).observe(seconds)
    if route != "/healthz" or status != 200:
        fields = {"request_id": request_id, "method": scope["method"], "route": route, "status": status}
        _log.info("request", extra={"fields": {**fields, "ms": round(seconds * 1000, 2)}})
