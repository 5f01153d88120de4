"""The marks on what Tenure writes into a project, so that it never reads its own words back as the team's."""

import re
from collections.abc import Iterator
from typing import NamedTuple

BLOCK_START = "<!-- tenure:start -->"
BLOCK_END = "<!-- tenure:end -->"
"""Each stands on a line of its own, around a block in a file that belongs to the user."""

FILE_MARK = "<!-- tenure:generated -->"
"""On a line of its own in a file that is Tenure's from top to bottom."""

_MARK_OR_FENCE = re.compile(
    r"(?:^|(?<=\r))\ufeff?(?: {0,3}<!--[ \t]*tenure:(?P<mark>start|end|generated)[ \t]*-->[ \t]*"
    r"| {0,3}(?P<fence>`{3,}(?=[^`\r\n]*(?:[\r\n]|\Z))|~{3,})(?P<info>[^\r\n]*))(?:\r\n|\r|\n|\Z)",
    re.MULTILINE,
)


class Mark(NamedTuple):
    """A line that holds a mark. `end` is past its line end."""

    name: str
    start: int
    end: int


def marks(text: str) -> list[Mark]:
    """The marks, in order. One in a fenced or indented example is only text."""
    return list(_marks(text)) if "tenure:" in text else []


def _marks(text: str) -> Iterator[Mark]:
    fence, fenced = "", list[Mark]()
    for line in _MARK_OR_FENCE.finditer(text):
        if line["mark"]:
            mark = Mark(line["mark"], line.start() + line[0].startswith("\ufeff"), line.end())
            if fence:
                fenced.append(mark)
            else:
                yield mark
        elif not fence:
            fence = line["fence"]
        elif line["fence"].startswith(fence) and not line["info"].strip():
            fence, fenced = "", []
    # A fence that is never closed is a slip, and must not hide a block that was added below it.
    yield from fenced


def is_generated(text: str) -> bool:
    """Whether the whole file is Tenure's."""
    return any(mark.name == "generated" for mark in marks(text))


def without_generated(text: str) -> str:
    """The text that people wrote. Tenure's lines are left empty, so that the others keep their numbers."""
    found = marks(text)
    if any(mark.name == "generated" for mark in found):
        return ""
    kept, at, opened = [], 0, None
    for mark in found:
        if mark.name == "start":
            opened = mark.start
        elif opened is not None:
            kept += [text[at:opened], re.sub(r"[^\r\n]+", "", text[opened : mark.end])]
            at, opened = mark.end, None
    return "".join([*kept, text[at:]])
