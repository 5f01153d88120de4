"""Follow the graph's edges from one place."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import groupby
from typing import Literal

from tenure.graph import open_graph, walks
from tenure.graph.lookup import Lookup
from tenure.graph.neighbours import Neighbours
from tenure.graph.walks import Reached, Walk
from tenure.model.commands import command
from tenure.model.deprecations import DeprecatedCode
from tenure.model.graph import EdgeKind
from tenure.model.published import Publication
from tenure.operations import graph_text as text
from tenure.operations.declare import argument, operation, option
from tenure.operations.deprecated_text import advice, headline, marked_ids
from tenure.operations.graph_context import blind_spots, marks_on, publication_of
from tenure.operations.workspace import Workspace


@dataclass(frozen=True)
class TraverseRequest:
    """Call trees, subclasses and importers: `out` to what a symbol or file uses, `in` to what uses it.

    A class, file or folder stands for all that is defined in it.
    """

    name: str = argument("Where to start.")
    direction: Literal["in", "out"] = option("Which way.", "out")
    kinds: Sequence[EdgeKind] = option("Only these edges.", (), flag="--kind")
    depth: int = option("Most steps.", 2, minimum=1, maximum=100)
    limit: int = option("Most nodes to list. Direct ones are never cut.", 1_000, minimum=1, tool=False)
    budget: int = text.budget_option()


@dataclass(frozen=True)
class TraverseResult:
    start: str
    nodes: list[Reached]
    omitted: int
    """How many more nodes were found when `limit` ended the walk."""
    complete: bool
    """False if `limit` or `depth` ended the walk."""
    notes: list[str]
    _request: TraverseRequest
    deprecated: list[DeprecatedCode] = field(default_factory=list)
    published: Publication | None = None
    """On a server: the commit that the answer describes."""

    def render(self) -> str:
        budget, inwards = self._request.budget, self._request.direction == "in"
        title = f"What uses {self.start}" if inwards else f"What {self.start} uses"
        title += f" ({', '.join(self._request.kinds)})" if self._request.kinds else ""
        sections, marked = [], marked_ids(self.deprecated)
        shown = text.without_imports(self.nodes) if inwards else self.nodes
        for depth, group in groupby(shown, lambda each: each.depth):
            level = list(group)
            with_via = len({each.via for each in level}) > 1 or level[0].via != self.start
            lines = (text.users if inwards else text.used)(level, budget, with_via=with_via, marked=marked)
            sections.append(text.listing(f"Depth {depth} ({len(level):,}):", lines, 1 / depth, budget, text.MORE_FILES))
        if self.omitted:
            end = f"At least {self.omitted:,} more were not followed: follow one kind of edge."
        else:
            end = "" if self.complete else "It goes further: raise `depth`."
        summary = f"{len(shown):,} found" if self.nodes else "nothing found"
        head = [f"{title}: {summary}.", headline(self.deprecated, [self.start])]
        return text.reply(
            head,
            sections,
            [advice(self.deprecated, [self.start]), end, *self.notes, text.as_of(self.published)],
            budget,
        )


@operation("traverse", TraverseRequest, tool="traverse", reach="everywhere")
def traverse(workspace: Workspace, request: TraverseRequest) -> TraverseResult:
    inwards = request.direction == "in"
    with open_graph(workspace.project, workspace.progress) as graph:
        published = publication_of(graph)
        lookup = Lookup(graph, workspace.project)
        target = lookup.find(request.name)

        def walk() -> Walk:
            near = Neighbours(graph)
            is_imported = inwards and target.kind == "package" and "imports" in (request.kinds or ["imports"])
            return walks.traverse(
                near,
                near.with_members(lookup.ids(target)),
                walks.importers(near, target.id) if is_imported else (),
                inwards=inwards,
                kinds=request.kinds,
                depth=request.depth,
                limit=request.limit,
            )

        found = graph.steadily(walk)
        notes = blind_spots(workspace, graph, [target])
        if target.symbol and inwards and (guesses := len(graph.guesses_into(target.symbol))):
            unfollowed = f"Not followed: {guesses:,} uses of this name on unknown receivers."
            notes.append(f"{unfollowed} {command('impact')} lists them.")
        if target.symbol and not inwards and (unknown := sorted({end.name for end in graph.guesses_from(target.id)})):
            notes.append(text.unresolved(unknown))
        deprecated = marks_on(workspace, graph, [target.id, *(each.id for each in found.nodes)])
    return TraverseResult(
        target.name, found.nodes, found.omitted, not found.has_more, notes, request, deprecated, published
    )
