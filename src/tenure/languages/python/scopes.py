"""Python's scoping: what a name holds at each point of a file.

Inside a function, each assignment makes a new local, so a name that is reused keeps its types apart. A module's or a
class's name is one entry that holds all that is ever assigned to it.
"""

from dataclasses import dataclass, field
from typing import Literal

from tree_sitter import Node

from tenure.languages.builder import Builder
from tenure.model.summary import (
    BUILTIN,
    DEFINITION,
    EITHER,
    IMPORT,
    INSTANCE,
    NAME,
    ROUTER,
    SELF,
    TEXT,
    UNKNOWN,
    Expr,
    either,
)

Names = dict[str, Expr]

_SMALL = frozenset({NAME, SELF, TEXT, DEFINITION, IMPORT, ROUTER})
_MAX_TRACKED = 300
_MAX_PLAIN_LOCALS = 100


@dataclass(slots=True)
class Scope:
    kind: Literal["module", "class", "function"]
    key: str = ""
    owner: str = ""
    """The symbol that uses are credited to."""
    parent: "Scope | None" = None
    holder: "Scope | None" = None
    """The class of the method that this is, or is in."""
    receiver: str = ""
    """That method's name for `self` or `cls`."""
    names: Names = field(default_factory=dict)
    history: dict[str, list[Expr]] = field(default_factory=dict)
    """All that each name has held, for the functions nested in this one."""
    untracked: Names = field(default_factory=dict)
    """The locals past a few hundred, which every branch would have to copy. Each holds all that it is ever given."""
    declared: Names = field(default_factory=dict)
    unfilled: dict[str, str] = field(default_factory=dict)
    """The entries of names that began as None or empty, to which later assignments and appends add."""
    global_names: set[str] = field(default_factory=set)
    base_names: list[str] = field(default_factory=list)
    methods: dict[str, None] = field(default_factory=dict)
    overloads: dict[str, list[str]] = field(default_factory=dict)
    returns: list[Expr] = field(default_factory=list)
    yields: list[Expr] = field(default_factory=list)
    dispatches: Expr | None = None
    """The member `prefix*`, if the function builds a method's name from a prefix."""
    locals_made: int = 0
    finished: bool = False

    def key_for(self, name: str) -> str:
        return f"{self.key}.{name}" if self.key else name

    def symbol_for(self, name: str) -> str:
        return f"{self.owner}.{name}" if self.owner else name


class Scopes:
    def __init__(self, out: Builder) -> None:
        self.out = out
        self.source = out.source
        self.module = self.scope = Scope("module")
        self.imported: dict[str, str] = {}
        """Each imported name, with the dotted name that it has at home."""
        self.containers: set[str] = set()
        """The locals that hold a literal list or the like. No call of their methods leads into the project."""
        self.depth = 0

    def word(self, node: Node) -> str:
        """As `text`, in half the time. Not for a node of a quoted annotation, which is parsed apart."""
        return self.source[node.start_byte : node.end_byte].decode()

    def local(self, name: str) -> Expr | None:
        """What `name` holds here; None if it is the module's or a built-in."""
        scope = self.scope
        found = scope.names.get(name) or scope.untracked.get(name)
        while found is None and scope.parent is not None:
            scope = scope.parent
            if scope.kind != "class":
                found = self._captured(scope, name) if scope.finished else scope.names.get(name)
                found = found or scope.untracked.get(name)
        return found

    def imports_any(self, *packages: str) -> bool:
        return any(origin.startswith(packages) for origin in self.imported.values())

    def assign(self, name: str, value: Expr, place: Node | None = None, whole: Node | None = None) -> None:
        """Bind a name in the current scope. With `place`, a module's or a class's name also becomes a symbol."""
        scope = self.module if name in self.scope.global_names else self.scope
        if scope.kind == "function":
            self.set_local(self.scope, name, self.share(value, name))
            return
        symbol = ""
        if place is not None and (scope.kind == "class" or name not in self.imported):
            symbol = scope.symbol_for(name)
            self.declare_data(symbol, "field" if scope.kind == "class" else "variable", place, whole or place)
        read = self.out.bind(scope.key_for(name), value, symbol)
        if scope.kind == "class":
            scope.names[name] = read
        else:
            scope.names.pop(name, None)

    def assign_unfilled(self, name: str, value: Expr) -> None:
        """Bind a local to None or an empty container: what it holds shows only further down, or round a loop."""
        key = self.out.unique(f"{self.scope.key}##{name}")
        self.scope.unfilled.pop(name, None)
        self.set_local(self.scope, name, self.out.bind(key, value))
        if value == UNKNOWN:
            self.scope.unfilled[name] = key
        elif value[0] == INSTANCE and value[1][0] == BUILTIN:
            self.containers.add(key)

    def declare_data(self, symbol: str, kind: str, place: Node, whole: Node) -> None:
        if self.out.is_declared(symbol):
            return
        start = whole.start_byte
        first_line = self.source[start : min(whole.end_byte, start + 100)].partition(b"\n")[0]
        self.out.declare(symbol, kind, place, whole, first_line.decode(errors="ignore"))

    def share(self, value: Expr, name: str = "") -> Expr:
        """A small expression for `value`, so that reading it many times costs one evaluation."""
        if value[0] in _SMALL or value == UNKNOWN:
            return value
        self.scope.locals_made += 1
        # The linker bounds how many `##` locals it follows in a row, and so the length of any chain.
        mark = "#" if self.scope.locals_made <= _MAX_PLAIN_LOCALS else "##"
        return self.out.bind(self.out.unique(f"{self.scope.key}{mark}{name}"), value)

    def merge(self, branches: list[Names]) -> None:
        """Go on from where several branches meet."""
        merged = branches[0]
        for branch in branches[1:]:
            for name, value in branch.items():
                known = merged.setdefault(name, value)
                if known is not value:
                    both = either(known, value)
                    merged[name] = self.share(both, name) if both[0] == EITHER else both
        self.scope.names = merged

    def set_local(self, scope: Scope, name: str, value: Expr) -> None:
        if name in scope.untracked or (len(scope.history) >= _MAX_TRACKED and name not in scope.history):
            scope.untracked[name] = self.out.bind(f"{scope.key}##{name}~0", value)
            return
        scope.names[name] = value
        scope.history.setdefault(name, []).append(value)
        if name in scope.unfilled:
            self.out.bind(scope.unfilled[name], value)

    def _captured(self, scope: Scope, name: str) -> Expr | None:
        values = scope.history.get(name)
        if values is not None and len(values) > 1:
            values[:] = [self.out.bind(self.out.unique(f"{scope.key}#{name}"), either(*values))]
        return values[0] if values else None
