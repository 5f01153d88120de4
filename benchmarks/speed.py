"""Time Tenure on Django 5.2, as whole processes, in multiples of F.

    pip install psutil
    python benchmarks/speed.py Django-5.2 [--ten-times] [--enola PROGRAM] [--code-review-graph PROGRAM]

F is a bare one-core parse of the project's Python files: see yardstick.py. The cold index takes turns with whole
parses, and is the ratio of their means. Any other row is the median, or the 95th percentile, of each run's time over
F at that moment; Tenure then has only one core. Memory is sampled in a run of its own, which also warms the file
cache. All edits are made in a copy, and each is new, so that no cache has seen it. For another project, name
functions to edit with --symbol.
"""

import argparse
import asyncio
import itertools
import json
import os
import random
import sys
import time
from collections.abc import Callable, Sequence
from contextlib import nullcontext
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from statistics import mean, median, quantiles
from typing import NamedTuple

import edits
import indexers
from indexers import Indexer, peak_megabytes, seconds
from mcp import Client, StdioServerParameters
from scratch import Scratch, copy_of, print_table, progress, tenure_program
from yardstick import Yardstick, on_one_core

# Four files that much of Django depends on, then two that almost nothing does.
DJANGO_SYMBOLS = [
    "django/db/models/query.py::QuerySet.filter",
    "django/db/models/base.py::Model.save",
    "django/utils/functional.py::lazy",
    "django/urls/base.py::reverse",
    "django/contrib/humanize/templatetags/humanize.py::ordinal",
    "django/core/management/commands/diffsettings.py::Command.handle",
]
PARTS = ("cold", "unchanged", "mcp", "edit")
RANDOM_QUERIES = 60
COPIES = 10
COMMENTS = {".py": b"#", ".js": b"//", ".ts": b"//"}
serial = itertools.count()


@dataclass(frozen=True)
class Work:
    """A row of the table. A time is measured in seconds, and its target is in F."""

    label: str
    target: float | None = None
    unit: str = "F"


COLD = Work("Cold index", 5)


class Time(NamedTuple):
    in_f: float
    seconds: float

    def __str__(self) -> str:
        return f"{self.in_f:.3f} F ({self.seconds:.3f} s)"


def middle(times: Sequence[Time]) -> Time:
    return Time(*map(median, zip(*times, strict=True)))


@dataclass
class Trial:
    """One indexer on one copy of the project."""

    indexer: Indexer
    scratch: Scratch
    runs: int
    yardstick: Yardstick
    figures: dict[Work, float | Time] = field(default_factory=dict)

    def note(self, work: Work, value: float | Time) -> None:
        self.figures[work] = value
        progress(f"{self.indexer.name}: {work.label}: {self.shown(work)}")

    def shown(self, work: Work) -> str:
        value = self.figures.get(work, "")
        return f"{value:.1f} {work.unit}" if isinstance(value, int | float) else str(value)

    def cold_seconds(self) -> float:
        self.indexer.forget(self.scratch)
        return seconds(self.scratch, self.indexer.build)

    def repeated(self, command: tuple[str, ...], prepare: Callable[[], object] = tuple) -> Time:
        times = []
        for _ in range(self.runs):
            prepare()
            before, took = self.yardstick.now(), seconds(self.scratch, command)
            times.append(Time(took / mean([before, self.yardstick.now()]), took))
        return middle(times)


def edit_body(scratch: Scratch, symbol: str) -> None:
    edits.start_body_with(scratch.root, symbol, f"added_{next(serial)}()")


def edit_interface(scratch: Scratch, symbol: str) -> str:
    return edits.widen_interface(scratch.root, symbol, f"added_{next(serial)}")


def edit_import(scratch: Scratch, symbol: str) -> None:
    """A name that the file uses comes to mean something else, so all of the file must be linked again."""
    edits.rebind_first_import(scratch.root, symbol.partition("::")[0], str(next(serial)))


def time_cold(trial: Trial) -> None:
    times = []
    for _ in range(trial.runs):
        times.append(trial.cold_seconds())
        trial.yardstick.whole()
    trial.note(COLD, Time(mean(times) / mean(trial.yardstick.parses), mean(times)))


