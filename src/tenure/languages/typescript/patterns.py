"""Declared names: finding them before a block is walked, and taking values apart into them."""

from collections.abc import Callable, Iterator

from tree_sitter import Node

from tenure.languages.builder import MAX_NESTING, parts
from tenure.languages.typescript import INDEX_SIGNATURE, jsdoc
from tenure.languages.typescript.scopes import Binding, Scopes
from tenure.languages.typescript.syntax import first_part, keyed, property_name
from tenure.model.summary import BUILTIN, ELEMENT, IMPORT, ITEM, MEMBER, NAME, UNKNOWN, Expr, builtin, either

_NAMES = ("identifier", "shorthand_property_identifier_pattern")
_FUNCTIONS = ("function_declaration", "generator_function_declaration", "function_signature")
_TYPES = ("interface_declaration", "type_alias_declaration")
_BOTH = ("class_declaration", "abstract_class_declaration", "enum_declaration", "internal_module", "module")
_VARIABLES = ("lexical_declaration", "variable_declaration")
_AROUND = ("export_statement", "ambient_declaration")
_DECLARING = frozenset({*_FUNCTIONS, *_TYPES, *_BOTH, *_VARIABLES, *_AROUND, "import_alias"})
_HOLDS_STATEMENTS = ("_statement", "_block", "_clause", "switch_body", "switch_case", "switch_default")


def names_in(pattern: Node | None) -> Iterator[Node]:
    waiting = [pattern]
    while waiting:
        node = waiting.pop()
        if node is None:
            continue
        if node.type in _NAMES:
            yield node
        elif node.type == "pair_pattern":
            waiting.append(node.child_by_field_name("value"))
        elif node.type.endswith("assignment_pattern"):
            waiting.append(node.child_by_field_name("left"))
        elif node.type.endswith("_pattern"):
            waiting += reversed(node.named_children)


def member_of(receiver: Expr, name: str) -> Expr:
    if receiver[0] == IMPORT and not receiver[2] and name:
        return (IMPORT, receiver[1], name)
    return (MEMBER, receiver, keyed(name) if "#" in name else name)


