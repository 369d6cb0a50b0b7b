"""A limit on requests a minute, kept in this replica's memory."""

import math
import time
from collections.abc import Callable

_MAX_KEYS = 10_000


class Throttle:
    """A token bucket for each key: a minute's allowance may be spent at once, and comes back evenly."""

    def __init__(self, per_minute: int, clock: Callable[[], float] = time.monotonic) -> None:
        self._allowance, self._clock = per_minute, clock
        self._buckets: dict[str, tuple[float, float]] = {}

    def spend(self, key: str) -> int:
        """0 if the request may go ahead, or else the seconds until one may."""
        now = self._clock()
        left, since = self._buckets.pop(key, (self._allowance, now))
        left = min(self._allowance, left + (now - since) * self._allowance / 60)
        self._buckets[key] = (left - 1 if left >= 1 else left, now)
        if len(self._buckets) > _MAX_KEYS:
            del self._buckets[next(iter(self._buckets))]  # Drop the least recently used.
        return 0 if left >= 1 else math.ceil((1 - left) * 60 / self._allowance)
