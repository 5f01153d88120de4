"""Kotlin's expressions and statements."""

import re

from tree_sitter import Node

from tenure.languages.builder import Builder, child, parts
from tenure.languages.java.frameworks import mocks, tables
from tenure.languages.java.walker import BOOLEAN, STRING, first_class, operator_of, qualified
from tenure.languages.kotlin.names import TYPES, KotlinNames, after
from tenure.languages.walker.expressions import overload
from tenure.languages.walker.scopes import first
from tenure.languages.walker.texts import MAY_BE_QUERY, Piece
from tenure.model.summary import (
    ELEMENT,
    EXTENDED,
    EXTENSION,
    INSTANCE,
    MEMBER,
    NAME,
    PARAMETER,
    PRIMITIVE,
    SELF,
    TEXT,
    TRAILING,
    UNKNOWN,
    Expr,
    builtin,
    call,
    either,
)

_STRINGS = ("string_literal", "multiline_string_literal")
_CONSTANTS = {"true": BOOLEAN, "false": BOOLEAN, "null": UNKNOWN, "break": UNKNOWN, "continue": UNKNOWN}
_TESTS = {"==", "!=", "===", "!==", "<", ">", "<=", ">=", "&&", "||"}
_FULL_NAME = re.compile(rb"(?:[a-z]\w*\.){2,12}[A-Z][A-Z\d_]*[a-z]\w*")
_FILLED_IN = re.compile(r"\$([^\W\d]\w*)")


