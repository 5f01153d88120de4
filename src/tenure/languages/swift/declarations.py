"""Swift's imports, types, extensions and members."""

import re
from collections.abc import Iterator
from functools import partial

from tree_sitter import Node

from tenure.languages.builder import Builder, child, parts
from tenure.languages.swift import CONSTRUCTOR, NAMESPACE
from tenure.languages.swift.expressions import SUBSCRIPT
from tenure.languages.swift.statements import SwiftStatements
from tenure.languages.swift.types import type_in
from tenure.languages.walker.declarations import Base, Parameter, Signature, Variables
from tenure.languages.walker.expressions import overload, typed
from tenure.languages.walker.scopes import Scope
from tenure.model.summary import (
    DEFINITION,
    INLINE_TEST,
    INSTANCE,
    IS_CLOSURE,
    IS_FOR_OUTSIDE,
    IS_PROPERTY,
    PRIMITIVE,
    UNKNOWN,
    Expr,
    Shape,
    Summary,
    builtin,
    either,
)

_TYPES = ("class_declaration", "protocol_declaration")
_KINDS = {"protocol": "interface", "enum": "enum"}
_NAMES = {"init_declaration": CONSTRUCTOR, "deinit_declaration": "deinit", "subscript_declaration": SUBSCRIPT}
_MOST_VARIADIC = 8
_FROM_ENVIRONMENT = re.compile(r"@Environment\((\w+)\.self\)")
_TEST = re.compile(r"@(?:Testing\.)?Test\b")


