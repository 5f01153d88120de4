"""One thing with its neighbours and facts, or the architecture of the whole."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import NamedTuple

from tenure.briefing.budget import Section
from tenure.briefing.wording import one_line, some
from tenure.graph import Graph, open_graph
from tenure.graph.endpoints import Route, Table
from tenure.graph.impact import Guess
from tenure.graph.lookup import Lookup, Target
from tenure.graph.neighbours import DISPATCH
from tenure.graph.surroundings import surroundings
from tenure.graph.walks import Reached
from tenure.model.commands import command
from tenure.model.deprecations import DeprecatedCode, split_usage
from tenure.model.errors import InvalidInputError
from tenure.model.facts import Fact, quoted
from tenure.model.nouns import counted
from tenure.model.published import Publication
from tenure.model.secrets import redact
from tenure.operations import graph_text as text
from tenure.operations import overview
from tenure.operations.declare import argument, operation, option
from tenure.operations.deprecated_text import advice, flagged, headline, marked_ids
from tenure.operations.graph_context import blind_spots, known_about, publication_of
from tenure.operations.mermaid import Arrow, flowchart
from tenure.operations.overview import Architecture
from tenure.operations.workspace import Workspace

_MOST_TESTS = 4
_FIRST = ("inherits", "overrides", "handles")
_CALLS = ("calls", DISPATCH)
_USERS = {
    "handles": "",
    "inherits": "Extended by",
    "overrides": "Overridden by",
    "writes": "Written by",
    "reads": "Read by",
}
_USES = {"handles": "Handler", "inherits": "Extends", "overrides": "Overrides", "writes": "", "reads": ""}
_OF_WIRED = {("route", "calls"): "Middleware", ("table", "references"): "Mapped by"}


@dataclass(frozen=True)
class ExploreRequest:
    """Call instead of grep to learn a symbol, file, folder or package: signature, callers, callees, tests and facts.
    With no name: the architecture.

    A name is an id such as `app/db.py::Store.save`, a bare or dotted name, a path, `path:line`, a package,
    `route:GET /orders` or `table:orders`.
    """

    name: str = argument("A name, path, path:line, route:GET /x or table:x.", "")
    mermaid: bool = option("Give a Mermaid diagram.", False)
    budget: int = text.budget_option()
    callers: bool = option("Show only what uses it. The JSON result stays whole.", False)


class Member(NamedTuple):
    id: str
    kind: str
    path: str
    line: int
    signature: str


@dataclass(frozen=True, kw_only=True)
class ExploreResult:
    id: str
    kind: str
    """That of a symbol, or `folder`, `package` or `project`."""
    path: str | None = None
    line: int | None = None
    last_line: int | None = None
    signature: str = ""
    doc: str = ""
    architecture: Architecture | None = None
    """For the project and for a folder."""
    members: list[Member] = field(default_factory=list)
    callers: list[Reached] = field(default_factory=list)
    used_by: list[Reached] = field(default_factory=list)
    """Those that use it in any other way: for a file, its importers."""
    callees: list[Reached] = field(default_factory=list)
    uses: list[Reached] = field(default_factory=list)
    guesses: list[Guess] = field(default_factory=list)
    unresolved: list[str] = field(default_factory=list)
    """The members that it uses on receivers whose type is unknown."""
    packages: list[str] = field(default_factory=list)
    routes: list[Route] = field(default_factory=list)
    tables: list[Table] = field(default_factory=list)
    tests: list[str] = field(default_factory=list)
    """The nearest test files. `impact` gives all that may fail."""
    facts: list[Fact] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    mermaid: str | None = None
    deprecated: list[DeprecatedCode] = field(default_factory=list)
    """Those of all these things that are deprecated, wholly or in one usage."""
    published: Publication | None = None
    """On a server: the commit that the answer describes."""
    _budget: int = text.BUDGET
    _only_users: bool = False
    _asked: str = ""

    def render(self) -> str:
        if self.mermaid:
            return self.mermaid
        if self._only_users:
            return self._users_alone()
        doc = quoted(one_line(self.doc, self._budget // 3)) if self.doc else ""
        head = [self._title(), headline(self.deprecated, [self.id]), self.signature, doc]
        packages = [flagged(each, each, self._marked) for each in self.packages]
        notes = [advice(self.deprecated, [self.id]), f"Packages: {some(packages, 12)}" if packages else ""]
        notes += [text.unresolved(self.unresolved)] if self.unresolved else []
        return text.reply(head, list(self._sections()), [*notes, *self._limits()], self._budget)

    def _users_alone(self) -> str:
        head = ["" if self._asked == self.id else self._title(), headline(self.deprecated, [self.id])]
        sections = list(self._grouped(self._users, inwards=True))
        sections.append(text.guesses_section(self.guesses, self._budget, self._marked))
        # A handler's users are its routes.
        sections += [self._routes()] if any(each.edge == "handles" for each in self._users) else []
        nothing = "" if self._users else text.UNSEEN if self.guesses else f"No user was found. {text.UNSEEN}"
        return text.reply(head, sections, [advice(self.deprecated, [self.id]), nothing, *self._limits()], self._budget)

    def _limits(self) -> Iterator[str]:
        in_tests = len({each.id for each in (*self.callers, *self.used_by) if each.is_test and each.edge != "imports"})
        if in_tests and not self._has_only_test_users:
            yield f"+{in_tests:,} in tests: see {command('impact')}."
        yield from (*self.notes, text.as_of(self.published))

    @cached_property
    def _marked(self) -> frozenset[str]:
        """The members of what is itself deprecated need no flag each."""
        return marked_ids([mark for mark in self.deprecated if mark.within != self.id])

    def shown(self) -> list[str]:
        groups = (self.members, self.callers, self.used_by, self.callees, self.uses, self.guesses, self.tables)
        ids = [each.id for group in groups for each in group]
        ids += [each.id for each in self.architecture.most_used] if self.architecture else []
        return [split_usage(self.id)[0], *ids, *self.packages, *text.route_ids(self.routes)]

    def _title(self) -> str:
        if self.architecture:
            files, lines = (sum(getattr(part, name) for part in self.architecture.parts) for name in ("files", "lines"))
            size = f"{counted(files, 'source file')}, {counted(lines, 'line')}" if files else "no source files"
            return f"{'The project' if self.kind == 'project' else f'folder {self.id}/'}: {size}"
        if self.kind == "file":
            return f"file {self.id}" + (f", {counted(self.last_line, 'line')}" if self.last_line else "")
        if self.line is None:
            return f"{self.kind} {self.id}"
        span = f"{self.line}" + (f"-{self.last_line}" if (self.last_line or 0) > self.line else "")
        return (
            f"{self.id} {self.path}:{span}"
            if self.id.startswith(f"{self.kind}:")
            else f"{self.kind} {text.short(self.id)} {self.path}:{span}"
        )

    def _sections(self) -> Iterator[Section]:
        budget, marked = self._budget, self._marked
        yield text.facts_section(self.facts, budget, [self.id])
        if self.architecture:
            yield from overview.sections(self.architecture, budget, marked)
        members = sorted(self.members, key=lambda each: (_is_private(each), each.kind in ("field", "variable")))
        lines = [
            flagged(f":{each.line} {one_line(each.signature or text.short(each.id), 110)}", each.id, marked)
            for each in members
        ]
        yield text.listing(f"Defines ({len(lines):,}):", lines, 6, budget)
        yield from self._grouped([each for each in self.uses if each.edge in _FIRST], inwards=False)
        yield from self._grouped(self._users, inwards=True)
        yield from self._grouped(self.callees + [each for each in self.uses if each.edge not in _FIRST], inwards=False)
        yield text.guesses_section(self.guesses, budget, marked)
        yield self._routes()
        yield text.tables_section([] if self.kind == "table" else self.tables, [self.id], budget, marked)
        more = f"{text.MORE}: see {command('impact')}"
        yield text.listing("Nearest tests:", self.tests, 1, budget, more, most=_MOST_TESTS)

    def _routes(self) -> Section:
        routes = [text.route_line(each, self._marked) for each in self.routes if self.kind != "route"]
        return text.listing(f"Routes ({len(routes):,}):", routes, 1.5, self._budget)

    def _grouped(self, reached: list[Reached], *, inwards: bool) -> Iterator[Section]:
        """A section for each way of using."""
        if self.kind in ("class", "interface"):  # its bases and heirs say as much
            reached = [each for each in reached if each.edge != "overrides"]
        groups: dict[str, list[Reached]] = {}
        for each in reached:
            # Users in tests come last, and are shown only if there are no others.
            if not each.is_test or not inwards or self._has_only_test_users:
                is_client = inwards and self.kind == "route"  # what calls a route does not run before it
                heading = None if is_client else _OF_WIRED.get((self.kind, each.edge))
                heading = heading or _heading(each.edge, inwards=inwards, is_whole=self._is_whole)
                groups.setdefault(heading, []).append(each)
        for heading, group in groups.items():
            if heading:
                yield self._neighbours(heading, group, inwards=inwards, is_whole=self._is_whole)

    @property
    def _is_whole(self) -> bool:
        return self.kind in ("file", "folder", "package")

    @cached_property
    def _users(self) -> list[Reached]:
        users = self.callers + self.used_by
        return users if self._is_whole else text.without_imports(users)

    @property
    def _has_only_test_users(self) -> bool:
        return all(each.is_test for each in (*self.callers[:1], *self.used_by[:1]))

    def _neighbours(self, heading: str, group: list[Reached], *, inwards: bool, is_whole: bool) -> Section:
        plain = [each._replace(edge="calls") if each.edge != DISPATCH else each for each in group]
        if is_whole and inwards:
            plain = list({each.path: each._replace(id=each.path) for each in reversed(plain)}.values())[::-1]
        elif is_whole:
            busy = {each.path for each in plain if each.id != each.path}
            plain = [each for each in plain if each.id != each.path or each.path not in busy]
        places = [
            (each.path, each.use_line if inwards else each.line, flagged(_label(each), each.id, self._marked))
            for each in plain
        ]
        lines = text.by_file(places, self._budget)
        weight = 4 if heading in ("Callers", "Calls") else 2
        return text.listing(f"{heading} ({len(plain):,}):", lines, weight, self._budget, text.MORE_FILES)

    def arrows(self) -> list[Arrow]:
        """Users and uses in turn, so that a cut keeps some of both."""
        users = [each for each in self.callers + self.used_by if not each.is_test or self._has_only_test_users]
        ids = {self.id, *(each.id for each in (*users, *self.callees, *self.uses))}
        counts = Counter(map(text.short, ids))
        names = {id: flagged(text.short(id) if counts[text.short(id)] == 1 else id, id, self._marked) for id in ids}
        inward = [(names[each.id], each.edge, names[self.id]) for each in users]
        outward = [(names[self.id], each.edge, names[each.id]) for each in self.callees + self.uses]
        return [arrow for _, arrow in sorted([*enumerate(inward), *enumerate(outward)])]


def _label(each: Reached) -> str:
    return ("" if each.id == each.path else text.short(each.id)) + (" (dispatch)" if each.edge == DISPATCH else "")


def _is_private(member: Member) -> bool:
    leaf = member.id.rpartition("::")[2].rpartition(".")[2]
    return leaf.startswith(("_", "#")) and not Graph.is_constructor(member.id)


def _heading(edge: str, *, inwards: bool, is_whole: bool) -> str:
    """Empty for what the routes and tables show."""
    if is_whole:
        return "Imported by" if inwards else "Imports"
    if edge in _CALLS:
        return "Callers" if inwards else "Calls"
    if edge == "imports" and inwards:
        return "Imported by"
    return _USERS.get(edge, "Used by") if inwards else _USES.get(edge, "Uses")


@operation("explore", ExploreRequest, tool="explore", reach="everywhere")
def explore(workspace: Workspace, request: ExploreRequest) -> ExploreResult:
    if request.callers and not request.name.strip():
        raise InvalidInputError("`callers` needs a name.", "Give a symbol, file, folder or package.")
    with open_graph(workspace.project, workspace.progress) as graph:
        published = publication_of(graph)
        lookup = Lookup(graph, workspace.project)
        target = lookup.find(request.name) if request.name.strip() else Target(".", "folder")
        result = _project(workspace, graph) if target.id == "." else _thing(workspace, graph, lookup, target)
        names = None if target.id == "." else [target.name]
        facts, deprecated = known_about(workspace, graph, names, result.shown())
        result = replace(result, facts=facts, deprecated=deprecated, published=published)
    if not request.mermaid:
        return replace(result, _budget=request.budget, _only_users=request.callers, _asked=request.name)
    if shape := result.architecture:
        names = [path for layer in shape.layers for path in layer]
        return replace(result, mermaid=flowchart(names, overview.arrows(shape), request.budget))
    arrows = result.arrows()
    return replace(result, mermaid=flowchart([] if arrows else [result.id], arrows, request.budget))


def _project(workspace: Workspace, graph: Graph) -> ExploreResult:
    wired = [(len(graph.wired(kind)), kind) for kind in ("route", "table")]
    notes = [f"{counted(count, kind)}: see {command(kind + 's')}." for count, kind in wired if count]
    if blind := graph.blind_spots():
        unread = f"{counted(len(blind), 'file')}, such as {blind[0].path}"
        notes.append(f"Unread or partly read: {unread}. See {command('index')}.")
    return ExploreResult(
        id=".",
        kind="project",
        architecture=overview.architecture_of(graph, workspace.project, ""),
        notes=notes,
    )


def _thing(workspace: Workspace, graph: Graph, lookup: Lookup, target: Target) -> ExploreResult:
    found = graph.steadily(lambda: surroundings(graph, workspace.project, target, lookup.ids(target)))
    symbol, is_folder = target.symbol, target.kind == "folder"
    return ExploreResult(
        id=target.name,
        kind=target.kind,
        path=symbol.path if symbol else None if target.kind == "package" else target.id,
        line=symbol.line if symbol else None,
        last_line=symbol.last_line if symbol else None,
        signature=redact(symbol.signature) if symbol else "",
        doc=redact(symbol.doc) if symbol else "",
        architecture=overview.architecture_of(graph, workspace.project, target.folder) if is_folder else None,
        members=[Member(each.id, each.kind, each.path, each.line, redact(each.signature)) for each in found.members],
        callers=[each for each in found.users if each.edge in _CALLS],
        used_by=[each for each in found.users if each.edge not in _CALLS],
        callees=[each for each in found.uses if each.edge in _CALLS],
        uses=[each for each in found.uses if each.edge not in _CALLS],
        guesses=found.guesses,
        unresolved=found.unresolved,
        packages=found.packages,
        routes=found.routes,
        tables=found.tables,
        tests=found.tests,
        notes=blind_spots(workspace, graph, [target]),
    )
