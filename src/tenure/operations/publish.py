"""Send a repository's graph to its base on a server. The same operation receives it there."""

from dataclasses import dataclass
from os.path import expanduser
from pathlib import Path
from typing import TYPE_CHECKING, Literal

from tenure.bases.hosted import HostedBase
from tenure.model.errors import InvalidInputError
from tenure.model.nouns import counted
from tenure.model.published import Publication
from tenure.operations.declare import operation, option
from tenure.operations.workspace import Workspace

if TYPE_CHECKING:
    from tenure.store.published_format import Document

_LONGEST_GRAPH = 44_000_000
_PATIENCE = 300


@dataclass(frozen=True)
class PublishRequest:
    """Publish this repository's graph to its base on a server, for structural questions over REST and `impact --org`.

    It holds names, places, signatures and the opening of each doc comment, and no source bodies. Run it from CI on the
    main branch. A base that already has the graph of a later commit keeps it.
    """

    base: str | None = option(
        "The base's address, or the name that it is followed under. By default TENURE_URL, or the only followed base.",
        metavar="BASE",
        reach="local",
    )
    output: str | None = option("Write the graph to this file, and send nothing.", metavar="FILE", reach="local")
    force: bool = option("Replace the graph of a later commit too.", False)
    graph: str | None = option(
        "What `output` wrote, in Base64, to publish instead of the working tree. A server needs it.",
        metavar="BASE64",
        longest=_LONGEST_GRAPH,
    )


@dataclass(frozen=True)
class PublishResult:
    status: Literal["published", "unchanged", "behind", "written"]
    """`behind`: the base keeps the graph of a later commit."""
    to: str
    """The base's name, or the file."""
    commit: str
    """That of the graph which was offered. The counts are its too."""
    files: int
    symbols: int
    edges: int
    bytes: int
    published: Publication | None
    """What the base has now."""

    def render(self) -> str:
        counts = [counted(self.files, "file"), counted(self.symbols, "symbol"), counted(self.edges, "edge")]
        size = f"{', '.join(counts)} ({-(-self.bytes // 1000):,} kB)"
        if not self.published:
            return f"Wrote {self.to}: {size}."
        if self.status == "behind":
            return (
                f"Not published: {self.to} has the graph of {self.published.shown}, which is later than "
                f"{self.commit[:12]}. To go back, give --force."
            )
        if self.status == "unchanged":
            return f"{self.to} already has this graph, of {self.published.shown}."
        return f"Published {self.published.shown} to {self.to}: {size}."


@operation("publish", PublishRequest, effect="writes", reach="everywhere")
def publish(workspace: Workspace, request: PublishRequest) -> PublishResult:
    project = workspace.project
    if isinstance(project, HostedBase):
        return _receive(project, request)
    if project.is_served:
        raise InvalidInputError("This base is a working tree, and has its own graph.", "Publish to another base.")
    if request.output is None:
        return _send(workspace, request)
    if request.base or request.graph:
        raise InvalidInputError("`output` writes the working tree's graph, and sends nothing.", "Give it alone.")
    from tenure.store.published_format import pack

    document = _document(workspace)
    packed = pack(document)
    Path(expanduser(request.output)).write_bytes(packed)
    return PublishResult("written", request.output, *_counts(document), len(packed), None)


def _send(workspace: Workspace, request: PublishRequest) -> PublishResult:
    from base64 import b64encode

    from tenure.following.client import address_of, connect
    from tenure.operations.organisation import understood
    from tenure.store.published_format import pack

    with connect(address_of(workspace.project, request.base), _PATIENCE) as client:
        graph = request.graph or b64encode(pack(_document(workspace))).decode()
        return understood(client.call("publish", {"graph": graph, "force": request.force}), PublishResult)


def _document(workspace: Workspace) -> "Document":
    from tenure.briefing.identity import opening_of
    from tenure.graph import open_graph
    from tenure.graph.manifests import project_manifests
    from tenure.graph.org.document import document_of
    from tenure.learning.deprecations.marks import marked_in_code

    project = workspace.project
    with open_graph(project, workspace.progress) as graph:
        if not any(graph.is_source(file.path) for file in graph.files()):
            raise InvalidInputError(f"{project.root} has no source files to publish.", "See `tenure index`.")
        manifests = project_manifests(project, graph.listing)
        for problem in (problem for manifest in manifests for problem in manifest.problems):
            workspace.warn(problem)
        deprecated = {mark.id: mark.replacement for mark in marked_in_code(project, graph)}
        return graph.steadily(lambda: document_of(project, graph, manifests, opening_of(project, graph), deprecated))


def _receive(base: HostedBase, request: PublishRequest) -> PublishResult:
    from base64 import b64decode

    from tenure.graph.org.receiving import receive

    if not request.graph:
        raise InvalidInputError("publish needs `graph`.", "Run `tenure publish` in the repository, which sends it.")
    try:
        packed = b64decode("".join(request.graph.split()), validate=True)
    except ValueError as error:
        raise InvalidInputError("`graph` is not Base64.", "Encode the file of `tenure publish --output`.") from error
    status, published, document = receive(base, packed, force=request.force)
    return PublishResult(status, base.row.name, *_counts(document), len(packed), published)


def _counts(document: "Document") -> tuple[str, int, int, int]:
    files = sum(not symbol.name for symbol in document.symbols)
    return document.commit, files, len(document.symbols) - files, len(document.edges)
