"""Go's statements, and the locals that they declare."""

from tree_sitter import Node

from tenure.languages.builder import Builder, child, parts
from tenure.languages.go.expressions import GoExpressions
from tenure.model.summary import CALL, ELEMENT, FIRST, ITEM, MEMBER, PARAMETER, PRIMITIVE, TEXT, UNKNOWN, Expr

_RANGE_KEY = "RangeKey_"
"""The field of the prelude's containers that holds what a `range` gives first."""
_BLOCKS = ("block", "if_statement", "for_statement", "expression_switch_statement", "expression_case", "default_case")


class GoStatements(GoExpressions):
    def __init__(self, out: Builder) -> None:
        super().__init__(out)
        self.handlers |= {
            **dict.fromkeys((*_BLOCKS, "communication_case"), self.statements),
            **dict.fromkeys(("short_var_declaration", "assignment_statement", "receive_statement"), self._assignment),
            "range_clause": self._range,
            "type_switch_statement": self._type_switch,
        }

    def spread(self, sources: list[Node], count: int) -> list[Expr]:
        """The value for each of `count` names."""
        values = self.values(sources)
        if len(values) == 1 < count and values[0][0] == CALL:
            whole = self.share(values[0])
            # All the results of an outside function are from outside.
            return [(FIRST, (ITEM, whole, position, ""), whole) for position in range(count)]
        return (values + [PRIMITIVE if values else UNKNOWN] * count)[:count]

    def _assignment(self, node: Node) -> Expr:
        targets, right = parts(node.child_by_field_name("left")), node.child_by_field_name("right")
        sources = parts(right) if right is None or right.type == "expression_list" else [right]
        self._give(node, targets, self.spread(sources, len(targets)))
        return UNKNOWN

    def _give(self, node: Node, targets: list[Node], values: list[Expr]) -> None:
        declares = node.type == "short_var_declaration" or child(node, ":=")
        for target, value in zip(targets, values, strict=False):
            if not declares:
                self.stored(self.value(target), value)
            elif (name := self.word(target)) != "_":
                self.let(name, value)

    def _range(self, node: Node) -> Expr:
        source = self.share(self.value(node.child_by_field_name("right")))
        receives = (PARAMETER, source, 0)  # in a range over a function
        key = (FIRST, (MEMBER, source, _RANGE_KEY), (PARAMETER, receives, 0))
        element = (FIRST, (ELEMENT, source), (PARAMETER, receives, 1))
        self._give(node, parts(node.child_by_field_name("left")), [key, element])
        return UNKNOWN

    def _type_switch(self, node: Node) -> Expr:
        outer = self.mark()
        self.value(node.child_by_field_name("initializer"))
        tested, alias = self.value(node.child_by_field_name("value")), node.child_by_field_name("alias")
        for case in (part for part in node.named_children if part.type.endswith("_case")):
            mark, written = self.mark(), [each for each in case.children_by_field_name("type") if each.is_named]
            types = self.values(written)
            if alias:
                self.let(self.word(alias), types[0] if len(types) == 1 and self.word(written[0]) != "nil" else tested)
            for body in parts(case)[len(written) :]:
                self.value(body)
            self.unwind(mark)
        self.unwind(outer)
        return UNKNOWN

    def local_variables(self, spec: Node) -> None:
        names, written = spec.children_by_field_name("name"), spec.child_by_field_name("type")
        names = [name for name in names if name.is_named]
        declared, values = self.value(written), self.spread(parts(spec.child_by_field_name("value")), len(names))
        for name, value in zip(names, values, strict=True):
            self.let(self.word(name), self.converted(value, declared) if written else value)

    def converted(self, value: Expr, declared: Expr) -> Expr:
        """What a local of a written type holds."""
        return value if declared == PRIMITIVE and value[0] == TEXT else declared
