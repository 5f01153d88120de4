"""Work out what a name means, however a person or an agent has written it."""

import os
import posixpath
import re
from collections.abc import Sequence
from functools import cached_property
from typing import NamedTuple

from tenure.graph.endpoints import matching_routes
from tenure.graph.parts import ASIDE
from tenure.graph.view import Graph, module_name
from tenure.languages import language_of
from tenure.model.errors import AmbiguousNameError, InvalidInputError, UnknownNameError
from tenure.model.facts import printable
from tenure.model.graph import Symbol
from tenure.model.marks import METHODS
from tenure.model.regex import regex
from tenure.repo.project import Project

LONGEST_NAME = 1_000
_CANDIDATES = 12
_RANKED_BY_USE = 300
_ROUTE = regex(rf"route:\s*(.*)|((?:{'|'.join(METHODS)}|ANY) +/.*)", re.IGNORECASE)
_PARAMETER = regex(r"(.+)\((\**[\w$]*)\)")
_SCOPED = regex(r"/?(?>[A-Z]\w*+/)*+(\w++(?:(?:::|#|->)[\w$.#?!=]++)?)")
_PLACE = regex(r"([^:]*(?::[^:]+)??):(\d{1,9})(?:[:-]\d+)?")


class Target(NamedTuple):
    """What a name stands for."""

    id: str
    """A folder's has no final slash, and the project's own is `.`."""
    kind: str
    """That of a symbol, or `folder` or `package`."""
    symbol: Symbol | None = None
    """None for a folder, a package, and a file that is not in the graph."""
    parameter: str = ""
    note: str = ""
    """What the reader should know about how the name was taken."""

    @property
    def name(self) -> str:
        return f"{self.id}({self.parameter})" if self.parameter else self.id

    @property
    def folder(self) -> str:
        """What the paths below a folder start with."""
        return "" if self.id == "." else f"{self.id}/"


