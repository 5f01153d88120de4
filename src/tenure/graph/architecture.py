"""The shape of a project: its parts, how they depend on each other, where it starts, and what it uses most."""

import posixpath
from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import accumulate
from typing import NamedTuple

from tenure.graph.parts import ASIDE, divide
from tenure.graph.view import Graph, module_name
from tenure.languages import language_of
from tenure.model.graph import SourceFile, Symbol
from tenure.model.manifest import Manifest

_PROGRAMS = ("__main__", "main", "manage", "wsgi", "asgi", "cli", "server", "app")
_DEEPEST_PROGRAM = 3
_MOST_USED = 30
_MOST_FROM_A_FILE = 3
_ORDERING_ROUNDS = 6
_MAIN_SHARE = 0.5
"""A main dependency is at least this strong, beside the part's strongest."""


class Dependency(NamedTuple):
    part: str
    files: int
    """How many of the depending part's files import from it."""


Uses = dict[str, list[Dependency]]


class Part(NamedTuple):
    path: str
    """`a/` is a folder with all below it, `a/*` the files directly in it, `a/b.py` one file."""
    files: int
    lines: int
    layer: int
    """0 is the bottom. A part lies above those that it mainly depends on."""
    uses: list[Dependency]
    """Strongest first."""
    aside: bool
    """True for examples, scripts, documentation and the like."""


class Cycle(NamedTuple):
    parts: list[str]
    """Each imports the next, and the last imports the first. That last link runs against the layers."""
    files: int
    """How many files make that link."""
    example: tuple[str, str]
    """One of them, and the file that it imports."""
    among_files: bool
    """Whether files import each other in a loop through that link. If not, only their grouping into parts loops."""


class EntryPoint(NamedTuple):
    name: str
    """The command; empty for a file that is run by its path."""
    target: str


class Used(NamedTuple):
    id: str
    kind: str
    path: str
    line: int
    files: int
    """How many other files use it, tests aside."""


class Structure(NamedTuple):
    parts: list[Part]
    """Largest first, with those that lie aside at the end. Tests belong to none."""
    cycles: list[Cycle]


def structure(graph: Graph, folder: str = "") -> Structure:
    """The parts of the project, or of a folder that ends in a slash."""
    inside = [file for file in graph.files() if file.path.startswith(folder) and graph.is_source(file.path)]
    lines = {file.path[len(folder) :]: file.lines for file in _source(inside)}
    members = {folder + part: paths for part, paths in divide(lines).items()}
    part_of = {folder + path: part for part, paths in members.items() for path in paths}
    links: dict[tuple[str, str], dict[str, str]] = {}
    imports = graph.file_imports(folder, tests=all(file.is_test for file in inside))
    knots = _knots(imports)
    looping: dict[tuple[str, str], tuple[str, str]] = {}
    for user, used in imports:
        if used in part_of and user in part_of and part_of[user] != part_of[used]:
            links.setdefault((part_of[user], part_of[used]), {}).setdefault(user, used)
            if knots[user] == knots[used]:
                looping.setdefault((part_of[user], part_of[used]), (user, used))
    uses: Uses = {part: [] for part in members}
    for (user, used), files in sorted(links.items(), key=lambda link: (-len(link[1]), link[0])):
        uses[user].append(Dependency(used, len(files)))
    heights = _heights(uses)
    upward = sorted((-len(files), *link) for link, files in links.items() if heights[link[0]] < heights[link[1]])
    cycles = [
        Cycle(loop, -count, looping.get((user, used)) or min(links[user, used].items()), (user, used) in looping)
        for count, user, used in upward
        if not _share_a_package(user, used) and (loop := _way(uses, used, user))
    ]
    layers = _layers(uses, heights)
    parts = [
        Part(part, len(paths), sum(map(lines.__getitem__, paths)), layers[part], uses[part], _lies_aside(paths))
        for part, paths in members.items()
    ]
    return Structure(sorted(parts, key=lambda part: (part.aside, -part.lines, part.path)), cycles)


def entry_points(graph: Graph, manifests: Iterable[Manifest]) -> list[EntryPoint]:
    """The commands that the manifests declare, then the files that are named as programs are, then scripts."""
    found = [
        EntryPoint(name, f"{manifest.folder}{target[1:]}" if manifest.folder and target.startswith("./") else target)
        for manifest in manifests
        for name, target in manifest.entry_points
    ]
    declared = {point.target for point in found}
    for file in sorted(_source(graph.files()), key=lambda file: file.path.count("/")):
        stem = posixpath.splitext(posixpath.basename(file.path))[0]
        if stem in _PROGRAMS and not ASIDE.search(file.path) and file.path not in declared:
            users = [edge for edge in graph.edges_into(file.path) if not graph.is_test(edge.path)]
            if not users and (stem == "__main__" or file.path.count("/") <= _DEEPEST_PROGRAM):
                found.append(EntryPoint("", file.path))
    listed = {point.target for point in found}
    modules = tuple(f".{point.target.partition(':')[0]}" for point in found if point.name)
    scripts = [
        path
        for path in sorted(graph.programs(), key=lambda path: path.count("/"))
        if path not in listed and not ASIDE.search(path) and not f".{module_name(path)}".endswith(modules)
        if all(graph.is_test(edge.path) for edge in graph.edges_into(path))
    ]
    return found + [EntryPoint("", path) for path in scripts]


