"""Time publishing, and `impact --org` among many bases.

    python benchmarks/organisation.py LIBRARY USER NAME... [--bases N] [--database URL]

LIBRARY and USER are working trees, such as werkzeug and flask. USER's graph is published to every one of N bases, so
each of them uses the library. Without a URL it uses SQLite.
"""

import argparse
import json
import tempfile
import time
from base64 import b64encode
from contextlib import closing
from pathlib import Path
from statistics import median

from tenure import Tenure
from tenure.bases.hosted import hosted
from tenure.operations import catalog
from tenure.operations.execute import execute
from tenure.operations.workspace import Workspace
from tenure.store.team.bases import create_base, delete_base, find_base
from tenure.store.team.opening import open_database

REPEATS = 5


def timed(function, *arguments, **options):
    started = time.perf_counter()
    result = function(*arguments, **options)
    return result, round((time.perf_counter() - started) * 1000)


def run(base, operation, /, **arguments):
    return execute(catalog.load(operation), Workspace(base), arguments)


def graph_of(tree, file):
    _, indexing = timed(Tenure(tree).index, full=True)
    written, making = timed(Tenure(tree).publish, output=str(file))
    print(json.dumps({"tree": Path(tree).name, "bytes": written.bytes, "index_ms": indexing, "make_ms": making}))
    return b64encode(file.read_bytes()).decode()


def measure(database, folder, given, made):
    def published(name, graph):
        made.append(create_base(database, name))
        _, receiving = timed(run, hosted(database, made[-1], folder), "publish", graph=graph)
        return find_base(database, name), receiving

    row, receiving = published("org-library", graph_of(given.library, folder / "library.gz"))
    _, opening = timed(run, hosted(database, row, folder), "tables")
    print(json.dumps({"receive_ms": receiving, "first_answer_ms": opening}))
    graph = graph_of(given.user, folder / "user.gz")
    others = [hosted(database, published(f"org-user-{at}", graph)[0], folder) for at in range(given.bases)]
    library = hosted(database, row, folder, others=lambda: others)
    for name in given.names:
        figures = {"name": name, "bases": given.bases}
        for label, org in (("alone_ms", False), ("org_ms", True)):
            runs = [timed(run, library, "impact", names=[name], org=org) for _ in range(REPEATS)]
            figures[label] = median(took for _, took in runs)
        found = runs[0][0].repositories
        print(json.dumps(figures | {"repositories": len(found), "uses": sum(len(each.uses) for each in found)}))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("library")
    parser.add_argument("user")
    parser.add_argument("names", nargs="+")
    parser.add_argument("--bases", type=int, default=300)
    parser.add_argument("--database")
    given, made = parser.parse_args(), []
    with (
        tempfile.TemporaryDirectory() as folder,
        closing(open_database(given.database or f"sqlite:///{folder}/server.db")) as database,
    ):
        try:
            measure(database, Path(folder), given, made)
        finally:
            for row in made:
                delete_base(database, row.id)


if __name__ == "__main__":
    main()
