"""Kotlin's packages, imports, classes, objects, functions and properties."""

import re
from collections.abc import Iterator, Sequence
from functools import partial
from typing import NamedTuple

from tree_sitter import Node

from tenure.languages.builder import Builder, by_type, child, line_of, parts
from tenure.languages.java import CALL, CONSTRUCTOR
from tenure.languages.java.frameworks import routes, tables
from tenure.languages.java.walker import PACKAGE, STRING, capitalised, first_class, namespace, qualified, starts_with_is
from tenure.languages.kotlin.expressions import KotlinExpressions
from tenure.languages.kotlin.names import PROPERTY, TYPES, after
from tenure.languages.walker.annotations import Annotation
from tenure.languages.walker.declarations import Base, Parameter, Signature, Variables
from tenure.languages.walker.expressions import MOST_ARGUMENTS, overload
from tenure.languages.walker.scopes import first
from tenure.model.summary import (
    BUILTIN,
    DEFINITION,
    EXTENDED,
    EXTENSION,
    IMPORT,
    MEMBER,
    NAME,
    PRIMITIVE,
    SUPER,
    TEXT,
    UNKNOWN,
    Expr,
    Slot,
    builtin,
)

_CLASSES = ("class_declaration", "object_declaration")
_PROPERTY_PARTS = ("property_delegate", "getter", "setter")
_BODIES = ("class_body", "enum_class_body")
_JVM_NAME = re.compile(r'@(?:(get|set):)?JvmName\("(\w+)"\)')


class Modifiers(NamedTuple):
    words: Sequence[str]
    annotations: Sequence[Node]
    start: int | None
    """Where the declaration begins, if that is after annotations."""


_NO_MODIFIERS = Modifiers((), (), None)


