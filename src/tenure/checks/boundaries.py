"""Imports that one part of the project must not make.

A boundary is a deprecation or a rejection that has a scope, and is about a file or folder: the files in the scope must
not import it.
"""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence

from tenure.checks import outline
from tenure.checks.enforced import applies
from tenure.checks.inspection import Hit, Inspection
from tenure.graph import Graph
from tenure.graph.view import module_name
from tenure.memory.scopes import holds, scope_key
from tenure.model.facts import Fact, plain
from tenure.model.graph import Edge
from tenure.model.lessons import LEARNED

_OPEN_IMPORT = re.compile(r"\s*(?:from \S+ import \(|(?:import|export)(?: type| \w+,)? \{)")


def closed_parts(fact: Fact, graph: Graph) -> list[str]:
    """The files, folders and globs that a fact closes to its scope."""
    if not fact.scope or fact.kind not in ("deprecation", "rejected") or fact.origin == LEARNED:
        return []
    return [name for name in fact.about if "::" not in name and any(_is_in(name, path) for path in graph.listing.paths)]


def _is_in(part: str, path: str) -> bool:
    return holds(scope_key([part]), path) if "*" in part else f"{path}/".startswith(f"{part.rstrip('/')}/")


def forbidden_imports(inspection: Inspection) -> Iterator[Hit]:
    graph = inspection.diff.graph
    boundaries = [(fact, part) for fact in inspection.enforced.bans for part in closed_parts(fact, graph)]
    for path in inspection.paths(graph.is_source) if boundaries else ():
        binding = [(fact, part) for fact, part in boundaries if applies(fact, path) and not _is_in(part, path)]
        # An edge to a symbol may pass through a file that is open to this one, so only edges to files count.
        imports = [edge for edge in graph.edges_from_file(path) if edge.kind == "imports"] if binding else []
        for fact, part in binding:
            statements: dict[int, list[Edge]] = defaultdict(list)
            for edge in (each for each in imports if "::" not in each.target and _is_in(part, each.target)):
                statements[_statement(inspection.diff.lines(path), edge.line)].append(edge)
            what = f"{', '.join(map(plain, fact.scope))} must not import {plain(part)}."
            for line, edges in statements.items():
                is_new = all(_is_new(inspection, fact, edge) for edge in edges)
                yield Hit(inspection.enforced.finding(fact, "forbidden-import", path, line, what), is_new)


def _statement(lines: Sequence[str], line: int) -> int:
    """Where an import starts, if it gives each name a line."""
    heads = outline.enclosing(lines, line)[1:2]
    return heads[0] if heads and _OPEN_IMPORT.match(lines[heads[0]]) else line


def _is_new(inspection: Inspection, fact: Fact, edge: Edge) -> bool:
    """By the module's name if the line has it, and else by the names that it takes."""
    written = re.findall(r"[\w$]+", inspection.diff.line(edge.path, edge.line))
    stem = re.findall(r"[\w$]+", module_name(edge.target))[-1:]
    words = [word for word in stem if word in written] or written
    return any(inspection.is_new_word(fact, edge.path, edge.line, word) for word in words)
