"""Spread jobs over every core.

A worker is a fresh interpreter that reads jobs from a pipe. Unlike `multiprocessing`, that needs neither fork nor a
guarded `__main__` in the caller's script, and a worker ends by itself when its parent is killed.
"""

import os
import pickle
import subprocess
import sys
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from queue import SimpleQueue
from threading import Lock
from typing import Any, Generic, TypeVar

from tenure.model.errors import InvalidInputError, StorageError

Item = TypeVar("Item")
Result = TypeVar("Result")

_MAX_WORKERS = 32
_LONGEST_RUN = 24


def core_count() -> int:
    """The number of workers: TENURE_JOBS, or else the cores that this process may use."""
    if chosen := os.environ.get("TENURE_JOBS"):
        if not chosen.isdecimal() or not 1 <= int(chosen) <= _MAX_WORKERS:
            raise InvalidInputError(f"TENURE_JOBS is {chosen!r}.", f"Set it to a number from 1 to {_MAX_WORKERS}.")
        return int(chosen)
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    return min(cores or 1, _MAX_WORKERS)


class Stretches(Generic[Item]):
    """Deals out a sequence so that each taker gets neighbouring items, and all run out at about the same time."""

    def __init__(self, items: Sequence[Item], takers: int) -> None:
        self._left = [items[len(items) * at // takers : len(items) * (at + 1) // takers] for at in range(takers)]
        self._lock = Lock()

    def take(self, taker: int) -> Sequence[Item]:
        """The next few, or none at the end. Whoever finishes its own stretch takes over half of the longest."""
        with self._lock:
            left = self._left
            if not left[taker]:
                other = max(range(len(left)), key=lambda at: len(left[at]))
                half = len(left[other]) // 2
                left[other], left[taker] = left[other][:half], left[other][half:]
            count = min(len(left[taker]) // 8 + 1, _LONGEST_RUN)
            run, left[taker] = left[taker][:count], left[taker][count:]
            return run


class Workers:
    """Started on first use, if not before."""

    def __init__(self) -> None:
        self._processes: list[subprocess.Popen[bytes]] = []
        self._idle: SimpleQueue[subprocess.Popen[bytes]] = SimpleQueue()
        self._aside = ThreadPoolExecutor(1)

    def start(self, count: int) -> None:
        while len(self._processes) < count:
            # -P keeps the project's own folder, which is untrusted, off the module path.
            command = [sys.executable, "-P", "-m", "tenure.graph.worker"]
            process = subprocess.Popen(
                command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL
            )
            self._processes.append(process)
            self._idle.put(process)

    def map(self, work: Callable[[Any], Result], jobs: Iterable[Any], count: int) -> Iterator[Result]:
        """`work(job)` for each job, in order, on `count` workers."""
        self.start(count)
        threads = ThreadPoolExecutor(count)
        running: deque[Future[Result]] = deque()
        try:
            for job in jobs:
                running.append(threads.submit(self._run_anywhere, work, job))
                while running and (running[0].done() or len(running) > 16 * count):
                    yield running.popleft().result()
            while running:
                yield running.popleft().result()
        finally:
            threads.shutdown(wait=False, cancel_futures=True)

    def share(self, work: Callable[[Sequence[Item]], Result], items: Sequence[Item], count: int) -> Iterator[Result]:
        """Start `work` on short runs of the items, and give the results in any order.

        A worker keeps to one stretch of the items, so what it learns from some is of use for the next.
        """
        self.start(count)
        stretches = Stretches(items, count)
        results: SimpleQueue[Result | Future[None]] = SimpleQueue()

        def feed(taker: int) -> None:
            while run := stretches.take(taker):
                results.put(_run(self._processes[taker], work, run))

        def collect() -> Iterator[Result]:
            for _ in range(count):
                while not isinstance(result := results.get(), Future):
                    yield result
                result.result()

        threads = ThreadPoolExecutor(count)
        for taker in range(count):
            threads.submit(feed, taker).add_done_callback(results.put)
        threads.shutdown(wait=False)
        return collect()

    def meanwhile(self, work: Callable[[], None]) -> None:
        """Do something in this process that `close` waits for."""
        self._aside.submit(work)

    def close(self) -> None:
        for process in self._processes:
            process.kill()
        self._aside.shutdown()
        for process in self._processes:
            _hang_up(process)

    def _run_anywhere(self, work: Callable[[Any], Result], job: Any) -> Result:
        process = self._idle.get()
        try:
            return _run(process, work, job)
        finally:
            self._idle.put(process)


def _hang_up(process: "subprocess.Popen[bytes]") -> None:
    """Close its pipes, which ends it, and wait."""
    with suppress(OSError, ValueError), process:
        pass


def _run(process: "subprocess.Popen[bytes]", work: Callable[[Any], Result], job: Any) -> Result:
    assert process.stdin is not None and process.stdout is not None
    try:
        pickle.dump((work, job), process.stdin)
        process.stdin.flush()
        result: Result | Exception = pickle.load(process.stdout)
    except (OSError, EOFError, ValueError, pickle.UnpicklingError) as error:
        _hang_up(process)  # one that wrote something else to its pipe is still running
        problem = f"An indexing process ended with status {process.wait()}."
        raise StorageError(problem, "If memory ran out, set TENURE_JOBS=1, and try again.") from error
    if isinstance(result, Exception):
        raise result
    return result