class KotlinDeclarations(KotlinExpressions):
    returns_last_value = True

    def __init__(self, out: Builder) -> None:
        super().__init__(out)
        self.handlers |= {
            **dict.fromkeys(_CLASSES, self._class_declaration),
            **dict.fromkeys(("line_comment", "block_comment"), self.comment),
            **dict.fromkeys(("getter", "setter"), self._accessor),
            "package_header": self._package,
            "import": self._import,
            "companion_object": self._companion,
            "object_literal": self._object_literal,
            "enum_entry": self._enum_entry,
            "type_alias": self._alias,
            "function_declaration": self._function,
            "anonymous_function": self._anonymous_function,
            "secondary_constructor": self._constructor,
            "constructor_invocation": self._invocation,
            "constructor_delegation_call": self._delegation,
            "anonymous_initializer": self._initializer,
            "function_body": self._body,
            "property_declaration": self._property,
            "property_delegate": self._delegate,
        }

    def _package(self, node: Node) -> Expr:
        self.open_namespace(namespace(self.word(child(node, "qualified_identifier", "identifier") or node)))
        self.out.bind(PACKAGE, (TEXT, self.namespace))
        return UNKNOWN

    def _import(self, node: Node) -> Expr:
        inner = by_type(node)
        names = [self.word(each) for each in parts(inner.get("qualified_identifier"))]
        if not names:
            return UNKNOWN
        is_all, alias = "*" in inner, self.word(after(node, "as") or node) if "as" in inner else names[-1]
        at = first_class(names, len(names) - (not is_all))
        package = namespace(".".join(names[:at]))
        self.imports(node, package, *[name for name in names[at : at + 1] if name[:1].isupper()])
        if at == len(names):
            self.see_all_of(package)
        elif is_all:
            self.imported_from.setdefault("*", []).append(qualified(names, at))
        elif names == ["kotlin", "reflect", "KClass"]:  # what `::class` gives
            self.out.bind(alias, (BUILTIN, "Class"))
        elif names[-1][:1].isupper():
            self.out.bind(alias, qualified(names, at))
        elif at < len(names) - 1:
            for key in (names[-1], EXTENSION + names[-1]):
                self.imported_from.setdefault(key, []).append(qualified(names[:-1], at))
        else:
            keys = ("{}", EXTENSION + "{}", EXTENSION + "{}" + PROPERTY)
            found = {key.format(alias): (IMPORT, package, key.format(names[-1])) for key in keys}
            self.out.use("imports", "", line_of(node), first(*found.values()))
            for key, imported in found.items():
                self.out.bind(key, imported)
        return UNKNOWN

    # Modifiers

    def _modifiers(self, node: Node) -> Modifiers:
        listed = node.child(0) if node.child_count else None
        if listed is None or listed.type != "modifiers":
            return _NO_MODIFIERS
        words, annotations = [], []
        for each in parts(listed):
            if each.type == "annotation":
                annotations.append(each)
            else:
                words.append(self.word(each))
        return Modifiers(words, annotations, annotations[-1].end_byte if annotations else None)

    def _annotate(self, modifiers: Modifiers) -> list[Annotation]:
        found = []
        for each in modifiers.annotations:
            inner = by_type(each)
            if invocation := inner.get("constructor_invocation"):
                inner = by_type(invocation)
            listed, written = inner.get("value_arguments"), inner.get("user_type")
            self.value(written)
            self.arguments(listed)
            arguments: dict[Slot, list[Node]] = {}
            for argument in filter(parts, parts(listed)):
                slot = self.word(parts(argument)[0]) if child(argument, "=") else 0
                arguments.setdefault(slot, []).extend(self._elements(parts(argument)[-1]))
            found.append(Annotation(self.word(written or each).rpartition(".")[2], each, arguments))
        return found

    def _elements(self, value: Node) -> list[Node]:
        if value.type == "call_expression" and self.word(value).startswith("arrayOf"):
            return [inner for each in parts(child(value, "value_arguments")) for inner in parts(each)]
        return parts(value) if value.type == "collection_literal" else [value]

    def _variables(self, listed: Node | None) -> Variables:
        if listed is None:
            return ()
        return [
            (self.word(name), partial(self.value, child(each, *TYPES)))
            for each in parts(listed)
            if (name := child(each, "identifier"))
        ]

    # Classes and objects

    def _class_declaration(self, node: Node) -> Expr:
        place, body = node.child_by_field_name("name"), child(node, *_BODIES)
        if place is None:
            return self.children(node)
        modifiers = self._modifiers(node)
        self.declare_class(
            node,
            place,
            lambda: self._members(node, place, body, modifiers),
            kind="interface" if child(node, "interface") else "enum" if "enum" in modifiers.words else "class",
            body=body,
            start=modifiers.start,
            variables=self._variables(child(node, "type_parameters")),
            bases=lambda: self._bases(node),
            nested=[
                self.word(name) for each in parts(body) if each.type in _CLASSES and (name := child(each, "identifier"))
            ],
        )
        return UNKNOWN

    def _bases(self, node: Node) -> Iterator[Base]:
        for each in parts(child(node, "delegation_specifiers")):
            if written := child(child(each, "constructor_invocation", "explicit_delegation") or each, "user_type"):
                yield self.base(written)

    def _members(self, node: Node, place: Node, body: Node | None, modifiers: Modifiers) -> None:
        self.later(lambda: self._annotate_class(modifiers, place))
        primary = child(node, "primary_constructor")
        listed = parts(child(primary, "class_parameters"))
        if primary:
            self._constructor(primary)
        for each in listed:
            if (name := child(each, "identifier")) and child(each, "val", "var"):
                self._declare_property(each, name, each, [])
            elif name:  # the class's initialisers can read it
                self.add(*self.declared(each))
        self._initializer(child(node, "delegation_specifiers"))
        functions = [self.value(member) for member in (body.named_children if body else ())]
        functions = [each for each in functions if each[0] == DEFINITION]
        if child(node, "fun") and functions:
            self.add(CALL, functions[0])
        if node.type == "object_declaration":
            self.add("INSTANCE", self.own_instance())
        if "enum" in modifiers.words:
            self.add_enum_methods()
            self.add("entries", builtin("List", self.own_instance()))
        for count in range(min(len(listed), MOST_ARGUMENTS) + 1) if "data" in modifiers.words else ():
            self.add_accessor("copy", [UNKNOWN] * count, self.own_instance())

    def _annotate_class(self, modifiers: Modifiers, place: Node) -> None:
        if annotations := self._annotate(modifiers):
            routes.read_class(self, annotations)
            tables.read_class(self, self.word(place), annotations)

    def _companion(self, node: Node) -> Expr:
        """Its members count as those of the class, which is how they are called."""
        name = node.child_by_field_name("name")
        self.add(self.word(name) if name else "Companion", (DEFINITION, self.scope.key))
        self._initializer(child(node, "delegation_specifiers"))
        return self.value(child(node, *_BODIES))

    def _object_literal(self, node: Node) -> Expr:
        self.value(child(node, "delegation_specifiers"))
        return self.declare_anonymous(lambda: self.value(child(node, *_BODIES)), lambda: self._bases(node))

    def _enum_entry(self, node: Node) -> Expr:
        self.declare_constant(
            node, child(node, "identifier") or node, child(node, "value_arguments"), child(node, *_BODIES)
        )
        return UNKNOWN

    def _alias(self, node: Node) -> Expr:
        if place := child(node, "identifier"):
            variables = self._variables(child(node, "type_parameters"))
            self.declare_alias(node, place, lambda: self.value(after(node, "=")), variables=variables)
        return UNKNOWN

    def _initializer(self, node: Node | None) -> Expr:
        if node:
            self.later(lambda: self.closure((), lambda: self.children(node)))
        return UNKNOWN

    def _invocation(self, node: Node) -> Expr:
        """Of a base's constructor, or of an annotation's."""
        if written := child(node, "user_type"):
            base = self.base(written)
            self.call(base.cls, base.place, *self.arguments(child(node, "value_arguments")))
        return UNKNOWN

    def _delegation(self, node: Node) -> Expr:
        holder = self.scope.holder
        receiver = (SUPER, holder.key) if holder and child(node, "super") else self.this()
        return self.call((MEMBER, receiver, CONSTRUCTOR), node, *self.arguments(child(node, "value_arguments")))

    # Functions

    def _parameters(self, node: Node | None) -> list[Parameter]:
        found: list[Parameter] = []
        is_rest = False
        for each in parts(node):
            kind = each.type
            if kind == "parameter_modifiers":
                is_rest = "vararg" in self.word(each).split()
            elif kind == "parameter":
                found.append(Parameter(*self.declared(each), False, is_rest))
                is_rest = False
            elif kind == "class_parameter":
                is_optional = after(each, "=") is not None
                found.append(Parameter(*self.declared(each), is_optional, "vararg" in self._modifiers(each).words))
            elif found:  # a function's default value stands beside its parameter
                found[-1] = found[-1]._replace(is_optional=True)
        return found

    def _defaults(self, listed: Node | None) -> None:
        for each in parts(listed):
            if each.type != "parameter":
                self.value(after(each, "=") if each.type == "class_parameter" else each)

    def _constructor(self, node: Node) -> Expr:
        listed = child(node, "function_value_parameters", "class_parameters")
        modifiers = self._modifiers(node)

        def before_body() -> None:
            self._annotate(modifiers)
            self._defaults(listed)
            self.value(child(node, "constructor_delegation_call"))

        self.declare_function(
            node,
            child(node, "constructor") or listed or node,
            lambda: Signature(self._parameters(listed), PRIMITIVE),
            child(node, "block"),
            name=CONSTRUCTOR,
            start=modifiers.start,
            before_body=before_body,
        )
        return UNKNOWN

    def _function(self, node: Node) -> Expr:
        place, inner = node.child_by_field_name("name"), by_type(node)
        if place is None:
            return self.children(node)
        name, returned = self.word(place), after(node, ":") if ":" in inner else None
        modifiers = self._modifiers(node)
        value = self._declare_callable(node, place, inner, modifiers, returned, inner.get("function_body"))
        if self.scope.is_function:
            return value
        if name == "invoke" and self.scope.holder:
            self.add(CALL, value)
        renamed, is_extension = self._jvm_names(modifiers).get(None), bool(_extended(inner, place))
        if renamed or is_extension or not self.scope.holder:
            count = sum(each.type == "parameter" for each in parts(inner.get("function_value_parameters")))
            self._offer_to_java(renamed or name, count + is_extension, value, self.scope.symbol_for(name))
        return value

    def _offer_to_java(self, name: str, count: int, function: Expr, symbol: str) -> None:
        """There, an extension's receiver is its first argument."""
        if self.scope.holder:
            self._add_accessor_later(name, [UNKNOWN] * count, (NAME, f"{function[1]}()"), symbol)
        else:
            for each in (*range(min(count, MOST_ARGUMENTS) + 1), None):
                self.out.bind(overload(name, each), function, symbol)

    def _jvm_names(self, modifiers: Modifiers) -> dict[str | None, str]:
        """Those of the getter and the setter; under None, that of a function."""
        return {found[1]: found[2] for each in modifiers.annotations if (found := _JVM_NAME.match(self.word(each)))}

    def _add_accessor_later(self, name: str, parameters: Sequence[Expr], returned: Expr, symbol: str) -> None:
        """A function of the same name wins, even if it comes further down."""
        self.later(partial(self.add_accessor, name, parameters, returned, symbol))

    def _declare_callable(
        self,
        node: Node,
        place: Node,
        inner: dict[str, Node],
        modifiers: Modifiers,
        returned: Node | None,
        body: Node | None,
        ending: str = "",
    ) -> Expr:
        """A function, or an extension property, which is one in all but its spelling."""
        name, extended = self.word(place), _extended(inner, place)
        listed = inner.get("function_value_parameters")
        member = EXTENSION + name + ending if extended else ""
        # Callers reach the `expect` declaration, which that of each platform overrides.
        is_actual = not self.scope.holder and "actual" in modifiers.words

        def signature() -> Signature:
            receiver = [Parameter(EXTENDED, self.value(extended), is_optional=True)] if extended else []
            return Signature([*self._parameters(listed), *receiver], self.value(returned))

        def before_body() -> None:
            if extended:
                receiver = (NAME, f"{self.scope.key}({EXTENDED})")
                self.add_receiver(receiver, name)
            if annotations := self._annotate(modifiers):
                routes.read_method(self, annotations)
            if body is None:
                tables.read_abstract_method(self, place, annotations)
            self._defaults(listed)
            self.value(inner.get("setter"))
            if is_actual:
                self.out.use("overrides", self.scope.owner, line_of(place), (IMPORT, self.namespace, member or name))

        return self.declare_function(
            node,
            place,
            signature,
            body,
            start=modifiers.start,
            variables=self._variables(inner.get("type_parameters")),
            is_public=not is_actual and "private" not in modifiers.words,
            before_body=before_body,
            member=member,
        )

    def _anonymous_function(self, node: Node) -> Expr:
        parameters = [each[:2] for each in self._parameters(child(node, "function_value_parameters"))]
        return self.closure(parameters, child(node, "function_body"), self.value(after(node, ":")))

    def _body(self, node: Node) -> Expr:
        value = self.last_value(node)
        return value if self.source.startswith(b"=", node.start_byte) else UNKNOWN

    # Properties

    def _property(self, node: Node) -> Expr:
        inner = by_type(node)
        variable = inner.get("variable_declaration") or inner.get("multi_variable_declaration")
        given = after(node, "=") if "=" in inner else None
        if self.scope.is_function or variable is None or (place := child(variable, "identifier")) is None:
            if "modifiers" in inner:
                self._annotate(self._modifiers(node))
            self.declare_local(variable, self.value(given or inner.get("property_delegate")))
        elif _extended(inner, place):
            source = child(node, "getter", "property_delegate")
            self._declare_callable(node, place, inner, self._modifiers(node), child(variable, *TYPES), source, PROPERTY)
        else:
            sources = [each for each in (given, *map(inner.get, _PROPERTY_PARTS)) if each]
            self._declare_property(node, place, variable, sources)
        return UNKNOWN

    def _declare_property(self, node: Node, place: Node, variable: Node, sources: list[Node]) -> None:
        """`sources` are its value and its accessors."""
        source, modifiers = sources[0] if sources else None, self._modifiers(node)
        name, is_public = self.word(place), "private" not in modifiers.words

        def declared() -> Expr:
            tables.read_field(self, self._annotate(modifiers))
            for other in sources[1:]:
                self.later(partial(self.value, other))
            if source and "const" in modifiers.words and b'"' in self.source[source.start_byte : source.end_byte]:
                self.later(partial(self.keep_constant, self.scope.key, source))
                return STRING
            known = self.value(child(variable, *TYPES))
            return builtin("Array", known) if "vararg" in modifiers.words else known

        self.declare_field(node, place, declared, source, start=modifiers.start, is_public=is_public)
        if self.scope.holder and "override" in modifiers.words:
            self.scope.holder.methods[name] = None
        if is_public:  # as Java reads and writes it
            held, symbol = (NAME, self.scope.key_for(name)), self.scope.symbol_for(name)
            is_question, renamed = starts_with_is(name), self._jvm_names(modifiers)
            getter = name if is_question else f"get{capitalised(name)}"
            self._add_accessor_later(renamed.get("get", getter), [], held, symbol)
            if child(node, "var"):
                setter = f"set{name[2:] if is_question else capitalised(name)}"
                self._add_accessor_later(renamed.get("set", setter), [held], UNKNOWN, symbol)

    def _accessor(self, node: Node) -> Expr:
        mark, held = self.mark(), (NAME, self.scope.key)
        for name in ("field", *(self.word(each) for each in parts(node) if each.type == "identifier")):
            self.let(name, held)
        value = self.value(child(node, "function_body"))
        self.unwind(mark)
        return value if node.type == "getter" else UNKNOWN

    def _delegate(self, node: Node) -> Expr:
        """A delegate is not the value, but the prelude's `lazy` stands for it."""
        values = self.inside(node)
        return values[0] if values and self.word(parts(node)[0]).startswith("lazy") else UNKNOWN


def _extended(inner: dict[str, Node], place: Node) -> Node | None:
    """The type that stands before an extension's name, among the parts of its declaration."""
    for kind in TYPES:
        if kind in inner and inner[kind].end_byte <= place.start_byte:
            return inner[kind]
    return None
