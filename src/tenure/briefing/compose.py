"""Put a brief together."""

import math
from collections.abc import Callable, Sequence
from typing import NamedTuple

from tenure.briefing import focus, layout
from tenure.briefing.budget import Section, fit
from tenure.briefing.identity import README, Packages, size
from tenure.briefing.wording import counted
from tenure.graph import Graph, open_graph
from tenure.graph.manifests import project_manifests
from tenure.languages import LANGUAGES, language_of
from tenure.memory.places import may_have_memory
from tenure.model.errors import StorageError
from tenure.model.graph import SourceFile
from tenure.model.progress import Progress
from tenure.repo.project import Project

# Shares of the budget. What is short and cannot be found by looking at the code comes first.
_INTRODUCTION, _COMMANDS, _FOCUS, _FACTS, _PARTS, _PLACES = 4, 3, 4, 4, 3, 1
_PARTS_BESIDE_A_FOCUS = 1.5
_PARTS_PER_TOKEN = 0.0065  # for each share: about twenty by default, since a longer list is not read
_FACT_WIDTH = 200
_TOKENS_IN_SHORTEST_FACT = 12


class Brief(NamedTuple):
    """The text, and the files that it suggests for the task."""

    text: str
    start_from: list[str]


def compose(
    project: Project, task: str, named: Sequence[str], budget: int, progress: Progress, warn: Callable[[str], None]
) -> Brief:
    """The brief of a project, within `budget` tokens."""
    paths = list(dict.fromkeys(focus.relative_path(project, written) for written in named))
    with open_graph(project, progress) as graph:
        files = [file for file in graph.files() if language_of(file.path)]
        manifests = project_manifests(project, graph.listing)
        for problem in (problem for manifest in manifests for problem in manifest.problems):
            warn(problem)
        packages = Packages(manifests, files)
        matches = [match for match in focus.matches_for(project, graph, files, task) if match.path not in paths]
        in_hand = [line for path in paths for line in focus.named_lines(graph, files, path)]
        leads = [focus.match_line(graph, match) for match in matches]
        if task and files and not leads and not paths:
            leads = ["No source file matches the words of the task."]
        introduction = packages.introduction(project.root.name, _readme(project, graph))
        introduction += [_extent(graph, files), *packages.stack(graph.packages())]
        about = [*paths, *(match.path for match in matches[:3])]
        share = _PARTS_BESIDE_A_FOCUS if task or paths else _PARTS
        sections = [
            Section("", introduction, _INTRODUCTION),
            Section("## Commands", list(packages.commands()), _COMMANDS),
            _facts(project, graph, task, about, budget, progress, warn),
            Section("## Your files, with name:line", in_hand, _FOCUS, "+{} lines: see `explore` for each file"),
            Section("## Start from, with name:line", leads, _FOCUS),
            layout.parts(graph, files, share, math.ceil(budget * share * _PARTS_PER_TOKEN)),
            Section("", list(layout.places(graph, files, packages.notable)), _PLACES),
        ]
    text = fit(sections, budget)
    return Brief(text, [match.path for match, line in zip(matches, leads, strict=False) if line in text])


def _readme(project: Project, graph: Graph) -> str:
    path = min(filter(README.fullmatch, graph.listing.paths), default=None)
    return ((path and focus.readable(project, path)) or b"").decode("utf-8-sig", errors="replace")


def _extent(graph: Graph, files: Sequence[SourceFile]) -> str:
    unread = len(graph.unread())
    gap = f" {counted(unread, 'file')} could not be read: see `index`." if unread else ""
    if files:
        return size(files) + gap
    known = ", ".join(language.name for language in LANGUAGES)
    return f"There is nothing to index: no source in a language that Tenure reads ({known}).{gap}"


def _facts(
    project: Project,
    graph: Graph,
    task: str,
    paths: Sequence[str],
    budget: int,
    progress: Progress,
    warn: Callable[[str], None],
) -> Section:
    heading = "## Facts in force"
    none = Section(heading, ["None yet. Record decisions and conventions with `remember`."], _FACTS)
    if not may_have_memory(project):
        return none
    from tenure.memory.reader import open_memory

    try:
        with open_memory(project, warn, progress, graph) as memory:
            facts = memory.in_force(budget // _TOKENS_IN_SHORTEST_FACT, task, paths)
            beyond = max(memory.count_in_force() - len(facts), 0)
    except StorageError as error:
        # The rest of the brief is still true, and an agent must not conclude that nothing was decided.
        warn(str(error))
        return Section(heading, [], _FACTS, "Unknown: the memory cannot be read.", beyond=1, always=True)
    if not facts:
        return none
    lines = [f"- {fact.line(_FACT_WIDTH)}" for fact in facts]
    return Section(heading, lines, _FACTS, "+{} not shown: see `recall`", beyond, always=True)
