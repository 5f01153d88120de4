"""Put the resolved marks of all the files together into routes and tables. It is cheap, so it is always done whole."""

import re
from collections.abc import Mapping
from typing import Any

from tenure.graph.addresses import RouteTable
from tenure.model.marks import ANY, Router
from tenure.model.secrets import redact
from tenure.model.summary import Declared

Wired = tuple[str, tuple[str, str], tuple[str, str], int]
"""An edge from or to a route: its kind, the path and name of each end, and a line. A route's path is empty."""

_LABELS = ("prefix", "guard", "mount", "route", "methods", "table", "described", "request")
_MAX_PREFIXES = 64
_MAX_MOUNTS_DEEP = 16
# A constraint may hold a slash, so it ends where its brackets pair up. If they never do, it ends with its segment.
_IN_BRACES = r"(?:(?:\\.|[^\\{}]|\{(?:[^{}]|\{[^{}]*\})*\})*|[^/]*)"
_IN_PARENTHESES = r"(?:(?:\\.|[^\\()]|\((?:[^()]|\([^()]*\))*\))*|[^/]*)"
_PARAMETER = re.compile(
    r"<(?:[^<>]*:)?(\w+)>"
    rf"|\{{\*{{0,2}}(\w+)(?:[:=?]{_IN_BRACES})?\}}"
    rf"|(?<![\w}}]):(\w+)(?:\{{{_IN_BRACES}\}}|\({_IN_PARENTHESES}\))?[?*+]?"
)
_RANK = {"model": 3, "create": 2, "use": 1}


def wire(marks: Mapping[str, list[Any]]) -> tuple[list[tuple[str, Declared]], list[Wired]]:
    """The routes and tables, each with its path, and the edges of the routes. `marks` are by path."""
    by_label: dict[str, list[Any]] = {label: [] for label in _LABELS}
    for path, listed in marks.items():
        for owner, line, (label, *fields) in listed:
            by_label[label].append((path, owner, line, *fields))
    routes, edges = _routes(by_label)
    if by_label["described"] or by_label["request"]:
        table = RouteTable(route[0] for _, route in routes)
        hosts = _describe(by_label["described"], table, routes, edges)
        for path, owner, line, method, address, is_foreign in by_label["request"]:
            if name := table.requested(method, address, hosts, may_be_foreign=is_foreign):
                edges.append(("calls", (path, owner), ("", name), line))
    return [*routes, *_tables(by_label["table"])], edges


def _describe(
    marks: list[Any], table: RouteTable, routes: list[tuple[str, Declared]], edges: list[Wired]
) -> dict[str, set[str]]:
    """Add the described routes that are not there yet, and give those that each host serves."""
    hosts: dict[str, set[str]] = {}
    in_code = RouteTable(route[0] for _, route in routes) if marks else table
    for path, _, line, method, text, servers, doc in marks:
        urls = [_join(_join("", base), text) for _, base in servers]
        # A host such as `api.shop.example` often stands for `/api`, beside pages with the same paths.
        behind = [_join("/api", text) for host, base in servers if host.startswith("api.") and not base.strip("/")]
        names = [name for url in behind for name in in_code.same(method, url)]
        names = names or [name for url in urls for name in table.same(method, url)]
        # A proxy may strip the base path, and a description may leave it to its reader.
        if not names and len(near := in_code.same(method, text, may_lack_start=not any(b for _, b in servers))) == 1:
            names = near
        edges += [("references", (path, ""), ("", name), line) for name in names]
        if not names:
            names = [f"route:{method} {urls[0]}"]
            table.add(names[0])
            routes.append((path, (names[0], "route", line, line, line, "", doc, "")))
        for host, _ in servers:
            hosts.setdefault(host, set()).update(names)
    return hosts


