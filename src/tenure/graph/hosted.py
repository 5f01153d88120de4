"""Open the graph that was published to a base on a server. A replica keeps it as an index in its cache."""

import sqlite3
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

from tenure.bases.hosted import HostedBase
from tenure.graph.indexer import Work
from tenure.graph.view import Graph
from tenure.model.deprecations import split_usage
from tenure.model.errors import StorageError
from tenure.model.graph import Skipped
from tenure.model.manifest import Manifest, manifest_from
from tenure.model.outside_uses import DERIVED, RESULT
from tenure.model.published import Publication
from tenure.model.summary import Entry, Use
from tenure.repo.files import Listing
from tenure.repo.own_code import code_version
from tenure.repo.project import make_private_folder
from tenure.store import index_file, index_published
from tenure.store.index_published import IN_MEMORY, NoteReader, empty_index
from tenure.store.team.graphs import read_graph

if TYPE_CHECKING:
    from tenure.store.published_format import Document

_SHAPES_THE_INDEX = ("graph/hosted.py", "store/index_file.py", "store/index_published.py")


class PublishedGraph(Graph, NoteReader):
    """It has no files to read and no summaries. What a working tree takes from those was published with it."""

    def __init__(self, connection: sqlite3.Connection, index: Path, rebuild: Callable[[], sqlite3.Connection]) -> None:
        NoteReader.__init__(self, connection, index, rebuild)
        self.work = Work()

    @property
    def published(self) -> "PublishedGraph":
        return self

    @cached_property
    def listing(self) -> Listing:  # type: ignore[override]
        left_out = self.note("left out") or {}
        return Listing(self.note("paths") or [], [Skipped(*item) for item in left_out.items()])

    @property
    def publication(self) -> Publication | None:
        """None if nothing is published."""
        fields = self.note("publication")
        return Publication(*fields) if fields else None

    @property
    def title(self) -> tuple[str, str]:
        """The repository's name, and the opening of its README."""
        name, summary = self.note("title") or ("", "")
        return name, summary

    @property
    def manifests(self) -> list[Manifest]:
        return list(map(manifest_from, self.note("manifests") or ()))

    def path_kind(self, path: str) -> str | None:
        """`file`, `folder`, or None."""
        kind: str | None = self.note("path", path)
        return kind

    def summary_parts(self, path: str) -> tuple[Mapping[str, Entry], list[Use]]:
        return {}, []


def published_graph(base: HostedBase) -> PublishedGraph:
    """It is empty if none was published."""
    if not base.row.graph:
        return PublishedGraph(empty_index(), IN_MEMORY, empty_index)
    index = _index_of(base, base.row.graph)
    connection = index_published.open_filled(index) or _materialise(base, is_damaged=False)
    return PublishedGraph(connection, index, lambda: _materialise(base, is_damaged=True))


def _index_of(base: HostedBase, digest: str) -> Path:
    return base.tree_cache / f"graph-{digest[:24]}-{code_version(*_SHAPES_THE_INDEX).split()[-1]}.db"


def _materialise(base: HostedBase, *, is_damaged: bool) -> sqlite3.Connection:
    from tenure.store.published_format import unpack

    with index_file.locked(make_private_folder(base.tree_cache) / "graph.db", lambda: None):
        if not is_damaged and (made := index_published.open_filled(_index_of(base, base.row.graph))):
            return made
        # It may be a later graph than the request's row names.
        stored = read_graph(base.database, base.row.id)
        if stored is None:
            return empty_index()
        document, digest = unpack(stored[0])
        index = _index_of(base, digest)
        publication = [document.commit, document.committed_at, document.dirty, stored[1]]
        index_published.fill(index, document, digest, [("publication", "", publication), *_notes(document)])
        for other in set(base.tree_cache.glob("graph-*")) - {index}:
            with suppress(OSError):  # on Windows, while a request still reads it
                other.unlink()
        if made := index_published.open_filled(index):
            return made
    raise StorageError(f"Cannot open the index {index}.", "Try again.")


def _notes(document: "Document") -> Iterator[tuple[str, str, Any]]:
    from msgspec.structs import astuple

    yield "title", "", (document.name, document.summary)
    yield "paths", "", document.paths
    yield "left out", "", document.left_out
    yield "manifests", "", list(map(astuple, document.manifests))
    yield "offers", "", (document.modules, document.exports)
    yield from (("results", *item) for item in document.results.items())
    yield from (("unread names", *item) for item in document.unread_names.items())
    yield from (("size", file.path, file.size) for file in document.files if file.is_test)
    kinds = dict.fromkeys([*document.paths, *document.left_out], "file")
    for path in list(kinds):
        while (path := path.rpartition("/")[0]) and kinds.get(path) != "folder":
            kinds[path] = "folder"
    yield from (("path", *item) for item in kinds.items())
    ids, lists = document.ids(), defaultdict[tuple[str, str], list[Any]](list)
    for name, replacement in document.deprecated.items():
        lists["deprecated", split_usage(name)[0].partition("::")[0]].append((name, replacement))
    for use in document.package_uses:
        lists["package uses", use.package].append((ids[use.source], use.line, use.kind))
    for request in document.test_requests:
        lists["requested", document.files[request.file].path].append(ids[request.route])
    for each in document.uses:
        if RESULT not in each.names and DERIVED not in each.names:
            path = document.files[document.symbols[each.source].file].path
            lists["uses", path].append((ids[each.source], each.line, each.kind, each.module, each.names))
    yield from ((*key, items) for key, items in lists.items())
