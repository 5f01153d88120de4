"""Annotations and attributes, in a form that no grammar shows through, and the routes and tables that they declare."""

import re
from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

from tree_sitter import Node

from tenure.languages.builder import line_of
from tenure.languages.walker.scopes import Scopes
from tenure.model import marks
from tenure.model.summary import Expr, Slot, either

ROUTERS = "<routers>"
"""The member of a class that holds the routers of its methods."""

_WORD_START = re.compile(r"(?<=[a-z\d])(?=[A-Z][a-z])")
_MAX_PATHS = 16


class Annotation(NamedTuple):
    name: str
    """Without its namespace."""
    place: Node
    arguments: Mapping[Slot, Sequence[Node]]
    """By position or keyword. A list gives its elements, and anything else itself."""

    def given(self, *slots: Slot) -> Sequence[Node]:
        """The first of these arguments that is there."""
        return next((self.arguments[slot] for slot in slots if slot in self.arguments), ())


def named(annotations: Iterable[Annotation], *names: str) -> Annotation | None:
    for each in annotations:
        if each.name in names:
            return each
    return None


def mark(walker: Scopes, place: Node, made: Expr) -> None:
    """Leave one of `model.marks` in the symbol that is being walked."""
    walker.out.mark(walker.scope.owner, line_of(place), made)


def open_routers(walker: Scopes, place: Node, prefixes: Sequence[Expr]) -> Expr:
    """Call it in a class whose methods are routes: they are served under each of the prefixes."""
    routers = [walker.out.router(walker.scope.key) for _ in prefixes[:_MAX_PATHS] or [marks.NO_TEXT]]
    for router, prefix in zip(routers, prefixes, strict=False):
        mark(walker, place, marks.prefix(router, prefix))
    return walker.out.bind(walker.scope.key_for(ROUTERS), either(*routers))


def mark_routes(
    walker: Scopes, place: Node, routers: Expr, methods: Sequence[str], paths: Sequence[Expr], handler: Expr
) -> None:
    """With no methods, a route takes all. With no paths, it is at the prefix. `routers` may be UNKNOWN: the root."""
    for path in paths[:_MAX_PATHS] or [marks.NO_TEXT]:
        mark(walker, place, marks.route(routers, tuple(methods) or (marks.ANY,), path, handler, is_sure=True))


def mark_model(walker: Scopes, place: Node, table: Expr) -> None:
    """Call it in a class that maps a table. `marks.table_of` then finds the name from the class or an instance."""
    walker.out.bind(walker.scope.key_for(marks.TABLE), table)
    mark(walker, place, marks.table(table, "model"))


def snake_case(name: str) -> str:
    """`PetType` is `pet_type`."""
    return _WORD_START.sub("_", name).lower()
