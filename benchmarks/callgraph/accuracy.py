"""Score Tenure's call graph on Python projects, against recordings of their tests.

    python benchmarks/callgraph/accuracy.py flask-3.1.0 boltons-25.0.0 [--recordings FOLDER] [--show 40]

The recording of NAME is NAME.json, as record.py writes it. score_calls.py defines the figures.
Each project is indexed afresh, in a copy.
"""

import argparse
import sys
from pathlib import Path
from statistics import mean

sys.path.append(str(Path(__file__).resolve().parent.parent))

from score_calls import score
from scratch import copy_of, print_table, tenure_program

TARGETS = {"precision": 0.98, "recall_source": 0.90, "recall_tests": 0.85}


def recording_of(project: Path, folders: list[Path]) -> Path:
    places = [folder / f"{project.name}.json" for folder in (*folders, project.parent)]
    found = next((place for place in places if place.is_file()), None)
    return found or sys.exit(f"There is no {' or '.join(map(str, places))}. Make it with record.py.")


def measure(project: Path, recording: Path) -> tuple[dict[str, float], list[str]]:
    with copy_of(project) as scratch:
        scratch.commit()
        edges = scratch.home / "edges.jsonl"
        edges.write_text(scratch.run(tenure_program(), "export", "graph"), encoding="utf-8")
        return score(scratch.root, recording, edges)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("projects", type=Path, nargs="+")
    parser.add_argument("--recordings", type=Path, action="append", default=[], help="look here for recordings first")
    parser.add_argument("--show", type=int, default=0, help="list this many missed and wrong edges of each project")
    args = parser.parse_args()
    recordings = {project: recording_of(project, args.recordings) for project in map(Path.resolve, args.projects)}
    rows, scores = [], []
    for project, recording in recordings.items():
        figures, faults = measure(project, recording)
        for fault in faults[: args.show]:
            print(f"{project.name}: {fault}")
        scores.append(figures)
        rows.append([project.name, str(figures["sites"]), *(f"{figures[name]:.3f}" for name in TARGETS)])
    print_table(
        ["Project", "Sites", "Precision", "Recall from source", "Recall from tests"],
        *rows,
        ["Mean", "", *(f"{mean(figures[name] for figures in scores):.3f}" for name in TARGETS)],
        ["Target", "", *(f"{target:.3f}" for target in TARGETS.values())],
    )


if __name__ == "__main__":
    main()
