"""C#'s types and their members."""

import re
from collections.abc import Iterator, Sequence
from functools import partial

from tree_sitter import Node

from tenure.languages.builder import Builder, child, parts
from tenure.languages.csharp import CONSTRUCTOR, aspnet, controllers, entities, identity, mediator, templates
from tenure.languages.csharp.expressions import INDEXER
from tenure.languages.csharp.names import NESTED, STRING, by_slot, generic
from tenure.languages.csharp.projects import namespace
from tenure.languages.csharp.statements import CSharpStatements, initial
from tenure.languages.walker.annotations import Annotation
from tenure.languages.walker.declarations import Base, Parameter, Signature, Variables
from tenure.model.summary import (
    ARITY,
    DEFINITION,
    IMPORT,
    INLINE_TEST,
    INSTANCE,
    IS_PROPERTY,
    JOINED,
    MEMBER,
    NAME,
    ROUTER,
    TEXT,
    UNKNOWN,
    Expr,
    Summary,
    builtin,
    either,
)

_KINDS = {
    **dict.fromkeys(("class_declaration", "struct_declaration", "record_declaration", "union_declaration"), "class"),
    "interface_declaration": "interface",
    "enum_declaration": "enum",
    "delegate_declaration": "type",
}
_NAMES = {"constructor_declaration": CONSTRUCTOR, "destructor_declaration": "Finalize", "indexer_declaration": INDEXER}
_FUNCTIONS = (*_NAMES, "method_declaration", "operator_declaration", "conversion_operator_declaration")
# xUnit's, which projects derive their own from; NUnit's; MSTest's.
_TEST = re.compile(r"\w*(?:Fact|Theory)|Test(?:Case(?:Source)?)?|(?:Data)?TestMethod")
_REFERENCE = re.compile(r'<\w+\s+(?:cref|name|langword)\s*=\s*"(?:\w:)?([^"]*)"\s*/>')
_SECTION = re.compile(r"<(?:param|typeparam|returns|remarks|exception|example|value|seealso)\b")
_TAG = re.compile(r"</?\w[^<>]*>")


