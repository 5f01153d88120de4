"""What the names in a followed base's fact mean here. They were written without this project's code at hand."""

import re
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

from tenure.model.deprecations import split_usage
from tenure.model.graph import Symbol

if TYPE_CHECKING:
    from tenure.graph import Graph

_MOST_NAMESAKES = 20
_DEFINITIONS = ("class", "interface", "type", "enum", "function")


def is_distinct(name: str) -> bool:
    """Of several words or parts, so that a namesake is unlikely to be a stranger."""
    return re.search(r"[a-zA-Z\d][_.][a-zA-Z]|[a-z\d][A-Z]|[A-Z]{2}[a-z]", name) is not None


def defined_here(graph: "Graph", names: Sequence[str], replacement: str | None) -> list[str]:
    """The ids of this project's symbols that bear one of the bare or dotted names."""
    found = []
    for name in names:
        bare, usage = split_usage(name.removesuffix("()"))
        if not re.fullmatch(r"[\w$.]+", bare):
            continue
        symbols = [each for each in graph.find(bare) if "::" in each.id and _may_be_meant(each, bare)]
        if symbols and bare not in graph.packages() and len(symbols) <= _MOST_NAMESAKES:
            successors = graph.find(replacement.removesuffix("()")) if replacement else []
            found += [each.id + (f"({usage})" if usage else "") for each in symbols if each not in successors]
    return found


def spellings(id: str) -> Iterator[str]:
    """How another project may have written a symbol's name: bare, or after some of its modules and classes."""
    path, _, name = id.partition("::")
    modules = [part for part in path.rpartition(".")[0].split("/") if part not in ("__init__", "index")]
    parts = [*modules, *name.split(".")]
    for at in range(len(parts)):
        yield ".".join(parts[at:])
        yield ".".join(parts[at:]) + "()"


def _may_be_meant(symbol: Symbol, name: str) -> bool:
    """A plain word, such as `moment`, is more likely a package than a variable or a method."""
    return not symbol.is_test and (is_distinct(name) or (symbol.name == name and symbol.kind in _DEFINITIONS))
