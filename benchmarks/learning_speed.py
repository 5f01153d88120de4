"""Time `tenure learn` against `git log -p`, and then what later commits and reads cost. It needs a Unix system.

    python benchmarks/learning_speed.py CLONE [--commits 5000] [--sources]

The clone is only read. `--sources` also shows what each source's `note` costs.
"""

import argparse
import dataclasses
import os
import statistics
import subprocess
import sys
import time
from collections import Counter
from collections.abc import Callable
from importlib import import_module
from pathlib import Path
from typing import Any, NamedTuple

from scratch import Scratch, clone_of, print_table, run, tenure_program

from tenure.learning.history import open_history
from tenure.learning.learn import SOURCES
from tenure.repo.project import find_project

NEW_COMMITS = 7


class Cost(NamedTuple):
    seconds: float
    cpu: float
    megabytes: float


def measure(scratch: Scratch, *command: str) -> Cost:
    start = time.perf_counter()
    process = subprocess.Popen(command, cwd=scratch.root, env=scratch.environment, stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    process.returncode = os.waitstatus_to_exitcode(status)
    if process.returncode:
        sys.exit(f"`{' '.join(command)}` exited with {process.returncode}.")
    megabytes = usage.ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10)
    return Cost(time.perf_counter() - start, usage.ru_utime + usage.ru_stime, megabytes)


def median(costs: list[Cost]) -> Cost:
    return Cost(*map(statistics.median, zip(*costs, strict=True)))


def starting_point(clone: Path, commits: int) -> tuple[str, list[str]]:
    """The first commit of the main line that reaches so many, and the few that follow it."""
    line = run("git", "rev-list", "--first-parent", "--reverse", "HEAD", cwd=clone).split()
    low, high = 0, max(len(line) - 1 - NEW_COMMITS, 0)
    while low < high:
        middle = (low + high) // 2
        is_enough = int(run("git", "rev-list", "--count", line[middle], cwd=clone)) >= commits
        low, high = (low, middle) if is_enough else (middle + 1, high)
    return line[low], line[low + 1 : low + 1 + NEW_COMMITS]


def time_notes(scratch: Scratch, commits: int) -> None:
    spent: dict[str, float] = Counter()

    def timed(name: str, note: Callable[..., object]) -> Callable[..., object]:
        def call(*arguments: Any) -> object:
            start = time.thread_time()
            try:
                return note(*arguments)
            finally:
                spent[name] += time.thread_time() - start

        return call

    sources = {name: import_module(f"tenure.learning.{name}").SOURCE for name in SOURCES}
    # Under other names, so that all is read again.
    noting = {f"{n} timed": dataclasses.replace(s, note=timed(n, s.note)) for n, s in sources.items() if s.note}
    start = time.process_time()
    with open_history(find_project(scratch.root), noting, most=None):
        spent["reading and storing"] = time.process_time() - start - sum(spent.values())
    rows = [[name, f"{seconds:.2f}", f"{1000 * seconds / commits:.2f}"] for name, seconds in spent.items()]
    print_table(["Source", "CPU seconds, without git's", "ms a commit"], *rows)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("clone", type=Path)
    parser.add_argument("--commits", type=int, default=5000)
    parser.add_argument("--sources", action="store_true")
    arguments = parser.parse_args()
    start, later = starting_point(arguments.clone, arguments.commits)
    tenure = tenure_program()
    with clone_of(arguments.clone, start) as scratch:
        commits = int(scratch.run("git", "rev-list", "--count", "HEAD"))
        floor = median([measure(scratch, "git", "log", "-p") for _ in range(3)])
        costs = {
            f"`git log -p`, {commits:,} commits": floor,
            "`learn`, indexing included": measure(scratch, tenure, "learn"),
            "`recall`, nothing new": median([measure(scratch, tenure, "recall", "timeout") for _ in range(5)]),
        }
        steps = []
        for commit in later:
            scratch.run("git", "checkout", "--quiet", commit)
            steps.append(measure(scratch, tenure, "learn"))
        if steps:
            costs[f"`learn` after a commit or merge, median of {len(steps)}"] = median(steps)
            costs["the slowest of those"] = max(steps)
        rows = [
            [name, f"{cost.seconds:.2f}", f"{cost.cpu:.2f}", f"{cost.megabytes:.0f}"] for name, cost in costs.items()
        ]
        print_table(["Work", "Seconds", "CPU seconds", "Peak MB"], *rows)
        print(f"\nThe target for `learn` is 3 times `git log -p` plus 10 s: {3 * floor.seconds + 10:.1f} s.\n")
        if arguments.sources:
            time_notes(scratch, commits)


if __name__ == "__main__":
    main()
