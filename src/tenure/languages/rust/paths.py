"""What Rust's paths and types mean, and what `use` brings into a module."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import partial

from tree_sitter import Node

from tenure.languages.builder import MAX_NESTING, Builder, line_of, parts, words
from tenure.languages.rust.crates import STANDARD
from tenure.languages.walker.declarations import Base, Declarations, Variables
from tenure.languages.walker.scopes import first
from tenure.model.summary import (
    BUILTIN,
    CLASS_OF,
    FIRST,
    IMPORT,
    INSTANCE,
    MEMBER,
    NAME,
    PRIMITIVE,
    STARS,
    UNKNOWN,
    Expr,
    builtin,
    either,
    options,
)

POINTERS = words("Box Rc Arc Pin Cow Ref RefMut MutexGuard RwLockReadGuard RwLockWriteGuard LazyLock Lazy")
"""These have the members of what they hold."""
GLOB = "*"

_FROM_THE_LIBRARY = POINTERS | words(
    """Option Result Vec VecDeque HashSet BTreeSet BinaryHeap HashMap BTreeMap IndexMap Iterator IntoIterator Iter
    IntoIter Peekable DoubleEndedIterator ExactSizeIterator Future Weak Mutex RwLock RefCell Cell OnceLock OnceCell
    AsRef Into State Extension Json Form Query RoutePath"""
)
"""Whichever outside crate these come from, the prelude describes them."""
_SCOPED = ("scoped_identifier", "scoped_type_identifier")
_GENERIC = ("generic_type", "generic_type_with_turbofish", "generic_function")
_NO_TYPES = ("lifetime", "lifetime_parameter", "const_parameter", "attribute_item")
_MAX_GLOBS = 8


@dataclass(slots=True)
class Module:
    """The file, or a module that is written inside it."""

    key: str = ""
    outer: "Module | None" = None
    names: set[str] = field(default_factory=set)
    types: set[str] = field(default_factory=set)
    """Those of the names that are defined here as types."""
    roots: dict[str, Expr] = field(default_factory=dict)
    """The names that a path can start with. A function may share its name with a module or a crate."""
    globs: list[Expr] = field(default_factory=list)
    sees_outer: bool = False

    def named(self, name: str) -> Expr:
        return (NAME, f"{self.key}.{name}" if self.key else name)


class RustPaths(Declarations):
    has_implicit_receiver = False

    def __init__(self, out: Builder) -> None:
        super().__init__(out)
        self.modules = {"": Module()}
        """By their keys."""
        self.foreign: dict[str, str] = {}
        """The names that a `use` takes from another crate, each with that crate."""
        self.handlers |= {
            **dict.fromkeys(("primitive_type", "unit_type", "never_type"), lambda node: PRIMITIVE),
            **dict.fromkeys(("type_identifier", "scoped_type_identifier", "generic_type"), self._type),
            **dict.fromkeys(("reference_type", "pointer_type", "dynamic_type", "abstract_type"), self.last),
            **dict.fromkeys(("type_binding", "higher_ranked_trait_bound", "bracketed_type"), self.last),
            **dict.fromkeys(("bounded_type", "trait_bounds"), lambda node: either(*self.inside(node))),
            **dict.fromkeys(("lifetime", "label", "visibility_modifier", "mutable_specifier"), lambda node: UNKNOWN),
            "qualified_type": lambda node: first(*self.inside(node)),
            "array_type": lambda node: builtin("Vec", self.field(node, "element")),
            "tuple_type": self._tuple_type,
            "function_type": self._function_type,
            "use_declaration": self._use,
        }

    @property
    def module(self) -> Module:
        holder = self.scope.holder
        while holder and holder.key not in self.modules:
            holder = holder.outer
        return self.modules[holder.key if holder else ""]

    def last(self, node: Node) -> Expr:
        inner = parts(node)
        return self.value(inner[-1]) if inner else UNKNOWN

    def tuple_of(self, node: Node) -> Expr:
        return builtin("Tuple", *self.inside(node))

    def _tuple_type(self, node: Node) -> Expr:
        """With no comma, as in `&(dyn Tool + Send)`, the brackets only group."""
        return self.last(node) if node.child_count == 3 else self.tuple_of(node)

    # Paths

    def segments(self, node: Node) -> list[Node]:
        """The names of a path, without their type arguments."""
        found: list[Node] = []
        rest: Node | None = node
        while rest is not None and len(found) < MAX_NESTING:
            if rest.type in _GENERIC:
                rest = rest.named_child(0)
            elif rest.type in _SCOPED:
                found.append(rest.child_by_field_name("name") or rest)
                rest = rest.child_by_field_name("path")
            else:
                found.append(rest)
                break
        return found[::-1] or [node]

    def path(self, segments: Sequence[Node], *, is_prefix: bool = False) -> Expr:
        """`is_prefix` if its last name must be a module or a type."""
        names = [self.word(each) for each in segments]
        if segments[0].type == "bracketed_type":
            found: Expr = (CLASS_OF, self.value(segments[0]))
        elif names[0] in ("self", "super"):
            found, names = self._relative(names)
        elif names[0] == "crate":
            found = (IMPORT, "crate", "")
        else:
            found = self.item(names[0], is_root=is_prefix or len(names) > 1)
        for name in names[1:]:
            found = (MEMBER, found, name)
        return found

    def _relative(self, names: list[str]) -> tuple[Expr, list[str]]:
        """What a path's `self` and `super` lead to, and the path from the last name that this took."""
        module, above, at = self.module, 0, 0
        while at < len(names) and names[at] in ("self", "super"):
            if names[at] == "super":
                module, above = module.outer or module, above + (module.outer is None)
            at += 1
        if above:
            return (IMPORT, "::".join(["super"] * above), ""), names[at - 1 :]
        if at == len(names):
            return UNKNOWN, []
        return self._in_module(module, names[at], is_root=at + 1 < len(names)), names[at:]

    def item(self, name: str, *, is_root: bool = False) -> Expr:
        """What a bare name means, locals aside."""
        holder = self.scope.holder
        found = self.local_type(name) or (holder and holder.types.get(name))
        if found:
            return found
        found, globs = self._in_module(self.module, name, is_root=is_root), self.local_type(GLOB)
        return (FIRST, (MEMBER, globs, name), found) if globs and not is_root else found

    def _in_module(self, module: Module, name: str, *, is_root: bool) -> Expr:
        may_be_crate = is_root and not name[:1].isupper()
        globbed: list[Expr] = []
        while True:
            if name in (module.roots if may_be_crate else module.names):
                return module.roots[name] if may_be_crate else module.named(name)
            if module.outer is None:
                break
            globbed += [(MEMBER, glob, name) for glob in module.globs[:_MAX_GLOBS]]
            if not module.sees_outer:
                break
            module = module.outer
        if not may_be_crate:
            return first(*globbed, module.named(name) if module.outer is None else (BUILTIN, name))
        if name in STANDARD:
            return (IMPORT, name, "")
        return either((IMPORT, name, ""), *globbed, *[(NAME, name)] * bool(module.globs and not module.outer))

    # Types

    def base(self, node: Node) -> Base:
        segments = self.segments(node)
        return Base(segments[-1], self.path(segments), self.type_arguments(node))

    def type_arguments(self, node: Node) -> tuple[Expr, ...]:
        listed = parts(node.child_by_field_name("type_arguments"))
        return tuple(self.value(each) for each in listed if each.type != "lifetime")

    def described(self, cls: Expr, name: str) -> Expr:
        """The class, or the prelude's picture of it if it is from outside."""
        return (FIRST, cls, (BUILTIN, name)) if name in _FROM_THE_LIBRARY else cls

    def own_type(self) -> Expr:
        """A value of the type `Self`."""
        holder = self.scope.holder
        return (holder and holder.types.get("self")) or self.this()

    def _type(self, node: Node) -> Expr:
        if node.type == "type_identifier" and (name := self.word(node)) in ("Self", "_"):
            return self.own_type() if name == "Self" else UNKNOWN
        place, cls, arguments = self.base(node)
        name = self.word(place)
        if arguments and name == "Path":  # the standard one takes no type
            name = "RoutePath"
        return (INSTANCE, self.described(self.mention(place, cls), name), arguments)

    def _function_type(self, node: Node) -> Expr:
        listed = parts(node.child_by_field_name("parameters"))
        parameters = [self.last(each) if each.type == "parameter" else self.value(each) for each in listed]
        return self.function_type(parameters, self.field(node, "return_type"))

    def variables(self, node: Node) -> Variables:
        listed = parts(node.child_by_field_name("type_parameters"))
        if not listed:
            return ()
        bounds: dict[str, list[Node]] = {}
        for each in listed:
            if each.type not in _NO_TYPES:
                bounds[self.word(each.child_by_field_name("name") or each)] = each.children_by_field_name("bounds")
        for clause in parts(node):
            for each in parts(clause) if clause.type == "where_clause" else ():
                left = self.word(each.child_by_field_name("left") or each)
                bounds.get(left, []).extend(each.children_by_field_name("bounds"))
        return [(name, partial(self._bound, nodes)) for name, nodes in bounds.items()]

    def _bound(self, nodes: list[Node]) -> Expr:
        return either(*map(self.value, nodes))

    # `use`

    def used(self, node: Node) -> Iterator[tuple[list[Node], str]]:
        """Each path in a `use`, with the name that it binds or GLOB."""
        waiting: list[tuple[list[Node], Node]] = [([], each) for each in node.children_by_field_name("argument")]
        while waiting:
            prefix, tree = waiting.pop()
            inner = parts(tree)
            if len(prefix) > MAX_NESTING:
                self.out.too_deep(tree)
            elif tree.type == "use_list":
                waiting += [(prefix, each) for each in reversed(inner)]
            elif tree.type == "scoped_use_list":
                waiting.append((prefix + self.segments(inner[0]) if len(inner) > 1 else prefix, inner[-1]))
            elif tree.type == "use_wildcard":
                if path := prefix + (self.segments(inner[0]) if inner else []):
                    yield path, GLOB
            else:
                is_renamed = tree.type == "use_as_clause"
                path = prefix + self.segments(inner[0] if is_renamed else tree)
                path = path[:-1] if prefix and path[-1].type == "self" else path
                yield path, self.word(inner[-1] if is_renamed else path[-1])

    def _use(self, node: Node) -> Expr:
        for segments, name in self.used(node):
            start, found = self.word(segments[0]), self.path(segments, is_prefix=True)
            if start != "crate" and (IMPORT, start, "") in options(self.path(segments[:1], is_prefix=True)):
                self.imports(segments[0], start)
                self.foreign[name] = start
            if len(segments) > 1 and start not in STANDARD:
                self.out.use("imports", self.scope.owner, line_of(segments[-1]), found)
            if name == GLOB:
                self._glob(segments, found)
            elif self.scope.is_function:
                self.let_type(name, found)
            elif name != "_" and found != self.module.named(name):
                self.add(name, found)
        return UNKNOWN

    def _glob(self, segments: list[Node], found: Expr) -> None:
        module = self.module
        if self.scope.is_function:
            self.let_type(GLOB, either(self.local_type(GLOB) or UNKNOWN, found)[:_MAX_GLOBS])
        elif module.outer and [each.type for each in segments] == ["super"]:
            module.sees_outer = True
        elif found != UNKNOWN and self.word(segments[0]) not in STANDARD:
            module.globs.append(found)
            if module.outer is None:
                self.out.bind(STARS, found)
