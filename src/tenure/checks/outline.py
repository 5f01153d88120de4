"""The blocks around a line, to judge by indentation. Lines are given by number, so the first is empty.

The graph has no symbol for a test that is a callback, nor for a branch.
"""

from collections.abc import Sequence

_MOST_LINES = 400
_LONGEST_PREAMBLE = 10


def enclosing(lines: Sequence[str], line: int) -> list[int]:
    """A line, then each that opens a block around it."""
    found = [min(line, len(lines) - 1)]
    for at in range(found[0] - 1, 0, -1):
        if not _depth(lines[found[-1]]):
            break
        if lines[at].strip()[:1] not in "#/*)]}" and _depth(lines[at]) < _depth(lines[found[-1]]):
            found.append(at)
    return found


def block(lines: Sequence[str], head: int) -> list[str]:
    """A line, and those that it opens."""
    found = list(lines[head : head + 1])
    for line in lines[head + 1 : head + _MOST_LINES]:
        if line.strip()[:1] not in ")" and _depth(line) <= _depth(lines[head]):
            break
        found.append(line)
    return found


def preamble(lines: Sequence[str], head: int) -> Sequence[str]:
    """The decorators and comments above a line."""
    start = head
    while start > 1 and head - start < _LONGEST_PREAMBLE and lines[start - 1].strip():
        start -= 1
    return lines[start:head] if lines[start].lstrip().startswith(("@", "#", "//")) else []


def _depth(line: str) -> int:
    return len(line) - len(line.lstrip())
