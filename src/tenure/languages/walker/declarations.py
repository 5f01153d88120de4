"""Namespaces, classes, functions and fields, and the walk over a whole file."""

from collections import deque
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import NamedTuple

from tree_sitter import Node

from tenure.languages.builder import Builder, line_of
from tenure.languages.walker.comments import Comments
from tenure.languages.walker.expressions import MOST_ARGUMENTS, overload
from tenure.languages.walker.notes import Noted
from tenure.languages.walker.scopes import Holder, Scope
from tenure.model.summary import (
    DECLARES,
    DEFINITION,
    EXTENDED,
    EXTENSION,
    IMPORT,
    INLINE_TEST,
    INSTANCE,
    IS_ALIAS,
    IS_CLASS,
    IS_CLOSURE,
    NAME,
    PART_OF,
    PASSED,
    STARS,
    UNKNOWN,
    VARIABLE,
    Expr,
    Shape,
    Summary,
    builtin,
    either,
)

_LONGEST_HEADER = 4_000
_CLASS_DEPTH = 3
"""A class takes as much of the stack as several nested expressions do."""


class Parameter(NamedTuple):
    name: str
    declared: Expr = UNKNOWN
    """For `is_rest`, the type of each argument."""
    is_optional: bool = False
    is_rest: bool = False


class Base(NamedTuple):
    """A class that another extends or implements."""

    place: Node
    """Its last name."""
    cls: Expr
    arguments: tuple[Expr, ...] = ()


class Signature(NamedTuple):
    parameters: Sequence[Parameter] = ()
    returned: Expr = UNKNOWN
    """UNKNOWN if the body must tell."""


Variables = Sequence[tuple[str, Callable[[], Expr]]]
"""Type parameters. Each has a function that reads its bound, which may name the others."""


