"""Decides whose background jobs run next: tenants take turns, and within a tenant its owners do."""

import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from itertools import count

from recalld.store.jobs import Waiting

RUNNERS = 3
"""Threads for each kind of job. A tenant gets one at a time, so that another need not wait for a slow turn to end."""


class Turns:
    """For one kind of job in one process."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._counter = count(1)
        self._running: dict[str, Waiting] = {}
        self._last_turn: dict[str | int, int] = {}
        """By a tenant's name and by an owner's number."""

    @contextmanager
    def take(self, waiting: Sequence[Waiting]) -> Iterator[int | None]:
        """Hold the turn of the owner who is next, if any may run. Of equals, the first in `waiting` is next."""
        if (chosen := self._choose(waiting)) is None:
            yield None
            return
        try:
            yield chosen.owner
        finally:
            with self._lock:
                del self._running[chosen.tenant]

    def _choose(self, waiting: Sequence[Waiting]) -> Waiting | None:
        with self._lock:
            # Those with no work left are dropped, and come first when they have some again.
            last = {name: self._last_turn.get(name, 0) for each in (*waiting, *self._running.values()) for name in each}
            free = (each for each in waiting if each.tenant not in self._running)
            if chosen := min(free, key=lambda each: (last[each.tenant], last[each.owner]), default=None):
                self._running[chosen.tenant] = chosen
                last[chosen.tenant] = last[chosen.owner] = next(self._counter)
            self._last_turn = last
            return chosen
