"""What meaning adds to recall, and what it costs in silence.

    python benchmarks/search_recall.py

Each fact has questions that ask for it in other words, and as many questions have no answer but lie near one. They are
model-labelled, and recall's thresholds were chosen on them, so they show the trade and are no unseen test.
"""

import json
import os
import tempfile
from pathlib import Path

from scratch import print_table, run

from tenure import Tenure
from tenure.search.model import OFF, chosen_model, fetch


def main() -> None:
    cases = list(map(json.loads, Path(__file__).with_suffix(".jsonl").read_text(encoding="utf-8").splitlines()))
    if not (model := chosen_model()):
        raise SystemExit("Embeddings are switched off.")
    if not model.is_fetched:
        fetch(model)
    rows = [["Recall", "Right fact first", "Only wrong facts", "Silent where there is no answer"]]
    with tempfile.TemporaryDirectory(prefix="tenure-benchmark-") as folder:
        os.environ["TENURE_HOME"] = os.path.join(folder, "home")
        run("git", "init", "--quiet", root := os.path.join(folder, "project"))
        tenure = Tenure(root)
        for case in filter(lambda case: case["fact"], cases):
            tenure.remember(case["fact"])
        for name, setting in (("By words", OFF), ("By words and meaning", str(model.folder))):
            os.environ["TENURE_MODEL"] = setting
            tenure.embed()
            answers = [
                (case["fact"], [fact.text for fact in tenure.recall(question).facts])
                for case in cases
                for question in case["questions"]
            ]
            first = [found[:1] == [fact] for fact, found in answers if fact]
            wrong = [bool(found) and fact not in found for fact, found in answers if fact]
            silent = [not found for fact, found in answers if not fact]
            rows.append([name, *(f"{sum(each)} of {len(each)}" for each in (first, wrong, silent))])
    print_table(*rows)


if __name__ == "__main__":
    main()
