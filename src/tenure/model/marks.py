"""What a framework's code says about routes and tables, in a form that knows no framework.

A mark is a use of the kind `mark`, whose expression is one of the tuples made here. Routers are values, made by ROUTER,
so they are followed through imports, parameters and results like anything else. Texts are expressions too.
"""

from typing import Final

from tenure.model.summary import MEMBER, TEXT, UNKNOWN, Expr

MARK: Final = "mark"
ANY: Final = "ANY"
"""The method of a route that takes every method."""
TABLE: Final = "<table>"
"""The member of a model class that holds its table's name."""
METHODS: Final = ("GET", "POST", "PUT", "PATCH", "DELETE", "HEAD", "OPTIONS")
ADDRESS: Final = "<address>"
"""The member of a value that holds its URL, or a client's base URL. As a file's entry: the URLs that its functions
request, of which those that end in a part such as `{path}` are left to their callers to finish."""
ACTIONS: Final = "<actions>"
"""The member of a class that holds, each as a TEXT, the `Action`s that it adds to those of a route."""
FILTERS: Final = "<filters>"
"""The member of a class that holds its own rules for the methods that run around its handlers: see `filter_rule`."""
NO_TEXT: Final[Expr] = (TEXT, "")

Router = tuple[str, str] | None
"""Once linked: its file and its tag. None is one that could not be traced, which is taken to serve at the root."""

Action = tuple[str, str, str]
"""A method that a handler class may have, the HTTP method that it serves, and what it adds to the path."""


def prefix(router: Expr, text: Expr) -> Expr:
    """The router puts `text` before all its paths."""
    return ("prefix", router, text)


def guard(router: Expr, middleware: Expr) -> Expr:
    """`middleware` runs before every route of the router, and of those mounted on it."""
    return ("guard", router, middleware)


def mount(parent: Expr, child: Expr, text: Expr = NO_TEXT, *, replaces: bool = False) -> Expr:
    """`parent` serves under `text` every router that `child` is or contains. That may replace their own prefix."""
    return ("mount", parent, child, text, replaces)


def route(
    router: Expr,
    methods: tuple[str, ...],
    path: Expr,
    handler: Expr,
    *,
    middleware: Expr = UNKNOWN,
    actions: tuple[Action, ...] = (),
    is_sure: bool = False,
) -> Expr:
    """A route. Unless it `is_sure`, it counts only if `router` turns out to be one. `actions` apply to a class."""
    return ("route", router, methods, path, handler, middleware, actions, is_sure)


def filter_rule(
    name: str, when: str, only: tuple[str, ...] | None, excepted: tuple[str, ...], *, is_skip: bool
) -> Expr:
    """The method `name` runs for the actions that `only` and `excepted` leave, or is skipped for them.

    A later rule, or a subclass's, overrules an earlier one with the same `name` and `when`, such as `before`.
    """
    return (TEXT, (name, when, only, excepted, is_skip))


def filters_of(instance: Expr, action: str) -> Expr:
    """Only as a route's middleware: the methods that the FILTERS of a class and of its ancestors run for an action."""
    return (FILTERS, instance, action)


def only_methods(methods: tuple[str, ...]) -> Expr:
    """The symbol that this mark is in refuses other methods, wherever it is routed."""
    return ("methods", methods)


def described(method: str, path: str, servers: tuple[tuple[str, str], ...], doc: str) -> Expr:
    """A route in a description of the API, which code may declare too. Each server is a host and a base path."""
    return ("described", method, path, servers, doc)


def request(method: str, path: Expr, base: Expr, callee: Expr, last: Expr, otherwise: str, is_foreign: bool) -> Expr:
    """The mark's symbol may send a request, whose method is empty if unknown.

    `path` follows `base`, or else the ADDRESS of the callee's file, or else `otherwise`. With none of these, or if the
    `last` argument is a handler, it is no request. If the file `is_foreign`, an unknown base may be another's host.
    """
    return ("request", method, path, base, callee, last, otherwise, is_foreign)


def table(name: Expr, event: str) -> Expr:
    """`event` is `model` (the mark's symbol maps the table), `create`, `temporary`, `drop`, or `use` (by a query)."""
    return ("table", name, event)


def access(kind: str, name: Expr) -> Expr:
    """The mark's symbol `reads` or `writes` the tables that `name` may give."""
    return ("access", name, kind)


def table_of(model: Expr) -> Expr:
    """The name of the table of a model class, or of an instance of one."""
    return (MEMBER, model, TABLE)
