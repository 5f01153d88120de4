"""Pools of threads, first come first served. Slow work has its own, so that it cannot hold up quick work."""

import asyncio
import threading
import time
from collections import deque
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from typing import Any, TypeVar

from tenure.server.errors import BusyError

Done = TypeVar("Done")

_SLOW = 0.015
"""Seconds."""
_BUSY = 0.5
"""The share of a core below which the process is taken to be waiting, as for a distant database."""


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
            return await asyncio.wrap_future(self._submit(work))
        finally:
            self.load -= 1

    def close(self) -> None:
        self._pool.shutdown(wait=False, cancel_futures=True)

    def _submit(self, work: Callable[[], Done]) -> Future[Done]:
        return self._pool.submit(work)


class Relay(Lane):
    """Quick jobs run one after another. Another thread joins in only if one turns out slow, or if they mostly wait.

    Threads that run together trade the GIL at every row that SQLite gives. That costs each of them time, and makes a
    write wait behind all of them at each of its many steps.
    """

    def __init__(self, name: str, threads: int, room: int) -> None:
        super().__init__(name, threads, room)
        self._waiting: deque[tuple[Callable[[], Any], Future[Any]]] = deque()
        self._lock = threading.Lock()
        self._spare = threads
        self._leader: object = None
        """Stands for the thread that takes the next job."""
        self._slow_at = 0.0
        self._is_watched = self._is_idle = False

    def close(self) -> None:
        with self._lock:
            while self._waiting:
                self._waiting.pop()[1].cancel()
        super().close()

    def _submit(self, work: Callable[[], Done]) -> Future[Done]:
        self._waiting.append((work, done := Future[Done]()))
        self._see_to_waiting()
        return done

    def _see_to_waiting(self) -> None:
        with self._lock:
            if self._waiting and self._spare and (not self._leader or self._wants_help()):
                self._spare -= 1
                self._leader, self._slow_at = object(), time.monotonic() + _SLOW
                self._pool.submit(self._work_off, self._leader)
        if self._waiting and not self._is_watched:
            self._is_watched = True
            asyncio.get_running_loop().call_later(_SLOW, self._look_again, time.monotonic(), time.process_time())

    def _wants_help(self) -> bool:
        return self._is_idle or time.monotonic() > self._slow_at

    def _look_again(self, since: float, spent: float) -> None:
        self._is_idle = time.process_time() - spent < _BUSY * (time.monotonic() - since)
        self._is_watched = False
        self._see_to_waiting()

    def _work_off(self, me: object) -> None:
        while job := self._next(me):
            work, done = job
            if done.set_running_or_notify_cancel():
                try:
                    done.set_result(work())
                except BaseException as error:  # noqa: BLE001 - it is raised where the job is awaited
                    done.set_exception(error)

    def _next(self, me: object) -> tuple[Callable[[], Any], Future[Any]] | None:
        with self._lock:
            if self._waiting and (self._leader is me or self._wants_help()):
                self._leader, self._slow_at = me, time.monotonic() + _SLOW
                return self._waiting.popleft()
            if self._leader is me:
                self._leader = None
            self._spare += 1
            return None


class Lanes:
    """Together they have fewer threads than the database has connections. More would only contend for the GIL."""

    def __init__(self) -> None:
        self.reads = Relay("reads", 4, 1_000)
        self.writes = Lane("writes", 4, 500)
        """Apart from the reads, since a write may wait for another's lock."""
        self.bulk = Lane("bulk", 2, 64)
        self.suspects = Lane("suspects", 1, 16)
        """Checks new tokens from an address that has sent too many bad ones."""
        self.health = Lane("health", 1, 1_000)
        self.uploads = asyncio.Semaphore(4)
        """Large bodies that may be in memory at once. Others wait unread."""
        self.all = (self.reads, self.writes, self.bulk, self.suspects, self.health)
