"""Kotlin's packages, imports, classes, objects, functions and properties."""

from collections.abc import Iterator
from functools import partial

from tree_sitter import Node

from tenure.languages.builder import Builder, child, line_of, parts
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
        names = [self.word(each) for each in parts(child(node, "qualified_identifier"))]
        if not names:
            return UNKNOWN
        is_all, alias = bool(child(node, "*")), self.word(after(node, "as") or node) if child(node, "as") else names[-1]
        at = first_class(names, len(names) - (not is_all))
        package = namespace(".".join(names[:at]))
        self.imports(node, package, *[name for name in names[at : at + 1] if name[:1].isupper()])
        if at == len(names):
            self.see_all_of(package)
        elif is_all:
            self.imported_from.setdefault("*", []).append(qualified(names, at))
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

    def _is_marked(self, node: Node, modifier: str) -> bool:
        return any(self.word(each) == modifier for each in _modifiers(node))

    def _annotations(self, node: Node) -> list[Node]:
        return [each for each in _modifiers(node) if each.type == "annotation"]

    def _start(self, node: Node) -> int:
        """Where a declaration begins, after its annotations."""
        return max((each.end_byte for each in self._annotations(node)), default=node.start_byte)

    def _annotate(self, node: Node) -> list[Annotation]:
        found = []
        for each in self._annotations(node):
            invocation = child(each, "constructor_invocation") or each
            listed, written = child(invocation, "value_arguments"), child(invocation, "user_type")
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

    def _variables(self, node: Node) -> Variables:
        return [
            (self.word(name), partial(self.value, child(each, *TYPES)))
            for each in parts(child(node, "type_parameters"))
            if (name := child(each, "identifier"))
        ]

    # Classes and objects

    def _class_declaration(self, node: Node) -> Expr:
        place, body = node.child_by_field_name("name"), child(node, *_BODIES)
        if place is None:
            return self.children(node)
        self.declare_class(
            node,
            place,
            lambda: self._members(node, place, body),
            kind="interface" if child(node, "interface") else "enum" if self._is_marked(node, "enum") else "class",
            body=body,
            start=self._start(node),
            variables=self._variables(node),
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

    def _members(self, node: Node, place: Node, body: Node | None) -> None:
        self.later(lambda: self._annotate_class(node, place))
        primary = child(node, "primary_constructor")
        listed = parts(child(primary, "class_parameters"))
        if primary:
            self._constructor(primary)
        for each in listed:
            if (name := child(each, "identifier")) and child(each, "val", "var"):
                self._declare_property(each, name, each)
            elif name:  # the class's initialisers can read it
                self.add(*self.declared(each))
        self._initializer(child(node, "delegation_specifiers"))
        functions = [self.value(member) for member in (body.named_children if body else ())]
        functions = [each for each in functions if each[0] == DEFINITION]
        if child(node, "fun") and functions:
            self.add(CALL, functions[0])
        if node.type == "object_declaration":
            self.add("INSTANCE", self.own_instance())
        if self._is_marked(node, "enum"):
            self.add_enum_methods()
            self.add("entries", builtin("List", self.own_instance()))
        for count in range(min(len(listed), MOST_ARGUMENTS) + 1) if self._is_marked(node, "data") else ():
            self.add_accessor("copy", [UNKNOWN] * count, self.own_instance())

    def _annotate_class(self, node: Node, place: Node) -> None:
        if annotations := self._annotate(node):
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
            self.declare_alias(node, place, lambda: self.value(after(node, "=")), variables=self._variables(node))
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
            if each.type == "parameter_modifiers":
                is_rest = "vararg" in self.word(each).split()
            elif each.type in ("parameter", "class_parameter"):
                default = after(each, "=")
                found.append(Parameter(*self.declared(each), bool(default), is_rest or self._is_marked(each, "vararg")))
                is_rest = False
            elif found:  # a function's default value stands beside its parameter
                found[-1] = found[-1]._replace(is_optional=True)
        return found

    def _defaults(self, listed: Node | None) -> None:
        for each in parts(listed):
            if each.type != "parameter":
                self.value(after(each, "=") if each.type == "class_parameter" else each)

    def _constructor(self, node: Node) -> Expr:
        listed = child(node, "function_value_parameters", "class_parameters")

        def before_body() -> None:
            self._annotate(node)
            self._defaults(listed)
            self.value(child(node, "constructor_delegation_call"))

        self.declare_function(
            node,
            child(node, "constructor") or listed or node,
            lambda: Signature(self._parameters(listed), PRIMITIVE),
            child(node, "block"),
            name=CONSTRUCTOR,
            start=self._start(node),
            before_body=before_body,
        )
        return UNKNOWN

    def _function(self, node: Node) -> Expr:
        place, body = node.child_by_field_name("name"), child(node, "function_body")
        if place is None:
            return self.children(node)
        listed, name = child(node, "function_value_parameters"), self.word(place)
        is_top = not self.scope.holder and not self.scope.is_function
        value = self._declare_callable(node, place, listed, after(node, ":"), body)
        if name == "invoke" and self.scope.holder and not self.scope.is_function:
            self.add(CALL, value)
        count = sum(each.type == "parameter" for each in parts(listed)) + bool(_extended(node, place))
        for each in (*range(min(count, MOST_ARGUMENTS) + 1), None) if is_top else ():  # as Java calls it
            self.out.bind(overload(name, each), value, name)
        return value

    def _declare_callable(
        self, node: Node, place: Node, listed: Node | None, returned: Node | None, body: Node | None, ending: str = ""
    ) -> Expr:
        """A function, or an extension property, which is one in all but its spelling."""
        name, extended = self.word(place), _extended(node, place)
        member = EXTENSION + name + ending if extended else ""
        # Callers reach the `expect` declaration, which that of each platform overrides.
        is_actual = not self.scope.holder and self._is_marked(node, "actual")

        def signature() -> Signature:
            receiver = [Parameter(EXTENDED, self.value(extended), is_optional=True)] if extended else []
            return Signature([*self._parameters(listed), *receiver], self.value(returned))

        def before_body() -> None:
            if extended:
                receiver = (NAME, f"{self.scope.key}({EXTENDED})")
                self.add_receiver(receiver, name)
            if annotations := self._annotate(node):
                routes.read_method(self, annotations)
            if body is None:
                tables.read_abstract_method(self, place, annotations)
            self._defaults(listed)
            self.value(child(node, "setter"))
            if is_actual:
                self.out.use("overrides", self.scope.owner, line_of(place), (IMPORT, self.namespace, member or name))

        return self.declare_function(
            node,
            place,
            signature,
            body,
            start=self._start(node),
            variables=self._variables(node),
            is_public=not is_actual and not self._is_marked(node, "private"),
            before_body=before_body,
            member=member,
        )

    def _anonymous_function(self, node: Node) -> Expr:
        parameters = [each[:2] for each in self._parameters(child(node, "function_value_parameters"))]
        return self.closure(parameters, child(node, "function_body"), self.value(after(node, ":")))

    def _body(self, node: Node) -> Expr:
        value = self.last_value(node)
        return value if child(node, "=") else UNKNOWN

    # Properties

    def _property(self, node: Node) -> Expr:
        variable = child(node, "variable_declaration", "multi_variable_declaration")
        place = child(variable, "identifier")
        if self.scope.is_function or variable is None or place is None:
            self._annotate(node)
            self.declare_local(variable, self.value(after(node, "=") or child(node, "property_delegate")))
        elif _extended(node, place):
            source = child(node, "getter", "property_delegate")
            self._declare_callable(node, place, None, child(variable, *TYPES), source, PROPERTY)
        else:
            self._declare_property(node, place, variable)
        return UNKNOWN

    def _declare_property(self, node: Node, place: Node, variable: Node) -> None:
        sources = [] if node == variable else [after(node, "="), *(child(node, it) for it in _PROPERTY_PARTS)]
        written = [each for each in sources if each]
        source = written[0] if written else None
        name, is_public = self.word(place), not self._is_marked(node, "private")

        def declared() -> Expr:
            tables.read_field(self, self._annotate(node))
            for other in written[1:]:
                self.later(partial(self.value, other))
            if source and self._is_marked(node, "const") and b'"' in self.source[source.start_byte : source.end_byte]:
                self.later(partial(self.keep_constant, self.scope.key, source))
                return STRING
            known = self.value(child(variable, *TYPES))
            return builtin("Array", known) if self._is_marked(node, "vararg") else known

        self.declare_field(node, place, declared, source, start=self._start(node), is_public=is_public)
        if is_public:  # as Java reads and writes it
            held, symbol = (NAME, self.scope.key_for(name)), self.scope.symbol_for(name)
            is_question = starts_with_is(name)
            self.add_accessor(name if is_question else f"get{capitalised(name)}", [], held, symbol)
            if child(node, "var"):
                self.add_accessor(f"set{name[2:] if is_question else capitalised(name)}", [held], UNKNOWN, symbol)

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


def _modifiers(node: Node) -> list[Node]:
    found = node.child(0) if node.child_count else None
    return found.named_children if found and found.type == "modifiers" else []


def _extended(node: Node, place: Node) -> Node | None:
    """The type that stands before an extension's name."""
    found = child(node, *TYPES)
    return found if found and found.end_byte <= place.start_byte else None
