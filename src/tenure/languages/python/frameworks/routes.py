"""Routes in FastAPI, Starlette, Flask, Django and Django REST framework."""

import re
from collections.abc import Callable

from tree_sitter import Node

from tenure.languages.builder import parts
from tenure.languages.python.annotations import last_name, string_value
from tenure.languages.python.frameworks.site import Call, strings_in
from tenure.model import marks
from tenure.model.marks import ANY
from tenure.model.summary import CALL, ELEMENT, IMPORT, JOINED, MEMBER, TEXT, UNKNOWN, Expr, builtin, either, options

_VERBS = ("get", "post", "put", "patch", "delete", "head", "options")
_VIEW_ACTIONS = tuple((verb, verb.upper(), "") for verb in _VERBS if verb not in ("head", "options"))
_VIEWSET_ACTIONS = (
    ("list", "GET", "/"),
    ("create", "POST", "/"),
    ("retrieve", "GET", "/{pk}/"),
    ("update", "PUT", "/{pk}/"),
    ("partial_update", "PATCH", "/{pk}/"),
    ("destroy", "DELETE", "/{pk}/"),
)
_ONLY = {"require_GET": ("GET",), "require_POST": ("POST",), "require_safe": ("GET", "HEAD")}
_GROUP = re.compile(r"\((?:\?P<(\w+)>)?(?:[^()]|\([^()]*\))*\)")


def decorated(decorator: Call, function: Expr) -> None:
    """A function under `@app.get("/x")`, or under one that limits its methods."""
    if decorator.name in ("require_http_methods", "api_view"):
        decorator.mark(marks.only_methods(_methods(decorator.written(0, "request_method_list"))))
    elif decorator.name == "action" and decorator.origin().startswith("rest_framework"):
        _add_action(decorator, function)
    elif decorator.receiver != UNKNOWN and decorator.name in (*_VERBS, "route", "api_route", "websocket"):
        methods: tuple[str, ...] = (decorator.name.upper(),)
        if decorator.name.endswith("route"):
            methods = _methods(decorator.written(None, "methods"))
        written = decorator.written(0, "path") or decorator.written(0, "rule")
        # `@mock.patch("a.b")` has the same form, but a path starts with a slash.
        is_sure = (string_value(written) or "").startswith("/")
        path = decorator.text(0, "path" if decorator.written(0, "path") else "rule")
        needed = _dependencies(decorator)
        decorator.mark(marks.route(decorator.receiver, methods, path, function, middleware=needed, is_sure=is_sure))


def _add_action(decorator: Call, method: Expr) -> None:
    """A viewset's `@action(detail=True)`."""
    holder, _, name = method[1].rpartition(".")
    detail, stated = decorator.written(1, "detail"), string_value(decorator.written(2, "url_path"))
    start = "/{pk}" if detail and detail.type == "true" else ""
    suffix = f"{start}/{_without_regex((TEXT, stated or name))[1]}/"
    for verb in _methods(decorator.written(0, "methods")):
        decorator.walker.out.bind(f"{holder}.{marks.ACTIONS}", (TEXT, (name, verb, suffix)))


def injected(default: Expr) -> Expr:
    """What a parameter gets by default: for `Depends(f)`, what `f` returns or yields."""
    if default[0] != CALL or default[1][-1] not in ("Depends", "Security") or not default[2]:
        return default
    made = (CALL, default[2][0], (), (), ())
    return either(made, (ELEMENT, made))


def methods_of_bare_decorator(name: str) -> tuple[str, ...]:
    return _ONLY.get(name, ())


def _methods(listed: Node | None) -> tuple[str, ...]:
    return tuple(method.upper() for method in strings_in(listed)) or ((ANY,) if listed else ("GET",))


def _dependencies(call: Call) -> Expr:
    """The functions in `dependencies=[Depends(f), ...]`."""
    listed = call.argument(None, "dependencies")
    each = listed[2][0] if len(listed) == 3 and listed[:2] == builtin("list")[:2] and listed[2] else UNKNOWN
    return either(*[item[2][0] for item in options(each) if item[0] == CALL and item[2]])


def _router(call: Call) -> Expr:
    router = call.walker.out.router(call.walker.scope.key)
    for keyword in ("prefix", "url_prefix"):
        if call.written(None, keyword):
            call.mark(marks.prefix(router, call.text(None, keyword)))
    _guard(call, router)
    return either(call.value, router)


