"""C#'s namespaces, usings and written types."""

import re
from functools import lru_cache

from tree_sitter import Node

from tenure.languages.builder import Builder, child, parts
from tenure.languages.csharp.projects import USINGS, namespace
from tenure.languages.walker.declarations import Base, Declarations
from tenure.languages.walker.scopes import first
from tenure.model.summary import (
    ARITY,
    BUILTIN,
    DECLARES,
    DEFINITION,
    FIRST,
    HERE,
    IMPORT,
    INSTANCE,
    MEMBER,
    NAME,
    TEXT,
    UNKNOWN,
    Expr,
    Slot,
    Summary,
    builtin,
)

ARRAY = f"Array{ARITY}1"
NESTED = "::"
"""Before the name of a nested type, as a member: a property or a method often has the name of a type."""
_STATIC = "<static>"
_ROOT = namespace("")
_KEYWORDS = namespace("<keywords>")
STRING: Expr = (INSTANCE, (IMPORT, _KEYWORDS, "string"), ())
_INFERRED = ("var", "dynamic")
_TREE = re.compile(rb"Expression<(?:System\.)?(Func|Action)<")
_KNOWN_TO_THE_LINKER = ("Iterable", "Awaitable")


def generic(name: str, count: int) -> str:
    """`Result` and `Result<T>` are two types."""
    return f"{name}{ARITY}{count}" if count and name not in _KNOWN_TO_THE_LINKER else name


def by_slot(walker: Declarations, listed: Node | None) -> dict[Slot, list[Node]]:
    """The arguments of a call or an attribute, by keyword or position. Each is one node, or none in broken code."""
    found: dict[Slot, list[Node]] = {}
    for at, each in enumerate(parts(listed)):
        keyword = each.child_by_field_name("name")
        found[walker.word(keyword) if keyword else at] = each.children[-1:]
    return found


