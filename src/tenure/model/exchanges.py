"""What a server answers its followers."""

import json
from dataclasses import dataclass, field
from typing import Any


@dataclass(frozen=True)
class Page:
    events: list[dict[str, Any]]
    cursor: str
    """Where the next page starts."""
    afresh: bool
    """The page starts at the beginning, so whatever was fetched before must be dropped."""
    more: bool

    def render(self) -> str:
        ending = f"{'More' if self.more else 'No more'} after {self.cursor}"
        return "\n".join([*map(json.dumps, self.events), ending])


@dataclass(frozen=True)
class Refusal:
    line: int
    id: str | None
    reason: str


@dataclass(frozen=True)
class Taken:
    added: list[str] = field(default_factory=list)
    known: list[str] = field(default_factory=list)
    """Already here, with the same content."""
    forgotten: list[str] = field(default_factory=list)
    """About a fact that was erased. They are not stored, and the sender must drop them."""
    refused: list[Refusal] = field(default_factory=list)

    def render(self) -> str:
        counts = f"{len(self.added):,} added, {len(self.known):,} known, {len(self.forgotten):,} about forgotten facts."
        return "\n".join([counts, *(f"Line {each.line} was refused: {each.reason}" for each in self.refused)])
