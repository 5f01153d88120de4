"""Erase passages and their vectors from the bytes of the search files, in every working tree of a clone."""

from collections.abc import Callable, Iterable
from contextlib import closing

from tenure.repo import refs, stand_ins
from tenure.repo.project import Project, user_folder
from tenure.search.indexing import INDEX, open_index
from tenure.search.passages import vector_file
from tenure.store import index_file
from tenure.store.durable import discard
from tenure.store.search_index import SearchIndex


def erase(project: Project, feed: str, keys: Iterable[str] | None = None) -> None:
    """Erase these units of a feed, or with None all of them. What the feed still lists, the next search reads again."""
    chosen = None if keys is None else list(keys)

    def drop(index: SearchIndex) -> None:
        index.replace(feed, list(index.stamps(feed)) if chosen is None else chosen, ())
        index.scrub()

    sweep(project, drop)
    stand_ins.discard(project.clone_folder, user_folder())


def sweep(project: Project, first: Callable[[SearchIndex], None] = lambda index: None) -> None:
    """Erase the vectors that no working tree's index needs."""
    needed: set[int] = set()
    for path in (folder / INDEX for folder in refs.tree_folders(project)):
        if path.exists():
            with index_file.locked(path, lambda: None):
                try:
                    with closing(open_index(path)) as index:
                        first(index)
                        needed.update(digest for _, digest in index.digests_after(0))
                except index_file.DamagedIndexError:
                    discard(path)
    with closing(vector_file(project)) as vectors:
        vectors.keep_only(needed)
