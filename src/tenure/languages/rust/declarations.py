"""Rust's modules, types, traits, `impl` blocks and functions."""

import re
from collections.abc import Callable, Iterator
from functools import partial

from tree_sitter import Node, Parser

from tenure.languages.builder import Builder, line_of, parts
from tenure.languages.rust.crates import AT_PATH, CHILD
from tenure.languages.rust.expressions import FIELD, MACROS, RustExpressions
from tenure.languages.rust.paths import GLOB, Module
from tenure.languages.walker.comments import without_comment_signs
from tenure.languages.walker.declarations import Base, Parameter, Signature, Variables
from tenure.model.summary import (
    CLASS_OF,
    DEFINITION,
    IMPORT,
    INLINE_TEST,
    INSTANCE,
    NAME,
    PRIMITIVE,
    TAKES_RECEIVER,
    TEXT,
    UNKNOWN,
    Expr,
    Summary,
    builtin,
)

_TYPES = {"struct_item": "class", "union_item": "class", "enum_item": "enum", "trait_item": "interface"}
_PATH = re.compile(r'\bpath\s*=\s*"([^"]+)"')
_TEST = re.compile(r"#\[\s*(?:\w+::)*(?:test|rstest|test_case|quickcheck|\w+_test)\s*[](]")
_FILE_DOC = re.compile(rb"(?:^//!.*\n)+|^/\*![^*]*", re.MULTILINE)
_DOC_WINDOW = 4_000
_OBJECT = builtin("Object")


