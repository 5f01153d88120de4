"""A project's main parts, how they depend on each other, and where its tests and programs are."""

import posixpath
import re
from collections import Counter
from collections.abc import Iterator, Sequence

from tenure.briefing.budget import Section
from tenure.briefing.wording import one_line, some
from tenure.graph import Graph
from tenure.graph.architecture import Part, entry_points, structure
from tenure.graph.parts import ASIDE, divide
from tenure.learning.deprecations.names import Deprecated
from tenure.model.facts import quoted
from tenure.model.graph import SourceFile
from tenure.model.manifest import Manifest
from tenure.model.nouns import counted
from tenure.model.sentence_ends import split_sentences

_FRONT_FILES = ("__init__", "index")
_LONGEST_PURPOSE = 100
_UNDERLINED = re.compile(r"^\S+ [~=-]{3,} ?")
"""A module's name as a heading, which says nothing of its purpose."""
_GUIDES = re.compile(r"(\.github/)?(agents|claude|architecture|contributing|development)\.(md|rst)", re.IGNORECASE)
_SCHEMA_STEPS = re.compile(r"(?:^|/)(?:migrations|migrate|alembic)/", re.IGNORECASE)
"""Long, and read by nobody."""
_PARTS_NAMED, _PARTS_DESCRIBED = 10, 4
_FEWEST_GATHERED = 4
_USES_SHOWN, _NAMES_SHOWN, _PLACES_SHOWN = 4, 3, 4


def parts(
    graph: Graph, files: Sequence[SourceFile], weight: float, limit: int, deprecated: Deprecated, *, is_short: bool
) -> Section:
    """One line for each of the parts that matter most. In a short brief, more than a few are only named."""
    source = {file.path for file in files}
    found = [part for part in structure(graph).parts if part.path[-1] in "/*" or part.path in source]
    found = _with_loose_files_gathered(found)
    main = _ranked([part for part in found if not part.aside] or found, files)
    if is_short and len(main) > _PARTS_DESCRIBED:
        return _named("Main parts", [part.path for part in main], len(found), weight)
    main = main[:limit]
    fronts = {
        f"{folder}/": file.path
        for file in reversed(files)  # so that `__init__` wins over a module that happens to be called `index`
        for folder, name in [posixpath.split(file.path)]
        if name.partition(".")[0] in _FRONT_FILES
    }
    names = _most_used_names(graph, main, deprecated)
    short = _short_names(found)
    lines = []
    for part in main:
        front = graph.symbol(fronts.get(part.path.removesuffix("*"), part.path))
        line = f"{_spelt(part.path)} ({part.files:,})" if part.path[-1] in "/*" else part.path
        purpose = split_sentences(_UNDERLINED.sub("", front.doc))[0].rstrip(".") if front else ""
        if 0 < len(purpose) <= _LONGEST_PURPOSE:
            line += f" {quoted(purpose)}"
        if names[part.path]:
            line += f": {', '.join(names[part.path])}"
        if part.uses:
            line += f" -> {some([short[used.part] for used in part.uses], _USES_SHOWN)}"
        lines.append(one_line(line, 300))
    heading = "## Parts, as: path (files): most used names -> parts it imports"
    return Section(heading, lines, weight, "+{} more: see `explore`", len(found) - len(main))


def largest_parts(files: Sequence[SourceFile], weight: float) -> Section:
    """The largest parts, found without a look at the edges."""
    lines = {file.path: file.lines for file in files if not file.is_test and not ASIDE.search(file.path)}
    found = sorted(divide(lines).items(), key=lambda part: (-sum(map(lines.__getitem__, part[1])), part[0]))
    return _named("Largest parts", [path for path, _ in found], len(found), weight)


def _named(title: str, paths: Sequence[str], total: int, weight: float) -> Section:
    shown = [one_line(_spelt(path), 80) for path in paths[:_PARTS_NAMED]]
    more = f" +{total - len(shown)}" if total > len(shown) else ""
    return Section("", [f"{title} (see `explore`): {', '.join(shown)}{more}"] if shown else [], weight)


def places(graph: Graph, files: Sequence[SourceFile], manifests: Sequence[Manifest]) -> Iterator[str]:
    """Where the tests, the programs and the guides are, and how many routes and tables there are."""
    if homes := _test_folders(files):
        yield one_line(f"Tests: {homes}", 240)
    starts = [
        f"`{point.name}` = {point.target}" if point.name else point.target for point in entry_points(graph, manifests)
    ]
    if starts:
        yield one_line(f"Entry points: {some(starts, _PLACES_SHOWN)}", 300)
    if guides := sorted(filter(_GUIDES.fullmatch, graph.listing.paths)):
        yield f"Guides: {', '.join(guides)}"
    wired = {
        kind: sum(not (each.is_test or ASIDE.search(each.path)) for each in graph.wired(kind))
        for kind in ("route", "table")
    }
    if any(wired.values()):
        yield "Defines " + " and ".join(counted(count, kind) for kind, count in wired.items() if count)


