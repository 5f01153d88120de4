"""The architecture of a project or a folder, as text and as arrows."""

import posixpath
from collections.abc import Collection
from typing import NamedTuple

from tenure.briefing.budget import Section
from tenure.briefing.wording import one_line, some
from tenure.graph import Graph
from tenure.graph.architecture import Cycle, EntryPoint, Part, Used, entry_points, most_used, structure
from tenure.model.nouns import counted
from tenure.operations import graph_text as text
from tenure.operations.deprecated_text import flagged
from tenure.operations.mermaid import Arrow
from tenure.repo.project import Project

_USES_SHOWN = 3


class Architecture(NamedTuple):
    parts: list[Part]
    layers: list[list[str]]
    """The parts of each layer, from the bottom up. Those that lie aside are in none."""
    cycles: list[Cycle]
    entry_points: list[EntryPoint]
    most_used: list[Used]


def architecture_of(graph: Graph, project: Project, folder: str) -> Architecture:
    from tenure.graph.manifests import manifests_of

    parts, cycles = structure(graph, folder)
    layers: dict[int, list[str]] = {}
    for part in _main(parts):
        layers.setdefault(part.layer, []).append(part.path)
    starts = [] if folder else entry_points(graph, manifests_of(graph, project))
    return Architecture(parts, [layers[at] for at in sorted(layers)], cycles, starts, most_used(graph, folder))


def sections(found: Architecture, budget: int, marked: Collection[str] = ()) -> list[Section]:
    stem = _stem(found.parts)

    def name(part: str, stem: str = stem) -> str:
        return "./*" if part == "*" else part if part == f"{stem}*" else part.removeprefix(stem)

    parts = [
        f"{name(part.path, '')} ({f'{part.files:,} files, ' if part.files > 1 else ''}{counted(part.lines, 'line')})"
        + (f" -> {some([name(each.part) for each in part.uses], _USES_SHOWN)}" if part.uses else "")
        for part in found.parts
    ]
    layers = [f"{at}: {some(list(map(name, layer)), 8)}" for at, layer in enumerate(found.layers)]
    cycles: list[str] = []
    mutual: list[str] = []
    for cycle in found.cycles:
        (cycles if cycle.among_files else mutual).append(
            f"{' -> '.join(map(name, [*cycle.parts, cycle.parts[0]]))}: {name(cycle.example[0])} imports "
            f"{name(cycle.example[1])}" + (f", +{counted(cycle.files - 1, 'file')}" if cycle.files > 1 else "")
        )
    starts = [
        one_line(f"`{point.name}` = {point.target}" if point.name else point.target, 200)
        for point in found.entry_points
    ]
    used = [
        flagged(f"{text.place(each.id, each.path, each.line)} ({each.files:,})", each.id, marked)
        for each in found.most_used
    ]
    return [
        text.listing(f"Parts ({len(parts):,}), each -> what it imports most:", parts, 6, budget),
        text.listing("Layers, from the bottom up:", layers if len(layers) > 1 else [], 3, budget),
        text.listing(f"Import cycles ({len(cycles):,}):", cycles, 1.5, budget),
        text.listing(f"Parts that use each other, with no loop of files ({len(mutual):,}):", mutual, 0.5, budget),
        text.listing("Entry points:", starts, 1, budget),
        text.listing("Most used (by how many files):", used, 2, budget, most=12),
    ]


def arrows(found: Architecture) -> list[Arrow]:
    """Each part's strongest dependency, then each one's second, and so on."""
    ranked = [(rank, at, part, use) for at, part in enumerate(_main(found.parts)) for rank, use in enumerate(part.uses)]
    return [(part.path, f"{use.files}", use.part) for _, _, part, use in sorted(ranked)]


def _main(parts: list[Part]) -> list[Part]:
    return [part for part in parts if not part.aside] or parts


def _stem(parts: list[Part]) -> str:
    """The folder that holds nearly all the code, which a name need not repeat."""
    total = sum(part.lines for part in _main(parts))
    large = [part.path for part in _main(parts) if part.lines * 50 >= total]
    return posixpath.commonprefix(large).rpartition("/")[0] + "/" if len(large) > 1 else ""
