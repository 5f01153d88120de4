"""Compare HEAD with the two sides of a revert."""

from collections.abc import Mapping, Sequence
from typing import Any, Literal, NamedTuple

from tenure.learning.commits.code import HeadFile, forms_in, forms_of, words_in
from tenure.learning.source import History
from tenure.model.history import Commit

_ALIKE = 0.6
_FEWEST_WORDS = 4

Fate = Literal["back", "holds", "unknown"]
"""The reverted change is at HEAD again; or HEAD is as the revert left it; or the code has moved on."""


class Remains(NamedTuple):
    """For each thing that a revert did to one file, whether HEAD has it."""

    out: Sequence[bool]
    """The lines that it took out, as they were or reworded."""
    back: Sequence[bool]
    """The lines that it put back."""
    names_out: Sequence[bool]
    """The names that went with the former, and left the file."""
    names_back: Sequence[bool]
    is_in_place: bool
    """Whether a line just before one of its changes is still there."""
    symbols: Sequence[str]
    """Those in which its changes lie."""


def remains_in(history: History, file: HeadFile, revert: Commit, noted: Mapping[str, Any]) -> Remains:
    return Remains(*file.memo(f"remains {revert.hash} {noted['path']}", lambda: _remains(history, file, noted)))


def fate_of(files: Sequence[Remains]) -> Fate:
    out, back = _has_most([file.out for file in files]), _has_most([file.back for file in files])
    # A change that comes back rewritten still brings its names with it.
    if out or (_has_most([file.names_out for file in files]) and not back):
        return "back"
    if back or _has_most([file.names_back for file in files]):
        return "holds"
    if any(file.is_in_place for file in files) and (out is None) != (back is None):
        return "back" if out is None else "holds"  # a plain removal was made again, or a plain addition was not
    return "unknown"


def _has_most(side: Sequence[Sequence[bool]]) -> bool | None:
    """None if the side is empty."""
    total = sum(map(len, side))
    return 2 * sum(map(sum, side)) >= total if total else None


def _remains(history: History, file: HeadFile, noted: Mapping[str, Any]) -> Remains:
    then = set(forms_in(history.blob(noted["blob"]))) if noted["out"] and file.exists else set()
    restored = [words_in(line) for line in noted["back"]]

    def is_reworded(words: frozenset[str]) -> bool:
        """Whether a line that was written since is like it, and less like any that was put back."""
        for line in file.sharing(words, _ALIKE) if len(words) >= _FEWEST_WORDS else ():
            new = words_in(line.text)
            alike = _likeness(words, new)
            if alike >= _ALIKE and line.form not in then and all(_likeness(new, old) < alike for old in restored):
                return True
        return False

    out = zip(noted["out"], forms_of(noted["out"]), strict=True)
    symbols = (file.symbol_at(number) for number in filter(None, map(file.find, noted["at"])))
    return Remains(
        out=[form in file.forms or is_reworded(words_in(line)) for line, form in out],
        back=[form in file.forms for form in forms_of(noted["back"])],
        names_out=[name in file.names for name in noted["names_out"]],
        names_back=[name in file.names for name in noted["names_back"]],
        is_in_place=any(map(file.find, noted["before"])),
        symbols=[symbol.id for symbol in symbols if symbol],
    )


def _likeness(words: frozenset[str], others: frozenset[str]) -> float:
    return len(words & others) / len(words | others)