def _guard(call: Call, router: Expr) -> None:
    if (needed := _dependencies(call)) != UNKNOWN:
        call.mark(marks.guard(router, needed))


def _include(call: Call) -> None:
    if call.name == "mount":
        call.mark(marks.mount(call.receiver, call.argument(1, "app"), call.text(0, "path")))
        return
    is_flask = call.name == "register_blueprint"
    child, keyword = call.argument(0, "blueprint" if is_flask else "router"), "url_prefix" if is_flask else "prefix"
    replaces = is_flask and call.written(None, keyword) is not None
    call.mark(marks.mount(call.receiver, child, call.text(None, keyword), replaces=replaces))
    _guard(call, child)


def _add_route(call: Call) -> None:
    is_flask = call.name == "add_url_rule"
    view = call.argument(2, "view_func") if is_flask else call.argument(1, "endpoint")
    listed, handler = call.written(None, "methods"), _view(view)
    methods = (ANY,) if listed is None and _is_class_view(view) else _methods(listed)
    path = call.text(0, "rule" if is_flask else "path")
    call.mark(marks.route(call.receiver, methods, path, handler, actions=_VIEW_ACTIONS))


def _is_class_view(view: Expr) -> bool:
    return bool(view[0] == CALL and view[1][0] == MEMBER and view[1][2] == "as_view")


def _view(view: Expr) -> Expr:
    """The view inside `login_required(view)` or `View.as_view()`."""
    while view[0] == CALL and (_is_class_view(view) or view[2]):
        view = view[1][1] if _is_class_view(view) else view[2][0]
    return view


def _pattern(call: Call) -> Expr | None:
    """Django's `path(...)`. The patterns of one list are one router, which is also what each of them evaluates to."""
    if not call.origin().startswith("django.") or not (target := call.written(1, "view")):
        return None
    holder = call.node.parent if call.node.parent and call.node.parent.type in ("list", "tuple") else call.node
    router = call.walker.out.router(call.walker.scope.key, holder.id)
    text, view = call.text(0, "route"), call.argument(1, "view")
    if call.name != "path":
        text = _without_regex(text)
    if last_name(target) in ("include", "urls") or target.type == "tuple":
        call.mark(marks.mount(router, _included(target, view), text))
    else:
        call.mark(marks.route(router, (ANY,), text, _view(view), actions=_VIEW_ACTIONS, is_sure=True))
    return router


def _included(target: Node, view: Expr) -> Expr:
    if target.type == "call" and view[0] == CALL and view[2]:
        target, view = parts(target.child_by_field_name("arguments"))[0], view[2][0]
    named = string_value(target) or (string_value(target.named_child(0)) if target.type == "tuple" else None)
    if named:
        return (IMPORT, named, "urlpatterns")
    if view[0] == MEMBER and view[2] == "urls":  # a REST framework router stands for its own URLs
        return either(view, view[1])
    return either(view, (MEMBER, view, "urlpatterns"), (MEMBER, (ELEMENT, view), "urlpatterns"))


def _without_regex(text: Expr) -> Expr:
    if text[0] == JOINED:
        return (JOINED, *map(_without_regex, text[1:]))
    if text[0] != TEXT:
        return text
    plain = _GROUP.sub(lambda group: f"{{{group[1] or 'value'}}}", text[1])
    return (TEXT, plain.removeprefix("^").removesuffix("$").replace("\\", ""))


def _register(call: Call) -> None:
    """Django REST framework's `router.register("users", UserViewSet)`."""
    if string_value(call.written(0, "prefix")) is not None and call.receiver != UNKNOWN:
        text, viewset = _without_regex(call.text(0, "prefix")), call.argument(1, "viewset")
        call.mark(marks.route(call.receiver, (ANY,), text, viewset, actions=_VIEWSET_ACTIONS))


CALLS: dict[str, Callable[[Call], Expr | None]] = {
    **dict.fromkeys(("FastAPI", "APIRouter", "Starlette", "Flask", "Quart", "Blueprint"), _router),
    **dict.fromkeys(("DefaultRouter", "SimpleRouter"), _router),
    **dict.fromkeys(("include_router", "register_blueprint", "mount"), _include),
    **dict.fromkeys(("add_api_route", "add_url_rule", "add_route"), _add_route),
    **dict.fromkeys(("path", "re_path", "url"), _pattern),
    "register": _register,
}
"""By the name that is called. A result replaces the call's own value."""
