"""Share a token budget among sections, and say what had to be left out."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import accumulate

from tenure.model.tokens import estimate_tokens


@dataclass(frozen=True)
class Section:
    """Lines under a heading, the most important first."""

    heading: str
    lines: Sequence[str]
    weight: float
    """Its claim on the budget, relative to the other sections. What it does not need goes to them."""
    more: str = ""
    """Shown when lines are left out, with `{}` for their number."""
    beyond: int = 0
    """How many further lines there would be, that were not even fetched."""
    always: bool = False
    """Whether `more` is shown even if no line fits."""

    def render(self, shown: int) -> str:
        left_out = len(self.lines) + self.beyond - shown
        note = [self.more.format(f"{left_out:,}")] if left_out and self.more else []
        if not shown and not (self.always and note):
            return ""
        return "\n".join(filter(None, [self.heading, *self.lines[:shown], *note]))


def fit(sections: Sequence[Section], budget: int) -> str:
    """As many leading lines of each section as the budget allows."""
    # Weighted fair queueing: a line's turn comes by the size of its section up to it, over the section's weight.
    turns = sorted(
        (size / section.weight, index, count)
        for index, section in enumerate(sections)
        for count, size in enumerate(accumulate(map(len, section.lines)), 1)
    )
    blocks = [section.render(0) for section in sections]
    for _, index, count in turns:
        trial = [*blocks[:index], sections[index].render(count), *blocks[index + 1 :]]
        if estimate_tokens(_joined(trial)) <= budget:
            blocks = trial
    return _joined(blocks)


def _joined(blocks: Sequence[str]) -> str:
    return "\n\n".join(filter(None, blocks))
