"""C#'s members, calls, lambdas and strings."""

from functools import lru_cache

from tree_sitter import Node

from tenure.languages.builder import Builder, first_child, last_child, parts
from tenure.languages.csharp import CONSTRUCTOR, aspnet, entities, mediator
from tenure.languages.csharp.names import CSharpNames, generic
from tenure.languages.walker.expressions import overload
from tenure.languages.walker.scopes import first
from tenure.languages.walker.texts import MAY_BE_QUERY, Piece, joined, mark_query
from tenure.model.summary import (
    AWAITED,
    CHAINED,
    ELEMENT,
    EXPECTED,
    EXTENSION,
    JOINED,
    MEMBER,
    NAME,
    PRIMITIVE,
    TEXT,
    UNKNOWN,
    Expr,
    Meanings,
    Slot,
    call,
    either,
)

INDEXER = "Item"
_LITERALS = ("integer_literal", "real_literal", "boolean_literal", "character_literal")
_STRINGS = ("string_literal", "verbatim_string_literal", "raw_string_literal", "interpolated_string_expression")
_CONTENT = ("string_literal_content", "string_content", "raw_string_content")
_WRAPPERS = (
    "parenthesized_expression",
    "postfix_unary_expression",
    "arrow_expression_clause",
    "checked_expression",
    "ref_expression",
    "collection_element",
    "expression_element",
)
_BINDINGS = ("member_binding_expression", "element_binding_expression")
_FINDS = ("TryGetValue", "TryRemove")
_GIVES_ITS_TYPE = frozenset(("GetService", "GetRequiredService", "Map", "Deserialize", "DeserializeObject"))
"""Methods from outside that return a value of their last type argument."""
_LONGEST_CONSTANT = 200


