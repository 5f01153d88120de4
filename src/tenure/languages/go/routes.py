"""The routes of net/http, gin and chi.

Each place where a router's type is written is a router of its own, so that routes can be added through a field or a
parameter. What is stored there, or passed for it, ties it to the others.
"""

import re
from collections.abc import Callable, Iterator, Sequence
from itertools import pairwise

from tree_sitter import Node

from tenure.languages.builder import Builder, line_of, parts
from tenure.languages.go.declarations import GoDeclarations
from tenure.languages.go.expressions import STRINGS
from tenure.languages.go.modules import package
from tenure.languages.walker.declarations import Parameter
from tenure.languages.walker.texts import Piece, joined
from tenure.model import marks
from tenure.model.summary import (
    CALL,
    CONSTANT_OR,
    EITHER,
    FIRST,
    IMPORT,
    INSTANCE,
    MEMBER,
    NAME,
    PARAMETER,
    PASSED,
    ROUTER,
    TEXT,
    UNKNOWN,
    Expr,
    either,
    options,
)

_HTTP, _GIN, _CHI = "net/http", "github.com/gin-gonic/gin", "github.com/go-chi/chi"
_TYPES = {
    _HTTP: ("ServeMux",),
    _GIN: ("Engine", "RouterGroup", "IRouter", "IRoutes"),
    _CHI: ("Router", "Mux"),
}
_MAKERS = {_HTTP: ("NewServeMux",), _GIN: ("New", "Default"), _CHI: ("NewRouter", "NewMux")}
_METHODS = ("GET", "POST", "PUT", "PATCH", "DELETE", "HEAD", "OPTIONS", "CONNECT", "TRACE")
_VERBS = {name: method for method in _METHODS for name in (method, method.title())}
_VERBS |= dict.fromkeys(("Any", "Handle", "HandleFunc", "Method", "MethodFunc", "Match"), marks.ANY)
_COMPOSING = ("Group", "Route", "Mount", "With", "Use")
_PATTERN = re.compile(r"(?:([A-Z]+)[ \t]+)?(?:[\w-]+(?:\.[\w-]+)+(?=/))?(.*)", re.DOTALL)
_METHOD = re.compile(r'(?:"|http\.Method)([A-Za-z]+)"?')
_REST = re.compile(r"\{(\w+)\.\.\.\}|\*(\w+)")
_LIKE_A_ROUTER = re.compile(r"(?i)(?:router|routes|mux|engine|group|api)$|^r$")
_EMBEDDED = "<router>"
_HANDLER = (INSTANCE, (MEMBER, (IMPORT, _HTTP, ""), "Handler"), ())
_JOIN = (MEMBER, (IMPORT, "path", ""), "Join")
_MAX_WRAPPERS = 8
_SERVES, _WRAPS = "<serves>", "<wraps>"
"""After a function's name, if its signature says that it is or makes a handler, or else a middleware."""
_GIVES_HANDLER = re.compile(r"Handle|Middleware|Func\b|Endpoint|func\(")
_GIVES_MIDDLEWARE = re.compile(r"Middleware|func\([\w. ]*Handler")
_TAKES_HANDLER = re.compile(r"Handler(?:Func)?[,)]|func\([\w. ]*ResponseWriter")
_TAKES_REQUEST = re.compile(r"ResponseWriter|Context\b(?<!context\.Context)")


def _framework(path: str) -> str:
    return re.sub(r"/v\d+$", "", path) if path == package(path) else ""


