"""Laravel's routes."""

import re
from typing import NamedTuple

import inflection
from tree_sitter import Node

from tenure.languages.builder import Builder
from tenure.languages.paths import url_path
from tenure.languages.php.expressions import CLOSURES, METHOD_CALLS, Call
from tenure.languages.php.middleware import GLOBAL_MIDDLEWARE, PhpMiddleware, named_middleware
from tenure.languages.php.names import global_name
from tenure.languages.walker.annotations import mark
from tenure.languages.walker.scopes import Handler
from tenure.model import marks
from tenure.model.summary import JOINED, MEMBER, PLACED, ROUTER, TEXT, UNKNOWN, Expr, either

THIS_FILE, FILE_PREFIX = "<file>", "<prefix>"
"""Templates of PLACED. Any other is the specifier of a file."""

_VERBS = {
    **{verb: (verb.upper(),) for verb in ("get", "post", "put", "patch", "delete", "options")},
    **dict.fromkeys(("any", "redirect", "permanentRedirect"), (marks.ANY,)),
    **dict.fromkeys(("view", "inertia"), ("GET",)),
    "match": (),
}
# Each action's methods, whether it is about one record, and the end of its path.
_ACTIONS = {
    "index": (("GET",), False, ""),
    "create": (("GET",), False, "create"),
    "store": (("POST",), False, ""),
    "show": (("GET",), True, ""),
    "edit": (("GET",), True, "edit"),
    "update": (("PUT", "PATCH"), True, ""),
    "destroy": (("DELETE",), True, ""),
}
_UNHANDLED = ("view", "inertia", "redirect", "permanentRedirect")
_SINGLETONS = ("singleton", "apiSingleton", "singletons", "apiSingletons")
_RESOURCES = ("resource", "apiResource", "resources", "apiResources", *_SINGLETONS)
_WITH_ROUTING = ("using", "web", "api", "commands", "channels", "pages", "health", "apiPrefix", "then")
_EXEMPTING = ("withoutMiddleware", "withoutMiddlewareFor", "excluded_middleware")
_STARTS_ROUTE = re.compile(rb"(?:\\?Illuminate\\Support\\Facades)?\\?Route::(?!getRoutes|current)")
_OPTIONAL = re.compile(r"\?(?=\})")

Chain = dict[str, list[Node]]
"""The arguments of each call in a chain, and the options of a group."""


class Group(NamedTuple):
    prefix: str = ""
    namespace: str = ""
    controller: Expr = UNKNOWN
    middleware: Expr = UNKNOWN
    is_exempt: bool = False
    """It leaves some middleware out. That may be in any group, so none that is inherited is sure to run."""


