"""Time recall by meaning, ingest and search on one hosted base, with no vectors, half of them and all.

    python benchmarks/hosted_search.py [--size N] [DATABASE_URL]

Without a URL it uses SQLite. It needs the embedding model, for the queries. The stored vectors are random, which costs
the same to compare and nothing to make.
"""

import argparse
import json
import os
import struct
import tempfile
import time
from contextlib import closing
from pathlib import Path
from statistics import median

from corpus import Corpus

from tenure.bases.hosted import hosted
from tenure.memory.meaning import Facts
from tenure.memory.reader import open_memory
from tenure.operations import catalog
from tenure.operations.execute import execute
from tenure.operations.workspace import Workspace
from tenure.repo import model_files
from tenure.search.cards import Side
from tenure.search.encoder import encoder_for
from tenure.search.indexing import INDEX, open_index
from tenure.search.model import chosen_model
from tenure.search.passages import Passages
from tenure.store.event_log import Entry, Placement
from tenure.store.team.bases import create_base, delete_base, find_base
from tenure.store.team.log import BaseLog
from tenure.store.team.opening import open_database
from tenure.store.team.vectors import vectors_of

QUERIES = 21


def measure(database, name, size, cache):
    def base():
        return hosted(database, find_base(database, name), cache)

    def seconds(operation, **arguments):
        started = time.perf_counter()
        execute(catalog.load(operation), Workspace(base()), arguments)
        return time.perf_counter() - started

    corpus, log = Corpus(size), BaseLog(database, base().row)
    with log.writing():
        log.append(Entry(each.id, each.type, each.subject, each.packed(), Placement()) for each in corpus.events)
    records = "\n".join(json.dumps({"id": number, "text": corpus.sentence()}) for number in range(size))
    print(f"ingest of {size:,} records: {seconds('ingest', name='records.jsonl', content=records):.1f} s")
    print(f"first search, with an empty cache: {seconds('search', query='anything'):.1f} s")
    print(f"ingest of one more: {1000 * seconds('ingest', name='one.md', content=corpus.sentence()):.0f} ms")
    print(f"the search after it: {1000 * seconds('search', query='anything'):.0f} ms")
    folder = chosen_model().folder
    model = model_files.identity(folder)
    width = len(encoder_for(folder, model).card([Side("word", 8)])) - 4
    with open_memory(base()) as memory, closing(open_index(base().tree_cache / INDEX)) as index:
        kinds = {"facts": Facts(memory.project), "passages": Passages(index)}
        labels = {kind: list(items.labels(items.numbers()).values()) for kind, items in kinds.items()}
    for share in (0, 0.5, 1):
        for kind, every in labels.items():
            made = {label: struct.pack("<f", 7e-4) + os.urandom(width) for label in every[: int(share * len(every))]}
            vectors_of(database, base().row, kind).add(model, made)
        # No fact has all of these words, so recall goes on to their meaning.
        questions = [f"How should we represent prices in {corpus.chance.choice(corpus.words)}?" for _ in range(QUERIES)]
        for operation in ("recall", "search"):
            first, *rest = (1000 * seconds(operation, query=each) for each in questions)
            print(f"{operation} with {share:.0%} of the vectors: median {median(rest):.1f} ms, first {first:.0f} ms")


def main():
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("database", nargs="?")
    parser.add_argument("--size", type=int, default=10_000, help="facts, and also records")
    arguments = parser.parse_args()
    with (
        tempfile.TemporaryDirectory() as folder,
        closing(open_database(arguments.database or f"sqlite:///{folder}/server.db")) as database,
    ):
        row = create_base(database, f"benchmark-{os.urandom(4).hex()}")
        try:
            measure(database, row.name, arguments.size, Path(folder, "cache"))
        finally:
            delete_base(database, row.id)


if __name__ == "__main__":
    main()
