"""How often search finds the symbol that answers a newcomer's question, beside plain BM25 in the same run.

    python benchmarks/search.py FOLDER [--set development|held-out] [--misses]

FOLDER holds a checkout of each project, under its name. They are searched in place, so that vectors are made once; only
git's own folder is written to. The questions were written for these commits:

    httpx     encode/httpx      ae1b9f66238f75ced3ced5e4485408435de10768
    werkzeug  pallets/werkzeug  1b00618e787f40dfb21eba29caf8f8be7c8e1d93
    hono      honojs/hono       28a9c128912de19f3fb28b00ae289c9b93f6f392

They are model-labelled. Most answers were drawn at random from the definitions of nine lines or more, and the rest are
well-known features. Half the questions share no stemmed word, stop words aside, with their answer's name, documentation
or body. A question may have several answers, such as a method and its asynchronous twin; any one counts.
"""

import argparse
import json
from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from math import log
from pathlib import Path

from scratch import print_table, progress

from tenure import Tenure
from tenure.graph import open_graph
from tenure.model.words import STOP_WORDS
from tenure.repo import files
from tenure.repo.project import find_project
from tenure.search.words import spoken, stem

TOP = 5


class PlainBM25:
    """Okapi BM25 with the usual constants, over stems, with identifiers taken apart."""

    def __init__(self, texts: Sequence[str], k1: float = 1.2, b: float = 0.75) -> None:
        counted = [Counter(self._terms(text)) for text in texts]
        mean = sum(counts.total() for counts in counted) / len(counted)
        self._size = len(texts)
        self._postings = defaultdict(list)
        for number, counts in enumerate(counted):
            damping = k1 * (1 - b + b * counts.total() / mean)
            for term, count in counts.items():
                self._postings[term].append((number, count / (count + damping)))

    @staticmethod
    def _terms(text: str) -> list[str]:
        return [stem(word) for word in spoken(text) if word not in STOP_WORDS]

    def best(self, query: str, most: int) -> list[int]:
        scores = Counter()
        for term in sorted(set(self._terms(query))):
            postings = self._postings.get(term, ())
            rarity = log(1 + (self._size - len(postings) + 0.5) / (len(postings) + 0.5))
            for number, weight in postings:
                scores[number] += rarity * weight
        return [number for number, _ in scores.most_common(most)]


def baseline(root: Path, *, tests: bool) -> Callable[[str], list[str]]:
    """BM25 with one document for each definition: its name, its documentation and its source."""
    project = find_project(root)
    with open_graph(project) as graph:
        symbols = [each for each in graph.symbols(tests=tests) if each.kind not in ("field", "route", "table")]
    lines = {path: files.read_text(project, path).split("\n") for path in {symbol.path for symbol in symbols}}
    index = PlainBM25(
        [" ".join([each.name, each.doc, *lines[each.path][each.first_line - 1 : each.last_line]]) for each in symbols]
    )
    return lambda question: [symbols[number].id for number in index.best(question, TOP)]


def retrievers(root: Path) -> dict[str, Callable[[str], list[str]]]:
    tenure = Tenure(root, warn=progress)
    tenure.learn()
    progress(f"{root.name}: {tenure.embed().render()}")

    def search(question: str, *areas: str) -> list[str]:
        found = tenure.search(question, in_=areas, limit=TOP)
        if found.notices:
            raise SystemExit(f"Search is not at its full strength: {found.notices}")
        return [hit.symbol or hit.path for hit in found.hits]

    return {
        "Plain BM25 over code": baseline(root, tests=True),
        "Plain BM25, tests left out": baseline(root, tests=False),
        "`search --in code`": lambda question: search(question, "code"),
        "`search`, with documents and commits": search,
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--set", choices=("development", "held-out"), default="held-out")
    parser.add_argument("--questions", type=Path, default=Path(__file__).with_name("search_questions.jsonl"))
    parser.add_argument("--misses", action="store_true", help="show what search gave instead")
    arguments = parser.parse_args()
    questions = map(json.loads, arguments.questions.read_text(encoding="utf-8").splitlines())
    questions = [each for each in questions if each["set"] == arguments.set]
    results = defaultdict(list)
    for project in dict.fromkeys(each["project"] for each in questions):
        for name, find in retrievers(arguments.folder / project).items():
            for each in (each for each in questions if each["project"] == project):
                found = find(each["question"])
                results[name].append((each["shares_words"], is_right := not set(found).isdisjoint(each["answers"])))
                if arguments.misses and not is_right and "search" in name:
                    progress("\n    ".join([f"{name}: {each['question']} {each['answers'][0]}", *found]))

    def share(outcomes: list[tuple[bool, bool]], *kinds: bool) -> str:
        right = [is_right for kind, is_right in outcomes if kind in kinds]
        return f"{sum(right)} of {len(right)} ({sum(right) / len(right):.0%})"

    print_table(
        [f"Right symbol in the top {TOP}, {arguments.set}", "All", "Sharing words", "Sharing none"],
        *([name, share(each, True, False), share(each, True), share(each, False)] for name, each in results.items()),
    )


if __name__ == "__main__":
    main()
