"""Types, as expressions for the values that they describe."""

import re

from tree_sitter import Node

from tenure.languages.builder import Builder, parts, text
from tenure.languages.typescript import INDEX_SIGNATURE
from tenure.languages.typescript.functions import Functions
from tenure.languages.typescript.patterns import member_of
from tenure.languages.typescript.scopes import MAX_ITEMS, NOWHERE, Binding, Slot
from tenure.languages.typescript.syntax import first_part, string_value
from tenure.model.summary import (
    AWAITED,
    BUILTIN,
    ELEMENT,
    IMPORT,
    INSTANCE,
    IS_ALIAS,
    IS_CLOSURE,
    ITEM,
    PRIMITIVE,
    SELF,
    UNKNOWN,
    VARIABLE,
    Expr,
    Shape,
    builtin,
    call,
    either,
)

_AROUND_ONE = (
    "type_annotation",
    "opting_type_annotation",
    "omitting_type_annotation",
    "adding_type_annotation",
    "type_predicate_annotation",
    "asserts_annotation",
    "asserts",
    "constraint",
    "default_type",
    "readonly_type",
    "optional_type",
    "type_query",
)
_PRIMITIVES = {"string", "number", "boolean", "symbol", "bigint"}
# Known to be from outside, unlike other global types, which a declaration file of the project may hold.
_HOST_TYPE = re.compile(
    r"Request|Response|Headers|FormData|URL(SearchParams)?|Date|RegExp|Blob|File|Buffer|ArrayBuffer|\w+\dArray|Window"
    r"|Document|Node|(HTML|SVG)\w*Element|Element|\w*Event|EventTarget|Abort\w+|WebSocket|(Readable|Writable)Stream"
    r"|Text(En|De)coder|(Type|Range)?Error"
)
_MAX_PLACES = 8


