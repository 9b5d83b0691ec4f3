"""Separate threads for each sort of work, so that slow work cannot starve queries, and bounded queues before them."""

import asyncio
import os
import threading
import time
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from typing import Literal, TypeVar

from recalld.errors import Stopping
from recalld.services.core.runtime.fair_pool import FairPool

PoolName = Literal["key", "query", "long query", "read", "write", "bulk"]
T = TypeVar("T")
USUAL_SHARE, BULK_SHARE = 0.03, 0.25
"""The share of a busy service's time for upkeep, and for an import or a document that somebody waits for."""

_THREADS: dict[PoolName, int] = {"key": 2, "query": 4, "long query": 4, "read": 4, "write": 4, "bulk": 4}
_URGENT: tuple[PoolName, ...] = ("query", "long query", "write")
_QUICK_CHARACTERS = 2000
_QUIET_SECONDS = 0.05
_LONGEST_WAIT_SECONDS = 2.0


def search_pool(text: str | bytes, *, thorough: bool = False) -> PoolName:
    """Choose the pool for a search. The `query` pool is for those that take milliseconds."""
    return "long query" if thorough or len(text) > _QUICK_CHARACTERS else "query"


class Pools:
    """The thread pools, one for each kind of work."""

    def __init__(self, queue_limit: int, *, local_database: bool) -> None:
        threads = dict(_THREADS)
        if local_database:
            # Such a query never waits, so more threads than spare cores would only contend for the interpreter.
            threads["query"] = min(max((os.cpu_count() or 1) - 1, 1), threads["query"])
        self._pools = {pool: FairPool(pool, count, queue_limit) for pool, count in threads.items()}
        self._open: Counter[PoolName] = Counter()
        self._last_request = 0.0
        self.stopping = threading.Event()

    async def run(self, pool: PoolName, tenant: str, work: Callable[[], T]) -> T:
        """Run `work` on one of the pool's threads, in the tenant's turn."""

        def unless_stopping() -> T:
            if self.stopping.is_set():
                raise Stopping
            return work()

        self._open[pool] += 1
        try:
            return await asyncio.wrap_future(self._pools[pool].submit(tenant, unless_stopping))
        finally:
            self._open[pool] -= 1
            if pool in _URGENT:
                self._last_request = time.monotonic()

    def give_way(self, seconds: float = _LONGEST_WAIT_SECONDS) -> None:
        """Wait until queries and writes pause, but no longer than this."""
        deadline = time.monotonic() + min(seconds, _LONGEST_WAIT_SECONDS)
        while self._busy() and (left := deadline - time.monotonic()) > 0:
            if self.stopping.wait(min(left, _QUIET_SECONDS)):
                return

    def paced(self, steps: Iterable[T], share: float = USUAL_SHARE) -> Iterator[T]:
        """Yield the steps, at full speed while the service is idle and within `share` of the time while it is busy."""
        started = time.monotonic()
        for step in steps:
            yield step
            self.give_way((time.monotonic() - started) * (1 / share - 1))
            if self.stopping.is_set():
                raise Stopping
            started = time.monotonic()

    def close(self) -> None:
        self.stopping.set()
        for pool in self._pools.values():
            pool.close()

    def _busy(self) -> bool:
        return any(self._open[pool] for pool in _URGENT) or time.monotonic() - self._last_request < _QUIET_SECONDS
