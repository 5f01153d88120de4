"""F, the time that one core takes to parse a project's Python files with tree-sitter, once they are in memory.

Each core of a shared machine changes its speed every few seconds, by up to a factor of two. So short work is compared
with a sample of the files that is parsed just before it and just after it, on the same core.
"""

import os
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from grammars import parser_for

SAMPLED = 25


class Yardstick:
    def __init__(self, root: Path) -> None:
        self._sources = [file.read_bytes() for file in sorted(root.rglob("*.py"))]
        self._parser = parser_for(".py")
        self.parses: list[float] = []
        """Each time that `whole` has given."""
        self._in_sample = 0.0

    def whole(self) -> float:
        times = list(map(self._seconds, self._sources))
        self._in_sample += sum(times[::SAMPLED])
        self.parses.append(sum(times))
        return self.parses[-1]

    def now(self) -> float:
        """F as the sample gives it. `whole` must have shown what part of it the sample is."""
        return sum(map(self._seconds, self._sources[::SAMPLED])) * sum(self.parses) / self._in_sample

    def _seconds(self, source: bytes) -> float:
        started = time.perf_counter()
        self._parser.parse(source)
        return time.perf_counter() - started


@contextmanager
def on_one_core() -> Iterator[None]:
    """For this process and those that it starts, where the system allows."""
    if not hasattr(os, "sched_setaffinity"):
        yield
        return
    cores = os.sched_getaffinity(0)
    os.sched_setaffinity(0, {min(cores)})
    try:
        yield
    finally:
        os.sched_setaffinity(0, cores)
