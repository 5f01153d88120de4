"""Calls of every form: plain ones, `new`, tagged templates, decorators, JSX elements, `require` and `import()`."""

from functools import partial

from tree_sitter import Node

from tenure.languages.builder import Builder, parts
from tenure.languages.typescript import CONSTRUCTOR
from tenure.languages.typescript.annotations import host_object
from tenure.languages.typescript.classes import own_name
from tenure.languages.typescript.expressions import Expressions
from tenure.languages.typescript.functions import first_known
from tenure.languages.typescript.scopes import Slot
from tenure.languages.typescript.syntax import first_part, string_value
from tenure.model.summary import (
    AWAITED,
    BUILTIN,
    CALL,
    CLASS_OF,
    DEFINITION,
    EXPECTED,
    IMPORT,
    MEMBER,
    NAME,
    PRIMITIVE,
    SUPER,
    UNKNOWN,
    Expr,
    builtin,
    call,
    either,
)

_PLAIN_ARGUMENTS = frozenset({"identifier", "string", "number", "member_expression", "call_expression"})
_INDIRECT = ("call", "apply", "bind")
_TEST_RUNNERS = ("vitest", "@jest/globals", "@playwright/test", "bun:test", "chai")
_ASSERTIONS = [(BUILTIN, "expect"), *[(IMPORT, runner, "expect") for runner in _TEST_RUNNERS]]


