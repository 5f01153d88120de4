"""What a name means at each point of a file, in a language with block scope and classes."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field

from tree_sitter import Node

from tenure.languages.builder import MAX_NESTING, Builder, parts
from tenure.languages.walker.notes import Notes
from tenure.model.summary import (
    ARITY,
    DEFINITION,
    FIRST,
    IMPORT,
    MEMBER,
    NAME,
    ROUTER,
    SELF,
    SUPER,
    TEXT,
    UNKNOWN,
    Expr,
    either,
)

Handler = Callable[[Node], Expr]

_SMALL = frozenset({NAME, SELF, TEXT, DEFINITION, IMPORT, ROUTER})
_MAX_PLAIN_LOCALS = 100
_TYPE = "type "


@dataclass(slots=True, eq=False)
class Holder:
    """A class, or a part of one."""

    key: str
    symbol: str
    """What the names of its members start with."""
    outer: "Holder | None"
    is_open: bool = False
    """Whether it may have members that are not written here: it has bases or parts."""
    members: set[str] = field(default_factory=set)
    methods: dict[str, None] = field(default_factory=dict)
    types: dict[str, Expr] = field(default_factory=dict)
    """Its type parameters, and the types declared in it."""


@dataclass(slots=True)
class Scope:
    """A file, a class, a function or a closure."""

    key: str = ""
    owner: str = ""
    """The symbol that uses are credited to."""
    holder: Holder | None = None
    is_function: bool = False
    returns: list[Expr] = field(default_factory=list)
    locals_made: int = 0

    def key_for(self, name: str) -> str:
        return f"{self.key}.{name}" if self.key else name

    def symbol_for(self, name: str) -> str:
        return f"{self.owner}.{name}" if self.owner else name


def first(*options: Expr) -> Expr:
    return options[0] if len(options) == 1 else (FIRST, *options)


class Scopes:
    has_implicit_receiver = True
    """Whether a bare name can mean a member of the class around it."""
    inherits_types = False
    """Whether it can mean a type that is nested in one of that class's bases."""

    def __init__(self, out: Builder) -> None:
        self.out = out
        self.source = out.source
        self.scope = Scope()
        self.handlers: dict[str, Handler] = {}
        """By the type of node. Any other node is walked through, and has no known value."""
        self._by_kind: dict[int, Handler] = {}  # a node's number costs a third of what its type does
        self.depth = 0
        self.notes: Notes | None = None
        """Set if the walk is to be noted."""
        self._locals: dict[str, Expr] = {}
        self._hidden: list[tuple[str, Expr | None]] = []

    def value(self, node: Node | None) -> Expr:
        """Walk any node, statements and declarations too."""
        if node is None:
            return UNKNOWN
        depth = self.depth
        if depth > MAX_NESTING:
            self.out.too_deep(node)
            return UNKNOWN
        self.depth = depth + 1
        value = (self._by_kind.get(node.kind_id) or self._find_handler(node))(node)
        self.depth = depth
        return value

    def values(self, nodes: Sequence[Node]) -> list[Expr]:
        """The `value` of each. Most nodes are reached from here, so it spares them a call."""
        depth, found = self.depth, []
        if depth > MAX_NESTING:
            return [*map(self.value, nodes)]
        self.depth = depth + 1
        for node in nodes:
            found.append((self._by_kind.get(node.kind_id) or self._find_handler(node))(node))
        self.depth = depth
        return found

    def field(self, node: Node, name: str) -> Expr:
        return self.value(node.child_by_field_name(name))

    def inside(self, node: Node | None) -> list[Expr]:
        """The values of a node's parts."""
        if node is None or not (count := node.named_child_count):
            return []
        if count == 1 and (only := node.named_child(0)) and not only.is_extra:
            return [self.value(only)]
        return self.values(parts(node))

    def first_value(self, node: Node) -> Expr:
        """Walk all of a node's parts, and give the value of the first."""
        return (self.inside(node) or [UNKNOWN])[0]

    def last_value(self, node: Node) -> Expr:
        return (self.inside(node) or [UNKNOWN])[-1]

    def children(self, node: Node) -> Expr:
        count = node.named_child_count
        if count == 1:
            self.value(node.named_child(0))
        elif count:
            self.values(node.named_children)
        return UNKNOWN

    def _find_handler(self, node: Node) -> Handler:
        found = self._by_kind[node.kind_id] = self.handlers.get(node.type) or self.children
        return found

    def word(self, node: Node) -> str:
        try:
            return self.source[node.start_byte : node.end_byte].decode()
        except UnicodeDecodeError:  # what was parsed may differ from the source, and so cut a character in two
            return self.source[node.start_byte : node.end_byte].decode(errors="replace")

    # Locals

    def block(self, node: Node) -> Expr:
        """Walk a node whose locals end with it, and give the value of its last part."""
        mark, inner = len(self._hidden), node.named_children
        found = self.values(inner)
        self.unwind(mark)
        while inner and inner.pop().is_extra:
            found.pop()
        return found[-1] if found else UNKNOWN

    def statements(self, node: Node) -> Expr:
        """A `block` that has no value."""
        mark = len(self._hidden)
        self.children(node)
        if len(self._hidden) > mark:
            self.unwind(mark)
        return UNKNOWN

    def mark(self) -> int:
        """A point that `unwind` can go back to."""
        return len(self._hidden)

    def unwind(self, mark: int) -> None:
        while len(self._hidden) > mark:
            name, before = self._hidden.pop()
            if before is None:
                del self._locals[name]
            else:
                self._locals[name] = before

    def let(self, name: str, value: Expr) -> Expr:
        """Declare a local, until its block ends."""
        self._hidden.append((name, self._locals.get(name)))
        shared = self._locals[name] = value if value[0] in _SMALL else self.share(value, name)
        return shared

    def let_type(self, name: str, value: Expr) -> None:
        self.rebind(_TYPE + name, value)

    def rebind(self, name: str, value: Expr) -> None:
        """As `let`, but `local` gives back this very expression."""
        self._hidden.append((name, self._locals.get(name)))
        self._locals[name] = value

    def overwrite(self, name: str, value: Expr, *, is_certain: bool) -> Expr:
        """Assign to a local of no fixed type. In a branch or a loop, it may still hold what it did."""
        known = self._locals.get(name)
        return self.let(name, value if is_certain or known is None else either(known, value))

    def local(self, name: str) -> Expr | None:
        return self._locals.get(name)

    def local_type(self, name: str) -> Expr | None:
        return self._locals.get(_TYPE + name)

    def share(self, value: Expr, name: str = "") -> Expr:
        """A small expression for `value`, so that reading it many times costs one evaluation."""
        if value[0] in _SMALL or value == UNKNOWN:
            return value
        self.scope.locals_made += 1
        # The linker bounds how many `##` locals it follows in a row, and so the length of any chain.
        mark = "#" if self.scope.locals_made <= _MAX_PLAIN_LOCALS else "##"
        return self.out.bind(self.out.unique(f"{self.scope.key}{mark}{name}"), value)

    # Names

    def this(self) -> Expr:
        return (SELF, self.scope.holder.key) if self.scope.holder else UNKNOWN

    def above(self) -> Expr:
        """The receiver, as `super` sees it."""
        return (SUPER, self.scope.holder.key) if self.scope.holder else UNKNOWN

    def unqualified(self, name: str) -> Expr:
        """What a bare name means if it is no local: a member of a class around it, or else `outermost`."""
        options: list[Expr] = []
        holder = self.scope.holder if self.has_implicit_receiver else None
        while holder:
            member = (MEMBER, (SELF, holder.key), name)
            if name in holder.members:
                return (FIRST, *options, member) if options else member
            if holder.is_open:
                options.append(member)
            holder = holder.outer
        options += self.outermost(name)
        return options[0] if len(options) == 1 else (FIRST, *options)

    def outermost(self, name: str) -> list[Expr]:
        """What a name may mean outside every class, in the order to try."""
        return [(NAME, name.partition(ARITY)[0])]

    def type_named(self, name: str) -> Expr:
        """The class, alias or type variable that a bare name means."""
        found = self._locals.get(_TYPE + name)
        holder, inherited = self.scope.holder, []
        while holder and not found:
            found = holder.types.get(name)
            # No one imports a name that a base would hide.
            if holder.is_open and self.inherits_types and not found and not self.out.is_bound(name):
                inherited.append((MEMBER, (DEFINITION, holder.key), name))
            holder = holder.outer
        if found:
            return found
        options = inherited + self.outermost(name)
        return options[0] if len(options) == 1 else (FIRST, *options)
