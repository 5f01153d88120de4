"""A call or a class, as the frameworks look at it."""

import re
from dataclasses import dataclass
from typing import TYPE_CHECKING

from tree_sitter import Node

from tenure.languages.builder import line_of, parts, text
from tenure.languages.python.annotations import last_name, string_value
from tenure.model.summary import CONSTANT_OR, JOINED, MEMBER, NAME, TEXT, UNKNOWN, Expr

if TYPE_CHECKING:
    from tenure.languages.python.expressions import Expressions

_FORMAT_FIELD = re.compile(r"%(?:\(\w+\))?[sd]|\{\w*\}")
_MAX_DEPTH = 8


@dataclass(slots=True)
class Call:
    walker: "Expressions"
    node: Node
    name: str
    """The last name of what is called."""
    value: Expr

    @property
    def receiver(self) -> Expr:
        """What a method is called on."""
        callee: Expr = self.value[1]
        return callee[1] if callee[0] == MEMBER else UNKNOWN

    @property
    def receiver_node(self) -> Node | None:
        return self.node.named_children[0].child_by_field_name("object")

    def origin(self) -> str:
        """The dotted name of what is called, with its first part as it was imported; empty if that is no import."""
        return origin_of(self.walker, self.node.named_children[0])

    def written(self, position: int | None, keyword: str = "") -> Node | None:
        arguments = parts(self.node.child_by_field_name("arguments"))
        for argument in arguments:
            if argument.type == "keyword_argument" and text(argument.named_children[0]) == keyword:
                return argument.named_children[-1]
        return arguments[position] if position is not None and position < len(self.value[2]) <= len(arguments) else None

    def argument(self, position: int | None, keyword: str = "") -> Expr:
        positional = self.value[2][position] if position is not None and position < len(self.value[2]) else UNKNOWN
        found: Expr = dict(self.value[3]).get(keyword, positional)
        return found

    def text(self, position: int | None, keyword: str = "") -> Expr:
        return text_of(self.walker, self.written(position, keyword))

    def mark(self, mark: Expr) -> None:
        self.walker.out.mark(self.walker.scope.owner, line_of(self.node), mark)


def origin_of(walker: "Expressions", node: Node) -> str:
    if node.type not in ("identifier", "attribute"):
        return ""
    first, dot, rest = text(node).partition(".")
    return walker.imported[first] + dot + rest if first in walker.imported else ""


def strings_in(node: Node | None) -> tuple[str, ...]:
    return tuple(filter(None, map(string_value, parts(node))))


def text_of(walker: "Expressions", node: Node | None, depth: int = 0) -> Expr:
    """A string as it is put together. A part that turns out to be no constant shows as `{its_name}`."""
    if node is None or node.type == "none":
        return (TEXT, "")
    if depth < _MAX_DEPTH and (pieces := _pieces(walker, node, depth + 1)) is not None:
        return pieces[0] if len(pieces) == 1 else (JOINED, *pieces)
    value = UNKNOWN
    if node.type in ("identifier", "attribute") and re.fullmatch(r"[\w.]{1,200}", dotted := text(node)):
        first, *rest = dotted.split(".")
        value = walker.local(first) or (NAME, first)
        for name in rest:
            value = (MEMBER, value, name)
    return (CONSTANT_OR, value, f"{{{last_name(node) or 'value'}}}")


def _pieces(walker: "Expressions", node: Node, depth: int) -> list[Expr] | None:
    inner = parts(node)
    if node.type == "string":
        return [
            text_of(walker, part.named_child(0), depth) if part.type == "interpolation" else (TEXT, _unescaped(part))
            for part in inner[1:-1]
        ] or [(TEXT, "")]
    operator = node.children[1].type if node.type == "binary_operator" else ""
    if operator == "+" or node.type in ("concatenated_string", "parenthesized_expression"):
        return [text_of(walker, part, depth) for part in inner]
    template, given = None, []
    if operator == "%":
        template, given = string_value(inner[0]), parts(inner[-1]) if inner[-1].type == "tuple" else inner[-1:]
    elif node.type == "call" and last_name(node) == "format":
        template, given = string_value(inner[0].named_child(0)), parts(inner[-1])
    if template is None:
        return None
    first, *between = _FORMAT_FIELD.split(template)
    pieces: list[Expr] = [(TEXT, first)]
    for position, after in enumerate(between):
        pieces += [
            text_of(walker, given[position], depth) if position < len(given) else (TEXT, "{value}"),
            (TEXT, after),
        ]
    return pieces


def _unescaped(content: Node) -> str:
    is_formatted = content.parent is not None and "f" in text(content.parent.named_children[0]).lower()
    return text(content).replace("{{", "{").replace("}}", "}") if is_formatted else text(content)
