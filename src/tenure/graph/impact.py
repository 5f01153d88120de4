"""All that a change touches: dependents, broken uses, routes, tables and tests."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from tenure.graph import endpoints, walks
from tenure.graph.broken import BrokenUse, package_uses
from tenure.graph.endpoints import Route, Table
from tenure.graph.neighbours import Neighbours, is_special
from tenure.graph.schemas import is_schema, tables_shaped_by
from tenure.graph.selection import Selection, select_tests
from tenure.graph.view import MEMBERS, Graph
from tenure.graph.walks import Walk
from tenure.store.index_reader import Node

_MOST_GUESSED_MEMBERS = 12
_TABLE_DEPTH = 3
_ROUTE_TABLE_DEPTH = 10
_MOST_CALLEES = 300


class Guess(NamedTuple):
    """A use of a member with the same name, on a receiver whose type is unknown."""

    id: str
    path: str
    line: int
    """The line of the use."""
    name: str


class Subject(NamedTuple):
    """What changes."""

    wholes: Sequence[str] = ()
    """Symbols and files, each with all that is defined in it."""
    alone: Sequence[str] = ()
    """Symbols and files, without what is defined in them."""
    packages: Sequence[str] = ()
    broken: Sequence[BrokenUse] = ()
    gone: Sequence[str] = ()
    """The ids that renamed and removed things had."""
    tables: Sequence[str] = ()
    """The ids of tables whose shape changes. They may be gone."""


class Impact(NamedTuple):
    walk: Walk
    tests: Selection
    routes: list[Route]
    tables: list[Table]
    guesses: list[Guess]


def impact_of(graph: Graph, subject: Subject, *, depth: int, limit: int) -> Impact:
    near = Neighbours(graph)
    members = [id for id in subject.gone if "." in id.partition("::")[2]]
    changed = sorted({*near.with_members(subject.wholes), *near.named(subject.alone), *_stand_ins(near, members)})
    changed = sorted({*changed, *near.named(subject.tables), *tables_shaped_by(near, changed, set(subject.wholes))})
    certain = {use.id for use in subject.broken}
    orphans = [
        Guess(end.source, end.path, end.line, end.name)
        for leaf in sorted({id.rpartition(".")[2] for id in members})
        for end in graph.loose_named("guess", leaf)
        if end.source not in certain
    ]
    known = walks.unlinked(near, [(use.id, use.line, walks.BROKEN, use.missing) for use in subject.broken])
    known += walks.unlinked(near, list(_uses_of_dropped(near, subject.tables)))
    for package in subject.packages:
        known += [*walks.unlinked(near, package_uses(graph, package)), *walks.importers(near, package)]
    walk = walks.dependents(near, changed, known, depth=depth, limit=limit)
    routes = [id for id, *_ in (*changed, *walk.nodes) if id.startswith("route:")]
    return Impact(
        walk,
        select_tests(
            near,
            [*changed, *near.named({each.id for each in known})],
            near.named({each.id for each in orphans}),
            users={each.path for each in walk.nodes if each.depth == 1 and not each.is_test},
        ),
        endpoints.routes_of(graph, sorted(graph.symbols_by_id(routes).values(), key=lambda route: route.is_test)),
        tables_near(near, changed, [each.id for each in walk.nodes if each.depth <= 2 and not each.is_test]),
        orphans + guesses_into(graph, changed, {each.id for each in walk.nodes if each.depth == 1}),
    )


def _uses_of_dropped(near: Neighbours, tables: Sequence[str]) -> Iterator[tuple[str, int, str, str]]:
    """A table that a migration drops has no node, but the queries that name it keep their edges."""
    for id in tables:
        links = [] if near.named([id]) else near.into([near.graph.key_beside(0, id)])
        users = {node.key: node for node in near.load({link[0] for link in links}) if not is_schema(node.path)}
        yield from sorted((users[user].id, line, kind, id) for user, _, kind, line in links if user in users)


def _stand_ins(near: Neighbours, members: Sequence[str]) -> Iterator[Node]:
    """What the users of members that are gone use now: an inherited one or, for a special method, the class."""
    for id in members:
        holder, _, leaf = id.rpartition(".")
        classes = near.named(near.graph.classes_for(holder))
        if is_special(id) or near.graph.is_constructor(id):
            yield from classes
            continue
        for cls in classes:
            bases = near.load({link[1] for link in near.graph.links_from([cls.key], ["inherits"])})
            classes += [base for base in bases if base not in classes]
        yield from near.named(f"{cls.id}.{leaf}" for cls in classes)


def guesses_into(graph: Graph, nodes: Sequence[Node], resolved: set[str]) -> list[Guess]:
    """For a whole file or a large class these would be mostly noise, so there are none."""
    members = [node.id for node in nodes if node.kind in MEMBERS]
    if len(members) > _MOST_GUESSED_MEMBERS:
        return []
    own = resolved | {node.id for node in nodes}
    found = {
        Guess(edge.source, edge.path, edge.line, symbol.name.rpartition(".")[2])
        for symbol in graph.symbols_by_id(members).values()
        for edge in graph.guesses_into(symbol)
        if edge.source not in own
    }
    tests = {path: graph.is_test(path) for path in {guess.path for guess in found}}
    return sorted(found, key=lambda guess: (tests[guess.path], guess.path, guess.line, guess))


def handlers_among(graph: Graph, ids: Sequence[str]) -> list[str]:
    """Those that handle a route."""
    near = Neighbours(graph)
    links = near.into([node.key for node in near.named(set(ids))])
    handlers = {near[target].id for _, target, kind, _ in links if kind == "handles"}
    return [id for id in ids if id in handlers]


def tables_near(near: Neighbours, changed: Sequence[Node], dependents: Sequence[str] = ()) -> list[Table]:
    """The tables that the code uses, itself or through what it calls, then those that its dependents use."""
    graph = near.graph
    if not graph.has_wired("table"):
        return []
    # A field or a method of a model belongs to the model's table.
    owners = filter(None, map(near.owner, [node for node in changed if node.kind in MEMBERS][:_MOST_CALLEES]))
    groups = [{node.key for node in changed if node.kind == "table"}]
    groups.append({link[1] for link in graph.links_from({owner.key for owner in owners}, ["references"])})
    level = seen = {node.key for node in changed}
    # All that a request runs is part of its route.
    is_route = all(node.kind == "route" for node in changed)
    for _ in range(_ROUTE_TABLE_DEPTH if is_route else _TABLE_DEPTH):
        links = graph.links_from(level)
        groups.append({link[1] for link in links})
        level = {link[1] for link in links if link[2] in ("calls", "handles")} - seen
        if is_route:
            handlers = near.load({link[1] for link in links if link[2] == "handles"})
            level |= {node.key for node in near.with_members(node.id for node in handlers if node.name)}
            level |= {link[0] for link in near.into(level) if link[2] == "overrides"} - seen
        level = (
            {node.key for node in near.load(level) if node.kind != "class"} if len(level) <= _MOST_CALLEES else set()
        )
        seen = seen | level
    users = [node.key for node in near.named(dependents[:_MOST_CALLEES]) if node.name]
    if not groups[0]:  # a table's change does not touch the others that its users use
        groups.append({link[1] for link in graph.links_from(users, ["reads", "writes"])})
    wired = [near.load([key for key in group if not graph.key_beside(key)]) for group in groups]
    ids = [node.id for nodes in wired for node in sorted(nodes) if node.kind == "table"]
    return endpoints.tables_of(graph, graph.symbols_by_id(dict.fromkeys(ids)).values())
