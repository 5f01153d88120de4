"""Tie names to the code, and find where that code is now."""

import posixpath
import re
from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, Literal, NamedTuple

from tenure.bases.hosted import HostedBase
from tenure.memory.projector import last_name
from tenure.model.deprecations import split_usage
from tenure.model.errors import AmbiguousNameError, UnknownNameError
from tenure.model.events import Anchor
from tenure.model.facts import Fact, plain
from tenure.model.graph import Symbol
from tenure.repo.paths import existing_path, is_folder
from tenure.repo.project import Project

if TYPE_CHECKING:
    from tenure.graph import Graph

_MOST_TWINS = 20
_MANY = "*"
"""Stands for more twins than are worth listing."""
_MOST_CANDIDATES = 10
_MOST_OFFERED = 3
_PARAMETER = re.compile(r"\(\w+\)$")
# What these kinds say stays true when their subject changes or goes.
_OUTLIVE_THEIR_SUBJECT = ("deprecation", "rejected")
# These name code as an example of a rule that is wider than it.
_CITE_EXAMPLES = ("convention", "preference")


class Whereabouts(NamedTuple):
    name: str
    state: Literal["same", "changed", "gone"]


def looks_like_code(name: str) -> bool:
    return " " not in name and re.search(r"::|[_/]|\w\.\w|[a-z][A-Z][a-z]", name) is not None


def without_parameter(name: str) -> str:
    bare, usage = split_usage(name)
    return bare if usage and "::" in bare else _PARAMETER.sub("", name)


