"""What lies around one symbol, file, folder or package."""

from collections.abc import Sequence
from functools import partial
from typing import NamedTuple

from tenure.graph import endpoints, walks
from tenure.graph.endpoints import Route, Table
from tenure.graph.impact import Guess, guesses_into, tables_near
from tenure.graph.lookup import Target
from tenure.graph.neighbours import Neighbours
from tenure.graph.requests import with_requests
from tenure.graph.selection import select_tests
from tenure.graph.view import MEMBERS, Graph
from tenure.graph.walks import Reached
from tenure.model.graph import Symbol
from tenure.repo.project import Project

_EDGES_TO_TESTS = 1_500
_NEAR_TEST = 4
_ROUTE_DEPTH, _ROUTE_LIMIT = 4, 200


class Surroundings(NamedTuple):
    members: list[Symbol]
    users: list[Reached]
    uses: list[Reached]
    guesses: list[Guess]
    unresolved: list[str]
    packages: list[str]
    routes: list[Route]
    tables: list[Table]
    tests: list[str]


def surroundings(graph: Graph, project: Project, target: Target, ids: Sequence[str]) -> Surroundings:
    """`ids` are the symbol, or the files, that the target stands for."""
    near = Neighbours(graph)
    inside = near.with_members(ids)
    is_files = target.kind in ("file", "folder")
    kinds = ("imports",) if is_files else ()
    importers = walks.importers(near, target.id) if target.kind == "package" else ()
    step = partial(walks.traverse, near, inside, depth=1, limit=1, peek=False)
    users, uses = step(importers, inwards=True, kinds=kinds).nodes, step(inwards=False, kinds=kinds).nodes
    # What both reads and writes a table, or both calls and overrides a method, is listed as each.
    if also := ["reads"] if target.kind == "table" else ["overrides"] if target.kind in MEMBERS else []:
        users = sorted(dict.fromkeys([*users, *step(inwards=True, kinds=also).nodes]), key=lambda each: each.is_test)
        uses = list(dict.fromkeys([*uses, *step(inwards=False, kinds=also).nodes]))
    tests = select_tests(near, inside or near.named(each.id for each in users), most_edges=_EDGES_TO_TESTS)
    if target.kind == "route":
        tests = with_requests(graph, project, tests._replace(others=[]), {target.id: 0})
    routes = [target.id] if target.kind == "route" else []
    if graph.has_wired("route") and near.cost_into([node.key for node in inside]) < _ROUTE_LIMIT:
        above = walks.dependents(near, inside, depth=_ROUTE_DEPTH, limit=_ROUTE_LIMIT).nodes
        routes += [each.id for each in above if each.id.startswith("route:")]
    symbol = target.symbol
    prefix = "" if not symbol or is_files else f"{symbol.name}."
    defined = graph.symbols_in(symbol.path) if symbol and len(inside) > 1 else []
    if symbol and prefix:
        defined += graph.symbols_by_id(node.id for node in inside if node.path != symbol.path).values()
    return Surroundings(
        members=[each for each in defined if each.name.startswith(prefix) and "." not in each.name[len(prefix) :]],
        users=users,
        uses=uses,
        guesses=[] if is_files else guesses_into(graph, inside, {each.id for each in users}),
        unresolved=sorted({end.name for end in graph.guesses_from(target.id)}) if symbol else [],
        packages=sorted({end.name for end in graph.loose_in("package", target.id)}) if target.kind == "file" else [],
        routes=endpoints.routes_of(graph, graph.symbols_by_id(routes).values()),
        tables=tables_near(near, inside),
        tests=[test.path for test in tests.reached if test.distance <= _NEAR_TEST or test.resolved],
    )
