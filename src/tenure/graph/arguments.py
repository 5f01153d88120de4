"""The calls that fitted a function's old parameters, and cannot fit its new ones.

Summaries keep too little of a call to be certain of that, so this has the language read the source.
"""

from collections.abc import Iterator
from functools import cache

from tenure.graph.broken import BrokenUse
from tenure.graph.view import Graph
from tenure.languages import language_of
from tenure.languages.language import WrittenCall, WrittenSource
from tenure.model.graph import Edge, Symbol
from tenure.model.summary import IMPORT
from tenure.repo import files
from tenure.repo.project import Project


class Calls:
    """Parses each file once."""

    def __init__(self, graph: Graph, project: Project) -> None:
        self._graph = graph
        self._project = project
        self._sources: dict[tuple[str, bytes | None], WrittenSource] = {}
        self._edges_from = cache(graph.edges_from)
        self._summary_parts = cache(graph.summary_parts)

    def broken_by(self, id: str, before: bytes, old_line: int) -> Iterator[BrokenUse]:
        """`before` is the old content of the function's file."""
        graph, symbol = self._graph, self._graph.symbol(id)
        language = language_of(id.partition("::")[0])
        if symbol is None or symbol.kind not in ("function", "method") or not (language and language.read_calls):
            return
        old, new = (
            self._source(symbol.path, before).function(symbol.name.rpartition(".")[2], old_line),
            self._now(symbol),
        )
        if old is None or new is None or old == new:
            return
        edges = graph.edges_into(id)
        is_constructor = graph.is_constructor(id)
        # A call may go to an override instead, so it is certain to fail only if it fits none.
        overriders = [] if is_constructor else [edge.source for edge in edges if edge.kind == "overrides"]
        others = [self._now(each) for each in graph.symbols_by_id(overriders).values()]
        if None in others:
            return
        for edge in edges:
            is_call = edge.kind == "calls" or (is_constructor and edge.kind == "references")
            if is_call and language_of(edge.path) is language:
                for call, receivers in self._calls(edge, symbol):
                    fitted = [count for count in receivers if not call.misfit(old, count)]
                    problems = [call.misfit(each, count) for each in (new, *others) if each for count in fitted]
                    if problems and all(problems):
                        yield BrokenUse(edge.source, edge.path, edge.line, id, problems[0])

    def _calls(self, edge: Edge, symbol: Symbol) -> Iterator[tuple[WrittenCall, tuple[int, ...]]]:
        """The call behind an edge, if there is no doubt which, and how many receivers it may add."""
        graph, leaf = self._graph, symbol.name.rpartition(".")[2]
        beside = [each for each in self._edges_from(edge.source) if each.line == edge.line and each.kind == "calls"]
        called = [each.target.partition("::")[2].rpartition(".")[2] for each in beside]
        wanted = {leaf}
        if edge.kind == "references":
            targets = graph.symbols_by_id(each.target for each in beside).values()
            classes = [each.name.rpartition(".")[2] for each in targets if each.kind == "class"]
            wanted = set(classes) if len(classes) == 1 else set(classes) & {symbol.name.split(".")[-2]}
        if sum(name in wanted for name in called) != 1:
            return
        entries, _ = self._summary_parts(edge.path)
        wanted |= {key for key, (value, _, _) in entries.items() if value[0] == IMPORT and value[2] in wanted}
        call = self._source(edge.path).call(wanted, edge.line)
        if call is None:
            return
        # A variable of the same name may hold it with some arguments already given.
        owner = edge.source.partition("::")[2]
        held = graph.symbols_by_id(f"{edge.path}::{name}" for name in wanted).values()
        if not any(each.kind == "variable" for each in held) and f"{owner}({call.callee})" not in entries:
            yield call, (0,) if symbol.kind == "function" else (1,) if edge.kind == "references" else call.receivers()

    def _now(self, symbol: Symbol) -> object | None:
        return self._source(symbol.path).function(symbol.name.rpartition(".")[2], symbol.line)

    def _source(self, path: str, content: bytes | None = None) -> WrittenSource:
        """With no content given, as the file is now."""
        key = path, content
        if key not in self._sources:
            content = files.readable(self._project, path) if content is None else content
            language = language_of(path)
            assert language is not None and language.read_calls is not None
            self._sources[key] = language.read_calls(content or b"")
        return self._sources[key]
