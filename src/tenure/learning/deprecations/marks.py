"""Which of the things in an answer are deprecated. It learns nothing, so that it costs an answer next to no time."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

from tenure.graph import Graph
from tenure.learning.deprecations.names import enclosing
from tenure.learning.deprecations.reading import Markers, marked_id
from tenure.memory.foreign import defined_here
from tenure.model.deprecations import REMOVED_SINCE, DeprecatedCode, split_usage, with_usage
from tenure.model.facts import Fact
from tenure.model.lessons import LEARNED
from tenure.repo.project import Project

if TYPE_CHECKING:
    from tenure.memory.reader import Memory
    from tenure.store.projection import Subject


def marks(project: Project, graph: Graph, memory: "Memory | None", ids: Collection[str]) -> list[DeprecatedCode]:
    """The markers in the files are read as they are now; memory adds what was remembered or inferred."""
    wanted: set[str] = set()
    for id in ids:
        for name in enclosing(id):
            if name in wanted:  # and so is all that is around it
                break
            wanted.add(name)
    found = {mark.id: mark for mark in marked_in_code(project, graph, wanted)}
    if memory:
        for name in _overruled(memory, found):
            found.pop(name, None)
        for fact in _remembered(memory, wanted):
            for name in fact.about:
                if name not in found or (fact.replacement and not fact.scope):
                    found[name] = DeprecatedCode(name, fact.replacement, None, tuple(fact.scope))
    shown = [mark for mark in found.values() if split_usage(mark.id)[0] in ids]
    starts = tuple(found)
    for id in ids:
        may_be_inside = id.startswith(starts) and id not in found
        if may_be_inside and (holder := next((found[name] for name in enclosing(id) if name in found), None)):
            shown.append(DeprecatedCode(id, None, holder.id, holder.scope))
    return sorted((mark._replace(replacement=_live(mark, found)) for mark in shown), key=lambda mark: mark.id)


def marked_in_code(project: Project, graph: Graph, wanted: set[str] | None = None) -> Iterator[DeprecatedCode]:
    """Among these ids, which include the files that they are in, or among all."""
    paths = None if wanted is None else [name for name in wanted if "::" not in name]
    if graph.published:
        listed = (mark for marks in graph.published.notes("deprecated", paths or ()).values() for mark in marks)
        yield from (DeprecatedCode(*mark) for mark in listed if split_usage(mark[0])[0] in (wanted or ()))
        return
    for path, markers in Markers(project, graph).of(paths).items():
        for marker in markers:
            id = marked_id(graph, path, marker)
            if wanted is None or id in wanted:
                name, replacement = with_usage(id, marker.usage), None
                if marker.successors:
                    from tenure.learning.deprecations.successors import Successors

                    replacement = Successors(graph).of(name, marker.successors)
                yield DeprecatedCode(name, replacement)


def _overruled(memory: "Memory", marked: Collection[str]) -> list[str]:
    """The names whose markers someone has retracted or retired."""
    base = memory.project
    records = base.keyed(f"about:{base.vocabulary.key(name)}" for name in marked)
    facts = memory.present(base, records, base.now(), check_code=False) if records else []
    return [
        name for fact in facts if fact.status in ("retracted", "retired") and _has_marker(fact) for name in fact.about
    ]


def _remembered(memory: "Memory", wanted: set[str]) -> Iterator[Fact]:
    """The deprecations in force that do not come from markers, which may have changed since they were learned."""
    for base in memory.bases:
        now = base.now()
        subjects = base.view.subjects("kind:deprecation", now)
        here = _meant_here(memory.code.graph(), subjects, wanted) if base.name else {}
        ids = [
            each.id
            for each in subjects
            if each.is_tied or each.id in here or any(split_usage(name)[0] in wanted for name in each.about)
        ]
        for fact in memory.present(base, base.records(ids), now) if ids else ():
            if not _has_marker(fact) and not (fact.origin == LEARNED and REMOVED_SINCE in fact.text):
                yield replace(fact, about=[*fact.about, *here.get(fact.id, ())])


def _meant_here(graph: Graph, subjects: Sequence["Subject"], wanted: set[str]) -> dict[str, list[str]]:
    """For each of a followed base's deprecations that may name one of the wanted symbols, their ids."""
    leaves = {_leaf(name) for name in wanted}
    likely = (each for each in subjects if leaves.intersection(map(_leaf, each.about)))
    return {each.id: defined_here(graph, each.about, each.replacement) for each in likely}


def _leaf(name: str) -> str:
    return name.partition("(")[0].rpartition(":")[2].rpartition(".")[2]


def _has_marker(fact: Fact) -> bool:
    return fact.kind == "deprecation" and fact.origin == LEARNED and any(each.type == "file" for each in fact.evidence)


def _live(mark: DeprecatedCode, found: dict[str, DeprecatedCode]) -> str | None:
    name, passed = mark.replacement, {mark.id}
    while name in found and name not in passed and found[name].replacement:
        passed.add(name)
        name = found[name].replacement
    return name if name not in passed else mark.replacement
