"""From a regular expression, the texts that are most likely to make it backtrack."""

import re
import signal
import time
from collections.abc import Callable, Iterator
from contextlib import suppress
from re import _parser  # type: ignore[attr-defined]
from typing import NamedTuple

_ENDS = ("\x01", "x", "\n\x01")
_CATEGORIES = {"DIGIT": "1", "NOT_DIGIT": "a", "SPACE": " \n", "NOT_SPACE": "a", "WORD": "a1_", "NOT_WORD": " -"}


class Pump(NamedTuple):
    """A start, a piece that is repeated, and an end."""

    start: str
    piece: str
    end: str = ""

    def text(self, size: int) -> str:
        return self.start + self.piece * (size // len(self.piece)) + self.end


class _OutOfTimeError(BaseException):
    pass


def cost(work: Callable[[], object], most: float) -> float:
    """The processor time of the work, which is stopped after `most` seconds."""

    def stop(*_: object) -> None:
        raise _OutOfTimeError

    signal.signal(signal.SIGPROF, stop)
    started = time.thread_time()
    with suppress(_OutOfTimeError):
        try:
            signal.setitimer(signal.ITIMER_PROF, most)
            work()
        finally:
            signal.setitimer(signal.ITIMER_PROF, 0)
    return time.thread_time() - started


def slowest_pumps(pattern: re.Pattern[str], method: str, size: int = 3_000) -> list[tuple[float, Pump]]:
    """The pumps on which the method takes far longer than a linear scan would, the slowest first."""
    run = getattr(pattern, method if method in ("match", "fullmatch", "search") else "findall")
    found = []
    for start, piece in dict.fromkeys(_repeats(_parser.parse(pattern.pattern, pattern.flags), "")):
        for end in _ENDS if piece else ():
            text = Pump(start, piece, end).text(size)
            if (seconds := cost(lambda text=text: run(text), 0.2)) > size * 2e-6:
                found.append((seconds, Pump(start, piece, end)))
                break
        if len(found) > 5:
            break
    return sorted(found, reverse=True)


def _repeats(items, before: str) -> Iterator[tuple[str, str]]:
    """For each unbounded repeat: what leads to it with what it takes, and the lead itself over and over."""
    for kind, value in items:
        if kind.name.endswith("_REPEAT"):
            _, most, inner = value
            if most > 1_000:
                yield "", before
                for piece in _examples(inner):
                    yield from ((before, piece), ("", before + piece))
            yield from _repeats(inner, before)
        for inner in _parts(kind.name, value):
            yield from _repeats(inner, before)
        before += _examples([(kind, value)])[0]


def _parts(kind: str, value) -> list:
    if kind in ("SUBPATTERN", "ASSERT", "ASSERT_NOT"):
        return [value[-1]]
    return value[1][:6] if kind == "BRANCH" else [value] if kind == "ATOMIC_GROUP" else []


def _examples(items) -> list[str]:
    """A few texts that a part of an expression matches, the shortest kind first."""
    choices = [_choices(kind.name, value) or [""] for kind, value in items]
    return list(dict.fromkeys("".join(each[min(at, len(each) - 1)] for each in choices) for at in range(5)))


def _choices(kind: str, value) -> list[str]:
    if kind == "LITERAL":
        return [chr(value)]
    if kind in ("ANY", "NOT_LITERAL") or (kind == "IN" and value[0][0].name == "NEGATE"):
        return ["a", " ", "\n", "a ", "-"]
    if kind == "IN":
        return [letter for each, inner in value for letter in _choices(each.name, inner)]
    if kind == "RANGE":
        return [chr(value[0])]
    if kind == "CATEGORY":
        return list(_CATEGORIES[value.name.removeprefix("CATEGORY_")])
    if kind.endswith("_REPEAT"):
        return [text * value[0] for text in _examples(value[2])[:1]] + [
            text * max(value[0], 1) for text in _examples(value[2])
        ]
    return [] if kind.startswith("ASSERT") else [text for inner in _parts(kind, value) for text in _examples(inner)[:2]]
