"""What sends a request in Inertia: its router, and the forms that it makes."""

from tenure.languages.typescript.frameworks.addresses import carrier
from tenure.languages.typescript.scopes import Scopes
from tenure.model.summary import BUILTIN, IMPORT, MEMBER, TEXT, Expr, Shape

_VERBS = ("get", "post", "put", "patch", "delete")
_VISITS = (*_VERBS, "visit", "prefetch")


def is_visit(callee: Expr) -> bool:
    return callee[0] == MEMBER and callee[2] in _VISITS and _is_router(callee[1])


def makes_form(callee: Expr) -> bool:
    return _is_imported(callee, "useForm") or (callee[0] == MEMBER and callee[2] == "form" and _is_router(callee[1]))


def form(walker: Scopes) -> Expr:
    """A client whose base is the root. So are its methods, which React's components take out of it."""
    client, out = carrier(walker, (TEXT, "/")), walker.out
    key = client[1][1]
    for name in (*_VERBS, "submit"):
        out.bind(f"{key}.{name}", client)
    out.bind(f"{key}.transform()", client)
    out.bind(f"{key}.transform", out.define(f"{key}.transform", Shape()))
    return client


def unsubscribed(walker: Scopes, callee: Expr) -> Expr:
    """In Svelte a form is a store, which `$form` reads."""
    if callee[0] == MEMBER and callee[1][0] == BUILTIN and callee[1][1].startswith("$"):
        binding = walker.names.get(callee[1][1][1:])
        return (MEMBER, walker.read(binding), callee[2]) if binding else callee
    return callee


def _is_router(value: Expr) -> bool:
    return _is_imported(value, "router", "Inertia") or (value[0] == MEMBER and value[2] == "$inertia")


def _is_imported(value: Expr, *names: str) -> bool:
    return value[0] == IMPORT and value[1].startswith("@inertiajs/") and value[2] in names
