"""The programs that speed.py times, and how one run of each is measured."""

import shutil
import time
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import psutil
from scratch import Scratch

# Each peer's own switches for update checks, prompts and downloads.
OFFLINE = {
    "ENOLA_NO_UPDATE_CHECK": "1",
    "ENOLA_NO_PROMPTS": "1",
    "ENOLA_NO_RUBYDEX_FETCH": "1",
    "FASTMCP_CHECK_FOR_UPDATES": "off",
}
SAMPLE_SECONDS = 0.02


@dataclass(frozen=True)
class Indexer:
    name: str
    build: tuple[str, ...]
    update: tuple[str, ...]
    folder: str
    """Where it keeps its state in the project."""
    index: str
    """The files of that folder that count as its index."""
    answer: tuple[str, ...] = ()
    """Catches up and gives a symbol's impact. A peer needs a second command to answer, and is not charged for it."""

    def after_edit(self, symbol: str) -> tuple[str, ...]:
        return (*self.answer, symbol) if self.answer else self.update

    def forget(self, scratch: Scratch) -> None:
        for folder in (scratch.root / self.folder, scratch.home):
            if folder.exists():
                shutil.rmtree(folder)
        scratch.home.mkdir()

    def megabytes(self, scratch: Scratch) -> float:
        sizes = [file.stat().st_size for file in (scratch.root / self.folder).glob(self.index) if file.is_file()]
        if not sizes:
            raise SystemExit(f"{self.name} left no index at {self.folder}/{self.index}.")
        return sum(sizes) / 1e6


def tenure(program: str) -> Indexer:
    index = (program, "index", "--json")
    return Indexer("Tenure", index, index, ".git/tenure", "index.db*", answer=(program, "impact"))


def enola(program: Path) -> Indexer:
    generate = (str(program.absolute()), "--generate")
    return Indexer("Enola", generate, generate, ".enola", "*")


def code_review_graph(program: Path) -> Indexer:
    name = str(program.absolute())
    return Indexer("code-review-graph", (name, "build"), (name, "update"), ".code-review-graph", "graph.db*")


def seconds(scratch: Scratch, command: tuple[str, ...]) -> float:
    started = time.perf_counter()
    scratch.run(*command, variables=OFFLINE)
    return time.perf_counter() - started


def peak_megabytes(scratch: Scratch, command: tuple[str, ...], every: float = SAMPLE_SECONDS) -> float:
    """The most resident memory that the command's processes held at once. Shared pages count once for each."""
    peak = 0
    with ThreadPoolExecutor(1) as pool:
        running = pool.submit(seconds, scratch, command)
        while wait([running], every).not_done:
            total = 0
            for process in psutil.Process().children(recursive=True):
                with suppress(psutil.NoSuchProcess):
                    total += process.memory_info().rss
            peak = max(peak, total)
        running.result()
    return peak / 1e6