class GoRoutes(GoDeclarations):
    def __init__(self, out: Builder) -> None:
        super().__init__(out)
        self._routers: set[str] = set()
        """The keys of the locals that hold one."""
        self._awaited: set[str] = set()
        """The parameters of the closure that is being entered which hold one."""
        self._locals_made: dict[Expr, Expr] = {}
        """What each local was given."""
        self._results: dict[str, Expr] = {}
        """The type of each function's first result."""
        self._roots: set[Expr] = set()
        """The routers that a constructor made, and the locals that hold them."""
        self._uses_gin = _GIN.encode() in self.source
        self._serves = self._uses_gin or _CHI.encode() in self.source or _HTTP.encode() in self.source
        self._has_handlers = self._serves or b"Handle" in self.source
        self.handlers["qualified_type"] = self._qualified_type
        self.handlers["return_statement"] = self._return

    # Where routers are

    def _qualified_type(self, node: Node) -> Expr:
        value, inner = self.named_type(node), parts(node)
        if self._serves and self.word(inner[-1]) in _TYPES.get(_framework(self.package_of(inner[0])), ()):
            return either(value, self.out.router(self.scope.key))
        return value

    def _is_router(self, value: Expr) -> bool:
        if value[0] in (EITHER, FIRST):
            return any(map(self._is_router, value[1:]))
        return value[0] == ROUTER or (value[0] == NAME and value[1] in self._routers)

    def _may_be_router(self, value: Expr) -> bool:
        named = value[1] if value[0] == CALL else value
        return self._is_router(value) or (named[0] in (MEMBER, NAME) and bool(_LIKE_A_ROUTER.search(named[-1])))

    def let(self, name: str, value: Expr) -> Expr:
        shared = super().let(name, value)
        if self._serves and shared != value:
            self._locals_made[shared] = value
        if self._serves and shared[0] == NAME and (name in self._awaited or self._is_router(value)):
            self._awaited.discard(name)
            self._routers.add(shared[1])
            if value in self._roots:
                self._roots.add(shared)
        return shared

    def entered(self, parameters: list[Parameter], results: list[Parameter]) -> None:
        if self._serves and results:
            self._results[self.scope.key] = results[0].declared
        for each in parameters if self._serves else ():
            if self._is_router(each.declared) and not each.is_rest:
                self.let(each.name, (FIRST, (PASSED, self.scope.key, each.name), each.declared))

    def closure(
        self, parameters: Sequence[tuple[str, Expr]], body: Node | Callable[[], Expr] | None, returned: Expr = UNKNOWN
    ) -> Expr:
        self._awaited = {name for name, declared in parameters if self._is_router(declared)}
        return super().closure(parameters, body, returned)

    def embed(self, name: str, value: Expr) -> None:
        super().embed(name, value)
        if self._is_router(value):
            self.add(_EMBEDDED, value)

    def stored(self, target: Expr, value: Expr) -> None:
        if self._serves and _is_group(value) and _is_group(self._locals_made.get(target, UNKNOWN)):
            self.let(target[1].rpartition("#")[2].partition("~")[0], value)  # the routes so far stay in the old one
        elif self._serves and self._may_be_router(value):
            # A new router is served wherever its holder is. Any other already has its place.
            pair = (target, value) if value in self._roots else (value, target)
            self.out.mark(self.scope.owner, 0, marks.mount(*pair))

    def converted(self, value: Expr, declared: Expr) -> Expr:
        if not self._is_router(declared) and self._is_router(value):
            return either(declared, self._routers_in(value))
        self.stored(declared, value)
        return super().converted(value, declared)

    def _routers_in(self, value: Expr) -> Expr:
        """Without their types, which would stand beside the one that is written."""
        value = self._locals_made.get(value, value)
        if value[0] in (EITHER, FIRST):
            return either(*map(self._routers_in, value[1:]))
        return value if value[0] in (ROUTER, PASSED) else UNKNOWN

    def keeps_value(self, declared: Expr, value: Expr) -> bool:
        self.stored(declared, value)
        return super().keeps_value(declared, value)

    def _return(self, node: Node) -> Expr:
        """A router that is returned as an `http.Handler` can still be mounted."""
        values = [self.value(each) for listed in parts(node) for each in parts(listed)]
        declared = self._results.get(self.scope.key, UNKNOWN) if values else UNKNOWN
        if self._is_router(declared):
            self.stored(declared, values[0])
        for value in self._unwrapped(values[0]) if declared == _HANDLER else ():
            is_field = value[0] == MEMBER and self._may_be_router(value)
            self.out.bind(f"{self.scope.key}()", value if is_field else self._routers_in(value))
        return UNKNOWN

    def _unwrapped(self, value: Expr) -> Iterator[Expr]:
        """A handler, and what each middleware around it is given, from the outside in."""
        for _ in range(_MAX_WRAPPERS):
            made = self._locals_made.get(value, value)
            yield (value := made if made[0] == CALL else value)
            if value[0] != CALL or not value[2]:
                return
            value = value[2][-1]

    # What functions are for

    def _function(self, node: Node, receiver: str = "") -> Expr:
        value = super()._function(node, receiver)
        if self._has_handlers and (role := self._role(node)):
            self.add(self.word(node.child_by_field_name("name") or node) + role, value)
        return value

    def _role(self, function: Node) -> str:
        listed, result = function.child_by_field_name("parameters"), function.child_by_field_name("result")
        takes, gives = self.word(listed) if listed else "", self.word(result) if result else ""
        if _GIVES_HANDLER.search(gives):
            return _WRAPS if _TAKES_HANDLER.search(takes) or _GIVES_MIDDLEWARE.search(gives) else _SERVES
        return _SERVES if _TAKES_REQUEST.search(takes) else ""

    # Calls

    def invoke(self, function: Node, place: Node, callee: Expr, written: Sequence[Node], types: Sequence[Expr]) -> Expr:
        name = callee[2] if callee[0] == MEMBER else self.word(place)
        if callee[0] == MEMBER and name in _VERBS and (made := self._route(place, callee, written)):
            return made
        made = super().invoke(function, place, callee, written, types)
        receiver = callee[1] if callee[0] == MEMBER else UNKNOWN
        if receiver[0] == IMPORT and name in _MAKERS.get(_framework(receiver[1]), ()):
            self._roots.add(made := either(made, self.out.router(self.scope.key)))
        elif name in _COMPOSING and made[2] and receiver[0] != IMPORT and self._may_route(receiver, made[2][0]):
            return self._compose(function, name, self._router(receiver), made)
        elif self._serves and any(map(self._may_be_router, made[2])):
            self.out.call_site(name, made)
        return made

    def _may_route(self, receiver: Expr, first: Expr) -> bool:
        is_path = first[0] == TEXT and first[1].startswith("/")
        return is_path or self._may_be_router(receiver) or self._may_be_router(self._locals_made.get(receiver, UNKNOWN))

    def _router(self, receiver: Expr) -> Expr:
        return receiver if self._is_router(receiver) else either(receiver, (MEMBER, receiver, _EMBEDDED))

    def _compose(self, function: Node, name: str, router: Expr, made: Expr) -> Expr:
        line, (first, *rest) = line_of(function), made[2]
        found = []
        if first[0] == CALL and first[1] == _JOIN and first[2]:
            *before, first = first[2]
            for piece in before:
                parent, router = router, self.out.router(self.scope.key)
                found.append(marks.mount(parent, router, _prefix(piece)))
        is_bare = name in ("With", "Use") or (name != "Group" and first == (TEXT, "/"))
        prefix = marks.NO_TEXT if is_bare else _prefix(first)
        holder = self.word(function).partition(".")[0].strip() if self.word(function).count(".") == 1 else ""
        if name == "Mount":
            found.append(marks.mount(router, either(*self._unwrapped(made[2][-1])), prefix))
        elif name == "Route" or (name == "Group" and not rest and first[0] != TEXT and not self._uses_gin):
            found.append(marks.mount(router, (PARAMETER, made[2][-1], 0), prefix if rest else marks.NO_TEXT))
            made = either(made, (PARAMETER, made[2][-1], 0))
        elif name == "Use" and not (self._uses_gin and self.local(holder)):
            found.append(marks.guard(router, self._middleware(made[2])))
            made = either(made, router)
        else:
            child = self.out.router(self.scope.key)
            found.append(marks.mount(router, child, prefix))
            found.append(marks.guard(child, self._middleware(rest if name == "Group" else made[2])))
            made = either(made, child)
            is_reassigned = self.source.endswith(f"{holder} = ".encode(), 0, function.start_byte)
            # gin runs middleware only before the routes that are added later.
            if self.local(holder) and (name == "Use" or is_reassigned):
                self.let(holder, made)
        for mark in found:
            self.out.mark(self.scope.owner, line, mark)
        return made

    def _middleware(self, values: Sequence[Expr]) -> Expr:
        """Those that are made by a call are known by their maker."""
        return either(*map(_maker, values))

    def _route(self, place: Node, callee: Expr, written: Sequence[Node]) -> Expr | None:
        """Nothing is walked unless it may be a route."""
        name, receiver = self.word(place), callee[1]
        names_method = len(written) > 2 and name in ("Handle", "Method", "MethodFunc", "Match")
        is_default = receiver == (IMPORT, _HTTP, "") and name.startswith("Handle")
        if len(written) < 2 or (receiver[0] == IMPORT and not is_default):
            return None
        operands = self.operands(written[names_method])
        methods = self._http_methods(written[0]) if names_method else []
        if len(operands) > 1 and operands[0].type not in STRINGS and (ahead := self._http_methods(operands[0])):
            methods, operands = ahead, operands[1:]  # `http.MethodGet + " /orders"`
        pattern = _PATTERN.fullmatch(self.text(operands[0]).lstrip() if operands[0].type in STRINGS else "")
        method, start = (pattern[1], pattern[2]) if pattern else ("", "")
        if not (method in _METHODS or start.startswith("/") or is_default or self._may_be_router(receiver)):
            return None
        methods = methods or [method or _VERBS[name]]
        pieces: list[Piece] = [self.text(each) if each.type in STRINGS else self.value(each) for each in operands]
        pieces[0] = start if isinstance(pieces[0], str) else pieces[0]
        pieces = [_plain(piece) if isinstance(piece, str) else piece for piece in pieces]
        label = f"{methods[0]} {''.join(piece if isinstance(piece, str) else '{}' for piece in pieces)}"
        *before, last = [self._handler(each, label) for each in written[names_method + 1 :]]
        is_chi = name.istitle() and name.upper() in _METHODS
        path = marks.NO_TEXT if is_chi and pieces == ["/"] else joined(pieces)
        self._mark_route(place, UNKNOWN if is_default else self._router(receiver), methods, path, before, last)
        made = self.call(callee, place, [path, *before, last])
        return either(made, receiver) if self._uses_gin and self._is_router(receiver) else made  # for the next route

    def _http_methods(self, node: Node) -> list[str]:
        """One HTTP method, or a list of them."""
        listed = parts(node.child_by_field_name("body")) if node.type == "composite_literal" else [node]
        return [found[1].upper() for each in listed if (found := _METHOD.fullmatch(self.word(each)))]

    def _handler(self, node: Node, label: str) -> Expr:
        if node.type != "func_literal" or not self.scope.is_function:
            return self.value(node)
        name = label.replace(".", "_").strip()
        unique = self.out.unique(f"<handler> {self.scope.symbol_for(name)}")
        return self.function(node, node.children[0], name=name + "".join(unique.partition("~")[1:]))

    def _mark_route(
        self, place: Node, router: Expr, methods: list[str], path: Expr, before: list[Expr], last: Expr
    ) -> None:
        layers = list(self._unwrapped(last))
        wrappers = [layer for layer in layers[:-1] if layer[0] == CALL]
        # Further in, a call may as well make what the handler needs, as in `list(NewStore(settings))`.
        middleware = [*before, *wrappers[:1], *(_with_role(each, _WRAPS) for each in wrappers[1:])]
        route = marks.route(
            router,
            tuple(methods),
            path,
            (FIRST, *_handlers(layers)),
            middleware=self._middleware(middleware),
            is_sure=router == UNKNOWN,
        )
        self.out.mark(self.scope.owner, line_of(place), route)
        if self.word(place) == "Handle":
            # The patterns of a mux below another are whole, unless a prefix is stripped. One that is no constant is
            # a setting, and empty by default.
            stripped = [each[2][0] for each in wrappers if each[1][0] == MEMBER and each[1][2] == "StripPrefix"]
            mount = marks.mount(router, either(*layers), (CONSTANT_OR, stripped[0], "") if stripped else marks.NO_TEXT)
            self.out.mark(self.scope.owner, line_of(place), mount)