def time_unchanged(trial: Trial, symbols: list[str]) -> None:
    trial.note(Work("Nothing changed: index", 0.15), trial.repeated(trial.indexer.update))
    if trial.indexer.answer:
        times = [trial.repeated((*trial.indexer.answer, symbol)) for symbol in symbols]
        trial.note(Work("Nothing changed: impact, median symbol", 0.15), middle(times))
        trial.note(Work("Nothing changed: impact, slowest symbol", 0.15), max(times))


def time_edits(trial: Trial, symbols: list[str]) -> None:
    for kind, edit in (("Body", edit_body), ("Interface", edit_interface), ("Import", edit_import)):
        times = []
        for symbol in symbols:
            times.append(trial.repeated(trial.indexer.after_edit(symbol), partial(edit, trial.scratch, symbol)))
            trial.note(Work(f"{kind} edit, then impact: {symbol.rpartition('/')[2]}", 0.3), times[-1])
        trial.note(Work(f"{kind} edit, then impact: median file", 0.3), middle(times))
    if trial.indexer.answer:
        # A stale answer would be quick. This fails unless `impact` itself takes in the edit.
        trial.scratch.run(*trial.indexer.answer, edit_interface(trial.scratch, symbols[0]))


async def time_queries(trial: Trial, symbols: list[str]) -> None:
    """Ask three tools about the symbols and about random ones from their packages. No question is asked twice."""
    root = trial.scratch.root
    folders = {symbol.partition("/")[0] for symbol in symbols}
    paths = [file.relative_to(root).as_posix() for folder in folders for file in (root / folder).rglob("*.py")]
    others = sorted({symbol for path in paths for symbol in edits.functions(root, path)} - set(symbols))
    asked = symbols + random.Random(0).sample(others, min(RANDOM_QUERIES, len(others)))
    server = StdioServerParameters(command=tenure_program(), args=["mcp"], cwd=root, env=trial.scratch.environment)
    times: dict[str, list[Time]] = {"impact_analysis": [], "explore": [], "traverse": []}

    async def ask(tool: str, symbol: str) -> float:
        started = time.perf_counter()
        reply = await client.call_tool(tool, {"names": [symbol]} if tool == "impact_analysis" else {"name": symbol})
        if reply.is_error:
            raise RuntimeError(f"{tool} failed on {symbol}: {reply.content}")
        return time.perf_counter() - started

    async with Client(server) as client:
        for tool in times:
            await ask(tool, symbols[0].partition("::")[0])  # a tool's first call pays for its imports
        before = trial.yardstick.now()
        for symbol in asked:
            took, after = {tool: await ask(tool, symbol) for tool in times}, trial.yardstick.now()
            for tool, each in took.items():
                times[tool].append(Time(each / mean([before, after]), each))
            before = after
        await ask("explore", edit_interface(trial.scratch, symbols[-1]))  # fails if the server does not catch up
    for tool, values in (times | {"all three tools": list(itertools.chain(*times.values()))}).items():
        slow = Time(*(quantiles(column, n=20)[-1] for column in zip(*values, strict=True)))
        trial.note(Work(f"Warm MCP query, 95th percentile: {tool}", 0.05), slow)


def measure(trial: Trial, parts: list[str], symbols: list[str]) -> None:
    peak = peak_megabytes(trial.scratch, trial.indexer.build)
    trial.yardstick.whole()
    if "cold" in parts:
        time_cold(trial)
    trial.note(Work("Cold index: peak memory of all processes", 700, "MB"), peak)
    trial.note(Work("Cold index: size", 100, "MB"), trial.indexer.megabytes(trial.scratch))
    if trial.indexer.answer:
        trial.scratch.run(tenure_program(), "learn")  # as after `init`, so that each answer also reads memory
    with on_one_core() if trial.indexer.answer else nullcontext():
        if "unchanged" in parts:
            time_unchanged(trial, symbols)
        if "mcp" in parts and trial.indexer.answer:
            asyncio.run(time_queries(trial, symbols))
        if "edit" in parts:
            time_edits(trial, symbols)


