"""The test files that request a route by its address. No edge shows that, so this reads them."""

import re
from collections.abc import Iterator, Mapping, Sequence

from tenure.graph.selection import NearTest, Selection
from tenure.graph.view import Graph
from tenure.repo import files
from tenure.repo.project import Project

MOST_ROUTES = 40
_MOST_FILES = 100
_MOST_BYTES = 1_000_000
_HOLE = "{}"
_HOLES = re.compile(r"\$?\{[^{}]*\}|%[sd]")
_ADDRESS = re.compile(r"""["'`]((?:https?://[^/\s"'`]+|\$?\{[\w.]+\})?)(/[^\s"'`]{0,300})["'`](\s*\+)?""")
_METHOD = re.compile(r"\b(get|post|put|patch|delete|head|options)\(\s*f?\Z", re.IGNORECASE)
_METHOD_WITHIN = 60
_SETTING = re.compile(r" /\{(?:_\w+|[A-Z][A-Z\d_]+|[\w.]*(?i:prefix|base_?(?:url|path)))\}/")
"""The start of a route that is named like a setting, not like a parameter. Tests mostly leave such a prefix empty."""


def with_requests(graph: Graph, project: Project, tests: Selection, routes: Mapping[str, int]) -> Selection:
    """Add the tests that request one of these routes, each of which is given by its id with its depth.

    Only a test that resolved edges show to be nearer goes before them.
    """
    if not routes or len(routes) > MOST_ROUTES or tests.others:
        return tests
    known = {test.path: test for test in tests.reached}
    patterns = {id: _segments(id.partition(" ")[2]) for id in routes}
    words = {word for pattern in patterns.values() for word in pattern if word and word != _HOLE}
    # A test that starts a server imports nothing. In a large suite, such a one is not looked for.
    suite = graph.test_files().values() if tests.total <= _MOST_FILES else ()
    rest = sorted(path for path in suite if path not in known and graph.holds_tests(path))
    paths = sorted([*known, *rest], key=lambda path: (path not in known, not any(word in path for word in words)))
    first, size = [], 0
    for path in paths[:_MOST_FILES]:
        if graph.published:
            listed = graph.published.note("requested", path) or ()
            size += graph.published.note("size", path) or 0
            id = next((id for id in patterns if id in listed), "")
        else:
            content = files.readable(project, path) or b""
            size += len(content)
            id = next(_requested(content.decode(errors="replace"), patterns), "")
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
    patterns = {route.id: _segments(route.id.partition(" ")[2]) for route in graph.wired("route")}
    for file in graph.files() if patterns else ():
        if file.is_test:
            content = (files.readable(project, file.path) or b"").decode(errors="replace")
            yield from ((file.path, id) for id in _requested(content, patterns))


def _requested(content: str, patterns: Mapping[str, Sequence[str]]) -> Iterator[str]:
    """The routes that a text holds an address of."""
    ends = {id: next((word for word in reversed(pattern) if word != _HOLE), "") for id, pattern in patterns.items()}
    wanted = [id for id, word in ends.items() if f"/{word}" in content]
    addresses: dict[tuple[str, bool, str], None] = {}
    for found in _ADDRESS.finditer(content) if wanted else ():
        verb = _METHOD.search(content, max(found.start() - _METHOD_WITHIN, 0), found.start())
        address = found[2] + (_HOLE if found[3] and found[2].endswith("/") else "")
        addresses[verb[1].upper() if verb else "", "{" in found[1], address] = None
    offers = [(method, is_tail, _segments(address)) for method, is_tail, address in addresses]
    for id in wanted:
        served = id.removeprefix("route:").partition(" ")[0]
        for method, is_tail, given in offers:
            # After a computed prefix, only the end of the address is known.
            pattern = patterns[id][-len(given) :] if is_tail else patterns[id]
            if len(pattern) == len(given) + 1 and _SETTING.search(id):
                pattern = pattern[1:]
            is_telling = any(word not in ("", _HOLE) for word in pattern) or (method and pattern == patterns[id])
            is_alike = len(pattern) == len(given) and all(
                word == other or (word == _HOLE and other) for word, other in zip(pattern, given, strict=True)
            )
            if is_telling and is_alike and (served in (method, "ANY") or not method):
                yield id
                break


def _segments(address: str) -> list[str]:
    return _HOLES.sub(_HOLE, address).partition("?")[0].strip("/").split("/")
