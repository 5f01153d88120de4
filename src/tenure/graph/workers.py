"""Spread jobs over every core.

A worker is a fresh interpreter that reads jobs from a pipe. Unlike `multiprocessing`, that needs neither fork nor a
guarded `__main__` in the caller's script, and a worker ends by itself when its parent is killed.
"""

import gc
import os
import pickle
import subprocess
import sys
import traceback
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from queue import SimpleQueue
from typing import Any, TypeVar

from tenure.model.errors import InvalidInputError, StorageError

Result = TypeVar("Result")

_MAX_WORKERS = 32


def core_count() -> int:
    """The number of workers: TENURE_JOBS, or else the cores that this process may use."""
    if chosen := os.environ.get("TENURE_JOBS"):
        if not chosen.isdecimal() or not 1 <= int(chosen) <= _MAX_WORKERS:
            raise InvalidInputError(f"TENURE_JOBS is {chosen!r}.", f"Set it to a number from 1 to {_MAX_WORKERS}.")
        return int(chosen)
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    return min(cores or 1, _MAX_WORKERS)


class Workers:
    """Started on first use."""

    def __init__(self) -> None:
        self._processes: list[subprocess.Popen[bytes]] = []
        self._idle: SimpleQueue[subprocess.Popen[bytes]] = SimpleQueue()
        self._aside = ThreadPoolExecutor(1)

    def map(self, work: Callable[[Any], Result], jobs: Iterable[Any], count: int) -> Iterator[Result]:
        """`work(job)` for each job, in order, on `count` workers."""
        while len(self._processes) < count:
            # -P keeps the project's own folder, which is untrusted, off the module path.
            command = [sys.executable, "-P", "-m", __name__]
            process = subprocess.Popen(
                command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL
            )
            self._processes.append(process)
            self._idle.put(process)
        threads = ThreadPoolExecutor(count)
        running: deque[Future[Result]] = deque()
        try:
            for job in jobs:
                running.append(threads.submit(self._run, work, job))
                while running and (running[0].done() or len(running) > 16 * count):
                    yield running.popleft().result()
            while running:
                yield running.popleft().result()
        finally:
            threads.shutdown(wait=False, cancel_futures=True)

    def meanwhile(self, work: Callable[[], None]) -> None:
        """Do something in this process that `close` waits for."""
        self._aside.submit(work)

    def close(self) -> None:
        for process in self._processes:
            process.kill()
        self._aside.shutdown()
        for process in self._processes:
            with suppress(OSError, ValueError), process:  # closes its pipes, and waits
                pass

    def _run(self, work: Callable[[Any], Result], job: Any) -> Result:
        process = self._idle.get()
        assert process.stdin is not None and process.stdout is not None
        try:
            pickle.dump((work, job), process.stdin)
            process.stdin.flush()
            result: Result | Exception = pickle.load(process.stdout)
        except (OSError, EOFError, ValueError, pickle.UnpicklingError) as error:
            problem = f"An indexing process ended with status {process.wait()}."
            raise StorageError(problem, "If memory ran out, set TENURE_JOBS=1, and try again.") from error
        finally:
            self._idle.put(process)
        if isinstance(result, Exception):
            raise result
        return result


def _serve() -> None:
    gc.disable()
    while True:
        work, job = pickle.load(sys.stdin.buffer)
        try:
            result = work(job)
        except Exception as error:  # noqa: BLE001 - the parent raises it again
            error.add_note(traceback.format_exc())
            result = error
        pickle.dump(result, sys.stdout.buffer)
        sys.stdout.buffer.flush()


if __name__ == "__main__":
    with suppress(EOFError, BrokenPipeError, KeyboardInterrupt):
        _serve()
