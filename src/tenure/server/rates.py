"""Rate limits, counted in this replica's memory."""

import threading
import time
from collections import OrderedDict
from collections.abc import Callable

_MOST_KEYS = 50_000


class Buckets:
    """For each key, `burst` requests at once, refilled at `rate` a second. A rate of 0 is no limit."""

    def __init__(self, rate: float, burst: float, clock: Callable[[], float] = time.monotonic) -> None:
        self._rate, self._burst, self._clock = rate, burst, clock
        self._levels: OrderedDict[str, tuple[float, float]] = OrderedDict()
        self._lock = threading.Lock()

    def __contains__(self, key: str) -> bool:
        return key in self._levels

    def is_empty(self, key: str) -> bool:
        return bool(self._rate) and self._level(key, self._clock()) < 1

    def take(self, key: str) -> bool:
        """Count one request, unless it is over the limit."""
        with self._lock:
            now = self._clock()
            level = self._level(key, now)
            self._levels[key] = (level - 1 if level >= 1 else level, now)
            self._levels.move_to_end(key)
            if len(self._levels) > _MOST_KEYS:
                self._levels.popitem(last=False)
        return level >= 1 or not self._rate

    def forget(self, key: str) -> None:
        with self._lock:
            self._levels.pop(key, None)

    def _level(self, key: str, now: float) -> float:
        level, then = self._levels.get(key, (self._burst, now))
        return min(self._burst, level + (now - then) * self._rate)
