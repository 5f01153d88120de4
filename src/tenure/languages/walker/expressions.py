"""Names, members, calls and closures, as uses and as values."""

from collections.abc import Callable, Iterable, Sequence
from functools import lru_cache

from tree_sitter import Node

from tenure.languages.builder import line_of
from tenure.languages.walker.scopes import Scope, Scopes
from tenure.model.summary import (
    ARITY,
    CALL,
    CHAINED,
    DEFINITION,
    EXPECTED,
    EXTENDED,
    FIRST,
    INSTANCE,
    IS_CLASS,
    IS_CLOSURE,
    MEMBER,
    NAME,
    ON,
    PARAMETER,
    PICKED,
    PRIMITIVE,
    TRAILING,
    UNKNOWN,
    VARIABLE,
    Expr,
    Meanings,
    Shape,
    either,
)

MOST_ARGUMENTS = 12
"""Overloads are told apart by their number of arguments up to this one."""
CLOSURE = "<lambda>"
TO_RECEIVER = ((EXTENDED, UNKNOWN),)
"""The keywords of a call of ON that has no others."""


@lru_cache(4096)
def overload(name: str, arguments: int | None) -> str:
    """The member that holds the methods of this name which take so many arguments; with None, all of them."""
    return f"{name}{ARITY}{'' if arguments is None else min(arguments, MOST_ARGUMENTS)}"


