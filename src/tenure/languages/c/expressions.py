"""The expressions and statements of C and C++."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from tree_sitter import Node

from tenure.languages.builder import Builder, parts, words
from tenure.languages.c.names import GLOBAL, PROTOTYPE, WRITTEN_TYPES, CNames, within
from tenure.languages.walker.declarations import Parameter
from tenure.languages.walker.expressions import overload
from tenure.languages.walker.scopes import first
from tenure.languages.walker.texts import MAY_BE_QUERY, mark_query
from tenure.model.summary import (
    BUILTIN,
    CLASS_OF,
    ELEMENT,
    FIRST,
    IMPORT,
    MEMBER,
    NAME,
    PRIMITIVE,
    SELF,
    UNKNOWN,
    Expr,
    builtin,
    call,
    either,
)

_LITERALS = words("number_literal char_literal true false")
_BLOCKS = words("for_statement if_statement while_statement switch_statement catch_clause")
_NAMES = words("identifier qualified_identifier template_function")
_CASTS = words("static_cast dynamic_cast reinterpret_cast const_cast")
_MAKERS = words("make_unique make_shared")
_ONLY_NUMBERS = re.compile(rb"\{(?>[\s,-]++|\d\w*+)*+\}")


class Declarator(NamedTuple):
    place: Node | None
    function: Node | None
    """The declarator with the parameters, if it declares a function and not a pointer to one."""
    value: Node | None
    is_plain: bool
    """Whether it is the name alone, and so makes an object of the type."""


def read_declarator(node: Node | None) -> Declarator:
    function, value, is_plain = None, None, True
    while node is not None and (kind := node.type).endswith("declarator") and kind != "structured_binding_declarator":
        if kind == "init_declarator":
            value = node.child_by_field_name("value")
        elif kind == "function_declarator":
            function = node
        elif kind not in ("parenthesized_declarator", "attributed_declarator"):
            function, is_plain = None, False
        inner = node.child_by_field_name("declarator")
        node = inner if inner or kind.startswith("abstract") else next(iter(parts(node)), None)
    return Declarator(node, function, value, is_plain)


def _methods(owner: Expr, name: str, count: int) -> tuple[Expr, ...]:
    """Only the prototype has the default values, so a definition may take more arguments than are given."""
    return (MEMBER, owner, overload(name, count)), (MEMBER, owner, overload(name, None)), (MEMBER, owner, name)


class CExpressions(CNames):
    def __init__(self, out: Builder, *, is_cpp: bool, is_header: bool) -> None:
        super().__init__(out, is_cpp=is_cpp, is_header=is_header)
        self.has_overloads = is_cpp
        self.handlers |= {
            **dict.fromkeys(_LITERALS, lambda node: PRIMITIVE),
            **dict.fromkeys(_BLOCKS, self.statements),
            **dict.fromkeys(("string_literal", "concatenated_string"), self._string),
            **dict.fromkeys(("qualified_identifier", "template_function"), self._qualified),
            **dict.fromkeys(
                ("cast_expression", "compound_literal_expression", "assignment_expression"), self.first_value
            ),
            "compound_statement": self._compound,
            "initializer_list": self._initializers,
            "identifier": self.name,
            "this": lambda node: self.this(),
            "parenthesized_expression": self.first_value,
            "conditional_expression": lambda node: either(*self.inside(node)[1:]),
            "pointer_expression": self._pointer,
            "subscript_expression": lambda node: self._through("operator[]", self.first_value(node)),
            "field_expression": self._member,
            "call_expression": self._call,
            "new_expression": self._new,
            "lambda_expression": self._lambda,
            "for_range_loop": self._for_each,
            "parameter_declaration": self._caught,
            "return_statement": self.returning,
        }

    def _compound(self, node: Node) -> Expr:
        """Outside a function, it is the body of one that a macro declares."""
        return self.statements(node) if self.scope.is_function else self.closure((), node)

    def _initializers(self, node: Node) -> Expr:
        """Generated tables hold thousands of numbers, and use nothing."""
        is_table = node.named_child_count > 4 and _ONLY_NUMBERS.fullmatch(self.source, node.start_byte, node.end_byte)
        return UNKNOWN if is_table else self.children(node)

    def _string(self, node: Node) -> Expr:
        if MAY_BE_QUERY.match(self.source, node.start_byte):
            strings = parts(node) if node.type == "concatenated_string" else [node]
            pieces = [part for each in strings for part in each.named_children or [each]]
            written = [self.word(part) if part.type == "string_content" else " " for part in pieces]
            mark_query(self.out, self.scope.owner, node, written)
        return UNKNOWN  # any class may have a constructor that takes it

    # Members

    def _through(self, operator: str, value: Expr) -> Expr:
        """What a smart pointer or a container gives. A plain pointer is already what it points to."""
        if not self.is_cpp or value == UNKNOWN or value[0] == SELF:
            return value
        value = self.share(value)
        return (FIRST, call((MEMBER, value, overload(operator, None))), value)

    def _pointer(self, node: Node) -> Expr:
        value = self.field(node, "argument")
        return self._through("operator*", value) if self.source[node.start_byte] == ord("*") else value

    def _receiver(self, node: Node) -> Expr:
        value, operator = self.field(node, "argument"), node.child_by_field_name("operator")
        return self._through("operator->", value) if operator and operator.type == "->" else value

    def _member(self, node: Node) -> Expr:
        return self.member(self._receiver(node), node.child_by_field_name("field") or node)

    def _qualified(self, node: Node) -> Expr:
        names, place, arguments = self.path(node)
        self.value(arguments)
        if len(names) == 1:
            return self.name(place)
        owner = self.share(self.named(names[:-1]))
        return self.mention(place, first((MEMBER, owner, names[-1]), (MEMBER, owner, overload(names[-1], None))))

    # Calls

    def _call(self, node: Node) -> Expr:
        function = node.child_by_field_name("function") or node.named_children[0]
        kind = function.type
        is_member = kind == "field_expression"
        if not is_member and kind not in _NAMES:
            return call(self.value(function), *self.inside(node.child_by_field_name("arguments")))
        if kind == "identifier" and (name := self.word(function)) != "std":
            arguments = self.inside(node.child_by_field_name("arguments"))
            return self.call(self.callee(None, name, function, len(arguments)), function, arguments)
        owner = self._receiver(function) if is_member else None
        names, place, written = self.path((is_member and function.child_by_field_name("field")) or function)
        name, types = names[-1], self.inside(written)
        arguments = self.inside(node.child_by_field_name("arguments"))
        if types and name in _CASTS:
            return types[0]
        if types and name in _MAKERS:
            self.call((CLASS_OF, types[0]), place, arguments)
            return builtin("unique_ptr", types[0])
        if names[0] == "std":
            return call((BUILTIN, name), *arguments)
        if len(names) > 1:
            owner = self.named(names[:-1])
        callee = self.callee(owner, name, place, len(arguments))
        # A namespace lacks what this file keeps to itself.
        own = self.own.get((within(GLOBAL, names[:-1]), name)) if len(names) > 1 else None
        return self.call((FIRST, callee, own) if own else callee, place, arguments, (), types)

    def callee(self, owner: Expr | None, name: str, place: Node, count: int) -> Expr:
        """Where the definition may be. The prototype is mentioned, since it holds the documentation and attributes."""
        if owner is None and (local := self.local(name) or self.local_type(name)):
            return local
        if owner is None and "_" in name and name.isupper():  # a macro, which has no class, namespace or prototype
            return (FIRST, (IMPORT, GLOBAL, name), (NAME, name)) if not self.out.is_bound(name) else (NAME, name)
        if owner is None:
            return self._bare_callee(name, place, count)
        owner = self.share(owner)
        if not self.is_cpp:
            return (MEMBER, owner, name)
        self.mention(place, (MEMBER, owner, name + PROTOTYPE))
        return (FIRST, *_methods(owner, name, count))

    def _bare_callee(self, name: str, place: Node, count: int) -> Expr:
        options: list[Expr] = []
        prototypes: list[Expr] = []
        holder = self.scope.holder
        while holder:
            owner = (SELF, holder.key)
            options += _methods(owner, name, count) if self.is_cpp else [(MEMBER, owner, name)]
            prototypes.append((MEMBER, owner, name + PROTOTYPE))
            holder = holder.outer
        self.mention(place, first(*prototypes, *self.prototypes(name)))
        # The last option notes a name that is found nowhere, in case it was removed.
        options += self.outermost(name)
        return first(*options) if (NAME, name) in options else (FIRST, *options, (NAME, name))

    def prototypes(self, name: str) -> Sequence[Expr]:
        return self.outermost(name + PROTOTYPE) if self.is_cpp else [(IMPORT, GLOBAL, name + PROTOTYPE)]

    def construct(self, written: Node, arguments: Sequence[Expr]) -> None:
        if written.type in WRITTEN_TYPES:
            path = self.path(written)
            self.call(self.named(path.names), path.place, arguments)

    def _new(self, node: Node) -> Expr:
        written = node.child_by_field_name("type") or node.named_children[0]
        self.field(node, "placement")
        self.field(node, "declarator")
        self.construct(written, self.inside(node.child_by_field_name("arguments")))
        return self.type_of(written)

    # Locals

    def parameters(self, function: Node | None) -> list[Parameter]:
        listed = function.child_by_field_name("parameters") if function else None
        found = []
        for each in listed.children if listed else ():
            if each.type in ("...", "variadic_parameter"):
                found.append(Parameter("rest", is_rest=True))
            elif each.type.endswith("parameter_declaration") and self.word(each) != "void":
                place = read_declarator(each.child_by_field_name("declarator")).place
                name = self.word(place) if place else f"_{len(found)}"
                self.field(each, "default_value")
                declared = self.type_of(each.child_by_field_name("type"))
                found.append(Parameter(name, declared, each.type[0] == "o", each.type[0] == "v"))
        return found

    def _lambda(self, node: Node) -> Expr:
        listed = self.parameters(node.child_by_field_name("declarator"))
        return self.closure([each[:2] for each in listed], node.child_by_field_name("body"))

    def declare_local(self, place: Node | None, declared: Expr, value: Expr) -> None:
        if place and place.type == "structured_binding_declarator":
            pair = self.share(value)
            for at, each in enumerate(parts(place)):
                self.let(self.word(each), (MEMBER, pair, ("first", "second")[at]) if at < 2 else UNKNOWN)
        elif place:
            self.variable(self.word(place), declared, value)

    def _caught(self, node: Node) -> Expr:
        place = read_declarator(node.child_by_field_name("declarator")).place
        self.declare_local(place, self.type_of(node.child_by_field_name("type")), UNKNOWN)
        return UNKNOWN

    def _for_each(self, node: Node) -> Expr:
        mark = self.mark()
        self.field(node, "initializer")
        place = read_declarator(node.child_by_field_name("declarator")).place
        self.declare_local(place, self.type_of(node.child_by_field_name("type")), (ELEMENT, self.field(node, "right")))
        self.field(node, "body")
        self.unwind(mark)
        return UNKNOWN
