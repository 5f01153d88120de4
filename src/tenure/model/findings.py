"""What `check` and `doctor` report."""

from dataclasses import dataclass
from typing import Literal

Level = Literal["error", "warning", "note"]


@dataclass(frozen=True, kw_only=True)
class Finding:
    path: str | None = None
    line: int | None = None
    level: Level
    rule: str
    fact: str | None = None
    """The id of the fact that it enforces."""
    message: str
    """What is wrong, and what to do about it."""