def _with_loose_files_gathered(found: Sequence[Part]) -> list[Part]:
    """A folder's files are one line again if none is imported, as with handlers: each would say the same."""
    imported = {used.part for part in found for used in part.uses}
    folders: dict[str, list[Part]] = {}
    for part in found:
        folder = part.path if part.path[-1] in "/*" else f"{part.path[: part.path.rfind('/') + 1]}*"
        folders.setdefault(folder, []).append(part)
    gathered = []
    for folder, members in folders.items():
        if len(members) < _FEWEST_GATHERED or any(each.path in imported for each in members):
            gathered += members
        else:
            uses = list({used.part: used for each in members for used in each.uses}.values())
            lines = sum(each.lines for each in members)
            gathered.append(members[0]._replace(path=folder, files=len(members), lines=lines, uses=uses))
    return gathered


def _ranked(found: Sequence[Part], files: Sequence[SourceFile]) -> list[Part]:
    """By share of the lines plus share of the imports: a small part that everything uses is a main one."""
    imports: Counter[str] = Counter()
    for part in found:
        imports.update(dict(part.uses))
    lines = {part.path: part.lines for part in found}
    for file in files:
        if not file.is_test and (ASIDE.search(file.path) or _SCHEMA_STEPS.search(file.path)):
            folders = [file.path[: at + 1] for at in _slashes(file.path)]
            if home := next((each for each in (file.path, f"{folders[-1]}*", *folders) if each in lines), None):
                lines[home] -= file.lines
    all_lines, all_imports = sum(lines.values()) or 1, imports.total() or 1
    return sorted(found, key=lambda part: -lines[part.path] / all_lines - imports[part.path] / all_imports)


def _most_used_names(graph: Graph, found: Sequence[Part], deprecated: Deprecated) -> dict[str, list[str]]:
    names: dict[str, list[str]] = {part.path: [] for part in found}
    for id, _ in sorted(graph.use_counts().items(), key=lambda pair: (-pair[1], pair[0])):
        path, _, name = id.partition("::")
        if not name or "." in name or name.startswith("_") or name == "default":
            continue
        folder = path[: path.rfind("/") + 1]
        above = (path[: at + 1] for at in reversed(range(len(path))) if path[at] == "/")
        home = next((each for each in (path, f"{folder}*", *above) if each in names), None)
        is_wanted = home and len(names[home]) < _NAMES_SHOWN and name not in names[home] and id not in deprecated
        if home and is_wanted and not graph.is_test(path):
            names[home].append(name)
    return names


def _short_names(found: Sequence[Part]) -> dict[str, str]:
    """The least of each path's end that tells it from the others."""
    pieces = {part.path: part.path.rstrip("/").split("/") for part in found}
    endings = Counter("/".join(each[start:]) for each in pieces.values() for start in range(len(each)))
    short = {}
    for path, each in pieces.items():
        options = ("/".join(each[start:]) for start in reversed(range(len(each))))
        short[path] = next((ending for ending in options if endings[ending] == 1 and ending != "*"), _spelt(path))
    return short


def _spelt(path: str) -> str:
    return "./*" if path == "*" else path


def _test_folders(files: Sequence[SourceFile]) -> str:
    """The largest folders that hold tests alone, or else a test's path as an example."""
    product = {file.path[: file.path.rfind("/") + 1] for file in files if not file.is_test}
    mixed = {folder[: at + 1] for folder in product for at in _slashes(folder)}
    homes: dict[str, list[str]] = {}
    for file in (file for file in files if file.is_test):
        folders = (file.path[: at + 1] for at in _slashes(file.path))
        homes.setdefault(next((folder for folder in folders if folder not in mixed), ""), []).append(file.path)
    return some(
        [
            f"{home} ({len(paths):,})" if home else f"beside the source, as {paths[len(paths) // 2]} ({len(paths):,})"
            for home, paths in sorted(homes.items(), key=lambda item: -len(item[1]))
        ],
        _PLACES_SHOWN,
    )


def _slashes(path: str) -> Iterator[int]:
    return (at for at, character in enumerate(path) if character == "/")