def _routes(marks: dict[str, list[Any]]) -> tuple[list[tuple[str, Declared]], list[Wired]]:
    prefixes = _Prefixes(marks["prefix"], marks["mount"])
    only = {(path, owner): methods for path, owner, _, methods in marks["methods"]}
    guards: dict[Router, list[tuple[str, str]]] = {}
    for _, _, _, router, middleware in marks["guard"]:
        guards.setdefault(router, []).extend(middleware)
    routes: dict[str, tuple[str, Declared]] = {}
    edges: list[Wired] = []
    for path, _, line, router, method, text, handler, middleware in marks["route"]:
        middleware = [*middleware, *(target for above in prefixes.above(router) for target in guards.get(above, ()))]
        for prefix in prefixes.of(router):
            url = _PARAMETER.sub(lambda found: f"{{{found[found.lastindex or 0]}}}", redact(_join(prefix, text)) or "/")
            for served in only.get(handler, [ANY]) if method == ANY else [method]:
                name = f"route:{served} {url}"
                home, _ = routes.setdefault(name, (path, _declared(name, "route", line)))
                at = line if home == path else 0  # an edge lies in the file of its route
                edges += [("handles", ("", name), handler, at)] if handler else []
                edges += [("calls", ("", name), target, at) for target in middleware if target != handler]
    return list(routes.values()), edges


class _Prefixes:
    def __init__(self, prefixes: list[Any], mounts: list[Any]) -> None:
        self._own = {router: text for _, _, _, router, text in prefixes}
        self._mounts: dict[Router, list[tuple[Router, str, bool]]] = {}
        for _, _, _, parent, child, text, replaces in mounts:
            self._mounts.setdefault(child, []).append((parent, text, replaces))
        self._known: dict[Router, list[str]] = {}

    def above(self, router: Router) -> list[Router]:
        """A router, and those on which it is mounted."""
        found = [router]
        for known in found:
            found += {parent: None for parent, _, _ in self._mounts.get(known, []) if parent not in found}
        return found

    def of(self, router: Router, depth: int = 0) -> list[str]:
        """Every prefix under which a router is served. One that nothing mounts is served at the root."""
        if router not in self._known:
            own = self._own.get(router, "")
            self._known[router] = []  # a circle of mounts adds nothing
            found = [
                _join(_join(above, text), "" if replaces else own)
                for parent, text, replaces in (self._mounts.get(router, []) if depth < _MAX_MOUNTS_DEEP else [])
                for above in self.of(parent, depth + 1)
            ]
            self._known[router] = sorted(set(found))[:_MAX_PREFIXES] or [_join("", own)]
        return self._known[router]


def _join(prefix: str, rest: str) -> str:
    return f"{prefix.rstrip('/')}/{rest.lstrip('/')}" if rest else prefix


def _tables(marks: list[Any]) -> list[tuple[str, Declared]]:
    """A table stands at its model, or else where it is created, or else at its first query. It is spelled as there."""
    best: dict[str, tuple[int, str, int, str]] = {}
    dropped = set()
    temporary = set()
    hiding = set()
    # Migrations run in the order of the numbers in their names.
    for path, _, line, name, event in sorted(marks, key=lambda mark: (_natural(mark[0]), mark[2])):
        rank = best.get(key := name.lower(), (0,))[0]
        if event == "temporary":
            temporary.add(key)
            hiding.add((path, key))
        elif event == "drop" and (path, key) in hiding:
            hiding.remove((path, key))  # what goes is the temporary table, not the one that it hid
        elif event == "drop":
            dropped.add(key)
        elif _RANK[event] > rank or (event == "create" and key in dropped and rank < _RANK["model"]):
            best[key] = (_RANK[event], path, line, name)
        if event == "create":
            dropped.discard(key)
    return [
        (path, _declared(name, "table", line))
        for key, (rank, path, line, name) in best.items()
        if rank == _RANK["model"] or not (key in dropped or (key in temporary and rank == _RANK["use"]))
    ]


def _natural(path: str) -> str:
    return re.sub(r"\d+", lambda digits: digits[0].zfill(20), path)


def _declared(name: str, kind: str, line: int) -> Declared:
    return (name, kind, line, line, line, "", "", "")