class PhpRoutes(PhpMiddleware):
    def __init__(self, out: Builder) -> None:
        super().__init__(out)
        self._group: Group | None = None
        self._prefixed: set[Expr] = set()
        """The file's routers whose prefix has been marked."""
        if b"Route::" in self.source:
            self._arrow = self.handlers["arrow_function"]
            self.handlers["expression_statement"] = lambda node: self._routing(node, node.children[0], self.children)
            self.handlers["arrow_function"] = lambda node: self._routing(node, node.children[-1], self._arrow)

    def _routing(self, node: Node, expression: Node, walk: Handler) -> Expr:
        """Walk a node whose `expression` may declare routes."""
        if not _STARTS_ROUTE.match(self.source, expression.start_byte):
            return walk(node)
        chain: Chain = {}
        call: Node | None = expression
        while call and call.type in (*METHOD_CALLS, "scoped_call_expression"):
            chain.setdefault(self.method_name(call), []).extend(self.arguments(call))
            call = call.child_by_field_name("object")
        if grouped := chain.get("group"):
            chain |= {key: [value] for key, value in self.pairs(grouped[0]).items()}
        outer, group = self._group, self._within(chain)
        if grouped:
            self._group = group
            for each in () if grouped[-1].type in CLOSURES else self.elements(grouped[-1:]):
                self._mount(each, group)
        for name, arguments in chain.items():
            if name in _VERBS and arguments:
                self._route(expression, group, name, arguments)
            elif name in _RESOURCES and arguments:
                self._resources(expression, group, name, chain)
        value = walk(node)
        self._group = outer
        return value

    def called(self, call: Call, result: Expr) -> Expr:
        if call.name == "withRouting":
            given = self.by_parameter(call.node, *_WITH_ROUTING)
            prefix = self._written(given["apiPrefix"]) if "apiPrefix" in given else "api"
            for kind in filter(given.__contains__, ("web", "api")):
                for each in self.elements([given[kind]]):
                    self._mount(each, Group(prefix * (kind == "api"), middleware=named_middleware(kind)))
        return super().called(call, result)

    def require(self, node: Node) -> Expr:
        if self._group:
            self._mount(node, self._group)
        return super().require(node)

    def _written(self, path: Node) -> str:
        """A path, with a hole for each part that is computed."""
        return "" if path.type == "null" else self.literal(path) or self.spelled(path)

    def _within(self, chain: Chain) -> Group:
        group = self._group or Group()
        left_out = [each for name in _EXEMPTING for each in self.middleware(chain.get(name, []))]
        is_exempt = not chain.keys().isdisjoint(_EXEMPTING)
        own = [each for each in self.middleware(chain.get("middleware", [])) if each not in left_out]
        controller = chain.get("controller")
        return Group(
            url_path(group.prefix, *map(self._written, chain.get("prefix", []))),
            "\\".join(filter(None, [group.namespace, *self.texts(chain.get("namespace", []))])),
            self._controller(group, controller[0]) if controller else group.controller,
            either(UNKNOWN if is_exempt else group.middleware, *own),
            is_exempt or group.is_exempt,
        )

    def _file_router(self, place: Node, is_exempt: bool) -> Expr:
        router = _router_of(THIS_FILE, is_exempt)
        if router not in self._prefixed:
            self._prefixed.add(router)
            mark(self, place, marks.prefix(router, (PLACED, FILE_PREFIX)))
        return router

    def _mount(self, node: Node, group: Group) -> None:
        if specifier := self.required(node):
            for is_exempt in (False, True):
                parent, child = self._file_router(node, is_exempt or group.is_exempt), _router_of(specifier, is_exempt)
                mark(self, node, marks.mount(parent, child, (TEXT, group.prefix), replaces=True))
            if group.middleware != UNKNOWN:
                mark(self, node, marks.guard(_router_of(specifier, is_exempt=False), group.middleware))

    def _controller(self, group: Group, node: Node) -> Expr:
        written = self.literal(node)
        return self.class_in(node) if written is None else _named_controller(group, written.partition("@")[0])

    def _handler(self, group: Group, node: Node) -> Expr:
        node = self.pairs(node).get("uses", node)
        if node.type == "array_creation_expression":
            listed = self.elements([node])
            method = (self.literal(listed[1]) if len(listed) == 2 else None) or "__invoke"
            return (MEMBER, self._controller(group, listed[0]), method) if listed else UNKNOWN
        written = self.literal(node) or ""
        if written and "@" not in written and group.controller != UNKNOWN:
            return (MEMBER, group.controller, written)
        return (MEMBER, self._controller(group, node), written.partition("@")[2] or "__invoke")

    def _add(self, place: Node, group: Group, methods: tuple[str, ...], path: str, handler: Expr) -> None:
        text = (TEXT, _OPTIONAL.sub("", url_path(group.prefix, path)))
        router, middleware = self._file_router(place, group.is_exempt), either(GLOBAL_MIDDLEWARE, group.middleware)
        mark(self, place, marks.route(router, methods, text, handler, middleware=middleware, is_sure=True))

    def _route(self, place: Node, group: Group, verb: str, arguments: list[Node]) -> None:
        methods = _VERBS[verb]
        if verb == "match":
            methods, arguments = tuple(each.upper() for each in self.texts(arguments[:1])), arguments[1:]
        if arguments:
            path = self._written(arguments[0])
            is_handled = len(arguments) > 1 and verb not in _UNHANDLED
            self._add(place, group, methods, path, self._handler(group, arguments[1]) if is_handled else UNKNOWN)

    def _resources(self, place: Node, group: Group, kind: str, chain: Chain) -> None:
        given = chain[kind]
        is_many = kind.endswith("s")
        if not is_many and len(given) < 2:
            return
        listed = self.pairs(given[0]) if is_many else {self.literal(given[0]) or "": given[1]}
        for options in given[1 if is_many else 2 :]:
            chain = chain | {key: [value] for key, value in self.pairs(options).items()}
        left_out = self.texts(chain.get("except", [])) + ["create", "edit"] * kind.startswith("api")
        if kind in _SINGLETONS and "creatable" not in chain:
            left_out += ["create", "store"] + ["destroy"] * ("destroyable" not in chain)
        left_out += ["index"] * (kind in _SINGLETONS)
        actions = [each for each in self.texts(chain.get("only", [])) or _ACTIONS if each not in left_out]
        renamed = {key: self.literal(n) for each in chain.get("parameters", []) for key, n in self.pairs(each).items()}
        for written in filter(None, listed):
            start, _, nested = written.rpartition("/")
            steps = [(name, renamed.get(name) or _parameter(name)) for name in nested.split(".")]
            *above, own = [f"{name}/{{{parameter}}}" for name, parameter in steps]
            many, one = url_path(start, *above, steps[-1][0]), url_path(start, *above * ("shallow" not in chain), own)
            one = many if kind in _SINGLETONS else one
            for action in filter(_ACTIONS.__contains__, actions):
                methods, is_one, end = _ACTIONS[action]
                handler = (MEMBER, self._controller(group, listed[written]), action)
                self._add(place, group, methods, url_path(one if is_one else many, end), handler)


def _router_of(template: str, is_exempt: bool) -> Expr:
    """A file has two, under the same prefixes. No group guards the one for its exempt routes."""
    return (ROUTER, (JOINED, (PLACED, template), (TEXT, " exempt")) if is_exempt else (PLACED, template))


def _named_controller(group: Group, name: str) -> Expr:
    if name.startswith("\\"):
        return global_name(name[1:])
    full = f"{group.namespace}\\{name}".lstrip("\\")
    return either(global_name(full), global_name(f"App\\Http\\Controllers\\{full}"))


def _parameter(resource: str) -> str:
    return inflection.singularize(resource).replace("-", "_")
