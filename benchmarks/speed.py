"""Time Tenure on Django 5.2, as whole processes, in multiples of F.

    pip install psutil
    python benchmarks/speed.py Django-5.2 [--ten-times] [--enola PROGRAM] [--code-review-graph PROGRAM]

F is the time that one core takes to parse the project's Python files with tree-sitter, once they are in memory.
A shared machine's speed drifts, so each row has the mean of F just before it and just after it.
The cold index has the median of F around each of its runs.
Times are medians. Memory is sampled in a run of its own, which also warms the file cache. All edits are made in a
copy, and each is new, so that no cache has seen it. For another project, name functions to edit with --symbol.
"""

import argparse
import asyncio
import itertools
import json
import os
import random
import sys
import time
from dataclasses import dataclass, field
from pathlib import Path
from statistics import mean, median, quantiles

import edits
import indexers
import tree_sitter_python
from indexers import Indexer, peak_megabytes, seconds
from mcp import Client, StdioServerParameters
from scratch import Scratch, copy_of, print_table, progress, tenure_program
from tree_sitter import Language, Parser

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


@dataclass
class Trial:
    """One indexer on one copy of the project."""

    indexer: Indexer
    scratch: Scratch
    runs: int
    figures: dict[Work, float] = field(default_factory=dict)
    parses: list[float] = field(default_factory=list)
    units: dict[Work, float] = field(default_factory=dict)
    parsed_at: float = 0.0

    def take_parse(self) -> None:
        self.parses.append(parse_seconds(self.scratch))
        self.parsed_at = time.monotonic()

    def note(self, work: Work, value: float) -> None:
        if work.unit == "F" and time.monotonic() - self.parsed_at > 1:
            self.take_parse()
        self.figures[work], self.units[work] = value, mean(self.parses[-2:])
        progress(f"{self.indexer.name}: {work.label}: {value:.3f} {'s' if work.unit == 'F' else work.unit}")

    def cold_seconds(self) -> float:
        self.indexer.forget(self.scratch)
        return seconds(self.scratch, self.indexer.build)

    def repeated(self, command: tuple[str, ...]) -> float:
        return median(seconds(self.scratch, command) for _ in range(self.runs))


def parse_seconds(scratch: Scratch) -> float:
    sources = [file.read_bytes() for file in scratch.root.rglob("*.py")]
    parser = Parser(Language(tree_sitter_python.language()))
    started = time.perf_counter()
    for source in sources:
        parser.parse(source)
    return time.perf_counter() - started


def edit_body(scratch: Scratch, symbol: str) -> None:
    edits.start_body_with(scratch.root, symbol, f"added_{next(serial)}()")


def edit_interface(scratch: Scratch, symbol: str) -> str:
    return edits.widen_interface(scratch.root, symbol, f"added_{next(serial)}")


def edit_import(scratch: Scratch, symbol: str) -> None:
    """A name that the file uses comes to mean something else, so all of the file must be linked again."""
    edits.rebind_first_import(scratch.root, symbol.partition("::")[0], str(next(serial)))


def time_cold(trial: Trial) -> None:
    """The runs take long enough for the machine's speed to change, so F is taken between them too."""
    times = []
    for _ in range(trial.runs):
        times.append(trial.cold_seconds())
        trial.take_parse()
    trial.note(COLD, median(times))
    trial.units[COLD] = median(trial.parses[-trial.runs - 1 :])


def time_unchanged(trial: Trial, symbols: list[str]) -> None:
    trial.note(Work("Nothing changed: index", 0.15), trial.repeated(trial.indexer.update))
    if trial.indexer.answer:
        times = [trial.repeated((*trial.indexer.answer, symbol)) for symbol in symbols]
        trial.note(Work("Nothing changed: impact, median symbol", 0.15), median(times))
        trial.note(Work("Nothing changed: impact, slowest symbol", 0.15), max(times))


def time_edits(trial: Trial, symbols: list[str]) -> None:
    for kind, edit in (("Body", edit_body), ("Interface", edit_interface), ("Import", edit_import)):
        medians = []
        for symbol in symbols:
            times = []
            for _ in range(trial.runs):
                edit(trial.scratch, symbol)
                times.append(seconds(trial.scratch, trial.indexer.after_edit(symbol)))
            medians.append(median(times))
            trial.note(Work(f"{kind} edit, then impact: {symbol.rpartition('/')[2]}", 0.3), medians[-1])
        trial.note(Work(f"{kind} edit, then impact: median file", 0.3), median(medians))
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
    times: dict[str, list[float]] = {"impact_analysis": [], "explore": [], "traverse": []}

    async def ask(tool: str, symbol: str) -> float:
        started = time.perf_counter()
        reply = await client.call_tool(tool, {"names": [symbol]} if tool == "impact_analysis" else {"name": symbol})
        if reply.is_error:
            raise RuntimeError(f"{tool} failed on {symbol}: {reply.content}")
        return time.perf_counter() - started

    async with Client(server) as client:
        for tool in times:
            await ask(tool, symbols[0].partition("::")[0])  # a tool's first call pays for its imports
        for symbol, tool in itertools.product(asked, times):
            times[tool].append(await ask(tool, symbol))
        await ask("explore", edit_interface(trial.scratch, symbols[-1]))  # fails if the server does not catch up
    for tool, values in (times | {"all three tools": list(itertools.chain(*times.values()))}).items():
        trial.note(Work(f"Warm MCP query, 95th percentile: {tool}", 0.05), quantiles(values, n=20)[-1])


def measure(trial: Trial, parts: list[str], symbols: list[str]) -> None:
    peak = peak_megabytes(trial.scratch, trial.indexer.build)
    trial.take_parse()
    if "cold" in parts:
        time_cold(trial)
    trial.note(Work("Cold index: peak memory of all processes", 700, "MB"), peak)
    trial.note(Work("Cold index: size", 100, "MB"), trial.indexer.megabytes(trial.scratch))
    if trial.indexer.answer:
        trial.scratch.run(tenure_program(), "learn")  # as after `init`, so that each answer also reads memory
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
    parses = [seconds for trial in trials for seconds in trial.parses]

    def cell(trial: Trial, work: Work) -> str:
        if (value := trial.figures.get(work)) is None:
            return ""
        return f"{value / trial.units[work]:.3f} F ({value:.3f} s)" if work.unit == "F" else f"{value:.1f} {work.unit}"

    def verdict(work: Work) -> list[str]:
        if work.target is None:
            return ["", ""]
        value = trials[0].figures[work] / (trials[0].units[work] if work.unit == "F" else 1)
        return [f"{work.target:g} {work.unit}", "yes" if value <= work.target else "NO"]

    print(f"F = {median(parses):.3f} s (from {min(parses):.3f} to {max(parses):.3f} s), {os.cpu_count()} cores\n")
    print_table(
        ["Work", "Target", "Met", *(trial.indexer.name for trial in trials)],
        *([work.label, *verdict(work), *(cell(trial, work) for trial in trials)] for work in trials[0].figures),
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
            trials.append(Trial(indexer, scratch, args.runs if indexer is own else args.peer_runs))
            measure(trials[-1], args.only, args.symbol if indexer is own else args.symbol[:1])
            if args.ten_times and indexer is own:
                time_copies(trials[-1], args.project)
    report(trials)


if __name__ == "__main__":
    main()
