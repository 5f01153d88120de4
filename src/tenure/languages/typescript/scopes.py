"""The state of a walk over one file: what each name means, and which function and symbol the walk is in.

A block's names are all entered before its first statement is walked, which gives hoisting and shadowing.
"""

from collections.abc import Callable
from dataclasses import dataclass, field

from tree_sitter import Node

from tenure.languages.builder import MAX_NESTING, Builder
from tenure.languages.typescript.syntax import WRAPPERS, comment_before, description, keyed, signature
from tenure.model.summary import (
    BUILTIN,
    DEFINITION,
    IMPORT,
    INSTANCE,
    IS_CLASS,
    IS_CLOSURE,
    MEMBER,
    NAME,
    PRIMITIVE,
    SELF,
    TEXT,
    UNKNOWN,
    Expr,
    Shape,
    builtin,
    either,
)

MAX_ITEMS = 48
_SMALL = frozenset({NAME, SELF, TEXT, DEFINITION, IMPORT, BUILTIN})
_MAX_PLAIN_LOCALS = 100


@dataclass(slots=True)
class Holder:
    """A class, interface, namespace or object. Later statements can add to it, so its shape is written last."""

    key: str
    symbol: str = ""
    flags: int = IS_CLASS | IS_CLOSURE
    type_parameters: tuple[str, ...] = ()
    bases: list[Expr] = field(default_factory=list)
    methods: dict[str, None] = field(default_factory=dict)
    declared: set[str] = field(default_factory=set)
    """The members that assignments do not add to."""
    items: list[Expr] = field(default_factory=list)
    """What `object[key]` may give."""
    base_name: str = ""

    def entry(self, name: str) -> str:
        return f"{self.key}.{keyed(name)}"

    @property
    def instance(self) -> Expr:
        return (INSTANCE, (DEFINITION, self.key), ())


@dataclass(slots=True)
class Binding:
    """One declared name."""

    name: str
    value: Expr | None = None
    """What reading it gives; None until the walk reaches its declaration."""
    key: str = ""
    """The entry that it reads, if later assignments can add to it."""
    symbol: str = ""
    is_mentioned: bool = False
    """Whether reading it may be a use of a symbol."""
    declared: Expr = UNKNOWN
    holder: Holder | None = None
    """Where `name.member = ...` puts the member."""
    is_parameter: bool = False
    is_open: bool = False
    """Whether it may gain members by assignment."""
    function_key: str = ""
    function_symbol: str = ""
    wide: "Binding | None" = None
    """The binding that this one narrows."""


@dataclass(slots=True)
class Slot:
    """Where a value is going. A function, class or object takes its name and its parameters' types from there."""

    expected: Callable[[], Expr] | None = None
    """The type that is wanted there, worked out only if something needs it."""
    key: str = ""
    symbol: str = ""
    name: Node | None = None
    whole: Node | None = None
    holder: Holder | None = None
    """What the value becomes a member of."""
    this: Expr | None = None
    binding: Binding | None = None

    def expecting(self, expected: Callable[[], Expr] | None) -> "Slot":
        return Slot(expected, self.key, self.symbol, self.name, self.whole, self.holder, self.this, self.binding)


NOWHERE = Slot()


@dataclass(slots=True)
class Frame:
    """The function or definition that the walk is in."""

    key: str = ""
    owner: str = ""
    """The symbol that uses are credited to."""
    this: Expr = UNKNOWN
    holder: Holder | None = None
    """The class that `this` belongs to."""
    maker: Binding | None = None
    """The plain function that this is, which using `this` shows to be a constructor."""
    is_local: bool = False
    locals_made: int = 0
    declared: Expr = UNKNOWN
    expected: Callable[[], Expr] | None = None
    """The type that returned values are wanted to have."""
    returns: list[Expr] = field(default_factory=list)
    yields: list[Expr] = field(default_factory=list)

    def inside(self, key: str, owner: str) -> "Frame":
        return Frame(key, owner or self.owner, self.this, self.holder, self.maker, self.is_local, self.locals_made)


Table = dict[str, Binding]
_Walk = tuple[Callable[..., Expr], bool, int]
"""A handler or a filler, whether it is a filler, and how many levels of nesting it counts as."""


