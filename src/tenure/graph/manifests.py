"""The manifests of a project."""

import os

from tenure.graph.view import Graph
from tenure.languages.manifests import read_manifests
from tenure.model.manifest import Manifest
from tenure.repo.files import Listing, list_files, read_file
from tenure.repo.project import Project


def project_manifests(project: Project, listing: Listing | None = None) -> list[Manifest]:
    """The manifests, from the top of the project down. Pass a `listing` that is at hand to save making one."""

    def read(path: str) -> bytes | None:
        # Git still lists a deleted file until the deletion is staged.
        return read_file(project, path) if os.path.lexists(project.root / path) else None

    return read_manifests((listing or list_files(project)).paths, read)


def manifests_of(graph: Graph, project: Project) -> list[Manifest]:
    """Those of the working tree or, on a server, those that were published with the graph."""
    return graph.published.manifests if graph.published else project_manifests(project, graph.listing)
