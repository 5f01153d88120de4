"""Java's packages, imports, classes and members."""

from collections.abc import Iterator
from functools import partial

from tree_sitter import Node

from tenure.languages.builder import Builder, child, parts
from tenure.languages.java import CALL, CONSTRUCTOR
from tenure.languages.java.expressions import JavaExpressions, with_dimensions
from tenure.languages.java.frameworks import lombok, routes, tables
from tenure.languages.java.walker import STRING, first_class, namespace
from tenure.languages.walker.annotations import Annotation
from tenure.languages.walker.declarations import Base, Parameter, Signature, Variables
from tenure.model.summary import IMPORT, MEMBER, UNKNOWN, Expr, Slot, either

_KINDS = {
    "class_declaration": "class",
    "record_declaration": "class",
    "interface_declaration": "interface",
    "annotation_type_declaration": "interface",
    "enum_declaration": "enum",
}
_ANNOTATIONS = ("annotation", "marker_annotation")


class JavaDeclarations(JavaExpressions):
    def __init__(self, out: Builder) -> None:
        super().__init__(out)
        self._abstract: list[Expr] = []
        self._fields_seen: list[lombok.Field] = []
        self.handlers |= {
            **dict.fromkeys(_KINDS, self._type_declaration),
            **dict.fromkeys(("line_comment", "block_comment"), self.comment),
            **dict.fromkeys(("field_declaration", "constant_declaration"), self._fields),
            **dict.fromkeys(("method_declaration", "annotation_type_element_declaration"), self._method),
            **dict.fromkeys(("constructor_declaration", "compact_constructor_declaration"), self._method),
            **dict.fromkeys(_ANNOTATIONS, self._annotation),
            "package_declaration": self._package,
            "import_declaration": self._import,
            "enum_constant": self._enum_constant,
            "static_initializer": self._initializer,
            "element_value_pair": lambda node: self.value(node.child_by_field_name("value")),
        }

    def _package(self, node: Node) -> Expr:
        self.open_namespace(namespace(self.word(parts(node)[-1])))
        return UNKNOWN

    def _import(self, node: Node) -> Expr:
        inner = parts(node)
        names = "".join(self.word(inner[0]).split()).split(".")
        is_static, is_all = child(node, "static") is not None, inner[-1].type == "asterisk"
        at = first_class(names, max(len(names) - (not is_all) - is_static, 0))
        package = namespace(".".join(names[:at]))
        found = self.imports(node, package, *names[at : at + 1])
        if at == len(names):
            self.see_all_of(package)
            return UNKNOWN
        is_member = is_static and not is_all
        for name in names[at + 1 : len(names) - is_member]:
            found = (MEMBER, found, name)
        if is_static or is_all:
            self.imported_from.setdefault("*" if is_all else names[-1], []).append(found)
        else:
            self.out.bind(names[-1], found)
        return UNKNOWN

    def _annotation(self, node: Node) -> Expr:
        place = node.child_by_field_name("name") or node
        *package, name = self.word(place).split(".")
        self.mention(place, (IMPORT, namespace(".".join(package)), name) if package else self.type_named(name))
        return self.value(node.child_by_field_name("arguments"))

    def _annotations(self, node: Node) -> list[Node]:
        modifiers = node.named_child(0)
        return parts(modifiers) if modifiers and modifiers.type == "modifiers" else []

    def _read_annotations(self, annotations: list[Node]) -> list[Annotation]:
        found = []
        for each in annotations:
            arguments: dict[Slot, list[Node]] = {}
            for argument in parts(each.child_by_field_name("arguments")):
                key = argument.child_by_field_name("key")
                value = (key and argument.child_by_field_name("value")) or argument
                is_list = value.type == "element_value_array_initializer"
                arguments[self.word(key) if key else 0] = parts(value) if is_list else [value]
            found.append(
                Annotation(self.word(each.child_by_field_name("name") or each).split(".")[-1], each, arguments)
            )
        return found

    def _annotate(self, annotations: list[Node]) -> list[Annotation]:
        self.values(annotations)
        return self._read_annotations(annotations)

    def _is(self, node: Node, modifier: str) -> bool:
        return child(node.named_child(0), modifier) is not None

    def _variables(self, node: Node) -> Variables:
        listed = node.child_by_field_name("type_parameters")
        if listed is None:
            return ()

        def bound(parameter: Node) -> Expr:
            last = parts(parameter)[-1]
            return either(*self.inside(last)) if last.type == "type_bound" else UNKNOWN

        return [
            (self.word(name), partial(bound, parameter))
            for parameter in parts(listed)
            for name in parts(parameter)
            if name.type == "type_identifier"
        ]

    # Classes

    def _type_declaration(self, node: Node) -> Expr:
        place, body = node.child_by_field_name("name"), node.child_by_field_name("body")
        if place is None or body is None:
            return self.children(node)
        inner = [
            each for part in parts(body) for each in (parts(part) if part.type == "enum_body_declarations" else [part])
        ]
        nested = [name for each in inner if each.type in _KINDS and (name := each.child_by_field_name("name"))]
        self.declare_class(
            node,
            place,
            lambda: self._members(node, place, body),
            kind=_KINDS[node.type],
            body=body,
            start=_start(self._annotations(node)),
            variables=self._variables(node),
            bases=lambda: self._bases(node),
            nested=map(self.word, nested),
        )
        return UNKNOWN

    def _bases(self, node: Node) -> Iterator[Base]:
        for part in parts(node):
            if part.type == "superclass":
                yield from map(self.base, parts(part))
            elif part.type in ("super_interfaces", "extends_interfaces"):
                yield from (self.base(each) for listed in parts(part) for each in parts(listed))

    def _members(self, node: Node, place: Node, body: Node) -> None:
        outer, self._abstract, self._fields_seen = (self._abstract, self._fields_seen), [], []
        self.later(lambda: self._annotate_class(node, place))
        for component in parts(node.child_by_field_name("parameters")):
            self._field_declarator(component, component)
        for member in body.named_children:
            if member.type == "block":
                self._initializer(member)
            else:
                self.value(member)
        if node.type == "interface_declaration" and len(self._abstract) == 1:
            self.add(CALL, self._abstract[0])
        for field in self._fields_seen if node.type == "record_declaration" else ():
            if not field.is_static:
                self.add_accessor(field.name, [], field.declared, self.scope.symbol_for(field.name))
        if node.type == "enum_declaration":
            self.add_enum_methods()
        if self.mentions(b"lombok"):
            lombok.add_methods(self, self._read_annotations(self._annotations(node)), self._fields_seen)
        self._abstract, self._fields_seen = outer

    def _annotate_class(self, node: Node, place: Node) -> None:
        if annotations := self._annotate(self._annotations(node)):
            routes.read_class(self, annotations)
            tables.read_class(self, self.word(place), annotations)

    def _initializer(self, node: Node) -> Expr:
        self.later(lambda: self.closure((), node.named_child(0) if node.type == "static_initializer" else node))
        return UNKNOWN

    def _enum_constant(self, node: Node) -> Expr:
        place, body = node.child_by_field_name("name") or node, node.child_by_field_name("body")
        self.declare_constant(node, place, node.child_by_field_name("arguments"), body)
        return UNKNOWN

    # Members

    def _fields(self, node: Node) -> Expr:
        for each in node.children_by_field_name("declarator"):
            self._field_declarator(node, each)
        return UNKNOWN

    def _field_declarator(self, node: Node, declarator: Node) -> None:
        place, source = declarator.child_by_field_name("name") or declarator, declarator.child_by_field_name("value")
        written = self._annotations(node)

        def declared() -> Expr:
            annotations = self._annotate(written)
            tables.read_field(self, annotations)
            known = with_dimensions(declarator, self.value(node.child_by_field_name("type")))
            self._fields_seen.append(lombok.Field(self.word(place), known, annotations, self._is(node, "static")))
            if known is STRING and source and (node.type == "constant_declaration" or self._is(node, "final")):
                self.later(partial(self.keep_constant, self.scope.key, source))
            return known

        self.declare_field(node, place, declared, source, start=_start(written))

    def _method(self, node: Node) -> Expr:
        place, body = node.child_by_field_name("name"), node.child_by_field_name("body")
        if place is None:
            return self.children(node)
        annotations = self._annotations(node)
        value = self.declare_function(
            node,
            place,
            lambda: self._signature(node),
            body,
            name=CONSTRUCTOR if "constructor" in node.type else "",
            start=_start(annotations),
            variables=self._variables(node),
            before_body=lambda: self._annotate_method(annotations, place, body),
        )
        self._abstract += [] if body else [value]
        return UNKNOWN

    def _annotate_method(self, written: list[Node], place: Node, body: Node | None) -> None:
        if annotations := self._annotate(written):
            routes.read_method(self, annotations)
        if body is None:
            tables.read_abstract_method(self, place, annotations)

    def _signature(self, node: Node) -> Signature:
        parameters = []
        for each in parts(node.child_by_field_name("parameters")):
            if annotations := self._annotations(each):
                self.values(annotations)
            if each.type == "spread_parameter" and len(parts(each)) > 1:
                *_, written, declarator = parts(each)
                parameters.append(Parameter(self.word(declarator), self.value(written), is_rest=True))
            elif place := each.child_by_field_name("name"):
                declared = with_dimensions(each, self.value(each.child_by_field_name("type")))
                parameters.append(Parameter(self.word(place), declared))
        self.value(child(node, "throws"))
        return Signature(parameters, self.value(node.child_by_field_name("type")))


def _start(annotations: list[Node]) -> int | None:
    """Where a declaration begins, if that is after annotations."""
    return annotations[-1].end_byte if annotations else None
