"""Walk outwards from some symbols, one depth at a time."""

from collections import Counter
from collections.abc import Callable, Collection, Iterable, Sequence
from typing import NamedTuple

from tenure.graph.neighbours import DISPATCH, IMPLICIT, Neighbours
from tenure.graph.parts import ASIDE
from tenure.store.index_reader import Link, Node

BROKEN = "broken"
"""A use of something that is gone."""

_STRONGEST_FIRST = ("handles", "writes", "reads", "inherits", "calls", "overrides", DISPATCH, "references", IMPLICIT)
_RANK = {kind: rank for rank, kind in enumerate((*_STRONGEST_FIRST, "imports", BROKEN))}
_FIRST_BATCH = 16
_RUNS = ("calls", DISPATCH)


class Reached(NamedTuple):
    """A symbol that a walk came to."""

    id: str
    path: str
    line: int
    """Where it is defined."""
    depth: int
    edge: str
    """The kind of edge that led here, or `dispatch`, `implicit` or `broken`."""
    via: str
    """The other end of that edge, one step nearer to the start."""
    use_line: int
    """The line of that use, in the file of whichever end is the user."""
    is_test: bool


class Walk(NamedTuple):
    nodes: list[Reached]
    """Nearest first."""
    omitted: int
    """How many more were found when the limit ended the walk. Still more may lie behind them."""
    has_more: bool
    """Whether the walk ended at its limit or its depth, with edges still to follow."""


Step = Callable[[list[Node], int], Iterable[Link]]
"""From the nodes of one depth, and the next depth: each link onwards, as (far end, near end, kind, line)."""


def traverse(
    near: Neighbours,
    start: Sequence[Node],
    known: Sequence[Reached] = (),
    *,
    inwards: bool,
    kinds: Collection[str],
    depth: int,
    limit: int,
    peek: bool = True,
) -> Walk:
    """Follow edges of some kinds, or of all if none is given. Without `peek`, `has_more` is not worked out."""

    def users(nodes: list[Node]) -> list[Link]:
        links = near.uses(nodes)
        return [link for link in links if not kinds or ("calls" if link[2] == DISPATCH else link[2]) in kinds]

    def used(nodes: list[Node]) -> list[Link]:
        return [(t, s, kind, line) for s, t, kind, line in uses_from(near, nodes) if not kinds or kind in kinds]

    def step(nodes: list[Node], at: int) -> list[Link]:
        return (users if inwards else used)(nodes) if peek or at <= depth else []

    return _walk(near, start, step, depth, limit, inwards=inwards, known=known)


def importers(near: Neighbours, package: str) -> list[Reached]:
    """What imports an outside package, which has no node of its own."""
    return unlinked(near, [(end.source, end.line, "imports", package) for end in near.graph.importers_of(package)])


def unlinked(near: Neighbours, uses: Sequence[tuple[str, int, str, str]]) -> list[Reached]:
    """Direct users that have no edge, from the id, line, kind and object of each use."""
    users = {node.id: node for node in near.named({id for id, *_ in uses})}
    return [
        Reached(id, users[id].path, users[id].line, 1, edge, via, line, bool(users[id].is_test))
        for id, line, edge, via in uses
    ]


def uses_from(near: Neighbours, nodes: Iterable[Node]) -> list[Link]:
    """The edges from these nodes. Construction calls a constructor."""
    links = near.graph.links_from([node.key for node in nodes])
    ends = {node.key: node for node in near.load({link[1] for link in links})}
    constructors = {key for key, node in ends.items() if node.kind == "method" and near.graph.is_constructor(node.id)}
    return [
        (source, target, "calls" if target in constructors and kind == "references" else kind, line)
        for source, target, kind, line in links
        if target in ends
    ]


def dependents(
    near: Neighbours, changed: Sequence[Node], known: Sequence[Reached] = (), *, depth: int, limit: int
) -> Walk:
    """What may behave differently, or break, when these change. `known` are direct dependents that have no edge."""
    running = {node.key for node in changed} | {node.key for node in near.named({each.id for each in known})}

    def step(nodes: list[Node], at: int) -> list[Link]:
        nodes = [node for node in nodes if node.name or node.key in running]
        links = near.uses(nodes)
        if at > 1:
            # To import or override something that itself only depends on the change is not to depend on it.
            files = {node.key for node in nodes if not node.name}
            links = [link for link in links if link[2] not in ("imports", "overrides") or link[1] in files]
        links += near.routes_into(nodes)
        used = {link[1] for link in links if link[2] != "overrides"}
        for node in nodes:
            # Further out, the users of every class with a hook would bury the real dependents.
            if at <= 2 and not node.is_test and (owner := near.implicit_owner(node, is_used=node.key in used)):
                links += [(s, node.key, IMPLICIT, line) for s, _, k, line in near.into([owner.key]) if k != "imports"]
        # A file's importers run its top level. They do not run what it merely names.
        sources = {link[0] for link in links}
        if files := near.graph.files_of(sources) & sources:
            running.update(s for s, target, kind, _ in links if s in files and (kind in _RUNS or not near[target].name))
        return links

    return _walk(near, changed, step, depth, limit, inwards=True, known=known)


def _walk(
    near: Neighbours,
    start: Sequence[Node],
    step: Step,
    depth: int,
    limit: int,
    *,
    inwards: bool,
    known: Sequence[Reached] = (),
) -> Walk:
    """The first depth is always whole; `limit` bounds the rest."""
    seen = {node.key for node in start}
    level = list(start)
    found: list[Reached] = []
    for at in range(1, depth + 2):
        room = 0 if at > depth else max(limit - len(found), 0)
        best: dict[int, tuple[int, int, str, str]] = {}
        done = 0
        # The best ranked go first, so that a hub's whole neighbourhood is not read only to be cut.
        while done < len(level) and len(best) <= room:
            batch = level if at == 1 else level[done : 2 * done + _FIRST_BATCH]
            done += len(batch)
            for far, close, kind, line in step(batch, at):
                if far not in seen:
                    choice = (_RANK[kind], line, near[close].id, kind)
                    if far not in best or choice < best[far]:
                        best[far] = choice
        if at > 1 and not room:
            return Walk(found, len(best) if at <= depth else 0, bool(best))
        nodes = {node.id: node for node in near.load(best)}
        reached = []
        for id, path, _, _, line, _, is_test, key in nodes.values():
            _, use_line, via, kind = best[key]
            reached.append(Reached(id, path, line, at, kind, via, use_line or (line if inwards else 0), bool(is_test)))
        if at == 1 and known:
            extra = {each.id: each for each in reversed(known)}
            added = {node.id: node for node in near.named(extra) if node.key not in seen and node.key not in best}
            reached += map(extra.__getitem__, added)
            nodes |= added
        reached = _ranked(reached)
        if at > 1 and len(reached) > room:
            return Walk(found + reached[:room], len(reached) - room, True)
        if not reached:
            break
        found += reached
        level = [nodes[each.id] for each in reached]
        seen.update(node.key for node in level)
    return Walk(found, 0, False)


def _ranked(level: list[Reached]) -> list[Reached]:
    """The product before examples and tests; files that do more than import first, the most entangled leading."""
    weights = Counter(each.path for each in level if each.edge != "imports")
    tests = {each.path: each.is_test for each in level}
    paths = sorted(tests, key=lambda path: (tests[path], bool(ASIDE.search(path)), -weights[path], path))
    ranks = {path: rank for rank, path in enumerate(paths)}
    return sorted(level, key=lambda each: (ranks[each.path], _RANK[each.edge], each.line, each.id))
