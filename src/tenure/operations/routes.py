"""List the project's routes, and its tables."""

from dataclasses import dataclass, field

from tenure.graph import endpoints, open_graph
from tenure.graph.endpoints import Route, Table
from tenure.model.deprecations import DeprecatedCode
from tenure.model.facts import quoted
from tenure.model.published import Publication
from tenure.operations import graph_text as text
from tenure.operations.declare import argument, operation
from tenure.operations.deprecated_text import marked_ids
from tenure.operations.graph_context import marks_on, publication_of
from tenure.operations.workspace import Workspace


@dataclass(frozen=True)
class RoutesRequest:
    """List HTTP routes with their handlers."""

    name: str = argument("Only those whose name or file has this text.", "")
    budget: int = text.budget_option()


@dataclass(frozen=True)
class RoutesResult:
    routes: list[Route]
    _request: RoutesRequest
    deprecated: list[DeprecatedCode] = field(default_factory=list)
    published: Publication | None = None
    """On a server: the commit that the answer describes."""

    def render(self) -> str:
        marked = marked_ids(self.deprecated)
        return _render(
            "route", [text.route_line(route, marked) for route in self.routes], self._request, self.published
        )


@operation("routes", RoutesRequest, tool="explore", reach="everywhere")
def routes(workspace: Workspace, request: RoutesRequest) -> RoutesResult:
    with open_graph(workspace.project, workspace.progress) as graph:
        published = publication_of(graph)
        found = endpoints.routes_of(graph, graph.wired("route"))
        found = [each for each in found if _mentions(request.name, each.id, each.path, each.handler or "")]
        deprecated = marks_on(workspace, graph, text.route_ids(found))
    return RoutesResult(
        sorted(found, key=lambda each: (each.is_test, each.route, each.method)), request, deprecated, published
    )


@dataclass(frozen=True)
class TablesRequest:
    """List database tables."""

    name: str = argument("Only those whose name or file has this text.", "")
    budget: int = text.budget_option()


@dataclass(frozen=True)
class TablesResult:
    tables: list[Table]
    _request: TablesRequest
    deprecated: list[DeprecatedCode] = field(default_factory=list)
    published: Publication | None = None
    """On a server: the commit that the answer describes."""

    def render(self) -> str:
        marked = marked_ids(self.deprecated)
        return _render(
            "table", [text.table_line(table, marked) for table in self.tables], self._request, self.published
        )


@operation("tables", TablesRequest, tool="explore", reach="everywhere")
def tables(workspace: Workspace, request: TablesRequest) -> TablesResult:
    with open_graph(workspace.project, workspace.progress) as graph:
        published = publication_of(graph)
        wanted = [each for each in graph.wired("table") if _mentions(request.name, each.id, each.path)]
        found = endpoints.tables_of(graph, sorted(wanted, key=lambda each: each.is_test))
        return TablesResult(found, request, marks_on(workspace, graph, [each.id for each in found]), published)


def _mentions(written: str, *texts: str) -> bool:
    return any(written.strip().casefold() in each.casefold() for each in texts)


def _render(kind: str, lines: list[str], request: RoutesRequest | TablesRequest, published: Publication | None) -> str:
    if not lines and request.name:
        return f"No {kind} has {quoted(request.name, 100)} in its name or file. {text.as_of(published)}".rstrip()
    if not lines:
        unseen = "Those whose names are computed at run time are not seen."
        return f"No {kind}s were found. {unseen} {text.as_of(published)}".rstrip()
    more = "  +{} more: narrow the list with `name`"
    section = text.listing(f"{kind.title()}s ({len(lines):,}):", lines, 1, request.budget, more)
    return text.reply([], [section], [text.as_of(published)], request.budget)