def most_used(graph: Graph, folder: str = "", limit: int = _MOST_USED) -> list[Used]:
    """The definitions that the most other files use, tests aside."""
    counts = Counter({id: files for id, files in graph.use_counts(folder).items() if "::" in id})
    symbols = graph.symbols_by_id([id for id, _ in counts.most_common(3 * limit)]).values()
    ranked = sorted(
        (symbol for symbol in symbols if symbol.kind != "field" and not symbol.is_test),
        key=lambda symbol: (bool(ASIDE.search(symbol.path)), -counts[symbol.id], symbol.id),
    )
    # Users name the class, not its constructor; and the decorator, not the function that it returns.
    ranked = [each for each in ranked if not graph.is_constructor(each.id) and not _is_nested(each)]
    # Without a cap, the components of one file would fill the list.
    from_file: Counter[str] = Counter()
    found = []
    for symbol in ranked:
        from_file[symbol.path] += 1
        if from_file[symbol.path] <= _MOST_FROM_A_FILE:
            found.append(Used(symbol.id, symbol.kind, symbol.path, symbol.line, counts[symbol.id]))
    return found[:limit]


def _share_a_package(one: str, other: str) -> bool:
    """Whether two parts are files that see each other with no import, and so make no cycle."""
    languages = [language_of(one), language_of(other)]
    is_shared = all(language and language.has_namespaces and language.is_static for language in languages)
    return is_shared and posixpath.dirname(one) == posixpath.dirname(other)


def _is_nested(symbol: Symbol) -> bool:
    return symbol.kind == "function" and "." in symbol.name


def _source(files: Sequence[SourceFile]) -> Sequence[SourceFile]:
    return [file for file in files if not file.is_test] or files


def _lies_aside(paths: Iterable[str]) -> bool:
    return all(map(ASIDE.search, paths))


def _knots(imports: Iterable[tuple[str, str]]) -> dict[str, str]:
    """For each file, one that stands for all those that it both leads to and is led to from (Kosaraju's method)."""
    onward: dict[str, list[str]] = {}
    back: dict[str, list[str]] = {}
    for user, used in imports:
        onward.setdefault(user, []).append(used)
        back.setdefault(used, []).append(user)
    finished, seen = [], set()
    stack = [(file, False) for file in onward]
    while stack:
        file, is_done = stack.pop()
        if is_done:
            finished.append(file)
        elif file not in seen:
            seen.add(file)
            stack += [(file, True), *((used, False) for used in onward.get(file, ()))]
    knots: dict[str, str] = {}
    for leader in reversed(finished):
        queue = [leader]
        for file in queue:
            if file not in knots:
                knots[file] = leader
                queue += back.get(file, ())
    return knots


def _heights(uses: Uses) -> dict[str, tuple[float, str]]:
    """An order of the parts, from the bottom up, in which few imports point upwards."""
    pulls: dict[str, Counter[str]] = {part: Counter() for part in uses}
    for user, dependencies in uses.items():
        for used, files in dependencies:
            pulls[user][used] += files
            pulls[used][user] -= files
    heights = {part: (float(pull.total()), part) for part, pull in pulls.items()}
    for _ in range(_ORDERING_ROUNDS):
        for part in sorted(filter(pulls.__getitem__, pulls)):
            others = sorted(pulls[part], key=heights.__getitem__)
            gains = [0, *accumulate(pulls[part][other] for other in others)]
            bounds = [heights[other][0] for other in others]
            bounds = [bounds[0] - 2, *bounds, bounds[-1] + 2]
            gap = gains.index(max(gains))
            heights[part] = ((bounds[gap] + bounds[gap + 1]) / 2, part)
    return heights


def _layers(uses: Uses, heights: dict[str, tuple[float, str]]) -> dict[str, int]:
    layers: dict[str, int] = {}
    for part in sorted(uses, key=heights.__getitem__):
        below = [dependency for dependency in uses[part] if dependency.part in layers]
        main = [used for used, files in below if files >= below[0].files * _MAIN_SHARE]
        layers[part] = max((layers[used] + 1 for used in main), default=0)
    return layers


def _way(uses: Uses, start: str, end: str) -> list[str]:
    """A shortest way from one part to another, both included; empty if there is none."""
    ways = {start: [start]}
    queue = [start]
    for part in queue:
        for used, _ in uses[part]:
            if used == end:
                return [*ways[part], end]
            if used not in ways:
                ways[used] = [*ways[part], used]
                queue.append(used)
    return []
