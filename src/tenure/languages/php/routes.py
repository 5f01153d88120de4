"""Laravel's routes."""

import re
from typing import NamedTuple

import inflection
from tree_sitter import Node

from tenure.languages.builder import Builder, parts
from tenure.languages.paths import url_path
from tenure.languages.php.eloquent import PhpTables
from tenure.languages.php.expressions import CLOSURES, METHOD_CALLS
from tenure.languages.php.names import global_name
from tenure.languages.walker.annotations import mark
from tenure.model import marks
from tenure.model.summary import MEMBER, PLACED, ROUTER, TEXT, UNKNOWN, Expr, either

THIS_FILE, FILE_PREFIX = "<file>", "<prefix>"
"""Templates of PLACED. Any other is the specifier of a file."""

_VERBS = {
    **{verb: (verb.upper(),) for verb in ("get", "post", "put", "patch", "delete", "options")},
    **dict.fromkeys(("any", "redirect", "permanentRedirect"), (marks.ANY,)),
    "view": ("GET",),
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
_RESOURCES = ("resource", "apiResource", "resources", "apiResources")
_STARTS_ROUTE = re.compile(rb"(?:\\?Illuminate\\Support\\Facades)?\\?Route::")
_OPTIONAL = re.compile(r"\?(?=\})")

Chain = dict[str, list[Node]]
"""The arguments of each call in a chain, and the options of a group."""


class Group(NamedTuple):
    prefix: str = ""
    namespace: str = ""
    controller: Expr = UNKNOWN
    middleware: Expr = UNKNOWN


class PhpRoutes(PhpTables):
    def __init__(self, out: Builder) -> None:
        super().__init__(out)
        self._group: Group | None = None
        self._router: Expr = ()
        if b"Route::" in self.source:
            self.handlers["expression_statement"] = self._statement

    def _statement(self, node: Node) -> Expr:
        if not _STARTS_ROUTE.match(self.source, node.start_byte):
            return self.children(node)
        chain: Chain = {}
        call: Node | None = node.children[0]
        while call and call.type in (*METHOD_CALLS, "scoped_call_expression"):
            chain.setdefault(self._method_name(call), []).extend(self.arguments(call))
            call = call.child_by_field_name("object")
        if grouped := chain.get("group"):
            chain |= {key: [value] for key, value in self._pairs(grouped[0]).items()}
        outer, group = self._group, self._within(chain)
        if grouped:
            self._group = group
            if grouped[-1].type not in CLOSURES:
                self._mount(grouped[-1])
        for name, arguments in chain.items():
            if name in _VERBS and arguments:
                self._route(node, group, name, arguments)
            elif name in _RESOURCES and arguments:
                self._resources(node, group, name, chain)
        self.children(node)
        self._group = outer
        return UNKNOWN

    def require(self, node: Node) -> Expr:
        if self._group:
            self._mount(node)
        return super().require(node)

    def _elements(self, nodes: list[Node]) -> list[Node]:
        """Arguments may be given in a list or one by one."""
        listed = (parts(each) if each.type == "array_creation_expression" else [each] for each in nodes)
        flat = [each for elements in listed for each in elements]
        return [each.children[-1] if each.type == "array_element_initializer" else each for each in flat]

    def _texts(self, nodes: list[Node]) -> list[str]:
        return [text for text in map(self.literal, self._elements(nodes)) if text is not None]

    def _written(self, path: Node) -> str:
        """A path, with a hole for each part that is computed."""
        return "" if path.type == "null" else self.literal(path) or self.spelled(path)

    def _pairs(self, node: Node) -> dict[str, Node]:
        pairs = [parts(each) for each in parts(node)] if node.type == "array_creation_expression" else []
        return {self.literal(pair[0]) or "": pair[1] for pair in pairs if len(pair) == 2}

    def _within(self, chain: Chain) -> Group:
        group = self._group or Group()
        classes = [self._class_in(each) for each in self._elements(chain.get("middleware", []))]
        controller = chain.get("controller")
        return Group(
            url_path(group.prefix, *map(self._written, chain.get("prefix", []))),
            "\\".join(filter(None, [group.namespace, *self._texts(chain.get("namespace", []))])),
            self._controller(group, controller[0]) if controller else group.controller,
            either(group.middleware, *[(MEMBER, cls, "handle") for cls in classes if cls != UNKNOWN]),
        )

    def _file_router(self, place: Node) -> Expr:
        if not self._router:
            self._router = (ROUTER, (PLACED, THIS_FILE))
            mark(self, place, marks.prefix(self._router, (PLACED, FILE_PREFIX)))
        return self._router

    def _mount(self, node: Node) -> None:
        if self._group and (specifier := self.required(node)):
            child = (ROUTER, (PLACED, specifier))
            mark(self, node, marks.mount(self._file_router(node), child, (TEXT, self._group.prefix), replaces=True))
            if self._group.middleware != UNKNOWN:
                mark(self, node, marks.guard(child, self._group.middleware))

    def _class_in(self, node: Node) -> Expr:
        cls, is_class, _ = self.word(node).partition("::class")
        return self.class_named(cls) if is_class and node.type == "class_constant_access_expression" else UNKNOWN

    def _controller(self, group: Group, node: Node) -> Expr:
        written = self.literal(node)
        return self._class_in(node) if written is None else _named_controller(group, written.partition("@")[0])

    def _handler(self, group: Group, node: Node) -> Expr:
        node = self._pairs(node).get("uses", node)
        if node.type == "array_creation_expression":
            listed = self._elements([node])
            method = (self.literal(listed[1]) if len(listed) == 2 else None) or "__invoke"
            return (MEMBER, self._controller(group, listed[0]), method) if listed else UNKNOWN
        written = self.literal(node) or ""
        if written and "@" not in written and group.controller != UNKNOWN:
            return (MEMBER, group.controller, written)
        return (MEMBER, self._controller(group, node), written.partition("@")[2] or "__invoke")

    def _add(self, place: Node, group: Group, methods: tuple[str, ...], path: str, handler: Expr) -> None:
        text = (TEXT, _OPTIONAL.sub("", url_path(group.prefix, path)))
        route = marks.route(self._file_router(place), methods, text, handler, middleware=group.middleware, is_sure=True)
        mark(self, place, route)

    def _route(self, place: Node, group: Group, verb: str, arguments: list[Node]) -> None:
        methods = _VERBS[verb]
        if verb == "match":
            methods, arguments = tuple(each.upper() for each in self._texts(arguments[:1])), arguments[1:]
        if arguments:
            path = self._written(arguments[0])
            is_handled = len(arguments) > 1 and verb not in ("view", "redirect", "permanentRedirect")
            self._add(place, group, methods, path, self._handler(group, arguments[1]) if is_handled else UNKNOWN)

    def _resources(self, place: Node, group: Group, kind: str, chain: Chain) -> None:
        given = chain[kind]
        is_many = kind.endswith("s")
        if not is_many and len(given) < 2:
            return
        listed = self._pairs(given[0]) if is_many else {self.literal(given[0]) or "": given[1]}
        for options in given[1 if is_many else 2 :]:
            chain = chain | {key: [value] for key, value in self._pairs(options).items()}
        left_out = self._texts(chain.get("except", [])) + ["create", "edit"] * kind.startswith("api")
        actions = [each for each in self._texts(chain.get("only", [])) or _ACTIONS if each not in left_out]
        renamed = {key: self.literal(n) for each in chain.get("parameters", []) for key, n in self._pairs(each).items()}
        for written in filter(None, listed):
            start, _, nested = written.rpartition("/")
            steps = [(name, renamed.get(name) or _parameter(name)) for name in nested.split(".")]
            *above, own = [f"{name}/{{{parameter}}}" for name, parameter in steps]
            many, one = url_path(start, *above, steps[-1][0]), url_path(start, *above * ("shallow" not in chain), own)
            for action in filter(_ACTIONS.__contains__, actions):
                methods, is_one, end = _ACTIONS[action]
                handler = (MEMBER, self._controller(group, listed[written]), action)
                self._add(place, group, methods, url_path(one if is_one else many, end), handler)


def _named_controller(group: Group, name: str) -> Expr:
    if name.startswith("\\"):
        return global_name(name[1:])
    full = f"{group.namespace}\\{name}".lstrip("\\")
    return either(global_name(full), global_name(f"App\\Http\\Controllers\\{full}"))


def _parameter(resource: str) -> str:
    return inflection.singularize(resource).replace("-", "_")
