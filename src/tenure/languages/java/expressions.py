"""Java's types, expressions and statements."""

import re

from tree_sitter import Node

from tenure.languages.builder import Builder, parts
from tenure.languages.java import CONSTRUCTOR
from tenure.languages.java.frameworks import mocks, streams, tables
from tenure.languages.java.walker import BOOLEAN, STRING, JvmWalker, first_class, namespace, operator_of, qualified
from tenure.languages.walker.declarations import Base
from tenure.languages.walker.expressions import overload
from tenure.languages.walker.scopes import first
from tenure.languages.walker.texts import MAY_BE_QUERY, Piece
from tenure.model.summary import (
    ELEMENT,
    IMPORT,
    INSTANCE,
    MEMBER,
    PRIMITIVE,
    SELF,
    UNKNOWN,
    Expr,
    builtin,
    either,
)

# A primitive is taken for its box. In the prelude, each box extends the next that it widens to.
_BOXES = {name: builtin(name.title()) for name in ("byte", "short", "long", "float", "double", "boolean")}
_BOXES |= {"int": builtin("Integer"), "char": builtin("Character")}
_PLAIN_TYPES = {"var": UNKNOWN, "String": STRING}
_PRIMITIVES = ("integral_type", "floating_point_type", "boolean_type", "void_type")
_INTEGERS = ("decimal_integer_literal", "hex_integer_literal", "octal_integer_literal", "binary_integer_literal")
_TESTS = {"==", "!=", "<", ">", "<=", ">=", "&&", "||"}
_FULL_NAME = re.compile(rb"(?:[a-z]\w*\.){1,12}[A-Z][A-Z\d_]*[a-z]\w*")
_MOST_DIMENSIONS = 4
_ESCAPES = {"\\n": "\n", "\\t": " ", "\\r": " "}
_BLOCKS = ("block", "constructor_body", "for_statement", "try_with_resources_statement", "catch_clause", "switch_rule")


