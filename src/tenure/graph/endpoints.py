"""The project's routes and tables."""

import re
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from tenure.graph.addresses import RouteTable
from tenure.graph.view import Graph
from tenure.model.graph import Symbol

_PARAMETER = re.compile(r"\{[^{}/]*\}|<[^<>/]*>|\[[^/]*\]|(?<=/):[^/.]+")


class Route(NamedTuple):
    method: str
    """`ANY` if it takes them all."""
    route: str
    handler: str | None
    """None if the handler is not a symbol of the project."""
    id: str
    path: str
    line: int
    """Where the route is declared or, if another file declares the same route first, where its handler is."""
    is_test: bool


class Table(NamedTuple):
    name: str
    path: str
    line: int
    id: str
    models: list[str]
    readers: list[str]
    writers: list[str]
    is_test: bool


def routes_of(graph: Graph, symbols: Iterable[Symbol]) -> list[Route]:
    """One for each handler of each route."""
    found = []
    for symbol in symbols:
        method, _, route = symbol.id.removeprefix("route:").partition(" ")
        handlers: list[str | None] = [edge.target for edge in graph.edges_from(symbol.id) if edge.kind == "handles"]
        elsewhere = graph.handlers_declared_elsewhere(symbol.id) if len(handlers) > 1 else []
        for handler in dict.fromkeys(handlers or [None]):
            place = (handler and handler in elsewhere and graph.symbol(handler)) or symbol
            found.append(Route(method, route, handler, symbol.id, place.path, place.line, symbol.is_test))
    return found


def tables_of(graph: Graph, symbols: Iterable[Symbol]) -> list[Table]:
    found = []
    for symbol in symbols:
        edges = sorted(graph.edges_into(symbol.id), key=lambda edge: graph.is_test(edge.path))
        models, readers, writers = (
            list(dict.fromkeys(edge.source for edge in edges if edge.kind == kind))
            for kind in ("references", "reads", "writes")
        )
        name = symbol.id.removeprefix("table:")
        found.append(Table(name, symbol.path, symbol.line, symbol.id, models, readers, writers, symbol.is_test))
    return found


def matching_routes(routes: Sequence[Symbol], written: str) -> list[Symbol]:
    """The routes that `POST /orders/:id` may mean. The method is optional, and a real address finds its pattern."""
    method, address = ("", written) if written.startswith("/") or " " not in written else written.split(" ", 1)
    path = _PARAMETER.sub("{}", "/" + address.strip()).partition("?")[0]
    meant = set(RouteTable(route.id for route in routes).meant(method.upper(), path))
    return [route for route in routes if route.id in meant or route.id == f"route:{written}"]
