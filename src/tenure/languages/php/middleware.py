"""Laravel's middleware, and the names that an HTTP kernel or `withMiddleware` gives to it."""

from tree_sitter import Node

from tenure.languages.builder import first_part
from tenure.languages.php.auth import PhpAuth
from tenure.languages.php.expressions import Call
from tenure.languages.php.names import namespace
from tenure.languages.walker.scopes import first
from tenure.model.summary import IMPORT, MEMBER, UNKNOWN, Expr, either

_NAMES = namespace("<middleware>")
_GLOBAL = "<global>"
_BY_NAME = ("$middlewareAliases", "$routeMiddleware", "$middlewareGroups")


def named_middleware(name: str) -> Expr:
    """What an alias or a group stands for. Its parameters follow a colon."""
    return (IMPORT, _NAMES, name.partition(":")[0])


GLOBAL_MIDDLEWARE = named_middleware(_GLOBAL)


class PhpMiddleware(PhpAuth):
    def middleware(self, nodes: list[Node]) -> list[Expr]:
        """The `handle` methods of what is listed by class or by name, or a class if a package has its method."""
        found = []
        for each in self.elements(nodes):
            while each.type == "binary_expression":  # as in `Throttle::class . ':api'`
                each = first_part(each) or each.children[0]
            if name := self.literal(each):
                found.append(named_middleware(name))
            elif (cls := self.class_in(each)) != UNKNOWN:
                found.append(first((MEMBER, cls, "handle"), cls))
        return found

    def _name(self, name: str | None, listed: list[Node]) -> None:
        if name and (found := self.middleware(listed)):
            self.register(_NAMES, name, either(*found))

    def class_declared(self, node: Node, body: Node) -> None:
        super().class_declared(node, body)
        if self.scope.owner.endswith("Kernel"):
            for listed in filter(None, (self.default_of(body, each) for each in _BY_NAME)):
                for name, value in self.pairs(listed).items():
                    self._name(name, [value])
            if everywhere := self.default_of(body, "$middleware"):
                self._name(_GLOBAL, [everywhere])

    def called(self, call: Call, result: Expr) -> Expr:
        if call.name == "withMiddleware":
            for closure in call.arguments[:1]:
                self._configure(closure)
        return super().called(call, result)

    def _configure(self, closure: Node) -> None:
        """Read the calls on the closure's parameter."""
        for call in self.calls_on_parameter(closure):
            name, given = self.method_name(call), self.arguments(call)
            if name == "alias" and given:
                for alias, value in self.pairs(given[0]).items():
                    self._name(alias, [value])
            elif name in ("group", "appendToGroup", "prependToGroup") and given:
                self._name(self.literal(given[0]), given[1:])
            elif name in ("web", "api"):
                listed = self.by_parameter(call, "append", "prepend", "remove", "replace")
                self._name(name, [value for key, value in listed.items() if key != "remove"])
            elif name in ("append", "prepend", "use"):
                self._name(_GLOBAL, given)
