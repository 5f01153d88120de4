"""C#'s locals, patterns and query syntax."""

from tree_sitter import Node

from tenure.languages.builder import Builder, child, parts
from tenure.languages.csharp import entities
from tenure.languages.csharp.objects import CSharpObjects
from tenure.languages.walker.expressions import typed
from tenure.model.summary import ELEMENT, MEMBER, NAME, PRIMITIVE, UNKNOWN, Expr, builtin, either

_BLOCKS = ("for_statement", "using_statement", "fixed_statement", "catch_clause")
_TYPED_PATTERNS = ("declaration_pattern", "recursive_pattern", "var_pattern", "type_pattern")
_MAX_PATTERN_DEPTH = 32


class CSharpStatements(CSharpObjects):
    def __init__(self, out: Builder) -> None:
        super().__init__(out)
        self.local_functions: dict[int, str] = {}
        """By node: the entry that holds each."""
        self.handlers |= {
            **dict.fromkeys(_BLOCKS, self.statements),
            **dict.fromkeys(
                ("declaration_expression", "catch_declaration"), lambda node: self._bind(node, self.wanted)
            ),
            **dict.fromkeys(("switch_expression", "switch_statement"), self._switch),
            "block": self._block,
            "variable_declaration": self._local,
            "assignment_expression": self._assignment,
            "foreach_statement": self._for_each,
            "is_pattern_expression": self._is,
            "query_expression": self._query,
            "return_statement": self.returning,
            "labeled_statement": lambda node: self.value(node.children[-1]),
            "goto_statement": lambda node: UNKNOWN,
        }

    def _block(self, node: Node) -> Expr:
        mark, inner = self.mark(), node.named_children
        self.hoist(inner)
        for each in inner:
            self.value(each)
        self.unwind(mark)
        return UNKNOWN

    def hoist(self, statements: list[Node]) -> None:
        """A local function may be called above its declaration."""
        for each in statements:
            if each.type == "local_function_statement" and (place := each.child_by_field_name("name")):
                key = self.local_functions[each.id] = self.out.unique(f"{self.scope.key}##{self.word(place)}")
                self.let(self.word(place), (NAME, key))

    def _local(self, node: Node) -> Expr:
        declared = self.written(node.child_by_field_name("type"))
        for each in parts(node)[1:]:
            value = self.handed(initial(each))
            if place := each.child_by_field_name("name"):
                self.expect(value, declared)
                self.let(self.word(place), value if self.keeps_value(declared, value) else typed(declared, value))
        return UNKNOWN

    def _assignment(self, node: Node) -> Expr:
        left, right = node.children[0], node.children[-1]
        if left.type in ("declaration_expression", "tuple_expression"):
            return self._bind(left, self.value(right))
        target = self.value(left)
        self.give(target, right)
        if target[-1] == "State":
            entities.state_set(self, left, target, right)
        return target

    def _for_each(self, node: Node) -> Expr:
        mark, left, right = self.mark(), node.child_by_field_name("left"), node.child_by_field_name("right")
        element = typed(self.written(node.child_by_field_name("type")), self._elements(right))
        if left and left.type == "identifier":
            self.let(self.word(left), element)
        elif left:
            self._bind(left, element)
        self.value(node.child_by_field_name("body"))
        self.unwind(mark)
        return UNKNOWN

    def _elements(self, source: Node | None) -> Expr:
        values = self.value(source)
        if source and source.type == "member_access_expression":
            entities.access(self, source, "reads", values)
        return (ELEMENT, values)

    # Patterns

    def _bind(self, node: Node, value: Expr, depth: int = 0) -> Expr:
        """Declare the variables of a pattern or a declaration that `value` is matched against."""
        kind = node.type
        if depth > _MAX_PATTERN_DEPTH:
            return UNKNOWN
        if kind in ("tuple_expression", "positional_pattern_clause", "parenthesized_variable_designation"):
            whole = self.share(value)
            for at, each in enumerate(parts(node), 1):
                item = (MEMBER, whole, f"Item{at}")
                if each.type == "identifier":
                    self.let(self.word(each), item)
                else:
                    self._bind(each.children[-1] if each.type in ("argument", "subpattern") else each, item, depth + 1)
        elif kind == "property_pattern_clause":
            for each in parts(node):
                place = each.children[0] if each.children else each
                inner = self.member(value, place) if place.type == "identifier" else UNKNOWN
                self._bind(each.children[-1] if each.children else each, inner, depth + 1)
        elif kind in (*_TYPED_PATTERNS, "declaration_expression", "catch_declaration"):
            written = node.child_by_field_name("type")
            declared = self.written(written)
            value = self.share(value if declared == UNKNOWN else declared)
            for each in parts(node)[bool(written) :]:
                if each.type == "identifier":
                    self.let(self.word(each), value)
                else:
                    self._bind(each, value, depth + 1)
        elif kind.endswith("_pattern"):
            for each in parts(node):
                self._bind(each, (ELEMENT, value) if kind == "list_pattern" else value, depth + 1)
        else:
            self.value(node)
        return value

    def _is(self, node: Node) -> Expr:
        self._bind(node.children[-1], self.share(self.value(node.children[0])))
        return PRIMITIVE

    def _switch(self, node: Node) -> Expr:
        outer = self.mark()
        tested = self.share(self.value(node.child_by_field_name("value") or node.children[0]))
        results = []
        for arm in parts(node.child_by_field_name("body")) or parts(node)[1:]:
            mark, last = self.mark(), UNKNOWN
            for each in parts(arm):
                last = self._bind(each, tested) if each.type.endswith("_pattern") else self.value(each)
            if arm.type == "switch_expression_arm":
                results.append(last)
                self.unwind(mark)
        self.unwind(outer)
        return either(*results)

    def _query(self, node: Node) -> Expr:
        mark, result = self.mark(), UNKNOWN
        for clause in parts(node):
            inner, place = parts(clause), clause.child_by_field_name("name")
            if clause.type in ("from_clause", "join_clause") and place:
                source, *rest = [each for each in inner if each.start_byte > place.start_byte]
                element = typed(self.written(clause.child_by_field_name("type")), self._elements(source))
                element = self.let(self.word(place), element)
                for each in rest:
                    if each.type == "join_into_clause":
                        self.let(self.word(each.children[-1]), _sequence(element))
                    else:
                        self.value(each)
            elif clause.type == "let_clause" and place:
                self.let(self.word(place), self.value(inner[-1]))
            elif clause.type == "identifier":  # after `into`
                self.let(self.word(clause), result)
            elif clause.type == "select_clause":
                result = self.value(clause.children[-1])
            elif clause.type == "group_clause":
                result = builtin("IGrouping`2", *reversed(self.values(inner)))
            else:
                self.children(clause)
        self.unwind(mark)
        return _sequence(result)


def initial(declaration: Node) -> Node | None:
    """What stands after `=`."""
    return declaration.children[-1] if child(declaration, "=") else None


def _sequence(element: Expr) -> Expr:
    return builtin("IEnumerable`1", element)
