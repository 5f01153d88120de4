"""Kotlin's types, and what its names mean: on a receiver that is written, on one that is implied, or on none."""

from functools import lru_cache

from tree_sitter import Node

from tenure.languages.builder import Builder, child, parts
from tenure.languages.java.walker import JvmWalker, capitalised, first_class, qualified, starts_with_is
from tenure.languages.walker.declarations import Base
from tenure.languages.walker.expressions import TO_RECEIVER, overload
from tenure.languages.walker.scopes import Holder, first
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
    ON,
    PICKED,
    PRIMITIVE,
    SELF,
    UNKNOWN,
    Expr,
    Meanings,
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
_NO_RECEIVERS: Expr = (FIRST,)

_Meanings = tuple[str, Expr, Expr, Expr]
"""The method that a name stands for; that method and the name itself with no receiver; and its extensions."""


def after(node: Node, token: str) -> Node | None:
    """The part that follows a token."""
    rest = iter(node.children)
    for each in rest:
        if each.type == token:
            break
    for each in rest:
        if each.is_named and not each.is_extra:
            return each
    return None


@lru_cache(4096)
def _keys(name: str, use: int | str) -> tuple[str, str]:
    """Those of a method and of an extension. `use` is the number of arguments in a call, or else `get` or `set`."""
    if isinstance(use, int):
        return overload(name, use), EXTENSION + name
    is_question = use == "get" and starts_with_is(name)
    return overload(name if is_question else use + capitalised(name), int(use == "set")), EXTENSION + name + PROPERTY


