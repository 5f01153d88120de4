"""What a walk saw, for readers that need more than the summary keeps."""

from dataclasses import dataclass, field
from typing import Literal

from tree_sitter import Node


@dataclass(slots=True)
class Noted:
    """One declaration. Each overload has its own."""

    symbol: str
    kind: str
    place: Node
    whole: Node
    header_end: int
    comment: tuple[int, int]
    """The bytes of the comments above it."""
    parameters: tuple[str, ...] = ()
    """`*name` takes the remaining arguments."""
    required: int = 0


@dataclass(slots=True)
class Notes:
    declarations: list[Noted] = field(default_factory=list)
    calls: list[tuple[Node, int, list[str]]] = field(default_factory=list)
    """The name of what is called, the number of arguments by position, and the keywords."""
    deprecations: list[tuple[Literal["tag", "warning"], str, int, str]] = field(default_factory=list)
    """Those that only the walk can tell: the kind of sign, the symbol, the line and the message."""