class Calls(Expressions):
    def __init__(self, out: Builder, root: Node, is_typed: bool) -> None:
        super().__init__(out, root, is_typed)
        self.handlers |= {
            "call_expression": self._call,
            "new_expression": self._call,
            "decorator": self._decorator,
            "jsx_opening_element": self._element,
            "jsx_self_closing_element": self._element,
            "jsx_element": self.primitive,
        }
        self.fillers["jsx_expression"] = self._embedded

    def callee(self, node: Node) -> tuple[Expr, str, Node]:
        """What is called, its name, and the node of that name. Being called is not also a mention."""
        kind = node.type
        if kind == "non_null_expression" and (inner := first_part(node)):
            node, kind = inner, inner.type
        if kind == "identifier":
            name = self.word(node)
            binding = self.names.get(name)
            return binding.value or self.read(binding) if binding else (BUILTIN, name), name, node
        if kind == "member_expression":
            self.depth += 1
            found = self.member(node)
            self.depth -= 1
            return found
        value = self.value(node)
        return ((MEMBER, value, CONSTRUCTOR), CONSTRUCTOR, node) if kind == "super" else (value, "", node)

    def _call(self, node: Node) -> Expr:
        function = node.child_by_field_name("function") or node.child_by_field_name("constructor")
        listed = node.child_by_field_name("arguments")
        if function is None:
            return self.children(node)
        # The grammar reads `await f<T>()` as `(await f)<T>()`, and `!f<T>()` likewise.
        prefix = function.type
        if prefix in ("await_expression", "unary_expression"):
            function = first_part(function) or function
        written = [listed] if listed and listed.type == "template_string" else parts(listed)
        if not written and listed and node.type == "new_expression":
            self.out.ignore_ends(listed)
        callee, name, place = self.callee(function)
        if (prefix == "import" or (name == "require" and callee == (BUILTIN, name))) and written:
            return self._load(written, is_dynamic=prefix == "import")
        if callee[0] == MEMBER and callee[1][0] == CALL and _is_chain(callee[1]):
            callee = (MEMBER, self.share(callee[1]), callee[2])
        self.use("calls", place, callee)
        self.calling(node, function, name, written)
        made = self._apply(node, callee, written)
        value = self.built(function, name, made, written) or self._result(node, function, name, made, written)
        value = self.called(node, function, name, made, written, value)
        return (AWAITED, value) if prefix == "await_expression" else value

    def calling(self, node: Node, function: Node, name: str, written: list[Node]) -> None:
        """A call's arguments are about to be walked."""

    def built(self, function: Node, name: str, made: Expr, written: list[Node]) -> Expr | None:
        """Note what a call does to containers and prototypes. Give its value, if it makes one of those."""
        return None

    def called(self, node: Node, function: Node, name: str, made: Expr, written: list[Node], value: Expr) -> Expr:
        """A call's `value`, once the frameworks have added what they know."""
        return value

    def _apply(self, node: Node, callee: Expr, written: list[Node]) -> Expr:
        arguments: list[Expr] = []
        wanted: dict[int, str] = {}
        spread_at = 0
        for argument in written:
            kind = argument.type
            if kind in _PLAIN_ARGUMENTS:
                arguments.append(self.value(argument))
                continue
            arguments.append(self.value(argument, Slot(partial(self._wanted, wanted, len(arguments)))))
            if kind == "spread_element":
                spread_at = spread_at or len(arguments)
        types = self.type_arguments(node) if node.child_count > 2 else ()
        made = (CALL, callee, tuple(arguments[:spread_at] if spread_at else arguments), (), types)
        for position in wanted:
            self.out.bind(wanted[position], (EXPECTED, made, position))
        return made

    def _wanted(self, wanted: dict[int, str], position: int) -> Expr:
        """The entry for an argument's expected type, which can be written only once the whole call is known."""
        if position not in wanted:
            wanted[position] = self.key_for("<argument>") + "#type"
        return (NAME, wanted[position])

    def _result(self, node: Node, function: Node, name: str, made: Expr, written: list[Node]) -> Expr:
        """Note what else a call tells, and give its value."""
        callee, arguments = made[1], made[2]
        if written and self.is_typed and callee[0] != BUILTIN and written[0].type == "identifier":
            self.guards[node.id] = made
        if name in _INDIRECT and callee[0] in (MEMBER, IMPORT) and function.type == "member_expression":
            target = callee[1] if callee[0] == MEMBER else (IMPORT, callee[1], "")
            if name == "bind":
                return first_known(made, target)
            if written and (written[0].type in ("this", "null", "undefined") or not self.is_typed):
                self.use("calls", function.child_by_field_name("property") or function, target)
                direct = call(target, *(arguments[1:] if name == "call" else ()))
                self._offer(self.word(function)[-80:].split(".")[-2:][0], direct)
                return first_known(direct, made)
        if name == "expect" and callee in _ASSERTIONS:
            return PRIMITIVE  # its matchers are none of the project's methods, and tests are full of them
        if name in ("lazy", "dynamic") and arguments and arguments[0][0] == DEFINITION:
            # lazy(() => import("./Page")) stands for that module's default export.
            return either(made, (MEMBER, (AWAITED, call(arguments[0])), "default"))
        if callee[0] == BUILTIN:
            return host_object(callee) or made
        if self.offers_arguments:
            self._offer(name, made)
        return made

    def _offer(self, name: str, made: Expr) -> None:
        callee, holder = made[1], self.frame.holder
        if not self.offers_arguments or callee[0] == BUILTIN:
            return
        if holder and callee[0] == MEMBER and callee[1][0] == SUPER and name == CONSTRUCTOR:
            name = holder.base_name
        elif holder and callee[0] == CLASS_OF:
            name = holder.symbol.rpartition(".")[2]
        elif callee[0] == IMPORT:
            name = own_name(callee) or name
            if not own_name(callee):
                self.out.call_site("default", made)
        elif callee[0] == NAME and callee[1][-1] == ")":
            self.out.call_site("", made)
        if name:
            self.out.call_site(name, made)

    def _load(self, written: list[Node], is_dynamic: bool) -> Expr:
        specifier = string_value(written[0])
        for argument in written:
            self.value(argument)
        if not specifier:
            return UNKNOWN
        module = (IMPORT, specifier, "")
        self.use("imports", written[0], module)
        # In a type, `import("m")` is the module itself.
        return either(builtin("Promise", module), module) if is_dynamic else module

    def _decorator(self, node: Node) -> Expr:
        inner = first_part(node)
        if inner is None or inner.type not in ("identifier", "member_expression"):
            return self.value(inner)
        callee, _, place = self.callee(inner)
        self.use("calls", place, callee)
        return UNKNOWN

    def _element(self, node: Node) -> Expr:
        """`<Button size={1}>` calls Button. A name in lower case is the host's, such as `div`."""
        tag = node.child_by_field_name("name")
        callee, name = UNKNOWN, ""
        if tag and (tag.type == "member_expression" or (tag.type == "identifier" and not self.word(tag)[:1].islower())):
            callee, name, place = self.callee(tag)
            self.use("calls", place, callee)
        type_arguments = self.type_arguments(node)
        props = self.new_holder() if name and not self.is_typed else None
        wanted = (EXPECTED, (CALL, callee, (), (), type_arguments), 0)
        for attribute in node.children_by_field_name("attribute"):
            inner = attribute.named_children
            if attribute.type != "jsx_attribute":
                self.value(attribute)
            elif len(inner) > 1 and inner[-1].type != "string":
                key = self.word(inner[0])
                value = self.value(inner[-1], Slot(partial(_prop_type, wanted, key) if name else None))
                if props:
                    self.put(props, key, value)
        if props:
            self._offer(name, call(callee, props.instance))
        return PRIMITIVE

    def _embedded(self, node: Node, slot: Slot) -> Expr:
        if node.end_byte - node.start_byte == 5 and node.text in (b'{" "}', b"{' '}"):
            self.out.ignore(node.start_byte, node.end_byte)
        return self.value(first_part(node), slot)


def _prop_type(props: Expr, name: str) -> Expr:
    return (MEMBER, props, name)


def _is_chain(receiver: Expr) -> bool:
    """Whether a call that is a receiver follows another. Each later link would otherwise repeat it."""
    return bool(receiver[1][0] == MEMBER and receiver[1][1][0] == CALL)
