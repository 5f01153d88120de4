"""Type annotations, as expressions for the values that they describe."""

from functools import cache

import tree_sitter_python
from tree_sitter import Language, Node

from tenure.languages.builder import MAX_NESTING, parts, text
from tenure.languages.parsing import parsed
from tenure.languages.python.scopes import Scopes
from tenure.model.summary import (
    CLASS_OF,
    INSTANCE,
    IS_CLOSURE,
    MEMBER,
    NAME,
    PRIMITIVE,
    SELF,
    UNKNOWN,
    Expr,
    Shape,
    builtin,
    either,
)

_PRIMITIVES = {"str", "int", "bool", "float", "bytes", "complex", "Literal", "LiteralString", "TypeGuard", "TypeIs"}
_SAY_NOTHING = {"Any", "object", "Callable", "type", "Type", "Final", "ClassVar", "NoReturn", "Never", "TypeAlias"}
_WRAPPERS = {"Annotated", "ClassVar", "Final", "Required", "NotRequired", "ReadOnly", "InitVar", "Mapped"}
_MAX_QUOTED = 1000


@cache
def _grammar() -> Language:
    return Language(tree_sitter_python.language())


def kind_id(name: str) -> int | None:
    """The number of a type of node, which costs a third of what its name does."""
    return _grammar().id_for_node_kind(name, True)


def parse(source: bytes) -> Node:
    return parsed(_grammar(), source)


def last_name(node: Node | None) -> str:
    """`c` for `a.b.c`, `a.b.c(...)` and `a.b.c[...]`."""
    while node is not None and (kind := node.type) != "identifier":
        if kind in ("attribute", "member_type"):
            node = node.child(node.child_count - 1)
        elif kind in ("call", "subscript", "generic_type", "type", "decorator"):
            node = node.named_child(0)
        else:
            return ""
    return text(node) if node else ""


def string_value(node: Node | None) -> str | None:
    """The content of a plain string literal, with its escapes as written."""
    if node is None or node.type != "string":
        return None
    inner = node.named_children[1:-1]
    return None if any(part.type == "interpolation" for part in inner) else "".join(text(part) for part in inner)


def type_arguments(node: Node) -> list[Node]:
    """What stands between the brackets of `A[...]`."""
    inner = parts(node)[1:]
    return parts(inner[0]) if len(inner) == 1 and inner[0].type in ("type_parameter", "tuple") else inner


class Annotations(Scopes):
    def annotation(self, node: Node | None, quoted: Node | None = None) -> Expr:
        """A value of the type that `node` writes. `quoted` is the string that it was parsed from, if any."""
        if node is None:
            return UNKNOWN
        if self.depth > MAX_NESTING:
            self.out.too_deep(quoted or node)
            return UNKNOWN
        self.depth += 1
        value = self._annotation(node, quoted)
        self.depth -= 1
        return value

    def _annotation(self, node: Node, quoted: Node | None) -> Expr:
        kind = node.type
        if kind in ("identifier", "attribute", "member_type"):
            name = last_name(node)
            if name in _PRIMITIVES:
                return PRIMITIVE
            if name == "Self" and (holder := self.scope if self.scope.kind == "class" else self.scope.holder):
                return (SELF, holder.key)
            return UNKNOWN if name in _SAY_NOTHING else (INSTANCE, self._type_name(node, quoted), ())
        if kind in ("subscript", "generic_type"):
            return self._generic(node, quoted)
        if kind in ("type", "union_type", "binary_operator", "parenthesized_expression", "tuple"):
            return either(*[self.annotation(part, quoted) for part in parts(node)])
        if (source := string_value(node)) and len(source) < _MAX_QUOTED:
            statements = parts(parse(f"({source})".encode()))
            return either(*[self.annotation(part, quoted or node) for first in statements for part in parts(first)])
        return UNKNOWN

    def _type_name(self, node: Node, quoted: Node | None) -> Expr:
        names = text(node).split(".", MAX_NESTING)
        first = names[0].strip()
        value = self.local(first) or (NAME, first)
        for name in names[1:]:
            value = (MEMBER, value, name.strip())
        self.out.mention(self.scope.owner, quoted or node, value)
        return value

    def _generic(self, node: Node, quoted: Node | None) -> Expr:
        head, written = node.named_children[0], type_arguments(node)
        name = last_name(head)
        if name in _PRIMITIVES or not written:
            return PRIMITIVE
        if name == "Callable":
            return self._callable(written, quoted)
        if name in _WRAPPERS:
            if quoted is None:
                for extra in written[1:]:
                    self.metadata(extra)
            return self.annotation(written[0], quoted)
        arguments = tuple([self.annotation(argument, quoted) for argument in written])
        if name in ("Optional", "Union"):
            return either(*arguments)
        if name in ("type", "Type"):
            return (CLASS_OF, arguments[0])
        if name in ("tuple", "Tuple") and text(written[-1]) == "...":
            return builtin("Sequence", arguments[0])
        return (INSTANCE, self._type_name(head, quoted), arguments)

    def metadata(self, node: Node) -> None:
        """Walk an ordinary expression inside `Annotated[...]`."""
        raise NotImplementedError

    def _callable(self, written: list[Node], quoted: Node | None) -> Expr:
        key = self.out.unique(self.scope.key_for("<callable>"))
        listed = written[0].named_children[0] if written[0].type == "type" else written[0]
        types = parts(listed) if listed.type == "list" else []
        names = tuple(str(position) for position in range(len(types)))
        for name, node in zip(names, types, strict=True):
            self.out.bind(f"{key}({name})", self.annotation(node, quoted))
        self.out.bind(f"{key}()", self.annotation(written[-1], quoted))
        return self.out.define(key, Shape(IS_CLOSURE, parameters=names, typed=names))
