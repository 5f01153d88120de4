"""The files to start from: those that the caller named, and those that fit the task."""

import os
import posixpath
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from functools import partial
from itertools import zip_longest
from pathlib import Path

from tenure.briefing import tasks
from tenure.briefing.relevance import Match, rank_files
from tenure.briefing.wording import one_line, some
from tenure.graph import Graph
from tenure.graph.neighbours import Neighbours
from tenure.graph.parts import ASIDE
from tenure.graph.requests import with_requests
from tenure.graph.selection import select_tests
from tenure.languages import language_of
from tenure.learning.deprecations.names import Deprecated
from tenure.model.errors import InvalidInputError
from tenure.model.graph import Edge, SourceFile, Symbol
from tenure.model.nouns import counted
from tenure.repo.files import readable
from tenure.repo.project import Project

_MATCHES_SHOWN, _MATCHES_BESIDE_GUIDES = 6, 2
_SYMBOLS_SHOWN = 3
_TESTS_SHOWN = 4
_MOST_EDGES = 3_000
_GENERATED = re.compile(r"\.(?:gen|generated|min)\.\w+$")


def relative_path(project: Project, written: str) -> str:
    """A path as the index spells it. It need not exist: an agent asks before it creates a file."""
    if not project.has_tree:
        return posixpath.normpath(written.strip().replace("\\", "/"))
    path = Path(os.path.realpath(project.root / written.strip().replace("\\", "/")))
    if not path.is_relative_to(project.root):
        raise InvalidInputError(f"{written} is outside the project {project.root}.", "Give a path inside it.")
    return path.relative_to(project.root).as_posix()


def matches_for(
    project: Project,
    graph: Graph,
    files: Sequence[SourceFile],
    task: str,
    guides: Sequence[str],
    deprecated: Deprecated,
) -> list[Match]:
    """The source files that fit a task best, without what is deprecated. `guides` show how such work is done."""
    if not task:
        return []
    source = [file.path for file in files if not file.is_test and file.path not in deprecated]
    aside = {path for path in source if ASIDE.search(path) or _GENERATED.search(path)}
    # With an example to follow, words such as "auth" would only lead to the ways that are not to be followed.
    words = tasks.subject_of(task) if guides else task
    matches = []
    for path, symbols in rank_files(words, source, aside, partial(_text, project, graph), graph.symbols_in):
        live = [symbol for symbol in symbols if symbol.id not in deprecated]
        if live or not symbols:
            matches.append(Match(path, live))
    by_path = dict(matches[:_MATCHES_BESIDE_GUIDES] if guides else matches)
    for guide in graph.symbols_by_id(guides).values():
        by_path[guide.path] = list(dict.fromkeys([*[guide] * (guide.kind != "file"), *by_path.get(guide.path, ())]))
    return [Match(*match) for match in by_path.items()][:_MATCHES_SHOWN]


def _text(project: Project, graph: Graph, path: str) -> bytes | None:
    """A published graph has only the outline of a file."""
    if graph.published:
        return "\n".join(f"{each.signature or each.name} {each.doc}" for each in graph.symbols_in(path)).encode()
    return readable(project, path)


def match_line(graph: Graph, match: Match, deprecated: Deprecated) -> str:
    """A file, the definitions in it that fit, what it uses that is not to be copied, and the test that uses it most."""
    symbols = match.symbols[:_SYMBOLS_SHOWN]
    uses = [edge for symbol in symbols for edge in graph.edges_into(symbol.id)]
    tests = _tests(uses if symbols else graph.edges_into_file(match.path))
    line = match.path + (f": {', '.join(map(_placed, symbols))}" if symbols else "")
    return one_line(line + _old_uses(graph, match.path, deprecated) + (f"; test: {tests[0]}" if tests else ""), 400)


def tests_to_run(project: Project, graph: Graph, paths: Sequence[str], matches: Sequence[Match]) -> list[str]:
    """The nearest test of each file of the work, then the next nearest."""
    groups = [[path] for path in paths[:_TESTS_SHOWN]]
    groups += [[each.id for each in match.symbols[:_SYMBOLS_SHOWN]] or [match.path] for match in matches]
    ranked = [graph.steadily(partial(_nearest_tests, project, graph, ids)) for ids in groups if graph.symbol(ids[0])]
    return list(dict.fromkeys(path for tier in zip_longest(*ranked) for path in tier if path))[:_TESTS_SHOWN]


