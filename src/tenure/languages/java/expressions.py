"""Java's types, expressions and statements."""

from tree_sitter import Node

from tenure.languages.builder import Builder, parts
from tenure.languages.java import CONSTRUCTOR
from tenure.languages.walker.declarations import Base, Declarations
from tenure.languages.walker.expressions import overload
from tenure.model.summary import (
    ELEMENT,
    IMPORT,
    MEMBER,
    PRIMITIVE,
    SELF,
    SUPER,
    UNKNOWN,
    Expr,
    builtin,
    either,
)

_PRIMITIVES = ("integral_type", "floating_point_type", "boolean_type", "void_type")
_LITERALS = ("string_literal", "true", "false", "decimal_integer_literal", "character_literal")
_BLOCKS = ("block", "constructor_body", "for_statement", "try_with_resources_statement", "catch_clause", "switch_rule")


def namespace(package: str) -> str:
    return f"jvm:{package}/"


class JavaExpressions(Declarations):
    has_overloads = True

    def __init__(self, out: Builder) -> None:
        super().__init__(out)
        self.handlers |= {
            **dict.fromkeys((*_PRIMITIVES, *_LITERALS), lambda node: PRIMITIVE),
            **dict.fromkeys(_BLOCKS, self._statements),
            **dict.fromkeys(("binary_expression", "unary_expression", "update_expression"), self.primitive),
            **dict.fromkeys(("type_identifier", "scoped_type_identifier", "generic_type"), self._type),
            **dict.fromkeys(("annotated_type", "parenthesized_expression", "wildcard"), self._last),
            **dict.fromkeys(("local_variable_declaration", "resource"), self._local),
            "array_type": lambda node: builtin("Array", self.value(node.child_by_field_name("element"))),
            "identifier": self.name,
            "this": lambda node: self.this(),
            "super": lambda node: (SUPER, self.scope.holder.key) if self.scope.holder else UNKNOWN,
            "field_access": self._field,
            "method_invocation": self._invocation,
            "method_reference": self._method_reference,
            "object_creation_expression": self._creation,
            "explicit_constructor_invocation": self._constructor_call,
            "array_creation_expression": lambda node: builtin("Array", self._first(node)),
            "array_access": lambda node: (ELEMENT, self._first(node)),
            "cast_expression": self._first,
            "assignment_expression": self._assignment,
            "ternary_expression": lambda node: either(*[self.value(part) for part in parts(node)][1:]),
            "instanceof_expression": self._instance_of,
            "type_pattern": self._pattern,
            "lambda_expression": self._lambda,
            "enhanced_for_statement": self._for_each,
            "catch_formal_parameter": self._caught,
            "return_statement": self.returning,
        }

    def _statements(self, node: Node) -> Expr:
        self.block(node)
        return UNKNOWN

    def _first(self, node: Node) -> Expr:
        return next(iter([self.value(part) for part in parts(node)]), UNKNOWN)

    def _last(self, node: Node) -> Expr:
        return [UNKNOWN, *map(self.value, parts(node))][-1]

    # Types

    def base(self, node: Node) -> Base:
        """A written type: its last name, the class, and its arguments."""
        inner = parts(node)
        if node.type == "generic_type":
            return self.base(inner[0])._replace(arguments=tuple(map(self.value, parts(inner[-1]))))
        if not inner:
            return Base(node, self.type_named(self.word(node)))
        if node.type == "annotated_type":
            return self.base(inner[-1])
        outer, name = self.word(inner[0]), self.word(inner[-1])
        if not outer.rpartition(".")[2][:1].isupper():
            return Base(inner[-1], (IMPORT, namespace(outer), name))
        return Base(inner[-1], (MEMBER, self.base(inner[0]).cls, name))

    def _type(self, node: Node) -> Expr:
        return UNKNOWN if self.word(node) == "var" else self.instance(*self.base(node))

    # Members and calls

    def _field(self, node: Node) -> Expr:
        receiver, place = node.child_by_field_name("object"), node.child_by_field_name("field")
        if receiver is None or place is None:
            return self.children(node)
        if place.type != "this":
            return self.member(self.value(receiver), place)
        holder = self.scope.holder
        while holder and holder.key.rpartition(".")[2] != self.word(receiver):
            holder = holder.outer
        return (SELF, holder.key) if holder else UNKNOWN

    def _arguments(self, node: Node) -> list[Expr]:
        return [self.value(argument) for argument in parts(node.child_by_field_name("arguments"))]

    def _invocation(self, node: Node) -> Expr:
        written, place = node.child_by_field_name("object"), node.child_by_field_name("name") or node
        receiver, arguments = self.value(written), self._arguments(node)
        name = overload(self.word(place), len(arguments))
        types = [self.value(part) for part in parts(node.child_by_field_name("type_arguments"))]
        return self.call((MEMBER, receiver, name) if written else self.unqualified(name), place, arguments, (), types)

    def _method_reference(self, node: Node) -> Expr:
        receiver, place = self.value(node.named_child(0)), node.children[-1]
        return (
            receiver
            if place.type == "new"
            else self.mention(place, (MEMBER, receiver, overload(self.word(place), None)))
        )

    def _creation(self, node: Node) -> Expr:
        base = self.base(node.child_by_field_name("type") or node.named_children[0])
        made = self.call(base.cls, base.place, self._arguments(node), (), base.arguments)
        body = node.named_children[-1]
        return (
            self.declare_anonymous(lambda: self.children(body), lambda: [base]) if body.type == "class_body" else made
        )

    def _constructor_call(self, node: Node) -> Expr:
        place = node.child_by_field_name("constructor") or node
        return self.call((MEMBER, self.value(place), CONSTRUCTOR), place, self._arguments(node))

    def _lambda(self, node: Node) -> Expr:
        listed = node.child_by_field_name("parameters")
        written = [listed] if listed and listed.type == "identifier" else parts(listed)
        parameters = [
            (self.word(each.child_by_field_name("name") or each), self.value(each.child_by_field_name("type")))
            for each in written
        ]
        return self.closure(parameters, node.child_by_field_name("body"))

    # Locals

    def _local(self, node: Node) -> Expr:
        written = node.child_by_field_name("type")
        if written is None:
            return self.children(node)
        declared = self.value(written)
        for each in node.children_by_field_name("declarator") or [node]:
            value = self.value(each.child_by_field_name("value"))
            self.variable(self.word(each.child_by_field_name("name") or each), with_dimensions(each, declared), value)
        return UNKNOWN

    def _assignment(self, node: Node) -> Expr:
        target, value = (self.value(node.child_by_field_name(side)) for side in ("left", "right"))
        self.expect(value, target)
        return target

    def _instance_of(self, node: Node) -> Expr:
        self.value(node.child_by_field_name("left"))
        tested = self.value(node.child_by_field_name("right") or node.child_by_field_name("pattern"))
        if place := node.child_by_field_name("name"):
            self.let(self.word(place), tested)
        return PRIMITIVE

    def _pattern(self, node: Node) -> Expr:
        inner = parts(node)
        return self.let(self.word(inner[-1]), self.value(inner[0]))

    def _caught(self, node: Node) -> Expr:
        listed = [part for each in parts(node) if each.type == "catch_type" for part in parts(each)]
        return self.let(self.word(node.child_by_field_name("name") or node), either(*map(self.value, listed)))

    def _for_each(self, node: Node) -> Expr:
        mark = self.mark()
        declared, source = (self.value(node.child_by_field_name(field)) for field in ("type", "value"))
        self.variable(self.word(node.child_by_field_name("name") or node), declared, (ELEMENT, source))
        self.value(node.child_by_field_name("body"))
        self.unwind(mark)
        return UNKNOWN


def with_dimensions(declarator: Node, declared: Expr) -> Expr:
    """`Order all[]` declares an array."""
    return builtin("Array", declared) if declarator.child_by_field_name("dimensions") else declared
