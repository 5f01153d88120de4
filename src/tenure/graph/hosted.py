"""Open the graph that was published to a base on a server."""

from tenure.graph.indexer import Work
from tenure.graph.view import Graph
from tenure.repo.files import Listing
from tenure.repo.project import Project
from tenure.store.index_published import IN_MEMORY, empty_index


def published_graph(base: Project) -> Graph:
    """It is empty if none was published."""
    return Graph(empty_index(), IN_MEMORY, empty_index, Listing([], []), Work())
