"""Swift's members, calls and closures.

Every argument goes by keyword: its label and a colon, or `_0:`, `_1:` and so on. Only a trailing closure goes by
position, and the parameter that takes one is listed first.
"""

from tree_sitter import Node

from tenure.languages.builder import Builder, child, first_child, last_child, parts
from tenure.languages.swift import CONSTRUCTOR
from tenure.languages.swift.types import SwiftTypes, type_in
from tenure.languages.walker.expressions import overload
from tenure.languages.walker.scopes import first
from tenure.model.summary import (
    CLASS_OF,
    ELEMENT,
    EXPECTED,
    EXTENDED,
    EXTENSION,
    FIRST,
    MEMBER,
    NAME,
    SUPER,
    UNKNOWN,
    Expr,
    builtin,
    call,
    either,
)

SUBSCRIPT = "subscript"
_STRINGS = ("line_string_literal", "multi_line_string_literal", "raw_string_literal")
# The grammar reads `a + f(x)` as `(a + f)(x)`, and `try f(x)` may come out likewise.
_OPERATIONS = frozenset(
    f"{name}_expression"
    for name in (
        *("additive", "multiplicative", "comparison", "equality", "conjunction", "disjunction", "infix", "prefix"),
        *("nil_coalescing", "range", "open_start_range", "ternary", "try", "await"),
    )
) | {"bitwise_operation"}
_VIEWS = ("List", "Group", "Section", "Table", "Menu", "Form", "Tab")
"""Those of SwiftUI that a project's models are often named like."""
_SHORTHAND = ("$0", "$1", "$2")
_MOST_ELEMENTS = 4


def is_implicit(node: Node) -> bool:
    """Whether it is `.name`, a member of the type that is wanted there."""
    return node.type == "prefix_expression" and first_child(node).type == "."


