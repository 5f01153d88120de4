"""The commands and examples with which a project fills in the prompts. Each is something that the tree has now."""

import re
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from typing import get_args

from tenure.briefing.identity import Packages
from tenure.graph import Graph, endpoints
from tenure.graph.manifests import project_manifests
from tenure.graph.parts import ASIDE
from tenure.graph.view import module_name
from tenure.learning.deprecations.reading import Markers, marked_id
from tenure.learning.tokens import token_files
from tenure.model.graph import SourceFile
from tenure.model.manifest import Purpose
from tenure.repo import files
from tenure.repo.project import Project

IsDeprecated = Callable[[Sequence[str]], set[str]]
"""Gives those of some ids that are deprecated."""

_CANDIDATES = 40
_GOOD_LENGTH = 80
"""In lines: enough to show the way, and quick to read."""
_FILES = {
    "changelog": r"(?i)(?:changelog|changes|history|news)(?:\.(?:md|rst|txt))?",
    "ci": r"\.github/workflows/(?:ci|tests?|main|build)[\w-]*\.ya?ml|\.gitlab-ci\.yml|\.circleci/config\.yml",
    "docs": r"docs?/index\.(?:mdx?|rst)|(?i:readme\.(?:md|rst))",
    "env_example": r"(?:.*/)?\.env\.(?:example|sample|template)",
}
_SETTINGS = ("settings", "config", "env", "configuration")
_MIGRATION = re.compile(r"(?:^|/)(?:migrations?|versions|migrate)/(?:[^/]*\d[^/]*/)?[^/]*\.(?:py|sql|[jt]s)$")


def slots(project: Project, graph: Graph, deprecated: IsDeprecated) -> dict[str, str]:
    sources = graph.files()
    packages = Packages(project_manifests(project, graph.listing), sources)
    found = {
        name: text for name, *parts in _Examples(project, graph, deprecated, sources).all() if (text := _code(parts))
    }
    for line in packages.commands():
        purpose, _, listed = line.partition(":")
        # The first of each package is the way that it asks for.
        by_folder = {folder: whole for whole, folder in reversed(re.findall(r"(?:^|,) `((cd \S+ )?[^`]+)`", listed))}
        if commands := _code(sorted(by_folder.values())[:2], " or "):
            found[purpose] = commands
    if manifests := _code([each.path for each in packages.notable if each.language][:2], " or "):
        found["manifest"] = manifests
    commands = "; ".join(found[purpose] for purpose in get_args(Purpose) if purpose in found and purpose != "build")
    found["checks"] = (
        "Before you finish, call `check` and mend what it reports. Run the tests that `impact_analysis` names for your "
        f"`diff`{f', then {commands}' if commands else ''}. Say what you ran, and what you could not run."
    )
    return found


def _code(parts: Sequence[str], between: str = ", ") -> str:
    """A repository's text goes into a prompt only as code, which it cannot close."""
    return between.join(f"`{part}`" for part in parts if part.isprintable() and "`" not in part and len(part) < 200)


class _Examples:
    def __init__(self, project: Project, graph: Graph, deprecated: IsDeprecated, sources: list[SourceFile]) -> None:
        self._project, self._graph, self._deprecated = project, graph, deprecated
        self._sources = [file for file in sources if not ASIDE.search(file.path) and not file.problem]
        self._own = [file for file in self._sources if not file.is_test]

    def all(self) -> Iterator[Sequence[str]]:
        """Each slot's name, and then its values."""
        graph = self._graph
        for name, pattern in _FILES.items():
            paths = files.stamps(self._project, filter(re.compile(pattern).fullmatch, graph.listing.paths))
            yield name, *sorted(paths, key=lambda path: (name != "docs" and path.count("/"), path.islower(), path))[:1]
        yield "tokens", *token_files(self._project, graph)[:2]
        tests = [file for file in self._sources if graph.holds_tests(file.path)]
        languages = [language for language, _ in Counter(file.language for file in tests).most_common(2)]
        yield (
            "test_file",
            *(path for each in languages for path in self._typical([file for file in tests if file.language == each])),
        )
        yield "component", *self._typical([file for file in self._own if file.path.endswith((".tsx", ".jsx"))])
        settings = [file.path for file in self._own if module_name(file.path).rpartition(".")[2] in _SETTINGS]
        yield "settings", *self._live(sorted(settings, key=lambda path: (-len(graph.edges_into_file(path)), path)))
        yield "migration", *self._migration()
        tables = [table.id for table in graph.wired("table") if not table.is_test and not ASIDE.search(table.path)]
        yield "table", *self._live(sorted(tables[:_CANDIDATES], key=lambda id: -len(graph.edges_into(id))))
        yield from self._routes()
        yield "error", *self._base_error()
        markers = Markers(self._project, graph).of().items()
        marked = [marked_id(graph, path, each) for path, found in markers for each in found if not each.usage]
        marked = sorted(graph.symbols_by_id(marked), key=lambda id: (-len(graph.edges_into(id)), id))
        yield "deprecated", *marked[:3]
        yield "marker", *marked[:1]

    def _live(self, ids: Sequence[str]) -> list[str]:
        """The first that neither is deprecated nor uses anything that is."""
        for id in ids[:_CANDIDATES]:
            edges = self._graph.edges_from(id) if ":" in id else self._graph.edges_from_file(id)
            if not self._deprecated([id, *(edge.target for edge in edges)]):
                return [id]
        return []

    def _typical(self, among: Sequence[SourceFile]) -> list[str]:
        """One of a handy length, from the folder that has the most."""
        folders = Counter(file.path.rpartition("/")[0] for file in among)
        ranked = sorted(
            among, key=lambda file: (-folders[file.path.rpartition("/")[0]], abs(file.lines - _GOOD_LENGTH))
        )
        return self._live([file.path for file in ranked])

    def _routes(self) -> Iterator[Sequence[str]]:
        declared = [each for each in self._graph.wired("route") if not each.is_test and not ASIDE.search(each.path)]
        routes = [each for each in endpoints.routes_of(self._graph, declared) if each.handler and "::" in each.handler]
        busy = Counter(route.path for route in routes)
        routes.sort(key=lambda route: (-busy[route.path], route.method != "POST", route.id))
        handlers = self._live([route.handler or "" for route in routes])
        yield "handler", *handlers
        yield "route", *[route.id for route in routes if route.handler in handlers][:1]

    def _base_error(self) -> list[str]:
        graph = self._graph
        paths = [file.path for file in self._own if re.search(r"(?i)error|exception", file.path)][:_CANDIDATES]
        heirs = Counter(
            edge.target
            for path in paths
            for edge in graph.edges_into_file(path)
            if edge.kind == "inherits" and edge.target.endswith(("Error", "Exception")) and not graph.is_test(edge.path)
        )
        return self._live([id for id, count in heirs.most_common(1) if count > 2])

    def _migration(self) -> list[str]:
        """The last by name in the busiest folder, which is the newest where names are numbered or dated."""
        paths = [file.path for file in self._own if _MIGRATION.search(file.path)]
        folders = Counter(path[: found.start()] for path in paths if (found := _MIGRATION.search(path)))
        busiest = [path for folder, _ in folders.most_common(1) for path in paths if path.startswith(folder)]
        return sorted(path for path in busiest if not path.endswith("__init__.py"))[-1:]
