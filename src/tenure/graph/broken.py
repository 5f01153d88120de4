"""The uses that have no edge: of something that has been renamed or removed, or of an outside package."""

import re
from collections.abc import Iterable, Iterator, Mapping
from typing import NamedTuple

from tenure.graph.neighbours import Neighbours
from tenure.graph.view import Graph, answers_to, module_name
from tenure.languages import language_of
from tenure.model.marks import MARK
from tenure.model.summary import FOLDER, IMPORT, MEMBER, NAME, Entry, Expr, Use, folder_namespace, options
from tenure.store.index_reader import LooseEnd

_IMPORT_ROOTS = ("", "src/", "lib/")


class BrokenUse(NamedTuple):
    id: str
    path: str
    line: int
    """The line of the use."""
    missing: str
    """The id that the thing had."""
    problem: str = ""
    """If the thing is a function that is still there: why the call no longer fits it."""


def broken_by(graph: Graph, gone: str) -> list[BrokenUse]:
    """The uses of a symbol or a file, by the id that it had."""
    path, _, name = gone.partition("::")
    holder, _, leaf = name.rpartition(".")
    language = language_of(path)
    has_namespaces = bool(language and language.has_namespaces)
    if holder:
        classes = _with_heirs(graph, graph.classes_for(f"{path}::{holder.removesuffix('.self')}"))
        ends = [end for end in graph.missing(leaf) if end.detail in classes]
        if language and language.has_class_side and leaf[:1].isupper():  # a constant is found without its module
            ends += [end for end in graph.missing(leaf) if end.detail == end.path and language_of(end.path) is language]
    elif name and has_namespaces:
        # It was looked for from each file that used it, or in a namespace.
        ends = [end for end in graph.missing(name) if end.detail == end.path or "::" not in end.detail]
        ends = [end for end in ends if (other := language_of(end.path)) and other.has_namespaces]
        ends = [end for end in ends if not end.detail.startswith(FOLDER) or end.detail == folder_namespace(path)]
        ends += _from_lost_package(graph, path, name)
    elif name:
        ends = _through_modules(graph, graph.missing(name), {path})
        if graph.symbol(path) is None:
            ends += [end for end in graph.missing(name) if _may_lead_to(end.detail, path)]
    else:
        parent, _, stem = module_name(path).rpartition(".")
        ends = [end for end in graph.missing("") if _may_lead_to(end.detail, path)]
        if not has_namespaces:  # or else no import names the file
            ends += _taken_for_outside(graph, path)
        if not has_namespaces or (language and language.front_files):
            ends += [end for end in graph.missing(stem) if end.detail != end.path and module_name(end.detail) == parent]
    return _uses(graph, ends, gone)


def gone_by_name(graph: Graph, name: str) -> list[str]:
    """The ids that a name may have had, to judge by the uses that still look for it."""
    path, _, dotted = name.rpartition("::")
    if path or "/" in name or graph.is_source(name):
        return [name] if graph.is_source(path or name) and broken_by(graph, name) else []
    leaf = dotted.rpartition(".")[2]
    ends = graph.missing(leaf)
    places = {end.detail for end in ends}
    places = {place for place in places if graph.symbol(place) and ("::" not in place or _is_closed(graph, place))}
    # A file that lacks the name only because its own import of it fails is not where the name was.
    places -= {end.path for end in ends if end.source == end.path != end.detail}
    ids = [f"{place}.{leaf}" if "::" in place else f"{place}::{leaf}" for place in sorted(places)]
    return [id for id in ids if answers_to(id, dotted)]


def _taken_for_outside(graph: Graph, path: str) -> Iterator[LooseEnd]:
    """With its whole top-level package gone, an import of a module looks like one of an outside package."""
    parts, language = module_name(path).split("."), language_of(path)
    fronts = [name + language.suffixes[0] for name in language.front_files] if language else []
    for at, package in enumerate(parts):
        root = "".join(f"{part}/" for part in parts[:at])
        if at and graph.symbols_by_id(root + name for name in fronts):
            break
        for end in (end for end in graph.importers_of(package) if language_of(end.path) is language):
            if end.detail == ".".join(parts[at:]) and (root in _IMPORT_ROOTS or end.path.startswith(root)):
                yield end


def _from_lost_package(graph: Graph, path: str, name: str) -> Iterator[LooseEnd]:
    """With its last file gone, a package that is named after its folders looks like an outside one."""
    folders = path.split("/")[:-1]
    for at in range(len(folders)):
        for end in graph.importers_of(".".join(folders[at:])):
            _, uses = graph.summary_parts(end.path)
            if ("imports", "", end.line, (IMPORT, end.detail, name)) in uses:
                yield end._replace(name=name)


