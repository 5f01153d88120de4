"""Expressions: record what each uses, and say what it evaluates to."""

import re

from tree_sitter import Node

from tenure.languages.builder import Builder, parts
from tenure.languages.typescript import EXPORT
from tenure.languages.typescript.annotations import item_of
from tenure.languages.typescript.classes import Classes
from tenure.languages.typescript.functions import first_known
from tenure.languages.typescript.patterns import member_of
from tenure.languages.typescript.scopes import MAX_ITEMS, NOWHERE, Binding, Slot
from tenure.languages.typescript.syntax import first_part, string_value
from tenure.model.summary import (
    AWAITED,
    BUILTIN,
    CLASS_OF,
    ELEMENT,
    INSTANCE,
    MEMBER,
    NAME,
    PRIMITIVE,
    SUPER,
    TEXT,
    UNKNOWN,
    WHOLE,
    Expr,
    builtin,
    either,
)

EXPORTS: Expr = (BUILTIN, "exports")
MODULE: Expr = (BUILTIN, "module")

_SILENT = ("comment", "null", "undefined", "jsx_text", "string_fragment", "escape_sequence", "jsx_closing_element")
_LEVELS = "?? ||;&&;|;^;&;== != === !==;< > <= >= instanceof in;<< >> >>>;+ -;* / %;**"
_PRECEDENCE = {operator: level for level, row in enumerate(_LEVELS.split(";"), 1) for operator in row.split()}
_UNARY, _POSTFIX = 20, 21
_LOOSE = {"ternary_expression": 0, "assignment_expression": 0, "await_expression": _UNARY, "unary_expression": _UNARY}
_NUMBER_PADDING = re.compile(rb"^0(?=\.)|\.0*(?=[eE]|$)|(?<=\d)0+(?=[eE]|$)|(?<=[eE])\+")
_MAX_CONSTANT = 200
_MAX_PLACES = 6


