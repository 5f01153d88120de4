"""The code graph: index, link and traverse."""

from tenure.graph.opening import open_graph
from tenure.graph.view import Graph

__all__ = ["Graph", "open_graph"]