class SwiftDeclarations(SwiftStatements):
    def __init__(self, out: Builder) -> None:
        super().__init__(out)
        self._extended: dict[str, Expr] = {}
        """By the key of an extension: a value of the type that it extends."""
        self.handlers |= {
            **dict.fromkeys(_TYPES, self._type_declaration),
            **dict.fromkeys(
                (*_NAMES, "function_declaration", "protocol_function_declaration"), self._declared_function
            ),
            **dict.fromkeys(("property_declaration", "protocol_property_declaration"), self._properties),
            **dict.fromkeys(("comment", "multiline_comment"), self.comment),
            **dict.fromkeys(("typealias_declaration", "associatedtype_declaration"), self._alias),
            "import_declaration": self._import,
            "enum_entry": self._cases,
            "attribute": self.attribute,
        }

    def summarise(self, root: Node) -> Summary:
        self.open_namespace(NAMESPACE)
        self.see_all_of(NAMESPACE)
        return super().summarise(root)

    def _import(self, node: Node) -> Expr:
        name = self.word(parts(node)[-1]).partition(".")[0]
        self.imported.add(name)
        self.imports(node, f"swift:{name}/")
        return UNKNOWN

    def _header(self, node: Node) -> tuple[Node | None, int, bool]:
        """A declaration's modifiers, where it begins after its attributes, and whether other files see it."""
        modifiers, start, is_public = child(node, "modifiers"), node.start_byte, True
        for each in parts(modifiers):
            if each.type == "attribute":
                start = each.end_byte
            elif self.word(each) in ("private", "fileprivate"):
                is_public = False
        return modifiers, start, is_public

    def _variables(self, node: Node) -> Variables:
        if (written := child(node, "type_parameters")) is None:
            return ()

        def bound(name: str, parameter: Node) -> Expr:
            listed = [each for part in parts(child(node, "type_constraints")) for each in parts(part)]
            more = [each for each in listed if each.children and self.word(each.children[0]) == name]
            return either(*[self.value(type_in(each)) for each in (parameter, *more)])

        return [
            (self.word(name), partial(bound, self.word(name), each))
            for each in parts(written)
            if (name := child(each, "type_identifier"))
        ]

    # Types

    def _bases(self, node: Node) -> Iterator[Base]:
        for part in node.named_children:
            if part.type == "inheritance_specifier" and (written := child(part, "user_type")):
                yield self.base(written)

    def _type_declaration(self, node: Node) -> Expr:
        place, body = node.child_by_field_name("name"), node.child_by_field_name("body")
        keyword = node.child_by_field_name("declaration_kind")
        if place is None or body is None or keyword is None:
            return UNKNOWN
        if keyword.type == "extension":
            self._extension(node, place, body)
            return UNKNOWN

        modifiers, start, is_public = self._header(node)

        def members() -> None:
            self.later(lambda: self.value(modifiers))
            self.children(body)

        outer, self.namespace = self.namespace, self.namespace if is_public else ""
        self.declare_class(
            node,
            place,
            members,
            kind=_KINDS.get(keyword.type, "class"),
            body=body,
            start=start,
            variables=self._variables(node),
            bases=lambda: self._bases(node),
            nested=[
                self.word(name)
                for each in body.named_children
                if each.type in (*_TYPES, "typealias_declaration") and (name := child(each, "type_identifier"))
            ],
        )
        self.namespace = outer
        return UNKNOWN

    def _extension(self, node: Node, written: Node, body: Node) -> None:
        if written.type == "user_type":
            place, cls, _ = self.base(written)
            *above, name = [self.word(each) for each in parts(written) if each.type == "type_identifier"] or [""]
            self.mention(place, cls)
        else:  # `extension [Order]`
            above, name = [], "Dictionary" if written.type == "dictionary_type" else "Array"
            cls = builtin(name)[1]

        def members() -> None:
            self._extended[self.scope.key] = (INSTANCE, cls, ())
            self.children(body)

        outer, self.scope = self.scope, Scope(owner=".".join(above))
        self.declare_part(name, cls, members, bases=lambda: self._bases(node))
        self.scope = outer

    def _alias(self, node: Node) -> Expr:
        if place := child(node, "type_identifier"):
            # An associated type stands for its bound.
            self.declare_alias(node, place, lambda: self.value(type_in(node)), variables=self._variables(node))
        return UNKNOWN

    def _cases(self, node: Node) -> Expr:
        own, name = (INSTANCE, (DEFINITION, self.scope.key), ()), ""
        for at, each in enumerate(node.children):
            if node.field_name_for_child(at) == "name":
                name = self.word(each)
                self.declare_field(node, each, lambda: own, None, start=self._header(node)[1])
            elif each.type == "enum_type_parameters":
                self._payload(name, each, own)
        return UNKNOWN

    def _payload(self, name: str, listed: Node, own: Expr) -> None:
        """A case with values is called like a function, and patterns take the values out again."""
        taken: dict[str, Expr] = {}
        label = ""
        for each in parts(listed):
            if each.type.endswith("_type"):
                taken[label or f"_{sum(known[0] == '_' for known in taken)}:"] = self.value(each)
            label = f"{self.word(each)}:" if each.type == "simple_identifier" else ""
        key, symbol = self.out.unique(self.scope.key_for(f"<{name}>")), self.scope.symbol_for(name)
        for label, declared in taken.items():
            self.out.bind(f"{key}({label})", declared)
        self.out.bind(f"{key}()", own)
        function = self.out.define(key, Shape(IS_CLOSURE, self.scope.key, tuple(taken), tuple(taken)), symbol)
        for count in (len(taken), None):
            self.add(overload(name, count), function, symbol)

    # Properties

    def _properties(self, node: Node) -> Expr:
        """One declaration may bind several names, each with its own type and value."""
        bindings: list[tuple[Node, dict[str, Node]]] = []
        for at, each in enumerate(node.children):
            if each.type == "pattern" and node.field_name_for_child(at) == "name":
                bindings.append((each, {}))
            elif bindings and each.is_named:
                bindings[-1][1]["value" if node.field_name_for_child(at) == "value" else each.type] = each
        for pattern, given in bindings:
            place = pattern.child_by_field_name("bound_identifier")
            if self.scope.is_function or place is None:
                declared = self.value(given.get("type_annotation"))
                value = self.given(given.get("value") or given.get("computed_property"), declared)
                self.bind(pattern.children, self.share(typed(declared, value)), True)
            else:
                self._property(node, place, given)
        return UNKNOWN

    def _property(self, node: Node, place: Node, given: dict[str, Node]) -> None:
        modifiers, start, is_public = self._header(node)

        def declared() -> Expr:
            self.value(modifiers)
            value = self.value(given.get("type_annotation"))
            if value == UNKNOWN and modifiers and (found := _FROM_ENVIRONMENT.search(self.word(modifiers))):
                value = (INSTANCE, self.type_named(found[1]), ())
            if source := given.get("value"):
                self.want(source, value)
            if observers := given.get("willset_didset_block"):
                self.later(lambda: self.value(observers))
            return value

        if body := given.get("computed_property"):
            self.declare_function(
                node,
                place,
                lambda: Signature((), declared()),
                body,
                start=start,
                flags=IS_PROPERTY,
                kind="property",
                is_public=is_public,
            )
            return
        self.declare_field(node, place, declared, given.get("value"), start=start, is_public=is_public)
        if self.scope.holder:  # so that it can meet a protocol's requirement
            self.scope.holder.methods[self.word(place)] = None

    # Functions

    def _parameters(self, node: Node, names: dict[str, str]) -> list[Parameter]:
        """By label, with the one that takes a trailing closure first. `names` gets what the body calls each."""
        found: list[Parameter] = []
        unlabelled, trailing, is_variadic, inner = 0, -1, False, node.children
        for at, each in enumerate(inner):
            listed = each.children if each.type == "parameter" else ()
            if not listed or not (words := [self.word(part) for part in listed if part.type == "simple_identifier"]):
                continue
            label = f"_{unlabelled}:" if words[0] == "_" else f"{words[0]}:"
            label += "'" * (label in names)
            unlabelled += words[0] == "_"
            names[label] = words[-1]
            declared, is_many = self.value(type_in(each)), each.children[-1].type == "..."
            has_default = at + 2 < len(inner) and inner[at + 1].type == "="
            if has_default:
                self.given(inner[at + 2], declared)
            trailing = len(found) if declared[0] == DEFINITION else trailing
            found.append(Parameter(label, builtin("Array", declared) if is_many else declared, has_default or is_many))
            is_variadic = is_variadic or is_many
        if found:
            found.insert(0, found.pop(trailing))
        more = range(unlabelled, _MOST_VARIADIC) if is_variadic else ()
        return [*found, *(Parameter(f"_{at}:", is_optional=True) for at in more)]

    def _is_test(self, function: Node, name: str, modifiers: Node | None, is_public: bool) -> bool:
        """A class may extend `XCTestCase` through any other, so it is the import that tells."""
        if "Testing" in self.imported and any(_TEST.match(self.word(each)) for each in parts(modifiers)):
            return True
        if "XCTest" not in self.imported or not (name.startswith("test") and is_public and self.scope.holder):
            return False
        is_static = any(self.word(each) in ("static", "class") for each in (*parts(modifiers), *function.children[:2]))
        return not (is_static or self.scope.is_function or child(function, "parameter"))

    def _declared_function(self, node: Node) -> Expr:
        place = child(node, *_NAMES.values()) if node.type in _NAMES else node.child_by_field_name("name")
        if place is None:
            return UNKNOWN
        name, variables, names = self.word(place), self._variables(node), dict[str, str]()
        modifiers, start, is_public = self._header(node)
        signatures: list[Signature] = []

        def signature() -> Signature:
            returned = self.this() if name == CONSTRUCTOR else self.value(type_in(node))
            signatures.append(Signature(self._parameters(node, names), PRIMITIVE if returned == UNKNOWN else returned))
            return signatures[0]

        def enter() -> None:
            self.value(modifiers)
            for label, inner in names.items():
                self.let(inner, self.local(label) or UNKNOWN)

        value = self.declare_function(
            node,
            place,
            signature,
            child(node, "function_body", "computed_property"),
            name=name.replace(".", "·"),  # an operator such as `..<`
            start=start,
            variables=variables,
            kind=INLINE_TEST if self._is_test(node, name, modifiers, is_public) else "",
            is_public=is_public,
            before_body=enter,
        )
        if node.type == "init_declaration":
            self.add(CONSTRUCTOR, value, self.scope.symbol_for(CONSTRUCTOR))
        elif node.type == "function_declaration" and (receiver := self._extended.get(self.scope.key)):
            self.declare_extension(name, receiver, signatures[0], [each for each, _ in variables], IS_FOR_OUTSIDE)
        return UNKNOWN
