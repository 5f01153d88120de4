"""The namespaces, classes, functions and variables of C and C++."""

from collections import deque
from collections.abc import Callable, Sequence
from functools import partial

from tree_sitter import Node

from tenure.languages.builder import Builder, parts
from tenure.languages.c import CONSTRUCTOR, DESTRUCTOR
from tenure.languages.c.expressions import CExpressions, Declarator, read_declarator
from tenure.languages.c.names import GLOBAL, PROTOTYPE, WRITTEN_TYPES, within
from tenure.languages.walker.declarations import Base, Signature, Variables
from tenure.languages.walker.scopes import Scope, first
from tenure.model.summary import (
    DECLARES,
    INSTANCE,
    IS_CLASS,
    MEMBER,
    NAME,
    UNKNOWN,
    Expr,
    Shape,
    Summary,
)

_CLASSES = ("class_specifier", "struct_specifier", "union_specifier")
_MAX_QUALIFIERS = 8
_LONG_LIST = 16


class CDeclarations(CExpressions):
    def __init__(self, out: Builder, *, is_cpp: bool, is_header: bool) -> None:
        super().__init__(out, is_cpp=is_cpp, is_header=is_header)
        self._is_hidden = False
        """Whether this is inside a namespace with no name."""
        self._keeps_next = False
        """Whether other files are not to see the next name that is declared."""
        self._template: Variables = ()
        """The parameters of the `template` before the next declaration."""
        self._parts: dict[tuple[str, ...], tuple[Scope, Shape]] = {}
        self.handlers |= {
            **dict.fromkeys((*_CLASSES, "enum_specifier"), self._specifier),
            **dict.fromkeys(("declaration", "field_declaration"), self._declaration),
            **dict.fromkeys(("attribute_specifier", "attribute_declaration"), lambda node: UNKNOWN),
            "comment": self.comment,
            "namespace_definition": self._namespace,
            "namespace_alias_definition": self._namespace_alias,
            "using_declaration": self._using,
            "template_declaration": self._templated,
            "friend_declaration": self._friend,
            "type_definition": self._typedef,
            "alias_declaration": self._alias,
            "enumerator": self._enumerator,
            "function_definition": self._definition,
        }

    def summarise(self, root: Node) -> Summary:
        self.open_namespace(GLOBAL)
        return super().summarise(root)

    def add(self, name: str, value: Expr, symbol: str = "", *, is_public: bool = True) -> None:
        is_kept, self._keeps_next = self._keeps_next, False
        is_public = is_public and not is_kept and (self.is_header or not self._is_hidden)
        super().add(name, value, symbol, is_public=is_public)
        if not self.scope.is_function and not self.scope.holder:
            self.own[self.namespace, name] = (NAME, name)

    # Namespaces

    def _namespace(self, node: Node) -> Expr:
        place = node.child_by_field_name("name")
        before = self.namespace, self.visible, self._is_hidden, self._waiting
        is_inline = node.children[0].type == "inline"
        self._is_hidden |= place is None
        if place is None or is_inline:  # its names are those of the namespace around it
            self.field(node, "body")
            self._is_hidden = before[2]
            return UNKNOWN
        for name in self.word(place).split("::")[:_MAX_QUALIFIERS]:
            self.open_namespace(within(self.namespace, [name.strip()]))
            self.visible = [self.namespace, *self.visible]
        self._waiting = deque()
        self.field(node, "body")
        self._walk_bodies()
        self.namespace, self.visible, self._is_hidden, self._waiting = before
        return UNKNOWN

    def _name_as(self, name: str, names: Sequence[str]) -> None:
        meant = self.named(names)
        if self.scope.is_function:
            self.let_type(name, meant)
        elif not self.scope.holder:
            self.own[self.namespace, name] = meant

    def _namespace_alias(self, node: Node) -> Expr:
        inner = parts(node)
        self._name_as(self.word(inner[0]), "".join(self.word(inner[-1]).split()).split("::"))
        return UNKNOWN

    def _using(self, node: Node) -> Expr:
        names = self.path(parts(node)[-1]).names
        if any(part.type == "namespace" for part in node.children):
            around = [GLOBAL] if names[0] in ("", "std") else dict.fromkeys([self.namespace, GLOBAL])
            used = [within(namespace, list(filter(None, names))) for namespace in around]
            self.visible = list(dict.fromkeys([*self.visible, *used]))
        else:
            self._name_as(names[-1], names)
        return UNKNOWN

    def _friend(self, node: Node) -> Expr:
        """A friend that is defined in a class belongs to the namespace."""
        outer, self.scope = self.scope, Scope()
        for part in parts(node):
            if part.type == "function_definition":
                self.value(part)
        self.scope = outer
        return UNKNOWN

    # Types

    def _templated(self, node: Node) -> Expr:
        self.pass_comment_over(listed := node.child_by_field_name("parameters") or node)
        places = [part for each in parts(listed) if "type_parameter" in each.type for part in parts(each)[:1]]
        self._template = [*self._template, *((self.word(place), lambda: UNKNOWN) for place in places)]
        for part in parts(node)[1:]:
            self.value(part)
        self._template = ()
        return UNKNOWN

    def _variables(self) -> Variables:
        variables, self._template = self._template, ()
        return variables

    def _specifier(self, node: Node, named_by: Node | None = None) -> Expr:
        """`named_by` is the name that a typedef gives it."""
        written, body = node.child_by_field_name("name") or named_by, node.child_by_field_name("body")
        if body is None:
            is_forward = self.source[node.end_byte : node.end_byte + 1] == b";"
            return UNKNOWN if is_forward else self.type_of(written)
        is_enum = node.type == "enum_specifier"
        is_scoped = not is_enum or any(part.type in ("class", "struct") for part in node.children)
        if written is None:
            is_lent = is_enum or self.source[node.end_byte : node.end_byte + 1] == b";"
            return self.children(body) if is_lent else self.declare_anonymous(partial(self.children, body), tuple)
        path, variables = self.path(written), self._variables()

        def declare() -> Expr:
            # Other files mean the template, not one specialisation. In C, a header may name what a source defines.
            self._keeps_next = path.arguments is not None or (self.is_cpp and not self.is_header)
            return self.declare_class(
                (named_by and node.parent) or node,
                path.place,
                partial(self.children, body) if is_scoped else tuple,
                kind="enum" if is_enum else "class",
                body=body,
                variables=variables,
                bases=partial(self._bases, node),
                nested=self._nested(body),
            )

        cls = self._inside(path.names[:-1], (), declare)
        if not is_scoped:
            self.children(body)
        return (INSTANCE, cls, ())

    def _bases(self, node: Node) -> list[Base]:
        listed = [each for part in parts(node) if part.type == "base_class_clause" for each in parts(part)]
        return [self.base(each) for each in listed if each.type in WRITTEN_TYPES]

    def _nested(self, body: Node) -> list[str]:
        places = []
        for member in parts(body) if self.is_cpp else ():
            inner = member.child_by_field_name("type")
            if member.type == "alias_declaration":
                places.append(member.child_by_field_name("name"))
            elif member.type == "type_definition":
                places.append(read_declarator(member.child_by_field_name("declarator")).place)
            elif inner and inner.child_by_field_name("body"):
                places.append(inner.child_by_field_name("name"))
        return [self.word(place) for place in places if place]

    def any_class_is_open(self) -> bool:
        return self.is_cpp

    def _inside(self, qualifiers: Sequence[str], variables: Variables, declare: Callable[[], Expr]) -> Expr:
        """Declare something in the class that its name is qualified by. A file has one part for each such class."""
        if not any(qualifiers) or self.scope.is_function:
            return declare()
        outer, known = self.scope, (self.namespace, *qualifiers)
        if known not in self._parts:
            whole, scopes = self.named(qualifiers), []
            self.declare_part(qualifiers[-1], whole, lambda: scopes.append(self.scope), variables=variables)
            if holder := scopes[0].holder:
                holder.symbol = scopes[0].owner = ".".join(filter(None, qualifiers))
            self._parts[known] = scopes[0], Shape(IS_CLASS, type_parameters=tuple(dict(variables)), whole=whole)
        self.scope, shape = self._parts[known]
        declared = declare()
        if holder := self.scope.holder:
            self.out.define(holder.key, shape._replace(members=tuple(holder.methods)))
        self.scope = outer
        return declared

    def _typedef(self, node: Node) -> Expr:
        written = node.child_by_field_name("type") or node
        places = [place for each in node.children_by_field_name("declarator") if (place := read_declarator(each).place)]
        tag = ""
        if written.type.endswith("_specifier") and written.type != "sized_type_specifier" and places:
            tag = self.word(written.child_by_field_name("name") or places[0])
            meant = partial(first, self._specifier(written, places[0]))
        else:
            meant = partial(self.type_of, written if written != node else None)
        for place in places:
            if self.word(place) != tag:
                self.declare_alias(node, place, meant)
        return UNKNOWN

    def _alias(self, node: Node) -> Expr:
        place = node.child_by_field_name("name") or node
        self.declare_alias(node, place, partial(self.field, node, "type"), variables=self._variables())
        return UNKNOWN

    def _enumerator(self, node: Node) -> Expr:
        place = node.child_by_field_name("name") or node
        if self.scope.is_function:
            return self.let(self.word(place), UNKNOWN)
        self.declare_field(node, place, lambda: UNKNOWN, node.child_by_field_name("value"), is_public=self.is_header)
        return UNKNOWN

    # Variables and functions

    def _has(self, node: Node, word: str) -> bool:
        return any(part.type == "storage_class_specifier" and self.word(part) == word for part in node.named_children)

    def _is_linked(self, node: Node) -> bool:
        """What is `static` in a header is in every file that includes it."""
        return self.is_header or not self._has(node, "static")

    def _declaration(self, node: Node) -> Expr:
        written = node.child_by_field_name("type")
        is_once = self.scope.is_function or (written is not None and written.type.endswith("_specifier"))
        known = self.type_of(written) if is_once else None
        is_extern, is_linked = self._has(node, "extern"), self._is_linked(node)
        given = node.child_by_field_name("default_value") or node.child_by_field_name("value")
        declarators = node.children_by_field_name("declarator")
        for declarator in declarators:
            each, whole = read_declarator(declarator), node if len(declarators) < _LONG_LIST else declarator
            source = each.value or given
            if each.place is None:
                continue
            if self.scope.is_function:
                self._local(written, known or UNKNOWN, each, source)
            elif each.function or self.path(each.place).place.type == "operator_cast":
                if source is not None and self.word(source) == "0":  # pure virtual, so this is all that there is
                    self._function(node, each, None)
                else:
                    self._prototype(node, each.place, each.function)
            elif not is_extern or source:
                declared = partial(first, known) if known else partial(self.type_of, written)
                self._variable(whole, each.place, declared, source, is_linked)
        return UNKNOWN

    def _variable(
        self, whole: Node, written: Node, declared: Callable[[], Expr], source: Node | None, is_linked: bool
    ) -> None:
        path = self.path(written)

        def declare() -> Expr:
            self.declare_field(whole, path.place, declared, source, is_public=is_linked)
            return UNKNOWN

        self._inside(path.names[:-1], (), declare)

    def _local(self, written: Node | None, declared: Expr, local: Declarator, source: Node | None) -> None:
        is_listed = source is not None and source.type in ("argument_list", "initializer_list")
        if local.function and not (self.is_cpp and local.is_plain):
            return
        if local.function:  # `Lock held(mutex);` parses as the prototype of a function
            arguments = [UNKNOWN for _ in parts(local.function.child_by_field_name("parameters"))]
        else:
            arguments = self.inside(source) if is_listed else [self.value(source)] * (source is not None)
        if self.is_cpp and written and local.is_plain and (is_listed or source is None):
            self.construct(written, arguments)
        self.declare_local(local.place, declared, arguments[0] if arguments else UNKNOWN)

    def _function_name(self, names: Sequence[str]) -> str:
        holder = self.scope.holder
        is_special = holder is not None and names[-1].lstrip("~") == holder.symbol.rpartition(".")[2]
        return (DESTRUCTOR if names[-1].startswith("~") else CONSTRUCTOR) if is_special else names[-1]

    def _prototype(self, node: Node, written: Node, function: Node | None) -> None:
        outer, path = self.scope, self.path(written)
        self._template = ()
        is_macro = node.child_by_field_name("type") is None and path.names[-1].isupper()
        is_noise = not (self.is_header or outer.holder) and "deprecated" not in self.word(node)
        name = self._function_name(path.names)
        if len(path.names) > 1 or (is_macro and name != CONSTRUCTOR) or is_noise:
            return
        symbol = outer.symbol_for(name)
        self._declare(symbol, "method" if outer.holder else "function", path.place, node, None, None)
        self.out.forward(symbol, node)
        self.add(name + PROTOTYPE, UNKNOWN, symbol)
        self.scope = Scope(outer.key, symbol, outer.holder, is_function=True)
        self._signature(node, function)
        self.scope = outer

    def _definition(self, node: Node) -> Expr:
        written, body = node.child_by_field_name("declarator"), node.child_by_field_name("body")
        declarator = read_declarator(written)
        place = declarator.place
        is_made = written and written.type == "parenthesized_declarator"
        if is_made and declarator.function is None and not self.scope.is_function:
            return self.value(body)  # `TEST(adds) {...}`, as the grammar of C reads it
        if place is None or (declarator.function is None and self.path(place).place.type != "operator_cast"):
            return self.children(body) if body and not self.scope.is_function else self.value(body)
        if self.scope.is_function:  # a macro that stands for a loop
            return self.value(body)
        if body is None and not any(part.type == "pure_virtual_clause" for part in node.children):
            self._prototype(node, place, declarator.function)
            return UNKNOWN
        return self._function(
            node, declarator, body or next((p for p in parts(node) if p.type == "try_statement"), None)
        )

    def _function(self, node: Node, declarator: Declarator, body: Node | None) -> Expr:
        names, place, _ = self.path(declarator.place or node)
        variables, function = self._variables(), declarator.function
        is_of_template = (
            len(names) > 1 and b">::" in self.source[(declarator.place or node).start_byte : place.start_byte]
        )
        of_class, variables = (variables, ()) if is_of_template else ((), variables)
        listed = parts(function.child_by_field_name("parameters")) if function else []
        is_macro = len(names) == 1 and names[0].isupper() and not self.scope.holder
        if is_macro and listed and node.child_by_field_name("type") is None and len(listed) <= 2:
            # `TEST_F(Cart, Adds) {...}` is a method of its fixture.
            names, place, function = [self.word(each) for each in listed], listed[-1], None

        def declare() -> Expr:
            name = self._function_name(names)
            return self.declare_function(
                node,
                place,
                partial(self._signature, node, function),
                body,
                name=name,
                variables=variables,
                is_public=self._is_linked(node) and name != "main",
                before_body=partial(self._enter_body, node, place, name),
            )

        value = self._inside(names[:-1], of_class, declare)
        if len(names) > 1 and names[-2][:1].islower():  # the qualifier may as well be a namespace
            key = self.out.unique(f"<{names[-1]}>")
            self.out.bind(key, value)
            self.out.bind(DECLARES + within(self.namespace, names[:-1]) + names[-1], (NAME, key))
        return value

    def _signature(self, node: Node, function: Node | None) -> Signature:
        trailing = [each for part in parts(function) if part.type == "trailing_return_type" for each in parts(part)]
        returned = self.type_of(trailing[0] if trailing else node.child_by_field_name("type"))
        return Signature(self.parameters(function), returned)

    def _enter_body(self, node: Node, place: Node, name: str) -> None:
        is_method = self.scope.holder is not None
        self.mention(place, (MEMBER, self.this(), name + PROTOTYPE) if is_method else first(*self.prototypes(name)))
        for part in parts(node):
            for each in parts(part) if part.type == "field_initializer_list" else ():
                if len(inner := parts(each)) > 1:
                    names, target, _ = self.path(inner[0])
                    arguments = self.inside(inner[-1])
                    if names[-1][:1].isupper():
                        self.call(self.named(names), target, arguments)
                    else:
                        self.member(self.this(), target)
