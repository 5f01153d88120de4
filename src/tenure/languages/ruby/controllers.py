"""The filters that a Rails controller runs around its actions."""

from tree_sitter import Node

from tenure.languages.builder import Builder, parts
from tenure.languages.ruby.expressions import LISTS, Call
from tenure.languages.ruby.models import RubyModels
from tenure.model import marks
from tenure.model.summary import Expr

_FILTERS = [
    f"{how}{when}_action" for how in ("", "prepend_", "append_", "skip_") for when in ("before", "around", "after")
]


class RubyControllers(RubyModels):
    def __init__(self, out: Builder) -> None:
        super().__init__(out)
        self.in_class(self._filter, *_FILTERS)
        self.in_class(self._allow_anyone, "allow_unauthenticated_access")

    def _allow_anyone(self, made: Call) -> Expr | None:
        """As Rails' generator of authentication writes it."""
        self._add_rules(made, ["require_authentication"], "before", is_skip=True)
        return None

    def _filter(self, made: Call) -> Expr:
        """Only the routes tell which methods are actions, so they call the filters. The class does too."""
        is_skip, when = made.name.startswith("skip_"), made.name.split("_")[-2]
        self._add_rules(made, self.literals(*made.arguments), when, is_skip=is_skip)
        return self.walk_rest(made) if is_skip else self.callback(made)

    def _add_rules(self, made: Call, names: list[str], when: str, *, is_skip: bool) -> None:
        only, excepted = (made.options.get(key) for key in ("only", "except"))
        if not all(self._is_written_out(each) for each in (only, excepted) if each):
            is_skip, only, excepted = True, None, None  # it is sure to run for no action
        elif is_skip and ("if" in made.options or "unless" in made.options):
            return  # it may still run
        actions = tuple(self.literals(only)) if only else None
        for name in names:
            rule = marks.filter_rule(name, when, actions, tuple(self.literals(excepted)), is_skip=is_skip)
            self.out.bind(self.scope.key_for(marks.FILTERS), rule)

    def _is_written_out(self, actions: Node) -> bool:
        return all(map(self.literal, parts(actions) if actions.type in LISTS else [actions]))
