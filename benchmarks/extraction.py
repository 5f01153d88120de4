"""How much of what `extract` proposes by default is worth keeping, and how much of that it finds.

    python benchmarks/extraction.py FOLDER [--show] [--tuning]

FOLDER holds a clone of each repository that labels/extraction.jsonl names, as OWNER+NAME. The pull requests are read
from bitcoin-data's backups of GitHub's metadata, listed in BACKUPS.

The 100 discussions are 40 pull requests and 60 commit messages. Each has 500 to 2,200 characters and one of the words
because, decided, cause or reason. They were taken in the order of a hash, from the half of the material that the rules
were not written against. They are model-labelled, before the rules were run on them. A label is a fact that a later
contributor would want, as spans (message, start, end): a settled choice with its reason, a standing rule, a rejected
approach, or a fault's cause or cure. A proposal is right if its quote overlaps a label.

The tuning set was made in the same way, and the rules were then changed in its light, so its figures flatter them.
"""

import argparse
import json
import os
import re
import subprocess
import tempfile
from hashlib import sha256
from pathlib import Path
from textwrap import indent

from tenure import Tenure

LABELS = Path(__file__).parent / "labels"
BACKUPS = {
    "bitcoin-core/secp256k1": ("bitcoin-core-secp256k1", "bf84ac520119d23b8e3a80d288ffd8ab317c0799"),
    "bitcoin-core/gui": ("bitcoin-core-gui", "4d6a618866d6079ef63547f36328067001b58f37"),
}


def git_show(folder, repository, *arguments):
    clone = folder / repository.replace("/", "+")
    clone = clone / "repo" if (clone / "repo").exists() else clone
    return subprocess.run(["git", "-C", clone, "show", *arguments], capture_output=True, check=True).stdout.decode()


def messages(folder, ref):
    """The title, the description, and the comments in order."""
    repository, mark, name = re.split("([#@])", ref)
    if mark == "@":
        texts = git_show(folder, repository, "--no-patch", "--format=%s%x01%b", name).split("\x01")
    else:
        backup, commit = BACKUPS[repository]
        saved = json.loads(
            git_show(folder, f"bitcoin-data/github-metadata-backup-{backup}", f"{commit}:pulls/{name}.json")
        )
        comments = sorted(
            (each.get("created_at") or each.get("submitted_at") or "", each["body"])
            for each in saved["events"] + saved["comments"]
            if each.get("body") and (each.get("user") or {}).get("login") != "DrahtBot"
        )
        texts = [saved["pull"]["title"], saved["pull"].get("body") or "", *(body for _, body in comments)]
    return [text.replace("\r\n", "\n").strip() for text in texts]


def proposals(ref, texts):
    """Through the public API, in a project of its own, so that no discussion's facts hide another's."""
    record = {"kind": "pull_request", "title": texts[0], "body": texts[1], "comments": [{"body": x} for x in texts[2:]]}
    logged = f"commit {ref.partition('@')[2]}\n\n" + indent("\n\n".join(texts), "    ")
    with tempfile.TemporaryDirectory() as scratch:
        os.environ["TENURE_HOME"] = f"{scratch}/home"
        os.mkdir(project := f"{scratch}/project")
        return Tenure(project).extract(content=logged if "@" in ref else json.dumps(record)).facts


def overlaps(quote, texts, spans):
    pattern = r"\s+".join(map(re.escape, quote.split()))
    return any(
        found.start() < end and start < found.end()
        for at, start, end in spans
        for found in re.finditer(pattern, texts[at])
    )


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("folder", type=Path)
    parser.add_argument("--show", action="store_true", help="print each proposal")
    parser.add_argument("--tuning", action="store_true", help="use the set that the rules were mended on")
    options = parser.parse_args()
    labels = LABELS / ("extraction_tuning.jsonl" if options.tuning else "extraction.jsonl")
    totals = {name: [0, 0, 0, 0] for name in ("pull requests", "commits", "all")}
    for label in map(json.loads, labels.read_text().splitlines()):
        texts = messages(options.folder, label["ref"])
        assert sha256("\0".join(texts).encode()).hexdigest()[:12] == label["digest"], f"{label['ref']} has changed"
        facts = proposals(label["ref"], texts)
        right = [fact for fact in facts if any(overlaps(fact.quote, texts, spans) for spans in label["facts"])]
        found = [spans for spans in label["facts"] if any(overlaps(fact.quote, texts, spans) for fact in facts)]
        for name in ("commits" if "@" in label["ref"] else "pull requests", "all"):
            counts = map(len, (right, facts, found, label["facts"]))
            totals[name] = [total + count for total, count in zip(totals[name], counts, strict=True)]
        for fact in facts if options.show else ():
            print("right" if fact in right else "WRONG", label["ref"][:32], fact.kind, repr(fact.quote))
    for name, (right, proposed, found, labelled) in totals.items():
        precision, recall = right / max(proposed, 1), found / labelled
        print(f"{name}: worth keeping {right}/{proposed} ({precision:.0%}), recall {found}/{labelled} ({recall:.0%})")


if __name__ == "__main__":
    main()
