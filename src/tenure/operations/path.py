"""How one thing leads to another."""

from dataclasses import dataclass, field
from itertools import pairwise

from tenure.graph import Graph, open_graph
from tenure.graph.lookup import Lookup, Target
from tenure.graph.neighbours import DISPATCH, Neighbours
from tenure.graph.ways import Step, find_way
from tenure.model.deprecations import DeprecatedCode
from tenure.model.published import Publication
from tenure.operations import graph_text as text
from tenure.operations.declare import argument, operation
from tenure.operations.deprecated_text import advice, flagged, marked_ids
from tenure.operations.graph_context import blind_spots, marks_on, publication_of
from tenure.operations.workspace import Workspace

_WORDS = {DISPATCH: "is overridden by", "handles": "is handled by", "member of": "is a member of"}


@dataclass(frozen=True)
class PathRequest:
    """The shortest chain of uses, such as from `route:POST /orders` to `table:orders`.

    A chain of calls is preferred to a shorter one of mere mentions. A class, file or folder stands for all that is
    defined in it.
    """

    source: str = argument("Where to start.", name="from")
    target: str = argument("Where to end.", name="to")


@dataclass(frozen=True)
class PathResult:
    from_: str
    to: str
    steps: list[Step]
    """Both ends included. Empty if there is no chain."""
    notes: list[str]
    deprecated: list[DeprecatedCode] = field(default_factory=list)
    published: Publication | None = None
    """On a server: the commit that the answer describes."""

    def render(self) -> str:
        if not self.steps:
            notes = [*self.notes, text.as_of(self.published)]
            return text.reply([f"No chain of uses leads from {self.from_} to {self.to}."], [], notes, text.BUDGET)
        marked = marked_ids(self.deprecated)
        places = {step: flagged(text.place(step.id, step.path, step.line), step.id, marked) for step in self.steps}
        lines = [
            f"{_WORDS.get(step.edge or '', step.edge)} {places[step]}"
            + (f" (at {before.path}:{step.use_line})" if step.use_line and step.edge != DISPATCH else "")
            for before, step in pairwise(self.steps)
        ]
        first, notes = places[self.steps[0]], [advice(self.deprecated), *self.notes, text.as_of(self.published)]
        return text.reply([first], [text.listing("", lines, 1, text.BUDGET)], notes, text.BUDGET, can_raise=False)


@operation("path", PathRequest, tool="find_path", reach="everywhere")
def find_path(workspace: Workspace, request: PathRequest) -> PathResult:
    with open_graph(workspace.project, workspace.progress) as graph:
        published = publication_of(graph)
        lookup = Lookup(graph, workspace.project)
        source, target = lookup.find(request.source), lookup.find(request.target)
        steps = _between(graph, lookup, source, target)
        notes = [each.note for each in (source, target) if each.note]
        if not steps:
            notes = blind_spots(workspace, graph, [source, target])
            if _between(graph, lookup, target, source):
                notes.append("One leads the other way: swap the two names.")
            else:
                notes.append("Calls on receivers of unknown type, and by a name in a string, are not followed.")
        deprecated = marks_on(workspace, graph, [step.id for step in steps]) if steps else []
    return PathResult(source.name, target.name, steps, notes, deprecated, published)


def _between(graph: Graph, lookup: Lookup, source: Target, target: Target) -> list[Step]:
    if target.kind != "package":
        return graph.steadily(lambda: find_way(Neighbours(graph), lookup.ids(source), lookup.ids(target)))
    # A package has no node, so the chain ends at the import.
    imports = {end.path: end.line for end in reversed(graph.importers_of(target.id))}
    steps = graph.steadily(lambda: find_way(Neighbours(graph), lookup.ids(source), sorted(imports)))
    if not steps:
        return []
    last = steps[-1].path
    return [*steps, Step(target.id, last, imports[last], "imports", None)]
