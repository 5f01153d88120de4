"""How a check ended. Quick to import, for the result of the operation."""

from dataclasses import dataclass
from typing import Literal


@dataclass(frozen=True)
class Outcome:
    rule: str
    status: Literal["passed", "failed", "skipped"]
    reason: str | None = None
    """Why it was skipped."""
