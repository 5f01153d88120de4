"""The two steps of indexing, as jobs that run the same in a worker and in the calling process."""

import gc
import sys
from array import array
from collections.abc import Mapping, Sequence
from functools import cache, cached_property
from itertools import count
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from tenure.graph.link import lookups
from tenure.graph.unedited import Unedited
from tenure.languages import BY_NAME, language_of
from tenure.model.errors import ProjectError
from tenure.model.summary import Summary
from tenure.store.index_file import NAME_BITS, connect, pack, pin, row_id, translated
from tenure.store.index_writer import LinkedRows, PackedSummary, SummaryStore

if TYPE_CHECKING:
    from tenure.graph.link.edges import Linked

_MINIFIED_BYTES = 20_000
_MINIFIED_LINE = 1_000
_RECURSION = 50_000
"""Extraction and inference both bound their depth, but well above Python's default limit."""

_extractions = count()


def summarise(language: str, dialect: str, content: bytes) -> Summary:
    """One file's summary. The `problem` of a `ProjectError` is the reason to skip the file."""
    if b"\0" in content[:8000]:
        raise ProjectError("binary, or saved as UTF-16")
    is_source = dialect in BY_NAME[language].suffixes  # programs write data on one line, and it is no less the truth
    if is_source and len(content) > max(_MINIFIED_BYTES, _MINIFIED_LINE * content.count(b"\n")):
        raise ProjectError("minified")
    sys.setrecursionlimit(max(sys.getrecursionlimit(), _RECURSION))
    try:
        return BY_NAME[language].rules().extract(content, dialect)
    except (LookupError, ValueError, RecursionError) as error:  # the tree of a broken file can have any shape
        raise ProjectError(f"could not be analysed: {type(error).__name__}") from error


class Batch(NamedTuple):
    files: list[tuple[str, str, str, bytes]]
    """Key, language, dialect and content."""
    preludes: list[str]
    """The languages whose built-ins are to be kept, since each process that links would otherwise parse them."""


class Extracted(NamedTuple):
    summaries: dict[str, PackedSummary | str]
    """By key: the summary, or why there is none."""
    preludes: dict[str, bytes]


def extract(batch: Batch) -> Extracted:
    summaries = {key: _packed(language, dialect, content) for key, language, dialect, content in batch.files}
    return Extracted(summaries, {name: pack(BY_NAME[name].rules().prelude().entries) for name in batch.preludes})


def _packed(language: str, dialect: str, content: bytes) -> PackedSummary | str:
    # The collector is paused, and a circle that held an earlier file's tree would keep it alive.
    if next(_extractions):
        gc.collect(0)
    try:
        symbols, entries, uses, problem = summarise(language, dialect, content)
    except ProjectError as error:
        return error.problem
    return PackedSummary(pack((symbols, lookups.postings(entries), problem)), pack(entries), pack(uses))


class _RowIds(dict[tuple[str, str], int]):
    """The row id of each path and name."""

    def __init__(self, files: dict[str, int]) -> None:
        self.files = files | {"": 0}

    def __missing__(self, target: tuple[str, str]) -> int:
        found = self[target] = row_id(self.files[target[0]], target[1])
        return found


class LinkJob:
    def __init__(self, store: SummaryStore, linked_from: Mapping[str, str] | None = None) -> None:
        """`linked_from` has the summary that a file's rows came from, if no lookup of its uses has changed since."""
        from tenure.graph.link.edges import Linker

        sys.setrecursionlimit(max(sys.getrecursionlimit(), _RECURSION))
        self._store = store
        self._linked_from = linked_from or {}
        self._linker = Linker(store)
        self._rows = _RowIds(store.file_ids())

    def run(self, paths: Sequence[str]) -> list[LinkedRows]:
        return [self._link(path) for path in paths]

    @cached_property
    def _paths(self) -> dict[int, str]:
        return {file: path for path, file in self._rows.files.items()}

    def _link(self, path: str) -> LinkedRows:
        uses = self._store.uses(path)
        if path in self._linked_from and (before := self._store.uses_in(self._linked_from[path])):
            if (language := language_of(path)) and language.has_namespaces:
                before = [use for use in before if use[1]]  # the file's own rows hold the imports that all others imply
            stored = self._store.links(self._rows.files[path])
            kept = Unedited(stored, before, uses)
            reached = ((self._paths[target >> NAME_BITS], line) for _, target, _, line in kept.edges)
            linked = self._linker.link(path, [use for use in uses if use[1] not in kept.owners], reached)
            # Some of these may no longer be made, which can only cause a needless relink.
            linked.use_lookups.update(array("I", stored.use_lookups))
            if kept.holds_with((new := self._as_rows(path, linked)).edges):
                return new._replace(edges=new.edges + kept.edges, loose=new.loose + kept.loose)
        return self._as_rows(path, self._linker.link(path, uses))

    def _as_rows(self, path: str, linked: "Linked") -> LinkedRows:
        rows = self._rows
        edges = [(rows[path, owner], rows[target], kind, line) for kind, owner, target, line in linked.edges]
        loose = [(rows[path, owner], kind, name, at, line) for (owner, kind, name, at), line in linked.loose.items()]
        of_uses, of_classes = (array("I", each).tobytes() for each in (linked.use_lookups, linked.class_lookups))
        marks = pack(linked.marks) if linked.marks else None
        return LinkedRows(rows.files[path], sorted(edges), sorted(loose), of_uses, of_classes, marks)


def link(index: Path, paths: Sequence[str]) -> list[LinkedRows]:
    """Link some files of the index at a path, in a worker."""
    with translated(index):
        return _worker_job(index).run(paths)


@cache
def _worker_job(index: Path) -> LinkJob:
    connection = connect(index)
    pin(connection)  # or else each query would lock and unlock the file
    return LinkJob(SummaryStore(connection))
