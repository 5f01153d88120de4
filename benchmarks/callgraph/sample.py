"""Draw call sites at random from a project's syntax, and score Tenure's edges against labels for them.

    python benchmarks/callgraph/sample.py PROJECT --suffix .rb > labels.jsonl
    python benchmarks/callgraph/sample.py PROJECT --score labels.jsonl

The draw knows nothing of Tenure's edges, so it measures recall too. Read the code at each site, and replace its
`"expected": null` with the ids of the project's symbols that it calls, such as `["lib/cart.rb::Cart.total"]`, or with
`[]` if it calls nothing in the project. Constructing a class calls the class.

An edge belongs to a site if it is on the line of the callee's name, and its target has that name or is expected there.
`--defined` draws only the calls of names that some symbol in the project has, which spends no labels on the library.
"""

import argparse
import json
import random
import re
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from tree_sitter import Node

sys.path.append(str(Path(__file__).resolve().parent.parent))

from grammars import calls_in
from scratch import copy_of, print_table

from tenure.graph import open_graph
from tenure.graph.view import Graph
from tenure.repo.project import find_project

Site = dict[str, Any]

_CALLEE_FIELDS = ("method", "name", "function", "constructor", "type")
_NOT_THE_NAME = ("type_arguments", "type_argument_list", "template_argument_list", "comment")


def callee_name(call: Node) -> Node:
    """The last name in what is called, such as `save` in `order.cart.save<T>()`."""
    node = next(filter(None, map(call.child_by_field_name, _CALLEE_FIELDS)), call.named_child(0) or call)
    while inner := [child for child in node.named_children if child.type not in _NOT_THE_NAME]:
        node = inner[-1]
    return node


def leaf(id: str) -> str:
    return re.split(r"::|\.", id)[-1].partition("~")[0]


def sites(root: Path, paths: list[str]) -> Iterator[Site]:
    for path in paths:
        lines = (root / path).read_bytes().decode(errors="replace").split("\n")
        for place in map(callee_name, calls_in(root / path)):
            name, row = (place.text or b"").decode(errors="replace"), place.start_point[0]
            if re.fullmatch(r"[\w$]+[?!]?", name):
                yield {"path": path, "line": row + 1, "name": name, "code": lines[row].strip()[:160], "expected": None}


def draw(root: Path, graph: Graph, args: argparse.Namespace) -> None:
    files = [file for file in graph.files() if file.path.endswith(tuple(args.suffix))]
    found = list(sites(root, sorted(file.path for file in files if args.tests or not file.is_test)))
    if args.defined:
        defined = {leaf(symbol.id) for symbol in graph.symbols()}
        found = [site for site in found if site["name"] in defined]
    drawn = random.Random(args.seed).sample(range(len(found)), min(args.count, len(found)))
    print(*(json.dumps(found[at], ensure_ascii=False) for at in sorted(drawn)), sep="\n")


def score(graph: Graph, labels: list[Site]) -> None:
    right = given = wanted = reached = 0
    for site in labels:
        where = f"{site['path']}:{site['line']} {site['name']}"
        if site["expected"] is None:
            sys.exit(f"{where} has no label yet.")
        expected = set(site["expected"])
        edges = [edge for edge in graph.edges_from_file(site["path"]) if edge.kind == "calls"]
        on_line = {edge.target for edge in edges if edge.line == site["line"]}
        found = {target for target in on_line if leaf(target) == site["name"] or target in expected}
        right, given = right + len(found & expected), given + len(found)
        wanted, reached = wanted + bool(expected), reached + bool(found & expected)
        if found - expected or (expected and not found):
            print(f"{where}: expected {sorted(expected)}, found {sorted(found)}")
    print_table(
        ["Sites", "Precision", "Recall"],
        [str(len(labels)), _share(right, given), _share(reached, wanted)],
    )


def _share(part: int, whole: int) -> str:
    return f"{part / whole:.3f} ({part} of {whole})" if whole else "none"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("project", type=Path)
    task = parser.add_mutually_exclusive_group(required=True)
    task.add_argument("--suffix", nargs="+", help="draw from the files with these endings")
    task.add_argument("--score", type=Path, metavar="LABELS")
    parser.add_argument("--count", type=int, default=50)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--tests", action="store_true", help="draw from tests too")
    parser.add_argument("--defined", action="store_true")
    args = parser.parse_args()
    with copy_of(args.project.resolve()) as scratch:
        scratch.commit()
        with open_graph(find_project(scratch.root)) as graph:
            if args.score:
                score(graph, [json.loads(line) for line in args.score.read_text(encoding="utf-8").splitlines() if line])
            else:
                draw(scratch.root, graph, args)


if __name__ == "__main__":
    main()
