"""Routes in Express and Hono, which are declared by calls on a router."""

import re
from typing import NamedTuple

from tree_sitter import Node

from tenure.languages.builder import line_of, parts, text
from tenure.languages.typescript.frameworks.site import origin, paths
from tenure.languages.typescript.scopes import Binding, Scopes, Slot
from tenure.languages.typescript.syntax import FUNCTIONS, string_value, unwrapped
from tenure.model import marks
from tenure.model.marks import ANY, NO_TEXT
from tenure.model.summary import CALL, CONSTANT_OR, DEFINITION, ELEMENT, IMPORT, MEMBER, UNKNOWN, Expr, either

_VERBS = {verb: verb.upper() for verb in ("get", "post", "put", "patch", "delete", "head", "options")} | {"all": ANY}
METHODS = frozenset({*_VERBS, "on", "use", "route", "basePath", "onError", "notFound"})
_PACKAGES = re.compile(rb"""["'](?:npm:|jsr:)?(?:@hono/[\w-]|hono|express)[\w./@-]*["']""")
_PACKAGE = re.compile(r"(npm:|jsr:)?(express(-promise-router|-serve-static-core)?|hono(/tiny|/quick)?|@hono/[\w-]+)")
_MAKERS = ("Router", "Hono", "OpenAPIHono")
_TYPES = (*_MAKERS, "Express", "Application", "IRouter")
_PATHS = ("string", "template_string", "regex", "array", "binary_expression", "identifier", "member_expression")
_NAMES_A_PATH = re.compile(r"(?i)(path|prefix|url)$")
_NO_HANDLERS = ("object", "string", "template_string", "number", "true", "false", "null", "undefined")


class _Link(NamedTuple):
    """What a call in a chain leaves for the next one."""

    router: Expr
    paths: list[Expr] | None = None
    """The paths of a handler that is given without any."""
    label: str = ""


def is_router_type(target: Expr) -> bool:
    package, name = origin(target)
    return name in _TYPES and bool(_PACKAGE.fullmatch(package))


def makes_router(callee: Expr) -> bool:
    package, name = origin(callee)
    return (name in _MAKERS if name else package.startswith("express")) and bool(_PACKAGE.fullmatch(package))


