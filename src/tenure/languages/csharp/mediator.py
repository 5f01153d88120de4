"""MediatR and its like: sending a message calls the handlers that name its type."""

from collections.abc import Sequence

from tree_sitter import Node

from tenure.languages.builder import line_of
from tenure.languages.walker.declarations import Base, Declarations
from tenure.model.summary import ARITY, FIRST, INSTANCE, MEMBER, Expr

_HANDLERS = ("IRequestHandler", "INotificationHandler", "ICommandHandler", "IQueryHandler", "IStreamRequestHandler")
_SENDS = ("Send", "SendAsync", "Publish", "PublishAsync", "CreateStream")
_HANDLER = "__handler"


def handler(walker: Declarations, bases: Sequence[Base]) -> None:
    """Call it after a class's members. Its `Handle` becomes a member of the message's class."""
    for base in bases:
        if walker.word(base.place) in _HANDLERS and base.arguments and base.arguments[0][0] == INSTANCE:
            message = base.arguments[0][1]
            written = message[-1] if message[0] == FIRST else message
            name = str(written[-1]).rpartition(".")[2].partition(ARITY)[0].lstrip(":")
            handle = walker.unqualified(f"Handle{ARITY}")
            walker.declare_part(name, message, lambda handle=handle: walker.add(_HANDLER, handle))  # type: ignore[misc]


def sent(walker: Declarations, place: Node, name: str, arguments: Sequence[Expr]) -> None:
    if arguments and name in _SENDS:
        walker.out.use("calls", walker.scope.owner, line_of(place), (MEMBER, arguments[0], _HANDLER))
