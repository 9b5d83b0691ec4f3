"""Uvicorn's HTTP protocol, with limits on how long and how many connections may wait for their client.

Uvicorn itself times only the silence after a reply, and any byte stops that timer.
"""

import asyncio
import heapq
import logging
import sys
from contextlib import suppress
from functools import cache
from math import inf
from typing import Any, ClassVar

from uvicorn.protocols.http.httptools_impl import HttpToolsProtocol

HEADER_SECONDS = 10.0
"""For the first byte on a new connection, and from a request's first byte to the end of its headers."""
BODY_SECONDS = 30.0
"""The longest silence within a body."""
KEEP_ALIVE_SECONDS = 75
_CHECK_SECONDS = 1.0
_WANTED_DESCRIPTORS = 10_240  # The most that macOS grants.
_UPLOAD_GRACE_SECONDS = 5
_WARNING_SECONDS = 60

_log = logging.getLogger(__name__)


def server_options() -> dict[str, Any]:
    """Return the Uvicorn options that apply these limits."""
    # Asyncio accepts a whole backlog at once, several times before the first is closed, and logs each failed accept.
    backlog = min(_descriptors() // 16, 2048)
    return {"http": TimedProtocol, "backlog": backlog, "timeout_keep_alive": KEEP_ALIVE_SECONDS}


class TimedProtocol(HttpToolsProtocol):
    """An HTTP connection that is closed when its client is too slow, or to make room for others."""

    _warned_at: ClassVar[float] = -inf

    def connection_made(self, transport: asyncio.Transport) -> None:  # type: ignore[override]
        super().connection_made(transport)
        self._heard_at = self.loop.time()
        self._expect_request(HEADER_SECONDS)
        self._timer = self.loop.call_later(_CHECK_SECONDS, self._check)
        # The other half is for the database, files and the proxy's upstream.
        if len(self.connections) > (most := _descriptors() // 2):
            self._make_room(most)

    def connection_lost(self, exc: Exception | None) -> None:
        self._timer.cancel()
        super().connection_lost(exc)

    def data_received(self, data: bytes | memoryview) -> None:
        self._heard_at = self.loop.time()
        super().data_received(data)

    def on_message_begin(self) -> None:
        self._expect_request(HEADER_SECONDS)
        super().on_message_begin()

    def on_response_complete(self) -> None:
        self._expect_request(self.timeout_keep_alive)
        super().on_response_complete()

    def _expect_request(self, seconds: float) -> None:
        self._idle_since = self.loop.time()
        self._request_due = self._idle_since + seconds

    def _is_idle(self) -> bool:
        return self.cycle is None or self.cycle.response_complete

    def _awaits_body(self) -> bool:
        """Whether the client owes more of the body, and it is not the server that holds it back."""
        return self.cycle.more_body and not (self.flow.read_paused or self.cycle.waiting_for_100_continue)

    def _check(self) -> None:
        now, idle = self.loop.time(), self._is_idle()
        if not (idle or self._awaits_body()):
            self._heard_at = now
        if now > (self._request_due if idle else self._heard_at + BODY_SECONDS):
            self.transport.close()
        else:
            self._timer = self.loop.call_later(_CHECK_SECONDS, self._check)

    def _waiting_since(self) -> float:
        """Return when it began to wait for its client, with a grace for an upload. Infinite while it is served."""
        if self._is_idle():
            return self._idle_since
        return self._heard_at + _UPLOAD_GRACE_SECONDS if self._awaits_body() else inf

    def _make_room(self, most: int) -> None:
        """Close the connections that have waited longest for their client, or this one if all others are served."""
        others = [each for each in self.connections if isinstance(each, TimedProtocol) and each is not self]
        # One that still has a reply to send keeps its descriptor, even if it is closing.
        others = [each for each in others if not each.transport.is_closing() or each.transport.get_write_buffer_size()]
        if len(others) < most:
            return
        waiting = (each for each in others if each._waiting_since() < inf)
        # A tenth at a time, so that a flood does not cost a search for each connection.
        for each in heapq.nsmallest(most // 10, waiting, key=TimedProtocol._waiting_since) or [self]:
            each.transport.abort()
        if self.loop.time() > TimedProtocol._warned_at + _WARNING_SECONDS:
            TimedProtocol._warned_at = self.loop.time()
            _log.warning("Over %d connections are open, so idle ones are closed early. Raise `ulimit -n`.", most)


@cache
def _descriptors() -> int:
    """Raise this process's limit on open files if it is low, and return it."""
    if sys.platform == "win32":
        return _WANTED_DESCRIPTORS
    import resource

    limits = resource.getrlimit(resource.RLIMIT_NOFILE)
    soft, hard = (sys.maxsize if each == resource.RLIM_INFINITY else each for each in limits)
    if soft < (wanted := min(hard, _WANTED_DESCRIPTORS)):
        with suppress(OSError, ValueError):
            resource.setrlimit(resource.RLIMIT_NOFILE, (wanted, limits[1]))
            return wanted
    return soft
