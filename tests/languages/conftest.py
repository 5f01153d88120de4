import pytest

from tenure.graph import open_graph
from tenure.repo.project import find_project


@pytest.fixture
def named_edges(request, repo):
    """The edges among the test module's FILES, as a kind and two names without their paths."""
    with open_graph(find_project(repo.write(request.module.FILES).root)) as graph:
        edges = [edge for edge, _, _ in graph.all_edges()]
    return {(edge.kind, edge.source.rpartition("::")[2], edge.target.rpartition("::")[2]) for edge in edges}
