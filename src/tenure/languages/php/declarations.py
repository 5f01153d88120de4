"""PHP's classes, traits, functions and properties."""

from collections.abc import Iterator
from functools import partial

from tree_sitter import Node

from tenure.languages.builder import Builder, line_of, parts
from tenure.languages.php.expressions import PhpExpressions
from tenure.languages.php.names import NAMES, tags, templates
from tenure.languages.walker.declarations import Base, Parameter, Signature, Variables
from tenure.model.summary import DEFINITION, INSTANCE, MEMBER, UNKNOWN, Expr

_KINDS = {
    "class_declaration": "class",
    "trait_declaration": "class",
    "interface_declaration": "interface",
    "enum_declaration": "enum",
}


class PhpDeclarations(PhpExpressions):
    def __init__(self, out: Builder) -> None:
        super().__init__(out)
        self._typed: set[str] = set()
        """The keys of the properties that have a type."""
        self.mixins: list[Expr] = []
        """The objects to which the class that is being read passes on the calls that it lacks."""
        self.handlers |= {
            **dict.fromkeys(_KINDS, self._type_declaration),
            **dict.fromkeys(("method_declaration", "function_definition"), self._function),
            "anonymous_class": self._anonymous,
            "property_declaration": self._properties,
            "const_declaration": self._constants,
            "enum_case": self._case,
            "use_declaration": self._trait_aliases,
            "attribute": self._attribute,
        }

    def _start(self, node: Node) -> int:
        """Where a declaration begins, after its attributes."""
        attributes = node.child_by_field_name("attributes")
        return attributes.end_byte if attributes else node.start_byte

    def _attribute(self, node: Node) -> Expr:
        self.cls(node.children[0])
        return self.value(node.child_by_field_name("parameters"))

    def _annotate(self, node: Node) -> None:
        """Call it in the scope of what the node declares."""
        listed = node.child_by_field_name("attributes")
        self.value(listed)
        for each in [each for group in parts(listed) for each in parts(group)] if self.notes else ():
            if self.notes and self.word(each.children[0]).rpartition("\\")[2] == "Deprecated":
                given = [part for part in parts(each.child_by_field_name("parameters")) if part.named_children]
                said = [self.literal(part.named_children[-1]) for part in given if self.word(part)[:5] != "since"]
                self.notes.deprecations.append(("tag", self.scope.owner, line_of(each), " ".join(filter(None, said))))

    def _variables(self, place: Node, doc: str) -> Variables:
        return [(name, partial(self.documented, place, bound)) for name, bound in templates(doc)]

    # Classes

    def _type_declaration(self, node: Node) -> Expr:
        place, body = node.child_by_field_name("name"), node.child_by_field_name("body")
        if place is None or body is None:
            return self.children(node)
        doc = self.written_doc(node)
        self.declare_class(
            node,
            place,
            lambda: self._members(node, body, doc),
            kind=_KINDS[node.type],
            body=body,
            start=self._start(node),
            variables=self._variables(place, doc),
            bases=lambda: self._bases(node, body, doc),
        )
        self.implied_bases = ()
        return UNKNOWN

    def _anonymous(self, node: Node) -> Expr:
        body = node.child_by_field_name("body") or node.children[-1]
        for each in parts(node):
            if each.type == "arguments":
                self.value(each)
        return self.declare_anonymous(lambda: self.children(body), lambda: self._bases(node, body, ""))

    def _bases(self, node: Node, body: Node, doc: str) -> Iterator[Base]:
        """A trait's methods win over the parent's."""
        for clause in (*parts(body), *parts(node)):
            if clause.type in ("use_declaration", "base_clause", "class_interface_clause"):
                for each in (each for each in parts(clause) if each.type in NAMES):
                    written = self.word(each)
                    cls = self.base_named(written)
                    if clause.type == "base_clause":
                        self.parents[self.scope.key] = cls
                    argument = doc.partition(f"@extends {written}<")[2].partition(">")[0].rpartition(",")[2]
                    place = each.named_children[-1] if each.named_children else each
                    yield Base(place, cls, (self.documented(each, argument),) if argument else ())

    def base_named(self, written: str) -> Expr:
        return self.class_named(written)

    def _members(self, node: Node, body: Node, doc: str) -> None:
        self.mixins = []
        self._annotate(node)
        self.children(body)
        for (tag, name), written in tags(doc).items():
            if tag == "property" and name and not self.out.is_bound(self.scope.key_for(name)):
                self.add(name, self.documented(node.child_by_field_name("name") or node, written))
            elif tag == "mixin":
                self.mixins.append(self.documented(node.child_by_field_name("name") or node, written))
        self.implied_bases = tuple(each for each in self.mixins if each[0] == INSTANCE)
        self.class_declared(node, body)

    def class_declared(self, node: Node, body: Node) -> None:
        """For a framework. It is called in the class's scope."""

    def _trait_aliases(self, node: Node) -> Expr:
        traits = [self.class_named(self.word(each)) for each in parts(node) if each.type in NAMES]
        for clause in parts(node.named_children[-1]):
            inner = parts(clause)
            if clause.type == "use_as_clause" and len(inner) > 1 and inner[-1].type == "name":
                trait, _, name = self.word(inner[0]).rpartition("::")
                for cls in [self.class_named(trait)] if trait else traits:
                    self.add(self.word(inner[-1]), (MEMBER, cls, name))
        return UNKNOWN

    # Members

    def _field(self, whole: Node, place: Node, source: Node | None, documented: str | None) -> None:
        key = self.scope.key_for(self.word(place))

        def declared() -> Expr:
            self._annotate(whole)
            known = self.declared(whole.child_by_field_name("type"), place, documented)
            if known != UNKNOWN:
                self._typed.add(key)
            return known

        self.declare_field(whole, place, declared, source, start=self._start(whole))

    def stored(self, cls: str, name: str, value: Expr) -> None:
        if f"{cls}.{name}" not in self._typed:
            super().stored(cls, name, value)

    def _properties(self, node: Node) -> Expr:
        documented = next(iter(tags(self.written_doc(node)).values()), None)
        for each in parts(node):
            if each.type == "property_element":
                self._field(node, each.children[0], each.child_by_field_name("default_value"), documented)
            elif each.type == "property_hook_list":
                self.later(partial(self.closure, (), each))
        return UNKNOWN

    def _constants(self, node: Node) -> Expr:
        for each in parts(node):
            if each.type == "const_element":
                self._field(node, each.children[0], each.children[-1], None)
        return UNKNOWN

    def _case(self, node: Node) -> Expr:
        case: Expr = (INSTANCE, (DEFINITION, self.scope.key), ())
        self.declare_field(node, node.child_by_field_name("name") or node, lambda: case, None, start=self._start(node))
        return UNKNOWN

    def _function(self, node: Node) -> Expr:
        place = node.child_by_field_name("name")
        if place is None:
            return self.children(node)
        doc, listed = self.written_doc(node), parts(node.child_by_field_name("parameters"))
        said = tags(doc)
        function = self.declare_function(
            node,
            place,
            lambda: self._signature(node, place, said),
            node.child_by_field_name("body"),
            start=self._start(node),
            variables=self._variables(place, doc),
            before_body=lambda: [self.value(each.child_by_field_name("default_value")) for each in listed],
        )
        for each in listed:
            if each.type == "property_promotion_parameter" and (name := each.child_by_field_name("name")):
                self._field(each, name, None, said.get(("param", self.word(name))))
        if self.scope.holder and not self.scope.is_function:
            self.method_declared(node, self.word(place), function)
        return UNKNOWN

    def method_declared(self, node: Node, name: str, function: Expr) -> None:
        """For a framework. It is called in the class's scope."""

    def _signature(self, node: Node, place: Node, said: dict[tuple[str, str], str]) -> Signature:
        self._annotate(node)
        parameters = []
        for each in parts(node.child_by_field_name("parameters")):
            if written := each.child_by_field_name("name"):
                name = self.word(written).lstrip("&")
                declared = self.declared(each.child_by_field_name("type"), written, said.get(("param", name)))
                is_optional = each.child_by_field_name("default_value") is not None
                parameters.append(Parameter(name, declared, is_optional, each.type == "variadic_parameter"))
        returned = self.declared(node.child_by_field_name("return_type"), place, said.get(("return", "")))
        return Signature(parameters, returned)
