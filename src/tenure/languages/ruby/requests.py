"""The actions that a Rails test asks for: by a route's name, as in `get order_path(1)`, or as in `get :show`."""

from tenure.languages.builder import Builder
from tenure.languages.ruby.controllers import RubyControllers
from tenure.languages.ruby.expressions import Call, namespace
from tenure.model import marks
from tenure.model.summary import DECLARES, IMPORT, INSTANCE, MEMBER, UNKNOWN, Expr

_ACTIONS, _CONTROLLERS = namespace("<routed actions>"), namespace("<routed controllers>")


class RubyRequests(RubyControllers):
    def __init__(self, out: Builder) -> None:
        super().__init__(out)
        self.macros["visit"] = lambda call: self.request(call, "get")

    def name_route(self, methods: tuple[str, ...], name: str, handler: Expr) -> None:
        """Of two routes with one name, the first keeps it."""
        for method in marks.METHODS if marks.ANY in methods else methods:
            key = f"{method.lower()}_{name}"
            if handler != UNKNOWN and not self.out.is_bound(DECLARES + _ACTIONS + key):
                self.register(_ACTIONS, key, handler)
                self.register(_CONTROLLERS, key, handler[1][1])

    def request(self, call: Call, verb: str) -> None:
        """It calls the action, and refers to the controller, which runs the filters."""
        if call.receiver or not call.arguments:
            return
        given = call.arguments[0]
        head = given.children[0] if given.type == "call" and not given.child_by_field_name("receiver") else given
        name = self.word(head) if head.type == "identifier" else ""
        if name.endswith(("_path", "_url")):
            key = f"{verb}_{name.rpartition('_')[0]}"
            is_own = self.scope.holder and self.out.is_bound(f"{self.scope.holder.key}.{name}")
            if not is_own and not self.local(name):
                self.use_if_known("calls", call.place, (IMPORT, _ACTIONS, key))
                self.use_if_known("references", call.place, (IMPORT, _CONTROLLERS, key))
        elif given.type == "simple_symbol" and call.name == verb and (cls := self.local("described_class")):
            self.use_if_known("calls", call.place, (MEMBER, (INSTANCE, cls, ()), self.word(given)[1:]))
