"""The limit on requests a second for each key."""

import time
from collections import Counter

from recalld.errors import TooManyRequests


class RateLimiter:
    """Limits how many requests each key may send in a second."""

    def __init__(self, per_second: int) -> None:
        self._per_second = per_second
        self._second = 0
        self._counts: Counter[str] = Counter()

    def admit(self, key_id: str) -> None:
        if (second := int(time.monotonic())) != self._second:
            self._second, self._counts = second, Counter()
        self._counts[key_id] += 1
        if self._counts[key_id] > self._per_second:
            raise TooManyRequests(f"This key sent over {self._per_second} requests in a second. Slow down, or batch.")
