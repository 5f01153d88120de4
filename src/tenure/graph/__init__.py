"""The code graph: index, link and traverse."""

from typing import TYPE_CHECKING

__all__ = ["Graph", "open_graph"]

if TYPE_CHECKING:
    from tenure.graph.opening import open_graph
    from tenure.graph.view import Graph
else:
    # Each worker imports this package, and needs neither.
    def __getattr__(name):
        if name not in __all__:
            raise AttributeError(f"module 'tenure.graph' has no attribute {name!r}")
        from tenure.graph import opening

        return getattr(opening, name)