def time_copies(single: Trial, project: Path) -> None:
    """Index a monorepo of ten copies of the project, and one copy twice before it and twice after."""
    with copy_of(project, "copy0") as scratch:
        for number in range(1, COPIES):
            scratch.add(project, f"copy{number}")
            # Equal files would be parsed only once.
            for file in (scratch.root / f"copy{number}").rglob("*"):
                if file.suffix in COMMENTS and file.is_file() and not file.is_symlink():
                    file.write_bytes(b"%s\n%s copy %d\n" % (file.read_bytes(), COMMENTS[file.suffix], number))
        scratch.commit()
        alone = [single.cold_seconds() for _ in range(2)]
        started = time.perf_counter()  # one run serves both, so the sampling counts against its time
        peak = peak_megabytes(scratch, single.indexer.build, COPIES * indexers.SAMPLE_SECONDS)
        took = time.perf_counter() - started
        alone += [single.cold_seconds() for _ in range(2)]
        many, one = (json.loads(place.run(*single.indexer.update))["edges"] for place in (scratch, single.scratch))
    single.note(Work("Ten copies: cold index, over one copy's", 12, "times"), took / mean(alone))
    single.note(Work("Ten copies: peak memory of all processes", 3000, "MB"), peak)
    single.note(Work("Ten copies: edges, over one copy's", None, "times"), many / one)


def report(trials: list[Trial]) -> None:
    parses = [seconds for trial in trials for seconds in trial.yardstick.parses]

    def verdict(work: Work) -> list[str]:
        if work.target is None:
            return ["", ""]
        value = figure.in_f if isinstance(figure := trials[0].figures[work], Time) else figure
        return [f"{work.target:g} {work.unit}", "yes" if value <= work.target else "NO"]

    print(f"F = {mean(parses):.3f} s (from {min(parses):.3f} to {max(parses):.3f} s), {os.cpu_count()} cores\n")
    print_table(
        ["Work", "Target", "Met", *(trial.indexer.name for trial in trials)],
        *([work.label, *verdict(work), *(trial.shown(work) for trial in trials)] for work in trials[0].figures),
    )
    if trials[1:]:
        print(
            "\nA peer's time after an edit is that of its update alone, without a query. It edits only the first file."
        )


def arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("project", type=Path, help="Django's unpacked source distribution")
    parser.add_argument("--runs", type=int, default=5, help="runs of each of Tenure's commands (default 5)")
    parser.add_argument("--peer-runs", type=int, default=1, help="runs of each of a peer's commands (default 1)")
    parser.add_argument("--only", nargs="+", choices=PARTS, default=PARTS, help="time only these parts")
    parser.add_argument("--symbol", action="append", metavar="PATH::NAME", help="a function to edit and ask about")
    parser.add_argument("--ten-times", action="store_true", help="also index ten copies of the project")
    parser.add_argument("--enola", type=Path, metavar="PROGRAM", help="the `enola` of the package enola-cli")
    parser.add_argument("--code-review-graph", type=Path, metavar="PROGRAM")
    args = parser.parse_args()
    args.symbol = args.symbol or DJANGO_SYMBOLS
    if min(args.runs, args.peer_runs) < 1:
        parser.error("there must be at least one run")
    if args.ten_times and "cold" not in args.only:
        parser.error("--ten-times needs `cold` in --only")
    for program in (args.enola, args.code_review_graph):
        if program and not program.is_file():
            parser.error(f"{program} is not a program")
    for symbol in args.symbol:
        path = symbol.partition("::")[0]
        if not (args.project / path).is_file() or symbol not in edits.functions(args.project, path):
            sys.exit(f"{args.project} has no function {symbol}. Name Django 5.2, or give --symbol.")
    return args


def main() -> None:
    args = arguments()
    own = indexers.tenure(tenure_program())
    peers = ((indexers.enola, args.enola), (indexers.code_review_graph, args.code_review_graph))
    trials = []
    for indexer in (own, *(peer(program) for peer, program in peers if program)):
        with copy_of(args.project) as scratch:
            scratch.commit()
            runs = args.runs if indexer is own else args.peer_runs
            trials.append(Trial(indexer, scratch, runs, Yardstick(scratch.root)))
            measure(trials[-1], args.only, args.symbol if indexer is own else args.symbol[:1])
            if args.ten_times and indexer is own:
                time_copies(trials[-1], args.project)
    report(trials)


if __name__ == "__main__":
    main()
