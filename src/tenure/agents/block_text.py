"""The lines of the generated block: what fits, in words that cannot be taken for markup."""

import re
from collections.abc import Sequence
from itertools import zip_longest
from typing import NamedTuple

from tenure.briefing.wording import one_line
from tenure.model.facts import Fact, quoted

_HEADING = "## Project memory"
_POINTER = "From `tenure sync`. For more, call Tenure's `brief` and `recall` tools, or run `tenure brief`."
_LABELS = {
    "convention": "Style",
    "preference": "Style",
    "deprecation": "Deprecated",
    "rejected": "Rejected",
    "decision": "Decided",
    "architecture": "Decided",
    "note": "Note",
}
"""A `fix` is left out: it matters only when its error occurs."""
_FACT_WIDTH = 200
_NAME_WIDTH = 80


class Fitted(NamedTuple):
    lines: list[str]
    facts: list[Fact]
    """Those that are in the lines."""


def is_standing(fact: Fact) -> bool:
    """Whether a fact is of a kind that belongs in a convention file."""
    return fact.kind in _LABELS


def block_lines(description: str, commands: Sequence[str], facts: Sequence[Fact], budget: int) -> Fitted:
    """Within `budget` bytes. The first command comes before the facts, and the others share what those leave."""
    said = quoted_text(description, budget // 6)
    if _size([said]) > budget // 3:  # in a script with long characters
        said = quoted_text(description, budget // 18)
    top = [_HEADING, "", *([said, ""] if description else [])]
    runs = [f"- {command}" for command in commands]
    room = budget - _size([*top, "", _POINTER])
    first = _fitting(runs[:1], room // 2)
    # Facts may not crowd out every other command, nor commands the facts.
    kept = _fitting(runs[len(first) :], room // 3 - _size(first))
    stated = fact_lines(facts, room - _size([*first, *kept]))
    shown = {*first, *kept}
    shown |= {*_fitting([run for run in runs if run not in shown], room - _size([*shown, *stated.lines]))}
    listed = [*(run for run in runs if run in shown), *stated.lines]
    return Fitted([*top, *listed, *[""] * bool(listed), _POINTER], stated.facts)


def fact_lines(facts: Sequence[Fact], budget: int) -> Fitted:
    """The newest of each label, then the next newest of each, for as long as they fit. Notes get what is left."""
    *rules, notes = ([fact for fact in facts if _LABELS[fact.kind] == label] for label in _order())
    chosen: dict[str, Fact] = {}
    for fact in [*(fact for row in zip_longest(*rules) for fact in row if fact), *notes]:
        # Masking secrets is slow, so a fact that cannot fit is not worded.
        if min(len(fact.text), _FACT_WIDTH // 2) >= budget:
            continue
        if (line := _line(fact)) not in chosen and _size([line]) <= budget:
            chosen[line] = fact
            budget -= _size([line])
    lines = sorted(chosen, key=lambda line: _order().index(_LABELS[chosen[line].kind]))
    return Fitted(lines, list(chosen.values()))


def _order() -> list[str]:
    return list(dict.fromkeys(_LABELS.values()))


def stated(fact: Fact) -> str:
    """A fact's text, as the files have it."""
    return quoted_text(fact.text, _FACT_WIDTH)


def _line(fact: Fact) -> str:
    line = f"- {_LABELS[fact.kind]}: {stated(fact)}"
    named = [("about", name) for name in fact.about[:1] if fact.kind in ("deprecation", "rejected")]
    named += [("use", fact.replacement or ""), ("now", fact.value or "" if fact.value != fact.replacement else "")]
    for word, name in named:
        if name and not re.search(rf"(?<!\w){re.escape(name.rpartition('::')[2])}(?!\w)", line, re.IGNORECASE):
            line += f"; {word} {quoted_text(name, _NAME_WIDTH)}"
    return line


def quoted_text(text: str, width: int) -> str:
    """Stored text on one line, where it can neither open a comment or a tag, nor import a file with `@`."""
    line = re.sub(r"`+", "`", quoted(one_line(text, width))).replace("<!--", "&lt;!--").replace("-->", "--&gt;")
    pieces = (line.replace("`", "'") if line.count("`") % 2 else line).split("`")
    pieces[::2] = (re.sub(r"(?<![^\W_])@|<(?=[A-Za-z/!?])|(?<=\])\(", r"\\\g<0>", prose) for prose in pieces[::2])
    return "`".join(pieces)


def _fitting(lines: Sequence[str], budget: int) -> list[str]:
    chosen: list[str] = []
    for line in lines:
        if _size([*chosen, line]) <= budget:
            chosen.append(line)
    return chosen


def _size(lines: Sequence[str]) -> int:
    """In bytes, with the longest line end, so that the choice is the same in a Windows checkout."""
    return sum(len(line.encode()) + 2 for line in lines)
