"""Python expressions: record what each uses, and say what it evaluates to."""

import re
from collections.abc import Callable

from tree_sitter import Node

from tenure.languages.builder import MAX_NESTING, Builder, line_of, parts
from tenure.languages.python.annotations import Annotations, kind_id, last_name
from tenure.languages.python.frameworks import tables
from tenure.languages.python.scopes import Names, Scope
from tenure.languages.sql.statements import QUERY_WORDS
from tenure.model.summary import (
    AWAITED,
    CLASS_OF,
    DEFINITION,
    ELEMENT,
    IMPORT,
    INSTANCE,
    IS_CLOSURE,
    ITEM,
    MEMBER,
    NAME,
    PARAMETER,
    PRIMITIVE,
    UNKNOWN,
    Expr,
    Shape,
    builtin,
    call,
    either,
)

_LITERALS = {"integer", "float", "true", "false"}
_SILENT = {"none", "comment", "ellipsis", "line_continuation", "string_start", "string_content", "string_end"}
_LEAVES = dict.fromkeys(map(kind_id, _LITERALS), PRIMITIVE) | dict.fromkeys(map(kind_id, _SILENT), UNKNOWN)
IDENTIFIER = kind_id("identifier")
_OPERATORS = {"+": "add", "-": "sub", "*": "mul", "/": "truediv", "|": "or", "&": "and", "^": "xor", "<<": "lshift"}
_BINDS_TIGHTLY = {"binary_operator", "boolean_operator", "unary_operator", "not_operator", "comparison_operator"}
_COLLECTS = {"list_comprehension": "list", "set_comprehension": "set", "generator_expression": "Iterator"}
_NAME_PREFIX = re.compile(r"""f?["'](\w{3,}?)(?:\{|%s|["']\s*\+)""")
# A string that may be a query is not mere data.
_DATA = re.compile(
    rb"(?>[\s\d.,:()\[\]{}+-]++|None\b|True\b|False\b"
    rb"""|["'](?!["']{2}|[ (]*+(?i:%b)\s)[^"'\\\n]*+["'])*+""" % QUERY_WORDS.encode()
)
_MAX_ITEMS = 48


