"""Swift's written types."""

from tree_sitter import Node

from tenure.languages.builder import Builder, child, parts
from tenure.languages.walker.declarations import Base, Declarations
from tenure.model.summary import MEMBER, UNKNOWN, Expr, builtin, either

_WRAPPERS = ("optional_type", "opaque_type", "existential_type", "type_annotation", "tuple_type_item", "metatype")


def type_in(node: Node | None) -> Node | None:
    """The last written type among a node's children. The grammar's fields do not tell it from a name."""
    for each in reversed(node.children) if node else ():
        if each.type.endswith(("_type", "metatype")):
            return each
    return None


class SwiftTypes(Declarations):
    has_overloads = True
    inherits_types = True

    def __init__(self, out: Builder) -> None:
        super().__init__(out)
        self.handlers |= {
            **dict.fromkeys(_WRAPPERS, lambda node: self.value(type_in(node))),
            "user_type": self._user_type,
            "array_type": lambda node: builtin("Array", self.value(type_in(node))),
            "dictionary_type": lambda node: builtin("Dictionary", *self.inside(node)),
            "protocol_composition_type": lambda node: either(*self.inside(node)),
            "tuple_type": self._tuple_type,
            "function_type": self._function_type,
        }

    def any_class_is_open(self) -> bool:
        return True  # any file may extend it

    def base(self, node: Node) -> Base:
        """A `user_type`: its last name, the class, and its arguments."""
        found: Base | None = None
        for each in parts(node)[:32]:
            if each.type == "type_arguments" and found:
                found = Base(found.place, found.cls, tuple(self.inside(each)))
            elif found is None:
                found = Base(each, self.this() if self.word(each) == "Self" else self.type_named(self.word(each)))
            elif self.word(each) != "Type":  # a type's static members are found as its instances' are
                found = Base(each, (MEMBER, found.cls, self.word(each)))
        return found or Base(node, UNKNOWN)

    def _user_type(self, node: Node) -> Expr:
        if (name := self.word(node)).isidentifier():
            return self.this() if name == "Self" else self.instance(node, self.type_named(name))
        place, cls, arguments = self.base(node)
        return cls if self.word(place) == "Self" else self.instance(place, cls, arguments)

    def _tuple_type(self, node: Node) -> Expr:
        items = [(child(each, "simple_identifier"), self.value(each)) for each in parts(node)]
        fields = [(self.word(name) if name else "", value) for name, value in items]
        return fields[0][1] if len(fields) == 1 else self.record(fields)

    def _function_type(self, node: Node) -> Expr:
        listed = node.child_by_field_name("params")
        taken = parts(listed) if listed and listed.type == "tuple_type" else [listed] if listed else []
        return self.function_type(self.values(taken), self.value(type_in(node)))