class CSharpNames(Declarations):
    has_overloads = True
    rest_class = ARRAY

    def __init__(self, out: Builder) -> None:
        super().__init__(out)
        self._static_usings: list[Expr] = []
        self._global_usings: list[str] = []
        self._used: list[str] = []
        self._around: dict[str, None] = {}
        self.handlers |= {
            **dict.fromkeys(("namespace_declaration", "file_scoped_namespace_declaration"), self._namespace),
            **dict.fromkeys(("generic_name", "qualified_name", "alias_qualified_name"), self._class_named),
            **dict.fromkeys(("predefined_type", "nullable_type", "array_type", "tuple_type"), self.written),
            "using_directive": self._using,
        }

    def summarise(self, root: Node) -> Summary:
        self.open_namespace(_ROOT)
        self.later(self._see_namespaces)
        return super().summarise(root)

    def _see_namespaces(self) -> None:
        for specifier in (USINGS, *self._used, _ROOT, *self._around):
            self.see_all_of(specifier)
        if self._global_usings:
            self.out.bind(USINGS, (TEXT, tuple(self._global_usings)))
            for place in (HERE, _ROOT):
                self.out.bind(DECLARES + place + USINGS, UNKNOWN)

    def _dotted(self, node: Node) -> str:
        return "".join(self.word(node).split()).rpartition("::")[2].replace("@", "")

    def _namespace(self, node: Node) -> Expr:
        outer, place = self.namespace, node.child_by_field_name("name")
        if place is None:
            return UNKNOWN
        for name in self._dotted(place).split(".")[:32]:
            self.open_namespace(_within(self.namespace, name))
            self._around[self.namespace] = None
        for part in node.named_children:
            if part.id != place.id:
                self.value(part)
        if node.type == "namespace_declaration":
            self.namespace = outer
        return UNKNOWN

    def _using(self, node: Node) -> Expr:
        target, alias = parts(node)[-1], node.child_by_field_name("name")
        is_global = node.children[0].type == "global"
        if alias is None and not child(node, "static"):
            name = self._dotted(target)
            self.imports(node, namespace(name))
            (self._global_usings if is_global else self._used).append(namespace(name))
            self._used += [_within(outer, name) for outer in self._around]
            return UNKNOWN
        is_named = target.type == "identifier" or target.type.endswith("_name")
        cls = self.mention(target, self.base(target, is_rooted=self.namespace == _ROOT).cls) if is_named else UNKNOWN
        if is_global:
            self._global_usings.append(HERE)
            self.out.bind(DECLARES + HERE + (self.word(alias) if alias else _STATIC), cls)
        elif alias:
            self.out.bind(self.word(alias), cls)
        else:
            self._static_usings.append(cls)
        return UNKNOWN

    def outermost(self, name: str) -> list[Expr]:
        imported: list[Expr] = [(MEMBER, cls, name) for cls in self._static_usings] if self._static_usings else []
        imported.append((MEMBER, (NAME, _STATIC), name))
        return imported if ARITY in name else [(NAME, name), *imported]

    def type_named(self, name: str) -> Expr:
        found, holder, inherited = self.local_type(name), self.scope.holder, []
        while holder and not found:
            found = holder.types.get(name)
            if holder.is_open and not found:
                inherited.append((MEMBER, (DEFINITION, holder.key), NESTED + name))
            holder = holder.outer
        if found or not (inherited or self._static_usings):
            return found or (NAME, name)
        imported = self._static_usings and [(MEMBER, cls, NESTED + name) for cls in self._static_usings]
        return (FIRST, *inherited, (NAME, name), *imported)

    def simple(self, node: Node) -> tuple[Node, tuple[Expr, ...]]:
        """A name's word, and its type arguments."""
        if node.type != "generic_name":
            return node, ()
        place, listed = node.children[0], node.children[-1]
        written = tuple(map(self.written, parts(listed)))
        return place, written or (UNKNOWN,) * (listed.child_count - 1)

    def base(self, node: Node, *, is_rooted: bool = False) -> Base:
        """A written class: its last name, what that means, and its arguments."""
        if not node.child_count and not is_rooted:
            return Base(node, self.type_named(self.word(node)))
        steps = []
        while node.type == "qualified_name" and (outer := node.child_by_field_name("qualifier")):
            steps.append(node.children[-1])
            node = outer
        if node.type == "alias_qualified_name":
            node, is_rooted = node.children[-1], True
        place, arguments = self.simple(node)
        root = generic(self.word(place), len(arguments))
        cls = (IMPORT, _ROOT, root) if is_rooted else self.type_named(root)
        for step in reversed(steps[:32]):
            place, arguments = self.simple(step)
            cls = (MEMBER, cls, generic(self.word(place), len(arguments)))
        return Base(place, first((BUILTIN, cls[2]), cls) if steps and root == "System" else cls, arguments)

    def _class_named(self, node: Node) -> Expr:
        return self.mention(*self.base(node)[:2])

    def written(self, node: Node | None) -> Expr:
        """The value that a written type describes."""
        if node is None or self.depth > 100:
            return UNKNOWN
        if (kind := node.type) == "identifier":
            name = self.word(node)
            return UNKNOWN if name in _INFERRED else self.instance(node, self.type_named(name))
        if kind == "predefined_type":
            return _predefined(self.word(node))
        depth = 0
        while node is not None and node.type in ("nullable_type", "array_type", "ref_type", "scoped_type"):
            depth += node.type == "array_type"
            node = node.child_by_field_name("type")
        if node is None:
            return UNKNOWN
        self.depth += 1
        value = self._compound_type(node)
        self.depth -= 1
        for _ in range(min(depth, 4)) if depth else ():
            value = builtin(ARRAY, value)
        return value

    def _compound_type(self, node: Node) -> Expr:
        kind = node.type
        if kind in ("identifier", "predefined_type"):
            return self.written(node)
        if kind == "tuple_type":
            items = [
                (each.child_by_field_name("name"), self.written(each.child_by_field_name("type")))
                for each in parts(node)
            ]
            return self.record([(self.word(name) if name else "", value) for name, value in items], "Item")
        if not kind.endswith("_name"):
            return UNKNOWN
        base = self.base(node)
        value = self.instance(*base)
        tree = _TREE.match(self.source, base.place.start_byte) if len(base.arguments) == 1 else None
        if tree and (delegate := base.arguments[0])[0] == INSTANCE:
            return builtin(generic(f"__{tree[1].decode()}Tree", len(delegate[2])), *delegate[2])
        return value


@lru_cache(32)
def _predefined(word: str) -> Expr:
    return builtin("Object") if word == "object" else (INSTANCE, (IMPORT, _KEYWORDS, word), ())


def _within(outer: str, name: str) -> str:
    return namespace(name) if outer == _ROOT else f"{outer[:-1]}.{name}/"
