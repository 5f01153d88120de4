"""Which occurrences of something are new.

There is no diff of lines. Each occurrence on the new side is paired with one on the old side if it can be, by ever
looser likeness, and those left over are new. So code that was moved, reformatted, edited or put in a renamed file is
old, and a copy is new.
"""

import re
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Sequence
from functools import cached_property

from tenure.checks.diff import Diff
from tenure.checks.syntax import without_comments

Find = Callable[[str, str], Iterable[int]]
"""Gives the offset of each occurrence, from a file's path and text."""

_WORD = re.compile(r"[\w$]+")
_QUALIFIER = re.compile(r"([\w$]+)[)\]!?\s]*\.\s*\Z")
_SPECIFIER = re.compile(r"\b(?:from|require)[\s('\"]+([^\s'\"]+)")
_REACH = 200
"""How many characters on each side of an occurrence are looked at."""
_WORDS_AFTER = 4


class _Side:
    """One side of one file."""

    def __init__(self, diff: Diff, path: str, text: str, other: str) -> None:
        self.path, self.text, self._other, self._diff = path, text, other, diff

    @cached_property
    def owners(self) -> list[str]:
        """The innermost function or class that each line is in."""
        owners = [""] * (self.text.count("\n") + 2)
        for symbol in sorted(self._diff.symbols(self.path, self.text), key=lambda s: (s.first_line, -s.last_line)):
            if symbol.kind not in ("field", "variable"):
                span = slice(symbol.first_line, symbol.last_line + 1)
                owners[span] = [symbol.id] * len(owners[span])
        return owners

    @cached_property
    def names_opposite(self) -> set[str]:
        return {symbol.id for symbol in self._diff.symbols(self.path, self._other)}


class _Occurrence:
    def __init__(self, side: _Side, offset: int, line: int) -> None:
        self.side, self.path, self.line = side, side.path, line
        self._ahead, self._rest = side.text[max(0, offset - _REACH) : offset], side.text[offset : offset + _REACH]

    def lines(self, around: int = 0) -> str:
        """Its line and so many on each side, whatever their spacing, quotes and punctuation."""
        text = " ".join([*self._ahead.split("\n")[-1 - around :], "_", *self._rest.split("\n")[: 1 + around]])
        return " ".join(_WORD.findall(text))

    def words(self) -> tuple[str, ...]:
        """Those next to it, wherever the lines are broken."""
        return (*_WORD.findall(self._ahead)[-1:], *_WORD.findall(self._rest)[:_WORDS_AFTER])

    def qualifier(self) -> str:
        """What it is a member of, or is imported from."""
        line = self._ahead.rpartition("\n")[2] + self._rest.partition("\n")[0]
        found = _QUALIFIER.search(self._ahead[-60:]) or _SPECIFIER.search(line)
        return found[1] if found else ""

    @property
    def owner(self) -> str:
        return self.side.owners[self.line]

    @property
    def is_adrift(self) -> bool:
        """Whether what it is in exists on its own side only."""
        return self.owner not in self.side.names_opposite


Likeness = Callable[[_Occurrence], Hashable]
"""Two occurrences are alike if it gives them the same true value."""

_IN_PLACE: Sequence[Likeness] = (
    lambda each: each.lines(2),
    lambda each: (each.owner, each.lines()),
    lambda each: (each.owner, each.words()),
)
_MOVED: Sequence[Likeness] = (
    lambda each: each.lines(1),
    lambda each: (each.path, each.lines()),
    lambda each: each.lines(),
    lambda each: each.words(),
)
_EDITED: Sequence[Likeness] = (
    lambda each: (each.path, each.owner),
    lambda each: each.is_adrift and (each.owner.rpartition(".")[2],),  # it moved to another file or class
    lambda each: each.is_adrift and each.path,  # it was renamed
)


class Novelty:
    """The new occurrences of one thing.

    Only those in the paths that `counts` can have been moved. `has_namesake` says that the same word may mean something
    else, so that an edit of its qualifier makes an occurrence new.
    """

    def __init__(self, diff: Diff, find: Find, counts: Callable[[str], bool], *, has_namesake: bool = False) -> None:
        self._diff, self._find, self._counts, self._has_namesake = diff, find, counts, has_namesake
        self._in_place: dict[str, tuple[list[_Occurrence], list[_Occurrence]]] = {}
        self._new: dict[str, set[int]] = {}

    def lines(self, path: str) -> set[int]:
        """The lines of a file that hold a new occurrence."""
        if path not in self._new and self._diff.differs(path) and self._unpaired(path)[1]:
            self._pair_across(self._diff.changed_like(path))
        return self._new.get(path, set())

    def _unpaired(self, path: str) -> tuple[list[_Occurrence], list[_Occurrence]]:
        if path not in self._in_place:
            before, after = self._diff.before(path), self._diff.after(path)
            old, new = self._occurrences(path, before, after), self._occurrences(path, after, before)
            self._in_place[path] = self._left_over(old, new, _IN_PLACE)
        return self._in_place[path]

    def _pair_across(self, paths: list[str]) -> None:
        sides = [self._unpaired(path) for path in paths if self._counts(path)]
        old, new = [each for side in sides for each in side[0]], [each for side in sides for each in side[1]]
        self._new |= {path: set() for path in paths}
        for each in self._left_over(old, new, [*_MOVED, *_EDITED])[1]:
            self._new[each.path].add(each.line)

    def _left_over(
        self, old: list[_Occurrence], new: list[_Occurrence], likenesses: Iterable[Likeness]
    ) -> tuple[list[_Occurrence], list[_Occurrence]]:
        for likeness in map(_with_qualifier, likenesses) if self._has_namesake else likenesses:
            if not old or not new:
                break
            waiting: dict[Hashable, list[_Occurrence]] = defaultdict(list)
            for each in old:
                waiting[likeness(each)].append(each)
            new = [each for each in new if not ((key := likeness(each)) and waiting[key] and waiting[key].pop())]
            old = [each for group in waiting.values() for each in group]
        return old, new

    def _occurrences(self, path: str, text: str, other: str) -> list[_Occurrence]:
        side, found, line, last = _Side(self._diff, path, text, other), [], 1, 0
        for offset in sorted(self._find(path, text)) if text else ():
            line, last = line + text.count("\n", last, offset), offset
            found.append(_Occurrence(side, offset, line))
        return found


def _with_qualifier(likeness: Likeness) -> Likeness:
    return lambda each: (key := likeness(each)) and (key, each.qualifier())


def whole_word(*words: str) -> re.Pattern[str]:
    return re.compile(rf"(?<![\w$])(?:{'|'.join(map(re.escape, words))})(?![\w$])")


def find_words(*words: str) -> Find:
    """The occurrences of any of them, outside comments."""
    written = whole_word(*words)

    def find(path: str, text: str) -> list[int]:
        if not any(word in text for word in words):
            return []
        return [match.start() for match in written.finditer(without_comments(path, text))]

    return find