class Expressions(Annotations):
    def __init__(self, out: Builder) -> None:
        super().__init__(out)
        self._tests_types = b"isinstance" in self.source or b"issubclass" in self.source
        self._by_kind: dict[int, Callable[[Node], Expr]] = {}
        self._handlers: dict[str, Callable[[Node], Expr]] = {
            "attribute": self._attribute,
            "concatenated_string": self._primitive,
            "comparison_operator": self._primitive,
            "not_operator": self._primitive,
            "subscript": self._subscript,
            "list": self._collection,
            "set": self._collection,
            "tuple": self._tuple,
            "expression_list": self._tuple,
            "dictionary": self._dictionary,
            "dictionary_comprehension": self._comprehension,
            **dict.fromkeys(_COLLECTS, self._comprehension),
            "binary_operator": self._binary,
            "boolean_operator": self._boolean,
            "conditional_expression": self._conditional,
            "parenthesized_expression": self._parenthesized,
            "named_expression": self._walrus,
            "lambda": self._lambda,
            "await": lambda node: (AWAITED, self.value(node.named_children[-1])),
            "yield": self._yield,
            "list_splat": lambda node: (ELEMENT, self.value(node.named_children[-1])),
            "keyword_argument": lambda node: self.value(node.child_by_field_name("value")),
        }

    def value(self, node: Node | None) -> Expr:
        """Walk any node, statements too."""
        if node is None:
            return UNKNOWN
        kind = node.kind_id
        if kind == IDENTIFIER:  # the commonest, and it nests nothing
            name = self.source[node.start_byte : node.end_byte].decode()
            value = self.scope.names.get(name) or self.local(name)
            if value is None:
                value = (NAME, name)
            elif value[0] != DEFINITION and value[0] != IMPORT and self.scope.kind != "class":
                return value
            self.out.mention(self.scope.owner, node, value)
            return value
        if kind in _LEAVES:
            return _LEAVES[kind]
        depth = self.depth
        if depth > MAX_NESTING:
            self.out.too_deep(node)
            return UNKNOWN
        self.depth = depth + 1
        value = (self._by_kind.get(kind) or self._find_handler(node))(node)
        self.depth = depth
        return value

    def _find_handler(self, node: Node) -> Callable[[Node], Expr]:
        found = self._by_kind[node.kind_id] = self._handlers.get(node.type) or self.children
        return found

    def children(self, node: Node) -> Expr:
        for child in node.named_children:
            self.value(child)
        return UNKNOWN

    def metadata(self, node: Node) -> None:
        self.value(node)

    def store(self, target: Node | None, value: Expr, whole: Node | None = None) -> None:
        """Assign to a name, an attribute, an item or a pattern of them."""
        if target is None or self.depth > MAX_NESTING:
            return
        kind = target.type
        if kind == "identifier":
            self.assign(self.word(target), value, target if whole else None, whole)
        elif kind == "attribute":
            self._store_attribute(target, value, whole)
        elif kind == "subscript":
            container = target.child_by_field_name("value")
            index = self.value(target.child_by_field_name("subscript"))
            self._fill(container, self.value(container), builtin("Items", index, value))
        else:
            self.depth += 1
            inner = parts(target)
            if kind in ("list_splat_pattern", "list_splat"):
                value = builtin("list", value)
            if kind in ("pattern_list", "tuple_pattern", "list_pattern", "tuple", "list"):
                sequence = self.share(value)
                for position, part in enumerate(inner):
                    self.store(part, (ITEM, sequence, position, ""), whole)
            elif inner:
                self.store(inner[0], value, whole)
            self.depth -= 1

    def narrowed(self, condition: Node | None, holds: bool = True, depth: int = 0) -> Names:
        """The names whose type is settled once `condition` is known to hold, or not to."""
        if condition is None or depth > 8 or not self._tests_types:
            return {}
        kind = condition.type
        if kind in ("not_operator", "parenthesized_expression"):
            return self.narrowed(condition.named_children[-1], holds != (kind == "not_operator"), depth + 1)
        if kind == "boolean_operator" and _operator(condition) == ("and" if holds else "or"):
            left, right = condition.child_by_field_name("left"), condition.child_by_field_name("right")
            return self.narrowed(left, holds, depth + 1) | self.narrowed(right, holds, depth + 1)
        if kind == "call" and holds and (test := last_name(condition)) in ("isinstance", "issubclass"):
            arguments = parts(condition.child_by_field_name("arguments"))
            if len(arguments) == 2 and arguments[0].type == "identifier" and self.scope.kind == "function":
                instance = self.annotation(arguments[1])
                if instance != UNKNOWN:
                    return {self.word(arguments[0]): instance if test == "isinstance" else (CLASS_OF, instance)}
        return {}

    def _value_if(self, node: Node | None, narrowed: Names) -> Expr:
        if not narrowed:
            return self.value(node)
        before = dict(self.scope.names)
        self.scope.names.update(narrowed)
        value = self.value(node)
        self._restore(before, list(narrowed))
        return value

    def _restore(self, before: Names, names: list[str]) -> None:
        for name in names:
            self.scope.names.pop(name, None)
            if name in before:
                self.scope.names[name] = before[name]

    def _attribute(self, node: Node) -> Expr:
        place = node.child(node.child_count - 1) or node
        receiver, name = self.value(node.child(0)), self.source[place.start_byte : place.end_byte].decode()
        if name == "__class__":
            return (CLASS_OF, receiver)
        if name in tables.MANAGERS:
            tables.queried(self, node, receiver)
        value = (MEMBER, receiver, name)
        self.out.mention(self.scope.owner, place, value)
        return value

    def _store_attribute(self, target: Node, value: Expr, whole: Node | None) -> None:
        inner, scope = target.named_children, self.scope
        if scope.holder is None or self.word(inner[0]) != scope.receiver:
            self.value(target)
            return
        name = self.word(inner[-1])
        if name not in scope.holder.methods:
            symbol = scope.holder.symbol_for(name)
            self.declare_data(symbol, "field", inner[-1], whole or target)
            self.out.bind(scope.holder.key_for(name), value, symbol)
        self.value(target)

    def _fill(self, node: Node | None, container: Expr, contents: Expr) -> None:
        """Note that something was put into a container, wherever that container is declared."""
        holder = self.scope.holder
        if container[0] == NAME and self.out.is_bound(key := container[1]):
            if "##" in key or (key.isidentifier() and key not in self.imported):
                self.out.bind(key, contents)
        elif container[0] == MEMBER and holder and node:
            is_own = self.word(node) == f"{self.scope.receiver}.{container[2]}"
            if is_own and container[2] not in holder.methods:
                self.out.bind(holder.key_for(container[2]), contents)

    def _dispatch_by_name(self, node: Node) -> None:
        """`"visit_" + kind` is how visitors find their methods, so guess that it calls all with that prefix."""
        start = self.out.source[node.start_byte : node.start_byte + 40].decode(errors="ignore")
        if (found := _NAME_PREFIX.match(start)) and found[1].endswith("_") and self.scope.holder:
            self.scope.dispatches = (MEMBER, UNKNOWN, f"{found[1]}*")
            self.out.use("calls", self.scope.owner, line_of(node), self.scope.dispatches)

    def _primitive(self, node: Node) -> Expr:
        self.children(node)
        return PRIMITIVE

    def _subscript(self, node: Node) -> Expr:
        container, *indexes = node.named_children
        value = self.value(container)
        for index in indexes:
            self.value(index)
        if indexes and indexes[0].type == "slice":
            return value
        if indexes and indexes[0].type == "integer" and len(digits := self.word(indexes[0])) == 1:
            return (ITEM, value, int(digits), "__getitem__")
        return (ITEM, value, -1, "__getitem__")

    def _any_of(self, nodes: list[Node]) -> Expr:
        values = list(map(self.value, nodes))
        return values[0] if values and values.count(values[0]) == len(values) else either(*values[:_MAX_ITEMS])

    def _collection(self, node: Node) -> Expr:
        return builtin(node.type, PRIMITIVE if self._is_data(node) else self._any_of(node.named_children))

    def _is_data(self, node: Node) -> bool:
        """Whether a collection holds nothing but short literals, so that there is no need to walk it."""
        start, end = node.start_byte, node.end_byte
        return end - start > 4 and _DATA.fullmatch(self.out.source, start, end) is not None

    def _tuple(self, node: Node) -> Expr:
        if self._is_data(node):
            return builtin("Sequence", PRIMITIVE)
        inner = node.named_children
        kinds = {part.type for part in inner}
        if len(inner) > 8 or "list_splat" in kinds:
            return builtin("Sequence", self._any_of(inner))
        return builtin("tuple", *map(self.value, parts(node) if "comment" in kinds else inner))

    def _dictionary(self, node: Node) -> Expr:
        if self._is_data(node):
            return builtin("dict", PRIMITIVE, PRIMITIVE)
        inner = parts(node)
        pairs = [part.named_children for part in inner if part.type == "pair"]
        self._any_of([part for part in inner if part.type != "pair"])
        return builtin("dict", self._any_of([pair[0] for pair in pairs]), self._any_of([pair[-1] for pair in pairs]))

    def _comprehension(self, node: Node) -> Expr:
        body, *clauses = parts(node)
        outer = self.scope
        inner = self.scope = self._inline_scope(outer.key)
        for clause in clauses:
            if clause.type == "for_in_clause":
                source = self.value(clause.child_by_field_name("right"))
                self.store(clause.child_by_field_name("left"), (ELEMENT, source))
            else:
                self.children(clause)
                inner.names.update(self.narrowed(clause.named_child(0)))
        values = [self.value(part) for part in (parts(body) if body.type == "pair" else [body])]
        self.scope = outer
        return builtin(_COLLECTS.get(node.type, "dict"), *values)

    def _inline_scope(self, key: str) -> Scope:
        outer = self.scope
        scope = Scope("function", key, outer.owner, outer, outer.holder, outer.receiver)
        if outer.kind == "class":
            scope.names = dict(outer.names)
        return scope

    def _operands(self, node: Node) -> list[Node]:
        """The operands of a chain of one kind of operator, which can be too long to recurse into."""
        kind, found = node.type, []
        while node.type == kind and len(inner := node.named_children) > 1:
            found.append(inner[-1])
            node = inner[0]
        return [node, *reversed(found)] if found else []

    def _binary(self, node: Node) -> Expr:
        operands = self._operands(node)
        values = [self.value(operand) for operand in operands]
        if not values or values[0] == PRIMITIVE:
            self._dispatch_by_name(node)
            return PRIMITIVE
        method = _OPERATORS.get(_operator(node))
        return call((MEMBER, values[0], f"__{method}__"), values[-1]) if method else UNKNOWN

    def _boolean(self, node: Node) -> Expr:
        operands, holds = self._operands(node), _operator(node) == "and"
        values = []
        narrowed: Names = {}
        for operand in operands:
            values.append(self._value_if(operand, narrowed))
            narrowed |= self.narrowed(operand, holds)
        return values[-1] if holds and values else either(*values[:_MAX_ITEMS])

    def _conditional(self, node: Node) -> Expr:
        inner = parts(node)
        if len(inner) != 3:
            return self.children(node)
        self.value(inner[1])
        chosen = self._value_if(inner[0], self.narrowed(inner[1]))
        return either(chosen, self._value_if(inner[2], self.narrowed(inner[1], holds=False)))

    def _parenthesized(self, node: Node) -> Expr:
        inner = parts(node)
        # A formatter adds brackets to wrap a line, but never where they change what binds to what.
        if not (inner and inner[0].type in _BINDS_TIGHTLY and node.parent and node.parent.type in _BINDS_TIGHTLY):
            self.out.ignore_ends(node)
        return self.value(inner[0]) if inner else UNKNOWN

    def _walrus(self, node: Node) -> Expr:
        value = self.share(self.value(node.child_by_field_name("value")))
        self.store(node.child_by_field_name("name"), value)
        return value

    def _lambda(self, node: Node) -> Expr:
        outer = self.scope
        key = self.out.unique(outer.key_for("<lambda>"))
        inner = self._inline_scope(key)
        self.out.bind(f"{key}#type", UNKNOWN)
        for position, parameter in enumerate(parts(node.child_by_field_name("parameters"))):
            default = self.value(parameter.child_by_field_name("value"))
            name = self.word(parameter.child_by_field_name("name") or parameter).lstrip("*")
            inner.names[name] = self.out.bind(
                f"{key}({name})", either((PARAMETER, (NAME, f"{key}#type"), position), default)
            )
        self.scope = inner
        self.out.bind(f"{key}()", self.value(node.child_by_field_name("body")))
        self.scope = outer
        return self.out.define(key, Shape(IS_CLOSURE))

    def _yield(self, node: Node) -> Expr:
        value = self._any_of(node.named_children)
        delegates = node.child_count > 2 and node.children[1].type == "from"
        self.scope.yields.append((ELEMENT, value) if delegates else value)
        return UNKNOWN

    def instance_of(self, node: Node) -> Expr:
        """An instance of the class, or of any in the tuple of classes, that an expression gives."""
        classes = parts(node) if node.type in ("tuple", "parenthesized_expression") else [node]
        return either(*[(INSTANCE, self.value(part), ()) for part in classes])


def _operator(node: Node) -> str:
    operator = node.child_by_field_name("operator")
    return operator.type if operator else ""