class Patterns(Scopes):
    def hoist(self, statements: list[Node], body: Node | None = None, home: str | None = None) -> None:
        """Enter the names that a block declares.

        `body` is given for a function or a file, which owns every `var` inside it. `home` is given for a file or a
        namespace, whose names are symbols, with keys that start with it.
        """
        found: dict[str, Binding] = {}
        for name, is_value, is_type in self._declared(statements, body):
            binding = found.get(name)
            if binding is None:
                binding = found[name] = Binding(name)
                if home is not None:
                    binding.key = home + name
                    binding.symbol = self.reserve_symbol(f"{self.frame.owner}.{name}" if home else name)
                    binding.value, binding.is_mentioned = (NAME, binding.key), True
            if is_value:
                self.enter(self.names, name, binding)
            if is_type:
                self.enter(self.types, name, binding)

    def _declared(self, statements: list[Node], body: Node | None) -> Iterator[tuple[str, bool, bool]]:
        for node in statements:
            kind = node.type
            if kind == "expression_statement" and self.is_typed:
                if not self.out.source.startswith(b"namespace", node.start_byte):
                    continue
            elif kind not in _DECLARING:
                continue
            while (kind in _AROUND or kind == "expression_statement") and (inner := parts(node)):
                node = inner[-1]
                kind = node.type
            if kind == "lexical_declaration" or (kind == "variable_declaration" and body is not None):
                for declarator in node.named_children:
                    target = declarator.child_by_field_name("name")
                    for name in (target,) if target and target.type == "identifier" else names_in(target):
                        yield self.word(name), True, False
            elif kind == "import_alias" and node.named_child_count:
                yield self.word(node.named_children[0]), True, True
            elif kind in _DECLARING and (named := node.child_by_field_name("name")) and named.type != "string":
                yield self.word(named).partition(".")[0], kind not in _TYPES, kind not in _FUNCTIONS
        if body is not None and self.out.source.find(b"var", body.start_byte, body.end_byte) >= 0:
            for name in _nested_vars(statements):
                yield self.word(name), True, False

    def type_name(self, dotted: str) -> tuple[Expr, bool]:
        """What a name such as `A` or `a.B` means in a type, and whether that may be a symbol."""
        if found := self.types.get(dotted):
            return self.read(found), found.is_mentioned
        first, *rest = dotted.split(".", MAX_NESTING)
        first = first.strip()
        binding = self.types.get(first) or (self.names.get(first) if rest or not self.is_typed else None)
        value = self.read(binding) if binding else (BUILTIN, first)
        for name in rest:
            value = member_of(value, name.strip())
        return value, binding is not None and (binding.is_mentioned or bool(rest))

    def stated_types(self, node: Node | None) -> dict[str, Expr]:
        """What the JSDoc comment of a definition in JavaScript says."""
        comment = "" if self.is_typed or node is None else self.comment(node)
        return jsdoc.stated_types(comment, lambda name: self.type_name(name)[0]) if comment else {}

    def take_apart(self, pattern: Node | None, value: Expr, store: Callable[[Node, Expr], None]) -> None:
        """Call `store` with each name or other target in a pattern, and the part of `value` that it gets."""
        if pattern is None:
            return
        kind = pattern.type
        if not kind.endswith("_pattern") or kind in _NAMES:
            store(pattern, value)
            return
        if self.depth > MAX_NESTING:
            self.out.too_deep(pattern)
            return
        self.depth += 1
        if kind == "object_pattern":
            self._take_members(pattern, self.share(value), store)
        elif kind == "array_pattern":
            value, position = self.share(value), 0
            for part in pattern.children:
                position += part.type == ","
                if part.type == "rest_pattern":
                    self.take_apart(part, builtin("Array", (ELEMENT, value)), store)
                elif part.is_named and not part.is_extra:
                    self.take_apart(part, (ITEM, value, position, INDEX_SIGNATURE), store)
        elif kind == "rest_pattern":
            self.take_apart(first_part(pattern), value, store)
        else:
            self.take_apart(pattern.child_by_field_name("left"), either(value, self.field(pattern, "right")), store)
        self.depth -= 1

    def _take_members(self, pattern: Node, value: Expr, store: Callable[[Node, Expr], None]) -> None:
        for part in parts(pattern):
            if part.type == "rest_pattern":
                self.take_apart(part, value, store)
                continue
            key = part.child_by_field_name("key") or part.child_by_field_name("left") or part
            name = self.key_name(key)
            found = UNKNOWN if value == UNKNOWN else member_of(value, name)
            if found != UNKNOWN:
                self.mention(key, found)
            self.take_apart(part.child_by_field_name("value") or part, found, store)

    def key_name(self, key: Node) -> str:
        """Walk the name of a member, and give it."""
        if key.type == "property_identifier":
            return self.word(key)
        self.walk_key(key)
        return property_name(key)

    def walk_key(self, key: Node) -> None:
        """Walk the name of a member."""
        kind = key.type
        if kind == "computed_property_name":
            self.children(key)
        elif kind == "string":  # a formatter adds and drops these quotes
            self.out.ignore_ends(key)

    def new_local(self, name: Node, value: Expr) -> None:
        """Enter a parameter, or a loop's or a catch clause's variable."""
        binding = Binding(self.word(name))
        self.settle(self.enter(self.names, binding.name, binding), value)


def _nested_vars(statements: list[Node]) -> Iterator[Node]:
    """The names that `var` declares inside blocks and loops."""
    waiting = [node for node in statements if node.type != "variable_declaration"]
    while waiting:
        node = waiting.pop()
        kind = node.type
        if kind == "variable_declaration":
            for declarator in node.named_children:
                yield from names_in(declarator.child_by_field_name("name"))
        elif kind.endswith(_HOLDS_STATEMENTS) and kind not in ("expression_statement", "return_statement"):
            waiting += node.named_children
            if kind == "for_in_statement" and (word := node.child_by_field_name("kind")) and word.type == "var":
                yield from names_in(node.child_by_field_name("left"))
