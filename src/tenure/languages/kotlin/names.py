"""Kotlin's types, and what its names mean: on a receiver that is written, on one that is implied, or on none."""

from collections.abc import Sequence

from tree_sitter import Node

from tenure.languages.builder import Builder, child, parts
from tenure.languages.java.walker import JvmWalker, capitalised, first_class, qualified, starts_with_is
from tenure.languages.walker.declarations import Base
from tenure.languages.walker.expressions import overload
from tenure.languages.walker.scopes import first
from tenure.model.summary import (
    ARITY,
    BUILTIN,
    CALL,
    EXTENDED,
    EXTENSION,
    FIRST,
    IMPORT,
    INSTANCE,
    MEMBER,
    NAME,
    PICKED,
    PRIMITIVE,
    UNKNOWN,
    Expr,
    either,
)

TYPES = ("user_type", "nullable_type", "non_nullable_type", "function_type", "parenthesized_type")
PROPERTY = f"{ARITY}val"
"""After the key of an extension, makes it that of an extension property."""

_IN_JAVA = {"Any": "Object", "Int": "Integer", "Char": "Character", "String": "String", "Boolean": "Boolean"}
_IN_JAVA |= {f"Mutable{name}": name for name in ("List", "Set", "Map", "Collection", "Iterable", "Iterator")}
_IN_JAVA |= {"Sequence": "Iterable"}
_RECEIVERS = "<receivers>"
_MOST_RECEIVERS = 4


def after(node: Node, token: str) -> Node | None:
    found = child(node, token)
    return next((each for each in parts(node) if each.start_byte >= found.end_byte), None) if found else None


class KotlinNames(JvmWalker):
    def __init__(self, out: Builder) -> None:
        super().__init__(out)
        self.handlers |= {
            **dict.fromkeys(("nullable_type", "non_nullable_type", "parenthesized_type"), self._inner_type),
            "type_projection": self._inner_type,
            "user_type": self._type,
            "function_type": self._function_type,
        }

    # Types

    def base(self, node: Node) -> Base:
        places = [each for each in node.named_children if each.type == "identifier"] or [node]
        names = [*map(self.word, places)]
        if (at := first_class(names, 0)) > 0:
            cls = qualified(names, at)
        else:
            is_built_in = names[0] in _IN_JAVA and not self.out.is_bound(names[0])
            cls = (BUILTIN, _IN_JAVA[names[0]]) if is_built_in else self.type_named(names[0])
            for name in names[1:]:
                cls = (MEMBER, cls, name)
        return Base(places[-1], cls, tuple(self.inside(child(node, "type_arguments"))))

    def _type(self, node: Node) -> Expr:
        if self.word(node) in ("Unit", "Nothing"):
            return PRIMITIVE
        place, cls, arguments = self.base(node)
        return (INSTANCE, cls, arguments) if cls[0] == BUILTIN else self.instance(place, cls, arguments)

    def _inner_type(self, node: Node) -> Expr:
        return self.value(child(node, *TYPES))

    def _function_type(self, node: Node) -> Expr:
        *receiver, returned = [self.value(each) for each in parts(node) if each.type in TYPES] or [UNKNOWN]
        listed = parts(child(node, "function_type_parameters"))
        parameters = [self.value(child(each, *TYPES) if each.type == "parameter" else each) for each in listed]
        return self.function_type(parameters, returned, *receiver[:1])

    # Receivers

    def add_receiver(self, receiver: Expr, label: str = "") -> None:
        """Until the block ends, bare names may be members of this: the receiver of an extension or of a lambda."""
        known = self.local(_RECEIVERS) or (FIRST,)
        shared = self.share(receiver)
        self.rebind(_RECEIVERS, (FIRST, shared, *known[1:_MOST_RECEIVERS]))
        self.rebind(f"{EXTENDED}@{label}", shared)

    def receivers(self) -> Expr:
        """Those that `add_receiver` has given, innermost first."""
        return (self.local(_RECEIVERS) or (FIRST,))[1:]

    def implied(self) -> Expr:
        """What an extension that is called by its bare name may be called on."""
        receivers = self.receivers()
        return self.share(either(*receivers, self.this())) if receivers else self.this()

    def visible(self, key: str) -> list[Expr]:
        """Where an extension may be: in a class around, or in the file, its imports and its package."""
        found = self.local(key) or self.unqualified(key)
        options = [*found[1:]] if found[0] == FIRST else [found]
        if ARITY in key and options[-1] == (NAME, key.partition(ARITY)[0]):
            options[-1] = (NAME, key)
        if self.out.is_bound(key):  # the file's own hide those of its package, which may suit another receiver
            options.append((IMPORT, self.namespace, key))
        return options

    # Reading and calling

    def callee(self, name: str, count: int, receiver: Expr | None) -> Expr:
        """Methods come first, then extensions, then a property that holds a function, or a nested class."""
        if receiver is None and name[:1].isupper():
            return self.type_named(name)
        method, extensions = overload(name, count), self.visible(EXTENSION + name)
        if receiver is not None:
            return (FIRST, (MEMBER, receiver, method), *extensions, (MEMBER, receiver, name))
        implied = [(MEMBER, each, method) for each in self.receivers()]
        return first(*implied, self.unqualified(method), *extensions, self.unqualified(name))

    def read(self, place: Node, receiver: Expr | None, accessor: str = "get") -> Expr:
        """A property, which may be an extension, or a pair of Java's accessors."""
        name = self.word(place)
        if receiver and name[:1].isupper():
            return self.mention(place, (MEMBER, receiver, name))
        holders: Sequence[Expr] = self.receivers() if receiver is None else [receiver]
        plain = [(MEMBER, each, name) for each in holders]
        if name[:1].isupper():
            return self.mention(place, first(*plain, self.unqualified(name)))
        is_question = accessor == "get" and starts_with_is(name)
        method = overload(name if is_question else accessor + capitalised(name), int(accessor == "set"))
        accessors = [(MEMBER, each, method) for each in holders]
        if receiver is None:
            plain.append(self.unqualified(name))
            if self.scope.holder and self.scope.holder.is_open and name not in self.scope.holder.members:
                accessors.append((MEMBER, self.this(), method))
        extensions, given = self.visible(EXTENSION + name + PROPERTY), ((EXTENDED, receiver or self.implied()),)
        named = [*accessors, *plain] if receiver else [*plain, *accessors]
        self.mention(place, (PICKED, (CALL, first(*named, *extensions), (), given, ())))
        return first(*plain, (CALL, first(*accessors, *extensions), (), given, ()))
