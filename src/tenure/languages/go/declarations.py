"""Go's packages, imports, types, functions and variables."""

import re
from collections.abc import Iterator
from functools import partial

from tree_sitter import Node

from tenure.languages.builder import Builder, parts
from tenure.languages.go import CALL
from tenure.languages.go.modules import likely_name
from tenure.languages.go.statements import GoStatements
from tenure.languages.go.types import BASIC, CONTAINERS, NAMED, PACKAGE_NAMED
from tenure.languages.walker.declarations import Base, Parameter, Signature
from tenure.model.summary import (
    ASKS_FOR,
    BUILTIN,
    DECLARES,
    DEFINITION,
    HERE,
    IMPORT,
    MEMBER,
    NAME,
    PRIMITIVE,
    SPELLED,
    TEXT,
    UNKNOWN,
    VARIABLE,
    Expr,
    Summary,
    either,
)

_MOST_IMPORTS = 200
_KINDS = {"struct_type": "class", "interface_type": "interface"}
_STANDS_ALONE = re.compile(rb"^//\s*(?:go:|\+)build ignore\b", re.MULTILINE)
_RECEIVER = re.compile(r"[(*\s]*(\w*)[\s[]*([^]]*)")

_Method = tuple[list[Node], Node]
"""The comments above it, and its declaration."""


