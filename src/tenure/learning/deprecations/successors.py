"""Find the symbol that a notice means by the successor that it names."""

import re
from collections.abc import Sequence
from functools import cached_property
from itertools import takewhile

from tenure.graph import Graph
from tenure.graph.view import module_name
from tenure.languages import language_of
from tenure.learning.deprecations.reading import may_deprecate
from tenure.model.deprecations import split_usage
from tenure.model.graph import Symbol

_DOTTED = re.compile(r"(?:new )?(\.?[\w$]+(?:\.[\w$]+)*)(?:<.*>)?(?:\(([^()]*)\))?=?")
_RECEIVERS = ("", "self", "this", "cls")
_MOST_NAMESAKES = 200


class Successors:
    def __init__(self, graph: Graph) -> None:
        self._graph = graph

    def of(self, deprecated: str, written: Sequence[str]) -> str | None:
        """An id if the first of these is surely one thing in the project, and else that name as it is written."""
        if not written:
            return None
        id, _ = split_usage(deprecated)
        if written[0].startswith("(") and written[0].endswith(")"):
            return id + written[0] if id + written[0] != deprecated else None
        name = _DOTTED.fullmatch(re.sub("#|::", ".", written[0]))
        if not name:
            return written[0]
        found = self._symbol(id, name[1].split("."), is_type=written[0].endswith(">"))
        if found == id:
            # Another way to call the same function is of use only as it is written.
            return written[0] if name[2] else None
        return found or written[0]

    def _symbol(self, id: str, dotted: list[str], *, is_type: bool) -> str | None:
        path, _, own = id.partition("::")
        owner, _, own_leaf = own.rpartition(".")
        *before, leaf = dotted
        if before and before[0] in self._packages:
            return None
        namesakes = self._graph.named(leaf)
        language = language_of(path)
        found = [
            each
            for each in namesakes[:_MOST_NAMESAKES]
            if may_deprecate(each.path) and language_of(each.path) is language
        ]
        if len(before) <= 1 and "".join(before) in (*_RECEIVERS, owner) and owner:
            members = [each for each in found if each.name == f"{owner}.{leaf}"]
            has_owner = self._graph.symbol(f"{path}::{owner}") is not None
            members = [each for each in members if each.path == path or not has_owner]
            if len(members) == 1 and (members[0].id != id or before):
                return members[0].id
            if not has_owner:  # a member that went with its class is as likely to be meant as any namesake
                return None
        others = [each for each in found if each.id != id and not (is_type and each.kind == "function")]
        fitting = [each for each in others if _fits(each, before)]
        if not fitting and before and not before[-1][:1].isupper():
            fitting = [each for each in others if each.name == leaf and _may_be_an_alias(before, each)]
        if not fitting:
            # A module that it has moved to.
            moved = [each for each in self._graph.named(own_leaf) if may_deprecate(each.path) and each.id != id]
            fitting = [each for each in moved if each.name == own and _fits(each, dotted)]
        if not fitting:
            return id if leaf == own_leaf and "".join(before) in (*_RECEIVERS, owner) else self._module(dotted)
        nearness = {each.id: (each.path == path, _shared_folders(each.path, path)) for each in fitting}
        best = [each for each, near in nearness.items() if near == max(nearness.values())]
        return best[0] if len(best) == 1 else None

    def _module(self, dotted: list[str]) -> str | None:
        tail = "." + ".".join(dotted)
        found = [path for path in self._graph.listing.paths if dotted[-1] in path] if len(dotted) > 1 else []
        found = [path for path in found if language_of(path) and f".{module_name(path)}".endswith(tail)]
        return found[0] if len(found) == 1 else None

    @cached_property
    def _packages(self) -> set[str]:
        return set(self._graph.packages())


def _shared_folders(one: str, other: str) -> int:
    pairs = zip(one.split("/")[:-1], other.split("/")[:-1], strict=False)
    return len(list(takewhile(lambda pair: pair[0] == pair[1], pairs)))


def _fits(symbol: Symbol, before: list[str]) -> bool:
    """Whether what is written before a name is the symbol's class, its module, or both."""
    owners = symbol.name.split(".")[:-1]
    if not before:
        return not owners
    whole = [*module_name(symbol.path).split("."), *owners]
    if owners:
        return before[-1] == owners[-1]
    return whole[-len(before) :] == before


def _may_be_an_alias(before: list[str], symbol: Symbol) -> bool:
    """A package passes on the names of its modules, and is often imported under a letter or two, as in `z.core.x`."""
    folders = module_name(symbol.path).split(".")
    return all(part in folders or (at == 0 and 0 < len(part) <= 2) for at, part in enumerate(before))
