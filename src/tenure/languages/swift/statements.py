"""Swift's conditions, loops and patterns."""

from collections.abc import Sequence

from tree_sitter import Node

from tenure.languages.builder import Builder, child, parts
from tenure.languages.swift.expressions import SwiftExpressions
from tenure.languages.walker.expressions import CLOSURE, overload, typed
from tenure.languages.walker.scopes import first
from tenure.model.summary import ELEMENT, MEMBER, NAME, PARAMETER, UNKNOWN, Expr

_MAX_PATTERN_DEPTH = 32
_BINDS = "value_binding_pattern"


class SwiftStatements(SwiftExpressions):
    def __init__(self, out: Builder) -> None:
        super().__init__(out)
        self.handlers |= {
            **dict.fromkeys(("if_statement", "while_statement", "guard_statement"), self._conditional),
            **dict.fromkeys(("function_body", "computed_property", "computed_getter"), self._body),
            **dict.fromkeys(("computed_setter", "willset_clause", "didset_clause"), self._observer),
            "statements": self.block,
            "for_statement": self._for,
            "switch_statement": self._switch,
            "catch_block": self._catch,
            "control_transfer_statement": self._transfer,
        }

    def _result(self) -> Expr:
        return (NAME, f"{self.scope.key}()") if self.scope.is_function and CLOSURE not in self.scope.key else UNKNOWN

    def _body(self, node: Node) -> Expr:
        statements = parts(child(node, "statements"))
        if len(statements) != 1:
            return self.children(node)
        self.given(statements[0], self._result())  # it is returned
        return UNKNOWN

    def _observer(self, node: Node) -> Expr:
        mark, named = self.mark(), child(node, "simple_identifier")
        for name in [self.word(named)] if named else ["newValue", "oldValue"]:
            self.let(name, (MEMBER, self.this(), self.scope.owner.rpartition(".")[2]))
        self.value(child(node, "statements"))
        self.unwind(mark)
        return UNKNOWN

    def _transfer(self, node: Node) -> Expr:
        if node.children[0].type != "return":
            return self.children(node) if self.word(node.children[0]) == "throw" else UNKNOWN
        self.scope.returns += [self.given(each, self._result()) for each in parts(node)]
        return UNKNOWN

    def bind(self, tokens: Sequence[Node], value: Expr, binds: bool, depth: int = 0) -> None:
        """Match a pattern, given as its children. `binds` says whether a bare name is a new variable."""
        if depth > _MAX_PATTERN_DEPTH:
            return
        kinds = [each.type for each in tokens]
        binds = binds or _BINDS in kinds
        if "as" in kinds or "is" in kinds:
            value = self.value(tokens[-1])
            tokens, kinds = tokens[:-1], kinds[:-1]
        opening = kinds.index("(") if "(" in kinds else len(kinds)
        case: Expr = ()
        position = 0
        for at, each in enumerate(tokens):
            if each.type == "pattern":
                taken = (PARAMETER, case, position) if case else (MEMBER, value, str(position))
                inner = taken if at > opening else value
                self.bind(each.children, inner, binds, depth + 1)
                position += 1
            elif each.type != "simple_identifier":
                if each.is_named and each.type != _BINDS:
                    self.given(each, value)
            elif at and kinds[at - 1] == ".":
                case = (MEMBER, value, overload(self.word(each), None))
                self.mention(each, first(case, (MEMBER, value, self.word(each))))
            elif at < opening and binds and "." not in kinds:
                self.let(self.word(each), value)
            elif at < opening:
                self.value(each)

    def _conditional(self, node: Node) -> Expr:
        mark, clause, rest = self.mark(), list[Node](), node.children[1:]
        depth = 0
        for at, each in enumerate(rest):
            depth += (each.type == "(") - (each.type == ")")
            if depth or each.type not in (",", "{", "else"):
                clause += [] if each.is_extra else [each]
                continue
            self._condition(clause)
            clause = []
            if each.type != ",":
                rest = rest[at:]
                break
        for each in rest:
            if each.type == "else" and node.type != "guard_statement":
                self.unwind(mark)
            elif each.is_named:
                self.value(each)
        if node.type != "guard_statement":
            self.unwind(mark)
        return UNKNOWN

    def _condition(self, clause: list[Node]) -> None:
        kinds = [each.type for each in clause]
        if "=" in kinds:
            declared = [self.value(each) for each in clause if each.type == "type_annotation"]
            pattern = [each for each in clause[: kinds.index("=")] if each.type != "type_annotation"]
            self.bind(pattern, self.share(typed([*declared, UNKNOWN][0], self.value(clause[-1]))), False)
        else:  # with `if let name`, the name keeps its meaning
            for each in clause:
                self.value(each)

    def _for(self, node: Node) -> Expr:
        mark, item = self.mark(), node.child_by_field_name("item")
        source = node.child_by_field_name("collection")
        element = typed(self.value(child(node, "type_annotation")), (ELEMENT, self.value(source)))
        self.bind(item.children if item else (), self.share(element), True)
        for each in ("where_clause", "statements"):
            self.value(child(node, each))
        self.unwind(mark)
        return UNKNOWN

    def _switch(self, node: Node) -> Expr:
        tested = self.share(self.value(node.child_by_field_name("expr")))
        for entry in node.named_children:
            if entry.type == "switch_entry":
                self._arm(entry, tested)
        return UNKNOWN

    def _catch(self, node: Node) -> Expr:
        mark = self.mark()
        self.let("error", UNKNOWN)
        self._arm(node, UNKNOWN)
        self.unwind(mark)
        return UNKNOWN

    def _arm(self, node: Node, tested: Expr) -> None:
        mark = self.mark()
        for each in parts(node):
            if each.type in ("switch_pattern", "pattern"):
                self.bind(each.children, tested, False)
            else:
                self.value(each)
        self.unwind(mark)
