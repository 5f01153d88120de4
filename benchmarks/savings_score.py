"""The questions of savings.py, and the one rule that scores every side.

An answer is right if all that the question requires is in what came back, however much else came with it:

    places   each is a function, a class or a file's top level. Some line in it must be cited or shown
    tests    each file must be among the first ten test files that are named
    says     this regular expression must match: the name of the pattern, or the words that give the reason

`namesakes` are the callers of something else with the same name. Those that come back are counted as wrong items,
but do not make the answer wrong, since a reader may tell them apart.
"""

import json
import re
from dataclasses import dataclass, field
from pathlib import Path

KINDS = ("callers", "breaks", "tests", "pattern", "where", "why")
MOST_TESTS = 10

_TEST_FILE = re.compile(r"[\w./-]*(?:\btest_\w+\.py|_test\.go)")
# `path:12` and `path=12=` from git grep; `path:12 name, :30 other` from Tenure.
_CITATION = re.compile(r"([\w./-]+\.\w+)[:=](\d+)|, :(\d+)")


@dataclass(frozen=True)
class Call:
    request: str
    reply: str
    window: tuple[str, int, int] | None = None
    """The file and lines that a read showed."""

    @property
    def characters(self) -> int:
        return len(self.request) + len(self.reply)


@dataclass(frozen=True)
class Question:
    repository: str
    kind: str
    question: str
    places: list[str] = field(default_factory=list)
    namesakes: list[str] = field(default_factory=list)
    tests: list[str] = field(default_factory=list)
    says: str = ""
    commit: str = ""
    """Where the reason was found. It is not scored: a comment may give the reason too."""

    def missed(self, calls: list[Call]) -> list[str]:
        text = "\n".join(call.reply for call in calls)
        named = list(dict.fromkeys(_TEST_FILE.findall(text)))[:MOST_TESTS]
        return [
            *(place for place in self.places if not _is_shown(place, calls)),
            *(test for test in self.tests if test not in named),
            *([] if re.search(self.says, " ".join(text.split())) else [self.says]),
        ]

    def wrong_items(self, calls: list[Call]) -> int:
        return sum(_is_shown(place, calls) for place in self.namesakes)


def load(chosen: str = "first") -> list[Question]:
    name = "savings_questions.jsonl" if chosen == "first" else f"savings_questions_{chosen}.jsonl"
    lines = Path(__file__).with_name(name).read_text(encoding="utf-8").splitlines()
    return [Question(**json.loads(line)) for line in lines]


def subject(question: str) -> tuple[str, str]:
    """The name and the file in a question about a symbol."""
    return re.search(r"`(\S+)` in ([\w./-]+\w)", question).groups()


def _is_shown(place: str, calls: list[Call]) -> bool:
    path, first, last = re.fullmatch(r"(.+):(\d+)-(\d+)", place).groups()
    return any(
        shown == path and start <= int(last) and end >= int(first)
        for call in calls
        for shown, start, end in _cited(call)
    )


def _cited(call: Call) -> list[tuple[str, int, int]]:
    if call.window:
        return [call.window]
    cited, path = [], ""
    for named, line, further in _CITATION.findall(call.reply):
        path = named or path
        cited.append((path, int(line or further), int(line or further)))
    return cited
