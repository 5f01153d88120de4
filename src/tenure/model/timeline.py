"""What is told of facts over time, beside the facts themselves."""

from typing import NamedTuple


class Level(NamedTuple):
    time: str
    facts: int
    """How many held at that time."""


class Decision(NamedTuple):
    """A `confirm`, `retire` or `retract` of a fact."""

    type: str
    recorded_at: str
    why: str | None
    undone: bool