def _is_closed(graph: Graph, cls: str) -> bool:
    """Whether the project defines all that a class has, so that a member which is not found is truly missing."""
    near = Neighbours(graph)
    return not any(map(near.extends_outside, near.named([cls]))) and not graph.symbol(f"{cls}.__getattr__")


def _with_heirs(graph: Graph, classes: list[str]) -> list[str]:
    for id in classes:
        classes += {edge.source for edge in graph.edges_into(id) if edge.kind == "inherits"}.difference(classes)
    return classes


def _through_modules(graph: Graph, ends: list[LooseEnd], places: set[str]) -> list[LooseEnd]:
    """The ends that look in these files, or in a file that passed the name on from one of them."""
    waiting = {end.detail for end in ends} - places
    sources = {place: _passes_on(graph, place, ends[0].name) for place in waiting if graph.symbol(place)}
    while added := {place for place in sources.keys() - places if sources[place] & places}:
        places |= added
    return [end for end in ends if end.detail in places]


def _passes_on(graph: Graph, path: str, name: str) -> set[str]:
    """The files from which a file may have had a name: by an import of it, or of everything."""
    entries, uses = graph.summary_parts(path)
    stars = options(entries["*"][0]) if "*" in entries else ()
    lines = {line for kind, _, line, expr in uses if kind == "imports" and (expr in stars or expr[-1] == name)}
    return {edge.target for edge in graph.edges_from(path) if edge.kind == "imports" and edge.line in lines}


def _may_lead_to(specifier: str, path: str) -> bool:
    """Whether an import that leads nowhere ends as this file's name does."""
    words = [
        word
        for word in re.split(r"[./]", re.sub(r"\.([cm]?[jt]sx?|vue|svelte)$|/index$", "", specifier))
        if word.isalnum() or len(word) > 1
    ]
    module = module_name(path).split(".")
    return bool(words) and (module[-len(words) :] == words or ("/" in specifier and words[-1] == module[-1]))


def _uses(graph: Graph, ends: Iterable[LooseEnd], gone: str) -> list[BrokenUse]:
    found = set()
    by_path: dict[str, list[LooseEnd]] = {}
    for end in ends:
        by_path.setdefault(end.path, []).append(end)
        found.add(BrokenUse(end.source, end.path, end.line, gone))
    for path, inside in by_path.items():
        for owner, line in _behind_imports(graph, path, inside):
            found.add(BrokenUse(f"{path}::{owner}" if owner else path, path, line, gone))
    return sorted(found, key=lambda use: (graph.is_test(use.path), use.path, use.line, use.id))


def _behind_imports(graph: Graph, path: str, ends: list[LooseEnd]) -> Iterator[tuple[str, int]]:
    """The uses of what a broken import binds, under whatever name."""
    entries, uses = graph.summary_parts(path)
    names = {end.line: end.name for end in ends}
    imports = {
        expr
        for kind, _, line, expr in uses
        if kind == "imports" and expr[0] in (IMPORT, MEMBER) and line in names and expr[2] in (names[line], "")
    }
    yield from ((owner, line) for _, owner, line in _uses_of(imports, entries, uses))


def package_uses(graph: Graph, package: str) -> list[tuple[str, int, str, str]]:
    """The id, line, kind and object of each use of what is imported from an outside package, calls first."""
    if graph.published:
        listed = [(id, line, kind, package) for id, line, kind in graph.published.note("package uses", package) or ()]
        return sorted(listed, key=_calls_first)
    specifiers: dict[str, set[str]] = {}
    for end in graph.importers_of(package):
        specifiers.setdefault(end.path, set()).add(end.detail)
    found = []
    for path, wanted in specifiers.items():
        entries, uses = graph.summary_parts(path)
        # `import a.b` binds `a`.
        wanted.add(package)
        bound = (option for value, _, _ in entries.values() for option in options(value))
        imports = {
            expr for expr in (*bound, *(_root(use[3]) for use in uses)) if expr[0] == IMPORT and expr[1] in wanted
        }
        for kind, owner, line in _uses_of(imports, entries, uses):
            found.append((f"{path}::{owner}" if owner else path, line, kind, package))
    return sorted(found, key=_calls_first)


def _calls_first(use: tuple[str, int, str, str]) -> tuple[bool, tuple[str, int, str, str]]:
    return use[2] == "references", use


def _uses_of(imports: set[Expr], entries: Mapping[str, Entry], uses: list[Use]) -> Iterator[tuple[str, str, int]]:
    for kind, owner, line, expr in uses if imports else ():
        root = _root(expr)
        bound = options(entries[root[1]][0]) if root[0] == NAME and root[1] in entries else options(root)
        if kind not in ("imports", MARK) and not imports.isdisjoint((*bound, *map(_root, bound))):
            yield kind, owner, line


def _root(expr: Expr) -> Expr:
    while expr[0] == MEMBER:
        expr = expr[1]
    return expr