class SwiftExpressions(SwiftTypes):
    def __init__(self, out: Builder) -> None:
        super().__init__(out)
        self._wanted: dict[int, Expr] = {}
        """By where an implicit member starts: the type that it belongs to."""
        self.imported: set[str] = set()
        self.handlers |= {
            **dict.fromkeys(_STRINGS, lambda node: self.children(node) and builtin("String")),
            **dict.fromkeys(("try_expression", "await_expression", "directly_assignable_expression"), self.last_value),
            **dict.fromkeys(("call_expression", "constructor_expression"), self._call),
            "simple_identifier": self._name,
            "self_expression": lambda node: self.local("self") or self.this(),
            "super_expression": lambda node: self.above(),
            "navigation_expression": self._navigation,
            "prefix_expression": self._prefix,
            "postfix_expression": lambda node: self.value(first_child(node)),
            "as_expression": self.last_value,
            "macro_invocation": lambda node: self.value(child(node, "call_suffix")),
            "value_argument_label": lambda node: UNKNOWN,
            "lambda_literal": self._lambda,
            "array_literal": self._array,
            "tuple_expression": self._tuple,
            "ternary_expression": self._ternary,
            "nil_coalescing_expression": self._alike,
            "equality_expression": lambda node: self._alike(node) and UNKNOWN,
            "assignment": lambda node: self._alike(node) and UNKNOWN,
        }

    def word(self, node: Node) -> str:
        return self.source[node.start_byte : node.end_byte].decode("utf-8", "replace").strip("`")

    def want(self, node: Node, wanted: Expr) -> None:
        if self._is_led_by_type(node):
            self._wanted[node.start_byte] = wanted

    def _is_led_by_type(self, node: Node) -> bool:
        if node.type in ("array_literal", "ternary_expression"):
            return any(self.source.startswith(b".", each.start_byte) for each in node.named_children)
        return self.source.startswith(b".", node.start_byte)

    def _array(self, node: Node) -> Expr:
        wanted = self._wanted.get(node.start_byte)
        # A set of options is written as a list of itself.
        element = first((ELEMENT, wanted), wanted) if wanted else UNKNOWN
        return builtin("Array", either(*[self.given(each, element) for each in parts(node)][:_MOST_ELEMENTS]))

    def _ternary(self, node: Node) -> Expr:
        wanted = self._wanted.pop(node.start_byte, UNKNOWN)
        self.value(first_child(node))
        return either(*[self.given(each, wanted) for each in parts(node)[1:]])

    def given(self, node: Node | None, wanted: Expr) -> Expr:
        """Walk a value whose place asks for a type, which a closure or an implicit member needs."""
        if node:
            self.want(node, wanted)
        value = self.value(node)
        self.expect(value, wanted)
        return value

    def _alike(self, node: Node) -> Expr:
        left = self.value(first_child(node))
        return first(left, self.given(last_child(node), left))

    def _tuple(self, node: Node) -> Expr:
        fields, name = [], ""
        for at, each in enumerate(node.children):
            if node.field_name_for_child(at) == "name":
                name = self.word(each)
            elif each.is_named and not each.is_extra:
                fields.append((name, self.value(each)))
                name = ""
        return fields[0][1] if len(fields) == 1 else self.record(fields)

    # Members

    def _name(self, node: Node) -> Expr:
        name = self.word(node)
        if name == "Self":
            return (CLASS_OF, self.this())
        if local := self.local(name):
            return local
        if name.startswith("$") and not name[1:].isdecimal():  # a binding has the members of its property
            name = name[1:]
            if local := self.local(name):
                return local
        if name[:1].isupper():
            return self.mention(node, self.type_named(name))
        return self.mention(node, (FIRST, self.unqualified(name), self.unqualified(overload(name, None))))

    def _prefix(self, node: Node) -> Expr:
        if is_implicit(node) and last_child(node).type == "simple_identifier":
            return self.member(self._wanted.get(node.start_byte, UNKNOWN), last_child(node))
        return self.given(last_child(node), self._wanted.get(node.start_byte, UNKNOWN))

    def _operand(self, node: Node) -> Node:
        """What a suffix really belongs to. The operands before it are walked."""
        while node.type in _OPERATIONS and not is_implicit(node):
            *before, node = parts(node) or [last_child(node)]
            for each in before:
                self.value(each)
        return node

    def _navigation(self, node: Node) -> Expr:
        receiver, place = self.value(self._operand(first_child(node))), last_child(last_child(node))
        return receiver if self.word(place) == "self" else self.member(receiver, place)

    # Calls

    def _call(self, node: Node) -> Expr:
        function, suffixes = self._operand(first_child(node)), parts(last_child(node))
        trails = suffixes and suffixes[0].type == "lambda_literal" and function.type == "call_expression"
        if trails and not child(last_child(function), "lambda_literal"):  # the closure belongs to that call
            suffixes = [*parts(last_child(function)), *suffixes]
            function = self._operand(first_child(function))
        if suffixes and suffixes[0].type == "value_arguments" and self.source[suffixes[0].start_byte] == ord("["):
            receiver = self.value(function)
            for each in suffixes:
                self.value(each)
            return call((MEMBER, receiver, overload(SUBSCRIPT, None)))
        kind = function.type
        name = self.word(function) if kind == "simple_identifier" else ""
        if name == "defer":
            return self.children(last_child(node))
        trailing, labelled = self._arguments(suffixes)
        count, types = len(trailing) + len(labelled), ()
        receiver, place = UNKNOWN, function
        if kind == "navigation_expression":
            receiver = self.share(self.value(self._operand(first_child(function))))
            place = last_child(last_child(function))
            callee = self._method(receiver, self.word(place), count)
        elif kind == "prefix_expression" and is_implicit(function):
            receiver, place = self._wanted.get(function.start_byte, UNKNOWN), last_child(function)
            callee = self._method(receiver, self.word(place), count)
        elif kind == "user_type":
            place, callee, types = self.base(function)  # type: ignore[assignment]
        elif name in _VIEWS and trailing and not self.out.is_bound(name) and "SwiftUI" in self.imported:
            callee = UNKNOWN
        elif kind == "simple_identifier" and name != "Self":
            receiver = self.this()
            callee = self.local(name) or self._function(name, count)
        else:
            callee = self.value(function)
            if kind in ("array_literal", "dictionary_literal"):  # `[Order]()`
                inner = [self.instance(each, self.value(each)) for each in parts(function)]
                callee, types = builtin("Array" if len(inner) == 1 else "Dictionary")[1], tuple(inner)  # type: ignore[assignment]
        return self._made(callee, place, receiver, trailing, labelled, types)

    def _method(self, receiver: Expr, name: str, count: int) -> Expr:
        method = overload(name, count)
        if name == CONSTRUCTOR:
            return (
                first((MEMBER, receiver, method), (CLASS_OF, receiver))
                if receiver[0] != SUPER
                else (MEMBER, receiver, method)
            )
        return first((MEMBER, receiver, method), (NAME, EXTENSION + method), (MEMBER, receiver, name))

    def _function(self, name: str, count: int) -> Expr:
        method = overload(name, count)
        if name[:1].isupper():
            return first(self.type_named(name), (MEMBER, self.this(), method), (NAME, EXTENSION + method))
        members = [(MEMBER, self.this(), name), (NAME, EXTENSION + method)] if self.scope.holder else []
        return first(self.unqualified(method), *members)

    def _arguments(self, suffixes: list[Node]) -> tuple[list[Node], list[tuple[str, Node]]]:
        trailing, labelled, unlabelled, label = [], [], 0, ""
        for suffix in suffixes:
            if suffix.type == "value_arguments":
                for each in parts(suffix):
                    name, source = each.child_by_field_name("name"), each.child_by_field_name("value")
                    if source:
                        labelled.append((f"{self.word(name)}:" if name else f"_{unlabelled}:", source))
                        unlabelled += not name
            elif suffix.type == "simple_identifier":
                label = f"{self.word(suffix)}:"
            elif label:
                labelled.append((label, suffix))
            else:
                trailing.append(suffix)
        return trailing, labelled

    def _made(
        self,
        callee: Expr,
        place: Node,
        receiver: Expr,
        trailing: list[Node],
        labelled: list[tuple[str, Node]],
        types: tuple[Expr, ...],
    ) -> Expr:
        keywords, waiting = [], []
        for label, source in labelled:
            if self._is_led_by_type(source):
                waiting.append((label, source))
            keywords.append((label, UNKNOWN if waiting and waiting[-1][1] is source else self.value(source)))
        if receiver != UNKNOWN or place.prev_sibling:
            keywords.append((EXTENDED, receiver))
        made = self.call(callee, place, self.values(trailing), keywords, types)
        for label, source in waiting:
            self.given(
                source,
                self.out.bind(f"{self.out.unique(self.scope.key_for('<implicit>'))}#type", (EXPECTED, made, label)),
            )
        return made

    def attribute(self, node: Node) -> Expr:
        """A property wrapper is made from the attribute's arguments."""
        written, labelled, label = child(node, "user_type"), list[tuple[str, Node]](), ""
        if written is None or not self.word(written)[:1].isupper():
            return UNKNOWN
        for each in parts(node)[1:]:
            if (following := each.next_sibling) and following.type == ":":
                label = f"{self.word(each)}:"
            else:
                labelled.append((label or f"_{len(labelled)}:", each))
                label = ""
        place, cls, types = self.base(written)
        return self._made(cls, place, UNKNOWN, [], labelled, types)

    def _lambda(self, node: Node) -> Expr:
        mark, header, body = self.mark(), node.child_by_field_name("type"), child(node, "statements")
        for each in parts(node.child_by_field_name("captures")):
            name, source = each.child_by_field_name("name"), each.child_by_field_name("value")
            if name and source:
                self.let(self.word(name), self.value(source))
        parameters = [
            (self.word(name), self.value(type_in(each)))
            for each in parts(child(header, "lambda_function_type_parameters"))
            for name in [part for part in each.children if part.type == "simple_identifier"][-1:]
        ]
        if not header and body and self.source.find(b"$", body.start_byte, body.end_byte) >= 0:
            parameters = [(name, UNKNOWN) for name in _SHORTHAND]
        value = self.closure(parameters, body, self.value(type_in(header)))
        self.unwind(mark)
        return value