class Expressions(Classes):
    def __init__(self, out: Builder, root: Node, is_typed: bool) -> None:
        super().__init__(out, root, is_typed)
        self.guards: dict[int, Expr] = {}
        """The values of the calls and classes that a condition may narrow by, under their nodes' ids."""
        self._narrowed_members: set[str] = set()
        self.handlers |= {
            "identifier": self._identifier,
            "shorthand_property_identifier": self._identifier,
            "this": self.this,
            "super": lambda node: (SUPER, self.frame.holder.key) if self.frame.holder else UNKNOWN,
            "member_expression": self._member_expression,
            "subscript_expression": self._subscript,
            "number": self._number,
            "update_expression": self.primitive,
            "unary_expression": self._unary,
            "await_expression": lambda node: (AWAITED, self.operand(first_part(node), _UNARY)),
            "yield_expression": self._yield,
            "spread_element": lambda node: (ELEMENT, self.value(first_part(node))),
            "sequence_expression": lambda node: [UNKNOWN, *map(self.value, parts(node))][-1],
            "type_assertion": self._type_assertion,
            "instantiation_expression": lambda node: [*map(self.value, parts(node)), UNKNOWN][0],
            **dict.fromkeys(("true", "false", "regex"), lambda node: PRIMITIVE),
            **dict.fromkeys(_SILENT, lambda node: UNKNOWN),
        }
        self.fillers |= {
            "string": self._string,
            "template_string": self._template,
            "array": self._array,
            "binary_expression": self._binary,
            "ternary_expression": self._ternary,
            "parenthesized_expression": self._parenthesized,
            "non_null_expression": lambda node, slot: self.value(first_part(node), slot),
            "as_expression": self._cast,
            "satisfies_expression": self._cast,
        }

    def _identifier(self, node: Node) -> Expr:
        name = self.word(node)
        binding = self.names.get(name)
        if binding is None:
            return (BUILTIN, name)
        value = binding.value or self.read(binding)
        if binding.is_mentioned:
            self.mention(node, value)
        return value

    def this(self, node: Node) -> Expr:
        narrowed = self.names.get("this")
        return self.read(narrowed) if narrowed else self.frame.this

    def _member_expression(self, node: Node) -> Expr:
        value, _, place = self.member(node)
        if value[0] != CLASS_OF and place is not node:
            self.mention(place, value)
        return value

    def member(self, node: Node) -> tuple[Expr, str, Node]:
        """The value of `a.b`, its name and the node of that name."""
        place = node.child_by_field_name("property")
        receiver = self.operand(node.child_by_field_name("object"), _POSTFIX)
        if place is None:
            return UNKNOWN, "", node
        name = self.word(place)
        if name in self._narrowed_members and (narrowed := self.names.get(self.word(node))):
            return self.read(narrowed), name, node
        return self.member_value(receiver, name), name, place

    def member_value(self, receiver: Expr, name: str) -> Expr:
        if name == "exports" and receiver == MODULE:
            return EXPORTS
        if receiver[0] == BUILTIN and receiver == EXPORTS:
            return first_known((NAME, EXPORT + name), (MEMBER, (NAME, EXPORT + WHOLE), name))
        if name == "prototype":
            return (INSTANCE, receiver, ())
        return (CLASS_OF, receiver) if name == "constructor" else member_of(receiver, name)

    def _subscript(self, node: Node) -> Expr:
        container, index = self.operand(node.child_by_field_name("object"), _POSTFIX), node.child_by_field_name("index")
        if index is not None and (name := string_value(index)):
            value = self.member_value(container, name)
            self.mention(index, value)
            return first_known(value, item_of(container, None))
        self.value(index)
        return item_of(container, index)

    def _string(self, node: Node, slot: Slot) -> Expr:
        """Only a constant with a name keeps its content, so that other edits leave the interface as it is."""
        is_kept = slot.name is not None and node.end_byte - node.start_byte <= _MAX_CONSTANT
        return (TEXT, self.word(node)[1:-1]) if is_kept else PRIMITIVE

    def _template(self, node: Node, slot: Slot) -> Expr:
        self.children(node)
        return PRIMITIVE if slot.name is None else self.constant(node)

    def constant(self, node: Node) -> Expr:
        """The value of a named string that is put together from parts."""
        return PRIMITIVE

    def _number(self, node: Node) -> Expr:
        start = node.start_byte
        if node.end_byte - start > 1 and b"." in (digits := self.out.source[start : node.end_byte][:40]):
            for padding in _NUMBER_PADDING.finditer(digits):
                self.out.ignore(start + padding.start(), start + padding.end())
        return PRIMITIVE

    def _array(self, node: Node, slot: Slot) -> Expr:
        wanted = self.once(slot.expected)
        inner = Slot(lambda: (ELEMENT, wanted())) if wanted else NOWHERE
        items = parts(node)
        values = [self.value(item, inner) for item in items]
        # A short list of different things is most often a tuple, as in `return [value, setValue]`.
        if 1 < len(values) <= _MAX_PLACES and all(item.type != "spread_element" for item in items):
            return builtin("Tuple", *values)
        return builtin("Array", either(*values[:MAX_ITEMS]))

    def _yield(self, node: Node) -> Expr:
        value = self.value(first_part(node))
        delegates = node.child_count > 2 and node.children[1].type == "*"
        self.frame.yields.append((ELEMENT, value) if delegates else value)
        return UNKNOWN

    def _cast(self, node: Node, slot: Slot) -> Expr:
        inner = parts(node)
        if len(inner) < 2:
            return self.value(first_part(node), slot)
        declared = self.value(inner[-1])
        value = self.value(inner[0], slot if declared == UNKNOWN else slot.expecting(lambda: declared))
        return first_known(declared, value) if node.type == "as_expression" else value

    def _type_assertion(self, node: Node) -> Expr:
        inner = parts(node)
        return first_known(self.value(first_part(inner[0])), self.value(inner[-1])) if inner else UNKNOWN

    def _parenthesized(self, node: Node, slot: Slot) -> Expr:
        self.out.ignore_ends(node)
        inner = node.named_children
        if len(inner) == 1:
            return self.value(inner[0], slot)
        values = [(part.is_extra, self.value(part, slot)) for part in inner]
        return next((value for is_extra, value in values if not is_extra), UNKNOWN)

    def operand(self, node: Node | None, level: int, slot: Slot = NOWHERE) -> Expr:
        """Walk an operand. Its brackets count in fingerprints only if they change what binds to what."""
        if node is not None and node.type == "parenthesized_expression" and (inner := first_part(node)):
            own = _PRECEDENCE.get(_operator(inner)) if inner.type == "binary_expression" else _LOOSE.get(inner.type)
            if own is not None and own < level:
                node = inner
        return self.value(node, slot)

    def _unary(self, node: Node) -> Expr:
        self.operand(node.child_by_field_name("argument"), _UNARY)
        return PRIMITIVE

    def _binary(self, node: Node, slot: Slot) -> Expr:
        # A chain of one operator can be too long to recurse into.
        operator, rights = _operator(node), []
        level, whole = _PRECEDENCE.get(operator, 0), node
        left: Node | None = node
        while left is not None and left.type == "binary_expression" and _PRECEDENCE.get(_operator(left), 0) == level:
            rights.append(left.child_by_field_name("right"))
            left = left.child_by_field_name("left")
        is_logical = operator in ("&&", "||", "??")
        inner = Slot(slot.expected) if is_logical and slot.expected else NOWHERE
        mark, values = self.mark(), []
        for position, part in enumerate((left, *reversed(rights))):
            values.append(self.operand(part, level + (position > 0 and not is_logical), inner))
            if is_logical and operator != "??" and position < len(rights):
                self.narrow(part, operator == "&&")
        self.leave(mark)
        if operator == "instanceof":
            self.guards[whole.id] = values[-1]
        if not is_logical:
            return self.constant(whole) if operator == "+" and slot.name is not None else PRIMITIVE
        return values[-1] if operator == "&&" else either(*values[:MAX_ITEMS])

    def _ternary(self, node: Node, slot: Slot) -> Expr:
        inner = Slot(slot.expected, symbol=slot.symbol)
        start, values = self.mark(), []
        rest: Node | None = node
        while rest is not None and rest.type == "ternary_expression":
            condition = rest.child_by_field_name("condition")
            self.operand(condition, 1)
            mark = self.mark()
            self.narrow(condition, True)
            values.append(self.value(rest.child_by_field_name("consequence"), inner))
            self.leave(mark)
            self.narrow(condition, False)
            rest = rest.child_by_field_name("alternative")
        last = self.value(rest, inner)
        self.leave(start)
        return either(*values[:MAX_ITEMS], last)

    def narrow(self, condition: Node | None, holds: bool, depth: int = 0) -> None:
        """Enter what is known once a condition, which has been walked, holds or does not."""
        if condition is None or depth > 8 or not self.guards:
            return
        kind = condition.type
        if kind == "parenthesized_expression":
            self.narrow(first_part(condition), holds, depth + 1)
        elif kind == "unary_expression" and _operator(condition) == "!":
            self.narrow(condition.child_by_field_name("argument"), not holds, depth + 1)
        elif holds and (guard := self.guards.get(condition.id)):
            if kind == "binary_expression":
                self._narrow_to(condition.child_by_field_name("left"), (INSTANCE, guard, ()))
            else:
                subject = first_part(condition.child_by_field_name("arguments"))
                self._narrow_to(subject, (MEMBER, guard, "narrowed"))
        elif kind == "binary_expression" and _operator(condition) == ("&&" if holds else "||"):
            self.narrow(condition.child_by_field_name("left"), holds, depth + 1)
            self.narrow(condition.child_by_field_name("right"), holds, depth + 1)

    def _narrow_to(self, subject: Node | None, value: Expr) -> None:
        if subject is None or subject.end_byte - subject.start_byte > _MAX_CONSTANT:
            return
        name = self.word(subject)
        if subject.type == "identifier" and (wide := self.names.get(name)):
            if value[0] == INSTANCE or not wide.is_mentioned:
                value = self.share(value if value[0] == INSTANCE else first_known(value, self.read(wide)), name)
                self.enter(self.names, name, Binding(name, value, wide=wide.wide or wide))
        elif subject.type in ("member_expression", "this") and value[0] == INSTANCE:
            self._narrowed_members.add(name.rpartition(".")[2])
            self.enter(self.names, name, Binding(name, value))


def _operator(node: Node) -> str:
    operator = node.child_by_field_name("operator")
    return operator.type if operator else ""
