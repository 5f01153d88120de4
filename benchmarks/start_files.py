"""How often `brief --task` names a file that a real commit went on to change.

    python benchmarks/start_files.py CLONE... [--commits 60] [--skip 0]

Each task is the subject of a commit that modified one to three source files, asked on the commit before it. The
baseline ranks the same files by how many of the subject's words they contain, as an agent's grep would.
"""

import argparse
import re
import subprocess
import tempfile
from collections import Counter
from pathlib import Path

from tenure import Tenure
from tenure.graph import open_graph
from tenure.languages import language_of
from tenure.repo.project import find_project

SHOWN = 5


def git(folder, *arguments):
    return subprocess.check_output(["git", "-C", folder, *arguments], text=True)


def cases(clone):
    for entry in git(clone, "log", "--no-merges", "--format=%x00%H %s", "--name-status").split("\0")[1:]:
        heading, *changes = filter(None, entry.splitlines())
        commit, _, subject = heading.partition(" ")
        modified = [change[2:] for change in changes if change.startswith("M\t")]
        source = {path for path in modified if (language := language_of(path)) and not language.is_test(path)}
        subject = re.sub(r"\(#\d+\)", "", subject)
        if 1 <= len(source) <= 3 and len(subject.split()) >= 3:
            yield commit, subject, source


def by_words(root, task):
    with open_graph(find_project(root)) as graph:
        texts = {file.path: (root / file.path).read_bytes().lower() for file in graph.files() if not file.is_test}
    words = set(re.findall(rb"\w{3,}", task.lower().encode()))
    return sorted(texts, key=lambda path: -sum(word in texts[path] for word in words))[:SHOWN]


def measure(clone, skip, commits):
    chosen = list(cases(clone))[skip : skip + commits]
    tally = Counter()
    with tempfile.TemporaryDirectory() as scratch:
        git(scratch, "clone", "--quiet", "--no-checkout", clone.resolve(), ".")
        for commit, task, changed in chosen:
            git(scratch, "checkout", "--quiet", "--force", "--detach", f"{commit}^")
            named = Tenure(scratch).brief(task=task, budget=4000).start_from[:SHOWN]
            baseline = by_words(Path(scratch), task)
            tally["first"] += bool(changed & set(named[:1]))
            tally[f"in {SHOWN}"] += bool(changed & set(named))
            tally["silent"] += not named
            tally["baseline first"] += bool(changed & set(baseline[:1]))
            tally[f"baseline in {SHOWN}"] += bool(changed & set(baseline))
    print(f"{clone.name}, {len(chosen)} tasks:", ", ".join(f"{key} {n / len(chosen):.0%}" for key, n in tally.items()))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("clones", nargs="+", type=Path)
    parser.add_argument("--commits", type=int, default=60)
    parser.add_argument("--skip", type=int, default=0)
    options = parser.parse_args()
    for clone in options.clones:
        measure(clone, options.skip, options.commits)
