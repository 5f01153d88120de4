"""C#'s ways to make an object, and the types that `new()` takes from where it stands."""

from collections.abc import Sequence
from itertools import pairwise

from tree_sitter import Node

from tenure.languages.builder import MAX_NESTING, Builder, by_type, child, parts
from tenure.languages.csharp.expressions import CSharpExpressions
from tenure.languages.csharp.names import ARRAY
from tenure.model.summary import AWAITED, CLASS_OF, DEFINITION, ELEMENT, MAX_ARGUMENTS, UNKNOWN, Expr, builtin, either

_TARGETED = "implicit_object_creation_expression"
_PASS_TYPE_ON = frozenset(
    (
        "parenthesized_expression",
        "conditional_expression",
        "binary_expression",
        "switch_expression",
        "switch_expression_arm",
        "collection_element",
        "expression_element",
    )
)
_COLLECTIONS = ("collection_expression", "initializer_expression")
_MAY_BE_TARGETED = _PASS_TYPE_ON | {_TARGETED, "collection_expression"}
_RETURNS = ("arrow_expression_clause", "return_statement", "yield_statement")
_DECLARATIONS = ("_declaration", "function_statement")
_MOST_ELEMENTS = 4
_MOST_STEPS = 16


class CSharpObjects(CSharpExpressions):
    def __init__(self, out: Builder) -> None:
        super().__init__(out)
        self._targets: dict[int, Expr] = {}
        """By node: what it is assigned to, or what it initializes."""
        self.handlers |= {
            **dict.fromkeys(("object_creation_expression", "array_creation_expression"), self._creation),
            **dict.fromkeys(_COLLECTIONS, self._collection),
            _TARGETED: self._targeted_creation,
            "anonymous_object_creation_expression": self._anonymous,
            "tuple_expression": self._tuple,
            "with_expression": self._with,
        }

    def _creation(self, node: Node) -> Expr:
        written = node.child_by_field_name("type")
        if written is None or not (written.type == "identifier" or written.type.endswith("_name")):
            self.value(child(node, "initializer_expression"))
            self.arguments(child(node, "argument_list"))
            return self.written(written)
        place, cls, types = self.base(written)
        return self._constructed(node, cls, place, types)

    def _targeted_creation(self, node: Node) -> Expr:
        """`new()` makes the type that is wanted where it stands."""
        outermost, depth = self._typed_with(node)
        is_passed = outermost.parent is not None and outermost.parent.type == "argument"
        wanted = self._targets.get(outermost.id) or self._wanted_at(outermost)
        for _ in range(depth):
            wanted = (ELEMENT, wanted)
        self._constructed(node, (CLASS_OF, wanted), node.children[0], ())
        return UNKNOWN if is_passed else wanted  # an argument cannot tell of the call that it takes its type from

    def _typed_with(self, node: Node) -> tuple[Node, int]:
        """The expression around a node that gives it its type, and how many collections lie between them."""
        depth = 0
        for _ in range(_MOST_STEPS):
            above = None if node.id in self._targets else node.parent
            if above is None or not (above.type in _PASS_TYPE_ON or above.type in _COLLECTIONS):
                break
            node, depth = above, depth + (above.type in _COLLECTIONS)
        return node, depth

    def _wanted_at(self, node: Node) -> Expr:
        above = node.parent
        if above is None:
            return UNKNOWN
        if above.type == "argument":
            return self._parameter_for(above)
        if above.type in _RETURNS:
            return (ELEMENT, self._returned(above)) if above.type == "yield_statement" else self._returned(above)
        above = above.parent if above.type == "variable_declarator" else above
        if above and above.type.endswith((*_DECLARATIONS, "array_creation_expression")):
            return (AWAITED, self.written(above.child_by_field_name("type")))
        return UNKNOWN

    def _returned(self, node: Node) -> Expr:
        above: Node | None = node
        while above and (above.type == "accessor_declaration" or not above.type.endswith(_DECLARATIONS)):
            above = None if above.type in ("lambda_expression", "anonymous_method_expression") else above.parent
        written = above and (above.child_by_field_name("returns") or above.child_by_field_name("type"))
        return (AWAITED, self.written(written))

    def _parameter_for(self, argument: Node) -> Expr:
        """Only a method's: the constructors of a class are not told apart."""
        listed, keyword = argument.parent, argument.child_by_field_name("name")
        if listed is None or listed.parent is None or listed.parent.type != "invocation_expression":
            return UNKNOWN
        before = [each for each in parts(listed)[:MAX_ARGUMENTS] if each.start_byte < argument.start_byte]
        if not keyword and any(each.child_by_field_name("name") for each in before):
            return UNKNOWN
        key = self.out.unique(self.scope.key_for("<new>")) + "#type"
        self.untyped.setdefault(listed.id, []).append((self.word(keyword) if keyword else len(before), key))
        return self.out.bind(key, UNKNOWN)

    def _constructed(self, node: Node, cls: Expr, place: Node, types: Sequence[Expr]) -> Expr:
        inner = by_type(node)
        made = self.call(cls, place, *self.arguments(inner.get("argument_list")), types)
        if initializer := inner.get("initializer_expression"):
            made = self._targets[initializer.id] = self.share(made)
            self._initialize(made, parts(initializer))
        return made

    def _initialize(self, made: Expr, settings: Sequence[Node]) -> None:
        self.depth += 1
        for each in settings:
            is_setting = each.type in ("assignment_expression", "with_initializer")
            if is_setting and (place := each.children[0]).type == "identifier":
                self.give(self.member(made, place), each.children[-1])
            elif is_setting:  # `[key] = value` is about the object, as if after `?`
                outer, self.tested = self.tested, made
                self.value(each)
                self.tested = outer
            else:
                self.value(each)
        self.depth -= 1

    def give(self, target: Expr, source: Node | None) -> Expr:
        """Walk what is assigned to a target, whose type may tell what it is."""
        if source and (kind := source.type) == "initializer_expression":  # `Inner = { Size = 1 }`
            target = self._targets[source.id] = self.share(target)
            if self.depth > MAX_NESTING:
                self.out.too_deep(source)
            else:
                self._initialize(target, parts(source))
            return target
        if source and kind in _MAY_BE_TARGETED:
            self._targets[source.id] = target
        value = self.handed(source)
        self.expect(value, target)
        return value

    def _with(self, node: Node) -> Expr:
        original, *settings = parts(node)
        made = self.share(self.value(original))
        self._initialize(made, settings)
        return made

    def _collection(self, node: Node) -> Expr:
        values = self.inside(node)[:_MOST_ELEMENTS]
        return builtin(ARRAY, either(*[value for value in values if value[0] != DEFINITION]))

    def _field_name(self, source: Node) -> str:
        """`new { order.Id }` has a field `Id`."""
        return self.word(source).rpartition(".")[2] if source.type in ("identifier", "member_access_expression") else ""

    def _tuple(self, node: Node) -> Expr:
        items = [(each.child_by_field_name("name"), each.children[-1]) for each in parts(node) if each.children]
        return self.record([(self._field_name(name or source), self.value(source)) for name, source in items], "Item")

    def _anonymous(self, node: Node) -> Expr:
        fields, name = [], ""
        inner = [each for each in node.children if not each.is_extra]
        for each, following in pairwise(inner):
            if following.type == "=":
                name = self.word(each)
            elif each.is_named or each.type == "this":
                fields.append((name or self._field_name(each), self.value(each)))
                name = ""
        return self.record(fields)
