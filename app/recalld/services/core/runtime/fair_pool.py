"""A thread pool that tenants share in turns."""

import threading
from collections import Counter, deque
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from typing import Any, TypeVar

from recalld.errors import Unavailable

T = TypeVar("T")
SPARE_THREADS = 4


class FairPool:
    """One tenant alone may fill `threads` and `queue_limit`. Spare threads serve tenants that have nothing running."""

    def __init__(self, name: str, threads: int, queue_limit: int) -> None:
        self._threads, self._queue_limit = threads, queue_limit
        self._executor = ThreadPoolExecutor(threads + SPARE_THREADS, name)
        self._lock = threading.Lock()
        self._running: Counter[str] = Counter()
        self._waiting: dict[str, deque[tuple[Future[Any], Callable[[], Any]]]] = {}
        """In the order of the tenants' turns."""

    def submit(self, tenant: str, work: Callable[[], T]) -> Future[T]:
        future: Future[T] = Future()
        with self._lock:
            if self._is_full_for(tenant):
                raise Unavailable("The service has more requests than it can queue. Retry shortly.")
            self._waiting.setdefault(tenant, deque()).append((future, work))
            self._start_next()
        return future

    def close(self) -> None:
        """Cancel the work that waits, and wait for the work that runs."""
        with self._lock:
            waiting, self._waiting = self._waiting, {}
        for queue in waiting.values():
            for future, _ in queue:
                future.cancel()
        self._executor.shutdown()

    def _is_full_for(self, tenant: str) -> bool:
        """A full queue still takes the work of a tenant that has less than an equal part of it."""
        held = self._running + Counter({name: len(queue) for name, queue in self._waiting.items()})
        return held.total() >= self._queue_limit and held[tenant] >= self._queue_limit / len(held)

    def _start_next(self) -> None:
        while self._waiting:
            tenant = min(self._waiting, key=self._running.__getitem__)
            if self._running.total() >= self._threads + (0 if self._running[tenant] else SPARE_THREADS):
                return
            queue = self._waiting.pop(tenant)
            future, work = queue.popleft()
            if queue:
                self._waiting[tenant] = queue
            if future.set_running_or_notify_cancel():
                self._running[tenant] += 1
                self._executor.submit(self._run, tenant, future, work)

    def _run(self, tenant: str, future: Future[T], work: Callable[[], T]) -> None:
        try:
            try:
                result = work()
            finally:
                # Before the reply, so that the caller's next request finds the place free.
                with self._lock:
                    self._running -= Counter([tenant])
                    self._start_next()
        except BaseException as error:  # noqa: BLE001 - the future hands it to the caller
            future.set_exception(error)
        else:
            future.set_result(result)
