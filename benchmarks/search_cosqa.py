"""Search on CoSQA, beside plain BM25 in the same run.

    python benchmarks/search_cosqa.py COCLR_CHECKOUT WORK_FOLDER [--set dev|test]

CoSQA (Huang et al., ACL 2021; github.com/Jun-jie-Huang/CoCLR) pairs real web queries with Python functions, as its
authors' annotators judged them. Each of 500 queries has one right answer among 6,267 functions. Every function becomes
a file of a project in WORK_FOLDER, which is kept so that its vectors are made once. MRR counts the first 100 hits.
"""

import argparse
import json
from contextlib import closing
from pathlib import Path

from scratch import print_table, progress, run
from search import PlainBM25

from tenure import Tenure
from tenure.graph import open_graph
from tenure.memory.reader import open_memory
from tenure.operations.search import SearchRequest
from tenure.operations.searching import look
from tenure.repo.project import find_project
from tenure.search.indexing import INDEX, open_index

DEPTH = 100


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("checkout", type=Path)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--set", choices=("dev", "test"), default="test")
    arguments = parser.parse_args()
    data = arguments.checkout / "data/search"
    numbers = json.loads((data / "code_idx_map.txt").read_bytes())
    queries = json.loads((data / f"cosqa-retrieval-{arguments.set}-500.json").read_bytes())
    functions = sorted(numbers, key=numbers.get)
    if not (arguments.folder / ".git").exists():
        for number, function in enumerate(functions):
            # Search reads the end of a path, so that says nothing here.
            (path := arguments.folder / f"{number}/_/_.py").parent.mkdir(parents=True)
            path.write_text(f"{function}\n", encoding="utf-8")
        run("git", "init", "--quiet", cwd=arguments.folder)
    tenure, plain = Tenure(arguments.folder, warn=progress), PlainBM25(functions)
    progress(tenure.embed().render())
    project = find_project(arguments.folder)
    # Nothing changes from here on, so the queries skip the freshness check.
    with (
        open_graph(project) as graph,
        closing(open_index(project.tree_folder / INDEX)) as index,
        open_memory(project) as memory,
    ):

        def search(query: str) -> list[int]:
            hits = look(project, graph, index, memory, SearchRequest(query, in_=["code"], limit=DEPTH)).hits
            return list(dict.fromkeys(int(hit.path.partition("/")[0]) for hit in hits))

        rows = [[f"CoSQA, {arguments.set} set", "MRR", "First", "Top 5", "Top 10"]]
        for name, find in (("Plain BM25", lambda query: plain.best(query, DEPTH)), ("`search`", search)):
            answers = ((find(query["doc"]), query["retrieval_idx"]) for query in queries)
            ranks = [found.index(right) + 1 for found, right in answers if right in found]
            shares = (f"{sum(rank <= top for rank in ranks) / len(queries):.1%}" for top in (1, 5, 10))
            rows.append([name, f"{sum(1 / rank for rank in ranks) / len(queries):.3f}", *shares])
    print_table(*rows)


if __name__ == "__main__":
    main()