class GoDeclarations(GoStatements):
    def __init__(self, out: Builder) -> None:
        super().__init__(out)
        self.package = ""
        self._own: str = HERE
        self.types: dict[str, Node] = {}
        """The types of this file. Methods do not repeat the bounds of their type's parameters."""
        self.handlers |= {
            **dict.fromkeys(_KINDS, self._anonymous),
            **dict.fromkeys(("var_declaration", "const_declaration"), self._values),
            "comment": self.comment,
            "package_clause": self._package,
            "import_spec": self._import,
            "type_declaration": self._types,
            "function_declaration": self._function,
            "method_declaration": lambda node: UNKNOWN,  # see `summarise`
        }

    def summarise(self, root: Node) -> Summary:
        self.later(lambda: self._add_methods(root))
        self.later(lambda: self.later(lambda: self.see_all_of(self._own)))  # after the imports, so that it wins
        return super().summarise(root)

    # Packages

    def _package(self, node: Node) -> Expr:
        """A folder holds its package, and may hold a program and the package's outside tests too."""
        self.package = name = self.word(parts(node)[0])
        self.out.doc = self.doc(node)
        self._own = HERE + ("_main/" if name == "main" else "_test/" if name.endswith("_test") else "")
        if not _STANDS_ALONE.search(self.source, 0, node.start_byte):
            self.open_namespace(self._own)
        if self.namespace == HERE:
            self.out.bind(DECLARES + HERE + PACKAGE_NAMED + name, (IMPORT, HERE, ""))
        return UNKNOWN

    def _import(self, node: Node) -> Expr:
        path, alias = self.text(node.child_by_field_name("path") or node), node.child_by_field_name("name")
        name = self.word(alias) if alias else likely_name(path)
        module = self.imports(node, path)
        if name == "_":
            self.mention(node, (MEMBER, module, "init"))
        elif name == ".":
            self.later(lambda: self.see_all_of(path))
        elif alias or self._is_a_qualifier(name, node.end_byte):
            self.packages[name] = path
        else:
            self.unnamed_imports += 1
            self.see_all_of(path)
        return UNKNOWN

    def _is_a_qualifier(self, name: str, at: int) -> bool:
        wanted = f"{name}.".encode()
        if len(self.packages) + self.unnamed_imports > _MOST_IMPORTS:
            return True  # each search may read the whole file
        while (at := self.source.find(wanted, at + 1)) > 0:
            if not self.source[at - 1 : at].isalnum():
                return True
        return False

    # Types

    def _types(self, node: Node) -> Expr:
        for spec in node.named_children:
            place, written = spec.child_by_field_name("name"), spec.child_by_field_name("type")
            whole = node if node.named_child_count == 1 and node.child_count == 2 else spec
            if place is None or written is None:
                self.value(spec)
            elif spec.type == "type_alias" and written.type not in _KINDS:
                self.declare_alias(whole, place, partial(self.value, written), variables=self.variables(spec))
            else:
                self.types[self.word(place)] = spec
                self.declare_class(
                    whole,
                    place,
                    partial(self.members, written, place),
                    kind=_KINDS.get(written.type, "type"),
                    body=next(iter(written.children[1:]), None) if written.type in _KINDS else None,
                    variables=self.variables(spec),
                    bases=partial(self._bases, written),
                )
        return UNKNOWN

    def _anonymous(self, node: Node) -> Expr:
        inner = parts(node if node.type == "interface_type" else node.children[-1])
        if not inner:
            return PRIMITIVE
        if node.type == "interface_type":
            # Its own methods have no symbols, so their calls are left as guesses.
            values = [self.written_function(each) if each.type == "method_elem" else self.value(each) for each in inner]
            return either(*[value for value in values if value[0] != DEFINITION])
        return self.declare_anonymous(partial(self.members, node, None), partial(self._bases, node))

    def _embedded(self, written: Node) -> Iterator[Node]:
        if written.type == "interface_type":
            listed = [
                inner[0] for each in parts(written) if each.type == "type_elem" and len(inner := parts(each)) == 1
            ]
        elif written.type == "struct_type":
            fields = (each for each in parts(written.children[-1]) if each.child_by_field_name("name") is None)
            listed = [each.child_by_field_name("type") or each for each in fields]
        else:
            listed = [written]
        return (each for each in listed if each.type in NAMED and self.word(each) not in BASIC)

    def _bases(self, written: Node) -> list[Base]:
        if written.type in CONTAINERS:
            _, (_, cls), arguments = self.value(written)
            return [Base(written.children[0], (BUILTIN, cls), arguments)]
        return [self.base(each) for each in self._embedded(written)]

    def members(self, written: Node, name: Node | None) -> None:
        """What a struct or an interface holds. Only a type with a name gives symbols."""
        if written.type == "function_type":
            self.add(CALL, self.value(written))
        for each in (written.children[-1] if written.type == "struct_type" else written).named_children:
            if each.type == "field_declaration":
                self.struct_field(each, is_symbol=name is not None)
            elif each.type == "method_elem":
                self._method(each)
                self.out.bind(ASKS_FOR + self.word(each.named_children[0]), (DEFINITION, self.scope.key))
            elif each.type in ("comment", "type_elem"):
                self.value(each)

    def struct_field(self, node: Node, *, is_symbol: bool) -> None:
        written, names = node.child_by_field_name("type") or node, node.children_by_field_name("name")
        for place in names:
            if is_symbol and self.word(place) != "_":
                self.declare_field(node, place, partial(self.value, written), None)
            else:
                self.add(self.word(place), self.value(written))
        if not names and written.type in NAMED:
            self.embed(self.word(written).partition("[")[0].rpartition(".")[2], self.value(written))

    def embed(self, name: str, value: Expr) -> None:
        self.add(name, value)

    # Functions

    def _add_methods(self, root: Node) -> None:
        """The methods of one type are one part of it, wherever in the package that type is."""
        grouped: dict[tuple[str, str], list[_Method]] = {}
        comments: list[Node] = []
        for node in root.named_children:
            receivers = parts(node.child_by_field_name("receiver")) if node.type == "method_declaration" else []
            if receivers and (found := _RECEIVER.match(self.word(receivers[0].child_by_field_name("type") or node))):
                grouped.setdefault((found[1], found[2].strip(") ")), []).append((comments, node))
            if node.type == "comment":
                comments.append(node)
            else:
                comments = []
        for (name, listed), methods in grouped.items():
            bounds = dict(self.variables(self.types[name])) if name in self.types else {}
            variables = [(each, bounds.get(each, lambda: UNKNOWN)) for each in re.findall(r"\w+", listed)]
            self.declare_part(HERE + name, (NAME, name), partial(self._methods, name, methods), variables=variables)

    def _methods(self, name: str, methods: list[_Method]) -> None:
        for comments, node in methods:
            for comment in comments:
                self.comment(comment)
            self._method(node, name)

    def _method(self, node: Node, receiver: str = "") -> None:
        key, holder = self._function(node, receiver)[1], self.scope.holder
        if holder and not any(each[0] == VARIABLE for each in holder.types.values()):
            # A name in lower case is another name in each package.
            package = "" if key.rpartition(".")[2][:1].isupper() else self.package
            self.out.bind(key + SPELLED, (TEXT, package + self.spelled(node)))

    def _function(self, node: Node, receiver: str = "") -> Expr:
        return self.function(node, node.child_by_field_name("name") or node, receiver=receiver)

    def function(self, node: Node, place: Node, *, name: str = "", receiver: str = "") -> Expr:
        results: list[Parameter] = []
        parameters: list[Parameter] = []

        def signature() -> Signature:
            results.extend(self.results(node))
            found = self.signature(node, results)
            parameters.extend(found.parameters)
            return found

        def before_body() -> None:
            for each in parts(node.child_by_field_name("receiver")):
                self.mention(each, (NAME, receiver))
                self.let(self.word(each.child_by_field_name("name") or each), self.this())
            for result in results:
                self.let(result.name, result.declared)
            self.entered(parameters, results)

        body, variables = node.child_by_field_name("body"), self.variables(node)
        return self.declare_function(
            node, place, signature, body, name=name, variables=variables, before_body=before_body
        )

    def entered(self, parameters: list[Parameter], results: list[Parameter]) -> None:
        """The body of a function is about to be walked."""

    # Variables and constants

    def _values(self, node: Node) -> Expr:
        listed = next((part for part in node.named_children if part.type == "var_spec_list"), node)
        previous = UNKNOWN
        for spec in listed.named_children:
            if not spec.type.endswith("_spec"):
                self.value(spec)
            elif self.scope.is_function:
                self.local_variables(spec)
            else:
                previous = self._globals(node if node.child_count == 2 and listed is node else spec, spec, previous)
        return UNKNOWN

    def _globals(self, whole: Node, spec: Node, previous: Expr) -> Expr:
        """A constant with no value repeats the `previous` one. Gives what the next would repeat."""
        written, sources = spec.child_by_field_name("type"), parts(spec.child_by_field_name("value"))
        names = [name for name in spec.children_by_field_name("name") if name.is_named]

        def declared(position: int) -> Expr:
            if len(sources) == 1 < len(names):
                return either(self.value(written), self.spread(sources, len(names))[position])
            return self.value(written) if written or sources else previous

        for position, place in enumerate(names):
            source = sources[position] if len(sources) == len(names) else None
            if self.word(place) == "_":
                self.value(written), self.value(source)
            else:
                self.declare_field(whole, place, partial(declared, position), source)
        if written and spec.type == "const_spec":
            return self.value(written) if self.word(names[0]) == "_" else (NAME, self.word(names[0]))
        return (NAME, self.word(names[0])) if sources and self.word(names[0]) != "_" else previous

    def keeps_value(self, declared: Expr, value: Expr) -> bool:
        return declared == PRIMITIVE and value[0] == TEXT
