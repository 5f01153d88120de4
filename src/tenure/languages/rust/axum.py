"""The routes of axum's `Router`."""

import re
from collections.abc import Iterator, Sequence

from tree_sitter import Node

from tenure.languages.sql.statements import HOLE
from tenure.languages.walker.annotations import mark
from tenure.languages.walker.expressions import Expressions
from tenure.languages.walker.texts import joined
from tenure.model import marks
from tenure.model.summary import (
    CALL,
    CONSTANT_OR,
    FIRST,
    IMPORT,
    MEMBER,
    NAME,
    ROUTER,
    TEXT,
    UNKNOWN,
    Expr,
    either,
)

TYPES = ("Router", "OpenApiRouter")
MAKERS = ("new", "default", "with_openapi")

_METHODS = {name: name.upper() for name in ("get", "post", "put", "patch", "delete", "head", "options", "trace", "any")}
_FORMATTED = re.compile(rb'''\s*\(\s*&?format!\s*\(\s*"([^"\\]*)"''')
_CAPTURED = re.compile(r"(?<!\{)\{([A-Z][A-Z\d_]*)\}")
_KEEP_ROUTER = ("clone", "into", "routes")
_LAYERS = ("layer", "route_layer")
_SAME_ROUTER = ("route", "nest", "merge", "with_state", "fallback", "fallback_service", "nest_service", "route_service")


def routed(walker: Expressions, receiver: Expr, place: Node, arguments: Sequence[Expr]) -> Expr | None:
    """What a method gives, if it may be one of a router."""
    name = walker.word(place)
    if receiver[0] == ROUTER and name in _KEEP_ROUTER:
        return receiver
    if name not in _SAME_ROUTER and name not in _LAYERS:
        return None
    if name in _LAYERS and any(link in _METHODS for link, _ in _chain(receiver)):  # it is on one route
        return None
    router = result = walker.share(receiver)
    if name == "route" and len(arguments) == 2:
        served, path = list(_chain(arguments[1])), _path(walker, place, arguments[0])
        path = marks.NO_TEXT if path == (TEXT, "/") else path  # when nested, it is served without the slash
        middleware = either(*(_middleware(given) for link, given in served if link in _LAYERS))
        for link, handler in served:
            if link in _METHODS:
                route = marks.route(router, (_METHODS[link],), path, handler, middleware=middleware, is_sure=True)
                mark(walker, place, route)
    elif name in ("nest", "merge") and arguments:
        prefix = _path(walker, place, arguments[0]) if len(arguments) > 1 else marks.NO_TEXT
        child = unconverted(arguments[-1])
        handed_on = child[2] if child[0] == CALL else ()  # as in `nest("/admin", guarded(admin))`
        mark(walker, place, marks.mount(router, either(child, *handed_on), prefix))
    elif name in _LAYERS and arguments and (guard := _middleware(arguments[0])) != UNKNOWN:
        # A layer covers only the routes that were added before it.
        result = walker.out.router(walker.scope.key)
        mark(walker, place, marks.guard(router, guard))
        mark(walker, place, marks.mount(result, router))
    if router[0] == ROUTER:
        return result
    return (FIRST, walker.call((MEMBER, router, name), place, arguments), result)


def unconverted(router: Expr) -> Expr:
    """What is known to be a router, less a last `.clone()` or `.into()`."""
    is_converted = router[0] == CALL and router[1][0] == MEMBER and router[1][2] in _KEEP_ROUTER
    return either(router, router[1][1]) if is_converted else router


def with_wrapped(value: Expr) -> Expr:
    """A function that is given a router, as in `guarded(admin)`, is taken to give it back."""
    return either(value, *(each for each in value[2] if each[0] == ROUTER)) if value[0] == CALL else value


def _path(walker: Expressions, place: Node, value: Expr) -> Expr:
    """The first argument of the method at `place`, with a hole for each part that is no constant."""
    found = _FORMATTED.match(walker.source, place.end_byte)
    if found is None:
        return value if value[0] == TEXT and value[1] else (CONSTANT_OR, value, f"/{HOLE}")
    pieces = _CAPTURED.split(found[1].decode())
    texts = [each.replace("{{", "{").replace("}}", "}") for each in pieces]
    return joined([(NAME, each) if at % 2 else each for at, each in enumerate(texts)])


def _chain(value: Expr) -> Iterator[tuple[str, Expr]]:
    """The name and last argument of each call in `get(list).post(create)`."""
    while value[0] == CALL:
        callee, arguments = value[1], value[2]
        while callee[0] == FIRST:
            callee = callee[-1]
        if arguments and callee[0] in (NAME, MEMBER, IMPORT):
            yield callee[-1].rpartition(".")[2], arguments[-1]
        value = callee[1] if callee[0] == MEMBER else UNKNOWN


def _middleware(layer: Expr) -> Expr:
    return either(*(given for name, given in _chain(layer) if name.startswith("from_fn")))
