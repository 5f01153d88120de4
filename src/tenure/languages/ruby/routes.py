"""The routes of a Rails application."""

import re
from itertools import takewhile
from typing import NamedTuple

import inflection
from tree_sitter import Node

from tenure.languages.builder import Builder, parts
from tenure.languages.paths import url_path
from tenure.languages.ruby.expressions import Call
from tenure.languages.ruby.requests import RubyRequests
from tenure.languages.ruby.tables import controller
from tenure.languages.sql.statements import HOLE
from tenure.languages.walker.annotations import mark
from tenure.model import marks
from tenure.model.summary import INSTANCE, JOINED, MEMBER, PLACED, TEXT, UNKNOWN, Expr

IN_ROUTES = "<routes>"
"""A template of PLACED: empty in a file that `draw` loads, and meaningless in any other."""

_VERBS = ("get", "post", "put", "patch", "delete", "options", "match")
_GROUPS = ("namespace", "scope", "controller", "member", "collection", "shallow")
# Each action's methods, whether it is about one record, and the end of its path.
_ACTIONS = {
    "index": (("GET",), False, ""),
    "new": (("GET",), False, "new"),
    "create": (("POST",), False, ""),
    "show": (("GET",), True, ""),
    "edit": (("GET",), True, "edit"),
    "update": (("PATCH", "PUT"), True, ""),
    "destroy": (("DELETE",), True, ""),
}
_OPTIONAL = re.compile(r"\([^()]*\)")
_PARAMETER = re.compile(r"[:*]([a-zA-Z_]\w*)")
_NAMEABLE = re.compile(r"[\w/-]+")
_MAX_ROUTES = 10_000


class Names(NamedTuple):
    """The parts of the names of routes, from which `order_path` and its like are made."""

    start: str = ""
    outside: str = ""
    member: str = ""
    collection: str = ""
    new: str = ""
    on: str = ""
    """`member` or `collection`, if the routes here are about one of these."""

    def of(self, own: str, on: str = "") -> str:
        ends = {"member": self.member, "collection": self.collection, "new": _joined("new", self.new)}
        return _joined(own, ends[on or self.on]) if (on or self.on) in ends else _joined(self.start, own)


class Group(NamedTuple):
    path: str = ""
    module: str = ""
    controller: str = ""
    member: str = ""
    """Inside a resource: the path of one record."""
    collection: str = ""
    outside: str = ""
    """The path without the resources in it, where shallow routes go."""
    is_shallow: bool = False
    actions: tuple[str, ...] = tuple(_ACTIONS)
    """Those of a resource that has no `only` or `except` of its own."""
    names: Names = Names()


