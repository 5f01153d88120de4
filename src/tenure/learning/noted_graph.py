"""Note what a source asks of the graph, so that it need run again only after an edit that changes an answer."""

import json
from collections.abc import Callable
from hashlib import blake2b
from typing import TYPE_CHECKING, Any

from tenure.model.graph import Symbol

if TYPE_CHECKING:
    from tenure.graph import Graph

# As far as they can, the answers leave out what most edits change, such as lines and counts.
_QUESTIONS: dict[str, Callable[["Graph", str], Any]] = {
    "paths": lambda graph, _: [file.path for file in graph.files()],
    "digest": lambda graph, path: graph.digests([path]).get(path, ""),
    "packages": lambda graph, _: sorted(graph.packages()),
    "importers": lambda graph, package: sorted({end.path for end in graph.importers_of(package)}),
    "users": lambda graph, id: sorted({(edge.source, edge.path) for edge in graph.edges_into(id)}),
    "named": lambda graph, leaf: graph.named(leaf),
    "symbol": lambda graph, id: graph.symbol(id),
    "tables": lambda graph, _: graph.wired("table"),
}


class NotedGraph:
    def __init__(self, graph: "Graph") -> None:
        self._graph = graph
        self._answers: dict[tuple[str, str], Any] = {}

    def paths(self) -> list[str]:
        """Of the source files."""
        return list(self._ask("paths"))

    def digest(self, path: str) -> str:
        """A file's blob id. Empty if the graph lacks it."""
        return str(self._ask("digest", path))

    def packages(self) -> set[str]:
        return set(self._ask("packages"))

    def importers(self, package: str) -> list[str]:
        """The paths of the files that import an outside package."""
        return list(self._ask("importers", package))

    def users(self, id: str) -> list[tuple[str, str]]:
        """The id and the path of each."""
        return list(self._ask("users", id))

    def named(self, leaf: str) -> list[Symbol]:
        return list(self._ask("named", leaf))

    def symbol(self, id: str) -> Symbol | None:
        found: Symbol | None = self._ask("symbol", id)
        return found

    def tables(self) -> list[Symbol]:
        return list(self._ask("tables"))

    def seal(self) -> str:
        """All that was asked, and a digest of the answers."""
        return json.dumps([self._graph.stamp, list(self._answers), self._digest()])

    def _ask(self, question: str, about: str = "") -> Any:
        if (question, about) not in self._answers:
            self._answers[question, about] = _QUESTIONS[question](self._graph, about)
        return self._answers[question, about]

    def _digest(self) -> str:
        return blake2b(ascii(self._answers).encode(), digest_size=12).hexdigest()

    @classmethod
    def answers_alike(cls, graph: "Graph", seal: str) -> bool:
        """Whether a graph gives the answers that were sealed."""
        stamp, questions, digest = json.loads(seal)
        if stamp == graph.stamp:
            return True
        again = cls(graph)
        for question, about in questions:
            again._ask(question, about)
        return bool(again._digest() == digest)
