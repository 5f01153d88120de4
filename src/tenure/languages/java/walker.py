"""What the walks of Java and Kotlin have in common."""

import re
from collections.abc import Sequence
from functools import cache
from operator import itemgetter

from tree_sitter import Node

from tenure.languages.builder import Builder
from tenure.languages.walker.declarations import Base, Declarations
from tenure.languages.walker.texts import Piece, joined
from tenure.model.summary import ARITY, DEFINITION, IMPORT, INSTANCE, MEMBER, NAME, Expr, Summary, builtin

STRING = builtin("String")
BOOLEAN = builtin("Boolean")

PACKAGE = "<package>"
"""The entry in which a file of Kotlin says what its namespace is."""

_LONGEST_CONSTANT = 200
_INLINE_TAG = re.compile(r"\{@\w+\s++#?([^{}]*)\}")
_HTML = re.compile(r"</?(?:a|b|i|p|br|em|tt|code|pre|strong)\b[^<>]*>")


def namespace(package: str) -> str:
    return f"jvm:{package}/"


def first_class(names: Sequence[str], otherwise: int) -> int:
    """Only the convention tells where a package ends and a class begins."""
    for at, name in enumerate(names):
        if name[:1].isupper():
            return at
    return otherwise


def qualified(names: Sequence[str], at: int) -> Expr:
    """What a full name means, whose package ends before `at`."""
    found: Expr = (IMPORT, namespace(".".join(names[:at])), names[at])
    for name in names[at + 1 :]:
        found = (MEMBER, found, name)
    return found


def capitalised(name: str) -> str:
    return name[:1].upper() + name[1:]


def starts_with_is(name: str) -> bool:
    """Such a property's getter has the same name."""
    return name.startswith("is") and name[2:3].isupper()


def operator_of(node: Node) -> str:
    found = node.child_by_field_name("operator") if node.type == "binary_expression" else None
    return found.type if found else ""


class JvmWalker(Declarations):
    has_overloads = True
    inherits_types = True
    implied_bases = (builtin("Object"),)

    def __init__(self, out: Builder) -> None:
        super().__init__(out)
        self.clients: set[str] = set()
        """The keys of the interfaces that describe another service's routes."""
        self.imported_from: dict[str, list[Expr]] = {}
        """The classes that a member is imported from. Under `*`, those that all members are."""
        source = self.source
        self.mentions = cache(lambda *words: any(word in source for word in words))
        """Whether the file holds any of some words, such as the package of a framework."""

    def summarise(self, root: Node) -> Summary:
        if not any(part.type.startswith("package_") for part in root.named_children):
            self.open_namespace(namespace(""))
        self.later(lambda: self.see_all_of(self.namespace))  # last, so that it wins over the imports of whole packages
        return super().summarise(root)

    def doc(self, node: Node) -> str:
        words = super().doc(node)
        return words and _HTML.sub("", _INLINE_TAG.sub(itemgetter(1), words.replace("<p>", "\n\n")))

    def outermost(self, name: str) -> list[Expr]:
        bare, imported = name.partition(ARITY)[0], self.imported_from
        if bare not in imported and "*" not in imported:
            return [(NAME, bare)]
        return [*[(MEMBER, cls, name) for cls in (*imported.get(bare, ()), *imported.get("*", ()))], (NAME, bare)]

    def own_instance(self) -> Expr:
        """An instance of the class whose members are being declared."""
        return (INSTANCE, (DEFINITION, self.scope.key), ())

    def declare_constant(self, node: Node, place: Node, arguments: Node | None, body: Node | None) -> None:
        """One of an enum's. Its body is a subclass."""
        constant = self.own_instance()

        def declared() -> Expr:
            if body:
                base = Base(place, constant[1])
                self.later(lambda: self.declare_anonymous(lambda: self.children(body), lambda: [base]))
            return constant

        self.declare_field(node, place, declared, arguments)

    def add_enum_methods(self) -> None:
        constant = self.own_instance()
        self.add_accessor("values", [], builtin("Array", constant))
        self.add_accessor("valueOf", [STRING], constant)
        self.add_accessor("name", [], STRING)
        self.add_accessor("ordinal", [], builtin("Integer"))

    def pieces(self, node: Node) -> list[Piece]:
        """The parts of a string that is written out, joined or filled in. It walks no call, so may be asked freely."""
        raise NotImplementedError

    def constant(self, node: Node) -> Expr:
        return joined(self.pieces(node) or [""])

    def keep_constant(self, key: str, source: Node) -> None:
        """Let a field hold its text as well as its type, since routes and tables may be named by it."""
        if source.end_byte - source.start_byte <= _LONGEST_CONSTANT:
            self.out.bind(key, self.constant(source))