class CSharpExpressions(CSharpNames):
    def __init__(self, out: Builder) -> None:
        super().__init__(out)
        self.tested = UNKNOWN
        """What stands before the nearest `?.`."""
        self.wanted = UNKNOWN
        """What an `out var` receives."""
        self.untyped: dict[int, list[tuple[Slot, str]]] = {}
        """By the node of a call's arguments: the entries that wait for the types of some of its parameters."""
        self.handlers |= {
            **dict.fromkeys(_LITERALS, lambda node: PRIMITIVE),
            **dict.fromkeys(_STRINGS, self._string),
            **dict.fromkeys(_WRAPPERS, self.last_value),
            **dict.fromkeys(("lambda_expression", "anonymous_method_expression"), self._lambda),
            **dict.fromkeys(("member_access_expression", "member_binding_expression"), self._access),
            **dict.fromkeys(("element_access_expression", "element_binding_expression"), self._element),
            **dict.fromkeys(("typeof_expression", "sizeof_expression"), self._about_type),
            "identifier": self.name,
            "this": lambda node: self.this(),
            "base": lambda node: self.above(),
            "invocation_expression": self._invocation,
            "conditional_access_expression": self._conditional_access,
            "implicit_array_creation_expression": self.last_value,
            "spread_element": lambda node: (ELEMENT, self.last_value(node)),
            "constructor_initializer": self._constructor_call,
            "await_expression": lambda node: (AWAITED, self.last_value(node)),
            "cast_expression": lambda node: self._converted(node, "value", "type"),
            "as_expression": lambda node: self._converted(node, "left", "right"),
            "is_expression": lambda node: self._converted(node, "left", "right") and PRIMITIVE,
            "default_expression": lambda node: self.written(node.child_by_field_name("type")),
            "conditional_expression": lambda node: either(*self.inside(node)[1:]),
            "binary_expression": self._binary,
        }

    def _converted(self, node: Node, value: str, written: str) -> Expr:
        self.value(node.child_by_field_name(value))
        return self.written(node.child_by_field_name(written))

    def _about_type(self, node: Node) -> Expr:
        self.written(node.child_by_field_name("type"))
        return UNKNOWN

    # Strings

    def _pieces(self, node: Node) -> list[Piece]:
        found: list[Piece] = []
        for part in parts(node):
            kind = part.type
            if kind in _CONTENT:
                found.append(self.word(part))
            elif kind == "escape_sequence":
                found.append(" ")
            elif kind == "interpolation":
                filled = (each for each in parts(part) if not each.type.startswith("interpolation"))
                found.append(self.value(next(filled, None)))
        return found

    def _string(self, node: Node) -> Expr:
        return self._text(node, self._pieces(node))

    def _text(self, node: Node, pieces: list[Piece]) -> Expr:
        if MAY_BE_QUERY.match(self.source, node.start_byte):
            mark_query(self.out, self.scope.owner, node, pieces)
        return joined(pieces) if pieces and node.end_byte - node.start_byte < _LONGEST_CONSTANT else PRIMITIVE

    def _binary(self, node: Node) -> Expr:
        operator, operands = node.children[1].type, []
        left: Node | None = node
        while left and left.type == "binary_expression" and left.children[1].type == operator:
            operands.append(left.children[-1])
            left = left.child_by_field_name("left")
        operands = [*filter(None, [left]), *reversed(operands)]
        if operator == "+" and any(each.type in _STRINGS for each in operands):
            listed = [self._pieces(each) if each.type in _STRINGS else [self.value(each)] for each in operands]
            return self._text(node, [piece for pieces in listed for piece in pieces])
        values = self.values(operands)
        return either(*values) if operator == "??" else UNKNOWN

    # Members

    def _receiver(self, node: Node) -> Expr:
        if node.type in _BINDINGS:
            return self.tested
        return self.value(node.child_by_field_name("expression"))

    def _conditional_access(self, node: Node) -> Expr:
        outer = self.tested
        self.tested = self.share(self.value(node.children[0]))
        value = self.value(node.children[-1])
        self.tested = outer
        return value

    def _access(self, node: Node) -> Expr:
        receiver = self._receiver(node)
        place, arguments = self.simple(last_child(node))
        return self.mention(place, (MEMBER, receiver, generic(self.word(place), len(arguments))))

    def _element(self, node: Node) -> Expr:
        receiver = self._receiver(node)
        self.arguments(node.child_by_field_name("subscript") or node)
        return call((MEMBER, receiver, overload(INDEXER, None)))

    def handed(self, node: Node | None) -> Expr:
        """A value that is passed or assigned, where a name may also mean a method."""
        if node is None or (kind := node.type) not in ("identifier", "member_access_expression"):
            return self.value(node)
        place = node if kind == "identifier" else self.simple(last_child(node))[0]
        name = self.word(place)
        if name[:1].islower() or name[:1] == "_":
            return self.value(node)
        if kind == "identifier":
            found = self.local(name) or first(self.unqualified(name), self.unqualified(overload(name, None)))
            return self.mention(place, found)
        receiver = self.share(self._receiver(node))
        return self.mention(place, first((MEMBER, receiver, name), (MEMBER, receiver, overload(name, None))))

    # Calls

    def arguments(self, listed: Node | None) -> tuple[list[Expr], list[tuple[str, Expr]]]:
        values, keywords = [], []
        for each in parts(listed):
            value = self.handed(each.child(count - 1) if (count := each.child_count) else None)
            if value[0] in (TEXT, JOINED):
                value = PRIMITIVE  # so that an edit to a message changes no entry
            if count > 1 and (name := each.child_by_field_name("name")):
                keywords.append((self.word(name), value))
            else:
                values.append(value)
        return values, keywords

    def _invocation(self, node: Node) -> Expr:
        function, listed = first_child(node), node.child_by_field_name("arguments")
        if function.type in ("member_access_expression", "member_binding_expression"):
            return self._method_call(function, listed)
        if function.type not in ("identifier", "generic_name"):
            callee, place = self.value(function), function
            return self.call(callee, place, *self.arguments(listed))
        place, types = self.simple(function)
        name = self.word(place)
        values, keywords = self.arguments(listed)
        if name == "nameof":
            return (TEXT, self.word(listed or place).strip("( )").rpartition(".")[2])
        method = overload(name, len(values) + len(keywords))
        callee = self.local(name) or first(self.unqualified(method), self.unqualified(name))
        made = self.call(callee, place, values, keywords, types)
        if self.untyped:
            self._type_arguments(made, listed)
        return made

    def _type_arguments(self, made: Expr, listed: Node | None) -> None:
        for slot, key in self.untyped.pop(listed.id, ()) if listed else ():
            self.out.bind(key, (EXPECTED, made, slot))

    def _method_call(self, function: Node, listed: Node | None) -> Expr:
        receiver = self._receiver(function)
        if receiver[0] not in CHAINED:
            receiver = self.share(receiver)
        place, types = self.simple(last_child(function))
        name = self.word(place)
        if name.startswith("Map") and (made := aspnet.mapped(self, receiver, place, parts(listed))):
            return made
        if name in _FINDS and (found := parts(listed)) and found[-1].children[-1].type == "declaration_expression":
            self.wanted = call((MEMBER, receiver, overload(INDEXER, None)))
        values, keywords = self.arguments(listed)
        self.wanted = UNKNOWN
        count = len(values) + len(keywords)
        if name == "Invoke":  # a delegate, or else a method of that name
            receiver = self.share(receiver)
            return self.call(first((MEMBER, receiver, overload(name, count)), receiver), place, values, keywords)
        made = self.call_on(receiver, _meanings(name, count), place, values, keywords, types)
        if self.untyped:
            self._type_arguments(made, listed)
        entities.called(self, function, receiver, place, name, values, types, listed)
        mediator.sent(self, place, name, values)
        if types and name in _GIVES_ITS_TYPE:
            return types[-1]
        return aspnet.handed_on(self, place, receiver, values) or made

    def _constructor_call(self, node: Node) -> Expr:
        place = node.children[1]
        return self.call((MEMBER, self.value(place), CONSTRUCTOR), place, *self.arguments(node.children[-1]))

    def _lambda(self, node: Node) -> Expr:
        listed = node.child_by_field_name("parameters")
        if listed and listed.type == "implicit_parameter":
            return self.closure([(self.word(listed), UNKNOWN)], last_child(node))
        parameters = [
            (self.word(each.child_by_field_name("name") or each), self.written(each.child_by_field_name("type")))
            for each in parts(listed)
        ]
        return self.closure(parameters, last_child(node))


@lru_cache(4096)
def _meanings(name: str, count: int) -> Meanings:
    """A method, an extension, or a member that holds a delegate."""
    method = overload(name, count)
    return method, (NAME, EXTENSION + method), name
