"""One consistent look at the graph."""

import gc
import sqlite3
from collections.abc import Callable, Iterator
from functools import lru_cache
from pathlib import Path
from posixpath import dirname
from typing import TYPE_CHECKING

from tenure.graph.indexer import Work
from tenure.languages import language_of
from tenure.model.graph import Edge, Symbol
from tenure.repo.files import Listing
from tenure.store.index_reader import IndexReader, LooseEnd, Walked

if TYPE_CHECKING:
    from tenure.graph.hosted import PublishedGraph

CLASSES = ("class", "interface", "enum", "type")
MEMBERS = ("method", "property", "field")
PATHS_KEPT = 50_000
"""A server is asked about the same test files in every question."""


class Graph(IndexReader):
    """Lists come sorted, so the same tree gives the same answers however its index came to be."""

    def __init__(
        self,
        connection: sqlite3.Connection,
        index: Path,
        rebuild: Callable[[], sqlite3.Connection],
        listing: Listing,
        work: Work,
    ) -> None:
        super().__init__(connection, index, rebuild)
        self.listing = listing
        """All the project's files, in any language."""
        self.work = work
        """What catching up with the working tree took."""

    @property
    def published(self) -> "PublishedGraph | None":
        """Itself, if it is that of a base on a server."""
        return None

    @property
    def state(self) -> tuple[Path, str]:
        """Two graphs with the same state have the same rows, under the same keys."""
        return self._path, self.stamp

    def find(self, name: str) -> list[Symbol]:
        """All that an id, a bare name or a dotted one can mean. A dotted name may start with the module's."""
        if exact := self.symbol(name):
            return [exact]
        path, _, dotted = name.rpartition("::")
        ending = path and f"/{path.removeprefix('/')}"
        found = [symbol for symbol in self.named(dotted.rpartition(".")[2]) if f"/{symbol.path}".endswith(ending)]
        whole = [symbol for symbol in found if symbol.name == dotted] if "." in dotted or path else []
        return whole or [symbol for symbol in found if answers_to(symbol.id, dotted)]

    def classes_for(self, holder: str) -> list[str]:
        """The ids of the class that a member's id starts with. A file may add members to a class that it lacks."""
        path, _, name = holder.partition("::")
        language = language_of(path)
        if not (language and language.has_parts) or self.symbol(holder):
            return [holder]
        named = [each for each in self.named(name.rpartition(".")[2]) if each.kind in CLASSES and each.name == name]
        named = [each for each in named if language_of(each.path) is language]
        beside = [each.id for each in named if dirname(each.path) == dirname(path)]
        return beside or ([named[0].id] if len(named) == 1 else [holder])

    def steadily(self, walk: Callable[[], Walked]) -> Walked:
        """A walk makes many small objects and no garbage, so the collector would only slow it."""
        was_on = gc.isenabled()
        gc.disable()
        try:
            return super().steadily(walk)
        finally:
            if was_on:
                gc.enable()

    @staticmethod
    def is_source(path: str) -> bool:
        """Whether a file is in a language that Tenure reads."""
        return language_of(path) is not None

    @staticmethod
    def is_test(path: str) -> bool:
        """Whether a file is a test, or exists to support tests."""
        language = language_of(path)
        return language is not None and language.is_test(path)

    @staticmethod
    @lru_cache(PATHS_KEPT)
    def holds_tests(path: str) -> bool:
        """Whether a test runner would run a file."""
        language = language_of(path)
        return language is not None and language.holds_tests(path)

    @staticmethod
    def is_constructor(id: str) -> bool:
        language = language_of(id.partition("::")[0])
        return language is not None and id.endswith(f".{language.constructor}")

    def guesses_into(self, symbol: Symbol) -> list[Edge]:
        """The uses of a member with this name on a receiver whose type is unknown."""
        if symbol.kind not in MEMBERS:
            return []
        ends = [end for name in guessed_names(symbol.name) for end in self.loose_named("guess", name)]
        return [_guess(end, symbol) for end in ends if _may_reach(end, symbol)]

    def guesses_from(self, id: str) -> list[LooseEnd]:
        """The members that a symbol uses on receivers whose type is unknown. `detail` is the kind of use."""
        return self.loose_from("guess", id)

    def missing(self, name: str) -> list[LooseEnd]:
        """The uses of a name that is not where they look for it.

        `detail` is that place: a file, a class, or the specifier of an import that leads nowhere. An import of a
        whole module has the empty name.
        """
        return self.loose_named("missing", name)

    def importers_of(self, package: str) -> list[LooseEnd]:
        """The imports of an outside package. `detail` is the specifier."""
        return self.loose_named("package", package)

    def all_edges(self, *, guesses: bool = False) -> Iterator[tuple[Edge, str, int]]:
        """Every edge with its target's path and line, by path and line."""
        wired: dict[str, list[tuple[Edge, str, int]]] = {}
        for placed in self.placed_edges(""):
            wired.setdefault(placed[0].path, []).append(placed)
        members: dict[str, list[Symbol]] = {}
        for path in (file.path for file in self.files()):
            found = self.placed_edges(path) + wired.get(path, [])
            for end in self.loose_in("guess", path) if guesses else ():
                if end.name not in members:
                    members[end.name] = [symbol for symbol in self.named(end.name) if symbol.kind in MEMBERS]
                found += [(_guess(end, to), to.path, to.line) for to in members[end.name] if _may_reach(end, to)]
            yield from sorted(found, key=lambda placed: (placed[0].line, placed))


def guessed_names(member: str) -> list[str]:
    """What a guess at a member is filed under: its name, or `prefix_*` where the rest is computed."""
    leaf = member.rpartition(".")[2]
    return [leaf, *(f"{leaf[: at + 1]}*" for at, letter in enumerate(leaf) if letter == "_" and at > 1)]


def module_name(path: str) -> str:
    """`a.b` for a/b.py, a/b/__init__.py and a/b/index.ts."""
    return path.rpartition("/" if is_front_file(path) else ".")[0].replace("/", ".")


def is_front_file(path: str) -> bool:
    """Whether a file stands for its folder, as a/b/__init__.py does."""
    folder, _, name = path.rpartition(".")[0].rpartition("/")
    return bool(folder and (language := language_of(path)) and name in language.front_files)


def answers_to(id: str, dotted: str) -> bool:
    """Whether a symbol's name, after that of its module or its package, ends in a dotted name."""
    path, _, name = id.partition("::")
    language = language_of(path)
    homes = [module_name(path), *[dirname(path).replace("/", ".")] * bool(language and language.has_namespaces)]
    return any(f".{home}.{name}".endswith(f".{dotted}") for home in homes)


def _may_reach(end: LooseEnd, symbol: Symbol) -> bool:
    language = language_of(end.path)
    if language is None or language is not language_of(symbol.path) or end.source == symbol.id:
        return False
    return not symbol.is_test or language.is_test(end.path)


def _guess(end: LooseEnd, symbol: Symbol) -> Edge:
    return Edge(end.detail, end.source, symbol.id, end.path, end.line, guess=True)
