"""What names and types mean in C and C++.

All that has linkage is declared in a namespace, C's in the global one, so a call finds a definition that its file
never includes.
"""

from collections.abc import Sequence
from typing import NamedTuple

from tree_sitter import Node

from tenure.languages.builder import MAX_NESTING, Builder
from tenure.languages.walker.declarations import Base, Declarations
from tenure.languages.walker.expressions import overload
from tenure.languages.walker.scopes import first
from tenure.model.summary import (
    ARITY,
    BUILTIN,
    FIRST,
    IMPORT,
    INSTANCE,
    MEMBER,
    NAME,
    PRIMITIVE,
    STARS,
    UNKNOWN,
    Expr,
    call,
)

GLOBAL = "c:/"
PROTOTYPE = f"{ARITY}?"
"""After the name of a function: its declaration, which a call refers to, and does not run."""

WRITTEN_TYPES = ("type_identifier", "template_type", "qualified_identifier")

_TEMPLATES = ("template_type", "template_function", "template_method")
_PLAIN_NAMES = ("identifier", "field_identifier", "type_identifier")
_MAX_VISIBLE = 16


class Path(NamedTuple):
    """A name that may be qualified."""

    names: list[str]
    """The first is empty after a leading `::`."""
    place: Node
    arguments: Node | None
    """The template arguments of the last name."""


def within(namespace: str, names: Sequence[str]) -> str:
    outer = namespace.removesuffix("/")
    return f"{outer}{'' if namespace == GLOBAL else '.'}{'.'.join(names)}/"


class CNames(Declarations):
    inherits_types = True

    def __init__(self, out: Builder, *, is_cpp: bool, is_header: bool) -> None:
        super().__init__(out)
        self.is_cpp, self.is_header = is_cpp, is_header
        self.visible = [GLOBAL]
        """The namespaces that a bare name is looked for in, innermost first."""
        self.own: dict[tuple[str, str], Expr] = {}
        """What this file gives each name of each namespace."""
        self.handlers |= {
            **dict.fromkeys(("primitive_type", "sized_type_specifier"), lambda node: PRIMITIVE),
            **dict.fromkeys(("type_identifier", "template_type"), self.type_of),
            "type_descriptor": lambda node: self.type_of(node.child_by_field_name("type")),
        }

    def path(self, node: Node) -> Path:
        if node.type in _PLAIN_NAMES:
            return Path([self.word(node)], node, None)
        names: list[str] = []
        while len(names) < MAX_NESTING:
            if node.type == "qualified_identifier" and (rest := node.child_by_field_name("name")):
                scope = node.child_by_field_name("scope")
                names.append(self.word(scope.child_by_field_name("name") or scope) if scope else "")
                node = rest
            elif node.type == "dependent_name" and node.named_child_count:
                node = node.named_children[0]
            else:
                break
        place = (node.type in _TEMPLATES and node.child_by_field_name("name")) or node
        name = "operator" if place.type == "operator_cast" else "".join(self.word(place).split())
        return Path([*names, name], place, node.child_by_field_name("arguments"))

    def outermost(self, name: str) -> list[Expr]:
        found: list[Expr] = []
        for namespace in self.visible[-_MAX_VISIBLE:]:
            if own := self.own.get((namespace, name)):
                return [own]
            found.append((BUILTIN, name) if namespace == "c:std/" else (IMPORT, namespace, name))
        return [(NAME, name), *found] if self.out.is_bound(STARS) else found

    def named(self, names: Sequence[str]) -> Expr:
        """The type or the namespace that a path means."""
        if names[0] == "std":
            return (BUILTIN, names[-1])
        if names[0]:
            root, rest = self.type_named(names[0]), names[1:]
        else:
            root, rest = (IMPORT, GLOBAL, ""), names[1:]
        if not rest:
            return root
        found = list(root[1:] if root[0] == FIRST else [root])
        for name in rest:
            found = [(MEMBER, each, name) for each in found]
        return first(*found)

    def base(self, node: Node) -> Base:
        path = self.path(node)
        return Base(path.place, self.named(path.names), tuple(self.inside(path.arguments)))

    def type_of(self, node: Node | None) -> Expr:
        """A value of a written type. A pointer, a reference or an array counts as what it leads to."""
        if node is None or (kind := node.type) == "placeholder_type_specifier":
            return UNKNOWN
        if kind not in WRITTEN_TYPES:
            return self.value(node)
        if kind == "type_identifier" and (name := self.word(node)) not in ("", "std"):
            return self.instance(node, self.type_named(name))
        base = self.base(node)
        if kind == "qualified_identifier" and self.word(base.place).endswith("iterator"):
            return (FIRST, self.instance(*base), self._iterator(node))
        return self.instance(*base)

    def _iterator(self, node: Node) -> Expr:
        """`vector<Item>::iterator` is what such a vector's `begin` gives."""
        names, inner = self.path(node).names, node
        while (rest := inner.child_by_field_name("name")) and rest.type == "qualified_identifier":
            inner = rest
        scope = inner.child_by_field_name("scope") or inner
        arguments = tuple(self.inside(scope.child_by_field_name("arguments")))
        return call((MEMBER, (INSTANCE, self.named(names[:-1] or names), arguments), overload("begin", None)))