class Code:
    """The project's code, as memory sees it. The graph is opened only when a symbol is in question."""

    def __init__(self, project: Project, graph: Callable[[], "Graph"]) -> None:
        self.project = project
        self.graph = graph
        self.is_known = not isinstance(project, HostedBase) or bool(project.row.graph)
        """False on a server's base with no graph, where names are taken as they are written."""

    def path(self, name: str) -> str | None:
        """A file or folder of the project, spelled the standard way, if that is what the name is."""
        if self.project.has_tree:
            return existing_path(self.project, name)
        path = posixpath.normpath(name.replace("\\", "/"))
        return path if self._published_kind(path) else None

    def is_folder(self, path: str) -> bool:
        return is_folder(self.project, path) or self._published_kind(path) == "folder"

    def _published_kind(self, path: str) -> str | None:
        published = self.graph().published if self.is_known and not self.project.has_tree else None
        return published.path_kind(path) if published else None

    def resolve(self, name: str, *, must_exist: bool) -> tuple[str, Anchor | None]:
        """The standard name of a symbol or path, with its anchor. A name that is neither stays as it is."""
        if not self.is_known:
            return name, None
        if path := self.path(name):
            symbol = self.graph().symbol(path) if not self.is_folder(path) else None
            return path, self._anchor(symbol) if symbol else Anchor(name=path)
        bare = without_parameter(name).removesuffix("()")
        if " " in bare and not bare.startswith("route:") and "::" not in bare:
            return name, None
        graph = self.graph()
        if bare in graph.packages():
            return name, None
        found = graph.find(bare)
        if len(found) > 1:
            candidates = [symbol.id for symbol in found[:_MOST_CANDIDATES]]
            raise AmbiguousNameError(f"{len(found)} things are called {name}.", "Name one of them:", candidates)
        if found:
            return found[0].id + name.removesuffix("()").removeprefix(bare), self._anchor(found[0])
        if must_exist and "::" in name:
            raise UnknownNameError(f"There is no {name}.", *self._nearest(bare))
        return name, None

    def offer(self, name: str) -> str:
        """A question that offers the names most like an unknown one, to follow a sentence. Empty if none is near."""
        from tenure.graph.suggestions import nearest

        near = nearest(self.graph(), without_parameter(name).removesuffix("()"))[1][:_MOST_OFFERED]
        return f" Did you mean {' or '.join(map(plain, near))}?" if near else ""

    def _nearest(self, name: str) -> tuple[str, list[str]]:
        from difflib import get_close_matches

        neighbours = [symbol.id for symbol in self.graph().symbols_in(name.partition("::")[0])]
        near = [symbol.id for symbol in self.graph().find(last_name(name))] + get_close_matches(name, neighbours)
        return "Did you mean:" if near else "Check the path and the name.", near[:_MOST_CANDIDATES]

    def _anchor(self, symbol: Symbol) -> Anchor:
        anchor = Anchor(name=symbol.id, fingerprint=symbol.fingerprint)
        if twins := [other.id for other in self._alike(symbol.fingerprint) if other.id != symbol.id]:
            anchor["twins"] = twins if len(twins) <= _MOST_TWINS else [_MANY]
        if "::" in symbol.id and len(self._namesakes(symbol.id)) == 1:
            anchor["unique"] = True
        return anchor

    def _namesakes(self, name: str) -> list[Symbol]:
        qualified = name.partition("::")[2]
        return [symbol for symbol in self.graph().find(qualified) if symbol.name == qualified]

    def _alike(self, fingerprint: str) -> list[Symbol]:
        return self.graph().with_fingerprint(fingerprint) if fingerprint else []

    def renewed(self, anchors: Sequence[Anchor]) -> list[Anchor]:
        """The anchors as the code stands now. One whose code is gone keeps only its name, and is tied to nothing."""
        renewed = []
        for anchor in anchors:
            name, state = self.locate(anchor)
            symbol = self.graph().symbol(name) if state != "gone" and "fingerprint" in anchor else None
            renewed.append(
                self._anchor(symbol) if symbol else Anchor(name=name, gone=True) if state == "gone" else anchor
            )
        return renewed

    def locate(self, anchor: Anchor) -> Whereabouts:
        name, fingerprint = anchor["name"], anchor.get("fingerprint", "")
        is_path = ":" not in name
        if anchor.get("gone") or not self.is_known or (is_path and self.path(name)):
            return Whereabouts(name, "same")
        if is_path and not fingerprint:
            return Whereabouts(name, "gone")
        if symbol := self.graph().symbol(name):
            return Whereabouts(name, "same" if symbol.fingerprint == fingerprint else "changed")
        if moved := self._moved(name, fingerprint, anchor.get("twins", [])):
            return Whereabouts(moved, "same")
        if anchor.get("unique") and len(namesakes := self._namesakes(name)) == 1:
            return Whereabouts(namesakes[0].id, "changed")
        return Whereabouts(name, "gone")

    def _moved(self, name: str, fingerprint: str, twins: Sequence[str]) -> str | None:
        """The one symbol that has the old body, and did not have it before."""
        path, _, qualified = name.partition("::")
        copies = {twin.partition("::")[2] for twin in twins} - {qualified}
        found = [each for each in self._alike(fingerprint) if each.id not in twins and each.name not in copies]
        found = [each for each in found if ("::" in each.id) == bool(qualified)]
        narrowings = [
            [each for each in found if each.name == qualified],
            [each for each in found if last_name(each.id) == last_name(name)],
        ]
        if _MANY not in twins:
            narrowings += [[each for each in found if each.path == path], found]
        return next((some[0].id for some in narrowings if len(some) == 1), None)

    def checked(self, fact: Fact, anchors: Sequence[Anchor]) -> Fact:
        """The fact with the present names of its code, and stale if that code has changed or gone."""
        places = {anchor["name"]: self.locate(anchor) for anchor in anchors}
        fact = replace(fact, about=renamed(fact.about, {name: place.name for name, place in places.items()}))
        if fact.status != "current" or fact.kind in _OUTLIVE_THEIR_SUBJECT:
            return fact
        troubles = [
            f"{plain(name)} {'is gone' if state == 'gone' else 'has changed'}"
            for name, state in places.values()
            if state == "gone" or (state == "changed" and fact.kind not in _CITE_EXAMPLES)
        ]
        return replace(fact, status="stale", reason=", ".join(troubles)) if troubles else fact


def renamed(names: Sequence[str], new_names: dict[str, str]) -> list[str]:
    bare = map(without_parameter, names)
    return [new_names.get(old, old) + name.removeprefix(old) for name, old in zip(names, bare, strict=True)]
