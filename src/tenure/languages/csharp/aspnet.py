"""ASP.NET's minimal APIs."""

import re
from collections.abc import Sequence
from typing import TYPE_CHECKING, cast

from tree_sitter import Node

from tenure.languages.builder import parts
from tenure.languages.walker.annotations import mark, mark_routes
from tenure.languages.walker.declarations import Declarations
from tenure.languages.walker.texts import joined
from tenure.model import marks
from tenure.model.summary import (
    JOINED,
    MEMBER,
    REPLACED,
    ROUTER,
    SHARED,
    SHARED_AS,
    TEXT,
    UNKNOWN,
    Expr,
)

if TYPE_CHECKING:
    from tenure.languages.csharp.declarations import CSharpDeclarations

VERBS = ("Get", "Post", "Put", "Patch", "Delete", "Head", "Options")
_MAPS = {f"Map{verb}": verb.upper() for verb in VERBS}
_ROUTER_TYPES = ("RouteGroupBuilder", "IEndpointRouteBuilder")


def root(walker: Declarations, place: Node) -> Expr:
    """A router whose paths start with `/`, which ASP.NET lets templates leave out."""
    router = walker.out.router(walker.scope.key)
    mark(walker, place, marks.prefix(router, (TEXT, "/")))
    return router


def mapped(walker: Declarations, receiver: Expr, place: Node, arguments: list[Node]) -> Expr | None:
    """Walk `MapGet` and the like, or `MapGroup`. None if the call is neither."""
    name, nodes = walker.word(place), [each.children[-1] for each in arguments if each.children]
    if name == "MapGroup" and len(nodes) == 1:
        group = walker.out.router(walker.scope.key)
        mark(walker, place, marks.mount(receiver, group, (JOINED, (TEXT, "/"), joined([walker.value(nodes[0])]))))
        return group
    if name in _MAPS and len(nodes) == 2:
        methods = [_MAPS[name]]
    elif name == "MapMethods" and len(nodes) == 3:
        methods = [verb.upper() for verb in re.findall(f"(?i){'|'.join(VERBS)}", walker.word(nodes[1]))]
    elif name == "Map" and len(nodes) == 2 and _is_endpoint(walker, *nodes):
        methods = []
    else:
        return None
    csharp = cast("CSharpDeclarations", walker)
    path, written = walker.value(nodes[0]), nodes[-1]
    if written.type == "lambda_expression":
        label = re.sub(r"[^\w/{}:-]", "", path[1] if path[0] == TEXT else walker.word(nodes[0]).rpartition(".")[2])
        handler = walker.mention(
            place, csharp.declare_handler(written, place, f"{[*methods, marks.ANY][0]} {label}".strip())
        )
    else:
        handler = csharp.handed(written)
    # With no group, there is no prefix to join the path to.
    text = path if receiver[0] == ROUTER else (REPLACED, (JOINED, (TEXT, "/"), joined([path])), "//", (TEXT, "/"))
    mark_routes(walker, place, receiver, methods, [marks.NO_TEXT if path == (TEXT, "/") else text], handler)
    return UNKNOWN


def _is_endpoint(walker: Declarations, path: Node, handler: Node) -> bool:
    """Mappers have a `Map` too, and `app.Map("/admin", branch => ...)` starts a pipeline."""
    listed = handler.child_by_field_name("parameters")
    return walker.word(path).startswith('"/') and listed is not None and listed.type != "implicit_parameter"


def take_routers(walker: Declarations, name: str, listed: Node | None) -> None:
    """In a method that is given a group: its routes go on a router of its own, which callers mount."""
    for each in parts(listed)[:1]:
        written, place = each.child_by_field_name("type"), each.child_by_field_name("name")
        if written and place and walker.word(written) in _ROUTER_TYPES and walker.scope.holder:
            router = walker.let(walker.word(place), root(walker, place))
            walker.out.bind(f"{walker.scope.holder.key}.<routes {name}>", router)
            if walker.word(each).startswith("this"):
                walker.out.bind(f"{SHARED_AS}<routes {name}>", router)


def handed_on(walker: Declarations, place: Node, receiver: Expr, arguments: Sequence[Expr]) -> Expr | None:
    """Mount the routes of a method that is given a group. A method of a group, such as `WithTags`, returns it."""
    if receiver[0] == ROUTER:
        mark(walker, place, marks.mount(receiver, (SHARED, f"<routes {walker.word(place)}>")))
        return receiver
    if arguments and arguments[0][0] == ROUTER:
        mark(walker, place, marks.mount(arguments[0], (MEMBER, receiver, f"<routes {walker.word(place)}>")))
    return None
