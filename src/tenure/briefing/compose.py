"""Put a brief together."""

import math
from collections.abc import Callable, Sequence
from typing import NamedTuple

from tenure.bases.hosted import HostedBase
from tenure.briefing import focus, layout
from tenure.briefing.budget import Section, fit
from tenure.briefing.identity import Packages, opening_of, size
from tenure.briefing.knowledge import HEADING, Knowledge
from tenure.briefing.relevance import Match
from tenure.briefing.wording import one_line
from tenure.graph import Graph, open_graph
from tenure.graph.manifests import manifests_of
from tenure.languages import LANGUAGES, language_of
from tenure.learning.deprecations.names import Deprecated
from tenure.learning.learn import open_learned_memory
from tenure.learning.source import SLIGHT
from tenure.model.commands import command
from tenure.model.errors import StorageError
from tenure.model.graph import SourceFile
from tenure.model.nouns import counted
from tenure.model.progress import Progress
from tenure.model.published import HOW_TO_PUBLISH, NOT_PUBLISHED
from tenure.repo.project import Project

# Shares of the budget. What is short and cannot be found by looking at the code comes first.
_INTRODUCTION, _COMMANDS, _FOCUS, _FACTS, _PARTS, _PLACES = 4, 3, 4, 4, 3, 1
_PARTS_BESIDE_A_FOCUS = 1.5
_PARTS_PER_TOKEN = 0.0065  # for each share: about twenty in 1,000 tokens, since a longer list is not read
_LEADS_THAT_COUNT = 3
_MANY_FILES = 1_500
_LONGEST_SHORT = 1_000
"""Up to this budget, a brief only names what another call can describe. The room is for written facts and the work."""
_NOTHING = Deprecated({})


class Brief(NamedTuple):
    """The text, and the files and tests that it suggests for the work."""

    text: str
    start_from: list[str]
    tests: list[str]


class _Work(NamedTuple):
    """What the task and the named files lead to."""

    matches: list[Match]
    facts: list[Section]
    deprecated: Deprecated = _NOTHING
    gaps: Sequence[str] = ()


def compose(
    project: Project,
    task: str,
    named: Sequence[str],
    budget: int,
    progress: Progress,
    warn: Callable[[str], None],
    *,
    is_hurried: bool = False,
) -> Brief:
    """The brief of a project, within `budget` tokens. In a hurry, a large project's parts go by size alone."""
    paths = list(dict.fromkeys(focus.relative_path(project, written) for written in named))
    is_short = budget <= _LONGEST_SHORT
    with open_graph(project, progress) as graph:
        files = [file for file in graph.files() if language_of(file.path)]
        manifests = manifests_of(graph, project)
        for problem in (problem for manifest in manifests for problem in manifest.problems):
            warn(problem)
        packages = Packages(manifests, files)
        matches, facts, deprecated, gaps = _work(project, graph, files, task, paths, budget, progress, warn)
        in_hand = [line for path in paths for line in focus.named_lines(graph, files, path, deprecated)]
        leads = [focus.match_line(graph, match, deprecated) for match in matches]
        if task and files and not leads and not paths:
            leads = ["No source file matches the words of the task."]
        tests = focus.tests_to_run(project, graph, paths, matches[:_LEADS_THAT_COUNT])
        introduction = packages.introduction(_name(project, graph), opening_of(project, graph))
        introduction += [
            _extent(graph, files),
            *packages.members(),
            *packages.stack(graph.packages(), is_short=is_short),
        ]
        share = _PARTS_BESIDE_A_FOCUS if task or paths else _PARTS
        if is_hurried and len(files) > _MANY_FILES:
            parts = layout.largest_parts(files, share)
        else:
            most = math.ceil(budget * share * _PARTS_PER_TOKEN)
            parts = layout.parts(graph, files, share, most, deprecated, is_short=is_short)
        sections = [
            Section("", introduction, _INTRODUCTION),
            Section("## Commands", list(packages.commands(is_short=is_short)), _COMMANDS),
            *facts,
            Section("", [one_line(gap, 160) for gap in gaps[:1] if SLIGHT not in gap], _FACTS),
            Section("## Your files, with name:line", in_hand, _FOCUS, "+{} lines: see `explore` for each file"),
            Section("## Start from, with name:line", leads, _FOCUS),
            Section("## Tests to run", [one_line(path, 200) for path in tests], _COMMANDS),
            parts,
            Section("", list(layout.places(graph, files, packages.notable)), _PLACES),
        ]
    text = fit(sections, budget)
    shown = set(text.splitlines())
    start_from = [match.path for match, line in zip(matches, leads, strict=False) if line in shown]
    return Brief(text, start_from, [path for path in tests if path in shown])


def _work(
    project: Project,
    graph: Graph,
    files: Sequence[SourceFile],
    task: str,
    paths: Sequence[str],
    budget: int,
    progress: Progress,
    warn: Callable[[str], None],
) -> _Work:
    def leads(guides: Sequence[str], deprecated: Deprecated) -> list[Match]:
        matches = focus.matches_for(project, graph, files, task, guides, deprecated)
        return [match for match in matches if match.path not in paths]

    try:
        with open_learned_memory(project, warn, progress, graph) as memory:
            knowledge = Knowledge(memory, graph, task, budget, is_short=budget <= _LONGEST_SHORT)
            matches = leads(knowledge.guides(), knowledge.deprecated)
            about = [*paths, *(match.path for match in matches[:_LEADS_THAT_COUNT])]
            return _Work(matches, knowledge.sections(about, _FACTS), knowledge.deprecated, memory.gaps)
    except StorageError as error:
        # The rest of the brief is still true, and an agent must not conclude that nothing was decided.
        warn(str(error))
        unknown = Section(HEADING, [], _FACTS, "Unknown: the memory cannot be read.", beyond=1, always=True)
        return _Work(leads((), _NOTHING), [unknown])


def _name(project: Project, graph: Graph) -> str:
    if isinstance(project, HostedBase) and graph.published:
        return graph.published.title[0] or project.row.name
    return project.root.name


def _extent(graph: Graph, files: Sequence[SourceFile]) -> str:
    if graph.published:
        publication = graph.published.publication
        return f"{size(files)} At {publication.shown}." if publication else f"{NOT_PUBLISHED} {HOW_TO_PUBLISH}"
    unread = sum(each.reason != "minified" for each in graph.unread())  # nobody would read those
    gap = f" {counted(unread, 'file')} could not be read: see {command('index')}." if unread else ""
    if files:
        return size(files) + gap
    known = ", ".join(language.name for language in LANGUAGES)
    return f"There is nothing to index: no source in a language that Tenure reads ({known}).{gap}"
