"""The calls that fitted a Python function's old parameters, and cannot fit its new ones.

Summaries keep too little of a call to be certain of that, so this reads the source.
"""

import re
from collections.abc import Iterator
from contextlib import suppress
from functools import cache
from inspect import Parameter, Signature
from typing import NamedTuple

from tree_sitter import Node

from tenure.graph.broken import BrokenUse
from tenure.graph.view import Graph
from tenure.languages.builder import text
from tenure.languages.python.annotations import last_name, parse, parts
from tenure.model.errors import ProjectError
from tenure.model.graph import Edge, Symbol
from tenure.model.summary import IMPORT
from tenure.repo import files
from tenure.repo.project import Project

_KEEP_PARAMETERS = {"staticmethod", "classmethod", "abstractmethod", "override", "final", "cache", "lru_cache"}
_KEEP_PARAMETERS |= {"contextmanager", "asynccontextmanager"}
_WORD = re.compile(rb"[\w\x80-\xff]+")


class _Source:
    def __init__(self, content: bytes) -> None:
        self._lines = content.removeprefix(b"\xef\xbb\xbf").splitlines()
        self._root = parse(b"\n".join(self._lines).decode(errors="replace").encode())

    def names(self, line: int, wanted: set[str]) -> Iterator[Node]:
        for word in _WORD.finditer(b"".join(self._lines[line - 1 : line])):
            if word[0].decode(errors="replace") in wanted:
                node = self._root.descendant_for_point_range((line - 1, word.start()), (line - 1, word.end()))
                if node is not None and node.type == "identifier":
                    yield node


class _Function(NamedTuple):
    signature: Signature
    decorators: set[str]


class Calls:
    """Parses each file once."""

    def __init__(self, graph: Graph, project: Project) -> None:
        self._graph = graph
        self._project = project
        self._sources: dict[str | bytes, _Source] = {}
        self._edges_from = cache(graph.edges_from)
        self._summary_parts = cache(graph.summary_parts)

    def broken_by(self, id: str, before: bytes, old_line: int) -> Iterator[BrokenUse]:
        """`before` is the old content of the function's file."""
        graph, symbol = self._graph, self._graph.symbol(id)
        if symbol is None or symbol.kind not in ("function", "method"):
            return
        old, new = _function(self._source(before), symbol, old_line), self._now(symbol)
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
            if edge.kind == "calls" or (is_constructor and edge.kind == "references"):
                for call, receivers in self._calls(edge, symbol):
                    fitted = [count for count in receivers if not _misfit(old, call, count)]
                    problems = [_misfit(each, call, count) for each in (new, *others) if each for count in fitted]
                    if problems and all(problems):
                        yield BrokenUse(edge.source, edge.path, edge.line, id, problems[0])

    def _calls(self, edge: Edge, symbol: Symbol) -> Iterator[tuple[Node, tuple[int, ...]]]:
        """The arguments of the call behind an edge, if there is no doubt which, and how many receivers it may add."""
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
        found = [each for name in self._source(edge.path).names(edge.line, wanted) if (each := _call_of(name))]
        if len(found) != 1:
            return
        callee, arguments = found[0]
        # A variable of the same name may hold it with some arguments already given.
        owner = edge.source.partition("::")[2]
        held = graph.symbols_by_id(f"{edge.path}::{name}" for name in wanted).values()
        is_held = any(each.kind == "variable" for each in held) or f"{owner}({text(callee)})" in entries
        if is_held or not _is_as_defined(callee):
            return
        receiver = callee.child_by_field_name("object")
        if symbol.kind == "function":
            yield arguments, (0,)
        elif edge.kind == "references":
            yield arguments, (1,)
        elif receiver is not None:
            may_be_class = re.fullmatch(r"_*[A-Z]\w*|cls|klass|type|__class__", last_name(receiver))
            yield arguments, (0, 1) if may_be_class else (1,)

    def _now(self, symbol: Symbol) -> _Function | None:
        return _function(self._source(symbol.path), symbol, symbol.line)

    def _source(self, file: str | bytes) -> _Source:
        """By its path, or its content."""
        if file not in self._sources:
            content = b""
            with suppress(ProjectError):
                content = file if isinstance(file, bytes) else files.read_file(self._project, file)
            self._sources[file] = _Source(content)
        return self._sources[file]


def _call_of(name: Node) -> tuple[Node, Node] | None:
    above = name.parent
    callee = above if above is not None and above.child_by_field_name("attribute") == name else name
    call = callee.parent
    if call is None or call.has_error or call.child_by_field_name("function") != callee:
        return None
    arguments = call.child_by_field_name("arguments")
    return None if arguments is None else (callee, arguments)


def _is_as_defined(callee: Node) -> bool:
    """False if the function that makes the call assigns to the name that it calls."""
    scope = callee.parent
    while scope is not None and scope.type != "function_definition":
        scope = scope.parent
    return scope is None or not re.search(rf"(?m)^\s*{re.escape(text(callee))}\s*=", text(scope))


def _function(source: _Source, symbol: Symbol, line: int) -> _Function | None:
    """None if its parameters are not what its callers see, or cannot be read."""
    above = [name.parent for name in source.names(line, {symbol.name.rpartition(".")[2]})]
    node = next((each for each in above if each is not None and each.type == "function_definition"), None)
    written = node.child_by_field_name("parameters") if node is not None else None
    if node is None or written is None or written.has_error:
        return None
    decorators = {last_name(part.named_child(0)) for part in parts(node.parent) if part.type == "decorator"}
    found: list[Parameter] = []
    by_keyword = False
    try:
        for part in parts(written):
            name = text(part.named_children[0] if part.type.endswith("_parameter") else part)
            if name == "/":
                found = [each.replace(kind=Parameter.POSITIONAL_ONLY) for each in found]
            elif name.startswith("*"):
                by_keyword = True
                rest = Parameter.VAR_KEYWORD if name.startswith("**") else Parameter.VAR_POSITIONAL
                found += [Parameter(name.lstrip("* "), rest)] if name != "*" else []
            else:
                kind = Parameter.KEYWORD_ONLY if by_keyword else Parameter.POSITIONAL_OR_KEYWORD
                found.append(Parameter(name, kind, default=None if "default" in part.type else Parameter.empty))
        return _Function(Signature(found), decorators) if decorators <= _KEEP_PARAMETERS else None
    except ValueError:  # Python would refuse these parameters too
        return None


def _misfit(function: _Function, arguments: Node, receivers: int) -> str:
    """Why a call must fail; empty if it may not."""
    receivers = 0 if "staticmethod" in function.decorators else 1 if "classmethod" in function.decorators else receivers
    given = parts(arguments) if arguments.type == "argument_list" else [arguments]
    keywords = {text(part.named_children[0]): None for part in given if part.type == "keyword_argument"}
    spread = sum(part.type in ("list_splat", "dictionary_splat") for part in given)
    places = [None] * (receivers + len(given) - len(keywords) - spread)
    try:
        (function.signature.bind_partial if spread else function.signature.bind)(*places, **keywords)
    except TypeError as error:
        return str(error)
    return ""