class RubyRoutes(RubyRequests):
    def __init__(self, out: Builder) -> None:
        super().__init__(out)
        self._group = Group()
        self._is_drawing = False
        self._concerns: dict[str, Call] = {}
        self._steps = 0
        self._in_classes = self.macros["scope"]
        self.macros |= dict.fromkeys(
            (*_VERBS, *_GROUPS, "root", "resources", "resource", "concern", "concerns"), self._routing
        )
        self.macros |= dict.fromkeys(("draw", "append", "prepend"), self._draw)

    def _draw(self, call: Call) -> Expr | None:
        if not call.block or not call.receiver or not self.word(call.receiver).endswith("routes"):
            return None
        before, self._is_drawing = self._is_drawing, True
        self.run_block(call.block)
        self._is_drawing = before
        return UNKNOWN

    def _routing(self, call: Call) -> Expr | None:
        if call.name in _VERBS and not self._is_drawing:
            self.request(call, call.name)
        if call.receiver or (self.scope.holder and not self._is_drawing):
            return self._in_classes(call) if call.name == "scope" else None
        self._steps += 1  # a block is walked for each resource or concern that has it, so nesting multiplies
        if self._steps > _MAX_ROUTES:
            self.out.problem = self.out.problem or f"more than {_MAX_ROUTES:,} routes"
            return UNKNOWN
        names = self.literals(*call.arguments)
        if call.name in _GROUPS:
            if not call.block:
                return None
            self._inside(self._grouped(call, self._written(call.arguments[0]) if call.arguments else ""), call)
        elif call.name == "concern":
            self._concerns |= dict.fromkeys(names, call)
        elif call.name == "concerns":
            self._use_concerns(self._group, names)
        elif call.name.startswith("resource"):
            for name in takewhile(lambda _: self._steps <= _MAX_ROUTES, names):
                self._resource(call, name)
        else:
            is_computed = call.arguments and not names and (self._is_drawing or call.arguments[0].type == "string")
            self._route(call, [self._written(call.arguments[0])] if is_computed and call.name != "root" else names)
            return None
        return UNKNOWN if self._is_drawing or call.block else None

    def _option(self, call: Call, key: str, default: str = "") -> str:
        given = self.literal(call.options.get(key))
        return default if given is None else given

    def _written(self, path: Node) -> str:
        """A path, with a hole for each part that is computed."""
        if path.type == "string":
            return self.spelled(path)
        return self.literal(path) or ("" if path.type in ("nil", "hash", "hash_splat_argument") else HOLE)

    def _own_path(self, call: Call, default: str) -> str:
        given = call.options.get("path")
        return self._written(given) if given and given.type != "nil" else default

    def _inside(self, group: Group, call: Call) -> None:
        outer, self._group = self._group, group
        self.run_block(call.block)
        self._group = outer

    def _use_concerns(self, group: Group, names: list[str]) -> None:
        for name in names:
            if concern := self._concerns.pop(name, None):
                self._inside(group, concern)
                self._concerns[name] = concern

    def _is_shallow(self, call: Call) -> bool:
        given = call.options.get("shallow")
        return given.type == "true" if given else self._group.is_shallow or call.name == "shallow"

    def _grouped(self, call: Call, name: str) -> Group:
        group = self._group
        if call.name in ("member", "collection"):
            path = group.member if call.name == "member" else group.collection
            return group._replace(path=path, names=group.names._replace(on=call.name))
        if call.name == "controller":
            return group._replace(controller=name)
        path, named = self._own_path(call, name), self._option(call, "as", name * (call.name == "namespace"))
        outside = _joined(group.names.outside, self._option(call, "shallow_prefix", named))
        return group._replace(
            path=url_path(group.path, path),
            outside=url_path(group.outside, self._option(call, "shallow_path", path)),
            module=url_path(group.module, self._option(call, "module", name * (call.name == "namespace"))),
            controller=self._option(call, "controller", group.controller),
            is_shallow=self._is_shallow(call),
            actions=self._actions(call),
            names=group.names._replace(start=_joined(group.names.start, named), outside=outside),
        )

    def _actions(self, call: Call) -> tuple[str, ...]:
        if "only" not in call.options and "except" not in call.options:
            return self._group.actions
        only, excepted = (self.literals(call.options.get(key)) for key in ("only", "except"))
        return tuple(each for each in _ACTIONS if each not in excepted and ("only" not in call.options or each in only))

    def _resource(self, call: Call, name: str) -> None:
        outer, is_many, is_shallow = self._group, call.name == "resources", self._is_shallow(call)
        segment, key = self._own_path(call, name), self._option(call, "param", "id")
        many = url_path(outer.path, segment)
        start = url_path(outer.outside, segment) if is_shallow and is_many else many
        group = Group(
            url_path(start, f":{inflection.singularize(name)}_{key}") if is_many else many,
            url_path(outer.module, self._option(call, "module")),
            self._option(call, "controller", name if is_many else inflection.pluralize(name)),
            url_path(start, f":{key}") if is_many else many,
            many,
            outer.outside,
            is_shallow,
            outer.actions,
            _resource_names(outer.names, self._option(call, "as", name), is_many, is_shallow),
        )
        for action in self._actions(call):
            if is_many or action != "index":
                methods, is_one, end = _ACTIONS[action]
                path = url_path(group.member if is_one else many, end)
                handler = _handler(group, group.controller, action)
                self._add(call, methods, path, handler)
                named = group.names.of(end, "member") if is_one else group.names.of("", end or "collection")
                self.name_route(methods, named, handler)
        self._use_concerns(group, self.literals(call.options.get("concerns")))
        self._inside(group, call)

    def _route(self, call: Call, paths: list[str]) -> None:
        group, to, option = self._group, self._option(call, "to"), self._option(call, "on")
        if call.name == "root":
            to, paths = to or "".join(paths), [""]
        elif not call.arguments:  # `get "path" => "users#show"`
            for pair in parts(call.node.child_by_field_name("arguments"))[:1]:
                is_path = pair.children[0].type in ("string", "simple_symbol", "delimited_symbol")
                paths = [self._written(pair.children[0])] if is_path else []
                to = self.literal(pair.child_by_field_name("value")) or "#"
        elif self.literal(call.arguments[0]) == "":
            paths = [""]
        if "to" in call.options and not to:  # a redirect, or a Rack application
            to = "#"
        listed = self.literals(call.options.get("via")) if call.name == "match" else [call.name.replace("root", "get")]
        methods = tuple(marks.ANY if each == "all" else each.upper() for each in listed) or (marks.ANY,)
        start = {"member": group.member, "collection": group.collection, "new": url_path(group.collection, "new")}
        for path in paths:
            # With nothing else to go by, `get "photos/search"` names its own controller and action.
            above, _, last = _OPTIONAL.sub("", path).strip("/").rpartition("/")
            cls, is_given, action = to.rpartition("#")
            if not is_given:
                cls = self._option(call, "controller", group.controller or above)
                action = action or self._option(call, "action", last.replace("-", "_"))
            whole = url_path(start.get(option, group.path), self._own_path(call, path))
            handler = _handler(group, cls, action)
            self._add(call, methods, whole, handler)
            if self._is_drawing or to or group.module or group.controller:  # or else it may be a test's request
                self._name(call, methods, path, handler)

    def _name(self, call: Call, methods: tuple[str, ...], path: str, handler: Expr) -> None:
        plain = path.strip("/") if _NAMEABLE.fullmatch(path) else ""
        default = "root" if call.name == "root" else plain.replace("/", "_").replace("-", "_")
        if own := self._option(call, "as", default * ("as" not in call.options)):
            self.name_route(methods, self._group.names.of(own, self._option(call, "on")), handler)

    def _add(self, call: Call, methods: tuple[str, ...], path: str, handler: Expr) -> None:
        self._steps += 1
        while (shorter := _OPTIONAL.sub("", path)) != path:
            path = shorter
        text: Expr = (TEXT, "/" + _PARAMETER.sub(r"{\1}", url_path(*path.split("/"))))
        if not self._is_drawing:
            text = (JOINED, (PLACED, IN_ROUTES), text)
        filters = marks.filters_of(*handler[1:]) if handler != UNKNOWN else UNKNOWN
        mark(self, call.place, marks.route(UNKNOWN, methods, text, handler, middleware=filters, is_sure=True))


def _handler(group: Group, name: str, action: str) -> Expr:
    """With no controller named, that is the one which is called like the namespace."""
    path = name[1:] if name.startswith("/") else url_path(group.module, name)
    return (MEMBER, (INSTANCE, controller(path), ()), action) if path and action else UNKNOWN


def _resource_names(outer: Names, name: str, is_many: bool, is_shallow: bool) -> Names:
    one = inflection.singularize(name) if is_many else name
    member = _joined(outer.outside if is_shallow and is_many else outer.start, one)
    collection = _joined(outer.start, name, "index" * (is_many and one == name))
    return Names(member, outer.outside, member, collection, _joined(outer.start, one), "" if is_many else "member")


def _joined(*words: str) -> str:
    return "_".join(filter(None, words))
