"""Score what `tenure learn` finds against labelled cases, or draw a sample of its facts to judge.

    python benchmarks/learning.py CLONE...
    python benchmarks/learning.py --sample 100 --seed 1 CLONE...

Each clone has the full history of a repository in learning_labels/repositories.json, and is only read. The labels
there are model-labelled from git, before the sources were run.

A revert's day is its commit's, in UTC. A record's is the date beside its ending status; or else its successor's
date, if git does not belie that; or else the day of the commit that marked it (`marked`).
"""

import argparse
import json
import random
import re
import subprocess
import sys
from collections import Counter, defaultdict
from pathlib import Path
from typing import Any

from scratch import clone_of, print_table, progress, tenure_program

LABELS = Path(__file__).parent / "learning_labels"

Json = dict[str, Any]


def pinned(clone: Path) -> tuple[str, str]:
    """The labelled repository that a clone is of, and the commit at which it was labelled."""
    for name, commit in json.loads((LABELS / "repositories.json").read_text()).items():
        if not subprocess.run(["git", "-C", clone, "cat-file", "-e", commit], capture_output=True).returncode:
            return name, commit
    sys.exit(f"{clone} has none of the commits in {LABELS / 'repositories.json'}.")


def learned_facts(clone: Path, commit: str) -> list[Json]:
    with clone_of(clone, commit) as scratch:
        scratch.run(tenure_program(), "learn")
        facts = map(json.loads, scratch.run(tenure_program(), "export", "facts").splitlines())
        return [fact for fact in facts if fact["origin"] == "learned"]


def own(fact: Json, type: str) -> str:
    return next((each["ref"] for each in fact["evidence"] if each["type"] == type), "")


def names(label: str | list[str]) -> list[str]:
    return [label] if isinstance(label, str) else label


def found_days(case: Json, facts: list[Json]) -> list[str]:
    """The day of each fact that says what a case says."""
    if case["case"] == "superseded record":
        ended = (fact for fact in facts if fact["status"] in ("superseded", "retired"))
        return [fact["valid_to"][:10] for fact in ended if own(fact, "file") == case["path"]]
    current = [fact for fact in facts if fact["status"] == "current"]
    if case["case"] == "revert":
        found = [fact for fact in current if fact["kind"] == "rejected" and own(fact, "commit") == case["commit"]]
    else:
        # `f(*)` stands for any one way of calling `f`.
        shapes = (re.escape(name).replace(r"\(\*\)", r"\(.+\)") for name in names(case["old"]))
        old = re.compile(rf"(?:^|[:./])(?:{'|'.join(shapes)})$")
        found = [fact for fact in current if fact["kind"] == "deprecation" and any(map(old.search, fact["about"]))]
        told = [f"{fact['replacement']} {fact['former_replacements']} {fact['text']}" for fact in found]
        new = names(case.get("new") or "")
        found = [fact for fact, text in zip(found, told, strict=True) if any(name in text for name in new)]
    return [fact["valid_from"][:10] for fact in found]


def score(facts: dict[str, list[Json]]) -> None:
    counts: dict[str, Counter[str]] = defaultdict(Counter)
    for path in sorted(LABELS.glob("*.jsonl")):
        for case in map(json.loads, path.read_text().splitlines()):
            if case["repo"] in facts:
                days, count = found_days(case, facts[case["repo"]]), counts[case["case"]]
                if "absent" in case:
                    count.update(absent=1, wrong=int(bool(days)))
                else:
                    count.update(cases=1, found=int(bool(days)), dated=int(case["day"] in days))
                if bool(days) if "absent" in case else case["day"] not in days:
                    progress(f"Missed: {json.dumps(case)} gave {days}")
    rows = [["Case", "Found", "Of those, on the right day", "Found, but should not be"]]
    for name, count in counts.items():
        shares = [("found", "cases"), ("dated", "found"), ("wrong", "absent")]
        rows.append([name, *(f"{count[part]} of {count[whole]}" for part, whole in shares)])
    print_table(*rows)


def sample(facts: dict[str, list[Json]], size: int, seed: int) -> None:
    """Every current fact is as likely as any other."""
    current = [{"repo": name, **fact} for name in sorted(facts) for fact in facts[name] if fact["status"] == "current"]
    progress(f"{len(current)} current facts: {dict(Counter(fact['kind'] for fact in current))}")
    for fact in random.Random(seed).sample(current, min(size, len(current))):
        print(json.dumps({key: value for key, value in fact.items() if value}, ensure_ascii=False))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("clones", nargs="+", type=Path)
    parser.add_argument("--sample", type=int, help="print this many current facts, as JSON Lines")
    parser.add_argument("--seed", type=int, default=1)
    arguments = parser.parse_args()
    facts = {}
    for clone in arguments.clones:
        name, commit = pinned(clone)
        progress(f"Learning {name}")
        facts[name] = learned_facts(clone, commit)
    if arguments.sample:
        sample(facts, arguments.sample, arguments.seed)
    else:
        score(facts)


if __name__ == "__main__":
    main()