class RustDeclarations(RustExpressions):
    implied_bases = (_OBJECT,)

    def __init__(self, out: Builder, parser: Parser) -> None:
        super().__init__(out, parser)
        self._suffix = ""
        """Added to the next name that is declared."""
        self.handlers |= {
            **dict.fromkeys(_TYPES, self._type_item),
            **dict.fromkeys(("line_comment", "block_comment"), self.comment),
            **dict.fromkeys(("function_item", "function_signature_item"), self._function),
            **dict.fromkeys(("const_item", "static_item"), self._constant),
            **dict.fromkeys(("type_item", "associated_type"), self._alias),
            "attribute_item": self._attribute,
            "inner_attribute_item": lambda node: UNKNOWN,
            "field_declaration": self._field_declaration,
            "ordered_field_declaration_list": self._numbered_fields,
            "enum_variant": self._variant,
            "impl_item": self._impl,
            "mod_item": self._module,
            "extern_crate_declaration": self._extern_crate,
            "macro_definition": self._macro_definition,
        }

    def summarise(self, root: Node) -> Summary:
        if found := _FILE_DOC.search(self.source, 0, _DOC_WINDOW):
            self.out.doc = without_comment_signs(found[0].decode(errors="replace"))
        self._survey(root)
        return super().summarise(root)

    def add(self, name: str, value: Expr, symbol: str = "", *, is_public: bool = True) -> None:
        suffix, self._suffix = self._suffix, ""
        super().add(name + suffix, value, symbol)

    def _declare(self, symbol: str, kind: str, place: Node, whole: Node, body: Node | None, start: int | None) -> None:
        if kind == INLINE_TEST:
            self.tests.add(symbol)
        rules = place.next_sibling if whole.type == "macro_definition" else None
        super()._declare(symbol, kind, place, whole, body or rules, start)

    def _attribute(self, node: Node) -> Expr:
        self.pass_comment_over(node)
        return UNKNOWN

    def _attributes(self, item: Node) -> Iterator[str]:
        before = item.prev_named_sibling
        while before and (before.is_extra or before.type == "attribute_item"):
            if not before.is_extra:
                yield self.word(before)
            before = before.prev_named_sibling

    # Modules

    def _survey(self, body: Node) -> None:
        """Learn a module's names, which its items may use in any order."""
        module, children = self.module, {}
        for item in body.named_children:
            if item.type == "use_declaration":
                for segments, name in self.used(item):
                    if name != GLOB:
                        module.names.add(name)
                    if name not in (GLOB, self.word(segments[0])):
                        module.roots[name] = module.named(name)
            elif item.type != "macro_definition" and (
                place := item.child_by_field_name("alias") or item.child_by_field_name("name")
            ):
                module.names.add(name := self.word(place))
                if item.type in _TYPES:
                    module.types.add(name)
                elif item.type == "mod_item":
                    children[name] = module.named(name) if item.child_by_field_name("body") else self._child(item, name)
                elif item.type == "extern_crate_declaration":
                    children[name] = module.named(name)
        module.roots |= children

    def _child(self, item: Node, name: str) -> Expr:
        if stated := next(filter(None, map(_PATH.search, self._attributes(item))), None):
            return (IMPORT, AT_PATH + stated[1], "")
        return (IMPORT, CHILD + self.module.named(name)[1].replace(".", "/"), "")

    def _module(self, node: Node) -> Expr:
        place, body = node.child_by_field_name("name") or node, node.child_by_field_name("body")
        name = self.word(place)
        if body is None:
            self.add(name, self.module.roots.setdefault(name, self._child(node, name)))
            self.module.names.add(name)
            self.out.bind(CHILD + self.scope.key_for(name), (TEXT, name))
            return UNKNOWN

        outer = self.module

        def members() -> None:
            self.modules[self.scope.key] = Module(self.scope.key, outer)
            self._survey(body)
            self.children(body)

        # Macros may make tests that are no symbols, and whose uses are credited to their module.
        is_for_tests = "#[cfg(test)]" in self._attributes(node)
        self.declare_class(node, place, members, kind=INLINE_TEST if is_for_tests else "module", body=body)
        return UNKNOWN

    def _extern_crate(self, node: Node) -> Expr:
        place = node.child_by_field_name("name") or node
        crate = "crate" if self.word(place) == "self" else self.word(place)
        self.add(self.word(node.child_by_field_name("alias") or place), self.imports(place, crate))
        return UNKNOWN

    def macro_items(self, root: Node) -> Expr:
        """A macro may only wrap items, as one does that puts a `cfg` on each."""
        items = [each for each in parts(root) if each.type.endswith(("_item", "_declaration", "_definition"))]
        if len(items) == len(parts(root)):
            self._survey(root)
            self.children(root)
        return UNKNOWN

    def _macro_definition(self, node: Node) -> Expr:
        place = node.child_by_field_name("name") or node
        name = self.word(place)
        self._suffix = "!"
        macro = self.declare_function(node, place, Signature, None, kind="function")
        if not self.scope.is_function:
            symbol = self.scope.symbol_for(name)
            if self.scope.key:
                self.out.bind(f"{name}!", macro, symbol)
            self.register(MACROS, f"{name}!", (NAME, f"{name}!"))
        return UNKNOWN

    # Types

    def _type_item(self, node: Node) -> Expr:
        place, body = node.child_by_field_name("name") or node, node.child_by_field_name("body")
        bounds = parts(node.child_by_field_name("bounds"))
        self.declare_class(
            node,
            place,
            lambda: self._members(self.this, body),
            kind=_TYPES[node.type],
            body=body if body and not body.type.startswith("ordered") else None,
            variables=self.variables(node),
            bases=lambda: [self._trait(each) for each in bounds if each.type.endswith(("identifier", "generic_type"))],
        )
        return UNKNOWN

    def _members(self, own: Callable[[], Expr], body: Node | None) -> None:
        if holder := self.scope.holder:
            holder.types |= {"self": (value := own()), "Self": (CLASS_OF, value)}
        self.value(body)

    def _trait(self, node: Node) -> Base:
        base = self.base(node)
        return base._replace(cls=self.described(base.cls, self.word(base.place)))

    def _field_declaration(self, node: Node) -> Expr:
        self._suffix = FIELD
        self.declare_field(node, node.child_by_field_name("name") or node, partial(self.field, node, "type"), None)
        return UNKNOWN

    def _numbered_fields(self, node: Node) -> Expr:
        for at, written in enumerate(node.children_by_field_name("type")):
            self.add(str(at), self.function_type((), self.value(written)))
        return UNKNOWN

    def _variant(self, node: Node) -> Expr:
        """A variant with fields is a class below its enum."""
        place, body = node.child_by_field_name("name") or node, node.child_by_field_name("body")
        holder, enum = self.scope.holder, (INSTANCE, (DEFINITION, self.scope.key), ())
        if body is None or holder is None:
            self.declare_field(node, place, lambda: enum, node.child_by_field_name("value"))
            return UNKNOWN

        def members() -> None:
            if own := self.scope.holder:
                own.types |= holder.types
            self.value(body)

        self.implied_bases = (enum,)
        self.declare_class(node, place, members, kind="field")
        self.implied_bases = (_OBJECT,)
        return UNKNOWN

    def _alias(self, node: Node) -> Expr:
        meant = partial(self.field, node, "type" if node.type == "type_item" else "bounds")
        self.declare_alias(node, node.child_by_field_name("name") or node, meant, variables=self.variables(node))
        return UNKNOWN

    def _impl(self, node: Node) -> Expr:
        written, body = node.child_by_field_name("type"), node.child_by_field_name("body")
        if written is None:
            return UNKNOWN
        target = written
        while target.type in ("reference_type", "dynamic_type", "pointer_type") and (inner := parts(target)):
            target = inner[-1]
        segments, variables = self.segments(target), self.variables(node)
        is_named = segments[-1].type in ("type_identifier", "primitive_type")
        name = self.word(segments[-1]) if is_named else segments[-1].type.removesuffix("_type")
        is_class = is_named and name not in dict(variables)
        whole = self.described(self.path(segments), name) if is_class else UNKNOWN
        trait, owner = node.child_by_field_name("trait"), self.scope.owner
        if trait and len(segments) == 1 and name in self.module.types and not self.scope.is_function:
            base = self.base(trait)
            self.out.use("inherits", self.scope.symbol_for(name), line_of(base.place), base.cls)

        def own() -> Expr:
            """What the header mentions is credited to the module: the type may be no symbol of this file."""
            symbol, self.scope.owner = self.scope.owner, owner
            value = self.value(written)
            self.scope.owner = symbol
            return value

        self.declare_part(
            name,
            whole,
            lambda: self._members(own, body),
            variables=self._as_given(variables, target),
            bases=lambda: self._implemented(trait, body),
        )
        return UNKNOWN

    def _as_given(self, variables: Variables, target: Node) -> Variables:
        """An `impl` block's type parameters, in the order in which its type takes them."""
        bounds = dict(variables)
        given = [
            self.word(each) for each in parts(target.child_by_field_name("type_arguments")) if each.type != "lifetime"
        ]
        placed = [(name, bounds.pop(name)) if name in bounds else (f"_{at}", _unknown) for at, name in enumerate(given)]
        return [*placed, *bounds.items()]

    def _implemented(self, trait: Node | None, body: Node | None) -> Iterator[Base]:
        if trait is None or trait.type == "function_type":
            return
        base = self._trait(trait)
        if self.word(base.place) == "Iterator":
            items = [each for each in parts(body) if each.type == "type_item"]
            base = base._replace(arguments=tuple(self.field(each, "type") for each in items))
        yield base

    # Functions and constants

    def _constant(self, node: Node) -> Expr:
        place, value = node.child_by_field_name("name") or node, node.child_by_field_name("value")
        self.declare_field(node, place, partial(self.field, node, "type"), value)
        if self.scope.holder and not self.scope.is_function:  # it may be one that a trait asks for
            self.scope.holder.methods[self.word(place)] = None
        return UNKNOWN

    def keeps_value(self, declared: Expr, value: Expr) -> bool:
        return bool(value[0] == TEXT and value[1].startswith("/"))

    def _function(self, node: Node) -> Expr:
        listed = [each for each in parts(node.child_by_field_name("parameters")) if each.type != "attribute_item"]
        patterns = [each.child_by_field_name("pattern") for each in listed]
        has_receiver = bool(listed) and (patterns[0] is None or patterns[0].type == "self")
        listed, patterns = listed[has_receiver:], patterns[has_receiver:]
        names = [
            self.word(each) if each and each.type == "identifier" else f"_{at}" for at, each in enumerate(patterns)
        ]

        def signature() -> Signature:
            parameters = [Parameter(name, self.field(each, "type")) for name, each in zip(names, listed, strict=True)]
            written = node.child_by_field_name("return_type")
            returned = self.value(written) if written else PRIMITIVE
            # Only the body tells which router it is.
            return Signature(parameters, UNKNOWN if written and self._is_router(written) else returned)

        def bind() -> None:
            for name, pattern in zip(names, patterns, strict=True):
                if pattern and pattern.type != "identifier":
                    self.bind_pattern(pattern, self.local(name) or UNKNOWN)

        self.declare_function(
            node,
            node.child_by_field_name("name") or node,
            signature,
            node.child_by_field_name("body"),
            variables=self.variables(node),
            flags=TAKES_RECEIVER if has_receiver else 0,
            kind=self._kind(node),
            before_body=bind,
        )
        return UNKNOWN

    def _kind(self, function: Node) -> str:
        if self.scope.key != self.module.key:
            return ""
        return INLINE_TEST if any(map(_TEST.match, self._attributes(function))) else "function"


def _unknown() -> Expr:
    return UNKNOWN
