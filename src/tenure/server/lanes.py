"""Pools of threads, first come first served. Slow work has its own, so that it cannot hold up quick work."""

import asyncio
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

from tenure.server.errors import BusyError

Done = TypeVar("Done")


class Lane:
    """Used from the event loop only."""

    def __init__(self, name: str, threads: int, room: int) -> None:
        self.name = name
        self.load = 0
        """Jobs that run or wait."""
        self._room = room
        self._pool = ThreadPoolExecutor(threads, name)

    @property
    def is_full(self) -> bool:
        return self.load >= self._room

    async def run(self, work: Callable[[], Done]) -> Done:
        if self.is_full:
            raise BusyError("The server has too many requests waiting.", "Try again shortly.")
        self.load += 1
        try:
            return await asyncio.wrap_future(self._pool.submit(work))
        finally:
            self.load -= 1

    def close(self) -> None:
        self._pool.shutdown(wait=False, cancel_futures=True)


class Lanes:
    """Together they have fewer threads than the database has connections. More would only contend for the GIL."""

    def __init__(self) -> None:
        self.reads = Lane("reads", 4, 1_000)
        self.writes = Lane("writes", 4, 500)
        """Apart from the reads, since a write may wait for another's lock."""
        self.bulk = Lane("bulk", 2, 64)
        self.suspects = Lane("suspects", 1, 16)
        """Checks new tokens from an address that has sent too many bad ones."""
        self.health = Lane("health", 1, 1_000)
        self.uploads = asyncio.Semaphore(4)
        """Large bodies that may be in memory at once. Others wait unread."""
        self.all = (self.reads, self.writes, self.bulk, self.suspects, self.health)
