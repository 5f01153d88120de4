"""What RSpec's `describe` and `let` mean, Rails' `with_options`, and the calls that deprecate."""

import re

from tree_sitter import Node

from tenure.languages.builder import Builder, line_of, parts
from tenure.languages.ruby.declarations import RubyDeclarations
from tenure.languages.ruby.expressions import CONSTANTS, Call
from tenure.model.summary import INSTANCE, UNKNOWN, Expr

_DEPRECATOR = re.compile(r"deprecat(?:ion|or)$", re.IGNORECASE)


class RubyConventions(RubyDeclarations):
    def __init__(self, out: Builder) -> None:
        super().__init__(out)
        self.macros |= {
            **dict.fromkeys(("let", "let!", "let_it_be", "subject", "subject!"), self._let),
            "describe": self._describe,
            "warn": self._warn,
            "with_options": self._with_options,
        }
        self.in_class(self._deprecate, "deprecate", "rubygems_deprecate", "deprecate_constant")

    def _describe(self, call: Call) -> Expr | None:
        if not call.block or not call.arguments or call.arguments[0].type not in CONSTANTS:
            return None
        mark, cls = self.mark(), self.value(call.arguments[0])
        self.let("described_class", cls)
        self.let("subject", (INSTANCE, cls, ()))
        self.run_block(call.block)
        self.unwind(mark)
        return UNKNOWN

    def _let(self, call: Call) -> Expr | None:
        if not call.block or call.receiver or self.scope.is_function:
            return None
        value = self.run_block(call.block)
        for name in self.literals(*call.arguments) + ["subject"] * call.name.startswith("subject"):
            self.let(name, value)
        return UNKNOWN

    def _with_options(self, call: Call) -> Expr | None:
        if not call.block or call.receiver:
            return None
        for each in (*call.arguments, *call.options.values()):
            self.value(each)
        name = "".join(map(self.word, parts(call.block.child_by_field_name("parameters"))[:1]))
        outer, self.shared_options = self.shared_options, self.shared_options | {name: call.options}
        self.run_block(call.block)
        self.shared_options = outer
        return UNKNOWN

    def _deprecate(self, call: Call) -> Expr | None:
        """RubyGems has `deprecate :old, :new, 2030, 1`, and Rails has `deprecate :old, older: :new`."""
        names = self.literals(*call.arguments)
        advice = {name: self._advice(each) for name, each in call.options.items() if name != "deprecator"}
        if call.name == "rubygems_deprecate" or len(call.arguments) > len(names):
            advice = dict.fromkeys(names[:1], "".join(map(self._advice, call.arguments[1:2])))
        else:
            advice |= dict.fromkeys(names, "")
        for name, message in advice.items():
            symbol = self.scope.symbol_for(self.method_name(name, self.on_class_side))
            if self.notes:
                self.notes.deprecations.append(("tag", symbol, line_of(call.node), message))
        return None

    def _advice(self, node: Node) -> str:
        said = self.literal(node) or ""
        return said if " " in said else "" if said in ("", "none") else f"Use `{said}` instead."

    def _warn(self, call: Call) -> Expr | None:
        """One in a branch is about a way of calling the method, and not about the method."""
        body = call.node.parent if self.notes and call.arguments else None
        if body and body.parent and body.parent.type in ("method", "singleton_method"):
            is_meant = bool(call.receiver and _DEPRECATOR.search(self.word(call.receiver)))
            message = self.spelled(call.arguments[0], "{}")
            if self.notes and (is_meant or "deprecat" in message.lower()):
                self.notes.deprecations.append(("warning", self.scope.owner, line_of(call.node), message))
        return None