class Scopes:
    def __init__(self, out: Builder, root: Node, is_typed: bool) -> None:
        self.out = out
        self.root = root
        self.is_typed = is_typed
        self.offers_arguments = not is_typed
        """Whether parameters with no type are inferred from calls."""
        self.planned: dict[int, Slot] = {}
        """The names that a framework has given to functions that are still to be walked, by node id."""
        self.frame = Frame()
        self.names: Table = {}
        self.types: Table = {}
        self.holders: dict[str, Holder] = {}
        self.depth = 0
        self.handlers: dict[str, Callable[[Node], Expr]] = {}
        self.fillers: dict[str, Callable[[Node, Slot], Expr]] = {}
        """The handlers of the nodes that care where their value goes."""
        self._by_kind: dict[int, _Walk] = {}  # a node's number costs a third of what its type does
        self._parsed = bytes(root.start_byte) + (root.text or b"")  # `parse` may have mended the source
        self._shadowed: list[tuple[Table, str, Binding | None]] = []
        self.symbols_taken: dict[str, int] = {}
        self._variables: dict[str, tuple[Node, Node]] = {}
        self._types_waiting: list[tuple[str, str, Node, Node, str, str]] = []

    def value(self, node: Node | None, slot: Slot = NOWHERE) -> Expr:
        """Walk any node: an expression, a statement, or a type, which gives a value of that type."""
        if node is None:
            return UNKNOWN
        depth = self.depth
        if depth > MAX_NESTING:
            self.out.too_deep(node)
            return UNKNOWN
        walk, is_filler, levels = self._by_kind.get(node.kind_id) or self._find_walk(node)
        self.depth = depth + levels
        value = walk(node, slot) if is_filler else walk(node)
        self.depth = depth
        return value

    def _find_walk(self, node: Node) -> _Walk:
        kind = node.type
        found: _Walk = (self.handlers.get(kind, self.children), False, 1)
        if kind in self.fillers:
            found = (self.fillers[kind], True, 1 if kind in WRAPPERS else 2)  # the others take more of Python's stack
        self._by_kind[node.kind_id] = found
        return found

    def word(self, node: Node) -> str:
        """As `text`, in half the time."""
        return self._parsed[node.start_byte : node.end_byte].decode()

    def children(self, node: Node) -> Expr:
        for child in node.named_children:
            self.value(child)
        return UNKNOWN

    def field(self, node: Node, name: str) -> Expr:
        return self.value(node.child_by_field_name(name))

    def mark(self) -> int:
        """Open a scope, which `leave` closes."""
        return len(self._shadowed)

    def enter(self, table: Table, name: str, binding: Binding) -> Binding:
        self._shadowed.append((table, name, table.get(name)))
        table[name] = binding
        return binding

    def leave(self, mark: int) -> None:
        while len(self._shadowed) > mark:
            table, name, earlier = self._shadowed.pop()
            if earlier is None:
                del table[name]
            else:
                table[name] = earlier

    def read(self, binding: Binding) -> Expr:
        if binding.value is None:
            binding.is_mentioned = True
            return self.give_entry(binding)
        return binding.value

    def give_entry(self, binding: Binding, is_data: bool = False) -> Expr:
        """Make a local read an entry, because what it holds shows only further down."""
        binding.key = self.out.unique(f"{self.frame.key}{'##' if is_data else '.<local>.'}{binding.name}")
        binding.value = self.out.bind(binding.key, UNKNOWN)
        return binding.value

    def settle(self, binding: Binding, value: Expr, symbol: str = "") -> None:
        """Give a name the value that its declaration says."""
        if binding.key:
            self.out.bind(binding.key, value, symbol)
        else:
            binding.value = self.share(value, binding.name)
            binding.is_mentioned = binding.is_mentioned or value[0] in (DEFINITION, IMPORT)

    def share(self, value: Expr, name: str = "") -> Expr:
        """A small expression for `value`, so that reading it many times costs one evaluation."""
        if value[0] in _SMALL or value == UNKNOWN or (value[0] == INSTANCE and value[1][0] in _SMALL and not value[2]):
            return value
        self.frame.locals_made += 1
        # The linker bounds how many `##` locals it follows in a row, and so the length of any chain.
        mark = "#" if self.frame.locals_made <= _MAX_PLAIN_LOCALS else "##"
        return self.out.bind(self.out.unique(f"{self.frame.key}{mark}{keyed(name)}"), value)

    def key_for(self, name: str) -> str:
        """A new key for something that is defined here."""
        return self.out.unique(f"{self.frame.key}.{name}")

    def new_symbol(self, name: str, owner: str | None = None) -> str:
        """A name that no other definition has: two callbacks may each define a `helper`."""
        owner = self.frame.owner if owner is None else owner
        symbol = f"{owner}.{name}" if owner else name
        count = self.symbols_taken[symbol] = self.symbols_taken.get(symbol, 0) + 1
        return symbol if count == 1 else f"{symbol}~{count}"

    def reserve_symbol(self, symbol: str) -> str:
        self.symbols_taken.setdefault(symbol, 1)
        return symbol

    def slot_of(self, binding: Binding, name: Node, whole: Node) -> Slot:
        """The place of a function, class or type that is declared under a name."""
        if binding.symbol:
            return Slot(None, binding.key, binding.symbol, name, whole, binding=binding)
        key = f"{self.frame.key}.{binding.name}"
        return Slot(None, key, self.new_symbol(binding.name), name, whole, binding=binding)

    def new_holder(self, key: str = "", symbol: str = "") -> Holder:
        holder = Holder(self.out.unique(key) if key else self.key_for("<object>"), symbol)
        self.holders[holder.key] = holder
        return holder

    def holder_of(self, value: Expr) -> Holder | None:
        """The object or class that an expression itself makes."""
        made = value[1] if value[0] == INSTANCE else value
        return self.holders.get(made[1]) if made[0] in (DEFINITION, SELF) else None

    def use(self, kind: str, node: Node, target: Expr) -> None:
        if _may_be_ours(target):
            self.out.use(kind, self.frame.owner, node.start_point[0] + 1, target)

    def mention(self, node: Node, target: Expr) -> None:
        if _may_be_ours(target):
            self.out.mention(self.frame.owner, node, target)

    def comment(self, node: Node) -> str:
        return comment_before(self.out.source, self.root, node)

    def declare(self, slot: Slot, kind: str, start: int, end: int, doc: str = "") -> None:
        """Add the symbol of a slot. Its signature is the source from `start` to `end`."""
        if not slot.symbol or slot.name is None or slot.whole is None:
            return
        header, doc = signature(self.out.source, start, end), description(self.comment(slot.whole)) or doc
        if kind in ("interface", "type", "namespace"):
            self._types_waiting.append((slot.symbol, kind, slot.name, slot.whole, header, doc))
            return
        if kind == "variable":
            self._variables[slot.symbol] = (slot.name, slot.whole)
        self.out.declare(slot.symbol, kind, slot.name, slot.whole, header, doc)

    def declare_data(self, slot: Slot, kind: str, start: Node) -> None:
        """Add a symbol whose signature is just its first line."""
        limit = min((slot.whole or start).end_byte, start.start_byte + 100)
        line_end = self.out.source.find(b"\n", start.start_byte, limit)
        self.declare(slot, kind, start.start_byte, limit if line_end < 0 else line_end)

    def finish(self) -> None:
        # A function or class that shares its name with a type is the symbol's main definition, so types come last.
        for symbol, kind, name, whole, header, doc in self._types_waiting:
            self.out.declare(symbol, kind, name, whole, header, doc)
            if variable := self._variables.pop(symbol, None):
                self.out.declare(symbol, kind, *variable)
        for holder in self.holders.values():
            bases = tuple(holder.bases[:MAX_ITEMS])
            if holder.items:
                bases += (builtin("Record", PRIMITIVE, either(*holder.items[:MAX_ITEMS])),)
            shape = Shape(
                holder.flags, type_parameters=holder.type_parameters, bases=bases, members=tuple(holder.methods)
            )
            self.out.define(holder.key, shape, holder.symbol)


def _may_be_ours(target: Expr) -> bool:
    while target[0] == MEMBER:
        target = target[1]
    return bool(target[0] != BUILTIN and target[0] != TEXT)
