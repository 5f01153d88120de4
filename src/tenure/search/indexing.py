"""Keep the search index equal to what its feeds hold."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import closing, suppress
from functools import lru_cache
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple, TypeVar

from tenure.model.errors import ProjectError
from tenure.model.generated import without_generated
from tenure.model.passages import Feed
from tenure.model.progress import Progress
from tenure.model.secrets import is_secret_file
from tenure.repo import files
from tenure.repo.own_code import code_version
from tenure.repo.project import Project, make_private_folder
from tenure.search import shelves
from tenure.search.cards import digest, digest_of, terms_of
from tenure.search.cutting import cut_code, cut_outline, cut_prose
from tenure.store import index_file
from tenure.store.durable import discard
from tenure.store.search_index import Entry, SearchIndex

if TYPE_CHECKING:
    from tenure.graph import Graph

Answer = TypeVar("Answer")

INDEX = "search.db"
STAGE = "Indexing for search"

_SHAPES_THE_INDEX = (
    "search/cards.py",
    "search/cutting.py",
    "search/indexing.py",
    "search/shelves.py",
    "search/words.py",
    "model/secrets.py",
    "model/words.py",
    "store/search_index.py",
)
_BATCH = 100
"""Units. Each batch is saved, so work that is interrupted is not done again."""
_MINIFIED = 500
"""The mean length of a line."""


class _Supply(NamedTuple):
    """A feed, with its passages already cut."""

    stamp: str
    version: str
    stamps: Callable[[], Mapping[str, str]]
    entries: Callable[[Sequence[str]], Iterable[tuple[str, Iterable[Entry]]]]


def open_index(path: Path) -> SearchIndex:
    import Stemmer

    # With the folder's inode, an index that came inside someone's archive is not believed.
    version = f"{code_version(*_SHAPES_THE_INDEX)} {Stemmer.version()} {path.parent.stat().st_ino}"
    return SearchIndex(path, version, terms_of)


def with_index(
    project: Project,
    graph: "Graph",
    feeds: Mapping[str, Feed],
    progress: Progress,
    work: Callable[[SearchIndex], Answer],
) -> Answer:
    """Catch up, and do the work on the index as it then is. If the index proves damaged, do both on a new one."""
    path = make_private_folder(project.tree_cache) / INDEX
    if project.has_tree:
        supplies = {"code": _code(project, graph), "text": _text(project, graph, feeds.values())}
    else:
        supplies = {"code": _outline(graph)}
    supplies |= {name: _prose(feed) for name, feed in feeds.items()}
    try:
        with closing(_caught_up(path, supplies, progress, rebuild=False)) as index:
            return work(index)
    except index_file.DamagedIndexError:
        with closing(_caught_up(path, supplies, progress, rebuild=True)) as index:
            return work(index)


def _caught_up(path: Path, supplies: Mapping[str, _Supply], progress: Progress, *, rebuild: bool) -> SearchIndex:
    with index_file.locked(path, lambda: progress("Waiting for another process to finish indexing", 0, 0)):
        if rebuild:
            discard(path)
        index = open_index(path)
        try:
            _catch_up(index, supplies, progress)
            index.pin()
        except BaseException:
            index.close()
            raise
    return index


def _catch_up(index: SearchIndex, supplies: Mapping[str, _Supply], progress: Progress) -> None:
    work = {}
    for name, supply in supplies.items():
        if not supply.stamp or index.feed_stamp(name) != f"{supply.version} {supply.stamp}":
            known = index.stamps(name)
            stamps = {key: stamp and f"{supply.version} {stamp}" for key, stamp in supply.stamps().items()}
            if gone := [key for key in known if key not in stamps]:
                index.replace(name, gone, ())
            work[name] = {key: stamp for key, stamp in stamps.items() if not stamp or known.get(key) != stamp}
    done, total = 0, sum(map(len, work.values()))
    for name, stamps in work.items():
        supply, keys = supplies[name], sorted(stamps)
        for at in range(0, len(keys), _BATCH):
            progress(STAGE, done, total)
            batch = keys[at : at + _BATCH]
            found = {key: [(each, digest_of(each)) for each in entries] for key, entries in supply.entries(batch)}
            index.replace(name, batch, ((key, stamps[key], found.get(key, ())) for key in batch))
            done += len(batch)
        if supply.stamp and all(stamps.values()):
            index.set_feed_stamp(name, f"{supply.version} {supply.stamp}")


def _prose(feed: Feed) -> _Supply:
    def entries(keys: Sequence[str]) -> Iterator[tuple[str, list[Entry]]]:
        for key, passages in feed.passages(keys):
            harmless = (each for each in passages if not is_secret_file(each.path) or "://" in each.path)
            yield key, [entry for passage in harmless for entry in cut_prose(passage, feed.area)]

    return _Supply(feed.stamp, feed.version, feed.stamps, entries)


def _code(project: Project, graph: "Graph") -> _Supply:
    def entries(paths: Sequence[str]) -> Iterator[tuple[str, Iterable[Entry]]]:
        for path, text in _texts(project, paths):
            shelf = shelves.TESTS if graph.is_test(path) else shelves.SOURCE
            yield path, cut_code(path, text, graph.symbols_in(path), shelf)

    def stamps() -> dict[str, str]:
        return {file.path: file.digest for file in graph.files()}

    return _Supply(graph.stamp, code_version("languages"), stamps, entries)


def _outline(graph: "Graph") -> _Supply:
    def entries(paths: Sequence[str]) -> Iterator[tuple[str, Iterable[Entry]]]:
        for path in paths:
            yield path, cut_outline(graph.symbols_in(path), shelves.TESTS if graph.is_test(path) else shelves.SOURCE)

    def stamps() -> dict[str, str]:
        return {file.path: str(digest(repr(graph.symbols_in(file.path)))) for file in graph.files()}

    return _Supply(graph.stamp, "", stamps, entries)


def _text(project: Project, graph: "Graph", feeds: Iterable[Feed]) -> _Supply:
    def stamps() -> dict[str, str]:
        claims = tuple(feed.claims for feed in feeds if feed.claims)
        unread = (skipped.path for skipped in graph.unread() if graph.is_source(skipped.path))
        return files.stamps(project, (*_unclaimed(tuple(graph.listing.paths), (graph.is_source, *claims)), *unread))

    def entries(paths: Sequence[str]) -> Iterator[tuple[str, Iterable[Entry]]]:
        for path, text in _texts(project, paths):
            if len(text) < _MINIFIED * (text.count("\n") + 5):
                yield path, cut_code(path, without_generated(text), (), shelves.shelf_of_text(path))

    return _Supply("", "", stamps, entries)


@lru_cache(2)
def _unclaimed(paths: tuple[str, ...], claims: tuple[Callable[[str], bool], ...]) -> list[str]:
    return [path for path in paths if shelves.is_written(path) and not any(claim(path) for claim in claims)]


def _texts(project: Project, paths: Iterable[str]) -> Iterator[tuple[str, str]]:
    for path in paths:
        with suppress(ProjectError):
            if not is_secret_file(path):
                yield path, files.read_text(project, path)