class Lookup:
    def __init__(self, graph: Graph, project: Project) -> None:
        self._graph = graph
        self._project = project

    def find(self, written: str) -> Target:
        """The one thing that has this name. The errors list the names to try instead."""
        name = self.tidy(written)
        if symbol := self._graph.symbol(name):
            return _target(symbol)
        found = self._wired(name) or self._at_line(name) or self._whole(name)
        call = None if found else _PARAMETER.fullmatch(name)
        name = call[1] if call else name
        found = found or self._symbols(name) or self._partial_path(name) or self._declared_package(name)
        found = found or self._as_in_code(name)
        if not found:
            from tenure.graph.suggestions import nearest

            raise UnknownNameError(f"Nothing in the project is called {printable(name)}.", *nearest(self._graph, name))
        target = self._one(name, found)
        return _with_parameter(target, call[2].lstrip("*")) if call and call[2] else target

    def ids(self, target: Target) -> list[str]:
        """The symbol or the file, or the source files of a folder."""
        if target.kind == "folder":
            return [path for path in self._sources if path.startswith(target.folder)]
        return [target.id] if target.symbol else []

    def tidy(self, written: str) -> str:
        """The name without quotes, and with its path spelt as the index spells it."""
        name = written.strip().strip("`'\"").strip()
        if not name or len(name) > LONGEST_NAME:
            cause = f"longer than {LONGEST_NAME:,} characters" if name else "empty"
            raise InvalidInputError(f"The name is {cause}.", "Give a symbol, a file or a folder.")
        if _ROUTE.fullmatch(name) or name.startswith("table:"):
            return name
        path, separator, inside = name.partition("::")
        path = path.replace("\\", "/")
        if os.path.isabs(path) and self._project.has_tree:
            # The root is a real path, and the way to it may be through a link.
            real = os.path.realpath(path)
            if os.path.normcase(real + os.sep).startswith(os.path.normcase(os.path.join(self._project.root, ""))):
                path = os.path.relpath(real, self._project.root).replace(os.sep, "/")
        return (posixpath.normpath(path) if path else "") + separator + inside.replace("::", ".")

    @cached_property
    def _sources(self) -> list[str]:
        return [file.path for file in self._graph.files()]

    def _wired(self, name: str) -> list[Target]:
        if name.startswith("table:"):
            wanted = name.removeprefix("table:").strip().casefold()
            return [_target(table) for table in self._graph.wired("table") if table.id[6:].casefold() == wanted]
        route = _ROUTE.fullmatch(name)
        written = (route[1] or route[2] or "") if route else name if name.startswith("/") else ""
        return list(map(_target, matching_routes(self._graph.wired("route"), written))) if written else []

    def _at_line(self, name: str) -> list[Target]:
        """`path:line` is the innermost symbol there."""
        place = _PLACE.fullmatch(name)
        if not place:
            return []
        line, found = int(place[2]), []
        for target in self._files([place[1]]) or self._partial_path(place[1]):
            if (file := target.symbol) and line <= file.last_line:
                around = [
                    each for each in self._graph.symbols_in(file.path) if each.first_line <= line <= each.last_line
                ]
                around = [each for each in around if each.kind != "field" or each.first_line == each.line]
                found.append(_target([file, *around][-1]))
        return found

    def _whole(self, name: str) -> list[Target]:
        """A folder, a file that is not in the graph, or an outside package."""
        if "::" in name:
            return []
        paths = self._graph.listing.paths
        left_out = dict(self._graph.listing.left_out)
        if name in left_out or (
            name in paths and (self._graph.published or os.path.lexists(self._project.root / name))
        ):
            reason = left_out.get(name) or dict(self._graph.unread()).get(name) or "not a source file"
            return [Target(name, "file", note=f"{name} is not in the graph: {reason}.")]
        if name == "." or any(path.startswith(f"{name}/") for path in paths):
            return [self._noting_namesakes(Target(name, "folder"))]
        spellings = dict.fromkeys([name, name.lower().replace("-", "_")])
        packages = [Target(each, "package") for each in spellings if self._graph.importers_of(each)]
        return [self._noting_namesakes(package) for package in packages[:1]]

    def _noting_namesakes(self, target: Target) -> Target:
        others = [symbol.id for symbol in self._graph.named(target.id) if not symbol.is_test]
        return target._replace(note=f"Taken as the {target.kind}, not {_some(others)}.") if others else target

    def _symbols(self, name: str) -> list[Target]:
        path, _, dotted = name.rpartition("::")
        if not path and (single := re.fullmatch(r"(.+\.\w+)[:#]([^\d/][^/]*)", name)) and language_of(single[1]):
            path, dotted = single.groups()
        if not dotted or "/" in dotted:
            return []
        found = self._graph.find(f"{path}::{dotted}" if path else dotted)
        if path and self._graph.symbol(path):
            found = [symbol for symbol in found if symbol.path == path]
        found = self._without_prototypes(found)
        if not found and (path or "." in dotted):
            holder, _, leaf = dotted.rpartition(".")
            holder = f"{path}::{holder}" if path and holder else path or holder
            found = self._reached_through(holder, leaf) if self._graph.named(leaf) else []
            if len(found) == 1 and (language := language_of(found[0].path)) and language.has_prototypes:
                namesakes = self._without_prototypes(self._graph.find(found[0].name))
                found = found if found[0] in namesakes else namesakes
        return list(map(_target, found)) or list(map(_target, self._graph.symbols_by_id([f"table:{name}"]).values()))

    def _without_prototypes(self, found: list[Symbol]) -> list[Symbol]:
        """A function's name means its definition."""
        announced = {
            edge.target
            for symbol in (found if len(found) > 1 else ())
            if (language := language_of(symbol.path)) and language.has_prototypes
            for edge in self._graph.edges_from(symbol.id)
            if edge.kind == "references" and edge.line == symbol.line and edge.target.endswith(f"::{symbol.name}")
        }
        return [symbol for symbol in found if symbol.id not in announced] or found

    def _as_in_code(self, name: str) -> list[Target]:
        """`Shop::Order#save`, `Order->save` or `App\\Order::save`. Ids hold no namespace, which `tidy` made a path."""
        scoped = _SCOPED.fullmatch(name)
        dotted = re.sub(r"::|#|->", ".", scoped[1]) if scoped else name
        return self._symbols(dotted) if dotted != name else []

    def _reached_through(self, holder: str, leaf: str) -> list[Symbol]:
        """What a module passes on from another, or a class inherits."""
        graph, found = self._graph, {}
        holders = [each.symbol for each in self._symbols(holder) if each.symbol and each.kind in ("class", "interface")]
        holders += graph.symbols_by_id(self._modules(holder) + [holder] * ("::" not in holder)).values()
        for start in holders:
            queue = [start.id]
            for id in queue:
                if member := graph.symbol(f"{id}.{leaf}" if "::" in id else f"{id}::{leaf}"):
                    found[member.id] = member
                    break
                onward = [edge.target for edge in graph.edges_from(id) if edge.kind in ("inherits", "imports")]
                if "::" not in id and (named := [target for target in onward if target.endswith(f"::{leaf}")]):
                    found |= graph.symbols_by_id(named)
                    break
                if "::" in id or id == start.id:
                    queue += [target for target in onward if target not in queue and ("::" in target) == ("::" in id)]
        return list(found.values())

    def _modules(self, dotted: str) -> list[str]:
        leaf = dotted.rpartition(".")[2]
        return [path for path in self._sources if leaf in path and f".{module_name(path)}".endswith(f".{dotted}")]

    def _partial_path(self, name: str) -> list[Target]:
        """The end of a path, or a module's dotted name. A package is its folder."""
        files = [path for path in self._sources if path.endswith(f"/{name}")]
        if not files:
            tail = f"/{name if '/' in name else name.replace('.', '/')}"
            folders = {f"/{path}".partition(f"{tail}/")[0] + tail for path in self._sources if f"{tail}/" in f"/{path}"}
            files = [path for path in self._sources if f"/{posixpath.splitext(path)[0]}".endswith(tail)]
            if folders:
                return [Target(folder[1:], "folder") for folder in sorted(folders)] + self._files(files)
        return self._files(files)

    def _files(self, paths: Sequence[str]) -> list[Target]:
        return list(map(_target, self._graph.symbols_by_id(paths).values()))

    def _declared_package(self, name: str) -> list[Target]:
        from tenure.graph.suggestions import is_declared

        note = f"The project declares {name}, but no file imports a package of that name."
        return [Target(name, "package", note=note)] if is_declared(self._graph, self._project, name) else []

    def _one(self, name: str, found: list[Target]) -> Target:
        """A namesake in the tests does not make the product's only one ambiguous."""
        own = [target for target in found if not self._graph.is_test(_path(target))]
        if len(found) == 1:
            return found[0]
        if len(own) == 1:
            return own[0]._replace(
                note=f"Passed over, in tests: {_some([each.id for each in found if each != own[0]])}."
            )

        def rank(target: Target) -> tuple[bool, bool, bool, str]:
            return target not in own, bool(ASIDE.search(_path(target))), target.kind == "field", target.id

        graph, shortlist = self._graph, sorted(found, key=rank)[:_RANKED_BY_USE]
        uses = {node.id: graph.count_links_into([node.key]) for node in graph.nodes_by_id(t.id for t in shortlist)}
        shortlist.sort(key=lambda target: (rank(target)[:3], -uses.get(target.id, 0)))
        remedy = "Give one of these:" if len(found) <= _CANDIDATES else "Add its class or file, or give one of these:"
        candidates = [target.id for target in shortlist[:_CANDIDATES]]
        raise AmbiguousNameError(f"{len(found):,} things are called {printable(name)}.", remedy, candidates)


def _target(symbol: Symbol) -> Target:
    return Target(symbol.id, symbol.kind, symbol)


def _path(target: Target) -> str:
    return target.symbol.path if target.symbol else f"{target.id}/_.py"


def _some(ids: Sequence[str]) -> str:
    return ids[0] + (f" or {len(ids) - 1:,} more" if len(ids) > 1 else "")


def _with_parameter(target: Target, parameter: str) -> Target:
    signature = target.symbol.signature if target.symbol else ""
    inside, name = signature.partition("(")[2], re.escape(parameter)
    is_cut = signature.endswith(("…", "..."))
    if is_cut or target.kind == "class" or re.search(rf"(?<![\w$]){name}\s*[,:=?)}}]|(?:^|[(,] ?){name} ", inside):
        return target._replace(parameter=parameter)
    raise UnknownNameError(f"{target.id} has no parameter {parameter}.", "Leave it out to name the whole:", [target.id])
