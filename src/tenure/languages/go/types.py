"""Go's names and written types. A pointer is the same as what it points to."""

import re
from collections.abc import Iterator
from functools import partial

from tree_sitter import Node

from tenure.languages.builder import Builder, parts
from tenure.languages.walker.declarations import Base, Declarations, Parameter, Signature, Variables
from tenure.model.summary import IMPORT, MEMBER, NAME, PRIMITIVE, Expr, builtin, either

PACKAGE_NAMED = "package "
"""Before the name that a package gives itself: the key under which it declares itself."""

_BASIC_NAMES = """any bool byte comparable complex64 complex128 error float32 float64 int int8 int16 int32 int64
rune string uint uint8 uint16 uint32 uint64 uintptr true false"""
BASIC = frozenset(_BASIC_NAMES.split())
"""The parser takes the value in `new(true)` for a type."""
CONTAINERS = {
    "slice_type": ("Slice", "element"),
    "array_type": ("Slice", "element"),
    "implicit_length_array_type": ("Slice", "element"),
    "map_type": ("Map", "key", "value"),
    "channel_type": ("Chan", "value"),
}
NAMED = ("type_identifier", "qualified_type", "generic_type")

_QUALIFIER = re.compile(r"\b\w+\.(?!\.)|\s+")
_SYNONYMS = re.compile(r"interface\{\}|\b(?:uint8|int32)\b")
_PLAIN_SPELLING = {"interface{}": "any", "uint8": "byte", "int32": "rune"}


class GoTypes(Declarations):
    has_implicit_receiver = False
    rest_class = "Slice"

    def __init__(self, out: Builder) -> None:
        super().__init__(out)
        self.packages: dict[str, str] = {}
        """The import path for each name."""
        self.unnamed_imports = 0
        """How many packages are not called what their paths suggest."""
        self.handlers |= {
            **dict.fromkeys(NAMED, self.named_type),
            **dict.fromkeys(CONTAINERS, self._container),
            **dict.fromkeys(("pointer_type", "parenthesized_type", "negated_type"), self.only),
            **dict.fromkeys(("type_elem", "type_constraint"), lambda node: either(*self.inside(node))),
            "function_type": self.written_function,
        }

    def only(self, node: Node) -> Expr:
        """What a node wraps."""
        return self.value(node.named_child(0) if node.named_child_count == 1 else next(iter(parts(node)), None))

    def package_of(self, node: Node | None) -> str:
        """The import path, if the node is the name of an imported package."""
        name = self.word(node) if node is not None and node.type in ("identifier", "package_identifier") else ""
        return self.packages[name] if name in self.packages and not self.local(name) else ""

    def qualifier(self, node: Node) -> Expr:
        """The name before a dot."""
        name = self.word(node)
        if local := self.local(name):
            return local
        if name in self.packages:
            return (IMPORT, self.packages[name], "")
        found = self.mention(node, (NAME, name))
        return either(found, (NAME, PACKAGE_NAMED + name)) if self.unnamed_imports else found

    def base(self, node: Node) -> Base:
        """A named type: its last name, what that means, and its arguments."""
        kind, inner = node.type, parts(node) if node.child_count else []
        if kind == "generic_type":
            place, cls, _ = self.base(inner[0])
            return Base(place, cls, tuple(self.inside(inner[-1])))
        if kind == "qualified_type":
            return Base(inner[-1], (MEMBER, self.qualifier(inner[0]), self.word(inner[-1])))
        name = self.word(node)
        return Base(node, self.local(name) or self.type_named(name))

    def named_type(self, node: Node) -> Expr:
        if node.child_count:
            return self.instance(*self.base(node))
        name = self.word(node)
        return PRIMITIVE if name in BASIC else self.instance(node, self.local(name) or self.type_named(name))

    def _container(self, node: Node) -> Expr:
        cls, *fields = CONTAINERS[node.type]
        self.value(node.child_by_field_name("length"))
        return builtin(cls, *[self.value(node.child_by_field_name(field)) for field in fields])

    def variables(self, node: Node) -> Variables:
        return [
            (self.word(name), partial(self.value, each.child_by_field_name("type")))
            for each in parts(node.child_by_field_name("type_parameters"))
            for name in each.children_by_field_name("name")
        ]

    def parameters(self, listed: Node | None) -> list[Parameter]:
        found: list[Parameter] = []
        for each in parts(listed):
            declared, is_rest = self.value(each.child_by_field_name("type")), each.type.startswith("variadic")
            # Asking for all of them costs several times as much.
            names = each.children_by_field_name("name") if each.child_count > 2 else [each.child_by_field_name("name")]
            for place in names or [None]:
                name = self.word(place) if place else "_"
                found.append(Parameter(f"_{len(found)}" if name == "_" else name, declared, False, is_rest))
        return found

    def results(self, function: Node) -> list[Parameter]:
        written = function.child_by_field_name("result")
        if written is None or written.type == "parameter_list":
            return self.parameters(written)
        return [Parameter("_0", self.value(written))]

    def signature(self, function: Node, results: list[Parameter]) -> Signature:
        types = [each.declared for each in results] or [PRIMITIVE]
        returned = types[0] if len(types) == 1 else builtin("Tuple", *types)
        return Signature(self.parameters(function.child_by_field_name("parameters")), returned)

    def written_function(self, node: Node) -> Expr:
        parameters, returned = self.signature(node, self.results(node))
        return self.function_type([each.declared for each in parameters], returned)

    def spelled(self, function: Node) -> str:
        """The types of the parameters and results, in a form that is the same from any package."""
        sides = (function.child_by_field_name(field) for field in ("parameters", "result"))
        spelled = "->".join(",".join(self._spelled_types(side)) for side in sides)
        return _SYNONYMS.sub(lambda found: _PLAIN_SPELLING[found[0]], spelled)

    def _spelled_types(self, listed: Node | None) -> Iterator[str]:
        for each in parts(listed) if listed is None or listed.type == "parameter_list" else [listed]:
            written = each.child_by_field_name("type") if each.type.endswith("declaration") else each
            # A function type may name its parameters, or not.
            word = _QUALIFIER.sub("", self.word(written or each).partition("(")[0])
            names = each.children_by_field_name("name") if each.type.endswith("declaration") else ()
            yield from ["..." * each.type.startswith("variadic") + word] * (len(names) or 1)
