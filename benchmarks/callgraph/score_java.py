"""Score Tenure's call graph on Java projects, against what javac resolves. It needs a JDK of version 17 or later.

    python benchmarks/callgraph/score_java.py jsoup gson [--class-path JARS] [--show 40]

A site is a method call, a `new` or a method reference, in source or in tests. Its target is a file and a dotted name.
Tenure has one symbol for all the overloads of a name in a class, so a site is right if it reaches that name in the
class that declares the overload which javac chose: a namesake in a base or a subclass is wrong, and the choice within
one class is not scored. `new` calls its class. `this(...)` and `super(...)` are left out.

Recall is over the sites whose target is in the project. Precision is over Tenure's `calls` edges, and its `references`
at method references, without guesses. Sites that javac cannot resolve, for want of a dependency, count for neither.
"""

import argparse
import subprocess
import sys
from collections import defaultdict
from pathlib import Path

sys.path.append(str(Path(__file__).resolve().parent.parent))

from scratch import copy_of, print_table

from tenure.graph import open_graph
from tenure.repo.project import find_project

Site = tuple[str, int, str]
"""A path, a line and the name that is written there. One line may call several things of one name."""

UNRESOLVED = "?::?"


def compiled(root: Path, paths: list[str], class_path: str, listing: Path) -> dict[tuple[str, Site], set[str]]:
    """The targets at each site, by the kind of edge that it should give."""
    listing.write_text("\n".join(path for path in paths if not path.endswith("module-info.java")), encoding="utf-8")
    command = ["java", str(Path(__file__).with_name("JavaCalls.java").resolve()), str(listing), class_path]
    printed = subprocess.run(command, cwd=root, check=True, stdout=subprocess.PIPE, encoding="utf-8").stdout
    targets: dict[tuple[str, Site], set[str]] = defaultdict(set)
    for row in printed.splitlines():
        sort, path, line, name, home, symbol = row.split("\t")
        site = targets["references" if sort == "reference" else "calls", (path, int(line), name)]
        site.update([f"{home}::{symbol}"] if home else [])
    return targets


def measure(project: Path, class_path: str) -> tuple[list[str], list[str]]:
    with copy_of(project) as scratch:
        scratch.commit()
        found: dict[tuple[str, Site], set[str]] = defaultdict(set)
        with open_graph(find_project(scratch.root)) as graph:
            paths = [file.path for file in graph.files() if file.path.endswith(".java")]
            for edge in (edge for path in paths for edge in graph.edges_from_file(path)):
                name = edge.target.rpartition("::")[2].rpartition(".")[2]
                if name != "<init>" and "::" in edge.target and not edge.guess:
                    found[edge.kind, (edge.path, edge.line, name)].add(edge.target)
        truth = compiled(scratch.root, paths, class_path, scratch.home / "sources.txt")
    right = given = wanted = 0
    faults = []
    for key in sorted({*truth, *(key for key in found if key[0] == "calls")}):
        expected, edges = truth.get(key, set()), found.get(key, set())
        if UNRESOLVED not in expected:
            right, given, wanted = right + len(expected & edges), given + len(edges), wanted + len(expected)
            where = "{}:{} {}".format(*key[1])
            faults += [f"wrong {where} -> {target}" for target in sorted(edges - expected)]
            faults += [f"missed {where} -> {target}" for target in sorted(expected - edges)]
    unresolved = sum(UNRESOLVED in targets for targets in truth.values())
    figures = [f"{right / max(whole, 1):.3f} ({right} of {whole})" for whole in (given, wanted)]
    return [project.name, str(len(truth)), str(unresolved), *figures], faults


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("projects", type=Path, nargs="+")
    parser.add_argument("--class-path", default="", help="the jars of the dependencies")
    parser.add_argument("--show", type=int, default=0, help="list this many missed and wrong edges of each project")
    args = parser.parse_args()
    rows = []
    for project in map(Path.resolve, args.projects):
        row, faults = measure(project, args.class_path)
        for fault in faults[: args.show]:
            print(f"{project.name}: {fault}")
        rows.append(row)
    header = ["Project", "Sites", "Unresolved by javac", "Precision", "Recall"]
    print_table(header, *rows, ["Target", "", "", "0.970", "0.850"])


if __name__ == "__main__":
    main()