class CSharpDeclarations(CSharpStatements):
    def __init__(self, out: Builder) -> None:
        super().__init__(out)
        self.implied_bases = (builtin("Object"),)
        self._whole: Expr = ()
        """The class that is being walked, as other files name it."""
        self._is_abstract = False
        """Whether it is abstract or generic, and so no controller itself."""
        self._attribute_base = ""
        """If it is named as an attribute, the name of its base."""
        self._extended: Node | None = None
        """The receiver of the `extension` block that is being walked."""
        self.handlers |= {
            **dict.fromkeys(_KINDS, self._type_declaration),
            **dict.fromkeys((*_FUNCTIONS, "local_function_statement"), self._method),
            **dict.fromkeys(("comment", "documentation_comment"), self.comment),
            **dict.fromkeys(("field_declaration", "event_field_declaration"), self._fields),
            **dict.fromkeys(("property_declaration", "event_declaration"), self._property),
            "enum_member_declaration": self._enum_member,
            "accessor_declaration": lambda node: self.value(node.child_by_field_name("body")),
            "extension_declaration": self._extension_block,
            "attribute": self._attribute,
        }

    def summarise(self, root: Node) -> Summary:
        self.hoist([each for part in root.children if part.type == "global_statement" for each in part.children])
        return super().summarise(root)

    def doc(self, node: Node) -> str:
        words = super().doc(node)
        return _TAG.sub("", _REFERENCE.sub(r"`\1`", _SECTION.split(words)[0])) if "<" in words else words

    def keeps_value(self, declared: Expr, value: Expr) -> bool:
        return value[0] == ROUTER or (value[0] in (TEXT, JOINED, NAME, MEMBER) and declared == STRING)

    # Attributes and modifiers

    def _attribute(self, node: Node) -> Expr:
        written = node.child_by_field_name("name") or node
        if written.type == "identifier":
            name = self.word(written)
            self.mention(written, self.type_named(name if name.endswith("Attribute") else f"{name}Attribute"))
        else:
            self.value(written)
        return self.arguments(child(node, "attribute_argument_list")) and UNKNOWN

    def _header(self, node: Node) -> tuple[list[Annotation], set[str], int]:
        """A declaration's attributes, its modifiers, and where it begins after the attributes."""
        found, modifiers, start = [], set(), node.start_byte
        for part in node.children:
            if part.type == "modifier":
                modifiers.add(self.word(part))
            elif part.type == "attribute_list":
                found += [self._annotation(each) for each in part.named_children if each.type == "attribute"]
                start = part.end_byte
            elif not part.is_extra:
                break
        return found, modifiers, start

    def _annotation(self, node: Node) -> Annotation:
        arguments = by_slot(self, child(node, "attribute_argument_list"))
        return Annotation(self.word(node.children[0]).rpartition(".")[2].removesuffix("Attribute"), node, arguments)

    def _annotate(self, annotations: Sequence[Annotation]) -> None:
        for each in annotations:
            self._attribute(each.place)

    def _variables(self, node: Node) -> Variables:
        if (written := child(node, "type_parameter_list")) is None:
            return ()

        def bound(name: str) -> Expr:
            clauses = [each for each in node.children if each.type == "type_parameter_constraints_clause"]
            listed = [each for clause in clauses if self.word(clause.children[1]) == name for each in parts(clause)[1:]]
            return either(*[self.written(each.child_by_field_name("type")) for each in listed])

        names = [self.word(each.children[-1]) for each in parts(written) if each.children]
        return [(name, partial(bound, name)) for name in names]

    # Types

    def _generic_name(self, node: Node) -> str:
        place = node.child_by_field_name("name") or node
        return generic(self.word(place), len(parts(child(node, "type_parameter_list"))))

    def _type_declaration(self, node: Node) -> Expr:
        place, body = node.child_by_field_name("name"), node.child_by_field_name("body")
        if place is None:
            return UNKNOWN
        annotations, modifiers, start = self._header(node)
        name, outer, bases = self._generic_name(node), self._whole, list[Base]()
        was_abstract, outer_base = self._is_abstract, self._attribute_base
        # Every program may have its own `Program`, and an import means the nearest.
        in_root = not outer and self.namespace == namespace("")
        whole = (IMPORT, self.namespace, name) if in_root else (MEMBER, outer or (IMPORT, self.namespace, ""), name)

        def read_bases() -> list[Base]:
            bases.extend(self._bases(node))
            return bases

        def members() -> None:
            self._whole, self._is_abstract = whole, "abstract" in modifiers or ARITY in name
            self.later(lambda: self._annotate(annotations))
            if annotations and "Controller" in name and "partial" not in modifiers:
                controllers.own_prefix(self, annotations)
            controllers.controller(self, place, annotations, bases, self._is_abstract)
            entities.entity(self, place, annotations, _KINDS[node.type], bool(bases))
            self._attribute_base = self.word(bases[0].place) if bases and name.endswith("Attribute") else ""
            if self._attribute_base:
                templates.attribute_class(self, bases, body)
            self._parameters_of_type(node)
            for each in body.named_children if body else ():
                self.value(each)
            mediator.handler(self, bases)
            identity.context(self, bases)
            self._whole, self._is_abstract, self._attribute_base = outer, was_abstract, outer_base

        cls = self.declare_class(
            node,
            place,
            members,
            name=name,
            kind=_KINDS[node.type],
            body=body,
            start=start,
            variables=self._variables(node),
            bases=read_bases,
            nested=[self._generic_name(each) for each in parts(body) if each.type in _KINDS],
            partial=whole if "partial" in modifiers else (),
        )
        if self.scope.holder:
            self.add(NESTED + name, cls, self.scope.symbol_for(self.word(place)))
        return UNKNOWN

    def _bases(self, node: Node) -> Iterator[Base]:
        for part in parts(child(node, "base_list")):
            written = part.children[0] if part.type == "primary_constructor_base_type" else part
            if written.type == "identifier" or written.type.endswith("_name"):
                yield self.base(written)
            if listed := part if part.type == "argument_list" else child(part, "argument_list"):
                self.later(partial(self.arguments, listed))

    def _parameters_of_type(self, node: Node) -> None:
        """Those of a delegate, or of a primary constructor, which all the members see."""
        listed = child(node, "parameter_list")
        if node.type == "delegate_declaration":
            taken = [each.declared for each in self._parameters(listed)]
            self.add_accessor("Invoke", taken, self.written(node.child_by_field_name("type")))
            return
        for at, each in enumerate(parts(listed), 1):
            place = each.child_by_field_name("name")
            declared = partial(self.written, each.child_by_field_name("type"))
            if place and node.type == "record_declaration":
                self.declare_field(each, place, declared, None)
                self.add(f"Item{at}", declared())
            elif place:
                self.add(self.word(place), declared())

    # Fields and properties

    def _enum_member(self, node: Node) -> Expr:
        own = (INSTANCE, (DEFINITION, self.scope.key), ())
        place = node.child_by_field_name("name") or node
        self.declare_field(node, place, lambda: own, node.child_by_field_name("value"), start=self._header(node)[2])
        return UNKNOWN

    def _declared(self, written: Node | None, annotations: Sequence[Annotation]) -> Expr:
        self._annotate(annotations)
        return self.written(written)

    def _fields(self, node: Node) -> Expr:
        annotations, _, start = self._header(node)
        written, *declarators = parts(child(node, "variable_declaration")) or [node]
        for each in declarators:
            place = each.child_by_field_name("name") or each
            self.declare_field(node, place, partial(self._declared, written, annotations), initial(each), start=start)
        return UNKNOWN

    def _property(self, node: Node) -> Expr:
        place, written = node.child_by_field_name("name"), node.child_by_field_name("type")
        if place is None or written is None:
            return UNKNOWN
        annotations, _, start = self._header(node)
        accessors, source = node.child_by_field_name("accessors"), node.child_by_field_name("value")

        def declared() -> Expr:
            value = self._declared(written, annotations)
            entities.table_set(self, place, written, value)
            return value

        def enter() -> None:
            self.let("value", (NAME, f"{self.scope.key}()"))
            self.value(source if accessors else None)

        if accessors and not any(each.child_by_field_name("body") for each in accessors.named_children):
            self.declare_field(node, place, declared, source, start=start)
            if self.scope.holder:  # so that it can implement an interface's
                self.scope.holder.methods[self.word(place)] = None
        else:
            self.declare_function(
                node,
                place,
                lambda: Signature((), declared()),
                accessors or source,
                start=start,
                flags=IS_PROPERTY,
                kind="property",
                before_body=enter,
            )
        return UNKNOWN

    # Functions

    def _parameters(self, listed: Node | None) -> list[Parameter]:
        found = []
        for each in parts(listed):
            if each.type == "parameter" and (place := each.child_by_field_name("name")):
                self._annotate(self._header(each)[0])
                declared = self.written(each.child_by_field_name("type"))
                self.value(default := initial(each))
                found.append(Parameter(self.word(place), declared, is_optional=default is not None))
        if listed and (place := listed.child_by_field_name("name")):  # `params`
            many = self.written(listed.child_by_field_name("type"))
            one = many[2][0] if many[0] == INSTANCE and many[2] else UNKNOWN
            found.append(Parameter(self.word(place), one, is_rest=True))
        return found

    def _extension_block(self, node: Node) -> Expr:
        self._extended = child(node, "receiver_parameter")
        for each in (child(node, "extension_body") or node).named_children:
            self.value(each)
        self._extended = None
        return UNKNOWN

    def _method(self, node: Node) -> Expr:
        place = node.child_by_field_name("name") or child(node, "this", "operator")
        if place is None:
            return UNKNOWN
        annotations, modifiers, start = self._header(node)
        listed, receiver = node.child_by_field_name("parameters"), self._extended
        returns = node.child_by_field_name("returns") or node.child_by_field_name("type")
        operator = node.child_by_field_name("operator")
        name = _NAMES.get(node.type) or self.word(place) + (self.word(operator) if operator else "")
        variables = self._variables(node)
        signatures: list[Signature] = []
        attribute_base = self._attribute_base

        def signature() -> Signature:
            signatures.append(Signature(self._parameters(listed), self.written(returns)))
            return signatures[0]

        def enter() -> None:
            self._annotate(annotations)
            if receiver and (named := receiver.child_by_field_name("name")):
                self.let(self.word(named), self.written(receiver.child_by_field_name("type")))
            aspnet.take_routers(self, name, listed)
            self.value(child(node, "constructor_initializer"))
            if attribute_base and name == CONSTRUCTOR:
                templates.constructor(self, node, attribute_base)

        body = next(filter(None, map(node.child_by_field_name, ("body", "accessors", "value"))), None)
        value = self.declare_function(
            node,
            place,
            signature,
            body,
            name=name,
            start=start,
            variables=variables,
            kind=INLINE_TEST if annotations and any(_TEST.fullmatch(each.name) for each in annotations) else "",
            is_public=False,
            before_body=enter,
        )
        taken, returned = signatures[0]
        if node.id in self.local_functions:
            self.out.bind(self.local_functions[node.id], value)
        elif receiver:
            extended = self.written(receiver.child_by_field_name("type"))
            self.declare_extension(name, extended, signatures[0], [each for each, _ in variables])
        elif "static" in modifiers and taken and "this" in self._header(parts(listed)[0])[1]:
            rest = Signature(taken[1:], returned)
            self.declare_extension(name, taken[0].declared, rest, [each for each, _ in variables])
        elif node.type == "method_declaration" and "public" in modifiers and "static" not in modifiers:
            action = controllers.Action(place, annotations, returns, value, "override" in modifiers)
            self.later(partial(controllers.action, self, action, self._is_abstract))
        return UNKNOWN

    def declare_handler(self, node: Node, place: Node, label: str) -> Expr:
        """A lambda that serves a route is a symbol, such as `GET /orders`."""
        count = self.out.unique(f"<handler>{self.scope.symbol_for(label)}").partition("~")[2]
        return self.declare_function(
            node,
            place,
            lambda: Signature(self._parameters(node.child_by_field_name("parameters"))),
            node.children[-1],
            name=f"{label}~{count}" if count else label,
            is_public=False,
        )
