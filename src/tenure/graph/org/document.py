"""Turn a working tree's graph into its published form. Names and places go in; bodies and values do not."""

import re
from collections.abc import Iterator, Mapping, Sequence
from functools import cache

from tenure.graph.broken import package_uses
from tenure.graph.org.offers import offers_of
from tenure.graph.org.outside import outside_requests, outside_uses
from tenure.graph.requests import requested_routes
from tenure.graph.view import Graph, module_name
from tenure.model.graph import DELEGATES, Symbol
from tenure.model.manifest import Manifest
from tenure.model.secrets import redact
from tenure.repo import files, heads, trees
from tenure.repo.project import Project
from tenure.store import published_format as stored
from tenure.store.published_format import LONGEST_KEY, Document

_LONGEST_TEXT = 2_000
_LOOSE_KINDS = ("guess", "missing", "package", DELEGATES)
_DATA = ("variable", "field", "property")
# A signature may be cut off inside a string.
_STRING = re.compile(r"""(?P<before>=\s*\w{0,2})?(?P<quote>"{3}|'{3}|["'`])(?:\\.|(?!(?P=quote)).)*(?:(?P=quote)|$)""")


def document_of(
    project: Project,
    graph: Graph,
    manifests: Sequence[Manifest],
    summary: str,
    deprecated: Mapping[str, str | None],
) -> Document:
    """Every list is sorted, so that the same tree gives the same document."""
    head = heads.head_of(project, stored.MOST_ANCESTORS)
    sources = graph.source_rows()
    file_at = {row[0]: at for at, row in enumerate(sources)}
    own = graph.symbols_by_id(file_at).values()
    symbols = sorted([*own, *graph.symbols()], key=lambda each: (each.id.startswith(("route:", "table:")), each.path))
    safe = cache(_safe)
    rows: dict[str, stored.Symbol] = {}
    at: dict[str, int] = {}
    positions: dict[str, int] = {}
    for symbol in symbols:
        # A route's path may hold a token, and two that differ only there become one.
        id = safe(symbol.id) if symbol.kind == "route" else symbol.id
        rows.setdefault(id, _symbol(symbol, file_at[symbol.path], id))
        at[symbol.id] = positions.setdefault(id, len(positions))
    by_key = {node.key: at[node.id] for path in ("", *file_at) for node in graph.nodes_in(path) if node.id in at}
    modules, exports, results = offers_of(graph, manifests)
    offered = [file.path for file in graph.files() if modules and graph.is_source(file.path) and not file.is_test]
    edges = {
        (by_key[source], by_key[target], kind, line)
        for source, target, kind, line in graph.links_from(by_key)
        if target in by_key
    }
    ends = {
        (at[end.source], kind, safe(end.name), safe(end.detail), end.line)
        for kind in _LOOSE_KINDS
        for path in file_at
        for end in graph.loose_in(kind, path)
    }
    uses = {
        (at[id], line, kind, safe(module), names)
        for id, line, kind, module, names in outside_uses(graph)
        if id in at and max(map(len, (safe(module), *names))) <= LONGEST_KEY
    }
    requests = {
        (at[id], line, method[:LONGEST_KEY], safe(address))
        for id, line, method, address in outside_requests(graph)
        if id in at and len(safe(address)) <= LONGEST_KEY
    }
    of_packages = {
        (at[id], line, kind, safe(package))
        for package in graph.packages()
        for id, line, kind, _ in package_uses(graph, package)
        if id in at
    }
    listed = graph.listing.paths
    sizes = {path: found[2] for path, found in zip(listed, files.statuses(project, listed), strict=True) if found}
    return Document(
        stored.FORMAT,
        stored.VERSION,
        name=_safe(project.root.name),
        summary=_safe(summary),
        commit=head.commit,
        committed_at=head.committed_at,
        dirty=bool(head.commit) and _differs(project, graph, head.commit),
        ancestors=head.ancestors,
        files=[stored.File(*row[:2], bool(row[2]), row[3], _safe(row[4]), sizes.get(row[0], 0)) for row in sources],
        symbols=list(rows.values()),
        edges=[stored.Edge(*row) for row in sorted(edges)],
        loose_ends=[stored.LooseEnd(*row) for row in sorted(ends)],
        paths=sorted(sizes),
        left_out=dict(sorted(graph.listing.left_out)),
        unread={path: _safe(reason) for path, reason in graph.unread()},
        unread_names=dict(_unread_names(project, graph)),
        manifests=list(map(_manifest, manifests)),
        deprecated={_safe(id): to and _safe(to) for id, to in sorted(deprecated.items())},
        modules={key: paths for key, paths in modules.items() if len(key) <= LONGEST_KEY},
        exports=exports,
        results={path: results(path) for path in offered if results(path)},
        uses=[stored.Use(*row) for row in sorted(uses)],
        package_uses=[stored.PackageUse(*row) for row in sorted(of_packages)],
        requests=[stored.Request(*row) for row in sorted(requests)],
        test_requests=[stored.TestRequest(file_at[path], at[id]) for path, id in requested_routes(graph, project)],
    )


