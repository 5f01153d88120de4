"""Routes: Spring's mappings and those of JAX-RS."""

import re
from collections.abc import Sequence

from tenure.languages.java.walker import JvmWalker
from tenure.languages.walker.annotations import ROUTERS, Annotation, mark, mark_routes, named, open_routers
from tenure.languages.walker.scopes import Holder
from tenure.model import marks
from tenure.model.summary import DEFINITION, FIRST, MEMBER, NAME, SUPER, TEXT, Expr

_METHODS = ("GET", "POST", "PUT", "PATCH", "DELETE", "HEAD", "OPTIONS")
_MAPPINGS = {f"{method.title()}Mapping": (method,) for method in _METHODS} | {"RequestMapping": ()}
_CLIENTS = ("FeignClient", "RegisterRestClient")
_PROPERTY_WITH_DEFAULT = re.compile(r"\$\{[^{}:]*:([^{}]*)\}")


def read_class(walker: JvmWalker, annotations: Sequence[Annotation]) -> None:
    if named(annotations, *_CLIENTS):  # its mappings are the routes of another service
        walker.clients.add(walker.scope.key)
    elif prefix := named(annotations, "RequestMapping") or _jax_rs(walker, annotations, "Path"):
        routers = open_routers(walker, prefix.place, _paths(walker, prefix))
        mark(walker, prefix.place, marks.mount(routers, _inherited(walker.scope.key), replaces=True))


def read_method(walker: JvmWalker, annotations: Sequence[Annotation]) -> None:
    """Call it in the method's scope."""
    holder, key = walker.scope.holder, walker.scope.key
    if holder is None or holder.key in walker.clients or named(annotations, "ExceptionHandler"):
        return
    path = _jax_rs(walker, annotations, "Path")
    if route := named(annotations, *_MAPPINGS):
        listed = [walker.word(node).rpartition(".")[2] for node in route.given("method")]
        methods = _MAPPINGS[route.name] or [method for method in listed if method in _METHODS]
        mark_routes(walker, route.place, _routers(walker, holder), methods, _paths(walker, route), (DEFINITION, key))
    elif route := _jax_rs(walker, annotations, *_METHODS):
        paths = _paths(walker, path) if path else []
        mark_routes(walker, route.place, _routers(walker, holder), [route.name], paths, (DEFINITION, key))
    elif path:  # it returns a resource, which is served under this path
        resource = (MEMBER, (NAME, f"{key}()"), ROUTERS)
        for text in _paths(walker, path):
            mark(walker, path.place, marks.mount(_routers(walker, holder), resource, text, replaces=True))


def _jax_rs(walker: JvmWalker, annotations: Sequence[Annotation], *names: str) -> Annotation | None:
    """Retrofit's clients have annotations of the same names."""
    return named(annotations, *names) if walker.mentions(b".ws.rs") else None


def _routers(walker: JvmWalker, holder: Holder) -> Expr:
    """A class with no prefix of its own has that of its base."""
    key = f"{holder.key}.{ROUTERS}"
    if not walker.out.is_bound(key):
        walker.out.bind(key, (FIRST, _inherited(holder.key), walker.out.router(holder.key)))
    return (NAME, key)


def _inherited(cls: str) -> Expr:
    return (MEMBER, (SUPER, cls), ROUTERS)


def _paths(walker: JvmWalker, annotation: Annotation) -> list[Expr]:
    paths = map(walker.constant, annotation.given(0, "value", "path"))
    return [(TEXT, _PROPERTY_WITH_DEFAULT.sub(r"\1", path[1])) if path[0] == TEXT else path for path in paths]
