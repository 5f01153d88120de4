"""Replay `check` over the last commits of real repositories, and then plant uses that it must catch.

    python benchmarks/replay.py REPOSITORY... [--commits 100]

Each commit of the main line is put in the working tree while HEAD is its parent, so `check` knows only what had been
committed by then. A finding is false unless the line is a new use, by code that could do without it, of something that
was then dead. The labels in replay_labels.json are model-labelled.
"""

import argparse
import json
import os
import re
import subprocess
import tempfile
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

from tenure import Tenure

LABELS = json.loads(Path(__file__).with_name("replay_labels.json").read_text(encoding="utf-8"))
MOST_PLANTED = 40


def git(folder: Path, *arguments: str) -> str:
    return subprocess.run(["git", *arguments], cwd=folder, capture_output=True, text=True, check=False).stdout.strip()


def replay(tree: Path, tenure: Tenure, count: int, labels: dict) -> None:
    commits = git(tree, "rev-list", "--first-parent", f"--max-count={count}", labels["commit"]).split()[::-1]
    verdicts: Counter[str] = Counter()
    for commit in commits:
        git(tree, "checkout", "--quiet", "--force", "--detach", f"{commit}^")
        if commit == commits[0]:
            tenure.learn()
        git(tree, "read-tree", "--reset", "-u", commit)
        for finding in tenure.check().findings:
            place = f"{commit[:10]} {finding.path}:{finding.line}"
            verdict = next((each for each in ("false", "true") if place in labels[each]), "unjudged")
            verdicts[verdict] += 1
            print(f"  {verdict:8} {place} {finding.level} {finding.rule}: {finding.message[:160]}", flush=True)
    counts = ", ".join(f"{verdicts[each]} {each}" for each in ("true", "false", "unjudged"))
    print(f"  {len(commits)} commits: {counts}")


def use_of(name: str) -> tuple[str, str] | None:
    """A new file, beside the definition's, that uses a deprecated function, class, member or keyword parameter."""
    parts = re.fullmatch(r"(.*/)?([\w-]+)\.(py|ts|js)::([A-Za-z]\w*)(?:\.(\w+))?(?:\((\w+)\))?", name)
    if not parts:
        return None
    folder, stem, suffix, top, member, parameter = parts.groups("")
    member = "" if member == "__init__" else member
    if suffix == "py":
        call = f"{f'x.{member}' if member else top}({parameter and f'{parameter}=1'})"
        text = f"from .{stem.replace('__init__', '')} import {top}\n\n\ndef planted(x: {top}):\n    return {call}\n"
    elif not parameter:
        use = f"(x: {top}) => x.{member}" if member else f"(): {top} => {top}()"
        text = f'import {{ {top} }} from "./{stem}.js";\n\nexport const planted = {use};\n'
    else:
        return None
    return f"{folder}planted.{'py' if suffix == 'py' else 'ts'}", text


def plantings(tree: Path, facts: list[dict]) -> Iterator[tuple[str, str, str]]:
    """Makes each change in turn, and gives its kind, a label, and the id of the fact that it breaks."""
    uses = [(fact, use) for fact in facts if fact["kind"] == "deprecation" and (use := use_of(fact["about"][0]))]
    for fact, (path, text) in [each for each in uses if (tree / each[1][0]).parent.is_dir()][:MOST_PLANTED]:
        (tree / path).write_text(text, encoding="utf-8")
        yield "deprecated uses", fact["about"][0], fact["id"]
        (tree / path).unlink()
    for fact in (each for each in facts if each["kind"] == "rejected"):
        for revert in [each["ref"] for each in fact["evidence"] if each["type"] == "commit"][:1]:
            git(tree, "revert", "--no-commit", revert)
            if git(tree, "status", "--short") and not git(tree, "ls-files", "--unmerged"):
                yield "reverts undone", f"{revert[:10]} {fact['text'][:80]}", fact["id"]
            git(tree, "reset", "--quiet", "--hard")


def plant(tree: Path, tenure: Tenure, commit: str) -> None:
    git(tree, "checkout", "--quiet", "--force", "--detach", commit)
    tenure.learn()
    facts = sorted((each for each in tenure.export_facts() if each["status"] == "current"), key=lambda each: each["id"])
    planted: Counter[str] = Counter()
    caught: Counter[str] = Counter()
    for kind, label, id in plantings(tree, facts):
        planted[kind] += 1
        if any(finding.fact == id for finding in tenure.check().findings):
            caught[kind] += 1
        else:
            print(f"  missed   {label}", flush=True)
    print("  planted and caught:", ", ".join(f"{caught[kind]} of {count} {kind}" for kind, count in planted.items()))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("repositories", nargs="+", type=Path)
    parser.add_argument("--commits", type=int, default=100)
    arguments = parser.parse_args()
    for source in map(Path.resolve, arguments.repositories):
        name, labels = next(
            ((name, each) for name, each in LABELS.items() if git(source, "cat-file", "-t", each["commit"])),
            (str(source), {"commit": git(source, "rev-parse", "HEAD"), "true": [], "false": []}),
        )
        print(f"{name} at {labels['commit']}", flush=True)
        with tempfile.TemporaryDirectory() as scratch:
            os.environ["TENURE_HOME"] = f"{scratch}/home"
            git(Path(scratch), "clone", "--quiet", "--shared", str(source), "tree")
            tree = Path(scratch, "tree")
            tenure = Tenure(tree, warn=lambda message: None)
            replay(tree, tenure, arguments.commits, labels)
            plant(tree, tenure, labels["commit"])


if __name__ == "__main__":
    main()
