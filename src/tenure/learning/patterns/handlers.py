"""The checks that each handler's code, and the code in front of it, seems to make of its caller."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import cache, cached_property
from typing import NamedTuple

from tenure.languages.usage import Middleware
from tenure.learning.patterns.names import checks_in, meaning
from tenure.learning.patterns.survey import Area, Place, Survey, line_at
from tenure.model.graph import Edge, Symbol

_MOST_HANDLERS = 1500
_DEEPEST_MOUNT, _MOST_MOUNTS = 3, 10
_LONGEST_HEADER, _LONGEST_BODY = 40, 150
# These handlers hand out credentials, so what they call is no check.
_SIGNS_IN = re.compile(
    r"(?i)log[-_]?(?:in|out|on)|sign[-_]?(?:in|up|out)|regist|reset|refresh|callback|confirm|verif|token|/o?auth\b"
)
_EXEMPT = re.compile(r"@(?:Public|IsPublic|SkipAuth|NoAuth|AllowAnonymous)\b")
_PARAMETER = re.compile(r"\{[^{}]*\}")


class Check(NamedTuple):
    written: str
    key: str
    """The end of the name, by which history knows it."""
    place: Place
    is_in_body: bool = False
    id: str = ""
    """Its symbol, if the graph has told."""


class Handler(NamedTuple):
    id: str
    size: int
    checks: list[Check]
    signs_in: bool


class Handlers:
    def __init__(self, survey: Survey, area: Area) -> None:
        self._survey, self._graph, self._area, self._usage = survey, survey.graph, area, area.usage
        self._symbols = cache(self._graph.symbols_in)
        self._lines: dict[str, list[str]] = {}
        self._above: dict[str, dict[str, int]] = {}

    def all(self) -> list[Handler]:
        paths = {file.path for file in self._area.files}
        routed: dict[str, list[tuple[Symbol, list[Edge]]]] = defaultdict(list)
        for route in [route for route in self._survey.routes if route.path in paths][:_MOST_HANDLERS]:
            edges = self._graph.edges_from(route.id)
            for id in {edge.target for edge in edges if edge.kind == "handles"} or {f"{route.path}:{route.line}"}:
                routed[id].append((route, edges))
        return [self._handler(id, routes) for id, routes in sorted(routed.items())]

    def _handler(self, id: str, routes: Sequence[tuple[Symbol, list[Edge]]]) -> Handler:
        symbol, checks = self._graph.symbol(id), list[Check]()
        signs_in = any(_SIGNS_IN.search(route.id) for route, _ in routes)
        if symbol:
            checks += [check for check in self._own(symbol) if not (check.is_in_body and signs_in)]
        for route, edges in routes:
            checks += self._declared(route, symbol)
            checks += () if symbol and self._is_exempt(symbol) else self._middleware(route)
            seen = {check.key for check in checks}
            checks += (check for edge in edges if edge.kind == "calls" for check in self._guard(edge, seen))
        own_name = id.rpartition("::")[2].rpartition(".")[2]
        size = symbol.last_line - symbol.first_line if symbol else 0
        return Handler(id, size, [check for check in checks if check.key != own_name], signs_in)

    def _is_exempt(self, symbol: Symbol) -> bool:
        return any(map(_EXEMPT.search, self._code(symbol.path)[self._start(symbol) - 1 : symbol.line]))

    def _own(self, symbol: Symbol) -> Iterator[Check]:
        """In its decorators, its parameters and its body, and in the class around it."""
        end = self._end_of_header(symbol.path, symbol.line)
        yield from self._checks(symbol.path, self._start(symbol), end)
        for check in self._checks(symbol.path, end + 1, min(symbol.last_line, end + _LONGEST_BODY)):
            if (sense := meaning(check.key)) and sense.acts and self._is_called(check):
                yield check._replace(is_in_body=True)
        holder = symbol if symbol.kind == "class" else self._graph.symbol(symbol.id.rpartition(".")[0])
        if holder and holder.kind == "class":
            yield from self._of_class(holder)
            for base in self._graph.edges_from(holder.id):
                if base.kind == "inherits" and (parent := self._graph.symbol(base.target)):
                    yield from () if meaning(parent.name) else self._of_class(parent)

    def _of_class(self, holder: Symbol) -> Iterator[Check]:
        header = self._checks(holder.path, holder.first_line, self._end_of_header(holder.path, holder.line))
        yield from (check for check in header if check.key != holder.name)
        if settings := self._usage.handler_settings:
            body = "\n".join(self._code(holder.path)[holder.line : holder.last_line])
            for found in settings.finditer(body):
                first = holder.line + line_at(body, found.start())
                yield from self._checks(holder.path, first, first + found[0].count("\n"))

    def _declared(self, route: Symbol, handler: Symbol | None) -> Iterator[Check]:
        """Between the route's path and its handler."""
        lines = self._code(route.path)
        is_inline = handler and handler.path == route.path and handler.first_line <= route.line <= handler.last_line
        if handler and is_inline and handler.line != route.line:
            return  # under a decorator, which `_own` has read
        # A path on a line of its own is inside the call already.
        depth = 0 if "(" in "".join(lines[route.line - 1 : route.line]) else 1
        for number, line in enumerate(lines[route.line - 1 : route.line + _LONGEST_HEADER], route.line):
            yield from self._checks(route.path, number, number)
            depth += line.count("(") - line.count(")")
            if depth <= 0 or (is_inline and line.rstrip().endswith("{")):
                break

    def _middleware(self, route: Symbol) -> Iterator[Check]:
        method, _, address = _PARAMETER.sub("{}", route.id.removeprefix("route:")).partition(" ")
        for use, checks in self._shared:
            path = checks[0].place.path
            added_at = route.line if path == route.path else self._mounts(route.path).get(path, 0)
            if use.method:
                is_its_path = use.method == method and address.endswith(use.prefix or "/")
            else:
                is_its_path = f"{use.prefix}/" in f"{address}/"
            yield from checks if is_its_path and (use.is_global or use.line <= added_at) else ()

    @cached_property
    def _shared(self) -> list[tuple[Middleware, list[Check]]]:
        """The middleware of the whole area that seems to check callers."""
        found = []
        for path in (file.path for file in self._area.sample):
            for use in self._usage.middleware(self._survey.text(path)):
                checks = [Check(*names, Place(path, use.line)) for names in checks_in(self._usage.code(use.code))]
                if checks and "".join(self._code(path)[use.line - 1 : use.line]).strip():  # not in a comment
                    found.append((use, checks))
        return found

    def _mounts(self, routes: str) -> dict[str, int]:
        """The files above a file of routes, each with the last line on which it uses one that leads there."""
        if routes not in self._above:
            above = self._above[routes] = {}
            level = [routes]
            for _ in range(_DEEPEST_MOUNT):
                edges = [edge for path in level[:_MOST_MOUNTS] for edge in self._graph.edges_into_file(path)]
                found = {edge.path: edge.line for edge in edges if edge.path not in (routes, *above)}
                above |= found
                level = [path for path in found if not self._graph.is_test(path)]
        return self._above[routes]

    def _guard(self, edge: Edge, seen: set[str]) -> Iterator[Check]:
        """What the graph knows to run first, such as a dependency of the whole router."""
        for written, key in checks_in(edge.target.rpartition("::")[2]):
            uses = [use for use in self._graph.edges_into(edge.target) if use.kind == "references"]
            uses.sort(key=lambda use: (use.path != edge.path, "::" in use.source))
            if key not in seen and uses:
                yield Check(written, key, Place(uses[0].path, uses[0].line), id=edge.target)

    def _checks(self, path: str, first: int, last: int) -> Iterator[Check]:
        for number, line in enumerate(self._code(path)[first - 1 : last], first):
            yield from (Check(written, key, Place(path, number)) for written, key in checks_in(line))

    def _is_called(self, check: Check) -> bool:
        return f"{check.written}(" in self._code(check.place.path)[check.place.line - 1]

    def _start(self, symbol: Symbol) -> int:
        """Where a method's decorators may start. Not every grammar makes them a part of it."""
        if symbol.kind != "method":
            return symbol.first_line
        others = self._symbols(symbol.path)
        before = [each.last_line if each.last_line < symbol.first_line else each.line for each in others]
        return max((line + 1 for line in before if line < symbol.first_line), default=symbol.first_line)

    def _end_of_header(self, path: str, line: int) -> int:
        """The line that opens the body of what is named on another."""
        lines = self._code(path)[line - 1 : line + _LONGEST_HEADER]
        return next((at for at, text in enumerate(lines, line) if text.rstrip().endswith((":", "{", ";", "}"))), line)

    def _code(self, path: str) -> list[str]:
        if path not in self._lines:
            self._lines[path] = self._survey.code(path, self._usage).split("\n")
        return self._lines[path]