class Declarations(Comments):
    returns_last_value = False
    infers_parameters = False
    """Whether a parameter with no type holds what callers pass. They offer that through `Builder.call_site`."""
    implied_bases: tuple[Expr, ...] = ()
    """What a class extends without saying so, each an INSTANCE."""
    rest_class = "Array"
    """The prelude's class of a parameter that takes the remaining arguments."""

    def __init__(self, out: Builder) -> None:
        super().__init__(out)
        self.namespace = ""
        """Where the declarations outside every class go. Empty if other files find them only by importing this one."""
        # A body is walked after the classes around it, whose members it may use before they are declared.
        self._waiting: deque[tuple[Scope, Callable[[], object]]] = deque()

    def summarise(self, root: Node) -> Summary:
        self.children(root)
        self._walk_bodies()
        summary = self.out.finish()
        vars(self).clear()  # its handlers hold this walker, and so the whole tree, in a circle
        return summary

    def later(self, walk: Callable[[], object]) -> None:
        self._waiting.append((self.scope, walk))

    def _walk_bodies(self) -> None:
        outer = self.scope
        while self._waiting:
            self.scope, walk = self._waiting.popleft()
            mark = self.mark()
            walk()
            self.unwind(mark)
        self.scope = outer

    # Namespaces

    def open_namespace(self, namespace: str) -> None:
        """Declare what follows in a namespace, which ends in `/`."""
        self.namespace = namespace
        self.out.bind(DECLARES + namespace, UNKNOWN)

    def register(self, namespace: str, name: str, value: Expr) -> None:
        """Let other files find a value by IMPORT, in any namespace. Of several, each file finds the nearest."""
        self.out.bind(DECLARES + namespace, UNKNOWN)
        self.out.bind(DECLARES + namespace + name, value)

    def see_all_of(self, specifier: str) -> None:
        """Let bare names mean those of a namespace or a module. Of several, the last is tried first."""
        self.out.bind(STARS, (IMPORT, specifier, ""))

    def imports(self, place: Node, specifier: str, name: str = "") -> Expr:
        self.out.use("imports", self.scope.owner, line_of(place), imported := (IMPORT, specifier, name))
        return imported

    def add(self, name: str, value: Expr, symbol: str = "", *, is_public: bool = True) -> None:
        """Give a name to a value: in the function, the class, or the file and its namespace."""
        scope = self.scope
        if scope.is_function:
            self.let(name, value)
            return
        key = scope.key_for(name)
        self.out.bind(key, value, symbol)
        if scope.holder:
            scope.holder.members.add(name)
        elif self.namespace and is_public:
            self.out.bind(DECLARES + self.namespace + name, (NAME, key))

    def header_end(self, whole: Node, body: Node | None) -> int:
        return body.start_byte if body else whole.end_byte

    def _declare(self, symbol: str, kind: str, place: Node, whole: Node, body: Node | None, start: int | None) -> None:
        begin, comment = whole.start_byte, self.comment_above(whole)
        end = min(self.header_end(whole, body), begin + _LONGEST_HEADER)
        header = self.source[begin if start is None else start : end].decode("utf-8", "replace")
        self.out.declare(symbol, kind, place, whole, header.rstrip("{;= \n\r\t"), self.doc(whole) if comment[1] else "")
        if self.notes:
            self.notes.declarations.append(Noted(symbol, kind, place, whole, end, comment))

    # Classes

    def declare_class(
        self,
        whole: Node,
        place: Node,
        members: Callable[[], object],
        *,
        name: str = "",
        kind: str = "class",
        body: Node | None = None,
        start: int | None = None,
        variables: Variables = (),
        bases: Callable[[], Iterable[Base]] = tuple,
        nested: Iterable[str] = (),
        partial: Expr = (),
    ) -> Expr:
        """A class, whose header runs from `start` to `body`. `members` walks what it holds, and `nested` names the
        types among that. With `partial`, which names the class as other files do, more definitions may add to it.
        `name` is the one that it is looked up by, if that is more than the word at `place`."""
        outer, word = self.scope, self.word(place)
        name = name or word
        key, symbol = self.out.unique(outer.key_for(name)), outer.symbol_for(word)
        self._declare(symbol, kind, place, whole, body, start)
        self.forget_comment()  # it is not about the members that share the header's line
        if outer.is_function:
            self.let_type(name, (DEFINITION, key))
        self.add(name, (DEFINITION, key), symbol)
        if partial:
            self.out.bind(PART_OF + word, (DEFINITION, key))
        return self._class(Holder(key, symbol, outer.holder), symbol, members, variables, bases, partial, nested)

    def declare_part(
        self,
        name: str,
        whole: Expr,
        members: Callable[[], object],
        *,
        variables: Variables = (),
        bases: Callable[[], Iterable[Base]] = tuple,
    ) -> Expr:
        """Members and bases that are added to the class `whole`. Its `name` may start with HERE."""
        leaf = name.rpartition("/")[2]
        key = self.out.unique(self.scope.key_for(f"<{leaf}>"))
        self.out.bind(PART_OF + name, (DEFINITION, key))
        holder = Holder(key, self.scope.symbol_for(leaf), self.scope.holder)
        return self._class(holder, "", members, variables, bases, whole)

    def declare_alias(self, whole: Node, place: Node, meant: Callable[[], Expr], *, variables: Variables = ()) -> None:
        """Another name for a type. `meant` gives a value of that type."""
        outer, name, mark = self.scope, self.word(place), self.mark()
        key, symbol = self.out.unique(outer.key_for(name)), outer.symbol_for(name)
        self._declare(symbol, "type", place, whole, None, None)
        self.scope = Scope(key, symbol, outer.holder, is_function=True)
        shape = Shape(IS_ALIAS, type_parameters=tuple(self._bind_variables(variables)))
        self.out.bind(f"{key}()", meant())
        self.scope = outer
        self.unwind(mark)
        if outer.is_function:
            self.let_type(name, (DEFINITION, key))
        self.add(name, self.out.define(key, shape, symbol), symbol)

    def declare_anonymous(self, members: Callable[[], object], bases: Callable[[], Iterable[Base]]) -> Expr:
        """An instance of a class with no name. Its members are named after the symbol that it is in."""
        holder = Holder(self.out.unique(self.scope.key_for("<class>")), self.scope.owner, self.scope.holder)
        return (INSTANCE, self._class(holder, "", members, (), bases, ()), ())

    def _class(
        self,
        holder: Holder,
        symbol: str,
        members: Callable[[], object],
        variables: Variables,
        bases: Callable[[], Iterable[Base]],
        whole: Expr,
        nested: Iterable[str] = (),
    ) -> Expr:
        outer, waiting = self.scope, self._waiting
        # A class in a function is walked whole at once, while the locals that it may use are still there.
        self._waiting = deque() if outer.is_function else waiting
        self.scope = Scope(holder.key, holder.symbol, holder)
        if variables:
            holder.types |= {name: (VARIABLE, name, UNKNOWN) for name, _ in variables}
            holder.types |= {name: (VARIABLE, name, bound()) for name, bound in variables}
        written = list(bases())
        for base in written:
            self.out.subclass(self.word(base.place), holder.key)
            self.out.use("inherits" if symbol else "references", symbol or outer.owner, line_of(base.place), base.cls)
        for name in nested:  # only now, since they hide nothing from the header
            holder.types.setdefault(name, (NAME, f"{holder.key}.{name}"))
        holder.is_open = bool(written or whole) or self.any_class_is_open()
        self.depth += _CLASS_DEPTH
        members()
        self.depth -= _CLASS_DEPTH
        shape = Shape(
            IS_CLASS | (IS_CLOSURE if outer.is_function else 0),
            type_parameters=tuple(name for name, _ in variables),
            bases=(*((INSTANCE, base.cls, base.arguments) for base in written), *self.implied_bases),
            members=tuple(holder.methods),
            whole=whole,
        )
        if outer.is_function:
            self._walk_bodies()
        self.scope, self._waiting = outer, waiting
        return self.out.define(holder.key, shape, symbol)

    def any_class_is_open(self) -> bool:
        """Whether a class can get members from elsewhere, though nothing in its definition says so."""
        return False

    # Functions and fields

    def declare_function(
        self,
        whole: Node,
        place: Node,
        signature: Callable[[], Signature],
        body: Node | None,
        *,
        name: str = "",
        member: str = "",
        start: int | None = None,
        variables: Variables = (),
        flags: int = 0,
        kind: str = "",
        is_public: bool = True,
        before_body: Callable[[], object] = tuple,
    ) -> Expr:
        """A function or a method. `name` replaces the one at `place`. `before_body` may add locals or walk more.
        `member` is what the linker finds it by, if that is not its name."""
        outer, name, mark = self.scope, name or self.word(place), self.mark()
        holder = None if outer.is_function else outer.holder
        symbol = outer.symbol_for(name)
        self._declare(symbol, kind or ("method" if holder else "function"), place, whole, body, start)
        noted = self.notes.declarations[-1] if self.notes else None
        inner = self.scope = Scope(outer.key, symbol, outer.holder, is_function=True)
        types = self._bind_variables(variables) if variables else {}
        parameters, returned = signature()
        self.unwind(mark)
        is_overloaded = bool(holder) and self.has_overloads and kind in ("", INLINE_TEST) and not name.startswith("<")
        written, typed, required = _by_name(parameters)
        names = _overloads(name, required, parameters) if is_overloaded and not member else [member or name]
        key = inner.key = self.out.unique(outer.key_for(names[0]))
        if noted:
            noted.parameters, noted.required = tuple(written), required
        shape = Shape(
            flags | (IS_CLOSURE if holder or outer.is_function else 0),
            holder.key if holder else "",
            tuple(written),
            typed,
            required,
            tuple(types),
        )
        self.scope = outer
        value = self.out.define(key, shape, symbol)
        for each in names:
            self.add(each, value, symbol, is_public=is_public)
        if holder and not name.startswith("<"):
            for each in names[:-1] or names:
                holder.methods[each] = None

        def walk() -> None:
            if written or types:
                self._enter(written, types)
            before_body()
            last = self.value(body)
            if self.returns_last_value:
                inner.returns.append(last)
            self.out.bind(f"{key}()", either(*inner.returns) if returned == UNKNOWN else returned)

        if outer.is_function:
            self.scope, mark = inner, self.mark()
            walk()
            self.scope = outer
            self.unwind(mark)
        else:
            self._waiting.append((inner, walk))
        return value

    def declare_extension(
        self, name: str, receiver: Expr, signature: Signature, variables: Sequence[str], flags: int = 0
    ) -> None:
        """Let the method just declared be called on a `receiver`, which `signature` leaves out: see EXTENSION."""
        key, symbol = self.out.unique(self.scope.key_for(f"<{name}>")), self.scope.symbol_for(name)
        parameters, _, required = _by_name(signature.parameters)
        written = {name: each.declared for name, each in parameters.items()}
        if self.notes:  # calls are written without the receiver
            noted = self.notes.declarations[-1]
            noted.parameters, noted.required = tuple(written), required
        written[EXTENDED] = receiver
        for each, declared in written.items():
            self.out.bind(f"{key}({each})", declared)
        self.out.bind(f"{key}()", signature.returned)
        shape = Shape(flags, "", tuple(written), tuple(written), required, tuple(variables))
        function = self.out.bind(key, self.out.define(key, shape, symbol))
        for each in _overloads(name, required, signature.parameters):
            self.out.bind(DECLARES + self.namespace + EXTENSION + each, function)

    def _bind_variables(self, variables: Variables) -> dict[str, Expr]:
        for name, _ in variables:
            self.let_type(name, (VARIABLE, name, UNKNOWN))
        types: dict[str, Expr] = {name: (VARIABLE, name, bound()) for name, bound in variables}
        for name, value in types.items():
            self.let_type(name, value)
        return types

    def _enter(self, parameters: Mapping[str, Parameter], types: Mapping[str, Expr]) -> None:
        key = self.scope.key
        for name, value in types.items():
            self.let_type(name, value)
        for name, parameter in parameters.items():
            is_inferred = parameter.declared == UNKNOWN and self.infers_parameters
            value = self.out.bind(f"{key}({name})", (PASSED, key, name) if is_inferred else parameter.declared)
            self.let(parameter.name, builtin(self.rest_class, value) if parameter.is_rest else value)

    def declare_field(
        self,
        whole: Node,
        place: Node,
        declared: Callable[[], Expr],
        source: Node | None,
        *,
        start: int | None = None,
        is_public: bool = True,
    ) -> None:
        """A field, or a variable outside every function. It is credited with what its type and its value use."""
        outer, name = self.scope, self.word(place)
        symbol, key = outer.symbol_for(name), outer.key_for(name)
        self._declare(symbol, "field" if outer.holder else "variable", place, whole, source, start)
        inner = self.scope = Scope(key, symbol, outer.holder, is_function=True)
        known = declared()
        self.scope = outer
        self.add(name, known, symbol, is_public=is_public)

        def walk() -> None:
            value = self.value(source)
            self.expect(value, known)
            if known == UNKNOWN or self.keeps_value(known, value):
                self.out.bind(key, value)

        if source is not None:
            self._waiting.append((inner, walk))

    def add_accessor(self, name: str, parameters: Sequence[Expr], returned: Expr, symbol: str = "") -> None:
        """A method of the class that has no source. Its calls count as calls of `symbol`, such as its field."""
        holder = self.scope.holder
        if holder and (counted := overload(name, len(parameters))) not in holder.members:
            function = self.function_type(parameters, returned)
            for each in (counted, overload(name, None)):
                self.add(each, function, symbol)

    def keeps_value(self, declared: Expr, value: Expr) -> bool:
        """Whether a field holds its first value as well as its type, as a constant that a route is made of does."""
        return False


def _by_name(parameters: Sequence[Parameter]) -> tuple[dict[str, Parameter], tuple[str, ...], int]:
    """Under the names that a shape gives them; the names of those with a type; and how many a call must pass."""
    found: dict[str, Parameter] = {}
    if not parameters:
        return found, (), 0
    required = 0
    for each in parameters:
        found[f"*{each.name}" if each.is_rest else each.name] = each
        required += not (each.is_optional or each.is_rest)
    return found, tuple([name for name, each in found.items() if each.declared != UNKNOWN]), required


def _overloads(name: str, required: int, parameters: Sequence[Parameter]) -> list[str]:
    """The members that hold a method. The last holds all of that name."""
    if required == len(parameters):
        return [overload(name, required), overload(name, None)]
    most = MOST_ARGUMENTS if any(each.is_rest for each in parameters) else len(parameters)
    counts = [len(parameters), *range(required, most + 1), None]
    return list(dict.fromkeys(overload(name, count) for count in counts))
