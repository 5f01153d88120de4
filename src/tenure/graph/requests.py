"""The test files that request a route by its address. No edge shows that, so this reads them."""

import re
from collections.abc import Iterable, Iterator, Mapping

from tenure.graph.addresses import RouteTable, fixed_parts
from tenure.graph.selection import NearTest, Selection
from tenure.graph.view import Graph
from tenure.model.regex import regex
from tenure.repo import files
from tenure.repo.project import Project

MOST_ROUTES = 40
_MOST_FILES = 100
_MOST_BYTES = 1_000_000
_HOLE = "{}"
_HOLES = regex(r"\$?\{[^{}]*\}|%[sd]")
_ADDRESS = regex(r"""["'`]((?:https?://[^/\s"'`]+|\$?\{[\w.]+\})?)(/[^\s"'`]{0,300})["'`](\s*\+)?""")
_METHOD = regex(r"\b(get|post|put|patch|delete|head|options)\(\s*f?\Z", re.IGNORECASE)
_METHOD_WITHIN = 60
_SETTING = regex(r" /\{(?:_\w+|[A-Z][A-Z\d_]+|[\w.]*(?i:prefix|base_?(?:url|path)))\}/")
"""The start of a route that is named like a setting, not like a parameter. Tests mostly leave such a prefix empty."""


def with_requests(graph: Graph, project: Project, tests: Selection, routes: Mapping[str, int]) -> Selection:
    """Add the tests that request one of these routes, each of which is given by its id with its depth.

    Only a test that resolved edges show to be nearer goes before them.
    """
    if not routes or len(routes) > MOST_ROUTES or tests.others:
        return tests
    known = {test.path: test for test in tests.reached}
    requests = _Requests(routes)
    words = {word for id in routes for word in fixed_parts(id.partition(" ")[2])}
    # A test that starts a server imports nothing. In a large suite, such a one is not looked for.
    suite = graph.test_files().values() if tests.total <= _MOST_FILES else ()
    rest = sorted(path for path in suite if path not in known and graph.holds_tests(path))
    paths = sorted([*known, *rest], key=lambda path: (path not in known, not any(word in path for word in words)))
    first, size = [], 0
    for path in paths[:_MOST_FILES]:
        if graph.published:
            listed = graph.published.note("requested", path) or ()
            size += graph.published.note("size", path) or 0
            id = next((id for id in routes if id in listed), "")
        else:
            content = files.readable(project, path) or b""
            size += len(content)
            id = next(iter(requests.made_in(content.decode(errors="replace"))), "")
        if id:
            test = known.pop(path, NearTest(path, routes[id] + 1, False))
            first.append(test._replace(distance=min(test.distance, routes[id] + 1), route=id))
        if size > _MOST_BYTES:
            break
    furthest = max((test.distance for test in first), default=0)
    first += [known.pop(path) for path, test in list(known.items()) if test.resolved and test.distance < furthest]
    first.sort(key=lambda test: (test.distance, not test.route, test.route and test.path))
    return tests._replace(reached=[*first, *known.values()])


def requested_routes(graph: Graph, project: Project) -> Iterator[tuple[str, str]]:
    """Each test file with each route that it requests."""
    requests = _Requests(routes := [route.id for route in graph.wired("route")])
    for file in graph.files() if routes else ():
        if file.is_test:
            content = (files.readable(project, file.path) or b"").decode(errors="replace")
            yield from ((file.path, id) for id in requests.made_in(content))


class _Requests:
    """Finds the addresses of some routes in texts."""

    def __init__(self, ids: Iterable[str]) -> None:
        self._ends = {id: "/" + "".join(fixed_parts(id.partition(" ")[2])[-1:]) for id in ids}
        self._table = RouteTable(self._ends, with_tails=True)

    def made_in(self, content: str) -> list[str]:
        wanted = [id for id, end in self._ends.items() if end in content]
        found = {
            route.id
            for method, is_tail, address in (set(_addresses(content)) if wanted else ())
            for route, skipped, fixed in self._table.fitting(method, address)
            # After a computed prefix, only the end of the address is known.
            if is_tail or not skipped or (skipped == 1 and _SETTING.search(route.id))
            if fixed or (method and not skipped)
        }
        return [id for id in wanted if id in found]


def _addresses(content: str) -> Iterator[tuple[str, bool, str]]:
    """Each with its method, if that is plain, and whether it follows a computed prefix."""
    for found in _ADDRESS.finditer(content):
        verb = _METHOD.search(content, max(found.start() - _METHOD_WITHIN, 0), found.start())
        address = found[2] + (_HOLE if found[3] and found[2].endswith("/") else "")
        yield verb[1].upper() if verb else "", "{" in found[1], _HOLES.sub(_HOLE, address).partition("?")[0]