def _is_group(value: Expr) -> bool:
    return any(each[0] == CALL and each[1][0] == MEMBER and each[1][2] == "Group" for each in options(value))


def _prefix(value: Expr) -> Expr:
    return (CONSTANT_OR, value, "" if value[0] == TEXT else "{}")


def _handlers(layers: list[Expr]) -> Iterator[Expr]:
    """What may be the handler, the likeliest first. Each layer is the last argument of the one before."""
    for outer, layer in reversed(list(pairwise(layers))):
        yield (MEMBER, layer, "ServeHTTP")
        if layer[0] == CALL:  # it may give a router
            yield layer
        # The handler may come before its middleware, as in `chain(list, auth, logged)`.
        yield from (_with_role(each, _SERVES) for each in (layer, *reversed(outer[2][:-1])))
        yield _with_role(layer, _WRAPS) if layer[0] == CALL else layer
    yield from ((MEMBER, layers[0], "ServeHTTP"), layers[0], _maker(layers[0]))


def _with_role(value: Expr, role: str) -> Expr:
    """The function that is named or called, if it has that role."""
    named = _maker(value)
    return (*named[:-1], named[-1] + role) if named[0] in (NAME, MEMBER) else UNKNOWN


def _maker(value: Expr) -> Expr:
    while value[0] == CALL:
        value = value[1]
    return value


def _plain(path: str) -> str:
    return _REST.sub(lambda found: f"{{{found[1] or found[2]}}}", path.removesuffix("{$}"))
