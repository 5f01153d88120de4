"""What someone may have meant by a name that the graph does not have."""

import posixpath
import re
from difflib import SequenceMatcher, get_close_matches

from tenure.graph.manifests import manifests_of
from tenure.graph.view import Graph
from tenure.model.commands import command
from tenure.model.manifest import package_key
from tenure.repo.project import Project

_SHOWN = 8
_LONGEST_COMPARED = 200


def nearest(graph: Graph, name: str) -> tuple[str, list[str]]:
    """What to do next, and the names that are most like this one."""
    name = name[-_LONGEST_COMPARED:]
    if wired := re.match(r"(route|table):|(?:[A-Za-z]+ )?/", name):
        kind = wired[1] or "route"
        ids = [symbol.id for symbol in graph.wired(kind)]
        found = get_close_matches(name if wired[1] else f"route:{name}", ids, _SHOWN, 0.7)
        listing = command(f"{kind}s")
        otherwise = f"List them with {listing}." if wired[1] else f"Give a path inside the project, or see {listing}."
        return ("Did you mean:" if found else otherwise), found
    found = _paths(graph, name) if "::" not in name and re.search(r"/|\.\w{1,4}$", name) else []
    found += _symbols(graph, name) if "::" in name or "/" not in name else []
    return ("Did you mean:" if found else "`explore` with no name lists the project's parts."), found[:_SHOWN]


def _paths(graph: Graph, name: str) -> list[str]:
    paths = {*graph.listing.paths, *map(posixpath.dirname, graph.listing.paths)}
    close = set(get_close_matches(posixpath.basename(name), {posixpath.basename(path) for path in paths}, 3, 0.8))
    return _by_likeness(name, [path for path in paths if posixpath.basename(path) in close], graph)


def _symbols(graph: Graph, name: str) -> list[str]:
    wanted = _folded(re.split(r"[.:]", name)[-1])
    leaves: dict[str, list[str]] = {}
    for leaf in graph.leaves():
        leaves.setdefault(_folded(leaf), []).append(leaf)
    close = get_close_matches(wanted, leaves, _SHOWN, 0.75)
    close += sorted((leaf for leaf in leaves if len(wanted) > 3 and wanted in leaf), key=lambda x: (len(x), x))[:_SHOWN]
    ids = {symbol.id for key in close for leaf in leaves[key] for symbol in graph.named(leaf)[:200]}
    return _by_likeness(name, sorted(ids), graph)


def _by_likeness(name: str, ids: list[str], graph: Graph) -> list[str]:
    words = len(re.split(r"::|[./]", name))

    def rank(id: str) -> tuple[float, str]:
        tail = ".".join(re.split(r"::|[./]", id)[-words:])
        likeness = SequenceMatcher(None, _folded(re.sub(r"::|/", ".", name)), _folded(tail)).ratio()
        return 0.1 * graph.is_test(id.partition("::")[0]) - likeness, id

    return sorted(ids, key=rank)


def _folded(name: str) -> str:
    return name.casefold().replace("_", "")


def is_declared(graph: Graph, project: Project, package: str) -> bool:
    """Whether a manifest asks for this package."""
    wanted = {package, package_key(package)}
    return any(each.name in wanted for manifest in manifests_of(graph, project) for each in manifest.dependencies)
