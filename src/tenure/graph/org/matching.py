"""Tie other repositories' uses of the outside to the things that a change reaches in this one."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import cache
from heapq import nsmallest
from typing import Literal

from tenure.graph.addresses import RouteTable, fixed_parts
from tenure.graph.org.offers import offers_of
from tenure.graph.parts import ASIDE
from tenure.graph.view import CLASSES, MEMBERS, Graph
from tenure.model.manifest import Manifest
from tenure.model.outside_uses import DERIVED, HTTP, RESULT, OutsideUse, Site, UsingBase, UsingBases
from tenure.model.published import ForeignUse, Repository

MOST_ASKED = 1_000
_UNKNOWN = "?"
"""A value that comes from this repository, and whose type is not known."""

Match = Literal["import", "name", "address"]
Finder = Callable[[list[str], list[str], list[str]], UsingBases]
"""Takes the starts of modules' keys, names (or none, for all), and the names of packages."""


class Matcher:
    def __init__(self, graph: Graph, manifests: Sequence[Manifest], depths: Mapping[str, int]) -> None:
        """`depths` has what changes at 0, and its dependents. Some of what changes may be gone."""
        self._graph, self._depths = graph, depths
        self._packages = sorted({each.name for each in manifests if each.name and each.language})
        self._routes = [id for id in depths if id.startswith("route:")]
        self._table = RouteTable({*self._routes, *(each.id for each in graph.wired("route"))} if self._routes else ())
        self._modules, self._exports, self._results = offers_of(graph, manifests)
        self._present = graph.symbols_by_id(depths)
        self._by_name: dict[str, list[str]] = {}
        for id in (id for id in depths if "::" in id):
            self._by_name.setdefault(_leaf(id), []).append(id)
        self._constructors = {_holder(id): id for id in depths if graph.is_constructor(id)}
        self._step = cache(self._next)
        self._targets = cache(self._follow)

    @property
    def is_offered(self) -> bool:
        """Whether another repository has any way to reach this one's code."""
        return bool(self._modules or self._routes)

    def ask(self, find: Finder) -> UsingBases:
        names = set(self._by_name) | {"".join(fixed_parts(id.partition(" ")[2])[-1:]) for id in self._routes}
        wanted = {*self._depths, *self._constructors}
        names |= {name for each in self._exports.values() for name, ids in each.items() if wanted.intersection(ids)}
        names |= {""} if any("::" not in id for id in wanted) else set()
        names |= {_leaf(id) for id in wanted if "::" in id}
        starts: list[str] = []
        for key in sorted(key.removesuffix("/") for key in self._modules):
            starts += [] if starts and key.startswith(starts[-1]) else [key]
        if len(starts) >= MOST_ASKED:
            starts = sorted({"".join(start.partition(":")[:2]) for start in starts})
        asked = sorted(names) if len(names) <= MOST_ASKED else []
        return find(starts + [HTTP] * bool(self._routes), asked, self._packages[:MOST_ASKED])

    def repository(self, user: UsingBase, most: int) -> Repository | None:
        best: dict[tuple[str, int, str], tuple[Site, Match]] = {}
        depths = self._depths
        for use in user.uses:
            for target, match in self._matches(use):
                for site in use.sites if target in depths or target in self._constructors else ():
                    id = self._meant(target, site.kind)
                    if id in depths and (site.kind != "overrides" or self._is_overridable(id, match)):
                        key = (site.path, site.line, id)
                        if key not in best or _strength(site, match) <= _strength(*best[key]):
                            best[key] = site, match
        uses = []
        for key in nsmallest(most, best, key=lambda key: (best[key][0].is_test, depths[key[2]], key)):
            (site, match), id = best[key], key[2]
            uses.append(ForeignUse(site.id, site.path, site.line, site.kind, id, depths[id] + 1, match, site.is_test))
        return Repository(user.base, user.published, user.requires, uses, len(best) - len(uses)) if best else None

    def _meant(self, id: str, kind: str) -> str:
        """To call a class is to run its constructor."""
        made = self._constructors.get(id) if kind == "calls" else None
        return made if made and self._depths[made] < self._depths.get(id, self._depths[made] + 1) else id

    def _is_overridable(self, id: str, match: Match) -> bool:
        return match == "import" and not self._graph.is_constructor(id)

    def _matches(self, use: OutsideUse) -> Sequence[tuple[str, Match]]:
        if use.module != HTTP:
            return self._targets(use.module, tuple(use.names))
        method, address = [*use.names, "", ""][:2]
        route = self._table.requested(method, address, {}, may_be_foreign=False)
        return [(route, "address")] if route else []

    def _follow(self, module: str, names: tuple[str, ...]) -> list[tuple[str, Match]]:
        places = set(self._modules.get(module, ()))
        before: set[str] = set()
        for name in names:
            before, places = places, {found for place in places for found in self._step(place, name)}
        if not names:
            places |= {id for place in places for id in self._step(place, "")}
        found: list[tuple[str, Match]] = [(id, "import") for id in sorted(places - {_UNKNOWN})]
        for id in self._by_name.get(names[-1], ()) if names and before and not found else ():
            symbol = self._present.get(id)
            if symbol is None:  # it is gone, perhaps with the export that led to it
                found.append((id, "import" if _holder(id) in before else "name"))
            elif symbol.kind in MEMBERS and _UNKNOWN in before and not self._depths[id] and not ASIDE.match(id):
                found.append((id, "name"))
        return found

    def _next(self, place: str, name: str) -> list[str]:
        if place == _UNKNOWN or name == DERIVED:
            return [_UNKNOWN]
        if "::" not in place or place.endswith("/"):
            exports = self._exports.get(place, {})
            if name in exports or not name:
                return exports.get(name, [])
            whole = [found for id in exports.get("", ()) if "::" in id for found in self._step(id, name)]
            return whole or list(self._submodules(place, name))
        symbol = self._graph.symbol(place)
        is_class = symbol is None or symbol.kind in (*CLASSES, "namespace")
        if is_class:
            return [place] if name == RESULT else self._member(place, name)
        path, _, own = place.partition("::")
        classes = self._results(path).get(own, [])
        if name == RESULT:
            return classes or [_UNKNOWN]
        members = [id for cls in classes for id in self._member(cls, name)]
        return self._member(place, name) or members or [_UNKNOWN]

    def _submodules(self, place: str, name: str) -> Iterator[str]:
        """A module inside another is its member, though nothing declares it."""
        for key in (key for key, places in self._modules.items() if place in places):
            outer, end = (key[:-1], "/") if key.endswith("/") else (key, "")
            for separator in (".", "::", "\\", ""):
                yield from self._modules.get(f"{outer}{separator}{name}{end}", ())

    def _member(self, cls: str, name: str) -> list[str]:
        """The nearest along the bases."""
        graph = self._graph
        ids = {*(each.id for each in graph.named(name)), *self._by_name.get(name, ())}
        members = [id for id in sorted(ids) if "." in id.partition("::")[2]]
        lineage = [cls]
        for holder in lineage if members else ():
            if found := [id for id in members if _leaf(_holder(id)) == _leaf(holder) and holder in self._homes(id)]:
                return found
            bases = [edge.target for edge in graph.edges_from(holder) if edge.kind == "inherits"]
            lineage += [base for base in dict.fromkeys(bases) if base not in lineage]
        return []

    def _homes(self, member: str) -> list[str]:
        return self._graph.classes_for(_holder(member))


def _leaf(id: str) -> str:
    return id.partition("::")[2].rpartition(".")[2]


def _holder(id: str) -> str:
    """The class of a member, or the file of anything else."""
    path, _, name = id.partition("::")
    return f"{path}::{name.rpartition('.')[0].removesuffix('.self')}" if "." in name else path


def _strength(site: Site, match: Match) -> tuple[bool, bool, str]:
    return match == "name", site.kind == "references", site.kind
