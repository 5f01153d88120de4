"""What a change touches, and which tests to run."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import groupby
from typing import Literal

from tenure.briefing.budget import Section
from tenure.briefing.wording import some
from tenure.graph import Graph, open_graph
from tenure.graph.broken import BrokenUse, broken_by, gone_by_name
from tenure.graph.endpoints import Route, Table
from tenure.graph.impact import Guess, Subject, handlers_among, impact_of
from tenure.graph.lookup import Lookup, Target
from tenure.graph.requests import MOST_ROUTES, with_requests
from tenure.graph.selection import NearTest
from tenure.graph.walks import Reached
from tenure.model.deprecations import DeprecatedCode
from tenure.model.errors import InvalidInputError, UnknownNameError
from tenure.model.facts import Fact, printable
from tenure.model.graph import Change
from tenure.model.nouns import counted
from tenure.model.published import Publication, Repository
from tenure.operations import graph_text as text
from tenure.operations.declare import argument, operation, option
from tenure.operations.deprecated_text import advice, flagged, headline, marked_ids
from tenure.operations.graph_context import blind_spots, known_about, publication_of
from tenure.operations.workspace import Workspace

_DEPTHS_SHOWN = 3
_MOST_TESTS, _NEAREST_TESTS, _FEWEST_TESTS = 25, 10, 5
_MOST_ASKED_OF_MEMORY = 40
_MOST_REASONS = 4
_GUESSED_DEPTH = 4
"""A guess counts as three steps, and the handler's route is one more."""
_NO_TEST = "No test was found that reaches it."
_GONE = ("removed", "renamed")

Part = Literal["dependents", "routes", "tables", "facts", "tests"]


@dataclass(frozen=True)
class ImpactRequest:
    """Call before changing code, and with `diff` after: what depends on it, what broke, and the tests to run. Give
    `only` for a narrow question.

    A class, file or folder stands for all that is defined in it. `diff` compares the working tree, untracked files
    included, with a commit; `main...` means the commit at which this branch left main. `only` shortens the text,
    not the JSON result; changes, broken uses and warnings are always given.
    """

    names: Sequence[str] = argument("Symbols, files, folders or packages.", (), metavar="NAME")
    diff: str | None = option("The changes since this git ref, such as HEAD.", bare="HEAD", metavar="REF", reach="tree")
    depth: int | None = option("Most steps.", minimum=1, maximum=100)
    limit: int = option("Most dependents to list. Direct ones are never cut.", 1_000, minimum=1, tool=False)
    budget: int = text.budget_option()
    org: bool = option("Add other repositories that use it.", False)
    only: Sequence[Part] = option("Only these parts of the text.", ())


