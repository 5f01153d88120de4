"""Build the index, and export it."""

from collections import Counter
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from posixpath import basename, splitext
from typing import Any

from tenure.graph import Graph, open_graph
from tenure.languages import LANGUAGES, language_of
from tenure.model.graph import Skipped
from tenure.model.nouns import counted
from tenure.model.secrets import is_secret_file
from tenure.operations.declare import operation, option
from tenure.operations.results import Export
from tenure.operations.workspace import Workspace
from tenure.repo import files
from tenure.search.shelves import is_written

_SHOWN = 12
_SUFFIXES_SHOWN = 5
_NEVER_SOURCE = ("__pycache__/", "_cache/", ".egg-info/")


@dataclass(frozen=True)
class IndexRequest:
    """Index, and list the files left out. Rarely needed: answers catch up with your edits."""

    full: bool = option("Rebuild from nothing.", False)


@dataclass(frozen=True)
class IndexResult:
    files: int
    symbols: int
    edges: int
    skipped: list[Skipped]
    partial: list[Skipped]
    """The files that were only partly understood."""
    text_files: int = 0
    """How many files no parser reads, so that only `search` knows them. Media, archives and lock files do not count."""
    text_share: float = 0.0
    """Those, as a part of `files` and `text_files` together."""
    text_suffixes: dict[str, int] = field(default_factory=dict)
    """Their number for each suffix, or name if there is none. The commonest come first."""

    def render(self) -> str:
        suffixes = ", ".join(suffix for language in LANGUAGES for suffix in language.suffixes)
        lines = [
            f"Indexed {counted(self.files, 'file')}: {counted(self.symbols, 'symbol')}, {counted(self.edges, 'edge')}."
            if self.files
            else f"There is nothing to index: no source files were found ({suffixes})."
        ]
        if self.text_files:
            common = [f"{count:,} {suffix}" for suffix, count in self.text_suffixes.items()]
            kinds = ", ".join(common[:_SUFFIXES_SHOWN] + ["..."] * (len(common) > _SUFFIXES_SHOWN))
            share = f"{self.text_share:.0%}" if 0.01 <= self.text_share <= 0.99 else f"{self.text_share * 100:.4g}%"
            lines.append(f"Searchable as text only: {counted(self.text_files, 'file')}, {share} of all ({kinds}).")
        return "\n".join([*lines, *_listed("Skipped", self.skipped), *_listed("Partly read", self.partial)])


def _listed(title: str, items: list[Skipped]) -> list[str]:
    if not items:
        return []
    common = Counter(item.reason for item in items)
    rarest_first = sorted(items, key=lambda item: common[item.reason])
    lines = [f"{title} ({len(items):,}):", *(f"  {path}: {reason}" for path, reason in rarest_first[:_SHOWN])]
    if rest := Counter(item.reason.partition(" at line")[0] for item in rarest_first[_SHOWN:]):
        counts = ", ".join(f"{count:,} {reason}" for reason, count in rest.most_common(4))
        lines.append(f"  and {rest.total():,} more ({counts}); the JSON result lists each")
    return lines


@operation("index", IndexRequest, tool="generate_snapshot", reach="tree", role="write")
def index(workspace: Workspace, request: IndexRequest) -> IndexResult:
    with open_graph(workspace.project, workspace.progress, rebuild=request.full) as graph:
        with ThreadPoolExecutor() as threads:  # git takes a while
            ignored = threads.submit(files.ignored, workspace.project)
            counts, parsed, unread = graph.counts(), graph.files(), graph.unread()
            read = {file.path for file in parsed}
            others = [path for path in graph.listing.paths if path not in read]
            folders = files.folders_among(workspace.project, others)
            known = {item.path.rstrip("/") for item in (*unread, *folders)}
            text = _text_suffixes(workspace, [path for path in others if path not in known])
        left_out = [*graph.listing.left_out, *ignored.result(), *folders]
        skipped = sorted([*unread, *(item for item in left_out if _may_hold_source(item.path))])
        partial = [Skipped(file.path, file.problem) for file in parsed if file.problem]
        share = round(text.total() / max(text.total() + len(parsed), 1), 4)
        return IndexResult(*counts, skipped, partial, text.total(), share, dict(text.most_common()))


def _text_suffixes(workspace: Workspace, paths: list[str]) -> Counter[str]:
    """By name alone: to open each file would make a project's data slow down its index."""
    written = [path for path in paths if is_written(path) and not is_secret_file(path)]
    present = (path for path, status in zip(written, files.statuses(workspace.project, written), strict=True) if status)
    return Counter(sorted(splitext(path)[1].lower() or basename(path) for path in present))


def _may_hold_source(path: str) -> bool:
    return not path.endswith(_NEVER_SOURCE) if path.endswith("/") else language_of(path) is not None


@dataclass(frozen=True)
class ExportGraphRequest:
    """Print every resolved edge inside the project, by path and line."""

    guesses: bool = option('Add the edges that match by name alone, marked "guess": true.', False)


@operation("export graph", ExportGraphRequest, reach="everywhere")
def export_graph(workspace: Workspace, request: ExportGraphRequest) -> Export:
    from tenure.operations.graph_context import publication_of
    from tenure.operations.graph_text import as_of

    def records() -> Iterator[dict[str, Any]]:
        with open_graph(workspace.project, workspace.progress) as graph:
            if published := publication_of(graph):
                workspace.warn(as_of(published))
            yield from _records(graph, request.guesses)

    return Export(records())


def _records(graph: Graph, guesses: bool) -> Iterator[dict[str, Any]]:
    for (kind, source, target, path, line, guess), to_path, to_line in graph.all_edges(guesses=guesses):
        record = {"kind": kind, "from": source, "to": target, "path": path, "line": line}
        yield record | {"to_path": to_path, "to_line": to_line} | ({"guess": True} if guess else {})
