"""How an operation is declared. The CLI, the MCP server, the Python API and the reference docs read this."""

from collections.abc import Callable
from dataclasses import MISSING, dataclass, field
from inspect import cleandoc
from typing import TYPE_CHECKING, Any, Generic, Literal, ParamSpec, Protocol, TypeVar

if TYPE_CHECKING:
    from tenure.operations.workspace import Workspace


class Result(Protocol):
    """A dataclass whose fields are the JSON result, except those that start with an underscore.

    If it has a true attribute `has_errors`, the command exits with status 1.
    """

    def render(self) -> str:
        """The compact text that a person or an agent reads."""


Arguments = ParamSpec("Arguments")
Request = TypeVar("Request")
Returned = TypeVar("Returned", bound=Result)

Effect = Literal["reads", "writes", "erases"]
Role = Literal["read", "write", "admin"]
Reach = Literal["everywhere", "tree", "local"]
"""Where something is offered: on any base; also on a server, if it serves a working tree; or never on a server."""

_ROLES: dict[Effect, Role] = {"reads": "read", "writes": "write", "erases": "admin"}
LARGEST_NUMBER = 1_000_000_000


def argument(
    help: str, default: Any = MISSING, *, name: str = "", metavar: str = "", reach: Reach = "everywhere"
) -> Any:
    """A request's field that is positional on the command line. `name` replaces a name that Python reserves."""
    metadata = {"help": help, "positional": True, "name": name, "metavar": metavar, "reach": reach}
    return field(default=default, metadata=metadata)


def option(
    help: str,
    default: Any = None,
    *,
    flag: str = "",
    metavar: str = "",
    bare: str = "",
    tool: bool = True,
    minimum: int = 0,
    maximum: int = LARGEST_NUMBER,
    longest: int | None = None,
    reach: Reach = "everywhere",
    role: Role | None = None,
) -> Any:
    """A request's field that is a flag on the command line, and keyword-only in Python.

    `flag` replaces the spelling made from the field's name. `bare` is the value when the flag is given without one.
    With `tool=False` the MCP tool leaves the field out. `minimum` and `maximum` bound a number, and `longest`
    replaces the usual limit on a text. `role` is what a token needs to give the field, beyond the operation's own.
    """
    metadata = {"help": help, "positional": False, "flag": flag, "metavar": metavar, "bare": bare, "tool": tool}
    limits = {"minimum": minimum, "maximum": maximum, "longest": longest, "reach": reach, "role": role}
    return field(default=default, kw_only=True, metadata=metadata | limits)


class Described:
    """Something that takes a request: an operation, or an action that manages a server."""

    name: str
    request: Callable[..., Any]

    @property
    def description(self) -> str:
        """The whole docstring, for `--help` and the reference."""
        return cleandoc(self.request.__doc__ or "")

    @property
    def summary(self) -> str:
        """The first paragraph, which is all that an MCP client sees."""
        return " ".join(self.description.split("\n\n")[0].split())


@dataclass(frozen=True)
class Operation(Described, Generic[Arguments, Returned]):
    """One thing that Tenure does. The docstring of `request` describes it, and says when to use it."""

    name: str
    """The command. Two words make a subcommand."""
    request: Callable[Arguments, Any]
    run: Callable[["Workspace", Any], Returned]
    tool: str | None
    """The MCP tool. Operations that share one are told apart by its `action` argument."""
    effect: Effect
    needs_project: bool = True
    """If false, the command runs in any folder, and that folder stands in for the project."""
    reach: Reach = "local"
    role: Role = "admin"
    """What a token needs."""


AnyOperation = Operation[..., Any]


def operation(
    name: str,
    request: Callable[Arguments, Request],
    *,
    tool: str | None = None,
    effect: Effect = "reads",
    needs_project: bool = True,
    reach: Reach = "local",
    role: Role | None = None,
) -> Callable[[Callable[["Workspace", Request], Returned]], Operation[Arguments, Returned]]:
    """Declare the decorated function as an operation. Unless it is given, the role follows from the effect."""
    return lambda run: Operation(name, request, run, tool, effect, needs_project, reach, role or _ROLES[effect])
