"""Separate threads for each sort of work, so that slow work cannot starve queries, and bounded queues before them."""

import asyncio
import os
import threading
import time
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from typing import Literal, TypeVar

from recalld.errors import Unavailable

Lane = Literal["key", "query", "read", "write", "bulk"]
T = TypeVar("T")

_THREADS: dict[Lane, int] = {"key": 2, "query": min(os.cpu_count() or 2, 8), "read": 4, "write": 4, "bulk": 4}
_QUIET_SECONDS = 0.05
_LONGEST_WAIT_SECONDS = 2.0


class Lanes:
    def __init__(self, queue_limit: int) -> None:
        self._queue_limit = queue_limit
        self._pools = {lane: ThreadPoolExecutor(threads, lane) for lane, threads in _THREADS.items()}
        self._open: Counter[Lane] = Counter()
        self._last_request = 0.0
        self.stopping = threading.Event()

    async def run(self, lane: Lane, work: Callable[[], T]) -> T:
        if self._open[lane] >= self._queue_limit:
            raise Unavailable("The service has more requests than it can queue. Retry shortly.")
        self._open[lane] += 1
        try:
            return await asyncio.get_running_loop().run_in_executor(self._pools[lane], work)
        finally:
            self._open[lane] -= 1
            if lane in ("query", "write"):
                self._last_request = time.monotonic()

    def give_way(self, seconds: float = _LONGEST_WAIT_SECONDS) -> None:
        """Wait until queries and writes pause, but no longer than this."""
        deadline = time.monotonic() + min(seconds, _LONGEST_WAIT_SECONDS)
        while self._busy() and (left := deadline - time.monotonic()) > 0:
            if self.stopping.wait(min(left, _QUIET_SECONDS)):
                return

    def paced(self, steps: Iterable[T], share: float = 0.03) -> Iterator[T]:
        """The same steps, at full speed while the service is idle and within `share` of the time while it is busy."""
        started = time.monotonic()
        for step in steps:
            yield step
            self.give_way((time.monotonic() - started) * (1 / share - 1))
            if self.stopping.is_set():
                raise Unavailable("The service is stopping. Retry when it is back.")
            started = time.monotonic()

    def close(self) -> None:
        self.stopping.set()
        for pool in self._pools.values():
            pool.shutdown()

    def _busy(self) -> bool:
        return (
            bool(self._open["query"] or self._open["write"]) or time.monotonic() - self._last_request < _QUIET_SECONDS
        )
