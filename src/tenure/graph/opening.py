"""Open a project's graph, fresh. An index that is damaged, or that other code wrote, is built again."""

import gc
import sqlite3
import sys
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from tenure.bases.hosted import HostedBase
from tenure.graph.indexer import Indexer, Work
from tenure.graph.view import Graph
from tenure.model.progress import Progress, silent
from tenure.repo import files
from tenure.repo.own_code import code_version
from tenure.repo.project import Project, make_private_folder
from tenure.store import index_file
from tenure.store.index_writer import IndexWriter

_SHAPES_THE_INDEX = (
    "languages",
    "graph/link",
    "graph/indexer.py",
    "graph/jobs.py",
    "graph/unedited.py",
    "model/summary.py",
    "repo/files.py",
    "repo/watch.py",
    "graph/addresses.py",
    "graph/wiring.py",
    "store/index_file.py",
)
_YOUNG_COLLECTIONS = 30


@contextmanager
def open_graph(project: Project, progress: Progress = silent, *, rebuild: bool = False) -> Iterator[Graph]:
    """The graph of the working tree as it is now, uncommitted and untracked files included.

    For a base on a server, it is the graph that was last published.
    """
    if isinstance(project, HostedBase):
        from tenure.graph.hosted import published_graph

        with closing(published_graph(project)) as published:
            yield published
        return
    index = make_private_folder(project.tree_cache) / "index.db"
    connection, listing, work = _catch_up(project, index, progress, rebuild)
    graph = Graph(connection, index, lambda: _catch_up(project, index, progress, True)[0], listing, work)
    with closing(graph):
        yield graph


def _catch_up(
    project: Project, index: Path, progress: Progress, rebuild: bool
) -> tuple[sqlite3.Connection, files.Listing, Work]:
    with index_file.locked(index, lambda: progress("Waiting for another process to finish indexing", 0, 0)):
        if not rebuild:
            try:
                return _update(project, index, progress)
            except index_file.DamagedIndexError:
                pass
        index_file.discard(index)
        return _update(project, index, progress)


def _update(project: Project, index: Path, progress: Progress) -> tuple[sqlite3.Connection, files.Listing, Work]:
    with index_file.translated(index), _collector_paused():
        connection = index_file.open_index(index, _version(index))
        try:
            listing, work = Indexer(project, index, IndexWriter(connection), progress).update()
            index_file.pin(connection)
        except BaseException:
            connection.close()
            raise
    return connection, listing, work


def _version(index: Path) -> str:
    # With the folder's inode, an index that came inside someone's archive is not believed.
    return f"{code_version(*_SHAPES_THE_INDEX)} {sys.byteorder} {index.parent.stat().st_ino}"


def seed_index(project: Project, graph: Graph) -> None:
    """Start a new working tree's index from another's graph, so that only the files that differ are parsed."""
    index = make_private_folder(project.tree_cache) / "index.db"
    graph.copy_to(index, _version(index))


@contextmanager
def _collector_paused() -> Iterator[None]:
    """Indexing makes millions of small objects and little garbage; collecting among them would double its time."""
    if not gc.isenabled():
        yield
        return
    # Extraction collects the youngest objects by hand. That restarts the count which sets off every other collection,
    # so a server whose files keep changing would never free its older garbage.
    if gc.get_count()[1] > _YOUNG_COLLECTIONS:
        gc.collect()
    gc.disable()
    try:
        yield
    finally:
        gc.enable()
