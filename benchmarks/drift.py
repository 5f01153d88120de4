"""List what `doctor` finds in the rule files of real repositories, and score it by the labels in drift_labels.json.

    python benchmarks/drift.py REPOSITORY...

Each is a git repository with its history. It is cloned, at the labelled commit if it has one. A finding is true if the
rule file names or advises something that the project does not have, or has dropped. The labels are model-labelled.
"""

import json
import os
import subprocess
import sys
import tempfile
from collections import Counter
from pathlib import Path

from tenure import Tenure
from tenure.checks.drift import rule_file_drift
from tenure.learning.learn import open_learned_memory
from tenure.repo.project import find_project

LABELS = json.loads(Path(__file__).with_name("drift_labels.json").read_text(encoding="utf-8"))


def git(folder: Path, *arguments: str) -> str:
    return subprocess.run(["git", *arguments], cwd=folder, capture_output=True, text=True, check=False).stdout.strip()


def judged(source: Path, scratch: Path) -> Counter[tuple[str, str]]:
    name, labels = next(
        ((name, each) for name, each in LABELS.items() if git(source, "cat-file", "-t", each["commit"])),
        (str(source), {"commit": "HEAD", "set": "unlabelled", "true": [], "false": []}),
    )
    git(scratch, "clone", "--quiet", "--shared", "--no-checkout", str(source), "tree")
    git(scratch / "tree", "checkout", "--quiet", "--force", "--detach", labels["commit"])
    Tenure(scratch / "tree", warn=lambda message: None).learn()
    with open_learned_memory(find_project(scratch / "tree")) as memory:
        findings = rule_file_drift(memory)
    print(f"{name} at {git(scratch / 'tree', 'rev-parse', 'HEAD')}: {len(findings)} findings")
    counts: Counter[tuple[str, str]] = Counter()
    for finding in findings:
        place = f"{finding.path}:{finding.line}"
        verdict = next((each for each in ("false", "true") if place in labels[each]), "unjudged")
        counts[labels["set"], verdict] += 1
        print(f"  {verdict:8} {place} {finding.rule}: {finding.message[:200]}", flush=True)
    return counts


def main() -> None:
    counts: Counter[tuple[str, str]] = Counter()
    for source in sys.argv[1:]:
        with tempfile.TemporaryDirectory() as scratch:
            os.environ["TENURE_HOME"] = f"{scratch}/home"
            counts += judged(Path(source).resolve(), Path(scratch))
    for group in sorted({group for group, _ in counts}):
        true, false, unjudged = (counts[group, verdict] for verdict in ("true", "false", "unjudged"))
        print(f"{group}: {true} of {true + false + unjudged} findings are true; {unjudged} are not judged yet")


if __name__ == "__main__":
    main()
