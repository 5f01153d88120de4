"""The tables whose shape a change touches: through a model, a schema or a migration."""

import re
from collections.abc import Collection, Iterable, Iterator, Sequence

from tenure.graph.neighbours import Neighbours
from tenure.graph.view import Graph
from tenure.languages import language_of
from tenure.languages.decoding import decoded
from tenure.model.marks import MARK
from tenure.model.regex import regex
from tenure.model.summary import JOINED, PLACED, TEXT, Expr, Use
from tenure.store.index_reader import Node

_MIGRATION = regex(r"(?:^|/)(?:migrations?|migrate|alembic)/", re.IGNORECASE)
_SHAPES = ("class", "variable", "field")
_COMMENT = regex(r"(?:--|//).*")
# In a statement that is spaced out. After either sign comes a temporary table or a variable.
_WORD = regex(r"(?<![#@] )\b\w+")
_STATEMENT_END = regex(r";|^[ \t]*\}", re.MULTILINE)


def is_schema(path: str) -> bool:
    """Whether a file is in a language that only describes tables."""
    language = language_of(path)
    return language is not None and language.is_schema


def tables_shaped_by(near: Neighbours, changed: Sequence[Node], wholes: Collection[str]) -> list[Node]:
    """A schema is one node, so all its tables count only if it is among `wholes`."""
    graph = near.graph
    if not graph.has_wired("table"):
        return []
    own = [node for node in changed if not node.is_test and node.kind not in ("route", "table")]
    schemas = [node.key for node in own if not node.name and node.id in wholes and is_schema(node.path)]
    steps = [node.key for node in own if _MIGRATION.search(node.path) and not is_schema(node.path)]
    tables = {link[1] for link in graph.links_from([*schemas, *steps], ["writes", "references"])}
    shapes = {node.key for node in own if node.kind in _SHAPES}
    # A field is a column, or a setting such as `Order.Meta.db_table`.
    holders = {(graph.key_beside(node.key), node.name.rpartition(".")[0]) for node in own if node.kind == "field"}
    shapes |= {graph.key_beside(file, holder.removesuffix(".Meta")) for file, holder in holders}
    return _nodes(near, tables | _mapped(graph, shapes))


def lost_columns(graph: Graph, fields: Sequence[str]) -> list[str]:
    """The ids of the tables of the classes that had these fields."""
    near = Neighbours(graph)
    holders = near.named({id.rpartition(".")[0].removesuffix(".Meta") for id in fields})
    return [table.id for table in _nodes(near, _mapped(graph, {holder.key for holder in holders}))]


def _mapped(graph: Graph, shapes: set[int]) -> set[int]:
    """The tables of these models and of their heirs, which have their columns too."""
    level = seen = {(model, table) for model, table, _, _ in graph.links_from_models()} if shapes else set()
    while level:
        bases: dict[int, list[int]] = {}
        for heir, base, _, _ in graph.links_from({model for model, _ in level}, ["inherits"]):
            bases.setdefault(heir, []).append(base)
        level = {(base, table) for model, table in level for base in bases.get(model, ())} - seen
        seen = seen | level
    return {table for model, table in seen if model in shapes}


def _nodes(near: Neighbours, keys: Iterable[int]) -> list[Node]:
    wired = near.load([key for key in keys if not near.graph.key_beside(key)])
    return [node for node in wired if node.kind == "table"]


def left_behind(graph: Graph, before: Sequence[Use], after: Sequence[Use]) -> Iterator[str]:
    """The ids of the tables that a file's code mapped, made or dropped on only one side of a change."""
    old, new = ({mark[1:] for kind, _, _, mark in uses if _shapes(kind, mark)} for uses in (before, after))
    for name, _ in old ^ new:
        if name[0] == TEXT:
            yield f"table:{name[1]}"
        elif pattern := _pattern(name):
            # Its name depended on its place. Only a table that no model maps now can be the one.
            mapped = {link[1] for link in graph.links_from_models()}
            fitting = [table.id for table in graph.wired("table") if re.fullmatch(f"table:{pattern}", table.id)]
            yield from (node.id for node in graph.nodes_by_id(fitting) if node.key not in mapped)


def restated(graph: Graph, before: tuple[bytes, Sequence[Use]], after: tuple[bytes, Sequence[Use]]) -> Iterator[str]:
    """The ids of the tables of the statements that only one side of a schema has."""
    old, new = dict(_statements(*before)), dict(_statements(*after))
    known = {table.id.lower(): table.id for table in graph.wired("table")}
    for statement in old.keys() ^ new.keys():
        if marks := (old if statement in old else new)[statement]:
            shaped = [mark for mark in marks if _shapes(MARK, mark) or mark[2] == "writes"]
            yield from (f"table:{mark[1][1]}" for mark in shaped)
        else:  # an index, a trigger or the like
            yield from filter(None, (known.get(f"table:{word}") for word in _WORD.findall(statement.lower())))


def _statements(content: bytes, uses: Iterable[Use]) -> Iterator[tuple[str, list[Expr]]]:
    """Each statement without its comments and layout, and its marks."""
    by_line: dict[int, list[Expr]] = {}
    for _, _, line, mark in uses:
        by_line.setdefault(line, []).append(mark)
    first = 1
    code = _COMMENT.sub("", decoded(content))
    for statement in _STATEMENT_END.split(code):
        last = first + statement.count("\n")
        first += statement[: len(statement) - len(statement.lstrip())].count("\n")
        plain = " ".join(re.findall(r"\w+|\S", statement))
        marks = [mark for line in range(first, last + 1) for mark in by_line.get(line, ())]
        yield plain, [mark for mark in marks if mark[1][1].lower() in statement.lower()]
        first = last


def _shapes(kind: str, mark: Expr) -> bool:
    return kind == MARK and mark[0] == "table" and mark[2] not in ("use", "temporary")


def _pattern(name: Expr) -> str:
    parts = name[1:] if name[0] == JOINED else [name]
    if any(part[0] not in (TEXT, PLACED) for part in parts):
        return ""
    return ".+".join(map(re.escape, re.split(r"\{\w+\}", "".join(part[1] for part in parts))))
