"""Which errors are raised."""

from collections.abc import Iterator
from functools import cache

from tenure.graph import Graph
from tenure.learning.patterns import rivals
from tenure.learning.patterns.rivals import Way
from tenure.learning.patterns.survey import Area, Place, Survey
from tenure.model.graph import Symbol
from tenure.model.lessons import Lesson

_LEAST_RAISES = 4
_LEAST_SHARE, _LEAST_SHARE_OF_ALL = 0.5, 0.25
_LEAST_ADDED = rivals.Least(uses=8, commits=4)
_DEEPEST = 8


def error_lessons(survey: Survey, area: Area) -> Iterator[Lesson]:
    families: dict[str, Way] = {}
    members: dict[Way, set[str]] = {}
    root_of = cache(lambda name: _root(survey.graph, area, name))
    total = 0
    for file in area.sample:
        text, line, passed = survey.text(file.path), 1, 0
        for found in area.usage.raised.finditer(text):
            line, passed = line + text.count("\n", passed, found.start()), found.start()
            name = found[1].rpartition(".")[2]
            if name == "NotImplementedError":
                continue
            total += 1
            if not area.usage.is_built_in_error(name):
                root = root_of(name)
                way = families.setdefault(root.id if root else name, _way(survey, root, name))
                way.users[f"{file.path}:{line}"] = Place(file.path, line)
                members.setdefault(way, set()).add(name)
    for way, names in members.items():
        steps = (step for name in sorted(names) for step in survey.steps("errors", name, area))
        # A new kind of error is usually for a new kind of trouble.
        way.steps, way.is_special = sorted(steps, key=lambda step: step.commit.time), True
    chosen = sum(len(way.users) for way in members)
    if chosen < _LEAST_RAISES or not (settled := rivals.settle(list(members), _LEAST_ADDED)):
        return
    leader, takeovers = settled[0], [each for each in settled[1] if each.moved >= _LEAST_RAISES or each.old.is_marked]
    if not takeovers:
        leader = max((way for way in members if not way.is_marked), key=lambda way: len(way.users))
    count, kin = len(leader.users), "" if members[leader] == {leader.name} else " or a subclass"
    built_in = f" (built-in errors: {total - chosen:,})" if total > chosen else ""
    yield survey.lesson(
        area,
        "errors",
        leader.name,
        f"Errors{area.where} are `{leader.name}`{kin}: {count:,} of {total:,} raises{area.sampled}{built_in}",
        rivals.best_example(survey, leader, [each.old for each in takeovers], {}),
        then=rivals.warning(takeovers, "place"),
        about=[leader.id] if leader.home else [],
        proposed=not takeovers and count < max(_LEAST_RAISES, _LEAST_SHARE * chosen, _LEAST_SHARE_OF_ALL * total),
        **rivals.dates(leader, takeovers),
    )


def _way(survey: Survey, root: Symbol | None, name: str) -> Way:
    if not root:
        return Way(name, name)
    return Way(
        root.name.rpartition(".")[2], root.id, home=Place(root.path, root.line), is_marked=survey.is_marked(root)
    )


def _root(graph: Graph, area: Area, name: str) -> Symbol | None:
    """The topmost of the project's own classes above an error. None if it is not one of them."""
    classes = [each for each in graph.named(name) if each.kind == "class" and not each.is_test]
    found = next((each for each in classes if each.path.startswith(area.folder)), classes[0] if classes else None)
    for _ in range(_DEEPEST):
        bases = [edge.target for edge in graph.edges_from(found.id) if edge.kind == "inherits"] if found else []
        if not bases or not (base := graph.symbol(bases[-1])):
            break
        found = base
    return found
