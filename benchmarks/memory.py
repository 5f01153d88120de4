"""Time recall and remember with 10,000 and with 100,000 facts, in one run.

    python benchmarks/memory.py [--sizes 10000 100000] [--rounds 300] [--files]

The facts, queries and writes are those of corpus.py. Every write is flushed to disk.

"Warm" is a call on open memory, which leaves out the catch-up with the working tree. "Whole" is an operation as the MCP
server runs it: it opens memory, catches up, and closes it. The command-line row adds the start of a process.
With --files every event also has its file in .tenure/memory, as a team's do.
"""

import argparse
import itertools
import os
import subprocess
import sys
import tempfile
import time
from contextlib import ExitStack
from pathlib import Path
from statistics import median, quantiles

from corpus import Corpus

from tenure.memory import codec
from tenure.memory.reader import open_memory
from tenure.memory.recall import Question, answer
from tenure.memory.remember import remember
from tenure.operations.catalog import load
from tenure.operations.execute import execute
from tenure.operations.workspace import Workspace
from tenure.repo.project import find_project
from tenure.store.event_log import Entry, Placement


def build(root, corpus, with_files):
    subprocess.run(["git", "init", "--quiet", root], check=True)
    (root / ".tenure/memory").mkdir(parents=True)
    (root / ".tenure/config.toml").touch()
    (root / "pyproject.toml").write_text('[project]\nname = "x"\ndependencies = ["httpx"]\n')
    identity = ["-c", "user.name=Benchmark", "-c", "user.email=benchmark@example.com", "-c", "commit.gpgsign=false"]
    subprocess.run(["git", "-C", root, *identity, "commit", "--quiet", "--allow-empty", "-m", "Start"], check=True)
    with open_memory(find_project(root)) as memory:
        log = memory.project.log
        log.path.parent.mkdir(parents=True, exist_ok=True)
        with log.writing():
            log.append(Entry(each.id, each.type, each.subject, each.packed(), Placement()) for each in corpus.events)
    for event in corpus.events if with_files else ():
        (root / f".tenure/memory/{event.id}.json").write_bytes(codec.to_file(event))


def timed(work, *arguments):
    start = time.perf_counter()
    result = work(*arguments)
    return (time.perf_counter() - start) * 1000, result


def command(root, *arguments):
    subprocess.run([sys.executable, "-m", "tenure", "-C", root, *arguments], check=True, capture_output=True)


def measure(folder, sizes, rounds, with_files):
    """The sizes take turns, so that a busy moment falls on all of them alike."""
    corpora = {size: Corpus(size) for size in sizes}
    rows = {size: {} for size in sizes}
    for size, corpus in corpora.items():
        print(f"Building {size:,} facts", file=sys.stderr)
        build(folder / str(size), corpus, with_files)
        time.sleep(2 * with_files)  # A file this young is read again on every catch-up.
        rows[size]["first fold, ms"] = timed(command, folder / str(size), "recall", "x")[0]
    for size, corpus in corpora.items():
        runs = [timed(command, folder / str(size), "recall", corpus.query())[0] for _ in range(7)]
        rows[size]["command-line recall, median ms"] = median(runs)
        workspace = Workspace(find_project(folder / str(size)))
        queries, statements = [{"query": corpus.query()} for _ in range(21)], [corpus.statement() for _ in range(21)]
        writes = [{name: value for name, value in vars(each).items() if value} for each in statements]
        for name, requests in (("recall", queries), ("remember", writes)):
            runs = [timed(execute, load(name), workspace, request)[0] for request in requests]
            rows[size][f"whole {name}, median ms"] = median(runs)
    if hasattr(os, "sync"):
        os.sync()  # Or a write's flush would wait for all that building has left unwritten.
    times = {size: {"recall": [], "remember": []} for size in sizes}
    found = dict.fromkeys(sizes, 0)
    with ExitStack() as stack:
        memories = {size: stack.enter_context(open_memory(find_project(folder / str(size)))) for size in sizes}
        for _, size in itertools.product(range(rounds), sizes):
            words = corpora[size].query()
            took, reply = timed(answer, memories[size], Question(query=words))
            times[size]["recall"].append(took)
            # Common words fit many facts. What matters is that the first has them all, as the source does.
            best = reply.facts[0] if reply.facts else None
            found[size] += bool(
                best and set(words.split()) <= set(f"{best.text} {best.topic} {best.value}".replace(".", " ").split())
            )
            times[size]["remember"].append(timed(remember, memories[size], corpora[size].statement())[0])
    for size in sizes:
        for name, runs in times[size].items():
            rows[size][f"warm {name}, median ms"] = median(runs)
            rows[size][f"warm {name}, 95th percentile ms"] = quantiles(runs, n=20)[-1]
        rows[size]["first result has every word, %"] = 100 * found[size] / rounds
    return rows


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--sizes", type=int, nargs=2, default=[10_000, 100_000])
    parser.add_argument("--rounds", type=int, default=300)
    parser.add_argument("--files", action="store_true")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        os.environ["TENURE_HOME"] = str(Path(folder, "home"))
        small, large = measure(Path(folder), options.sizes, options.rounds, options.files).values()
    print(f"| Facts | {options.sizes[0]:,} | {options.sizes[1]:,} | Ratio |\n|---|---|---|---|")
    for name in small:
        print(f"| {name} | {small[name]:,.1f} | {large[name]:,.1f} | {large[name] / small[name]:.2f} |")


if __name__ == "__main__":
    main()
