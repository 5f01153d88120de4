"""The names that a file uses, as the file itself sees them: with the module that each is taken from."""

import re
from collections import defaultdict
from collections.abc import Mapping
from functools import cache
from typing import NamedTuple

from tenure.graph import Graph
from tenure.languages import language_of
from tenure.model.summary import BUILTIN, IMPORT, MEMBER, NAME, Entry, Expr, options


class Mention(NamedTuple):
    kind: str
    source: str
    line: int
    word: str
    specifier: str | None
    """The module that it comes from, if it is imported or is a member of what is."""
    names: tuple[str, ...]
    """From that module down. Otherwise only its own name."""
    is_member: bool


class Mentions:
    """Reads each file's summary once."""

    def __init__(self, graph: Graph) -> None:
        self._graph = graph
        self.of = cache(self._read_mentions)
        self.by_leaf = cache(self._mentions_by_leaf)
        self.roots = cache(self._find_roots)

    def _read_mentions(self, path: str) -> list[Mention]:
        if self._graph.symbol(path) is None:
            return []
        if self._graph.published:
            return [_published_mention(path, *use) for use in self._graph.published.note("uses", path) or ()]
        entries, uses = self._graph.summary_parts(path)
        found = []
        for kind, owner, line, expr in uses:
            if expr and expr[0] in (NAME, MEMBER, IMPORT, BUILTIN):
                word = (expr[2] or expr[1]) if expr[0] in (MEMBER, IMPORT) else re.split(r"[#.]", expr[1])[-1]
                specifier, names = _origin(expr, entries) or (None, (word,))
                source = f"{path}::{owner}" if owner else path
                found.append(Mention(kind, source, line, word, specifier, names, expr[0] == MEMBER))
        return found

    def _find_roots(self, path: str) -> set[str]:
        """The first word of each name that a file takes from a module."""
        origins = {(each.specifier, each.names[:1]) for each in self.of(path) if each.specifier is not None}
        return {word for specifier, names in origins for word in [*dotted(specifier), *names][:1]}

    def _mentions_by_leaf(self, path: str) -> dict[str, list[Mention]]:
        found = defaultdict(list)
        for each in self.of(path):
            found["".join(each.names[-1:])].append(each)
        return dict(found)


def _published_mention(path: str, source: str, line: int, kind: str, module: str, names: list[str]) -> Mention:
    """A published graph keeps only those of what is outside."""
    language = language_of(path)
    specifier = module.removeprefix(f"{language.name}:") if language and not module.endswith("/") else module
    named = tuple(names[1:] if names[:1] == ["default"] else names)
    return Mention(kind, source, line, (specifier, *named)[-1], specifier, named, len(names) > 1)


def _origin(expr: Expr, entries: Mapping[str, Entry], depth: int = 0) -> tuple[str, tuple[str, ...]] | None:
    """The module that an expression is taken from, and the names that lead from it."""
    if expr[0] == IMPORT:
        return expr[1], (expr[2],) if expr[2] not in ("", "default") else ()
    if expr[0] == MEMBER and (origin := _origin(expr[1], entries, depth)):
        return origin[0], (*origin[1], expr[2])
    if expr[0] == NAME and expr[1] in entries and not depth:
        imports = (each for each in options(entries[expr[1]][0]) if each[0] == IMPORT)
        return next((_origin(each, entries, 1) for each in imports), None)
    return None


def dotted(name: str) -> list[str]:
    return [part for part in re.split(r"[./]", name.removeprefix("node:")) if part]