class Expressions(Scopes):
    has_overloads = False
    """Whether methods are found by `overload`, and then by the types of their arguments."""

    def name(self, node: Node) -> Expr:
        """A bare name that is read."""
        name = self.word(node)
        return self._locals.get(name) or self.mention(node, self.unqualified(name))

    def member(self, receiver: Expr, place: Node) -> Expr:
        """A member that is read."""
        target = (MEMBER, receiver, self.word(place))
        self.out.mention(self.scope.owner, place, target)
        return target

    def mention(self, place: Node, target: Expr) -> Expr:
        if target[0] != VARIABLE:
            self.out.mention(self.scope.owner, place, target)
        return target

    def use_if_known(self, kind: str, place: Node, target: Expr) -> Expr:
        """A use that a framework makes. Through a local, it is never guessed by its name or said to be missing."""
        held = self.share(target)
        self.out.use(kind, self.scope.owner, line_of(place), held)
        return held

    def instance(self, place: Node, cls: Expr, arguments: Iterable[Expr] = ()) -> Expr:
        """A type that is written, as the value that it describes."""
        return (INSTANCE, self.mention(place, cls), tuple(arguments))

    def primitive(self, node: Node) -> Expr:
        """An expression whose parts matter, and whose value does not."""
        self.children(node)
        return PRIMITIVE

    def call(
        self,
        callee: Expr,
        place: Node,
        arguments: Sequence[Expr],
        keywords: Sequence[tuple[str, Expr]] = (),
        types: Sequence[Expr] = (),
    ) -> Expr:
        """A call, whose `place` is the name of what it calls. Calling a class makes an instance."""
        if self.notes:
            names = [name for name, _ in keywords if name not in (EXTENDED, TRAILING)]
            self.notes.calls.append((place, len(arguments) + (TRAILING in dict(keywords)), names))
        made = (CALL, callee, tuple(arguments), tuple(keywords), tuple(types))
        is_picked = self.has_overloads and (arguments or keywords)
        self.out.use("calls", self.scope.owner, place.start_point[0] + 1, (PICKED, made) if is_picked else callee)
        for position, argument in enumerate(arguments) if arguments else ():
            if argument[0] == DEFINITION:
                self.expect(argument, (EXPECTED, made, position))
        for keyword, argument in keywords:
            if argument[0] == DEFINITION:
                self.expect(argument, (EXPECTED, made, keyword))
        return made

    def call_on(
        self,
        receiver: Expr,
        meanings: Meanings,
        place: Node,
        arguments: Sequence[Expr],
        keywords: Sequence[tuple[str, Expr]] = (),
        types: Sequence[Expr] = (),
    ) -> Expr:
        """A call after a dot, which may be that of an extension function."""
        is_shared = receiver[0] not in CHAINED or bool(keywords)
        for argument in arguments:
            if argument[0] == DEFINITION:  # each closure would otherwise infer the whole chain before it
                is_shared = True
        callee = (ON, self.share(receiver) if is_shared else receiver, meanings)
        return self.call(callee, place, arguments, (*keywords, *TO_RECEIVER) if keywords else TO_RECEIVER, types)

    def expect(self, value: Expr, declared: Expr) -> None:
        """If the value is a closure, its parameters take their types from the function type that is wanted there."""
        if value[0] == DEFINITION and CLOSURE in value[1]:
            self.out.bind(f"{value[1]}#type", declared)

    def closure(
        self, parameters: Sequence[tuple[str, Expr]], body: Node | Callable[[], Expr] | None, returned: Expr = UNKNOWN
    ) -> Expr:
        """A function with no name. A parameter's type may be UNKNOWN. The value of `body` is returned too."""
        outer, mark = self.scope, self.mark()
        key = self.out.unique(outer.key_for(CLOSURE))
        self.scope = Scope(key, outer.owner, outer.holder, is_function=True)
        wanted = self.out.bind(self.out.unique(f"{key}#type"), UNKNOWN)  # a local may be called `type` too
        names, written = [], []
        for position, (name, declared) in enumerate(parameters):
            names.append(name)
            if declared != UNKNOWN:
                written.append(name)
            value = (PARAMETER, wanted, position) if declared == UNKNOWN else declared
            self.out.bind(f"{key}({name})", value)
            self.let(name, value)  # as a local it costs no fuel, so a longer chain of closures is followed
        inferred = either(body() if callable(body) else self.value(body), *self.scope.returns)
        self.out.bind(f"{key}()", inferred if returned == UNKNOWN else returned)
        self.scope = outer
        self.unwind(mark)
        return self.out.define(key, Shape(IS_CLOSURE, "", tuple(names), tuple(written)))

    def function_type(self, parameters: Sequence[Expr], returned: Expr, receiver: Expr = ()) -> Expr:
        """The value that a written type such as `func(A) B` describes."""
        key = self.out.unique(self.scope.key_for("<function>"))
        names = tuple(f"_{position}" for position in range(len(parameters)))
        if receiver:
            names, parameters = (*names, EXTENDED), (*parameters, receiver)
        for name, declared in zip(names, parameters, strict=True):
            self.out.bind(f"{key}({name})", declared)
        self.out.bind(f"{key}()", returned)
        return self.out.define(key, Shape(IS_CLOSURE, parameters=names, typed=names))

    def record(self, fields: Sequence[tuple[str, Expr]], positional: str = "") -> Expr:
        """A tuple, or an object of a class with no name. A field is also found by `positional` and its number."""
        key = self.out.unique(self.scope.key_for("<record>"))
        for position, (name, value) in enumerate(fields[:MOST_ARGUMENTS], bool(positional)):
            for each in filter(None, (name, f"{positional}{position}")):
                self.out.bind(f"{key}.{each}", value)
        return (INSTANCE, self.out.define(key, Shape(IS_CLASS | IS_CLOSURE)), ())

    def variable(self, name: str, declared: Expr, value: Expr) -> None:
        """A local with a type, or one that takes that of its first value."""
        self.expect(value, declared)
        self.let(name, value if declared == UNKNOWN else declared)

    def returning(self, node: Node) -> Expr:
        for part in node.named_children:
            value = self.value(part)
            self.scope.returns.append(value)
            if self.scope.is_function and CLOSURE not in self.scope.key:
                self.expect(value, (NAME, f"{self.scope.key}()"))
        return UNKNOWN


def typed(declared: Expr, value: Expr) -> Expr:
    """The declared type, or the value where the type says nothing."""
    return value if declared == UNKNOWN else declared if value == UNKNOWN else (FIRST, declared, value)
