"""A lock that threads get in the order in which they asked."""

import threading
from collections import deque


class FairLock:
    """A first-come, first-served lock.

    A plain lock lets a thread that releases it in a loop take it again before any waiter has woken.
    """

    def __init__(self) -> None:
        self._changed = threading.Condition()
        self._queue: deque[object] = deque()

    def __len__(self) -> int:
        """How many threads hold the lock or wait for it."""
        return len(self._queue)

    def __enter__(self) -> None:
        ticket = object()
        with self._changed:
            self._queue.append(ticket)
            try:
                self._changed.wait_for(lambda: self._queue[0] is ticket)
            except BaseException:  # Ctrl+C must not leave a ticket that nobody holds.
                self._queue.remove(ticket)
                self._changed.notify_all()
                raise

    def __exit__(self, *_: object) -> None:
        with self._changed:
            self._queue.popleft()
            self._changed.notify_all()
