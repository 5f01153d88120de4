"""Time embedding and warm searches on a large project, and warm recall by meaning among many facts.

    python benchmarks/search_speed.py PROJECT [--facts 100000]

The project is copied. Its code, tests aside, is embedded for real and timed. Its tests and documents are given random
vectors, which cost the same to search and spare many minutes; so are the facts of benchmarks/memory.py. A warm search
is a call in a process that has searched before, as the MCP server has. Its freshness check is the same call with
nothing looked up: it opens the graph, memory and the feeds, and catches up.
"""

import argparse
import os
import subprocess
import time
from collections.abc import Callable, Iterable
from contextlib import closing
from pathlib import Path
from statistics import median
from unittest.mock import patch

import numpy as np
from memory import Corpus, build
from scratch import Scratch, copy_of, print_table, progress, tenure_program

from tenure import Tenure
from tenure.memory.reader import open_memory
from tenure.memory.recall import Question, answer
from tenure.operations import searching
from tenure.repo.project import find_project
from tenure.search import indexing, shelves
from tenure.search.encoder import Encoder
from tenure.search.meaning import all_threads
from tenure.search.model import chosen_model, fetch
from tenure.search.passages import meaning_of
from tenure.store.search_index import SHELVES

QUERIES = (
    "where do we check that a password is strong enough",
    "how are database connections reused between requests",
    "why was the test model field default changed",
    "what stops a forged form submission",
    "get_or_create",
    "model",
    "how is an uploaded file saved under a name that is free",
    "raise an error when the query returns more than one object",
)


def timed(work: Callable[..., object], *arguments: object) -> float:
    start = time.perf_counter()
    work(*arguments)
    return time.perf_counter() - start


def in_ms(times: Iterable[float]) -> str:
    times = list(times)
    return f"{median(times) * 1000:.0f} ms, at most {max(times) * 1000:.0f}"


def embed_at_random(tenure: Tenure) -> int:
    sample, chance = None, np.random.default_rng(1)
    real = Encoder.card

    def card(encoder: Encoder, card: object) -> bytes:
        nonlocal sample
        sample = sample or real(encoder, card)
        return sample[:4] + chance.permutation(np.frombuffer(sample[4:], np.int8)).tobytes()

    with patch.object(Encoder, "card", card):
        return tenure.embed().total


def embed_source(root: Path) -> list[str]:
    project = find_project(root)
    with (
        closing(indexing.open_index(project.tree_folder / indexing.INDEX)) as index,
        meaning_of(project, index, chosen_model()) as meaning,
    ):
        chosen = [item for item in meaning.pending().items() if item[0] % SHELVES == shelves.SOURCE]
        cpu, seconds = time.process_time(), timed(lambda: sum(meaning.work_off(chosen, all_threads())))
    said = f"{seconds:.0f} s ({time.process_time() - cpu:.0f} s of CPU)"
    return [f"Embed {len(chosen):,} passages of code on {all_threads()} cores", said]


def search_rows(scratch: Scratch) -> list[list[str]]:
    scratch.commit()
    tenure = Tenure(scratch.root, warn=progress)
    tenure.learn()
    rows = [["First search, which builds its index", f"{timed(tenure.search, QUERIES[0]):.1f} s"]]
    rows.append(embed_source(scratch.root))
    total = embed_at_random(tenure)
    tenure.search(QUERIES[0])
    wholes, checks = [], []
    for query in QUERIES:
        wholes.append(median(timed(tenure.search, query) for _ in range(5)))
        with patch.object(searching, "look"):
            checks.append(median(timed(tenure.search, query) for _ in range(5)))
    command = [tenure_program(), "-C", scratch.root, "search"]
    cold = (
        timed(lambda query=query: subprocess.run([*command, query], check=True, capture_output=True))
        for query in QUERIES
    )
    return [
        *rows,
        ["Freshness check", in_ms(checks)],
        [f"Warm search of {total:,} vectors, beyond that", in_ms(np.subtract(wholes, checks))],
        ["`tenure search`, a new process", in_ms(cold)],
    ]


def recall_rows(root: Path, size: int) -> list[list[str]]:
    build(root, corpus := Corpus(size), with_files=False)
    embed_at_random(Tenure(root, warn=progress))
    with open_memory(find_project(root)) as memory:

        def recall(query: str) -> float:
            return timed(answer, memory, Question(query=query, by_meaning=True))

        recall(QUERIES[0])
        return [
            [f"Warm recall of {size:,} facts, by words", in_ms(recall(corpus.query()) for _ in range(100))],
            ["The same, where words fail and vectors are compared", in_ms(map(recall, QUERIES * 5))],
        ]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("project", type=Path)
    parser.add_argument("--facts", type=int, default=100_000)
    arguments = parser.parse_args()
    if not (model := chosen_model()):
        raise SystemExit("Embeddings are switched off.")
    if not model.is_fetched:
        fetch(model)
    with copy_of(arguments.project) as scratch:
        os.environ.update(TENURE_MODEL=str(model.folder), TENURE_HOME=str(scratch.home))
        rows = search_rows(scratch)
        rows += recall_rows(scratch.home / "facts", arguments.facts) if arguments.facts else []
    print_table(["Work", "Time"], *rows)


if __name__ == "__main__":
    main()
