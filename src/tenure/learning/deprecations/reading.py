"""Read the markers of files. Only those that hold a telling word are parsed, and each content only once."""

import re
from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress
from typing import TYPE_CHECKING

from tenure.graph import Graph
from tenure.graph.parts import ASIDE
from tenure.languages import language_of
from tenure.model.deprecations import Marker
from tenure.model.errors import ProjectError
from tenure.model.secrets import redact
from tenure.repo import files
from tenure.repo.project import Project
from tenure.store.marker_cache import MarkerCache

if TYPE_CHECKING:
    from tenure.languages.markers.signs import MarkedSource

_CACHE = "markers.db"
_GENERATED = (
    rb"(?im)^\W{1,8}(?:.{0,80}(?:@generated|do not edit|auto-?generated)|(?:code |file )?generated (?:by|from))"
)
_HEADER = 600
_MINIFIED = 400
"""Bytes to a line, on average."""


def may_deprecate(path: str) -> bool:
    """Tests, examples and fixtures carry markers that are not the project's word."""
    language = language_of(path)
    return bool(language and language.read_markers and not language.is_test(path) and not ASIDE.search(path))


def has_marker_word(path: str, content: bytes) -> bool:
    language, lowered = language_of(path), content.lower()
    return language is not None and any(word in lowered for word in language.marker_words)


def parsed(path: str, content: bytes) -> "MarkedSource | None":
    language = language_of(path)
    if language and language.read_markers:
        with suppress(ProjectError):
            return language.read_markers(content, _dialect(path))
    return None


def is_written_by_hand(content: bytes) -> bool:
    lines = content.count(b"\n") or content.count(b"\r")
    return len(content) < _MINIFIED * (lines + 10) and not re.search(_GENERATED, content[:_HEADER])


def markers_in(path: str, content: bytes) -> list[Marker]:
    if not has_marker_word(path, content) or not is_written_by_hand(content):
        return []
    from tenure.languages.markers.targets import markers

    source = parsed(path, content)
    return list(map(_redacted, markers(source))) if source else []


def _redacted(marker: Marker) -> Marker:
    """A secret that follows "use" is no successor."""
    message = redact(marker.message)
    gone = [name for name in marker.successors if name in marker.message and name not in message]
    kept = [name for name in marker.successors if name not in gone and redact(name) == name]
    return marker._replace(message=message, successors=kept)


class Markers:
    """The markers of a project's files."""

    def __init__(self, project: Project, graph: Graph) -> None:
        self._project = project
        self._graph = graph
        self._cache = MarkerCache(project.tree_cache / _CACHE, graph.version)

    def of(self, paths: Iterable[str] | None = None) -> dict[str, list[Marker]]:
        """By path, for the files of the working tree that have any. With no paths, for all of them."""
        digests = self._graph.digests(paths)
        blobs = {path: digest for path, digest in digests.items() if may_deprecate(path)}
        return self._read(blobs, self._content, is_all=paths is None)

    def of_blob(self, path: str, blob: str, read: Callable[[str], bytes | None]) -> list[Marker]:
        return self._read({path: blob}, lambda path, blob: read(blob)).get(path, [])

    def _content(self, path: str, digest: str) -> bytes | None:
        """None if it has been edited since it was indexed."""
        content = files.readable(self._project, path)
        return content if content is not None and files.blob_id(content) == digest else None

    def _read(
        self, blobs: Mapping[str, str], read: Callable[[str, str], bytes | None], *, is_all: bool = False
    ) -> dict[str, list[Marker]]:
        keys = {path: blob + _dialect(path) for path, blob in blobs.items()}
        known = self._cache.get(keys.values()) if keys else {}
        new: dict[str, list[Marker]] = {}
        for path, key in keys.items():
            if key not in known and (content := read(path, blobs[path])) is not None:
                known[key] = new[key] = markers_in(path, content)
        if new:
            self._cache.put(new, keys.values() if is_all else ())
        return {path: known[key] for path, key in keys.items() if known.get(key)}


def marked_id(graph: Graph, path: str, marker: Marker) -> str:
    """The id of what a marker stands on. The graph may call a definition by another name than its own file does."""
    id = f"{path}::{marker.name}" if marker.name else path
    if not marker.name or not marker.defined_at or graph.symbol(id):
        return id
    leaf = marker.name.rpartition(".")[2]
    placed = (each.id for each in graph.named(leaf) if (each.path, each.line) == (path, marker.defined_at))
    return next(placed, id)


def _dialect(path: str) -> str:
    return path[path.rfind(".") :].lower()