@dataclass(frozen=True)
class ImpactResult:
    targets: list[str]
    """What the names were taken to mean."""
    changes: list[Change]
    broken: list[BrokenUse]
    dependents: list[Reached]
    omitted: int
    """How many more dependents were found when `limit` ended the walk."""
    complete: bool
    """False if `limit` or `depth` ended the walk."""
    guesses: list[Guess]
    tests: list[str]
    """Every test file that may fail, nearest first."""
    near_tests: list[NearTest]
    """Those of them that were traced to the change."""
    routes: list[Route]
    tables: list[Table]
    facts: list[Fact]
    notes: list[str]
    _title: str
    _suite: int
    _budget: int
    deprecated: list[DeprecatedCode] = field(default_factory=list)
    published: Publication | None = None
    """On a server: the commit that the answer describes."""
    repositories: list[Repository] | None = None
    """With `org`: the others that use it, or one of its dependents. None if they could not be searched."""
    _only: Sequence[Part] = ()

    def render(self) -> str:
        budget, marked = self._budget, marked_ids(self.deprecated)
        changes = [
            flagged(f"{each.id} {each.change}" + (f" to {each.now}" if each.now else ""), each.now or each.id, marked)
            for each in self.changes
        ]
        shown, subjects = text.without_imports(self.dependents), [*self.targets, *(each.id for each in self.changes)]
        routes = [text.route_line(route, marked) for route in self.routes]
        parts: dict[Part, list[Section]] = {
            "dependents": [
                *self._depths(shown),
                *self._elsewhere(),
                text.guesses_section(self.guesses, budget, marked),
            ],
            "routes": [text.listing(f"Routes ({len(routes):,}):", routes, 2, budget)],
            "tables": [text.tables_section(self.tables, subjects, budget, marked)],
            "facts": [text.facts_section(self.facts, budget, subjects)],
            "tests": [self._tests()],
        }
        asked = self._only or parts
        sections = [text.listing(f"Changes ({len(changes):,}):", changes, 2, budget), *self._broken()]
        sections += [section for part in parts if part in asked for section in parts[part]]
        summary = self._summary(shown) if "dependents" in asked else ""
        head = [self._title, headline(self.deprecated, self.targets), summary, self._others()]
        said = [note for note in self.notes if note != _NO_TEST or "tests" in asked]
        notes = [advice(self.deprecated, self.targets), *said, text.as_of(self.published)]
        if "facts" not in asked and any(fact.origin != "learned" for fact in self.facts):
            notes.append("Facts were written about it: see `recall`.")
        return text.reply(head, sections, notes, budget) or f"No {' or '.join(asked)} were found."

    def _broken(self) -> Iterator[Section]:
        """A list for each reason, which is then said once. With many reasons, each use gives its own."""
        budget, marked = self._budget, marked_ids(self.deprecated)
        groups: dict[str, list[BrokenUse]] = {}
        for use in self.broken:
            groups.setdefault(_reason(use), []).append(use)
        if len(groups) > _MOST_REASONS or len(groups) == len(self.broken):
            groups = {"": self.broken}
        for reason, uses in groups.items():
            places = [(use.path, use.line, flagged(_broken_label(use, reason), use.id, marked)) for use in uses]
            users = len({use.id for use in uses})
            within = f" in {counted(users, 'dependent')}" if users < len(uses) else ""
            heading = f"BROKEN uses ({len(uses):,}{within}):" + (f" {printable(reason)}" if reason else "")
            yield text.listing(heading, text.by_file(places, budget), 8 / len(groups), budget, text.MORE_FILES)

    def _summary(self, shown: list[Reached]) -> str:
        """Its counts add up, and are those of the sections."""
        if not shown:
            none = f"No {'certain ' * bool(self.guesses)}dependents were found{' here' * bool(self.repositories)}."
            return none if self.targets or self.changes else ""
        counts = Counter(map(self._group, shown))
        parts = [
            counted(counts[group], group) if group == "route" else f"{counts[group]:,} {group}"
            for group in ("broken", "direct", "further out", "route", "in tests")
            if counts[group]
        ]
        # Without routes and tests, the headings of the sections say it all.
        is_plain = self._only and not counts["route"] and not counts["in tests"]
        line = "" if is_plain else f"{counted(len(shown), 'dependent')}: {', '.join(parts)}."
        if self.omitted:
            return f"{line} At least {self.omitted:,} more were not followed: name something narrower.".lstrip()
        return line if self.complete else f"{line} For more, raise `depth`.".lstrip()

    def _others(self) -> str:
        names = [each.base for each in self.repositories or ()]
        return f"Other repositories that use it ({len(names):,}): {some(names, 12)}." if names else ""

    def _group(self, each: Reached) -> str:
        if each.id in self._broken_ids:
            return "broken"
        if each.id.startswith("route:"):
            return "route"
        return "in tests" if each.is_test else "direct" if each.depth == 1 else "further out"

    @cached_property
    def _broken_ids(self) -> set[str]:
        return {use.id for use in self.broken}

    def _depths(self, shown: list[Reached]) -> Iterator[Section]:
        """Tests have their own section, so only those that use the change directly are given with their lines."""
        budget, marked = self._budget, marked_ids(self.deprecated)
        unbroken = [each for each in shown if each.id not in self._broken_ids]
        own = [each for each in unbroken if not each.is_test and not each.id.startswith("route:")]
        has_one_target = len({each.via for each in self.dependents if each.depth == 1}) == 1
        direct_ids = {each.id for each in shown if each.depth == 1 and not each.is_test}
        for depth, group in groupby(own, lambda each: min(each.depth, _DEPTHS_SHOWN)):
            level = list(group)
            share = budget if depth < _DEPTHS_SHOWN else budget // 2
            has_one_way = has_one_target if depth == 1 else len(direct_ids.union(each.via for each in level)) == 1
            lines = text.users(level, share, with_via=not has_one_way, marked=marked)
            name = "Direct" if depth == 1 else f"Depth {depth}" + (" and more" if level[-1].depth > depth else "")
            yield text.listing(f"{name} ({len(level):,}):", lines, 9 / depth**2, budget, text.MORE_FILES)
        direct = [each for each in unbroken if each.is_test and each.depth == 1]
        lines = text.users(direct, budget // 2)
        yield text.listing(f"Direct, in tests ({len(direct):,}):", lines, 1, budget, text.MORE_FILES)

    def _elsewhere(self) -> Iterator[Section]:
        if self.repositories:
            from tenure.operations.organisation import sections

            yield from sections(self.repositories, self._budget)

    def _tests(self) -> Section:
        # Beside the routes, it helps to say which one a test requests.
        with_routes = not self._only or "routes" in self._only
        lines = [test.path + _test_label(test, with_route=with_routes) for test in self.near_tests]
        heading = f"Tests to run, nearest first ({len(lines):,} of {counted(self._suite, 'file')}):"
        if len(self.tests) > len(lines):
            heading = "Tests: it reaches too far to rule any out, so run them all. Nearest first:"
            lines += self.tests[len(lines) :]
        # A list that cannot be whole is of no use for running them, so it need only show the nearest, and few guesses.
        is_whole = len(lines) <= _MOST_TESTS * max(self._budget // text.BUDGET, 1)
        traced = sum(bool(test.resolved or test.route) for test in self.near_tests)
        most = _MOST_TESTS if is_whole else min(max(traced, _FEWEST_TESTS), _NEAREST_TESTS)
        return text.listing(heading, lines, 3, self._budget, most=most)


def _test_label(test: NearTest, *, with_route: bool) -> str:
    if test.route:
        return f" (requests {test.route.removeprefix('route:')})" if with_route else ""
    return "" if test.resolved else " (maybe)"


def _reason(use: BrokenUse) -> str:
    return f"{text.short(use.missing)}: {use.problem}" if use.problem else f"needs {text.short(use.missing)}"


def _broken_label(use: BrokenUse, said: str) -> str:
    name = "" if use.id == use.path else text.short(use.id)
    return name if said else f"{name} ({_reason(use)})".lstrip()


@operation("impact", ImpactRequest, tool="impact_analysis", reach="everywhere")
def impact(workspace: Workspace, request: ImpactRequest) -> ImpactResult:
    if not request.names and request.diff is None:
        raise InvalidInputError("impact needs to know what changes.", "Give `names`, or `diff` for your edits.")
    with open_graph(workspace.project, workspace.progress) as graph:
        published = publication_of(graph)
        lookup = Lookup(graph, workspace.project)
        targets, gone = _look_up(graph, lookup, request.names)
        names = [*(target.name for target in targets), *gone]
        title = [some(names, 3)] if names else []
        notes = [f"Not defined, but still used: {some(gone, 2)}."] if gone else []
        changes: list[Change] = []
        broken = [use for id in gone for use in broken_by(graph, id)]
        unseen: list[str] = []
        tables: list[str] = []
        if request.diff is not None:
            from tenure.graph.changes import diff

            changes, unseen, still_used, tables, has_diverged = diff(
                graph, workspace.project, request.diff, workspace.progress
            )
            if has_diverged:
                ref = request.diff.strip()
                notes.append(
                    f"{ref} has commits that HEAD lacks, which count here too. For yours alone, give `{ref}...`."
                )
            broken += still_used
            title.append(f"the changes since {request.diff}")
            notes += [f"Also changed, but not in the graph: {some(unseen, 5)}."] if unseen else []
            notes += [] if changes else ["No code has changed."]
        subject = _subject(lookup, targets, gone, changes, broken)._replace(tables=tables)
        depth = request.depth or request.limit
        found = graph.steadily(lambda: impact_of(graph, subject, depth=depth, limit=request.limit))
        depths = {each.id: each.depth for each in found.walk.nodes}
        routes = {route.id: depths.get(route.id, 0) for route in found.routes}
        routes = _with_guessed(graph, routes, found.guesses)
        found = found._replace(tests=with_requests(graph, workspace.project, found.tests, routes))
        touched = [*names, *(each.id for each in changes), *(each.now for each in changes if each.now), *unseen]
        notes += blind_spots(workspace, graph, [*targets, *gone, *(each.id for each in changes[:100])])
        touched += [each.id for group in (found.routes, found.tables) for each in group[:5]]
        touched += [each.id for each in found.walk.nodes[:10] if each.depth == 1 and not each.is_test]
        shown = [each.id for group in (targets, found.walk.nodes, found.guesses, found.tables) for each in group]
        shown += [*(each.now or each.id for each in changes), *text.route_ids(found.routes)]
        facts, deprecated = known_about(workspace, graph, touched[:_MOST_ASKED_OF_MEMORY], shown)
        repositories = None
        if request.org:
            from tenure.operations.organisation import elsewhere

            repositories, said = elsewhere(workspace, graph, subject, found, request.limit)
            notes += said
    tests = [*(test.path for test in found.tests.reached), *found.tests.others]
    if not (found.walk.nodes or repositories) and any(target.symbol for target in targets):
        notes.append(text.UNSEEN)
    if not tests and (names or changes):
        notes.append(_NO_TEST)
    is_as_asked = request.only and request.diff is None and names == list(request.names)
    return ImpactResult(
        targets=names,
        changes=changes,
        broken=broken,
        dependents=found.walk.nodes,
        omitted=found.walk.omitted,
        complete=not found.walk.has_more,
        guesses=found.guesses,
        tests=tests,
        near_tests=found.tests.reached,
        routes=found.routes,
        tables=found.tables,
        facts=facts,
        notes=notes,
        _title="" if is_as_asked else f"Impact of {' and '.join(title)}",
        _suite=found.tests.total,
        _budget=request.budget,
        deprecated=deprecated,
        published=published,
        repositories=repositories,
        _only=request.only,
    )


def _with_guessed(graph: Graph, routes: dict[str, int], guesses: Sequence[Guess]) -> dict[str, int]:
    """A guessed user may be a handler, whose tests only request its route. Too many would end the search for all."""
    handlers = graph.steadily(lambda: handlers_among(graph, [guess.id for guess in guesses[:MOST_ROUTES]]))
    edges = (edge for id in handlers for edge in graph.edges_into(id))
    both = {edge.source: _GUESSED_DEPTH for edge in edges if edge.kind == "handles"} | routes
    return both if len(both) <= MOST_ROUTES else routes


def _look_up(graph: Graph, lookup: Lookup, names: Sequence[str]) -> tuple[list[Target], list[str]]:
    """What the names mean, and the ids of those that are gone but still used."""
    targets, gone = [], []
    for name in dict.fromkeys(names):
        try:
            targets.append(lookup.find(name))
        except UnknownNameError:
            if not (ids := gone_by_name(graph, lookup.tidy(name))):
                raise
            gone += ids
    return targets, gone


def _subject(
    lookup: Lookup, targets: list[Target], gone: list[str], changes: list[Change], broken: list[BrokenUse]
) -> Subject:
    wholes = [id for target in targets for id in lookup.ids(target)]
    wholes += [each.id for each in changes if each.change == "signature"]
    alone = [each.now or each.id for each in changes if each.change != "removed"]
    packages = [target.id for target in targets if target.kind == "package"]
    return Subject(wholes, alone, packages, broken, [*gone, *(each.id for each in changes if each.change in _GONE)])
