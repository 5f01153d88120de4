"""Time a cold index of each project against the bare parse of the files that it reads.

    python benchmarks/languages.py PROJECT... [--runs 7]

The parse is timed on one core. The target, at most 6 times, is for the clock on two cores; the CPU ratio counts every
worker, and is the one to read on a busy machine. Start-up is included, so a project should have some 50,000 lines.
"""

import argparse
import os
import shutil
import time
from collections import Counter
from pathlib import Path
from statistics import mean

from grammars import parser_for
from scratch import Scratch, copy_of, print_table, tenure_program

from tenure.graph import open_graph
from tenure.repo.project import find_project

TARGET = 6


def parse_seconds(files: list[Path]) -> float:
    sources = [(parser, file.read_bytes()) for file in files if (parser := parser_for(file.suffix))]
    started = time.process_time()
    for parser, source in sources:
        parser.parse(source)
    return time.process_time() - started


def index_seconds(scratch: Scratch) -> tuple[float, float]:
    """On the clock, and of CPU."""
    shutil.rmtree(scratch.root / ".git" / "tenure")
    jobs = {"TENURE_JOBS": os.environ["TENURE_JOBS"]} if "TENURE_JOBS" in os.environ else {}
    started, before = time.perf_counter(), os.times()
    scratch.run(tenure_program(), "index", variables=jobs)
    after = os.times()
    cpu = after.children_user + after.children_system - before.children_user - before.children_system
    return time.perf_counter() - started, cpu


def measure(project: Path, runs: int) -> list[str]:
    with copy_of(project) as scratch:
        scratch.commit()
        with open_graph(find_project(scratch.root)) as graph:
            files = graph.files()
        paths = [scratch.root / file.path for file in files]
        parse, clock, cpu = map(
            mean, zip(*((parse_seconds(paths), *index_seconds(scratch)) for _ in range(runs)), strict=True)
        )
    lines: Counter[str] = Counter()
    for file in files:
        lines[file.language] += file.lines
    sizes = [lines.most_common(1)[0][0], f"{len(files):,}", f"{lines.total():,}"]
    return [project.name, *sizes, f"{parse:.2f}", f"{clock:.2f}", f"{clock / parse:.1f}", f"{cpu / parse:.1f}"]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("projects", type=Path, nargs="+")
    parser.add_argument("--runs", type=int, default=7, help="the means of this many runs are compared (default 7)")
    args = parser.parse_args()
    if args.runs < 1:
        parser.error("there must be at least one run")
    print_table(
        ["Project", "Language", "Files", "Lines", "Parse, s", "Index, s", f"Ratio (target {TARGET})", "CPU ratio"],
        *(measure(project.resolve(), args.runs) for project in args.projects),
    )


if __name__ == "__main__":
    main()
