"""Accesses and counts are gathered in memory and written in batches, so that a query writes nothing."""

import threading
from collections import Counter, defaultdict
from typing import NamedTuple


class Gathered(NamedTuple):
    """One owner's access times and counts that are not yet stored."""

    times: dict[int, float]
    """The last access of each record."""
    counts: Counter[str]


class Accesses:
    """Gathers access times and counts in memory, so that a read need not write."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._by_owner: defaultdict[int, Gathered] = defaultdict(lambda: Gathered({}, Counter()))

    def touch(self, owner: int, number: int, time: float) -> None:
        with self._lock:
            self._by_owner[owner].times[number] = time

    def count(self, owner: int, name: str, amount: int = 1) -> None:
        with self._lock:
            self._by_owner[owner].counts[name] += amount

    def take(self) -> dict[int, Gathered]:
        with self._lock:
            taken = dict(self._by_owner)
            self._by_owner.clear()
        return taken
