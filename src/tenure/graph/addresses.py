"""Find the route that an address means. In both, `{name}` is a part that is not known."""

import re
from collections.abc import Collection, Iterable, Mapping
from typing import NamedTuple

from tenure.model.marks import ANY
from tenure.model.regex import regex
from tenure.model.words import HUMP

_HOLE = "{}"
_HOLES = regex(r"\{[^{}/]*\}|(?<=/):\w+")
_HOST = regex(r"(?:[\w{}]+:)?//([^/]*)")
_LOCAL = regex(r"(localhost|127\.0\.0\.1|0\.0\.0\.0|\[::1\])(:.*)?")
_SETTINGS = regex(r"(?::?\{[\w$]+\})+")
_QUERY = regex(r"[?#].*|(?<=[^/])\{\w*(?i:query|param|search|qs|filter)\w*\}$", re.DOTALL)
_GATEWAY = regex(r"api|rest|v\d[\w.]*")
_MAX_GATEWAY = 3
_MAX_TAIL_START = 20
_OURS = """agent ajax api app auth axios backend base client config custom default delete dev endpoint env expo fetch
fetcher get host hostname http instance internal json ky local next nuxt origin patch path port post prefix public put
react request requests rest root server site uri url use vite vue with"""
_OUR_WORDS = frozenset(_OURS.split())
"""A setting whose name has any other word, such as STRIPE_URL, may be another service's address."""


class _Route(NamedTuple):
    id: str
    method: str
    path: str


class Fit(NamedTuple):
    route: _Route
    skipped: int
    """How many parts at the start of the route the address lacks."""
    fixed: int
    """How many fixed parts the two share."""


class _Branch:
    """The routes whose paths start alike. Case is ignored, as ASP.NET and Express do."""

    def __init__(self) -> None:
        self.next: dict[str, _Branch] = {}
        self.ending: list[tuple[_Route, int]] = []
        """Each with how many parts at its start, such as `/api/v1`, were skipped on the way here."""


class RouteTable:
    def __init__(self, ids: Iterable[str] = (), *, with_tails: bool = False) -> None:
        """`with_tails`: an address may lack any start of a route, and not only a gateway's."""
        self._with_tails = with_tails
        self._root = _Branch()
        for id in ids:
            self.add(id)

    def add(self, id: str) -> None:
        route = _Route(id, *id.removeprefix("route:").split(" ", 1))
        segments = _segments(route.path.lower())
        for skipped in range(min(len(segments), _MAX_TAIL_START if self._with_tails else _MAX_GATEWAY) + 1):
            if skipped and not (self._with_tails or _GATEWAY.fullmatch(segments[skipped - 1])):
                break
            branch = self._root
            for segment in segments[skipped:]:
                branch = branch.next.get(segment) or branch.next.setdefault(segment, _Branch())
            branch.ending.append((route, skipped))

    def same(self, method: str, path: str, *, may_lack_start: bool = False) -> list[str]:
        """The routes that differ from this one in the names of parameters or a closing slash, if at all."""
        branch: _Branch | None = self._root
        for segment in _segments(path.lower()):
            branch = branch and branch.next.get(segment)
        found = [route for route, skipped in (branch.ending if branch else ()) if may_lack_start or not skipped]
        return [route.id for route in found if route.method == method] or [r.id for r in found if r.method == ANY]

    def requested(
        self, method: str, address: str, hosts: Mapping[str, Collection[str]], *, may_be_foreign: bool
    ) -> str:
        """The one route that fits a request best, if any. `hosts` has the routes that each is known to serve."""
        path, among = _QUERY.sub("", address), None
        if host := _HOST.match(path):
            path = path[host.end() :]
            if _SETTINGS.fullmatch(host[1]):
                path = host[1] + path
            elif not _LOCAL.fullmatch(host[1]):
                among = hosts.get(host[1].lower(), ())
        settings = _SETTINGS.match(path)
        if settings:
            words = {word.lower() for name in re.findall(r"\w+", settings[0]) for word in HUMP.split(name) if word}
            if may_be_foreign or not words <= _OUR_WORDS:
                return ""
            path = path[settings.end() :]
        fits: dict[tuple[int, bool, bool], list[str]] = {}
        for route, skipped, fixed in self.fitting(method, path):
            is_telling = fixed or (not settings and _segments(route.path) == _segments(path))
            if is_telling and (settings or not skipped) and (among is None or route.id in among):
                rank = (fixed, route.method == method, bool(method) and route.path.endswith("/") == path.endswith("/"))
                fits.setdefault(rank, []).append(route.id)
        best = fits[max(fits)] if fits else []
        return best[0] if len(best) == 1 else ""

    def meant(self, method: str, path: str) -> list[str]:
        """The routes that a person may mean: those of this very shape, or else those that a real address fits."""
        fits = [fit for fit in self.fitting(method, path) if not fit.skipped]
        found = [fit.route for fit in fits if fit.fixed == len(fixed_parts(path))] or [fit.route for fit in fits]
        return [route.id for route in found if route.method == method] or [route.id for route in found]

    def fitting(self, method: str, path: str) -> list[Fit]:
        """The method may be empty. An unknown part fits only a parameter."""
        level = [(self._root, 0)]
        for segment in _segments(path.lower()):
            level = [
                (branch.next[key], fixed + (key != _HOLE))
                for branch, fixed in level
                for key in {segment, _HOLE}
                if key in branch.next
            ]
        fits = (Fit(route, skipped, fixed) for branch, fixed in level for route, skipped in branch.ending)
        return [fit for fit in fits if not method or fit.route.method in (method, ANY)]


def at_any_host(address: str) -> str:
    """An address as `requested` takes it from another service: no query, and any host or setting is an unknown base."""
    path = _QUERY.sub("", address)
    start = _HOST.match(path)
    rest = path[start.end() :] if start else path
    settings = _SETTINGS.match(rest)
    return "{base}" + rest[settings.end() if settings else 0 :] if start or settings else path


def fixed_parts(path: str) -> list[str]:
    """An address fits a route only if it has the last of the route's."""
    return [segment for segment in _segments(path) if segment != _HOLE]


def _segments(path: str) -> list[str]:
    return [segment for segment in _HOLES.sub(_HOLE, path).split("/") if segment]
