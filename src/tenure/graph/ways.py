"""Find a shortest chain of uses from one thing to another."""

from collections.abc import Collection, Sequence
from typing import NamedTuple

from tenure.graph.neighbours import DISPATCH, Neighbours
from tenure.graph.view import MEMBERS
from tenure.graph.walks import uses_from
from tenure.store.index_reader import Link, Node

_CONTAINS, _SERVED_BY = "contains", "inherits from a handler"
_SERVING = ("handles", _SERVED_BY)
_AT_RUN_TIME = ("calls", "handles", "reads", "writes", DISPATCH, _CONTAINS, _SERVED_BY)
_AND_MENTIONS = (*_AT_RUN_TIME, "references", "inherits")
_ALL = (*_AND_MENTIONS, "overrides", "imports")


Came = dict[int, tuple[int, str, int, int, str] | None]
"""For each key that was reached: the rank, source id, line, source key and kind of its link; None for a start."""


class Step(NamedTuple):
    id: str
    path: str
    line: int
    """Where it is defined."""
    edge: str | None
    """How the step before leads here: a kind of edge, `dispatch`, `contains` or `member of`. None for the first."""
    use_line: int | None
    """The line of that use, in the file of the step before."""


def find_way(near: Neighbours, sources: Sequence[str], targets: Sequence[str]) -> list[Step]:
    """A chain of calls if there is one, and otherwise any. Each end stands for what is defined in it too."""
    starts, ends = near.named(sources), near.named(targets)
    if not any(node.name for node in (*starts, *ends)) and (way := _search(near, starts, ends, ("imports",))):
        return way
    inner_starts, inner_ends = near.with_members(sources), near.with_members(targets)
    for kinds in (_AT_RUN_TIME, _AND_MENTIONS, _ALL):
        if way := _search(near, inner_starts, inner_ends, kinds):
            if len(sources) == 1 and way[0].id != sources[0]:
                way = [_step(starts[0]), way[0]._replace(edge=_CONTAINS), *way[1:]]
            if len(targets) == 1 and way[-1].id != targets[0]:
                way.append(_step(ends[0], "member of"))
            return way
    return []


def _search(near: Neighbours, starts: Sequence[Node], ends: Sequence[Node], kinds: Collection[str]) -> list[Step]:
    goals = {node.key for node in ends}
    came: Came = {node.key: None for node in starts}
    level = list(starts)
    while level and goals:
        if arrived := [node for node in level if node.key in goals]:
            return _back(near, came, min(arrived, key=lambda node: (len(node.name), node.id)).key)
        best: dict[int, tuple[int, str, int, int, str]] = {}
        for source, target, kind, line in (
            *uses_from(near, level),
            *_dispatched(near, level),
            *_handled(near, level, came),
        ):
            if kind in kinds and target not in came:
                choice = (_ALL.index(kind), near[source].id, line, source, kind)
                best[target] = min(choice, best.get(target, choice))
        came |= best
        level = near.load(best)
    return []


def _dispatched(near: Neighbours, nodes: Sequence[Node]) -> list[Link]:
    """From each method to those that override it. A test's double is no part of how the product runs."""
    methods = {node.key for node in nodes if node.kind in MEMBERS and not near.graph.is_constructor(node.id)}
    links = [link for link in near.into(methods) if link[2] == "overrides"]
    near.load({link[0] for link in links})
    return [(base, sub, DISPATCH, 0) for sub, base, _, _ in links if near[base].is_test or not near[sub].is_test]


def _handled(near: Neighbours, nodes: Sequence[Node], came: Came) -> list[Link]:
    """From a class that handles a route to its members, and on to the classes that it inherits others from."""
    entered = [node for node in nodes if node.kind == "class" and (origin := came[node.key]) and origin[-1] in _SERVING]
    members = [(cls.key, node.key, _CONTAINS, 0) for cls in entered for node in near.with_members([cls.id])]
    bases = near.graph.links_from([cls.key for cls in entered], ["inherits"])
    return members + [(heir, base, _SERVED_BY, line) for heir, base, _, line in bases]


def _back(near: Neighbours, came: Came, key: int) -> list[Step]:
    steps = []
    while origin := came[key]:
        _, _, line, source, kind = origin
        use_line = None if kind == _CONTAINS else line or near[source].line
        steps.append(_step(near[key], "inherits" if kind == _SERVED_BY else kind, use_line))
        key = source
    return [_step(near[key]), *reversed(steps)]


def _step(node: Node, edge: str | None = None, use_line: int | None = None) -> Step:
    return Step(node.id, node.path, node.line, edge, use_line)
