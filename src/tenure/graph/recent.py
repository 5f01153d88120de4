"""What walks have read from the index. A process that stays is asked about the same busy places again and again."""

from tenure.graph.view import Graph
from tenure.store.index_reader import Link, Node

_MOST_ROWS = 100_000
"""About 25 MB."""


class Recent:
    """Rows of one state of one index. Threads share it, so add only what is whole, and change nothing that is there."""

    def __init__(self, state: tuple[object, ...] = ()) -> None:
        self.state = state
        self.rows = 0
        self.nodes: dict[int, Node | None] = {}
        self.into: dict[int, list[Link]] = {}
        self.above: dict[int, list[int]] = {}
        """The methods that each one overrides."""
        self.ancestry: dict[int, tuple[str, set[int]]] = {}
        """Each class's signature and bases."""
        self.loose: dict[tuple[str, str], list[int]] = {}
        self.tests: dict[int, str] | None = None


_last = Recent()


def recent_of(graph: Graph) -> Recent:
    """It starts empty after any change to the index, and when it has grown large."""
    global _last
    found, state = _last, graph.state
    if found.state != state or found.rows > _MOST_ROWS:
        found = _last = Recent(state)
    return found