def _differs(project: Project, graph: Graph, commit: str) -> bool:
    """Whether a source file was edited, added or deleted. Git may have changed its line ends on the way out."""
    committed = trees.blob_ids(project, commit)
    sources = [path for path in committed if graph.is_source(path)]
    return None in files.statuses(project, sources) or any(
        files.blob_id((files.readable(project, file.path) or b"").replace(b"\r\n", b"\n")) != committed.get(file.path)
        for file in graph.files()
        if file.digest != committed.get(file.path)
    )


def _symbol(symbol: Symbol, file: int, id: str) -> stored.Symbol:
    name = "" if id == symbol.path else id.removeprefix(f"{symbol.path}::")
    lines = symbol.line, symbol.first_line, symbol.last_line
    return stored.Symbol(file, name, symbol.kind, *lines, _signature(symbol), _safe(symbol.doc), symbol.fingerprint)


def _signature(symbol: Symbol) -> str:
    """No rule tells a secret from another string, so the strings in a value or a default are all left out."""
    start = symbol.signature.find("=")
    if start < 0:
        return _safe(symbol.signature)

    def blank(found: re.Match[str]) -> str:
        is_value = found["before"] or symbol.kind in _DATA or symbol.signature.count("(", start, start + found.start())
        is_empty = found[0].endswith(found["quote"] * 2) and len(found[0]) == found.end("quote") - found.start() + 1
        return f"{found['before'] or ''}{found['quote']}…{found['quote']}" if is_value and not is_empty else found[0]

    return _safe(symbol.signature[:start] + _STRING.sub(blank, symbol.signature[start:]))


def _manifest(manifest: Manifest) -> stored.Manifest:
    return stored.Manifest(
        manifest.path,
        manifest.language,
        _safe(manifest.name),
        _safe(manifest.description),
        _safe(manifest.requires),
        [(_safe(each.name), _safe(each.version), each.dev, each.path, each.optional) for each in manifest.dependencies],
        [(_safe(name), _safe(target)) for name, target in manifest.entry_points],
        [(purpose, _safe(line), _safe(runs)) for purpose, line, runs in manifest.commands],
    )


def _unread_names(project: Project, graph: Graph) -> Iterator[tuple[str, list[str]]]:
    """Which of the graph's names stand in each file that was not wholly understood."""
    known = {*graph.leaves(), *graph.packages()}
    known |= {word for file in graph.files() for word in module_name(file.path).split(".")}
    for path, _ in graph.blind_spots():
        if (content := files.readable(project, path)) is not None:
            words = re.findall(r"[\w$]+", content.replace(b"\0", b"").decode(errors="replace"))
            yield path, sorted(known.intersection(words))


def _safe(text: str) -> str:
    return redact(text)[:_LONGEST_TEXT].replace("\0", "").encode(errors="replace").decode()
