"""The files to start from: those that the caller named, and those that fit the task."""

import os
from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from tenure.briefing.wording import counted, one_line, some
from tenure.graph import Graph
from tenure.graph.parts import ASIDE
from tenure.languages import language_of
from tenure.model.errors import InvalidInputError, ProjectError
from tenure.model.graph import Edge, SourceFile, Symbol
from tenure.repo.files import read_file
from tenure.repo.project import Project

if TYPE_CHECKING:
    from tenure.briefing.relevance import Match

_MATCHES_SHOWN = 6
_SYMBOLS_SHOWN = 3


def relative_path(project: Project, written: str) -> str:
    """A path as the index spells it. It need not exist: an agent asks before it creates a file."""
    path = Path(os.path.realpath(project.root / written.strip().replace("\\", "/")))
    if not path.is_relative_to(project.root):
        raise InvalidInputError(f"{written} is outside the project {project.root}.", "Give a path inside it.")
    return path.relative_to(project.root).as_posix()


def readable(project: Project, path: str) -> bytes | None:
    """A file's bytes, or None if it is a link, too large or gone."""
    try:
        return read_file(project, path)
    except ProjectError:
        return None


def matches_for(project: Project, graph: Graph, files: Sequence[SourceFile], task: str) -> list["Match"]:
    """The source files that fit a task best."""
    if not task:
        return []
    from tenure.briefing.relevance import rank_files

    source = [file.path for file in files if not file.is_test]
    aside = set(filter(ASIDE.search, source))
    return rank_files(task, source, aside, lambda path: readable(project, path), graph.symbols_in)[:_MATCHES_SHOWN]


def match_line(graph: Graph, match: "Match") -> str:
    """A file, the definitions in it that fit, and the test that uses them most."""
    symbols = match.symbols[:_SYMBOLS_SHOWN]
    uses = [edge for symbol in symbols for edge in graph.edges_into(symbol.id)]
    tests = _tests(uses if symbols else graph.edges_into_file(match.path))
    line = match.path + (f": {', '.join(map(_placed, symbols))}" if symbols else "")
    return one_line(line + (f"; test: {tests[0]}" if tests else ""), 400)


def named_lines(graph: Graph, files: Sequence[SourceFile], path: str) -> Iterator[str]:
    """What a named file defines, and how it is tied to the rest."""
    if graph.symbol(path) is None:
        yield one_line(f"{path}: {_why_unindexed(graph, files, path)}", 400)
        return
    incoming = [edge for edge in graph.edges_into_file(path) if edge.path != path]
    uses = Counter(edge.target for edge in incoming)
    outer = [symbol for symbol in graph.symbols_in(path) if "." not in symbol.name]
    defined = [_placed(symbol) for symbol in sorted(outer, key=lambda symbol: -uses[symbol.id])]
    yield one_line(path + (f": {some(defined, 6)}" if defined else ""), 400)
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