class Routers:
    def __init__(self, walker: Scopes) -> None:
        self._walker = walker
        source = walker.out.source
        self.are_imported = (b"hono" in source or b"express" in source) and bool(_PACKAGES.search(source))
        """Whether the file names one of these frameworks."""
        self._links: dict[int, _Link] = {}
        self._inline: dict[int, Binding] = {}

    def new(self, node: Node) -> Expr:
        router = self._walker.out.router(self._walker.frame.key)
        self._links[node.id] = _Link(router)
        return router

    def name_handler(self, node: Node, receiver: Node, name: str, written: list[Node]) -> None:
        """Before the arguments are walked: make an inline handler a symbol, such as `GET /users/:id`."""
        walker, link = self._walker, self._links.get(receiver.id)
        methods, path, handlers = _split(name, written, link)
        if not methods or not handlers:
            return
        function = unwrapped(handlers[-1])
        while function.type == "call_expression" and (inner := parts(function.child_by_field_name("arguments"))):
            function = unwrapped(inner[-1])  # as in `catchErrors(async (request, response) => ...)`
        label = _label(path) if path else link.label if link else ""
        is_route = label.startswith(("/", "*")) or link or self.are_imported
        listed = node.child_by_field_name("arguments")
        if function.type in FUNCTIONS and is_route and listed is not None:
            own = function.child_by_field_name("name")
            symbol = walker.new_symbol(text(own) if own else f"{methods[0]} {label}".strip())
            binding = self._inline[node.id] = Binding("")
            place = own or path or listed.children[0]
            walker.planned[function.id] = Slot(None, "", symbol, place, listed, binding=binding)

    def called(self, node: Node, receiver: Node, made: Expr, written: list[Node]) -> Expr | None:
        """Mark what a call of one of the `METHODS` declares, and give the router that it returns."""
        walker, callee = self._walker, made[1]
        name, known = callee[2], self._links.get(receiver.id)
        link = known or _Link(callee[1] if callee[0] == MEMBER else (IMPORT, callee[1], ""))
        first = written[0] if written else None
        if name == "basePath" or (name == "route" and len(written) == 1):
            router = walker.out.router(walker.frame.key)
            for path in paths(walker, first):
                is_fresh = receiver.type == "new_expression"
                self._mark(receiver, marks.prefix(router, path) if is_fresh else marks.mount(link.router, router, path))
            link = _Link(router, [NO_TEXT], _label(first) if first else "")
        elif name in ("use", "route") and first is not None:
            self._mount(link.router, made[2], written)
        elif routed := self._route(node, receiver, link, made, written):
            link = routed
        elif known is None:
            return None
        self._links[node.id] = link
        return link.router

    def _mount(self, parent: Expr, arguments: tuple[Expr, ...], written: list[Node]) -> None:
        first = written[0]
        has_path = len(written) > 1 and first.type in _PATHS and (first.type != "array" or _is_literal(first))
        if has_path and first.type in ("identifier", "member_expression") and not _NAMES_A_PATH.search(text(first)):
            prefixes = [(CONSTANT_OR, arguments[0], "")]  # if it is no constant, it is middleware
        else:
            prefixes = paths(self._walker, first) if has_path else [NO_TEXT]
        for node, child in zip(written, arguments, strict=False):
            if node.type not in FUNCTIONS and node.type not in _NO_HANDLERS:
                for prefix in prefixes:
                    self._mark(first, marks.mount(parent, child, prefix))

    def _route(self, node: Node, receiver: Node, link: _Link, made: Expr, written: list[Node]) -> _Link | None:
        methods, path, handlers = _split(made[1][2], written, link)
        values = made[2][len(written) - len(handlers) :]
        if not methods or not values or handlers[-1].type in _NO_HANDLERS:
            return None
        if path is not None:
            link = _Link(link.router, paths(self._walker, path), _label(path))
        place = path or handlers[0]
        handler = either(values[-1], *_wrapped(values[-1]))
        if (inline := self._inline.pop(node.id, None)) and inline.function_key:
            handler = (DEFINITION, inline.function_key)
            self._walker.mention(place, handler)
        middleware = either(*[_middleware(value) for value in values[:-1]])
        # What a module's function is given is often beyond inference: `module.exports = (app) => ...`.
        binding = self._walker.names.get(text(receiver)) if receiver.text in (b"app", b"router") else None
        is_sure = bool(binding and binding.is_parameter and link.label.startswith("/"))
        for full in link.paths or ():
            self._mark(place, marks.route(link.router, methods, full, handler, middleware=middleware, is_sure=is_sure))
        return link

    def _mark(self, node: Node, mark: Expr) -> None:
        self._walker.out.mark(self._walker.frame.owner, line_of(node), mark)


def _split(name: str, written: list[Node], link: _Link | None) -> tuple[tuple[str, ...], Node | None, list[Node]]:
    """A call's HTTP methods, its path, and its middleware and handler. No methods: it declares no route."""
    methods: tuple[str, ...] = (_VERBS[name],) if name in _VERBS else ()
    if name == "on" and len(written) > 2:
        listed = parts(written[0]) if written[0].type == "array" else written[:1]
        methods, written = tuple(word.upper() for word in map(string_value, listed) if word), written[1:]
    if not written:
        return (), None, []
    is_chained = link is not None and link.paths is not None
    if len(written) > 1 and (_is_literal(written[0]) if is_chained else written[0].type in _PATHS):
        return methods, written[0], written[1:]
    return methods if is_chained else (), None, written


def _is_literal(node: Node) -> bool:
    first = (node.named_child(0) or node) if node.type == "array" and node.named_child_count else node
    return first.type in ("string", "template_string", "regex", "binary_expression")


def _label(path: Node) -> str:
    """A path as it is written, fit to be part of a symbol's name."""
    return re.sub(r"[\s'\"`$()]", "", text(path)[:100]).replace(".", "_").replace("::", ":")


def _wrapped(value: Expr) -> list[Expr]:
    """The handler inside `catchErrors(handler)`."""
    found = []
    while value[0] == CALL and value[2]:
        value = value[2][-1]
        found.append(value)
    return found


def _middleware(value: Expr) -> Expr:
    """`requireRole("admin")` stands for the function that makes the middleware. Lists are flattened."""
    return UNKNOWN if value == UNKNOWN else value[1] if value[0] == CALL else either(value, (ELEMENT, value))