class KotlinExpressions(KotlinNames):
    def __init__(self, out: Builder) -> None:
        super().__init__(out)
        self.handlers |= {
            **dict.fromkeys(_STRINGS, self._string),
            **dict.fromkeys(("block", "finally_block"), self.block),
            **dict.fromkeys(("while_statement", "do_while_statement"), self.block),
            # The grammar reads `!a.b()` as `(!a).b()`, so an operator must pass its operand on.
            **dict.fromkeys(("parenthesized_expression", "unary_expression", "annotated_expression"), self.last_value),
            **dict.fromkeys(("annotated_lambda", "as_expression"), self.last_value),
            "value_argument": lambda node: self.value(inner[-1]) if (inner := parts(node)) else UNKNOWN,
            "identifier": self._name,
            "number_literal": lambda node: builtin("Long" if self.word(node).endswith("L") else "Integer"),
            "float_literal": lambda node: builtin("Double"),
            "character_literal": lambda node: builtin("Character"),
            "this_expression": self._this,
            "super_expression": self._super,
            "navigation_expression": self._navigation,
            "callable_reference": self._reference,
            "call_expression": self._call,
            "infix_expression": self._infix,
            "index_expression": self._index,
            "binary_expression": self._binary,
            "assignment": self._assignment,
            "is_expression": self._is,
            "if_expression": self._if,
            "when_expression": self._when,
            "try_expression": lambda node: either(*self.inside(node)),
            "catch_block": self._catch,
            "for_statement": self._for,
            "lambda_literal": self._lambda,
            "return_expression": self._return,
        }

    # Strings and operators

    def _string(self, node: Node) -> Expr:
        if self.source.find(b"$", node.start_byte, node.end_byte) >= 0:
            for each in node.named_children:
                if each.type == "interpolation":
                    self.children(each)
        if MAY_BE_QUERY.match(self.source, node.start_byte):
            tables.read_query(self, node, self.pieces(node))
        return STRING

    def pieces(self, node: Node) -> list[Piece]:
        found: list[Piece] = []
        for each in _terms(node):
            if each.type not in _STRINGS:
                found.append(self._constant_name(each))
                continue
            text = ""
            for part in (*each.named_children, None):
                if part and part.type != "interpolation":
                    text += " " if part.type == "escape_sequence" else self.word(part)
                    continue
                # The grammar leaves `$name` in the text.
                found += [self.unqualified(it) if at % 2 else it for at, it in enumerate(_FILLED_IN.split(text)) if it]
                found += map(self._constant_name, parts(part))
                text = ""
        return found

    def _constant_name(self, node: Node) -> Expr:
        is_name = (
            node.type in ("identifier", "navigation_expression") and self.word(node).replace(".", "_").isidentifier()
        )
        return self.value(node) if is_name else UNKNOWN

    def _binary(self, node: Node) -> Expr:
        operator = operator_of(node)
        if operator == "+":
            values = self.values(_terms(node))
            if MAY_BE_QUERY.match(self.source, node.start_byte):
                tables.read_query(self, node, self.pieces(node))
            return self.share(values[0])
        values = self.inside(node)
        return BOOLEAN if operator in _TESTS else first(*values) if operator == "?:" else PRIMITIVE

    def _index(self, node: Node) -> Expr:
        held, *keys = [self.share(self.value(each)) for each in parts(node)] or [UNKNOWN]
        return first(call((MEMBER, held, overload("get", len(keys))), *keys), (ELEMENT, held))

    # Names and calls

    def _name(self, node: Node) -> Expr:
        name = self.word(node)
        return _CONSTANTS.get(name) or self._locals.get(name) or self.read(node, name)

    def _this(self, node: Node) -> Expr:
        label = self.word(node).partition("@")[2]
        holder = self.scope.holder
        while label and holder and holder.key.rpartition(".")[2] != label:
            holder = holder.outer
        if label:
            return (SELF, holder.key) if holder else self.local(f"{EXTENDED}@{label}") or UNKNOWN
        return first(*self.receivers(), self.this())

    def _super(self, node: Node) -> Expr:
        if chosen := child(node, *TYPES):
            return self.value(chosen)
        return self.above()

    def _navigation(self, node: Node, accessor: str = "get") -> Expr:
        inner = parts(node)
        if len(inner) != 2:
            return self.children(node)
        if node.children[1].type == "::" or (node.child_count > 3 and child(node, "::")):
            return self._reference(node)
        start, end, name = node.start_byte, node.end_byte, self.word(inner[1])
        if name[:1].isupper() and _FULL_NAME.fullmatch(self.source, start, end):
            names = self.word(node).split(".")
            if not self.local(names[0]):
                return self.mention(inner[1], qualified(names, first_class(names, 0)))
        receiver = self.share(self.value(inner[0]))
        if name == "java" and self.source.endswith(b"::class.java", start, end):
            return receiver
        return self.read_on(receiver, inner[1], name, accessor)

    def _reference(self, node: Node) -> Expr:
        *before, place = parts(node) or [node]
        name, receiver = self.word(place), self.share(self.value(before[0])) if before else None
        if name == "class":
            return builtin("Class", (INSTANCE, receiver or UNKNOWN, ()))
        if receiver is None:
            return self.local(name) or self.mention(place, self.unqualified(overload(name, None)))
        tables.read_call(self, place, name, receiver, ())
        members = [(MEMBER, receiver, each) for each in (overload(name, None), name)]
        return self.mention(place, first(*members, (NAME, EXTENSION + name)))

    def arguments(self, node: Node | None) -> tuple[list[Expr], list[tuple[str, Expr]]]:
        """Those by position, and those by name."""
        values, keywords = [], []
        for each in parts(node):
            if each.child_count == 1:
                values.append(self.value(each.child(0)))
            elif child(each, "="):
                keywords.append((self.word(parts(each)[0]), self.value(each)))
            else:
                values.append(self.value(each))
        return values, keywords

    def _call(self, node: Node) -> Expr:
        target, generic, listed, trailing = _call_parts(node)
        kind = target.type
        if trailing and not listed and kind == "call_expression":
            target, generic, listed, _ = _call_parts(target)
            kind = target.type
        while kind == "unary_expression" and not child(target, "!!") and parts(target):
            target = parts(target)[-1]
            kind = target.type
        place, receiver = target, None
        if kind == "navigation_expression":
            inner = parts(target)
            place, receiver = inner[-1], self.value(inner[0]) if len(inner) > 1 else None
            kind = place.type
        name = self.word(place) if kind == "identifier" else ""
        held = None if receiver else self._locals.get(name) if kind == "identifier" else self.value(place)
        arguments, keywords = self.arguments(listed)
        if trailing:
            keywords.append((TRAILING, self.value(trailing)))
        types = self.inside(generic) if generic else ()
        if kind != "identifier":
            return call(held or UNKNOWN, *arguments)
        if receiver and name[:1].isupper() and _FULL_NAME.fullmatch(self.source, target.start_byte, target.end_byte):
            held = self._navigation(target)
        tables.read_call(self, place, name, receiver or self.this(), arguments)
        count = len(arguments) + len(keywords)
        if receiver and not held:
            made = self.call_on(receiver, self.after_dot(name, count), place, arguments, keywords, types)
        else:
            callee = held if held and (receiver or self._may_hold_function(held)) else self.callee(name, count)
            keywords.append((EXTENDED, receiver or self.implied()))
            made = self.call(callee, place, arguments, keywords, types)
        return mocks.result(self, name, made) if name in mocks.NAMES else made

    def _may_hold_function(self, local: Expr) -> bool:
        """In `fun name(name: String) = name(name, 1)`, the parameter does not hide the function."""
        return self.out.value_of(local)[0] not in (INSTANCE, TEXT)

    def _infix(self, node: Node) -> Expr:
        if len(inner := parts(node)) != 3:
            return self.children(node)
        receiver, argument = self.value(inner[0]), self.value(inner[2])
        return self.call_on(receiver, self.after_dot(self.word(inner[1]), 1), inner[1], [argument])

    def _lambda(self, node: Node) -> Expr:
        listed = child(node, "lambda_parameters")
        parameters = [self.declared(each) for each in parts(listed)] or [("it", UNKNOWN)]

        def body() -> Expr:
            wanted = (NAME, f"{self.scope.key}#type")
            self.add_receiver((PARAMETER, wanted, EXTENDED))
            for each in parts(listed):
                self.hide_parts(each)
            statements = [each for each in parts(node) if each != listed] if listed else parts(node)
            return self.values(statements)[-1] if statements else UNKNOWN

        return self.closure(parameters, body)

    # Locals

    def declared(self, node: Node) -> tuple[str, Expr]:
        """The name and the type of a variable or a parameter."""
        place = child(node, "identifier")
        return self.word(place) if place else "_", self.value(child(node, *TYPES))

    def hide_parts(self, node: Node) -> None:
        for each in parts(node) if node.type == "multi_variable_declaration" else ():
            self.let(*self.declared(each))

    def declare_local(self, node: Node | None, value: Expr) -> None:
        if node and node.type == "variable_declaration":
            self.variable(*self.declared(node), value)
        elif node:
            self.hide_parts(node)

    def _assignment(self, node: Node) -> Expr:
        left, right = (node.child_by_field_name(side) for side in ("left", "right"))
        is_set = left and left.type == "navigation_expression" and child(node, "=")
        target = self._navigation(left, "set") if left and is_set else self.value(left)
        self.expect(self.value(right), target)
        return UNKNOWN

    def _return(self, node: Node) -> Expr:
        label = node.child_by_field_name("label")
        return self.returning(node) if label is None else [*map(self.value, parts(node)[1:]), UNKNOWN][-1]

    def _for(self, node: Node) -> Expr:
        mark, source = self.mark(), after(node, "in")
        variable = child(node, "variable_declaration", "multi_variable_declaration")
        self.declare_local(variable, (ELEMENT, self.value(source)))
        self.value(after(node, ")"))
        self.unwind(mark)
        return UNKNOWN

    def _catch(self, node: Node) -> Expr:
        mark = self.mark()
        self.let(*self.declared(node))
        value = self.value(child(node, "block"))
        self.unwind(mark)
        return value

    # A test of a name's type narrows it, wherever the test is known to have held.

    def _is(self, node: Node) -> Expr:
        left = node.child_by_field_name("left")
        self.value(left)
        tested = self.value(node.child_by_field_name("right"))
        if child(node, "is"):
            self._narrow(left, tested)
        return BOOLEAN

    def _narrow(self, subject: Node | None, tested: Expr) -> None:
        if subject and subject.type == "identifier":
            self.let(self.word(subject), tested)
        elif subject and self.word(subject) == "this":
            self.add_receiver(tested)

    def _if(self, node: Node) -> Expr:
        mark, condition = self.mark(), node.child_by_field_name("condition")
        self.value(condition)
        then, otherwise = after(node, ")"), after(node, "else")
        value = self.value(then) if then != otherwise else UNKNOWN
        self.unwind(mark)
        if condition and condition.type == "is_expression" and child(condition, "!is"):
            self._narrow(condition.child_by_field_name("left"), self.value(condition.child_by_field_name("right")))
        value = either(value, self.value(otherwise))
        if otherwise:
            self.unwind(mark)
        return value

    def _when(self, node: Node) -> Expr:
        mark, header = self.mark(), child(node, "when_subject")
        subject, variable = next(reversed(parts(header)), None), child(header, "variable_declaration")
        self.declare_local(variable, self.value(subject))
        values = []
        for entry in parts(node):
            if entry.type == "when_entry":
                inner, conditions = self.mark(), entry.children_by_field_name("condition")
                for each in conditions:
                    tested = self.value(child(each, *TYPES) if each.type == "type_test" else each)
                    if each.type == "type_test" and child(each, "is") and self._is_alone(each, conditions):
                        self._narrow(child(variable, "identifier") or subject, tested)
                values.append(self.value(after(entry, "->")))
                self.unwind(inner)
        self.unwind(mark)
        return either(*values)

    def _is_alone(self, condition: Node, conditions: list[Node]) -> bool:
        """A guard is parsed as a second condition: see `repairs`."""
        return len(conditions) == 1 or self.source.startswith(b" if", condition.end_byte)


def _call_parts(call: Node) -> tuple[Node, Node | None, Node | None, Node | None]:
    """What is called, its type arguments, its arguments, and the lambda after them."""
    inner = call.children
    if len(inner) == 2 and inner[1].type == "value_arguments":
        return inner[0], None, inner[1], None
    target, *rest = call.named_children
    suffixes = {each.type: each for each in reversed(rest)}
    return target, suffixes.get("type_arguments"), suffixes.get("value_arguments"), suffixes.get("annotated_lambda")


def _terms(node: Node) -> list[Node]:
    """Those of a sum, which may be far longer than a walk may go deep."""
    found = []
    while operator_of(node) == "+" and len(inner := parts(node)) == 2:
        node = inner[0]
        found.append(inner[1])
    return [node, *reversed(found)]
