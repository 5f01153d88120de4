"""Score Tenure's calls in Go modules against go/types.

    python benchmarks/callgraph/score_go.py MODULE... [--go PROGRAM] [--show 40]

A site is a call of a function or method that the module declares, tests included; a call through an interface is one of
the interface's method. Recall is the share of sites with an edge from their line to that very declaration. Precision is
the share of the edges to functions and methods that are such a site. Two kinds of edge are counted apart, because
go/types cannot judge them: those to a file that this platform does not build, and those on a line that calls a value.

Nothing is downloaded, so dependencies must be vendored or in the module cache. Packages with type errors are left out.
"""

import argparse
import json
import subprocess
import sys
from pathlib import Path
from typing import Any

sys.path.append(str(Path(__file__).resolve().parent.parent))

from scratch import Scratch, copy_of, print_table, run

from tenure.graph import open_graph
from tenure.repo.project import find_project

Call = tuple[str, int, str, int]
"""The path and line of the call, and those of the declaration."""

_OFFLINE = {"GOPROXY": "off", "GOTOOLCHAIN": "local", "CGO_ENABLED": "0"}


def resolved(scratch: Scratch, go: str) -> list[dict[str, Any]]:
    caches = dict(zip(names := ("GOCACHE", "GOMODCACHE"), run(go, "env", *names).splitlines(), strict=True))
    variables = _OFFLINE | caches
    scratch.run(go, "telemetry", "off", variables=variables)
    packages = scratch.run(go, "list", "-e", "-json", "-deps", "-test", "-export", "./...", variables=variables)
    command = [go, "run", str(Path(__file__).resolve().with_name("go_calls.go"))]
    options = {"cwd": scratch.home, "env": scratch.environment | variables, "encoding": "utf-8"}
    printed = subprocess.run(command, input=packages, stdout=subprocess.PIPE, check=True, **options).stdout
    records = [json.loads(line) for line in printed.splitlines()]
    for record in records:
        for field in ("path", "target_path"):
            path = Path(record[field])
            record[field] = path.relative_to(scratch.root).as_posix() if path.is_relative_to(scratch.root) else ""
    return records


def measure(module: Path, go: str, show: int) -> list[str]:
    with copy_of(module) as scratch:
        scratch.commit()
        records = resolved(scratch, go)
        with open_graph(find_project(scratch.root)) as graph:
            indexed = {file.path for file in graph.files()}
            functions = {symbol.id for symbol in graph.symbols() if symbol.kind in ("function", "method")}
            edges = {
                (edge.path, edge.line, path, line): edge.target
                for edge, path, line in graph.all_edges()
                if edge.kind == "calls" and edge.target in functions and not edge.source.startswith("route:")
            }
    faulty = {each["path"] for each in records if each["kind"] == "faulty"}
    built = {each["path"] for each in records if each["kind"] == "file"} | faulty
    checked = (built & indexed) - faulty
    sites: dict[Call, str] = {
        (each["path"], each["line"], each["target_path"], each["target_line"]): each["name"]
        for each in records
        if each["kind"] == "function" and each["path"] in checked and each["target_path"] in indexed
    }
    dynamic = {(each["path"], each["line"]) for each in records if each["kind"] == "value"}
    static = {(each["path"], each["line"], each["name"]) for each in records if each["kind"] == "function"}
    others = {call: target for call, target in edges.items() if call[0] in checked and call not in sites}
    wrong = {
        call: target
        for call, target in others.items()
        if call[2] in built
        and (call[:2] not in dynamic or (*call[:2], target.rpartition(".")[2].rpartition(":")[2]) in static)
    }
    missed = {call: name for call, name in sites.items() if call not in edges}
    for label, calls in (("wrong", wrong), ("missed", missed)):
        for call in sorted(calls)[:: max(len(calls) // show, 1)] if show else ():
            print(f"{module.name}: {label} {call[0]}:{call[1]} -> {calls[call]} ({call[2]}:{call[3]})")
    right = len(sites) - len(missed)
    if not right:
        sys.exit(f"No call in {module} could be scored. Does `go vet ./...` pass there, with no network?")
    counts = (len(checked), len(faulty), len(sites), len(others) - len(wrong))
    shares = (right / (right + len(wrong)), right / len(sites))
    return [module.name, *(f"{count:,}" for count in counts), *(f"{share:.4f}" for share in shares)]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("modules", type=Path, nargs="+")
    parser.add_argument("--go", default="go", metavar="PROGRAM", help="Go 1.23 or later")
    parser.add_argument("--show", type=int, default=0, help="list about this many missed and wrong edges of each")
    args = parser.parse_args()
    print_table(
        ["Module", "Files", "Left out", "Sites", "Edges not judged", "Precision", "Recall"],
        *(measure(module.resolve(), args.go, args.show) for module in args.modules),
        ["Target", "", "", "", "", "0.97", "0.85"],
    )


if __name__ == "__main__":
    main()
