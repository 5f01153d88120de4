"""Java's packages, imports, classes and members."""

from collections.abc import Iterator
from functools import partial

from tree_sitter import Node

from tenure.languages.builder import Builder, parts
from tenure.languages.java import CALL, CONSTRUCTOR
from tenure.languages.java.expressions import JavaExpressions, namespace, with_dimensions
from tenure.languages.walker.declarations import Base, Parameter, Signature, Variables
from tenure.model.summary import ARITY, DEFINITION, IMPORT, INSTANCE, MEMBER, UNKNOWN, Expr, Summary, either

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
        self._static_imports: dict[str, list[Expr]] = {}
        """The classes that a name is imported from. Under `*`, those that all names are."""
        self._abstract: list[Expr] = []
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

    def summarise(self, root: Node) -> Summary:
        if not any(part.type == "package_declaration" for part in root.named_children):
            self.open_namespace(namespace(""))
        self.later(lambda: self.see_all_of(self.namespace))  # last, so that it wins over the imports of whole packages
        return super().summarise(root)

    def _package(self, node: Node) -> Expr:
        self.open_namespace(namespace(self.word(parts(node)[-1])))
        return UNKNOWN

    def _import(self, node: Node) -> Expr:
        inner = parts(node)
        names = "".join(self.word(inner[0]).split()).split(".")
        is_static, is_all = any(part.type == "static" for part in node.children), inner[-1].type == "asterisk"
        # Only the convention tells where a package ends and a class begins.
        last = len(names) - (not is_all) - is_static
        at = next((at for at, name in enumerate(names) if name[:1].isupper()), last)
        package = namespace(".".join(names[:at]))
        found = self.imports(node, package, *names[at : at + 1])
        if at == len(names):
            self.see_all_of(package)
            return UNKNOWN
        is_member = is_static and not is_all
        for name in names[at + 1 : len(names) - is_member]:
            found = (MEMBER, found, name)
        if is_static or is_all:
            self._static_imports.setdefault("*" if is_all else names[-1], []).append(found)
        else:
            self.out.bind(names[-1], found)
        return UNKNOWN

    def outermost(self, name: str) -> list[Expr]:
        classes = [*self._static_imports.get(name.partition(ARITY)[0], ()), *self._static_imports.get("*", ())]
        return [*((MEMBER, cls, name) for cls in classes), *super().outermost(name)]

    def _annotation(self, node: Node) -> Expr:
        place = node.child_by_field_name("name") or node
        *package, name = self.word(place).split(".")
        self.mention(place, (IMPORT, namespace(".".join(package)), name) if package else self.type_named(name))
        return self.value(node.child_by_field_name("arguments"))

    def _annotations(self, node: Node) -> list[Node]:
        modifiers = node.named_child(0)
        return parts(modifiers) if modifiers and modifiers.type == "modifiers" else []

    def _start(self, node: Node) -> int:
        """Where a declaration begins, after its annotations."""
        return max((each.end_byte for each in self._annotations(node)), default=node.start_byte)

    def _annotate(self, node: Node) -> None:
        for each in self._annotations(node):
            self.value(each)

    def _variables(self, node: Node) -> Variables:
        def bound(parameter: Node) -> Expr:
            last = parts(parameter)[-1]
            return either(*map(self.value, parts(last))) if last.type == "type_bound" else UNKNOWN

        return [
            (self.word(name), partial(bound, parameter))
            for parameter in parts(node.child_by_field_name("type_parameters"))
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
            lambda: self._members(node, body),
            kind=_KINDS[node.type],
            body=body,
            start=self._start(node),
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

    def _members(self, node: Node, body: Node) -> None:
        outer, self._abstract = self._abstract, []
        self.later(lambda: self._annotate(node))
        for component in parts(node.child_by_field_name("parameters")):
            if place := component.child_by_field_name("name"):
                declared = partial(self.value, component.child_by_field_name("type"))
                self.declare_field(component, place, declared, None)
                self.declare_function(component, place, lambda declared=declared: Signature((), declared()), None)  # type: ignore[misc]
        for member in body.named_children:
            if member.type == "block":
                self._initializer(member)
            else:
                self.value(member)
        if node.type == "interface_declaration" and len(self._abstract) == 1:
            self.add(CALL, self._abstract[0])
        self._abstract = outer

    def _initializer(self, node: Node) -> Expr:
        self.later(lambda: self.closure((), node.named_child(0) if node.type == "static_initializer" else node))
        return UNKNOWN

    def _enum_constant(self, node: Node) -> Expr:
        place, body = node.child_by_field_name("name") or node, node.child_by_field_name("body")
        cls: Expr = (DEFINITION, self.scope.key)
        self.declare_field(node, place, lambda: (INSTANCE, cls, ()), node.child_by_field_name("arguments"))
        if body:
            self.later(lambda: self.declare_anonymous(lambda: self.children(body), lambda: [Base(place, cls)]))
        return UNKNOWN

    # Members

    def _fields(self, node: Node) -> Expr:
        def declared(declarator: Node) -> Expr:
            self._annotate(node)
            return with_dimensions(declarator, self.value(node.child_by_field_name("type")))

        for each in node.children_by_field_name("declarator"):
            place, source = each.child_by_field_name("name") or each, each.child_by_field_name("value")
            self.declare_field(node, place, partial(declared, each), source, start=self._start(node))
        return UNKNOWN

    def _method(self, node: Node) -> Expr:
        place, body = node.child_by_field_name("name"), node.child_by_field_name("body")
        if place is None:
            return self.children(node)
        value = self.declare_function(
            node,
            place,
            lambda: self._signature(node),
            body,
            name=CONSTRUCTOR if "constructor" in node.type else "",
            start=self._start(node),
            variables=self._variables(node),
            before_body=lambda: self._annotate(node),
        )
        self._abstract += [] if body else [value]
        return UNKNOWN

    def _signature(self, node: Node) -> Signature:
        parameters = []
        for each in parts(node.child_by_field_name("parameters")):
            self._annotate(each)
            if each.type == "spread_parameter":
                *_, written, declarator = parts(each)
                parameters.append(Parameter(self.word(declarator), self.value(written), is_rest=True))
            elif place := each.child_by_field_name("name"):
                declared = with_dimensions(each, self.value(each.child_by_field_name("type")))
                parameters.append(Parameter(self.word(place), declared))
        for part in parts(node):
            if part.type == "throws":
                self.children(part)
        return Signature(parameters, self.value(node.child_by_field_name("type")))