class JavaExpressions(JvmWalker):
    def __init__(self, out: Builder) -> None:
        super().__init__(out)
        self._switched = UNKNOWN
        self.handlers |= {
            **dict.fromkeys(_PRIMITIVES, lambda node: _BOXES.get(self.word(node), PRIMITIVE)),
            **dict.fromkeys(_INTEGERS, lambda node: _BOXES["long" if self.word(node)[-1:] in "lL" else "int"]),
            **dict.fromkeys(("true", "false"), lambda node: BOOLEAN),
            **dict.fromkeys(("break_statement", "continue_statement"), lambda node: UNKNOWN),
            **dict.fromkeys(("type_pattern", "record_pattern_component"), self._pattern),
            **dict.fromkeys(_BLOCKS, self.statements),
            **dict.fromkeys(("unary_expression", "update_expression"), self.last_value),
            **dict.fromkeys(("scoped_type_identifier", "generic_type"), self._type),
            **dict.fromkeys(("annotated_type", "parenthesized_expression", "wildcard"), self.last_value),
            **dict.fromkeys(("local_variable_declaration", "resource"), self._local),
            "type_identifier": self._type_identifier,
            "character_literal": lambda node: _BOXES["char"],
            "decimal_floating_point_literal": lambda node: _BOXES["float" if self.word(node)[-1] in "fF" else "double"],
            "string_literal": self._string,
            "class_literal": lambda node: builtin("Class", self.first_value(node)),
            "binary_expression": self._binary,
            "array_type": lambda node: with_dimensions(node, self.value(node.child_by_field_name("element"))),
            "identifier": self.name,
            "this": lambda node: self.this(),
            "super": lambda node: self.above(),
            "field_access": self._field,
            "method_invocation": self._invocation,
            "method_reference": self._method_reference,
            "object_creation_expression": self._creation,
            "explicit_constructor_invocation": self._constructor_call,
            "array_creation_expression": lambda node: with_dimensions(node, self.first_value(node)),
            "array_access": lambda node: (ELEMENT, self.first_value(node)),
            "cast_expression": self._cast,
            "assignment_expression": self._assignment,
            "ternary_expression": lambda node: either(*self.inside(node)[1:]),
            "instanceof_expression": self._instance_of,
            "switch_expression": self._switch,
            "switch_label": self._case,
            "labeled_statement": lambda node: self.value(node.named_children[-1]),
            "lambda_expression": self._lambda,
            "enhanced_for_statement": self._for_each,
            "catch_formal_parameter": self._caught,
            "return_statement": self.returning,
        }

    # Strings and operators

    def _string(self, node: Node) -> Expr:
        if MAY_BE_QUERY.match(self.source, node.start_byte):
            tables.read_query(self, node, self.pieces(node))
        return STRING

    def _binary(self, node: Node) -> Expr:
        operator = operator_of(node)
        operands = _operands(node, operator)
        values = [STRING if each.type == "string_literal" else self.value(each) for each in operands]
        if operator == "+" and STRING in values:
            return self._string(node)
        if operator in _TESTS:
            return BOOLEAN
        # A sum may be a string, if its parts are.
        return PRIMITIVE if operator == "+" or not values else self.share(values[0])

    def pieces(self, node: Node) -> list[Piece]:
        found: list[Piece] = []
        for each in _operands(node, "+") if operator_of(node) == "+" else [node]:
            if each.type == "string_literal":
                written = [(part.type == "escape_sequence", self.word(part)) for part in each.named_children]
                found.append("".join([_ESCAPES.get(text, text[1:]) if escapes else text for escapes, text in written]))
            else:
                is_name = each.type in ("identifier", "field_access") and "(" not in self.word(each)
                found.append(self.value(each) if is_name else UNKNOWN)
        return found

    def _cast(self, node: Node) -> Expr:
        declared, value = self.field(node, "type"), self.field(node, "value")
        self.expect(value, declared)
        return declared

    # Types

    def base(self, node: Node) -> Base:
        """A written type: its last name, the class, and its arguments."""
        inner = parts(node)
        if not inner:
            return Base(node, self.type_named(self.word(node)))
        if node.type == "generic_type":
            place, cls, _ = self.base(inner[0])
            return Base(place, cls, tuple(self.inside(inner[-1])))
        if node.type == "annotated_type":
            return self.base(inner[-1])
        outer, name = self.word(inner[0]), self.word(inner[-1])
        if not outer.rpartition(".")[2][:1].isupper():
            return Base(inner[-1], (IMPORT, namespace(outer), name))
        return Base(inner[-1], (MEMBER, self.base(inner[0]).cls, name))

    def _type(self, node: Node) -> Expr:
        return self.instance(*self.base(node))

    def _type_identifier(self, node: Node) -> Expr:
        name = self.word(node)
        return _PLAIN_TYPES.get(name) or (INSTANCE, self.mention(node, self.type_named(name)), ())

    # Members and calls

    def _field(self, node: Node) -> Expr:
        receiver, place = node.child_by_field_name("object"), node.child_by_field_name("field")
        if receiver is None or place is None:
            return self.children(node)
        if _FULL_NAME.fullmatch(self.source, node.start_byte, node.end_byte):
            names = self.word(node).split(".")
            if not self.local(names[0]):
                return self.mention(place, qualified(names, first_class(names, 0)))
        if place.type != "this":
            return self.member(self.value(receiver), place)
        holder = self.scope.holder
        while holder and holder.key.rpartition(".")[2] != self.word(receiver):
            holder = holder.outer
        return (SELF, holder.key) if holder else UNKNOWN

    def _arguments(self, node: Node) -> list[Expr]:
        return self.inside(node.child_by_field_name("arguments"))

    def _invocation(self, node: Node) -> Expr:
        count = node.child_count  # 2 in `f(x)`, and 4 in `a.f(x)`
        written, place = (
            node.child_by_field_name("object") if count > 2 else None,
            node.child_by_field_name("name") or node,
        )
        receiver, arguments = self.value(written), self.inside(node.child_by_field_name("arguments"))
        tables.read_call(self, place, word := self.word(place), receiver, arguments)
        name = overload(word, len(arguments))
        types = self.inside(node.child_by_field_name("type_arguments")) if count > 4 else ()
        if is_taker := word in streams.TAKERS and arguments:
            streams.type_lambdas(self, receiver, arguments)
        made = self.call((MEMBER, receiver, name) if written else self.unqualified(name), place, arguments, (), types)
        if is_taker and word == "collect":
            return streams.collected(receiver, arguments[0], made)
        return mocks.result(self, word, made) if word in mocks.NAMES else made

    def _method_reference(self, node: Node) -> Expr:
        receiver, place = self.value(node.named_child(0)), node.children[-1]
        if place.type == "new":
            return receiver[1] if receiver[0] == INSTANCE else receiver
        tables.read_call(self, place, self.word(place), receiver, ())
        return self.mention(place, (MEMBER, receiver, overload(self.word(place), None)))

    def _creation(self, node: Node) -> Expr:
        base, inner = self.base(node.child_by_field_name("type") or node.named_children[0]), node.children
        if inner[0].is_named:  # `order.new Line()`
            base = base._replace(cls=(MEMBER, self.value(inner[0]), self.word(base.place)))
        made = self.call(base.cls, base.place, self._arguments(node), (), base.arguments)
        if inner[-1].type != "class_body":
            return made
        return self.declare_anonymous(lambda: self.children(inner[-1]), lambda: [base])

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
        target, value = self.field(node, "left"), self.field(node, "right")
        self.expect(value, target)
        return target

    def _instance_of(self, node: Node) -> Expr:
        self.value(node.child_by_field_name("left"))
        tested = self.value(node.child_by_field_name("right") or node.child_by_field_name("pattern"))
        if place := node.child_by_field_name("name"):
            self.let(self.word(place), tested)
        return BOOLEAN

    def _pattern(self, node: Node) -> Expr:
        inner = parts(node)
        return self.let(self.word(inner[-1]), self.value(inner[0])) if inner else UNKNOWN

    def _switch(self, node: Node) -> Expr:
        outer, self._switched = self._switched, self.share(self.value(node.child_by_field_name("condition")))
        if body := node.child_by_field_name("body"):
            self.block(body)
        self._switched = outer
        return UNKNOWN

    def _case(self, node: Node) -> Expr:
        """An enum's constants go without its name here."""
        for part in parts(node):
            if part.type == "identifier":
                name = self.word(part)
                self.mention(part, first((MEMBER, self._switched, name), self.unqualified(name)))
            else:
                self.value(part)
        return UNKNOWN

    def _caught(self, node: Node) -> Expr:
        listed = [part for each in parts(node) if each.type == "catch_type" for part in parts(each)]
        return self.let(self.word(node.child_by_field_name("name") or node), either(*map(self.value, listed)))

    def _for_each(self, node: Node) -> Expr:
        mark = self.mark()
        declared, source = self.field(node, "type"), self.field(node, "value")
        self.variable(self.word(node.child_by_field_name("name") or node), declared, (ELEMENT, source))
        self.value(node.child_by_field_name("body"))
        self.unwind(mark)
        return UNKNOWN


def with_dimensions(declarator: Node, declared: Expr) -> Expr:
    """`Order[] all` and `Order all[]` both declare an array."""
    if declarator.child_by_field_name("dimensions") is None:
        return declared
    written = declarator.children_by_field_name("dimensions")
    for _ in range(min(sum(max(each.child_count // 2, 1) for each in written), _MOST_DIMENSIONS)):
        declared = builtin("Array", declared)
    return declared


def _operands(node: Node, operator: str) -> list[Node]:
    """Those of a run of one operator, which may be far longer than a walk may go deep."""
    found = []
    while left := node.child_by_field_name("left"):
        if right := node.child_by_field_name("right"):
            found.append(right)
        if operator_of(left) != operator:
            return [left, *reversed(found)]
        node = left
    return [node, *reversed(found)] if found else []
