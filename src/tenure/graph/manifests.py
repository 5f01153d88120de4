"""The manifests of a project."""

import os
from collections.abc import Callable
from functools import partial

from tenure.graph.view import Graph
from tenure.model.errors import ProjectError
from tenure.model.manifest import Manifest, manifest_from
from tenure.model.secrets import redact
from tenure.repo.files import Listing, blob_id, list_files, read_file
from tenure.repo.kept import keep_value, kept_value
from tenure.repo.own_code import code_version
from tenure.repo.project import Project

_KEPT = "manifests.json"


def project_manifests(project: Project, listing: Listing | None = None) -> list[Manifest]:
    """The manifests, from the top of the project down. Pass a `listing` that is at hand to save making one."""
    return _parse(listing or list_files(project), partial(_read, project))


def manifests_of(graph: Graph, project: Project) -> list[Manifest]:
    """Those of the working tree or, on a server, those that were published with the graph.

    Every brief needs them, so they are parsed again only if the list of files, or a file that was read, has changed.
    """
    if graph.published:
        return graph.published.manifests
    listed = blob_id("\0".join(graph.listing.paths).encode())
    place, key = project.tree_cache / _KEPT, f"{graph.version} {code_version('model/manifest.py')} {listed}"
    if (kept := kept_value(place, key)) and all(_digest(project, path) == was for path, was in kept[0].items()):
        return list(map(manifest_from, kept[1]))
    digests: dict[str, str] = {}

    def read(path: str) -> bytes | None:
        digests[path] = "unreadable"  # no file has this digest, so it is tried again
        content = _read(project, path)
        digests[path] = _digest_of(content)
        return content

    manifests = _parse(graph.listing, read)
    if not _holds_secret(manifests):
        keep_value(place, key, (digests, manifests))
    return manifests


def _holds_secret(value: object) -> bool:
    """A script may have a password in it, which is not to be copied."""
    if isinstance(value, list | tuple):
        return any(map(_holds_secret, value))
    return isinstance(value, str) and redact(value) != value


def _parse(listing: Listing, read: Callable[[str], bytes | None]) -> list[Manifest]:
    from tenure.languages.manifests import read_manifests

    return read_manifests(listing.paths, read)


def _read(project: Project, path: str) -> bytes | None:
    # Git still lists a deleted file until the deletion is staged.
    return read_file(project, path) if os.path.lexists(project.root / path) else None


def _digest(project: Project, path: str) -> str | None:
    try:
        return _digest_of(_read(project, path))
    except ProjectError:
        return None


def _digest_of(content: bytes | None) -> str:
    return "" if content is None else blob_id(content)
