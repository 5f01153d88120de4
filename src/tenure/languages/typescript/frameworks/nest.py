"""Routes in NestJS, which are declared by decorators."""

from collections.abc import Iterable, Iterator

from tree_sitter import Node

from tenure.languages.builder import line_of, parts
from tenure.languages.typescript.frameworks.places import APPLICATION
from tenure.languages.typescript.frameworks.site import dotted_value, option, origin, paths
from tenure.languages.typescript.scopes import Holder, Scopes
from tenure.languages.typescript.syntax import first_part, property_name
from tenure.model import marks
from tenure.model.marks import ANY
from tenure.model.summary import NAME, PLACED, ROUTER, Expr, either

_VERBS = {verb: verb.upper() for verb in ("Get", "Post", "Put", "Patch", "Delete", "Head", "Options")}
_VERBS |= {"All": ANY, "Sse": "GET"}
_RUN_FIRST = ("UseGuards", "UseInterceptors", "UsePipes")
_APPLICATION: Expr = (ROUTER, (PLACED, APPLICATION))

Decorator = tuple[str, list[Node], Node]
"""Its name in @nestjs/common, its arguments and its node."""


def global_prefix(walker: Scopes, path: Node) -> None:
    walker.out.mark(walker.frame.owner, line_of(path), marks.prefix(_APPLICATION, paths(walker, path)[0]))


def controller(walker: Scopes, node: Node, whole: Node, holder: Holder) -> None:
    written = [*whole.children_by_field_name("decorator"), *node.children_by_field_name("decorator")]
    decorators = list(_decorators(walker, written))
    given = next((arguments for name, arguments, _ in decorators if name == "Controller"), None)
    if given is None:
        return
    router = walker.out.router(holder.key)
    prefix = option(given[0], "path") if given and given[0].type == "object" else next(iter(given), None)
    for path in paths(walker, prefix):
        walker.out.mark(holder.symbol, line_of(node), marks.mount(_APPLICATION, router, path))
    waiting: list[Node] = []
    for member in parts(node.child_by_field_name("body")):
        if member.type == "decorator":
            waiting.append(member)
            continue
        own = list(_decorators(walker, [*waiting, *member.children_by_field_name("decorator")]))
        waiting = []
        handler = (NAME, holder.entry(property_name(member.child_by_field_name("name") or member)))
        guards = [part for name, arguments, _ in (*decorators, *own) if name in _RUN_FIRST for part in arguments]
        before = either(*[dotted_value(walker, guard.child_by_field_name("function") or guard) for guard in guards])
        for name, arguments, place in own:
            for path in paths(walker, next(iter(arguments), None)) if name in _VERBS else ():
                mark = marks.route(router, (_VERBS[name],), path, handler, middleware=before)
                walker.out.mark(holder.symbol, line_of(place), mark)


def _decorators(walker: Scopes, nodes: Iterable[Node]) -> Iterator[Decorator]:
    for node in nodes:
        call = first_part(node) or node
        package, name = origin(dotted_value(walker, call.child_by_field_name("function")))
        if package.startswith("@nestjs/common"):
            yield name, parts(call.child_by_field_name("arguments")), node