def _nearest_tests(project: Project, graph: Graph, ids: Sequence[str]) -> list[str]:
    near, path = Neighbours(graph), ids[0].partition("::")[0]
    uses = [edge for edge in graph.edges_into_file(path) if path in ids or edge.target in ids]
    routes = {edge.source: 1 for edge in uses if edge.kind == "handles"}
    found = with_requests(graph, project, select_tests(near, near.with_members(ids), most_edges=_MOST_EDGES), routes)
    # Of the many tests that reach a busy function, the one that uses it most is the one about it.
    return [*_tests(uses)[:1], *(test.path for test in found.reached[:_TESTS_SHOWN])]


def _old_uses(graph: Graph, path: str, deprecated: Deprecated) -> str:
    targets = dict.fromkeys(edge.target for edge in graph.edges_from_file(path) if "::" in edge.target)
    old = [id.partition("::")[2] for id in targets if id in deprecated and not id.startswith(f"{path}::")]
    return f" (still uses deprecated {some(old, 2)})" if old else ""


def named_lines(graph: Graph, files: Sequence[SourceFile], path: str, deprecated: Deprecated) -> Iterator[str]:
    """What a named file defines, and how it is tied to the rest."""
    if graph.symbol(path) is None:
        yield one_line(f"{path}: {_why_unindexed(graph, files, path)}", 400)
        return
    incoming = [edge for edge in graph.edges_into_file(path) if edge.path != path]
    uses = Counter(edge.target for edge in incoming)
    outer = [symbol for symbol in graph.symbols_in(path) if "." not in symbol.name]
    outer.sort(key=lambda symbol: -uses[symbol.id])
    defined = [_placed(symbol) + " (deprecated)" * (symbol.id in deprecated) for symbol in outer]
    yield one_line(path + (f": {some(defined, 6)}" if defined else "") + _old_uses(graph, path, deprecated), 400)
    is_test = {file.path: file.is_test for file in files}
    used = Counter(edge.target.partition("::")[0] for edge in graph.edges_from_file(path))
    users = Counter(edge.path for edge in incoming if is_test.get(edge.path) is False)
    for label, paths in (
        ("used by", [user for user, _ in users.most_common()]),
        ("tests", _tests(incoming)),
        ("uses", [other for other, _ in used.most_common() if other != path]),
    ):
        if paths:
            yield "  " + one_line(f"{label}: {some(paths, 3)}", 400)


def _why_unindexed(graph: Graph, files: Sequence[SourceFile], path: str) -> str:
    if inside := [file for file in files if path == "." or file.path.startswith(f"{path}/")]:
        largest = [file.path.removeprefix(f"{path}/") for file in sorted(inside, key=lambda file: -file.lines)]
        return f"a folder of {counted(len(inside), 'file')}, largest first: {some(largest, 5)}"
    if reason := dict([*graph.listing.left_out, *graph.unread()]).get(path):
        return f"not indexed: {reason}"
    if any(other == path or other.startswith(f"{path}/") for other in graph.listing.paths):
        return "holds no source that is indexed"
    namesakes = [other for other in graph.listing.paths if other.endswith("/" + path.rpartition("/")[2])]
    namesakes.sort(key=lambda other: not other.endswith(f"/{path}"))
    if not namesakes:
        from tenure.graph.suggestions import nearest

        namesakes = [other for other in nearest(graph, path)[1] if "::" not in other]
    return "no such file, or an ignored one" + (f"; did you mean {some(namesakes, 3)}?" if namesakes else "")


def _tests(uses: Sequence[Edge]) -> list[str]:
    """The test files that make these uses, the one with most first."""
    paths = [path for path, _ in Counter(edge.path for edge in uses).most_common()]
    return [path for path in paths if (language := language_of(path)) and language.holds_tests(path)]


def _placed(symbol: Symbol) -> str:
    return f"{symbol.name}:{symbol.line}"