class Annotations(Functions):
    def __init__(self, out: Builder, root: Node, is_typed: bool) -> None:
        super().__init__(out, root, is_typed)
        self.handlers |= {
            **dict.fromkeys(_AROUND_ONE, lambda node: self.value(first_part(node))),
            "predefined_type": lambda node: PRIMITIVE if self.word(node) in _PRIMITIVES else UNKNOWN,
            "literal_type": lambda node: self.value(first_part(node)),
            "type_identifier": self.named_type,
            "nested_type_identifier": self.named_type,
            "generic_type": self.named_type,
            "array_type": lambda node: builtin("Array", self.value(first_part(node))),
            "tuple_type": self._tuple_type,
            "lookup_type": self._lookup_type,
            "conditional_type": self._conditional_type,
            "infer_type": self._infer_type,
            "index_type_query": self.primitive,
            "template_literal_type": self.primitive,
            "this_type": self._this_type,
            "type_predicate": lambda node: builtin("Guard", self.field(node, "type")),
        }
        self.fillers |= {
            "union_type": self._any_of_types,
            "intersection_type": self._any_of_types,
            "parenthesized_type": self._parenthesized_type,
        }

    def primitive(self, node: Node) -> Expr:
        self.children(node)
        return PRIMITIVE

    def type_arguments(self, node: Node) -> tuple[Expr, ...]:
        listed = node.child_by_field_name("type_arguments")
        return tuple([self.value(argument) for argument in parts(listed)]) if listed else ()

    def named_type(self, node: Node) -> Expr:
        is_generic = node.type == "generic_type"
        name = (node.named_child(0) or node) if is_generic else node
        target, is_symbol = self.type_name(self.word(name))
        if is_symbol:
            self.mention(name, target)
        arguments = self.type_arguments(node) if is_generic else ()
        if target[0] == VARIABLE or target == UNKNOWN:
            return target
        if target[0] == BUILTIN and arguments:
            if target[1] in ("ReturnType", "InstanceType"):
                return call(arguments[0])
            if target[1] == "Awaited":
                return (AWAITED, arguments[0])
        return host_object(target) or (INSTANCE, target, arguments)

    def alias(self, node: Node, slot: Slot) -> Expr:
        outer, mark = self.frame, self.mark()
        key = self.out.unique(slot.key)
        self.frame = outer.inside(key, slot.symbol)
        variables = self.type_parameters(node)
        self.out.bind(f"{key}()", self.value(node.child_by_field_name("value"), Slot(symbol=slot.symbol)))
        self.leave(mark)
        self.frame = outer
        self.declare_data(slot, "type", node)
        shape = Shape(IS_ALIAS | (IS_CLOSURE * outer.is_local), type_parameters=variables)
        return self.out.define(key, shape, slot.symbol)

    def _this_type(self, node: Node) -> Expr:
        return (SELF, self.frame.holder.key) if self.frame.holder else UNKNOWN

    def _any_of_types(self, node: Node, slot: Slot) -> Expr:
        """A union or an intersection: either way, a member may come from any side."""
        kind, found = node.type, []
        while node.type == kind and (inner := parts(node)):
            if len(inner) == 1:  # a formatter puts a bar before the first of a long list
                self.out.ignore(node.start_byte, inner[0].start_byte)
            found += inner[:0:-1]
            node = inner[0]
        slot = slot if kind == "intersection_type" else NOWHERE
        values = [self.value(part, slot) for part in (node, *reversed(found)) if part.type != kind]
        return either(*list(dict.fromkeys(values))[:MAX_ITEMS])

    def _parenthesized_type(self, node: Node, slot: Slot) -> Expr:
        if not self.out.source.startswith(b"[", node.end_byte):
            self.out.ignore_ends(node)
        return self.value(first_part(node), slot)

    def _tuple_type(self, node: Node) -> Expr:
        places, is_open = [], False
        for part in parts(node):
            is_rest = self.out.source.startswith(b"...", part.start_byte)
            written = first_part(part) if part.type == "rest_type" else part
            value = self.field(part, "type") if part.type.endswith("_parameter") else self.value(written)
            places.append(self.element_of(value) if is_rest else value)
            is_open = is_open or is_rest
        if is_open or len(places) > _MAX_PLACES:
            return builtin("Array", either(*places[:MAX_ITEMS]))
        return builtin("Tuple", *places)

    def _lookup_type(self, node: Node) -> Expr:
        inner = parts(node)
        if len(inner) != 2:
            return self.children(node)
        container, index = self.value(inner[0]), inner[1]
        self.value(index)
        literal = first_part(index) if index.type == "literal_type" else None
        if name := string_value(literal):
            self.mention(index, member_of(container, name))
            return member_of(container, name)
        return (ELEMENT, container) if index.text == b"number" else item_of(container, literal)

    def _conditional_type(self, node: Node) -> Expr:
        options = []
        rest: Node | None = node
        while rest is not None and rest.type == "conditional_type":
            mark = self.mark()
            self.field(rest, "left")
            self.field(rest, "right")
            options.append(self.field(rest, "consequence"))
            self.leave(mark)
            rest = rest.child_by_field_name("alternative")
        return either(*options[:MAX_ITEMS], self.value(rest))

    def _infer_type(self, node: Node) -> Expr:
        name, *bounds = parts(node) or [node]
        bound = either(*[self.value(part) for part in bounds])
        self.enter(
            self.types, self.word(name), Binding(self.word(name), (VARIABLE, self.word(name), self.share(bound)))
        )
        return UNKNOWN


def host_object(cls: Expr) -> Expr | None:
    """An instance of a class that the browser or Node provides, if `cls` is one."""
    is_host = cls[0] == BUILTIN and _HOST_TYPE.fullmatch(cls[1])
    return (INSTANCE, (IMPORT, "globalThis", cls[1]), ()) if is_host else None


def item_of(container: Expr, index: Node | None) -> Expr:
    """`container[index]`"""
    digits = text(index) if index is not None and index.type == "number" else ""
    return (ITEM, container, int(digits) if len(digits) == 1 else -1, INDEX_SIGNATURE)