class KotlinNames(JvmWalker):
    def __init__(self, out: Builder) -> None:
        super().__init__(out)
        self._meanings: dict[tuple[Holder | None, str, int | str], _Meanings] = {}
        """By class, name and the way it is used. Names repeat, and a summary is smaller if its uses share these."""
        self._after_dots: dict[tuple[Holder | None, str, int | str], Meanings] = {}
        self._has_composables = b"Composable" in self.source
        self.handlers |= {
            **dict.fromkeys(("nullable_type", "non_nullable_type", "parenthesized_type"), self._inner_type),
            "type_projection": self._inner_type,
            "user_type": self._type,
            "function_type": self._function_type,
        }

    def add(self, name: str, value: Expr, symbol: str = "", *, is_public: bool = True) -> None:
        self._meanings.clear()
        self._after_dots.clear()
        super().add(name, value, symbol, is_public=is_public)

    def imports(self, place: Node, specifier: str, name: str = "") -> Expr:
        self._meanings.clear()
        self._after_dots.clear()
        return super().imports(place, specifier, name)

    # Types

    def base(self, node: Node) -> Base:
        places = [each for each in node.named_children if each.type == "identifier"] or [node]
        names = [*map(self.word, places)]
        if (at := first_class(names, 0)) > 0:
            cls = qualified(names, at)
        else:
            cls = self._class_named(names[0])
            for name in names[1:]:
                cls = (MEMBER, cls, name)
        return Base(places[-1], cls, tuple(self.inside(child(node, "type_arguments"))))

    def _class_named(self, name: str) -> Expr:
        return (BUILTIN, _IN_JAVA[name]) if name in _IN_JAVA and not self.out.is_bound(name) else self.type_named(name)

    def _type(self, node: Node) -> Expr:
        name = self.word(node)
        if name in ("Unit", "Nothing"):
            return PRIMITIVE
        place, cls, arguments = (node, self._class_named(name), ()) if name.isidentifier() else self.base(node)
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
        known = self._locals.get(_RECEIVERS, _NO_RECEIVERS)
        shared = self.share(receiver)
        self.rebind(_RECEIVERS, (FIRST, shared, *known[1:_MOST_RECEIVERS]))
        self.rebind(f"{EXTENDED}@{label}", shared)

    def receivers(self) -> Expr:
        """Those that `add_receiver` has given, innermost first."""
        return self._locals.get(_RECEIVERS, _NO_RECEIVERS)[1:]

    def implied(self) -> Expr:
        """What an extension that is called by its bare name may be called on."""
        receivers = self.receivers()
        return self.share(either(*receivers, self.this())) if receivers else self.this()

    def _extensions(self, key: str) -> Expr:
        """Where an extension may be: in a class around, or in the file, its imports and its package."""
        found = self.local(key) or self.unqualified(key)
        options = [*found[1:]] if found[0] == FIRST else [found]
        if ARITY in key and options[-1] == (NAME, key.partition(ARITY)[0]):
            options[-1] = (NAME, key)
        if self.out.is_bound(key):  # the file's own hide those of its package, which may suit another receiver
            options.append((IMPORT, self.namespace, key))
        return tuple(options)

    def _meanings_of(self, name: str, use: int | str) -> _Meanings:
        method, extension = _keys(name, use)
        found = method, self.unqualified(method), self.unqualified(name), self._extensions(extension)
        if not self.local(extension):
            self._meanings[self.scope.holder, name, use] = found
        return found

    # Reading and calling

    def after_dot(self, name: str, use: int | str) -> Meanings:
        """A call means a method, then an extension, then a property that holds a function, or a nested class."""
        found = self._after_dots.get(key := (self.scope.holder, name, use))
        if found is None:
            method, extension = _keys(name, use)
            extensions = self._extensions(extension)
            found = (method, *extensions, name) if isinstance(use, int) else (method, name, *extensions)
            if not self.local(extension):
                self._after_dots[key] = found
        return found

    def callee(self, name: str, count: int) -> Expr:
        """What a bare name calls."""
        if name[:1].isupper():
            return self._composable(name, count) if self._has_composables else self.type_named(name)
        known = self._meanings.get((self.scope.holder, name, count))
        method, function, held, extensions = known or self._meanings_of(name, count)
        return (FIRST, *[(MEMBER, each, method) for each in self.receivers()], function, *extensions, held)

    def _composable(self, name: str, count: int) -> Expr:
        """Compose names its functions like classes, also those that are methods or extensions."""
        cls, holder, method = self.type_named(name), self.scope.holder, overload(name, count)
        while holder and method not in holder.members and EXTENSION + name not in holder.members:
            holder = holder.outer
        if holder:
            return (FIRST, *[(MEMBER, (SELF, holder.key), each) for each in (method, EXTENSION + name)], cls)
        if self.out.is_bound(name):
            held = self.out.value_of((NAME, name))
            return (FIRST, cls, (IMPORT, held[1], EXTENSION + held[2])) if held[0] == IMPORT else cls
        return (FIRST, cls, *self._extensions(EXTENSION + name))

    def read_on(self, receiver: Expr, place: Node, name: str, accessor: str) -> Expr:
        """A property, which may be an extension, or a pair of Java's accessors."""
        if name[:1].isupper():
            return self.mention(place, (MEMBER, receiver, name))
        meanings = self.after_dot(name, accessor)
        self.out.mention(self.scope.owner, place, (PICKED, (CALL, (ON, receiver, meanings), (), TO_RECEIVER, ())))
        called = (ON, receiver, (meanings[0], *meanings[2:]))
        return (FIRST, (MEMBER, receiver, name), (CALL, called, (), TO_RECEIVER, ()))

    def read(self, place: Node, name: str) -> Expr:
        """The same, by its bare name."""
        if name[:1].isupper():
            return self.mention(
                place, first(*[(MEMBER, each, name) for each in self.receivers()], self.unqualified(name))
            )
        holder = self.scope.holder
        method, _, bare, extensions = self._meanings.get((holder, name, "get")) or self._meanings_of(name, "get")
        plain: list[Expr] = []
        accessors: list[Expr] = []
        for each in self.receivers():
            plain.append((MEMBER, each, name))
            accessors.append((MEMBER, each, method))
        plain.append(bare)
        if holder and holder.is_open and name not in holder.members:
            accessors.append((MEMBER, self.this(), method))
        given = ((EXTENDED, self.implied()),)
        named = (FIRST, *plain, *accessors, *extensions)
        self.out.mention(self.scope.owner, place, (PICKED, (CALL, named, (), given, ())))
        return (FIRST, *plain, (CALL, first(*accessors, *extensions), (), given, ()))
