"""Go's expressions."""

from collections.abc import Sequence

from tree_sitter import Node

from tenure.languages.builder import MAX_NESTING, Builder, parts
from tenure.languages.go.types import BASIC, NAMED, GoTypes
from tenure.languages.walker.texts import MAY_BE_QUERY, Piece, joined, mark_query
from tenure.model.summary import (
    CALL,
    ELEMENT,
    FIRST,
    INSTANCE,
    ITEM,
    JOINED,
    MEMBER,
    PRIMITIVE,
    TEXT,
    UNKNOWN,
    Expr,
    builtin,
)

STRINGS = ("interpreted_string_literal", "raw_string_literal")

_LITERALS = ("int_literal", "float_literal", "imaginary_literal", "rune_literal", "true", "false", "iota")
_WRAPPERS = ("parenthesized_expression", "variadic_argument", "literal_element", "expression_statement")
_NAMES = ("identifier", "selector_expression")
_GIVE_THEIR_ARGUMENT = ("make", "new", "append")
_PLAIN = BASIC | {"_"}
_GIVE_NO_OBJECT = BASIC | {"len", "cap", "panic", "recover"}
_LONGEST_CONSTANT = 100


class GoExpressions(GoTypes):
    def __init__(self, out: Builder) -> None:
        super().__init__(out)
        self._query_end = 0
        self.handlers |= {
            **dict.fromkeys(_LITERALS, lambda node: PRIMITIVE),
            **dict.fromkeys(STRINGS, self._string),
            **dict.fromkeys(_WRAPPERS, self.only),
            "nil": lambda node: UNKNOWN,
            "identifier": self._identifier,
            "selector_expression": self._selector,
            "call_expression": self._call,
            "type_conversion_expression": self._conversion,
            "type_assertion_expression": lambda node: self.inside(node)[-1],
            "type_instantiation_expression": self.first_value,
            "slice_expression": self.first_value,
            "index_expression": lambda node: (ELEMENT, self.first_value(node)),
            "unary_expression": self._unary,
            "binary_expression": self._binary,
            "composite_literal": self._composite,
            "func_literal": self._function_literal,
        }

    def _identifier(self, node: Node) -> Expr:
        name = self.word(node)
        return self.local(name) or (PRIMITIVE if name in _PLAIN else self.mention(node, self.type_named(name)))

    def _selector(self, node: Node) -> Expr:
        place, target = self._named(node)
        return self.mention(place, target)

    def _named(self, node: Node) -> tuple[Node, Expr]:
        """The last name of `a` or `a.b`, and what it means. It is not yet a use."""
        if node.type == "identifier":
            name = self.word(node)
            return node, self.local(name) or self.type_named(name)
        operand, place = node.child_by_field_name("operand"), node.child_by_field_name("field") or node
        receiver = self.qualifier(operand) if operand and operand.type == "identifier" else self.value(operand)
        return place, (MEMBER, receiver, self.word(place))

    def _unary(self, node: Node) -> Expr:
        value = self.value(node.child_by_field_name("operand"))
        return (ELEMENT, value) if self.source.startswith(b"<-", node.start_byte) else value

    def _binary(self, node: Node) -> Expr:
        if node.start_byte >= self._query_end and MAY_BE_QUERY.match(self.source, node.start_byte):
            self._query(node)
        left, right = self.value(node.child_by_field_name("left")), self.value(node.child_by_field_name("right"))
        operator = node.child_by_field_name("operator")
        sign = operator.type if operator else ""
        if sign == "+" and (left[0] == JOINED or _is_path(left) or _is_path(right)):
            return joined([side[1] if _is_path(side) else side for side in (left, right)])
        if sign in ("==", "!=", "<", ">", "<=", ">=", "&&", "||") or left[0] == right[0] == TEXT:
            return PRIMITIVE
        return right if left[0] == TEXT else left  # arithmetic keeps a named type, and so its methods

    # Strings

    def text(self, node: Node) -> str:
        written = self.word(node)[1:-1]
        if "\\" not in written or node.type == "raw_string_literal":
            return written
        return written.replace("\\n", "\n").replace("\\t", " ").replace('\\"', '"')

    def operands(self, node: Node) -> list[Node]:
        """What `a + b + c` joins."""
        found = []
        while node.type == "binary_expression" and len(inner := parts(node)) == 2:
            node = inner[0]
            found.append(inner[1])
        return [node, *reversed(found)]

    def _string(self, node: Node) -> Expr:
        start = node.start_byte
        if start >= self._query_end and MAY_BE_QUERY.match(self.source, start):
            self._query(node)
        return (TEXT, self.text(node)) if node.end_byte - start <= _LONGEST_CONSTANT else PRIMITIVE

    def _query(self, node: Node) -> None:
        self._query_end = node.end_byte
        pieces: list[Piece] = [self.text(each) if each.type in STRINGS else UNKNOWN for each in self.operands(node)]
        mark_query(self.out, self.scope.owner, node, pieces)

    # Calls

    def _call(self, node: Node) -> Expr:
        function, listed = node.child_by_field_name("function") or node, node.child_by_field_name("arguments")
        written, kind = parts(listed), function.type
        types = self.inside(node.child_by_field_name("type_arguments")) if node.child_count > 2 else []
        if kind == "index_expression":
            # Only types tell `f[T](x)` from `table[key](x)`.
            inner = parts(function)
            if inner[0].type in _NAMES and self._may_be_type(inner[-1]) and not self.local(self.word(inner[0])):
                function, types = inner[0], [(INSTANCE, self.value(inner[-1]), ())]
                kind = function.type
        if kind not in _NAMES:
            callee = self.value(function)
            return self.call(callee, function, self.values(written))
        place, callee = self._named(function)
        name = self.word(place) if place is function else ""
        if name and (name in _GIVE_THEIR_ARGUMENT or name in _GIVE_NO_OBJECT) and not self.local(name):
            values = self.values(written)
            return values[0] if values and name in _GIVE_THEIR_ARGUMENT else PRIMITIVE
        return self.invoke(function, place, callee, written, types)

    def invoke(self, function: Node, place: Node, callee: Expr, written: Sequence[Node], types: Sequence[Expr]) -> Expr:
        """A call of a name. Frameworks look at it here."""
        arguments = self.values(written) if written else []
        if len(arguments) == 1 and arguments[0][0] == CALL and self.word(place) in ("Must", "must"):
            arguments = [(FIRST, (ITEM, arguments[0], 0, ""), arguments[0])]  # it is given a result and an error
        return self.call(callee, place, arguments, (), types)

    def _may_be_type(self, node: Node) -> bool:
        root = self.word(node).lstrip("*").partition(".")[0]
        return node.type in (*_NAMES, "unary_expression", *NAMED) and not self.local(root)

    def _conversion(self, node: Node) -> Expr:
        """The parser takes `f[T](x)` and `table[key](x)` for conversions too."""
        written, operand = node.child_by_field_name("type") or node, node.child_by_field_name("operand")
        if written.type != "generic_type":
            self.value(operand)
            return self.value(written)
        inner = parts(written)
        place, callee, types = self.base(written)
        if self.local(self.word(inner[0])) or self.local(self.word(inner[-1]).strip("[]").partition(".")[0]):
            callee, types = (ELEMENT, self.mention(place, callee)), ()
        return self.call(callee, place, [self.value(operand)], (), types)

    def _function_literal(self, node: Node) -> Expr:
        mark, results = self.mark(), self.results(node)
        parameters, returned = self.signature(node, results)
        for each in results:
            self.let(each.name, each.declared)
        named = [(each.name, builtin("Slice", each.declared) if each.is_rest else each.declared) for each in parameters]
        value = self.closure(named, node.child_by_field_name("body"), returned)
        self.unwind(mark)
        return value

    # Composite literals

    def _composite(self, node: Node) -> Expr:
        written = node.child_by_field_name("type") or node
        if written.type in NAMED:
            place, cls, types = self.base(written)
            made = self.call(cls, place, (), (), types)
        else:
            made = self.share(self.value(written))
        self._fill(node.child_by_field_name("body"), made, written)
        return made

    def _fill(self, body: Node | None, made: Expr, written: Node | None) -> None:
        """`written` is the type, as far as this literal shows it."""
        kind = written.type if written else ""
        is_keyed_by_values = kind in ("map_type", "slice_type", "array_type", "implicit_length_array_type")
        element = written.child_by_field_name("value" if kind == "map_type" else "element") if written else None
        for each in parts(body):
            inner = []
            for side in parts(each) if each.type == "keyed_element" else (each,):
                inner += parts(side)
            field = None
            if len(inner) == 2 and inner[0].type == "identifier" and not is_keyed_by_values:
                field = self.member(made, inner.pop(0))
            for content in inner:
                if content.type != "literal_value":
                    value = self.value(content)
                    if field:
                        self.stored(field, value)
                elif self.depth < MAX_NESTING:
                    self.depth += 1
                    self._fill(content, (ELEMENT, made), element)
                    self.depth -= 1
                else:
                    self.out.too_deep(content)

    def stored(self, target: Expr, value: Expr) -> None:
        """A field or a variable is given a value. Its type stays the same."""


def _is_path(value: Expr) -> bool:
    return value[0] == TEXT and "/" in value[1]
